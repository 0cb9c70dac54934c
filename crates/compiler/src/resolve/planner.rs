//! Resolves a planner: its goals, and its actions with those of its sets.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::Resolver;
use super::measure::Reused;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_EFFECT, DUPLICATE_NAME, MISPLACED, OVER_LIMIT};
use crate::ir::{Binary, Effect, Expr, ExprKind, Goal, PlanAction, Planner, Role, Type};
use crate::read::SyntaxNode;
use crate::suggest::excerpt;
use crate::typing::{PlannerScope, role_name};
use crate::{ast, limits, model};

/// What one copy of an action with `each` counts for, besides its expressions.
const GROUND_ACTION_TERMS: u64 = 24;

/// An action as written, with the set that it comes from.
type Listed<'a> = (&'a model::PlanAction, SyntaxNode<'a>, Option<Reused<'a>>);

impl<'a> Resolver<'a> {
    pub(super) fn planner(&mut self, written: &'a model::Planner, at: SyntaxNode<'a>, id: u32) -> Planner {
        let scope = PlannerScope { id, first_local: self.typer.locals.len() as u32, starts: Vec::new() };
        let outer = self.typer.planner.replace(scope);
        let goals = self.enabled(&written.goals, at.field("goals"), |goal| goal.disabled);
        let goals = goals.into_iter().map(|(goal, at)| self.goal(goal, at)).collect();
        let listed = self.listed(written, at);
        let actions = self.plan_actions(listed);
        let retry_after = self.float_or(1.0, &written.retry_after, at.field("retry_after"));
        let margin = self.optional_float(&written.margin, at.field("margin"));
        let replan_every = self.optional_float(&written.replan_every, at.field("replan_every"));
        let starts = std::mem::replace(&mut self.typer.planner, outer).map(|scope| scope.starts).unwrap_or_default();
        let max_steps = written.max_steps.map_or(1024, |steps| steps.0);
        if max_steps > limits::MAX_STEPS {
            let message = format!("`max_steps` can be at most {}", limits::MAX_STEPS);
            let problem = Problem::new(&OVER_LIMIT, at.field("max_steps").span(), message);
            self.typer.report(problem);
        }
        let max_nodes = written.max_nodes.map_or(10_000, |nodes| nodes.0);
        Planner { goals, actions, starts, max_nodes, max_steps, retry_after, margin, replan_every }
    }

    fn optional_float(&mut self, written: &Option<model::Amount>, at: SyntaxNode) -> Option<Expr> {
        written.is_some().then(|| self.float_or(0.0, written, at))
    }

    fn goal(&mut self, written: &'a model::Goal, at: SyntaxNode<'a>) -> Goal {
        let outer = self.typer.scope.len();
        let each = written.each.as_ref().and_then(|text| self.each(text, at.field("each")));
        let filter = each.as_ref().and_then(|each| each.filter.as_ref());
        if let Some(filter) = filter.filter(|it| it.contains(&|kind| matches!(kind, ExprKind::Start { .. }))) {
            let problem = Problem::new(&MISPLACED, filter.span, "`start` has no meaning in the `where` of a goal");
            self.typer.report(problem.help("test this in the goal's `when`"));
        }
        // A goal has its element by the time that it becomes the current one, so `start` may read that.
        let first_local = self.set_first_local(self.typer.locals.len() as u32);
        let when = self.optional_condition(&written.when, at.field("when"));
        let needs = self.optional_condition(&written.needs, at.field("needs"));
        let weight = self.optional_float(&written.weight, at.field("weight"));
        let consider = self.considerations(&written.consider, at.field("consider"));
        let want = self.condition(&written.want, at.field("want"));
        self.set_first_local(first_local);
        self.typer.scope.truncate(outer);
        let want = self.predicted(want, "`want`");
        Goal { name: written.name.clone(), each, when, needs, weight, consider, want, span: at.span() }
    }

    /// Sets the first local that `start` may not read, and returns the one before.
    fn set_first_local(&mut self, local: u32) -> u32 {
        self.typer.planner.as_mut().map_or(0, |scope| std::mem::replace(&mut scope.first_local, local))
    }

    /// An expression that a search evaluates in every state.
    fn predicted(&mut self, value: Expr, what: &str) -> Expr {
        self.typer.steady(value.clone(), what);
        value
    }

    fn listed(&mut self, written: &'a model::Planner, at: SyntaxNode<'a>) -> Vec<Listed<'a>> {
        let (mut listed, mut seen) = (Vec::new(), HashSet::new());
        for (name, at) in written.sets.iter().zip(at.field("sets").items()) {
            let Some(set) = self.gathered.sets.get(name) else {
                self.not_declared(&self.gathered.sets, name, at.inner_span(), "action set", "action_sets");
                continue;
            };
            self.typer.used.insert(set.span());
            let reused = Reused::Set(name);
            if seen.insert(name) && !self.typer.detached && !self.failed.contains(&reused) {
                self.expanded.insert(reused);
                let actions = self.enabled(set.content, set.body, |action| action.disabled);
                listed.extend(actions.into_iter().map(|(action, at)| (action, at, Some(reused))));
            }
        }
        let actions = self.enabled(&written.actions, at.field("actions"), |action| action.disabled);
        listed.extend(actions.into_iter().map(|(action, at)| (action, at, None)));
        listed
    }

    /// They are sorted before they are resolved, so that the order in the file shows in no id.
    pub(super) fn plan_actions(&mut self, mut listed: Vec<Listed<'a>>) -> Vec<PlanAction> {
        let mut seen = HashMap::new();
        for (action, at, _) in &listed {
            let span = at.field("name").inner_span();
            if let Some(first) = seen.insert(&action.name, span) {
                let message = format!("two planner actions are named `{}`", excerpt(&action.name));
                let problem = Problem::new(&DUPLICATE_NAME, span, message).related(first, "the first");
                self.typer.report(problem.help("a plan is a list of names, so rename one of them"));
            }
        }
        listed.sort_by_key(|(action, ..)| (Reverse(action.rank.0), &action.name));
        let actions = listed.into_iter().map(|(action, at, set)| {
            let Some(set) = set else { return self.plan_action(action, at) };
            let known = self.typer.problems.len();
            let action = self.in_own_scope([], |this| this.plan_action(action, at));
            if self.typer.problems.len() > known {
                self.failed.insert(set);
            }
            action
        });
        actions.collect()
    }

    fn plan_action(&mut self, written: &'a model::PlanAction, at: SyntaxNode<'a>) -> PlanAction {
        let outer = self.typer.scope.len();
        let each = written.each.as_ref().and_then(|text| self.each(text, at.field("each")));
        // A search tests `where` on the facts that it predicts, so elements are followed without it.
        let filter = each.as_ref().and_then(|each| self.typer.locals[each.local as usize].filter.take());
        let when = self.optional_condition(&written.when, at.field("when")).map(|it| self.predicted(it, "`when`"));
        let needs = self.optional_condition(&written.needs, at.field("needs")).map(|it| self.predicted(it, "`needs`"));
        let cost = self.float_or(1.0, &written.cost, at.field("cost"));
        let reward = self.float_or(0.0, &written.reward, at.field("reward"));
        let priority = self.float_or(0.0, &written.priority, at.field("priority"));
        let effects = written.effects.iter().zip(at.field("effects").items());
        let both = |a, b| Expr::new(ExprKind::Binary(Binary::And, a, b), Type::Bool, at.span());
        let action = PlanAction {
            name: written.name.clone(),
            precondition: filter.iter().chain(&when).chain(&needs).cloned().reduce(both),
            each,
            when,
            effects: effects.filter_map(|(text, at)| self.effect(text, at)).collect(),
            cost: self.predicted(cost, "`cost`"),
            reward: self.predicted(reward, "`reward`"),
            priority: self.predicted(priority, "`priority`"),
            rank: written.rank.0,
            run: self.node(written.run.as_ref().unwrap_or(&model::Node::Succeed), at.field("run")),
            span: at.span(),
        };
        self.typer.scope.truncate(outer);
        self.count_ground_actions(&action);
        action
    }

    /// A pack has a copy of what a search evaluates for each place in the action's list.
    fn count_ground_actions(&mut self, action: &PlanAction) {
        let Some(each) = &action.each else { return };
        let capacity =
            self.typer.behavior.keys[self.typer.locals[each.local as usize].list as usize].capacity.unwrap_or(0);
        let mut terms = GROUND_ACTION_TERMS;
        action.expressions_in_search().for_each(|expr| expr.each_term(&mut |_| terms += 1));
        self.ground_terms += terms * u64::from(capacity);
        if self.ground_terms > limits::ARGUMENT_TERMS {
            let message = format!("planner actions with `each` expand to more than {} terms", limits::ARGUMENT_TERMS);
            let help = "an action is copied for each element that its list can hold, so make the list smaller";
            self.typer.report(Problem::new(&OVER_LIMIT, action.span, message).help(help));
            self.ground_terms = 0;
        }
    }

    fn effect(&mut self, text: &str, at: SyntaxNode) -> Option<Effect> {
        let statement = self.typer.parse(text, at, ast::statement)?;
        let statement = self.typer.with_field_as_key(statement);
        if matches!(statement, ast::Statement::Store { .. }) {
            let message = "an effect assigns a whole key or a field of a record key, not an element or an axis";
            let help = "keep each fact in a key of its own, or in a record: `stock.wood += 1`";
            return self.typer.fail(Problem::new(&BAD_EFFECT, at.inner_span(), message).help(help));
        }
        let ast::Statement::Assign { key: name, update, value } = statement else {
            let problem = Problem::new(&BAD_EFFECT, at.inner_span(), "an effect must be an assignment to a key");
            return self.typer.fail(problem.help("write `fact = true`; calls and events go in the action's `run`"));
        };
        let target = self.typer.target(&name).and_then(|(index, key)| {
            let what = match (key.role, key.ty) {
                (Role::Param | Role::Shared, _) => role_name(key.role).to_owned(),
                _ if key.capacity.is_some() => "a list".to_owned(),
                (_, Type::Text | Type::Moment) => self.typer.describe(key.ty),
                _ => return Some((index, key)),
            };
            let message = format!("`{}` is {what}, so it cannot be a planner's fact", key.name);
            let help = "a fact is an input or a var that is a bool, int, float, vec3, enum or entity";
            let problem = Problem::new(&BAD_EFFECT, self.typer.at(name.span), message);
            self.typer.fail(problem.related(key.span, "declared here").help(help))
        });
        let typed = self.typer.assigned(target.map(|(_, key)| key), update, &value)?;
        let span = self.typer.at(name.span.to(value.span));
        Some(Effect { key: target?.0, update, value: self.predicted(typed, "an effect"), span })
    }
}
