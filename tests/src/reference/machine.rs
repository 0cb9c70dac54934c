//! Runs machines: the four steps of a tick, over the algorithm in appendix D of W3C SCXML 1.0.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use etho_compiler::model::{Ending, Machine, Transition};

use super::Fact;
use super::agent::{Event, MemoryIndex, Site, Think};
use super::chart::{Chart, Histories, Id, ROOT, States};
use super::scope::{Kind, Meaning, Scope};
use crate::{Fault, Status, Value};

const MOST_STEPS: usize = 1000;
const MOST_RAISED: usize = 1000;

/// The state of a running machine.
#[derive(Clone)]
pub(super) struct Configuration<'a> {
    chart: Rc<Chart<'a>>,
    /// The machine itself is among them.
    active: States,
    histories: Histories,
    /// When each `after` is up, by its state and the position of its transition.
    afters: BTreeMap<(Id, usize), u64>,
    /// The same for the states that it is about to enter again, after a pause.
    kept_afters: BTreeMap<(Id, usize), u64>,
    /// How each active state's `run` last answered.
    outcomes: BTreeMap<Id, Status>,
    raised: VecDeque<Event>,
    overflowed: bool,
    result: Option<Status>,
}

impl Configuration<'_> {
    pub fn deadlines(&self) -> impl Iterator<Item = u64> {
        self.afters.values().copied()
    }

    pub fn postpone(&mut self, pause: u64) {
        self.afters.values_mut().for_each(|deadline| *deadline = deadline.saturating_add(pause));
    }

    pub fn atomic_states(&self) -> impl Iterator<Item = String> {
        self.active.iter().filter(|id| self.chart.is_atomic(**id)).map(|id| self.chart.state(*id).name.clone())
    }
}

/// A transition that is enabled.
struct Selected<'a> {
    source: Id,
    transition: &'a Transition,
    domain: Option<Id>,
}

impl<'a> Think<'a, '_> {
    pub(super) fn tick_machine(&mut self, outer: &Site<'a>, machine: &'a Machine, starting: bool) -> Status {
        let site = &inside(outer);
        if starting {
            self.commit();
            self.start_machine(site, machine);
            self.settle(site);
        }
        if !(starting && outer.scope.machine.is_some()) {
            for event in self.delivered.clone() {
                if self.machine(site).result.is_none() {
                    let selected = self.select(site, Some(&event));
                    self.take(site, &selected, Some(&event));
                    self.settle(site);
                }
            }
        } else if !self.delivered.is_empty() {
            self.reach(format_args!("an inner machine starts after the events"));
        }
        if self.machine(site).result.is_none() {
            let mut selected = Vec::new();
            self.poll(site, ROOT, &mut selected);
            self.take(site, &selected, None);
            self.settle(site);
        }
        if let Some(result) = self.machine(site).result {
            self.abort_machine(site);
            return result;
        }
        for id in self.machine(site).active.clone().into_iter().skip(1) {
            if let Some(run) = &self.chart(site).state(id).run {
                let outcome = self.tick_child(site, id, run);
                self.machine(site).outcomes.insert(id, outcome);
            }
        }
        Status::Running
    }

    pub(super) fn abort_machine(&mut self, outer: &Site<'a>) {
        let site = &inside(outer);
        for id in self.machine(site).active.clone().into_iter().skip(1).rev() {
            self.exit(site, id);
        }
    }

    pub(super) fn raise(&mut self, event: Event, machine: MemoryIndex) {
        self.note(|| Fact::Raised(event.name.clone()));
        let machine = self.agent.memory[machine].progress.machine.as_mut().expect("it is running");
        machine.overflowed |= machine.raised.len() == MOST_RAISED;
        machine.raised.push_back(event);
    }

    pub(super) fn is_in(&self, state: &str, machine: MemoryIndex) -> bool {
        let machine = self.agent.memory[machine].progress.machine.as_ref().expect("it is running");
        machine.active.contains(&machine.chart.named(state))
    }

    fn machine(&mut self, site: &Site<'a>) -> &mut Configuration<'a> {
        self.progress(site).machine.as_mut().expect("it is running")
    }

    fn chart(&mut self, site: &Site<'a>) -> Rc<Chart<'a>> {
        self.machine(site).chart.clone()
    }

    fn start_machine(&mut self, site: &Site<'a>, machine: &'a Machine) {
        let chart = Rc::new(Chart::new(machine));
        // A machine that a `Resume` has paused enters the states that it left.
        let (mut entries, histories, kept_afters) = self
            .progress(site)
            .machine
            .take()
            .map(|paused| (paused.active, paused.histories, paused.afters))
            .unwrap_or_default();
        if !entries.remove(&ROOT) {
            chart.add_entries(&chart.initial(ROOT), ROOT, &Histories::new(), &mut entries);
        }
        self.progress(site).machine = Some(Configuration {
            chart,
            active: States::from([ROOT]),
            histories,
            kept_afters,
            afters: BTreeMap::new(),
            outcomes: BTreeMap::new(),
            raised: VecDeque::new(),
            overflowed: false,
            result: None,
        });
        self.set_afters(site, ROOT);
        entries.into_iter().for_each(|id| self.enter(site, id));
        self.machine(site).kept_afters.clear();
    }

    /// Takes immediate transitions and raised events until none is left.
    fn settle(&mut self, site: &Site<'a>) {
        for steps in 0.. {
            if self.machine(site).result.is_some() {
                return;
            }
            if std::mem::take(&mut self.machine(site).overflowed) {
                return self.give_up(site, Fault::Raised);
            }
            let immediate = self.select(site, None);
            if immediate.is_empty() && self.machine(site).raised.is_empty() {
                return;
            }
            if steps == MOST_STEPS {
                return self.give_up(site, Fault::Settling);
            }
            if immediate.is_empty() {
                let event = self.machine(site).raised.pop_front();
                let selected = self.select(site, event.as_ref());
                self.take(site, &selected, event.as_ref());
            } else {
                self.take(site, &immediate, None);
            }
        }
    }

    fn give_up(&mut self, site: &Site<'a>, fault: Fault) {
        self.machine(site).raised.clear();
        self.agent.faults.push(fault);
    }

    /// `selectTransitions` for an event, or `selectEventlessTransitions` for none.
    fn select(&mut self, site: &Site<'a>, event: Option<&Event>) -> Vec<Selected<'a>> {
        let mut enabled = BTreeMap::new();
        self.search(site, ROOT, event, &mut enabled);

        // `removeConflictingTransitions`
        let chart = self.chart(site);
        let mut kept: Vec<Selected<'a>> = Vec::new();
        for new in enabled.into_values() {
            let conflicts = |old: &Selected<'a>| overlap(&chart, old, &new);
            if kept.iter().any(conflicts) {
                self.reach(format_args!("transitions conflict"));
            }
            if kept.iter().filter(|old| conflicts(old)).all(|old| chart.is_below(new.source, old.source)) {
                kept.retain(|old| !conflicts(old));
                kept.push(new);
            }
        }
        kept
    }

    /// Appendix D walks up from each atomic state. This finds the same transitions, and evaluates each `when` once.
    /// It files each under the first atomic state that would have found it, and returns the first that found none.
    fn search(
        &mut self,
        site: &Site<'a>,
        id: Id,
        event: Option<&Event>,
        enabled: &mut BTreeMap<Id, Selected<'a>>,
    ) -> Option<Id> {
        let chart = self.chart(site);
        let mut unserved = chart.is_atomic(id).then_some(id);
        for child in &chart.states[id].children {
            if self.machine(site).active.contains(child) {
                unserved = unserved.or(self.search(site, *child, event, enabled));
            }
        }
        let seeker = unserved?;
        for transition in chart.states[id].transitions {
            let listens = match event {
                Some(event) => transition.on.0.iter().any(|pattern| matches(pattern, &event.name)),
                None => transition.immediate,
            };
            if listens && self.is_open(site, id, transition, event) {
                enabled.insert(seeker, self.selected(site, id, transition));
                return None;
            }
        }
        unserved
    }

    fn poll(&mut self, site: &Site<'a>, id: Id, selected: &mut Vec<Selected<'a>>) {
        let chart = self.chart(site);
        let polled = chart.states[id].transitions.iter().enumerate().find(|(position, transition)| {
            let after = self.machine(site).afters.get(&(id, *position)).copied();
            transition.on.0.is_empty()
                && !transition.immediate
                && after.is_none_or(|after| self.now >= after)
                && self.is_open(site, id, transition, None)
        });
        if let Some((_, transition)) = polled {
            let active = &self.machine(site).active;
            if !chart.all_named(&transition.to).iter().all(|to| active.contains(to) && chart.is_below(*to, id)) {
                let new = self.selected(site, id, transition);
                match selected.iter().any(|old| overlap(&chart, old, &new)) {
                    true => self.reach(format_args!("polled transitions conflict")),
                    false => selected.push(new),
                }
                return;
            }
            self.reach(format_args!("a polled transition holds"));
        }
        for child in &chart.states[id].children {
            if self.machine(site).active.contains(child) {
                self.poll(site, *child, selected);
            }
        }
    }

    fn is_open(&mut self, site: &Site<'a>, source: Id, transition: &Transition, event: Option<&Event>) -> bool {
        let outcome = self.machine(site).outcomes.get(&source).copied();
        let mut scope = self.hearing(site, event);
        scope.outcome = outcome;
        self.allows(&transition.when, &scope)
    }

    /// The machine's scope, in which `event` is this one.
    fn hearing(&self, site: &Site<'a>, event: Option<&Event>) -> Scope<'a> {
        match event.and_then(|event| Some((event, self.behavior.events.get(&event.name)?))) {
            Some((event, signature)) => {
                let payload = Value::Many(event.payload.as_slice().into());
                site.scope.with("event", Meaning::Value(payload, Kind::Record(&signature.params)))
            }
            None => site.scope.clone(),
        }
    }

    fn selected(&mut self, site: &Site<'a>, source: Id, transition: &'a Transition) -> Selected<'a> {
        let machine = self.machine(site);
        Selected { source, transition, domain: machine.chart.domain(source, transition, &machine.histories) }
    }

    /// `microstep`.
    fn take(&mut self, site: &Site<'a>, selected: &[Selected<'a>], event: Option<&Event>) {
        if selected.is_empty() {
            return;
        }
        self.reach_transitions(site, selected, event);
        for Selected { source, transition, .. } in selected.iter().filter(|one| one.source != ROOT) {
            let from = &self.chart(site).state(*source).name;
            self.note(|| Fact::Taken(from.clone(), transition.to.0.clone()));
        }
        let Configuration { chart, active, histories, .. } = self.machine(site);
        let left = |id: &Id| selected.iter().filter_map(|one| one.domain).any(|domain| chart.is_below(*id, domain));
        let exits: States = active.iter().copied().filter(left).collect();
        for history in exits.iter().flat_map(|id| &chart.states[*id].histories) {
            histories.insert(*history, chart.remembered(*history, active));
        }
        let mut entries = States::new();
        for Selected { transition, domain, .. } in selected {
            chart.add_entries(&chart.all_named(&transition.to), domain.unwrap_or(ROOT), histories, &mut entries);
        }

        exits.into_iter().rev().for_each(|id| self.exit(site, id));
        let scope = self.hearing(site, event);
        selected.iter().for_each(|one| self.run_all(&one.transition.statements, &scope));
        entries.into_iter().for_each(|id| self.enter(site, id));
    }

    fn exit(&mut self, site: &Site<'a>, id: Id) {
        let state = self.chart(site).state(id);
        let run = state.run.as_ref().map(|run| self.child(site, id, run));
        run.iter().for_each(|run| self.abort(run));
        run.iter().for_each(|run| self.forget(run.place, false));
        self.run_all(&state.exit, &site.scope);
        self.note(|| Fact::Exited(state.name.clone()));
        let machine = self.machine(site);
        machine.active.remove(&id);
        machine.outcomes.remove(&id);
        machine.afters.retain(|(state, _), _| *state != id);
    }

    fn enter(&mut self, site: &Site<'a>, id: Id) {
        let chart = self.chart(site);
        let state = chart.state(id);
        assert!(self.machine(site).active.insert(id), "`{}` is entered while it is active", state.name);
        self.note(|| Fact::Entered(state.name.clone()));
        self.run_all(&state.enter, &site.scope);
        self.set_afters(site, id);

        let (Some(ending), Some(parent)) = (state.ending, chart.states[id].parent) else { return };
        let Some(grandparent) = chart.states[parent].parent else {
            self.machine(site).result = Some(if ending == Ending::Success { Status::Success } else { Status::Failure });
            return;
        };
        let done = |id: Id| Event { name: format!("done.state.{}", chart.state(id).name), payload: Vec::new() };
        self.raise(done(parent), site.place);
        if chart.is_parallel(grandparent) && chart.is_done(grandparent, &self.machine(site).active) {
            self.reach(format_args!("a parallel state is done"));
            self.raise(done(grandparent), site.place);
        }
    }

    fn set_afters(&mut self, site: &Site<'a>, id: Id) {
        for (position, transition) in self.chart(site).states[id].transitions.iter().enumerate() {
            if transition.after.is_some() {
                let kept = self.machine(site).kept_afters.remove(&(id, position));
                let deadline = kept.unwrap_or_else(|| self.deadline(transition.after.as_ref(), 0.0, &site.scope));
                self.machine(site).afters.insert((id, position), deadline);
            }
        }
    }

    fn reach_transitions(&mut self, site: &Site<'a>, selected: &[Selected<'a>], event: Option<&Event>) {
        if self.reached.is_none() {
            return;
        }
        let chart = self.chart(site);
        for Selected { source, transition, domain } in selected {
            let traits = [
                (event.is_some_and(|event| !event.name.starts_with("done.")), "on an event"),
                (event.is_some_and(|event| event.name.starts_with("done.")), "on done.state"),
                (transition.immediate, "immediate"),
                (transition.after.is_some(), "after"),
                (transition.to.0.is_empty(), "without a target"),
                (transition.to.0.len() > 1, "to several targets"),
                (chart.all_named(&transition.to) == [*source], "to its own state"),
                (*source != ROOT && *domain == Some(*source), "internal"),
                (*source == ROOT, "from any state"),
                (selected.len() > 1, "together with another"),
            ];
            for (_, name) in traits.into_iter().filter(|(has, _)| *has) {
                self.reach(format_args!("transition {name}"));
            }
            for target in chart.all_named(&transition.to) {
                if let Some(depth) = chart.state(target).history {
                    let remembers = self.machine(site).histories.contains_key(&target);
                    self.reach(format_args!("history {depth:?}, remembers: {remembers}"));
                }
            }
        }
    }
}

/// The machine's site, with the scope of what is written inside it.
fn inside<'a>(site: &Site<'a>) -> Site<'a> {
    let mut site = site.clone();
    site.scope.machine = Some(site.place);
    site
}

/// Whether two transitions leave a state in common. A domain always has an active state below it.
fn overlap(chart: &Chart<'_>, a: &Selected<'_>, b: &Selected<'_>) -> bool {
    a.domain.zip(b.domain).is_some_and(|(a, b)| a == b || chart.is_below(a, b) || chart.is_below(b, a))
}

/// Whether an `on` matches an event: whole words of its name, from the front.
fn matches(pattern: &str, event: &str) -> bool {
    let prefix = pattern.trim_end_matches(".*").trim_end_matches('.');
    pattern == "*" || event.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
