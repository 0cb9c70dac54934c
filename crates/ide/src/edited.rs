//! Sources as they would be after some edits, so that the edits can be tried before they are offered.

use std::collections::HashMap;
use std::io;

use crate::index::read_text;
use etho_compiler::Sources;
use etho_syntax::TextEdit;

use super::Edit;

pub(super) struct Edited<'a> {
    sources: &'a dyn Sources,
    /// By what [`Sources::identify`] gives.
    texts: HashMap<String, String>,
}

impl<'a> Edited<'a> {
    pub fn new(sources: &'a dyn Sources, edits: &[Edit]) -> Self {
        let texts = edits.chunk_by(|a, b| a.place.file == b.place.file).filter_map(|edits| {
            let file = &edits[0].place.file;
            let changes = edits.iter().map(|edit| TextEdit::new(edit.place.bytes.clone(), &edit.text));
            Some((sources.identify(file), etho_syntax::apply(&read_text(sources, file)?, &Vec::from_iter(changes))?))
        });
        Self { sources, texts: texts.collect() }
    }
}

impl Sources for Edited<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.texts.get(&self.identify(path)).map_or_else(|| self.sources.read(path), |text| Ok(text.clone().into()))
    }

    fn identify(&self, path: &str) -> String {
        self.sources.identify(path)
    }
}
