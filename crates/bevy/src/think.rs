//! One tick: the crowd catches up with the world, thinks, and its orders go out to the systems.

use std::{mem, time::Duration};

use bevy_ecs::prelude::*;
use bevy_time::Time;
use etho_runtime::OrderKind;

use crate::Etho;
use crate::actions::EntityOrder;
use crate::agent_map::grown;
use crate::bindings::Bindings;
use crate::fields::sealed::Lookup;
use crate::state::microseconds;

/// Runs before the inputs are written.
pub(crate) fn catch_up(world: &mut World) {
    Etho::scope(world, |etho, world| {
        etho.catch_up(world);
        etho.pending.getting_inputs = mem::take(&mut etho.pending.need_inputs);
    });
}

/// Runs after the inputs are written.
pub(crate) fn think(world: &mut World) {
    Etho::scope(world, |etho, world| {
        let clock = etho.clock.map_or(Duration::ZERO, |clock| clock + world.resource::<Time>().delta());
        let Ok((crowd, mut host)) = etho.split(world) else { return };
        etho.last_tick = crowd.tick(microseconds(clock), &mut host);
        (etho.clock, etho.has_ticked) = (Some(clock), true);
        etho.deliver(world, false);
    });
}

impl Etho {
    pub(crate) fn catch_up(&mut self, world: &mut World) {
        let Some(crowd) = &mut self.crowd else { return self.forget_the_gone(world) };
        for (_, action) in &mut self.bindings.actions {
            action.collect_results(world, &mut |ticket, result| {
                if self.polled.report(crowd, ticket, result) {
                    self.results.insert(ticket, result);
                }
            });
        }
        self.despawn_departed(world);
        self.spawn_arrived(world);
        self.update_squads(world);
        self.send_events();
    }

    /// Keeps the lists of changes from growing while there is no pack. New agents look up their squads anyway.
    fn forget_the_gone(&mut self, world: &World) {
        self.pending.arrivals.retain(|&entity| world.get::<crate::Agent>(entity).is_some());
        self.pending.new_squads.retain(|&entity| world.get::<crate::Squad>(entity).is_some());
        self.pending.departures.clear();
        self.pending.moves.clear();
        self.ids.forget_former();
    }

    /// Empties the queue of orders into the actions' resources and messages.
    pub(crate) fn deliver(&mut self, world: &mut World, is_load: bool) {
        let Some(crowd) = &self.crowd else { return };
        let mut by_call: Vec<Vec<EntityOrder>> = Vec::new();
        for order in self.polled.orders() {
            let Some(entity) = self.agent_map.entity(order.agent) else { continue };
            // The game had finished it before the save.
            if is_load && matches!(order.kind, OrderKind::Start(ticket) if self.results.get(ticket).is_some()) {
                continue;
            }
            grown(&mut by_call, order.call.to_bits() as usize).push(EntityOrder { entity, serial: self.serial, order });
            self.serial += 1;
        }
        let lookup = Lookup { ids: &self.ids, text_of: &|text| crowd.text_of(text) };
        for orders in &by_call {
            let Some(EntityOrder { order, .. }) = orders.first() else { continue };
            let Bindings { actions, commands, .. } = &mut self.bindings;
            let offers = if order.kind == OrderKind::Command { commands } else { actions };
            if let Some((_, receiver)) = offers.iter_mut().find(|(name, _)| name == crowd.name_of(order.call)) {
                receiver.deliver(world, orders, &lookup, is_load);
            }
        }
        self.polled.clear();
    }
}
