//! What operators and functions can give, from what their operands can be.
//!
//! Rounding to 32 bits never reverses an order, so doing an operation on the bounds, in 32 bits, gives exact bounds.

use super::values::Values;
use crate::ir::{Binary, Function, Type};

/// `a op b`, where the result has type `ty`. Comparisons are `Equal`, `Less` or `LessEqual`.
pub fn binary(op: Binary, a: &Values, b: &Values, ty: Type) -> Option<Values> {
    let nan = a.nan || b.nan;
    match op {
        Binary::And => Some(Values::truth(a.can_be(true) && b.can_be(true), a.can_be(false) || b.can_be(false))),
        Binary::Or => Some(Values::truth(a.can_be(true) || b.can_be(true), a.can_be(false) && b.can_be(false))),
        Binary::Less => Some(Values::truth(a.low() < b.high(), nan || a.high() >= b.low())),
        Binary::LessEqual => Some(Values::truth(a.low() <= b.high(), nan || a.high() > b.low())),
        Binary::Equal => {
            let common = a.intersection(b);
            Some(Values::truth(common.low() <= common.high(), a.single().is_none() || a.single() != b.single()))
        }
        Binary::Add => corners(a, b, ty, |a, b| a + b, |a, b| a + b),
        Binary::Subtract => corners(a, b, ty, |a, b| a - b, |a, b| a - b),
        Binary::Multiply => corners(a, b, ty, |a, b| a * b, |a, b| a * b),
        Binary::Divide if b.low() > 0.0 || b.high() < 0.0 => corners(a, b, ty, |a, b| a / b, |a, b| a / b),
        // A float remainder can round up to its divisor.
        Binary::Remainder if is_finite(b) => {
            let margin = f64::from(ty == Type::Int);
            let range = Values::between((b.low() + margin).min(0.0), (b.high() - margin).max(0.0));
            Some(range.or_nan(nan || !is_finite(a)))
        }
        _ => None,
    }
}

/// A built-in function whose result has type `ty`.
pub fn function(function: Function, args: &[Values], ty: Type) -> Option<Values> {
    match (function, args) {
        (Function::Min, [a, b]) => Some(pick(a, b, f64::min)),
        (Function::Max, [a, b]) => Some(pick(a, b, f64::max)),
        (Function::Clamp, [x, low, high]) => Some(clamp(x, low, high)),
        (Function::Abs, [a]) => {
            let both = a.union(&negate(a, ty));
            Some(both.intersection(&Values::between(0.0, f64::INFINITY)).or_nan(a.nan))
        }
        (Function::Sqrt, [a]) if a.low() >= 0.0 => Some(rising(a, |x| f64::from((x as f32).sqrt())).or_nan(a.nan)),
        (Function::Lerp, [a, b, t]) => lerp(a, b, t),
        (Function::Random, [low, high]) => lerp(low, high, &Values::between(0.0, f64::from(1f32.next_down()))),
        (Function::RandomInt, [low, high]) => Some(Values::between(low.low(), low.high().max(high.high()))),
        (Function::Chance, [p]) => Some(Values::truth(p.high() > 0.0, p.nan || p.low() < 1.0)),
        (Function::Floor, [a]) => Some(to_int(a, f64::floor)),
        (Function::Ceil, [a]) => Some(to_int(a, f64::ceil)),
        (Function::Round, [a]) => Some(to_int(a, f64::round)),
        (Function::Distance | Function::Length, _) => Some(Values::between(0.0, f64::INFINITY).or_nan(true)),
        (Function::Sin | Function::Cos, [a]) => Some(Values::between(-1.0, 1.0).or_nan(a.nan || !is_finite(a))),
        (Function::Exp, [a]) => Some(Values::between(0.0, f64::INFINITY).or_nan(a.nan)),
        (Function::Since, _) => Some(Values::between(f64::NEG_INFINITY, f64::INFINITY)),
        _ => None,
    }
}

pub fn negate(a: &Values, ty: Type) -> Values {
    let negated = Values::between(-a.high(), -a.low());
    if ty == Type::Int { rising(&negated, saturate) } else { negated.or_nan(a.nan) }
}

pub fn widen(a: &Values) -> Values {
    rising(a, |x| f64::from(x as f32))
}

pub fn clamp(x: &Values, low: &Values, high: &Values) -> Values {
    pick(&pick(x, low, f64::max), high, f64::min)
}

/// `min` or `max`, which give the other operand when one is NaN.
fn pick(a: &Values, b: &Values, choose: fn(f64, f64) -> f64) -> Values {
    let mut values = Values::between(choose(a.low(), b.low()), choose(a.high(), b.high()));
    for (nan, other) in [(a.nan, b), (b.nan, a)] {
        if nan {
            values = values.union(other);
        }
    }
    values.nan = a.nan && b.nan;
    values
}

fn lerp(a: &Values, b: &Values, t: &Values) -> Option<Values> {
    let span = binary(Binary::Subtract, b, a, Type::Float)?;
    binary(Binary::Add, a, &binary(Binary::Multiply, &span, t, Type::Float)?, Type::Float)
}

/// An operation whose extremes lie at the corners. Infinite operands can make NaN anywhere, so they give `None`.
fn corners(a: &Values, b: &Values, ty: Type, int: fn(f64, f64) -> f64, float: fn(f32, f32) -> f32) -> Option<Values> {
    if !is_finite(a) || !is_finite(b) {
        return None;
    }
    let apply = |(a, b): (f64, f64)| match ty {
        Type::Int => saturate(int(a, b)),
        _ => f64::from(float(a as f32, b as f32)),
    };
    let ends = [(a.low(), b.low()), (a.low(), b.high()), (a.high(), b.low()), (a.high(), b.high())].map(apply);
    let (low, high) = (ends.into_iter().reduce(f64::min)?, ends.into_iter().reduce(f64::max)?);
    Some(Values::between(low, high).or_nan(a.nan || b.nan))
}

fn to_int(a: &Values, round: fn(f64) -> f64) -> Values {
    rising(a, |x| saturate(round(x))).union(&if a.nan { Values::only(0.0) } else { Values::NONE })
}

fn rising(a: &Values, apply: impl Fn(f64) -> f64) -> Values {
    Values::between(apply(a.low()), apply(a.high()))
}

fn saturate(x: f64) -> f64 {
    x.clamp(f64::from(i32::MIN), f64::from(i32::MAX))
}

pub fn is_finite(a: &Values) -> bool {
    a.low().is_finite() && a.high().is_finite()
}
