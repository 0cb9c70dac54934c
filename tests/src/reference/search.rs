//! Finds the plan by exhaustive search: lists every state that can be reached, then the best way to each.
//!
//! It ends only if the facts can take finitely many values, which the generator sees to.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use etho_compiler::ast::{self, Expr, ExprKind, Statement};
use etho_compiler::model::{Amount, PlanAction, Planner};
use etho_runtime::PlanOutcome;

use super::agent::{Site, Think};
use super::behavior::Map;
use super::element::Element;
use super::planner::Step;
use super::scope::{Kind, Meaning, Scope, as_call};
use crate::{Fault, Value};

/// A sequence of actions. The fields stand in the order in which plans are compared, and the least is the best.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Route<'a> {
    /// In thousandths.
    cost: i128,
    /// In thousandths.
    reward: Reverse<i128>,
    /// Each step's rank, name, and position among the ground actions, where earlier elements come first.
    steps: Vec<(Reverse<i32>, &'a str, usize)>,
}

/// An action that a search may use, with one element if it has `each`.
#[derive(Clone)]
pub(super) struct GroundAction<'a> {
    pub action: &'a PlanAction,
    step: Step,
    scope: Scope<'a>,
}

impl GroundAction<'_> {
    pub fn is(&self, step: &Step) -> bool {
        let index = |step: &Step| step.element.as_ref().map(|element| element.index);
        self.step.action == step.action && index(&self.step) == index(step)
    }
}

impl Step {
    /// `chop(#3)`.
    pub fn name(&self, action: &PlanAction) -> String {
        match self.element.as_ref().map(Element::first_field) {
            None => action.name.clone(),
            Some(Value::Float(number)) => format!("{}({number})", action.name),
            Some(Value::Vec3([x, y, z])) => format!("{}(vec3({x}, {y}, {z}))", action.name),
            Some(Value::Text(text)) => format!("{}('{text}')", action.name),
            Some(value) => format!("{}({value:?})", action.name),
        }
    }
}

/// A predicted state.
pub(super) struct State {
    pub is_goal: bool,
    /// Each action that can be taken here, its cost, and the state that it leads to.
    pub moves: Vec<(usize, i128, usize)>,
}

impl<'a> Think<'a, '_> {
    /// The actions that are not left out, each for every element that is not.
    pub(super) fn ground_actions(&mut self, site: &Site<'a>, planner: &'a Planner) -> Vec<GroundAction<'a>> {
        let (mut all, now) = (Vec::new(), self.now);
        for (position, action) in self.actions(planner).into_iter().enumerate() {
            let mut elements = vec![None];
            if let Some(each) = &action.each {
                let failed = self.failed_elements(site, position, each);
                if !failed.is_empty() {
                    self.reach(format_args!("an action's element is left out"));
                }
                let usable = Element::all(&self.whole_list(each)).into_iter();
                elements = usable.filter(|element| !failed.iter().any(|it| it.is(element))).map(Some).collect();
            } else if self.lasting(site).failed.get(&position).is_some_and(|until| now < *until) {
                self.reach(format_args!("an action is left out"));
                continue;
            }
            for element in elements {
                let scope = self.scope_for(&site.scope, &action.each, &element);
                all.push(GroundAction { action, step: Step { action: position, element }, scope });
            }
        }
        all
    }

    /// Predicts an action on the blackboard and gives its cost, if it can be taken.
    pub(super) fn take_step(&mut self, GroundAction { action, step, scope }: &GroundAction<'a>) -> Option<i128> {
        if let Some((each, element)) = action.each.as_ref().zip(step.element.as_ref())
            && !self.admits(&ast::binding(each).unwrap(), &element.value, scope)
        {
            self.reach(format_args!("a where rules a step out"));
            return None;
        }
        if !(self.allows(&action.when, scope) && self.allows(&action.needs, scope)) {
            return None;
        }
        let cost = thousandths(self.number(action.cost.as_ref(), 1.0, scope)).max(1);
        self.predict(action, scope);
        Some(cost)
    }

    /// The plan for a goal whose `want` is read in `scope`, and its cost. With `to_beat`, only one that costs less.
    pub(super) fn find_plan(
        &mut self,
        site: &Site<'a>,
        planner: &'a Planner,
        want: &str,
        scope: &Scope<'a>,
        to_beat: Option<i128>,
    ) -> Option<(Vec<Step>, i128)> {
        let actions = self.ground_actions(site, planner);
        let reward = |GroundAction { action, scope, .. }: &GroundAction<'a>| {
            [&action.reward, &action.priority].map(|it| thousandths(self.number(it.as_ref(), 0.0, scope))).iter().sum()
        };
        let rewards: Vec<i128> = actions.iter().map(reward).collect();

        let states = self.explore(&actions, &Vec::from_iter(0..actions.len()), want, scope);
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
            let useful = self.useful(planner, &site.scope, want, scope);
            let usable = Vec::from_iter((0..actions.len()).filter(|&at| useful.contains(&actions[at].step.action)));
            let nearer = self.explore(&actions, &usable, want, scope);
            let cheaper =
                best_routes(&nearer, &actions, &rewards).iter().filter(|route| route.cost < best.cost).count();
            assert!(
                cheaper > planner.max_nodes.map_or(10_000, |most| most.0 as usize),
                "the search gives up its proof early"
            );
            is_too_long = found.outcome == PlanOutcome::PlanTooLong;
            plan = (found.outcome == PlanOutcome::Found).then(|| {
                let position = |(name, index): &(String, Option<usize>)| {
                    let is_it = |it: &GroundAction| it.step.element.as_ref().map(|element| element.index) == *index;
                    actions.iter().position(|it| it.action.name == *name && is_it(it)).expect("a step is an action")
                };
                Vec::from_iter(found.plan.iter().map(position))
            });
            assert!(plan.is_some() || is_too_long || to_beat.is_some(), "{found:?} misses a plan");
        }
        if is_too_long {
            self.agent.faults.extend(to_beat.is_none().then_some(Fault::Search));
            return None;
        }
        self.reach(format_args!("a search finds {} steps", plan.as_ref().map_or(0, |plan| plan.len().min(3))));
        let (plan, mut state, mut cost) = (plan?, 0, 0);
        for step in &plan {
            let (_, own, next) = states[state].moves.iter().find(|it| it.0 == *step).expect("each step can be taken");
            (state, cost) = (*next, cost + own);
        }
        assert!(states[state].is_goal && plan.len() <= max_steps, "{plan:?} is no plan");
        let steps = plan.into_iter().map(|position| actions[position].step.clone());
        to_beat.is_none_or(|old| cost < old).then(|| (steps.collect(), cost))
    }

    /// The actions that assign a key which the goal or another such action reads.
    fn useful(&self, planner: &'a Planner, outer: &Scope<'a>, want: &str, scope: &Scope<'a>) -> BTreeSet<usize> {
        let (mut useful, mut read) = (BTreeSet::new(), self.keys_in(&self.behavior.expression(want), scope));
        let actions = self.actions(planner);
        while let Some(at) = (0..actions.len()).find(|at| {
            !useful.contains(at) && actions[*at].effects.iter().any(|effect| read.contains(&self.fact(effect, outer)))
        }) {
            useful.insert(at);
            let any = actions[at].each.as_ref().map(|_| Element::alone(Value::Bool(false)));
            let scope = &self.scope_for(outer, &actions[at].each, &any);
            let filter = actions[at].each.as_ref().and_then(|each| ast::binding(each).unwrap().filter);
            read.extend(filter.iter().flat_map(|filter| self.keys_in(filter, scope)));
            let cost = if let Some(Amount::Expr(cost)) = &actions[at].cost { Some(cost) } else { None };
            for text in actions[at].when.iter().chain(&actions[at].needs).chain(cost) {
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
        actions: &[GroundAction<'a>],
        usable: &[usize],
        want: &str,
        scope: &Scope<'a>,
    ) -> Vec<State> {
        let effects = actions.iter().flat_map(|it| it.action.effects.iter().map(|effect| self.fact(effect, &it.scope)));
        let facts: BTreeSet<usize> = effects.collect();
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
                if !state.is_goal
                    && let Some(cost) = self.take_step(&actions[*position])
                {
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
fn best_routes<'a>(states: &[State], actions: &[GroundAction<'a>], rewards: &[i128]) -> Vec<Route<'a>> {
    let mut routes: Vec<Option<Route>> = vec![None; states.len()];
    routes[0] = Some(Route::default());
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for (from, state) in states.iter().enumerate() {
            for (position, cost, to) in state.moves.iter().copied() {
                let mut route = routes[from].clone().expect("an earlier state leads here");
                route.cost += cost;
                route.reward.0 += rewards[position];
                route.steps.push((Reverse(actions[position].action.rank.0), &actions[position].action.name, position));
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
    let positive = |value: &Value| match value {
        Value::Float(number) => Value::Float(number + 0.0),
        Value::Vec3(axes) => Value::Vec3(axes.map(|axis| axis + 0.0)),
        other => other.clone(),
    };
    values.iter().map(positive).collect()
}
