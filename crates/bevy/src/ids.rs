//! Bevy's entities as the numbers that behaviors hold, and back.

use bevy_ecs::{entity::EntityHashMap, entity_disabling::Disabled, prelude::*};
use bevy_platform::collections::HashMap;
use etho_runtime as runtime;

use crate::{Etho, EthoError};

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
}

impl Etho {
    /// Does `work` with the ids that have been given up meaning what they did, and then forgets those.
    pub(crate) fn with_former_ids(&mut self, work: impl FnOnce(&mut Self)) {
        let Ids { numbers, entities, former } = &mut self.ids;
        // Backwards, so that the first holder wins: it is the one that the agents have met.
        let recall =
            |(entity, number)| (entity, number, numbers.insert(entity, number), entities.insert(number, entity));
        let displaced: Vec<_> = former.drain(..).rev().map(recall).collect();
        work(self);
        let Ids { numbers, entities, .. } = &mut self.ids;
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

/// The entity whose own bits this number is.
#[inline]
pub(crate) fn unnamed(number: runtime::Entity) -> Option<Entity> {
    Entity::try_from_bits(number.get()?.checked_sub(UNNAMED)?)
}

pub(crate) fn note_id(on: On<Insert<EthoId>>, ids: Query<&EthoId, Allow<Disabled>>, mut etho: ResMut<Etho>) {
    let Ok(&EthoId(number)) = ids.get(on.entity) else { return };
    let refusal = match etho.ids.entities.get(&number) {
        Some(other) => format!("the entity {other} already has the id {number}"),
        None if number >= UNNAMED => format!("the id {number} is not below 2^63"),
        None => {
            etho.ids.entities.insert(number, on.entity);
            etho.ids.numbers.insert(on.entity, number);
            return;
        }
    };
    etho.errors.push(EthoError::agent(on.entity, refusal));
}

pub(crate) fn forget_id(on: On<Discard<EthoId>>, mut etho: ResMut<Etho>) {
    if let Some(number) = etho.ids.numbers.remove(&on.entity) {
        etho.ids.entities.remove(&number);
        etho.ids.former.push((on.entity, number));
    }
}
