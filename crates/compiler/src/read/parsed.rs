//! Reads other kinds of file, such as scenes, with the decoding and the errors that sources get.

use etho_syntax::Form;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{Document, FileSchema};
use crate::Session;
use crate::ir::Span;

impl<T> Document<T> {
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
    pub fn read<T: DeserializeOwned + JsonSchema + Send>(&mut self, path: &str) -> Option<Document<T>> {
        self.document(path, None, &FileSchema::of::<T>())?.1.filter(|document| !document.damaged)
    }
}
