//! Which of a planner's goals wins a tick.

use etho_compiler::ast::{self, Expr, ExprKind, Statement};
use etho_compiler::model::{Amount, Combine, Goal, Planner};

use super::Fact;
use super::agent::{Site, Think};
use super::element::Element;
use super::planner::{CurrentGoal, Step};
use super::scope::Scope;
use crate::Status::{self, Failure, Success};
use crate::Value;

/// A goal, or with `each` a goal and one element.
struct Candidate<'a> {
    goal: usize,
    element: Option<Element>,
    scope: Scope<'a>,
    is_current: bool,
}

impl<'a> Think<'a, '_> {
    /// Makes the winning goal the current one. If none wins, tells how the node ends.
    pub(super) fn choose_goal(&mut self, site: &Site<'a>, planner: &'a Planner) -> Option<Status> {
        let has_score = |goal: &Goal| goal.each.is_some() || goal.weight.is_some() || !goal.consider.is_empty();
        let is_scored = planner.margin.is_some() || planner.goals.iter().any(has_score);
        let candidates = match is_scored {
            true => self.by_score(site, planner),
            false => (0..planner.goals.len()).flat_map(|goal| self.goal_candidates(site, planner, goal)).collect(),
        };
        let (mut any_met, mut any_unmet) = (false, false);
        for candidate in candidates {
            let goal = &planner.goals[candidate.goal];
            if !is_scored && !self.applies(site, planner, &candidate) {
                self.note(|| Fact::GoalRefused(goal.name.clone()));
                continue;
            }
            if candidate.is_current {
                if self.step_is_running(site, planner) || self.is_met(site, planner) {
                    return None;
                }
                if let Some(cost) = self.check_plan(site, planner, &goal.want, &candidate.scope) {
                    self.reach(format_args!("a plan is kept"));
                    self.replan(site, planner, &candidate, cost);
                    return None;
                }
                self.reach(format_args!("a goal is searched for again"));
                self.note(|| Fact::PlanBroken(goal.name.clone()));
            } else {
                self.starts = self.capture(site, planner, &candidate);
                if self.holds(&goal.want, &candidate.scope) {
                    any_met = true;
                    continue;
                }
            }
            self.note_search(site, planner, candidate.goal, &candidate.scope);
            if let Some((plan, _)) = self.find_plan(site, planner, &goal.want, &candidate.scope, None) {
                if self.step_is_running(site, planner) {
                    let is_same = self.current_goal(site).goal == candidate.goal;
                    self.reach(format_args!("another goal{} takes over", if is_same { "'s element" } else { "" }));
                }
                self.note_plan(planner, candidate.goal, &plan);
                let (Candidate { goal, element, .. }, replan) = (candidate, self.next_search(site, planner));
                let current_goal = CurrentGoal { goal, element, starts: self.starts.clone(), plan, replan };
                self.abort_step(site, planner);
                self.commit();
                self.progress(site).goal = Some(current_goal);
                return None;
            }
            any_unmet = true;
        }
        Some(if any_met && !any_unmet { Success } else { Failure })
    }

    /// The candidates that apply, from the highest score down.
    fn by_score(&mut self, site: &Site<'a>, planner: &'a Planner) -> Vec<Candidate<'a>> {
        let mut margin = 0.0;
        if let Some(current) = self.progress(site).goal.clone() {
            self.starts = current.starts;
            margin = self.number(planner.margin.as_ref(), 0.0, &site.scope);
        }
        let mut scored = Vec::new();
        for (position, goal) in planner.goals.iter().enumerate() {
            let before = scored.len();
            for candidate in self.goal_candidates(site, planner, position) {
                if !self.applies(site, planner, &candidate) {
                    continue;
                }
                let weight = self.number(goal.weight.as_ref(), 1.0, &candidate.scope);
                let score = self.weighed(weight, Combine::Product, &goal.consider, &candidate.scope);
                let with_margin = Some(score + margin).filter(|&sum| candidate.is_current && sum > f32::NEG_INFINITY);
                match score > 0.0 {
                    true => scored.push((with_margin.unwrap_or(score), score, candidate)),
                    false => self.reach(format_args!("a goal has no score")),
                }
            }
            if scored.len() == before {
                self.note(|| Fact::GoalRefused(goal.name.clone()));
            }
        }
        if scored.windows(2).any(|pair| pair[0].0 < pair[1].0) {
            self.reach(format_args!("a goal outscores an earlier one"));
        }
        scored.sort_by(|a, b| b.0.partial_cmp(&a.0).expect("no score is NaN"));
        if scored.first().is_some_and(|first| scored.iter().any(|other| other.1 > first.1)) {
            self.reach(format_args!("a goal leads by margin"));
        }
        scored.into_iter().map(|(.., candidate)| candidate).collect()
    }

    fn goal_candidates(&mut self, site: &Site<'a>, planner: &'a Planner, goal: usize) -> Vec<Candidate<'a>> {
        let current = self.progress(site).goal.clone().filter(|current| current.goal == goal);
        let Some(each) = &planner.goals[goal].each else {
            return vec![Candidate { goal, element: None, scope: site.scope.clone(), is_current: current.is_some() }];
        };
        let list = self.admitted(&ast::binding(each).unwrap(), &site.scope);
        let kept = current.and_then(|current| current.element?.follow(&list));
        if kept.is_some() {
            self.current_goal(site).element = kept.clone();
        }
        let candidate = |element: Element| Candidate {
            goal,
            scope: self.with_element(&site.scope, each, &element),
            is_current: kept.as_ref().is_some_and(|kept| kept.index == element.index),
            element: Some(element),
        };
        Element::all(&list).into_iter().map(candidate).collect()
    }

    /// Whether its `when` and `needs` allow it. It also makes the candidate's `start`s the ones in force.
    fn applies(&mut self, site: &Site<'a>, planner: &'a Planner, candidate: &Candidate<'a>) -> bool {
        let (goal, scope) = (&planner.goals[candidate.goal], &candidate.scope);
        self.starts = match candidate.is_current {
            true => self.current_goal(site).starts.clone(),
            false => self.capture(site, planner, candidate),
        };
        self.allows(&goal.when, scope)
            && (candidate.is_current || {
                let holds = self.allows(&goal.needs, scope);
                goal.needs.iter().for_each(|_| self.reach(format_args!("a goal's needs are {holds}")));
                holds
            })
    }

    /// The cost of the steps that are left, if they still lead to the goal.
    fn check_plan(&mut self, site: &Site<'a>, planner: &'a Planner, want: &str, scope: &Scope<'a>) -> Option<i128> {
        let (usable, present) = (self.ground_actions(site, planner), self.agent.blackboard.clone());
        let mut plan = self.current_goal(site).plan.clone();
        for step in &mut plan {
            if let Some((each, element)) = self.actions(planner)[step.action].each.as_ref().zip(step.element.as_mut()) {
                let found = element.follow(&self.whole_list(each));
                match &found {
                    None => self.reach(format_args!("a later step's element leaves")),
                    Some(found) if found.index != element.index => {
                        self.reach(format_args!("a later step's element moves"))
                    }
                    Some(_) => {}
                }
                *element = found?;
            }
        }
        let cost = plan.iter().try_fold(0, |total, step| {
            let action = usable.iter().find(|action| action.is(step))?;
            Some(total + self.take_step(action)?)
        });
        let cost = cost.filter(|_| self.holds(want, scope));
        self.agent.blackboard = present;
        cost.inspect(|_| self.current_goal(site).plan = plan)
    }

    /// Looks for a plan that is cheaper than `cost`, if `replan_every` says so.
    fn replan(&mut self, site: &Site<'a>, planner: &'a Planner, candidate: &Candidate<'a>, cost: i128) {
        if planner.replan_every.is_none() || self.now < self.current_goal(site).replan {
            return;
        }
        self.note_search(site, planner, candidate.goal, &candidate.scope);
        let found = self.find_plan(site, planner, &planner.goals[candidate.goal].want, &candidate.scope, Some(cost));
        self.reach(format_args!("a new search finds a cheaper plan: {}", found.is_some()));
        if let Some((plan, _)) = found {
            self.note_plan(planner, candidate.goal, &plan);
            self.current_goal(site).plan = plan;
        }
        self.current_goal(site).replan = self.next_search(site, planner);
    }

    fn next_search(&mut self, site: &Site<'a>, planner: &Planner) -> u64 {
        planner.replan_every.as_ref().map_or(0, |seconds| self.deadline(Some(seconds), 0.0, &site.scope))
    }

    fn note_plan(&mut self, planner: &'a Planner, goal: usize, plan: &[Step]) {
        let actions = self.actions(planner);
        let names = plan.iter().map(|step| step.name(actions[step.action]));
        self.note(|| Fact::Plan(planner.goals[goal].name.clone(), names.collect()));
    }

    /// The present value of every `start(e)` that can be read while a candidate is the current goal.
    fn capture(
        &mut self,
        site: &Site<'a>,
        planner: &'a Planner,
        candidate: &Candidate<'a>,
    ) -> Vec<(*const Expr, Value)> {
        let written =
            |amount: &'a Option<Amount>| if let Some(Amount::Expr(text)) = amount { Some(text) } else { None };
        self.starts.clear();
        let goal = &planner.goals[candidate.goal];
        let considered = goal.consider.iter().map(|consideration| &consideration.of);
        for text in
            goal.when.iter().chain(&goal.needs).chain(written(&goal.weight)).chain(considered).chain([&goal.want])
        {
            self.capture_in(&self.behavior.expression(text), &candidate.scope);
        }
        for action in self.actions(planner) {
            for text in action.when.iter().chain(&action.needs).chain(written(&action.cost)) {
                self.capture_in(&self.behavior.expression(text), &site.scope);
            }
            for effect in &action.effects {
                if let Statement::Assign { value, .. } = &*self.behavior.statement(effect) {
                    self.capture_in(value, &site.scope);
                }
            }
        }
        std::mem::take(&mut self.starts)
    }

    fn capture_in(&mut self, expr: &Expr, scope: &Scope<'a>) {
        let operands: Vec<&Expr> = match &expr.kind {
            ExprKind::Call(name, args) if name.text == "start" => {
                let value = self.evaluate(&args[0], scope);
                return self.starts.push((expr, value));
            }
            ExprKind::Call(_, args) => args.iter().collect(),
            ExprKind::Not(a) | ExprKind::Negate(a) | ExprKind::Field(a, _) | ExprKind::Fold(_, _, a) => vec![a],
            ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) => vec![a, b],
            ExprKind::Select(a, b, c) => vec![a, b, c],
            _ => Vec::new(),
        };
        operands.into_iter().for_each(|operand| self.capture_in(operand, scope));
    }
}
