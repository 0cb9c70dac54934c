//! Where the compiler gets its files, and how paths are joined.

use std::collections::BTreeMap;
use std::io;

/// Gives the compiler the bytes of files. The compiler itself never touches a disk.
///
/// A path is one that the caller named, or one from a `use` joined to it with `/`.
pub trait Sources {
    /// The bytes of a file, in any encoding that etho reads.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// A string that is equal for two paths exactly when they lead to one file, so that it is read once. The default
    /// settles `.` and `..`; on a disk, follow links too.
    fn identify(&self, path: &str) -> String {
        normalise(path)
    }

    /// The names of the files in the same folder as `path`, to suggest one when it is missing. The default has none.
    fn siblings(&self, path: &str) -> Vec<String> {
        let _ = path;
        Vec::new()
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemorySources {
    files: BTreeMap<String, Vec<u8>>,
}

impl MemorySources {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or replaces the one at that path.
    pub fn insert(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        self.files.insert(normalise(path), content.into());
    }

    /// As [`insert`](Self::insert), for chaining.
    #[must_use]
    pub fn with(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.insert(path, content);
        self
    }
}

impl Sources for MemorySources {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.get(&normalise(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn siblings(&self, path: &str) -> Vec<String> {
        let path = normalise(path);
        let names = self.files.keys().map(|other| split(other)).filter(|(folder, _)| *folder == split(&path).0);
        names.map(|(_, name)| name.to_owned()).collect()
    }
}

/// The folder, with its last separator, and the file's name.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind(['/', '\\']).map_or(0, |at| at + 1))
}

/// The path of `relative`, as written in the file at `from`. It serves the other etho crates.
pub fn join(from: &str, relative: &str) -> String {
    let absolute = matches!(relative.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
    if absolute { normalise(relative) } else { normalise(&format!("{}{relative}", split(from).0)) }
}

fn normalise(path: &str) -> String {
    let path = path.replace('\\', "/");
    let rest = path.trim_start_matches('/');
    let mut parts = Vec::new();
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", &path[..path.len() - rest.len()], parts.join("/"))
}
