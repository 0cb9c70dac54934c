//! Snapshots, in slots that `lib/snapshot.ts` gives out.

use alloc::vec::Vec;
use core::cell::RefCell;

use etho_runtime::Snapshot;

use super::{try_with_crowd, with_crowd};
use crate::global::Global;

static SLOTS: Global<RefCell<Vec<Snapshot>>> = Global(RefCell::new(Vec::new()));

#[unsafe(no_mangle)]
extern "C" fn snapshot(slot: usize) {
    with_crowd(|crowd| {
        let mut slots = SLOTS.borrow_mut();
        while slots.len() <= slot {
            slots.push(Snapshot::new());
        }
        crowd.snapshot_into(&mut slots[slot]);
    });
}

#[unsafe(no_mangle)]
extern "C" fn restore(slot: usize) {
    try_with_crowd(|crowd| crowd.restore(&SLOTS.borrow()[slot]));
}
