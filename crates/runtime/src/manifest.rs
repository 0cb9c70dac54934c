//! What a game offers to behaviors, as a file for `etho check --manifest`.

use alloc::{string::String, vec::Vec};
use core::fmt::{self, Write};

use etho_format::CallKind;

use crate::Type;
use crate::order::SmallMap;

/// The actions, commands, queries and inputs of a game. Its [`Display`](fmt::Display) form is the JSON file.
///
/// [`Crowd::manifest`](crate::Crowd::manifest) gives what has been bound; a game can also list its offer without a pack.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Manifest {
    /// Parameters and result. Events are here too, for reloads to check, but are not part of the file.
    pub(crate) calls: SmallMap<(CallKind, String), (Vec<Type>, Option<Type>)>,
    pub(crate) inputs: SmallMap<String, Input>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Value(Type),
    List(Vec<Type>),
}

impl Manifest {
    /// An empty offer.
    pub fn new() -> Self {
        Self::default()
    }

    /// With this action.
    pub fn action(self, name: &str, params: &[Type]) -> Self {
        self.call(CallKind::Action, name, params, None)
    }

    /// With this command.
    pub fn command(self, name: &str, params: &[Type]) -> Self {
        self.call(CallKind::Command, name, params, None)
    }

    /// With this query.
    pub fn query(self, name: &str, params: &[Type], result: Type) -> Self {
        self.call(CallKind::Query, name, params, Some(result))
    }

    /// With this input.
    pub fn input(mut self, name: &str, ty: Type) -> Self {
        self.inputs.insert(name.into(), Input::Value(ty));
        self
    }

    /// With this input, a list whose elements have these fields.
    pub fn list(mut self, name: &str, fields: &[Type]) -> Self {
        self.inputs.insert(name.into(), Input::List(fields.into()));
        self
    }

    fn call(mut self, kind: CallKind, name: &str, params: &[Type], result: Option<Type>) -> Self {
        self.calls.insert((kind, name.into()), (params.into(), result));
        self
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("{\n  \"etho_manifest\": 1")?;
        for (title, kind) in
            [("actions", CallKind::Action), ("commands", CallKind::Command), ("queries", CallKind::Query)]
        {
            let calls = self.calls.iter().filter(|call| call.0.0 == kind).map(|((_, name), types)| (name, types));
            table(f, title, calls, |f, (params, result)| {
                f.write_str("{\"params\": ")?;
                types(f, params)?;
                result.iter().try_for_each(|result| write!(f, ", \"result\": \"{result}\""))?;
                f.write_char('}')
            })?;
        }
        table(f, "inputs", self.inputs.iter().map(|(name, input)| (name, input)), |f, input| match input {
            Input::Value(ty) => write!(f, "\"{ty}\""),
            Input::List(fields) => types(f, fields),
        })?;
        f.write_str("\n}\n")
    }
}

fn table<'a, T>(
    f: &mut fmt::Formatter,
    title: &str,
    entries: impl Iterator<Item = (&'a String, T)>,
    write: impl Fn(&mut fmt::Formatter, T) -> fmt::Result,
) -> fmt::Result {
    write!(f, ",\n  \"{title}\": {{")?;
    for (index, (name, entry)) in entries.enumerate() {
        f.write_str(if index == 0 { "\n    \"" } else { ",\n    \"" })?;
        for character in name.chars() {
            match character {
                '"' | '\\' | ..' ' => write!(f, "\\u{:04x}", character as u32),
                _ => f.write_char(character),
            }?;
        }
        f.write_str("\": ")?;
        write(f, entry)?;
    }
    f.write_str("\n  }")
}

fn types(f: &mut fmt::Formatter, types: &[Type]) -> fmt::Result {
    f.write_char('[')?;
    for (index, ty) in types.iter().enumerate() {
        write!(f, "{}\"{ty}\"", if index == 0 { "" } else { ", " })?;
    }
    f.write_char(']')
}
