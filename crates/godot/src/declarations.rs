//! What a behavior declares, in Godot's terms.

use std::sync::Arc;

use etho_format::Behavior;
use etho_runtime::{AnyKey, BehaviorInfo, Crowd, FieldInfo, KeyInfo, Pack, Role, Spawn, Type};
use godot::prelude::*;

use crate::log::Error;
use crate::values::{Keys, Space};

pub struct Declarations {
    pub pack: Pack,
    pub stored: Arc<Behavior>,
    pub keys: Vec<DeclaredKey>,
    pub events: Vec<DeclaredEvent>,
}

/// A key. Each field of a record is one.
pub struct DeclaredKey {
    pub name: StringName,
    pub role: Role,
    /// Whether it is an input that the behavior reads. A library may declare many more.
    pub is_sensed: bool,
    /// The name without a record's field.
    pub property: StringName,
    pub record_field: Option<StringName>,
    /// A plain key has one, and a list those of an element.
    pub fields: Vec<Field>,
    pub shape: Shape,
    /// In 2D and in 3D.
    defaults: [Variant; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Plain,
    ListOfValues,
    ListOfRecords,
}

pub struct DeclaredEvent {
    pub name: String,
    pub payload: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    pub name: StringName,
    pub ty: Type,
    pub range: Option<(f64, f64)>,
    pub variants: Vec<String>,
}

impl From<FieldInfo<'_>> for Field {
    fn from(info: FieldInfo) -> Self {
        Self { name: info.name().into(), ty: info.ty(), range: info.range(), variants: info.variants().into() }
    }
}

impl Declarations {
    pub fn new(pack: &Pack, name: &str) -> Result<Self, Error> {
        // The defaults are what a new agent has.
        let mut crowd = Crowd::new(pack);
        let behavior = crowd.behavior(name)?;
        let agent = crowd.spawn(behavior, &Spawn::new())?;
        let (info, stored) = pack.behavior(name).zip(pack.stored(name)).ok_or("the behavior is not in its pack")?;
        let mut keys: Vec<_> =
            info.keys().zip(&stored.schema.keys).map(|(key, stored)| DeclaredKey::new(key, stored.is_used())).collect();
        for key in &mut keys {
            let handle = key.bind(&mut crowd)?;
            let source = Keys::Crowd(&crowd, agent);
            key.defaults = [source.read(key, handle, Space::Two)?, source.read(key, handle, Space::Three)?];
        }
        let events = info.events().map(|event| DeclaredEvent {
            name: event.name().into(),
            payload: event.params().map(Field::from).collect(),
        });
        Ok(Self { pack: pack.clone(), stored: stored.clone(), keys, events: events.collect() })
    }

    pub fn name(&self) -> &str {
        &self.stored.schema.name
    }

    pub fn info(&self) -> BehaviorInfo<'_> {
        self.pack.behavior(self.name()).expect("it was found there")
    }

    /// The key of this name, or the fields of the record of this name, with their positions.
    pub fn named(&self, name: &StringName) -> Result<Vec<(usize, &DeclaredKey)>, Error> {
        let is_named = |(_, key): &(usize, &DeclaredKey)| key.name == *name || key.property == *name;
        let keys: Vec<_> = self.keys.iter().enumerate().filter(is_named).collect();
        if keys.is_empty() { Err(self.unknown("key", name, self.info().keys().map(KeyInfo::name))) } else { Ok(keys) }
    }

    pub fn event(&self, name: &StringName) -> Result<&DeclaredEvent, Error> {
        let wanted = name.to_string();
        let unknown = || self.unknown("event", name, self.events.iter().map(|event| &*event.name));
        self.events.iter().find(|event| event.name == wanted).ok_or_else(unknown)
    }

    fn unknown<'a>(&self, what: &str, name: &StringName, known: impl Iterator<Item = &'a str>) -> Error {
        let known = Some(known.collect::<Vec<_>>().join(", ")).filter(|known| !known.is_empty());
        format!("`{}` has no {what} named `{name}`; it has {}", self.name(), known.as_deref().unwrap_or("none")).into()
    }
}

impl DeclaredKey {
    fn new(info: KeyInfo, is_used: bool) -> Self {
        let (property, field) =
            info.name().split_once('.').map_or((info.name(), None), |(own, field)| (own, Some(field)));
        let shape = match (info.capacity(), info.record()) {
            (None, _) => Shape::Plain,
            (_, None) => Shape::ListOfValues,
            _ => Shape::ListOfRecords,
        };
        Self {
            name: info.name().into(),
            role: info.role(),
            is_sensed: is_used && info.role() == Role::Input,
            property: property.into(),
            record_field: field.map(StringName::from),
            fields: info.value().into_iter().chain(info.fields()).map(Field::from).collect(),
            shape,
            defaults: Default::default(),
        }
    }

    pub fn bind(&self, crowd: &mut Crowd) -> Result<AnyKey, Error> {
        let (name, types) = (self.name.to_string(), self.fields.iter().map(|field| field.ty).collect::<Vec<_>>());
        Ok(match self.shape {
            Shape::Plain => AnyKey::One(crowd.key_of_type(&name, types[0])?),
            _ => AnyKey::List(crowd.list(&name, &types)?),
        })
    }

    /// A copy of its default.
    pub fn default(&self, space: Space) -> Variant {
        let default = &self.defaults[space as usize];
        if self.shape == Shape::Plain { default.clone() } else { default.call("duplicate", vslice![true]) }
    }

    pub fn holds_entities(&self) -> bool {
        self.fields.iter().any(|field| field.ty == Type::Entity)
    }
}
