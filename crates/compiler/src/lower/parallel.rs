//! The nodes that run several children at once.

use etho_format::{Binary, Bit, Logic, Word};

use super::{emit::Emitter, layout::NodeLayout, node::Exits, truth::Truth};
use crate::ir::{Expr, Node};

impl Emitter<'_> {
    pub(super) fn parallel(&mut self, layout: NodeLayout, children: &[Node], lanes: Bit, exits: Exits) {
        self.side_by_side(layout, children, lanes, exits, exits.success, &|_, _, failed| (Bit::NONE, failed));
    }

    pub(super) fn race(&mut self, layout: NodeLayout, children: &[Node], lanes: Bit, exits: Exits) {
        self.side_by_side(layout, children, lanes, exits, exits.success, &|_, succeeded, failed| (succeeded, failed));
    }

    pub(super) fn quorum(&mut self, layout: NodeLayout, need: &Expr, children: &[Node], lanes: Bit, exits: Exits) {
        let [needed, allowed] =
            ["successes needed", "failures to fail"].map(|name| Word::state(self.cell(layout.part, name)));
        // Counts one answer, and gives the lanes where that brings the counter to zero.
        let count_down = |this: &mut Self, counter: Word, lanes: Bit| {
            let decided = this.copy(lanes);
            this.if_any(decided, |this| {
                this.count(counter, decided, -1);
                let goes_on = this.is_positive(decided, counter);
                this.narrow(decided, goes_on.negated());
            });
            decided
        };
        let is_new = self.is_new(layout);
        self.with(lanes, is_new, |this, starting| {
            let (need, one_too_many) = (this.word(need, starting), this.int(children.len() as i32 + 1));
            let fatal = this.binary(Binary::IntSubtract, starting, one_too_many, need);
            for (counter, value, exit) in [(needed, need, exits.success), (allowed, fatal, exits.failure)] {
                this.set(counter, starting, value);
                let is_open = this.is_positive(starting, counter);
                let decided = this.split(starting, is_open.negated());
                this.add(exit, decided);
                this.remove(lanes, decided);
            }
        });
        self.side_by_side(layout, children, lanes, exits, exits.failure, &|this, succeeded, failed| {
            (count_down(this, needed, succeeded), count_down(this, allowed, failed))
        });
    }

    /// Ticks the unfinished children in order. `decide` turns the lanes where one has succeeded and failed into those
    /// where the whole has. Lanes with nothing left running and nothing decided go to `exhausted`.
    fn side_by_side(
        &mut self,
        layout: NodeLayout,
        children: &[Node],
        lanes: Bit,
        exits: Exits,
        exhausted: Bit,
        decide: &dyn Fn(&mut Self, Bit, Bit) -> (Bit, Bit),
    ) {
        let finished = |child| self.layout.cell(self.layout.node(child).part, "finished").map_or(Bit::NONE, Bit);
        let finished: Vec<Bit> = children.iter().map(finished).collect();
        let is_new = self.is_new(layout);
        self.with(lanes, is_new, |this, starting| {
            finished.iter().for_each(|&bit| this.remove(bit, starting));
        });
        let (entered, busy) = (self.copy(lanes), self.none());
        for (child, &finished) in children.iter().zip(&finished) {
            self.with(lanes, Truth::not(finished), |this, ticked| {
                let (succeeded, failed) = this.tick_to_ends(child, ticked, busy);
                if finished != Bit::NONE {
                    let ended = this.logic(Logic::Or, succeeded, failed);
                    this.add(finished, ended);
                }
                let (success, failure) = decide(this, succeeded, failed);
                for (decided, exit) in [(success, exits.success), (failure, exits.failure)] {
                    this.add(exit, decided);
                    this.remove(lanes, decided);
                }
            });
        }
        if children.iter().any(|child| self.layout.node(child).running != Bit::NONE) {
            self.run(self.aborts(children), entered, Truth::not(lanes), Bit::ALL);
        }
        self.add_where(exits.running, lanes, busy);
        self.add_where(exhausted, lanes, Truth::not(busy));
    }
}
