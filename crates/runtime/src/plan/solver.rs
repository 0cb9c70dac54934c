//! Solves a problem: searches with the actions that can matter to the goal, and with all only if that fails.
//!
//! The second search cannot find a plan. It tells a goal that is impossible from one whose search, as the language
//! has it, stops at `max_nodes`.

use alloc::vec::Vec;

use super::Domain;
use super::evaluate::{Oracle, Registers};
use super::predict::Predictor;
use super::problem::Problem;
use super::query_log::QueryLog;
use super::search::{Ending, Search};

#[derive(Clone, Debug, Default)]
pub(super) struct Solver {
    pub problem: Problem,
    pub search: Search,
    pub answers: QueryLog,
    pub registers: Registers,
    /// The plan being adopted or checked.
    pub plan: Vec<u32>,
    /// A buffer for the states along it.
    states: Vec<u64>,
    /// The problem's actions, less those that cannot matter.
    pub useful: Vec<u64>,
    /// During the second search, how many states the first expanded.
    first_expanded: Option<u32>,
}

impl Solver {
    /// Starts, with the answers that are known, and expands at most `budget` states.
    pub fn begin(&mut self, domain: &Domain, oracle: &mut dyn Oracle, budget: u32) -> Option<Ending> {
        self.useful.clear();
        self.useful.extend_from_slice(self.problem.sections(domain).allowed);
        self.useful.iter_mut().zip(&domain.goals[self.problem.goal].useful).for_each(|(group, mask)| *group &= mask);
        self.first_expanded = None;
        self.advance(domain, oracle, budget, true)
    }

    pub fn resume(&mut self, domain: &Domain, oracle: &mut dyn Oracle, budget: u32) -> Option<Ending> {
        self.advance(domain, oracle, budget, false)
    }

    fn advance(&mut self, domain: &Domain, oracle: &mut dyn Oracle, budget: u32, anew: bool) -> Option<Ending> {
        let sections = self.problem.sections(domain);
        let allowed = if self.first_expanded.is_some() { sections.allowed } else { &self.useful };
        let space = Predictor::new(domain, &self.problem, &mut self.registers, &mut self.answers, oracle);
        let space = &mut space.only(allowed);
        if anew {
            space.allow_work();
            self.search.begin(domain.params, sections.start, space);
        }
        let before = self.search.expanded();
        let ending = self.search.advance(space, budget)?;
        if ending != Ending::Impossible || !domain.may_reach_limit || allowed == sections.allowed {
            return Some(ending);
        }
        self.first_expanded = Some(self.search.expanded());
        self.advance(domain, oracle, budget - (self.search.expanded() - before), true)
    }

    /// How many states have been expanded in all.
    pub fn expanded(&self) -> u32 {
        self.first_expanded.unwrap_or(0) + self.search.expanded()
    }

    /// Whether `plan` solves the problem, though perhaps not as well as another would.
    pub fn plan_holds(&mut self, domain: &Domain, oracle: &mut dyn Oracle) -> bool {
        self.answers.clear();
        let mut space = Predictor::new(domain, &self.problem, &mut self.registers, &mut self.answers, oracle);
        space.leads_to_goal(self.problem.sections(domain).start, self.plan.iter().copied(), &mut self.states)
    }
}
