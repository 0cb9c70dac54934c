//! Lowers what reads a list: elements, `in`, and loops such as `any`, `sum` and `best`.

use std::ops::Range;

use etho_format::{Binary, Bit, Compare, Op, Unary, Word};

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
            ExprKind::Fold { fold: Fold::Best, local, body, .. } => {
                (self.list_of(*local), self.best(*local, body, lanes))
            }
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

    /// A loop with `local` bound to each element of its list for which its `where` holds.
    pub(super) fn each_element(&mut self, local: u32, lanes: Bit, write: impl FnOnce(&mut Self, Bit, Word)) {
        self.each_element_or(local, lanes, |_, _| {}, write);
    }

    /// The same, where `skip` is given the lanes in which an element's `where` is false.
    pub(super) fn each_element_or(
        &mut self,
        local: u32,
        lanes: Bit,
        skip: impl FnOnce(&mut Self, Bit),
        write: impl FnOnce(&mut Self, Bit, Word),
    ) {
        let key = self.list_of(local);
        self.each(self.length(key), self.elements(key).count, lanes, |this, body, index| {
            this.probe_element(key, body, index);
            this.with_element_at(local, index, |this| {
                let Some(filter) = &this.source.locals[local as usize].filter else { return write(this, body, index) };
                let holds = this.truth(filter, body);
                let skipped = this.those(body, holds.negated());
                this.remove(body, skipped);
                skip(this, skipped);
                this.if_any(body, |this| write(this, body, index));
            });
        });
    }

    /// Binds `local` to the element at `index` for the code that `write` emits.
    pub(super) fn with_element_at<T>(&mut self, local: u32, index: Word, write: impl FnOnce(&mut Self) -> T) -> T {
        // An argument that is used inside its own use binds the same local again.
        let outer = self.locals.insert(local, Binding::At(index));
        let result = write(self);
        self.locals.remove(&local);
        self.locals.extend(outer.map(|binding| (local, binding)));
        result
    }

    /// `element in list`.
    pub(super) fn contains(&mut self, key: u32, element: &Expr, lanes: Bit) -> Truth {
        let (list, wanted, undecided) = (self.elements(key), self.words(element, lanes), self.copy(lanes));
        let is_widened = self.fields(self.source.keys[key as usize].ty)[0] != element.ty;
        self.each(self.length(key), list.count, undecided, |this, lanes, index| {
            let mut first = this.gather(list, index, 0..wanted.len() as u32, lanes);
            if is_widened {
                first[0] = this.unary(Unary::Widen, lanes, first[0]);
            }
            let is_equal = this.equal(element.ty, lanes, &first, &wanted);
            let decided = this.those(lanes, is_equal);
            this.remove(undecided, decided);
        });
        Truth::not(undecided)
    }

    /// `highest` or `lowest`.
    pub(super) fn extreme(&mut self, is_highest: bool, local: u32, body: &Expr, lanes: Bit) -> Vec<Word> {
        let (zero, unset) = (self.int(0), self.copy(lanes));
        let result: Vec<_> = (0..self.width(body.ty)).map(|_| self.variable(lanes, zero)).collect();
        self.each_element(local, lanes, |this, lanes, _| {
            let value = this.words(body, lanes);
            let first = this.those(lanes, unset);
            this.set_all(&result, first, value.clone());
            this.remove(unset, lanes);
            if body.ty == Type::Float {
                let extreme =
                    this.each_axis(if is_highest { Binary::Max } else { Binary::Min }, lanes, &result, &value);
                return this.set_all(&result, lanes, extreme);
            }
            let beats = if is_highest { this.less(lanes, &result, &value) } else { this.less(lanes, &value, &result) };
            let beaten = this.those(lanes, beats);
            this.set_all(&result, beaten, value);
        });
        result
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
            let sums = this.each_axis(add, lanes, &total, &term);
            this.set_all(&total, lanes, sums);
        });
        total
    }

    /// The index of the best element; outside the list if it is empty.
    fn best(&mut self, local: u32, body: &Expr, lanes: Bit) -> Word {
        let outside = self.int(-1);
        let place = self.variable(lanes, outside);
        let highest: Vec<_> = (0..self.width(body.ty)).map(|_| self.variable(lanes, outside)).collect();
        let unset = self.copy(lanes);
        self.each_element(local, lanes, |this, lanes, index| {
            let value = this.words(body, lanes);
            let is_better = if body.ty == Type::Float {
                // Written so that a number displaces a NaN and a NaN displaces nothing.
                let is_number = this.compare(Compare::FloatEqual, lanes, value[0], value[0]);
                let is_no_better = this.compare(Compare::FloatLessEqual, lanes, value[0], highest[0]);
                this.and(is_number, is_no_better.negated())
            } else {
                this.less(lanes, &highest, &value)
            };
            let is_taken = this.or(is_better, unset.into());
            let taken = this.those(lanes, is_taken);
            this.set_all(&highest, taken, value);
            this.set(place, taken, index);
            this.remove(unset, lanes);
        });
        place
    }
}
