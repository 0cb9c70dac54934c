//! Lowers what reads a list: elements, and the loops of `any`, `all`, `count`, `sum` and `best`.

use std::ops::Range;

use etho_format::{Binary, Bit, Compare, Op, Word};

use super::{emit::Emitter, truth::Truth};
use crate::ir::{Expr, ExprKind, Fold, Type};

/// Where the element that a local names is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Binding {
    /// In its list, at this index.
    At(Word),
    /// Copied to the state words from this one on.
    Kept(u32),
}

/// Entries of `stride` state words each.
#[derive(Clone, Copy, Debug)]
pub(super) struct Array {
    pub first: u32,
    pub stride: u32,
    pub count: u32,
}

impl Emitter<'_> {
    pub(super) fn length(&self, key: u32) -> Word {
        Word::state(self.layout.schema.keys[key as usize].at)
    }

    pub(super) fn elements(&self, key: u32) -> Array {
        let key = &self.layout.schema.keys[key as usize];
        let (stride, count) = key.list.as_ref().map_or((0, 0), |list| (list.stride(), list.capacity));
        Array { first: key.at + 1, stride, count }
    }

    pub(super) fn list_of(&self, local: u32) -> u32 {
        self.source.locals[local as usize].list
    }

    /// Some of a value's words. Of an element, only those are fetched.
    pub(super) fn some_words(&mut self, expr: &Expr, wanted: Range<u32>, lanes: Bit) -> Vec<Word> {
        let (key, index) = match &*expr.kind {
            ExprKind::Local(local) => match *self.locals.get(local).unwrap_or_else(|| &self.layout.locals[local]) {
                Binding::At(index) => (self.list_of(*local), index),
                Binding::Kept(first) => return wanted.map(|word| Word::state(first + word)).collect(),
            },
            ExprKind::Index(key, index) => (*key, self.word(index, lanes)),
            ExprKind::Fold { fold: Fold::Best, local, body } => (self.list_of(*local), self.best(*local, body, lanes)),
            _ => return self.words(expr, lanes)[wanted.start as usize..wanted.end as usize].to_vec(),
        };
        self.gather(self.elements(key), index, wanted, lanes)
    }

    pub(super) fn gather(&mut self, array: Array, index: Word, wanted: Range<u32>, lanes: Bit) -> Vec<Word> {
        let Array { first, stride, count } = array;
        let known = self.known(index);
        let fetch = |word| match known {
            Some(index) if index < count => Word::state(first + index * stride + word),
            Some(_) => self.int(0),
            None => self.compute(|to| Op::Gather { to, lanes, first: first + word, stride, count, index }),
        };
        wanted.map(fetch).collect()
    }

    pub(super) fn scatter(&mut self, Array { first, stride, count }: Array, index: Word, words: &[Word], lanes: Bit) {
        for (first, &from) in (first..).zip(words) {
            self.op(Op::Scatter { from, lanes, first, stride, count, index });
        }
    }

    /// A loop over the indices below `length`. Its body may take lanes out of `lanes` to end their loop.
    pub(super) fn each(&mut self, length: Word, cap: u32, lanes: Bit, write: impl FnOnce(&mut Self, Bit, Word)) {
        let (index, body, end) = (self.draft.word(), self.draft.bit(), self.draft.label());
        self.op(Op::Each { lanes, length, cap, index, body, end });
        write(self, body, index);
        self.place(end);
    }

    /// A loop with `local` bound to each element of its list.
    pub(super) fn each_element(&mut self, local: u32, lanes: Bit, write: impl FnOnce(&mut Self, Bit, Word)) {
        let key = self.list_of(local);
        self.each(self.length(key), self.elements(key).count, lanes, |this, body, index| {
            // An argument that is used inside its own use binds the same local again.
            let outer = this.locals.insert(local, Binding::At(index));
            this.probe_element(key, body, index);
            write(this, body, index);
            this.locals.remove(&local);
            this.locals.extend(outer.map(|binding| (local, binding)));
        });
    }

    /// Whether `body`, or its negation, holds for some element.
    pub(super) fn any(&mut self, local: u32, body: &Expr, negate: bool, lanes: Bit) -> Truth {
        let undecided = self.copy(lanes);
        self.each_element(local, undecided, |this, lanes, _| {
            let holds = this.truth(body, lanes).negated_if(negate);
            let decided = this.those(lanes, holds);
            this.remove(undecided, decided);
        });
        Truth::not(undecided)
    }

    /// `count` or `sum`.
    pub(super) fn total(&mut self, fold: Fold, local: u32, body: &Expr, lanes: Bit) -> Vec<Word> {
        let zero = self.int(0);
        let total: Vec<_> = (0..self.width(body.ty)).map(|_| self.variable(lanes, zero)).collect();
        let add = if fold == Fold::Count || body.ty == Type::Int { Binary::IntAdd } else { Binary::Add };
        self.each_element(local, lanes, |this, lanes, _| {
            let term = this.words(body, lanes);
            for (&to, sum) in total.iter().zip(this.each_axis(add, lanes, &total, &term)) {
                this.set(to, lanes, sum);
            }
        });
        total
    }

    /// The index of the best element; outside the list if it is empty.
    fn best(&mut self, local: u32, body: &Expr, lanes: Bit) -> Word {
        let outside = self.int(-1);
        let (place, highest, unset) = (self.variable(lanes, outside), self.variable(lanes, outside), self.copy(lanes));
        self.each_element(local, lanes, |this, lanes, index| {
            let value = this.word(body, lanes);
            let is_better = if body.ty == Type::Int {
                this.compare(Compare::IntLess, lanes, highest, value)
            } else {
                // Written so that a number displaces a NaN and a NaN displaces nothing.
                let is_number = this.compare(Compare::FloatEqual, lanes, value, value);
                let is_no_better = this.compare(Compare::FloatLessEqual, lanes, value, highest);
                this.and(is_number, is_no_better.negated())
            };
            let is_taken = this.or(is_better, unset.into());
            let taken = this.those(lanes, is_taken);
            this.set(highest, taken, value);
            this.set(place, taken, index);
            this.remove(unset, lanes);
        });
        place
    }
}
