//! Lays out RON and JSON text, and turns one into the other.
//!
//! It serves the other etho crates and is not a stable interface. One tree that keeps comments is used for both
//! notations, so that a behavior has the same shape on the page whichever it is written in.

mod file;
mod parse;
mod print;
mod translate;
mod tree;

use std::fmt;

pub use file::{Converted, Refused, convert, format_file};

/// Lays out `text`, which is any RON or JSON document (JSON may have comments and trailing commas).
///
/// Only white space and trailing commas change; a comment keeps its place among the values. Formatting the result
/// changes nothing.
pub fn format(text: &str, notation: Notation, breaks: Breaks) -> Result<String, Malformed> {
    Ok(print::document(&parse::document(text, notation)?, notation, breaks))
}

/// How a file is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// Rusty Object Notation.
    Ron,
    /// JSON.
    Json,
}

/// What to make of the line breaks that a text already has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breaks {
    /// A person wrote them: a value that is not short stays spread out, and a long row stays a row.
    Keep,
    /// A program wrote them, and only widths count. Formatting the result with `Keep` changes nothing.
    Fresh,
}

/// Why a text cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    /// In bytes from the start of the text.
    pub offset: usize,
    /// The cause, as a phrase.
    pub message: String,
}

impl fmt::Display for Malformed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Malformed {}
