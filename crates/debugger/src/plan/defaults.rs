//! Warns of the goals that have no plan from the keys' defaults. It serves `etho check`, the editor and the studio.

use std::sync::Arc;

use etho_compiler::analyse::{Dependence, Dependences, UNREACHABLE_GOAL};
use etho_compiler::diagnostic::Problem;
use etho_compiler::ir::{Behavior, Goal, Planner};
use etho_compiler::{Options, Session};
use etho_runtime::{Crowd, Pack, PlanOutcome, PlanReport};
use etho_scenario::TestHost;

use super::Diagnosis;
use super::searches::{Searches, fingerprint, keys_fingerprint};
use crate::explain::limit_name;

/// No search begins once a behavior's have expanded this many states, nor for a planner whose `max_nodes` is more.
const MOST_STATES: u32 = 200_000;
/// What a search counts for at least, so that very many small ones end too.
const LEAST_STATES: u32 = 500;

/// Searches for each goal of each planner in a new agent, and reports to the session those without a plan. Like the
/// compiler's warnings, one must hold at every use of the goal, and is given only for the files of these behaviors.
pub fn check_goals(session: &mut Session, behaviors: &[Arc<Behavior>]) {
    let mut searches = Searches::default();
    behaviors.iter().for_each(|behavior| searches.check_goals(session, behavior));
}

impl Searches {
    /// As [`check_goals`] for one behavior, without the searches whose reports are known.
    pub fn check_goals(&mut self, session: &mut Session, behavior: &Arc<Behavior>) {
        let mut searcher = Searcher { behavior, searches: self, dependences: None, agent: None, spent: 0 };
        let planners = behavior.nodes().into_iter().filter_map(|node| Some((node, node.planner()?)));
        let (mut verdicts, mut keys) = (Vec::new(), None);
        for (number, (node, planner)) in planners.enumerate() {
            let known_as = fingerprint(session.files(), *keys.get_or_insert_with(|| keys_fingerprint(behavior)), node);
            for (position, goal) in planner.goals.iter().enumerate() {
                let key = known_as.map(|known_as| (known_as, position));
                verdicts.push((goal.span, searcher.search(session, (number, node.id), planner, goal, key)));
            }
        }
        session.searched(behavior, verdicts);
    }
}

/// Searches in one behavior. It compiles that only when it has to.
struct Searcher<'a> {
    behavior: &'a Arc<Behavior>,
    searches: &'a mut Searches,
    dependences: Option<Dependences<'a>>,
    agent: Option<Option<(Crowd, TestHost)>>,
    spent: u32,
}

impl Searcher<'_> {
    /// The warning for a goal, if it gets one. The planner is given with its number and its node's id, and
    /// `key` is what the report is kept under.
    fn search(
        &mut self,
        session: &mut Session,
        (number, id): (usize, u32),
        planner: &Planner,
        goal: &Goal,
        key: Option<(u64, usize)>,
    ) -> Option<Problem> {
        if self.spent >= MOST_STATES || planner.max_nodes > MOST_STATES || goal.each.is_some() {
            return None;
        }
        self.spent += LEAST_STATES;
        let dependences = self.dependences.get_or_insert_with(|| Dependences::new(self.behavior));
        let dependence = |wanted| dependences.of(id, planner, goal, wanted);
        // A search is asked for by the goal's name, which gives the first of that name.
        let first = planner.goals.iter().find(|other| other.name == goal.name)?;
        if !std::ptr::eq(first, goal) || dependence(&goal.want) == Dependence::Unknown {
            return None;
        }
        let report = self.searches.report(key, || {
            let (crowd, host) = self.agent.get_or_insert_with(|| new_agent(session, self.behavior)).as_mut()?;
            crowd.plan(host.agents[0].agent, number, Some(&goal.name), host).ok()
        })?;
        self.spent = self.spent.saturating_add(report.expanded);
        let wanted = goal.want.conjuncts();
        let unmet = report.unmet.iter().filter_map(|&position| wanted.get(position).copied());
        let is_at_fault = match report.outcome {
            PlanOutcome::Found => false,
            PlanOutcome::PlanTooLong => true,
            _ => unmet.chain([&goal.want]).any(|wanted| dependence(wanted) == Dependence::None),
        };
        is_at_fault.then(|| warning(session, self.behavior, planner, goal, &report))
    }
}

fn new_agent(session: &mut Session, behavior: &Arc<Behavior>) -> Option<(Crowd, TestHost)> {
    let pack = session.pack(std::slice::from_ref(behavior), &Options::default())?;
    let (mut crowd, mut host) = (Crowd::new(&Pack::load(&pack).ok()?), TestHost::default());
    host.spawn(&mut crowd, behavior, &[], 0).ok()?;
    Some((crowd, host))
}

fn warning(session: &Session, behavior: &Behavior, planner: &Planner, goal: &Goal, report: &PlanReport) -> Problem {
    let (within, help) = match (report.outcome, report.limit) {
        (PlanOutcome::PlanTooLong, _) => (format!(" within `max_steps` ({})", planner.max_steps), "raise `max_steps`"),
        (PlanOutcome::SearchTooLarge, Some(limit)) => {
            (format!(" within {}", limit_name(limit, planner)), "give its facts ranges, or split the goal")
        }
        _ => {
            (String::new(), "correct an effect or a default; if the game sets a key that it needs, make that an input")
        }
    };
    let message = format!("goal `{}` has no plan from the keys' defaults{within}", goal.name);
    let problem = Problem::new(&UNREACHABLE_GOAL, goal.span, message).help(help);
    let reasons = Diagnosis { session, behavior, planner, goal, report, empty: Vec::new() }.reasons();
    let reasons = reasons.into_iter().filter(|&(_, span)| span != goal.span).take(3);
    reasons.fold(problem, |problem, (text, span)| problem.related(span, text))
}
