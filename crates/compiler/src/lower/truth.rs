//! Lowers boolean expressions to bit columns.

use etho_format::{Bit, Compare, Logic, Op, Role, Type, Word};

use super::emit::Emitter;
use crate::ir::{self, Binary, Expr, ExprKind, Fold, Function, Literal, RunAnswer, Unary};

/// A bit column or its negation. It has a meaning only in the lanes for which it was computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Truth {
    pub bit: Bit,
    pub invert: bool,
}

impl Truth {
    pub(super) fn not(bit: Bit) -> Self {
        Self { bit, invert: true }
    }

    pub(super) fn negated(self) -> Self {
        self.negated_if(true)
    }

    pub(super) fn negated_if(self, negate: bool) -> Self {
        Self { invert: self.invert != negate, ..self }
    }

    pub(super) fn constant(self) -> Option<bool> {
        matches!(self.bit, Bit::NONE | Bit::ALL).then_some((self.bit == Bit::ALL) != self.invert)
    }
}

impl From<Bit> for Truth {
    fn from(bit: Bit) -> Self {
        Self { bit, invert: false }
    }
}

impl From<bool> for Truth {
    fn from(value: bool) -> Self {
        Self::from(if value { Bit::ALL } else { Bit::NONE })
    }
}

impl Emitter<'_> {
    pub(super) fn truth(&mut self, expr: &Expr, lanes: Bit) -> Truth {
        self.shared_truth(expr).unwrap_or_else(|| self.probed(expr, lanes, Self::compute_truth, |&truth| (truth, &[])))
    }

    /// Like `truth`, but no handler that runs afterwards can change it.
    pub(super) fn settled_truth(&mut self, expr: &Expr, lanes: Bit) -> Truth {
        let truth = self.truth(expr, lanes);
        let is_the_games = || {
            let mut bools = self.layout.schema.keys.iter().filter(|key| key.ty == Type::Bool);
            bools.any(|key| key.at == truth.bit.0 && matches!(key.role, Role::Param | Role::Input))
        };
        let can_change = (Bit::FIXED..self.layout.schema.bits).contains(&truth.bit.0) && !is_the_games();
        if can_change { self.those(lanes, truth).into() } else { truth }
    }

    pub(super) fn compute_truth(&mut self, expr: &Expr, lanes: Bit) -> Truth {
        match &*expr.kind {
            ExprKind::Literal(Literal::Bool(value)) => (*value).into(),
            ExprKind::Key(key) => Bit(self.layout.schema.keys[*key as usize].at).into(),
            ExprKind::Unary(Unary::Not, a) => self.truth(a, lanes).negated(),
            ExprKind::Binary(op @ (Binary::And | Binary::Or), a, b) => self.junction(*op == Binary::Or, a, b, lanes),
            ExprKind::Binary(op, a, b) => self.comparison(*op, a, b, lanes),
            ExprKind::Chain(first, links) => self.chain_truth(first, links, lanes),
            ExprKind::Cases(cases, last) => self.cases_truth(cases, last, lanes),
            ExprKind::Select(when, then, otherwise) => {
                let (when, result) = (self.truth(when, lanes), self.none());
                for (when, branch) in [(when, then), (when.negated(), otherwise)] {
                    self.with(lanes, when, |this, lanes| {
                        let truth = this.truth(branch, lanes);
                        this.add_where(result, lanes, truth);
                    });
                }
                result.into()
            }
            ExprKind::Function(Function::Chance, args) => {
                let odds = self.word(&args[0], lanes);
                let draw = self.compute(|to| Op::Random { to, lanes });
                self.compare(Compare::FloatLess, lanes, draw, odds)
            }
            ExprKind::Query(query, args) => self.query(*query, args, lanes),
            ExprKind::Got(event) => self.test(|to| Op::Got { to, lanes, event: *event }),
            ExprKind::Claimed(token, key) => {
                let key = self.words(key, lanes);
                self.test(|to| Op::Claimed { to, lanes, token: *token, low: key[0], high: key[1] })
            }
            ExprKind::InState { machine, state } => {
                let state = self.state(*machine, *state);
                self.layout.part(state.part).running.into()
            }
            ExprKind::RunAnswer { machine, state, answer } => {
                let part = self.state(*machine, *state).part;
                let [succeeded, failed] = ["succeeded", "failed"].map(|name| Bit(self.cell(part, name)).into());
                match answer {
                    RunAnswer::Succeeded => succeeded,
                    RunAnswer::Failed => failed,
                    RunAnswer::Ended => self.or(succeeded, failed),
                }
            }
            ExprKind::Fold { fold: fold @ (Fold::Any | Fold::All), local, body, .. } => {
                self.any(*local, body, *fold == Fold::All, lanes).negated_if(*fold == Fold::All)
            }
            ExprKind::Contains(list, element) => self.contains(*list, element, lanes),
            // The rest are stored as a word.
            _ => {
                let (word, zero) = (self.compute_words(expr, lanes)[0], self.int(0));
                self.compare(Compare::Same, lanes, word, zero).negated()
            }
        }
    }

    /// `a && b`, or with `is_or` the same of their negations, negated.
    fn junction(&mut self, is_or: bool, a: &Expr, b: &Expr, lanes: Bit) -> Truth {
        let a = self.truth(a, lanes).negated_if(is_or);
        let both = if a.constant() == Some(false) {
            a
        } else if a.constant() == Some(true) || self.is_optimised() && is_cheap(b) {
            let b = self.truth(b, lanes).negated_if(is_or);
            self.and(a, b)
        } else {
            let both = self.those(lanes, a);
            self.if_any(both, |this| {
                let b = this.truth(b, both).negated_if(is_or);
                this.narrow(both, b);
            });
            both.into()
        };
        both.negated_if(is_or)
    }

    fn comparison(&mut self, op: Binary, a: &Expr, b: &Expr, lanes: Bit) -> Truth {
        if a.ty == ir::Type::Bool {
            let (a, b) = (self.truth(a, lanes), self.truth(b, lanes));
            return self.compare_truths(op, a, b);
        }
        let (ty, x, y) = (a.ty, self.words(a, lanes), self.words(b, lanes));
        let (x, y) = if matches!(op, Binary::Greater | Binary::GreaterEqual) { (y, x) } else { (x, y) };
        match (op, ty) {
            (Binary::Equal | Binary::NotEqual, _) => self.equal(ty, lanes, &x, &y).negated_if(op == Binary::NotEqual),
            (Binary::Less | Binary::Greater, ir::Type::Float) => self.compare(Compare::FloatLess, lanes, x[0], y[0]),
            (_, ir::Type::Float) => self.compare(Compare::FloatLessEqual, lanes, x[0], y[0]),
            (Binary::Less | Binary::Greater, _) => self.less(lanes, &x, &y),
            _ => self.less(lanes, &y, &x).negated(),
        }
    }

    pub(super) fn equal(&mut self, ty: ir::Type, lanes: Bit, a: &[Word], b: &[Word]) -> Truth {
        let fields = self.fields(ty);
        let is_float = |field: &ir::Type| matches!(field, ir::Type::Float | ir::Type::Vec3);
        let ops = fields.iter().flat_map(|field| {
            let op = if is_float(field) { Compare::FloatEqual } else { Compare::Same };
            std::iter::repeat_n(op, super::declare::stored(*field).words() as usize)
        });
        ops.zip(a.iter().zip(b)).fold(true.into(), |so_far, (op, (&a, &b))| {
            let equal = self.compare(op, lanes, a, b);
            self.and(so_far, equal)
        })
    }

    /// Of two ints or two moments.
    pub(super) fn less(&mut self, lanes: Bit, a: &[Word], b: &[Word]) -> Truth {
        let ([a_low, a_high], [b_low, b_high]) = (a, b) else {
            return self.compare(Compare::IntLess, lanes, a[0], b[0]);
        };
        let by_high = self.compare(Compare::UnsignedLess, lanes, *a_high, *b_high);
        let tied = self.compare(Compare::Same, lanes, *a_high, *b_high);
        let by_low = self.compare(Compare::UnsignedLess, lanes, *a_low, *b_low);
        let by_low = self.and(tied, by_low);
        self.or(by_high, by_low)
    }

    pub(super) fn compare(&mut self, op: Compare, lanes: Bit, a: Word, b: Word) -> Truth {
        match self.known(a).zip(self.known(b)) {
            Some((a, b)) => op.apply(a, b).into(),
            None => self.test(|to| Op::Compare { op, to, lanes, a, b }),
        }
    }

    pub(super) fn is_int(&mut self, lanes: Bit, int: Word, value: i32) -> Truth {
        let value = self.int(value);
        self.compare(Compare::Same, lanes, int, value)
    }

    /// Whether an int is above zero.
    pub(super) fn is_positive(&mut self, lanes: Bit, int: Word) -> Truth {
        let zero = self.int(0);
        self.compare(Compare::IntLess, lanes, zero, int)
    }

    /// A fresh bit, written by the instruction that `op` makes for it.
    pub(super) fn test(&mut self, op: impl FnOnce(Bit) -> Op) -> Truth {
        let to = self.draft.bit();
        self.op(op(to));
        to.into()
    }

    pub(super) fn and(&mut self, a: Truth, b: Truth) -> Truth {
        match (a.constant(), b.constant(), a.invert, b.invert) {
            (Some(false), ..) | (_, Some(true), ..) => a,
            (Some(true), ..) | (_, Some(false), ..) => b,
            (.., false, _) => self.those(a.bit, b).into(),
            (.., true, false) => self.those(b.bit, a).into(),
            (.., true, true) => Truth::not(self.logic(Logic::Or, a.bit, b.bit)),
        }
    }

    pub(super) fn or(&mut self, a: Truth, b: Truth) -> Truth {
        self.and(a.negated(), b.negated()).negated()
    }
}

/// Whether it costs less to evaluate this for every lane than to find those that need it. It must show no effect.
fn is_cheap(expr: &Expr) -> bool {
    match &*expr.kind {
        ExprKind::Literal(_) | ExprKind::Key(_) | ExprKind::InState { .. } | ExprKind::RunAnswer { .. } => true,
        ExprKind::Unary(Unary::Not, a) => is_cheap(a),
        _ => false,
    }
}
