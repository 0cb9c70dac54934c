//! Puts parts into a source, and takes them out.

use etho_compiler::read::{Typed, ValueType};
use etho_syntax::{Tree, edit};

use super::blank::{Blank, has_run, in_order, noun};
use super::clipboard::Piece;
use super::editing::{Editing, Mark, find, type_at};
use super::{Address, NewPart, Placement, Result};

/// Where a part can go.
enum Spot {
    /// Before the item at `position` of a list that need not be written yet, whose items are of the type `holds`.
    List { list: Address, position: usize, holds: &'static str },
    /// The place of an only child that is missing or `Idle`.
    Slot(Address),
    /// Into a new `Sequence` with an only child, after it or before.
    Beside(Address, bool),
}

/// The places of the only children that a part has or could have.
fn slots(part: Typed, address: &Address) -> Vec<Address> {
    let fields = in_order(part.fields(), false).into_iter().filter(|field| field.ty.plain().0 == "Node");
    let mut steps = Vec::from_iter(fields.map(|field| field.name.clone()));
    if part.type_name == "Node"
        && steps.is_empty()
        && !part.contents().is_some_and(|it| matches!(it.ty, ValueType::List(_)))
    {
        steps.extend(part.members().into_iter().filter(|(_, it)| it.type_name == "Node").map(|(step, _)| step));
    }
    steps.iter().map(|step| address.join(step)).collect()
}

/// The lists that a part has or could have, each with the type of its items.
fn lists(part: Typed, address: &Address) -> Vec<(Address, &'static ValueType)> {
    let item = |ty: &'static ValueType| if let ValueType::List(item) = ty.plain().1 { Some(&**item) } else { None };
    let own = part.contents().and_then(|it| item(it.ty)).map(|item| (address.clone(), item));
    own.into_iter().chain(part.fields().iter().filter_map(|it| Some((address.join(&it.name), item(&it.ty)?)))).collect()
}

fn is_vacant(tree: &Tree, slot: &Address) -> bool {
    find(tree, slot).map_or(true, |node| node.keyword() == "Idle")
}

/// The entry that stands or falls with a part: for a child of `Random`, the one with its weight.
pub(super) fn holder(tree: &Tree, part: &Address) -> Address {
    let choice = part.split().filter(|(parent, _)| find(tree, parent).is_ok_and(|it| it.type_name == "Choice"));
    choice.map_or(part.clone(), |(choice, _)| choice)
}

/// The list that a part is an item of, its position there, and the type of the items.
pub(super) fn listed(tree: &Tree, part: &Address) -> Option<(Address, usize, &'static ValueType)> {
    let holder = holder(tree, part);
    let (list, step) = holder.split()?;
    let ValueType::List(item) = find(tree, &list).ok()?.contents()?.ty else { return None };
    Some((list, step.parse().ok()?, item))
}

/// Whether a part leaves no `Idle` behind.
pub(super) fn is_removable(tree: &Tree, part: &Address) -> bool {
    let is_top_node = part.path == "root" || part.split().is_some_and(|(parent, _)| parent.path == "trees");
    !is_top_node && type_at(tree, &holder(tree, part)).is_some_and(|(_, is_optional)| is_optional)
}

fn beside(tree: &Tree, to: &Address, is_after: bool, kind: &str, may_replace: bool) -> Option<Spot> {
    if let Some((list, position, item)) = listed(tree, to) {
        let fits = item.plain().0 == kind || kind == "Node" && has_run(item);
        return fits.then(|| Spot::List { list, position: position + usize::from(is_after), holds: item.plain().0 });
    }
    let is_node = kind == "Node" && find(tree, to).ok()?.type_name == "Node";
    is_node.then(|| {
        if may_replace && is_vacant(tree, to) { Spot::Slot(to.clone()) } else { Spot::Beside(to.clone(), is_after) }
    })
}

/// With `is_eager`, a place that is taken is shared.
fn inside(tree: &Tree, to: &Address, kind: &str, is_eager: bool) -> Option<Spot> {
    let (part, path) = find(tree, to).ok()?.enabled(&to.path);
    let (lists, slots) =
        (lists(part, &to.with(&*path)), if kind == "Node" { slots(part, &to.with(path)) } else { Vec::new() });
    let at_end = |(list, item): &(Address, &'static ValueType)| {
        let position = find(tree, list).ok().and_then(Typed::contents).map_or(0, |it| it.syntax.children().count());
        Spot::List { list: list.clone(), position, holds: item.plain().0 }
    };
    if let Some(list) = lists.iter().find(|(_, item)| item.plain().0 == kind) {
        Some(at_end(list))
    } else if let Some(slot) = slots.iter().find(|slot| is_vacant(tree, slot)) {
        Some(Spot::Slot(slot.clone()))
    } else if let Some(slot) = slots.first() {
        let is_list = |spot: &Spot| matches!(spot, Spot::List { holds: "Node", .. });
        let shared = inside(tree, slot, kind, false).filter(is_list).unwrap_or(Spot::Beside(slot.clone(), true));
        (is_eager || part.type_name != "Node").then_some(shared)
    } else {
        lists.iter().find(|(_, item)| kind == "Node" && has_run(item)).map(at_end)
    }
}

fn spot(tree: &Tree, to: &Address, placement: Placement, kind: &str, may_replace: bool) -> Result<Spot> {
    let is_alike = find(tree, to)?.type_name == kind && kind != "Node";
    let after = |to: &Address| beside(tree, to, true, kind, may_replace);
    let nearest = match placement {
        Placement::Before | Placement::After => beside(tree, to, placement == Placement::After, kind, may_replace),
        Placement::Near if is_alike => after(to),
        _ => inside(tree, to, kind, placement == Placement::Into).or_else(|| after(to)),
    };
    let outer = || to.ancestry().filter(|it| !it.path.is_empty()).find_map(|it| inside(tree, &it, kind, true));
    nearest.or_else(outer).ok_or_else(|| format!("there is no place for this {} here", noun(kind)))
}

impl Editing<'_> {
    pub(super) fn add(&mut self, part: &NewPart, to: &Address, placement: Placement) -> Result {
        let piece = Piece::blank(part, self.notation(&to.file)?)?;
        self.put_all(&[piece], to, placement)
    }

    /// Adds a node that takes the place of none, and is not selected.
    pub(super) fn put_new(&mut self, part: &NewPart, to: &Address, placement: Placement) -> Result<Address> {
        let tree = self.tree(&to.file)?;
        let piece = Piece::blank(part, tree.notation)?;
        self.put(&piece, &to.file, spot(&tree, to, placement, piece.kind, false)?)
    }

    /// Puts the first piece where it is told, and each other after the one before. They get selected.
    pub(super) fn put_all(&mut self, pieces: &[Piece], to: &Address, mut placement: Placement) -> Result {
        let mut to = to.clone();
        for (index, piece) in pieces.iter().enumerate() {
            let spot = spot(&*self.tree(&to.file)?, &to, placement, piece.kind, index == 0)?;
            (to, placement) = (self.put(piece, &to.file, spot)?, Placement::After);
            self.select(&to)?;
        }
        Ok(())
    }

    fn put(&mut self, piece: &Piece, file: &str, spot: Spot) -> Result<Address> {
        let tree = self.tree(file)?;
        let Piece { comments, text, .. } = piece.in_notation(tree.notation)?;
        let address = match spot {
            Spot::List { list, position, holds } => {
                let is_run = holds != piece.kind;
                let text = if is_run { Blank::around(tree.notation, &text).named(holds) } else { text };
                let tree = self.tree_with(&list)?;
                let container = find(&tree, &list)?.contents().map(|it| it.syntax);
                self.apply(file, container.and_then(|it| edit::insert(it, position, &(comments + &text))))?;
                self.make_names_unique(&list.join(position))?;
                if holds == "Choice" { list.join(position).join("run") } else { list.join(position) }
            }
            Spot::Slot(slot) => self.write(&slot, &(comments + &text)).map(|()| slot)?,
            Spot::Beside(only, is_after) => {
                self.wrap_one(&only, "Sequence")?;
                return self.put(
                    piece,
                    file,
                    Spot::List { list: only, position: usize::from(is_after), holds: "Node" },
                );
            }
        };
        Ok(address)
    }

    /// The file of a list, once the list is written.
    fn tree_with(&mut self, list: &Address) -> Result<std::rc::Rc<Tree>> {
        if find(&*self.tree(&list.file)?, list).is_err() {
            self.write(list, "[]")?;
        }
        self.tree(&list.file)
    }

    pub(super) fn duplicate(&mut self, parts: &[Address]) -> Result {
        for mark in self.mark_all(parts)? {
            let part = self.address(mark)?;
            let tree = self.tree(&part.file)?;
            // The comments above it are about the original.
            let piece = Piece { comments: String::new(), ..Piece::of(&tree, &part)? };
            let copy = self.put(&piece, &part.file, spot(&tree, &part, Placement::After, piece.kind, false)?)?;
            self.select(&copy)?;
        }
        Ok(())
    }

    pub(super) fn move_parts(&mut self, parts: &[Address], to: &Address, placement: Placement) -> Result {
        if to.ancestry().any(|outer| parts.contains(&outer)) {
            return Err("a part cannot be moved into itself".into());
        }
        let (mut to, mut placement) = (to.clone(), placement);
        for (index, mark) in self.mark_all(parts)?.into_iter().enumerate() {
            (to, placement) = (self.move_one(mark, &to, placement, index == 0)?, Placement::After);
            self.select(&to)?;
        }
        Ok(())
    }

    pub(super) fn move_one(
        &mut self,
        mark: Mark,
        to: &Address,
        placement: Placement,
        may_replace: bool,
    ) -> Result<Address> {
        let part = self.address(mark)?;
        let tree = self.tree(&part.file)?;
        let piece = Piece::of(&tree, &part)?;
        let spot = spot(&*self.tree(&to.file)?, to, placement, piece.kind, may_replace)?;
        let (Spot::List { list: target, .. } | Spot::Slot(target) | Spot::Beside(target, _)) = &spot;
        if target.ancestry().any(|outer| outer == part) {
            return Ok(part);
        }
        let machine = self.machine_around(&part).filter(|_| piece.kind == "State");
        let states = self.names_of_states(&part)?;
        let moved = match (&spot, listed(&tree, &part)) {
            (Spot::List { list, position, holds }, Some((source, from, item)))
                if list.file == part.file && *holds == item.plain().0 =>
            {
                let source_mark = self.mark(&source)?;
                let position = position - usize::from(*list == source && from < *position);
                let gap = position + usize::from(*list == source && from < position);
                let tree = self.tree_with(list)?;
                let (list_mark, holder) = (self.mark(list)?, find(&tree, &holder(&tree, &part))?);
                let container = find(&tree, list)?.contents().map(|it| it.syntax);
                self.apply(&part.file, container.and_then(|it| edit::move_to(holder.syntax, it, gap)))?;
                let item = self.address(list_mark)?.join(position);
                self.make_names_unique(&item)?;
                let moved = self.mark(&if *holds == "Choice" { item.join("run") } else { item })?;
                self.remove_if_empty(&self.address(source_mark)?)?;
                moved
            }
            _ => {
                let put = self.put(&piece, &to.file, spot)?;
                let moved = self.mark(&put)?;
                self.take_out(&self.address(mark)?)?;
                moved
            }
        };
        machine.map_or(Ok(()), |machine| self.forget_states(machine, &states))?;
        self.address(moved)
    }

    /// Selects what is next to the last part, or else around it.
    pub(super) fn delete(&mut self, parts: &[Address]) -> Result {
        let mut candidates = Vec::new();
        for mark in self.mark_all(parts)? {
            // It may have been a transition to a state that has gone.
            let Ok(part) = self.address(mark) else { continue };
            let tree = self.tree(&part.file)?;
            let siblings = listed(&tree, &part).map(|(list, at, _)| [list.join(at + 1), list.join(at.wrapping_sub(1))]);
            let near = siblings.into_iter().flatten().chain(holder(&tree, &part).ancestry().skip(1));
            let is_part =
                |it: &Address| find(&tree, it).is_ok_and(|it| !matches!(it.type_name, "" | "Choice" | "Source"));
            candidates = near.filter(is_part).filter_map(|it| self.mark(&it).ok()).collect();
            let (machine, states) = (self.machine_around(&part), self.names_of_states(&part)?);
            self.take_out(&part)?;
            if !is_removable(&tree, &part) {
                candidates.insert(0, self.mark(&part)?);
            }
            machine.map_or(Ok(()), |machine| self.forget_states(machine, &states))?;
        }
        candidates.into_iter().find_map(|mark| self.address(mark).ok()).map_or(Ok(()), |next| self.select(&next))
    }

    fn take_out(&mut self, part: &Address) -> Result {
        let tree = self.tree(&part.file)?;
        let old = find(&tree, part)?;
        if is_removable(&tree, part) {
            self.remove(&holder(&tree, part))
        } else if old.type_name == "Node" {
            self.apply(&part.file, Some(vec![edit::replace(old.syntax, &tree.notation.name("Idle"))]))
        } else {
            Err("that cannot be left out".into())
        }
    }
}
