//! The walk through a `Planner`: goals that no action can reach, and actions that are in no plan.
//!
//! The game may set any fact, so a search can begin in any state. What is certain is that some step of a plan turns
//! `want` from false to true, and that the cheapest plan has no step that nothing depends on.

use std::collections::{BTreeSet, HashSet};

use super::codes::{ACTION_NEVER_RUNS, GOAL_DROPPED_EARLY, UNREACHABLE_GOAL};
use super::conditions::{SHOWN, place};
use super::effects::{Domain, MAX_WRITERS};
use super::findings::{Question, relate};
use super::knowledge::Knowledge;
use super::terms::{Op, Stability, TermId};
use super::{Answers, Walk};
use crate::diagnostic::Problem;
use crate::ir::{Goal, Planner};
use crate::spell;

impl<'a> Walk<'a> {
    /// `known` holds throughout every tick of the node, but not in the states that it predicts.
    pub(super) fn planner(&mut self, id: u32, planner: &'a Planner, known: &Knowledge) -> Answers {
        let fallbacks = std::mem::take(&mut self.fallbacks);
        let domain = Domain::new(&mut self.terms, planner);
        let (ready, mut wanted) = (self.ever_ready(id, &domain), Vec::new());
        for goal in &planner.goals {
            let applies = goal.when.as_ref().map_or(known.clone(), |when| self.condition(when, goal.span, known).0);
            self.check_that_it_lasts(goal.span, if self.subtrees[id as usize].can_lock { known } else { &applies });
            if applies.is_possible() && self.goal_scores(goal, &applies) && self.goal(id, &domain, &ready, goal) {
                wanted.push(self.terms.of(&goal.want));
            }
        }
        // A goal with a warning may be why an action is of no use.
        let goals_are_sound = wanted.len() == planner.goals.len();
        let useful = self.useful(&domain, wanted);
        for (index, action) in planner.actions.iter().enumerate() {
            let never = |why: &str, help: &str| {
                let message = format!("action `{}` never runs: {why}", action.name);
                Problem::new(&ACTION_NEVER_RUNS, action.span, message).help(help)
            };
            let needs = action.precondition.as_ref().map(|needs| (self.terms.of(needs), place(needs, action.span)));
            if useful[index] {
                self.findings.record(action.span, Question::Reached, None);
                self.findings.record(action.span, Question::Needs, needs.and_then(|(it, at)| self.constant(it, at)));
                self.node(&action.run, known, known);
                continue;
            }
            self.dead.actions.insert((id, index as u32));
            let problem = match needs.filter(|_| !domain.ready[index].is_possible()) {
                Some((needs, _)) => {
                    let is_needs =
                        action.when.is_none() && action.each.as_ref().is_none_or(|each| each.filter.is_none());
                    let why = if is_needs { "its `needs` is never true" } else { "its conditions never hold" };
                    let problem = never(why, "correct the condition, or remove the action");
                    self.with_ranges(problem, needs)
                }
                None if goals_are_sound => never(
                    "no goal depends on its effects",
                    "give it an effect that a goal's `want` or another action's `needs` reads, or remove it",
                ),
                None => continue,
            };
            self.findings.record(action.span, Question::Reached, Some(problem));
        }
        self.fallbacks = fallbacks;
        Answers { success: known.clone(), failure: known.clone(), running: true }
    }

    /// Whether a goal's `needs` and score may let it become the current one. If not, it gets a warning.
    fn goal_scores(&mut self, goal: &'a Goal, applies: &Knowledge) -> bool {
        let never = |why: &str, help: &str| {
            let message = format!("goal `{}` never applies: {why}", goal.name);
            Problem::new(&UNREACHABLE_GOAL, goal.span, message).help(help)
        };
        let mut problem = None;
        if let Some(needs) = &goal.needs {
            let term = self.terms.of(needs);
            if applies.split(&self.terms, term).0.is_possible() {
                self.findings.record(goal.span, Question::Needs, self.constant(term, place(needs, goal.span)));
            } else {
                let never = never("its `needs` is never true", "correct the condition, or remove the goal");
                problem = Some(self.with_ranges(never, term));
            }
        }
        let most_weight = goal.weight.as_ref().map_or(1.0, |weight| self.amount(weight, applies).1);
        self.scores(most_weight, &goal.consider, applies, never, &mut problem);
        let scores = problem.is_none();
        if !scores {
            self.findings.record(goal.span, Question::Reached, problem);
        }
        scores
    }

    /// Whether a plan with steps may be found for the goal. If not, it gets a warning.
    fn goal(&mut self, id: u32, domain: &Domain<'a>, ready: &[bool], goal: &'a Goal) -> bool {
        let want = self.terms.of(&goal.want);
        let (holds, fails) = Knowledge::blank().split(&self.terms, want);
        let unreachable = |why: String, help: &str| {
            Problem::new(&UNREACHABLE_GOAL, goal.span, format!("goal `{}` cannot be reached: {why}", goal.name))
                .help(help)
        };
        let text = spell::Speller::new(self.behavior).planner(domain.planner).expr(&goal.want);
        let problem = if !fails.is_possible() {
            self.constant(want, place(&goal.want, goal.span))
        } else if !holds.is_possible() {
            let problem = unreachable(format!("`{text}` is never true"), "correct `want`, or the range of its keys");
            Some(self.with_ranges(problem, want))
        } else {
            self.idle_writers(domain, want, None).map(|writers| {
                let help = "add an action whose `effects` make it true; what an action's `run` does is not predicted";
                let problem = unreachable(format!("no action makes `{text}` true"), help);
                let (ready, stuck): (Vec<_>, Vec<_>) =
                    writers.into_iter().partition(|&it| domain.ready[it].is_possible());
                let spans =
                    |actions: Vec<usize>| actions.into_iter().take(SHOWN).map(|it| domain.planner.actions[it].span);
                let problem = relate(problem, spans(ready), "this assigns a key of it, but never to that end");
                relate(problem, spans(stuck), "this assigns a key of it, but never runs")
            })
        };
        // The game could still set the var, so the goal and its actions do not count as dead.
        let is_open = problem.is_none();
        let problem = problem.or_else(|| {
            let missing = self.missing(id, domain, ready, goal)?;
            let text = spell::Speller::new(self.behavior).planner(domain.planner).expr(missing);
            let help = "add an action whose `effects` make it true; if the game sets it, make it an input";
            let problem = unreachable(format!("nothing makes `{text}` true"), help);
            Some(problem.related(place(missing, goal.span), "this starts false"))
        });
        let problem = problem.or_else(|| self.dropped_early(domain, goal));
        self.findings.record(goal.span, Question::Reached, problem);
        is_open
    }

    /// The warning for a goal whose `want` no step can make true while its `when` still holds.
    fn dropped_early(&mut self, domain: &Domain<'a>, goal: &'a Goal) -> Option<Problem> {
        let written = goal.when.as_ref()?;
        let (when, want) = (self.terms.of(written), self.terms.of(&goal.want));
        let can_be_unmet = Knowledge::blank().split(&self.terms, when).0.split(&self.terms, want).1.is_possible();
        self.idle_writers(domain, want, Some(when)).filter(|_| can_be_unmet)?;
        let message = format!("goal `{}` is dropped before it is met: its `when` must turn false first", goal.name);
        let problem = Problem::new(&GOAL_DROPPED_EARLY, place(written, goal.span), message)
            .related(place(&goal.want, goal.span), "no action makes this true while `when` holds");
        Some(problem.help("make `when` hold until the goal is met, or write it as `needs`"))
    }

    /// The actions that assign a key of `want`, if none of them can turn it from false to true where `when` holds.
    fn idle_writers(&mut self, domain: &Domain<'a>, want: TermId, when: Option<TermId>) -> Option<BTreeSet<usize>> {
        if !self.terms[want].is_small() || self.terms[want].stability == Stability::Never {
            return None;
        }
        let mut writers = BTreeSet::new();
        for &index in self.terms.keys(want).iter().filter_map(|key| domain.writers.get(key)).flatten() {
            if writers.insert(index) {
                let effects = &domain.planner.actions[index].effects;
                let ready = domain.ready[index].split_optional(&self.terms, when).0;
                if writers.len() > MAX_WRITERS || self.terms.can_make_true(&ready, effects, want) {
                    return None;
                }
            }
        }
        Some(writers)
    }

    /// Which actions assign a fact that a goal reads, or that another such action reads.
    fn useful(&mut self, domain: &Domain<'a>, mut pending: Vec<TermId>) -> Vec<bool> {
        let mut useful = vec![false; domain.ready.len()];
        let mut seen = HashSet::new();
        while let Some(term) = pending.pop() {
            if !seen.insert(term) {
                continue;
            }
            pending.extend(&self.terms[term].args);
            let Op::Key(key) = self.terms[term].op else { continue };
            for &index in domain.writers.get(&key).into_iter().flatten() {
                if domain.ready[index].is_possible() && !std::mem::replace(&mut useful[index], true) {
                    pending.extend(domain.planner.actions[index].step_expressions().map(|expr| self.terms.of(expr)));
                }
            }
        }
        useful
    }
}
