//! Replaces a file all at once or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// What must be at a path for a write to go ahead.
#[derive(Clone, Copy)]
pub enum Expect<'a> {
    /// Any file, or none.
    Anything,
    /// No file.
    Nothing,
    /// A file with these bytes, of which the new ones are an edit.
    Bytes(&'a [u8]),
}

/// Gives the file at `path` new bytes, and tells whether it was as expected; if not, it is left alone. The file keeps
/// its owner and permissions, a link to it stays a link, and a read-only file is refused.
pub fn replace(path: &Path, bytes: &[u8], expect: Expect) -> io::Result<bool> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device such as /dev/null is written to, never replaced; a folder gives its error here.
        return fs::write(path, bytes).map(|()| true);
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    } else if old.is_some() {
        // A rename would ask only for the right to write to the folder.
        File::options().write(true).open(path)?;
    }
    let target = link_target(path)?;
    // Beside the target, because a rename is atomic only within one file system. `File::create_new` gives the usual
    // permissions of a new file.
    let beside = target.parent().unwrap_or(&target);
    let mut temporary = tempfile::Builder::new().prefix(".etho-").make_in(beside, |path| File::create_new(path))?;
    let can_stand_in = old.map_or(Ok(true), |old| copy_metadata(&old, temporary.as_file()))?;
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    match expect {
        Expect::Anything => temporary.persist(&target).map(|_| true).map_err(|failure| failure.error),
        Expect::Nothing => match temporary.persist_noclobber(&target) {
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            done => done.map(|_| true).map_err(|failure| failure.error),
        },
        // The comparison comes after the slow steps, to leave another program the least time to save.
        Expect::Bytes(expected) if !holds(&target, expected) => Ok(false),
        Expect::Bytes(expected) if can_stand_in => exchange(temporary, &target, expected),
        Expect::Bytes(_) => {
            // The temporary file has shown that the disk has room.
            drop(temporary);
            let mut file = File::options().write(true).open(&target)?;
            file.write_all(bytes)?;
            file.set_len(bytes.len() as u64)?;
            file.sync_all().map(|()| true)
        }
    }
}

fn holds(path: &Path, expected: &[u8]) -> bool {
    fs::read(path).is_ok_and(|found| found == expected)
}

/// Where a chain of links ends, whether or not a file is there.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(&path).join(next);
    }
    Err(io::Error::other("its links lead in a circle"))
}

/// Gives the new file the old one's owner and permissions. Tells whether it can take the old one's place unnoticed: not
/// if the owner cannot be set, or if the old file has further hard links.
fn copy_metadata(old: &Metadata, new: &File) -> io::Result<bool> {
    #[cfg(unix)]
    let can_stand_in = {
        use std::os::unix::fs::{MetadataExt, fchown};
        _ = fchown(new, None, Some(old.gid()));
        fchown(new, Some(old.uid()), Some(old.gid())).is_ok() && old.nlink() == 1
    };
    #[cfg(not(unix))]
    let can_stand_in = true;
    new.set_permissions(old.permissions()).map(|()| can_stand_in)
}

/// Puts the new file in place. Where the system can swap two files, a save made since the comparison is seen and put back.
fn exchange(new: NamedTempFile, target: &Path, expected: &[u8]) -> io::Result<bool> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        let swap = || renameat_with(CWD, new.path(), CWD, target, RenameFlags::EXCHANGE);
        if swap().is_ok() {
            return Ok(holds(new.path(), expected) || swap().map(|()| false)?);
        }
    }
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    let _ = expected;
    new.persist(target).map(|_| true).map_err(|failure| failure.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_not_as_expected_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.ron");
        assert!(!replace(&path, b"new", Expect::Bytes(b"deleted meanwhile")).unwrap());
        assert!(replace(&path, b"saved meanwhile", Expect::Nothing).unwrap());
        assert!(!replace(&path, b"new", Expect::Nothing).unwrap());
        assert!(!replace(&path, b"new", Expect::Bytes(b"as it was read")).unwrap());
        assert!(replace(&path, b"new", Expect::Bytes(b"saved meanwhile")).unwrap());
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"new".to_vec(), 1));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_save_after_the_comparison_is_put_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.ron");
        fs::write(&path, "saved meanwhile").unwrap();
        assert!(!exchange(NamedTempFile::new_in(&folder).unwrap(), &path, b"as it was read").unwrap());
        assert_eq!(fs::read(&path).unwrap(), b"saved meanwhile");
    }
}
