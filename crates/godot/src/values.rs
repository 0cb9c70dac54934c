//! Converts between Godot's variants and the runtime's values.

use etho_runtime::{Agent, AnyKey, Batch, Crowd, Entity, Moment, Row, Text, Type, Value};
use godot::classes::CanvasItem;
use godot::prelude::*;

use crate::declarations::{DeclaredKey, Field, Shape};
use crate::engine::{self, Unpacked};
use crate::host::{self, Host};
use crate::log::Error;

/// Whether a `vec3` is given to scripts as a `Vector2` or as a `Vector3`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Two,
    Three,
}

impl Space {
    /// That of the nearest node, from this one up, that has one.
    pub fn of(node: Option<Gd<Node>>) -> Self {
        let mut spatial = std::iter::successors(node, |node| node.get_parent())
            .filter(|node| !node.is_class("Viewport"))
            .map(|node| (node.is_class("Node3D"), node.try_cast::<CanvasItem>().is_ok()))
            .filter(|&(is_3d, is_2d)| is_3d || is_2d);
        if spatial.next().is_some_and(|(_, is_2d)| is_2d) { Self::Two } else { Self::Three }
    }
}

pub fn seconds(microseconds: u64) -> f64 {
    microseconds as f64 / 1e6
}

pub fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

/// Where one agent's keys can be read.
#[derive(Clone, Copy)]
pub enum Keys<'a, 'b> {
    Crowd(&'a Crowd, Agent),
    Batch(&'a Batch<'b>, Row),
}

impl Keys<'_, '_> {
    /// A list is an array, and each record in it a dictionary.
    pub fn read(self, key: &DeclaredKey, handle: AnyKey, space: Space) -> Result<Variant, Error> {
        let values = match self {
            Self::Crowd(crowd, agent) => handle.get(crowd, agent)?,
            Self::Batch(batch, row) => handle.get_in(batch, row)?,
        };
        let one = |value: &Value| self.to_variant(*value, space);
        let record = |values: &[Value]| {
            let mut record = VarDictionary::new();
            key.fields.iter().zip(values).for_each(|(field, value)| record.set(&field.name.to_variant(), &one(value)));
            record.to_variant()
        };
        Ok(match key.shape {
            Shape::Plain => one(&values[0]),
            Shape::ListOfValues => values.iter().map(one).collect::<VarArray>().to_variant(),
            Shape::ListOfRecords => values.chunks(key.fields.len()).map(record).collect::<VarArray>().to_variant(),
        })
    }

    pub fn to_variant(self, value: Value, space: Space) -> Variant {
        match value {
            Value::Bool(value) => value.to_variant(),
            Value::Int(value) => value.to_variant(),
            Value::Float(value) => value.to_variant(),
            Value::Vec3([x, y, _]) if space == Space::Two => Vector2::new(x, y).to_variant(),
            Value::Vec3([x, y, z]) => Vector3::new(x, y, z).to_variant(),
            Value::Entity(Entity::NONE) => Variant::nil(),
            Value::Entity(entity) => {
                host::get().ok().and_then(|host| host.entities.borrow().object(entity)).to_variant()
            }
            Value::Text(text) => self.string(text).to_variant(),
            Value::Variant(variant) => StringName::from(&self.string(variant.name())).to_variant(),
            Value::Moment(moment) => moment.microseconds().map_or(f64::NEG_INFINITY, seconds).to_variant(),
            _ => Variant::nil(),
        }
    }

    fn string(self, text: Text) -> GString {
        match self {
            Self::Crowd(crowd, _) => crowd.text_of(text).into(),
            Self::Batch(batch, _) => match (batch.text_of(text), host::get()) {
                // A text that is new in this tick has yet to reach the crowd.
                ("", Ok(host)) => host.crowd.read(|copy| copy.text_of(text).into()),
                (string, _) => string.into(),
            },
        }
    }
}

/// A script's `enum`: the name of each member in lower case, and its value.
pub type ScriptEnum = Vec<(String, i64)>;

/// Turns what a script gives into values. Nothing is coerced: a string is no number, and 1.5 no int.
#[derive(Clone, Copy)]
pub struct Converter<'a> {
    pub host: &'a Host,
    pub enums: &'a [ScriptEnum],
}

impl Converter<'_> {
    /// The value of a plain key, or the fields of a list's elements.
    pub fn key(self, key: &DeclaredKey, given: &Variant) -> Result<Vec<Value>, Error> {
        if key.shape == Shape::Plain {
            return Ok(vec![self.value(&key.fields[0], given.clone().into())?]);
        }
        let elements = match given.try_to::<AnyArray>() {
            Ok(array) => array,
            Err(_) if given.is_nil() => return Ok(Vec::new()),
            // This takes packed arrays.
            Err(_) => given.try_to_relaxed::<VarArray>().map_err(|_| mismatch("an Array", given))?.upcast_any_array(),
        };
        let mut values = Vec::with_capacity(elements.len() * key.fields.len());
        for element in elements.iter_shared() {
            for field in &key.fields {
                values.push(match key.shape {
                    Shape::ListOfRecords => self.field_of(&element, &field.name, field)?,
                    _ => self.value(field, element.clone().into())?,
                });
            }
        }
        Ok(values)
    }

    /// One field of a record, which is a dictionary or an object. Those of `null` and of a freed object are zero.
    pub fn field_of(self, record: &Variant, name: &StringName, field: &Field) -> Result<Value, Error> {
        match engine::member(record, name) {
            Some(given) => {
                self.value(field, given.into()).map_err(|error| format!("has a field `{name}` that {error}").into())
            }
            None if is_absent(record) => Ok(self.zero(field)),
            None => Err(mismatch(&format!("a Dictionary or an Object with `{name}`"), record)),
        }
    }

    fn zero(self, field: &Field) -> Value {
        match field.ty {
            Type::Int => Value::Int(0),
            Type::Float => Value::Float(0.0),
            Type::Vec3 => Value::Vec3([0.0; 3]),
            Type::Entity => Entity::NONE.into(),
            Type::Text => Text::default().into(),
            Type::Moment => Moment::NEVER.into(),
            Type::Enum => self.variant(&field.variants[0]),
            _ => Value::Bool(false),
        }
    }

    /// The error reads on from the name of what was given.
    pub fn value(self, field: &Field, given: Unpacked) -> Result<Value, Error> {
        let moment = |time: f64| Value::from(if time < 0.0 { Moment::NEVER } else { Moment::at(microseconds(time)) });
        let value = match (field.ty, &given) {
            (Type::Bool, &Unpacked::Bool(value)) => Some(value.into()),
            (Type::Int, &Unpacked::Int(value)) => i32::try_from(value).ok().map(Value::from),
            (Type::Int, &Unpacked::Float(value)) => {
                (f64::from(value as i32) == value).then_some(Value::Int(value as i32))
            }
            (Type::Float, &Unpacked::Int(value)) => Some(Value::Float(value as f32)),
            (Type::Float, &Unpacked::Float(value)) => Some(Value::Float(value as f32)),
            (Type::Moment, &Unpacked::Int(time)) => Some(moment(time as f64)),
            (Type::Moment, &Unpacked::Float(time)) => Some(moment(time)),
            (Type::Moment | Type::Entity, Unpacked::Nil) => Some(self.zero(field)),
            (Type::Vec3, Unpacked::Other(given)) => vector(given).map(Value::from),
            (Type::Entity, Unpacked::Other(given)) => self.entity(given).map(Value::from),
            (Type::Text, Unpacked::Other(given)) => string(given).map(|string| self.host.crowd.text(&string).into()),
            (Type::Enum, Unpacked::Other(given)) => {
                string(given).filter(|name| field.variants.contains(name)).map(|name| self.variant(&name))
            }
            (Type::Enum, &Unpacked::Int(number)) => self.member_of_enum(field, number).map(|name| self.variant(name)),
            _ => None,
        };
        value.ok_or_else(|| mismatch(&wanted(field), &given.pack()))
    }

    fn entity(self, given: &Variant) -> Option<Entity> {
        match given.object_id_unchecked() {
            Some(id) => Some(self.host.entities.borrow_mut().watch(id)),
            None => is_absent(given).then_some(Entity::NONE),
        }
    }

    fn variant(self, name: &str) -> Value {
        etho_runtime::Variant::named(self.host.crowd.text(name)).into()
    }

    /// Goes by the names in the script's own enum, since that may list them in another order than the behavior's.
    fn member_of_enum(self, field: &Field, number: i64) -> Option<&String> {
        let is_variant = |name: &str| field.variants.iter().find(|variant| variant.eq_ignore_ascii_case(name));
        let alike = self.enums.iter().find(|members| {
            members.len() == field.variants.len() && members.iter().all(|(name, _)| is_variant(name).is_some())
        });
        is_variant(&alike?.iter().find(|member| member.1 == number)?.0)
    }
}

fn is_absent(given: &Variant) -> bool {
    given.is_nil()
        || given.get_type() == VariantType::OBJECT
            && !given.object_id_unchecked().is_some_and(InstanceId::lookup_validity)
}

fn vector(given: &Variant) -> Option<[f32; 3]> {
    match given.get_type() {
        VariantType::VECTOR2 | VariantType::VECTOR2I => given.try_to_relaxed().ok().map(|Vector2 { x, y }| [x, y, 0.0]),
        _ => given.try_to_relaxed().ok().map(|Vector3 { x, y, z }| [x, y, z]),
    }
}

fn string(given: &Variant) -> Option<String> {
    matches!(given.get_type(), VariantType::STRING | VariantType::STRING_NAME).then(|| given.to_string())
}

fn wanted(field: &Field) -> String {
    match field.ty {
        Type::Bool => "a bool".into(),
        Type::Int => "an int of 32 bits".into(),
        Type::Float => "a float".into(),
        Type::Vec3 => "a Vector2 or a Vector3".into(),
        Type::Entity => "a Node, another Object or null".into(),
        Type::Moment => "a time in seconds".into(),
        Type::Enum => {
            format!("one of {}, by name or from an enum of just these in the script", field.variants.join(", "))
        }
        _ => "a String".into(),
    }
}

fn mismatch(wanted: &str, given: &Variant) -> Error {
    let ty = godot::global::type_string(given.get_type().ord().into());
    let given = if given.is_nil() { "null".into() } else { format!("the {ty} {given}") };
    format!("must be {wanted}, not {given}").into()
}
