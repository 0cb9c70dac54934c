//! The least and most that a consideration can score.

use super::values::Values;
use crate::ir::{Consideration, Curve};

/// Covers the rounding of the runtime's 32-bit `exp` and `power`, by which a curve may pass its ends.
pub const SLACK: f32 = 1e-3;

/// A range of scores. It is wider than the truth unless its ends are equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub low: f32,
    pub high: f32,
}

impl Score {
    const ANY: Self = Self { low: 0.0, high: 1.0 };

    pub fn only(score: f32) -> Self {
        Self { low: score, high: score }
    }

    fn spanning(ends: impl IntoIterator<Item = f32>, slack: f32) -> Self {
        let mut score = Self { low: 1.0, high: 0.0 };
        for end in ends {
            if end.is_nan() {
                return Self::ANY;
            }
            score.low = score.low.min((end - slack).clamp(0.0, 1.0));
            score.high = score.high.max((end + slack).clamp(0.0, 1.0));
        }
        score
    }
}

/// What the consideration can score when its `of` is within `input`, and whether that is always the same.
pub fn score(consideration: &Consideration, input: &Values) -> (Score, bool) {
    if input.low() > input.high() {
        return (Score::only(0.0), true);
    }
    let (from, to) = consideration.range;
    let map = |of: f64| if from == to { 0.0 } else { (of as f32 - from) / (to - from) };
    let x = Score::spanning([input.low(), input.high()].map(map), 0.0);
    let mut score = through(&consideration.curve, x);
    let mut is_constant = x.low == x.high || score.low == score.high || is_level(&consideration.curve);
    if input.nan {
        score.low = 0.0;
        is_constant = score.high == 0.0;
    }
    (score, is_constant)
}

fn is_level(curve: &Curve) -> bool {
    matches!(curve, Curve::Power(0.0) | Curve::Logistic { steepness: 0.0, .. })
}

fn through(curve: &Curve, x: Score) -> Score {
    let ends = [x.low, x.high].into_iter().map(|x| curve.apply(x));
    let is_corner = x == Score::only(0.0) || x == Score::only(1.0);
    match *curve {
        Curve::Linear => x,
        Curve::Smooth if is_corner => x,
        Curve::Power(power) if x == Score::only(0.0) && power > 0.0 => x,
        Curve::Power(power) if power > 0.0 => Score::spanning(ends, SLACK),
        Curve::Smooth | Curve::Logistic { .. } => Score::spanning(ends, SLACK),
        Curve::Step(_) => Score::spanning(ends, 0.0),
        Curve::Bell { center, width } if width != 0.0 => {
            Score::spanning(ends.chain([curve.apply(center.max(x.low).min(x.high))]), SLACK)
        }
        Curve::Points(ref points) => through_points(points, x),
        Curve::Power(_) | Curve::Square | Curve::Sqrt | Curve::Bell { .. } => Score::ANY,
    }
}

/// Exact, since it rounds as the runtime does.
fn through_points(points: &[(f32, f32)], x: Score) -> Score {
    let before = points.first().filter(|first| x.low <= first.0);
    let beyond = points.last().filter(|last| x.high > last.0);
    let crossed = points.windows(2).filter(|pair| pair[0].0 < pair[1].0 && x.high > pair[0].0 && x.low <= pair[1].0);
    let ends = crossed
        .flat_map(|pair| [x.low.max(pair[0].0), x.high.min(pair[1].0)].map(|x| Curve::between(pair[0], pair[1], x)));
    Score::spanning(ends.chain(before.into_iter().chain(beyond).map(|point| point.1)), 0.0)
}
