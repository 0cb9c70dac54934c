//! The values that scripts, the reference interpreter and records of runs are written in.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::rc::Rc;

/// A value of the language.
///
/// `==` here means "indistinguishable": floats are compared by their bits, and all NaNs are alike.
#[derive(Clone)]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i32),
    /// A `float`.
    Float(f32),
    /// A `vec3`.
    Vec3([f32; 3]),
    /// An `entity`, or `none`.
    Entity(Option<u64>),
    /// A `text`, or the name of an enum's variant.
    Text(Rc<str>),
    /// A `moment` in microseconds, or never.
    Moment(Option<u64>),
    /// The elements of a list, or the fields of a record in the order of their declaration.
    Many(Rc<[Value]>),
}

impl Value {
    pub(crate) fn truth(&self) -> bool {
        let Value::Bool(truth) = self else { panic!("{self:?} is not a bool") };
        *truth
    }

    /// The value of an int or a float, widened.
    pub(crate) fn number(&self) -> f32 {
        match self {
            Value::Int(number) => *number as f32,
            Value::Float(number) => *number,
            _ => panic!("{self:?} is not a number"),
        }
    }

    /// The value of an int, or of a float that is whole.
    pub(crate) fn whole(&self) -> i32 {
        if let Value::Int(number) = self { *number } else { self.number() as i32 }
    }

    pub(crate) fn vector(&self) -> [f32; 3] {
        let Value::Vec3(vector) = self else { panic!("{self:?} is not a vec3") };
        *vector
    }

    pub(crate) fn parts(&self) -> &[Value] {
        let Value::Many(parts) = self else { panic!("{self:?} is neither a list nor a record") };
        parts
    }
}

fn bits(number: f32) -> u32 {
    if number.is_nan() { u32::MAX } else { number.to_bits() }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => bits(*a) == bits(*b),
            (Value::Vec3(a), Value::Vec3(b)) => a.map(bits) == b.map(bits),
            (Value::Entity(a), Value::Entity(b)) | (Value::Moment(a), Value::Moment(b)) => a == b,
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::Many(a), Value::Many(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        discriminant(self).hash(state);
        match self {
            Value::Bool(truth) => truth.hash(state),
            Value::Int(number) => number.hash(state),
            Value::Float(number) => bits(*number).hash(state),
            Value::Vec3(vector) => vector.map(bits).hash(state),
            Value::Entity(number) | Value::Moment(number) => number.hash(state),
            Value::Text(text) => text.hash(state),
            Value::Many(parts) => parts.hash(state),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(truth) => write!(f, "{truth}"),
            Value::Int(number) => write!(f, "{number}"),
            Value::Float(number) => write!(f, "{number:?}"),
            Value::Vec3([x, y, z]) => write!(f, "vec3({x:?}, {y:?}, {z:?})"),
            Value::Entity(Some(handle)) => write!(f, "#{handle}"),
            Value::Entity(None) => write!(f, "none"),
            Value::Text(text) => write!(f, "'{text}'"),
            Value::Moment(Some(microseconds)) => write!(f, "{microseconds}us"),
            Value::Moment(None) => write!(f, "never"),
            Value::Many(parts) => write!(f, "{parts:?}"),
        }
    }
}
