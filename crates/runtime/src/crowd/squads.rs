//! Joining and leaving squads, their shared keys, and the hand-out of tokens.

use etho_format::{Bit, Role};

use super::{Crowd, locate_in};
use crate::live::Input;
use crate::store::LANES;
use crate::{Agent, Error, Squad};

/// A standing request for a token. They sort in the order in which they are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TokenRequest {
    since: u64,
    serial: u64,
    agent: Agent,
    /// Its index in the agent's schema.
    token: usize,
    squad: u32,
}

impl Crowd {
    /// A squad without members.
    pub fn new_squad(&mut self) -> Squad {
        self.record(|_| Input::NewSquad);
        self.squads.create()
    }

    /// Ends a squad. Its members leave it.
    pub fn disband(&mut self, squad: Squad) -> Result<(), Error> {
        self.record(|_| Input::Disband(squad.0));
        let index = self.squads.index(squad)?;
        while let Some(&member) = self.squads.all[index as usize].members.last() {
            self.drop_membership(member)?;
        }
        self.squads.remove(index);
        Ok(())
    }

    /// Moves an agent to a squad, whose shared values it takes. It loses its tokens and its requests for them.
    pub fn join(&mut self, agent: Agent, squad: Squad) -> Result<(), Error> {
        self.record(|_| Input::Join { agent: agent.to_bits(), squad: squad.0 });
        let index = self.squads.index(squad)?;
        if self.squad_of(agent)? == Some(squad) {
            return Ok(());
        }
        self.drop_membership(agent)?;
        let (linked, block, lane) = locate_in(&mut self.archetypes, agent)?;
        let state = &mut self.squads.all[index as usize];
        block.squad.set(lane, (index + 1, state.members.len() as u32));
        state.members.push(agent);
        state.share_with(linked, block, lane);
        Ok(())
    }

    /// Makes an agent a squad of its own, with the shared values that it last saw. It loses its tokens, so a `Claim`
    /// that is running aborts its `run` at the next think.
    pub fn leave(&mut self, agent: Agent) -> Result<(), Error> {
        self.record(|_| Input::Leave(agent.to_bits()));
        self.squad_of(agent)?.map_or(Ok(()), |_| self.drop_membership(agent))
    }

    /// The squad that an agent is in.
    pub fn squad_of(&self, agent: Agent) -> Result<Option<Squad>, Error> {
        let (_, block, lane) = self.locate(agent)?;
        Ok(block.squad.get(lane).0.checked_sub(1).map(|index| self.squads.handle(index)))
    }

    /// A squad's members, in no particular order.
    pub fn members(&self, squad: Squad) -> Result<&[Agent], Error> {
        Ok(&self.squads.all[self.squads.index(squad)? as usize].members)
    }

    pub(super) fn drop_membership(&mut self, agent: Agent) -> Result<(), Error> {
        let (linked, block, lane) = locate_in(&mut self.archetypes, agent)?;
        for token in &linked.schema().tokens {
            token.bits().into_iter().for_each(|bit| block.bit_mut(bit).set(lane, false));
        }
        let (squad, position) = block.squad.get(lane);
        let Some(index) = squad.checked_sub(1) else { return Ok(()) };
        block.squad.set(lane, (0, 0));
        let members = &mut self.squads.all[index as usize].members;
        members.swap_remove(position as usize);
        if let Some(&moved) = members.get(position as usize) {
            let (_, block, lane) = locate_in(&mut self.archetypes, moved)?;
            block.squad.set(lane, (squad, position));
        }
        Ok(())
    }

    /// Copies a squad's value of a key to those of its members that share it.
    pub(crate) fn publish(&mut self, squad: u32, key: u32) {
        let squad = &mut self.squads.all[squad as usize];
        let words = *squad.value(key, [0; 3]);
        for &member in &squad.members {
            if let Ok((linked, block, lane)) = locate_in(&mut self.archetypes, member)
                && let Some(key) = linked.key_index(key).map(|index| &linked.schema().keys[index])
                && key.role == Role::Shared
            {
                block.store(key.ty, key.at, lane, words);
            }
        }
    }

    /// Gives free tokens to those that have waited longest, and then in order of spawning.
    pub(super) fn hand_out_tokens(&mut self) {
        self.squads.forget_holders();
        for archetype in &mut self.archetypes {
            let linked = &*archetype.linked;
            for (index, token) in linked.schema().tokens.iter().enumerate() {
                for (number, block) in archetype.blocks.iter_mut().enumerate() {
                    for lane in ((*block.bit(token.holds) | *block.bit(token.asks)) & block.alive).lanes() {
                        let holds = block.bit(token.holds).has(lane);
                        match block.squad.get(lane).0.checked_sub(1) {
                            Some(squad) if holds => self.squads.count_holder(squad, linked.token_numbers[index]),
                            Some(squad) => {
                                let agent = Agent::new(linked.id, number * LANES + lane, block.generation[lane]);
                                let (since, serial) = (block.wide(token.since, lane), block.serial[lane]);
                                self.token_requests.push(TokenRequest { since, serial, agent, token: index, squad });
                            }
                            None if !holds && token.count > 0 => grant(block, token, lane),
                            None => {}
                        }
                    }
                    *block.bit_mut(token.held) = *block.bit(token.holds);
                }
            }
        }
        // Most requests are for tokens that are all taken, and need not be sorted.
        let is_free = |squads: &crate::store::Squads, linked: &crate::store::Linked, request: &TokenRequest| {
            squads.all[request.squad as usize].held(linked.token_numbers[request.token])
                < linked.schema().tokens[request.token].count
        };
        self.token_requests.retain(|request| {
            is_free(&self.squads, &self.archetypes[request.agent.behavior().0 as usize].linked, request)
        });
        crate::order::sort(&mut self.token_requests);
        for request in self.token_requests.drain(..) {
            if let Ok((linked, block, lane)) = locate_in(&mut self.archetypes, request.agent)
                && is_free(&self.squads, linked, &request)
            {
                self.squads.count_holder(request.squad, linked.token_numbers[request.token]);
                grant(block, &linked.schema().tokens[request.token], lane);
            }
        }
    }
}

fn grant(block: &mut crate::store::Block, token: &etho_format::Token, lane: usize) {
    [token.holds, token.held, Bit::WAKE].into_iter().for_each(|bit| block.bit_mut(bit).set(lane, true));
    block.bit_mut(token.asks).set(lane, false);
}
