//! The tick code of a node: the frame that all share, and the leaves.

use etho_format::{Bit, Op, ProbeKind};

use super::{emit::Emitter, layout::NodeLayout, truth::Truth};
use crate::ir::{Answers, Expr, Node, NodeKind};

/// The sets to which a node adds its lanes, by their answer. [`Bit::TRASH`] stands for an answer that nobody needs.
///
/// `success` or `failure` may be the very set that the lanes came in, which then keeps just those lanes. That is how
/// lanes flow through a sequence without being copied. Otherwise that set holds anything afterwards.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exits {
    pub success: Bit,
    pub failure: Bit,
    pub running: Bit,
}

impl Exits {
    pub fn inverted_if(self, invert: bool) -> Self {
        if invert { Self { success: self.failure, failure: self.success, ..self } } else { self }
    }

    fn include(self, lanes: Bit) -> bool {
        self.success == lanes || self.failure == lanes
    }
}

impl Emitter<'_> {
    pub(super) fn think(&mut self, root: &Node) {
        self.span = root.span;
        self.compute_common_values();
        self.sample_held();
        let lanes = self.copy(Bit::THINKING);
        self.tick(root, lanes, Exits { success: Bit::SUCCEEDED, failure: Bit::FAILED, running: Bit::TRASH });
    }

    pub(super) fn tick(&mut self, node: &Node, lanes: Bit, exits: Exits) {
        let outer = (self.span, self.probing.node);
        (self.span, self.probing.node) = (node.span, node.id);
        if self.is_optimised() {
            self.tick_and_note_running(node, lanes, exits);
        } else {
            let (lanes, at) = (self.detach(lanes, exits), [node.id, 0, 0]);
            let seen = Exits { success: self.none(), failure: self.none(), running: self.none() };
            self.probe(ProbeKind::Ticked, lanes, at, None);
            self.tick_and_note_running(node, lanes, seen);
            self.span = node.span;
            for (what, lanes, exit) in [
                (ProbeKind::Succeeded, seen.success, exits.success),
                (ProbeKind::Failed, seen.failure, exits.failure),
                (ProbeKind::Running, seen.running, exits.running),
            ] {
                self.probe(what, lanes, at, None);
                self.add(exit, lanes);
            }
        }
        (self.span, self.probing.node) = outer;
    }

    /// Keeps a node's own running bit. It changes only after the tick, during which it tells who is resuming.
    fn tick_and_note_running(&mut self, node: &Node, lanes: Bit, exits: Exits) {
        let layout = self.layout.node(node);
        self.restore_node(node, lanes);
        if !layout.has_own_bit || matches!(node.kind, NodeKind::Action(..) | NodeKind::Machine(_)) {
            return self.tick_kind(node, layout, lanes, exits);
        }
        let entered = if node.id == 0 { Bit::THINKING } else { self.copy(lanes) };
        let running = self.none();
        self.tick_kind(node, layout, lanes, Exits { running, ..exits });
        self.assign(layout.running, entered, running);
        self.add(exits.running, running);
    }

    pub(super) fn wait_until(&mut self, layout: NodeLayout, when: &Expr, lanes: Bit, exits: Exits) {
        let holds = self.truth(when, lanes);
        self.keep(lanes, holds.negated(), exits.success);
        self.commit(lanes, layout.running);
        self.add(exits.running, lanes);
    }

    /// The lanes, in a set that is none of the exits.
    pub(super) fn detach(&mut self, lanes: Bit, exits: Exits) -> Bit {
        if exits.include(lanes) { self.split(lanes, Bit::ALL) } else { lanes }
    }

    /// Ends a node with Success where `holds`, and Failure elsewhere.
    pub(super) fn sort(&mut self, lanes: Bit, holds: Truth, exits: Exits) {
        match (exits.success == lanes, exits.failure == lanes) {
            (true, true) => {}
            (true, false) => self.keep(lanes, holds, exits.failure),
            (false, true) => self.keep(lanes, holds.negated(), exits.success),
            (false, false) => {
                self.add_where(exits.success, lanes, holds);
                self.add_where(exits.failure, lanes, holds.negated());
            }
        }
    }

    /// Sends the lanes where `holds` is false to `exit`, and returns a set of the others that is not `exit`.
    pub(super) fn gate(&mut self, lanes: Bit, holds: Truth, exit: Bit) -> Bit {
        if exit == lanes {
            return self.split(lanes, holds);
        }
        self.keep(lanes, holds, exit);
        lanes
    }

    /// Ticks a node and returns fresh sets of the lanes where it succeeded and where it failed.
    pub(super) fn tick_to_ends(&mut self, node: &Node, lanes: Bit, running: Bit) -> (Bit, Bit) {
        let possible = self.layout.node(node).outcomes.possible;
        let [success, failure] = [Answers::SUCCESS, Answers::FAILURE].map(|end| possible.has(end).then(|| self.none()));
        let exits = Exits { success: success.unwrap_or(Bit::TRASH), failure: failure.unwrap_or(Bit::TRASH), running };
        self.if_any(lanes, |this| this.tick(node, lanes, exits));
        (success.unwrap_or(Bit::NONE), failure.unwrap_or(Bit::NONE))
    }

    pub(super) fn action(&mut self, layout: NodeLayout, action: u32, args: &[Expr], lanes: Bit, exits: Exits) {
        self.commit(lanes, layout.running);
        let (site, args) = (self.action_site(layout, action, args), self.arguments(args, lanes));
        let Exits { success, failure, running } = exits;
        self.op(Op::Act { lanes, site, state: layout.running, commit: 0, success, failure, running, args });
    }

    pub(super) fn action_site(&mut self, layout: NodeLayout, action: u32, args: &[Expr]) -> u32 {
        let track = self.layout.part(layout.part).action.map_or(0, |(_, track)| track);
        self.call_site(action, track, args)
    }

    pub(super) fn wait(&mut self, layout: NodeLayout, seconds: &Expr, lanes: Bit, exits: Exits) {
        let deadline = self.cell(layout.part, "deadline");
        self.with(lanes, Truth::not(layout.running), |this, starting| {
            this.commit(starting, Bit::NONE);
            if let Some(pause) = this.layout.pauses.get(&layout.part) {
                this.remove(starting, pause.mark);
            }
            this.set_deadline(deadline, starting, seconds);
        });
        let reached = self.reached(deadline, lanes);
        self.keep(lanes, reached, exits.running);
        self.add_where(Bit::WAKE, lanes, layout.running);
        self.add(exits.success, lanes);
    }
}
