//! Keeps what the check of each file has found, so that an editor checks again only the files that an edit affects.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::analyse::Verdicts;
use crate::diagnostic::Problem;
use crate::ir::Span;
use crate::session::Parses;
use crate::{Diagnostic, MemorySources, Session, Sources};

/// The checks of a project's files, one by one. Together they give what one [`Session`] over all the files does.
///
/// Files are named by what [`Sources::identify`] gives. It serves the other etho crates and is not a stable interface.
#[derive(Default)]
pub struct IncrementalCheck {
    parses: Parses,
    outcomes: BTreeMap<String, Outcome>,
    /// By file: those of its latest settled problems that its own errors did not include.
    settled: HashMap<u32, Settled>,
}

/// What the check of one file has found, in it and in the files that it uses.
struct Outcome {
    problems: Vec<Problem>,
    verdicts: Verdicts,
}

struct Settled {
    /// The text that the problems' spans refer to.
    text: Arc<str>,
    problems: Vec<Problem>,
}

/// Hands the parsed files back when it is dropped, so that a panic in one check does not lose them.
struct SessionGuard<'a> {
    session: Session<'a>,
    owner: &'a mut Parses,
}

impl IncrementalCheck {
    /// Has a file read anew when it is next needed. The caller checks it again, and all files that use it.
    pub fn changed(&mut self, file: &str) {
        self.parses.forget(file);
    }

    /// Drops what the check of a file has found.
    pub fn remove(&mut self, file: &str) {
        self.outcomes.remove(file);
    }

    /// Runs `check` in a new session that has the unchanged files parsed, and keeps its findings as those of `file`.
    pub fn check(&mut self, sources: &dyn Sources, file: &str, check: &mut dyn FnMut(&mut Session)) {
        let mut guard = SessionGuard::new(sources, &mut self.parses);
        check(&mut guard.session);
        let (problems, verdicts) = guard.session.take_findings();
        self.outcomes.insert(file.to_owned(), Outcome { problems, verdicts });
    }

    /// The diagnostics that lie in `files`, by file and then by position. All their users must have been checked.
    pub fn diagnostics(&mut self, files: &BTreeSet<String>) -> Vec<Diagnostic> {
        let numbers = BTreeMap::from_iter(files.iter().filter_map(|file| Some((self.parses.number(file)?, file))));
        let (nothing, wanted) = (MemorySources::new(), BTreeSet::from_iter(numbers.keys().copied()));
        let mut guard = SessionGuard::new(&nothing, &mut self.parses);
        for Outcome { problems, verdicts } in self.outcomes.values() {
            let problems = problems.iter().filter(|problem| wanted.contains(&problem.span.file));
            problems.for_each(|problem| guard.session.report(problem.clone()));
            guard.session.checker.merge(verdicts, &wanted);
        }
        let problems = guard.session.conclude();
        drop(guard);
        self.settled.retain(|number, _| !wanted.contains(number));
        for problems in problems.chunk_by(|a, b| a.span.file == b.span.file) {
            let number = problems[0].span.file;
            let own = self.outcomes.get(numbers[&number]).map_or(&[][..], |own| &own.problems);
            let problems = problems.iter().filter(|it| !own.iter().any(|own| is_repeat(own, it))).cloned().collect();
            self.settled.insert(number, Settled { text: self.parses.files.shared_text(number), problems });
        }
        self.locate(problems)
    }

    /// What to show for a file that has been checked while some of its users have not: what it has by itself, and what
    /// its users last added outside the text that has changed since.
    pub fn provisional_diagnostics(&self, file: &str) -> Vec<Diagnostic> {
        let Some((number, own)) = self.parses.number(file).zip(self.outcomes.get(file)) else { return Vec::new() };
        let mut problems = Vec::from_iter(own.problems.iter().filter(|it| it.span.file == number).cloned());
        if let Some(settled) = self.settled.get(&number) {
            let change = Change::between(number, &settled.text, self.parses.files.text(number));
            let moved = settled.problems.iter().filter_map(|problem| change.moved_problem(problem));
            problems.extend(moved.filter(|it| !own.problems.iter().any(|own| is_repeat(own, it))));
        }
        problems.sort_by_key(|problem| problem.span.start);
        self.locate(problems)
    }

    fn locate(&self, problems: Vec<Problem>) -> Vec<Diagnostic> {
        problems.into_iter().map(|problem| problem.locate(|span| self.parses.files.locate(span))).collect()
    }
}

fn is_repeat(a: &Problem, b: &Problem) -> bool {
    (a.span, a.code, &a.message) == (b.span, b.code, &b.message)
}

impl<'a> SessionGuard<'a> {
    fn new(sources: &'a dyn Sources, owner: &'a mut Parses) -> Self {
        let mut session = Session::new(sources);
        std::mem::swap(&mut session.parses, owner);
        Self { session, owner }
    }
}

impl Drop for SessionGuard<'_> {
    fn drop(&mut self) {
        std::mem::swap(&mut self.session.parses, self.owner);
    }
}

/// The one stretch of a file outside which two of its texts are the same.
struct Change {
    old: Span,
    new_end: u32,
}

impl Change {
    fn between(file: u32, old: &str, new: &str) -> Self {
        let start = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
        let ends = old.as_bytes()[start..].iter().rev().zip(new.as_bytes()[start..].iter().rev());
        let kept = ends.take_while(|(old, new)| old == new).count();
        Self { old: Span::new(file, start..old.len() - kept), new_end: (new.len() - kept) as u32 }
    }

    /// Where a span lies in the new text, unless the change is inside it.
    fn moved(&self, span: Span) -> Option<Span> {
        if span.file != self.old.file || span.end <= self.old.start {
            return Some(span);
        }
        let start = span.start.checked_sub(self.old.end)? + self.new_end;
        Some(Span { start, end: start + (span.end - span.start), ..span })
    }

    fn moved_problem(&self, problem: &Problem) -> Option<Problem> {
        let moved = |(span, text): &(Span, String)| Some((self.moved(*span)?, text.clone()));
        let (related, fix) = (problem.related.iter().filter_map(moved).collect(), problem.fix.as_ref().and_then(moved));
        Some(Problem { span: self.moved(problem.span)?, related, fix, ..problem.clone() })
    }
}
