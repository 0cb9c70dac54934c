//! The abort code of every node: inner before outer and later before earlier, so that a node, and any run of its
//! children, is one stretch of code. It acts on the given lanes where the node runs, and leaves the others alone.

use etho_format::{Bit, Op, ProbeKind};

use super::emit::Emitter;
use crate::ir::{Node, NodeKind};

impl Emitter<'_> {
    pub(super) fn abort(&mut self, node: &Node) {
        let outer = (self.span, self.probing.node);
        (self.span, self.probing.node) = (node.span, node.id);
        let layout = self.layout.node(node);
        let range = self.range(|this| {
            let end = this.draft.label();
            // A node that never runs has nothing to abort, but its children's code may be needed by its own tick.
            let is_leaf = matches!(node.kind, NodeKind::Action(..) | NodeKind::Wait(_) | NodeKind::Idle);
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

    fn abort_kind(&mut self, node: &Node, aborted: Bit) {
        let layout = self.layout.node(node);
        match &node.kind {
            NodeKind::Machine(machine) => return self.abort_machine(node, machine),
            NodeKind::Utility(utility) => return self.abort_utility(utility),
            NodeKind::Planner(planner) => return self.abort_planner(node, planner),
            _ => node.children().into_iter().rev().for_each(|child| self.abort(child)),
        }
        match &node.kind {
            _ if layout.running == Bit::NONE => {}
            NodeKind::Action(action, args) => {
                let site = self.action_site(layout, *action, args);
                self.op(Op::Abort { site, state: layout.running });
            }
            NodeKind::Scope { exit, .. } => self.if_any(aborted, |this| this.statements(exit, aborted)),
            NodeKind::Cooldown { seconds, key, .. } => {
                self.arm(self.cooldown_timer(layout.part, key.as_ref()), aborted, seconds);
            }
            NodeKind::Claim { token, .. } => {
                let using = Bit(self.cell(layout.part, "using"));
                self.with(aborted, using, |this, lanes| this.release(using, *token, lanes));
            }
            _ => {}
        }
    }
}
