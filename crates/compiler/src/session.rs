//! One run of the compiler: the files that it has read, and the problems that it has found.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::analyse::{Checker, Verdicts};
use crate::diagnostic::codes::{TOO_MANY_ERRORS, UNKNOWN_FORMAT, UNREADABLE_FILE};
use crate::diagnostic::{Problem, Severity};
use crate::files::Files;
use crate::ir::{Behavior, Span};
use crate::model::Source;
use crate::read::{self, Document, FileSchema, Name, SourceFiles};
use crate::suggest::{did_you_mean, excerpt};
use crate::{Options, Report, Sources, limits, link, lower, resolve, sources, squad, stack};

/// Reads each file once and reports each problem once, however many behaviors reach it.
///
/// It serves the other etho crates and is not a stable interface.
pub struct Session<'a> {
    sources: &'a dyn Sources,
    pub(crate) parses: Parses,
    /// The sources that [`link::read_all`] has read. Each has a higher number here than those that it uses.
    pub(crate) ranks: HashMap<u32, usize>,
    behaviors: HashMap<u32, Option<Arc<Behavior>>>,
    problems: Vec<Problem>,
    /// Its warnings wait for the end, since a later behavior may show that one does not hold everywhere.
    pub(crate) checker: Checker,
    reported: HashSet<(&'static str, Span, String)>,
    /// How many errors each file has.
    errors: HashMap<u32, usize>,
}

/// The files that have been read.
#[derive(Default)]
pub(crate) struct Parses {
    pub files: Files,
    /// File numbers, by what [`Sources::identify`] gives.
    numbers: HashMap<String, u32>,
    sources: HashMap<u32, Parse<Arc<Document<Source>>>>,
    /// The files that have changed since they were read.
    changed: HashSet<u32>,
}

/// What could be made of a file, and the problems that reading it showed.
type Parse<T> = (Option<T>, Vec<Problem>);

impl Parses {
    pub fn number(&self, identity: &str) -> Option<u32> {
        self.numbers.get(identity).copied()
    }

    pub fn source(&self, file: u32) -> Option<&Arc<Document<Source>>> {
        self.sources.get(&file)?.0.as_ref()
    }

    /// Has a file read anew when it is next needed. It keeps its number.
    pub fn forget(&mut self, identity: &str) {
        if let Some(file) = self.number(identity) {
            self.sources.remove(&file);
            self.changed.insert(file);
        }
    }
}

impl<'a> Session<'a> {
    /// A session that has read nothing.
    pub fn new(sources: &'a dyn Sources) -> Self {
        let (parses, ranks, behaviors, problems, checker, reported, errors) = Default::default();
        Self { sources, parses, ranks, behaviors, problems, checker, reported, errors }
    }

    /// The typed form of a source, or `None` if it or a file that it needs has an error.
    pub fn behavior(&mut self, path: &str) -> Option<Arc<Behavior>> {
        self.behavior_named_at(path, None)
    }

    /// As [`behavior`](Self::behavior), for a path that is written at `via`, where a missing file is then reported.
    pub fn behavior_named_at(&mut self, path: &str, via: Option<Span>) -> Option<Arc<Behavior>> {
        let (file, _) = self.source(path, via)?;
        if let Some(known) = self.behaviors.get(&file) {
            return known.clone();
        }
        let linked = link::link(self, path, via)?;
        let resolve::Resolution { behavior, problems, .. } = resolve::resolve(&linked, Name::of(path)?.stem);
        problems.into_iter().for_each(|problem| self.report(problem));
        if let Some(behavior) = &behavior {
            self.checker.add(behavior);
        }
        self.behaviors.entry(file).or_insert(behavior.map(Arc::new)).clone()
    }

    /// A source and all that it uses or extends, as far as they can be read. Their names and types are not checked.
    pub fn source_files(&mut self, path: &str) -> Option<SourceFiles> {
        link::link(self, path, None).map(|linked| linked.files())
    }

    /// Checks that behaviors can share a pack, and gives them as it holds them: each once, by name, no libraries.
    pub fn members(&mut self, behaviors: &[Arc<Behavior>]) -> Option<Vec<Arc<Behavior>>> {
        let mut members: Vec<_> = behaviors.iter().filter(|behavior| behavior.root.is_some()).cloned().collect();
        members.sort_by(|a, b| (&a.name, a.span).cmp(&(&b.name, b.span)));
        members.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let problems = squad::clashes(&members);
        let fit = problems.is_empty();
        problems.into_iter().for_each(|problem| self.report(problem));
        fit.then_some(members)
    }

    /// Builds a pack of those `behaviors` that have a root.
    pub fn pack(&mut self, behaviors: &[Arc<Behavior>], options: &Options) -> Option<Vec<u8>> {
        let (members, files) = (self.members(behaviors)?, &self.parses.files);
        let pack = stack::with_room(true, || lower::pack(&members, options, files));
        pack.map_err(|problems| problems.into_iter().for_each(|problem| self.report(problem))).ok()
    }

    /// The files read so far.
    pub fn files(&self) -> &Files {
        &self.parses.files
    }

    /// Adds a problem, unless it is a repeat or a warning that its file allows.
    pub fn report(&mut self, mut problem: Problem) {
        let (code, file) = (problem.code, problem.span.file);
        let source = self.parses.source(file);
        let allowed = source.is_some_and(|source| source.model.allow.iter().any(|name| name == code.name()));
        let is_error = code.severity() == Severity::Error;
        if (allowed && !is_error) || !self.reported.insert((code.name(), problem.span, problem.message.clone())) {
            return;
        }
        if is_error {
            let count = self.errors.entry(file).or_default();
            *count += 1;
            if *count > limits::ERRORS + 1 {
                return;
            } else if *count > limits::ERRORS {
                let message = format!("stopped here, after {} errors in this file", limits::ERRORS);
                problem = Problem::new(&TOO_MANY_ERRORS, problem.span, message).help("fix those, and check again");
            }
        }
        self.problems.push(problem);
    }

    /// Whether any error has been reported.
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Ends the session. Diagnostics come by file, in the order of reading, and then by position.
    pub fn finish(mut self) -> Report {
        Report::new(self.conclude(), self.parses.files)
    }

    /// Notes what searches found at places in a source: a warning, or `None` if all is well. Like the warnings of the
    /// analysis, one is given only if it holds at every use of its place, and lies in one of the sources searched.
    pub fn searched(&mut self, behavior: &Behavior, verdicts: Vec<(Span, Option<Problem>)>) {
        self.checker.searched(behavior.span.file, verdicts);
    }

    /// The problems so far, and the verdicts that other behaviors may yet overturn.
    pub(crate) fn take_findings(&mut self) -> (Vec<Problem>, Verdicts) {
        (std::mem::take(&mut self.problems), std::mem::take(&mut self.checker).into_verdicts())
    }

    /// All problems, by file and then by position.
    pub(crate) fn conclude(&mut self) -> Vec<Problem> {
        let checker = std::mem::take(&mut self.checker);
        checker.search_warnings().for_each(|problem| self.report(problem.clone()));
        // What the analysis says of a place is certain, so it stands in place of what a search has found there.
        let found = checker.finish();
        let places = HashSet::<_>::from_iter(found.iter().map(|problem| (problem.code.name(), problem.span)));
        self.problems.retain(|problem| !places.contains(&(problem.code.name(), problem.span)));
        self.problems.extend(found);
        self.problems.sort_by_key(|problem| (problem.span.file, problem.span.start));
        std::mem::take(&mut self.problems)
    }

    /// Adds text that is not a file, such as an argument on the command line, so that problems can point into it.
    pub fn add_text(&mut self, name: &str, text: &str) -> Span {
        Span { file: self.parses.files.add(name, text.into()), start: 0, end: text.len() as u32 }
    }

    pub(crate) fn source(&mut self, path: &str, via: Option<Span>) -> Option<(u32, Arc<Document<Source>>)> {
        if Name::of(path).is_some_and(|name| name.test) {
            let message = format!("`{}` is a test file, not a source", excerpt(path));
            let problem = Problem::new(&UNKNOWN_FORMAT, self.place_of(path, via), message);
            self.report(problem.help("name the behavior that it tests"));
            return None;
        }
        let known = self.parses.number(&self.sources.identify(path));
        let file = match known.filter(|file| self.parses.sources.contains_key(file)) {
            Some(file) => file,
            None => {
                let (file, (document, problems)) = self.parse(path, via, FileSchema::of_source())?;
                self.parses.sources.insert(file, (document.map(Arc::new), problems));
                file
            }
        };
        // It may have been parsed for another session.
        let (document, problems) = self.parses.sources[&file].clone();
        problems.into_iter().for_each(|problem| self.report(problem));
        Some((file, document?))
    }

    /// Reads a file of any shape. The outer `None` is a file that is not there to be read.
    pub(crate) fn document<T: DeserializeOwned + Send>(
        &mut self,
        path: &str,
        via: Option<Span>,
        schema: &FileSchema,
    ) -> Option<(u32, Option<Document<T>>)> {
        let (file, (document, problems)) = self.parse(path, via, schema)?;
        problems.into_iter().for_each(|problem| self.report(problem));
        Some((file, document))
    }

    fn parse<T: DeserializeOwned + Send>(
        &mut self,
        path: &str,
        via: Option<Span>,
        schema: &FileSchema,
    ) -> Option<(u32, Parse<Document<T>>)> {
        let (name, bytes) = self.bytes(path, via)?;
        let Parses { files, numbers, changed, .. } = &mut self.parses;
        let identity = self.sources.identify(path);
        let file = numbers.get(&identity).copied().unwrap_or(files.paths().len() as u32);
        let (text, failure) = read::decode(file, &bytes);
        numbers.entry(identity).or_insert_with(|| files.add(path, text.clone()));
        if changed.remove(&file) {
            files.replace(file, path, text.clone());
        }
        let mut problems = Vec::from_iter(failure);
        let document = problems.is_empty().then(|| read::read(file, text, name.notation, schema, &mut problems));
        Some((file, (document.flatten(), problems)))
    }

    fn bytes<'p>(&mut self, path: &'p str, via: Option<Span>) -> Option<(Name<'p>, Vec<u8>)> {
        let shown = excerpt(sources::split(path).1);
        let (code, message, help) = match Name::of(path).map(|name| (name, self.sources.read(path))) {
            Some((name, Ok(bytes))) => return Some((name, bytes)),
            Some((_, Err(error))) if error.kind() == io::ErrorKind::NotFound => {
                let help = via.map(|_| "a path is relative to the file that it is written in".to_owned());
                (&UNREADABLE_FILE, format!("cannot read `{}`: no such file", path.escape_debug()), help)
            }
            Some((_, Err(error))) => (&UNREADABLE_FILE, format!("cannot read `{shown}`: {error}"), None),
            None => {
                let help = "a source's name ends in `.ron` or `.json`".to_owned();
                (&UNKNOWN_FORMAT, format!("`{shown}` is neither RON nor JSON"), Some(help))
            }
        };
        let near = did_you_mean(sources::split(path).1, self.sources.siblings(path).iter().map(String::as_str));
        let problem = Problem::new(code, self.place_of(path, via), message).maybe_help(near.or(help));
        self.report(problem);
        None
    }

    /// Where to report a problem with a path: where it is written, or else at an empty file of that name.
    fn place_of(&mut self, path: &str, via: Option<Span>) -> Span {
        via.unwrap_or_else(|| self.add_text(path, ""))
    }
}
