//! Where each input of a behavior gets its value: from the arena itself, or from a scene's stand-in.

use etho_runtime::{Error, FieldInfo, Key, KeyInfo, List, Row, Senses, Type, Value};
use etho_world::Vec2;

use super::bind::{Binder, GroupBinding};
use super::{FAR, entity, point};
use crate::game::{MOST_FOES, World};
use crate::offer::{self, Input};
use crate::scene::model::ScriptAction;
use crate::scene::stand_ins::InputStandIn;
use crate::scene::{At, Kind, Things};

/// One input, and what is written to it.
pub(super) enum Feed {
    Arena(Key<Value>, Input),
    /// The arena's `place`. For each place of the scene, the variant that is named after it.
    Place(Key<Value>, Vec<Option<Value>>),
    /// The arena's `foes`, and how many the list holds.
    Foes(List, usize),
    /// Each value with the second from which it holds, in order.
    Values(Key<Value>, Vec<(f64, Value)>),
    Cycle {
        key: Key<Value>,
        from: f64,
        span: f64,
        seconds: f64,
        start: f64,
        is_whole: bool,
    },
    /// A list of objects or agents, and how many it holds.
    List(List, usize, Listing),
    /// The first of such a list.
    First(Key<Value>, Type, Listing),
}

pub(super) struct Listing {
    among: Among,
    /// By kind: what gives each field of an element. Empty for the kinds that are not listed.
    fields: Vec<Vec<Field>>,
}

enum Among {
    Kinds { kinds: Vec<usize>, in_sight: bool },
    Squad,
}

#[derive(Clone, Copy)]
enum Field {
    Entity,
    Position,
    Distance,
    Health,
    Fixed(Value),
}

impl Feed {
    pub fn write(&self, world: &World, id: usize, senses: &mut Senses<'_>, row: Row) -> Result<(), Error> {
        let (key, value) = match self {
            &Self::Arena(key, input) => (key, read(world, id, input)),
            Self::Place(key, variants) => (*key, world.actors[id].place.and_then(|place| variants[place])),
            Self::Values(key, values) => {
                (*key, Some(values[values.partition_point(|value| value.0 <= world.seconds()) - 1].1))
            }
            &Self::Cycle { key, from, span, seconds, start, is_whole } => {
                let number = from + span * (start + world.seconds() / seconds).fract();
                (key, Some(if is_whole { Value::Int(number.floor() as i32) } else { Value::Float(number as f32) }))
            }
            Self::First(key, ty, listing) => {
                let first = listing.values(world, id, 1).first().copied();
                // Without anything to point at, a point keeps its last value.
                let absent = [entity(None), Value::Float(FAR)].into_iter().find(|value| value.ty() == *ty);
                (*key, if *ty == Type::Bool { Some(Value::Bool(first.is_some())) } else { first.or(absent) })
            }
            Self::List(list, most, listing) => return senses.set_list(row, *list, &listing.values(world, id, *most)),
            &Self::Foes(list, most) => {
                let sighting =
                    |(foe, distance)| [entity(Some(foe)), Value::Float(distance), Value::Float(world.health(foe))];
                let values: Vec<Value> = world.foes_in_sight(id).take(most).flat_map(sighting).collect();
                return senses.set_list(row, list, &values);
            }
        };
        value.map_or(Ok(()), |value| senses.set(row, key, value))
    }
}

impl Listing {
    /// The fields of its elements, one after another.
    fn values(&self, world: &World, id: usize, most: usize) -> Vec<Value> {
        let others = match &self.among {
            Among::Kinds { kinds, in_sight } => world.nearest(id, kinds, *in_sight, most),
            Among::Squad => world.squad_of(id).iter().copied().filter(|&other| other != id).take(most).collect(),
        };
        let fields = |other: usize| {
            let position = world.position_of(other).unwrap_or(Vec2::ZERO);
            self.fields[world.kind_of(other)].iter().map(move |field| match *field {
                Field::Entity => entity(Some(other)),
                Field::Position => point(position),
                Field::Distance => Value::Float(position.distance(world.actors[id].position)),
                Field::Health => Value::Float(world.living(other).map_or(1.0, |_| world.health(other))),
                Field::Fixed(value) => value,
            })
        };
        others.into_iter().flat_map(fields).collect()
    }
}

/// An input's present value, unless it is to keep its last one.
fn read(world: &World, id: usize, input: Input) -> Option<Value> {
    let actor = &world.actors[id];
    Some(match input {
        Input::Position => point(actor.position),
        Input::Hp => Value::Float(actor.hp),
        Input::Health => Value::Float(world.health(id)),
        Input::Foe => entity(world.foes_in_sight(id).next().map(|(foe, _)| foe)),
        Input::FoeDistance => {
            Value::Float(world.foes_in_sight(id).next().map_or(FAR, |(_, distance)| distance.min(FAR)))
        }
        Input::LastKnown => point(actor.memory.strongest()?.position.flat()),
        Input::Certainty => Value::Float(actor.memory.strongest().map_or(0.0, |known| known.confidence)),
        Input::IsLeader => Value::Bool(actor.slot == 0),
        Input::SquadSize => Value::Int(world.squad_of(id).len().max(1) as i32),
        Input::SlotDistance => {
            let slot = world
                .leader(id)
                .zip(world.slot_offset(id))
                .map(|(leader, offset)| world.actors[leader].position + offset);
            Value::Float(slot.map_or(0.0, |slot| slot.distance(actor.position)))
        }
        Input::Count(item) => Value::Int(actor.stock[item]),
        Input::Carries(item) => Value::Bool(actor.stock[item] > 0),
        Input::Price(item) => Value::Int(world.price(item)?),
        Input::IsOpen(door) => Value::Bool(world.is_open(door)),
    })
}

impl Binder<'_> {
    /// Finds what feeds an input, or reports why nothing can.
    pub(super) fn input(&mut self, key: KeyInfo, part: &mut GroupBinding) -> Result<Option<Feed>, Error> {
        let (name, layout, group) = (key.name(), self.layout, self.group);
        let (written, at) = match (group.inputs.get(name), layout.stand_ins.inputs.get(name)) {
            (Some(own), _) => (own, self.at.then("inputs").then(name)),
            (_, Some(shared)) => (shared, At::root("stand_ins").then("inputs").then(name)),
            _ => return self.arena_input(key, None, part),
        };
        let among = |names: &[String], in_sight| {
            let kinds = (0..layout.kinds.len()).filter(|&kind| names.contains(&layout.kinds[kind].name));
            Among::Kinds { kinds: kinds.collect(), in_sight }
        };
        Ok(match (written, key.value()) {
            (InputStandIn::Like(other), _) => self.arena_input(key, Some((other, &at)), part)?,
            (InputStandIn::Nearest(names), _) => self.listing(key, among(names, false), &at)?,
            (InputStandIn::InSight(names), _) => self.listing(key, among(names, true), &at)?,
            (InputStandIn::Squad, _) => self.listing(key, Among::Squad, &at)?,
            (InputStandIn::Value(first), Some(field)) => {
                let mut values = vec![(0.0, self.setting(name, field, first, &at))];
                for (index, entry) in layout.script.iter().enumerate() {
                    if let ScriptAction::Set { input, value } = &entry.action
                        && input == name
                    {
                        let at = At::root("script").then(index).then("do").then("Set").then("value");
                        values.push((entry.at, self.setting(name, field, value, &at)));
                    }
                }
                values.sort_by(|a, b| a.0.total_cmp(&b.0));
                Some(Feed::Values(self.crowd.key(name)?, values))
            }
            (&InputStandIn::Cycle { from, to, seconds, start }, Some(field))
                if matches!(field.ty(), Type::Int | Type::Float) =>
            {
                let [from, to, seconds, start] = [from, to, seconds, start.unwrap_or(from)].map(f64::from);
                let (key, span, is_whole) = (self.crowd.key(name)?, to - from, field.ty() == Type::Int);
                Some(Feed::Cycle { key, from, span, seconds, start: (start - from) / span, is_whole })
            }
            (InputStandIn::Value(_) | InputStandIn::Cycle { .. }, field) => {
                let ty = field.map_or("a list".into(), |field| field.ty().to_string());
                let message = format!("`{}` declares `{name}` as {ty}, which this cannot stand in for", group.behavior);
                self.errors.push(at.error(message));
                None
            }
        })
    }

    /// Feeds a key with the arena's input of its own name, or of the name in a `Like`.
    fn arena_input(
        &mut self,
        key: KeyInfo,
        like: Option<(&str, &At)>,
        part: &mut GroupBinding,
    ) -> Result<Option<Feed>, Error> {
        let (name, ty, things) = (key.name(), key.value().map(|value| value.ty()), &self.layout.things);
        let source = like.map_or(name, |like| like.0);
        if source == "foes" {
            let fits = key.fields().map(|field| field.ty()).eq(offer::SIGHTING.iter().copied());
            let Some(most) = key.capacity().filter(|_| fits) else {
                self.mistyped(name, "a list of records of an entity and two floats");
                return Ok(None);
            };
            part.sightings = part.sightings.max(most.clamp(1, MOST_FOES));
            return Ok(Some(Feed::Foes(self.crowd.list(name, offer::SIGHTING)?, most)));
        }
        if source == "place" {
            let Some(field) = key.value().filter(|field| field.ty() == Type::Enum) else {
                self.mistyped(name, "enum");
                return Ok(None);
            };
            let variant = |name: &String| field.variants().contains(name).then(|| self.crowd.variant(name).into());
            let variants = things.places.iter().map(|place| &place.name).map(variant).collect();
            return Ok(Some(Feed::Place(self.crowd.key(name)?, variants)));
        }
        let named = named_inputs(things, ty == Some(Type::Bool));
        let all = || offer::INPUTS.iter().copied().chain(named.iter().map(|it| (it.0.as_str(), it.1, it.2)));
        let known = all().map(|input| input.0).chain(["foes", "place"]);
        match (all().find(|input| input.0 == source), like) {
            (Some((_, wanted, input)), _) if ty == Some(wanted) => {
                let needs_sight =
                    matches!(input, Input::Foe | Input::FoeDistance | Input::LastKnown | Input::Certainty);
                part.sightings = part.sightings.max(needs_sight.into());
                return Ok(Some(Feed::Arena(self.crowd.key(name)?, input)));
            }
            (Some((_, wanted, _)), _) => self.mistyped(name, &wanted.to_string()),
            (None, Some((_, at))) => {
                self.errors.push(at.unknown(format!("the arena has no input named `{source}`"), source, known));
            }
            (None, None) => {
                let written = self.layout.stand_ins.inputs.keys().map(String::as_str);
                self.lacking("input", name, known.chain(written), ("inputs", "Value(..)"));
            }
        }
        Ok(None)
    }

    fn listing(&mut self, key: KeyInfo, among: Among, at: &At) -> Result<Option<Feed>, Error> {
        let (name, layout) = (key.name(), self.layout);
        let is_listed = |kind: usize| match &among {
            Among::Kinds { kinds, .. } => kinds.contains(&kind),
            Among::Squad => {
                layout.groups.get(kind).is_some_and(|it| it.squad.is_some() && it.squad == self.group.squad)
            }
        };
        let listed: Vec<bool> = (0..layout.kinds.len()).map(is_listed).collect();
        let single = match key.value().map(|field| field.ty()) {
            None => None,
            Some(Type::Entity | Type::Bool) => Some(Field::Entity),
            Some(Type::Vec3) => Some(Field::Position),
            Some(Type::Float) => Some(Field::Distance),
            Some(ty) => {
                let message = format!("`{}` declares `{name}` as {ty}", self.group.behavior);
                self.errors
                    .push(at.error(message).with_help("this gives a list, an entity, a vec3, a float or a bool"));
                return Ok(None);
            }
        };
        let fields = layout.kinds.iter().zip(listed).map(|(kind, is_listed)| match single {
            _ if !is_listed => Vec::new(),
            Some(field) => vec![field],
            None => key.fields().map(|field| self.field(name, field, kind)).collect(),
        });
        let listing = Listing { among, fields: fields.collect() };
        Ok(Some(match key.value() {
            Some(field) => Feed::First(self.crowd.key(name)?, field.ty(), listing),
            None => {
                let types: Vec<Type> = key.fields().map(|field| field.ty()).collect();
                Feed::List(self.crowd.list(name, &types)?, key.capacity().unwrap_or(0), listing)
            }
        }))
    }

    /// What gives a field of a list's element, for the things of one kind.
    fn field(&mut self, list: &str, field: FieldInfo, kind: &Kind) -> Field {
        let name = field.name();
        match (kind.fields.get(name), field.ty(), name) {
            (Some(setting), ..) => Field::Fixed(self.setting(name, field, setting, &kind.at.then("fields").then(name))),
            (_, Type::Entity, _) => Field::Entity,
            (_, Type::Vec3, _) => Field::Position,
            (_, Type::Float, "distance") => Field::Distance,
            (_, Type::Float, "health") => Field::Health,
            (_, ty, _) => {
                let error = match name {
                    "" => kind.at.error(format!("`{}` cannot be listed in `{list}`, a list of {ty}", kind.name)),
                    _ => {
                        let message = format!("`{}` is listed in `{list}`, but has no field `{name}`", kind.name);
                        kind.at.then("name").error(message).with_help(format!("add `\"{name}\"` to its `fields`"))
                    }
                };
                self.errors.push(error);
                Field::Entity
            }
        }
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
