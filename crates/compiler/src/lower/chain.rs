//! Lowers long runs of operators, one after another and without recursion.

use etho_format::{Bit, Logic, Word};

use super::{emit::Emitter, expr::arithmetic, truth::Truth};
use crate::ir::{Binary, Expr, Type};

impl Emitter<'_> {
    pub(super) fn chain_words(&mut self, first: &Expr, links: &[(Binary, Expr)], lanes: Bit) -> Vec<Word> {
        let start = self.words(first, lanes);
        links.iter().fold(start, |so_far, (op, operand)| {
            let operand = self.words(operand, lanes);
            self.each_axis(arithmetic(*op, first.ty == Type::Int), lanes, &so_far, &operand)
        })
    }

    /// A chain of bools has only `==` and `!=`.
    pub(super) fn chain_truth(&mut self, first: &Expr, links: &[(Binary, Expr)], lanes: Bit) -> Truth {
        let start = self.truth(first, lanes);
        links.iter().fold(start, |so_far, (op, operand)| {
            let operand = self.truth(operand, lanes);
            self.compare_truths(*op, so_far, operand)
        })
    }

    /// `a == b` or `a != b`.
    pub(super) fn compare_truths(&mut self, op: Binary, a: Truth, b: Truth) -> Truth {
        let differ = Truth { bit: self.logic(Logic::Xor, a.bit, b.bit), invert: a.invert != b.invert };
        differ.negated_if(op == Binary::Equal)
    }

    pub(super) fn cases_words(&mut self, cases: &[(Expr, Expr)], last: &Expr, lanes: Bit) -> Vec<Word> {
        let result: Vec<_> = (0..self.width(last.ty)).map(|_| self.draft.word()).collect();
        self.each_case(cases, last, lanes, |this, value, lanes| {
            let words = this.words(value, lanes);
            this.set_all(&result, lanes, words);
        });
        result
    }

    pub(super) fn cases_truth(&mut self, cases: &[(Expr, Expr)], last: &Expr, lanes: Bit) -> Truth {
        let result = self.none();
        self.each_case(cases, last, lanes, |this, value, lanes| {
            let truth = this.truth(value, lanes);
            this.add_where(result, lanes, truth);
        });
        result.into()
    }

    /// Gives `take` each value with the lanes for which its condition is the first to hold.
    fn each_case(&mut self, cases: &[(Expr, Expr)], last: &Expr, lanes: Bit, take: impl Fn(&mut Self, &Expr, Bit)) {
        let open = self.copy(lanes);
        for (when, value) in cases {
            self.if_any(open, |this| {
                let holds = this.truth(when, open);
                this.with(open, holds, |this, chosen| {
                    take(this, value, chosen);
                    this.remove(open, chosen);
                });
            });
        }
        self.if_any(open, |this| take(this, last, open));
    }
}
