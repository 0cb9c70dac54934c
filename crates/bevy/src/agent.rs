//! The component that makes an entity an agent, and keeping the crowd in step with it.

use std::{borrow::Cow, mem, time::Duration};

use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use etho_runtime::{self as runtime, Crowd, Spawn, Value};

use crate::delivery::Announcement;
use crate::fields::sealed::{Datum, KeyType};
use crate::ids::Ids;
use crate::state::microseconds;
use crate::{AgentPaused, Etho, EthoError, EthoId, InSquad, KeyValue};

/// Makes its entity run a behavior, from the next tick on.
///
/// Removing it or despawning the entity aborts the agent's actions and runs its `exit`s. Inserting another does that
/// too, and starts afresh.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
pub struct Agent {
    behavior: Cow<'static, str>,
    params: Vec<(Cow<'static, str>, KeyType, Vec<Datum>)>,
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
        self.params.push((name.into(), V::key_type(), data));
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
        for (name, key_type, data) in &self.params {
            let values: Vec<Value> = data.iter().map(|datum| datum.clone().intern(ids, crowd)).collect();
            given.push((key_type.bind(crowd, name)?, values));
        }
        let params: Vec<_> = given.iter().map(|(key, values)| key.with(values)).collect();
        let spawn = Spawn::new().entity(ids.number(Some(entity))).phase(microseconds(self.phase)).params(&params);
        crowd.spawn(behavior, &self.seed.map_or(spawn, |seed| spawn.seed(seed)))
    }
}

pub(crate) fn note_arrival(on: On<Insert<Agent>>, mut etho: ResMut<Etho>) {
    etho.pending.arrivals.insert(on.entity);
}

pub(crate) fn note_departure(on: On<Discard<Agent>>, mut etho: ResMut<Etho>) {
    etho.pending.departures.push(on.entity);
    etho.pending.refused.swap_remove(&on.entity);
    etho.pending.unfit.iter_mut().for_each(|agents| _ = agents.swap_remove(&on.entity));
}

pub(crate) fn note_id(on: On<Insert<EthoId>>, ids: Query<&EthoId, Allow<Disabled>>, mut etho: ResMut<Etho>) {
    if let Ok(Err(refusal)) = ids.get(on.entity).map(|&id| etho.ids.insert(on.entity, id)) {
        etho.errors.push(EthoError::agent(on.entity, refusal));
    }
}

pub(crate) fn forget_id(on: On<Discard<EthoId>>, mut etho: ResMut<Etho>) {
    etho.ids.remove(on.entity);
}

impl Etho {
    /// Despawns the agents whose component has gone, and delivers their aborts while their entities are still known.
    pub(crate) fn despawn_departed(&mut self, world: &mut World) {
        let departures = mem::take(&mut self.pending.departures);
        let forget_former = self.ids.recall_former();
        if let Ok((crowd, mut host)) = self.split(world) {
            for agent in departures.iter().filter_map(|&entity| host.agent_map.agent(entity)).collect::<Vec<_>>() {
                // The only error is that it has been despawned already.
                crowd.despawn(agent, &mut host).ok();
            }
            self.deliver(world, Announcement::Started);
        }
        forget_former(&mut self.ids);
        departures.into_iter().for_each(|entity| self.agent_map.remove(entity));
    }

    pub(crate) fn spawn_arrived(&mut self, world: &World) {
        let Some(crowd) = &mut self.crowd else { return };
        for entity in self.pending.arrivals.drain(..) {
            // One that was refused may have got its agent from a save since.
            let Some(component) = world.get::<Agent>(entity).filter(|_| self.agent_map.agent(entity).is_none()) else {
                continue;
            };
            match component.spawn(entity, crowd, &self.ids) {
                Ok(agent) => {
                    self.agent_map.insert(entity, agent);
                    self.pending.need_inputs.push(entity);
                    self.pending.moves.extend(world.get::<InSquad>(entity).map(|_| entity));
                    self.pending.pauses.extend(world.get::<AgentPaused>(entity).map(|_| entity));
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
