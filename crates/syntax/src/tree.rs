//! The tree: a file's text, and its values in one array with each before those inside it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::lexer::{Lexer, TokenKind, word_length};
use crate::{Corrections, Notation, Repair, literal};

/// A range of bytes in the decoded text of one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// Which of the files that are read together.
    pub file: u32,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The span of `bytes` in file number `file`.
    pub fn new(file: u32, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// Its bytes.
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A parsed file.
pub struct Tree {
    /// The number that its spans carry.
    pub file: u32,
    /// All of its text, unchanged.
    pub text: Arc<str>,
    /// How it is spelt.
    pub notation: Notation,
    /// The most brackets that are open at once.
    pub depth: usize,
    /// What [`Tree::recover`] took to be missing or stray, in order. It is empty if the text is well formed.
    pub repairs: Vec<Repair>,
    /// What is to be read otherwise than it is written.
    pub corrections: Corrections,
    pub(crate) nodes: Vec<NodeData>,
}

#[derive(Clone, Copy)]
pub(crate) struct NodeData {
    pub form: Form,
    /// It is RON's `Some(..)`.
    pub is_some: bool,
    /// Its closing bracket or quote is missing from the text.
    pub is_unclosed: bool,
    pub start: u32,
    pub end: u32,
    /// The root is its own.
    pub parent: u32,
    /// The index after those of the values inside it.
    pub next: u32,
}

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Anything that starts as a number does.
    Number,
    /// A string, raw or not.
    Text,
    /// RON's `'a'`.
    Char,
    /// `Idle`, `true`, `null`, or in RON a byte literal or the name of a field. It is empty where a key or a value is missing.
    Word,
    /// `[a, b]`.
    List,
    /// `{key: value}`. Its children are keys and values in turn.
    Map,
    /// `(a, b)` or `Name(a, b)`.
    Tuple,
    /// `(field: value)` or `Name(field: value)`. Its children are fields and values in turn.
    Struct,
}

/// A value or a key in a [`Tree`]. All steps from one to another pass through RON's `Some(..)`.
#[derive(Clone, Copy)]
pub struct SyntaxNode<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) index: u32,
}

impl Tree {
    /// The value that the file holds.
    pub fn root(&self) -> SyntaxNode<'_> {
        SyntaxNode { tree: self, index: 0 }.without_some()
    }

    /// The bytes of each comment in a stretch that starts and ends between tokens.
    pub fn comments(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut lexer = self.tokens(bytes);
        std::iter::from_fn(move || {
            loop {
                let token = lexer.next()?;
                match token.kind {
                    TokenKind::Comment => return Some(token.bytes()),
                    // There may be comments between a name and its parenthesis.
                    TokenKind::Open(_) => lexer.at = token.start + word_length(&self.text[token.bytes()]).max(1),
                    _ => {}
                }
            }
        })
    }

    pub(crate) fn tokens(&self, bytes: Range<usize>) -> Lexer<'_> {
        Lexer::new(&self.text, bytes, self.notation)
    }
}

impl<'a> SyntaxNode<'a> {
    /// The tree that it is in.
    pub fn tree(self) -> &'a Tree {
        self.tree
    }

    /// How it is written.
    pub fn form(self) -> Form {
        self.data().form
    }

    /// All of its bytes.
    pub fn bytes(self) -> Range<usize> {
        self.span().bytes()
    }

    /// All of its bytes, with the file's number.
    pub fn span(self) -> Span {
        Span { file: self.tree.file, start: self.data().start, end: self.data().end }
    }

    /// What is between the quotes of a string, or the whole of any other value.
    pub fn inner_span(self) -> Span {
        let span = self.span();
        if self.form() != Form::Text {
            return span;
        }
        let quote = self.source().find('"').unwrap_or(0) as u32;
        let closing = if self.data().is_unclosed { 0 } else { quote.max(1) };
        Span { start: span.start + quote + 1, end: span.end - closing, ..span }
    }

    /// The name or the bracket that a value starts with, or the whole of a scalar.
    pub fn head(self) -> Span {
        let span = self.span();
        if self.is_scalar() {
            span
        } else {
            Span { end: span.start + word_length(self.source()).max(1) as u32, ..span }
        }
    }

    /// Its text, as it is written.
    pub fn source(self) -> &'a str {
        &self.tree.text[self.bytes()]
    }

    /// A word, or the name before a parenthesis. Other values have none.
    pub fn name(self) -> &'a str {
        let name = match self.form() {
            Form::Word => self.source(),
            Form::Tuple | Form::Struct => &self.source()[..word_length(self.source())],
            _ => "",
        };
        name.strip_prefix("r#").unwrap_or(name)
    }

    /// What a string says, or the [name](Self::name) of any other value.
    pub fn content(self) -> Cow<'a, str> {
        if self.form() == Form::Text { literal::unescape(self, |_, _| true) } else { self.name().into() }
    }

    /// Whether it is the value that the file holds.
    pub fn is_root(self) -> bool {
        self.with_some().index == 0
    }

    /// The value whose brackets are around it.
    pub fn parent(self) -> Option<Self> {
        (!self.is_root()).then(|| Self { index: self.with_some().data().parent, ..self })
    }

    /// The keys and values directly inside it.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.written_children().map(Self::without_some)
    }

    /// This value and all inside it, in the order of the file.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index..self.data().next).map(move |index| Self { index, ..self }).filter(|node| !node.data().is_some)
    }

    /// The keys and values of a map or struct, in the order of the file. A key may come twice.
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let is_keyed = self.is_keyed();
        let mut children = self.children().take_while(move |_| is_keyed);
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// The value of a field, if it is written.
    pub fn written(self, name: &str) -> Option<Self> {
        self.entry(name).map(|(_, value)| value)
    }

    /// The value of a field. If it is left out, this value stands for it, so that a default is reported here.
    pub fn field(self, name: &str) -> Self {
        self.written(name).unwrap_or(self)
    }

    /// The name of a field, or this value if the field is left out.
    pub fn key(self, name: &str) -> Self {
        self.entry(name).map_or(self, |(key, _)| key)
    }

    /// The items of a list or tuple, and after them this value for ever, to be zipped with the items of a model.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children().chain(std::iter::repeat(self))
    }

    /// An item of a list or tuple, or this value if there are too few.
    pub fn item(self, position: usize) -> Self {
        self.children().nth(position).unwrap_or(self)
    }

    /// Where the name of a variant is written: the key in JSON's `{"Name": ..}`, and otherwise this value.
    pub fn tag(self) -> Self {
        if self.form() == Form::Map { self.item(0) } else { self }
    }

    /// What a variant holds: the `a` of `Invert(a)`, or the fields of `Timeout(..)`.
    pub fn payload(self) -> Self {
        let mut children = self.children();
        match (self.form(), children.next(), children.next()) {
            (Form::Map, _, Some(value)) | (Form::Tuple, Some(value), None) => value,
            _ => self,
        }
    }

    fn entry(self, name: &str) -> Option<(Self, Self)> {
        self.entries().find(|(key, _)| key.corrected_content() == name)
    }

    pub(crate) fn data(self) -> NodeData {
        self.tree.nodes[self.index as usize]
    }

    pub(crate) fn is_scalar(self) -> bool {
        matches!(self.form(), Form::Number | Form::Text | Form::Char | Form::Word)
    }

    pub(crate) fn is_keyed(self) -> bool {
        matches!(self.form(), Form::Map | Form::Struct)
    }

    /// The bytes between its brackets.
    pub(crate) fn interior(self) -> Range<usize> {
        self.tree.tokens(self.bytes()).significant().end..self.bytes().end - usize::from(!self.data().is_unclosed)
    }

    /// As [`children`](Self::children), but stopping at `Some(..)`.
    pub(crate) fn written_children(self) -> impl Iterator<Item = Self> {
        let (mut index, end) = (self.index + 1, self.data().next);
        std::iter::from_fn(move || {
            let child = (index < end).then_some(Self { index, ..self })?;
            index = child.data().next;
            Some(child)
        })
    }

    fn without_some(mut self) -> Self {
        while self.data().is_some {
            self.index += 1;
        }
        self
    }

    /// The outermost `Some(..)` around it, or else itself.
    pub(crate) fn with_some(mut self) -> Self {
        while self.index > 0 && self.tree.nodes[self.index as usize - 1].is_some {
            self.index -= 1;
        }
        self
    }
}

impl PartialEq for SyntaxNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && self.index == other.index
    }
}
