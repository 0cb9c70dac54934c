//! Converts between Lua's values and the runtime's. Nothing is coerced: a string is no number, and 1.5 no int.

use std::fmt::Display;

use etho_runtime::{Entity, FieldInfo, Text, Type, Value, Variant};
use mlua::{Error, FromLua, IntoLua, Lua, Result, Value as LuaValue};

use crate::{scalar::Scalar, vectors};

/// Gives the crowd's text for a string, if it has or can make one.
pub type Texts<'a> = &'a mut dyn FnMut(&str) -> Option<Text>;

/// A declared value, kept apart from its pack so that the crowd can be changed while it is in use.
#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub variants: Vec<String>,
}

impl Field {
    pub fn new(info: FieldInfo) -> Self {
        Self { name: info.name().into(), ty: info.ty(), variants: info.variants().into() }
    }

    /// Reads a value for this field. `owner` names its key, event or query in an error.
    pub fn read(&self, lua: &Lua, owner: &str, value: &LuaValue, texts: Texts) -> Result<Value> {
        let read = match (self.ty, value) {
            (Type::Vec3, LuaValue::Table(table)) => vectors::read(lua, table)?.map(Value::Vec3),
            (Type::Text | Type::Enum, LuaValue::String(string)) => match string.to_str() {
                Ok(string) => self.named(&string, texts)?,
                Err(_) => None,
            },
            (ty, _) => Scalar::from(value).of_type(ty),
        };
        read.ok_or_else(|| self.mismatch(owner, value))
    }

    fn named(&self, string: &str, texts: Texts) -> Result<Option<Value>> {
        if self.ty == Type::Enum && !self.variants.iter().any(|variant| variant == string) {
            return Ok(None);
        }
        let text = texts(string)
            .ok_or_else(|| refusal(format!("the text {string:?} is new: give it to `crowd:intern` before the tick")))?;
        Ok(Some(if self.ty == Type::Enum { Variant::named(text).into() } else { text.into() }))
    }

    pub fn mismatch(&self, owner: &str, value: &LuaValue) -> Error {
        let wanted = match self.ty {
            Type::Bool => "a boolean".into(),
            Type::Int => "a whole number of 32 bits".into(),
            Type::Float => "a number".into(),
            Type::Vec3 => "a table of x, y and z".into(),
            Type::Entity => ENTITY.into(),
            Type::Moment => "a time in seconds, or nil".into(),
            Type::Enum => format!("one of {}", self.variants.join(", ")),
            _ => "a UTF-8 string".into(),
        };
        let is_whole = self.name.is_empty() || self.name == owner;
        mismatch(&if is_whole { owner.into() } else { format!("{owner}.{}", self.name) }, &wanted, value)
    }
}

/// The Lua form of a value.
pub fn write<'a>(lua: &Lua, value: Value, string: impl Fn(Text) -> &'a str) -> Result<LuaValue> {
    match value {
        Value::Vec3(parts) => vectors::create(lua, parts)?.into_lua(lua),
        Value::Text(text) => string(text).into_lua(lua),
        Value::Variant(variant) => string(variant.name()).into_lua(lua),
        _ => match Scalar::from(value) {
            Scalar::Nil => Ok(LuaValue::Nil),
            Scalar::Boolean(holds) => holds.into_lua(lua),
            Scalar::Integer(number) => number.into_lua(lua),
            Scalar::Number(number) => number.into_lua(lua),
            Scalar::Other => Err(refusal(format!("a {} has no Lua form", value.ty()))),
        },
    }
}

const ENTITY: &str = "an entity (a whole number from 0, or nil)";

pub fn read_entity(what: &str, value: &LuaValue) -> Result<Entity> {
    Scalar::from(value).entity().ok_or_else(|| mismatch(what, ENTITY, value))
}

pub fn read_whole<T: TryFrom<i64> + TryFrom<u64>>(what: &str, value: &LuaValue) -> Result<T> {
    Scalar::from(value).whole().ok_or_else(|| mismatch(what, "a whole number within its range", value))
}

/// Takes seconds and gives microseconds.
pub fn read_time(what: &str, value: &LuaValue) -> Result<u64> {
    Scalar::from(value).microseconds().ok_or_else(|| mismatch(what, "seconds, from 0", value))
}

/// Reads a value unless it is nil.
pub fn optional<T>(what: &str, value: &LuaValue, read: fn(&str, &LuaValue) -> Result<T>) -> Result<Option<T>> {
    if value.is_nil() { Ok(None) } else { read(what, value).map(Some) }
}

pub fn mismatch(what: &str, wanted: &str, value: &LuaValue) -> Error {
    let found = match value {
        LuaValue::Nil => "nil".into(),
        LuaValue::Boolean(holds) => holds.to_string(),
        LuaValue::Integer(number) => number.to_string(),
        LuaValue::Number(number) => number.to_string(),
        LuaValue::String(string) => format!("{:?}", string.to_string_lossy()),
        _ => format!("a {}", value.type_name()),
    };
    refusal(format!("`{what}` takes {wanted}, not {found}"))
}

pub fn refusal(message: impl Display) -> Error {
    Error::external(message.to_string())
}

/// The bits of an agent or squad. LuaJIT's numbers hold only 53, so Lua keeps them as a string of eight bytes.
#[derive(Clone, Copy)]
pub struct Handle(pub u64);

impl IntoLua for Handle {
    fn into_lua(self, lua: &Lua) -> Result<LuaValue> {
        lua.create_string(self.0.to_le_bytes()).map(LuaValue::String)
    }
}

impl FromLua for Handle {
    fn from_lua(value: LuaValue, _: &Lua) -> Result<Self> {
        let LuaValue::String(string) = value else { return Err(refusal("this is no agent or squad")) };
        let bytes = <[u8; 8]>::try_from(&string.as_bytes()[..]).map_err(refusal)?;
        Ok(Self(u64::from_le_bytes(bytes)))
    }
}
