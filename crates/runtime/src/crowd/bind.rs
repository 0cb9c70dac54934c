//! Turning names into handles, once, with their types checked.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use etho_format::{CallKind, Role, Signature};

use super::Crowd;
use crate::error::error;
use crate::manifest::Input;
use crate::order::distinct;
use crate::store::Archetype;
use crate::value::Data;
use crate::{Agent, BehaviorId, Call, Error, Event, Key, List, Manifest, Pack, Text, Type, Variant};

impl Crowd {
    /// The behavior of this name.
    pub fn behavior(&mut self, name: &str) -> Result<BehaviorId, Error> {
        let id = BehaviorId(self.archetypes.len() as u32);
        let known = self.archetypes.iter().position(|archetype| archetype.linked.schema().name == name);
        if let Some(known) = known.filter(|_| self.pack.find(name).is_some()) {
            return Ok(BehaviorId(known as u32));
        }
        let Some(linked) = self.pack.link(name, id, &mut self.names) else {
            return Err(unknown("behavior", name, &mut self.pack.behaviors().map(|behavior| behavior.name())));
        };
        if self.archetypes.len() == Agent::BEHAVIORS {
            return Err(error!(Limit, "one crowd can use at most {} behaviors", Agent::BEHAVIORS));
        }
        self.archetypes.push(Archetype::new(linked, false));
        self.record(|_| crate::live::Input::Behavior(name.into()));
        Ok(id)
    }

    /// The key of this name, which some behavior of the pack must declare as a `T`.
    pub fn key<T: Data>(&mut self, name: &str) -> Result<Key<T>, Error> {
        self.bind_value(name, T::TYPE).map(Key::from_bits)
    }

    /// As [`Crowd::key`], for a type that is known only at run time, as in bindings to other languages.
    pub fn key_of_type(&mut self, name: &str, ty: Type) -> Result<Key<crate::Value>, Error> {
        self.bind_value(name, Some(ty)).map(Key::from_bits)
    }

    fn bind_value(&mut self, name: &str, ty: Option<Type>) -> Result<u32, Error> {
        let fits = |key: &etho_format::Key| key.list.is_none() && ty.is_none_or(|ty| ty == Type::of(key.ty));
        self.bind_key(name, &ty.map_or("a single value".into(), |ty| ty.to_string()), &fits)
    }

    /// The list of this name, whose elements must have these fields. A list of plain values has one.
    pub fn list(&mut self, name: &str, fields: &[Type]) -> Result<List, Error> {
        let fits = |key: &etho_format::Key| key.list.as_ref().is_some_and(|list| types(&list.fields) == fields);
        self.bind_key(name, &spelt(&Input::List(fields.into())), &fits).map(List)
    }

    fn bind_key(&mut self, name: &str, wanted: &str, fits: &dyn Fn(&etho_format::Key) -> bool) -> Result<u32, Error> {
        let all = || self.pack.behaviors.iter().flat_map(|behavior| &behavior.schema.keys);
        let named = || keys_named(&self.pack, name);
        if !named().any(fits) {
            return Err(match named().next().map(input) {
                Some(declared) => {
                    error!(WrongType, "the key `{name}` is declared as {}, not {wanted}", spelt(&declared))
                }
                None => unknown("key", name, &mut all().map(|key| key.name.as_str())),
            });
        }
        if let Some(key) = named().find(|key| fits(key) && key.role == Role::Input) {
            self.bound.inputs.insert(name.into(), input(key));
        }
        Ok(self.names.keys.intern(name))
    }

    /// The action of this name. Each behavior that declares it must give it these parameters.
    pub fn action(&mut self, name: &str, params: &[Type]) -> Result<Call, Error> {
        self.bind_call(CallKind::Action, name, params, None).map(Call)
    }

    /// The command of this name. Each behavior that declares it must give it these parameters.
    pub fn command(&mut self, name: &str, params: &[Type]) -> Result<Call, Error> {
        self.bind_call(CallKind::Command, name, params, None).map(Call)
    }

    /// The query of this name. Each behavior that declares it must give it these parameters and this result.
    pub fn query(&mut self, name: &str, params: &[Type], result: Type) -> Result<Call, Error> {
        self.bind_call(CallKind::Query, name, params, Some(result)).map(Call)
    }

    /// The event of this name, which some behavior of the pack must declare with this payload.
    pub fn event(&mut self, name: &str, payload: &[Type]) -> Result<Event, Error> {
        self.bind_call(CallKind::Event, name, payload, None).map(Event)
    }

    fn bind_call(&mut self, kind: CallKind, name: &str, params: &[Type], result: Option<Type>) -> Result<u32, Error> {
        if calls_named(&self.pack, kind, name).next().is_none() {
            return Err(unknown(noun(kind), name, &mut declared(&self.pack, kind)));
        }
        check_signature(&self.pack, kind, name, params, result)?;
        self.bound.calls.insert((kind, name.into()), (params.into(), result));
        Ok(self.names.call(kind, name))
    }

    /// Checks that every action, command and query that the pack can call has been bound. Call it after binding, so
    /// that something which the game lacks is an error at start-up.
    pub fn check_bindings(&self) -> Result<(), Error> {
        check_bound(&self.pack, &self.bound)
    }

    /// The actions, commands, queries and inputs that have been bound.
    pub fn manifest(&self) -> Manifest {
        self.bound.clone()
    }

    /// The name of an action, command or query.
    pub fn name_of(&self, call: Call) -> &str {
        self.names.call_name(call.0)
    }

    /// Interns a string. It is kept for as long as the crowd, so this is for a bounded set of names.
    pub fn text(&mut self, string: &str) -> Text {
        self.names.text(string)
    }

    /// The variant of this name, in any enum that has it.
    pub fn variant(&mut self, name: &str) -> Variant {
        Variant::named(self.text(name))
    }

    /// The string of a text or of a variant's name.
    pub fn text_of(&self, text: Text) -> &str {
        self.names.texts.get(text.0)
    }
}

/// The name of each declaration of a kind.
fn declared(pack: &Pack, kind: CallKind) -> impl Iterator<Item = &str> {
    let all = pack.behaviors.iter().flat_map(|behavior| behavior.schema.calls.iter().chain(&behavior.schema.events));
    all.filter(move |call| call.kind == kind).map(|call| call.name.as_str())
}

/// Each declaration of a kind and name, with its behavior's name.
fn calls_named<'a>(pack: &'a Pack, kind: CallKind, name: &str) -> impl Iterator<Item = (&'a str, &'a Signature)> {
    pack.behaviors.iter().filter_map(move |behavior| {
        let schema = &behavior.schema;
        let calls = if kind == CallKind::Event { &schema.events } else { &schema.calls };
        let position = calls.binary_search_by(|call| (call.kind, call.name.as_str()).cmp(&(kind, name))).ok()?;
        Some((schema.name.as_str(), &calls[position]))
    })
}

/// Each behavior's key of this name.
fn keys_named<'a>(pack: &'a Pack, name: &str) -> impl Iterator<Item = &'a etho_format::Key> {
    pack.behaviors.iter().filter_map(move |behavior| {
        let keys = &behavior.schema.keys;
        Some(&keys[keys.binary_search_by(|key| key.name.as_str().cmp(name)).ok()?])
    })
}

/// Checks a bound signature against the pack's declarations of that name, if it has any.
pub(crate) fn check_signature(
    pack: &Pack,
    kind: CallKind,
    name: &str,
    params: &[Type],
    result: Option<Type>,
) -> Result<(), Error> {
    let named = || calls_named(pack, kind, name);
    let fits = |call: &Signature| types(&call.params) == params && call.result.map(Type::of) == result;
    // The game chooses to whom it sends an event, so one declaration that fits is enough.
    let is_event_in_use = kind == CallKind::Event && named().any(|(_, call)| fits(call));
    let Some((behavior, call)) = named().find(|(_, call)| !fits(call) && !is_event_in_use) else { return Ok(()) };
    let spelt = |params: &[Type], result: Option<Type>| {
        format!("{name}({}){}", listed(params), result.map_or(String::new(), |result| format!(" -> {result}")))
    };
    let (theirs, ours) = (spelt(&types(&call.params), call.result.map(Type::of)), spelt(params, result));
    Err(error!(WrongType, "`{behavior}` declares the {} as `{theirs}`, and the game has `{ours}`", noun(kind)))
}

fn spelt(input: &Input) -> String {
    match input {
        Input::Value(ty) => ty.to_string(),
        Input::List(fields) => format!("a list of ({})", listed(fields)),
    }
}

fn input(key: &etho_format::Key) -> Input {
    match &key.list {
        Some(list) => Input::List(types(&list.fields)),
        None => Input::Value(Type::of(key.ty)),
    }
}

/// Checks that some declaration of a bound input still has its type, if the pack has any.
pub(crate) fn check_input(pack: &Pack, name: &str, bound: &Input) -> Result<(), Error> {
    let named = || keys_named(pack, name);
    match named().next().filter(|_| !named().any(|key| input(key) == *bound)) {
        Some(key) => {
            let (theirs, ours) = (spelt(&input(key)), spelt(bound));
            Err(error!(WrongType, "the input `{name}` is declared as {theirs}, and the game has {ours}"))
        }
        None => Ok(()),
    }
}

/// Checks that the game has bound all that the pack can call.
pub(crate) fn check_bound(pack: &Pack, bound: &Manifest) -> Result<(), Error> {
    let mut missing = Vec::new();
    for behavior in pack.behaviors.iter() {
        for call in behavior.program.sites.iter().map(|site| &behavior.schema.calls[site.call as usize]) {
            if !bound.calls.contains(&(call.kind, call.name.clone())) {
                missing.push([noun(call.kind), &call.name, &behavior.schema.name]);
            }
        }
    }
    let mut missing = distinct(missing);
    missing.dedup_by_key(|&mut [kind, name, _]| [kind, name]);
    let missing: Vec<_> =
        missing.iter().map(|[kind, name, behavior]| format!("the {kind} `{name}` of `{behavior}`")).collect();
    if missing.is_empty() { Ok(()) } else { Err(error!(Unbound, "the game has not bound {}", missing.join(", "))) }
}

fn noun(kind: CallKind) -> &'static str {
    ["action", "command", "query", "event"][kind as usize]
}

fn types(params: &[etho_format::Param]) -> Vec<Type> {
    params.iter().map(|param| Type::of(param.ty)).collect()
}

fn listed(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

fn unknown(what: &str, name: &str, known: &mut dyn Iterator<Item = &str>) -> Error {
    const SHOWN: usize = 12;
    let known = distinct(known);
    let shown = known[..known.len().min(SHOWN)].join(", ");
    match known.len() {
        0 => error!(UnknownName, "the pack has no {what} named `{name}`, nor any other"),
        1..=SHOWN => error!(UnknownName, "the pack has no {what} named `{name}`; it has {shown}"),
        _ => error!(UnknownName, "the pack has no {what} named `{name}`; it has {shown} and more"),
    }
}
