//! The states and transitions of a machine.

use etho_compiler::ir::{Machine, Node, State, StateKind, Transition, Trigger};
use etho_compiler::spell::Speller;

use super::node::lines;
use super::{Builder, Item, Kind, Link, LinkKind, Subject};

impl<'a> Builder<'a> {
    pub(super) fn machine(&mut self, node: &Node, machine: &'a Machine, frame: usize, speller: Speller<'a>) {
        let id = node.id;
        // The item of each state, or of the folded state that hides it.
        let mut shown = vec![frame; machine.states.len()];
        let mut hidden = vec![false; machine.states.len()];
        let mut starts = Vec::new();
        for (index, state) in machine.states.iter().enumerate() {
            let subject = Subject::State(id, index as u32);
            if let Some(parent) = state.parent.map(|parent| parent as usize) {
                if self.outline.items[shown[parent]].folded {
                    (shown[index], hidden[index]) = (shown[parent], true);
                    continue;
                }
                shown[index] = self.add(Some(shown[parent]), describe(state, subject, speller));
                if !self.opens(shown[index], state.run.is_some() || !state.children.is_empty()) {
                    continue;
                }
            }
            let is_own_default = state.parent.is_some_and(|it| machine.states[it as usize].initial != state.initial);
            if state.kind == StateKind::Compound {
                let start = Item::new(subject, state.span, Kind::Start, "", Vec::new());
                starts.push((index, self.add(Some(shown[index]), start)));
            } else if matches!(state.kind, StateKind::History { .. }) && is_own_default {
                starts.push((index, shown[index]));
            }
            if let Some(run) = &state.run {
                self.node(run, Some(shown[index]), speller);
            }
        }
        for (index, from) in starts {
            let (state, subject) = (&machine.states[index], Subject::State(id, index as u32));
            let link = |to| Link { subject, span: state.span, kind: LinkKind::Initial, from, to, label: Vec::new() };
            self.outline.links.extend(state.initial.iter().map(|&target| link(shown[target as usize])));
        }
        if machine.states[0].transitions.iter().any(|transition| !transition.targets.is_empty()) {
            let any = Item::new(Subject::State(id, 0), node.span, Kind::AnyState, "any state", Vec::new());
            shown[0] = self.add(Some(frame), any);
        }
        for (source, state) in machine.states.iter().enumerate() {
            for (index, transition) in state.transitions.iter().enumerate() {
                let label = label(transition, speller);
                if transition.targets.is_empty() && !hidden[source] {
                    self.outline.items[if source == 0 { frame } else { shown[source] }].details.push(label.join(", "));
                }
                let subject = Subject::Transition(id, source as u32, index as u32);
                for &target in &transition.targets {
                    let (from, to, span) = (shown[source], shown[target as usize], transition.span);
                    if from != to || !(hidden[source] || hidden[target as usize]) {
                        let label = label.clone();
                        self.outline.links.push(Link { subject, span, kind: LinkKind::Transition, from, to, label });
                    }
                }
            }
        }
    }
}

fn describe(state: &State, subject: Subject, speller: Speller) -> Item {
    let (kind, note) = match state.kind {
        StateKind::Atomic | StateKind::Compound => (Kind::State, None),
        StateKind::Parallel => (Kind::Parallel, Some("parallel")),
        StateKind::History { deep } => (Kind::History, Some(if deep { "deep history" } else { "history" })),
        StateKind::Final { success } => (Kind::Final, Some(if success { "final Success" } else { "final Failure" })),
    };
    let hooks = [lines("enter", &state.enter, speller), lines("exit", &state.exit, speller)].concat();
    Item::new(subject, state.span, kind, &state.name, note.map(String::from).into_iter().chain(hooks).collect())
}

fn label(transition: &Transition, speller: Speller) -> Vec<String> {
    let trigger = match &transition.trigger {
        Trigger::Event { patterns, .. } => Some(format!("on {}", patterns.join(", "))),
        Trigger::Immediate => Some("immediate".into()),
        Trigger::Polled { after: Some(after) } => Some(format!("after {} s", speller.expr(after))),
        Trigger::Polled { after: None } => transition.when.is_none().then(|| "always".into()),
    };
    let when = transition.when.as_ref().map(|when| format!("when {}", speller.expr(when)));
    trigger.into_iter().chain(when).chain(lines("do", &transition.statements, speller)).collect()
}
