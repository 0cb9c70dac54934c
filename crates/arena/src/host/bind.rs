//! Matches what each behavior declares with what the arena and the scene have, and spawns the agents.

use std::collections::BTreeMap;

use etho_runtime::{
    Agent, BehaviorId, BehaviorInfo, CallInfo, Crowd, Entity, Error, Event, Key, List, Role, Spawn, Type, Value,
};

use super::inputs::Feed;
use super::point;
use crate::action::{ACTIONS, Action};
use crate::game::World;
use crate::scene::model::ScriptAction;
use crate::scene::{At, Errors, Group, Layout};
use crate::{Cast, SceneError, offer};

#[derive(Default)]
pub(crate) struct Bindings {
    /// By group.
    pub parts: Vec<GroupBinding>,
}

/// How one group's behavior is fed.
pub(crate) struct GroupBinding {
    behavior: BehaviorId,
    pub(super) inputs: Vec<Feed>,
    /// The scene's fixed answers, by the query's name.
    pub(super) answers: BTreeMap<String, Value>,
    /// The behavior's events that are the arena's `hit`, and its `heard`.
    pub hit: Vec<Event>,
    pub heard: Vec<Event>,
    /// What the script sends them, by the entry's position in the scene.
    pub scripted: BTreeMap<usize, (Event, Vec<Value>)>,
    /// Agents look as often as they think: every this many ticks.
    period: u64,
    /// How many foes they look for.
    pub(super) sightings: usize,
    pub(super) params: Vec<(Key<Value>, Value)>,
    pub(super) lists: Vec<(List, Vec<Value>)>,
    pub(super) home: Option<Key<Value>>,
}

impl GroupBinding {
    /// For how many foes an agent looks in this tick, if it does. Agents take turns, in step with their thinks.
    pub fn looks_at(&self, id: usize, tick: u64) -> Option<usize> {
        (self.sightings > 0 && (tick == 0 || tick % self.period == id as u64 % self.period)).then_some(self.sightings)
    }
}

impl Bindings {
    pub fn new(layout: &Layout, cast: &Cast, crowd: &mut Crowd) -> Result<Self, Vec<SceneError>> {
        let (mut bindings, mut errors) = (Self::default(), Errors::default());
        for (index, group) in layout.groups.iter().enumerate() {
            let (at, name) = (At::root("spawns").then(index), cast.name_of(&group.behavior));
            let mut binder = Binder { crowd, layout, group, at: &at, errors: &mut errors };
            let bound = binder.crowd.behavior(name).and_then(|behavior| {
                let Some(info) = cast.pack.behavior(name) else { return Ok(()) };
                bindings.parts.push(binder.part(behavior, info)?);
                Ok(())
            });
            bound.unwrap_or_else(|error| errors.push(at.then("behavior").error(error.to_string())));
        }
        let is_bound = bindings.parts.len() == layout.groups.len();
        for (index, entry) in layout.script.iter().enumerate().filter(|_| is_bound) {
            if let ScriptAction::Send { event, .. } = &entry.action
                && !bindings.parts.iter().any(|part| part.scripted.contains_key(&index))
            {
                let known = cast.pack.behaviors().flat_map(BehaviorInfo::events).map(CallInfo::name);
                let message = format!("none of these agents declares an event named `{event}`");
                errors.push(send_at(index).then("event").unknown(message, event, known.filter(|it| it != event)));
            }
        }
        errors.finish(bindings)
    }

    pub fn spawn(&self, world: &World, crowd: &mut Crowd) -> Result<Vec<Agent>, Vec<SceneError>> {
        let squads: Vec<_> = world.squads.iter().map(|_| crowd.new_squad()).collect();
        let spawn = |id: usize| {
            let (actor, group) = (&world.actors[id], world.group(id));
            let part = &self.parts[actor.group];
            let mut params: Vec<_> = part.home.iter().map(|home| home.with(point(actor.position))).collect();
            params.extend(part.lists.iter().map(|(list, values)| list.with(values)));
            params.extend(part.params.iter().map(|&(key, value)| key.with(value)));
            let phase = id as u64 % part.period * 1_000_000 / u64::from(world.layout.tick_rate);
            let spawned = crowd
                .spawn(part.behavior, &Spawn::new().entity(Entity::new(id as u64 + 1)).phase(phase).params(&params));
            let joined = spawned
                .and_then(|agent| group.squad.map_or(Ok(()), |squad| crowd.join(agent, squads[squad])).map(|()| agent));
            joined.map_err(|error| vec![At::root("spawns").then(actor.group).error(error.to_string())])
        };
        (0..world.actors.len()).map(spawn).collect()
    }
}

fn send_at(entry: usize) -> At {
    At::root("script").then(entry).then("do").then("Send")
}

/// Binds one group's behavior.
pub(super) struct Binder<'a> {
    pub crowd: &'a mut Crowd,
    pub layout: &'a Layout,
    pub group: &'a Group,
    pub at: &'a At,
    pub errors: &'a mut Errors,
}

impl Binder<'_> {
    fn part(&mut self, behavior: BehaviorId, info: BehaviorInfo) -> Result<GroupBinding, Error> {
        let ticks = info.think_every().saturating_add(1).saturating_mul(self.layout.tick_rate.into()) / 1_000_000;
        let group = self.group;
        info.actions().try_for_each(|call| self.action(call))?;
        info.commands().try_for_each(|call| self.command(call))?;
        let mut part = GroupBinding {
            behavior,
            inputs: Vec::new(),
            answers: self.queries(info)?,
            hit: self.events(info, "hit", offer::HIT, "from: entity, damage: float")?,
            heard: self.events(info, "heard", offer::HEARD, "point: vec3, loudness: float")?,
            scripted: self.scripted_events(info)?,
            period: ticks.max(1),
            sightings: 0,
            params: Vec::new(),
            lists: Vec::new(),
            home: None,
        };
        for key in info.keys().filter(|key| key.role() == Role::Input) {
            let feed = self.input(key, &mut part)?;
            part.inputs.extend(feed);
        }
        for name in group.inputs.keys() {
            self.declared(info, Role::Input, name, &self.at.then("inputs").then(name));
        }
        self.params(info, &mut part)?;
        Ok(part)
    }

    fn action(&mut self, call: CallInfo) -> Result<(), Error> {
        let (name, types, actions) = (call.name(), call.types(), &self.layout.actions);
        let Some(&(_, action)) = actions.iter().find(|action| action.0 == name) else {
            self.lacking("action", name, actions.iter().map(|action| &*action.0), ("actions", "Lasts(1)"));
            return Ok(());
        };
        let lacks = match action {
            Action::Walk if !types.iter().any(|ty| matches!(ty, Type::Vec3 | Type::Entity)) => Some("vec3 or entity"),
            Action::Remove { .. } if !types.contains(&Type::Entity) => Some("entity"),
            _ => None,
        };
        if let Some(lacks) = lacks {
            let message = format!("`{}` declares `{name}` with no {lacks} for this to act on", self.group.behavior);
            self.errors.push(At::root("stand_ins").then("actions").then(name).error(message));
        }
        let own = ACTIONS.iter().find(|own| own.2 == action);
        self.crowd.action(name, own.map_or(&types, |own| own.1)).map(drop)
    }

    fn command(&mut self, call: CallInfo) -> Result<(), Error> {
        let (name, stand_ins) = (call.name(), &self.layout.stand_ins);
        match stand_ins.command(name).map(|own| offer::find(offer::COMMANDS, own)) {
            None => self.crowd.command(name, &call.types()).map(drop),
            Some(Some((types, _))) => self.crowd.command(name, types).map(drop),
            Some(None) => {
                let known = offer::COMMANDS.iter().map(|own| own.0).chain(stand_ins.commands.keys().map(|it| &**it));
                self.lacking("command", name, known, ("commands", "Ignored"));
                Ok(())
            }
        }
    }

    /// Gives the fixed answers.
    fn queries(&mut self, info: BehaviorInfo) -> Result<BTreeMap<String, Value>, Error> {
        let (stand_ins, mut answers) = (&self.layout.stand_ins, BTreeMap::new());
        for (call, result) in info.queries().filter_map(|call| Some((call, call.result()?))) {
            let name = call.name();
            match stand_ins.query(name).map(|own| offer::find(offer::QUERIES, own)) {
                Ok(Some((result, _))) => drop(self.crowd.query(name, &[Type::Entity], result)?),
                Ok(None) => {
                    let known = offer::QUERIES.iter().map(|own| own.0).chain(stand_ins.queries.keys().map(|it| &**it));
                    self.lacking("query", name, known, ("queries", "Value(..)"));
                }
                Err(setting) => {
                    let at = At::root("stand_ins").then("queries").then(name);
                    answers.insert(name.into(), self.setting(name, result, setting, &at));
                    self.crowd.query(name, &call.types(), result.ty())?;
                }
            }
        }
        Ok(answers)
    }

    /// The behavior's events that stand for the arena's event `own`.
    fn events(&mut self, info: BehaviorInfo, own: &str, payload: &[Type], spelt: &str) -> Result<Vec<Event>, Error> {
        let (stand_ins, mut events) = (&self.layout.stand_ins, Vec::new());
        for event in info.events().filter(|event| stand_ins.event(event.name()) == Some(own)) {
            match event.types() == payload {
                true => events.push(self.crowd.event(event.name(), payload)?),
                false => self.mistyped(event.name(), &format!("`{}({spelt})`", event.name())),
            }
        }
        Ok(events)
    }

    fn scripted_events(&mut self, info: BehaviorInfo) -> Result<BTreeMap<usize, (Event, Vec<Value>)>, Error> {
        let (layout, mut events) = (self.layout, BTreeMap::new());
        for (index, entry) in layout.script.iter().enumerate() {
            if let ScriptAction::Send { event: name, to, payload } = &entry.action
                && to.as_ref().is_none_or(|to| *to == self.group.name)
                && let Some(event) = info.events().find(|event| event.name() == name)
            {
                let (at, types) = (send_at(index), event.types());
                if payload.len() != types.len() {
                    let message = format!("the payload of `{name}` has {} fields, not {}", types.len(), payload.len());
                    self.errors.push(at.then("event").error(message));
                }
                let values = self.settings(name, event.params(), payload, &at.then("payload"));
                events.insert(index, (self.crowd.event(name, &types)?, values));
            }
        }
        Ok(events)
    }

    /// Reports a name that neither the arena nor the scene has. `example` is a field of `stand_ins`, and a stand-in.
    pub fn lacking<'k>(&mut self, kind: &str, name: &str, known: impl Iterator<Item = &'k str>, example: (&str, &str)) {
        let message = format!("`{}` declares the {kind} `{name}`, which the arena does not have", self.group.behavior);
        let (field, stand_in) = example;
        let advice = format!("stand in for it, as in `stand_ins: ({field}: {{\"{name}\": {stand_in}}})`");
        let help = match crate::scene::similar_name(name, known) {
            Some(near) => format!("did you mean `{near}`? Or {advice}"),
            None => advice,
        };
        self.errors.push(self.at.then("behavior").error(message).with_help(help));
    }

    pub fn mistyped(&mut self, name: &str, wanted: &str) {
        let message = format!("`{}` must declare `{name}` as {wanted}", self.group.behavior);
        self.errors.push(self.at.then("behavior").error(message).with_help("or give it an entry in `stand_ins`"));
    }
}
