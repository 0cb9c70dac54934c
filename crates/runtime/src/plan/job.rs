//! A search that the game runs, where and when it likes.

use alloc::{sync::Arc, vec::Vec};

use etho_format::DefaultFloatMode;

use super::Solver;
use super::deferred::{Record, SearchId};
use super::evaluate::{CLAIMED, Oracle};
use super::search::Ending;
use crate::store::{AgentClaims, Linked, TakenTokens};
use crate::value::joined;
use crate::{Agent, Call, Entity, Value};

/// One agent's search, with a copy of all that it reads. It borrows nothing, so it can go to another thread while the
/// crowd ticks on. [`Crowd::take_searches`](crate::Crowd::take_searches) makes them.
#[derive(Debug)]
pub struct SearchJob {
    pub(super) linked: Arc<Linked>,
    pub(super) id: SearchId,
    pub(super) solver: Solver,
    pub(super) ending: Option<Ending>,
    agent: Agent,
    entity: Entity,
    /// What `claimed` reads: the tokens that were taken when the job was made, and the agent's own.
    claims: (Arc<TakenTokens>, AgentClaims),
    has_begun: bool,
}

impl SearchJob {
    pub(super) fn new(
        linked: Arc<Linked>,
        agent: Agent,
        entity: Entity,
        record: &Record,
        claims: (Arc<TakenTokens>, AgentClaims),
    ) -> Self {
        let mut solver = Solver::default();
        solver.problem.clone_from(&record.problem);
        Self { linked, id: record.id, solver, ending: None, agent, entity, claims, has_begun: false }
    }

    /// The agent that waits for it.
    pub fn agent(&self) -> Agent {
        self.agent
    }

    /// The entity that the agent was spawned with.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Whether it may ask queries. If not, [`SearchJob::run`] never calls its `query`.
    pub fn asks_queries(&self) -> bool {
        self.linked.planners[self.id.planner as usize].asks_in_prediction
    }

    /// Runs it to its end. `query` answers the queries that depend on a predicted state; a value of another type than
    /// the query's counts as its zero.
    pub fn run(&mut self, query: impl FnMut(Call, &[Value]) -> Value) {
        self.run_for(u32::MAX, query);
    }

    /// Expands at most this many more states, and says whether it has ended.
    pub fn run_for(&mut self, states: u32, query: impl FnMut(Call, &[Value]) -> Value) -> bool {
        let domain = &self.linked.planners[self.id.planner as usize];
        let oracle = &mut Callback {
            linked: &self.linked,
            claims: &self.claims,
            args: Vec::new(),
            query,
            mode: DefaultFloatMode::enter(),
        };
        // A `query` that panics leaves a search in the middle of a step, from where it has to begin again.
        self.ending = if core::mem::take(&mut self.has_begun) {
            self.solver.resume(domain, oracle, states)
        } else {
            self.solver.answers.clear();
            self.solver.begin(domain, oracle, states)
        };
        self.has_begun = true;
        self.ending.is_some()
    }
}

struct Callback<'a, F> {
    linked: &'a Linked,
    claims: &'a (Arc<TakenTokens>, AgentClaims),
    args: Vec<Value>,
    query: F,
    mode: DefaultFloatMode,
}

impl<F: FnMut(Call, &[Value]) -> Value> Oracle for Callback<'_, F> {
    fn ask(&mut self, call: u32, args: &[u32]) -> [u32; 3] {
        if let (Some(token), &[low, high], (taken, own)) = (call.checked_sub(CLAIMED), args, self.claims) {
            let (number, count) = self.linked.token(token);
            return [taken.is_claimed(own, number, Entity(joined(low, high)), count).into(), 0, 0];
        }
        let signature = &self.linked.schema().calls[call as usize];
        self.args.clear();
        self.args.extend(self.linked.values(&signature.params, args));
        let reply = self.mode.call_host(|| (self.query)(self.linked.calls[call as usize], &self.args));
        signature.result.and_then(|ty| self.linked.encode("", ty, reply).ok()).unwrap_or_default()
    }
}
