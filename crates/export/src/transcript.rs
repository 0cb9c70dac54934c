//! Prints transcripts as the tables that `lua/player.lua` plays.

use std::collections::HashMap;

use etho_format::{Pack, Role, Schema};
use etho_scenario::Datum;
use etho_scenario::transcript::{Entry, Transcript};

use crate::declarations::Declarations;
use crate::literal::{float, map, string, table};

/// How many bytes of entries stand in one function. Interpreters limit a function's constants.
const PART_BYTES: usize = 50_000;

/// Statements that define `declared`, the calls, and `parts`, functions that each give some entries.
pub fn print(pack: &Pack, transcripts: &[&Transcript]) -> String {
    let mut text = format!(
        "local declared = {}\nlocal parts = {{function() return {{",
        Declarations::new(&pack.behaviors).table()
    );
    let (mut printer, mut part_start) = (Printer { pack, schemas: HashMap::new() }, text.len());
    for transcript in transcripts {
        text += "\n{\"begin\"},";
        for (entity, entry) in &transcript.entries {
            if text.len() - part_start > PART_BYTES {
                text += "} end, function() return {";
                part_start = text.len();
            }
            text += &format!("\n{},", printer.entry(*entity, entry));
        }
    }
    text + "} end}"
}

struct Printer<'a> {
    pack: &'a Pack,
    /// By entity.
    schemas: HashMap<u64, &'a Schema>,
}

impl Printer<'_> {
    fn entry(&mut self, entity: u64, entry: &Entry) -> String {
        let values =
            |values: &[Datum]| table([format!("n = {}", values.len())].into_iter().chain(values.iter().map(value)));
        let word = |variant: &dyn std::fmt::Debug| string(&format!("{variant:?}").to_lowercase());
        let (kind, fields) = match entry {
            Entry::Spawn { behavior, seed, phase, params } => {
                let schemas = self.pack.behaviors.iter().map(|behavior| &behavior.schema);
                self.schemas.extend(schemas.filter(|schema| schema.name == *behavior).map(|schema| (entity, schema)));
                // A nil in a table says nothing, but false is `none` too.
                let param = |(name, values): &(String, Vec<Datum>)| match values[..] {
                    [Datum::Entity(None)] if !self.is_list(entity, name) => "false".into(),
                    _ => self.key(entity, name, values),
                };
                let params = map(params.iter().map(|given| (given.0.as_str(), param(given))));
                let inputs = self.schemas[&entity].keys.iter().filter(|key| key.role == Role::Input);
                let inputs =
                    map(inputs
                        .map(|key| (key.name.as_str(), key.list.as_ref().map_or(0, |it| it.capacity).to_string())));
                ("spawn", vec![string(behavior), format!("\"{seed:016x}\""), seconds(*phase), params, inputs])
            }
            Entry::Despawn => ("despawn", vec![]),
            Entry::Join(squad) => ("join", vec![squad.to_string()]),
            Entry::Leave => ("leave", vec![]),
            Entry::Nudge => ("nudge", vec![]),
            Entry::Paused(is_paused) => ("paused", vec![is_paused.to_string()]),
            Entry::Set(key, values) => ("set", vec![string(key), self.key(entity, key, values)]),
            Entry::Send(event, payload) => ("send", vec![string(event), values(payload)]),
            Entry::Planning(spread) => ("planning", spread.iter().map(|(a, b)| format!("{a}, {b}")).collect()),
            Entry::Tick(now) => ("tick", vec![seconds(*now)]),
            Entry::Call { verb, name, args, status } => {
                ("call", vec![word(verb), string(name), values(args), word(status)])
            }
            Entry::Query { name, args, reply } => ("query", vec![string(name), values(args), value(reply)]),
            Entry::InCall(inner) => ("in_call", vec![self.entry(entity, inner)]),
            Entry::Output(param, given) => ("output", vec![string(param), value(given)]),
            Entry::Fault => ("fault", vec![]),
            Entry::States(states) => ("states", vec![table(states.iter().map(|state| string(state)))]),
            Entry::Result(status) => ("result", status.iter().map(|status| word(status)).collect()),
            Entry::Key(key, values) => ("key", vec![string(key), self.key(entity, key, values)]),
            Entry::Check => ("check", vec![]),
        };
        table([string(kind), entity.to_string()].into_iter().chain(fields))
    }

    fn list(&self, entity: u64, name: &str) -> Option<&etho_format::List> {
        self.schemas[&entity].keys.iter().find(|key| key.name == name)?.list.as_ref()
    }

    fn is_list(&self, entity: u64, name: &str) -> bool {
        self.list(entity, name).is_some()
    }

    fn key(&self, entity: u64, name: &str, values: &[Datum]) -> String {
        let Some(list) = self.list(entity, name) else { return value(&values[0]) };
        table(values.chunks(list.fields.len()).map(|fields| match list.record {
            Some(_) => map(list.fields.iter().map(|field| field.name.as_str()).zip(fields.iter().map(value))),
            // A nil would end the array.
            None => Some(value(&fields[0])).filter(|text| text != "nil").unwrap_or("false".into()),
        }))
    }
}

fn value(datum: &Datum) -> String {
    match datum {
        Datum::Bool(value) => value.to_string(),
        Datum::Int(value) => value.to_string(),
        Datum::Float(value) => float(*value),
        Datum::Vec3(axes) => format!("player.vector({})", axes.map(float).join(", ")),
        Datum::Entity(entity) => entity.map_or("nil".into(), |entity| entity.to_string()),
        Datum::Text(text) | Datum::Variant(text) => string(text),
        Datum::Moment(moment) => moment.map_or("nil".into(), seconds),
        Datum::Record(_) | Datum::List(_) => unreachable!("a transcript has their fields"),
    }
}

fn seconds(microseconds: u64) -> String {
    format!("{:?}", microseconds as f64 / 1e6)
}
