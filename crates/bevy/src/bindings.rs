//! What the game offers, and fitting it to a pack.

use std::collections::BTreeSet;

use etho_runtime::{self as runtime, AnyKey, Batch, Crowd, ErrorKind, Event, Type};

use crate::agent_map::grown;
use crate::delivery::{Action, Command};
use crate::fields::sealed::KeyType;
use crate::inputs::{Declared, InputGroup};
use crate::queries::QuerySystem;

/// What the game offers, each with its name.
#[derive(Default)]
pub(crate) struct Bindings {
    pub actions: Vec<(String, Action)>,
    pub commands: Vec<(String, Command)>,
    pub queries: Vec<(String, Box<dyn QuerySystem>)>,
    pub events: Vec<(String, &'static [Type])>,
    pub inputs: Vec<(String, KeyType)>,
    pub input_groups: Vec<Box<dyn InputGroup>>,
    pub action_positions: Positions,
    pub command_positions: Positions,
    pub query_positions: Positions,
}

/// The position in the bindings of each call that has been made, by its number.
#[derive(Default)]
pub(crate) struct Positions(Vec<Option<usize>>);

impl Positions {
    /// It goes by the name, which also serves the `exit`s of a version that has just been replaced.
    pub fn find<'a, Offer>(&mut self, offers: &'a mut [(String, Offer)], batch: &Batch) -> Option<&'a mut Offer> {
        let known = grown(&mut self.0, batch.call().to_bits() as usize);
        *known = known.or_else(|| offers.iter().position(|(name, _)| name == batch.name()));
        Some(&mut offers[(*known)?].1)
    }
}

/// By position in the [`Bindings`]; `None` for a name that the pack does not declare.
#[derive(Default)]
pub(crate) struct Handles {
    pub events: Vec<Option<Declared<Event>>>,
    pub inputs: Vec<Option<Declared<AnyKey>>>,
}

impl Bindings {
    /// Binds everything in `crowd`, or gives all the reasons why its pack does not fit.
    pub fn bind(&self, crowd: &mut Crowd) -> Result<Handles, String> {
        let mut problems = Vec::new();
        let notes = &mut problems;
        bind_each(&self.actions, notes, |name, action| crowd.action(name, action.params));
        bind_each(&self.commands, notes, |name, command| crowd.command(name, command.params));
        bind_each(&self.queries, notes, |name, query| crowd.query(name, query.params(), query.result()));
        // A mistyped call is unbound too, and saying so would mislead.
        if notes.is_empty() {
            notes.extend(crowd.check_bindings().err().map(|error| error.to_string()));
        }
        let events = bind_each(&self.events, notes, |name, payload| crowd.event(name, payload).map(Declared::new));
        let inputs = bind_each(&self.inputs, notes, |name, key_type| key_type.bind(crowd, name).map(Declared::new));
        note_repeats("action", &self.actions, notes);
        note_repeats("command", &self.commands, notes);
        note_repeats("query", &self.queries, notes);
        if problems.is_empty() { Ok(Handles { events, inputs }) } else { Err(problems.join("; ")) }
    }

    /// Nothing else would reveal a misspelt input or event.
    pub fn warn_of_spares(&self, handles: &Handles) {
        for ((name, _), _) in self.inputs.iter().zip(&handles.inputs).filter(|(_, handle)| handle.is_none()) {
            log::warn!("no behavior declares the input `{name}`");
        }
        for ((name, _), _) in self.events.iter().zip(&handles.events).filter(|(_, handle)| handle.is_none()) {
            log::warn!("no behavior declares the event `{name}`");
        }
    }
}

/// The game may offer more than a pack uses, so an unknown name is no problem.
fn bind_each<Offer, Handle>(
    offers: &[(String, Offer)],
    problems: &mut Vec<String>,
    mut bind: impl FnMut(&str, &Offer) -> Result<Handle, runtime::Error>,
) -> Vec<Option<Handle>> {
    let mut note = |error: runtime::Error| {
        problems.extend((error.kind() != ErrorKind::UnknownName).then(|| error.to_string()));
    };
    offers.iter().map(|(name, offer)| bind(name, offer).map_err(&mut note).ok()).collect()
}

fn note_repeats<Offer>(noun: &str, offers: &[(String, Offer)], problems: &mut Vec<String>) {
    let mut seen = BTreeSet::new();
    let repeats = offers.iter().filter(|(name, _)| !seen.insert(name));
    problems.extend(repeats.map(|(name, _)| format!("the game has added the {noun} `{name}` twice")));
}

impl KeyType {
    pub(crate) fn bind(&self, crowd: &mut Crowd, name: &str) -> Result<AnyKey, runtime::Error> {
        match self {
            Self::One(ty) => crowd.key_of_type(name, *ty).map(AnyKey::One),
            Self::List(fields) => crowd.list(name, fields).map(AnyKey::List),
        }
    }
}
