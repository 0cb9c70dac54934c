//! Turns the paths of a command line into files.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use etho_compiler::file_kind;
use etho_files::{Excludes, Walk};

use super::Disk;
use super::kind::{Kind, kind, not_a_source};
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

/// The option of every command that searches folders.
#[derive(clap::Args)]
pub struct Exclude {
    /// In folders, leave out what matches this pattern, which is written as in a .gitignore; may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
}

impl Exclude {
    pub fn patterns(&self) -> Result<Excludes, Stop> {
        let refusal = |cause| Stop::usage(Message::error("bad-option", format!("cannot use `--exclude`: {cause}")));
        Excludes::new(&self.exclude).map_err(refusal)
    }

    /// Finds the sources, test files and scenes. In a folder, a file that is plainly something else is skipped with a
    /// note; a file that is named is always taken. It is an error to find nothing.
    pub fn find(&self, paths: &[PathBuf]) -> Result<Found, Stop> {
        let (mut found, mut seen, mut walk) = (Found::default(), HashSet::new(), Walk::new(&self.patterns()?));
        for path in paths {
            let is_folder = fs::metadata(path).map_err(|error| Stop::unreadable(path, &error))?.is_dir();
            if is_folder {
                walk.search(path, true)
            } else {
                walk.files.push(path.clone())
            }
            if let Some((folder, error)) = walk.unreadable.first() {
                return Err(Stop::unreadable(folder, error));
            }
            for file in std::mem::take(&mut walk.files) {
                let file = file.strip_prefix(".").ok().filter(|_| path == Path::new(".")).unwrap_or(&file);
                if let Some(reason) = is_folder.then(|| foreign(file)).flatten() {
                    terminal::note(&format!("skipped `{}`: {reason}", file.display()));
                } else if seen.insert(file.canonicalize().map_err(|error| Stop::unreadable(file, &error))?) {
                    match kind(file).ok_or_else(|| not_a_source(file))? {
                        Kind::Scene => found.scenes.push(file.into()),
                        Kind::Test => found.tests.push(file.into()),
                        _ => found.sources.push(file.into()),
                    }
                }
            }
        }
        if seen.is_empty() {
            let names = paths.iter().map(|path| format!("`{}`", path.display())).collect::<Vec<_>>().join(", ");
            let help = "their names end in `.ron` or `.json`, and what a `.gitignore` or `--exclude` matches is left \
                        out; `etho init DIR` writes a starter";
            let message = Message::error("no-files", format!("there is no behavior or test file in {names}"));
            return Err(Stop::usage(message.help(help)));
        }
        Ok(found)
    }
}

/// Why the file is plainly not etho's, if it is not.
fn foreign(path: &Path) -> Option<&'static str> {
    match file_kind(&path.to_string_lossy(), &Disk::default().read_source(path).ok()?) {
        Kind::Foreign(reason) => Some(reason),
        _ => None,
    }
}
