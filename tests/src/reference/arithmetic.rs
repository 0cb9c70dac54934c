//! The operators, and the functions that depend on nothing but their arguments.

use std::cmp::Ordering;

use etho_compiler::ast::{Binary, Expr, ExprKind, Type, TypeKind, Update};
use etho_compiler::ir;
use etho_format::Unary;

use crate::Value::{self, Bool, Entity, Float, Int, Moment, Text, Vec3};

/// Any operator but `&&` and `||`, which decide for themselves what to evaluate.
pub(super) fn binary(operator: Binary, a: &Value, b: &Value) -> Value {
    match (operator, a, b) {
        (Binary::Equal, ..) => Bool(equal(a, b)),
        (Binary::NotEqual, ..) => Bool(!equal(a, b)),
        (Binary::Less, ..) => Bool(order(a, b).is_some_and(Ordering::is_lt)),
        (Binary::LessEqual, ..) => Bool(order(a, b).is_some_and(Ordering::is_le)),
        (Binary::Greater, ..) => Bool(order(a, b).is_some_and(Ordering::is_gt)),
        (Binary::GreaterEqual, ..) => Bool(order(a, b).is_some_and(Ordering::is_ge)),

        (_, Vec3(_), _) | (_, _, Vec3(_)) => {
            let axis = |value: &Value, axis: usize| if let Vec3(v) = value { Float(v[axis]) } else { value.clone() };
            Vec3([0, 1, 2].map(|at| binary(operator, &axis(a, at), &axis(b, at)).number()))
        }

        (Binary::Add, Int(a), Int(b)) => Int(a.saturating_add(*b)),
        (Binary::Subtract, Int(a), Int(b)) => Int(a.saturating_sub(*b)),
        (Binary::Multiply, Int(a), Int(b)) => Int(a.saturating_mul(*b)),
        (Binary::Remainder, Int(_), Int(0)) => Int(0),
        (Binary::Remainder, Int(a), Int(b)) => {
            let (a, b) = (i64::from(*a), i64::from(*b));
            Int(((a % b + b) % b) as i32)
        }

        (Binary::Add, ..) => Float(a.number() + b.number()),
        (Binary::Subtract, ..) => Float(a.number() - b.number()),
        (Binary::Multiply, ..) => Float(a.number() * b.number()),
        (Binary::Divide, ..) => Float(divide(a.number(), b.number())),
        (Binary::Remainder, ..) => Float(remainder(a.number(), b.number())),
        (Binary::And | Binary::Or, ..) => unreachable!("the evaluator handles these"),
    }
}

/// The language's `==`.
pub(super) fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Vec3(a), Vec3(b)) => a == b,
        (Value::Many(a), Value::Many(b)) => a.iter().zip(b.iter()).all(|(a, b)| equal(a, b)),
        (Int(_) | Float(_), _) => order(a, b) == Some(Ordering::Equal),
        _ => a == b,
    }
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Int(a), Int(b)) => Some(a.cmp(b)),
        (Moment(a), Moment(b)) => Some(a.cmp(b)),
        _ => a.number().partial_cmp(&b.number()),
    }
}

pub(super) fn divide(a: f32, b: f32) -> f32 {
    if b == 0.0 { 0.0 } else { a / b }
}

fn remainder(a: f32, b: f32) -> f32 {
    match a % b {
        _ if b == 0.0 => 0.0,
        rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    }
}

pub(super) fn negate(value: &Value) -> Value {
    match value {
        Int(number) => Int(number.saturating_neg()),
        Vec3(vector) => Vec3(vector.map(|axis| -axis)),
        _ => Float(-value.number()),
    }
}

/// The last bits of sines and powers are not laid down, so they are the format crate's, whose own tests bound their error.
pub(super) fn function(name: &str, args: &[Value]) -> Value {
    match (name, args) {
        ("min", [Int(a), Int(b)]) => Int(*a.min(b)),
        ("max", [Int(a), Int(b)]) => Int(*a.max(b)),
        ("abs", [Int(a)]) => Int(a.saturating_abs()),
        ("clamp", [Int(x), Int(low), Int(high)]) => Int(*x.max(low).min(high)),
        ("min", [a, b]) => Float(min(a.number(), b.number())),
        ("max", [a, b]) => Float(max(a.number(), b.number())),
        ("abs", [a]) => Float(a.number().abs()),
        ("clamp", [x, low, high]) => Float(min(max(x.number(), low.number()), high.number())),
        ("sqrt", [a]) => Float(a.number().sqrt()),
        ("sin" | "cos" | "exp", [a]) => {
            let op =
                [Unary::Sin, Unary::Cos, Unary::Exp][["sin", "cos", "exp"].iter().position(|it| *it == name).unwrap()];
            Float(f32::from_bits(op.apply(a.number().to_bits())))
        }
        ("atan2" | "pow", [a, b]) => {
            let op = if name == "pow" { etho_format::Binary::Pow } else { etho_format::Binary::Atan2 };
            Float(f32::from_bits(op.apply(a.number().to_bits(), b.number().to_bits())))
        }
        ("radians", [a]) => Float(a.number().to_radians()),
        ("lerp", [a, b, t]) => Float(a.number() + (b.number() - a.number()) * t.number()),
        // `as` saturates, and turns NaN into 0.
        ("floor" | "ceil" | "round", [Int(a)]) => Int(*a),
        ("floor", [a]) => Int(a.number().floor() as i32),
        ("ceil", [a]) => Int(a.number().ceil() as i32),
        ("round", [a]) => Int(a.number().round() as i32),
        ("vec3", [x, y, z]) => Vec3([x.number(), y.number(), z.number()]),
        ("dot", [a, b]) => Float(dot(a, b)),
        ("length", [v]) => Float(dot(v, v).sqrt()),
        ("distance", [a, b]) => function("length", &[binary(Binary::Subtract, a, b)]),
        ("normalize", [v]) => binary(Binary::Divide, v, &function("length", args)),
        ("len", [list]) => Int(list.parts().len() as i32),
        _ => panic!("no function `{name}` takes {args:?}"),
    }
}

pub(super) fn min(a: f32, b: f32) -> f32 {
    if b < a || a.is_nan() { b } else { a }
}

fn max(a: f32, b: f32) -> f32 {
    if b > a || a.is_nan() { b } else { a }
}

fn dot(a: &Value, b: &Value) -> f32 {
    let (a, b) = (a.vector(), b.vector());
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The value of a literal, or of a key's default.
pub(super) fn constant(expr: &Expr) -> Value {
    match &expr.kind {
        ExprKind::Bool(truth) => Bool(*truth),
        ExprKind::Int(number) => Int(*number),
        ExprKind::Float(number) => Float(*number),
        ExprKind::Entity(handle) => Entity(*handle),
        ExprKind::Text(text) | ExprKind::Name(text) => Text(text.as_str().into()),
        ExprKind::Call(name, args) => function(&name.text, &args.iter().map(constant).collect::<Vec<_>>()),
        _ => panic!("{expr:?} is not a constant"),
    }
}

/// An int becomes a float where one is expected.
pub(super) fn widen(value: Value, ty: &Type) -> Value {
    if ty.kind == TypeKind::Plain(ir::Type::Float) { Float(value.number()) } else { value }
}

pub(super) fn clamp(value: Value, ty: &Type) -> Value {
    match (&value, ty.range) {
        (Int(number), Some((low, high))) => Int((*number).clamp(low as i32, high as i32)),
        (Float(number), Some((low, high))) => Float(min(max(*number, low as f32), high as f32)),
        _ => value,
    }
}

/// What a key of type `ty` holds after an assignment.
pub(super) fn updated(old: &Value, update: Update, operand: &Value, ty: &Type) -> Value {
    let new = match update {
        Update::Set => operand.clone(),
        Update::Add => binary(Binary::Add, old, operand),
        Update::Subtract => binary(Binary::Subtract, old, operand),
        Update::Multiply => binary(Binary::Multiply, old, operand),
    };
    clamp(widen(new, ty), ty)
}

/// `as` saturates, and turns NaN and negative numbers into 0.
pub(super) fn microseconds(seconds: f32) -> u64 {
    (f64::from(seconds) * 1e6).round() as u64
}

pub(super) fn seconds_between(earlier: u64, later: u64) -> f32 {
    ((i128::from(later) - i128::from(earlier)) as f64 / 1e6) as f32
}
