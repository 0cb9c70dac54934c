//! The probes of the plain program, which tell a trace what an agent does and sees.

use std::collections::HashMap;

use etho_format::{Bit, Op, ProbeKind, Type, Word};

use super::{declare::stored, emit::Emitter, truth::Truth};
use crate::ir::{self, Behavior, Expr, ExprKind, Unary};

/// The numbers by which probes know a behavior's expressions and their parts. All uses of a tree's argument share one.
#[derive(Debug, Default)]
pub struct Terms {
    /// Holding them keeps their addresses from being used again.
    all: Vec<Expr>,
    numbers: HashMap<usize, u32>,
}

impl Terms {
    /// Numbers them in the order of their nodes.
    pub fn of(behavior: &Behavior) -> Self {
        let mut terms = Self::default();
        let mut rest: Vec<&Expr> = behavior.nodes().into_iter().rev().flat_map(ir::Node::expressions).collect();
        while let Some(expr) = rest.pop() {
            let next = terms.all.len() as u32;
            if *terms.numbers.entry(expr.address()).or_insert(next) == next {
                terms.all.push(expr.clone());
                rest.extend(expr.operands());
            }
        }
        terms
    }

    /// `None` for an expression of another behavior.
    pub fn number(&self, expr: &Expr) -> Option<u32> {
        self.numbers.get(&expr.address()).copied()
    }

    /// The expression with this number.
    pub fn get(&self, number: u32) -> Option<&Expr> {
        self.all.get(number as usize)
    }
}

/// Where in the source the code being written stands.
#[derive(Default)]
pub(super) struct Probing {
    /// Empty in optimised code.
    pub terms: Terms,
    pub node: u32,
    /// How many reported expressions enclose it.
    pub depth: u32,
    /// Loops and expressions report nothing.
    is_muted: bool,
}

impl Emitter<'_> {
    /// Reports to a trace. `at` is the node's id, an index in it, and a detail.
    pub(super) fn probe(&mut self, what: ProbeKind, lanes: Bit, at: [u32; 3], value: Option<Word>) {
        if !self.is_optimised() {
            let ([node, index, detail], value) = (at, value.unwrap_or_else(|| self.int(0)));
            self.op(Op::Probe { what, lanes, node, index, detail, value });
        }
    }

    pub(super) fn probe_where(&mut self, what: ProbeKind, lanes: Bit, when: impl Into<Truth>, at: [u32; 3]) {
        if !self.is_optimised() {
            let lanes = self.those(lanes, when);
            self.probe(what, lanes, at, None);
        }
    }

    pub(super) fn probe_element(&mut self, list: u32, lanes: Bit, index: Word) {
        if !self.probing.is_muted {
            self.probe(ProbeKind::Element, lanes, [self.probing.node, list, self.probing.depth], Some(index));
        }
    }

    /// Emits expressions whose values a trace does not show.
    pub(super) fn unprobed<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.probing.is_muted, true);
        let result = write(self);
        self.probing.is_muted = outer;
        result
    }

    /// Reports what a key holds now that `value` has been assigned to it. A list reports its length.
    pub(super) fn probe_assignment(&mut self, key: u32, value: &Expr, lanes: Bit) {
        if let Some(term) = self.probing.terms.number(value) {
            let (ty, at) = (self.layout.schema.keys[key as usize].ty, self.layout.schema.keys[key as usize].at);
            let (truth, words) = if ty == Type::Bool { (Bit(at), vec![]) } else { (Bit::NONE, self.key_words(key)) };
            self.report(ProbeKind::Assigned, lanes, [key, term], ty, (truth.into(), &words));
        }
    }

    /// Reports a deadline in the `lanes` where `when` holds.
    pub(super) fn probe_timer(&mut self, lanes: Bit, when: impl Into<Truth>, deadline: &[Word]) {
        if !self.is_optimised() {
            let lanes = self.those(lanes, when);
            self.report(ProbeKind::Timer, lanes, [0, 0], Type::Moment, (false.into(), deadline));
        }
    }

    /// Emits `compute`, and then reports the value, which `parts` splits into a truth and words. A literal tells
    /// nothing, and a widening or a record nothing that its operands or fields do not.
    pub(super) fn probed<T>(
        &mut self,
        expr: &Expr,
        lanes: Bit,
        compute: fn(&mut Self, &Expr, Bit) -> T,
        parts: fn(&T) -> (Truth, &[Word]),
    ) -> T {
        let is_silent = matches!(*expr.kind, ExprKind::Literal(_) | ExprKind::Unary(Unary::Widen, _))
            || matches!(expr.ty, ir::Type::Record(_))
            || self.probing.is_muted;
        let Some(term) = self.probing.terms.number(expr).filter(|_| !is_silent) else {
            return compute(self, expr, lanes);
        };
        self.probing.depth += 1;
        let value = compute(self, expr, lanes);
        self.probing.depth -= 1;
        let outer = std::mem::replace(&mut self.span, expr.span);
        self.report(ProbeKind::Saw, lanes, [term, self.probing.depth], stored(expr.ty), parts(&value));
        self.span = outer;
        value
    }

    fn report(&mut self, what: ProbeKind, lanes: Bit, [index, detail]: [u32; 2], ty: Type, value: (Truth, &[Word])) {
        let (node, (Truth { bit: when, invert }, words)) = (self.probing.node, value);
        self.op(Op::Report { what, lanes, node, index, detail, ty, when, invert, value: words.into() });
    }
}
