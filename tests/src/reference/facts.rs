//! A log of what the reference interpreter does in a think, against which explanations are checked.

use std::collections::{BTreeMap, BTreeSet};

use etho_compiler::ast::Expr;
use etho_compiler::model::Planner;

use super::World;
use super::agent::{Site, Think};
use super::scope::Scope;
use crate::{Answers, Status, Value};

/// One thing that happened in a think. States, goals, actions and keys go by their names.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// All keys, as the think began or after a write.
    Blackboard(Vec<Value>),
    /// A statement or an effect has assigned a key.
    Assigned(String),
    /// The game has written a key during a call.
    SetByGame(String),
    /// An event was delivered.
    Event(String),
    /// An event was raised.
    Raised(String),
    /// A state was entered.
    Entered(String),
    /// A state was left.
    Exited(String),
    /// A transition from a state was taken to these states.
    Taken(String, Vec<String>),
    /// A node of this kind, or an action of this name, has answered.
    Answered(String, Status),
    /// A timer was set to this microsecond.
    Deadline(u64),
    /// A goal did not apply.
    GoalRefused(String),
    /// The rest of the plan for a goal no longer led to it.
    PlanBroken(String),
    /// A planner's step has answered.
    Step(String, Status),
    /// A plan was adopted for a goal.
    Plan(String, Vec<String>),
    /// All that a search for a goal could have found, without any limit.
    Search(String, Reachable),
}

/// What can be reached from where a search begins.
#[derive(Clone, Debug, PartialEq)]
pub struct Reachable {
    /// The cost of the cheapest plan, if there is a plan.
    pub cheapest: Option<f64>,
    /// The actions that some state short of the goal allows.
    pub can_run: BTreeSet<String>,
    /// For each action that is a step of some plan, the cost of the cheapest such plan.
    pub cheapest_with: BTreeMap<String, f64>,
}

impl World<'_> {
    /// The facts of an agent since this was last asked. Its first call starts the log.
    pub fn facts(&mut self, number: usize) -> Vec<Fact> {
        self.logged.insert(number, Vec::new()).unwrap_or_default()
    }

    /// The value of an expression that names only keys, queries and pure functions, on a [`Fact::Blackboard`].
    pub fn evaluate(&mut self, number: usize, expr: &Expr, blackboard: &[Value], now: u64, answers: Answers) -> Value {
        let mut think = self.begin(number, answers);
        let present = std::mem::replace(&mut think.agent.blackboard, blackboard.to_vec());
        think.now = now;
        let value = think.evaluate(expr, &Scope::default());
        think.agent.blackboard = present;
        value
    }
}

impl<'a> Think<'a, '_> {
    pub(super) fn note(&mut self, fact: impl FnOnce() -> Fact) {
        if let Some(facts) = &mut self.facts {
            facts.push(fact());
        }
    }

    /// Notes a fact that has changed the blackboard.
    pub(super) fn note_write(&mut self, fact: impl FnOnce() -> Fact) {
        if let Some(facts) = &mut self.facts {
            facts.extend([fact(), Fact::Blackboard(self.agent.blackboard.clone())]);
        }
    }

    pub(super) fn note_start(&mut self) {
        if let Some(facts) = &mut self.facts {
            facts.push(Fact::Blackboard(self.agent.blackboard.clone()));
            facts.extend(self.delivered.iter().map(|event| Fact::Event(event.name.clone())));
        }
    }

    pub(super) fn note_search(&mut self, site: &Site<'a>, planner: &'a Planner, goal: usize, scope: &Scope<'a>) {
        if self.facts.is_none() {
            return;
        }
        let actions = self.ground_actions(site, planner);
        let states = self.explore(&actions, &Vec::from_iter(0..actions.len()), &planner.goals[goal].want, scope);
        let moves = || states.iter().enumerate().flat_map(|(from, it)| it.moves.iter().map(move |it| (from, *it)));
        // The least costs from the start to each state, and from each state to the goal.
        let mut to: Vec<_> = (0..states.len()).map(|at| if at == 0 { 0.0 } else { f64::INFINITY }).collect();
        let mut on: Vec<_> = states.iter().map(|it| if it.is_goal { 0.0 } else { f64::INFINITY }).collect();
        loop {
            let before = (to.clone(), on.clone());
            for (from, (_, cost, next)) in moves() {
                to[next] = to[next].min(to[from] + cost as f64 / 1000.0);
                on[from] = on[from].min(on[next] + cost as f64 / 1000.0);
            }
            if (&before.0, &before.1) == (&to, &on) {
                break;
            }
        }
        let mut cheapest_with = BTreeMap::new();
        for (from, (action, cost, next)) in moves().filter(|(_, (.., next))| on[*next].is_finite()) {
            let least: &mut f64 = cheapest_with.entry(actions[action].action.name.clone()).or_insert(f64::INFINITY);
            *least = least.min(to[from] + cost as f64 / 1000.0 + on[next]);
        }
        let can_run = moves().map(|(_, (action, ..))| actions[action].action.name.clone()).collect();
        let reachable = Reachable { cheapest: Some(on[0]).filter(|it| it.is_finite()), can_run, cheapest_with };
        self.note(|| Fact::Search(planner.goals[goal].name.clone(), reachable));
    }
}
