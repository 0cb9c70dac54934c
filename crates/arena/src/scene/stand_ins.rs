//! What a scene supplies in place of the actions, commands, queries, events and inputs that the arena lacks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::model::{Scene, ScriptAction, Setting};
use super::{At, Errors, MAX_NAMED, MAX_SECONDS};
use crate::action::{ACTIONS, Action, action_names};
use crate::offer;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StandIns {
    /// By the names that the behaviors declare.
    #[serde(default)]
    pub actions: BTreeMap<String, ActionStandIn>,
    /// By the names that the behaviors declare.
    #[serde(default)]
    pub commands: BTreeMap<String, CommandStandIn>,
    /// By the names that the behaviors declare.
    #[serde(default)]
    pub queries: BTreeMap<String, QueryStandIn>,
    /// By the names that the behaviors declare.
    #[serde(default)]
    pub events: BTreeMap<String, EventStandIn>,
    /// By the names that the behaviors declare. A spawn's `inputs` come before these.
    #[serde(default)]
    pub inputs: BTreeMap<String, InputStandIn>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) enum ActionStandIn {
    /// Succeeds after this many seconds.
    Lasts(f32),
    /// Fails after this many seconds.
    Fails(f32),
    /// Runs until it is aborted.
    Endless,
    /// Walks to its first argument that is a point, an object or an agent.
    Walks,
    /// After this many seconds, removes the object that is its first entity. It fails if that is gone.
    Removes(f32),
    /// Is the arena's action of this name, and has its parameters.
    Like(String),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) enum CommandStandIn {
    /// Does nothing.
    Ignored,
    /// Is the arena's command of this name, and has its parameters.
    Like(String),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) enum QueryStandIn {
    /// Always has this answer.
    Value(Setting),
    /// Is the arena's query of this name, and has its types.
    Like(String),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) enum EventStandIn {
    /// Comes only from the script and from agents, even if the arena has an event of its name.
    Scripted,
    /// Is the arena's event of this name, and has its payload.
    Like(String),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) enum InputStandIn {
    /// Has this value, until the script sets another.
    Value(Setting),
    /// Is the arena's input of this name, and has its type.
    Like(String),
    /// A number that runs evenly from one value to another and begins again, such as the hour of the day.
    Cycle {
        /// Where each round begins.
        from: f32,
        /// Where each round ends.
        to: f32,
        /// How long a round takes.
        seconds: f32,
        /// The value as the match begins. Default: `from`.
        start: Option<f32>,
    },
    /// The objects and the other agents of these names, nearest first.
    Nearest(Vec<String>),
    /// Those of them that the agent sees.
    InSight(Vec<String>),
    /// The other living members of its squad, in the order of their slots.
    Squad,
}

impl StandIns {
    /// The arena's name for a behavior's command, unless it is ignored.
    pub fn command<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        match self.commands.get(name) {
            Some(CommandStandIn::Ignored) => None,
            Some(CommandStandIn::Like(other)) => Some(other),
            None => Some(name),
        }
    }

    /// The arena's name for a behavior's query, or else the scene's fixed answer.
    pub fn query<'a>(&'a self, name: &'a str) -> Result<&'a str, &'a Setting> {
        match self.queries.get(name) {
            Some(QueryStandIn::Value(answer)) => Err(answer),
            Some(QueryStandIn::Like(other)) => Ok(other),
            None => Ok(name),
        }
    }

    /// The arena's name for a behavior's event, unless the arena is not to send it.
    pub fn event<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        match self.events.get(name) {
            Some(EventStandIn::Scripted) => None,
            Some(EventStandIn::Like(other)) => Some(other),
            None => Some(name),
        }
    }
}

/// Every action that can be played, by name: the scene's stand-ins, and after them the arena's own.
pub(super) fn actions(scene: &Scene, errors: &mut Errors) -> Vec<(String, Action)> {
    let (at, mut actions) = (At::root("stand_ins").then("actions"), Vec::new());
    if scene.stand_ins.actions.len() > MAX_NAMED {
        errors.push(at.error(format!("a scene may stand in for {MAX_NAMED} actions")));
    }
    for (name, written) in scene.stand_ins.actions.iter().take(MAX_NAMED) {
        let mut duration = |seconds| errors.within(&at, name, seconds, 0.0..=MAX_SECONDS as f32);
        let action = match *written {
            ActionStandIn::Lasts(seconds) => Action::Last { seconds: duration(seconds), succeeds: true },
            ActionStandIn::Fails(seconds) => Action::Last { seconds: duration(seconds), succeeds: false },
            ActionStandIn::Endless => Action::Last { seconds: f32::INFINITY, succeeds: true },
            ActionStandIn::Walks => Action::Walk,
            ActionStandIn::Removes(seconds) => Action::Remove { seconds: duration(seconds) },
            ActionStandIn::Like(ref other) => {
                ACTIONS[errors.find_in(&at.then(name), ("the arena", "action"), other, action_names()).unwrap_or(0)].2
            }
        };
        actions.push((name.clone(), action));
    }
    actions.extend(ACTIONS.iter().map(|&(name, _, action)| (name.into(), action)));
    actions
}

/// Checks what can be checked of the other stand-ins, and of the script's use of them, without the behaviors.
pub(super) fn check(scene: &Scene, errors: &mut Errors) {
    let (at, stand_ins) = (At::root("stand_ins"), &scene.stand_ins);
    for (name, other) in stand_ins.commands.keys().filter_map(|name| Some((name, stand_ins.command(name)?))) {
        errors.find_in(
            &at.then("commands").then(name),
            ("the arena", "command"),
            other,
            offer::COMMANDS.iter().map(|it| it.0),
        );
    }
    for (name, other) in stand_ins.queries.keys().filter_map(|name| Some((name, stand_ins.query(name).ok()?))) {
        errors.find_in(
            &at.then("queries").then(name),
            ("the arena", "query"),
            other,
            offer::QUERIES.iter().map(|it| it.0),
        );
    }
    for (name, other) in stand_ins.events.keys().filter_map(|name| Some((name, stand_ins.event(name)?))) {
        errors.find_in(&at.then("events").then(name), ("the arena", "event"), other, ["hit", "heard"].into_iter());
    }
    let own = scene.spawns.iter().enumerate().map(|(group, spawn)| (At::root("spawns").then(group), &spawn.inputs));
    let mut settable = Vec::new();
    for (at, inputs) in own.chain([(at, &stand_ins.inputs)]) {
        for (name, input) in inputs {
            check_input(scene, input, &at.then("inputs").then(name), errors);
            settable.extend(matches!(input, InputStandIn::Value(_)).then_some(name.as_str()));
        }
    }
    for (index, entry) in scene.script.iter().enumerate() {
        let at = At::root("script").then(index).then("do");
        match &entry.action {
            ScriptAction::Set { input, .. } if !settable.contains(&input.as_str()) => {
                let message = format!("this scene gives no input named `{input}` a `Value`");
                errors.push(at.then("Set").then("input").unknown(message, input, settable.iter().copied()));
            }
            ScriptAction::Send { to: Some(who), .. } => {
                let groups = scene.spawns.iter().map(|spawn| spawn.name.as_str());
                errors.find(&at.then("Send").then("to"), "group", who, groups);
            }
            _ => {}
        }
    }
}

fn check_input(scene: &Scene, input: &InputStandIn, at: &At, errors: &mut Errors) {
    match input {
        &InputStandIn::Cycle { from, to, seconds, start } => {
            let at = at.then("Cycle");
            let [from, to] = [("from", from), ("to", to)].map(|(name, end)| errors.within(&at, name, end, -1e9..=1e9));
            errors.within(&at, "seconds", seconds, 0.001..=MAX_SECONDS as f32);
            errors.within(&at, "start", start.unwrap_or(from), from.min(to)..=from.max(to));
            if from == to {
                errors.push(at.then("to").error("a cycle's `from` and `to` must differ"));
            }
        }
        InputStandIn::Nearest(names) | InputStandIn::InSight(names) => {
            let at = at.then(if matches!(input, InputStandIn::Nearest(_)) { "Nearest" } else { "InSight" });
            for (index, name) in names.iter().enumerate() {
                errors.find(&at.then(index), "group or object", name, super::kinds::names(scene));
            }
        }
        // The inputs that `Like` can name depend on the type that the behavior declares.
        InputStandIn::Value(_) | InputStandIn::Like(_) | InputStandIn::Squad => {}
    }
}
