//! Finds a good plan where the cheapest cannot be proved: a first one by greedy search, and then cheaper ones by beam
//! searches of growing width, for as long as the allowance lasts.
//!
//! All work is counted, and estimates use only `+`, `-`, `*` and `/` of doubles, so the result is the same everywhere.

mod beam;
mod greedy;
mod tree;

use alloc::vec::Vec;
use core::cmp::Reverse;

use beam::Beam;
use greedy::Greedy;
use tree::{Context, Tree};

use super::domain::Domain;
use super::estimate::{Mode, Relaxation, RelaxedPlan};
use super::predict::Predictor;
use super::problem::Problem;
use super::search::{MAX_WORK, Space};

/// The work that finding a first plan may take.
const FIRST_PLAN_WORK: u64 = 1 << 29;
/// How often the preferences are gone through at most.
const PREFERENCE_ROUNDS: u32 = 3;

/// What a step of a search has come to.
enum Progress {
    Running,
    /// The goal holds at this node.
    Found(u32),
    Exhausted,
}

#[derive(Debug)]
enum Stage {
    /// Finds out which tools pay for themselves: these makers of stocks are still to be tried in this round.
    Preferences {
        untried: Vec<usize>,
        rounds: u32,
        has_changed: bool,
    },
    FirstPlan(Greedy),
    /// Tries to put off each of these actions, since what earns yields more once the investments have been made.
    Reordering(Vec<usize>),
    /// Tries to leave out each step of the plan from this one on, with the steps that depend on it.
    Elimination(usize),
    Improvement(Beam),
    Ended,
}

#[derive(Debug)]
pub(super) struct GuidedSearch {
    relaxed: RelaxedPlan,
    tree: Tree,
    stage: Stage,
    /// The best plan so far, and its cost.
    best: Option<(Vec<u32>, u64)>,
    /// No plan costs less than this.
    least_cost: u64,
    /// The estimate for the start.
    estimate: f64,
    /// For each kind of beam: the width of the next one, or zero if a wider one would be no different; and its work.
    beams: [(usize, u64); 2],
    beam: usize,
    /// The mode of the first search with its longest stall, and those in which it may yet begin again.
    modes: Vec<(Mode, u32)>,
    /// The work that is left for finding a first plan, or else for improving it.
    allowance: u64,
    has_improved: bool,
    has_seen_all_states: bool,
    work: u64,
    /// How many states the work has been charged as.
    charged: u64,
}

impl GuidedSearch {
    pub fn new(domain: &Domain, problem: &Problem, allowed: &[u64], least_cost: u64) -> Self {
        let (model, work) = Relaxation::new(domain, problem, allowed);
        let mut relaxed = RelaxedPlan::new(model, &domain.formulas, problem.sections(domain).start);
        let estimate = relaxed.extract();
        Self {
            stage: Stage::Preferences { untried: relaxed.alternatives(), rounds: 1, has_changed: false },
            relaxed,
            tree: Tree::default(),
            best: None,
            least_cost,
            estimate,
            beams: [(1, 0), (1, 0)],
            beam: 0,
            modes: Vec::new(),
            allowance: FIRST_PLAN_WORK,
            has_improved: false,
            has_seen_all_states: false,
            work: 4 * work,
            charged: 0,
        }
    }

    /// Works until that comes to `budget` states or a little more. Gives how many, and whether it has ended.
    pub fn advance(&mut self, domain: &Domain, problem: &Problem, space: &mut Predictor, budget: u32) -> (u32, bool) {
        let (context, before) =
            (&mut Context { domain, start: problem.sections(domain).start, space, work: 0 }, self.charged);
        context.space.allow_work(self.allowance);
        while self.charged - before < budget.into() {
            let had_plan = self.best.is_some();
            self.step(context);
            let may_go_on = context.spend(16 + core::mem::take(&mut self.relaxed.work));
            let work = core::mem::take(&mut context.work);
            self.work += work;
            self.beams[self.beam].1 += if had_plan { work } else { 0 };
            self.charged = self.work / state_work(domain);
            if !had_plan && self.best.is_some() {
                context.space.allow_work((u64::from(domain.params.max_nodes) * state_work(domain) / 3).min(MAX_WORK));
            } else if !may_go_on || matches!(self.stage, Stage::Ended) {
                return ((self.charged + 1 - before) as u32, true);
            }
        }
        self.allowance = context.space.work_left();
        ((self.charged - before) as u32, false)
    }

    /// The best plan that it has found, which may be longer than `max_steps`.
    pub fn plan(&self) -> Option<&[u32]> {
        self.best.as_ref().map(|best| &best.0[..])
    }

    pub fn has_seen_all_states(&self) -> bool {
        self.has_seen_all_states
    }

    fn step(&mut self, context: &mut Context) {
        let Self { relaxed, tree, .. } = self;
        match &mut self.stage {
            Stage::Preferences { untried, rounds, has_changed } => match untried.pop() {
                Some(operator) => {
                    relaxed.is_preferred[operator] ^= true;
                    let estimate = relaxed.extract();
                    if estimate < self.estimate {
                        (self.estimate, *has_changed) = (estimate, true);
                    } else {
                        relaxed.is_preferred[operator] ^= true;
                    }
                }
                None if *has_changed && *rounds < PREFERENCE_ROUNDS => {
                    relaxed.extract();
                    (*untried, *rounds, *has_changed) = (relaxed.alternatives(), *rounds + 1, false);
                }
                None => {
                    self.modes = relaxed.modes();
                    self.begin_greedy(context);
                }
            },
            Stage::FirstPlan(greedy) => match greedy.step(tree, relaxed, context) {
                Progress::Running if greedy.stall() > self.modes[0].1 => {
                    self.modes.remove(0);
                    self.begin_greedy(context);
                }
                Progress::Running => {}
                Progress::Found(node) => {
                    self.offer(&self.tree.plan(node), None, context);
                    self.begin_local_changes();
                }
                Progress::Exhausted => {
                    self.has_seen_all_states = !tree.has_dropped_states && context.spend(0);
                    self.stage = Stage::Ended;
                }
            },
            Stage::Reordering(untried) => match untried.pop().zip(self.best.as_ref()) {
                Some((action, (plan, _))) => _ = self.offer(&postponed(plan, action as u32, context), None, context),
                None => self.stage = Stage::Elimination(0),
            },
            &mut Stage::Elimination(position) => match self.best.clone().filter(|best| position < best.0.len()) {
                Some((plan, _)) => {
                    let is_repeat = position > 0 && plan[position - 1] == plan[position];
                    if is_repeat || !self.offer(&plan, Some(position), context) {
                        self.stage = Stage::Elimination(position + 1);
                    }
                }
                None => self.begin_beam(context),
            },
            Stage::Improvement(beam) => match beam.step(tree, relaxed, context) {
                Progress::Running => {}
                Progress::Found(node) => {
                    if self.offer(&self.tree.plan(node), None, context) {
                        self.has_improved = true;
                        self.tree.bound = self.best.as_ref().map_or(u64::MAX, |best| best.1);
                    }
                }
                Progress::Exhausted => {
                    let width = &mut self.beams[self.beam].0;
                    *width = if beam.has_dropped_states && !tree.is_full() { *width * 3 } else { 0 };
                    if core::mem::take(&mut self.has_improved) {
                        self.begin_local_changes();
                    } else {
                        self.begin_beam(context);
                    }
                }
            },
            Stage::Ended => {}
        }
    }

    fn begin_greedy(&mut self, context: &Context) {
        // A first plan may be too long, as it can be shortened.
        self.tree.reset(context.start, context.domain.params.max_steps.saturating_mul(2).max(512), None);
        (self.relaxed.mode, self.stage) = (self.modes[0].0, Stage::FirstPlan(Greedy::new()));
    }

    /// Begins the small changes to a new best plan.
    fn begin_local_changes(&mut self) {
        self.stage = match self.plan().filter(|_| self.relaxed.has_cases()) {
            Some(plan) => Stage::Reordering(crate::order::distinct(plan.iter().map(|&action| action as usize))),
            None => Stage::Elimination(0),
        };
    }

    /// Beams that follow the relaxed plan get most of the work. The others can find what it overlooks, such as an
    /// investment. The estimate is weighted by how far it has fallen short of the best plan.
    fn begin_beam(&mut self, context: &Context) {
        let ([following, free], max_steps) = (self.beams, context.domain.params.max_steps);
        self.beam = usize::from(following.0 == 0 || free.0 > 0 && 4 * free.1 < following.1 && following.0 > 27);
        self.stage = match &self.best {
            Some((plan, cost)) if self.beams[self.beam].0 > 0 && *cost > self.least_cost => {
                let bound = if plan.len() <= max_steps as usize { *cost } else { u64::MAX };
                self.tree.reset(context.start, max_steps, Some(bound));
                let weight = (*cost as f64 / self.estimate.max(1.0)).clamp(1.0, 2.0);
                Stage::Improvement(Beam::new(self.beams[self.beam].0, self.beam == 0, weight))
            }
            _ => Stage::Ended,
        };
    }

    /// Follows a plan as far as the goal, leaving out the step at `skipped` and any that then cannot run, and keeps
    /// it if it is better than the best so far.
    fn offer(&mut self, plan: &[u32], skipped: Option<usize>, context: &mut Context) -> bool {
        let (mut state, mut next) = (context.start.to_vec(), context.start.to_vec());
        let (mut steps, mut cost) = (Vec::with_capacity(plan.len()), 0u64);
        for (_, &action) in plan.iter().enumerate().filter(|step| Some(step.0) != skipped) {
            context.spend(6 + state.len() as u64 / 4);
            let Some(paid) = context.space.attempt(action as usize, &state, &mut next) else { continue };
            core::mem::swap(&mut state, &mut next);
            steps.push(action);
            cost = cost.saturating_add(paid);
            if context.space.is_goal(&state) {
                let excess = |plan: &[u32]| plan.len().saturating_sub(context.domain.params.max_steps as usize);
                let is_better =
                    self.best.as_ref().is_none_or(|best| (excess(&steps), cost) < (excess(&best.0), best.1));
                let is_kept = is_better && context.spend(0);
                if is_kept {
                    self.best = Some((steps, cost));
                }
                return is_kept;
            }
        }
        false
    }
}

/// A plan's steps, with one action put off until the next of the others cannot run without it.
fn postponed(plan: &[u32], action: u32, context: &mut Context) -> Vec<u32> {
    let (mut state, mut next) = (context.start.to_vec(), context.start.to_vec());
    let (mut later, others): (Vec<u32>, Vec<u32>) = plan.iter().partition(|&&step| step == action);
    let mut steps = Vec::with_capacity(plan.len());
    let mut take = |step: u32| {
        let runs = context.spend(6) && context.space.attempt(step as usize, &state, &mut next).is_some();
        if runs {
            core::mem::swap(&mut state, &mut next);
            steps.push(step);
        }
        runs
    };
    for other in others {
        while !take(other) && later.pop().is_some_and(&mut take) {}
    }
    steps.extend(later);
    steps
}

/// The work that counts as one state: about what the exact search takes to expand one.
fn state_work(domain: &Domain) -> u64 {
    (64 + 6 * domain.actions.len().min(128) + 16 * domain.params.words) as u64
}

/// Orders nodes by a number, and then the older first.
fn queue_entry(key: f64, node: u32) -> Reverse<u128> {
    Reverse(u128::from(key as u64) << 64 | u128::from(node))
}
