//! What a name means, where it is declared, and where else it is used.

use std::ops::Range;

use etho_compiler::Sources;

use super::{Description, FileRange, Kind, name_at};

/// What to show of the word under the pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The word.
    pub bytes: Range<usize>,
    /// What it is.
    pub description: Description,
    /// The path of the file that declares it, if that is another one.
    pub declared_in: Option<String>,
}

/// A place that names something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The name, without quotes.
    pub place: FileRange,
    /// Whether it is declared there.
    pub declares: bool,
}

/// Describes the node, field or name at `offset`.
pub fn hover(sources: &dyn Sources, file: &str, offset: usize) -> Option<Hover> {
    let (index, name_ref) = name_at(sources, file, offset)?;
    let target = name_ref.targets.first()?;
    let mut description = Description::of(target);
    // A declaration that overrides another seldom repeats its comment, so the first comment among them is shown.
    let inherited = name_ref.targets.iter().map(|target| &target.about).find(|about| !about.is_empty());
    description.about = inherited.cloned().unwrap_or_default();
    let elsewhere = target.span.filter(|span| span.file != name_ref.span.file && target.kind != Kind::File);
    let declared_in = elsewhere.map(|span| index.file(span.file).path.clone());
    Some(Hover { bytes: name_ref.span.bytes(), description, declared_in })
}

/// Where the name at `offset` is declared: the declaration that counts, then any that it replaces. A path leads to the
/// start of its file.
pub fn definition(sources: &dyn Sources, file: &str, offset: usize) -> Vec<FileRange> {
    let Some((index, name_ref)) = name_at(sources, file, offset) else { return Vec::new() };
    name_ref.targets.iter().filter_map(|target| Some(FileRange::of(&index, target.span?))).collect()
}

/// All that means the same as the name at `offset`, in `file`, in the files of `project`, and in those that they use.
pub fn references(sources: &dyn Sources, project: &[String], file: &str, offset: usize) -> Vec<Reference> {
    let Some((mut index, name_ref)) = name_at(sources, file, offset) else { return Vec::new() };
    let places = index.occurrences(project, &name_ref).places;
    if !places.iter().any(|(_, declares)| *declares) {
        return Vec::new();
    }
    places.into_iter().map(|(span, declares)| Reference { place: FileRange::of(&index, span), declares }).collect()
}
