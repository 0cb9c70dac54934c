//! What squads own: their members, the values of their shared keys, and counts of who holds their tokens.

use alloc::vec::Vec;

use etho_format::Role;

use super::{Block, Linked};
use crate::value::Words;
use crate::{Agent, Error, Squad};

#[derive(Clone, Debug, Default)]
pub(crate) struct SquadState {
    /// Odd while the squad exists.
    pub generation: u32,
    pub members: Vec<Agent>,
    /// By the key's number. Each member has a copy in its own columns, which is what its code reads.
    pub values: Vec<(u32, Words)>,
    /// By the token's number: how many were held just after the last hand-out.
    pub held: Vec<(u32, u32)>,
}

impl SquadState {
    /// The squad's value of a key, which starts as `default`.
    pub fn value(&mut self, key: u32, default: Words) -> &mut Words {
        entry(&mut self.values, key, default)
    }

    /// Copies its values to a member's shared keys.
    pub fn share_with(&mut self, linked: &Linked, block: &mut Block, lane: usize) {
        for (position, key) in linked.schema().keys.iter().enumerate().filter(|(_, key)| key.role == Role::Shared) {
            block.store(key.ty, key.at, lane, *self.value(linked.key_numbers[position], linked.defaults[position]));
        }
    }

    pub fn held(&self, token: u32) -> u32 {
        self.held.iter().find(|held| held.0 == token).map_or(0, |held| held.1)
    }
}

fn entry<T>(table: &mut Vec<(u32, T)>, number: u32, default: T) -> &mut T {
    let index = table.iter().position(|entry| entry.0 == number).unwrap_or_else(|| {
        table.push((number, default));
        table.len() - 1
    });
    &mut table[index].1
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Squads {
    pub all: Vec<SquadState>,
    pub free: Vec<u32>,
    /// The squads whose `held` is not empty.
    pub holding: Vec<u32>,
}

impl Squads {
    pub fn create(&mut self) -> Squad {
        let index = self.free.pop().unwrap_or_else(|| {
            self.all.push(SquadState::default());
            self.all.len() as u32 - 1
        });
        self.all[index as usize].generation += 1;
        self.handle(index)
    }

    /// Frees the place of a squad that has no members left.
    pub fn remove(&mut self, index: u32) {
        let squad = &mut self.all[index as usize];
        squad.values.clear();
        squad.held.clear();
        squad.generation = squad.generation.wrapping_add(1);
        // A place whose generations have run out is never used again, so that no handle comes back to life.
        if squad.generation != 0 {
            self.free.push(index);
        }
    }

    pub fn handle(&self, index: u32) -> Squad {
        Squad(u64::from(index) | u64::from(self.all[index as usize].generation) << 32)
    }

    pub fn index(&self, squad: Squad) -> Result<u32, Error> {
        let (index, generation) = (squad.0 as u32, (squad.0 >> 32) as u32);
        let exists = generation % 2 == 1 && self.all.get(index as usize).is_some_and(|it| it.generation == generation);
        if exists { Ok(index) } else { Err(Error::stale("squad")) }
    }

    pub fn count_holder(&mut self, squad: u32, token: u32) {
        let held = &mut self.all[squad as usize].held;
        if held.is_empty() {
            self.holding.push(squad);
        }
        *entry(held, token, 0) += 1;
    }

    pub fn forget_holders(&mut self) {
        self.holding.drain(..).for_each(|squad| self.all[squad as usize].held.clear());
    }
}
