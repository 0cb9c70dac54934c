//! One tick of a planner: choosing a goal, and carrying out its plan.

use etho_compiler::model::{Amount, Node, PlanAction, Planner};
use etho_compiler::syntax::{Expr, ExprKind, Statement};

use super::Fact;
use super::agent::{Site, Think};
use super::behavior::Section;
use super::scope::Scope;
use crate::Status::{self, Failure, Running, Success};
use crate::Value;

/// The current goal.
#[derive(Clone)]
pub(super) struct CurrentGoal {
    goal: usize,
    /// The values of `start(e)` when it became the current one.
    starts: Vec<(*const Expr, Value)>,
    /// The steps that are left, as positions among the actions. The first is the current one.
    plan: Vec<usize>,
}

impl<'a> Think<'a, '_> {
    pub(super) fn tick_planner(&mut self, site: &Site<'a>, planner: &'a Planner) -> Status {
        self.agent.planned = true;
        if self.is_locked(site.place) {
            self.reach(format_args!("Planner is locked"));
        } else if let Some(ending) = self.choose_goal(site, planner) {
            self.abort_step(site, planner);
            return ending;
        }
        if self.step_is_running(site, planner) || !self.is_met(site, planner) {
            self.tick_step(site, planner);
        }
        let is_locked = self.agent.memory[site.place].children.values().any(|step| self.is_locked(*step));
        if !is_locked && self.is_met(site, planner) {
            self.abort_step(site, planner);
            return Success;
        }
        Running
    }

    pub(super) fn abort_step(&mut self, site: &Site<'a>, planner: &'a Planner) {
        self.step(site, planner).iter().for_each(|step| self.abort(step));
    }

    /// Makes the winning goal the current one. If none wins, tells how the node ends.
    fn choose_goal(&mut self, site: &Site<'a>, planner: &'a Planner) -> Option<Status> {
        let current = self.progress(site).goal.clone();
        let (mut any_met, mut any_unmet) = (false, false);
        for (position, goal) in planner.goals.iter().enumerate() {
            if !self.allows(&goal.when, &site.scope) {
                self.note(|| Fact::GoalRefused(goal.name.clone()));
                continue;
            }
            if let Some(current) = current.as_ref().filter(|current| current.goal == position) {
                if self.step_is_running(site, planner) || self.is_met(site, planner) {
                    return None;
                }
                if self.still_leads(&current.plan, &goal.want, planner, &site.scope) {
                    self.reach(format_args!("a plan is kept"));
                    return None;
                }
                self.reach(format_args!("a goal is searched for again"));
                self.note(|| Fact::PlanBroken(goal.name.clone()));
            } else {
                self.starts = self.capture(planner, &site.scope);
                if self.holds(&goal.want, &site.scope) {
                    any_met = true;
                    continue;
                }
            }
            self.note_search(site, planner, position);
            if let Some(plan) = self.find_plan(site, planner, &goal.want) {
                let actions = self.actions(planner);
                self.note(|| Fact::Plan(goal.name.clone(), plan.iter().map(|&at| actions[at].name.clone()).collect()));
                if self.step_is_running(site, planner) {
                    self.reach(format_args!("another goal takes over"));
                }
                let current_goal = CurrentGoal { goal: position, starts: self.starts.clone(), plan };
                self.abort_step(site, planner);
                self.commit();
                self.progress(site).goal = Some(current_goal);
                return None;
            }
            any_unmet = true;
        }
        Some(if any_met && !any_unmet { Success } else { Failure })
    }

    /// Whether the current goal's `want` holds. It also makes that goal's `start`s the ones in force.
    fn is_met(&mut self, site: &Site<'a>, planner: &'a Planner) -> bool {
        let current_goal = self.current_goal(site).clone();
        self.starts = current_goal.starts;
        self.holds(&planner.goals[current_goal.goal].want, &site.scope)
    }

    fn still_leads(&mut self, plan: &[usize], want: &str, planner: &'a Planner, scope: &Scope<'a>) -> bool {
        let (actions, present) = (self.actions(planner), self.agent.blackboard.clone());
        let leads = plan.iter().all(|step| {
            let possible = self.allows(&actions[*step].needs, scope);
            self.predict(actions[*step], scope);
            possible
        }) && self.holds(want, scope);
        self.agent.blackboard = present;
        leads
    }

    fn tick_step(&mut self, site: &Site<'a>, planner: &'a Planner) {
        let step = self.step(site, planner).expect("a goal that is not met has a plan");
        let status = self.tick(&step);
        let position = self.current_goal(site).plan[0];
        let name = &self.actions(planner)[position].name;
        self.note(|| Fact::Step(name.clone(), status));
        match status {
            Running => {}
            Success => {
                self.current_goal(site).plan.remove(0);
                self.starts = self.current_goal(site).starts.clone();
                for effect in &self.actions(planner)[position].effects {
                    if self.behavior.keys[self.fact(effect, &site.scope)].section == Section::Var {
                        self.run(&self.behavior.statement(effect), &site.scope);
                    }
                }
            }
            Failure => {
                self.reach(format_args!("a step fails"));
                self.current_goal(site).plan.clear();
                let until = self.deadline(planner.retry_after.as_ref(), 1.0, &site.scope);
                self.lasting(site).failed.insert(position, until);
            }
        }
    }

    fn current_goal(&mut self, site: &Site<'a>) -> &mut CurrentGoal {
        self.progress(site).goal.as_mut().expect("there is a current goal")
    }

    fn step(&mut self, site: &Site<'a>, planner: &'a Planner) -> Option<Site<'a>> {
        let position = *self.progress(site).goal.as_ref()?.plan.first()?;
        Some(self.child(site, position, self.actions(planner)[position].run.as_ref().unwrap_or(&Node::Succeed)))
    }

    fn step_is_running(&mut self, site: &Site<'a>, planner: &'a Planner) -> bool {
        self.step(site, planner).is_some_and(|step| self.progress(&step).running)
    }

    pub(super) fn actions(&self, planner: &'a Planner) -> Vec<&'a PlanAction> {
        planner.sets.iter().flat_map(|set| &self.behavior.source.action_sets[set]).chain(&planner.actions).collect()
    }

    /// The key that an effect assigns.
    pub(super) fn fact(&self, effect: &str, scope: &Scope<'a>) -> usize {
        let Statement::Assign { key, .. } = &*self.behavior.statement(effect) else {
            panic!("`{effect}` assigns nothing")
        };
        self.assigned(&key.text, scope)
    }

    /// Applies all of an action's effects to the blackboard, which the caller puts back afterwards.
    pub(super) fn predict(&mut self, action: &PlanAction, scope: &Scope<'a>) {
        let facts = self.facts.take();
        self.run_all(&action.effects, scope);
        self.facts = facts;
    }

    /// The present value of every `start(e)` in the planner.
    fn capture(&mut self, planner: &'a Planner, scope: &Scope<'a>) -> Vec<(*const Expr, Value)> {
        self.starts.clear();
        for goal in &planner.goals {
            self.capture_in(&self.behavior.expression(&goal.want), scope);
        }
        for action in self.actions(planner) {
            let cost = if let Some(Amount::Expr(cost)) = &action.cost { Some(cost) } else { None };
            for text in action.needs.iter().chain(cost) {
                self.capture_in(&self.behavior.expression(text), scope);
            }
            for effect in &action.effects {
                if let Statement::Assign { value, .. } = &*self.behavior.statement(effect) {
                    self.capture_in(value, scope);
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
