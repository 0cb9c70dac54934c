//! Sequences and selectors, plain and reactive, and `If`. A selector is lowered as a
//! sequence with Success and Failure swapped, both for its children and for itself.

use etho_format::{Bit, Op, Range};

use super::emit::Emitter;
use super::layout::NodeLayout;
use super::node::Exits;
use super::truth::Truth;
use crate::ir::{Answers, Expr, Node, NodeKind};

impl Emitter<'_> {
    /// `Sequence` or `Selector`.
    pub(super) fn resuming(&mut self, children: &[Node], is_selector: bool, mut lanes: Bit, exits: Exits) {
        let exits = exits.inverted_if(is_selector);
        let running: Vec<Bit> = children.iter().map(|child| self.is_at(child)).collect();
        let mut entered = Bit::NONE;
        if running.iter().skip(1).any(|&bit| bit != Bit::NONE) {
            entered = self.copy(lanes);
            running.iter().skip(1).for_each(|&bit| self.remove(lanes, bit));
        }
        let commits = if is_selector { vec![false; children.len()] } else { committing_statements(children) };
        for (index, child) in children.iter().enumerate() {
            if index > 0 {
                self.add_where(lanes, entered, running[index]);
            }
            if commits[index] {
                self.commit(lanes, Bit::NONE);
            }
            let is_last = index + 1 == children.len();
            match self.check_in(child).filter(|_| !is_last) {
                // Lanes that resume further on join the flow later, so its set must be written on every path.
                Some(expr) => {
                    let holds = self.truth_of_check(child, expr, lanes).negated_if(is_selector);
                    lanes = self.gate(lanes, holds, exits.failure);
                }
                None => lanes = self.step(child, is_selector, is_last, lanes, exits),
            }
        }
        if children.is_empty() {
            self.pass(lanes, exits);
        }
    }

    /// `ReactiveSequence` or `ReactiveSelector`.
    pub(super) fn reactive(
        &mut self,
        layout: NodeLayout,
        children: &[Node],
        is_selector: bool,
        mut lanes: Bit,
        exits: Exits,
    ) {
        let (exits, outer, end) = (exits.inverted_if(is_selector), self.commit, self.draft.label());
        let goes_on = if is_selector { Answers::FAILURE } else { Answers::SUCCESS };
        let last_runner = children.iter().rposition(|child| self.layout.node(child).running != Bit::NONE);
        // Lanes where a child is locked go straight to it.
        let locked: Vec<Bit> = children.iter().map(|child| self.split_locked(child, lanes)).collect();
        let last_locked = locked.iter().rposition(|&lanes| lanes != Bit::NONE).unwrap_or(0);
        for (index, child) in children.iter().enumerate() {
            self.add(lanes, locked[index]);
            if index > 0 && index >= last_locked {
                self.op(Op::Skip { lanes, when: Bit::ALL, target: end });
            }
            let is_last = index + 1 == children.len();
            let later = last_runner.filter(|&last| last > index).map(|last| self.aborts(&children[index + 1..=last]));
            if let Some(expr) = self.check_in(child).filter(|_| !is_last) {
                let holds = self.truth_of_check(child, expr, lanes).negated_if(is_selector);
                later.into_iter().for_each(|later| self.run(later, lanes, holds.negated(), layout.running));
                lanes = self.gate(lanes, holds, exits.failure);
                continue;
            }
            self.commit = later.map(|later| self.link(later, layout.running, outer)).or(outer);
            let stops_quietly = self.layout.node(child).outcomes.uncommitted.without(goes_on) != Answers::NONE;
            match later.filter(|_| stops_quietly) {
                Some(later) => {
                    let entered = self.copy(lanes);
                    lanes = self.step(child, is_selector, false, lanes, exits);
                    self.run(later, entered, Truth::not(lanes), layout.running);
                }
                None => lanes = self.step(child, is_selector, is_last, lanes, exits),
            }
        }
        if children.is_empty() {
            self.pass(lanes, exits);
        }
        self.place(end);
        self.commit = outer;
    }

    /// Ticks one child of a sequence, and returns the set of the lanes that go on to the next.
    fn step(&mut self, child: &Node, is_selector: bool, is_last: bool, lanes: Bit, exits: Exits) -> Bit {
        let lanes = if !is_last && exits.failure == lanes { self.split(lanes, Bit::ALL) } else { lanes };
        let success = if is_last { exits.success } else { lanes };
        self.if_any(lanes, |this| this.tick(child, lanes, Exits { success, ..exits }.inverted_if(is_selector)));
        lanes
    }

    fn pass(&mut self, lanes: Bit, exits: Exits) {
        let lanes = self.detach(lanes, exits);
        self.add(exits.success, lanes);
    }

    /// The expression of a child that is a check, where it can be tested in its parent's code.
    fn check_in<'n>(&self, child: &'n Node) -> Option<&'n Expr> {
        let NodeKind::Check(expr) = &child.looked_through().kind else { return None };
        self.is_optimised().then_some(expr)
    }

    fn truth_of_check(&mut self, child: &Node, expr: &Expr, lanes: Bit) -> Truth {
        self.span = child.span;
        self.settled_truth(expr, lanes)
    }

    /// The code that aborts these siblings, the last first.
    pub(super) fn aborts(&self, siblings: &[Node]) -> Range {
        let of = |node: &Node| self.draft.program.aborts[self.layout.node(node).part as usize];
        let ends = siblings.last().zip(siblings.first());
        ends.map_or(Range::default(), |(last, first)| Range { start: of(last).start, end: of(first).end })
    }

    /// Aborts a node in the `lanes` where `when` holds.
    pub(super) fn abort_where(&mut self, node: &Node, lanes: Bit, when: impl Into<Truth>) {
        self.run(self.aborts(std::slice::from_ref(node)), lanes, when, self.layout.node(node).running);
    }

    /// `If`.
    pub(super) fn branch(&mut self, when: &Expr, then: &Node, otherwise: Option<&Node>, lanes: Bit, exits: Exits) {
        let places = [Some(then), otherwise].map(|node| node.map_or(Bit::NONE, |node| self.is_at(node)));
        let [first, second] = places.map(|is_here| self.split(lanes, is_here));
        self.if_any(lanes, |this| {
            let holds = this.truth(when, lanes);
            this.add_where(first, lanes, holds);
            this.add_where(second, lanes, holds.negated());
        });
        self.if_any(first, |this| this.tick(then, first, exits));
        match otherwise {
            Some(otherwise) => self.if_any(second, |this| this.tick(otherwise, second, exits)),
            None => self.add(exits.success, second),
        }
    }
}

/// For each child of a `Sequence`: whether it is the first of some statements that lead up to a node that commits.
fn committing_statements(children: &[Node]) -> Vec<bool> {
    let mut commits = vec![false; children.len()];
    let mut first_statement = None;
    for (index, child) in children.iter().enumerate() {
        let kind = &child.looked_through().kind;
        if matches!(kind, NodeKind::Statement(_)) {
            first_statement = first_statement.or(Some(index));
        } else if let Some(first) = first_statement.take() {
            commits[first] = kind.facts().commits;
        }
    }
    commits
}
