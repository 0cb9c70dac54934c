//! Which behavior of a pack each of a scene's files is.

use std::collections::BTreeMap;

use etho_runtime::Pack;

/// The compiled behaviors of a scene.
#[derive(Clone, Debug)]
pub struct Cast {
    pub(crate) pack: Pack,
    names: BTreeMap<String, String>,
}

impl Cast {
    /// A pack in which each behavior is named after its file, unless [`Cast::named`] says otherwise.
    pub fn new(pack: Pack) -> Self {
        Self { pack, names: BTreeMap::new() }
    }

    /// Tells what the behavior in a file, spelt as in the scene, is called in the pack.
    pub fn named(mut self, file: &str, name: &str) -> Self {
        self.names.insert(file.into(), name.into());
        self
    }

    pub(crate) fn name_of<'a>(&'a self, file: &'a str) -> &'a str {
        let stem = || std::path::Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file);
        self.names.get(file).map_or_else(stem, String::as_str)
    }
}
