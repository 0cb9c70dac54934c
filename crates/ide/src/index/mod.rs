//! What is written where, for editors: the names in files, what each stands for, and what else could stand there.
//!
//! Unlike the passes of a build, it reads files that are half typed, and it does not expand trees. `walk` turns a file
//! into a [`FileIndex`] without looking at any other file; `names` then reads one of its strings among the
//! declarations that the file can see.

mod built_in;
mod file;
mod names;
mod occurrences;
mod partial;
mod patterns;
mod string_kind;
mod structure;
mod symbol;
mod unreadable;
mod walk;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

pub use file::{FileIndex, Item};
pub use occurrences::Occurrences;
pub use symbol::{Choice, Kind, NameRef, Symbol, TAB_STOP};
pub use unreadable::Unreadable;
pub(crate) use walk::source_paths;

use etho_compiler::ir::Span;
use etho_compiler::read::{self, Name};
use etho_compiler::{FileKind, Sources, join_paths, limits, split_path};
use file::CodeString;
use string_kind::StringKind;
use symbol::Ty;

/// The files that have been looked at, numbered as in the spans that it gives.
pub struct Index<'a> {
    sources: &'a dyn Sources,
    /// By what [`Sources::identify`] gives.
    numbers: HashMap<String, Option<u32>>,
    files: Vec<Arc<FileIndex>>,
}

/// The declarations that a behavior, or the behaviors of a test, can see.
#[derive(Default)]
struct Scope {
    /// Nearest first, so that a declaration comes before any that it replaces.
    files: Vec<u32>,
    symbols: Vec<Arc<Symbol>>,
    by_name: HashMap<String, Vec<Arc<Symbol>>>,
}

/// The text of a file as spans count it: UTF-8 without a byte order mark.
pub fn read_text(sources: &dyn Sources, path: &str) -> Option<String> {
    etho_syntax::decode(&sources.read(path).ok().filter(|bytes| bytes.len() <= limits::FILE_BYTES)?).ok()
}

/// The paths of the sources that a file names, as its [`FileIndex`] has them, at a small part of the cost.
pub fn links(sources: &dyn Sources, path: &str) -> Vec<String> {
    let parsed = Name::of(path).and_then(|name| {
        Some((name.kind(), read::parse_with_recovery(0, read_text(sources, path)?.into(), name.notation)?))
    });
    parsed.map(|(kind, tree)| walk::links(path, kind, tree.root())).unwrap_or_default()
}

impl<'a> Index<'a> {
    /// An index that has read nothing.
    pub fn new(sources: &'a dyn Sources) -> Self {
        Self { sources, numbers: HashMap::new(), files: Vec::new() }
    }

    /// Reads a file, unless it has been read, and gives its number.
    pub fn open(&mut self, path: &str) -> Option<u32> {
        let identity = self.sources.identify(path);
        if let Some(known) = self.numbers.get(&identity) {
            return *known;
        }
        self.numbers.insert(identity, None);
        Name::of(path)?;
        self.open_as(path, &read_text(self.sources, path)?)
    }

    /// Takes `text` for the file at `path`.
    pub fn open_as(&mut self, path: &str, text: &str) -> Option<u32> {
        let (file, name) = (self.files.len() as u32, Name::of(path)?);
        let schema = crate::schema_of(name.kind());
        self.files.push(Arc::new(walk::index_file(file, path, name, text.into(), schema)));
        self.numbers.insert(self.sources.identify(path), Some(file));
        Some(file)
    }

    /// A file that has been opened.
    pub fn file(&self, file: u32) -> &Arc<FileIndex> {
        &self.files[file as usize]
    }

    /// The name, field or kind of node at a byte offset, which may be just past its end.
    pub fn name_at(&mut self, file: u32, offset: u32) -> Option<NameRef> {
        let indexed = self.file(file).clone();
        let is_here = |span: Span| (span.start..=span.end).contains(&offset);
        if let Some(symbol) = indexed.symbols.iter().find(|symbol| symbol.span.is_some_and(is_here)) {
            return Some(NameRef {
                declares: true,
                targets: vec![symbol.clone()],
                ..NameRef::new(&symbol.name, symbol.span?)
            });
        }
        if let Some(word) = indexed.words.iter().find(|word| is_here(word.span)) {
            return Some(structure::name_at(&indexed, word));
        }
        let string = indexed.strings.iter().find(|string| is_here(string.spans.all()))?;
        if matches!(string.holds, StringKind::Path) {
            return Some(self.path(&indexed, string));
        }
        let scope = self.scope_of(file, string);
        names::read(string, &scope, None).refs.into_iter().find(|name_ref| is_here(name_ref.span))
    }

    /// The name at a byte offset that [`Self::name_at`] does not reach, because of a mistake earlier in its string.
    pub fn name_past_mistake(&mut self, file: u32, offset: u32) -> Option<NameRef> {
        let indexed = self.file(file).clone();
        let string = indexed
            .strings
            .iter()
            .find(|string| (string.spans.all().start..=string.spans.all().end).contains(&offset))?;
        names::past_mistake(string, &self.scope_of(file, string), offset)
    }

    /// The name in a path is its last part, and the choices are what lies in that folder.
    fn path(&mut self, indexed: &FileIndex, string: &CodeString) -> NameRef {
        let (folder, name) = split_path(&string.text);
        let all = string.spans.all();
        let start = all.start + indexed.slice(all).rfind(['/', '\\']).map_or(0, |at| at as u32 + 1);
        let path_of = |name: &str| join_paths(&indexed.path, &format!("{folder}{name}"));
        let mut names = self.sources.siblings(&path_of("_"));
        names.sort();
        let own = self.sources.identify(&indexed.path);
        let choices = names.into_iter().filter(|name| !name.starts_with('.')).filter_map(|name| {
            let (kind, name) = match Name::of(&name).map(Name::kind) {
                Some(FileKind::Source) if self.sources.identify(&path_of(&name)) != own => (Kind::File, name),
                None if !self.sources.siblings(&path_of(&format!("{name}/_"))).is_empty() => (Kind::Folder, name + "/"),
                _ => return None,
            };
            Some(Choice { text: string.written(&name), symbol: Arc::new(Symbol::new(kind, &name)) })
        });
        let choices = choices.collect();
        let target = self.open(&path_of(name)).map(|file| {
            let indexed = self.file(file);
            let span = Some(Span { file, start: 0, end: 0 });
            Arc::new(Symbol { span, about: indexed.about.clone(), ..Symbol::new(Kind::File, name) })
        });
        NameRef { choices, targets: Vec::from_iter(target), ..NameRef::new(name, Span { start, ..all }) }
    }

    /// A string of a source sees what that source does; one of a test or scene sees the behaviors that it is about.
    fn scope_of(&mut self, file: u32, string: &CodeString) -> Scope {
        let own = [self.file(file).path.clone()];
        let mut scope =
            self.scope(if self.file(file).kind == FileKind::Source { &own } else { &string.context.behaviors });
        if !scope.files.contains(&file) {
            scope.add(file, self.file(file));
        }
        scope
    }

    fn scope(&mut self, paths: &[String]) -> Scope {
        let (mut scope, mut seen) = (Scope::default(), HashSet::new());
        let mut pending: VecDeque<String> = paths.iter().cloned().collect();
        while let Some(path) = pending.pop_front() {
            let Some(file) = self.open(&path).filter(|&file| seen.insert(file)) else { continue };
            let indexed = self.file(file);
            if indexed.kind == FileKind::Source {
                pending.extend(indexed.links.iter().cloned());
                scope.add(file, indexed);
            }
        }
        scope
    }
}

impl Scope {
    fn add(&mut self, file: u32, indexed: &FileIndex) {
        self.files.push(file);
        for symbol in &indexed.symbols {
            self.symbols.push(symbol.clone());
            self.by_name.entry(symbol.name.clone()).or_default().push(symbol.clone());
        }
    }

    /// The type with a named enum's variants in place of its name.
    fn resolved(&self, ty: &Ty) -> Ty {
        let declared = if let Ty::Named(name) = ty { self.named(name) } else { &[] };
        declared.iter().find(|symbol| symbol.kind == Kind::Enum).map_or(ty, |symbol| &symbol.ty).clone()
    }

    fn named(&self, name: &str) -> &[Arc<Symbol>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }
}
