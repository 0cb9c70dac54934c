//! Operators and pure functions on a test's values. Each lane's arithmetic is `etho_format`'s, as in the executor.

use std::cmp::Ordering;

use etho_compiler::ir::{Binary, Function, Unary};
use etho_compiler::lower;
use etho_format as format;

use crate::datum::Datum::{self, Bool, Float, Int, Moment, Vec3};

const TYPED: &str = "the compiler has checked the types";

pub fn unary(operator: Unary, operand: Datum) -> Datum {
    match (operator, &operand) {
        (Unary::Not, _) => Bool(!operand.is_true()),
        (Unary::Negate, Int(_)) => apply_unary(format::Unary::IntNegate, &operand),
        (Unary::Negate, _) => apply_unary(format::Unary::Negate, &operand),
        (Unary::Widen, _) => apply_unary(format::Unary::Widen, &operand),
    }
}

fn apply_unary(op: format::Unary, operand: &Datum) -> Datum {
    let result = |bits| if op.gives_int() { Int(op.apply(bits) as i32) } else { Float(f32::from_bits(op.apply(bits))) };
    match operand {
        Int(a) => result(*a as u32),
        Float(a) => result(a.to_bits()),
        Vec3(a) => Vec3(a.map(|axis| f32::from_bits(op.apply(axis.to_bits())))),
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
    match operator {
        Binary::Or => Bool(left.is_true() || right.is_true()),
        Binary::And => Bool(left.is_true() && right.is_true()),
        Binary::Equal => Bool(left == right),
        Binary::NotEqual => Bool(left != right),
        Binary::Less => Bool(order.is_some_and(Ordering::is_lt)),
        Binary::LessEqual => Bool(order.is_some_and(Ordering::is_le)),
        Binary::Greater => Bool(order.is_some_and(Ordering::is_gt)),
        Binary::GreaterEqual => Bool(order.is_some_and(Ordering::is_ge)),
        _ => apply_binary(lower::arithmetic(operator, matches!(left, Int(_))), left, right),
    }
}

fn apply_binary(op: format::Binary, left: &Datum, right: &Datum) -> Datum {
    let apply = |a: f32, b: f32| f32::from_bits(op.apply(a.to_bits(), b.to_bits()));
    match (left, right) {
        (Int(a), Int(b)) => Int(op.apply(*a as u32, *b as u32) as i32),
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
        (Function::Min, [a @ Int(_), b]) => apply_binary(format::Binary::IntMin, a, b),
        (Function::Max, [a @ Int(_), b]) => apply_binary(format::Binary::IntMax, a, b),
        (Function::Min, [a, b]) => apply_binary(format::Binary::Min, a, b),
        (Function::Max, [a, b]) => apply_binary(format::Binary::Max, a, b),
        (Function::Clamp, [x, low, high]) => {
            function(Function::Min, &[function(Function::Max, &[x.clone(), low.clone()]), high.clone()])
        }
        (Function::Abs, [a @ Int(_)]) => apply_unary(format::Unary::IntAbs, a),
        (Function::Abs, [a]) => apply_unary(format::Unary::Abs, a),
        (Function::Sqrt, [a]) => apply_unary(format::Unary::Sqrt, a),
        (Function::Sin, [a]) => apply_unary(format::Unary::Sin, a),
        (Function::Cos, [a]) => apply_unary(format::Unary::Cos, a),
        (Function::Exp, [a]) => apply_unary(format::Unary::Exp, a),
        (Function::Atan2, [y, x]) => apply_binary(format::Binary::Atan2, y, x),
        (Function::Pow, [a, b]) => apply_binary(format::Binary::Pow, a, b),
        (Function::Radians, [Float(degrees)]) => Float(degrees * lower::DEGREE),
        (Function::Lerp, [a, b, t]) => {
            binary(Binary::Add, a, &binary(Binary::Multiply, &binary(Binary::Subtract, b, a), t))
        }
        (Function::Floor, [a]) => apply_unary(format::Unary::Floor, a),
        (Function::Ceil, [a]) => apply_unary(format::Unary::Ceil, a),
        (Function::Round, [a]) => apply_unary(format::Unary::Round, a),
        (Function::Vec3, [Float(x), Float(y), Float(z)]) => Vec3([*x, *y, *z]),
        (Function::Dot, [Vec3(a), Vec3(b)]) => Float(dot(a, b)),
        (Function::Length, [Vec3(a)]) => Float(dot(a, a).sqrt()),
        (Function::Distance, [a, b]) => length(binary(Binary::Subtract, a, b)),
        (Function::Normalize, [a]) => binary(Binary::Divide, a, &length(a.clone())),
        _ => unreachable!("{TYPED}"),
    }
}
