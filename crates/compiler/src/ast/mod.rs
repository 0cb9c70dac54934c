//! The little languages inside strings: expressions, statements, signatures and key declarations, before typing.
//!
//! It serves the other etho crates and is not a stable interface. Spans are byte ranges in the string that was parsed.
//! Only `true`, `false` and `none` are reserved: `now`, `self`, `ended` and the like are plain names, which a file may
//! hide with its own.

mod declaration;
mod expression;
mod statement;
mod token;

pub use declaration::{KeyDeclaration, Param, Signature, Type, TypeKind, event_signature, key_declaration, signature};
pub use expression::{Binding, Expr, ExprKind, FOLDS, binding, expression, negation};
pub use statement::{Call, Delivery, Statement, definition, event_call, expected_call, statement, statement_among};
pub(crate) use token::no_bit_operator;
pub use token::{escaped, is_name, quoted};

pub use crate::ir::{Binary, Update};

use crate::diagnostic::Code;

/// A range of bytes in the parsed string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

/// A name and where it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// The name, without any quotes.
    pub text: String,
    /// Where it is written.
    pub span: Span,
}

/// Why a string could not be parsed.
#[derive(Clone, Debug)]
pub struct Error {
    /// The kind of mistake.
    pub code: &'static Code,
    /// What is wrong.
    pub message: String,
    /// How to fix it.
    pub help: Option<String>,
    /// Where it is.
    pub span: Span,
    /// Text to put in place of a part of the string, which does what the help says.
    pub fix: Option<(Span, String)>,
}

/// The errors are boxed to keep the parser's recursive frames small.
pub type Result<T> = std::result::Result<T, Box<Error>>;

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

impl Error {
    fn new(code: &'static Code, span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { code, message: message.into(), help: None, span, fix: None })
    }

    fn fix(mut self: Box<Self>, span: Span, text: &str) -> Box<Self> {
        self.fix = Some((span, text.to_owned()));
        self
    }

    fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.help = Some(help.into());
        self
    }
}

/// Each run of letters, digits and `_` in a string of a source, with its offset. The string need not parse.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}
