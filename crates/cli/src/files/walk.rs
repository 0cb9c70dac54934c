//! Turns the paths of a command line into files.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use etho_compiler::{FileKind, file_kind, is_passed_over};

use super::Disk;
use crate::exit::Stop;
use crate::report::Message;
use crate::terminal;

/// The files under some paths: in the order given, and within a folder by name. None is there twice.
#[derive(Debug, Default)]
pub struct Found {
    pub sources: Vec<PathBuf>,
    pub tests: Vec<PathBuf>,
    pub scenes: Vec<PathBuf>,
}

/// What a file's name says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Source,
    Test,
    Scene,
}

/// Finds the sources and test files. In a folder, JSON that is plainly something else is skipped with a note; a file
/// that is named is always taken. It is an error to find nothing.
pub fn find(paths: &[PathBuf]) -> Result<Found, Stop> {
    let mut walk = Walk::default();
    for path in paths {
        let metadata = fs::metadata(path).map_err(|error| Stop::unreadable(path, &error))?;
        if metadata.is_dir() {
            walk.folder(path)?;
        } else {
            walk.file(path, kind(path).ok_or_else(|| not_a_source(path))?)?;
        }
    }
    if walk.found.sources.is_empty() && walk.found.tests.is_empty() && walk.found.scenes.is_empty() {
        let names: Vec<_> = paths.iter().map(|path| format!("`{}`", path.display())).collect();
        let message = Message::error("no-files", format!("there is no behavior or test file in {}", names.join(", ")));
        return Err(Stop::usage(
            message.help("their names end in `.ron` or `.json`; `etho init DIR` writes a starter"),
        ));
    }
    Ok(walk.found)
}

/// Goes by the ending of the name, in any letter case.
pub fn kind(path: &Path) -> Option<Kind> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    let stem = name.strip_suffix(".ron").or_else(|| name.strip_suffix(".json"))?;
    Some(match stem.rsplit_once('.') {
        Some((_, "test")) => Kind::Test,
        Some((_, "scene")) => Kind::Scene,
        _ => Kind::Source,
    })
}

/// Why the file is plainly not etho's, if it is not. Only JSON has so many other uses.
fn foreign(path: &Path) -> Option<&'static str> {
    path.extension().filter(|extension| extension.eq_ignore_ascii_case("json"))?;
    match file_kind(&path.to_string_lossy(), &Disk::default().read_source(path).ok()?) {
        FileKind::Foreign(reason) => Some(reason),
        _ => None,
    }
}

pub(super) fn not_a_source(path: &Path) -> Stop {
    let message = Message::error("not-a-source", format!("`{}` is not a source", path.display()));
    Stop::usage(
        message
            .in_file(path)
            .help("sources are named `NAME.ron` or `NAME.json`, and test files `NAME.test.ron` or `NAME.test.json`"),
    )
}

#[derive(Default)]
struct Walk {
    found: Found,
    /// With links resolved, so that a link back to a parent ends the walk.
    seen: HashSet<PathBuf>,
}

impl Walk {
    fn folder(&mut self, folder: &Path) -> Result<(), Stop> {
        if !self.is_new(folder)? {
            return Ok(());
        }
        let mut names = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>, _>>())
            .map_err(|error| Stop::unreadable(folder, &error))?;
        names.sort();
        for name in names.iter().filter(|name| !is_passed_over(name)) {
            let path = if folder == Path::new(".") { name.into() } else { folder.join(name) };
            if path.is_dir() {
                // The tag marks a cache, such as Cargo's `target`.
                if !path.join("CACHEDIR.TAG").exists() {
                    self.folder(&path)?;
                }
            } else if let Some(kind) = kind(&path) {
                match foreign(&path) {
                    Some(reason) => terminal::note(&format!("skipped `{}`: {reason}", path.display())),
                    None => self.file(&path, kind)?,
                }
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, kind: Kind) -> Result<(), Stop> {
        if self.is_new(path)? {
            match kind {
                Kind::Source => self.found.sources.push(path.into()),
                Kind::Scene => self.found.scenes.push(path.into()),
                Kind::Test => self.found.tests.push(path.into()),
            }
        }
        Ok(())
    }

    fn is_new(&mut self, path: &Path) -> Result<bool, Stop> {
        Ok(self.seen.insert(path.canonicalize().map_err(|error| Stop::unreadable(path, &error))?))
    }
}
