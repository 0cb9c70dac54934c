//! Warnings, kept only if they hold wherever their place is used.
//!
//! A tree or an action set is expanded at each use, and a base is part of each behavior that extends it, so one
//! place in a file can be judged many times.

use std::collections::HashMap;

use crate::diagnostic::Problem;
use crate::ir::Span;

/// What is asked about a place. One place can be asked several things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Question {
    Reached,
    Condition,
    Needs,
    Stability,
    Loops,
    Handled,
    Used,
    Written,
}

/// A place and a question, with the warning that every use has given, if there is one.
pub type Verdict = ((Span, Question), Option<Box<Problem>>);

#[derive(Default)]
pub struct Findings {
    verdicts: HashMap<(Span, Question), Option<Box<Problem>>>,
}

impl Findings {
    /// Notes the answer at one use of `site`; `None` means that all is well there.
    pub fn record(&mut self, site: Span, question: Question, problem: Option<Problem>) {
        let differs = |old: &mut Box<Problem>| problem.as_ref().is_none_or(|new| new.message != old.message);
        let verdict = self.verdicts.entry((site, question)).and_modify(|verdict| drop(verdict.take_if(differs)));
        verdict.or_insert_with(|| problem.map(Box::new));
    }

    /// All verdicts, in the order of their places.
    pub fn sorted(self) -> Vec<Verdict> {
        let mut verdicts = Vec::from_iter(self.verdicts);
        verdicts.sort_unstable_by_key(|(key, _)| *key);
        verdicts
    }

    /// Those that held at every use.
    pub fn confirmed(self) -> impl Iterator<Item = Problem> {
        self.verdicts.into_values().flatten().map(|problem| *problem)
    }
}

/// Adds each of `spans` as another place, all with one label.
pub fn relate(problem: Problem, spans: impl IntoIterator<Item = Span>, label: &str) -> Problem {
    spans.into_iter().fold(problem, |problem, span| problem.related(span, label))
}
