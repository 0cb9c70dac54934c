//! Matches what each behavior declares with what the arena and the scene have, and spawns the agents.

use etho_runtime::{
    Agent, BehaviorId, BehaviorInfo, Crowd, Entity, Error, Event, Key, KeyInfo, List, Role, Spawn, Type, Value,
};

use super::offer::{self, Input};
use super::point;
use crate::action::ACTIONS;
use crate::game::{MOST_FOES, World};
use crate::scene::model::Setting;
use crate::scene::{At, Errors, Group, Layout, Things};
use crate::{Cast, SceneError};

#[derive(Default)]
pub(crate) struct Bindings {
    /// By group.
    pub parts: Vec<GroupBinding>,
}

/// How one group's behavior is fed.
pub(crate) struct GroupBinding {
    behavior: BehaviorId,
    pub(super) inputs: Vec<(Key<Value>, Input)>,
    /// The list `foes`, and how many it holds.
    pub(super) foes: Option<(List, usize)>,
    /// For each place of the scene, the variant of the input `place` that is named after it.
    pub(super) places: Vec<Option<Value>>,
    pub hit: Option<Event>,
    pub heard: Option<Event>,
    /// Agents look as often as they think: every this many ticks.
    period: u64,
    /// How many foes they look for.
    sightings: usize,
    params: Vec<(Key<Value>, Value)>,
    home: Option<Key<Value>>,
    route: Option<List>,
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
                binder.calls(info)?;
                bindings.parts.push(binder.part(behavior, info)?);
                Ok(())
            });
            bound.unwrap_or_else(|error| errors.push(at.then("behavior").error(error.to_string())));
        }
        errors.finish(bindings)
    }

    pub fn spawn(&self, world: &World, crowd: &mut Crowd) -> Result<Vec<Agent>, Vec<SceneError>> {
        let squads: Vec<_> = world.squads.iter().map(|_| crowd.new_squad()).collect();
        let spawn = |id: usize| {
            let (actor, group) = (&world.actors[id], world.group(id));
            let (part, route): (_, Vec<Value>) =
                (&self.parts[actor.group], group.route.iter().copied().map(point).collect());
            let mut params: Vec<_> = part.home.iter().map(|home| home.with(point(actor.position))).collect();
            params.extend(part.route.map(|list| list.with(&route)));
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

struct Binder<'a> {
    crowd: &'a mut Crowd,
    layout: &'a Layout,
    group: &'a Group,
    at: &'a At,
    errors: &'a mut Errors,
}

impl Binder<'_> {
    fn calls(&mut self, info: BehaviorInfo) -> Result<(), Error> {
        for call in info.actions() {
            if let Some((name, types, _)) = self.offered("action", call.name(), ACTIONS) {
                self.crowd.action(name, types)?;
            }
        }
        for call in info.commands() {
            if let Some((name, types, _)) = self.offered("command", call.name(), offer::COMMANDS) {
                self.crowd.command(name, types)?;
            }
        }
        for call in info.queries() {
            if let Some((name, result, _)) = self.offered("query", call.name(), offer::QUERIES) {
                self.crowd.query(name, &[Type::Entity], result)?;
            }
        }
        Ok(())
    }

    fn offered<'t, T: Copy, U: Copy>(
        &mut self,
        kind: &str,
        name: &str,
        table: &[(&'t str, T, U)],
    ) -> Option<(&'t str, T, U)> {
        let entry = table.iter().find(|entry| entry.0 == name).copied();
        if entry.is_none() {
            let message =
                format!("`{}` declares the {kind} `{name}`, which the arena does not have", self.group.behavior);
            self.errors.push(self.at.then("behavior").unknown(message, name, table.iter().map(|entry| entry.0)));
        }
        entry
    }

    fn mistyped(&mut self, name: &str, wanted: &str) {
        let message = format!("`{}` must declare `{name}` as {wanted}", self.group.behavior);
        self.errors.push(self.at.then("behavior").error(message));
    }

    fn part(&mut self, behavior: BehaviorId, info: BehaviorInfo) -> Result<GroupBinding, Error> {
        let mut part = GroupBinding {
            behavior,
            inputs: Vec::new(),
            foes: None,
            places: Vec::new(),
            hit: self.event(info, "hit", offer::HIT, "`hit(from: entity, damage: float)`")?,
            heard: self.event(info, "heard", offer::HEARD, "`heard(point: vec3, loudness: float)`")?,
            period: (info.think_every().saturating_add(1).saturating_mul(self.layout.tick_rate.into()) / 1_000_000)
                .max(1),
            sightings: 0,
            params: Vec::new(),
            home: None,
            route: None,
        };
        for key in info.keys().filter(|key| key.role() == Role::Input) {
            self.input(key, &mut part)?;
        }
        let params = || info.keys().filter(|key| key.role() == Role::Param);
        for (name, setting) in &self.group.params {
            let at = self.at.then("params").then(name);
            let message = format!("`{}` has no param named `{name}`", self.group.behavior);
            let key = params()
                .find(|key| key.name() == name)
                .ok_or_else(|| at.unknown(message, name, params().map(KeyInfo::name)));
            match key.and_then(|key| self.param(key, setting, &at)) {
                Ok(value) => part.params.push((self.crowd.key(name)?, value)),
                Err(error) => self.errors.push(error),
            }
        }
        if params().any(|key| key.name() == "home" && key.value().is_some_and(|value| value.ty() == Type::Vec3)) {
            part.home = Some(self.crowd.key("home")?);
        }
        let route = params().find(|key| key.name() == "route" && key.fields().map(|field| field.ty()).eq([Type::Vec3]));
        let room = route.and_then(KeyInfo::capacity).unwrap_or(0);
        if self.group.route.len() > room {
            let message = format!("`{}` has room for {room} stops in its param `route`", self.group.behavior);
            self.errors.push(self.at.then("route").error(message));
        }
        part.route = route.map(|_| self.crowd.list("route", &[Type::Vec3])).transpose()?;
        Ok(part)
    }

    fn event(&mut self, info: BehaviorInfo, name: &str, payload: &[Type], spelt: &str) -> Result<Option<Event>, Error> {
        match info.events().find(|event| event.name() == name) {
            Some(event) if event.types() == payload => return self.crowd.event(name, payload).map(Some),
            Some(_) => self.mistyped(name, spelt),
            None => {}
        }
        Ok(None)
    }

    fn input(&mut self, key: KeyInfo, part: &mut GroupBinding) -> Result<(), Error> {
        let (name, ty, things) = (key.name(), key.value().map(|value| value.ty()), &self.layout.things);
        if name == "foes" {
            match key.capacity().filter(|_| key.fields().map(|field| field.ty()).eq(offer::SIGHTING.iter().copied())) {
                Some(most) => {
                    (part.foes, part.sightings) =
                        (Some((self.crowd.list(name, offer::SIGHTING)?, most)), most.clamp(1, MOST_FOES))
                }
                None => self.mistyped(name, "a list of records of an entity and two floats"),
            }
            return Ok(());
        }
        let named = named_inputs(things, ty == Some(Type::Bool));
        let all: Vec<_> = offer::INPUTS
            .iter()
            .copied()
            .chain(named.iter().map(|(name, ty, input)| (name.as_str(), *ty, *input)))
            .collect();
        match self.offered("input", name, &all) {
            Some((_, wanted, input)) if ty == Some(wanted) => {
                let needs_sight =
                    matches!(input, Input::Foe | Input::FoeDistance | Input::LastKnown | Input::Certainty);
                part.sightings = part.sightings.max(needs_sight.into());
                part.inputs.push((self.crowd.key(name)?, input));
            }
            Some((_, wanted, _)) => self.mistyped(name, &wanted.to_string()),
            None => {}
        }
        if let Some(variants) = key.value().filter(|_| name == "place").map(|value| value.variants()) {
            let variant = |name: &String| variants.contains(name).then(|| Value::Variant(self.crowd.variant(name)));
            part.places = things.places.iter().map(|place| &place.name).map(variant).collect();
        }
        Ok(())
    }

    fn param(&mut self, key: KeyInfo, setting: &Setting, at: &At) -> Result<Value, SceneError> {
        let name = key.name();
        let field = key
            .value()
            .ok_or_else(|| at.error(format!("`{name}` is a list, which a scene gives only as its `route`")))?;
        let (low, high) = field.range().unwrap_or((f32::MIN.into(), f32::MAX.into()));
        let places = &self.layout.things.places;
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
                return Err(at.unknown(
                    format!("`{name}` has no variant `{variant}`"),
                    variant,
                    field.variants().iter().map(String::as_str),
                ));
            }
            (Type::Vec3, Setting::Name(place)) => {
                let unknown = || {
                    at.unknown(
                        format!("this scene has no place named `{place}`"),
                        place,
                        places.iter().map(|place| &*place.name),
                    )
                };
                point(places.iter().find(|other| other.name == *place).ok_or_else(unknown)?.center)
            }
            (Type::Vec3, _) => {
                return Err(at.error(format!("`{name}` is a vec3, which is given as the name of a place")));
            }
            (ty, _) => return Err(at.error(format!("this is no value for `{name}`, whose type is {ty}"))),
        })
    }
}

/// The inputs that are named after a scene's items and doors.
fn named_inputs(things: &Things, as_bool: bool) -> Vec<(String, Type, Input)> {
    let mut inputs = Vec::new();
    for (index, item) in things.items.iter().enumerate() {
        let (ty, input) = if as_bool { (Type::Bool, Input::Carries(index)) } else { (Type::Int, Input::Count(index)) };
        inputs.push((item.name.clone(), ty, input));
        inputs.extend(item.market.map(|_| (format!("{}_price", item.name), Type::Int, Input::Price(index))));
    }
    let doors = things.doors.iter().enumerate();
    inputs.extend(doors.map(|(index, door)| (format!("{}_open", door.name), Type::Bool, Input::IsOpen(index))));
    inputs
}
