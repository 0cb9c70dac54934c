//! Searches folders for RON and JSON files.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};

/// One search, of any number of folders. It leaves out hidden entries, `node_modules`, caches, and what a `.gitignore`
/// or an exclude pattern matches. It follows links, and enters no folder twice.
pub struct Walk {
    /// The files whose names end in `.ron` or `.json`, in any letter case. Those of a folder are in order of name.
    pub files: Vec<PathBuf>,
    /// The folders that could not be listed.
    pub unreadable: Vec<Unreadable>,
    /// How many more entries it may look at.
    pub entries_left: usize,
    /// A folder, with links resolved, outside which no folder is entered.
    pub within: Option<PathBuf>,
    excludes: Excludes,
    /// With links resolved.
    entered: Arc<Mutex<HashSet<PathBuf>>>,
}

/// A folder, and why it could not be listed.
pub type Unreadable = (PathBuf, io::Error);

impl Walk {
    /// A search that has found nothing yet.
    pub fn new(excludes: &Excludes) -> Self {
        let (excludes, entered) = (excludes.clone(), Arc::default());
        Self { files: Vec::new(), unreadable: Vec::new(), entries_left: usize::MAX, within: None, excludes, entered }
    }

    /// Searches a folder, with its subfolders if `descend` is set. The folder itself is never left out.
    pub fn search(&mut self, folder: &Path, descend: bool) {
        self.search_under(folder, folder, descend);
    }

    /// `folder` is `top`, or a link that was met under it.
    fn search_under(&mut self, top: &Path, folder: &Path, descend: bool) {
        let real = match folder.canonicalize() {
            Ok(real) => real,
            Err(error) => return self.unreadable.push((folder.into(), error)),
        };
        if self.within.as_ref().is_some_and(|within| !real.starts_with(within)) || !enter(&self.entered, folder) {
            return;
        }
        let (excludes, entered, searched) = (self.excludes.clone(), self.entered.clone(), top.to_owned());
        let is_wanted = move |entry: &DirEntry| {
            let (path, is_folder) = (entry.path(), is_folder(entry));
            // The tag marks a cache, such as Cargo's `target`.
            let is_left_out = is_passed_over(entry.file_name())
                || excludes.matches(&searched, path, is_folder)
                || (is_folder && (!descend || path.join("CACHEDIR.TAG").exists()));
            !is_left_out && (!is_folder || entry.path_is_symlink() || enter(&entered, path))
        };
        // A user's own ignore files would make one checkout build differently on two machines. In a repository,
        // `require_git` keeps out the `.gitignore` files above its top.
        let entries = WalkBuilder::new(folder)
            .standard_filters(false)
            .git_ignore(true)
            .parents(true)
            .require_git(real.ancestors().any(|above| above.join(".git").exists()))
            .sort_by_file_name(Ord::cmp)
            .filter_entry(is_wanted)
            .build();
        for entry in entries {
            let Some(left) = self.entries_left.checked_sub(1) else { return };
            self.entries_left = left;
            match entry {
                Ok(entry) if entry.depth() == 0 => {}
                // Links are followed here, because `ignore` fails on one that leads nowhere, even a hidden one.
                Ok(entry) if is_folder(&entry) && entry.path_is_symlink() => self.search_under(top, entry.path(), true),
                Ok(entry) if !is_folder(&entry) && has_source_ending(entry.path()) => {
                    self.files.push(entry.into_path())
                }
                Ok(_) => {}
                // Like Git, the search goes on past a malformed line of a `.gitignore`.
                Err(error) if error.depth().is_none() => {}
                Err(error) => {
                    let path = if let ignore::Error::WithPath { path, .. } = &error { path } else { folder }.to_owned();
                    self.unreadable.extend(error.io_error().map(|error| (path, error.kind().into())));
                }
            }
        }
    }
}

/// Notes that a folder is entered, and tells whether this is the first time.
fn enter(entered: &Mutex<HashSet<PathBuf>>, folder: &Path) -> bool {
    let real = folder.canonicalize().unwrap_or_else(|_| folder.into());
    entered.lock().unwrap_or_else(PoisonError::into_inner).insert(real)
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
}

fn has_source_ending(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron") || ending.eq_ignore_ascii_case("json"))
}

/// Whether every search leaves out an entry of this name: hidden ones, editors' lock files among them, and npm's
/// packages.
pub fn is_passed_over(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}

/// Patterns, written like the lines of a `.gitignore`, for what a search leaves out.
#[derive(Clone, Default)]
pub struct Excludes(Option<Arc<(Gitignore, PathBuf)>>);

impl Excludes {
    /// Fails with what is wrong with a pattern.
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        if patterns.is_empty() {
            return Ok(Self(None));
        }
        let mut builder = GitignoreBuilder::new("/");
        for pattern in patterns {
            let pattern = pattern.replace(std::path::MAIN_SEPARATOR, "/");
            let line = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&pattern);
            builder.add_line(None, line).map_err(|error| error.to_string())?;
        }
        let globs = builder.build().map_err(|error| error.to_string())?;
        Ok(Self(Some(Arc::new((globs, std::env::current_dir().unwrap_or_default())))))
    }

    /// A pattern may spell the path from the searched folder, from the working folder, or in full.
    fn matches(&self, searched: &Path, path: &Path, is_folder: bool) -> bool {
        let Some((globs, working)) = self.0.as_deref() else { return false };
        let full: PathBuf = working.join(path).components().collect();
        let spellings = [path.strip_prefix(searched), full.strip_prefix(working), Ok(&full)];
        spellings.into_iter().flatten().any(|path| globs.matched(path, is_folder).is_ignore())
    }
}
