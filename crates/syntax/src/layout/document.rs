//! What the printer needs of a tree: each comment given to an item, and the width of each group.

use std::borrow::Cow;

/// A whole file.
pub struct Document<'a> {
    /// Comments and RON's `#![..]` attributes before the value are its `before`.
    pub item: Item<'a>,
    /// Comments on lines of their own after the value.
    pub end: Vec<Comment<'a>>,
    /// Whether lines end in CR LF.
    pub carriage_returns: bool,
}

/// An element of a list, or a field or entry with its key.
pub struct Item<'a> {
    /// Comments on the lines above it.
    pub before: Vec<Comment<'a>>,
    /// Whether an empty line stands directly above the key or value.
    pub gap: bool,
    /// As it is spelt.
    pub key: Option<Cow<'a, str>>,
    /// What follows the key.
    pub value: Content<'a>,
    /// Comments on the line where the value ends.
    pub after: Vec<Comment<'a>>,
}

/// A comment, or an attribute of RON.
pub struct Comment<'a> {
    /// With its `//` or `/* */`.
    pub text: Cow<'a, str>,
    /// Whether an empty line stands directly above it.
    pub gap: bool,
}

/// A value.
pub enum Content<'a> {
    /// A number, string or bare name, as spelt.
    Word(Cow<'a, str>),
    /// Anything in brackets.
    Group(Group<'a>),
}

/// A value in brackets.
#[derive(Default)]
pub struct Group<'a> {
    /// The name before a parenthesis, or nothing.
    pub name: Cow<'a, str>,
    /// The kind of its brackets.
    pub bracket: Bracket,
    /// What is between them.
    pub items: Vec<Item<'a>>,
    /// Comments on the line of the opening bracket.
    pub opening: Vec<Comment<'a>>,
    /// Comments on lines of their own after the last item.
    pub closing: Vec<Comment<'a>>,
    /// Whether a line break followed the opening bracket.
    pub spread: bool,
    /// Whether it began and ended on one line.
    pub one_line: bool,
    /// Its columns on one line, or `None` if a comment or a string of several lines rules that out.
    pub width: Option<usize>,
    /// Whether it, or a group in it, was spread and is not short.
    pub holds_spread: bool,
}

/// A pair of brackets.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Bracket {
    /// `()`
    #[default]
    Round,
    /// `[]`
    Square,
    /// `{}`
    Curly,
}

/// A value of at most this many columns is always written on one line.
const SHORT: usize = 60;

impl Bracket {
    pub(super) fn pair(self) -> (char, char) {
        match self {
            Self::Round => ('(', ')'),
            Self::Square => ('[', ']'),
            Self::Curly => ('{', '}'),
        }
    }
}

impl<'a> Group<'a> {
    /// An empty group that came from no text. Call [`Group::measured`] once it is filled.
    pub fn new(name: Cow<'a, str>, bracket: Bracket) -> Self {
        Self { name, bracket, ..Self::default() }
    }

    /// Works out the fields that sum up the items, so that printing never walks a value twice.
    pub fn measured(mut self) -> Content<'a> {
        let frame = columns(&self.name) + 2 + 2 * self.items.len().saturating_sub(1);
        let items: Option<usize> = self.items.iter().map(Item::width).sum();
        self.width = items.filter(|_| !self.has_comments()).map(|items| frame + items);
        self.holds_spread = !self.is_short() && (self.spread || self.items.iter().any(Item::holds_spread));
        Content::Group(self)
    }

    /// Whether comments stand directly between its brackets.
    pub(super) fn has_comments(&self) -> bool {
        let commented = |item: &Item| !item.before.is_empty() || !item.after.is_empty();
        !self.opening.is_empty() || !self.closing.is_empty() || self.items.iter().any(commented)
    }

    /// Short, or a lone word in parentheses, which spreading would not make narrower.
    pub(super) fn is_short(&self) -> bool {
        let lone = self.bracket == Bracket::Round
            && matches!(&self.items[..], [Item { key: None, value: Content::Word(_), .. }]);
        self.width.is_some_and(|width| width <= SHORT || lone || self.items.is_empty())
    }
}

impl<'a> Item<'a> {
    /// An item without comments.
    pub fn new(key: Option<Cow<'a, str>>, value: Content<'a>) -> Self {
        Self { before: Vec::new(), gap: false, key, value, after: Vec::new() }
    }

    /// The columns of `key: `.
    pub(super) fn key_width(&self) -> usize {
        self.key.as_ref().map_or(0, |key| columns(key) + 2)
    }

    pub(super) fn width(&self) -> Option<usize> {
        let value = match &self.value {
            Content::Word(word) => (!word.contains('\n')).then(|| columns(word)),
            Content::Group(group) => group.width,
        };
        value.map(|value| value + self.key_width())
    }

    pub(super) fn holds_spread(&self) -> bool {
        matches!(&self.value, Content::Group(group) if group.holds_spread)
    }
}

pub(super) fn columns(text: &str) -> usize {
    text.chars().count()
}
