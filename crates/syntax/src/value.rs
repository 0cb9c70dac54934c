//! Values that a program builds, to be written in either notation.

use std::ops::Range;

use crate::Notation;
use crate::literal::quote;

/// A value with its comments. `Origin` is whatever its maker wants to find it by, such as its place in an imported file.
#[derive(Clone, Debug)]
pub struct Value<Origin = ()> {
    /// What it is.
    pub kind: ValueKind<Origin>,
    /// The comments above it, without their `//`.
    pub comments: Vec<String>,
    /// Where it comes from.
    pub origin: Option<Origin>,
}

/// The kinds of [`Value`], as serde has them.
#[derive(Clone, Debug)]
pub enum ValueKind<Origin> {
    /// A string.
    Text(String),
    /// Written as it is: a number, `true`, `false`, or text that is in the right notation already.
    Bare(String),
    /// A variant that holds nothing: `Idle`.
    Word(&'static str),
    /// `Invert(a)`. If it holds a record or a tuple, RON writes just one pair of parentheses.
    Variant(&'static str, Box<Value<Origin>>),
    /// A struct's fields.
    Record(Vec<(&'static str, Value<Origin>)>),
    /// In parentheses in RON, and in square brackets in JSON.
    Tuple(Vec<Value<Origin>>),
    /// In square brackets.
    List(Vec<Value<Origin>>),
    /// In braces, with strings for keys.
    Map(Vec<(String, Value<Origin>)>),
}

/// The text of a [`Value`]. It has line breaks only around comments; [`format`](crate::format()) lays it out.
pub struct Written<Origin> {
    /// The text.
    pub text: String,
    /// The origin of the first value whose comments are left out, because JSON has none.
    pub lost_comment: Option<Origin>,
    /// The bytes of each value that has an origin, inner ones first.
    origins: Vec<(Range<usize>, Origin)>,
    notation: Notation,
}

impl<Origin> From<ValueKind<Origin>> for Value<Origin> {
    fn from(kind: ValueKind<Origin>) -> Self {
        Self { kind, comments: Vec::new(), origin: None }
    }
}

impl<Origin: Copy> Value<Origin> {
    /// See [`ValueKind::Text`].
    pub fn text(text: impl Into<String>) -> Self {
        ValueKind::Text(text.into()).into()
    }

    /// See [`ValueKind::Bare`].
    pub fn bare(value: impl ToString) -> Self {
        ValueKind::Bare(value.to_string()).into()
    }

    /// See [`ValueKind::Word`].
    pub fn word(word: &'static str) -> Self {
        ValueKind::Word(word).into()
    }

    /// See [`ValueKind::Variant`].
    pub fn variant(name: &'static str, value: Self) -> Self {
        ValueKind::Variant(name, value.into()).into()
    }

    /// See [`ValueKind::Tuple`].
    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        ValueKind::Tuple(items.into_iter().collect()).into()
    }

    /// See [`ValueKind::List`].
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        ValueKind::List(items.into_iter().collect()).into()
    }

    /// See [`ValueKind::Map`].
    pub fn map(entries: impl IntoIterator<Item = (String, Self)>) -> Self {
        ValueKind::Map(entries.into_iter().collect()).into()
    }

    /// A record without the fields that are `None`, or empty lists or maps that have no comments.
    pub fn record(fields: impl IntoIterator<Item = (&'static str, Option<Self>)>) -> Self {
        let fields = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
        ValueKind::Record(fields.filter(|(_, value)| !value.is_empty()).collect()).into()
    }

    /// Puts comments above those that it has.
    pub fn commented(mut self, comments: &[String]) -> Self {
        self.comments.splice(..0, comments.iter().cloned());
        self
    }

    /// Gives it an origin, unless it has one.
    pub fn at(mut self, origin: Origin) -> Self {
        self.origin.get_or_insert(origin);
        self
    }

    /// Writes it in a notation.
    pub fn write(&self, notation: Notation) -> Written<Origin> {
        let mut written = Written { text: String::new(), lost_comment: None, origins: Vec::new(), notation };
        written.item(None, self);
        written
    }

    fn is_empty(&self) -> bool {
        match &self.kind {
            ValueKind::List(items) => items.is_empty() && self.comments.is_empty(),
            ValueKind::Map(entries) => entries.is_empty() && self.comments.is_empty(),
            _ => false,
        }
    }
}

impl<Origin: Copy> Written<Origin> {
    /// The origin of the innermost value around this byte that has one.
    pub fn origin(&self, offset: usize) -> Option<Origin> {
        self.origins.iter().find(|(bytes, _)| bytes.contains(&offset)).map(|(_, origin)| *origin)
    }

    fn item(&mut self, key: Option<String>, value: &Value<Origin>) {
        if self.notation == Notation::Ron {
            for line in value.comments.iter().flat_map(|comment| comment.lines()) {
                self.text += if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
                self.text.extend([format!("// {}", line.replace(char::is_control, " ")).trim_end(), "\n"]);
            }
        } else if !value.comments.is_empty() {
            self.lost_comment = self.lost_comment.or(value.origin);
        }
        let start = self.text.len();
        self.text.extend(key.map(|key| key + ": "));
        self.value(&value.kind);
        self.origins.extend(value.origin.map(|origin| (start..self.text.len(), origin)));
    }

    fn value(&mut self, kind: &ValueKind<Origin>) {
        let (notation, ron) = (self.notation, self.notation == Notation::Ron);
        match kind {
            ValueKind::Text(text) => self.text += &quote(text, notation),
            ValueKind::Bare(text) => self.text += text,
            ValueKind::Word(word) => self.text += &notation.name(word),
            ValueKind::Variant(name, value) if ron => {
                self.text += name;
                match &value.kind {
                    kind @ (ValueKind::Record(_) | ValueKind::Tuple(_)) => self.value(kind),
                    _ => self.items("()", [(None, &**value)]),
                }
            }
            ValueKind::Variant(name, value) => self.items("{}", [(Some(notation.name(name)), &**value)]),
            ValueKind::Record(fields) => {
                let fields = fields.iter().map(|(name, value)| (Some(notation.name(name)), value));
                self.items(if ron { "()" } else { "{}" }, fields);
            }
            ValueKind::Tuple(items) if ron => self.items("()", items.iter().map(|value| (None, value))),
            ValueKind::Tuple(items) | ValueKind::List(items) => {
                self.items("[]", items.iter().map(|value| (None, value)))
            }
            ValueKind::Map(entries) => {
                self.items("{}", entries.iter().map(|(key, value)| (Some(quote(key, notation)), value)));
            }
        }
    }

    fn items<'v>(&mut self, brackets: &str, items: impl IntoIterator<Item = (Option<String>, &'v Value<Origin>)>)
    where
        Origin: 'v,
    {
        self.text += &brackets[..1];
        for (index, (key, value)) in items.into_iter().enumerate() {
            self.text += if index > 0 { ", " } else { "" };
            self.item(key, value);
        }
        self.text += &brackets[1..];
    }
}
