//! What is written where, for editors: the names in files, what each stands for, and what else could stand there.
//!
//! It serves the other etho crates and is not a stable interface. Unlike the passes of a build, it reads files that
//! are half typed, and it does not expand trees. `walk` turns a file into a [`Sheet`] without looking at any other
//! file; `names` then reads one of its strings among the declarations that the file can see.

mod built_in;
mod edit;
mod holds;
mod names;
mod occurrences;
mod partial;
mod patterns;
mod sheet;
mod structure;
mod symbol;
mod walk;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

pub use occurrences::Occurrences;
pub use sheet::{Item, Sheet};
pub use symbol::{Choice, Kind, STOP, Spot, Symbol};

pub use crate::read::{Claim, Shapes, claim};

use crate::ir::Span;
use crate::read::{self, Name};
use crate::{FileKind, Sources, limits, sources};
use holds::Holds;
use sheet::Slot;

/// The files that have been looked at, numbered as in the spans that it gives.
pub struct Index<'a> {
    sources: &'a dyn Sources,
    scenes: &'static Shapes,
    /// By what [`Sources::identify`] gives.
    numbers: HashMap<String, Option<u32>>,
    sheets: Vec<Arc<Sheet>>,
}

/// The declarations that a behavior, or the behaviors of a test, can see.
#[derive(Default)]
struct View {
    /// Nearest first, so that a declaration comes before any that it replaces.
    files: Vec<u32>,
    symbols: Vec<Arc<Symbol>>,
    by_name: HashMap<String, Vec<Arc<Symbol>>>,
}

/// The text of a file as spans count it: UTF-8 without a byte order mark.
pub fn read_text(sources: &dyn Sources, path: &str) -> Option<String> {
    read::decode(sources.read(path).ok().filter(|bytes| bytes.len() <= limits::FILE_BYTES)?).ok()
}

/// The paths of the sources that a file names, as its [`Sheet`] has them, at a small part of the cost.
pub fn links(sources: &dyn Sources, path: &str) -> Vec<String> {
    let outlined = Name::of(path).and_then(|name| {
        Some((name.kind(), read::outline_anyway(0, &read_text(sources, path)?.into(), name.notation)?))
    });
    outlined.map(|(kind, outline)| walk::links(path, kind, outline.root())).unwrap_or_default()
}

impl<'a> Index<'a> {
    /// An index that has read nothing. `scenes` are the shapes of a scene file, whose model is the arena's.
    pub fn new(sources: &'a dyn Sources, scenes: &'static Shapes) -> Self {
        Self { sources, scenes, numbers: HashMap::new(), sheets: Vec::new() }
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
        let (file, name) = (self.sheets.len() as u32, Name::of(path)?);
        let shapes = Shapes::of_kind(name.kind(), self.scenes);
        self.sheets.push(Arc::new(walk::sheet(file, path, name, text.into(), shapes)));
        self.numbers.insert(self.sources.identify(path), Some(file));
        Some(file)
    }

    /// A file that has been opened.
    pub fn sheet(&self, file: u32) -> &Arc<Sheet> {
        &self.sheets[file as usize]
    }

    /// The name, field or kind of node at a byte offset, which may be just past its end.
    pub fn spot(&mut self, file: u32, offset: u32) -> Option<Spot> {
        let sheet = self.sheet(file).clone();
        let is_here = |span: Span| (span.start..=span.end).contains(&offset);
        if let Some(symbol) = sheet.symbols.iter().find(|symbol| symbol.span.is_some_and(is_here)) {
            return Some(Spot {
                declares: true,
                targets: vec![symbol.clone()],
                ..Spot::new(&symbol.name, symbol.span?)
            });
        }
        if let Some(word) = sheet.words.iter().find(|word| is_here(word.span)) {
            return Some(structure::spot(&sheet, word));
        }
        let slot = sheet.slots.iter().find(|slot| is_here(slot.inside.all()))?;
        if matches!(slot.holds, Holds::Path) {
            return Some(self.path(&sheet, slot));
        }
        let view = self.view_of(file, slot);
        names::read(slot, &view, None).spots.into_iter().find(|spot| is_here(spot.span))
    }

    /// The name at a byte offset that [`Self::spot`] does not reach, because of a mistake earlier in its string.
    pub fn spot_past_mistake(&mut self, file: u32, offset: u32) -> Option<Spot> {
        let sheet = self.sheet(file).clone();
        let slot =
            sheet.slots.iter().find(|slot| (slot.inside.all().start..=slot.inside.all().end).contains(&offset))?;
        names::past_mistake(slot, &self.view_of(file, slot), offset)
    }

    /// A path's spot is its last part, and the choices are what lies in that folder.
    fn path(&mut self, sheet: &Sheet, slot: &Slot) -> Spot {
        let (folder, name) = sources::split(&slot.text);
        let all = slot.inside.all();
        let start = all.start + sheet.slice(all).rfind(['/', '\\']).map_or(0, |at| at as u32 + 1);
        let path_of = |name: &str| sources::join(&sheet.path, &format!("{folder}{name}"));
        let mut names = self.sources.siblings(&path_of("_"));
        names.sort();
        let own = self.sources.identify(&sheet.path);
        let choices = names.into_iter().filter(|name| !name.starts_with('.')).filter_map(|name| {
            let (kind, name) = match Name::of(&name).map(Name::kind) {
                Some(FileKind::Source) if self.sources.identify(&path_of(&name)) != own => (Kind::File, name),
                None if !self.sources.siblings(&path_of(&format!("{name}/_"))).is_empty() => (Kind::Folder, name + "/"),
                _ => return None,
            };
            Some(Choice { text: slot.written(&name), symbol: Arc::new(Symbol::new(kind, &name)) })
        });
        let choices = choices.collect();
        let target = self.open(&path_of(name)).map(|file| {
            let sheet = self.sheet(file);
            let span = Some(Span { file, start: 0, end: 0 });
            Arc::new(Symbol { span, about: sheet.about.clone(), ..Symbol::new(Kind::File, name) })
        });
        Spot { choices, targets: Vec::from_iter(target), ..Spot::new(name, Span { start, ..all }) }
    }

    /// A string of a source sees what that source does; one of a test or scene sees the behaviors that it is about.
    fn view_of(&mut self, file: u32, slot: &Slot) -> View {
        let own = [self.sheet(file).path.clone()];
        let mut view = self.view(if self.sheet(file).kind == FileKind::Source { &own } else { &slot.context.cast });
        if !view.files.contains(&file) {
            view.add(file, self.sheet(file));
        }
        view
    }

    fn view(&mut self, paths: &[String]) -> View {
        let (mut view, mut seen) = (View::default(), HashSet::new());
        let mut pending: VecDeque<String> = paths.iter().cloned().collect();
        while let Some(path) = pending.pop_front() {
            let Some(file) = self.open(&path).filter(|&file| seen.insert(file)) else { continue };
            let sheet = self.sheet(file);
            if sheet.kind == FileKind::Source {
                pending.extend(sheet.links.iter().cloned());
                view.add(file, sheet);
            }
        }
        view
    }
}

impl View {
    fn add(&mut self, file: u32, sheet: &Sheet) {
        self.files.push(file);
        for symbol in &sheet.symbols {
            self.symbols.push(symbol.clone());
            self.by_name.entry(symbol.name.clone()).or_default().push(symbol.clone());
        }
    }

    fn named(&self, name: &str) -> &[Arc<Symbol>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }
}
