//! The elements of a list that have lately failed, each left out until its `retry_after` is over.

use etho_format::{Binary, Bit, Lifetime, List, Op, Type, Word};

use super::element::snapshot_cells;
use super::{emit::Emitter, layout::Layout, list::Array, truth::Truth};
use crate::ir::Expr;

impl Layout {
    /// Gives a part a table of failed elements, with as many entries as the list can hold.
    pub(super) fn add_failures(&mut self, part: u32, list: &List) {
        self.add_cell(part, "some failed", Type::Bool, Lifetime::Always);
        let columns = snapshot_cells("failed", list).into_iter();
        for (name, ty) in columns.chain([("failed until".to_owned(), Type::Moment)]) {
            self.add_cells(part, &name, ty, list.capacity, Lifetime::Always);
        }
    }
}

/// A table of failed elements, with one array for each cell of an entry.
pub(super) struct Failures {
    /// The name that ranges over the list.
    local: u32,
    /// Some deadline in it may still be ahead.
    any: Bit,
    snapshots: Vec<Array>,
    /// The snapshots' indices, if the elements can have twins. While an element is out of its list, its index `i` is
    /// stored as `-1 - i`, which is no element's.
    indices: Option<Array>,
    deadlines: Array,
}

impl Emitter<'_> {
    /// The table that [`Layout::add_failures`] gave a part, if it has one.
    pub(super) fn failures(&self, part: u32, local: u32) -> Option<Failures> {
        let any = Bit(self.layout.cell(part, "some failed")?);
        let list = self.layout.schema.keys[self.list_of(local) as usize].list.as_ref()?;
        let array =
            |name: &str, ty: Type| Array { first: self.cell(part, name), stride: ty.words(), count: list.capacity };
        Some(Failures {
            local,
            any,
            snapshots: snapshot_cells("failed", list).iter().map(|(name, ty)| array(name, *ty)).collect(),
            indices: self.can_have_twins(local).then(|| array("failed index", Type::Int)),
            deadlines: array("failed until", Type::Moment),
        })
    }

    /// Brings the table up to date with the list and the clock. It must come before [`Self::has_failed`] in a think.
    pub(super) fn follow_failures(&mut self, table: &Failures, lanes: Bit) {
        self.with(lanes, table.any, |this, lanes| {
            this.remove(table.any, lanes);
            this.each_failure(table, lanes, |this, lanes, entry, deadline| {
                let waiting = this.still_ahead(deadline, lanes);
                this.add(table.any, waiting);
                let Some(indices) = table.indices else { return };
                this.if_any(waiting, |this| {
                    let (mut remembered, minus_one) = (this.failed_element(table, entry, waiting), this.int(-1));
                    let at = remembered.len() - 2;
                    let flipped = this.binary(Binary::IntSubtract, waiting, minus_one, remembered[at]);
                    let absent = this.binary(Binary::IntMin, waiting, remembered[at], flipped);
                    remembered[at] = this.binary(Binary::IntMax, waiting, remembered[at], flipped);
                    this.scatter(indices, entry, &[absent], waiting);
                    let found = this.follow(table.local, &remembered, waiting);
                    this.store_failed_element(table, entry, &found.snapshot, found.lanes);
                });
            });
        });
    }

    /// Whether the element at `index` is still left out.
    pub(super) fn has_failed(&mut self, table: &Failures, index: Word, lanes: Bit) -> Truth {
        let found = self.none();
        self.with(lanes, table.any, |this, lanes| {
            this.each_failure(table, lanes, |this, lanes, entry, deadline| {
                let waiting = this.still_ahead(deadline, lanes);
                this.if_any(waiting, |this| {
                    let failed = this.failed_element(table, entry, waiting);
                    let is_same = this.is_element(table.local, &failed, index, waiting);
                    this.narrow(waiting, is_same);
                    this.probe_timer(waiting, true, deadline);
                    this.add(found, waiting);
                });
            });
        });
        found.into()
    }

    /// Puts a snapshot in place of the entry whose deadline is the earliest.
    pub(super) fn note_failure(&mut self, table: &Failures, snapshot: &[Word], retry_after: &Expr, lanes: Bit) {
        let (zero, last) = (self.int(0), self.int(-1));
        let (entry, earliest) = (self.variable(lanes, zero), [self.variable(lanes, last), self.variable(lanes, last)]);
        self.each_failure(table, lanes, |this, lanes, index, deadline| {
            let is_earlier = this.less(lanes, deadline, &earliest);
            let earlier = this.those(lanes, is_earlier);
            this.set(entry, earlier, index);
            this.set_all(&earliest, earlier, deadline.to_vec());
        });
        let (seconds, [low, high]) = (self.word(retry_after, lanes), earliest);
        self.op(Op::Deadline { low, high, lanes, seconds });
        self.scatter(table.deadlines, entry, &earliest, lanes);
        self.store_failed_element(table, entry, snapshot, lanes);
        self.add(table.any, lanes);
    }

    /// A loop over the table, which is given each entry's index and deadline.
    fn each_failure(&mut self, table: &Failures, lanes: Bit, write: impl FnOnce(&mut Self, Bit, Word, &[Word])) {
        let length = self.int(table.deadlines.count as i32);
        self.each(length, table.deadlines.count, lanes, |this, lanes, entry| {
            let deadline = this.gather(table.deadlines, entry, 0..2, lanes);
            write(this, lanes, entry, &deadline);
        });
    }

    fn still_ahead(&mut self, deadline: &[Word], lanes: Bit) -> Bit {
        let reached = self.test(|to| Op::Reached { to, lanes, low: deadline[0], high: deadline[1] });
        self.those(lanes, reached.negated())
    }

    fn failed_element(&mut self, table: &Failures, entry: Word, lanes: Bit) -> Vec<Word> {
        table.snapshots.iter().flat_map(|&array| self.gather(array, entry, 0..array.stride, lanes)).collect()
    }

    fn store_failed_element(&mut self, table: &Failures, entry: Word, mut snapshot: &[Word], lanes: Bit) {
        for &array in &table.snapshots {
            let (cell, rest) = snapshot.split_at(array.stride as usize);
            self.scatter(array, entry, cell, lanes);
            snapshot = rest;
        }
    }
}
