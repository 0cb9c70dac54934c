//! The actions, commands and queries of all a module's behaviors, for which the game gives handlers.

use std::collections::BTreeMap;

use etho_format::{Behavior, CallKind, Signature, Type};

use crate::literal::{joined, string};

/// Each with its position, from 1.
pub struct Declarations<'a>(BTreeMap<(CallKind, &'a str), (usize, &'a Signature)>);

impl<'a> Declarations<'a> {
    pub fn new(behaviors: &'a [Behavior]) -> Self {
        let calls = behaviors.iter().flat_map(|behavior| &behavior.schema.calls);
        let mut all: BTreeMap<_, _> = calls.map(|call| ((call.kind, call.name.as_str()), (0, call))).collect();
        all.values_mut().zip(1..).for_each(|(entry, position)| entry.0 = position);
        Self(all)
    }

    pub fn position(&self, call: &'a Signature) -> usize {
        self.0[&(call.kind, call.name.as_str())].0
    }

    /// The array that `calls.read` takes.
    pub fn table(&self) -> String {
        let entry = |&(_, call): &(usize, &Signature)| {
            let (one, many) = nouns(call.kind);
            let params: Vec<_> = call.params.iter().map(|param| keyword(param.ty)).collect();
            let result = call.result.map(|ty| format!("->{}", keyword(ty))).unwrap_or_default();
            let (name, what) = (string(&call.name), string(&format!("the {one} `{}`", call.name)));
            format!(
                "\n{{kind = \"{many}\", name = {name}, what = {what}, types = \"({}){result}\"}},",
                params.join(",")
            )
        };
        format!("{{{}}}", self.0.values().map(entry).collect::<String>())
    }

    /// Luau's types `Actions`, `Commands` and `Queries`. A key may also be a signature, so no field is required.
    pub fn luau_types(&self) -> String {
        let of_kind = |(kind, name): (CallKind, &str)| {
            let fields = self.0.values().filter(|(_, call)| call.kind == kind).map(|(_, call)| {
                let params = joined(["Agent"].into_iter().chain(call.params.iter().map(|param| luau_type(param.ty))));
                let handler = match kind {
                    CallKind::Action => format!("Action<({params}) -> ...Status?>"),
                    _ => format!("Handler<({params}) -> {}>", call.result.map_or("...any", luau_type)),
                };
                format!("    [{}]: {handler}?,\n", string(&call.name))
            });
            format!("export type {name} = {{\n{}    [string]: any,\n}}\n", fields.collect::<String>())
        };
        [(CallKind::Action, "Actions"), (CallKind::Command, "Commands"), (CallKind::Query, "Queries")]
            .map(of_kind)
            .concat()
    }
}

fn nouns(kind: CallKind) -> (&'static str, &'static str) {
    match kind {
        CallKind::Action => ("action", "actions"),
        CallKind::Command => ("command", "commands"),
        CallKind::Query => ("query", "queries"),
        CallKind::Event => ("event", "events"),
    }
}

/// How a signature names a type.
fn keyword(ty: Type) -> String {
    if matches!(ty, Type::Enum(_)) { "enum".into() } else { format!("{ty:?}").to_lowercase() }
}

fn luau_type(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "boolean",
        Type::Int | Type::Float => "number",
        Type::Moment => "number?",
        Type::Text | Type::Enum(_) => "string",
        // Roblox calls the type `Vector3`, and other hosts `vector`.
        Type::Vec3 | Type::Entity => "any",
    }
}
