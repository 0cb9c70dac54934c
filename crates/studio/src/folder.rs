//! The only way to the disk: behavior files under one folder, with links resolved.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use etho_compiler::limits::FILE_BYTES;
use etho_compiler::{FileKind, Sources, file_kind};
use etho_files::{Excludes, Expect, Walk, is_passed_over, names_in, read_at_most, replace};

use crate::SceneReader;

/// The most files and folders that a listing looks at.
const MOST_ENTRIES: usize = 100_000;

/// Paths are relative to it, with `/` between their parts.
#[derive(Clone)]
pub struct Folder {
    root: Arc<Path>,
    excludes: Excludes,
    pub read_scene: SceneReader,
    /// Held from a write's look at the old file to its end.
    writing: Arc<Mutex<()>>,
}

/// Tells one content of a file from another.
pub fn stamp(bytes: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl Folder {
    pub fn new(root: &Path, excludes: Excludes, read_scene: SceneReader) -> io::Result<Self> {
        Ok(Self { root: root.canonicalize()?.into(), excludes, read_scene, writing: Arc::default() })
    }

    /// Every source, test and scene, by path.
    pub fn list(&self) -> Vec<(String, FileKind)> {
        let mut walk = Walk::new(&self.excludes);
        (walk.entries_left, walk.within) = (MOST_ENTRIES, Some(self.root.to_path_buf()));
        walk.search(&self.root, true);
        let listed = |path: &PathBuf| {
            let path = path.strip_prefix(&self.root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
            let kind = file_kind(&path, &self.read(&path).ok()?);
            Some((path, kind))
        };
        let mut found: Vec<_> = walk.files.iter().filter_map(listed).collect();
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found
    }

    /// The paths of the [`list`](Self::list).
    pub fn paths(&self) -> Vec<String> {
        self.list().into_iter().map(|(path, _)| path).collect()
    }

    /// Refuses a path at which a new file cannot be made.
    pub fn check_is_free(&self, path: &str) -> io::Result<()> {
        match self.locate(path, &["ron", "json"])?.symlink_metadata() {
            Ok(_) => Err(io::Error::new(io::ErrorKind::AlreadyExists, "there is such a file already")),
            Err(_) => Ok(()),
        }
    }

    /// Gives a file a path that is free.
    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let _writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        self.read(from).and_then(|_| self.check_is_free(to))?;
        if self.root.join(from).is_symlink() {
            return Err(refusal("it is a link"));
        }
        std::fs::rename(self.resolve(from)?, self.resolve(to)?)
    }

    /// A source, test or scene: at most a byte more than the compiler takes.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = read_at_most(&self.locate(path, &["ron", "json"])?, FILE_BYTES + 1)?;
        match file_kind(path, &bytes) {
            FileKind::Foreign(reason) => Err(refusal(&format!("it is not a behavior file: {reason}"))),
            _ => Ok(bytes),
        }
    }

    /// Replaces a file all at once, if it still has the stamp `expected`; `None` expects that there is no such file.
    /// Tells whether it has.
    pub fn write(&self, path: &str, bytes: &[u8], expected: Option<&str>) -> io::Result<bool> {
        let _writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        if bytes.len() > FILE_BYTES {
            return Err(refusal(&format!("it would be larger than {} MiB", FILE_BYTES >> 20)));
        } else if let FileKind::Foreign(reason) = file_kind(path, bytes) {
            return Err(refusal(&format!("it would not be a behavior file: {reason}")));
        }
        let real = self.locate(path, &["ron", "json"])?;
        match (expected, self.read(path)) {
            (None, _) => replace(&real, bytes, Expect::Nothing),
            (Some(expected), Ok(old)) if stamp(&old) == expected => replace(&real, bytes, Expect::Bytes(&old)),
            _ => Ok(false),
        }
    }

    /// A file, which need not exist. Both its name and that of what it links to have one of the extensions.
    fn locate(&self, path: &str, extensions: &[&str]) -> io::Result<PathBuf> {
        let fits = |path: &Path| {
            path.extension().is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)))
        };
        let real = fits(path.as_ref()).then(|| self.resolve(path)).transpose()?;
        real.filter(|real| fits(real)).ok_or_else(|| refusal("it is not a behavior file"))
    }

    fn resolve(&self, path: &str) -> io::Result<PathBuf> {
        let outside = || refusal("it is outside the studio's folder; start the studio on one that holds it too");
        // Nothing outside is so much as looked for.
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(outside());
        }
        let named = self.root.join(path);
        let real = match (named.canonicalize(), named.parent().zip(named.file_name())) {
            (Err(_), Some((parent, name))) if named.symlink_metadata().is_err() => parent.canonicalize()?.join(name),
            (real, _) => real?,
        };
        let inside = real.strip_prefix(&self.root).map_err(|_| outside())?;
        if inside.iter().any(is_passed_over) {
            return Err(refusal("the studio leaves hidden files and `node_modules` alone"));
        }
        Ok(real)
    }

    /// For the compiler.
    pub fn sources(&self) -> FolderSources<'_> {
        FolderSources { folder: self, unsaved: BTreeMap::new(), stamps: RefCell::default() }
    }
}

fn refusal(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, cause)
}

/// Of each file that a compilation asked for; `None` for one that could not be read.
pub type Stamps = BTreeMap<String, Option<String>>;

/// The folder as one compilation sees it.
pub struct FolderSources<'a> {
    folder: &'a Folder,
    /// By what [`Sources::identify`] gives.
    unsaved: BTreeMap<String, &'a str>,
    pub stamps: RefCell<Stamps>,
}

impl<'a> FolderSources<'a> {
    /// With this text in place of a file's.
    pub fn with(mut self, path: &str, text: &'a str) -> Self {
        self.unsaved.insert(self.identify(path), text);
        self
    }
}

impl Sources for FolderSources<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = match self.unsaved.get(&self.identify(path)) {
            Some(text) => Ok(text.as_bytes().into()),
            None => self
                .folder
                .locate(path, &["map"])
                .map_or_else(|_| self.folder.read(path), |map| read_at_most(&map, FILE_BYTES + 1)),
        };
        self.stamps.borrow_mut().insert(path.into(), bytes.as_deref().ok().map(stamp));
        bytes
    }

    fn identify(&self, path: &str) -> String {
        self.folder.resolve(path).map_or_else(|_| path.into(), |real| real.to_string_lossy().into())
    }

    fn siblings(&self, path: &str) -> Vec<String> {
        let folder = self.folder.resolve(path.rsplit_once('/').map_or("", |(folder, _)| folder));
        let names = folder.into_iter().flat_map(|folder| names_in(&folder));
        names.filter(|name| !name.starts_with('.') && FileKind::of_name(name) != FileKind::Other).collect()
    }
}
