//! Lowers a machine: the handlers that enter and exit its states, and the ticks of their `run`s. The runtime finds
//! exit and entry sets from the schema's tables and calls the handlers in order.

use etho_format::{self as format, Bit, Op, ProbeKind};

use super::{emit::Emitter, node::Exits, truth::Truth};
use crate::ir::{Expr, Machine, Node, State, StateKind, Trigger};

impl<'a> Emitter<'a> {
    /// A state of the machine whose node has this id.
    pub(super) fn state(&self, machine: u32, state: u32) -> &'a format::State {
        &self.layout.schema.machines[self.layout.machines[&machine] as usize].states[state as usize]
    }

    pub(super) fn machine(&mut self, node: &Node, machine: &Machine, lanes: Bit, exits: Exits) {
        let index = self.layout.machines[&node.id];
        self.machine = index;
        for (number, state) in (0..).zip(&machine.states) {
            let enter = self.in_handlers(|this| this.enter(node.id, number, state));
            self.draft.program.machines[index as usize].states[number as usize].enter = enter;
            for (position, transition) in (0..).zip(&state.transitions) {
                let code = self.in_handlers(|this| {
                    this.span = transition.span;
                    this.probe(ProbeKind::TransitionTaken, Bit::GIVEN, [node.id, number, position], None);
                    this.statements(&transition.statements, Bit::GIVEN);
                });
                self.draft.program.machines[index as usize].transitions.push(code);
            }
        }
        self.selections(node.id, machine);

        self.commit(lanes, self.layout.node(node).running);
        self.op(Op::Machine { lanes, machine: index, success: exits.success, failure: exits.failure });
        self.add(exits.running, lanes);
        let outer = self.commit.take();
        machine.states[0].children.iter().for_each(|&child| self.tick_runs(node.id, machine, child, lanes));
        self.commit = outer;
    }

    fn tick_runs(&mut self, id: u32, machine: &Machine, number: u32, lanes: Bit) {
        let (state, stored) = (&machine.states[number as usize], self.state(id, number));
        if machine.states[number as usize..stored.end as usize].iter().all(|state| state.run.is_none()) {
            return;
        }
        self.with(lanes, stored.active, |this, ticked| {
            if let Some(run) = &state.run {
                let [success, failure] = this.run_answers(stored.part, ticked);
                this.tick(run, ticked, Exits { success, failure, running: Bit::TRASH });
            }
            state.children.iter().for_each(|&child| this.tick_runs(id, machine, child, lanes));
        });
    }

    /// Clears the bits that `succeeded` and `failed` read, if a transition of the state reads them.
    fn run_answers(&mut self, part: u32, lanes: Bit) -> [Bit; 2] {
        ["succeeded", "failed"].map(|name| {
            let bit = self.layout.cell(part, name).map_or(Bit::TRASH, Bit);
            self.remove(bit, lanes);
            bit
        })
    }

    fn enter(&mut self, id: u32, number: u32, state: &State) {
        if state.kind == StateKind::History {
            return;
        }
        let stored = self.state(id, number);
        self.span = state.span;
        self.add(stored.active, Bit::GIVEN);
        self.run_answers(stored.part, Bit::GIVEN);
        self.probe(ProbeKind::Entered, Bit::GIVEN, [id, number, 0], None);
        self.statements(&state.enter, Bit::GIVEN);
        for (part, seconds) in afters(stored, state).flatten() {
            let Some(pause) = self.layout.pauses.get(&part) else {
                self.arm_after(part, seconds, Bit::GIVEN);
                continue;
            };
            self.with(Bit::GIVEN, Truth::not(pause.mark), |this, lanes| this.arm_after(part, seconds, lanes));
            self.with(Bit::GIVEN, pause.mark, |this, lanes| {
                this.restore(pause, lanes);
                this.add(Bit(this.cell(part, "armed")), lanes);
                this.remove(pause.mark, lanes);
            });
        }
    }

    pub(super) fn arm_after(&mut self, part: u32, seconds: &Expr, lanes: Bit) {
        self.set_deadline(self.cell(part, "deadline"), lanes, seconds);
        self.add(Bit(self.cell(part, "armed")), lanes);
    }

    pub(super) fn abort_machine(&mut self, node: &Node, machine: &Machine) {
        machine.states[0].children.iter().rev().for_each(|&child| self.exit(node.id, machine, child));
        let stored = &self.layout.schema.machines[self.layout.machines[&node.id] as usize];
        // A further history, after the written states, is that of a `Resume`.
        for history in
            stored.states[..machine.states.len()].iter().filter(|state| state.kind == format::StateKind::History)
        {
            self.remove(history.active, Bit::GIVEN);
            history.memory.iter().for_each(|&(_, bit)| self.remove(bit, Bit::GIVEN));
        }
    }

    /// The code that exits a state after those below it.
    fn exit(&mut self, id: u32, machine: &Machine, number: u32) {
        let (state, stored) = (&machine.states[number as usize], self.state(id, number));
        if state.kind == StateKind::History {
            return;
        }
        let index = self.layout.machines[&id];
        let whole = self.range(|this| {
            this.if_any_in(Bit::GIVEN, stored.active, |this| {
                state.children.iter().rev().for_each(|&child| this.exit(id, machine, child));
                let own = this.range(|this| {
                    this.span = state.span;
                    state.run.iter().for_each(|run| this.abort(run));
                    let leaving = this.those(Bit::GIVEN, stored.active);
                    state.run.iter().for_each(|run| this.forget(run, leaving));
                    this.machine = index;
                    this.statements(&state.exit, leaving);
                    this.probe(ProbeKind::Exited, leaving, [id, number, 0], None);
                    this.remove(stored.active, Bit::GIVEN);
                });
                this.draft.program.machines[index as usize].states[number as usize].exit = own;
            });
        });
        self.draft.program.aborts[stored.part as usize] = whole;
    }
}

/// For each transition of a state, the part and seconds of its `after`. Those parts directly follow the state's.
pub(super) fn afters<'s>(
    stored: &format::State,
    state: &'s State,
) -> impl Iterator<Item = Option<(u32, &'s Expr)>> + use<'s> {
    let mut part = stored.part;
    state.transitions.iter().map(move |transition| match &transition.trigger {
        Trigger::Polled { after: Some(seconds) } => {
            part += 1;
            Some((part, seconds))
        }
        _ => None,
    })
}
