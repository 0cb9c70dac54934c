//! Utility scoring and its curves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Amount, Node};

/// Scores its options on every tick and runs the best.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Utility {
    /// How an option's considerations are combined. Default: `Product`.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub combine: Combine,
    /// How the winner is picked. Default: `Best`.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub pick: Pick,
    /// By how much a rival must beat the running option. Default: 0.
    pub margin: Option<Amount>,
    /// Seconds before a rival of the same rank can displace the running option. Default: 0.
    pub min_time: Option<Amount>,
    /// Seconds for which a failed option scores 0. Default: 1.
    pub retry_after: Option<Amount>,
    /// The options. The first listed wins a tie.
    pub options: Vec<UtilityOption>,
}

/// How considerations become one number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Combine {
    /// Their product.
    #[default]
    Product,
    /// A product that makes up for their number.
    Compensated,
    /// The n-th root of their product.
    Geometric,
    /// The lowest.
    Min,
}

/// How a winner is picked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Pick {
    /// The best score wins.
    #[default]
    Best,
    /// Drawn by score from the candidates that score at least this share of the best.
    Weighted(f64),
}

/// Something that a `Utility` may choose to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UtilityOption {
    /// Switches it off: the behavior runs as if it were not written.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub disabled: bool,
    /// Its name in traces and diagrams.
    pub name: String,
    /// Written `f in foes`: scores the option once for each element of a list.
    pub each: Option<String>,
    /// While it runs, it goes on though its element leaves the list, and is scored with the element's last values.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub keep: bool,
    /// It scores 0 while this is false.
    pub when: Option<String>,
    /// It scores 0 while this is false, unless it is running.
    pub needs: Option<String>,
    /// Multiplies its score. Default: 1.
    pub weight: Option<Amount>,
    /// A higher rank with a positive score beats any lower one. Default: 0.
    pub rank: Option<Amount>,
    /// Seconds for which it scores 0 after it was used. Default: 0.
    pub cooldown: Option<Amount>,
    /// What its score is made of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub consider: Vec<Consideration>,
    /// The node that runs while it is chosen.
    pub run: Node,
}

/// Maps a number onto a score from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Consideration {
    /// Switches it off: the behavior runs as if it were not written.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub disabled: bool,
    /// The expression to score.
    pub of: String,
    /// The values that map onto 0 and 1. It may descend. Default: 0 to 1.
    pub range: Option<(f64, f64)>,
    /// The shape of the response. Default: `Linear`.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub curve: Curve,
}

/// A response curve, from x in 0..1 to a score in 0..1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[allow(clippy::enum_variant_names, reason = "the language spells it `Curve(name)`")]
pub enum Curve {
    /// x itself.
    #[default]
    Linear,
    /// x to this power.
    Power(f64),
    /// An S-shaped curve.
    Logistic {
        /// How sharply it rises. A negative one falls.
        steepness: f64,
        /// The x at which it is 0.5.
        midpoint: f64,
    },
    /// A bump.
    Bell {
        /// The x at which it is 1.
        center: f64,
        /// How far from the center it has fallen to 1/e.
        width: f64,
    },
    /// 1 from this x upwards, and 0 below it.
    Step(f64),
    /// 3x^2 - 2x^3.
    Smooth,
    /// Straight lines between these points, level outside them.
    Points(Vec<(f64, f64)>),
    /// The curve of this name in `curves`.
    Curve(String),
}

impl Curve {
    /// `None` for a curve that only names another, or has no points.
    pub fn typed(&self) -> Option<etho_format::Curve> {
        use etho_format::Curve as Typed;
        Some(match *self {
            Self::Linear => Typed::Linear,
            Self::Power(exponent) => Typed::Power(exponent as f32),
            Self::Logistic { steepness, midpoint } => {
                Typed::Logistic { steepness: steepness as f32, midpoint: midpoint as f32 }
            }
            Self::Bell { center, width } => Typed::Bell { center: center as f32, width: width as f32 },
            Self::Step(threshold) => Typed::Step(threshold as f32),
            Self::Smooth => Typed::Smooth,
            Self::Points(ref points) if !points.is_empty() => {
                Typed::Points(points.iter().map(|&(x, y)| (x as f32, y as f32)).collect())
            }
            Self::Points(_) | Self::Curve(_) => return None,
        })
    }
}
