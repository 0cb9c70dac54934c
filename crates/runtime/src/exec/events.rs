//! The events of one think: those being delivered, and those that a machine raises.

use alloc::vec::Vec;

use etho_format::{Bit, Delivery, Word, limits};

use super::Exec;
use crate::live::FixesMet;
use crate::store::{LANES, Mask, MessageBody};
use crate::{Entity, Event, Fix};

/// `got` looks through this many delivered events. For more, the think first notes which declared events are there.
const SCANNED_EVENTS: usize = 16;
/// How many raised events could wait before [`Fix::RaisedEvents`].
const FORMER_RAISED_EVENTS: u32 = 64;

/// Where one lane's events are in the pool.
#[derive(Clone, Copy, Debug, Default)]
struct LaneEvents {
    /// Those being delivered lie side by side. If they are more than [`SCANNED_EVENTS`], a bit for each declared event
    /// follows them.
    first_delivered: usize,
    delivered: usize,
    /// Raised ones are linked: the word before each is the position of the next.
    first_raised: usize,
    last_raised: usize,
    raised: u32,
    current: usize,
}

#[derive(Debug, Default)]
pub(super) struct Events {
    /// Each event is its index and its payload, padded to `words` words.
    pool: Vec<u32>,
    words: usize,
    /// Where the delivered events end.
    delivered_end: usize,
    lanes: Vec<LaneEvents>,
    pub delivered: Mask,
    pub raised: Mask,
    /// The lanes that have raised too many.
    pub overflowed: Mask,
    /// The machine that is taking transitions. Events raised to any other are dropped.
    pub machine: Option<u32>,
}

impl Events {
    fn prepare(&mut self, event_words: usize) {
        // A `done.state` event takes a word even where none is declared.
        self.words = event_words.max(1);
        self.lanes.resize(LANES, LaneEvents::default());
    }

    pub fn forget_delivered(&mut self) {
        self.pool.clear();
        (self.delivered_end, self.delivered) = (0, Mask::NONE);
    }

    /// A word of the event that a machine is handling.
    #[inline]
    pub fn current(&self, lane: usize, word: u32) -> Option<u32> {
        let first = self.lanes.get(lane).filter(|_| (word as usize) < self.words)?.current;
        self.pool.get(first + word as usize).copied()
    }

    /// Makes each lane's delivered event number `round` its current one, and returns the lanes that have one.
    pub fn take_delivered(&mut self, lanes: Mask, round: usize) -> Mask {
        let mut having = Mask::NONE;
        for lane in (lanes & self.delivered).lanes() {
            let own = &mut self.lanes[lane];
            own.current = own.first_delivered + round * self.words;
            having.set(lane, round < own.delivered);
        }
        having
    }

    /// Makes each lane's oldest raised event its current one.
    pub fn take_raised(&mut self, lanes: Mask) {
        for lane in (lanes & self.raised).lanes() {
            let own = &mut self.lanes[lane];
            own.current = own.first_raised;
            own.first_raised = self.pool[own.current - 1] as usize;
            own.raised -= 1;
            self.raised.set(lane, own.raised > 0);
        }
    }

    /// Adds a raised event and returns the zeroed room for its payload, unless too many wait.
    pub fn raise(&mut self, event_words: usize, lane: usize, event: u32, fixes: &mut FixesMet) -> Option<&mut [u32]> {
        self.prepare(event_words);
        let (own, position) = (&mut self.lanes[lane], self.pool.len() + 1);
        if !self.raised.has(lane) {
            (own.raised, own.first_raised) = (0, position);
        } else if own.raised < limits::RAISED_EVENTS {
            self.pool[own.last_raised - 1] = position as u32;
        } else {
            self.overflowed.set(lane, true);
            return None;
        }
        (own.raised, own.last_raised) = (own.raised + 1, position);
        if own.raised > FORMER_RAISED_EVENTS {
            fixes.note(Fix::RaisedEvents, lane);
        }
        self.raised.set(lane, true);
        self.pool.resize(position + self.words, 0);
        self.pool[position] = event;
        Some(&mut self.pool[position + 1..])
    }

    pub fn drop_raised(&mut self, lanes: Mask) {
        self.raised -= lanes;
        self.overflowed -= lanes;
        if !self.raised.any() {
            self.pool.truncate(self.delivered_end);
        }
    }
}

impl Exec<'_, '_> {
    /// Moves the waiting events out of the lanes' queues, which leaves those free for what this think sends.
    pub(super) fn deliver(&mut self, lanes: &Mask) {
        let (linked, events) = (self.context.linked, &mut self.scratch.events);
        events.prepare(linked.event_words);
        events.delivered = *lanes & self.block.has_events;
        for lane in events.delivered.lanes() {
            let own = &mut events.lanes[lane];
            (own.first_delivered, own.delivered) = (events.pool.len(), self.block.queued.get(lane) as usize);
            let waiting = self.block.waiting(linked, lane);
            events.pool.extend_from_slice(waiting);
            if own.delivered > SCANNED_EVENTS {
                let bits = events.pool.len();
                events.pool.resize(bits + linked.schema().events.len().div_ceil(32), 0);
                for &event in waiting.iter().step_by(events.words) {
                    events.pool[bits + event as usize / 32] |= 1 << (event % 32);
                }
            }
            if waiting.len() > linked.queue_words {
                self.block.fixes.note(Fix::SurplusEvents, lane);
            }
            self.block.clear_queue(lane);
        }
        events.delivered_end = events.pool.len();
        self.block.has_events -= *lanes;
    }

    pub(super) fn got(&self, lanes: Bit, event: u32) -> Mask {
        let mut got = Mask::NONE;
        for lane in (self.lanes(lanes) & self.scratch.events.delivered).lanes() {
            got.set(lane, self.has_got(lane, event));
        }
        got
    }

    pub fn has_got(&self, lane: usize, event: u32) -> bool {
        let events = &self.scratch.events;
        events.delivered.has(lane) && {
            let LaneEvents { first_delivered, delivered, .. } = events.lanes[lane];
            if delivered > SCANNED_EVENTS {
                let bits = events.pool.get(first_delivered + delivered * events.words + event as usize / 32);
                return bits.is_some_and(|bits| bits >> (event % 32) & 1 != 0);
            }
            (0..delivered).any(|round| events.pool[first_delivered + round * events.words] == event)
        }
    }

    pub(super) fn post(&mut self, how: Delivery, lanes: Bit, event: u32, args: &[Word], position: u32) {
        let (linked, mut refused) = (self.context.linked, Mask::NONE);
        let mut payload = core::mem::take(&mut self.scratch.payload);
        for lane in self.lanes(lanes).lanes() {
            payload.clear();
            payload.extend(args.iter().map(|&word| self.read(word, lane)));
            let room = match how {
                Delivery::Send => {
                    let room = self.block.enqueue(linked, lane, event);
                    refused.set(lane, room.is_none());
                    room
                }
                Delivery::Raise(machine) if self.scratch.events.machine == Some(machine) => {
                    self.scratch.events.raise(linked.event_words, lane, event, &mut self.block.fixes)
                }
                Delivery::Raise(_) => None,
                Delivery::Broadcast => {
                    self.broadcast(lane, event as usize, &payload);
                    None
                }
            };
            room.into_iter().for_each(|room| room[..payload.len()].copy_from_slice(&payload));
        }
        self.scratch.payload = payload;
        if refused.any() {
            let (number, position) = (linked.event_numbers[event as usize], self.source_of(position));
            refused.lanes().for_each(|lane| self.context.refuse_event(self.block, lane, number, position, self.host));
        }
    }

    pub(super) fn post_to(&mut self, lanes: Bit, event: u32, args: &[Word], [low, high]: [Word; 2]) {
        let (linked, mut words) = (self.context.linked, core::mem::take(&mut self.scratch.payload));
        let (params, event) =
            (&linked.schema().events[event as usize].params, Event(linked.event_numbers[event as usize]));
        for lane in self.lanes(lanes).lanes() {
            let to = self.entity(low, high, lane);
            if to != Entity::NONE {
                words.clear();
                words.extend(args.iter().map(|&word| self.read(word, lane)));
                let payload = self.block.outbox.hold(linked.values(params, &words));
                self.queue_message(lane, MessageBody::SendTo { to, event, payload });
            }
        }
        self.scratch.payload = words;
    }

    /// The payload travels as values, since the members may be of other behaviors.
    fn broadcast(&mut self, lane: usize, event: usize, payload: &[u32]) {
        if self.block.squad.get(lane).0 != 0 {
            let linked = self.context.linked;
            let payload = self.block.outbox.hold(linked.values(&linked.schema().events[event].params, payload));
            self.queue_for_squad(lane, MessageBody::Broadcast { event: Event(linked.event_numbers[event]), payload });
        }
    }
}
