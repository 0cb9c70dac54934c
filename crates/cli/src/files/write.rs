//! Writes a file all at once or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::exit::Stop;

/// Replaces the file at `path`, making its folder if need be. On any failure, what was there is untouched.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Stop> {
    replace(path, bytes.as_ref()).map_err(|error| Stop::unwritable(path, &error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A pipe or a device such as /dev/null is written to, never replaced; a folder gives its error here.
        return fs::write(path, bytes);
    }
    // A link stays a link: its target is what gets replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    if let Some(folder) = target.parent() {
        fs::create_dir_all(folder)?;
    }
    // Beside the target, because a rename is atomic only within one file system.
    let draft = target.with_file_name(format!(".etho-{}.tmp", std::process::id()));
    let mut file = File::create_new(&draft)?;
    let result = (|| {
        file.write_all(bytes)?;
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        file.sync_all()?;
        drop(file);
        fs::rename(&draft, &target)
    })();
    if result.is_err() {
        let _ = fs::remove_file(&draft);
    }
    result
}

/// Refuses an output that is named like a source, so that a slip on the command line cannot destroy one.
pub fn spare_sources(output: &Path, what: &str, example: &str) -> Result<(), Stop> {
    if super::kind(output).is_none() {
        return Ok(());
    }
    let text = format!("`{}` is named like a source, which {what} must not replace", output.display());
    Err(Stop::usage(crate::report::Message::error("bad-output", text).help(format!("name it like `{example}`"))))
}
