//! Gestures that reshape nodes: wrapping, unwrapping, changing, extracting and disabling.

use std::collections::HashSet;
use std::mem::discriminant;

use etho_compiler::read::{Typed, ValueType};
use etho_compiler::spell::call_text;
use etho_compiler::{Session, ast};
use etho_syntax::edit::{self, HOLE};
use etho_syntax::literal::quote;
use etho_syntax::{Form, TextEdit, Tree};

use super::blank::{Blank, fields_after, named_type, noun};
use super::clipboard::Piece;
use super::editing::{Editing, find};
use super::place::listed;
use super::{Address, NewPart, Placement, Result};

/// The node at an address, inside any `Disabled`.
fn node<'t>(tree: &'t Tree, address: &Address) -> Result<(Typed<'t>, Address)> {
    let (node, path) = find(tree, address)?.enabled(&address.path);
    match node.type_name {
        "Node" => Ok((node, address.with(path))),
        other => Err(format!("that is for nodes, and this {} is none", noun(other))),
    }
}

/// The nearest nodes inside a value, in order.
pub(super) fn children(value: Typed, address: &Address) -> Vec<Address> {
    let mut members = value.members();
    members.sort_by_key(|(step, _)| step == "else");
    let inside = |(step, member): (String, Typed)| match member.type_name {
        "Node" => vec![address.join(step)],
        _ => children(member, &address.join(step)),
    };
    members.into_iter().flat_map(inside).collect()
}

/// Refuses a node that holds more than nodes.
fn check_is_plain(node: Typed, verb: &str) -> Result {
    if let keyword @ ("Machine" | "Utility" | "Planner") = node.keyword() {
        return Err(format!("to {verb} a `{keyword}` would lose its parts; move out what is to stay, and delete it"));
    }
    Ok(())
}

impl Editing<'_> {
    pub(super) fn wrap_one(&mut self, part: &Address, keyword: &str) -> Result {
        let tree = self.tree(&part.file)?;
        node(&tree, part)?;
        let wrapper = Blank::around(tree.notation, &HOLE.to_string()).variant(named_type("Node"), keyword)?;
        if !wrapper.contains(HOLE) {
            return Err(format!("a `{keyword}` has no children"));
        }
        self.apply(&part.file, edit::wrap(find(&tree, part)?.syntax, &wrapper))
    }

    /// Several nodes that go into a node with one child become a `Sequence`.
    pub(super) fn wrap(&mut self, parts: &[Address], keyword: &str) -> Result<Address> {
        let marks = self.mark_all(parts)?;
        let first = self.address(marks[0])?;
        if marks.len() == 1 {
            return self.wrap_one(&first, keyword).map(|()| first);
        }
        if listed(&*self.tree(&first.file)?, &first).is_none() {
            return Err("several nodes can be put together only where the first is in a list".into());
        }
        // They are moved into it, so that each takes its comments along.
        let sequence = NewPart { kind: "Sequence".into(), text: String::new() };
        node(&*self.tree(&first.file)?, &first)?;
        let sequence = self.put_new(&sequence, &first, Placement::Before)?;
        let sequence = self.mark(&sequence)?;
        for mark in marks {
            let part = self.address(mark)?;
            node(&*self.tree(&part.file)?, &part)?;
            self.move_one(mark, &self.address(sequence)?, Placement::Into, false)?;
        }
        let (sequence, mut trial) = (self.address(sequence)?, Blank::around(self.notation(&first.file)?, ""));
        trial.variant(named_type("Node"), keyword)?;
        if !trial.children.is_empty() {
            return Err(format!("a `{keyword}` has no children"));
        }
        self.change(&sequence, &NewPart { kind: keyword.into(), text: String::new() }).map(|()| sequence)
    }

    pub(super) fn unwrap(&mut self, part: &Address) -> Result {
        let tree = self.tree(&part.file)?;
        let (outer, address) = node(&tree, part)?;
        check_is_plain(outer, "unwrap")?;
        let children = children(outer, &address);
        if children.is_empty() {
            return Err(format!("this `{}` has no child to take its place", outer.keyword()));
        } else if children.len() > 1 && listed(&tree, &address).is_none() {
            return Err(format!(
                "there is room for one node here, and this `{}` has {}",
                outer.keyword(),
                children.len()
            ));
        }
        let marks = children.iter().map(|child| self.mark(child)).collect::<Result<Vec<_>>>()?;
        let mut last = address.clone();
        for &mark in &marks[1..] {
            last = self.move_one(mark, &last, Placement::After, false)?;
            self.select(&last)?;
        }
        let (tree, first) = (self.tree(&part.file)?, self.address(marks[0])?);
        self.apply(&part.file, edit::unwrap(find(&tree, &address)?.syntax, find(&tree, &first)?.syntax))?;
        self.select(part)
    }

    pub(super) fn change(&mut self, part: &Address, into: &NewPart) -> Result {
        let tree = self.tree(&part.file)?;
        let (old, address) = node(&tree, part)?;
        check_is_plain(old, "change")?;
        let mut blank = Blank::new(tree.notation);
        let pieces =
            children(old, &address).into_iter().map(|child| Piece::of(&tree, &child)).collect::<Result<Vec<_>>>()?;
        let is_vacant = matches!(&pieces[..], [only] if only.text == tree.notation.name("Idle"));
        blank.children = pieces.into_iter().filter(|_| !is_vacant).map(|it| it.comments + &it.text).collect();
        let kept = old.fields().iter().filter(|field| !matches!(&*field.name, "run" | "of" | "then" | "else" | "key"));
        blank.known.extend(kept.filter_map(|field| Some((&*field.name, edit::copy(old.get(&field.name)?.syntax)))));
        // A condition is a field of some nodes, and all that others hold.
        let tests = |keyword: &str| matches!(keyword, "Check" | "WaitUntil" | "Guard" | "If");
        let condition = old.get("when").or(old.get("0")).filter(|_| tests(old.keyword()) && tests(&into.kind));
        blank
            .known
            .extend(condition.into_iter().flat_map(|it| ["", "when"].map(|field| (field, edit::copy(it.syntax)))));
        let count = blank.children.len();
        let (kind, text) = blank.part(into)?;
        if kind != "Node" {
            return Err(format!("a node cannot become a {}", noun(kind)));
        } else if count > 0 && blank.children.len() == count {
            return Err(format!("a `{}` has no children; unwrap or delete those of this node first", into.kind));
        } else if !blank.children.is_empty() {
            return self.wrap_one(&address, &into.kind);
        }
        let new = Tree::parse(0, text.as_str().into(), tree.notation).map_err(|_| "that node cannot be changed")?;
        let holds = |node: Typed| {
            let contents = node.contents()?;
            let item = if let ValueType::List(item) = contents.ty { item.plain().0 } else { contents.type_name };
            (item == "Node").then(|| discriminant(contents.ty))
        };
        if holds(old).is_some() && holds(old) == Typed::new(new.root(), named_type("Node")).and_then(holds) {
            let keyword = TextEdit::new(old.syntax.tag().head().bytes(), tree.notation.name(&into.kind));
            self.apply(&part.file, Some(vec![keyword]))
        } else {
            self.replace(&part.file, old.syntax, &text)
        }
    }

    pub(super) fn extract(&mut self, parts: &[Address], name: &str) -> Result {
        let marks = self.mark_all(parts)?;
        let part = if marks.len() == 1 { self.address(marks[0])? } else { self.wrap(parts, "Sequence")? };
        if !ast::is_name(name) {
            return Err("a tree's name is made of letters, digits and `_`, and starts with no digit".into());
        } else if self.called_names(&part.file).contains(name) {
            return Err(format!("`{name}` is declared already"));
        }
        let tree = self.tree(&part.file)?;
        let (body, address) = node(&tree, &part)?;
        let (names, params): (Vec<_>, Vec<_>) = parameters_used(&tree, &part, body).into_iter().unzip();
        let applied = |list: Vec<String>| quote(&call_text(name, &list), tree.notation);
        let call = tree.notation.variant("Do", Some(&applied(names)));
        self.apply(&address.file, Some(vec![edit::replace(body.syntax, &call)]))?;
        self.select(&part)?;
        let (entry, edited) = (format!("{}: {}", applied(params), edit::copy(body.syntax)), self.tree(&part.file)?);
        self.apply(&part.file, edit::add_declaration(edited.root(), "trees", &entry, fields_after("trees", true)))
    }

    /// The names that a new tree of a file cannot have.
    pub(super) fn called_names(&self, file: &str) -> HashSet<String> {
        let files = Session::new(self.sources).source_files(file).unwrap_or_default();
        let fields = ["trees", "actions", "commands", "queries", "defs"];
        fields.iter().flat_map(|field| files.entries(field)).map(|entry| entry.name).collect()
    }

    pub(super) fn disable(&mut self, parts: &[Address]) -> Result {
        let marks = self.mark_all(parts)?;
        let mut states = Vec::new();
        for &mark in &marks {
            let part = self.address(mark)?;
            states.push(find(&*self.tree(&part.file)?, &part)?.is_disabled());
        }
        let is_enabling = states.iter().all(|is_disabled| *is_disabled);
        for (mark, is_disabled) in marks.into_iter().zip(states) {
            let part = self.address(mark)?;
            let tree = self.tree(&part.file)?;
            let value = find(&tree, &part)?;
            match value.type_name {
                _ if is_disabled != is_enabling => {}
                "Node" if is_enabling => {
                    self.apply(&part.file, edit::unwrap(value.syntax, value.enabled("").0.syntax))?
                }
                "Node" => self.wrap_one(&part, "Disabled")?,
                "State" => return Err("a state cannot be disabled; disable its `run`, or the transitions to it".into()),
                _ if is_enabling => self.remove(&part.join("disabled"))?,
                _ => self.write(&part.join("disabled"), "true")?,
            }
            self.select(&part)?;
        }
        Ok(())
    }
}

/// The name and the declaration of each parameter of the tree around a node that the node names. What an `each` or a
/// `Let` binds needs no passing on.
fn parameters_used(tree: &Tree, address: &Address, node: Typed) -> Vec<(String, String)> {
    let position = address.path.strip_prefix("trees/").and_then(|rest| rest.split('/').next()?.parse().ok());
    let head = position.and_then(|position| tree.root().written("trees")?.entries().nth(position));
    let head = head.map(|(key, _)| key.content()).unwrap_or_default();
    let params = ast::signature(&head).map(|signature| signature.params).unwrap_or_default();
    let strings = Vec::from_iter(node.syntax.descendants().filter(|it| it.form() == Form::Text).map(|it| it.content()));
    let ends = params.iter().skip(1).map(|next| next.name.span.start).chain(head.rfind(')'));
    let declared = params.iter().zip(ends).map(|(param, end)| {
        (param.name.text.clone(), head[param.name.span.start..end].trim_end().trim_end_matches(',').to_owned())
    });
    declared.filter(|(name, _)| strings.iter().any(|text| ast::words(text).any(|(_, word)| word == name))).collect()
}
