//! What each place in a file may hold. It is worked out from the model's JSON Schema, so the two cannot drift apart.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde_json::Value;

use crate::model::{Source, TestFile};

/// The type of a whole file, and the named types that it refers to.
pub struct FileSchema {
    /// What the file holds.
    pub root: ValueType,
    pub(super) named: Vec<(String, ValueType)>,
    /// Of named types, and of their variants as `Node.Check`.
    descriptions: HashMap<String, String>,
}

/// What one place in a file may hold.
pub enum ValueType {
    /// `true` or `false`.
    Bool,
    /// A string.
    Text,
    /// Any number.
    Number,
    /// A whole number in this range.
    Whole(RangeInclusive<i128>),
    /// A number or an expression.
    Amount,
    /// A number, a string or a bool.
    Scalar,
    /// A string or a list of strings.
    Names,
    /// May also be `None` or `null`.
    Optional(Box<ValueType>),
    /// Any number of these.
    List(Box<ValueType>),
    /// One value of each of these types, in order.
    Tuple(Vec<ValueType>),
    /// These, each under a string.
    Map(Box<ValueType>),
    /// Named fields.
    Struct(Vec<Field>),
    /// Variants by name, with what each holds.
    Choice(Vec<(String, Option<ValueType>)>),
    /// A type with a name, which [`FileSchema::follow`] looks up.
    Named(usize),
}

/// A field of a struct of the model.
pub struct Field {
    /// As it is written in a file.
    pub name: String,
    /// What it holds.
    pub ty: ValueType,
    /// Whether it must be written.
    pub required: bool,
    /// Its doc comment in the model.
    pub description: String,
}

impl FileSchema {
    /// The schema of a behavior or library.
    pub fn of_source() -> &'static Self {
        static SCHEMA: LazyLock<FileSchema> = LazyLock::new(FileSchema::of::<Source>);
        &SCHEMA
    }

    /// The schema of a test file.
    pub fn of_tests() -> &'static Self {
        static SCHEMA: LazyLock<FileSchema> = LazyLock::new(FileSchema::of::<TestFile>);
        &SCHEMA
    }

    /// The schema of a file that holds a `T`, which is made of plain derives: no `flatten` or `untagged`.
    pub fn of<T: JsonSchema>() -> Self {
        let schema = schemars::schema_for!(T).to_value();
        let names: Vec<&String> = members(&schema["$defs"]).map(|(name, _)| name).collect();
        let named = members(&schema["$defs"]).map(|(name, schema)| (name.clone(), value_type(schema, &names)));
        let mut descriptions = HashMap::new();
        for (name, schema) in members(&schema["$defs"]) {
            descriptions.insert(name.clone(), description(schema));
            for option in schema["oneOf"].as_array().into_iter().flatten() {
                if let Some(variant) = option["const"].as_str().or(option["required"][0].as_str()) {
                    descriptions.insert(format!("{name}.{variant}"), description(option));
                }
            }
        }
        Self { root: value_type(&schema, &names), named: named.collect(), descriptions }
    }

    /// What the model says of a named type, or of a variant written as `Node.Check`.
    pub fn describe(&self, name: &str) -> &str {
        self.descriptions.get(name).map_or("", String::as_str)
    }

    /// The type that `ty` stands for, and its name if it has one.
    pub fn follow<'a>(&'a self, ty: &'a ValueType) -> (&'a str, &'a ValueType) {
        match ty {
            ValueType::Named(index) => (&self.named[*index].0, &self.named[*index].1),
            other => ("", other),
        }
    }

    /// The type that has this name in the model.
    pub fn named(&self, name: &str) -> Option<&ValueType> {
        self.named.iter().find(|(known, _)| known == name).map(|(_, ty)| ty)
    }

    /// How many values the variant of this name holds, if they have no names: one for `Check`, two for `Named`.
    pub(super) fn arity(&self, variant: &str) -> Option<usize> {
        let holds = self.named.iter().find_map(|(_, ty)| match ty {
            ValueType::Choice(variants) => variants.iter().find(|(name, _)| name == variant)?.1.as_ref(),
            _ => None,
        });
        match self.follow(holds?).1 {
            ValueType::Struct(_) => None,
            ValueType::Tuple(items) => Some(items.len()),
            _ => Some(1),
        }
    }

    /// The names of the kinds of node.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &str> {
        let variants = if let Some(ValueType::Choice(variants)) = self.named("Node") { &variants[..] } else { &[] };
        variants.iter().map(|(name, _)| name.as_str())
    }
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().to_owned()
}

fn value_type(schema: &Value, names: &[&String]) -> ValueType {
    let inner = |schema: &Value| Box::new(value_type(schema, names));
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/")) {
        return ValueType::Named(
            names.iter().position(|known| *known == name).expect("a schema defines what it names"),
        );
    }
    if let Some(options) = schema["anyOf"].as_array() {
        return ValueType::Optional(inner(&options[0]));
    }
    if schema["oneOf"].is_array() || schema["enum"].is_array() {
        let options = schema["oneOf"].as_array().map_or(std::slice::from_ref(schema), Vec::as_slice);
        let variants = options.iter().flat_map(|option| {
            let plain = option["enum"].as_array().into_iter().flatten().chain([&option["const"]]);
            let plain = plain.filter_map(|name| Some((name.as_str()?.to_owned(), None)));
            plain.chain(
                members(&option["properties"]).map(|(name, holds)| (name.clone(), Some(value_type(holds, names)))),
            )
        });
        return ValueType::Choice(variants.collect());
    }
    let types = &schema["type"];
    let second = types[1].as_str();
    let plain = match (types.as_str().or(types[0].as_str()).unwrap_or_default(), second) {
        ("number", Some("string")) if types[2] == "boolean" => ValueType::Scalar,
        ("number", Some("string")) => ValueType::Amount,
        ("string", Some("array")) => ValueType::Names,
        ("boolean", _) => ValueType::Bool,
        ("string", _) => ValueType::Text,
        ("number", _) => ValueType::Number,
        ("integer", _) => ValueType::Whole(match schema["format"].as_str() {
            Some("int32") => i32::MIN.into()..=i32::MAX.into(),
            Some("uint32") => 0..=u32::MAX.into(),
            _ => 0..=u64::MAX.into(),
        }),
        ("array", _) => match schema["prefixItems"].as_array() {
            Some(items) => ValueType::Tuple(items.iter().map(|item| value_type(item, names)).collect()),
            None => ValueType::List(inner(&schema["items"])),
        },
        _ if schema["additionalProperties"].is_object() => ValueType::Map(inner(&schema["additionalProperties"])),
        _ => {
            let field = |(name, property): (&String, &Value)| Field {
                name: name.clone(),
                ty: value_type(property, names),
                required: schema["required"].as_array().is_some_and(|all| all.iter().any(|one| one == name)),
                description: description(property),
            };
            ValueType::Struct(members(&schema["properties"]).map(field).collect())
        }
    };
    if second == Some("null") { ValueType::Optional(plain.into()) } else { plain }
}
