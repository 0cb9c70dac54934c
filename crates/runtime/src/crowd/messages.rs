//! Queues events, and applies the messages that thinks have left in their outboxes.

use alloc::vec::Vec;

use etho_format::{Binary, Type, Update};

use super::{Crowd, locate_in};
use crate::error::error;
use crate::exec::Context;
use crate::game::Host;
use crate::live::{Input, stored};
use crate::store::{EntityMap, LANES, Message, MessageBody, Outbox};
use crate::value::Words;
use crate::{Agent, Entity, Error, Event, FaultKind, Value};

/// A cap that was hit outside the agent's own think. Keys and events are by their number in the crowd.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Overflow {
    Event { agent: Agent, event: u32 },
    List { agent: Agent, key: u32 },
}

impl Overflow {
    /// What tells it from an agent's other overflows: the event's number, or one value for all lists.
    pub fn cause(self) -> u32 {
        if let Self::Event { event, .. } = self { event } else { u32::MAX }
    }
}

/// Merges the blocks' outboxes in order of spawning.
#[derive(Debug, Default)]
pub(super) struct Dispatcher {
    outbox: Outbox,
    /// The sender's serial and the position of each message that is still to be dealt with.
    order: Vec<(u64, usize)>,
    /// The same for what the game has asked for, which comes after all that the behaviors did.
    requests: Vec<(u64, usize)>,
    /// Squads and keys that have been written.
    written: Vec<(u32, u32)>,
    payload: Vec<Value>,
}

impl Crowd {
    /// Sends an event, which the agent hears in a think on the next tick, after those that already wait.
    ///
    /// # Errors
    /// Besides a wrong handle or payload: [`Limit`](crate::ErrorKind::Limit) if 65,536 events, or 4 MiB of them, wait
    /// for the agent. The next tick then reports a fault too.
    pub fn send(&mut self, agent: Agent, event: Event, payload: &[Value]) -> Result<(), Error> {
        self.record(|_| Input::Send { agent: agent.to_bits(), event: event.0, payload: stored(payload) });
        self.enqueue(agent, event, payload)
    }

    fn enqueue(&mut self, agent: Agent, event: Event, payload: &[Value]) -> Result<(), Error> {
        let (linked, block, lane) = locate_in(&mut self.archetypes, agent)?;
        let Some(index) = linked.event_index(event.0) else {
            let (behavior, name) = (&linked.schema().name, self.names.events.get(event.0));
            return Err(error!(UnknownName, "the behavior `{behavior}` does not declare the event `{name}`"));
        };
        let declared = &linked.schema().events[index];
        let (name, count) = (&declared.name, declared.params.len());
        if payload.len() != count {
            return Err(error!(WrongType, "the event `{name}` takes {count} values, and {} were given", payload.len()));
        }
        let fields = || {
            declared.params.iter().zip(payload).map(|(field, &value)| (field.ty, linked.encode(name, field.ty, value)))
        };
        fields().try_for_each(|(_, words)| words.map(drop))?;
        match block.enqueue(linked, lane, index as u32) {
            Some(room) => {
                let words =
                    fields().flat_map(|(ty, words)| words.unwrap_or_default().into_iter().take(ty.words() as usize));
                room.iter_mut().zip(words).for_each(|(room, word)| *room = word);
            }
            None => {
                let (most, behavior) = (linked.most_events, &linked.schema().name);
                let refusal =
                    error!(Limit, "the event `{name}` was refused: {most} wait for this agent of `{behavior}`");
                self.note_overflow(Overflow::Event { agent, event: event.0 });
                return Err(refusal);
            }
        }
        Ok(())
    }

    /// How many events wait for an agent's next think.
    pub fn waiting_events(&self, agent: Agent) -> Result<usize, Error> {
        self.locate(agent).map(|(_, block, lane)| block.queued.get(lane) as usize)
    }

    /// Each agent has at most one waiting for each cause, so that a flood takes no more memory than the crowd does.
    pub(crate) fn note_overflow(&mut self, overflow: Overflow) {
        let (Overflow::Event { agent, .. } | Overflow::List { agent, .. }) = overflow;
        let Ok((_, block, lane)) = self.locate_mut(agent) else { return };
        if let Err(position) = block.overflowed.binary_search(&(lane, overflow.cause())) {
            block.overflowed.insert(position, (lane, overflow.cause()));
            self.unreported.push(overflow);
        }
    }

    pub(super) fn report_overflows(&mut self, host: &mut Host) {
        let mut unreported = core::mem::take(&mut self.unreported);
        let parts = self.parts();
        for overflow in unreported.drain(..) {
            let (Overflow::Event { agent, .. } | Overflow::List { agent, .. }) = overflow;
            let Ok((linked, block, lane)) = locate_in(parts.archetypes, agent) else { continue };
            block.overflowed.clear();
            let debug = linked.behavior.debug.as_ref();
            let context = Context { world: &parts.world, linked, first: agent.index() - lane };
            match overflow {
                Overflow::Event { event, .. } => {
                    let place = debug.zip(linked.event_index(event)).map(|(debug, at)| debug.events[at]);
                    context.refuse_event(block, lane, event, place, host);
                }
                Overflow::List { key, .. } => {
                    let place = debug.zip(linked.key_index(key)).map(|(debug, at)| debug.keys[at]);
                    context.fault(block, lane, FaultKind::ListTooLong, place, host);
                }
            }
        }
        self.unreported = unreported;
    }

    /// Carries out everything that waits in the blocks' outboxes.
    pub(crate) fn deliver_messages(&mut self, host: &mut Host) {
        self.collect_messages(None);
        self.apply_squad_messages();
        self.apply_game_requests(host);
    }

    /// Empties the outbox of one agent's block, or of all.
    pub(crate) fn collect_messages(&mut self, of: Option<Agent>) {
        let Dispatcher { outbox, order, requests, .. } = &mut self.dispatcher;
        let first = outbox.messages.len();
        let blocks = self.archetypes.iter_mut().flat_map(|it| &mut it.blocks);
        match of.map(|agent| (agent.behavior().0 as usize, agent.index() / LANES)) {
            Some((behavior, block)) => outbox.take_from(&mut self.archetypes[behavior].blocks[block].outbox),
            None => blocks.for_each(|block| outbox.take_from(&mut block.outbox)),
        }
        let first_request = requests.len();
        for (position, message) in outbox.messages.iter().enumerate().skip(first) {
            let is_from_behavior = matches!(
                message.body,
                MessageBody::Share { .. } | MessageBody::Broadcast { .. } | MessageBody::SendTo { .. }
            );
            if is_from_behavior { &mut *order } else { &mut *requests }.push((message.serial, position));
        }
        crate::order::sort(order);
        crate::order::sort(&mut requests[first_request..]);
    }

    /// Applies shared writes, broadcasts and sends to entities, in order of spawning.
    pub(crate) fn apply_squad_messages(&mut self) {
        for index in 0..self.dispatcher.order.len() {
            let Message { from, body, .. } = self.dispatcher.outbox.messages[self.dispatcher.order[index].1];
            if let MessageBody::SendTo { to, event, payload } = body {
                self.first_agent_of(to).into_iter().for_each(|to| self.forward(to, event, payload));
                continue;
            }
            let Ok((linked, block, lane)) = locate_in(&mut self.archetypes, from) else { continue };
            let Some(squad) = block.squad.get(lane).0.checked_sub(1) else { continue };
            match body {
                MessageBody::Share { key, update, words } => {
                    let (number, default) = (linked.key_numbers[key as usize], linked.defaults[key as usize]);
                    let value = self.squads.all[squad as usize].value(number, default);
                    *value = updated(&linked.schema().keys[key as usize], *value, update, words);
                    self.dispatcher.written.push((squad, number));
                }
                MessageBody::Broadcast { event, payload } => {
                    for position in 0..self.squads.all[squad as usize].members.len() {
                        let member = self.squads.all[squad as usize].members[position];
                        if member != from {
                            self.forward(member, event, payload);
                        }
                    }
                }
                _ => {}
            }
        }
        self.dispatcher.order.clear();
        crate::order::sort(&mut self.dispatcher.written);
        self.dispatcher.written.dedup();
        while let Some((squad, key)) = self.dispatcher.written.pop() {
            self.publish(squad, key);
        }
    }

    /// Of the agents that were spawned with an entity, the first.
    fn first_agent_of(&mut self, entity: Entity) -> Option<Agent> {
        if self.by_entity.is_none() {
            let mut by_entity = EntityMap::default();
            for agent in self.agents() {
                let (_, block, lane) = self.locate(agent).ok()?;
                if block.entity[lane] != Entity::NONE.0 {
                    by_entity.or_insert(Entity(block.entity[lane]), |_| false, (block.serial[lane], agent));
                }
            }
            self.by_entity = Some(by_entity);
        }
        self.by_entity.as_ref()?.get(entity).min().map(|&(_, agent)| agent)
    }

    /// Queues an event from a message, if the agent is alive and declares it.
    fn forward(&mut self, to: Agent, event: Event, payload: crate::store::Span) {
        if self.locate(to).is_ok_and(|(linked, ..)| linked.event_index(event.0).is_some()) {
            let mut values = core::mem::take(&mut self.dispatcher.payload);
            values.clear();
            values.extend_from_slice(self.dispatcher.outbox.held(payload));
            // A refusal at the limit is reported as a fault. A payload that does not fit is for another declaration of
            // the name, which this agent does not know.
            let _ = self.enqueue(to, event, &values);
            self.dispatcher.payload = values;
        }
    }

    /// Carries out the sends, spawns and despawns that callbacks asked for, and those that these lead to.
    pub(super) fn apply_game_requests(&mut self, host: &mut Host) {
        let mut next = 0;
        while let Some(&(_, position)) = self.dispatcher.requests.get(next) {
            next += 1;
            let body = self.dispatcher.outbox.messages[position].body;
            match body {
                MessageBody::Send { to, event, payload } => self.forward(to, event, payload),
                MessageBody::Spawn { behavior, spawn, params } => {
                    let outbox = core::mem::take(&mut self.dispatcher.outbox);
                    let agent = self.spawn_with(behavior, &spawn, outbox.held_params(params));
                    self.dispatcher.outbox = outbox;
                    host.call(|game| game.spawned(spawn.entity, agent));
                }
                MessageBody::Despawn(agent) if self.abort_agent(agent, host).is_ok() => {
                    self.collect_messages(Some(agent));
                    self.apply_squad_messages();
                    // It was there a moment ago, and nothing since can have removed it.
                    let _ = self.remove(agent);
                }
                _ => {}
            }
        }
        self.dispatcher.requests.clear();
        self.dispatcher.outbox.clear();
    }
}

/// A shared key's value after one write, clamped to its range.
fn updated(key: &etho_format::Key, old: Words, update: Update, operand: Words) -> Words {
    let is_int = key.ty == Type::Int;
    core::array::from_fn(|word| {
        if word as u32 >= key.ty.words() {
            return 0;
        }
        let value = update.operator(is_int).map_or(operand[word], |op| op.apply(old[word], operand[word]));
        match key.range {
            Some((low, high)) if is_int => (value as i32).max(low as i32).min(high as i32) as u32,
            Some((low, high)) => {
                Binary::Min.apply(Binary::Max.apply(value, (low as f32).to_bits()), (high as f32).to_bits())
            }
            None => value,
        }
    })
}
