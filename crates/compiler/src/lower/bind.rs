//! The nodes that give their child names to read: `Let` and `ForEach`. `Pick` is with the utility node.

use etho_format::{Bit, Compare, Lifetime, Type, Word};

use super::declare::in_words;
use super::layout::{Layout, NodeLayout};
use super::list::{Array, Binding};
use super::{declare::stored, emit::Emitter, node::Exits};
use crate::ir::{self, Each, Expr, Node};

impl Layout {
    pub(super) fn add_local(&mut self, source: &ir::Behavior, part: u32, name: &str, local: u32, ty: ir::Type) {
        let first = self.add_value(source, part, name, ty, Lifetime::WhileRunning);
        self.locals.insert(local, Binding::Kept(first));
    }

    /// Gives a part the cells for a value: `name` for its first field and `name.FIELD` for the others. Values are kept
    /// in words, as expressions give them. Returns the first.
    pub(super) fn add_value(
        &mut self,
        source: &ir::Behavior,
        part: u32,
        name: &str,
        ty: ir::Type,
        lifetime: Lifetime,
    ) -> u32 {
        let first = self.schema.words;
        let fields = match ty {
            ir::Type::Record(record) => {
                source.records[record as usize].params.iter().map(|it| (&*it.name, it.ty)).collect()
            }
            ty => vec![("", ty)],
        };
        for (position, (field, ty)) in fields.into_iter().enumerate() {
            let name = if position == 0 { name.to_owned() } else { format!("{name}.{field}") };
            self.add_cell(part, &name, in_words(stored(ty)), lifetime);
        }
        first
    }

    pub(super) fn add_for_each(&mut self, source: &ir::Behavior, part: u32, each: &Each, locals: &[u32]) {
        self.add_cell(part, "length", Type::Int, Lifetime::WhileRunning);
        let ty = source.keys[source.locals[each.local as usize].list as usize].ty;
        for (position, &local) in locals.iter().enumerate() {
            self.add_local(source, part, &format!("copy {position}"), local, ty);
        }
    }
}

impl Emitter<'_> {
    /// The first state word of a local that is kept in cells.
    pub(super) fn kept_at(&self, local: u32) -> u32 {
        let Binding::Kept(first) = self.layout.locals[&local] else { unreachable!("the layout keeps its locals") };
        first
    }

    pub(super) fn bind(&mut self, layout: NodeLayout, bind: &[(u32, Expr)], run: &Node, lanes: Bit, exits: Exits) {
        let is_new = self.is_new(layout);
        self.with(lanes, is_new, |this, lanes| {
            for (local, value) in bind {
                let words = this.words(value, lanes);
                this.set_state(this.kept_at(*local), lanes, words);
            }
        });
        self.tick(run, lanes, exits);
    }

    pub(super) fn for_each(&mut self, layout: NodeLayout, each: &Each, copies: &[Node], lanes: Bit, exits: Exits) {
        let (length, is_new) = (self.cell(layout.part, "length"), self.is_new(layout));
        self.with(lanes, is_new, |this, lanes| this.copy_list(each, length, lanes));
        let going_on = self.split(lanes, is_new.negated());
        for (position, copy) in copies.iter().enumerate() {
            let is_here = self.is_at(copy);
            self.add_where(lanes, going_on, is_here);
            self.if_any(lanes, |this| {
                let position = this.int(position as i32);
                let has_element = this.compare(Compare::IntLess, lanes, position, Word::state(length));
                this.keep(lanes, has_element, exits.success);
                this.if_any(lanes, |this| this.tick(copy, lanes, Exits { success: lanes, ..exits }));
            });
        }
        self.add(exits.success, lanes);
    }

    /// Sets the state word `length` to the number of elements, the words after it to them, and the rest to zero.
    fn copy_list(&mut self, each: &Each, length: u32, lanes: Bit) {
        let list = self.elements(self.list_of(each.local));
        let (copies, length) = (Array { first: length + 1, ..list }, Word::state(length));
        let (zero, capacity) = (self.int(0), self.int(list.count as i32));
        self.each(capacity, list.count, lanes, |this, lanes, index| {
            this.scatter(copies, index, &vec![zero; list.stride as usize], lanes);
        });
        self.set(length, lanes, zero);
        self.each_element(each.local, lanes, |this, lanes, index| {
            let element = this.gather(list, index, 0..list.stride, lanes);
            this.scatter(copies, length, &element, lanes);
            this.count(length, lanes, 1);
        });
    }
}
