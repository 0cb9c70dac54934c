//! Reads files that may be huge, or no files at all.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

/// Opens a regular file. Opening a pipe would wait for ever.
pub fn open(path: &Path) -> io::Result<File> {
    match fs::metadata(path)? {
        metadata if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        metadata if metadata.is_file() => File::open(path),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

/// The first `most` bytes of a regular file.
pub fn read_at_most(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let file = open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most as u64) as usize);
    file.take(most as u64).read_to_end(&mut bytes).map(|_| bytes)
}

/// The names in a folder; none if it cannot be listed.
pub fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect()
}
