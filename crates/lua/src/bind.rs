//! Binds the game's handlers to a pack, and resolves the names of its behaviors and keys.

use std::collections::BTreeMap;

use etho_runtime::{AnyKey, BehaviorId, CallInfo, Crowd, KeyInfo, KeyValues, Pack, Text, Type, Value};
use mlua::{FromLua, Lua, Result, Table, UserData, Value as LuaValue};

use crate::values::{self, Field, Texts, refusal};

pub struct LoadedPack(pub Pack);

impl LoadedPack {
    pub fn load(bytes: &[u8]) -> Result<Self> {
        Pack::load(bytes).map(Self).map_err(refusal)
    }
}

impl UserData for LoadedPack {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Action,
    Command,
    Query,
}

type Signature = (Vec<Type>, Option<Type>);

/// An action, command or query of the game's, as `calls.lua` describes it.
pub struct Handler {
    pub kind: Kind,
    pub name: String,
    /// The phases for which it has a function.
    pub phases: Vec<String>,
    /// The types that the game has stated. Without them it takes the pack's.
    signature: Option<Signature>,
}

impl FromLua for Handler {
    fn from_lua(value: LuaValue, lua: &Lua) -> Result<Self> {
        let table = Table::from_lua(value, lua)?;
        let name: String = table.get("name")?;
        let kind = match table.get::<String>("kind")?.as_str() {
            "action" => Kind::Action,
            "command" => Kind::Command,
            _ => Kind::Query,
        };
        let parse = |word: String| {
            use Type::{Bool, Entity, Enum, Float, Int, Moment, Text, Vec3};
            let ty = [Bool, Int, Float, Vec3, Entity, Text, Moment, Enum].into_iter().find(|ty| ty.to_string() == word);
            ty.ok_or_else(|| refusal(format!("the signature of `{name}` has `{word}`, which is no type")))
        };
        let result = table.get::<Option<String>>("result")?.map(parse).transpose()?;
        let params: Option<Vec<String>> = table.get("params")?;
        let params = params.map(|words| words.into_iter().map(parse).collect::<Result<Vec<_>>>()).transpose()?;
        Ok(Self { kind, name, phases: table.get("phases")?, signature: params.map(|params| (params, result)) })
    }
}

impl Handler {
    /// The types to bind it with, if the pack declares it.
    fn signature_in(&self, pack: &Pack) -> Option<Signature> {
        let is_this = |call: &CallInfo| call.name() == self.name;
        let declared = pack.behaviors().find_map(|behavior| match self.kind {
            Kind::Action => behavior.actions().find(is_this),
            Kind::Command => behavior.commands().find(is_this),
            Kind::Query => behavior.queries().find(is_this),
        })?;
        let result = declared.result().map(|result| result.ty());
        Some(match &self.signature {
            Some((params, stated)) => (params.clone(), stated.or(result)),
            None => (declared.types(), result),
        })
    }
}

/// Binds the handlers and checks that none is missing. One that the pack does not declare is an error, unless spare
/// ones are allowed.
pub fn bind(crowd: &mut Crowd, handlers: &[Handler], allows_spare: bool) -> Result<()> {
    for handler in handlers {
        let (params, result) = match handler.signature_in(crowd.pack()) {
            Some(signature) => signature,
            None if allows_spare => continue,
            None => Signature::default(),
        };
        match handler.kind {
            Kind::Action => crowd.action(&handler.name, &params),
            Kind::Command => crowd.command(&handler.name, &params),
            Kind::Query => crowd.query(&handler.name, &params, result.unwrap_or(Type::Bool)),
        }
        .map_err(refusal)?;
    }
    crowd.check_bindings().map_err(refusal)
}

/// Lets a reload use handlers that the present pack does not declare.
pub fn offer(crowd: &mut Crowd, handlers: &[Handler], pack: &Pack) -> Result<()> {
    // An offer cannot be taken back, so a crowd of its own tries the pack first.
    let mut trial = Crowd::new(pack);
    bind(&mut trial, handlers, true)?;
    crowd.offer(&trial.manifest());
    Ok(())
}

/// The pack's behaviors. Everything is resolved beforehand, since a crowd cannot be asked during its tick.
#[derive(Default)]
pub struct Names(BTreeMap<BehaviorId, Behavior>);

struct Behavior {
    name: String,
    keys: BTreeMap<String, KeyBinding>,
}

/// A key's handle and declaration.
pub struct KeyBinding {
    pub handle: AnyKey,
    /// A plain key has one, and a list those of an element.
    pub fields: Vec<Field>,
    /// Whether a list's elements are, in Lua, tables with a record's fields.
    pub is_record: bool,
}

impl Names {
    pub fn resolve(crowd: &mut Crowd) -> Result<Self> {
        let (pack, mut names) = (crowd.pack().clone(), Self::default());
        for behavior in pack.behaviors() {
            let keys = behavior.keys().map(|key| Ok((key.name().into(), KeyBinding::resolve(crowd, key)?)));
            let keys = keys.collect::<Result<_>>()?;
            let id = crowd.behavior(behavior.name()).map_err(refusal)?;
            names.0.insert(id, Behavior { name: behavior.name().into(), keys });
        }
        Ok(names)
    }

    /// Each behavior's number and name.
    pub fn behaviors(&self) -> impl Iterator<Item = (u32, &str)> {
        self.0.iter().map(|(id, behavior)| (id.to_bits(), behavior.name.as_str()))
    }

    pub fn key(&self, behavior: BehaviorId, name: &str) -> Result<&KeyBinding> {
        let behavior = self.0.get(&behavior).ok_or_else(|| refusal("this behavior is gone from the pack"))?;
        behavior.keys.get(name).ok_or_else(|| {
            let known: Vec<&str> = behavior.keys.keys().map(String::as_str).collect();
            refusal(format!("`{}` has no key named `{name}`; it has: {}", behavior.name, known.join(", ")))
        })
    }
}

impl KeyBinding {
    fn resolve(crowd: &mut Crowd, key: KeyInfo) -> Result<Self> {
        let fields = key.value().into_iter().chain(key.fields()).map(Field::new).collect();
        Ok(Self { handle: AnyKey::bind(crowd, key).map_err(refusal)?, fields, is_record: key.record().is_some() })
    }

    #[inline(always)]
    pub fn read(&self, lua: &Lua, name: &str, given: &LuaValue, texts: Texts) -> Result<KeyValues> {
        match self.handle {
            AnyKey::One(_) => self.fields[0].read(lua, name, given, texts).map(KeyValues::One),
            AnyKey::List(_) => self.read_list(lua, name, given, texts).map(KeyValues::List),
        }
    }

    fn read_list(&self, lua: &Lua, name: &str, given: &LuaValue, texts: Texts) -> Result<Vec<Value>> {
        let LuaValue::Table(list) = given else { return Err(values::mismatch(name, "an array", given)) };
        let mut read = Vec::new();
        for position in 1..=list.raw_len() {
            let element: LuaValue = list.raw_get(position)?;
            for field in &self.fields {
                let value = match &element {
                    _ if !self.is_record => element.clone(),
                    LuaValue::Table(record) => record.get(field.name.as_str())?,
                    _ => return Err(values::mismatch(&format!("{name}[{position}]"), "a table", &element)),
                };
                read.push(field.read(lua, name, &value, texts)?);
            }
        }
        Ok(read)
    }

    pub fn write<'a>(&self, lua: &Lua, held: &[Value], string: impl Fn(Text) -> &'a str) -> Result<LuaValue> {
        if let AnyKey::One(_) = self.handle {
            return values::write(lua, held[0], string);
        }
        let array = lua.create_table()?;
        for element in held.chunks(self.fields.len().max(1)) {
            if self.is_record {
                let record = lua.create_table()?;
                for (field, &value) in self.fields.iter().zip(element) {
                    record.raw_set(field.name.as_str(), values::write(lua, value, &string)?)?;
                }
                array.raw_push(record)?;
            } else {
                // A nil would end the array.
                let value = values::write(lua, element[0], &string)?;
                array.raw_push(if value.is_nil() { LuaValue::Boolean(false) } else { value })?;
            }
        }
        Ok(LuaValue::Table(array))
    }
}
