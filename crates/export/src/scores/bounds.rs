//! The instructions that can be approximated: the expression for each, and how far it can be from the exact value.
//!
//! An approximation may also be NaN, which tells nothing of the exact value.

use etho_format::{Binary, Combine, Consideration, Curve, Op, Program, Unary, Word};

use crate::Dialect;
use crate::literal::{double, float};
use crate::operands::float_constant;

/// The most that one rounding changes a value of up to 2.
const ROUNDING: f64 = f32::EPSILON as f64;
/// A curve that is more sensitive than this is worked out exactly.
const MOST_ERROR: f64 = 1e-2;
/// A weight that is not a constant is taken to be within this.
const MOST_WEIGHT: f64 = 128.0;
/// Below this, a root magnifies errors too much.
const LEAST_RADICAND: f64 = 1e-3;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub error: f64,
    /// Of the value's magnitude.
    pub most: f64,
}

impl Bounds {
    /// Those of the sum with a constant, unless that is zero or not finite.
    pub fn plus(self, constant: f32) -> Option<Self> {
        let most = self.most + f64::from(constant.abs());
        (constant != 0.0 && most < 1e30).then_some(Self { error: self.error + ROUNDING * most, most })
    }
}

/// An instruction that makes `to` from an earlier score, `from`.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub to: Word,
    pub from: Word,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Consider(&'a Consideration, Word),
    Weigh(Word),
    /// Of this degree.
    Root(Option<Word>),
}

impl<'a> Step<'a> {
    pub fn of(program: &'a Program, position: u32) -> Option<Self> {
        let (to, from, kind) = match program.code[position as usize] {
            Op::Consider { to, so_far, of, consideration, .. } => {
                (to, so_far, Kind::Consider(&program.considerations[consideration as usize], of))
            }
            Op::Binary { op: Binary::Multiply, to, a, b, .. } => (to, b, Kind::Weigh(a)),
            Op::Binary { op: Binary::Root, to, a, b, .. } => (to, a, Kind::Root(Some(b))),
            Op::Unary { op: Unary::Sqrt, to, a, .. } => (to, a, Kind::Root(None)),
            _ => return None,
        };
        Some(Self { to, from, kind })
    }

    /// What it reads besides `from`.
    pub fn operand(&self) -> Option<Word> {
        match self.kind {
            Kind::Consider(_, word) | Kind::Weigh(word) => Some(word),
            Kind::Root(degree) => degree,
        }
    }

    /// Those of `to`, given those of `from`. All but `Weigh` need a score in 0..1, so nothing may follow that.
    pub fn bounds(&self, program: &Program, from: Bounds) -> Option<Bounds> {
        let (error, most) = match self.kind {
            Kind::Consider(how, _) => (from.error + 2.0 * curve_error(how).unwrap_or(0.0) + 4.0 * ROUNDING, 1.0),
            Kind::Root(None) => (from.error.sqrt() + ROUNDING, 1.0),
            Kind::Root(Some(_)) => (from.error / (LEAST_RADICAND - from.error).max(0.0) + 2.0 * ROUNDING, 1.0),
            Kind::Weigh(weight) => {
                let weight = float_constant(program, weight).map_or(MOST_WEIGHT, |it| it.abs().into());
                ((from.error + ROUNDING) * weight.max(1.0), weight + 2.0)
            }
        };
        (from.most <= 1.0 && error < 0.1).then_some(Bounds { error, most })
    }

    /// The condition, on `from` and the operand, without which its bounds do not hold.
    pub fn condition(&self, program: &Program, from: &str, operand: &str) -> Option<String> {
        match self.kind {
            Kind::Weigh(weight) if float_constant(program, weight).is_none() => {
                Some(format!("{operand} * {operand} <= {}", double(MOST_WEIGHT * MOST_WEIGHT)))
            }
            Kind::Root(Some(_)) => Some(format!("{from} > {}", double(LEAST_RADICAND))),
            Kind::Consider(..) | Kind::Weigh(_) | Kind::Root(None) => None,
        }
    }
}

/// How far [`curve`] can be from the runtime's score, even if its operand has not been rounded. `None` if too far.
pub fn curve_error(how: &Consideration) -> Option<f64> {
    let span = f64::from(how.high - how.low).abs();
    // Denormals are as far apart as the least normal floats.
    let magnitude = how.low.abs().max(how.high.abs()).max(f32::MIN_POSITIVE);
    let x = 2.0 * ROUNDING * (1.0 + f64::from(magnitude) / span);
    let beside = |point: f32| x + 2.0 * ROUNDING * (1.0 + f64::from(point.abs()));
    let error = match how.curve {
        Curve::Linear => x,
        Curve::Square | Curve::Smooth => 2.0 * x,
        Curve::Sqrt => x.sqrt(),
        Curve::Power(exponent @ 1.0..) => f64::from(exponent) * x,
        Curve::Power(exponent) => x.powf(exponent.into()),
        Curve::Logistic { steepness, midpoint } => f64::from(steepness.abs()) / 4.0 * beside(midpoint),
        Curve::Bell { center, width } => beside(center) / f64::from(width.abs()),
        Curve::Step(_) | Curve::Points(_) => return None,
    };
    (span.is_finite() && x < MOST_ERROR && error < MOST_ERROR).then_some(error + 8.0 * ROUNDING)
}

/// Where `of` lies in a consideration's range, not yet clamped.
pub fn scaled(how: &Consideration, of: &str) -> String {
    match (how.low, how.high - how.low) {
        (0.0, 1.0) => of.into(),
        (low, -1.0) => format!("({} - {of})", float(low)),
        (0.0, span) => format!("({of} / {})", float(span)),
        (low, span) => format!("(({of} - {}) / {})", float(low), float(span)),
    }
}

/// A curve at an `x` in 0..1.
pub fn curve(curve: &Curve, x: &str, dialect: Dialect) -> String {
    let exp = |power: String| match dialect {
        Dialect::Lua => format!("{} ^ ({power})", std::f64::consts::E),
        Dialect::Luau => format!("math.exp({power})"),
    };
    match *curve {
        Curve::Linear => x.into(),
        Curve::Square => format!("({x} * {x})"),
        Curve::Smooth => format!("({x} * {x} * (3 - 2 * {x}))"),
        Curve::Sqrt => format!("{x} ^ 0.5"),
        Curve::Power(exponent) => format!("{x} ^ {}", float(exponent)),
        Curve::Logistic { steepness, midpoint } => {
            format!("1 / (1 + {})", exp(format!("({} - {x}) * {}", float(midpoint), float(steepness))))
        }
        Curve::Bell { center, width } => exp(format!("-(({x} - {}) / {}) ^ 2", float(center), float(width))),
        Curve::Step(_) | Curve::Points(_) => unreachable!("`curve_error` has no bound for it"),
    }
}

/// The statement that sets `to` to `from` combined with a score.
pub fn combined(how: Combine, to: &str, from: &str, score: &str) -> String {
    let times = if from == "1.0" { String::new() } else { format!("{from} * ") };
    let with_local = |value: String| format!("do local y = {score} {to} = {value} end");
    match how {
        Combine::Product => match score.strip_prefix("1 / ") {
            Some(divisor) => format!("{to} = {from} / {divisor}"),
            None => format!("{to} = {times}{score}"),
        },
        Combine::Min => with_local(format!("(y < {from} or y ~= y) and y or {from}")),
        Combine::Compensated(share) => with_local(format!("{times}(y + y * (1 - y) * {})", float(share))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unrounded_operand_scores_within_the_error() {
        for (low, high) in [(0.0, 1.0), (0.7, 0.1), (1000.0, 1001.0), (0.0, 1e-30), (0.0, 1e-39), (0.0, 1e-44)] {
            let how = Consideration { low, high, curve: Curve::Linear, combine: Combine::Product };
            let Some(error) = curve_error(&how) else { continue };
            for thousandths in 0..=1000 {
                let x = f64::from(thousandths) / 1000.0;
                let of = f64::from(low) + x * f64::from(high - low);
                assert!((x - f64::from(how.score(of as f32))).abs() <= error, "{of:e} in {low:e}..{high:e}");
            }
        }
    }
}
