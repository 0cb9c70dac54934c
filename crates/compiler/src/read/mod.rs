//! Reads a file into the source model, with the tree that tells where each part is written.
//!
//! It serves the other etho crates and is not a stable interface. `etho_syntax` parses the text, and `malformed`
//! explains why if it cannot. `conform` holds the tree against the model's schema and reports all that does not fit.
//! serde then fills the model from the tree.

mod conform;
mod file_schema;
mod foreign;
mod kind;
mod malformed;
mod parsed;
mod recover;
mod string;
mod typed;

use std::sync::Arc;

pub(crate) use etho_syntax::SyntaxNode;
use etho_syntax::{Notation, Tree};
use serde::de::DeserializeOwned;

pub use file_schema::{Field, FileSchema, ValueType};
pub use foreign::is_declaration;
pub use kind::{FileKind, Name, file_kind};
pub use string::StringSpans;
pub use typed::{Entry, SourceFiles, Typed, called_name};

use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_ENCODING, FILE_SYNTAX, FILE_TOO_LARGE};
use crate::ir::Span;
use crate::suggest::excerpt;
use crate::{limits, stack};

/// A tree with deeper brackets than this is walked on a larger stack.
pub const SHALLOW: usize = 32;

const SPLIT_IT: &str = "split it, and join the parts with `use`";

/// A file that has been read.
pub struct Document<T> {
    /// What it says.
    pub model: T,
    /// How it is written.
    pub tree: Tree,
    /// It has errors. The model holds what could be made out, so that the errors in the rest can be found too.
    pub damaged: bool,
    /// A top-level field was lost, so a name that seems to be unknown may have been declared in it.
    pub incomplete: bool,
}

/// The text of file number `file`. If it is too large or not text, gives as much as there is, and the reason.
pub fn decode(file: u32, bytes: &[u8]) -> (Arc<str>, Option<Problem>) {
    let problem =
        |code, at: usize, message, help| Some(Problem::new(code, Span::new(file, at..at), message).help(help));
    if bytes.len() > limits::FILE_BYTES {
        let message = format!("this file is larger than {} MiB", limits::FILE_BYTES >> 20);
        return ("".into(), problem(&FILE_TOO_LARGE, 0, message, SPLIT_IT));
    }
    match etho_syntax::decode(bytes) {
        Ok(text) => (text.into(), None),
        Err(error) => (
            error.before.as_str().into(),
            problem(&BAD_ENCODING, error.before.len(), error.message, "save it as UTF-8"),
        ),
    }
}

/// Reads the decoded text of file number `file` as a `T`, whose schema is given.
pub fn read<T: DeserializeOwned + Send>(
    file: u32,
    text: Arc<str>,
    notation: Notation,
    schema: &FileSchema,
    problems: &mut Vec<Problem>,
) -> Option<Document<T>> {
    match parse(file, &text, notation) {
        Ok(tree) => fill(tree, schema, problems),
        Err(first) => recover::recover(*first, text, notation, schema, problems),
    }
}

/// Parses a text whose model is not known here.
pub fn parse(file: u32, text: &Arc<str>, notation: Notation) -> Result<Tree, Box<Problem>> {
    Tree::parse(file, text.clone(), notation).map_err(|error| malformed::explain(&error, file, text, notation).into())
}

/// Parses a text that may be half typed, with what is known of nodes as a clue to missing brackets.
pub fn parse_with_recovery(file: u32, text: Arc<str>, notation: Notation) -> Option<Tree> {
    Tree::recover(file, text, notation, |variant| FileSchema::of_source().arity(variant))
}

fn fill<T: DeserializeOwned + Send>(
    mut tree: Tree,
    schema: &FileSchema,
    problems: &mut Vec<Problem>,
) -> Option<Document<T>> {
    stack::with_room(tree.depth > SHALLOW, move || {
        let mut findings = conform::conform(tree.root(), schema);
        let damaged = !findings.problems.is_empty();
        problems.append(&mut findings.problems);
        tree.corrections = findings.corrections?;
        match tree.root().deserialize() {
            Ok(model) => Some(Document { model, tree, damaged, incomplete: findings.incomplete }),
            Err(error) => {
                let span = error.span.unwrap_or(tree.root().head());
                problems.extend((!damaged).then(|| Problem::new(&FILE_SYNTAX, span, excerpt(&error.message))));
                None
            }
        }
    })
}
