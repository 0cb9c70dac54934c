//! Nodes and goals that take time, and can go on only in a think that delivers an event.

use super::Walk;
use super::codes::FLEETING_CONDITION;
use super::findings::Question;
use super::knowledge::{Case, Knowledge};
use super::terms::{Op, TermId};
use crate::diagnostic::Problem;
use crate::ir::Span;

impl Walk<'_> {
    /// Judges the node or goal at `site`, which goes on in a later think only where `resume` holds.
    pub(super) fn check_that_it_lasts(&mut self, site: Span, resume: &Knowledge) {
        let problem = self.fleeting_cause(resume).filter(|&cause| self.fleeting.replace(cause) != Some(cause));
        let problem = problem.map(|cause| {
            Problem::new(&FLEETING_CONDITION, cause, "this is tested at every think, and `got` holds for only one")
                .related(site, "so this is aborted one think after it starts, unless the event comes again")
                .help("test the event once: with a `Check` in a plain `Sequence`, in a `needs`, or in a transition; or make what it starts `Uninterruptible`")
        });
        self.findings.record(site, Question::Stability, problem);
    }

    /// The place of the condition by which `known` holds only when some event is delivered.
    fn fleeting_cause(&self, known: &Knowledge) -> Option<Span> {
        let is_got = |term: TermId| matches!(self.terms[term].op, Op::Got(_));
        let needs_event = |case: &Case| case.facts.iter().any(|(term, values)| is_got(*term) && !values.can_be(false));
        let is_fleeting = |known: &Knowledge| known.is_possible() && known.all(needs_event);
        if !is_fleeting(known) {
            return None;
        }
        let is_cause = |term: TermId| {
            let ((holds, fails), here) = (Knowledge::blank().split(&self.terms, term), known.split(&self.terms, term));
            is_fleeting(&holds) && !here.1.is_possible() || is_fleeting(&fails) && !here.0.is_possible()
        };
        self.tested.iter().rev().find(|(term, _)| is_cause(*term)).map(|(_, place)| *place)
    }
}
