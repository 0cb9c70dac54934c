//! Lowers the statements that change a list, a record, or a part of a key. A list's words past its length stay zero.

use etho_format::{Binary, Bit, Compare, Word, WordKind};

use super::{emit::Emitter, layout::Layout, list::Array, truth::Truth};
use crate::ir::{self, Expr, ExprKind, Literal, Node, StatementKind, Type, Update};

/// A range, if the value has one.
pub(super) type Bounds = Option<(f64, f64)>;

impl Layout {
    /// A condition that reads the list must see it as it was, so such a `remove` first marks what goes.
    pub(super) fn place_marks(&mut self, source: &ir::Behavior) {
        let statements = source.nodes().into_iter().flat_map(Node::statements);
        let capacities = statements.filter_map(|statement| match &statement.kind {
            StatementKind::Remove { list, when, .. } if reads(source, when, *list) => {
                source.keys[*list as usize].capacity
            }
            _ => None,
        });
        self.marks = self.columns(etho_format::Type::Int, capacities.max().unwrap_or(0));
    }
}

fn reads(source: &ir::Behavior, expr: &Expr, list: u32) -> bool {
    expr.contains(&|kind| match *kind {
        ExprKind::Index(key, _) | ExprKind::Contains(key, _) => key == list,
        ExprKind::Fold { local, .. } => source.locals[local as usize].list == list,
        _ => false,
    })
}

impl Emitter<'_> {
    pub(super) fn push_element(&mut self, key: u32, element: &Expr, lanes: Bit) {
        let (list, length) = (self.elements(key), self.length(key));
        let words = self.detached_words(element, lanes);
        let words = self.clamped(element.ty, self.source.keys[key as usize].range, words, lanes);
        let is_full = self.is_int(lanes, length, list.count as i32);
        self.with(lanes, is_full, |this, full| {
            this.count(length, full, -1);
            let later = Array { first: list.first + list.stride, count: list.count - 1, ..list };
            this.each(length, later.count, full, |this, lanes, index| {
                let next = this.gather(later, index, 0..list.stride, lanes);
                this.scatter(list, index, &next, lanes);
            });
        });
        self.scatter(list, length, &words, lanes);
        self.count(length, lanes, 1);
        self.probe_assignment(key, element, lanes);
    }

    pub(super) fn remove_elements(&mut self, local: u32, when: &Expr, lanes: Bit) {
        let key = self.list_of(local);
        let (list, length, zero) = (self.elements(key), self.length(key), self.int(0));
        // `kept` has a meaning in the lanes that have lost an element, and counts those that stay.
        let (kept, shortened) = (self.variable(lanes, zero), self.none());
        let close_gap = |this: &mut Self, lanes, index, goes: Truth| {
            let gone = this.those(lanes, goes);
            this.remove(lanes, gone);
            this.with(lanes, shortened, |this, lanes| {
                let element = this.gather(list, index, 0..list.stride, lanes);
                this.scatter(list, kept, &element, lanes);
                this.count(kept, lanes, 1);
            });
            this.remove(gone, shortened);
            this.set(kept, gone, index);
            this.add(shortened, gone);
        };
        if matches!(*when.kind, ExprKind::Literal(Literal::Bool(true))) {
            let has_elements = self.is_positive(lanes, length);
            self.add_where(shortened, lanes, has_elements);
        } else if reads(self.source, when, key) {
            let marks = Array { first: self.layout.marks, stride: 1, count: list.count };
            self.each_element(local, lanes, |this, lanes, index| {
                let goes = this.words(when, lanes);
                this.scatter(marks, index, &goes, lanes);
            });
            self.each(length, list.count, lanes, |this, lanes, index| {
                let mark = this.gather(marks, index, 0..1, lanes)[0];
                let goes = this.is_positive(lanes, mark);
                close_gap(this, lanes, index, goes);
            });
        } else {
            self.each_element(local, lanes, |this, lanes, index| {
                let goes = this.truth(when, lanes);
                close_gap(this, lanes, index, goes);
            });
        }
        self.if_any(shortened, |this| {
            this.each(length, list.count, shortened, |this, lanes, index| {
                let is_kept = this.compare(Compare::IntLess, lanes, index, kept);
                this.with(lanes, is_kept.negated(), |this, lanes| {
                    this.scatter(list, index, &vec![zero; list.stride as usize], lanes);
                });
            });
            this.set(length, shortened, kept);
            this.probe_assignment(key, when, shortened);
        });
    }

    /// `target = value` and its kin, for anything but one whole key.
    pub(super) fn store(&mut self, target: &Expr, update: Update, value: &Expr, lanes: Bit) {
        let index = target.index().map(|index| self.detached_words(index, lanes)[0]);
        let (keys, words) = (target.holders(), self.detached_words(value, lanes));
        let (offset, range) = self.place_in_holder(target);
        let Some(index) = index else {
            let old = if update == Update::Set { Vec::new() } else { self.unprobed(|this| this.words(target, lanes)) };
            let mut rest = &self.combined_and_clamped(target.ty, range, update, [old, words], lanes)[..];
            for key in keys {
                let declared = &self.layout.schema.keys[key as usize];
                let (own, later) = rest.split_at(rest.len().min(declared.ty.words() as usize));
                if declared.ty == etho_format::Type::Bool {
                    let truth = self.is_positive(lanes, own[0]);
                    self.assign(Bit(declared.at), lanes, truth);
                } else {
                    self.set_state(declared.at + offset, lanes, own.to_vec());
                }
                self.probe_assignment(key, value, lanes);
                rest = later;
            }
            return;
        };
        let list = self.elements(keys[0]);
        let (part, width) = (Array { first: list.first + offset, ..list }, self.width(target.ty));
        let is_inside = self.compare(Compare::UnsignedLess, lanes, index, self.length(keys[0]));
        self.with(lanes, is_inside, |this, lanes| {
            let old = if update == Update::Set { Vec::new() } else { this.gather(part, index, 0..width, lanes) };
            let words = this.combined_and_clamped(target.ty, range, update, [old, words], lanes);
            this.scatter(part, index, &words, lanes);
            this.probe_assignment(keys[0], value, lanes);
        });
    }

    /// The first word of a target within its key or element, and its range.
    fn place_in_holder(&self, target: &Expr) -> (u32, Bounds) {
        match &*target.kind {
            ExprKind::Field(whole, axis) if whole.ty == Type::Vec3 => (self.place_in_holder(whole).0 + axis, None),
            ExprKind::Field(whole, field) => {
                let fields = self.source.fields(whole.ty, None);
                (fields[..*field as usize].iter().map(|&(ty, _)| self.width(ty)).sum(), fields[*field as usize].1)
            }
            ExprKind::Index(key, _) => (0, self.source.keys[*key as usize].range),
            _ => (0, None),
        }
    }

    /// A value in words that no store changes.
    fn detached_words(&mut self, expr: &Expr, lanes: Bit) -> Vec<Word> {
        let words = self.words(expr, lanes).into_iter();
        words.map(|word| if word.kind() == WordKind::State { self.variable(lanes, word) } else { word }).collect()
    }

    /// What an update makes of a `ty`, from its old words and those of the operand.
    pub(super) fn combined_and_clamped(
        &mut self,
        ty: Type,
        range: Bounds,
        update: Update,
        [old, mut words]: [Vec<Word>; 2],
        lanes: Bit,
    ) -> Vec<Word> {
        if let Some(op) = update.operator(ty == Type::Int) {
            words = self.each_axis(op, lanes, &old, &words);
        }
        self.clamped(ty, range, words, lanes)
    }

    /// Clamps a value to its range, or each field of a record to its own.
    fn clamped(&mut self, ty: Type, range: Bounds, mut words: Vec<Word>, lanes: Bit) -> Vec<Word> {
        let mut at = 0;
        for (ty, range) in self.source.fields(ty, range) {
            if let Some((low, high)) = range {
                let ops = if ty == Type::Int { [Binary::IntMax, Binary::IntMin] } else { [Binary::Max, Binary::Min] };
                for (op, bound) in ops.into_iter().zip([low, high]) {
                    let bound = if ty == Type::Int { self.int(bound as i32) } else { self.float(bound as f32) };
                    words[at] = self.binary(op, lanes, words[at], bound);
                }
            }
            at += self.width(ty) as usize;
        }
        words
    }
}
