//! States and transitions as SCXML elements.

use std::collections::HashSet;

use etho_compiler::ir::{Expr, ExprKind, Machine, Node, NodeKind, Span, State, StateKind, Transition, Trigger};

use super::{Exporter, xml_id};
use crate::scxml::ACTION;
use etho_xml::Element;

/// The `type` of an `<invoke>` that stands for any `run` but a single action.
const NODE: &str = "urn:etho:node";

impl Exporter<'_> {
    /// Names that are ids already are kept, whatever the others turn into.
    pub(super) fn name_states(&mut self) {
        let states = &self.machine.states;
        let mut taken: HashSet<String> = states.iter().map(|state| state.name.clone()).collect();
        for (index, state) in states.iter().enumerate() {
            let stem = xml_id(if index == 0 { "machine" } else { &state.name });
            let mut spellings = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
            let id = if stem == state.name {
                stem.clone()
            } else {
                spellings.find(|id| taken.insert(id.clone())).unwrap_or_default()
            };
            let id = if index == 0 { id } else { self.renamed(state.span, &state.name, id) };
            self.ids.push(id);
        }
    }

    pub(super) fn top_level_final(&self) -> Option<Span> {
        let mut top = self.machine.states.iter().filter(|state| state.parent == Some(0));
        top.find(|state| matches!(state.kind, StateKind::Final { .. })).map(|state| state.span)
    }

    /// `<scxml>` can hold no transition or history, so a machine that has one gets a state around all but its finals.
    pub(super) fn top_level(&mut self, root: Element) -> Element {
        let states = &self.machine.states;
        let (machine, kind) = (&states[0], |index: &u32| states[*index as usize].kind);
        let mut root = root.with("initial", self.id_list(&machine.initial));
        let has_history = machine.children.iter().any(|child| kind(child) == StateKind::History);
        if machine.transitions.is_empty() && !has_history {
            root.children.extend(machine.children.iter().map(|&child| self.state(child)));
            return root;
        }
        let is_final = |index: &u32| matches!(kind(index), StateKind::Final { .. });
        let (finals, inner): (Vec<u32>, Vec<u32>) = machine.children.iter().partition(|child| is_final(child));
        let mut around = Element::new("state").with("id", &self.ids[0]);
        self.contents(0, &inner, &mut around);
        root.children.push(around);
        root.children.extend(finals.into_iter().map(|child| self.state(child)));
        root
    }

    fn state(&mut self, index: u32) -> Element {
        let state = &self.machine.states[index as usize];
        let named = |element| Element::new(element).with("id", &self.ids[index as usize]);
        let mut tag = match state.kind {
            StateKind::Atomic => named("state"),
            StateKind::Compound => named("state").with("initial", self.id_list(&state.initial)),
            StateKind::Parallel => named("parallel"),
            StateKind::Final { success } => named("final").with("etho:result", if success { "" } else { "Failure" }),
            StateKind::History => {
                let mut history = named("history").with("type", if state.is_deep { "deep" } else { "shallow" });
                history.children.push(Element::new("transition").with("target", self.id_list(&state.initial)));
                return history;
            }
        };
        self.contents(index, &state.children, &mut tag);
        tag
    }

    fn contents(&mut self, index: u32, children: &[u32], tag: &mut Element) {
        let state = &self.machine.states[index as usize];
        let (mut enter, mut exit) = (self.block(&state.enter), self.block(&state.exit));
        let mut transitions = Vec::new();
        // While an earlier polled transition holds, the later ones are not looked at.
        let mut none_holds = Vec::new();
        let mut none_enabled = Vec::new();
        for (position, transition) in state.transitions.iter().enumerate() {
            let mut conditions = Vec::from_iter(transition.when.as_ref().map(|when| self.conjunct(when)));
            let event = match &transition.trigger {
                Trigger::Event { patterns, .. } => patterns
                    .iter()
                    .map(|pattern| self.descriptor(pattern, transition.span))
                    .collect::<Vec<_>>()
                    .join(" "),
                Trigger::Immediate => String::new(),
                Trigger::Polled { after } => {
                    let inside = self.already_there(index, transition);
                    let mut timer = after.as_ref().map(|_| format!("after.{index}.{position}"));
                    if let (Some(after), Some(timer)) = (after, &timer) {
                        enter.push(self.delayed_send(timer, after));
                        exit.push(Element::new("cancel").with("sendid", timer));
                    }
                    // The conditions may come true only after the event, so a flag remembers that.
                    let has_conditions = !conditions.is_empty() || !none_holds.is_empty() || inside.is_some();
                    if let Some(timer) = timer.take_if(|_| has_conditions) {
                        let flag = self.timer_flag(&timer);
                        let assign = |value| Element::new("assign").with("location", &flag).with("expr", value);
                        exit.push(assign("false"));
                        let mut remember = Element::new("transition").with("event", timer);
                        remember.children.push(assign("true"));
                        transitions.push(remember);
                        conditions.insert(0, flag);
                    }
                    let own = conditions.clone();
                    conditions.extend(none_holds.clone());
                    if let Some(inside) = inside {
                        conditions.push(format!("!{inside}"));
                        none_holds.push(not_all(&[own, vec![inside]].concat()));
                    }
                    let event = timer.unwrap_or_else(|| self.polled_event(index, transition));
                    if event.is_empty() {
                        none_enabled.push(not_all(&conditions));
                        conditions.extend(self.no_outer_transition.clone());
                    }
                    event
                }
            };
            transitions.push(self.transition(index, transition, event, &conditions));
        }
        tag.add_holding(Element::new("onentry"), enter);
        tag.add_holding(Element::new("onexit"), exit);
        tag.children.extend(state.run.as_ref().map(|run| self.invoke(index, run)));
        tag.children.extend(transitions);
        let of_ancestors = self.no_outer_transition.len();
        self.no_outer_transition.extend(none_enabled);
        tag.children.extend(children.iter().map(|&child| self.state(child)));
        self.no_outer_transition.truncate(of_ancestors);
    }

    fn delayed_send(&mut self, event: &str, after: &Expr) -> Element {
        let send = Element::new("send").with("id", event).with("event", event);
        match after.number() {
            Some(seconds) => send.with("delay", format!("{}s", seconds.max(0.0))),
            None => send.with("delayexpr", format!("({}) + 's'", self.expression(after))),
        }
    }

    /// Declares a bool for a timer. etho's names have no `$`, so its name is free.
    fn timer_flag(&mut self, timer: &str) -> String {
        let flag = timer.replace('.', "$");
        self.timer_flags.push(Element::new("data").with("id", &flag).with("expr", "false"));
        flag
    }

    fn transition(&mut self, source: u32, transition: &Transition, event: String, conditions: &[String]) -> Element {
        let polled = event.is_empty() && matches!(transition.trigger, Trigger::Polled { .. });
        if asks_about_run(transition) && !event.starts_with("done.invoke.") {
            let message =
                "SCXML learns how a `run` ended from an event, so only a polled transition without `after` can ask";
            self.report.untranslatable(transition.span, message);
        }
        let internal = !transition.targets.is_empty() && (transition.internal || source == 0);
        let mut tag = Element::new("transition")
            .with("event", event)
            .with("cond", conditions.iter().filter(|test| *test != "true").cloned().collect::<Vec<_>>().join(" && "))
            .with("target", self.id_list(&transition.targets))
            .with("type", if internal { "internal" } else { "" })
            .with("etho:polled", if polled { "true" } else { "" });
        tag.children = self.block(&transition.statements);
        tag
    }

    fn polled_event(&mut self, source: u32, transition: &Transition) -> String {
        if asks_about_run(transition) {
            let how = "a transition that asks how `run` ended is looked at only when the host sends `done.invoke`, \
                       whose data must be 'Success' or 'Failure'";
            self.differs(transition.span, how);
            return format!("done.invoke.{}.run", self.ids[source as usize]);
        }
        let how = "polled transitions become eventless: they are looked at after each event instead of once a think, \
                   and again and again until none is enabled";
        self.differs(transition.span, how);
        String::new()
    }

    /// The test that all its targets are active, if they are all below its source.
    fn already_there(&self, source: u32, transition: &Transition) -> Option<String> {
        let states = &self.machine.states;
        let below = |state: &State| {
            let mut ancestors = std::iter::successors(state.parent, |&parent| states[parent as usize].parent);
            state.kind != StateKind::History && ancestors.any(|ancestor| ancestor == source)
        };
        let tests: Vec<_> =
            transition.targets.iter().map(|&target| format!("In('{}')", self.ids[target as usize])).collect();
        let all_below = transition.targets.iter().all(|&target| below(&states[target as usize]));
        all_below.then(|| if tests.len() == 1 { tests.concat() } else { format!("({})", tests.join(" && ")) })
    }

    fn invoke(&mut self, state: u32, run: &Node) -> Element {
        let invoke = Element::new("invoke").with("id", format!("{}.run", self.ids[state as usize]));
        let NodeKind::Action(action, arguments) = &run.kind else {
            let how = "SCXML has no trees, so this `run` is an empty `<invoke>` for the host to fill in";
            self.report.ignored(run.span, how);
            return invoke.with("type", NODE);
        };
        let how = "an action becomes an `<invoke>` that the host must provide; it starts once for each entry, and its \
                   arguments are not updated";
        self.differs(run.span, how);
        let action = &self.behavior.actions[*action as usize];
        let mut invoke = invoke.with("type", ACTION).with("src", &action.name);
        invoke.children = self.params(action, arguments);
        invoke
    }

    fn descriptor(&mut self, pattern: &str, span: Span) -> String {
        let done = pattern.strip_prefix("done.state.");
        match self.machine.states.iter().position(|state| Some(state.name.as_str()) == done) {
            Some(state) => format!("done.state.{}", self.ids[state]),
            None if pattern == "*" && self.adds_events => {
                let declared = self.behavior.events.iter().map(|event| self.event_name(&event.name, event.span));
                declared.chain(["done.state".to_owned()]).collect::<Vec<_>>().join(" ")
            }
            None if pattern == "*" => pattern.to_owned(),
            None => self.event_name(pattern, span),
        }
    }

    fn id_list(&self, states: &[u32]) -> String {
        states.iter().map(|&state| self.ids[state as usize].as_str()).collect::<Vec<_>>().join(" ")
    }
}

/// Whether the chart gets events that the machine has not: of timers and of `run`s.
pub(super) fn adds_events(machine: &Machine) -> bool {
    let has_timer = |transition: &Transition| matches!(transition.trigger, Trigger::Polled { after: Some(_) });
    machine.states.iter().any(|state| state.run.is_some() || state.transitions.iter().any(has_timer))
}

fn asks_about_run(transition: &Transition) -> bool {
    transition.when.as_ref().is_some_and(|when| when.contains(&|kind| matches!(kind, ExprKind::RunAnswer { .. })))
}

/// The condition that these do not all hold.
fn not_all(conditions: &[String]) -> String {
    if conditions.is_empty() { "false".to_owned() } else { format!("!({})", conditions.join(" && ")) }
}
