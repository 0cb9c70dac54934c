//! The component that makes an entity an agent, and keeping the crowd in step with it.

use std::{borrow::Cow, mem, time::Duration};

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use etho_runtime::{self as runtime, Crowd, Spawn, Value};

use crate::bindings::KeyHandle;
use crate::fields::sealed::{Datum, Shape};
use crate::ids::Ids;
use crate::state::microseconds;
use crate::{Etho, EthoError, KeyValue};

/// Makes its entity run a behavior, from the next tick on.
///
/// Removing it or despawning the entity aborts the agent's actions and runs its `exit`s. Inserting another does that
/// too, and starts afresh.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
pub struct Agent {
    behavior: Cow<'static, str>,
    params: Vec<(Cow<'static, str>, Shape, Vec<Datum>)>,
    seed: Option<u64>,
    phase: Duration,
}

impl Agent {
    /// An agent of this behavior, with the params' defaults.
    pub fn new(behavior: impl Into<Cow<'static, str>>) -> Self {
        Self { behavior: behavior.into(), params: Vec::new(), seed: None, phase: Duration::ZERO }
    }

    /// With a value for a param, or a first value for an input or var.
    #[must_use]
    pub fn param<V: KeyValue>(mut self, name: impl Into<Cow<'static, str>>, value: V) -> Self {
        let mut data = Vec::new();
        value.give(&mut |datum| data.push(datum));
        self.params.push((name.into(), V::shape(), data));
        self
    }

    /// With a random stream that does not depend on the order of spawning.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// With its grid of thinks shifted, to spread agents that are spawned together over several ticks.
    #[must_use]
    pub fn phase(self, phase: Duration) -> Self {
        Self { phase, ..self }
    }

    /// The name of its behavior.
    pub fn behavior(&self) -> &str {
        &self.behavior
    }

    fn spawn(&self, entity: Entity, crowd: &mut Crowd, ids: &Ids) -> Result<runtime::Agent, runtime::Error> {
        let behavior = crowd.behavior(&self.behavior)?;
        let mut given = Vec::new();
        for (name, shape, data) in &self.params {
            let values: Vec<Value> = data.iter().map(|datum| datum.clone().intern(ids, crowd)).collect();
            given.push((KeyHandle::bind(crowd, name, shape)?, values));
        }
        let params: Vec<_> = given.iter().map(|(key, values)| key.param(values)).collect();
        let spawn = Spawn::new().entity(ids.number(Some(entity))).phase(microseconds(self.phase)).params(&params);
        crowd.spawn(behavior, &self.seed.map_or(spawn, |seed| spawn.seed(seed)))
    }
}

/// Which entity is which agent.
#[derive(Default)]
pub(crate) struct Roster {
    agents: EntityHashMap<runtime::Agent>,
    /// By behavior, then by index.
    entities: Vec<Vec<Option<(runtime::Agent, Entity)>>>,
}

impl Roster {
    #[inline]
    pub fn agent(&self, entity: Entity) -> Option<runtime::Agent> {
        self.agents.get(&entity).copied()
    }

    #[inline]
    pub fn entity(&self, agent: runtime::Agent) -> Option<Entity> {
        let (present, entity) = (*self.entities.get(agent.behavior().to_bits() as usize)?.get(agent.index())?)?;
        (present == agent).then_some(entity)
    }

    /// In an order that does not depend on Bevy's entities.
    pub fn iter(&self) -> impl Iterator<Item = (runtime::Agent, Entity)> {
        self.entities.iter().flatten().flatten().copied()
    }

    pub fn insert(&mut self, entity: Entity, agent: runtime::Agent) {
        self.agents.insert(entity, agent);
        *grown(grown(&mut self.entities, agent.behavior().to_bits() as usize), agent.index()) = Some((agent, entity));
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(agent) = self.agents.remove(&entity) {
            self.entities[agent.behavior().to_bits() as usize][agent.index()] = None;
        }
    }
}

/// The element at `index` of a table that grows as needed.
#[inline]
pub(crate) fn grown<T: Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if table.len() <= index {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}

pub(crate) fn note_arrival(on: On<Insert<Agent>>, mut etho: ResMut<Etho>) {
    etho.pending.arrivals.insert(on.entity);
}

pub(crate) fn note_departure(on: On<Discard<Agent>>, mut etho: ResMut<Etho>) {
    etho.pending.departures.push(on.entity);
    etho.pending.refused.swap_remove(&on.entity);
    etho.pending.unfit.iter_mut().for_each(|agents| _ = agents.swap_remove(&on.entity));
}

impl Etho {
    /// Despawns the agents whose component has gone, and delivers their aborts while they are still on the roster.
    pub(crate) fn despawn_departed(&mut self, world: &mut World) {
        let departures = mem::take(&mut self.pending.departures);
        self.with_former_ids(|etho| {
            let Ok((crowd, mut host)) = etho.split(world) else { return };
            for agent in departures.iter().filter_map(|&entity| host.roster.agent(entity)).collect::<Vec<_>>() {
                // The only error is that it has been despawned already.
                crowd.despawn(agent, &mut host).ok();
            }
            etho.deliver(world, false);
        });
        departures.into_iter().for_each(|entity| self.roster.remove(entity));
    }

    pub(crate) fn spawn_arrived(&mut self, world: &World) {
        let Some(crowd) = &mut self.crowd else { return };
        for entity in self.pending.arrivals.drain(..) {
            // One that was refused may have got its agent from a save since.
            let Some(component) = world.get::<Agent>(entity).filter(|_| self.roster.agent(entity).is_none()) else {
                continue;
            };
            match component.spawn(entity, crowd, &self.ids) {
                Ok(agent) => {
                    self.roster.insert(entity, agent);
                    self.pending.unfed.push(entity);
                    self.pending.moves.push(entity);
                }
                Err(error) => {
                    let message = format!("it cannot become an agent of `{}`: {error}", component.behavior);
                    self.errors.push(EthoError::agent(entity, message));
                    self.pending.refused.insert(entity);
                }
            }
        }
    }
}
