//! Renames a name wherever it is meant. The edits are tried out first, and refused if they would change anything else.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::index::{Index, NameRef, Unreadable};
use etho_compiler::ir::Span;
use etho_compiler::suggest::excerpt;
use etho_compiler::{Diagnostic, Sources, ast};

use super::edited::Edited;
use super::{Edit, FileRange, Kind, check, name_at};

/// The name at `offset` and its bytes, or why it cannot be renamed.
pub fn renamable(sources: &dyn Sources, file: &str, offset: usize) -> Result<(String, Range<usize>), String> {
    named(sources, file, offset).map(|(_, name_ref, _)| (name_ref.name, name_ref.span.bytes()))
}

/// The edits that give the name at `offset` a new spelling in `file`, in the files of `project` and in those that they
/// use; or why that is refused.
pub fn rename(
    sources: &dyn Sources,
    project: &[String],
    file: &str,
    offset: usize,
    new: &str,
) -> Result<Vec<Edit>, String> {
    let (mut index, name_ref, kind) = named(sources, file, offset)?;
    check_spelling(kind, new)?;
    if new == name_ref.name {
        return Ok(Vec::new());
    }
    let project = [project, &[file.to_owned()]].concat();
    let found = index.occurrences(&project, &name_ref);
    let unreadable = found.unreadable.first().map(|&span| Unreadable::Part(span));
    if let Some(unreadable) = unreadable.or_else(|| index.first_unreadable(&project, &name_ref.name, kind)) {
        let place = match unreadable {
            Unreadable::File(path) => base_name(&path),
            Unreadable::Part(span) => shown(&index, span),
        };
        let name = excerpt(&name_ref.name);
        return Err(format!("{place} cannot be read, and may use `{name}`; put it right first"));
    }
    let edits = found.places.iter().map(|(span, _)| Edit { place: FileRange::of(&index, *span), text: new.to_owned() });
    let edits: Vec<Edit> = edits.collect();
    let dependents: Vec<String> = found.dependents.iter().map(|&file| index.file(file).path.clone()).collect();
    let edited = Edited::new(sources, &edits);
    let refusal = |why: String| format!("cannot rename `{}` to `{}`: {why}", excerpt(&name_ref.name), excerpt(new));
    same_errors(sources, &edited, &dependents).map_err(refusal)?;
    same_places(&edited, &project, &edits).map_err(refusal)?;
    if matches!(kind, Kind::Event | Kind::State) && matches(sources, &dependents) != matches(&edited, &dependents) {
        return Err(refusal("an `on` would match other events, since `hit` matches `hit.fire` too".to_owned()));
    }
    Ok(edits)
}

fn named<'a>(sources: &'a dyn Sources, file: &str, offset: usize) -> Result<(Index<'a>, NameRef, Kind), String> {
    let (index, name_ref) = name_at(sources, file, offset).ok_or("there is no name here")?;
    let name = excerpt(&name_ref.name);
    let kind = match name_ref.targets.first() {
        None => return Err(format!("`{name}` is not declared in this file or in one that it uses")),
        Some(target) if target.span.is_none() => return Err(format!("`{name}` is part of the language")),
        Some(target) if target.kind == Kind::File => return Err(format!("`{name}` is a file, not a name")),
        Some(target) => target.kind,
    };
    Ok((index, name_ref, kind))
}

fn check_spelling(kind: Kind, name: &str) -> Result<(), String> {
    let needs_escape = |letter: char| letter.is_control() || "\"'\\".contains(letter);
    let rule = if !kind.is_free_text() && !ast::is_name(name) {
        "it is made of letters, digits and `_`, starts with no digit, and is not `true`, `false` or `none`"
    } else if name.is_empty() || name != name.trim() || name.contains(needs_escape) {
        "it must not be empty, start or end with a space, or hold quotes, backslashes or line breaks"
    } else {
        return Ok(());
    };
    Err(format!("`{}` cannot be the name of this {}: {rule}", excerpt(name), kind.word()))
}

/// Refuses edits after which some kind of error is more frequent.
fn same_errors(before: &dyn Sources, after: &dyn Sources, files: &[String]) -> Result<(), String> {
    let (before, after) = (check(before, files), check(after, files));
    let mut excess: HashMap<&str, i64> = HashMap::new();
    for (report, sign) in [(&before, -1), (&after, 1)] {
        let errors = report.errors();
        errors.for_each(|error| *excess.entry(error.code().name()).or_default() += sign);
    }
    let new = after.diagnostics().iter().filter(|it| excess.get(it.code().name()).is_some_and(|excess| *excess > 0));
    // A name that is now declared twice causes the other new errors, so it is the one to report.
    let new = new.min_by_key(|error| error.code().name() != "duplicate-name");
    let place = |error: &Diagnostic| format!("{}:{}", base_name(error.location().file()), error.location().line());
    new.map_or(Ok(()), |error| Err(format!("at {}, {}", place(error), error.message())))
}

/// The new name must be meant at the places of the old one, and nowhere else: it neither hides nor is hidden.
fn same_places(edited: &dyn Sources, files: &[String], edits: &[Edit]) -> Result<(), String> {
    let mut moved = Vec::new();
    for edits in edits.chunk_by(|a, b| a.place.file == b.place.file) {
        let (mut added, mut removed) = (0, 0);
        for Edit { place, text } in edits {
            moved.push((place.file.as_str(), place.bytes.start + added - removed, text.len()));
            (added, removed) = (added + text.len(), removed + place.bytes.len());
        }
    }
    let unreadable = || "it could not be read as a name everywhere".to_owned();
    let &(file, start, _) = moved.first().ok_or_else(unreadable)?;
    let (mut index, name_ref) = name_at(edited, file, start).ok_or_else(unreadable)?;
    let span = |&(file, start, length): &(&str, usize, usize)| {
        Some(Span { file: index.open(file)?, start: start as u32, end: (start + length) as u32 })
    };
    let expected: BTreeSet<Span> = moved.iter().filter_map(span).collect();
    let found: BTreeSet<Span> = index.occurrences(files, &name_ref).places.into_iter().map(|(span, _)| span).collect();
    match (found.difference(&expected).next(), expected.difference(&found).next()) {
        (Some(&other), _) => Err(format!("that name already means something else at {}", shown(&index, other))),
        (_, Some(&lost)) => Err(format!("at {} it would mean something else", shown(&index, lost))),
        _ => Ok(()),
    }
}

/// For each file, what each `on` that it can see matches.
fn matches(sources: &dyn Sources, files: &[String]) -> Vec<Vec<Vec<usize>>> {
    let mut index = Index::new(sources);
    files.iter().map(|file| index.matched(file)).collect()
}

/// A place as a message names it: `guard.ron:14`.
fn shown(index: &Index, span: Span) -> String {
    let indexed = index.file(span.file);
    let line = indexed.text.bytes().take(span.start as usize).filter(|&byte| byte == b'\n').count() + 1;
    format!("{}:{line}", base_name(&indexed.path))
}

fn base_name(path: &str) -> String {
    excerpt(path.rsplit('/').next().unwrap_or(path))
}
