//! Finds the files whose ties to others cannot be known, so that a search for a name may have missed uses of it.

use std::io::ErrorKind;

use etho_compiler::ir::Span;
use etho_compiler::limits;
use etho_compiler::read::Name;

use super::occurrences::has_word;
use super::{Index, Kind};

/// What may hide a use of a name.
pub enum Unreadable {
    /// The file at this path has no text: it is missing, locked, too large, or in an encoding that etho does not read.
    File(String),
    /// A syntax error, or a string in a field that is unknown or malformed.
    Part(Span),
}

impl Index<'_> {
    /// The first thing in the files at `project`, or in those that they use, that may hide a use of `name`.
    pub fn first_unreadable(&mut self, project: &[String], name: &str, kind: Kind) -> Option<Unreadable> {
        project.iter().find_map(|path| match self.open(path) {
            Some(root) => self.unreadable_from(root, name, kind),
            None => self.bytes_may_hold(path, name).then(|| Unreadable::File(path.clone())),
        })
    }

    fn bytes_may_hold(&self, path: &str, name: &str) -> bool {
        match self.sources.read(path) {
            // ASCII letters are the same in all code pages, and in wider encodings but for the zeros between them.
            Ok(bytes) if name.is_ascii() && bytes.len() <= limits::FILE_BYTES => {
                has_word(&etho_syntax::decode_lossy(&bytes), name)
            }
            Ok(_) => true,
            Err(error) => error.kind() != ErrorKind::NotFound,
        }
    }

    /// If `root` or a file that it uses has the name in it, what may hide the `use` that leads to its declaration.
    fn unreadable_from(&mut self, root: u32, name: &str, kind: Kind) -> Option<Unreadable> {
        let own = self.file(root).clone();
        let mut scope = self.scope(&own.links);
        scope.add(root, &own);
        scope.files.iter().find(|&&file| has_word(&self.file(file).text, name))?;
        // If these files declare the name themselves, a `use` that a mistake hides would not change what it means.
        let is_settled = !scope.named(name).is_empty() && !kind.is_matched_in_squad();
        scope.files.iter().find_map(|&file| {
            let indexed = self.file(file).clone();
            let is_missing = |error: std::io::Error| error.kind() == ErrorKind::NotFound;
            let link = indexed.links.iter().find(|link| {
                self.open(link).is_none() && !(is_settled && self.sources.read(link).is_err_and(is_missing))
            });
            let may_tie = |text: &str| Name::of(text).is_some() || (kind.is_matched_in_squad() && has_word(text, name));
            let unread = indexed.unread.iter().find(|(_, text)| may_tie(text)).map(|(span, _)| *span);
            let part = indexed.syntax_error(file).or(unread).filter(|_| !is_settled);
            link.cloned().map(Unreadable::File).or(part.map(Unreadable::Part))
        })
    }
}
