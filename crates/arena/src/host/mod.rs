//! The arena as the runtime's [`Game`]. No call's result depends on the order in which agents think.

mod bind;
mod inputs;
mod settings;

pub(crate) use bind::Bindings;

use std::collections::BTreeMap;

use etho_runtime::{Agent, Batch, Entity, Fault, Game, Row, Senses, Status, TraceEvent, Value};
use etho_world::{Shape, Vec2};

use crate::Observer;
use crate::action::Action;
use crate::game::{Aim, Task, World};
use crate::offer::{self, Command, Query};
use crate::scene::Things;

/// `foe_distance` without a foe: as far as anyone can see.
const FAR: f32 = 1000.0;

/// Caps that were hit, and names that the scene does not have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Faults {
    pub count: u64,
    pub first: Option<String>,
}

impl Faults {
    fn note(&mut self, words: impl FnOnce() -> String) {
        self.count += 1;
        self.first.get_or_insert_with(words);
    }
}

pub(crate) struct Host<'a> {
    pub world: &'a mut World,
    pub bindings: &'a Bindings,
    /// The traced agents, with their ids.
    pub traced: &'a BTreeMap<Agent, usize>,
    pub faults: &'a mut Faults,
    pub observer: &'a mut dyn Observer,
}

pub(crate) fn entity(id: Option<usize>) -> Value {
    Value::Entity(id.map_or(Entity::NONE, |id| Entity::new(id as u64 + 1)))
}

pub(crate) fn point(point: Vec2) -> Value {
    Value::Vec3([point.x, point.y, 0.0])
}

/// An entity that is no agent gives an id that no agent has.
fn id_of(entity: Entity) -> usize {
    entity.get().and_then(|handle| usize::try_from(handle.checked_sub(1)?).ok()).unwrap_or(usize::MAX)
}

impl Game for Host<'_> {
    fn sense(&mut self, senses: &mut Senses<'_>) {
        for row in senses.rows() {
            let (id, world) = (id_of(senses.entity(row)), &*self.world);
            let inputs = &self.bindings.parts[world.actors[id].group].inputs;
            let written = inputs.iter().try_for_each(|input| input.write(world, id, senses, row));
            written.unwrap_or_else(|error| self.faults.note(|| error.to_string()));
        }
    }

    fn start(&mut self, batch: &mut Batch<'_>) {
        let Some((name, action)) = self.action(batch) else { return };
        for row in batch.rows() {
            let Some((aim, amount)) = self.aim(action, batch, row) else {
                batch.answer(row, Status::Failure);
                continue;
            };
            let run = self
                .world
                .begin(id_of(batch.entity(row)), Task { action, name, aim, amount, run: 0, ticks: 0, outcome: None });
            batch.set_tag(row, run);
        }
    }

    fn update(&mut self, batch: &mut Batch<'_>) {
        let Some((_, action)) = self.action(batch) else { return };
        for row in batch.rows() {
            let (id, run, aim) = (id_of(batch.entity(row)), batch.tag(row), self.aim(action, batch, row));
            let task = self.world.actors[id].tasks.iter_mut().find(|task| task.run == run);
            let success = match (task, aim) {
                (Some(Task { outcome: Some(success), .. }), _) => *success,
                (Some(task), Some((aim, amount))) => {
                    task.aim_at(aim, amount);
                    continue;
                }
                _ => false,
            };
            self.world.finish(id, run);
            batch.answer(row, if success { Status::Success } else { Status::Failure });
        }
    }

    fn abort(&mut self, batch: &mut Batch<'_>) {
        batch.rows().for_each(|row| self.world.finish(id_of(batch.entity(row)), batch.tag(row)));
    }

    fn command(&mut self, batch: &mut Batch<'_>) {
        let name = self.world.layout.stand_ins.command(batch.name());
        let Some((_, command)) = name.and_then(|name| offer::find(offer::COMMANDS, name)) else { return };
        for row in batch.rows() {
            let id = id_of(batch.entity(row));
            let amount = |most: f32| {
                Some(batch.arg::<f32>(row, 0)).filter(|amount| *amount > 0.0).map_or(0.0, |amount| amount.min(most))
            };
            match command {
                Command::SetPace => self.world.actors[id].pace = amount(1.0),
                Command::Shout => self.world.shout(id, amount(10_000.0)),
                Command::Forget => self.world.forget(id),
                Command::Win => self.world.claim_victory(id),
                Command::SetFormation => {
                    let shape =
                        self.look_up(batch, row, "formation", ["line", "column", "wedge", "circle"].into_iter());
                    if let Some(shape) = shape {
                        self.world
                            .order_formation(id, [Shape::Line, Shape::Column, Shape::Wedge, Shape::Circle][shape]);
                    }
                }
                Command::Drop => {
                    if let Some((Aim::Item(item), _)) = self.aim(Action::Take, batch, row) {
                        self.world.actors[id].stock[item] = (self.world.actors[id].stock[item] - 1).max(0);
                    }
                }
            }
        }
    }

    fn query(&mut self, batch: &mut Batch<'_>) {
        let world = &*self.world;
        let own = world.layout.stand_ins.query(batch.name()).ok().and_then(|name| offer::find(offer::QUERIES, name));
        for row in batch.rows() {
            let id = id_of(batch.entity(row));
            if let Some((_, query)) = own {
                batch.reply(row, answer(world, id, query, batch.arg(row, 0)));
            } else if let Some(&fixed) = self.bindings.parts[world.actors[id].group].answers.get(batch.name()) {
                batch.reply(row, fixed);
            }
        }
    }

    fn fault(&mut self, fault: &Fault<'_>) {
        self.faults.note(|| fault.to_string());
    }

    fn trace(&mut self, event: &TraceEvent<'_>) {
        if let Some(&id) = self.traced.get(&event.agent()) {
            self.observer.trace(id, event);
        }
    }
}

impl Host<'_> {
    /// A batch's action, and its position among the scene's. Calls are looked up by name and not by handle, so that a
    /// reload's own calls are understood before they are bound.
    fn action(&self, batch: &Batch) -> Option<(usize, Action)> {
        let mut actions = self.world.layout.actions.iter().enumerate();
        actions.find(|(_, action)| action.0 == batch.name()).map(|(position, action)| (position, action.1))
    }

    /// What a stand-in is aimed at: the first argument that means something to it.
    fn aim_of_stand_in(&mut self, action: Action, batch: &Batch, row: Row) -> Option<Aim> {
        let world = &mut *self.world;
        for argument in batch.args(row) {
            let word = match (action, argument) {
                (Action::Walk, Value::Vec3([x, y, _])) => {
                    return Some(Vec2::new(x, y)).filter(|point| point.is_finite()).map(Aim::Point);
                }
                (Action::Walk, Value::Entity(who)) if world.living(id_of(who)).is_some() => {
                    return Some(Aim::Actor(id_of(who)));
                }
                (Action::Walk | Action::Remove { .. }, Value::Entity(what)) => {
                    return world.object(id_of(what)).map(Aim::Object);
                }
                (Action::Last { .. }, Value::Text(text)) => batch.text_of(text),
                (Action::Last { .. }, Value::Variant(variant)) => batch.text_of(variant.name()),
                _ => continue,
            };
            return Some(Aim::Word(world.words.iter().position(|known| known == word).unwrap_or_else(|| {
                world.words.push(word.into());
                world.words.len() - 1
            })));
        }
        Some(Aim::Nothing)
    }

    /// An action's arguments. `None` if they name nothing, or are not finite: the action then fails.
    fn aim(&mut self, action: Action, batch: &Batch, row: Row) -> Option<(Aim, f32)> {
        if matches!(action, Action::Last { .. } | Action::Walk | Action::Remove { .. }) {
            return Some((self.aim_of_stand_in(action, batch, row)?, 0.0));
        }
        let (mut aim, mut amount) = (Aim::Nothing, 0.0);
        for argument in batch.args(row) {
            match argument {
                Value::Float(number) => amount = Some(number).filter(|number| number.is_finite())?.clamp(0.0, FAR),
                Value::Vec3([x, y, _]) => aim = Aim::Point(Some(Vec2::new(x, y)).filter(|point| point.is_finite())?),
                Value::Entity(who) => aim = Aim::Actor(Some(id_of(who)).filter(|&id| self.world.living(id).is_some())?),
                _ => {
                    let layout = self.world.layout.clone();
                    let Things { places, doors, recipes, items, .. } = &layout.things;
                    let mut find = |kind, names: &mut dyn Iterator<Item = &str>| self.look_up(batch, row, kind, names);
                    aim = match action {
                        Action::GoTo => Aim::Place(find("place", &mut places.iter().map(|place| &*place.name))?),
                        Action::Open => Aim::Door(find("door", &mut doors.iter().map(|door| &*door.name))?),
                        Action::Make => Aim::Recipe(find("recipe", &mut recipes.iter().map(|recipe| &*recipe.name))?),
                        _ => Aim::Item(find("item", &mut items.iter().map(|item| &*item.name))?),
                    };
                }
            }
        }
        Some((aim, amount))
    }

    /// Finds the first argument among some names. It is a fault if it is not there.
    fn look_up<'n>(
        &mut self,
        batch: &Batch,
        row: Row,
        kind: &str,
        mut names: impl Iterator<Item = &'n str>,
    ) -> Option<usize> {
        let name = batch.text_of(batch.arg(row, 0));
        let position = names.position(|other| other == name);
        if position.is_none() {
            let file = &self.world.group(id_of(batch.entity(row))).behavior;
            self.faults.note(|| format!("{file}: `{}('{name}')`: there is no {kind} of that name", batch.name()));
        }
        position
    }
}

fn answer(world: &World, id: usize, query: Query, about: Entity) -> Value {
    let other = id_of(about);
    match query {
        Query::Alive => Value::Bool(world.exists(other)),
        Query::CanSee => Value::Bool(world.can_see(id, other)),
        Query::InReach => Value::Bool(world.exists(other) && world.gap(id, other) <= world.group(id).reach),
        Query::PositionOf => point(world.position_of(other).unwrap_or(Vec2::ZERO)),
    }
}
