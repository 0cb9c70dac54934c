//! Reads past wrong brackets, commas and quotes, so that one such slip does not hide the rest of a file's errors.

use std::sync::Arc;

use etho_syntax::{Notation, Repair};
use serde::de::DeserializeOwned;

use super::{Document, FileSchema, fill, parse_with_recovery};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::FILE_SYNTAX;
use crate::ir::Span;
use crate::limits;

/// Reports `first`, which is where parsing `text` stopped, and all that is wrong in the tree that recovery gives.
///
/// A wrong guess would give errors that are not there, and shows as values that do not fit their places. So those are
/// believed only if no bracket was guessed at and they lie on other lines than the repairs.
pub(super) fn recover<T: DeserializeOwned + Send>(
    first: Problem,
    text: Arc<str>,
    notation: Notation,
    schema: &FileSchema,
    problems: &mut Vec<Problem>,
) -> Option<Document<T>> {
    let (is_slip, Span { file, start: stopped, .. }) = (*first.code == FILE_SYNTAX, first.span);
    problems.push(first);
    let recovered = is_slip.then(|| parse_with_recovery(file, text.clone(), notation))?;
    let (tree, text) = (recovered.filter(|tree| tree.has_only_punctuation_repairs())?, &*text);
    if tree.repairs.len() > limits::ERRORS {
        return None;
    }
    let (repairs, mut misfits) = (tree.repairs.clone(), Vec::new());
    let document: Document<T> = fill(tree, schema, &mut misfits)?;

    let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line = |offset: usize| breaks.partition_point(|&at| at < offset);
    let is_bracket = |repair: &Repair| written(repair, text).contains(['(', ')', '[', ']', '{', '}']);
    let is_near = |misfit: &Problem| repairs.iter().any(|it| line(it.bytes.start) == line(misfit.span.start as usize));
    if (!misfits.is_empty() && repairs.iter().any(is_bracket)) || misfits.iter().any(is_near) {
        return None;
    }
    // A line gets one error, and `first` stands for the first line with a repair.
    let later = repairs.chunk_by(|a, b| line(a.bytes.start) == line(b.bytes.start)).skip(1).map(|line| &line[0]);
    let later = later.filter(|repair| line(repair.bytes.start) > line(stopped as usize));
    problems.extend(later.map(|repair| slip(repair, file, text)).chain(misfits));
    // A file that ends with a bracket open may have been cut short.
    let is_cut = repairs.last().is_some_and(|last| is_bracket(last) && text[last.bytes.start..].trim().len() <= 1);
    Some(Document { damaged: true, incomplete: document.incomplete || is_cut, ..document })
}

/// What a repair adds or removes.
fn written<'a>(repair: &Repair, text: &'a str) -> &'a str {
    if repair.text.is_empty() { &text[repair.bytes.clone()] } else { repair.text }
}

fn slip(repair: &Repair, file: u32, text: &str) -> Problem {
    let (span, mark) = (Span::new(file, repair.bytes.clone()), written(repair, text));
    match repair.text {
        "" => Problem::new(&FILE_SYNTAX, span, format!("this `{mark}` does not belong here")).help("remove it"),
        _ => Problem::new(&FILE_SYNTAX, span, format!("a `{mark}` is missing here")).help("add it"),
    }
}
