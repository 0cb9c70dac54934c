//! What an option with `each` remembers: the element that it runs for, and those that have lately failed.

use etho_format::{Bit, Op, Word};

use super::Entry;
use crate::ir::{Expr, Type};
use crate::lower::{emit::Emitter, list::Array, truth::Truth};

/// The table of failed elements. It has as many entries as the list can hold.
struct Failures {
    /// Some deadline in it may still be ahead.
    any: Bit,
    names: Array,
    deadlines: Array,
}

impl Emitter<'_> {
    /// The option's list, and the type of the first field, by which an element is known.
    fn list_and_name(&self, entry: &Entry) -> Option<(Array, Type)> {
        let key = self.list_of(entry.option.each.as_ref()?.local);
        Some((self.elements(key), self.fields(self.source.keys[key as usize].ty)[0]))
    }

    fn kept(&self, entry: &Entry, words: u32) -> Vec<Word> {
        let first = self.cell(entry.part, "element");
        (first..first + words).map(Word::state).collect()
    }

    /// Whether the element at `index` is the one that the option has kept. True of an option without `each`.
    pub(super) fn is_kept_element(&mut self, entry: &Entry, index: Word, lanes: Bit) -> Truth {
        let Some((list, ty)) = self.list_and_name(entry) else { return true.into() };
        let name = self.gather(list, index, 0..self.width(ty), lanes);
        self.equal(ty, lanes, &name, &self.kept(entry, self.width(ty)))
    }

    pub(super) fn keep_element(&mut self, entry: &Entry, index: Word, lanes: Bit) {
        if let Some((list, _)) = self.list_and_name(entry) {
            let element = self.gather(list, index, 0..list.stride, lanes);
            self.set_all(&self.kept(entry, list.stride), lanes, element);
        }
    }

    fn failures(&self, entry: &Entry) -> Option<Failures> {
        let (any, (list, ty)) = (Bit(self.layout.cell(entry.part, "some failed")?), self.list_and_name(entry)?);
        let array = |name, stride| Array { first: self.cell(entry.part, name), stride, count: list.count };
        Some(Failures { any, names: array("failed", self.width(ty)), deadlines: array("failed until", 2) })
    }

    /// A loop over the table, which is given each entry's index and deadline.
    fn each_failure(&mut self, table: &Failures, lanes: Bit, write: impl FnOnce(&mut Self, Bit, Word, &[Word])) {
        let length = self.int(table.deadlines.count as i32);
        self.each(length, table.deadlines.count, lanes, |this, lanes, index| {
            let deadline = this.gather(table.deadlines, index, 0..2, lanes);
            write(this, lanes, index, &deadline);
        });
    }

    fn still_ahead(&mut self, deadline: &[Word], lanes: Bit) -> Bit {
        let reached = self.test(|to| Op::Reached { to, lanes, low: deadline[0], high: deadline[1] });
        self.those(lanes, reached.negated())
    }

    /// Spares scoring the search through the table once all its deadlines have passed.
    pub(super) fn forget_old_failures(&mut self, entry: &Entry, lanes: Bit) {
        let Some(table) = self.failures(entry) else { return };
        self.with(lanes, table.any, |this, clear| {
            this.each_failure(&table, clear, |this, lanes, _, deadline| {
                let waiting = this.still_ahead(deadline, lanes);
                this.remove(clear, waiting);
            });
            this.remove(table.any, clear);
        });
    }

    pub(super) fn has_failed(&mut self, entry: &Entry, index: Word, lanes: Bit) -> Truth {
        let Some((table, (list, ty))) = self.failures(entry).zip(self.list_and_name(entry)) else {
            return false.into();
        };
        let found = self.none();
        self.with(lanes, table.any, |this, lanes| {
            let name = this.gather(list, index, 0..table.names.stride, lanes);
            this.each_failure(&table, lanes, |this, lanes, index, deadline| {
                let waiting = this.still_ahead(deadline, lanes);
                let failed = this.gather(table.names, index, 0..table.names.stride, waiting);
                let is_same = this.equal(ty, waiting, &name, &failed);
                this.probe_timer(waiting, is_same, deadline);
                this.add_where(found, waiting, is_same);
            });
        });
        found.into()
    }

    /// Puts the kept element in place of the entry whose deadline is the earliest.
    pub(super) fn note_failed_element(&mut self, entry: &Entry, retry_after: &Expr, lanes: Bit) {
        let Some(table) = self.failures(entry) else { return };
        let (zero, last) = (self.int(0), self.int(-1));
        let (place, earliest) = (self.variable(lanes, zero), [self.variable(lanes, last), self.variable(lanes, last)]);
        self.each_failure(&table, lanes, |this, lanes, index, deadline| {
            let is_earlier = this.less(lanes, deadline, &earliest);
            let earlier = this.those(lanes, is_earlier);
            this.set(place, earlier, index);
            this.set_all(&earliest, earlier, deadline.to_vec());
        });
        let (seconds, [low, high]) = (self.word(retry_after, lanes), earliest);
        self.op(Op::Deadline { low, high, lanes, seconds });
        self.scatter(table.deadlines, place, &earliest, lanes);
        self.scatter(table.names, place, &self.kept(entry, table.names.stride), lanes);
        self.add(table.any, lanes);
    }
}
