//! Writes what is typed into a form, or dragged on a curve.

use std::ops::Range;

use etho_compiler::read::{Typed, ValueType, called_name};
use etho_compiler::{Session, Sources};
use etho_syntax::literal::quote;
use etho_syntax::{Form, SyntaxNode, TextEdit, Tree, edit};

use super::blank::{Blank, fields_after};
use super::editing::{Editing, find, type_at};
use super::{Address, Result};
use crate::{renamable, rename};

/// A file as it would be with a string that is still being typed.
pub struct Trial {
    /// All of its text.
    pub text: String,
    /// The bytes of the string.
    pub string: Range<usize>,
    /// The offset of the cursor.
    pub cursor: usize,
}

/// Puts a text into a field, so that it can be completed and checked. `before` and `after` are on the two sides of the cursor.
pub fn try_text(sources: &dyn Sources, field: &Address, before: &str, after: &str) -> Result<Trial> {
    let mut editing = Editing::new(sources);
    let notation = editing.notation(&field.file)?;
    editing.write(field, &quote(&[before, after].concat(), notation))?;
    let tree = editing.tree(&field.file)?;
    let string = find(&tree, field)?.syntax.bytes();
    Ok(Trial { text: tree.text.to_string(), cursor: string.start + quote(before, notation).len() - 1, string })
}

/// A number as both notations spell it.
fn number(text: &str) -> Option<String> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    Some(if serde_json::from_str::<f64>(text).is_ok() { text.into() } else { number.to_string() })
}

/// What was typed, as a value of a type.
fn spell(text: &str, ty: &'static ValueType, tree: &Tree) -> Result<String> {
    let quoted = |text: &str| quote(text.trim(), tree.notation);
    let list =
        || format!("[{}]", Vec::from_iter(text.split(',').filter(|it| !it.trim().is_empty()).map(quoted)).join(", "));
    let is_one_name =
        || !text.contains(',') || tree.root().descendants().any(|it| it.form() == Form::Text && it.content() == text);
    match ty.plain() {
        ("Node", _) => Ok(tree.notation.name("Idle")),
        (_, ValueType::Text) => Ok(quoted(text)),
        (_, ValueType::Amount) => Ok(number(text).unwrap_or_else(|| quoted(text))),
        (_, ValueType::Names) if is_one_name() => Ok(quoted(text)),
        (_, ValueType::Names) => Ok(list()),
        (_, ValueType::List(item)) => Ok(if matches!(**item, ValueType::Text) { list() } else { "[]".into() }),
        (_, ValueType::Bool) => Ok((text == "true").to_string()),
        (_, ValueType::Number) => number(text).ok_or("that must be a number".into()),
        (_, ValueType::Whole(range)) => {
            let whole = text.parse().ok().filter(|whole| range.contains(whole)).map(|whole: i128| whole.to_string());
            whole.ok_or(format!("that must be a whole number from {} to {}", range.start(), range.end()))
        }
        (_, ty @ ValueType::Choice(_)) if !text.is_empty() => Blank::new(tree.notation).variant(ty, text),
        _ => Ok(Blank::new(tree.notation).value(ty, "")),
    }
}

impl Editing<'_> {
    pub(super) fn set(&mut self, field: &Address, text: &str, project: &dyn Fn() -> Vec<String>) -> Result {
        let tree = self.tree(&field.file)?;
        let ((ty, is_optional), (owner, step)) =
            type_at(&tree, field).zip(field.split()).ok_or("there is no such field")?;
        if ty.plain().0 == "Node" || matches!(find(&tree, field), Ok(old) if old.keyword() == text && !text.is_empty())
        {
            return Ok(());
        } else if text.is_empty() && is_optional {
            return self.remove(field);
        } else if text.is_empty() && owner.path.ends_with("/range") {
            return self.remove(&owner);
        }
        let value = spell(text, ty, &tree)?;
        let is_signature = matches!(&*owner.path, "actions" | "commands" | "queries" | "events" | "records");
        let is_variant = owner.split().is_some_and(|(section, _)| section.path == "enums");
        let is_name = is_variant || step == "name" && !owner.path.is_empty();
        if let Some(old) = find(&tree, field).ok().filter(|_| is_signature || is_name) {
            self.rename(&field.file, old.syntax, text, is_signature, project)?;
        }
        self.write(field, &value)?;
        // A new transition has an empty `when`, which any other reason to take it replaces.
        let tree = self.tree(&field.file)?;
        let is_blank = |it: Typed| it.type_name == "Transition" && it.strings("when") == [""];
        if matches!(step, "on" | "after" | "immediate") && find(&tree, &owner).is_ok_and(is_blank) {
            self.remove(&owner.join("when"))?;
        }
        Ok(())
    }

    pub(super) fn set_items(&mut self, list: &Address, texts: &[String]) -> Result {
        let tree = self.tree(&list.file)?;
        let mut old = Vec::from_iter(find(&tree, list).into_iter().flat_map(Typed::members).map(|(_, it)| it.text()));
        while old.len() > texts.len() {
            let position = old.iter().rposition(|text| !texts.contains(text)).unwrap_or(old.len() - 1);
            old.remove(position);
            self.remove(&list.join(position))?;
        }
        let mut changed = texts.iter().enumerate().filter(|&(position, text)| old.get(position) != Some(text));
        changed.try_for_each(|(position, text)| self.write(&list.join(position), &quote(text, tree.notation)))
    }

    pub(super) fn rename_entry(&mut self, entry: &Address, text: &str, project: &dyn Fn() -> Vec<String>) -> Result {
        fn key<'t>(tree: &'t Tree, entry: &Address) -> Result<SyntaxNode<'t>> {
            let value = find(tree, entry)?.syntax;
            let pair = value.parent().and_then(|map| map.entries().find(|(_, own)| *own == value));
            pair.map(|(key, _)| key).ok_or("that has no name".into())
        }
        let tree = self.tree(&entry.file)?;
        let old = key(&tree, entry)?;
        if old.content() == text {
            return Ok(());
        }
        check_is_new(old.parent(), text)?;
        let is_signature = ["trees/", "defs/"].iter().any(|section| entry.path.starts_with(section));
        self.rename(&entry.file, old, text, is_signature, project)?;
        let tree = self.tree(&entry.file)?;
        self.replace(&entry.file, key(&tree, entry)?, &quote(text, tree.notation))
    }

    /// Renames the name that `old` declares, if `new` has another. This must be the gesture's first edit.
    fn rename(
        &mut self,
        file: &str,
        old: SyntaxNode,
        new: &str,
        is_signature: bool,
        project: &dyn Fn() -> Vec<String>,
    ) -> Result {
        let (content, offset) = (old.content(), old.inner_span().start as usize);
        let [old, new] = [&*content, new].map(|text| if is_signature { called_name(text) } else { text });
        // Nothing can have used a name that could not be read.
        if old == new || old.is_empty() || renamable(self.sources, file, offset).is_err() {
            return Ok(());
        }
        self.apply_all(&rename(self.sources, &project(), file, offset, new)?)
    }

    pub(super) fn declare(&mut self, section: &Address, name: &str, value: &str) -> Result {
        let tree = self.tree(&section.file)?;
        check_is_new(tree.root().written(&section.path), name)?;
        let name = quote(name, tree.notation);
        let entry = match type_at(&tree, section).filter(|_| !section.path.contains('/')) {
            Some((ValueType::Map(ty), _)) => format!("{name}: {}", spell(value, ty, &tree)?),
            Some((ValueType::List(_), _)) => name,
            _ => return Err("nothing is declared there".into()),
        };
        let later = fields_after(&section.path, true);
        self.apply(&section.file, edit::add_declaration(tree.root(), &section.path, &entry, later))
    }

    /// A named curve is rewritten where it is declared, as `behavior` sees it.
    pub(super) fn set_curve(
        &mut self,
        behavior: &str,
        part: &Address,
        range: &[Option<f64>],
        numbers: &[Option<f64>],
    ) -> Result {
        self.set_numbers(&part.join("range"), range)?;
        if numbers.iter().all(Option::is_none) {
            return Ok(());
        }
        let mut session = Session::new(self.sources);
        let files = session.source_files(behavior).unwrap_or_default();
        let (declared, mut curve) = (files.entries("curves"), part.join("curve"));
        for _ in 0..declared.len() {
            let tree = self.tree(&curve.file)?;
            let name = Some(find(&tree, &curve)?).filter(|it| it.keyword() == "Curve").and_then(|it| it.get("0"));
            let Some(entry) = name.and_then(|name| declared.iter().find(|it| it.name == name.text())) else { break };
            curve = Address { file: session.files().path(entry.head.span().file).into(), path: entry.path.clone() };
        }
        self.set_numbers(&curve, numbers)
    }

    /// `numbers` are in the order of the manual, whatever that of the fields.
    fn set_numbers(&mut self, address: &Address, numbers: &[Option<f64>]) -> Result {
        if numbers.iter().all(Option::is_none) {
            return Ok(());
        }
        let tree = self.tree(&address.file)?;
        let mut members = find(&tree, address)?.members();
        members.sort_by_key(|(step, _)| std::cmp::Reverse(fields_after(step, false).len()));
        let old = members.iter().flat_map(|(_, it)| it.syntax.descendants()).filter(|it| it.form() == Form::Number);
        let old = Vec::from_iter(old);
        if old.len() != numbers.len() {
            return Err("that curve has another shape in the file now".into());
        }
        let edit = |(old, new): (SyntaxNode, &Option<f64>)| {
            let text = |new: f64| if old.source().ends_with(".0") { format!("{new:?}") } else { new.to_string() };
            new.map(|new| TextEdit::new(old.bytes(), text(new)))
        };
        let mut edits = Vec::from_iter(old.into_iter().zip(numbers).filter_map(edit));
        edits.sort_by_key(|edit| edit.bytes.start);
        self.apply(&address.file, Some(edits))
    }
}

/// A key that a map has twice would make the file unreadable.
fn check_is_new(section: Option<SyntaxNode>, name: &str) -> Result {
    if name.is_empty() {
        Err("it needs a name".into())
    } else if section.is_some_and(|it| it.entries().any(|(key, _)| key.content() == name)) {
        Err(format!("`{name}` is declared already"))
    } else {
        Ok(())
    }
}
