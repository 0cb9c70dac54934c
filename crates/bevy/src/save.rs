//! Saves, and matching their agents to entities.

use std::{collections::BTreeMap, mem, time::Duration};

use bevy_ecs::prelude::*;
use etho_runtime::{self as runtime, Load, Report, Status, Ticket};

use crate::ids::unnamed;
use crate::section::Section;
use crate::{Agent, Etho, EthoError, EthoErrorKind};

impl Etho {
    /// All the agents' state, as bytes that any host opens. Call it from an exclusive system or a queued command.
    ///
    /// A result that its agent has not heard yet is saved too. Other hosts see that action as running.
    pub fn save(world: &mut World) -> Result<Vec<u8>, EthoError> {
        Self::scope(world, |etho, world| {
            etho.catch_up(world);
            let crowd = etho.crowd().ok_or_else(EthoError::not_ready)?;
            let tags = crowd.agents().flat_map(|agent| tags(crowd, agent));
            let results = tags.filter_map(|tag| Some((tag, etho.results.get(Ticket::from_bits(tag))?))).collect();
            let nanoseconds = etho.clock.map(|clock| (clock.subsec_nanos() % 1000) as u16);
            Ok(Section { nanoseconds, results }.append_to(crowd.save()))
        })
    }

    /// Gives the world's agents the state that they have in a save. Restore the entities first, with their [`Agent`],
    /// [`Squad`](crate::Squad) and [`InSquad`](crate::InSquad) components. They must be the same [`Entity`]s as at the
    /// save, or have the same [`EthoId`](crate::EthoId)s.
    ///
    /// What was running is [`Aborted`](crate::Aborted), and what runs in the save is [`Resumed`](crate::Resumed). An
    /// agent that the save lacks starts afresh. Saved agents without an entity of their behavior are dropped, and
    /// counted in an [`EthoError`] message. The report tells what edits since the save have reset.
    ///
    /// # Errors
    /// Nothing has changed if the bytes are not a sound save, or the pack lacks a behavior that has agents in it.
    pub fn load(world: &mut World, bytes: &[u8]) -> Result<Report, EthoError> {
        Self::scope(world, |etho, world| etho.load_with(world, bytes, &Load::new()))
    }

    /// As [`Etho::load`], where entities without an id have been respawned, as from a scene. `map` gives the present
    /// entity for a saved one; for `None`, behaviors see `none`.
    pub fn load_mapped(
        world: &mut World,
        bytes: &[u8],
        map: impl Fn(Entity) -> Option<Entity>,
    ) -> Result<Report, EthoError> {
        Self::load_shifted(world, bytes, 0, map)
    }

    /// As [`Etho::load_mapped`], and adds microseconds to every saved time and to the plugin's clock, which goes on
    /// from the save's. With `Some` as the `map`, entities stay as they are.
    pub fn load_shifted(
        world: &mut World,
        bytes: &[u8],
        microseconds: i64,
        map: impl Fn(Entity) -> Option<Entity>,
    ) -> Result<Report, EthoError> {
        Self::scope(world, |etho, world| {
            let ids = etho.ids.clone();
            let remap = |number| unnamed(number).map_or(number, |saved| ids.number(map(saved)));
            etho.load_with(world, bytes, &Load::new().entities(&remap).shift_time(microseconds))
        })
    }

    fn load_with(&mut self, world: &mut World, bytes: &[u8], load: &Load) -> Result<Report, EthoError> {
        self.catch_up(world);
        let Section { nanoseconds, results } = Section::of(bytes)?;
        let before = mem::take(&mut self.agent_map);
        let (crowd, mut host) = self.split(world)?;
        let loaded = match crowd.load(bytes, load, &mut host) {
            Ok(loaded) => loaded,
            Err(error) => {
                self.agent_map = before;
                return Err(EthoError::new(EthoErrorKind::Save, None, error));
            }
        };
        let now = Duration::from_micros(crowd.now());
        // A save from before the first tick has a clock if it has been shifted.
        self.clock = nanoseconds.or((!now.is_zero()).then_some(0)).map(|rest| now + Duration::from_nanos(rest.into()));
        self.polled.forget_tickets();
        self.bindings.actions.iter_mut().for_each(|(_, action)| action.abort_all(world, &mut self.serial));
        self.match_agents(world, &results)?;
        self.deliver(world, true);
        self.match_squads(world);

        let unsaved = before.iter().map(|(_, entity)| entity).filter(|&entity| self.agent_map.agent(entity).is_none());
        self.pending.arrivals.extend(unsaved);
        self.pending.need_inputs = self.agent_map.iter().map(|(_, entity)| entity).collect();
        self.catch_up(world);
        Ok(loaded.report().clone())
    }

    /// Fills the map of agents with the loaded agents that have an entity, takes over their actions, and drops the others.
    fn match_agents(&mut self, world: &World, results: &BTreeMap<u64, Status>) -> Result<(), EthoError> {
        let crowd = self.crowd.as_ref().ok_or_else(EthoError::not_ready)?;
        let mut unmatched = Vec::new();
        for agent in crowd.agents() {
            let behavior = crowd.info(agent.behavior()).ok().map(|info| info.name());
            let fits = |&entity: &Entity| {
                world.get::<Agent>(entity).map(Agent::behavior) == behavior && self.agent_map.agent(entity).is_none()
            };
            match crowd.entity(agent).ok().and_then(|number| self.ids.entity(number)).filter(fits) {
                Some(entity) => self.agent_map.insert(entity, agent),
                None => unmatched.push(agent),
            }
        }
        if !unmatched.is_empty() {
            let message =
                format!("{} of the save's agents have no entity of their behavior, and are dropped", unmatched.len());
            self.errors.push(EthoError::new(EthoErrorKind::Save, None, message));
        }
        // Neither call can fail for a living agent. Unmatched agents go first, as their saved tags could close new tickets.
        let (crowd, mut host) = self.split(world)?;
        unmatched.into_iter().for_each(|agent| _ = crowd.despawn(agent, &mut host));
        let crowd = self.crowd.as_mut().ok_or_else(EthoError::not_ready)?;
        for (agent, _) in self.agent_map.iter() {
            let saved = tags(crowd, agent);
            _ = self.polled.adopt(crowd, agent);
            for (saved, ticket) in saved.iter().zip(tags(crowd, agent).into_iter().map(Ticket::from_bits)) {
                if let Some(&result) = results.get(saved) {
                    self.polled.report(crowd, ticket, result);
                    self.results.insert(ticket, result);
                }
            }
        }
        Ok(())
    }
}

/// The tags of an agent's running actions. `Polled` keeps its tickets in them.
fn tags(crowd: &runtime::Crowd, agent: runtime::Agent) -> Vec<u64> {
    crowd.running_actions(agent).iter().flatten().map(runtime::RunningAction::tag).collect()
}
