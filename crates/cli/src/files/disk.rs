//! Reads files for the compiler.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use etho_compiler::Sources;
use etho_compiler::limits::FILE_BYTES;
use etho_files::{names_in, open, read_at_most};

use super::kind::{Kind, kind, not_a_source};
use crate::exit::Stop;
use crate::terminal::cause;

/// The file system. It lists the files that were read, for `--watch`.
#[derive(Default)]
pub struct Disk {
    asked: RefCell<BTreeSet<PathBuf>>,
}

impl Disk {
    /// The file's bytes: at most one more than a source may have, so that the compiler can refuse a larger one.
    pub fn read_source(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.asked.borrow_mut().insert(path.into());
        read_at_most(path, FILE_BYTES + 1)
    }

    /// The same for a file that the command line names.
    pub fn read_named(&self, path: &Path) -> Result<Vec<u8>, Stop> {
        self.read_source(path).map_err(|error| Stop::unreadable(path, &error))
    }

    /// The paths as the compiler takes them. One that cannot be opened is wrong usage, not an error in a file.
    pub fn names(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<String>, Stop> {
        let name = |path: &Path| {
            open(path)?;
            path.to_str().map(Into::into).ok_or_else(|| io::Error::other("its name is not valid Unicode"))
        };
        let named = |path: &Path| name(path).map_err(|error| Stop::unreadable(path, &error));
        paths.into_iter().map(|path| named(path.as_ref())).collect()
    }

    /// The same for a command that takes one source.
    pub fn source_name(&self, path: &Path) -> Result<String, Stop> {
        let name = self.names([path])?.concat();
        if kind(path) == Some(Kind::Source) { Ok(name) } else { Err(not_a_source(path)) }
    }

    /// Every file that was asked for, whether or not it was there.
    pub fn files_read(&self) -> BTreeSet<PathBuf> {
        self.asked.borrow().clone()
    }
}

impl Sources for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read_source(path.as_ref()).map_err(|error| io::Error::new(error.kind(), cause(&error)))
    }

    fn identify(&self, path: &str) -> String {
        fs::canonicalize(path).map_or_else(|_| path.into(), |real| real.to_string_lossy().into())
    }

    fn siblings(&self, path: &str) -> Vec<String> {
        names_in(&Path::new(".").join(path).with_file_name(""))
    }
}
