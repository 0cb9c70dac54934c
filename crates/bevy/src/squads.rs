//! Squads as entities, and membership as a relationship.

use std::{collections::BTreeSet, mem};

use bevy_ecs::prelude::*;

use crate::{Etho, EthoError};

/// Makes its entity a squad. Its shared values and tokens last until this is removed, with or without members.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Squad;

/// Makes an agent a member of the [`Squad`] on that entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[relationship(relationship_target = SquadMembers)]
pub struct InSquad(pub Entity);

/// The entities that are [`InSquad`] of this one. Bevy keeps it up to date.
#[derive(Component, Debug)]
#[relationship_target(relationship = InSquad)]
pub struct SquadMembers(Vec<Entity>);

pub(crate) fn note_founding(on: On<Add<Squad>>, mut etho: ResMut<Etho>) {
    etho.pending.new_squads.push(on.entity);
}

pub(crate) fn note_disbanding(on: On<Remove<Squad>>, mut etho: ResMut<Etho>) {
    let Etho { crowd, squads, .. } = &mut *etho;
    if let (Some(crowd), Some(squad)) = (crowd, squads.swap_remove(&on.entity)) {
        // The only error is that it has been disbanded already.
        crowd.disband(squad).ok();
    }
}

pub(crate) fn note_joining(on: On<Insert<InSquad>>, mut etho: ResMut<Etho>) {
    etho.pending.moves.push(on.entity);
}

pub(crate) fn note_leaving(on: On<Remove<InSquad>>, mut etho: ResMut<Etho>) {
    etho.pending.moves.push(on.entity);
}

impl Etho {
    pub(crate) fn update_squads(&mut self, world: &World) {
        let Some(crowd) = &mut self.crowd else { return };
        for entity in self.pending.new_squads.drain(..).filter(|&entity| world.get::<Squad>(entity).is_some()) {
            self.squads.entry(entity).or_insert_with(|| crowd.new_squad());
            self.pending.moves.extend(world.get::<SquadMembers>(entity).iter().flat_map(|members| members.iter()));
        }
        let mut seen = BTreeSet::new();
        for entity in self.pending.moves.drain(..).filter(|&entity| seen.insert(entity)) {
            let Some(agent) = self.agent_map.agent(entity) else { continue };
            let moved = match world.get::<InSquad>(entity).map(|wanted| (wanted.0, self.squads.get(&wanted.0))) {
                Some((_, Some(&squad))) => crowd.join(agent, squad),
                Some((other, None)) => {
                    let message = format!("it cannot join the entity {other}, which has no `Squad` component");
                    self.errors.push(EthoError::agent(entity, message));
                    crowd.leave(agent)
                }
                None => crowd.leave(agent),
            };
            self.errors.extend(moved.err().map(|error| EthoError::agent(entity, error)));
        }
    }

    /// After a load, gives each squad entity the saved squad of its members. One without members keeps the handle
    /// that it had, if that is free, which is right when the game founds its squads in the same order in every run.
    pub(crate) fn match_squads(&mut self, world: &World) {
        let Some(crowd) = &mut self.crowd else { return };
        let (before, mut taken) = (mem::take(&mut self.squads), BTreeSet::new());
        for (agent, entity) in self.agent_map.iter() {
            if let (Some(&InSquad(home)), Ok(Some(squad))) = (world.get(entity), crowd.squad_of(agent))
                && before.contains_key(&home)
                && !self.squads.contains_key(&home)
                && taken.insert(squad)
            {
                self.squads.insert(home, squad);
            }
            self.pending.moves.push(entity);
        }
        for (home, squad) in before {
            if !self.squads.contains_key(&home) && crowd.members(squad).is_ok() && taken.insert(squad) {
                self.squads.insert(home, squad);
            }
            self.pending.new_squads.push(home);
        }
    }
}
