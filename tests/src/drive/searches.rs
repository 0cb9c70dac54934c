//! Tells the reference interpreter how the runtime's searches end, since it cannot foresee a plan that is not the cheapest.

use std::cell::RefCell;
use std::rc::Rc;

use etho_runtime::{Agent, Options, PlanOutcome, TraceKind};

use super::{Built, Executor};
use crate::Step;
use crate::record::SearchResult;

/// A traced crowd that plays each step just before the reference does, if any planner has a `max_nodes` of its own.
pub struct SearchTracer<'a> {
    executor: Option<Executor<'a>>,
    results: Rc<RefCell<Vec<(Agent, SearchResult)>>>,
}

impl<'a> SearchTracer<'a> {
    /// An empty crowd.
    pub fn new(built: &'a Built) -> Self {
        let results = Rc::new(RefCell::new(Vec::new()));
        let executor = built.limits_nodes.then(|| {
            let (mut executor, results) = (Executor::new(built, Options::new()), results.clone());
            executor.game.listener = Some(Box::new(move |event| {
                let outcome = match event.kind() {
                    TraceKind::PlanAdopted { .. } => PlanOutcome::Found,
                    TraceKind::SearchFailed { outcome, .. } => outcome,
                    TraceKind::PlanKept { .. } => PlanOutcome::Impossible,
                    _ => return,
                };
                let steps = event.traced_search().filter(|_| outcome == PlanOutcome::Found).map(|it| it.steps());
                let (plan, is_proved) = (steps.unwrap_or_default(), event.search_limit().is_none());
                results.borrow_mut().push((event.agent(), SearchResult { outcome, plan, is_proved }));
            }));
            executor
        });
        Self { executor, results }
    }

    /// Leaves the results with the agents' behaviors, where the reference takes them when it plays the same step.
    pub fn play(&mut self, step: &Step) {
        let Some(executor) = &mut self.executor else { return };
        executor.play(step);
        executor.agents.values().for_each(|(_, behavior)| behavior.search_results.borrow_mut().clear());
        for (agent, result) in self.results.take() {
            let (&number, (_, behavior)) = executor.agents.iter().find(|known| known.1.0 == agent).expect("it lives");
            behavior.search_results.borrow_mut().entry(number).or_default().push_back(result);
        }
    }
}
