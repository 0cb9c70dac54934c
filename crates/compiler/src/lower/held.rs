//! Lowers `held(e)`. An agent keeps the moment since which `e` has been true, or never while it is false.

use std::collections::HashMap;

use etho_format::{Bit, Cell, Lifetime, Type, Word};

use super::{emit::Emitter, fingerprint, layout::Layout};
use crate::ir::{self, Expr, ExprKind, Node};
use crate::spell::Speller;

#[derive(Default)]
pub(super) struct HeldConditions {
    /// Each condition that is sampled, and the first state word of its moment.
    sampled: Vec<(Expr, u32)>,
    /// That word for each condition of a `held`, by its address.
    moments: HashMap<usize, u32>,
}

impl Layout {
    /// Conditions that are written alike share a cell. It is named after the condition, so reloads keep it wherever
    /// the `held` moves.
    pub(super) fn place_held(&mut self, source: &ir::Behavior) {
        let mut rest: Vec<&Expr> = source.nodes().into_iter().flat_map(Node::expressions).collect();
        let mut known: HashMap<String, u32> = HashMap::new();
        while let Some(expr) = rest.pop() {
            let ExprKind::Held(condition) = &*expr.kind else {
                rest.extend(expr.operands());
                continue;
            };
            let text = Speller::new(source).expr(condition);
            let mut name = format!("held {:08x} {text}", fingerprint::hash(source, [condition]));
            if text.ends_with('…') {
                name += &known.len().to_string();
            }
            let at = *known.entry(name).or_insert_with_key(|name| {
                let (ty, at) = (Type::Moment, self.columns(Type::Moment, 1));
                self.schema.cells.push(Cell { name: name.clone(), ty, count: 1, lifetime: Lifetime::Always, at });
                self.held.sampled.push((condition.clone(), at));
                at
            });
            self.held.moments.insert(condition.address(), at);
        }
    }
}

impl Emitter<'_> {
    /// The code with which a think begins.
    pub(super) fn sample_held(&mut self) {
        for (condition, at) in &self.layout.held.sampled {
            let lanes = Bit::THINKING;
            let (holds, held) =
                (self.unprobed(|this| this.truth(condition, lanes)), self.is_never(*at, lanes).negated());
            let [begins, ends] = [self.and(holds, held.negated()), self.and(held, holds.negated())];
            self.with(lanes, begins, |this, lanes| this.set_to_now(*at, lanes));
            self.with(lanes, ends, |this, lanes| {
                let never = this.int(0);
                this.set_state(*at, lanes, vec![never; 2]);
            });
        }
    }

    pub(super) fn held(&mut self, condition: &Expr, lanes: Bit) -> Word {
        let (at, zero) = (self.layout.held.moments[&condition.address()], self.int(0));
        let (seconds, is_held) = (self.variable(lanes, zero), self.is_never(at, lanes).negated());
        self.with(lanes, is_held, |this, lanes| {
            let since = this.seconds_since(at, lanes);
            this.set(seconds, lanes, since);
        });
        seconds
    }
}
