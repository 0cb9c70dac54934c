//! Operators and pure functions on a test's values. Each lane's arithmetic is `etho_format`'s, as in the executor.

use std::cmp::Ordering;

use etho_compiler::ir::{Binary, Function, Unary};
use etho_format::math;

use crate::datum::Datum::{self, Bool, Float, Int, Moment, Vec3};

const TYPED: &str = "the compiler has checked the types";

pub fn unary(operator: Unary, operand: Datum) -> Datum {
    match (operator, operand) {
        (Unary::Not, Bool(a)) => Bool(!a),
        (Unary::Negate, Int(a)) => Int(a.saturating_neg()),
        (Unary::Negate, Float(a)) => Float(-a),
        (Unary::Negate, Vec3(a)) => Vec3(a.map(|axis| -axis)),
        (Unary::Widen, Int(a)) => Float(a as f32),
        _ => unreachable!("{TYPED}"),
    }
}

pub fn binary(operator: Binary, left: &Datum, right: &Datum) -> Datum {
    let order = match (left, right) {
        (Int(a), Int(b)) => a.partial_cmp(b),
        (Float(a), Float(b)) => a.partial_cmp(b),
        (Moment(a), Moment(b)) => a.partial_cmp(b),
        _ => None,
    };
    match (operator, left, right) {
        (Binary::Or, ..) => Bool(left.is_true() || right.is_true()),
        (Binary::And, ..) => Bool(left.is_true() && right.is_true()),
        (Binary::Equal, ..) => Bool(left == right),
        (Binary::NotEqual, ..) => Bool(left != right),
        (Binary::Less, ..) => Bool(order.is_some_and(Ordering::is_lt)),
        (Binary::LessEqual, ..) => Bool(order.is_some_and(Ordering::is_le)),
        (Binary::Greater, ..) => Bool(order.is_some_and(Ordering::is_gt)),
        (Binary::GreaterEqual, ..) => Bool(order.is_some_and(Ordering::is_ge)),
        (Binary::Add, Int(a), Int(b)) => Int(a.saturating_add(*b)),
        (Binary::Subtract, Int(a), Int(b)) => Int(a.saturating_sub(*b)),
        (Binary::Multiply, Int(a), Int(b)) => Int(a.saturating_mul(*b)),
        (Binary::Remainder, Int(a), Int(b)) => Int(math::int_remainder(*a, *b)),
        (Binary::Add, ..) => by_axis(left, right, |a, b| a + b),
        (Binary::Subtract, ..) => by_axis(left, right, |a, b| a - b),
        (Binary::Multiply, ..) => by_axis(left, right, |a, b| a * b),
        (Binary::Divide, ..) => by_axis(left, right, math::divide),
        (Binary::Remainder, ..) => by_axis(left, right, math::remainder),
    }
}

fn by_axis(left: &Datum, right: &Datum, apply: fn(f32, f32) -> f32) -> Datum {
    match (left, right) {
        (Float(a), Float(b)) => Float(apply(*a, *b)),
        (Vec3(a), Float(b)) => Vec3(a.map(|a| apply(a, *b))),
        (Float(a), Vec3(b)) => Vec3(b.map(|b| apply(*a, b))),
        (Vec3(a), Vec3(b)) => Vec3([0, 1, 2].map(|axis| apply(a[axis], b[axis]))),
        _ => unreachable!("{TYPED}"),
    }
}

/// A function that reads neither the clock nor a random stream.
pub fn function(name: Function, arguments: &[Datum]) -> Datum {
    let dot = |a: &[f32; 3], b: &[f32; 3]| (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2];
    let length = |vector: Datum| function(Function::Length, &[vector]);
    match (name, arguments) {
        (Function::Min, [Int(a), Int(b)]) => Int(*a.min(b)),
        (Function::Max, [Int(a), Int(b)]) => Int(*a.max(b)),
        (Function::Min, [a, b]) => by_axis(a, b, math::min),
        (Function::Max, [a, b]) => by_axis(a, b, math::max),
        (Function::Clamp, [x, low, high]) => {
            function(Function::Min, &[function(Function::Max, &[x.clone(), low.clone()]), high.clone()])
        }
        (Function::Abs, [Int(a)]) => Int(a.saturating_abs()),
        (Function::Abs, [Float(a)]) => Float(a.abs()),
        (Function::Sqrt, [Float(a)]) => Float(a.sqrt()),
        (Function::Lerp, [a, b, t]) => {
            binary(Binary::Add, a, &binary(Binary::Multiply, &binary(Binary::Subtract, b, a), t))
        }
        (Function::Floor, [Float(a)]) => Int(a.floor() as i32),
        (Function::Ceil, [Float(a)]) => Int(a.ceil() as i32),
        (Function::Round, [Float(a)]) => Int(a.round() as i32),
        (Function::Vec3, [Float(x), Float(y), Float(z)]) => Vec3([*x, *y, *z]),
        (Function::Dot, [Vec3(a), Vec3(b)]) => Float(dot(a, b)),
        (Function::Length, [Vec3(a)]) => Float(dot(a, a).sqrt()),
        (Function::Distance, [a, b]) => length(binary(Binary::Subtract, a, b)),
        (Function::Normalize, [a]) => binary(Binary::Divide, a, &length(a.clone())),
        _ => unreachable!("{TYPED}"),
    }
}
