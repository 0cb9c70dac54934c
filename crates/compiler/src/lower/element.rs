//! Remembers one element of a list from think to think, and finds it again after the list has changed.
//!
//! An element is recognised by its first field. Elements that share one are *twins*. Among twins, the one followed
//! agrees with the remembered element in the most other fields, and then is the nearest in place. If the remembered
//! element had twins, and none that remains agrees with it in every enum, text and entity field, it has left the list.
//! So has one for which the `where` of its `each` is false.
//!
//! A *snapshot* of an element is its words, as the list holds them. If it has several fields, two more words follow:
//! its index, and 1 if it has twins.

use etho_format::{Binary, Bit, Cell, Compare, Lifetime, List, Type, Unary, Word};

use super::declare::in_words;
use super::layout::{Layout, zero_will_do};
use super::{emit::Emitter, list::Binding, truth::Truth};
use crate::{ir, limits};

/// The name and type of each cell that stores a snapshot. `name` is that of the first.
pub(super) fn snapshot_cells(name: &str, list: &List) -> Vec<(String, Type)> {
    let mut cells: Vec<_> = list.fields.iter().map(|it| (format!("{name}.{}", it.name), in_words(it.ty))).collect();
    cells[0].0 = name.to_owned();
    if cells.len() > 1 {
        cells.extend(["index", "twins"].map(|what| (format!("{name} {what}"), Type::Int)));
    }
    cells
}

impl Layout {
    /// Gives a part, whose running bit is already set, the cells for the element that it runs for.
    pub(super) fn add_element(&mut self, part: u32, local: u32, list: &List) {
        self.locals.insert(local, Binding::Kept(self.schema.words));
        let extra = zero_will_do(self.part(part).running);
        for (position, (name, ty)) in snapshot_cells("element", list).into_iter().enumerate() {
            self.add_cell(part, &name, ty, if position < list.fields.len() { Lifetime::WhileRunning } else { extra });
        }
        self.twins.extend(self.cell(part, "element twins").map(|at| (local, at)));
    }
}

/// Where a search for a remembered element has found it.
pub(super) struct Found {
    pub lanes: Bit,
    pub index: Word,
    /// The element as it is now.
    pub snapshot: Vec<Word>,
}

impl Emitter<'_> {
    /// The state words of the snapshot that [`Layout::add_element`] gave a part.
    pub(super) fn kept_element(&self, part: u32) -> Vec<Word> {
        let is_element = |cell: &&Cell| cell.name.split(['.', ' ']).next() == Some("element");
        let cells = self.layout.part(part).cells.iter().filter(is_element);
        cells.flat_map(|cell| cell.at..cell.at + cell.ty.words()).map(Word::state).collect()
    }

    /// A snapshot of the element at `index` of the list that `local` ranges over, in words that no statement changes.
    pub(super) fn snapshot(&mut self, local: u32, index: Word, lanes: Bit) -> Vec<Word> {
        let list = self.elements(self.list_of(local));
        let mut snapshot = self.gather(list, index, 0..list.stride, lanes);
        if self.can_have_twins(local) {
            let (_, _, has_twins) = self.first_namesake(local, &snapshot, lanes);
            snapshot.extend([index, self.word_of_truth(has_twins.into(), lanes)]);
        }
        snapshot
    }

    /// Brings the element that a part keeps up to date. Returns the `lanes` where it is still in its list.
    pub(super) fn follow_kept_element(&mut self, part: u32, local: u32, lanes: Bit) -> Bit {
        let (kept, present) = (self.kept_element(part), self.none());
        self.if_any(lanes, |this| {
            let found = this.follow(local, &kept, lanes);
            this.set_all(&kept, found.lanes, found.snapshot);
            this.add(present, found.lanes);
        });
        present
    }

    /// Whether the element at `index` is the one in a snapshot that is up to date.
    pub(super) fn is_element(&mut self, local: u32, snapshot: &[Word], index: Word, lanes: Bit) -> Truth {
        match snapshot.get(self.elements(self.list_of(local)).stride as usize) {
            Some(&own) => self.compare(Compare::Same, lanes, own, index),
            None => self.is_namesake(local, snapshot, index, lanes),
        }
    }

    /// Looks in the list that `local` ranges over for the element of an earlier snapshot.
    pub(super) fn follow(&mut self, local: u32, remembered: &[Word], lanes: Bit) -> Found {
        let list = self.elements(self.list_of(local));
        let (found, index, has_twins) = self.first_namesake(local, remembered, lanes);
        let mut extra = Vec::new();
        if let [_, had_twins] = remembered[list.stride as usize..] {
            let had_twins = self.is_positive(found, had_twins);
            let is_in_doubt = self.or(has_twins.into(), had_twins);
            self.with(found, is_in_doubt, |this, lanes| {
                let has_like = this.closest_twin(local, remembered, index, lanes);
                this.remove(lanes, has_like);
                this.narrow(lanes, had_twins);
                this.remove(found, lanes);
            });
            extra = vec![index, self.word_of_truth(has_twins.into(), found)];
        }
        Found { lanes: found, index, snapshot: [self.gather(list, index, 0..list.stride, found), extra].concat() }
    }

    pub(super) fn can_have_twins(&self, local: u32) -> bool {
        self.element_fields(local).len() > 1
    }

    pub(super) fn element_fields(&self, local: u32) -> Vec<ir::Type> {
        self.fields(self.source.keys[self.list_of(local) as usize].ty)
    }

    /// Whether the element at `index` has the first field of `element`.
    fn is_namesake(&mut self, local: u32, element: &[Word], index: Word, lanes: Bit) -> Truth {
        let ty = self.element_fields(local)[0];
        let name = self.gather(self.elements(self.list_of(local)), index, 0..self.width(ty), lanes);
        self.equal(ty, lanes, &name, element)
    }

    /// A loop over the elements that have the first field of `element`, and for which the local's `where` holds.
    fn each_namesake(&mut self, local: u32, element: &[Word], lanes: Bit, write: impl FnOnce(&mut Self, Bit, Word)) {
        let key = self.list_of(local);
        self.each(self.length(key), self.elements(key).count, lanes, |this, lanes, index| {
            let is_namesake = this.is_namesake(local, element, index, lanes);
            this.with(lanes, is_namesake, |this, lanes| {
                if let Some(filter) = &this.source.locals[local as usize].filter {
                    let holds = this.with_element_at(local, index, |this| this.unprobed(|it| it.truth(filter, lanes)));
                    this.narrow(lanes, holds);
                }
                write(this, lanes, index);
            });
        });
    }

    /// The lanes where some element has the first field of `element`, the index of the first that does, and the lanes
    /// where several do.
    fn first_namesake(&mut self, local: u32, element: &[Word], lanes: Bit) -> (Bit, Word, Bit) {
        let zero = self.int(0);
        let (found, first, several) = (self.none(), self.variable(lanes, zero), self.none());
        self.each_namesake(local, element, lanes, |this, lanes, index| {
            this.add_where(several, lanes, found);
            this.remove(lanes, found);
            this.set(first, lanes, index);
            this.add(found, lanes);
        });
        (found, first, several)
    }

    /// Sets `closest` to the index of the twin that is most like `remembered`. Returns the lanes where some twin
    /// agrees with it in every enum, text and entity field.
    fn closest_twin(&mut self, local: u32, remembered: &[Word], closest: Word, lanes: Bit) -> Bit {
        let (list, worst) = (self.elements(self.list_of(local)), self.int(i32::MAX));
        let (least, has_like) = (self.variable(lanes, worst), self.none());
        self.each_namesake(local, remembered, lanes, |this, lanes, index| {
            // One field that differs counts for more than any distance in the list.
            let offset = this.binary(Binary::IntSubtract, lanes, index, remembered[list.stride as usize]);
            let (difference, like) = (this.unary(Unary::IntAbs, lanes, offset), this.copy(lanes));
            let fields = this.element_fields(local);
            let mut next = this.width(fields[0]);
            for &ty in &fields[1..] {
                let words = next..next + this.width(ty);
                let field = this.gather(list, index, words.clone(), lanes);
                let agrees = this.equal(ty, lanes, &field, &remembered[words.start as usize..]);
                let differing = this.those(lanes, agrees.negated());
                this.count(difference, differing, limits::LIST_CAPACITY as i32);
                if ty.tells_twins_apart() {
                    this.remove(like, differing);
                }
                next = words.end;
            }
            this.add(has_like, like);
            let is_closer = this.compare(Compare::IntLess, lanes, difference, least);
            this.narrow(lanes, is_closer);
            this.set(least, lanes, difference);
            this.set(closest, lanes, index);
        });
        has_like
    }
}
