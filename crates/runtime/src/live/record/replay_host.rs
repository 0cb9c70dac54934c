//! The game of a replay: it answers each call as the recorded game did, from the journal.
//!
//! Entries are looked up by agent, because batches fall differently under tracing, threads and deadlines. Queries are
//! looked up by their arguments too, because the plain code and a cold cache ask them at other times.

use alloc::{format, string::String, vec::Vec};

use etho_format::wire::Reader;

use super::Difference;
use super::input::{self, Callback, Effect, Entry};
use crate::exec::Phase;
use crate::store::{Block, Linked, Message, MessageBody, Names};
use crate::{Agent, Batch, BehaviorId, Crowd, Entity, Error, Event, Fault, Game, Row, Senses, Status, TraceEvent};

pub(super) struct ReplayHost<'g> {
    /// By agent, and for each in their order.
    entries: Vec<Entry>,
    /// At an agent's first entry: how many of its entries have been used.
    used: Vec<usize>,
    /// It sees each call after the recorded answer has been given.
    observer: &'g mut dyn Game,
    difference: Option<Difference>,
}

impl<'g> ReplayHost<'g> {
    pub fn new(journal: &[u8], observer: &'g mut dyn Game) -> Result<Self, etho_format::Error> {
        let (mut reader, mut read) = (Reader(journal), Vec::new());
        while !reader.0.is_empty() {
            read.push(Some(reader.read::<Entry>()?));
        }
        let mut order: Vec<(u64, usize)> = read.iter().flatten().map(|entry| entry.agent).zip(0..).collect();
        order.sort_unstable();
        let entries: Vec<Entry> = order.into_iter().filter_map(|(_, position)| read[position].take()).collect();
        Ok(Self { used: alloc::vec![0; entries.len() + 1], entries, observer, difference: None })
    }

    /// How many agents the journal asks to spawn.
    pub fn spawns(&self) -> usize {
        self.entries.iter().flat_map(|entry| &entry.effects).filter(|it| matches!(it, Effect::Spawn(_))).count()
    }

    fn cursor(&mut self, agent: Agent) -> Cursor<'_> {
        let first = self.entries.partition_point(|entry| entry.agent < agent.to_bits());
        let count = self.entries[first..].partition_point(|entry| entry.agent == agent.to_bits());
        // An agent without entries must not read its neighbour's count.
        let used = if count > 0 { first } else { self.entries.len() };
        Cursor { agent, entries: &self.entries[first..first + count], used: &mut self.used[used] }
    }

    fn answer(&mut self, phase: Phase, batch: &mut Batch) {
        for row in batch.rows() {
            let (made, linked) = ((phase as u8, batch.call().0, input::hash(batch.args(row))), batch.context.linked);
            let mut cursor = self.cursor(batch.agent(row));
            let next = cursor.left().iter().position(|entry| matches!(entry.callback, Callback::Called { .. }));
            let recorded = next.map(|next| cursor.left()[next].callback);
            match recorded {
                Some(Callback::Called { phase, call, args, answer }) if (phase, call, args) == made => {
                    cursor.advance(next.map_or(0, |next| next + 1), linked, batch.block, row.lane());
                    batch.answer(row, [Status::Running, Status::Success, Status::Failure][usize::from(answer % 3)]);
                }
                _ => {
                    let (names, made) = (batch.context.world.names, Some((made.0, made.1)));
                    self.differ(batch.agent(row), batch.entity(row), names, [recorded.and_then(called), made]);
                }
            }
        }
        phase.dispatch(self.observer, batch);
    }

    fn reply(&mut self, batch: &mut Batch, row: Row) {
        let asked = (batch.call().0, input::hash(batch.args(row)));
        let reply = |entry: &Entry| match entry.callback {
            Callback::Asked { call, args, reply } if (call, args) == asked => Some(reply.0),
            _ => None,
        };
        let mut cursor = self.cursor(batch.agent(row));
        let (past, left) = cursor.entries.split_at(*cursor.used);
        let ahead =
            left.iter().take_while(|entry| !matches!(entry.callback, Callback::Called { .. } | Callback::Thinks));
        let found = match ahead.enumerate().find_map(|(position, entry)| Some((position, reply(entry)?))) {
            Some((position, reply)) => {
                cursor.advance(position + 1, batch.context.linked, batch.block, row.lane());
                Some(reply)
            }
            None => past.iter().rev().chain(left).find_map(reply),
        };
        match found {
            Some(value) => batch.reply(row, value),
            None => self.observer.unrecorded(batch, row),
        }
    }

    /// Each of the two calls is a phase and a name's number. The agent with the lowest handle is the one reported.
    fn differ(&mut self, agent: Agent, entity: Entity, names: &Names, calls: [Option<(u8, u32)>; 2]) {
        if self.difference.as_ref().is_none_or(|known| Some(agent) < known.agent) {
            let spell = |(phase, call): (u8, u32)| {
                format!("`{}{}`", ["start ", "update ", "abort ", ""][usize::from(phase % 4)], names.call_name(call))
            };
            let [recorded, replayed] = calls.map(|call| call.map_or(String::from("nothing more"), spell));
            let cause = match calls[0] == calls[1] {
                true => format!("{recorded} has other arguments than in the recording"),
                false => format!("the recording has {recorded}, and the replay {replayed}"),
            };
            self.difference = Some(Difference { agent: Some(agent), entity, cause, fix: None });
        }
    }

    /// Makes the writes that no call has led up to, and gives the first call that differed or never came.
    pub fn finish(mut self, crowd: &mut Crowd) -> Option<Difference> {
        let mut first = 0;
        while let Some(agent) = self.entries.get(first).map(|entry| Agent::from_bits(entry.agent)) {
            let mut cursor = self.cursor(agent);
            first += cursor.entries.len();
            let missed = cursor.left().iter().find_map(|entry| called(entry.callback));
            if let Ok((linked, block, lane)) = crowd.locate_mut(agent) {
                cursor.advance(cursor.left().len(), linked, block, lane);
                block.outbox.clear();
            }
            if missed.is_some() {
                self.differ(agent, crowd.entity(agent).unwrap_or_default(), &crowd.names, [missed, None]);
            }
        }
        self.difference
    }
}

fn called(callback: Callback) -> Option<(u8, u32)> {
    if let Callback::Called { phase, call, .. } = callback { Some((phase, call)) } else { None }
}

/// One agent's entries, and how many of them have been used.
struct Cursor<'p> {
    agent: Agent,
    entries: &'p [Entry],
    used: &'p mut usize,
}

impl<'p> Cursor<'p> {
    fn left(&self) -> &'p [Entry] {
        &self.entries[*self.used..]
    }

    /// Does what the game did in the next `count` entries.
    fn advance(&mut self, count: usize, linked: &Linked, block: &mut Block, lane: usize) {
        for effect in self.left()[..count].iter().flat_map(|entry| &entry.effects) {
            let outbox = &mut block.outbox;
            let body = match effect {
                Effect::Set(setting) => {
                    // Under an edited pack the key may be gone or have another type.
                    let key = linked.key(setting.key).and_then(|key| linked.own_key(key));
                    let _ = key.ok().zip(setting.values()).map(|(key, values)| match (&key.list, setting.is_list) {
                        (None, false) => block.set(linked, key, lane, values[0]).is_ok(),
                        _ => block.set_list(linked, key, lane, &values).is_ok(),
                    });
                    continue;
                }
                Effect::Send { to, event, payload } => {
                    let payload = outbox.hold(input::values(payload));
                    MessageBody::Send { to: Agent::from_bits(*to), event: Event(*event), payload }
                }
                Effect::Spawn(recorded) => {
                    let (spawn, params) = recorded.parts();
                    outbox.hold_spawn(BehaviorId(recorded.behavior), &spawn, params.into_iter())
                }
                Effect::Despawn(agent) => MessageBody::Despawn(Agent::from_bits(*agent)),
            };
            outbox.messages.push(Message { from: self.agent, serial: block.serial[lane], body });
        }
        *self.used += count;
    }
}

impl Game for ReplayHost<'_> {
    fn sense(&mut self, senses: &mut Senses<'_>) {
        for row in senses.rows() {
            let mut cursor = self.cursor(senses.agent(row));
            let nearby = cursor.left().iter().take_while(|entry| matches!(entry.callback, Callback::Nearby)).count();
            let own = cursor.left().get(nearby).is_some_and(|entry| matches!(entry.callback, Callback::Thinks));
            cursor.advance(nearby + usize::from(own), senses.context.linked, senses.block, row.lane());
        }
        self.observer.sense(senses);
    }

    fn start(&mut self, batch: &mut Batch<'_>) {
        self.answer(Phase::Start, batch);
    }

    fn update(&mut self, batch: &mut Batch<'_>) {
        self.answer(Phase::Update, batch);
    }

    fn abort(&mut self, batch: &mut Batch<'_>) {
        self.answer(Phase::Abort, batch);
    }

    fn command(&mut self, batch: &mut Batch<'_>) {
        self.answer(Phase::Command, batch);
    }

    fn query(&mut self, batch: &mut Batch<'_>) {
        batch.rows().for_each(|row| self.reply(batch, row));
        self.observer.query(batch);
    }

    fn fault(&mut self, fault: &Fault<'_>) {
        self.observer.fault(fault);
    }

    fn trace(&mut self, event: &TraceEvent<'_>) {
        self.observer.trace(event);
    }

    fn spawned(&mut self, entity: Entity, agent: Result<Agent, Error>) {
        self.observer.spawned(entity, agent);
    }
}
