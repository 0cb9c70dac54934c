//! What an editor asks about a file, as plain functions that know nothing of a protocol or the disk. It serves the
//! other etho crates and is not a stable interface.
//!
//! Offsets are bytes of the decoded text, which has no byte order mark. One that is past the end or inside a character
//! is moved back.

mod complete;
mod edited;
mod fixes;
pub mod gesture;
pub mod index;
mod move_file;
mod navigate;
mod ownership;
mod reformat;
mod rename;
mod templates;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use etho_arena::Scene;
use etho_compiler::ir::{Behavior, Span};
use etho_compiler::read::FileSchema;
use etho_compiler::{FileKind, Report, Session, Sources, join_paths};
use index::{Index, NameRef, Symbol};

pub use complete::{Completion, Completions, complete};
pub use fixes::{Fix, fixes};
pub use index::{Item, Kind};
pub use move_file::{move_file, relative_path};
pub use navigate::{Hover, Reference, definition, hover, references};
pub use ownership::{Ownership, ownership};
pub use reformat::{Converted, convert, format_file};
pub use rename::{renamable, rename};
pub use templates::{TEMPLATES, Template};

/// A stretch of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileRange {
    /// The file's path, as it was given or as it was reached from one that was given.
    pub file: String,
    /// The bytes.
    pub bytes: Range<usize>,
}

/// A change to a file. The edits of one answer do not overlap, and those of a file are in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// What is replaced.
    pub place: FileRange,
    /// What is put there.
    pub text: String,
}

/// What there is to say of a name, a field or a kind of node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// What it is.
    pub kind: Kind,
    /// How it is declared or written, such as `hp: float(0..100) = 100`.
    pub code: String,
    /// What it means. It may be empty.
    pub about: String,
    /// Whether `about` is the language's own and in Markdown. Otherwise it is a comment of the user's, and plain text.
    pub is_markdown: bool,
}

/// Checks sources and test files as the compiler does. Of a scene it checks the fields and the behaviors.
pub fn check(sources: &dyn Sources, files: &[String]) -> Report {
    let mut session = Session::new(sources);
    files.iter().for_each(|file| _ = check_file(&mut session, file));
    session.finish()
}

/// Checks one file as [`check`] does. Gives its behavior if it is a source without errors.
pub fn check_file(session: &mut Session, file: &str) -> Option<Arc<Behavior>> {
    match FileKind::of_name(file) {
        FileKind::Test => _ = session.tests(file),
        FileKind::Scene => {
            let scene = session.read::<Scene>(file)?;
            for (group, behavior) in scene.model.behavior_files().enumerate() {
                let at = scene.span(&["spawns", &group.to_string(), "behavior"]);
                session.behavior_named_at(&join_paths(file, behavior), Some(at));
            }
        }
        _ => return session.behavior(file),
    }
    None
}

/// The declarations, nodes, states and tests of a file, as they are nested.
pub fn outline(sources: &dyn Sources, file: &str) -> Vec<Item> {
    let mut index = Index::new(sources);
    index.open(file).map(|file| index.file(file).items.clone()).unwrap_or_default()
}

/// The edit that lays a file out as `etho fmt` does. There is none if it is laid out so, or if its errors forbid it.
pub fn format(sources: &dyn Sources, file: &str) -> Option<Edit> {
    let old = index::read_text(sources, file)?;
    Edit::between(file, &old, str::from_utf8(&format_file(file, old.as_bytes()).ok()?).ok()?)
}

fn schema_of(kind: FileKind) -> &'static FileSchema {
    static SCENES: LazyLock<FileSchema> = LazyLock::new(FileSchema::of::<Scene>);
    match kind {
        FileKind::Test => FileSchema::of_tests(),
        FileKind::Scene => &SCENES,
        _ => FileSchema::of_source(),
    }
}

fn name_at<'a>(sources: &'a dyn Sources, file: &str, offset: usize) -> Option<(Index<'a>, NameRef)> {
    let mut index = Index::new(sources);
    let file = index.open(file)?;
    let name_ref = index.name_at(file, index.file(file).text.floor_char_boundary(offset) as u32)?;
    Some((index, name_ref))
}

impl Edit {
    /// The edit of whole lines that turns one text of a file into another, if they differ. The lines that stay at its
    /// start and end are left out, so that an editor keeps its marks there.
    fn between(file: &str, old: &str, new: &str) -> Option<Self> {
        let length = |pairs: &mut dyn Iterator<Item = (&str, &str)>| -> usize {
            pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
        };
        let start = length(&mut old.split_inclusive('\n').zip(new.split_inclusive('\n')));
        let (old, new) = (&old[start..], &new[start..]);
        let kept = length(&mut old.split_inclusive('\n').rev().zip(new.split_inclusive('\n').rev()));
        let place = FileRange { file: file.to_owned(), bytes: start..start + old.len() - kept };
        (old != new).then(|| Self { place, text: new[..new.len() - kept].to_owned() })
    }
}

impl FileRange {
    fn of(index: &Index, span: Span) -> Self {
        Self { file: index.file(span.file).path.clone(), bytes: span.bytes() }
    }
}

impl Description {
    fn of(symbol: &Symbol) -> Self {
        let code = if symbol.detail.is_empty() { &symbol.name } else { &symbol.detail };
        Self { kind: symbol.kind, code: code.clone(), about: symbol.about.clone(), is_markdown: symbol.span.is_none() }
    }
}
