//! The index from a part of the model to its bytes: a flat outline of a file's values, and a cursor in it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Mended, Notation, string};
use crate::ir::Span;

/// The values of a file, each before those inside it.
pub struct Outline {
    pub(super) file: u32,
    pub(super) text: Arc<str>,
    pub(super) notation: Notation,
    pub(super) values: Vec<Value>,
    /// The most brackets that are open at once.
    pub depth: usize,
    /// Misspelt fields that were read as the one that was meant, by the index of their key.
    pub(super) renamed: HashMap<u32, String>,
    /// How `text` differs from the file. A place's spans are in the file, and its bytes in `text`.
    pub mended: Mended,
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub form: Form,
    pub start: u32,
    pub end: u32,
    /// The index after those of the values inside it.
    pub next: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Number,
    Text,
    /// `Idle`, `true`, `null`, or the name of a field in RON.
    Word,
    /// `[a, b]`.
    List,
    /// `{key: value}`. Keys and values take turns inside it.
    Map,
    /// `(a, b)` or `Name(a, b)`.
    Tuple,
    /// `(field: value)` or `Name(field: value)`. Fields and values take turns inside it.
    Struct,
}

/// A value in an outline. A step to a part that is not written stays where it is, so that a default is reported at
/// whatever holds it.
#[derive(Clone, Copy)]
pub struct SyntaxNode<'a> {
    pub(super) outline: &'a Outline,
    pub(super) index: u32,
}

impl Outline {
    pub fn root(&self) -> SyntaxNode<'_> {
        SyntaxNode { outline: self, index: 0 }
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }
}

impl<'a> SyntaxNode<'a> {
    fn value(self) -> Value {
        self.outline.values[self.index as usize]
    }

    pub fn span(self) -> Span {
        let Value { start, end, .. } = self.value();
        self.outline.mended.original(Span { file: self.outline.file, start, end })
    }

    /// What is between the quotes of a string, or the whole of any other value.
    pub fn inner_span(self) -> Span {
        let span = self.span();
        if self.form() != Form::Text {
            return span;
        }
        let body = string::body(self.source());
        Span { start: span.start + body.start as u32, end: span.start + body.end as u32, ..span }
    }

    /// The name or the bracket that a value starts with, or the whole of a scalar.
    pub fn head(self) -> Span {
        let span = self.span();
        match self.form() {
            Form::Number | Form::Text | Form::Word => span,
            _ => Span { end: span.start + word_length(self.source()).max(1) as u32, ..span },
        }
    }

    /// The value of a field, or this place if it is left out.
    pub fn field(self, name: &str) -> Self {
        self.written(name).unwrap_or(self)
    }

    /// The value of a field, if it is written.
    pub fn written(self, name: &str) -> Option<Self> {
        self.entry(name).map(|(_, value)| value)
    }

    /// The name of a field, or this place if it is left out.
    pub fn key(self, name: &str) -> Self {
        self.entry(name).map_or(self, |(key, _)| key)
    }

    fn entry(self, name: &str) -> Option<(Self, Self)> {
        let renamed = |key: Self| self.outline.renamed.get(&key.index).is_some_and(|meant| meant == name);
        self.entries().find(|(key, _)| key.content() == name || renamed(*key))
    }

    /// The keys and values of a map or struct, in the order of the file.
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let keyed = matches!(self.form(), Form::Map | Form::Struct);
        let mut children = self.children().take_while(move |_| keyed);
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// The items of a list or tuple, and after them this place for ever, to be zipped with the model's items.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children().chain(std::iter::repeat(self))
    }

    pub fn item(self, position: usize) -> Self {
        self.children().nth(position).unwrap_or(self)
    }

    /// What a node or curve holds: the `a` of `Invert(a)`, or the fields of `Timeout(..)`.
    pub fn payload(self) -> Self {
        let mut children = self.children();
        match (self.form(), children.next(), children.next()) {
            (Form::Map, _, Some(value)) | (Form::Tuple, Some(value), None) => value,
            _ => self,
        }
    }

    /// This value and all inside it.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index..self.value().next).map(move |index| Self { index, ..self })
    }

    /// How many bytes a string takes up. Zero for any other value.
    pub fn string_bytes(self) -> usize {
        if self.form() == Form::Text { self.source().len() } else { 0 }
    }

    /// What a string says, or the name that any other value starts with.
    pub fn content(self) -> Cow<'a, str> {
        match self.form() {
            Form::Text => string::content(self.source(), self.outline.notation),
            _ => Cow::Borrowed(self.name()),
        }
    }

    /// What a string says as a path, in which a backslash is a separator.
    pub fn path(self) -> String {
        if self.form() == Form::Text { string::path(self.source(), self.outline.notation) } else { String::new() }
    }

    pub fn name(self) -> &'a str {
        let source = self.source();
        let name = match self.form() {
            Form::Word => source,
            Form::Tuple | Form::Struct => &source[..word_length(source)],
            _ => "",
        };
        name.strip_prefix("r#").unwrap_or(name)
    }

    pub fn form(self) -> Form {
        self.value().form
    }

    pub(super) fn bytes(self) -> std::ops::Range<usize> {
        self.value().start as usize..self.value().end as usize
    }

    pub(super) fn source(self) -> &'a str {
        &self.outline.text[self.bytes()]
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let (mut index, end) = (self.index + 1, self.value().next);
        std::iter::from_fn(move || {
            let child = (index < end).then_some(Self { index, ..self })?;
            index = child.value().next;
            Some(child)
        })
    }
}

/// The length of the identifier that `text` starts with, counting the `r#` of a raw one.
pub(super) fn word_length(text: &str) -> usize {
    let rest = text.strip_prefix("r#").unwrap_or(text);
    text.len() - rest.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len()
}
