//! etho's side of planning: the first think of new agents, each of which searches, adopts a plan and takes its first step.

use std::time::Duration;

use etho_runtime::{Agent, BehaviorId, Crowd, Game, PlanOutcome, Planning, Spawn, TraceEvent, TraceKind};

use super::NO_PLAN;
use crate::behaviors;
use crate::harness::{Settings, Side};

/// How many agents search in one tick.
const AGENTS: u32 = 64;

pub struct EthoPlanner {
    crowd: Crowd,
    behavior: BehaviorId,
    agents: Vec<Agent>,
    cost: u32,
}

impl EthoPlanner {
    pub fn new(name: &str, cache: bool) -> Self {
        let (mut crowd, behavior) = behaviors::crowd(name, 0);
        crowd.set_planning(Planning::immediate().cache(cache));
        Self { crowd, behavior, agents: Vec::new(), cost: NO_PLAN }
    }

    fn renew(&mut self, agents: u32) {
        self.agents.drain(..).for_each(|agent| self.crowd.despawn(agent, &mut ()).unwrap());
        self.agents.extend((0..agents).map(|_| self.crowd.spawn(self.behavior, &Spawn::new()).unwrap()));
    }
}

struct Adopted(Vec<String>);

impl Game for Adopted {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        if let TraceKind::PlanAdopted { .. } = event.kind() {
            self.0 = event.plan().map(String::from).collect();
        }
    }
}

impl Side for EthoPlanner {
    /// A think does not tell a plan's cost, so that is taken from a report, if it shows the plan that the think adopts.
    fn step(&mut self) {
        self.renew(1);
        let report = self.crowd.plan(self.agents[0], 0, None, &mut ()).unwrap();
        let mut adopted = Adopted(Vec::new());
        self.crowd.trace(self.agents[0], true).unwrap();
        self.crowd.tick(0, &mut adopted);
        let agrees = report.outcome == PlanOutcome::Found && report.steps.iter().map(|step| &step.name).eq(&adopted.0);
        self.cost = if agrees { report.cost as u32 } else { NO_PLAN };
    }

    fn take_decisions(&mut self) -> Vec<u32> {
        vec![self.cost]
    }

    fn time(&mut self, searches: u32, settings: &Settings) -> Duration {
        let ticks = (0..searches).step_by(AGENTS as usize).map(|done| {
            self.renew(AGENTS.min(searches - done));
            settings.time(|| {
                self.crowd.tick(0, &mut ());
            })
        });
        ticks.sum()
    }
}
