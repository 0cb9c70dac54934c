//! Checks libraries that use one another without resolving each with all that lies below it.
//!
//! Resolving a library types every tree, def and action set that it can see. A library below it would come out the
//! same by itself, provided that it names nothing which only the upper one can see. So it need not be resolved again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use etho_syntax::Form;

use crate::diagnostic::codes::DUPLICATE_NAME;
use crate::ir::{Behavior, DeclarationKind};
use crate::link::{self, Linked, Unit};
use crate::resolve::{self, Resolution};
use crate::{Session, ast};

/// After this many libraries that cleared no other, the rest are resolved one by one.
const ATTEMPTS: usize = 8;
/// Stands for all events, as it does in a transition's `on`.
const ANY_EVENT: &str = "*";

impl Session<'_> {
    /// Checks sources, and gives the behaviors without errors. A library may be given as its file and `allow` alone.
    pub fn behaviors(&mut self, paths: &[impl AsRef<str>]) -> Vec<Arc<Behavior>> {
        self.behaviors_at(&Vec::from_iter(paths.iter().map(AsRef::as_ref)))
    }

    fn behaviors_at(&mut self, paths: &[&str]) -> Vec<Arc<Behavior>> {
        let sources = Vec::from_iter(paths.iter().filter_map(|path| Some((*path, link::read_all(self, path)?))));
        let (mut cleared, mut attempts) = (HashMap::new(), ATTEMPTS);
        let mut libraries = Vec::from_iter(sources.iter().filter(|(_, file)| self.is_layer(*file)));
        libraries.sort_by_key(|(_, file)| std::cmp::Reverse(self.ranks.get(file)));
        for (path, file) in libraries {
            if attempts == 0 || cleared.contains_key(file) {
                continue;
            }
            let Some(linked) = link::link(self, path, None).filter(|it| it.units.len() > 2) else { continue };
            let below = if linked.is_library().last() == Some(&true) { clear_below(&linked) } else { Vec::new() };
            attempts -= usize::from(below.is_empty());
            cleared.extend(below.into_iter().map(|library| (library.span.file, Arc::new(library))));
        }
        let check = |(path, file): &(&str, u32)| match cleared.get(file) {
            Some(library) => Some(library.clone()).inspect(|library| _ = self.checker.add(library)),
            None => self.behavior(path),
        };
        sources.iter().filter_map(check).collect()
    }

    /// Whether a file has no `root` of its own, and names other files.
    fn is_layer(&self, file: u32) -> bool {
        let source = self.parses.source(file).map(|document| &document.model);
        source.is_some_and(|it| it.root.is_none() && (it.extends.is_some() || !it.uses.is_empty()))
    }
}

/// The libraries below the first file of `linked` whose own check would add nothing to that file's.
fn clear_below(linked: &Linked) -> Vec<Behavior> {
    let Resolution { problems, declared, is_thorough, .. } = resolve::resolve(linked, "");
    if linked.has_cycle || !is_thorough || problems.iter().any(|problem| problem.code == &DUPLICATE_NAME) {
        return Vec::new();
    }
    // Where declarations are lost, unknown names go unreported, so only the libraries that lack the same are alike.
    let mut is_incomplete = Vec::<bool>::new();
    let troubled = HashSet::<u32>::from_iter(problems.iter().map(|problem| problem.span.file));
    let mut declarers = HashMap::<&str, Vec<usize>>::new();
    // A key that is replaced without an error keeps its type, so whoever sees its first declaration sees it alike.
    let first_keys = if problems.is_empty() && !linked.damaged { first_keys(linked) } else { HashMap::new() };
    for (kind, name, unit, _) in &declared {
        let unit = first_keys.get(name.as_str()).filter(|_| *kind == DeclarationKind::Key).unwrap_or(unit);
        // An event `a.b` is also named by the pattern `a`.
        let stem = name.split(is_separator).next().unwrap_or_default();
        let all = (*kind == DeclarationKind::Event).then_some(ANY_EVENT);
        all.into_iter().chain([stem]).for_each(|word| declarers.entry(word).or_default().push(*unit));
    }
    // For each unit, a bit for each that it reaches, and whether it and all of those name only what they can see.
    let (mut reaches, mut is_closed) = (Vec::<Vec<u64>>::new(), Vec::<bool>::new());
    let (mut cleared, is_library) = (Vec::new(), linked.is_library());
    for (position, unit) in linked.units[..linked.units.len() - 1].iter().enumerate() {
        let mut reach = vec![0; position / 64 + 1];
        reach[position / 64] = 1 << (position % 64);
        for &need in &unit.needs {
            reach.iter_mut().zip(&reaches[need]).for_each(|(own, below)| *own |= below);
        }
        let sees = |other: &usize| reach.get(other / 64).is_some_and(|bits| bits >> (other % 64) & 1 == 1);
        let sees_word = |word: &String| declarers.get(word.as_str()).into_iter().flatten().all(sees);
        let words = words(unit);
        is_closed.push(unit.needs.iter().all(|&need| is_closed[need]) && words.iter().all(sees_word));
        reaches.push(reach);
        let span = unit.document.tree.root().head();
        is_incomplete.push(unit.is_incomplete || unit.needs.iter().any(|&need| is_incomplete[need]));
        let is_alike = is_closed[position] && is_incomplete[position] == linked.incomplete;
        // A field that no matching event has goes unreported beside other errors, which might be its cause.
        let may_hide_error = (!problems.is_empty() || linked.damaged) && words.contains("event");
        if is_alike && !may_hide_error && is_library[position] && !troubled.contains(&span.file) {
            let allow = linked.lineage_of(position).flat_map(|document| document.model.allow.iter().cloned());
            cleared.push(Behavior { span, allow: allow.collect(), ..Behavior::default() });
        }
    }
    cleared
}

/// The position of the first unit that declares each key. Lists are left out, since their capacity can be replaced.
fn first_keys(linked: &Linked) -> HashMap<&str, usize> {
    let mut first = HashMap::new();
    for (position, unit) in linked.units.iter().enumerate().rev() {
        let source = &unit.document.model;
        let keys = [&source.params, &source.inputs, &source.vars, &source.shared].into_iter().flatten();
        let plain = keys.filter(|(_, ty)| ast::key_declaration(ty).is_ok_and(|key| key.capacity.is_none()));
        first.extend(plain.map(|(name, _)| (name.as_str(), position)));
    }
    first
}

/// Each word in a file's strings, which is all that it can name.
fn words(unit: &Unit) -> HashSet<String> {
    let mut words = HashSet::from([String::new()]);
    for string in unit.document.tree.root().descendants().filter(|value| value.form() == Form::Text) {
        let text = string.content();
        words.extend(ast::words(&text).map(|(_, word)| word.to_owned()));
        words.extend(matches!(&*text, "*" | ".*").then(|| ANY_EVENT.to_owned()));
    }
    words
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}
