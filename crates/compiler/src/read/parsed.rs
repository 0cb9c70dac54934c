//! Reads other kinds of file, such as scenes, with the decoding and the errors that sources get.

use etho_syntax::{Form, Tree};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::FileSchema;
use crate::Session;
use crate::ir::Span;

/// A file's value, and where its parts are written. It serves the other etho crates and is not a stable interface.
pub struct Parsed<T> {
    /// What the file says.
    pub value: T,
    tree: Tree,
}

impl<T> Parsed<T> {
    /// The place of the part that fields, keys and positions in lists lead to, without any quotes. For a part that is
    /// left out, it is the place of what would hold it.
    pub fn span(&self, path: &[&str]) -> Span {
        let place = path.iter().fold(self.tree.root(), |place, step| match (place.form(), step.parse()) {
            (Form::List | Form::Tuple, Ok(position)) => place.item(position),
            _ => place.field(step),
        });
        place.inner_span()
    }
}

impl Session<'_> {
    /// Reads a RON or JSON file as a `T`, or reports why not. `T` is made of plain derives: no `flatten` or `untagged`.
    pub fn read<T: DeserializeOwned + JsonSchema + Send>(&mut self, path: &str) -> Option<Parsed<T>> {
        let document = self.document(path, None, &FileSchema::of::<T>())?.1?;
        (!document.damaged).then_some(Parsed { value: document.model, tree: document.tree })
    }
}
