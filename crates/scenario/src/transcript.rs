//! All that passed between a game and a crowd, so that another implementation of the runtime can be held to it.

use std::collections::HashMap;

use etho_runtime::{Agent, Crowd, Planning, Role, Status};

use crate::datum::Datum;

/// Plays a transcript on another implementation.
pub trait Peer {
    /// `pack` has typed constants.
    fn compare(&mut self, pack: &[u8], transcript: &Transcript) -> Result<(), Difference>;
}

/// Where a peer first departs from a transcript.
#[derive(Clone, Debug)]
pub struct Difference {
    /// How many ticks it had played to their end.
    pub ticks: usize,
    /// The agent that it is about, if any.
    pub entity: Option<u64>,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Transcript {
    /// Each with the entity of its agent. The calls of a tick or a despawn come before it, and what it leaves after.
    pub entries: Vec<(u64, Entry)>,
    seen: HashMap<u64, Seen>,
}

/// A key is given as its values: one, or the fields of a list's elements one after another.
#[derive(Debug)]
pub enum Entry {
    Spawn {
        behavior: String,
        seed: u64,
        phase: u64,
        params: Vec<(String, Vec<Datum>)>,
    },
    Despawn,
    Join(usize),
    Leave,
    Nudge,
    /// The agent is paused, or goes on.
    Paused(bool),
    Set(String, Vec<Datum>),
    Send(String, Vec<Datum>),
    /// The clock, in microseconds. It is of no one agent.
    Tick(u64),
    /// From here on searches have so many states for each tick and at once, or are immediate. It is of no one agent.
    Planning(Option<(u32, u32)>),
    Call {
        verb: Verb,
        name: String,
        args: Vec<Datum>,
        status: Status,
    },
    Query {
        name: String,
        args: Vec<Datum>,
        reply: Datum,
    },
    /// The game did this inside the agent's last call. It is a `Set`, a `Send` or an `Output`.
    InCall(Box<Entry>),
    Output(String, Datum),
    Fault,
    /// These three hold from the next check on.
    States(Vec<String>),
    Result(Option<Status>),
    Key(String, Vec<Datum>),
    /// Compares all living agents. It follows each tick, and is of no one agent.
    Check,
}

#[derive(Clone, Copy, Debug)]
pub enum Verb {
    Start,
    Update,
    Abort,
    Command,
}

/// What the entries so far say of an agent.
#[derive(Debug, Default)]
struct Seen {
    states: Vec<String>,
    result: Option<Status>,
    keys: HashMap<usize, Datum>,
}

impl Transcript {
    pub fn push(&mut self, entity: u64, entry: Entry) {
        self.entries.push((entity, entry));
    }

    /// Sets a crowd's planning as [`Entry::Planning`] says. That turns its cache off, so a peer must then ask the very
    /// same queries in the same order.
    pub fn set_planning(&mut self, crowd: &mut Crowd, spread: Option<(u32, u32)>) {
        let planning =
            spread.map_or(Planning::immediate(), |(per_tick, at_once)| Planning::spread(per_tick).at_once(at_once));
        crowd.set_planning(planning.cache(false));
        self.push(0, Entry::Planning(spread));
    }

    /// Notes a tick that has been played, and what it has changed in the crowd's agents, which must have entities.
    pub fn tick(&mut self, now: u64, crowd: &Crowd) {
        self.push(0, Entry::Tick(now));
        crowd.agents().for_each(|agent| _ = self.observe(crowd, agent));
        self.push(0, Entry::Check);
    }

    fn observe(&mut self, crowd: &Crowd, agent: Agent) -> Option<()> {
        let entity = crowd.entity(agent).ok()?.get()?;
        let (seen, mut changes) = (self.seen.entry(entity).or_default(), Vec::new());
        let (states, result) = (crowd.active_states(agent).ok()?, crowd.result(agent).ok()?);
        if seen.states != states {
            seen.states = states.into_iter().map(String::from).collect();
            changes.push(Entry::States(seen.states.clone()));
        }
        if std::mem::replace(&mut seen.result, result) != result {
            changes.push(Entry::Result(result));
        }
        let keys = crowd.info(agent.behavior()).ok()?.keys().zip(crowd.agent_snapshot(agent).ok()?.keys).enumerate();
        for (index, (key, values)) in keys.filter(|(_, (key, _))| matches!(key.role(), Role::Var | Role::Shared)) {
            let values = values.into_iter().map(|value| Datum::from_value(value, |text| crowd.text_of(text)));
            let values = Datum::List(values.collect());
            // Equal values may differ in the sign of a zero.
            if seen.keys.get(&index).is_none_or(|last| last.to_string() != values.to_string()) {
                changes.push(Entry::Key(key.name().into(), values.clone().into_parts()));
                seen.keys.insert(index, values);
            }
        }
        self.entries.extend(changes.into_iter().map(|change| (entity, change)));
        Some(())
    }
}
