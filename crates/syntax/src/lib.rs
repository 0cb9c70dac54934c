//! One lossless tree for RON and JSON. It serves the other etho crates and is not a stable interface.
//!
//! A [`Tree`] is a file's text with the span of every value in it. The comments and punctuation between values are
//! lexed again when they are asked for, so reading a file costs one pass and one array. The crate knows nothing of
//! behaviors.
//!
//! | To | Use |
//! |---|---|
//! | turn bytes into text and back | [`decode`], [`encode_like`] |
//! | parse, or parse in spite of mistakes | [`Tree::parse`], [`Tree::recover`] |
//! | fill a serde type | [`SyntaxNode::deserialize`] |
//! | write new values | [`Value`] |
//! | change a file and keep the rest of it | [`edit`] |
//! | lay a file out | [`format()`] |

pub mod edit;
pub mod layout;
pub mod literal;

mod deserialize;
mod encoding;
mod lexer;
mod parser;
mod recovery;
mod tree;
mod value;

pub use deserialize::{Corrections, Mismatch};
pub use edit::{TextEdit, apply};
pub use encoding::{Undecodable, decode, decode_lossy, encode_like};
pub use layout::{Breaks, format};
pub use lexer::word_length;
pub use parser::{BRACKET_DEPTH, Error, ErrorKind, FILE_VALUES};
pub use recovery::Repair;
pub use tree::{Form, Span, SyntaxNode, Tree};
pub use value::{Value, ValueKind, Written};

/// How a file is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// Rusty Object Notation, without byte literals and ranges.
    Ron,
    /// JSON, which may have comments and trailing commas.
    Json,
}

impl Notation {
    /// The name of a field, or of a variant that holds nothing: bare in RON, and in quotes in JSON.
    pub fn name(self, name: &str) -> String {
        if self == Self::Ron { name.to_owned() } else { literal::quote(name, self) }
    }

    /// The text of a tuple, given that of its items.
    pub fn tuple(self, items: &[String]) -> String {
        if self == Self::Ron { format!("({})", items.join(", ")) } else { format!("[{}]", items.join(", ")) }
    }

    /// The text of a struct, given that of its fields.
    pub fn record(self, fields: &str) -> String {
        if self == Self::Ron { format!("({fields})") } else { format!("{{{fields}}}") }
    }

    /// The text of a variant, given that of what it holds. In RON a struct or tuple shares the variant's parentheses.
    pub fn variant(self, name: &str, payload: Option<&str>) -> String {
        match (payload, self) {
            (None, _) => self.name(name),
            (Some(payload), Self::Ron) if payload.starts_with('(') => format!("{name}{payload}"),
            (Some(payload), Self::Ron) => format!("{name}({payload})"),
            (Some(payload), Self::Json) => format!("{{{}: {payload}}}", self.name(name)),
        }
    }

    /// One level of indentation.
    fn indent(self) -> &'static str {
        if self == Self::Ron { "    " } else { "  " }
    }
}
