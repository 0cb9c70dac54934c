//! Reads a file into the source model, with an index of where each part is written.
//!
//! `scan` outlines the text and `conform` holds the outline against the model's schema. Between them they explain
//! mistakes, and smooth over what ron and serde_json would reject or misread. Those two then fill the model.
//! If the text is not well formed, `mend` guesses at repairs, and `recover` reads on where the guess is a safe one.

mod claim;
mod conform;
mod decode;
mod foreign;
mod kind;
mod mend;
mod numbers;
mod outline;
mod parsed;
mod recover;
mod scan;
mod shape;
mod string;

use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use claim::{Claim, claim};
pub use decode::decode;
pub use decode::decode_text;
pub use kind::{FileKind, file_kind};
pub use kind::{Name, Notation};
pub use mend::{Mended, outline_anyway};
pub use numbers::Numbers;
pub use outline::{Form, Outline, SyntaxNode};
pub use parsed::Parsed;
pub use shape::FileSchema;
pub use shape::{Field, ValueType};
pub use string::StringSpans;

use crate::diagnostic::Problem;
use crate::diagnostic::codes::FILE_SYNTAX;
use crate::ir::Span;
use crate::suggest::excerpt;
use crate::{model, stack};

/// Deeper brackets than this are read on a larger stack.
const SHALLOW: usize = 32;

/// A file that has been read.
pub(crate) struct Document<T> {
    pub model: T,
    pub outline: Outline,
    /// It has errors. The model holds what could be made out, so that the errors in the rest can be found too.
    pub damaged: bool,
    /// A top-level field was lost, so a name that seems to be unknown may have been declared in it.
    pub incomplete: bool,
}

/// Reads the decoded text of file number `file`.
pub(crate) fn read<T: DeserializeOwned + Send>(
    file: u32,
    text: Arc<str>,
    notation: Notation,
    shapes: &FileSchema,
    problems: &mut Vec<Problem>,
) -> Option<Document<T>> {
    match scan::scan(file, text.clone(), notation) {
        Ok((outline, plain)) => fill(outline, plain, shapes, problems),
        Err(first) => recover::recover(*first, &text, notation, shapes, problems),
    }
}

/// Fills the model from a text that is well formed.
fn fill<T: DeserializeOwned + Send>(
    mut outline: Outline,
    plain: String,
    shapes: &FileSchema,
    problems: &mut Vec<Problem>,
) -> Option<Document<T>> {
    let (file, notation) = (outline.file, outline.notation);
    stack::with_room(outline.depth > SHALLOW, move || {
        let mut findings = conform::conform(outline.root(), shapes);
        let damaged = !findings.problems.is_empty();
        problems.append(&mut findings.problems);
        let (plain, shifts) = apply(plain, findings.edits?);
        outline.renamed = findings.renamed;
        match deserialize(&plain, notation) {
            Ok(model) => Some(Document { model, outline, damaged, incomplete: findings.incomplete }),
            Err((offset, message)) => {
                let (edited, original) = shifts.into_iter().rfind(|(edited, _)| *edited <= offset).unwrap_or((0, 0));
                let start = (original + offset - edited) as u32;
                if !damaged {
                    problems.push(Problem::new(&FILE_SYNTAX, Span { file, start, end: start + 1 }, excerpt(&message)));
                }
                None
            }
        }
    })
}

/// Outlines a text whose model is not known here.
pub fn outline(text: Arc<str>, notation: Notation) -> Result<Outline, Box<Problem>> {
    Ok(scan::scan(0, text, notation)?.0)
}

/// Makes the edits, leaving out any that lie inside another. Also gives the offsets, new and old, after each.
fn apply(text: String, mut edits: Vec<conform::Edit>) -> (String, Vec<(usize, usize)>) {
    if edits.is_empty() {
        return (text, Vec::new());
    }
    edits.sort_by_key(|edit| (edit.bytes.start, std::cmp::Reverse(edit.bytes.end)));
    let (mut edited, mut shifts, mut done) = (String::with_capacity(text.len()), Vec::new(), 0);
    for edit in edits {
        if edit.bytes.start >= done {
            edited.extend([&text[done..edit.bytes.start], &edit.text]);
            done = edit.bytes.end;
            shifts.push((edited.len(), done));
        }
    }
    (edited + &text[done..], shifts)
}

/// An error comes with its byte offset. ron counts columns in characters, and serde_json in bytes.
fn deserialize<T: DeserializeOwned>(text: &str, notation: Notation) -> Result<T, (usize, String)> {
    let line_start = |line: usize| text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum::<usize>();
    match notation {
        Notation::Ron => model::ron_options().from_str(text).map_err(|error| {
            let start = line_start(error.span.start.line);
            let column: usize = text[start..].chars().take(error.span.start.col - 1).map(char::len_utf8).sum();
            (start + column, error.code.to_string())
        }),
        Notation::Json => {
            let mut reader = serde_json::Deserializer::from_str(text);
            reader.disable_recursion_limit();
            T::deserialize(&mut reader).map_err(|error| {
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                (line_start(error.line()) + error.column().saturating_sub(1), cause.to_owned())
            })
        }
    }
}
