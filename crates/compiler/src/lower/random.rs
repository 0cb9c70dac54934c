//! `Random`: the draw, and the rests of its children.

use etho_format::{Binary, Bit, Compare, Op, ProbeKind, Word};

use super::{emit::Emitter, node::Exits, truth::Truth};
use crate::ir::Choice;

/// A child of `Random`, with where its state is.
struct Child<'c> {
    choice: &'c Choice,
    /// The draws that it still sits out.
    rest: Option<Word>,
    /// It has failed straight away since any child was last used.
    has_failed: Option<Bit>,
    /// The lanes that tick it in this think.
    lanes: Bit,
}

impl Emitter<'_> {
    pub(super) fn random(&mut self, choices: &[Choice], lanes: Bit, exits: Exits) {
        let mut children = Vec::new();
        for choice in choices {
            let layout = self.layout.node(&choice.run);
            let [rest, has_failed] = ["rest", "failed at once"].map(|name| self.layout.cell(layout.part, name));
            let is_here = self.is_at(&choice.run);
            let lanes = self.split(lanes, is_here);
            children.push(Child { choice, rest: rest.map(Word::state), has_failed: has_failed.map(Bit), lanes });
        }
        let (drawn, new_rest) = (self.draft.word(), self.draft.word());
        self.if_any(lanes, |this| this.draw_child(&children, [drawn, new_rest], lanes, exits.failure));

        let has_rests = children.iter().any(|child| child.rest.is_some());
        let failure = if has_rests { self.none() } else { exits.failure };
        for child in &children {
            self.if_any(child.lanes, |this| this.tick(&child.choice.run, child.lanes, Exits { failure, ..exits }));
        }
        if has_rests {
            self.add(exits.failure, failure);
            self.if_any(lanes, |this| this.count_draw(&children, [drawn, new_rest], lanes, failure));
        }
    }

    /// Sets `drawn` to the index of a child and `new_rest` to its `rest`, and adds the lanes to that child's. Moves
    /// those where no child can be drawn to `failure`.
    fn draw_child(&mut self, children: &[Child], [drawn, new_rest]: [Word; 2], lanes: Bit, failure: Bit) {
        let zero = self.int(0);
        let weights: Vec<Word> = children.iter().map(|child| self.word(&child.choice.weight, lanes)).collect();
        let resting = self.where_rests_hold(children, &weights, lanes);
        self.op(Op::BeginDraw { lanes });
        for (choice, (child, weight)) in (0..).zip(children.iter().zip(weights)) {
            let mut offering = lanes;
            if let Some(rest) = child.rest {
                self.probe(ProbeKind::Resting, resting, [self.probing.node, choice, 0], Some(rest));
                let has_rest = self.is_positive(resting, rest);
                let sits_out = self.and(resting.into(), has_rest);
                offering = self.those(lanes, sits_out.negated());
            }
            self.op(Op::Offer { lanes: offering, weight, rank: zero, choice, element: zero });
        }
        let (element, weight) = (self.draft.word(), self.draft.word());
        self.op(Op::Draw { lanes, share: zero, choice: drawn, element, weight });
        let is_drawn = self.compare(Compare::IntLess, lanes, drawn, zero).negated();
        self.keep(lanes, is_drawn, failure);
        for (index, child) in children.iter().enumerate() {
            let is_this = self.is_int(lanes, drawn, index as i32);
            self.add_where(child.lanes, lanes, is_this);
            if let Some(draws) = &child.choice.rest {
                self.with(lanes, is_this, |this, lanes| {
                    let draws = this.word(draws, lanes);
                    let draws = this.binary(Binary::IntMax, lanes, draws, zero);
                    this.set(new_rest, lanes, draws);
                });
            }
        }
    }

    /// The lanes where some child that can be drawn is not resting and has not failed straight away.
    fn where_rests_hold(&mut self, children: &[Child], weights: &[Word], lanes: Bit) -> Bit {
        if children.iter().all(|child| child.rest.is_none()) {
            return Bit::NONE;
        }
        let (holding, zero) = (self.none(), self.float(0.0));
        for (child, &weight) in children.iter().zip(weights) {
            let has_weight = self.compare(Compare::FloatLess, lanes, zero, weight);
            let is_resting = child.rest.map_or(false.into(), |rest| self.is_positive(lanes, rest));
            let is_out = self.or(is_resting, child.has_failed.unwrap_or(Bit::NONE).into());
            let is_ready = self.and(has_weight, is_out.negated());
            self.add_where(holding, lanes, is_ready);
        }
        holding
    }

    /// After the first tick of the drawn child: notes that it `failed`, or else counts the draw towards every rest.
    fn count_draw(&mut self, children: &[Child], [drawn, new_rest]: [Word; 2], lanes: Bit, failed: Bit) {
        let used = self.those(lanes, Truth::not(failed));
        for (index, child) in children.iter().enumerate() {
            let is_this = self.is_int(lanes, drawn, index as i32);
            if let Some(has_failed) = child.has_failed {
                self.add_where(has_failed, lanes, is_this);
                self.remove(has_failed, used);
            }
            if let Some(rest) = child.rest {
                let is_resting = self.is_positive(used, rest);
                self.with(used, is_resting, |this, lanes| this.count(rest, lanes, -1));
                self.with(used, is_this, |this, lanes| this.set(rest, lanes, new_rest));
            }
        }
    }
}
