//! The order in which due agents think when not all may: those that have waited longest first, so that none starves
//! whatever its priority, then by priority, then in order of spawning.
//!
//! Sorting a large crowd would take longer than its tick. So a heap holds each group of 64 lanes by its first turn, and
//! the group on top gives up all the lanes that come before the next group's first.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;

use fearless_simd::{Level, dispatch};

use crate::store::{Block, GROUPS, Troop, ones};
use crate::{Agent, IS_SMALL, order};

/// Waiting and priority in one number, and the serial. The least goes first.
type Turn = (i64, u64);

const LAST: Turn = (i64::MAX, u64::MAX);

/// The due lanes of one group that have not been let in.
#[derive(Clone, Copy, Debug)]
struct Waiting {
    troop: usize,
    block: usize,
    group: usize,
    lanes: u64,
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    groups: Vec<Waiting>,
    /// Positions in `groups`.
    heap: BinaryHeap<Reverse<(Turn, usize)>>,
    /// The troop and number of each block in which the last call to [`Queue::admit`] made agents due, in order.
    pub admitted: Vec<(usize, usize)>,
    /// After a tick, those that it put off.
    pub put_off: Vec<Agent>,
}

impl Queue {
    /// Takes all due agents out of their blocks.
    pub fn gather(&mut self, troops: &mut [Troop], level: Level) {
        let mut turns = core::mem::take(&mut self.heap).into_vec();
        turns.clear();
        self.groups.clear();
        for (troop, Troop { blocks, .. }) in troops.iter_mut().enumerate() {
            for (number, block) in blocks.iter_mut().enumerate() {
                for group in ones(block.due.used(block.width).into()) {
                    let lanes = core::mem::take(&mut block.due.0[group]);
                    turns.push(Reverse((Turns::of(block, group).first(level, lanes), self.groups.len())));
                    self.groups.push(Waiting { troop, block: number, group, lanes });
                }
            }
        }
        self.heap = turns.into();
    }

    /// Makes the next `count` agents due again.
    pub fn admit(&mut self, troops: &mut [Troop], level: Level, mut count: usize) {
        self.admitted.clear();
        while count > 0
            && let Some(Reverse((_, position))) = self.heap.pop()
        {
            let waiting = &mut self.groups[position];
            let block = &mut troops[waiting.troop].blocks[waiting.block];
            let turns = Turns::of(block, waiting.group);
            let mut lanes = waiting.lanes & turns.up_to(level, self.heap.peek().map_or(LAST, |next| next.0.0));
            if lanes.count_ones() as usize > count {
                lanes = turns.earliest(lanes, count);
            }
            if lanes != waiting.lanes {
                self.heap.push(Reverse((turns.first(level, waiting.lanes & !lanes), position)));
            }
            waiting.admit(block, lanes);
            count -= lanes.count_ones() as usize;
            self.admitted.push((waiting.troop, waiting.block));
        }
        order::sort(&mut self.admitted);
        self.admitted.dedup();
    }

    /// Makes these agents due again, whatever their turns.
    pub fn admit_those(&mut self, troops: &mut [Troop], is_admitted: impl Fn(Agent) -> bool) {
        for waiting in &mut self.groups {
            let troop = &mut troops[waiting.troop];
            let agent = |bit| troop.agent(waiting.block, waiting.group * 64 + bit);
            let lanes = ones(waiting.lanes).filter(|&bit| is_admitted(agent(bit))).map(|bit| 1 << bit).sum();
            waiting.admit(&mut troop.blocks[waiting.block], lanes);
        }
    }

    /// Has those that were not let in wait a tick longer, and returns how many they are.
    pub fn put_off_the_rest(&mut self, troops: &mut [Troop]) -> usize {
        self.put_off.clear();
        for &Waiting { troop, block, group, lanes } in self.groups.iter().filter(|waiting| waiting.lanes != 0) {
            let (id, first) = (troops[troop].linked.id, (block * GROUPS + group) * 64);
            let block = &mut troops[troop].blocks[block];
            let generations = &block.generation.as_chunks::<64>().0[group];
            let agent = |bit: usize| Agent::new(id, first + bit, generations[bit]);
            let waited = block.schedule.waited.group_mut(group);
            if lanes == u64::MAX {
                self.put_off.extend((0..64).map(agent));
                waited.iter_mut().for_each(|ticks| *ticks = ticks.saturating_add(1));
            } else {
                self.put_off.extend(ones(lanes).map(agent));
                ones(lanes).for_each(|bit| waited[bit] = waited[bit].saturating_add(1));
            }
            block.schedule.has_waited = true;
        }
        self.put_off.len()
    }
}

impl Waiting {
    fn admit(&mut self, block: &mut Block, lanes: u64) {
        self.lanes &= !lanes;
        block.due.0[self.group] |= lanes;
        if block.schedule.has_waited {
            ones(lanes).for_each(|bit| block.schedule.waited.set(self.group * 64 + bit, 0));
        }
    }
}

/// The columns that the turns of one group follow from.
struct Turns<'a> {
    waited: &'a [u32; 64],
    priority: &'a [i8; 64],
    serial: &'a [u64; 64],
}

impl<'a> Turns<'a> {
    fn of(block: &'a Block, group: usize) -> Self {
        Self {
            waited: block.schedule.waited.0.as_chunks().0.get(group).unwrap_or(&[0; 64]),
            priority: block.schedule.priority.0.as_chunks().0.get(group).unwrap_or(&[0; 64]),
            serial: &block.serial.as_chunks().0[group],
        }
    }

    #[inline(always)]
    fn at(&self, bit: usize) -> Turn {
        (-(i64::from(self.waited[bit]) << 8) - i64::from(self.priority[bit]), self.serial[bit])
    }

    /// The first turn of some lanes.
    fn first(&self, level: Level, lanes: u64) -> Turn {
        dispatch!(level, _simd => {
            let (mut urgency, mut serial) = LAST;
            for bit in 0..64 {
                let turn = self.at(bit);
                urgency = urgency.min(if lanes & 1 << bit != 0 { turn.0 } else { LAST.0 });
            }
            for bit in 0..64 {
                let turn = self.at(bit);
                serial = serial.min(turn.1 | u64::from((lanes & 1 << bit == 0) | (turn.0 != urgency)).wrapping_neg());
            }
            (urgency, serial)
        })
    }

    /// The lanes whose turn is no later than `last`.
    fn up_to(&self, level: Level, last: Turn) -> u64 {
        dispatch!(level, _simd => {
            let mut lanes = 0;
            for bit in 0..64 {
                let turn = self.at(bit);
                lanes |= u64::from((turn.0 < last.0) | (turn.0 == last.0) & (turn.1 <= last.1)) << bit;
            }
            lanes
        })
    }

    /// The first `count` of more lanes than that.
    fn earliest(&self, lanes: u64, count: usize) -> u64 {
        let mut bits = [0; 64];
        bits.iter_mut().zip(ones(lanes)).for_each(|(place, bit)| *place = bit);
        let bits = &mut bits[..lanes.count_ones() as usize];
        let turn = |&bit: &usize| (self.at(bit), bit);
        if IS_SMALL {
            order::sort_by_key(bits, turn);
        } else {
            bits.select_nth_unstable_by_key(count, turn);
        }
        bits[..count].iter().map(|bit| 1 << bit).sum()
    }
}
