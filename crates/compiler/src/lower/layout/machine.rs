//! The state of a machine: a bit for each state, histories' records, and the deadlines of `after`.

use etho_format::{self as format, Bit, Lifetime, PartKind, Type};

use super::{Layout, Within};
use crate::ir::{ExprKind, Machine, Node, StateKind, Trigger};
use crate::lower::fingerprint;

impl Layout {
    pub(super) fn place_machine(&mut self, node: &Node, machine: &Machine, within: Within) -> u32 {
        let index = self.schema.machines.len();
        self.machines.insert(node.id, index as u32);
        let transitions = (0..).zip(&machine.states).flat_map(|(source, state)| {
            let stored = move |transition: &crate::ir::Transition| format::Transition {
                source,
                targets: transition.targets.clone(),
                internal: transition.internal,
            };
            state.transitions.iter().map(stored)
        });
        let stored =
            format::Machine { nested: within.is_in_machine, states: vec![], transitions: transitions.collect() };
        self.schema.machines.push(stored);

        let mut states = Vec::new();
        let tracks = self.place_state(node, machine, &mut states, Within { is_in_machine: true, ..within });
        for history in 0..states.len() {
            if states[history].kind == StateKind::History && !self.is_too_large() {
                states[history].memory = self.history_memory(machine, &states, history);
            }
        }
        self.schema.machines[index].states = states;
        tracks
    }

    /// Places the next state in document order, and those below it.
    fn place_state(&mut self, node: &Node, machine: &Machine, states: &mut Vec<format::State>, within: Within) -> u32 {
        let index = states.len() as u32;
        let state = &machine.states[index as usize];
        let part = match state.parent {
            Some(_) => self.add_part(PartKind::State, &state.name, within.parent, (node.id, index), state.span),
            None => within.parent,
        };
        let kind = state.kind;
        let active = if kind == StateKind::History {
            Bit(self.add_cell(part, "recorded", Type::Bool, Lifetime::Always))
        } else {
            self.schema.parts[part as usize].running = self.bit();
            self.part(part).running
        };
        let (parent, initial) = (state.parent.unwrap_or(0), state.initial.clone());
        states.push(format::State { part, kind, parent, end: 0, active, initial, memory: vec![] });

        let asks_how_run_ended = |kind: &ExprKind| matches!(kind, ExprKind::RunAnswer { .. });
        if state.transitions.iter().flat_map(|it| it.expressions()).any(|expr| expr.contains(&asks_how_run_ended)) {
            self.add_cell(part, "succeeded", Type::Bool, Lifetime::WhileRunning);
            self.add_cell(part, "failed", Type::Bool, Lifetime::WhileRunning);
        }
        for (position, transition) in (0..).zip(&state.transitions) {
            if let Trigger::Polled { after: Some(_) } = transition.trigger {
                let targets: Vec<_> = transition.targets.iter().map(|&to| &*machine.states[to as usize].name).collect();
                let after =
                    self.add_part(PartKind::After, &targets.join(" "), part, (node.id, position), transition.span);
                self.schema.parts[after as usize].running = active;
                self.schema.parts[after as usize].fingerprint =
                    fingerprint::hash(within.source, transition.expressions());
                self.add_cell(after, "armed", Type::Bool, Lifetime::WhileRunning);
                self.add_alarm(after, active);
            }
        }

        let inside = Within { parent: part, ..within };
        let below = state.run.as_ref().map_or(within.track, |run| self.place(run, inside));
        let mut tracks = below;
        for _ in &state.children {
            let track = if state.kind == StateKind::Parallel { tracks } else { below };
            tracks = tracks.max(self.place_state(node, machine, states, Within { track, ..inside }));
        }
        states[index as usize].end = states.len() as u32;
        tracks
    }

    fn history_memory(&mut self, machine: &Machine, states: &[format::State], history: usize) -> Vec<(u32, Bit)> {
        let (parent, deep) = (states[history].parent, machine.states[history].is_deep);
        let is_recorded = |&state: &u32| match machine.states[state as usize].kind {
            StateKind::History => false,
            StateKind::Atomic | StateKind::Final { .. } if deep => true,
            _ => !deep && states[state as usize].parent == parent,
        };
        let mut remember = |state: u32| {
            let name = format!("was {}", machine.states[state as usize].name);
            (state, Bit(self.add_cell(states[history].part, &name, Type::Bool, Lifetime::Always)))
        };
        (parent + 1..states[parent as usize].end).filter(is_recorded).map(&mut remember).collect()
    }
}
