//! Small values that have more than one spelling.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Error, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Seconds, a count, a weight or a cost.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Amount {
    /// Written as a number.
    Number(f64),
    /// Written as a string.
    Expr(String),
}

/// One name, or a list of them. Empty if the field is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names(pub Vec<String>);

/// A whole number, which may also be written as `2.0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(inline, description = "")]
#[serde(transparent)]
pub struct Whole<T>(pub T);

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) if f64::from(*number as i32) == *number => serializer.serialize_i32(*number as i32),
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::Expr(text) => serializer.serialize_str(text),
        }
    }
}

impl JsonSchema for Amount {
    fn schema_name() -> Cow<'static, str> {
        "Amount".into()
    }
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "A number, or an expression that gives one.", "type": ["number", "string"]})
    }
}

impl Serialize for Names {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.as_slice() {
            [one] => serializer.serialize_str(one),
            several => serializer.collect_seq(several),
        }
    }
}

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum OneOrSeveral {
            One(String),
            Several(Vec<String>),
        }
        Ok(Self(match OneOrSeveral::deserialize(deserializer)? {
            OneOrSeveral::One(name) => vec![name],
            OneOrSeveral::Several(names) => names,
        }))
    }
}

impl JsonSchema for Names {
    fn schema_name() -> Cow<'static, str> {
        "Names".into()
    }
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "One name, or a list of names.",
            "type": ["string", "array"],
            "items": {"type": "string"},
        })
    }
}

impl<'de, T: TryFrom<i128>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        let float = number.as_f64().unwrap_or(f64::NAN);
        let whole = number.as_i128().or((float.fract() == 0.0).then_some(float as i128));
        let unfit = || Error::invalid_value(Unexpected::Float(float), &"a whole number within the field's range");
        whole.and_then(|whole| T::try_from(whole).ok()).map(Whole).ok_or_else(unfit)
    }
}
