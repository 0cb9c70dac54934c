//! The three handlers of a machine that find which transitions are enabled.

use etho_format::{Bit, Op, ProbeKind, Range};

use super::{emit::Emitter, machine::afters, truth::Truth};
use crate::ir::{Machine, StateKind, Transition, Trigger};

/// The transitions of one kind in one machine.
struct Selection<'m> {
    /// The id of the machine's node.
    id: u32,
    machine: &'m Machine,
    is_wanted: fn(&Trigger) -> bool,
    /// The number of each state's first transition.
    first: &'m [u32],
    /// For each state, whether it or one below it has such a transition.
    any_within: Vec<bool>,
}

impl<'m> Selection<'m> {
    /// A state's transitions of this kind, with their positions in it.
    fn of(&self, state: u32) -> impl Iterator<Item = (u32, &'m Transition)> + use<'m> {
        let is_wanted = self.is_wanted;
        (0..).zip(&self.machine.states[state as usize].transitions).filter(move |(_, t)| is_wanted(&t.trigger))
    }

    fn children(&self, state: u32) -> impl Iterator<Item = u32> + use<'m> {
        let states = &self.machine.states;
        let is_real = |&child: &u32| states[child as usize].kind != StateKind::History;
        states[state as usize].children.iter().copied().filter(is_real)
    }
}

impl Emitter<'_> {
    pub(super) fn selections(&mut self, id: u32, machine: &Machine) {
        let counts = machine.states.iter().map(|state| state.transitions.len() as u32);
        let first: Vec<u32> = counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect();
        let mut handler = |is_wanted: fn(&Trigger) -> bool, write: fn(&mut Self, &Selection)| -> Range {
            let mut selection =
                Selection { id, machine, is_wanted, first: &first, any_within: vec![false; first.len()] };
            for (number, state) in machine.states.iter().enumerate().rev() {
                selection.any_within[number] |= selection.of(number as u32).next().is_some();
                selection.any_within[state.parent.unwrap_or(0) as usize] |= selection.any_within[number];
            }
            self.in_handlers(|this| {
                this.may_share = true;
                write(this, &selection);
            })
        };
        let inner_first = |this: &mut Self, selection: &Selection| this.inner_first(selection, 0, Bit::TRASH);
        let hear = |this: &mut Self, selection: &Selection| {
            if selection.any_within[0] {
                this.probe(ProbeKind::EventTaken, Bit::GIVEN, [selection.id, 0, 0], None);
            }
            this.inner_first(selection, 0, Bit::TRASH);
        };
        let on_event = handler(|trigger| matches!(trigger, Trigger::Event { .. }), hear);
        let immediate = handler(|trigger| matches!(trigger, Trigger::Immediate), inner_first);
        let polled =
            handler(|trigger| matches!(trigger, Trigger::Polled { .. }), |this, all| this.poll(all, 0, Bit::GIVEN));
        let code = &mut self.draft.program.machines[self.layout.machines[&id] as usize];
        (code.on_event, code.immediate, code.polled) = (on_event, immediate, polled);
    }

    /// SCXML's selection. Adds to `unanswered` the lanes where some active atomic state here has found nothing.
    fn inner_first(&mut self, selection: &Selection, state: u32, unanswered: Bit) {
        let active = self.state(selection.id, state).active;
        if !selection.any_within[state as usize] {
            return self.add_where(unanswered, Bit::GIVEN, active);
        }
        self.if_any_in(Bit::GIVEN, active, |this| {
            if selection.of(state).next().is_none() {
                return selection.children(state).for_each(|child| this.inner_first(selection, child, unanswered));
            }
            let is_atomic = selection.children(state).next().is_none();
            let open = if is_atomic { this.those(Bit::GIVEN, active) } else { this.none() };
            selection.children(state).for_each(|child| this.inner_first(selection, child, open));
            for (position, transition) in selection.of(state) {
                this.span = transition.span;
                let matches = match &transition.trigger {
                    Trigger::Event { events, done, .. } => {
                        let declared = this.source.events.len() as u32;
                        let events = events.iter().copied().chain(done.iter().map(|state| declared + state)).collect();
                        this.test(|to| Op::EventIn { to, lanes: open, events })
                    }
                    _ => true.into(),
                };
                this.with(open, matches, |this, lanes| {
                    this.require(transition, lanes, [selection.id, state, position]);
                    this.probe(ProbeKind::TransitionEnabled, lanes, [selection.id, state, position], None);
                    this.op(Op::Enable { lanes, transition: selection.first[state as usize] + position });
                    this.remove(open, lanes);
                });
            }
            this.add(unanswered, open);
        });
    }

    /// Polling: outer states first. `reached` are the lanes in which no ancestor's transition was selected.
    fn poll(&mut self, selection: &Selection, state: u32, reached: Bit) {
        if !selection.any_within[state as usize] {
            return;
        }
        let stored = self.state(selection.id, state);
        let afters: Vec<_> = afters(stored, &selection.machine.states[state as usize]).collect();
        self.with(reached, stored.active, |this, open| {
            let looking = this.copy(open);
            for (position, transition) in selection.of(state) {
                this.span = transition.span;
                let (at, lanes) = ([selection.id, state, position], this.copy(looking));
                if let Some((part, seconds)) = afters[position as usize] {
                    // A reload can give an `after` to a state that is already active.
                    let armed = Bit(this.cell(part, "armed"));
                    this.with(lanes, Truth::not(armed), |this, lanes| this.arm_after(part, seconds, lanes));
                    let reached = this.reached(this.cell(part, "deadline"), lanes);
                    this.probe_where(ProbeKind::TransitionRefused, lanes, reached.negated(), at);
                    this.narrow(lanes, reached);
                }
                this.require(transition, lanes, at);
                this.if_any(lanes, |this| {
                    this.remove(looking, lanes);
                    let holds = transition.targets.iter().fold(true.into(), |holds, &target| {
                        let is_below = state < target && target < stored.end;
                        let active = this.layout.part(this.state(selection.id, target).part).running;
                        this.and(holds, if is_below { active.into() } else { false.into() })
                    });
                    this.probe_where(ProbeKind::TransitionHeld, lanes, holds, at);
                    this.narrow(lanes, holds.negated());
                    this.probe(ProbeKind::TransitionEnabled, lanes, at, None);
                    this.op(Op::Enable { lanes, transition: selection.first[state as usize] + position });
                    this.remove(open, lanes);
                });
            }
            selection.children(state).for_each(|child| this.poll(selection, child, open));
        });
    }

    /// Narrows `lanes` to those where the transition's `when` holds.
    fn require(&mut self, transition: &Transition, lanes: Bit, at: [u32; 3]) {
        if let Some(when) = &transition.when {
            self.if_any(lanes, |this| {
                let holds = this.truth(when, lanes);
                this.probe_where(ProbeKind::TransitionRefused, lanes, holds.negated(), at);
                this.narrow(lanes, holds);
            });
        }
    }
}
