//! Bevy's entities as the numbers that behaviors hold, and back.

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_platform::collections::HashMap;
use etho_runtime as runtime;

/// A number below 2^63 by which behaviors know this entity, be it an agent or a target.
///
/// Without one, the number is made from the [`Entity`], which differs from run to run. Give ids where saves, state
/// hashes or recordings must agree between runs, peers or hosts, and give them before an agent meets the entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(immutable, clone_behavior = Ignore)]
pub struct EthoId(pub u64);

/// Marks a number that is an entity's own bits. It takes the place of the generation's highest bit.
const UNNAMED: u64 = 1 << 63;

/// The entities that have an [`EthoId`].
#[derive(Clone, Debug, Default)]
pub struct Ids {
    numbers: EntityHashMap<u64>,
    entities: HashMap<u64, Entity>,
    /// The ids given up since departed agents were last despawned, in order. They are free for other entities.
    former: Vec<(Entity, u64)>,
}

impl Ids {
    #[inline]
    pub(crate) fn number(&self, entity: Option<Entity>) -> runtime::Entity {
        let number = |entity: Entity| self.numbers.get(&entity).copied().unwrap_or(entity.to_bits() | UNNAMED);
        entity.map(number).map_or(runtime::Entity::NONE, runtime::Entity::new)
    }

    #[inline]
    pub(crate) fn entity(&self, number: runtime::Entity) -> Option<Entity> {
        unnamed(number).or_else(|| self.entities.get(&number.get()?).copied())
    }

    pub(crate) fn forget_former(&mut self) {
        self.former.clear();
    }

    pub(crate) fn insert(&mut self, entity: Entity, EthoId(number): EthoId) -> Result<(), String> {
        match self.entities.get(&number) {
            Some(other) => return Err(format!("the entity {other} already has the id {number}")),
            None if number >= UNNAMED => return Err(format!("the id {number} is not below 2^63")),
            None => self.entities.insert(number, entity),
        };
        self.numbers.insert(entity, number);
        Ok(())
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        if let Some(number) = self.numbers.remove(&entity) {
            self.entities.remove(&number);
            self.former.push((entity, number));
        }
    }

    /// Makes the ids that have been given up mean what they did. The function that it returns undoes that for good.
    pub(crate) fn recall_former(&mut self) -> impl FnOnce(&mut Self) + use<> {
        let Self { numbers, entities, former } = self;
        // Backwards, so that the first holder wins: it is the one that the agents have met.
        let recall =
            |(entity, number)| (entity, number, numbers.insert(entity, number), entities.insert(number, entity));
        let displaced: Vec<_> = former.drain(..).rev().map(recall).collect();
        |Self { numbers, entities, .. }| {
            for (entity, number, its_number, its_entity) in displaced.into_iter().rev() {
                match its_number {
                    Some(present) => numbers.insert(entity, present),
                    None => numbers.remove(&entity),
                };
                match its_entity {
                    Some(present) => entities.insert(number, present),
                    None => entities.remove(&number),
                };
            }
        }
    }
}

/// The entity whose own bits this number is.
#[inline]
pub(crate) fn unnamed(number: runtime::Entity) -> Option<Entity> {
    Entity::try_from_bits(number.get()?.checked_sub(UNNAMED)?)
}
