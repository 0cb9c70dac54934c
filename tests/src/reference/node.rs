//! Ticks and aborts nodes: the table of nodes in the language's manual, row by row.

use etho_compiler::ast::Statement;
use etho_compiler::model::{Amount, Node};

use super::agent::{Progress, Site, Think};
use super::arithmetic::{microseconds, seconds_between};
use super::behavior::Callee;
use super::disabled;
use super::scope::as_call;
use crate::Status::{self, Failure, Running, Success};
use crate::Verb;

impl<'a> Think<'a, '_> {
    pub(super) fn tick(&mut self, site: &Site<'a>) -> Status {
        let starting = !self.progress(site).running;
        let is_new = starting && !self.restore(site);
        let status = self.answer(site, starting, is_new);
        self.reach(format_args!("{} {status:?}", kind(site.node)));
        self.note(|| super::Fact::Answered(kind(site.node).to_string(), status));
        match status {
            Running => self.progress(site).running = true,
            Success | Failure => *self.progress(site) = Progress::default(),
        }
        status
    }

    /// A node that a `Resume` has paused is `starting`, but not `is_new`.
    fn answer(&mut self, site: &Site<'a>, starting: bool, is_new: bool) -> Status {
        let scope = &site.scope;
        match site.node {
            Node::Check(condition) if self.holds(condition, scope) => Success,
            Node::Check(_) | Node::Fail => Failure,
            Node::Succeed => Success,
            Node::Do(text) => self.tick_do(site, text, starting),
            Node::Disabled(_) => unreachable!("disabled parts are removed on loading"),
            Node::Idle => {
                self.commit();
                Running
            }
            Node::WaitUntil(condition) if self.holds(condition, scope) => Success,
            Node::WaitUntil(_) => {
                self.commit();
                Running
            }
            Node::Wait(seconds) => {
                self.commit();
                let over = self.time_is_up(site, seconds);
                self.agent.woken |= over && !starting;
                if over { Success } else { Running }
            }

            Node::Sequence(children) => self.tick_in_turn(site, children, Success),
            Node::Selector(children) => self.tick_in_turn(site, children, Failure),
            Node::ReactiveSequence(children) => self.tick_reactive(site, children, Success),
            Node::ReactiveSelector(children) => self.tick_reactive(site, children, Failure),
            Node::Parallel(children) => self.tick_quorum(site, children, children.len()),
            Node::Quorum { need, of } => {
                if is_new {
                    self.progress(site).count = self.count(need, scope);
                }
                let need = self.progress(site).count;
                self.tick_quorum(site, of, need)
            }
            Node::Race(children) => self.tick_race(site, children),
            Node::Random(choices) => self.tick_random(site, choices, is_new),
            Node::If { when, then, otherwise } => {
                if is_new {
                    self.progress(site).child = usize::from(!self.holds(when, scope));
                }
                match (self.progress(site).child, otherwise) {
                    (0, _) => self.tick_child(site, 0, then),
                    (_, Some(otherwise)) => self.tick_child(site, 1, otherwise),
                    (_, None) => Success,
                }
            }

            Node::Guard { run, .. } if self.is_locked(site.place) => {
                self.reach(format_args!("Guard is locked"));
                self.tick_child(site, 0, run)
            }
            Node::Guard { when, run } if self.holds(when, scope) => self.tick_child(site, 0, run),
            Node::Timeout { seconds, run } if !self.time_is_up(site, seconds) => self.tick_child(site, 0, run),
            Node::Guard { run, .. } | Node::Timeout { run, .. } => {
                self.abort_child(site, 0, run);
                Failure
            }
            Node::Named(_, run) | Node::Uninterruptible(run) => self.tick_child(site, 0, run),
            Node::Invert(run) => self.tick_ending(site, run, Failure, Success),
            Node::ForceSuccess(run) => self.tick_ending(site, run, Success, Success),
            Node::ForceFailure(run) => self.tick_ending(site, run, Failure, Failure),
            Node::Repeat { times, run } => self.tick_rounds(site, times.as_ref(), run, Success, is_new),
            Node::Retry { times, run } => self.tick_rounds(site, times.as_ref(), run, Failure, is_new),
            Node::Cooldown { key, seconds, run } => {
                if is_new && self.now < *self.cooling(site, key) {
                    self.reach(format_args!("Cooldown refuses, keyed: {}", key.is_some()));
                    return Failure;
                }
                let status = self.tick_child(site, 0, run);
                if status == Success || status == Failure && !starting {
                    *self.cooling(site, key) = self.deadline(Some(seconds), 0.0, scope);
                }
                status
            }
            Node::Once(run) => self.lasting(site).result.unwrap_or_else(|| {
                let status = self.tick_child(site, 0, run);
                self.lasting(site).result = (status != Running).then_some(status);
                status
            }),
            Node::Scope { enter, exit, run } => {
                if starting {
                    self.commit();
                    self.run_all(enter, scope);
                }
                let status = self.tick_child(site, 0, run);
                if status != Running {
                    self.run_all(exit, scope);
                }
                status
            }
            Node::Every { seconds, statements, run } => {
                if is_new {
                    self.progress(site).period = (microseconds(self.number(Some(seconds), 0.0, scope)), self.now);
                }
                let ((period, last), own_dt) = (self.progress(site).period, self.dt);
                if is_new || self.now >= last.saturating_add(period) {
                    self.progress(site).period = (period, self.now);
                    self.dt = if is_new { own_dt } else { seconds_between(last, self.now) };
                    self.run_all(statements, scope);
                    self.dt = own_dt;
                }
                self.tick_child(site, 0, run)
            }
            Node::Claim { .. } => self.tick_claim(site, starting),
            Node::Let { bind, run } => self.tick_let(site, bind, run, is_new),
            Node::ForEach { each, run } => self.tick_for_each(site, each, run, is_new),
            Node::Pick { .. } => self.tick_pick(site, is_new),
            Node::Resume(run) => self.tick_resume(site, run, starting),

            Node::Machine(machine) => self.tick_machine(site, machine, starting),
            Node::Utility(utility) => self.tick_utility(site, utility),
            Node::Planner(planner) => self.tick_planner(site, planner),
        }
    }

    /// Stops the node if it is running: inner nodes before outer ones, and later siblings before earlier ones.
    pub(super) fn abort(&mut self, site: &Site<'a>) {
        if !self.progress(site).running {
            return;
        }
        self.reach(format_args!("{} aborted", kind(site.node)));
        match site.node {
            Node::Check(_) | Node::Succeed | Node::Fail | Node::Idle | Node::Wait(_) | Node::WaitUntil(_) => {}
            Node::Disabled(_) => unreachable!("disabled parts are removed on loading"),
            Node::Do(text) => match self.tree_body(site, text) {
                Some(body) => self.abort(&body),
                None => drop(self.call(Verb::Abort, as_call(&self.behavior.statement(text)), &site.scope)),
            },
            Node::Sequence(children)
            | Node::Selector(children)
            | Node::ReactiveSequence(children)
            | Node::ReactiveSelector(children)
            | Node::Parallel(children)
            | Node::Race(children)
            | Node::Quorum { of: children, .. } => self.abort_children(site, children),
            Node::Random(choices) => {
                let drawn = self.progress(site).child;
                self.abort_child(site, drawn, &choices[drawn].run);
            }
            Node::If { then, otherwise, .. } => {
                self.abort_child(site, 0, then);
                otherwise.iter().for_each(|otherwise| self.abort_child(site, 1, otherwise));
            }
            Node::Guard { run, .. }
            | Node::Timeout { run, .. }
            | Node::Named(_, run)
            | Node::Invert(run)
            | Node::ForceSuccess(run)
            | Node::ForceFailure(run)
            | Node::Repeat { run, .. }
            | Node::Retry { run, .. }
            | Node::Once(run)
            | Node::Uninterruptible(run)
            | Node::Every { run, .. } => self.abort_child(site, 0, run),
            Node::Cooldown { key, seconds, run } => {
                self.abort_child(site, 0, run);
                *self.cooling(site, key) = self.deadline(Some(seconds), 0.0, &site.scope);
            }
            Node::Scope { exit, run, .. } => {
                self.abort_child(site, 0, run);
                self.run_all(exit, &site.scope);
            }
            Node::Claim { token, rest, run, .. } => {
                self.abort_child(site, 0, run);
                self.stop_using(site, token, rest.as_ref());
                let child = self.child(site, 0, run);
                self.forget(child.place, false);
            }
            Node::Let { run, .. } | Node::ForEach { run, .. } | Node::Pick { run, .. } => {
                let child = self.bound_child(site, run);
                self.abort(&child);
            }
            Node::Resume(run) => self.abort_resume(site, run),
            Node::Machine(_) => self.abort_machine(site),
            Node::Utility(utility) => self.abort_option(site, utility, true),
            Node::Planner(planner) => self.abort_step(site, planner),
        }
        *self.progress(site) = Progress::default();
    }

    pub(super) fn tick_child(&mut self, parent: &Site<'a>, position: usize, node: &'a Node) -> Status {
        let child = self.child(parent, position, node);
        self.tick(&child)
    }

    pub(super) fn abort_child(&mut self, parent: &Site<'a>, position: usize, node: &'a Node) {
        let child = self.child(parent, position, node);
        self.abort(&child);
    }

    fn tick_do(&mut self, site: &Site<'a>, text: &str, starting: bool) -> Status {
        if let Some(body) = self.tree_body(site, text) {
            return self.tick(&body);
        }
        let statement = self.behavior.statement(text);
        if self.callee(&statement) != Some(Callee::Action) {
            self.run(&statement, &site.scope);
            return Success;
        }
        self.commit();
        let status = self.call(if starting { Verb::Start } else { Verb::Update }, as_call(&statement), &site.scope);
        self.agent.woken |= status != Running && !starting;
        status
    }

    pub(super) fn callee(&self, statement: &Statement) -> Option<Callee> {
        let Statement::Call(call) = statement else { return None };
        Some(self.behavior.signatures.get(&call.name.text)?.0)
    }

    /// If this `Do` calls a tree, the site of the tree's body.
    fn tree_body(&mut self, site: &Site<'a>, text: &str) -> Option<Site<'a>> {
        let statement = self.behavior.statement(text);
        if self.callee(&statement) != Some(Callee::Tree) {
            return None;
        }
        let name = &as_call(&statement).name.text;
        let scope = site.scope.calling(&self.behavior.signatures[name].1, &statement);
        Some(Site { scope, ..self.child(site, 0, &self.behavior.trees[name]) })
    }

    /// Sets the node's deadline if it has none yet, and tells whether that has come.
    fn time_is_up(&mut self, site: &Site<'a>, seconds: &Amount) -> bool {
        let deadline = self.progress(site).deadline.unwrap_or_else(|| self.deadline(Some(seconds), 0.0, &site.scope));
        self.progress(site).deadline = Some(deadline);
        self.now >= deadline
    }

    fn tick_ending(&mut self, site: &Site<'a>, run: &'a Node, for_success: Status, for_failure: Status) -> Status {
        match self.tick_child(site, 0, run) {
            Success => for_success,
            Failure => for_failure,
            Running => Running,
        }
    }

    /// `Repeat` and `Retry`, which go round again while the child ends with `again`.
    fn tick_rounds(
        &mut self,
        site: &Site<'a>,
        times: Option<&Amount>,
        run: &'a Node,
        again: Status,
        starting: bool,
    ) -> Status {
        if starting {
            self.progress(site).count = times.map_or(usize::MAX, |times| self.count(times, &site.scope));
        }
        if self.progress(site).count > 0 {
            match self.tick_child(site, 0, run) {
                status if status == again => self.progress(site).count -= 1,
                status => return status,
            }
        }
        if self.progress(site).count == 0 { again } else { Running }
    }

    /// The deadline of a `Cooldown`.
    fn cooling(&mut self, site: &Site<'a>, key: &'a Option<String>) -> &mut u64 {
        match key {
            Some(key) => self.agent.cooldowns.entry(key).or_default(),
            None => self.lasting(site).cooling.entry(0).or_default(),
        }
    }
}

/// Shows as the name of a node's or a curve's variant.
pub(super) fn kind(variant: &impl std::fmt::Debug) -> impl std::fmt::Display {
    std::fmt::from_fn(move |f| {
        // Writing stops with an error at the first bracket, so that the children are not formatted.
        struct Head(String);
        impl std::fmt::Write for Head {
            fn write_str(&mut self, text: &str) -> std::fmt::Result {
                if self.0.is_empty() { self.0.write_str(text) } else { Err(std::fmt::Error) }
            }
        }
        let mut head = Head(String::new());
        let _ = std::fmt::write(&mut head, format_args!("{variant:?}"));
        f.write_str(&head.0)
    })
}

/// Rewrites a node to one without disabled parts.
pub(super) fn remove_disabled(written: &mut Node) {
    use Node::*;
    match written {
        Disabled(_) => *written = Succeed,
        Check(_) | Do(_) | Wait(_) | WaitUntil(_) | Succeed | Fail | Idle => {}
        Sequence(of)
        | Selector(of)
        | ReactiveSequence(of)
        | ReactiveSelector(of)
        | Parallel(of)
        | Race(of)
        | Quorum { of, .. } => {
            of.retain(|child| !matches!(child, Disabled(_)));
            of.iter_mut().for_each(remove_disabled);
        }
        Random(choices) => {
            choices.retain(|choice| !matches!(choice.run, Disabled(_)));
            choices.iter_mut().for_each(|choice| remove_disabled(&mut choice.run));
        }
        If { then, otherwise, .. } => std::iter::once(then).chain(otherwise).for_each(|branch| remove_disabled(branch)),
        Invert(run) | ForceSuccess(run) | ForceFailure(run) | Once(run) | Named(_, run) => remove_disabled(run),
        Guard { run, .. } | Repeat { run, .. } | Retry { run, .. } | Timeout { run, .. } => remove_disabled(run),
        Cooldown { run, .. } | Scope { run, .. } | Every { run, .. } | Claim { run, .. } => remove_disabled(run),
        Resume(run) | Uninterruptible(run) | Let { run, .. } | ForEach { run, .. } => remove_disabled(run),
        Pick { consider, run, .. } => {
            disabled::considerations(consider);
            remove_disabled(run);
        }
        Machine(machine) => {
            machine.transitions.retain(|transition| !transition.disabled);
            machine.states.iter_mut().for_each(disabled::state);
        }
        Utility(utility) => {
            utility.options.retain(|option| !option.disabled);
            for option in &mut utility.options {
                disabled::considerations(&mut option.consider);
                remove_disabled(&mut option.run);
            }
        }
        Planner(planner) => {
            planner.goals.retain(|goal| !goal.disabled);
            planner.goals.iter_mut().for_each(|goal| disabled::considerations(&mut goal.consider));
            disabled::actions(&mut planner.actions);
        }
    }
}
