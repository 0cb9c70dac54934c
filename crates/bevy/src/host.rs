//! The game as the runtime sees it.

use bevy_ecs::prelude::*;
use etho_runtime::{Batch, Fault, Game, Ticket};

use crate::EthoError;
use crate::agent_map::AgentMap;
use crate::bindings::Bindings;
use crate::ids::Ids;
use crate::runs::{Change, next};

/// It lasts for one call of the crowd.
pub(crate) struct Host<'a> {
    pub world: &'a World,
    pub bindings: &'a mut Bindings,
    pub ids: &'a Ids,
    pub agent_map: &'a AgentMap,
    pub errors: &'a mut Vec<EthoError>,
    pub serial: &'a mut u64,
    /// Set while agents go whose actions this game has not started, and whose tags mean nothing here.
    pub ignores_aborts: bool,
}

impl Game for Host<'_> {
    fn start(&mut self, batch: &mut Batch) {
        let Some(action) = self.bindings.action_positions.find(&mut self.bindings.actions, batch) else { return };
        for row in batch.rows() {
            let ticket = action.runs.open(true);
            batch.set_tag(row, ticket.to_bits());
            if let Some(entity) = self.agent_map.entity_of_row(batch, row, self.ids) {
                action.runs.started.push(Change { entity, ticket, serial: next(self.serial) });
            }
        }
        action.runs.keep_args(batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        if let Some(action) = self.bindings.action_positions.find(&mut self.bindings.actions, batch) {
            action.runs.update(batch);
        }
    }

    fn abort(&mut self, batch: &mut Batch) {
        if !self.ignores_aborts
            && let Some(action) = self.bindings.action_positions.find(&mut self.bindings.actions, batch)
        {
            for row in batch.rows() {
                if let Some(entity) = self.agent_map.entity_of_row(batch, row, self.ids) {
                    let ticket = Ticket::from_bits(batch.tag(row));
                    action.runs.aborted.push(Change { entity, ticket, serial: next(self.serial) });
                }
            }
        }
    }

    fn command(&mut self, batch: &mut Batch) {
        if let Some(command) = self.bindings.command_positions.find(&mut self.bindings.commands, batch) {
            command.give(batch, self.serial);
        }
    }

    fn query(&mut self, batch: &mut Batch) {
        if let Some(query) = self.bindings.query_positions.find(&mut self.bindings.queries, batch) {
            query.answer(self.world, self.ids, self.agent_map, batch, self.errors);
        }
    }

    fn fault(&mut self, fault: &Fault) {
        let entity = self.agent_map.entity(fault.agent()).or_else(|| self.ids.entity(fault.entity()));
        self.errors.push(EthoError::fault(entity, fault));
    }
}
