//! Ticks that stop early: by a count of thinks, or by the game's own deadline.

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::{Crowd, Tick, locate_in};
use crate::game::Host;
use crate::live::Input;
use crate::store::{LANES, Mask};
use crate::{Agent, Game};

/// How many agents think between two looks at the game's deadline.
const SLICE: usize = 256;

/// An agent that is due. They sort in the order in which they think: those that have waited longest go first, so
/// none starves whatever its priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    waited: Reverse<u32>,
    priority: Reverse<i8>,
    serial: u64,
    agent: Agent,
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    /// After a tick, those that it put off.
    turns: Vec<Turn>,
}

impl Crowd {
    /// Lets at most this many agents think in each tick; `None` lifts the limit. It is counted in work, so results
    /// stay the same on every machine.
    ///
    /// Agents that miss a tick go first in the next: those that have waited longest, then by
    /// [priority](Crowd::set_priority), then in order of spawning.
    pub fn set_budget(&mut self, thinks: Option<usize>) {
        self.record(|_| Input::Budget(thinks.map(|thinks| thinks as u64)));
        self.budget = thinks;
    }

    /// A [`tick`](Crowd::tick) that asks `is_out_of_time` after every 256 thinks, and puts off the other agents once it
    /// says yes. Their order is that of [`Crowd::set_budget`], which applies too.
    pub fn tick_until(&mut self, now: u64, game: &mut dyn Game, is_out_of_time: &mut dyn FnMut() -> bool) -> Tick {
        let mut host = Host::new(game);
        let due = self.begin_tick(now, &mut host);
        self.queue_due();
        self.queue.turns.sort_unstable();
        let (allowed, mut thinks) = (due.min(self.budget.unwrap_or(usize::MAX)), 0);
        while thinks < allowed && (thinks == 0 || host.caught.guard(&mut *is_out_of_time) == Some(false)) {
            let end = allowed.min(thinks + SLICE);
            self.admit(thinks..end);
            self.think_due(&mut host);
            thinks = end;
        }
        let tick = self.put_off_from(thinks);
        self.end_tick(&mut host);
        host.caught.resume();
        tick
    }

    /// A tick that puts off exactly these agents, as a recorded one did. It serves replays and is not a stable call.
    #[doc(hidden)]
    pub fn tick_without(&mut self, now: u64, game: &mut dyn Game, is_put_off: &dyn Fn(Agent) -> bool) -> Tick {
        let mut host = Host::new(game);
        self.begin_tick(now, &mut host);
        self.queue_due();
        self.queue.turns.sort_unstable_by_key(|turn| is_put_off(turn.agent));
        let thinks = self.queue.turns.partition_point(|turn| !is_put_off(turn.agent));
        self.admit(0..thinks);
        let tick = self.put_off_from(thinks);
        self.think_due(&mut host);
        self.end_tick(&mut host);
        host.caught.resume();
        tick
    }

    /// The agents that the last tick put off.
    pub fn put_off(&self) -> impl ExactSizeIterator<Item = Agent> {
        self.queue.turns.iter().map(|turn| turn.agent)
    }

    pub(crate) fn forget_put_off(&mut self) {
        self.queue.turns.clear();
    }

    /// Leaves only as many due as the budget allows.
    #[inline]
    pub(super) fn apply_budget(&mut self, due: usize) -> Tick {
        let allowed = due.min(self.budget.unwrap_or(usize::MAX));
        if allowed == due {
            self.queue.turns.clear();
            for block in self.troops.iter_mut().flat_map(|troop| &mut troop.blocks) {
                if block.schedule.has_waited {
                    block.due.lanes().for_each(|lane| block.schedule.waited.set(lane, 0));
                    block.schedule.has_waited = block.schedule.waited.0.iter().any(|&ticks| ticks > 0);
                }
            }
            return Tick { thinks: due, put_off: 0 };
        }
        self.queue_due();
        self.queue.turns.select_nth_unstable(allowed);
        self.admit(0..allowed);
        self.put_off_from(allowed)
    }

    /// Moves all due agents from their blocks to the queue.
    fn queue_due(&mut self) {
        self.queue.turns.clear();
        for troop in &mut self.troops {
            for (number, block) in troop.blocks.iter_mut().enumerate() {
                let (due, schedule) = (core::mem::replace(&mut block.due, Mask::NONE), &block.schedule);
                self.queue.turns.extend(due.lanes().map(|lane| Turn {
                    waited: Reverse(schedule.waited.get(lane)),
                    priority: Reverse(schedule.priority.get(lane)),
                    serial: block.serial[lane],
                    agent: Agent::new(troop.linked.id, number * LANES + lane, block.generation[lane]),
                }));
            }
        }
    }

    /// Makes some of the queue due again.
    fn admit(&mut self, turns: core::ops::Range<usize>) {
        for turn in &self.queue.turns[turns] {
            if let Ok((_, block, lane)) = locate_in(&mut self.troops, turn.agent) {
                block.due.set(lane, true);
                block.schedule.waited.set(lane, 0);
            }
        }
    }

    fn put_off_from(&mut self, thinks: usize) -> Tick {
        self.queue.turns.drain(..thinks);
        for turn in &self.queue.turns {
            if let Ok((_, block, lane)) = locate_in(&mut self.troops, turn.agent) {
                block.schedule.waited.set(lane, turn.waited.0.saturating_add(1));
                block.schedule.has_waited = true;
            }
        }
        Tick { thinks, put_off: self.queue.turns.len() }
    }
}
