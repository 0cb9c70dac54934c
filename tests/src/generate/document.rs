//! A generated source as a tree that can be edited and shrunk, and then spelled in RON or JSON.

use super::vocabulary::Sort;

/// The two spellings of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `NAME.ron`
    Ron,
    /// `NAME.json`
    Json,
}

impl Spelling {
    /// The name of the file with this stem.
    pub fn path(self, stem: &str) -> String {
        format!("{stem}.{}", if self == Spelling::Ron { "ron" } else { "json" })
    }
}

/// A piece of a source: what kind of piece, and the pieces inside it.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// What kind of piece this is.
    pub form: Form,
    /// The pieces inside it.
    pub parts: Vec<Document>,
}

/// The kinds of [`Document`].
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A number, `true` or `false`.
    Plain(String),
    /// A string that needs no escapes.
    Text(String),
    /// The path of the source with this stem.
    Path(&'static str),
    /// An expression of this sort, or a statement. The parts stand in for the `@`s of the text.
    Code(Option<Sort>, String),
    /// `[a, b]`
    List,
    /// `(a, b)`
    Tuple,
    /// `(name: a)`, made of entries.
    Fields,
    /// `{"name": a}`, made of entries.
    Map,
    /// A name and its one part.
    Entry(String),
    /// A variant that is not a node, with at most one part.
    Variant(&'static str),
    /// A node, with at most one part.
    Node(&'static str),
}

impl Document {
    /// Puts `note(mark)` first in the `enter` of these fields, and `note(-mark)` first in their `exit`.
    pub fn mark_enter_and_exit(&mut self, mark: i32) {
        for (name, mark) in [("enter", mark), ("exit", -mark)] {
            let entry = Form::Entry(name.into());
            let old = self.parts.iter().position(|part| part.form == entry).map(|at| self.parts.remove(at));
            let note = Self::new(Form::Text(format!("note({mark})")), []);
            let rest = old.into_iter().flat_map(|entry| entry.parts).flat_map(|list| list.parts);
            self.parts.push(Self::new(entry, [Self::new(Form::List, [note].into_iter().chain(rest))]));
        }
    }

    /// A piece of any shape.
    pub fn new(form: Form, parts: impl IntoIterator<Item = Document>) -> Document {
        Document { form, parts: parts.into_iter().collect() }
    }

    pub(super) fn plain(value: impl ToString) -> Document {
        Document::new(Form::Plain(value.to_string()), [])
    }

    pub(super) fn text(text: impl Into<String>) -> Document {
        Document::new(Form::Text(text.into()), [])
    }

    pub(super) fn list(parts: impl IntoIterator<Item = Document>) -> Document {
        Document::new(Form::List, parts)
    }

    pub(super) fn pair(first: impl ToString, second: impl ToString) -> Document {
        Document::new(Form::Tuple, [Document::plain(first), Document::plain(second)])
    }

    pub(super) fn fields() -> Document {
        Document::new(Form::Fields, [])
    }

    pub(super) fn map() -> Document {
        Document::new(Form::Map, [])
    }

    pub(super) fn node(name: &'static str, inside: Document) -> Document {
        Document::new(Form::Node(name), [inside])
    }

    /// These fields, or this map, with one more entry unless `value` is `None`.
    pub(super) fn with(mut self, name: &str, value: impl Into<Option<Document>>) -> Document {
        self.parts.extend(value.into().map(|value| Document::new(Form::Entry(name.into()), [value])));
        self
    }

    /// Calls `visit` on this piece and then on every piece inside it.
    pub fn visit(&mut self, visit: &mut impl FnMut(&mut Document)) {
        visit(self);
        self.parts.iter_mut().for_each(|part| part.visit(visit));
    }

    /// The text of the source.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let mut text = String::new();
        self.spell(spelling, &mut text);
        text
    }

    fn spell(&self, spelling: Spelling, out: &mut String) {
        let ron = spelling == Spelling::Ron;
        match &self.form {
            Form::Plain(text) => out.push_str(text),
            Form::Text(text) => out.extend(["\"", text, "\""]),
            Form::Path(stem) => out.extend(["\"", &spelling.path(stem), "\""]),
            Form::Code(..) => out.extend(["\"", &self.code(), "\""]),
            Form::Tuple | Form::Fields if ron => self.spell_parts("(", ")", spelling, out),
            Form::List | Form::Tuple => self.spell_parts("[", "]", spelling, out),
            Form::Fields | Form::Map => self.spell_parts("{", "}", spelling, out),
            Form::Entry(_) => self.parts[0].spell(spelling, out),
            Form::Variant(name) | Form::Node(name) => match self.parts.first() {
                None if ron => out.push_str(name),
                None => out.extend(["\"", name, "\""]),
                Some(inside) if ron && matches!(inside.form, Form::Fields | Form::Tuple) => {
                    out.push_str(name);
                    inside.spell(spelling, out);
                }
                Some(_) if ron => self.spell_parts(&format!("{name}("), ")", spelling, out),
                Some(_) => self.spell_parts(&format!("{{\"{name}\": "), "}", spelling, out),
            },
        }
    }

    fn spell_parts(&self, open: &str, close: &str, spelling: Spelling, out: &mut String) {
        let quote = if spelling == Spelling::Ron && self.form == Form::Fields { "" } else { "\"" };
        out.push_str(open);
        for (index, part) in self.parts.iter().enumerate() {
            if index > 0 {
                out.push_str(", ");
            }
            if let Form::Entry(name) = &part.form {
                out.extend([quote, name, quote, ": "]);
            }
            part.spell(spelling, out);
        }
        out.push_str(close);
    }

    fn code(&self) -> String {
        let Form::Code(_, form) = &self.form else { panic!("{self:?} stands inside an expression") };
        let mut operands = self.parts.iter().map(Document::code);
        form.split('@').map(|piece| piece.to_owned() + &operands.next().unwrap_or_default()).collect()
    }
}
