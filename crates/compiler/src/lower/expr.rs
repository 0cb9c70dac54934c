//! Lowers expressions to words: one for most types, two for an entity or moment, three for a vector.

use etho_format::{self as format, Bit, Builtin, Constant, Op, Site, Word};

use super::{declare::stored, emit::Emitter, truth::Truth};
use crate::ir::{Binary, Expr, ExprKind, Fold, Literal, Type, Unary};
use crate::optimise::SharedValue;

impl Emitter<'_> {
    /// The value of an expression in `lanes`. The words may be a key's own, so they hold only until a statement runs.
    pub(super) fn words(&mut self, expr: &Expr, lanes: Bit) -> Vec<Word> {
        if expr.ty == Type::Bool {
            let truth = self.truth(expr, lanes);
            return vec![self.word_of_truth(truth, lanes)];
        }
        match self.shared(expr) {
            Some(SharedValue::Words(words)) => words,
            _ => self.probed(expr, lanes, Self::compute_words, |words| (false.into(), words)),
        }
    }

    /// Of a type that takes one word.
    pub(super) fn word(&mut self, expr: &Expr, lanes: Bit) -> Word {
        self.words(expr, lanes)[0]
    }

    pub(super) fn arguments(&mut self, args: &[Expr], lanes: Bit) -> Box<[Word]> {
        args.iter().flat_map(|arg| self.words(arg, lanes)).collect()
    }

    pub(super) fn word_of_truth(&mut self, truth: Truth, lanes: Bit) -> Word {
        if let Some(value) = truth.constant() {
            return self.int(value.into());
        }
        let (zero, one) = (self.int(0), self.int(1));
        let (word, chosen) = (self.variable(lanes, zero), self.those(lanes, truth));
        self.set(word, chosen, one);
        word
    }

    pub(super) fn compute_words(&mut self, expr: &Expr, lanes: Bit) -> Vec<Word> {
        let width = self.width(expr.ty);
        let is_int = expr.ty == Type::Int;
        match &*expr.kind {
            ExprKind::Literal(literal) => {
                let constant = |(word, bits)| match literal {
                    Literal::Text(text) if !text.is_empty() => Constant::Text(bits),
                    Literal::Float(_) | Literal::Vec3(_) => Constant::Float(bits),
                    Literal::Entity(Some(it)) => Constant::Entity { stored: it.wrapping_add(1), is_high: word == 1 },
                    _ => Constant::Bits(bits),
                };
                (0..).zip(self.layout.literal(literal)).map(|word| self.constant(constant(word))).collect()
            }
            ExprKind::Key(key) => self.key_words(*key),
            ExprKind::Len(key) => vec![self.length(*key)],
            ExprKind::Unary(op, a) => {
                let op = match op {
                    Unary::Widen => format::Unary::Widen,
                    _ if is_int => format::Unary::IntNegate,
                    _ => format::Unary::Negate,
                };
                self.words(a, lanes).into_iter().map(|word| self.unary(op, lanes, word)).collect()
            }
            ExprKind::Binary(op, a, b) => {
                let (a, b) = (self.words(a, lanes), self.words(b, lanes));
                self.each_axis(arithmetic(*op, is_int), lanes, &a, &b)
            }
            ExprKind::Chain(first, links) => self.chain_words(first, links, lanes),
            ExprKind::Cases(cases, last) => self.cases_words(cases, last, lanes),
            ExprKind::Select(when, then, otherwise) => self.select(when, [then, otherwise], lanes),
            ExprKind::Function(function, args) => self.function(*function, args, is_int, lanes),
            ExprKind::Query(query, args) => {
                self.query(*query, args, lanes);
                (0..width).map(|word| self.compute(|to| Op::Reply { to, lanes, word })).collect()
            }
            ExprKind::Field(of, field) => {
                let before = if of.ty == Type::Vec3 { vec![Type::Float; 3] } else { self.fields(of.ty) };
                let first = before[..*field as usize].iter().map(|&ty| self.width(ty)).sum();
                self.some_words(of, first..first + width, lanes)
            }
            ExprKind::Local(_) | ExprKind::Index(..) | ExprKind::Fold { fold: Fold::Best, .. } => {
                self.some_words(expr, 0..width, lanes)
            }
            ExprKind::Fold { fold: fold @ (Fold::Highest | Fold::Lowest), local, body, .. } => {
                self.extreme(*fold == Fold::Highest, *local, body, lanes)
            }
            ExprKind::Fold { fold, local, body, .. } => self.total(*fold, *local, body, lanes),
            ExprKind::Record(fields) => self.arguments(fields, lanes).into(),
            ExprKind::Held(condition) => vec![self.held(condition, lanes)],
            ExprKind::Contains(..) => self.words(expr, lanes),
            ExprKind::Now => self.builtins(&[Builtin::NowLow, Builtin::NowHigh], lanes),
            ExprKind::SelfEntity => self.builtins(&[Builtin::SelfLow, Builtin::SelfHigh], lanes),
            ExprKind::Dt => self.dt.map_or_else(|| self.builtins(&[Builtin::Dt], lanes), |dt| vec![dt]),
            ExprKind::Payload(fields) => self.payload(fields, expr.ty, lanes),
            ExprKind::Start { planner, index } => self.start(*planner, *index, lanes),
            ExprKind::Got(_) | ExprKind::Claimed(..) | ExprKind::InState { .. } | ExprKind::RunAnswer { .. } => {
                self.words(expr, lanes)
            }
        }
    }

    /// The types of a record's fields, or else the type alone.
    pub(super) fn fields(&self, ty: Type) -> Vec<Type> {
        self.source.fields(ty, None).into_iter().map(|(ty, _)| ty).collect()
    }

    pub(super) fn width(&self, ty: Type) -> u32 {
        self.fields(ty).into_iter().map(|field| stored(field).words()).sum()
    }

    /// Of a key that is not a bool.
    pub(super) fn key_words(&self, key: u32) -> Vec<Word> {
        let key = &self.layout.schema.keys[key as usize];
        (key.at..key.at + key.ty.words()).map(Word::state).collect()
    }

    /// Applies an operator axis by axis. A number stands for itself on every axis.
    pub(super) fn each_axis(&mut self, op: format::Binary, lanes: Bit, a: &[Word], b: &[Word]) -> Vec<Word> {
        (0..a.len().max(b.len())).map(|axis| self.binary(op, lanes, a[axis % a.len()], b[axis % b.len()])).collect()
    }

    fn select(&mut self, when: &Expr, branches: [&Expr; 2], lanes: Bit) -> Vec<Word> {
        let when = self.truth(when, lanes);
        if let Some(holds) = when.constant() {
            return self.words(branches[usize::from(!holds)], lanes);
        }
        let result: Vec<_> = (0..self.width(branches[0].ty)).map(|_| self.draft.word()).collect();
        for (when, branch) in [when, when.negated()].into_iter().zip(branches) {
            self.with(lanes, when, |this, lanes| {
                let words = this.words(branch, lanes);
                this.set_all(&result, lanes, words);
            });
        }
        result
    }

    pub(super) fn query(&mut self, query: u32, args: &[Expr], lanes: Bit) -> Truth {
        let call = (self.source.actions.len() + self.source.commands.len()) as u32 + query;
        let (site, args) = (self.site(Site { call, track: 0, outputs: vec![] }), self.arguments(args, lanes));
        self.test(|to| Op::Query { to, lanes, site, args })
    }

    pub(super) fn builtins(&mut self, all: &[Builtin], lanes: Bit) -> Vec<Word> {
        all.iter().map(|&what| self.compute(|to| Op::Builtin { what, to, lanes })).collect()
    }

    /// A field of the event in hand. In each event that matches it may lie elsewhere, or be an int where others have a float.
    fn payload(&mut self, fields: &[(u32, u32)], ty: Type, lanes: Bit) -> Vec<Word> {
        let form = |&(event, field): &(u32, u32)| -> (u32, bool) {
            let params = &self.layout.schema.events[event as usize].params;
            (
                params[..field as usize].iter().map(|param| param.ty.words()).sum(),
                params[field as usize].ty != stored(ty),
            )
        };
        let forms: Vec<_> = fields.iter().map(form).collect();
        let read = |this: &mut Self, (first, widens): (u32, bool), lanes| -> Vec<Word> {
            let words = first..first + this.width(ty);
            let fetch = |word| {
                let word = this.compute(|to| Op::Payload { to, lanes, word });
                if widens { this.unary(format::Unary::Widen, lanes, word) } else { word }
            };
            words.map(fetch).collect()
        };
        let first = forms.first().copied().unwrap_or_default();
        let result = read(self, first, lanes);
        for (&(event, _), form) in fields.iter().zip(forms).filter(|(_, form)| *form != first) {
            let is_this = self.test(|to| Op::EventIn { to, lanes, events: [event].into() });
            self.with(lanes, is_this, |this, lanes| {
                let words = read(this, form, lanes);
                this.set_all(&result, lanes, words);
            });
        }
        result
    }

    pub(super) fn shared_truth(&mut self, expr: &Expr) -> Option<Truth> {
        match self.shared(expr)? {
            SharedValue::Truth(bit, invert) => Some(Truth { bit, invert }),
            SharedValue::Words(_) => None,
        }
    }

    /// A value that several places need and that stands still during a think. Whichever is reached first computes it
    /// for all thinking lanes, by a copy of the same code into the same registers.
    fn shared(&mut self, expr: &Expr) -> Option<SharedValue> {
        let shared = self.shared.as_mut().filter(|_| self.may_share)?;
        let flag = shared.flag(expr)?;
        if let Some(home) = shared.computed.get(&flag) {
            return Some(home.clone());
        }
        let target = self.draft.label();
        self.op(Op::Once { flag, target });
        let home = self.compute_shared(flag, expr);
        self.place(target);
        Some(home)
    }

    /// Computes at the start of the think the values that so many places need that one is almost sure to be reached.
    pub(super) fn compute_common_values(&mut self) {
        for expr in self.shared.as_ref().map(|shared| shared.common.clone()).unwrap_or_default() {
            if let Some(flag) = self.shared.as_mut().and_then(|shared| shared.flag(&expr)) {
                let home = self.compute_shared(flag, &expr);
                self.shared.iter_mut().for_each(|shared| drop(shared.computed.insert(flag, home.clone())));
            }
        }
    }

    fn compute_shared(&mut self, flag: u32, expr: &Expr) -> SharedValue {
        let lanes = Bit::THINKING;
        let fresh = match expr.ty {
            Type::Bool => {
                let Truth { bit, invert } = self.compute_truth(expr, lanes);
                SharedValue::Truth(bit, invert)
            }
            _ => SharedValue::Words(self.compute_words(expr, lanes)),
        };
        let home = self.draft.home(flag, &fresh);
        match (&home, fresh) {
            (&SharedValue::Truth(to, _), SharedValue::Truth(a, _)) => {
                self.op(Op::Logic { op: format::Logic::And, to, a, b: Bit::ALL });
            }
            (SharedValue::Words(home), SharedValue::Words(fresh)) => {
                for (&to, a) in home.iter().zip(fresh) {
                    self.op(Op::Unary { op: format::Unary::Copy, to, lanes, a });
                }
            }
            _ => unreachable!("a value has one type"),
        }
        home
    }
}

/// The opcode's operator for `+`, `-`, `*`, `/` or `%`.
pub fn arithmetic(op: Binary, is_int: bool) -> format::Binary {
    use format::Binary::*;
    let (int, float) = match op {
        Binary::Add => (IntAdd, Add),
        Binary::Subtract => (IntSubtract, Subtract),
        Binary::Multiply => (IntMultiply, Multiply),
        Binary::Remainder => (IntRemainder, Remainder),
        Binary::Divide => (Divide, Divide),
        _ => unreachable!("{op:?} gives a bool"),
    };
    if is_int { int } else { float }
}
