//! Finds the plan by exhaustive search: lists every state that can be reached, then the best way to each.
//!
//! It ends only if the facts can take finitely many values, which the generator sees to.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use etho_compiler::model::{Amount, PlanAction, Planner};
use etho_compiler::syntax::{Expr, ExprKind, Statement};
use etho_runtime::PlanOutcome;

use super::agent::{Site, Think};
use super::behavior::Map;
use super::scope::{Kind, Meaning, Scope, as_call};
use crate::{Fault, Value};

/// A sequence of actions. The fields stand in the order in which plans are compared, and the least is the best.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Route<'a> {
    /// In thousandths.
    cost: i128,
    /// In thousandths.
    reward: Reverse<i128>,
    /// Each step's rank, name and position.
    steps: Vec<(Reverse<i32>, &'a str, usize)>,
}

/// A predicted state.
pub(super) struct State {
    pub is_goal: bool,
    /// Each action that can be taken here, its cost, and the state that it leads to.
    pub moves: Vec<(usize, i128, usize)>,
}

impl<'a> Think<'a, '_> {
    pub(super) fn find_plan(&mut self, site: &Site<'a>, planner: &'a Planner, want: &str) -> Option<Vec<usize>> {
        let (actions, now) = (self.actions(planner), self.now);
        let left_out = &self.lasting(site).failed;
        let usable: Vec<usize> =
            (0..actions.len()).filter(|at| left_out.get(at).is_none_or(|until| now >= *until)).collect();
        if usable.len() < actions.len() {
            self.reach(format_args!("an action is left out"));
        }
        let mut reward = |amount: &Option<_>| thousandths(self.number(amount.as_ref(), 0.0, &site.scope));
        let rewards: Vec<i128> =
            actions.iter().map(|action| reward(&action.reward) + reward(&action.priority)).collect();

        let states = self.explore(&actions, &usable, want, &site.scope);
        let routes = best_routes(&states, &actions, &rewards);
        let mut plans: Vec<&Route> =
            routes.iter().zip(&states).filter(|(_, to)| to.is_goal).map(|(route, _)| route).collect();
        plans.sort();
        if let [first, second, ..] = plans[..]
            && first.cost == second.cost
        {
            self.reach(format_args!("plans tie, by reward too: {}", first.reward == second.reward));
        }
        let best = plans.first().copied();

        let max_steps = planner.max_steps.map_or(1024, |most| most.0 as usize);
        let mut plan = best.map(|best| Vec::from_iter(best.steps.iter().map(|(_, _, position)| *position)));
        let mut is_too_long = plan.as_ref().is_some_and(|plan| plan.len() > max_steps);

        // The cheapest plan must be proved if no more than `max_nodes` cheaper states are led to by useful actions.
        let found = self.behavior.search_results.borrow_mut().get_mut(&self.agent.number).and_then(VecDeque::pop_front);
        if let Some((found, best)) = found.zip(best).filter(|it| !it.0.is_proved) {
            let useful = self.useful(&actions, want, &site.scope);
            let usable: Vec<usize> = usable.iter().copied().filter(|at| useful.contains(at)).collect();
            let nearer = self.explore(&actions, &usable, want, &site.scope);
            let cheaper =
                best_routes(&nearer, &actions, &rewards).iter().filter(|route| route.cost < best.cost).count();
            assert!(
                cheaper > planner.max_nodes.map_or(10_000, |most| most.0 as usize),
                "the search gives up its proof early"
            );
            is_too_long = found.outcome == PlanOutcome::PlanTooLong;
            if !is_too_long {
                let position = |name: &String| {
                    actions.iter().position(|action| action.name == *name).expect("a step is an action")
                };
                let steps: Vec<usize> = found.plan.iter().map(position).collect();
                let next =
                    |state: usize, step: &usize| states[state].moves.iter().find(|it| it.0 == *step).map(|it| it.2);
                let is_valid = steps.iter().try_fold(0, next).is_some_and(|end| states[end].is_goal);
                assert!(
                    found.outcome == PlanOutcome::Found && is_valid && steps.len() <= max_steps,
                    "{found:?} is no plan"
                );
                plan = Some(steps);
            }
        }
        if is_too_long {
            self.agent.faults.push(Fault::Search);
            return None;
        }
        self.reach(format_args!("a search finds {} steps", plan.as_ref().map_or(0, |plan| plan.len().min(3))));
        plan
    }

    /// The actions that assign a key which the goal or another such action reads.
    fn useful(&self, actions: &[&PlanAction], want: &str, scope: &Scope<'a>) -> BTreeSet<usize> {
        let (mut useful, mut read) = (BTreeSet::new(), self.keys_in(&self.behavior.expression(want), scope));
        while let Some(at) = (0..actions.len()).find(|at| {
            !useful.contains(at) && actions[*at].effects.iter().any(|effect| read.contains(&self.fact(effect, scope)))
        }) {
            useful.insert(at);
            let cost = if let Some(Amount::Expr(cost)) = &actions[at].cost { Some(cost) } else { None };
            for text in actions[at].needs.iter().chain(cost) {
                read.extend(self.keys_in(&self.behavior.expression(text), scope));
            }
            for effect in &actions[at].effects {
                if let Statement::Assign { value, .. } = &*self.behavior.statement(effect) {
                    read.extend(self.keys_in(value, scope));
                }
            }
        }
        useful
    }

    /// The keys that an expression names outside `start`.
    fn keys_in(&self, expr: &Expr, scope: &Scope<'a>) -> Vec<usize> {
        let parts: Vec<&Expr> = match &expr.kind {
            _ if let Some((body, inner)) = self.def(expr, scope) => return self.keys_in(&body, &inner),
            ExprKind::Name(name) => {
                return match scope.meaning(name) {
                    Some(Meaning::Argument { call, position, caller, .. }) => {
                        self.keys_in(&as_call(call).args()[*position], caller)
                    }
                    Some(Meaning::Value(..)) => Vec::new(),
                    None => Vec::from_iter(self.behavior.key(name)),
                };
            }
            ExprKind::Fold(_, binding, body) => {
                let element = Meaning::Value(Value::Bool(false), Kind::Other);
                let inner = scope.with(&binding.element.text, element);
                return binding.filter.iter().chain([&**body]).flat_map(|part| self.keys_in(part, &inner)).collect();
            }
            ExprKind::Not(a)
            | ExprKind::Negate(a)
            | ExprKind::Field(a, _)
            | ExprKind::Index(_, a)
            | ExprKind::In(a, _) => vec![a],
            ExprKind::Binary(_, a, b) => vec![a, b],
            ExprKind::Select(a, b, c) => vec![a, b, c],
            ExprKind::Call(name, args) if name.text != "start" => args.iter().collect(),
            _ => Vec::new(),
        };
        parts.into_iter().flat_map(|part| self.keys_in(part, scope)).collect()
    }

    /// Every state that can be reached from the present one, which comes first, without passing through a goal.
    pub(super) fn explore(
        &mut self,
        actions: &[&PlanAction],
        usable: &[usize],
        want: &str,
        scope: &Scope<'a>,
    ) -> Vec<State> {
        let effects = actions.iter().flat_map(|action| &action.effects);
        let facts: BTreeSet<usize> = effects.map(|effect| self.fact(effect, scope)).collect();
        let read =
            |think: &Self| -> Vec<Value> { facts.iter().map(|key| think.agent.blackboard[*key].clone()).collect() };
        let write = |think: &mut Self, values: &[Value]| {
            facts.iter().zip(values).for_each(|(key, value)| think.agent.blackboard[*key] = value.clone());
        };

        let mut found = vec![read(self)];
        let mut numbers = Map::from_iter([(without_negative_zero(&found[0]), 0)]);
        let mut states = Vec::new();
        while let Some(values) = found.get(states.len()).cloned() {
            write(self, &values);
            let mut state = State { is_goal: self.holds(want, scope), moves: Vec::new() };
            for position in usable {
                write(self, &values);
                let action = actions[*position];
                if !state.is_goal && self.allows(&action.needs, scope) {
                    let cost = thousandths(self.number(action.cost.as_ref(), 1.0, scope)).max(1);
                    self.predict(action, scope);
                    let next = *numbers.entry(without_negative_zero(&read(self))).or_insert(found.len());
                    if next == found.len() {
                        found.push(read(self));
                    }
                    state.moves.push((*position, cost, next));
                }
            }
            states.push(state);
        }
        write(self, &found[0]);
        states
    }
}

/// The best route to each state, improved until nothing changes. Since every step costs something, two routes to a
/// state keep their order when both are continued alike, so the best plan is made of best routes.
fn best_routes<'a>(states: &[State], actions: &[&'a PlanAction], rewards: &[i128]) -> Vec<Route<'a>> {
    let mut routes: Vec<Option<Route>> = vec![None; states.len()];
    routes[0] = Some(Route::default());
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for (from, state) in states.iter().enumerate() {
            for (position, cost, to) in state.moves.iter().copied() {
                let mut route = routes[from].clone().expect("an earlier state leads here");
                route.cost += cost;
                route.reward.0 += rewards[position];
                route.steps.push((Reverse(actions[position].rank.0), &actions[position].name, position));
                if routes[to].as_ref().is_none_or(|best| route < *best) {
                    routes[to] = Some(route);
                    improved = true;
                }
            }
        }
    }
    routes.into_iter().flatten().collect()
}

fn thousandths(number: f32) -> i128 {
    (f64::from(number) * 1000.0).round().clamp(-1e18, 1e18) as i128
}

fn without_negative_zero(values: &[Value]) -> Vec<Value> {
    values
        .iter()
        .map(|value| if let Value::Float(number) = value { Value::Float(number + 0.0) } else { value.clone() })
        .collect()
}
