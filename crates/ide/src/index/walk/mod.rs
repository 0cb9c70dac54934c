//! Walks a file's tree along the model's schema, and notes its declarations, its words and its strings.

mod context;
mod declare;

use std::collections::HashSet;
use std::sync::Arc;

use super::file::{CodeString, Context, FileIndex, Item, comment};
use super::string_kind::{StringKind, declared_in, holds, named_by};
use super::structure::{Expected, Spelling, Word};
use super::{Kind, Symbol};
use etho_compiler::ir::Span;
use etho_compiler::read::{self, Field, FileSchema, Name, StringSpans, ValueType};
use etho_compiler::suggest::excerpt;
use etho_compiler::{FileKind, join_paths, stack};
use etho_syntax::{Form, Notation, SyntaxNode};

pub(super) fn index_file(file: u32, path: &str, name: Name, text: Arc<str>, schema: &'static FileSchema) -> FileIndex {
    let parsed = read::parse_with_recovery(file, text.clone(), name.notation);
    let (about, links, items, symbols, unread, tree, strings, words) = Default::default();
    let (path, kind, notation) = (path.to_owned(), name.kind(), name.notation);
    let indexed =
        FileIndex { path, text, kind, about, links, items, symbols, unread, notation, schema, tree, strings, words };
    let Some(tree) = parsed else { return indexed };
    let indexed = stack::with_room(tree.depth > read::SHALLOW, || {
        let root = tree.root();
        let mut walk = Walk { indexed, root, read: HashSet::new() };
        walk.value(root, &schema.root, None, &Arc::default());
        let about = root.written("about").map(|about| about.content().into_owned());
        let about = about.unwrap_or_else(|| comment(&walk.indexed.text, root.span()));
        let links = self::links(&walk.indexed.path, kind, root);
        let is_unread =
            |it: &SyntaxNode| matches!(it.form(), Form::Text | Form::Word) && !walk.read.contains(&it.span());
        let unread = root.descendants().filter(is_unread).map(|it| (it.span(), it.content().into_owned())).collect();
        FileIndex { about, links, unread, ..walk.indexed }
    });
    FileIndex { tree: Some(tree), ..indexed }
}

/// The paths of the sources that the file at `path` names.
pub(super) fn links(path: &str, kind: FileKind, root: SyntaxNode) -> Vec<String> {
    source_paths(kind, root).map(|value| join_paths(path, &value.path())).collect()
}

/// The strings that hold the paths of sources. A source has them at its top level.
pub(crate) fn source_paths(kind: FileKind, root: SyntaxNode<'_>) -> impl Iterator<Item = SyntaxNode<'_>> {
    let owners = root.descendants().take(if kind == FileKind::Source { 1 } else { usize::MAX });
    let holds_paths =
        move |(key, _): &(SyntaxNode, SyntaxNode)| matches!(holds(kind, "", &key.content()), Some(StringKind::Path));
    let values = owners.flat_map(SyntaxNode::entries).filter(holds_paths).flat_map(|(_, value)| value.descendants());
    values.filter(|value| value.form() == Form::Text)
}

struct Walk<'a> {
    indexed: FileIndex,
    root: SyntaxNode<'a>,
    /// The values and keys whose meaning is known.
    read: HashSet<Span>,
}

impl<'a> Walk<'a> {
    fn value(
        &mut self,
        place: SyntaxNode<'a>,
        written: &'static ValueType,
        holds: Option<&StringKind>,
        context: &Arc<Context>,
    ) {
        let (name, shape) = self.indexed.schema.follow(written);
        match (shape, place.form()) {
            (ValueType::Optional(_), Form::Word) if matches!(place.name(), "None" | "null") => {
                _ = self.read.insert(place.span())
            }
            (ValueType::Scalar, Form::Text) => _ = self.read.insert(place.span()),
            (ValueType::Optional(inner), _) => self.value(place, inner, holds, context),
            (ValueType::Choice(variants), _) => self.choice(place, written, variants, context),
            (ValueType::Amount, _) => self.string(place, Some(&StringKind::Expression), context),
            (ValueType::Names, Form::List) => place.children().for_each(|item| self.string(item, holds, context)),
            (ValueType::Text | ValueType::Names, _) => self.string(place, holds, context),
            (ValueType::List(item), Form::List) => place.children().for_each(|at| self.value(at, item, holds, context)),
            (ValueType::Tuple(items), Form::Tuple | Form::List) => {
                place.children().zip(items).for_each(|(at, item)| self.value(at, item, None, context));
            }
            (ValueType::Map(item), Form::Map) => {
                for (key, value) in place.entries() {
                    self.string(key, holds, context);
                    let (context, answer) =
                        (self.under_key(key, value, context), StringKind::Answer(key.content().into_owned()));
                    self.value(value, item, Some(&answer).filter(|_| self.indexed.kind == FileKind::Test), &context);
                }
            }
            (ValueType::Struct(fields), Form::Map | Form::Struct | Form::Tuple) => {
                self.fields(place, name, fields, context)
            }
            (_, Form::Word) => {
                self.read.extend(matches!(shape, ValueType::Bool | ValueType::Scalar).then(|| place.span()));
                self.word(place.span(), Expected::Value(written), Spelling::Bare);
            }
            _ => {}
        }
    }

    fn choice(
        &mut self,
        place: SyntaxNode<'a>,
        shape: &'static ValueType,
        variants: &'static [(String, Option<ValueType>)],
        context: &Arc<Context>,
    ) {
        let (tag, payload, spelling) = match (place.form(), place.entries().next()) {
            (Form::Word, _) => (place, None, Spelling::Bare),
            (Form::Text, _) if self.indexed.notation == Notation::Json => (place, None, Spelling::Whole),
            (Form::Tuple | Form::Struct, _) if !place.name().is_empty() => (place, Some(place), Spelling::Framed),
            (Form::Map, Some((key, value))) if key.form() == Form::Text => (key, Some(value), Spelling::Framed),
            (Form::Map, Some((key, value))) if key.form() == Form::Word => (key, Some(value), Spelling::Tag),
            _ => return,
        };
        let (name, first_child) = (tag.content(), self.indexed.items.len());
        let head = if tag.form() == Form::Text { tag.inner_span() } else { tag.head() };
        self.word(head, Expected::Value(shape), spelling);
        let Some((name, holds_shape)) = variants.iter().find(|(known, _)| *known == name) else { return };
        self.read.insert(tag.span());
        if let (Some(inner), Some(payload)) = (holds_shape, payload) {
            // In RON, a variant's parentheses are also those of a struct or tuple that it holds.
            let alone = if self.indexed.notation == Notation::Json { payload } else { payload.payload() };
            match self.indexed.schema.follow(inner).1 {
                ValueType::Struct(fields) => {
                    let is_doubled = alone.form() == Form::Struct && alone.name().is_empty();
                    self.fields(if is_doubled { alone } else { payload }, name, fields, context);
                }
                ValueType::Tuple(_) => self.value(payload, inner, None, context),
                _ if self.indexed.notation == Notation::Ron && alone.span() == payload.span() => {
                    let holds = holds(self.indexed.kind, name, "");
                    payload.children().take(1).for_each(|first| self.value(first, inner, holds.as_ref(), context));
                }
                _ => self.value(alone, inner, holds(self.indexed.kind, name, "").as_ref(), context),
            }
        }
        if self.indexed.schema.follow(shape).0 == "Node" {
            let held =
                payload.map(|it| if it.form() == Form::Text { it } else { it.written("when").unwrap_or(it.item(0)) });
            let text = held.filter(|held| held.form() == Form::Text).map(SyntaxNode::content).unwrap_or_default();
            let (name, detail) =
                if name == "Named" && !text.is_empty() { (&*text, "Named") } else { (&**name, &*text) };
            self.item(Kind::Node, name, detail, place.span(), head, first_child);
        }
    }

    fn fields(&mut self, place: SyntaxNode<'a>, owner: &str, fields: &'static [Field], context: &Arc<Context>) {
        let (context, first_child) = (&self.inside(place, owner, context), self.indexed.items.len());
        let expected = Expected::Field(fields, place.span().start);
        if place.form() == Form::Tuple {
            let words = place.children().filter(|child| child.form() == Form::Word);
            words.for_each(|word| self.word(word.span(), expected, Spelling::Bare));
        }
        for (key, value) in place.entries() {
            let has_colon = self.indexed.text[key.span().end as usize..].trim_start().starts_with(':');
            let spelling = if key.form() == Form::Text || has_colon { Spelling::Framed } else { Spelling::Bare };
            self.word(key.inner_span(), expected, spelling);
            let Some(field) = fields.iter().find(|field| field.name == key.content()) else { continue };
            self.read.insert(key.span());
            let is_top = owner.is_empty() && self.indexed.kind == FileKind::Source;
            let first_child = self.indexed.items.len();
            match declared_in(&field.name).filter(|_| is_top) {
                Some(kind) => self.declarations(kind, value, &field.ty, context),
                None => self.value(value, &field.ty, holds(self.indexed.kind, owner, &field.name).as_ref(), context),
            }
            if is_top && self.indexed.items.len() > first_child {
                self.item(Kind::Field, &field.name, "", entry(key, value), key.inner_span(), first_child);
            }
        }
        let name = place.written("name").filter(|name| name.form() == Form::Text);
        if let Some((kind, name)) = named_by(owner).zip(name) {
            let (text, about) = (name.content(), comment(&self.indexed.text, place.span()));
            if kind != Kind::Test {
                self.add(Symbol { about, within: context.within, ..Symbol::new(kind, &text) }, name.inner_span());
            }
            self.item(kind, &text, kind.word(), place.span(), name.inner_span(), first_child);
        }
    }

    fn string(&mut self, place: SyntaxNode, holds: Option<&StringKind>, context: &Arc<Context>) {
        self.read.insert(place.span());
        let Some(holds) = holds.filter(|_| matches!(place.form(), Form::Text | Form::Word)).cloned() else { return };
        let (spans, unquoted) = (StringSpans::of(place), place.form() == Form::Word);
        if unquoted && spans.all().bytes().is_empty() {
            return;
        }
        let is_path = matches!(holds, StringKind::Path) && !unquoted;
        let text = if is_path { place.path() } else { place.content().into_owned() };
        self.indexed.strings.push(CodeString { text, spans, unquoted, holds, context: context.clone() });
    }

    fn word(&mut self, span: Span, expected: Expected, spelling: Spelling) {
        // An empty span is that of a word which recovery has supplied.
        if span.start < span.end {
            self.indexed.words.push(Word { span, expected, spelling });
        }
    }

    /// Adds to the outline, and gives the new item all that have been added from `first_child` on.
    fn item(&mut self, kind: Kind, name: &str, detail: &str, whole: Span, head: Span, first_child: usize) {
        let (name, detail, bytes, head) = (excerpt(name), excerpt(detail), whole.bytes(), head.bytes());
        let children = self.indexed.items.split_off(first_child);
        self.indexed.items.push(Item { kind, name, detail, bytes, head, children });
    }
}

fn entry(key: SyntaxNode, value: SyntaxNode) -> Span {
    Span { end: value.span().end, ..key.span() }
}
