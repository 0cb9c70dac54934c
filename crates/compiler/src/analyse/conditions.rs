//! Conditions that always come out the same way, and why.

use super::Walk;
use super::codes::{CONSTANT_CONDITION, COVERED_BRANCH};
use super::findings::{Question, relate};
use super::knowledge::Knowledge;
use super::terms::TermId;
use crate::diagnostic::Problem;
use crate::ir::{Expr, ExprKind, Role, Span};

/// How many earlier conditions are searched for a cause.
const REMEMBERED: usize = 32;
/// How many places are shown when no single one is the cause.
pub const SHOWN: usize = 3;

impl<'a> Walk<'a> {
    /// Tests the condition of the node, transition, option or goal at `site`. Gives what is known if it holds, and
    /// if it does not.
    ///
    /// One that is true only because of earlier ones gets no warning: that is how people write "otherwise".
    pub(super) fn condition(&mut self, when: &'a Expr, site: Span, known: &Knowledge) -> (Knowledge, Knowledge) {
        let term = self.terms.of(when);
        let (holds, fails) = known.split(&self.terms, term);
        let mut problem = None;
        if !holds.is_possible() || !fails.is_possible() {
            let place = place(when, site);
            problem = self.constant(term, place);
            if problem.is_none() && !holds.is_possible() {
                problem = Some(self.ruled_out(when, term, place, known));
            }
        }
        if problem.is_some() {
            self.explained = Some(site);
        }
        self.findings.record(site, Question::Condition, problem);
        self.note_tested(term, place(when, site));
        (holds, fails)
    }

    pub(super) fn note_tested(&mut self, term: TermId, place: Span) {
        if self.tested.len() == REMEMBERED {
            self.tested.pop_front();
        }
        self.tested.push_back((term, place));
    }

    /// The warning for a condition whose result follows from the declarations alone.
    pub(super) fn constant(&self, term: TermId, place: Span) -> Option<Problem> {
        let (holds, fails) = Knowledge::blank().split(&self.terms, term);
        let message = match (holds.is_possible(), fails.is_possible()) {
            (true, true) => return None,
            (true, false) => "this condition is always true",
            (false, _) => "this condition is never true",
        };
        let problem = self.with_ranges(Problem::new(&CONSTANT_CONDITION, place, message), term);
        Some(match problem.related.is_empty() {
            true => problem.help("its result does not depend on anything; correct it, or remove it"),
            false => problem.help("correct the comparison, or widen the declared range if the game goes beyond it"),
        })
    }

    /// Points at the declared ranges that the judgement of `term` rests on.
    pub(super) fn with_ranges(&self, mut problem: Problem, term: TermId) -> Problem {
        for key in self.terms.keys(term) {
            let key = &self.behavior.keys[key as usize];
            let is_new = problem.related.iter().all(|(span, _)| *span != key.span);
            if let Some((low, high)) = key.range.filter(|_| key.role == Role::Input && is_new) {
                let (low, high) = (low as f32, high as f32);
                problem = problem.related(key.span, format!("`{}` is from {low} to {high}", key.name));
            }
        }
        problem
    }

    /// Whether `term` cannot hold once `earlier` has come out as `truth`, which it has wherever `known` is.
    pub(super) fn is_cause(&self, earlier: TermId, truth: bool, term: TermId, known: &Knowledge) -> bool {
        let side = |known: &Knowledge, truth| {
            let (holds, fails) = known.split(&self.terms, earlier);
            if truth { holds } else { fails }
        };
        !side(&Knowledge::blank(), truth).split(&self.terms, term).0.is_possible() && !side(known, !truth).is_possible()
    }

    /// The warning for a condition that could hold, but not where it stands.
    fn ruled_out(&self, when: &Expr, term: TermId, place: Span, known: &Knowledge) -> Problem {
        let latest = || self.tested.iter().rev();
        let cause = |truth| latest().find(|(earlier, _)| self.is_cause(*earlier, truth, term, known)).map(|it| it.1);
        let never = Problem::new(&CONSTANT_CONDITION, place, "this condition is never true here");
        let reorder = "correct one of the conditions, or move this out from under the other";
        if let Some(span) = cause(true) {
            return never.related(span, "it is tested only when this is true").help(reorder);
        }
        if self.terms[term].is_small() && when.contains(&|kind| matches!(kind, ExprKind::RunAnswer { .. })) {
            return never.help("the state has no `run`, or one that never gives this answer");
        }
        let keys = self.terms.keys(term);
        let shares_a_key = |earlier: TermId| self.terms.keys(earlier).iter().any(|key| keys.contains(key));
        let causes: Vec<Span> = match cause(false) {
            Some(span) => vec![span],
            None => latest().filter(|(earlier, _)| shares_a_key(*earlier)).take(SHOWN).map(|it| it.1).collect(),
        };
        if self.fallbacks == 0 {
            return relate(never, causes, "this has been tested on the way").help(reorder);
        }
        let covered = Problem::new(&COVERED_BRANCH, place, "this branch is never taken: an earlier one covers it");
        relate(covered, causes, "this branch is taken first, and cannot then fail")
            .help("put the branch with the narrower condition first")
    }
}

/// Where to point for a condition: at its text, unless that is a tree's argument and so stands elsewhere.
pub fn place(when: &Expr, site: Span) -> Span {
    let is_inside = when.span.file == site.file && site.start <= when.span.start && when.span.end <= site.end;
    if is_inside { when.span } else { site }
}
