//! Gives the values written in a scene the types that a behavior declares: params, lists, answers and payloads.

use etho_runtime::{BehaviorInfo, Error, FieldInfo, KeyInfo, Role, Type, Value};

use super::bind::{Binder, GroupBinding};
use super::{entity, point};
use crate::SceneError;
use crate::scene::At;
use crate::scene::model::Setting;

impl Binder<'_> {
    pub(super) fn params(&mut self, info: BehaviorInfo, part: &mut GroupBinding) -> Result<(), Error> {
        let group = self.group;
        for (name, setting) in &group.params {
            let at = self.at.then("params").then(name);
            let Some(key) = self.declared(info, Role::Param, name, &at) else { continue };
            match key.value() {
                Some(field) => part.params.push((self.crowd.key(name)?, self.setting(name, field, setting, &at))),
                None => self.errors.push(at.error(format!("`{name}` is a list")).with_help("give it under `lists`")),
            }
        }
        for (name, settings) in &group.lists {
            let at = self.at.then("lists").then(name);
            let Some(key) = self.declared(info, Role::Param, name, &at) else { continue };
            let (fields, count): (Vec<FieldInfo>, _) = (key.fields().collect(), settings.len());
            let mistake = match key.capacity() {
                None => format!("`{name}` is not a list"),
                Some(_) if count % fields.len() != 0 => {
                    format!("each element of `{name}` takes {} values, and here are {count}", fields.len())
                }
                Some(room) if count / fields.len() > room => format!("`{name}` has room for {room} elements"),
                Some(_) => {
                    let types: Vec<Type> = fields.iter().map(|field| field.ty()).collect();
                    let values = self.settings(name, fields.into_iter().cycle(), settings, &at);
                    part.lists.push((self.crowd.list(name, &types)?, values));
                    continue;
                }
            };
            self.errors.push(at.error(mistake));
        }
        let params = || info.keys().filter(|key| key.role() == Role::Param);
        if params().any(|key| key.name() == "home" && key.value().is_some_and(|value| value.ty() == Type::Vec3)) {
            part.home = Some(self.crowd.key("home")?);
        }
        let route = params().find(|key| key.name() == "route" && key.fields().map(|field| field.ty()).eq([Type::Vec3]));
        let room = route.and_then(KeyInfo::capacity).unwrap_or(0);
        if group.route.len() > room {
            let message = format!("`{}` has room for {room} stops in its param `route`", group.behavior);
            self.errors.push(self.at.then("route").error(message));
        } else if !group.route.is_empty() {
            part.lists
                .push((self.crowd.list("route", &[Type::Vec3])?, group.route.iter().copied().map(point).collect()));
        }
        Ok(())
    }

    /// The param or input that a spawn names.
    pub(super) fn declared<'p>(
        &mut self,
        info: BehaviorInfo<'p>,
        role: Role,
        name: &str,
        at: &At,
    ) -> Option<KeyInfo<'p>> {
        let keys = || info.keys().filter(|key| key.role() == role);
        let key = keys().find(|key| key.name() == name);
        if key.is_none() {
            let noun = if role == Role::Param { "param" } else { "input" };
            let message = format!("`{}` has no {noun} named `{name}`", self.group.behavior);
            self.errors.push(at.unknown(message, name, keys().map(KeyInfo::name)));
        }
        key
    }

    /// The values of a list in the scene, one for each field.
    pub(super) fn settings<'p>(
        &mut self,
        name: &str,
        fields: impl Iterator<Item = FieldInfo<'p>>,
        settings: &[Setting],
        at: &At,
    ) -> Vec<Value> {
        let pairs = settings.iter().zip(fields).enumerate();
        pairs.map(|(index, (setting, field))| self.setting(name, field, setting, &at.then(index))).collect()
    }

    /// Reports a value that does not fit, and gives some other in its place.
    pub(super) fn setting(&mut self, name: &str, field: FieldInfo, setting: &Setting, at: &At) -> Value {
        self.typed(name, field, setting, at).unwrap_or_else(|error| {
            self.errors.push(error);
            Value::Bool(false)
        })
    }

    fn typed(&mut self, name: &str, field: FieldInfo, setting: &Setting, at: &At) -> Result<Value, SceneError> {
        let (low, high) = field.range().unwrap_or((f32::MIN.into(), f32::MAX.into()));
        let (places, kinds) = (&self.layout.things.places, &self.layout.kinds);
        Ok(match (field.ty(), setting) {
            (Type::Bool, &Setting::Bool(value)) => Value::Bool(value),
            (Type::Int | Type::Float, &Setting::Number(number))
                if !(low as f32..=high as f32).contains(&(number as f32)) =>
            {
                return Err(at.error(format!("{number} is outside the range of `{name}`")));
            }
            (Type::Float, &Setting::Number(number)) => Value::Float(number as f32),
            (Type::Int, &Setting::Number(number)) if f64::from(number as i32) == number => Value::Int(number as i32),
            (Type::Text, Setting::Name(text)) => Value::Text(self.crowd.text(text)),
            (Type::Enum, Setting::Name(variant)) if field.variants().contains(variant) => {
                Value::Variant(self.crowd.variant(variant))
            }
            (Type::Enum, Setting::Name(variant)) => {
                let known = field.variants().iter().map(String::as_str);
                return Err(at.unknown(format!("`{name}` has no variant `{variant}`"), variant, known));
            }
            (Type::Vec3, Setting::Name(place)) => {
                let known = places.iter().map(|place| &*place.name);
                let unknown = || at.unknown(format!("this scene has no place named `{place}`"), place, known);
                point(places.iter().find(|other| other.name == *place).ok_or_else(unknown)?.center)
            }
            (Type::Vec3, _) => {
                return Err(at.error(format!("`{name}` is a vec3, which is given as the name of a place")));
            }
            (Type::Entity, Setting::Name(kind)) => match kinds.iter().find(|other| other.name == *kind) {
                Some(kind) => entity(kind.ids.clone().next()),
                None if kind == "none" => entity(None),
                None => {
                    let message = format!("this scene has no group or object named `{kind}`");
                    return Err(at.unknown(message, kind, kinds.iter().map(|kind| &*kind.name)));
                }
            },
            (ty, _) => return Err(at.error(format!("this is no value for `{name}`, whose type is {ty}"))),
        })
    }
}
