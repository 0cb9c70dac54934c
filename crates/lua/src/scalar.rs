//! The Lua values that refer to no object, and the runtime's values that they stand for.

use etho_runtime::{Entity, Moment, Type, Value};
use mlua::Value as LuaValue;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Nil,
    Boolean(bool),
    Integer(i64),
    Number(f64),
    /// A value that is none of these.
    Other,
}

impl Scalar {
    /// Nothing for a value that does not fit, and for the types that Lua holds in strings and tables.
    #[inline(always)]
    pub fn of_type(self, ty: Type) -> Option<Value> {
        match ty {
            Type::Bool => self.bool().map(Value::Bool),
            Type::Int => self.whole().map(Value::Int),
            Type::Float => self.float().map(Value::Float),
            Type::Entity => self.entity().map(Value::Entity),
            Type::Moment if self.bool() == Some(false) => Some(Moment::NEVER.into()),
            Type::Moment => self.microseconds().map(|time| Moment::at(time).into()),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn bool(self) -> Option<bool> {
        match self {
            Self::Boolean(holds) => Some(holds),
            Self::Nil => Some(false),
            _ => None,
        }
    }

    #[inline(always)]
    fn number(self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(number as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn float(self) -> Option<f32> {
        self.number().map(|number| number as f32)
    }

    #[inline(always)]
    pub fn whole<T: TryFrom<i64> + TryFrom<u64>>(self) -> Option<T> {
        const SIGN_BIT: f64 = (1u64 << 63) as f64;
        match self {
            Self::Integer(number) => number.try_into().ok(),
            Self::Number(number) if number < SIGN_BIT && number as i64 as f64 == number => {
                (number as i64).try_into().ok()
            }
            Self::Number(number) if (SIGN_BIT..2.0 * SIGN_BIT).contains(&number) => (number as u64).try_into().ok(),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn entity(self) -> Option<Entity> {
        if self.bool() == Some(false) { Some(Entity::NONE) } else { self.whole().map(Entity::new) }
    }

    /// Takes it as seconds.
    pub fn microseconds(self) -> Option<u64> {
        self.number().filter(|&seconds| seconds >= 0.0).map(|seconds| (seconds * 1e6).round() as u64)
    }
}

impl From<&LuaValue> for Scalar {
    #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some platforms")]
    fn from(value: &LuaValue) -> Self {
        match *value {
            LuaValue::Nil => Self::Nil,
            LuaValue::Boolean(holds) => Self::Boolean(holds),
            LuaValue::Integer(number) => Self::Integer(number.into()),
            LuaValue::Number(number) => Self::Number(number),
            _ => Self::Other,
        }
    }
}

impl From<u64> for Scalar {
    #[inline(always)]
    fn from(number: u64) -> Self {
        number.try_into().map_or(Self::Number(number as f64), Self::Integer)
    }
}

impl From<Value> for Scalar {
    #[inline(always)]
    fn from(value: Value) -> Self {
        match value {
            Value::Bool(holds) => Self::Boolean(holds),
            Value::Int(number) => Self::Integer(number.into()),
            Value::Float(number) => Self::Number(number.into()),
            Value::Entity(entity) => entity.get().map_or(Self::Nil, Self::from),
            Value::Moment(moment) => moment.microseconds().map_or(Self::Nil, |time| Self::Number(seconds(time))),
            _ => Self::Other,
        }
    }
}

pub fn seconds(microseconds: u64) -> f64 {
    microseconds as f64 / 1e6
}
