//! Reads files for the compiler.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use etho_compiler::limits::FILE_BYTES;

/// The file system, with a memory of what was asked of it.
#[derive(Default)]
pub struct Disk {
    asked: RefCell<BTreeSet<PathBuf>>,
}

impl Disk {
    /// The file's bytes: at most one more than a source may have, so that the compiler can refuse a larger one.
    pub fn read_source(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.asked.borrow_mut().insert(path.into());
        let metadata = fs::metadata(path)?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // Opening a pipe would wait for ever.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let most = FILE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize);
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Every file that was asked for, whether or not it was there.
    pub fn files_read(&self) -> BTreeSet<PathBuf> {
        self.asked.borrow().clone()
    }
}
