//! The two-way map between entities and the crowd's agents.

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use etho_runtime as runtime;

/// Which entity is which agent.
#[derive(Default)]
pub(crate) struct AgentMap {
    agents: EntityHashMap<runtime::Agent>,
    /// By behavior, then by index.
    entities: Vec<Vec<Option<(runtime::Agent, Entity)>>>,
}

impl AgentMap {
    #[inline]
    pub fn agent(&self, entity: Entity) -> Option<runtime::Agent> {
        self.agents.get(&entity).copied()
    }

    #[inline]
    pub fn entity(&self, agent: runtime::Agent) -> Option<Entity> {
        let (present, entity) = (*self.entities.get(agent.behavior().to_bits() as usize)?.get(agent.index())?)?;
        (present == agent).then_some(entity)
    }

    /// Every agent, in an order that does not depend on Bevy's entities.
    pub fn iter(&self) -> impl Iterator<Item = (runtime::Agent, Entity)> {
        self.entities.iter().flatten().flatten().copied()
    }

    pub fn insert(&mut self, entity: Entity, agent: runtime::Agent) {
        self.agents.insert(entity, agent);
        *grown(grown(&mut self.entities, agent.behavior().to_bits() as usize), agent.index()) = Some((agent, entity));
    }

    pub fn remove(&mut self, entity: Entity) {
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
