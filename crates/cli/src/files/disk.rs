//! Reads files for the compiler.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use etho_compiler::Sources;
use etho_compiler::limits::FILE_BYTES;

use super::walk::{Kind, kind, not_a_source};
use crate::exit::{Stop, cause};

/// The file system, with a memory of what was asked of it.
#[derive(Default)]
pub struct Disk {
    asked: RefCell<BTreeSet<PathBuf>>,
}

impl Disk {
    /// The file's bytes: at most one more than a source may have, so that the compiler can refuse a larger one.
    pub fn read_source(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.asked.borrow_mut().insert(path.into());
        let ((file, length), most) = (open(path)?, FILE_BYTES as u64 + 1);
        let mut bytes = Vec::with_capacity(length.min(most) as usize);
        file.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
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
        let folder = Path::new(".").join(path).with_file_name("");
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

/// The file and its length.
fn open(path: &Path) -> io::Result<(File, u64)> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((File::open(path)?, metadata.len()))
}
