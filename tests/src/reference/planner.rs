//! One tick of a planner: carrying out the plan for the goal that wins.

use etho_compiler::ast::{Expr, Statement};
use etho_compiler::model::{Node, PlanAction, Planner};

use super::Fact;
use super::agent::{Site, Think};
use super::behavior::Section;
use super::element::Element;
use super::scope::Scope;
use crate::Status::{self, Failure, Running, Success};
use crate::Value;

/// The current goal.
#[derive(Clone)]
pub(super) struct CurrentGoal {
    pub goal: usize,
    /// With `each`, its element as it was last seen.
    pub element: Option<Element>,
    /// The values of `start(e)` when it became the current one.
    pub starts: Vec<(*const Expr, Value)>,
    /// The steps that are left. The first is the current one.
    pub plan: Vec<Step>,
    /// When the last search is as old as `replan_every`.
    pub replan: u64,
}

/// An action, by its position, and with `each` one element.
#[derive(Clone)]
pub(super) struct Step {
    pub action: usize,
    pub element: Option<Element>,
}

impl<'a> Think<'a, '_> {
    pub(super) fn tick_planner(&mut self, site: &Site<'a>, planner: &'a Planner) -> Status {
        self.agent.planned = true;
        for (position, action) in self.actions(planner).into_iter().enumerate() {
            action.each.iter().for_each(|each| drop(self.failed_elements(site, position, each)));
        }
        if self.step_is_running(site, planner) {
            self.review_step(site, planner);
        }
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

    /// The running step keeps its element, and is given up if its `when` is false.
    fn review_step(&mut self, site: &Site<'a>, planner: &'a Planner) {
        let step = self.current_goal(site).plan[0].clone();
        let action = self.actions(planner)[step.action];
        if let Some((each, element)) = action.each.as_ref().zip(step.element) {
            match element.follow(&self.whole_list(each)) {
                Some(found) => self.current_goal(site).plan[0].element = Some(found),
                None => self.reach(format_args!("a running step keeps an element that has left")),
            }
        }
        self.starts = self.current_goal(site).starts.clone();
        let scope = self.step(site, planner).expect("it runs").scope;
        if !self.is_locked(site.place) && !self.allows(&action.when, &scope) {
            self.reach(format_args!("a step loses its when"));
            self.abort_step(site, planner);
            self.current_goal(site).plan.clear();
        }
    }

    pub(super) fn abort_step(&mut self, site: &Site<'a>, planner: &'a Planner) {
        self.step(site, planner).iter().for_each(|step| self.abort(step));
    }

    /// Whether the current goal's `want` holds. It also makes that goal's `start`s the ones in force.
    pub(super) fn is_met(&mut self, site: &Site<'a>, planner: &'a Planner) -> bool {
        let CurrentGoal { goal, element, starts, .. } = self.current_goal(site).clone();
        self.starts = starts;
        let goal = &planner.goals[goal];
        self.holds(&goal.want, &self.scope_for(&site.scope, &goal.each, &element))
    }

    fn tick_step(&mut self, site: &Site<'a>, planner: &'a Planner) {
        let run = self.step(site, planner).expect("a goal that is not met has a plan");
        let status = self.tick(&run);
        let step = self.current_goal(site).plan[0].clone();
        let action = self.actions(planner)[step.action];
        self.note(|| Fact::Step(action.name.clone(), status));
        self.starts = self.current_goal(site).starts.clone();
        match status {
            Running => {}
            Success => {
                self.current_goal(site).plan.remove(0);
                for effect in &action.effects {
                    if self.behavior.keys[self.fact(effect, &run.scope)].section == Section::Var {
                        self.run(&self.behavior.statement(effect), &run.scope);
                    }
                }
            }
            Failure => {
                self.reach(format_args!("a step fails"));
                self.current_goal(site).plan.clear();
                let until = self.deadline(planner.retry_after.as_ref(), 1.0, &site.scope);
                self.note_failure(site, step.action, action.each.as_deref().zip(step.element), until);
            }
        }
    }

    pub(super) fn current_goal(&mut self, site: &Site<'a>) -> &mut CurrentGoal {
        self.progress(site).goal.as_mut().expect("there is a current goal")
    }

    fn step(&mut self, site: &Site<'a>, planner: &'a Planner) -> Option<Site<'a>> {
        let step = self.progress(site).goal.as_ref()?.plan.first()?.clone();
        let action = self.actions(planner)[step.action];
        let scope = self.scope_for(&site.scope, &action.each, &step.element);
        Some(Site { scope, ..self.child(site, step.action, action.run.as_ref().unwrap_or(&Node::Succeed)) })
    }

    pub(super) fn step_is_running(&mut self, site: &Site<'a>, planner: &'a Planner) -> bool {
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
}
