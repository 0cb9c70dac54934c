//! Bounds one tick of a machine. Its events, the steps after each and the loops in each step all have caps, but their
//! product is hours.
//!
//! Only what can multiply is counted, for each lane apart and in the source's terms, so neither an agent's neighbours
//! nor the optimiser show in the count.

use alloc::vec::Vec;

use etho_format::{Machine, limits};

use crate::store::Mask;

/// A settling is counted after each run of this many steps, so the usual short one costs nothing to count.
pub(super) const COUNTED_STEPS: u32 = 8;
/// A shared write, a broadcast or a `send .. to` holds memory until the tick is over, so it counts as this much.
pub(super) const MESSAGE_WORK: u32 = 1024;

/// The work that [`COUNTED_STEPS`] steps count as: each has a price of its own, and may look at any state and transition.
pub(super) fn steps_work(machine: &Machine) -> u32 {
    ((256 + machine.states.len() + machine.transitions.len()) as u32).saturating_mul(COUNTED_STEPS)
}

#[derive(Debug, Default)]
pub(super) struct WorkCounter {
    /// By lane. Empty until something is counted.
    work: Vec<u32>,
    /// The lanes that have passed the limit, if any have.
    pub spent: Option<Mask>,
}

impl WorkCounter {
    /// Starts the count of a machine's tick.
    #[inline]
    pub fn reset(&mut self) {
        self.work.clear();
        self.spent = None;
    }

    #[inline]
    pub fn add(&mut self, lane: usize, work: u32) {
        if lane >= self.work.len() {
            self.work.resize((lane + 1).next_multiple_of(64), 0);
        }
        self.work[lane] = self.work[lane].saturating_add(work);
        if self.work[lane] > limits::MACHINE_WORK {
            self.spent.get_or_insert(Mask::NONE).set(lane, true);
        }
    }
}
