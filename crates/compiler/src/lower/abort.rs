//! The abort code of every node: inner before outer and later before earlier, so that a node, and any run of its
//! children, is one stretch of code. It acts on the given lanes where the node runs, and leaves the others alone.

use etho_format::{Bit, Op, ProbeKind};

use super::emit::Emitter;
use crate::ir::{Category, Node, NodeKind};

impl Emitter<'_> {
    pub(super) fn abort(&mut self, node: &Node) {
        let outer = (self.span, self.probing.node);
        (self.span, self.probing.node) = (node.span, node.id);
        let layout = self.layout.node(node);
        let range = self.range(|this| {
            let end = this.draft.label();
            // A node that never runs has nothing to abort, but its children's code may be needed by its own tick.
            let is_leaf = matches!(node.kind.facts().category, Category::Action | Category::Leaf);
            if layout.has_own_bit && !is_leaf {
                this.op(Op::Skip { lanes: Bit::GIVEN, when: layout.running, target: end });
            }
            let aborted = this.those(Bit::GIVEN, layout.running);
            this.abort_kind(node, aborted);
            if layout.running != Bit::NONE {
                let inner = std::mem::replace(&mut this.span, node.span);
                this.probe(ProbeKind::Aborted, aborted, [node.id, 0, 0], None);
                this.span = inner;
            }
            if layout.has_own_bit && !matches!(node.kind, NodeKind::Action(..)) {
                this.remove(layout.running, Bit::GIVEN);
            }
            this.place(end);
        });
        self.draft.program.aborts[layout.part as usize] = range;
        (self.span, self.probing.node) = outer;
    }
}
