//! The files that the server knows: the open ones over those on the disk, which are etho's, and which use which.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

use etho_compiler::{FileKind, Sources, file_kind, join_paths};
use etho_files::{Excludes, Walk, file_uri};
use etho_ide::{Ownership, index};
use gen_lsp_types::Uri;

use super::lines::Lines;

/// How many files and folders one search looks at. `docs/editors.md` states it.
pub const ENTRIES: usize = 200_000;

/// What [`Sources::identify`] gives: the same for all the paths of one file.
pub type Identity = String;

pub struct Workspace<'a> {
    disk: &'a dyn Sources,
    pub folders: Vec<String>,
    pub excludes: Excludes,
    open: BTreeMap<Identity, Document>,
    known: BTreeMap<Identity, KnownFile>,
    /// A file has come or gone since [`Self::take_missing_users`].
    has_other_files: bool,
    /// The last search ended at [`ENTRIES`].
    pub is_too_large: bool,
    /// The first folder that the last search could not list.
    pub unlisted: Option<String>,
}

/// A file that is open in the editor.
pub struct Document {
    /// Its URI as the editor spells it, which answers must repeat.
    pub uri: Uri,
    pub path: String,
    pub version: i32,
    pub lines: Lines,
}

/// A file whose name ends in `.ron` or `.json`.
struct KnownFile {
    path: String,
    /// When it was changed and how long it is. `None` while it is open.
    stamp: Option<(SystemTime, u64)>,
    ownership: Ownership,
    /// The sources that it names, by path and by identity.
    links: Vec<(String, Identity)>,
}

impl<'a> Workspace<'a> {
    pub fn new(disk: &'a dyn Sources) -> Self {
        Self {
            disk,
            folders: Vec::new(),
            excludes: Excludes::default(),
            open: BTreeMap::new(),
            known: BTreeMap::new(),
            has_other_files: false,
            is_too_large: false,
            unlisted: None,
        }
    }

    pub fn document(&self, file: &Identity) -> Option<&Document> {
        self.open.get(file)
    }

    /// Takes a document out, to change it or for good. [`rescan`](Self::rescan) then looks at what is there instead.
    pub fn take(&mut self, uri: &Uri) -> Option<Document> {
        let file = self.open.iter().find(|(_, document)| document.uri == *uri)?.0.clone();
        self.open.remove(&file)
    }

    pub fn put(&mut self, document: Document) {
        self.open.insert(self.identify(&document.path), document);
    }

    /// Reads anew whose a file is and which files it uses. Gives those that it used before.
    pub fn rescan(&mut self, path: &str) -> Vec<Identity> {
        let file = self.identify(path);
        let (old, is_open) = (self.known.remove(&file), self.open.contains_key(&file));
        let stamp = if is_open { None } else { stamp(path.as_ref()) };
        self.has_other_files |= old.is_some() != (is_open || stamp.is_some());
        if is_open || stamp.is_some() {
            // A file does not stop being ours in the middle of an edit.
            let stays = is_open && old.as_ref().is_some_and(|old| old.ownership == Ownership::Ours);
            let ownership = if stays { Ownership::Ours } else { etho_ide::ownership(self, path) };
            let links = if ownership == Ownership::Foreign { Vec::new() } else { index::links(self, path) };
            let links = links.into_iter().map(|path| (path.clone(), self.identify(&path))).collect();
            self.known.insert(file, KnownFile { path: path.to_owned(), stamp, ownership, links });
        }
        old.into_iter().flat_map(|old| old.links).map(|(_, file)| file).collect()
    }

    /// Searches the folders, and those of open files outside them. Gives the files that have come, gone or changed, and
    /// those that these named before.
    pub fn search(&mut self) -> BTreeSet<Identity> {
        // A file's identity can change when it is first saved.
        std::mem::take(&mut self.open).into_values().for_each(|document| self.put(document));
        let mut paths = self.walk();
        paths.extend(self.open.values().map(|document| document.path.clone()));
        let (mut changed, mut seen) = (BTreeSet::new(), HashSet::new());
        while let Some(path) = paths.pop() {
            let file = self.identify(&path);
            if !seen.insert(file.clone()) {
                continue;
            }
            let now = if self.open.contains_key(&file) { None } else { stamp(path.as_ref()) };
            if self.known.get(&file).map_or(now.is_some() || self.open.contains_key(&file), |known| known.stamp != now)
            {
                changed.extend(self.rescan(&path));
                changed.insert(file.clone());
            }
            // A file that another one uses is part of the project, even if it lies outside the folders.
            for (path, file) in self.known.get_mut(&file).into_iter().flat_map(|known| &mut known.links) {
                *file = self.disk.identify(path);
                paths.push(path.clone());
            }
        }
        for (file, gone) in self.known.extract_if(.., |file, _| !seen.contains(file)) {
            self.has_other_files = true;
            changed.extend(gone.links.into_iter().map(|(_, file)| file).chain([file, gone.path]));
        }
        changed
    }

    /// If files have come or gone, those that name a missing one: their errors suggest the names of those that are there.
    pub fn take_missing_users(&mut self) -> Vec<Identity> {
        if !std::mem::take(&mut self.has_other_files) {
            return Vec::new();
        }
        self.links().filter(|(_, used)| !self.known.contains_key(*used)).map(|(user, _)| user.clone()).collect()
    }

    /// Whether one of `files` is no longer on the disk as it was last seen.
    pub fn any_changed(&self, files: &BTreeSet<Identity>) -> bool {
        files.iter().filter(|file| !self.open.contains_key(*file)).any(|file| match self.known.get(file) {
            Some(known) => known.stamp != stamp(known.path.as_ref()),
            None => stamp(file.as_ref()).is_some(),
        })
    }

    fn walk(&mut self) -> Vec<String> {
        let mut walk = Walk::new(&self.excludes);
        walk.entries_left = ENTRIES;
        self.folders.iter().for_each(|folder| walk.search(folder.as_ref(), true));
        let outside = self.open.values().filter(|document| !self.holds(&document.path));
        outside.filter_map(|document| Path::new(&document.path).parent()).for_each(|it| walk.search(it, false));
        self.is_too_large = walk.entries_left == 0;
        self.unlisted = walk.unreadable.first().map(|(folder, _)| folder.display().to_string());
        walk.files.iter().filter_map(|path| Some(join_paths("", path.to_str()?))).collect()
    }

    /// Whether a path lies under one of the folders.
    pub fn holds(&self, path: &str) -> bool {
        self.folders.iter().any(|folder| Path::new(path).starts_with(folder))
    }

    /// Whose a file is. One that a file of ours names is ours too.
    pub fn ownership(&self, file: &Identity) -> Ownership {
        let names_it =
            |user: &KnownFile| user.ownership == Ownership::Ours && user.links.iter().any(|(_, used)| used == file);
        match self.known.get(file).map(|known| known.ownership) {
            Some(Ownership::Ours) => Ownership::Ours,
            _ if self.known.values().any(names_it) => Ownership::Ours,
            other => other.unwrap_or(Ownership::Foreign),
        }
    }

    /// The paths of those of `files` that are ours by their own fields.
    pub fn ours<'f>(&self, files: impl IntoIterator<Item = &'f Identity>) -> Vec<String> {
        let known = files.into_iter().filter_map(|file| self.known.get(file));
        known.filter(|known| known.ownership == Ownership::Ours).map(|known| known.path.clone()).collect()
    }

    /// The paths of all our files.
    pub fn project(&self) -> Vec<String> {
        self.ours(self.known.keys())
    }

    /// The paths of all files that are not plainly another program's: ours, and those too damaged to tell.
    pub fn possibly_ours(&self) -> Vec<String> {
        let is_foreign = |path| self.read(path).is_ok_and(|it| matches!(file_kind(path, &it), FileKind::Foreign(_)));
        let known = self.known.values().filter(|known| known.ownership == Ownership::Ours || !is_foreign(&known.path));
        known.map(|known| known.path.clone()).collect()
    }

    /// `files` and all that use or test them, through however many others.
    pub fn with_users(&self, files: &BTreeSet<Identity>) -> BTreeSet<Identity> {
        closure(files, self.links().map(|(user, used)| (used, user)))
    }

    /// `files` and all that they use.
    pub fn with_used(&self, files: &BTreeSet<Identity>) -> BTreeSet<Identity> {
        closure(files, self.links())
    }

    fn links(&self) -> impl Iterator<Item = (&Identity, &Identity)> {
        self.known.iter().flat_map(|(user, known)| known.links.iter().map(move |(_, used)| (user, used)))
    }

    /// The URI of a file, in the editor's own spelling if the file is open.
    pub fn uri(&self, path: &str) -> Uri {
        self.open.get(&self.identify(path)).map_or_else(|| file_uri(path).into(), |document| document.uri.clone())
    }
}

impl Sources for Workspace<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.open.get(&self.identify(path)).map_or_else(|| self.disk.read(path), |open| Ok(open.lines.text().into()))
    }

    fn identify(&self, path: &str) -> String {
        self.disk.identify(path)
    }

    fn siblings(&self, path: &str) -> Vec<String> {
        let folder = Path::new(path).parent();
        let open = self.open.values().map(|document| Path::new(&document.path)).filter(|it| it.parent() == folder);
        let names = open.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
        names.chain(self.disk.siblings(path)).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

pub fn has_our_ending(path: &str) -> bool {
    FileKind::of_name(path) != FileKind::Other
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH), metadata.len()))
}

fn closure<'a>(
    files: &'a BTreeSet<Identity>,
    steps: impl Iterator<Item = (&'a Identity, &'a Identity)>,
) -> BTreeSet<Identity> {
    let mut next: HashMap<&Identity, Vec<&Identity>> = HashMap::new();
    steps.for_each(|(from, to)| next.entry(from).or_default().push(to));
    let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(files));
    while let Some(file) = pending.pop() {
        if reached.insert(file.clone()) {
            pending.extend(next.get(file).into_iter().flatten());
        }
    }
    reached
}
