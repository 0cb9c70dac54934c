//! The values of a test's expressions, and how a failure shows them.

use std::fmt;

use etho_compiler::built_in;
use etho_compiler::ir::{Behavior, Key, Literal, Type};
use etho_compiler::spell::joined;
use etho_runtime::{Entity, Moment, Text, Value, Variant};

/// A value that needs no crowd to be understood: text and variants are spelt out. It serves the other etho crates.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Bool(bool),
    Int(i32),
    Float(f32),
    Vec3([f32; 3]),
    Entity(Option<u64>),
    Text(String),
    /// Microseconds; `None` is never, which comes before every other moment.
    Moment(Option<u64>),
    Variant(String),
    /// The fields of a record.
    Record(Vec<Datum>),
    /// What a list key holds.
    List(Vec<Datum>),
}

impl Datum {
    pub fn of(literal: &Literal, ty: Type, behavior: &Behavior) -> Self {
        match (literal, ty) {
            (Literal::Bool(value), _) => Self::Bool(*value),
            (Literal::Int(value), _) => Self::Int(*value),
            (Literal::Float(value), _) => Self::Float(*value),
            (Literal::Vec3(value), _) => Self::Vec3(*value),
            (Literal::Entity(value), _) => Self::Entity(*value),
            (Literal::Text(value), _) => Self::Text(value.clone()),
            (Literal::Never, _) => Self::Moment(None),
            (Literal::Variant(index), Type::Enum(of)) => {
                Self::Variant(behavior.enums[of as usize][*index as usize].clone())
            }
            (Literal::Variant(_), _) => unreachable!("a variant has an enum's type"),
        }
    }

    pub fn zero(ty: Type, behavior: &Behavior) -> Self {
        let Type::Record(of) = ty else { return Self::of(&built_in::zero(ty, None), ty, behavior) };
        Self::Record(behavior.records[of as usize].params.iter().map(|field| Self::zero(field.ty, behavior)).collect())
    }

    /// What a key starts as.
    pub fn default_of(key: &Key, behavior: &Behavior) -> Self {
        let literals = key.default.iter().chain(&key.default_elements);
        let fields = literals.zip(behavior.fields(key.ty, None).into_iter().cycle());
        Self::of_key(fields.map(|(literal, (ty, _))| Self::of(literal, ty, behavior)).collect(), key, behavior)
    }

    /// A key's value from its fields, which for a list are gathered into elements.
    pub fn of_key(mut fields: Vec<Self>, key: &Key, behavior: &Behavior) -> Self {
        if key.capacity.is_none() {
            return fields.swap_remove(0);
        }
        let elements = fields.chunks(behavior.fields(key.ty, None).len());
        Self::List(elements.map(|fields| Self::element(key.ty, fields.to_vec())).collect())
    }

    /// An element of a list of `ty`, from its fields. A plain value is one field.
    pub fn element(ty: Type, mut fields: Vec<Self>) -> Self {
        if matches!(ty, Type::Record(_)) { Self::Record(fields) } else { fields.swap_remove(0) }
    }

    pub fn from_value<'a>(value: Value, text_of: impl Fn(Text) -> &'a str) -> Self {
        match value {
            Value::Bool(value) => Self::Bool(value),
            Value::Int(value) => Self::Int(value),
            Value::Float(value) => Self::Float(value),
            Value::Vec3(value) => Self::Vec3(value),
            Value::Entity(entity) => Self::Entity(entity.get()),
            Value::Text(text) => Self::Text(text_of(text).into()),
            Value::Moment(moment) => Self::Moment(moment.microseconds()),
            Value::Variant(variant) => Self::Variant(text_of(variant.name()).into()),
            _ => unreachable!("the runtime has no type that the compiler lacks"),
        }
    }

    /// As the runtime takes it: one value, or the fields of a list's elements one after another.
    pub fn to_values(&self, text: &mut impl FnMut(&str) -> Text) -> Vec<Value> {
        vec![match self {
            Self::Bool(value) => Value::Bool(*value),
            Self::Int(value) => Value::Int(*value),
            Self::Float(value) => Value::Float(*value),
            Self::Vec3(value) => Value::Vec3(*value),
            Self::Entity(handle) => Value::Entity(handle.map_or(Entity::NONE, Entity::new)),
            Self::Text(string) => Value::Text(text(string)),
            Self::Moment(clock) => Value::Moment(clock.map_or(Moment::NEVER, Moment::at)),
            Self::Variant(name) => Value::Variant(Variant::named(text(name))),
            Self::Record(parts) | Self::List(parts) => {
                return parts.iter().flat_map(|part| part.to_values(text)).collect();
            }
        }]
    }

    /// Itself, or the fields of a list's elements one after another.
    pub fn flattened(&self) -> Vec<Self> {
        match self {
            Self::Record(parts) | Self::List(parts) => parts.iter().flat_map(Self::flattened).collect(),
            _ => vec![self.clone()],
        }
    }

    /// A list's elements or a record's fields.
    pub fn into_parts(self) -> Vec<Self> {
        match self {
            Self::Record(parts) | Self::List(parts) => parts,
            Self::Vec3(axes) => axes.map(Self::Float).into(),
            _ => Vec::new(),
        }
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    /// Equality for expected arguments: as `==`, but a NaN can be expected too.
    pub fn matches(&self, other: &Self) -> bool {
        let same = |a: &f32, b: &f32| a == b || a.is_nan() && b.is_nan();
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => same(a, b),
            (Self::Vec3(a), Self::Vec3(b)) => a.iter().zip(b).all(|(a, b)| same(a, b)),
            (Self::Record(a), Self::Record(b)) | (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.matches(b))
            }
            _ => self == other,
        }
    }
}

/// As it would be written in a test, where it can be.
impl fmt::Display for Datum {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(formatter, "{value}"),
            Self::Int(value) => write!(formatter, "{value}"),
            Self::Float(value) => write!(formatter, "{value}"),
            Self::Vec3([x, y, z]) => write!(formatter, "vec3({x}, {y}, {z})"),
            Self::Entity(Some(handle)) => write!(formatter, "#{handle}"),
            Self::Entity(None) => formatter.write_str("none"),
            Self::Text(text) | Self::Variant(text) => write!(formatter, "'{}'", text.escape_debug()),
            Self::Moment(Some(clock)) => write!(formatter, "{} s", *clock as f64 / 1e6),
            Self::Moment(None) => formatter.write_str("never"),
            Self::Record(fields) => write!(formatter, "({})", joined(fields)),
            Self::List(elements) => write!(formatter, "[{}]", joined(elements)),
        }
    }
}
