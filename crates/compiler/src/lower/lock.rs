//! `Uninterruptible`. While one runs, the nodes around it are *locked*, up to the nearest machine: they decide nothing anew.

use etho_format::{Bit, Logic};

use super::{emit::Emitter, layout::Layout};
use crate::ir::{Node, NodeKind};

impl Layout {
    /// Notes the running bits that lock a node, once its children are laid out.
    pub(super) fn note_locks(&mut self, node: &Node, running: Bit) {
        let below = node.children().into_iter().filter_map(|child| self.locks.get(&child.id));
        let locks = if matches!(node.kind, NodeKind::Uninterruptible(_)) {
            vec![running]
        } else {
            below.flatten().copied().collect()
        };
        if !locks.is_empty() && running != Bit::NONE && node.machine().is_none() {
            self.locks.insert(node.id, locks);
        }
    }
}

impl Emitter<'_> {
    /// Where a node is locked now. [`Bit::NONE`], at no cost, if it has no `Uninterruptible`.
    pub(super) fn is_locked(&mut self, node: &Node) -> Bit {
        let locks = self.layout.locks.get(&node.id).into_iter().flatten().copied();
        locks.reduce(|any, lock| self.logic(Logic::Or, any, lock)).unwrap_or(Bit::NONE)
    }

    /// Moves the lanes where a node is locked to a fresh set, or gives [`Bit::NONE`] if it never is.
    pub(super) fn split_locked(&mut self, node: &Node, lanes: Bit) -> Bit {
        match self.is_locked(node) {
            Bit::NONE => Bit::NONE,
            is_locked => self.split(lanes, is_locked),
        }
    }
}
