//! Why a machine is in a state, or is not.

use std::collections::BTreeSet;

use etho_compiler::ir::{Machine, Node, State, StateKind, Subject};
use etho_compiler::suggest::listing;
use etho_runtime::TraceKind;

use super::context::Context;
use super::{Reason, few};
use crate::Mark;

/// How many inactive states in a row are followed back towards an active one.
const MOST_HOPS: usize = 3;

/// A machine in one think.
#[derive(Clone, Copy)]
pub(super) struct MachineContext<'a> {
    pub cx: Context<'a>,
    pub node: &'a Node,
    pub machine: &'a Machine,
}

impl<'a> MachineContext<'a> {
    /// The machine and one of its states in the latest think, this one included, in which they pass a test.
    pub fn back_to(self, state: u32, test: impl Fn(Self, u32) -> bool) -> Option<(Self, u32)> {
        self.cx.history_of(self.subject(state)).find_map(|(cx, subject)| {
            let (node, state) = (cx.node(subject.node()), if let Subject::State(_, it) = subject { it } else { 0 });
            let then = MachineContext { cx, node, machine: node.machine()? };
            test(then, state).then_some((then, state))
        })
    }

    pub fn subject(self, state: u32) -> Subject {
        Subject::State(self.node.id, state)
    }

    pub fn title(self, state: u32) -> String {
        self.cx.title(self.subject(state))
    }

    pub fn is_active(self, state: u32) -> bool {
        self.cx.think.mark(self.subject(state)) == Some(Mark::Active)
    }

    /// Whether `inner` is `outer` or inside it.
    pub fn contains(self, outer: u32, inner: u32) -> bool {
        std::iter::successors(Some(inner), |&state| self.machine.states[state as usize].parent).any(|it| it == outer)
    }

    /// The state whose `run` this is.
    pub fn state_of_run(self, run: &Node) -> Option<u32> {
        let is_its = |state: &State| state.run.as_ref().is_some_and(|it| it.id == run.id);
        self.machine.states.iter().position(is_its).map(|state| state as u32)
    }

    pub fn about_state(self, state: u32, mark: Option<Mark>) -> Vec<Reason> {
        match mark {
            _ if self.machine.states[state as usize].kind == StateKind::History => {
                let text = "a history is never active itself: it stands for the states that it remembers";
                vec![self.cx.say(self.subject(state), text)]
            }
            Some(Mark::Active) => [self.entry(state)].into_iter().chain(self.why_still_active(state)).collect(),
            Some(Mark::Succeeded) => [self.entry(state)].into_iter().chain(self.exit(state)).collect(),
            Some(Mark::Aborted) => Vec::from_iter(self.exit(state)),
            _ => self.blocked_entries(state, &mut BTreeSet::new(), MOST_HOPS),
        }
    }

    /// "the machine is in `chase`".
    pub fn active_states(self) -> Reason {
        let states = (0..)
            .zip(&self.machine.states)
            .filter(|(number, it)| it.kind == StateKind::Atomic && self.is_active(*number));
        let (numbers, names): (Vec<u32>, Vec<&str>) = states.map(|(number, state)| (number, &*state.name)).unzip();
        match numbers.first() {
            Some(&first) => {
                self.cx.say(self.subject(first), format!("the machine {} in {}", self.cx.is(), listing(names, "and")))
            }
            None if self.cx.is_aborted_after_tick(self.node) => self.cx.why_aborted(self.node),
            None if self.cx.think.mark(Subject::Node(self.node.id)) == Some(Mark::Active) => {
                self.cx.say_of(self.node, "the machine has only final states active")
            }
            None => self.ending(),
        }
    }

    /// The final state that ended it in this think.
    pub fn ending(self) -> Reason {
        let is_last = |state: u32| {
            let state = &self.machine.states[state as usize];
            matches!(state.kind, StateKind::Final { .. }) && state.parent == Some(0)
        };
        let reached = self.cx.trace.during(self.node.id).rev().find_map(|(_, kind)| match kind {
            TraceKind::Entered { state } if is_last(state) => Some(state),
            _ => None,
        });
        let Some(state) = reached else { return self.cx.say_of(self.node, "the machine has ended") };
        let text = format!("the machine reached its final {}", self.title(state));
        self.cx.say(self.subject(state), text).with([self.entry(state)])
    }

    /// How a state was last entered.
    pub fn entry(self, state: u32) -> Reason {
        let title = self.title(state);
        let entered = |it: Self, state| it.cx.trace.last(it.node.id, TraceKind::Entered { state });
        let found = self.back_to(state, |it, state| entered(it, state).is_some());
        let Some((then, state, step)) = found.and_then(|(it, state)| Some((it, state, entered(it, state)?))) else {
            let text = format!("the machine entered {title} {}, further back than can be seen", self.cx.long_ago());
            return self.cx.say(self.subject(state), text);
        };
        let (cx, id, when) = (then.cx, then.node.id, then.cx.when());
        // The transitions of one step are taken together, just before its entries.
        let before =
            cx.trace.within(id, 0..step).rev().skip_while(|it| !matches!(it.1, TraceKind::TransitionTaken { .. }));
        let together = before.take_while(|it| !matches!(it.1, TraceKind::Exited { .. } | TraceKind::Entered { .. }));
        let taken: Vec<_> = together.filter_map(taken).collect();
        let leading = taken.iter().find(|&&(_, source, position)| then.leads_to(source, position, state, false));
        match leading.or(taken.first()) {
            Some(&(step, source, position)) => {
                let text =
                    format!("{title} was entered {when}, by {}", cx.title(Subject::Transition(id, source, position)));
                let reason = cx
                    .say(Subject::Transition(id, source, position), text)
                    .because_of(then.triggers(step, source, position));
                reason.summary_after(&format!("{title} was entered {when}"))
            }
            None if cx.trace.last(id, TraceKind::Resumed).is_some() => {
                cx.say(then.subject(state), format!("the machine was resumed {when} in {title}, which it had left"))
            }
            None => cx.say(then.subject(state), format!("the machine started in {title} {when}")),
        }
    }

    /// How a state was last left, if the history has that.
    pub fn exit(self, state: u32) -> Option<Reason> {
        let title = self.title(state);
        let is_left =
            |it: Self, state| matches!(it.cx.think.mark(it.subject(state)), Some(Mark::Aborted | Mark::Succeeded));
        let (then, state) = self.back_to(state, is_left)?;
        let (cx, id, when) = (then.cx, then.node.id, then.cx.when());
        let step = cx.trace.last(id, TraceKind::Exited { state })?;
        let stretch = cx.trace.stretch(id);
        let after = cx.trace.within(id, if stretch.contains(&step) { step..stretch.end } else { 0..0 });
        let together: Vec<_> =
            after.take_while(|it| !matches!(it.1, TraceKind::Entered { .. })).filter_map(taken).collect();
        let related = together.iter().find(|it| then.contains(it.1, state) || then.contains(state, it.1));
        Some(match related.or(together.first()) {
            Some(&(step, source, position)) => {
                let text =
                    format!("{title} was left {when}, by {}", cx.title(Subject::Transition(id, source, position)));
                cx.say(Subject::Transition(id, source, position), text)
                    .because_of(then.triggers(step, source, position))
            }
            None if stretch.contains(&step) => {
                cx.say(then.subject(state), format!("{title} was left {when}, as the machine ended"))
            }
            None => cx.say(then.subject(state), format!("{title} was left {when}, as the machine was aborted")),
        })
    }

    /// Why nothing has left an active state.
    fn why_still_active(self, state: u32) -> Option<Reason> {
        let around = std::iter::successors(Some(state), |&state| self.machine.states[state as usize].parent);
        let own =
            |source: u32| (0..).zip(&self.machine.states[source as usize].transitions).map(move |it| (source, it));
        let ways_out =
            around.flat_map(own).filter(|(_, (_, it))| it.targets.iter().any(|&to| !self.contains(state, to)));
        let refused = ways_out.filter(|&(source, (position, _))| {
            self.cx.think.mark(Subject::Transition(self.node.id, source, position)) != Some(Mark::Taken)
        });
        let reasons =
            few(refused.map(|(source, (position, _))| self.refusal(source, position, &mut BTreeSet::new(), 0)));
        (!reasons.is_empty()).then(|| self.cx.say(self.subject(state), "no transition leaves it").aside().with(reasons))
    }

    /// Why the `run` of a state was not ticked.
    pub fn why_run_not_ticked(self, state: u32) -> Reason {
        let (title, mark) = (self.title(state), self.cx.think.mark(self.subject(state)));
        match self.exit(state).filter(|_| mark.is_some()) {
            Some(exit) => exit.summary_after(&format!("{title} was left")),
            None => self.why_inactive(state, &mut BTreeSet::new(), MOST_HOPS),
        }
    }

    pub fn why_inactive(self, state: u32, met: &mut BTreeSet<u32>, hops: usize) -> Reason {
        let text = format!("{} {} not active", self.title(state), self.cx.is());
        let reason = self.cx.say(self.subject(state), text.clone());
        if hops == 0 || met.contains(&state) {
            return reason;
        }
        let reason = reason.because_of(self.blocked_entries(state, met, hops));
        reason.summary_after(&text)
    }

    /// What stands in the way of each transition into an inactive state, the nearest first.
    fn blocked_entries(self, state: u32, met: &mut BTreeSet<u32>, hops: usize) -> Vec<Reason> {
        met.insert(state);
        let all = (0..)
            .zip(&self.machine.states)
            .flat_map(|(source, it)| (0..it.transitions.len() as u32).map(move |at| (source, at)));
        let leads = |&(source, at): &(u32, u32), as_remembered| {
            !self.contains(state, source) && self.leads_to(source, at, state, as_remembered)
        };
        let mut ways_in: Vec<_> = all.filter(|way| leads(way, false)).collect();
        // A history that remembers other states is no way in, so it is not to blame.
        if ways_in.iter().any(|way| leads(way, true)) {
            ways_in.retain(|way| leads(way, true));
        }
        let mark = |&(source, at): &(u32, u32)| self.cx.think.mark(Subject::Transition(self.node.id, source, at));
        ways_in.sort_by_key(|way| (mark(way) == Some(Mark::Taken), mark(way).is_none(), !self.is_active(way.0)));
        let is_circular = |way: &(u32, u32)| met.contains(&way.0);
        if !ways_in.iter().all(is_circular) {
            ways_in.retain(|way| !is_circular(way));
        }
        let mut reasons = few(ways_in.iter().map(|way| match mark(way) {
            Some(Mark::Taken) => {
                let subject = Subject::Transition(self.node.id, way.0, way.1);
                self.cx.say(subject, format!("{} was taken, but led to other states", self.cx.title(subject)))
            }
            _ => self.refusal(way.0, way.1, met, hops - 1),
        }));
        if reasons.is_empty() {
            let back = if self.enters(0, state, false, &mut BTreeSet::new()) { " back" } else { "" };
            reasons
                .push(self.cx.say(self.subject(state), format!("no transition leads{back} to {}", self.title(state))));
        }
        if hops == MOST_HOPS {
            reasons.push(self.active_states().aside());
            reasons.extend(self.exit(state).map(Reason::aside));
        }
        reasons
    }

    /// Whether taking a transition may enter a state. With `as_remembered`, a history leads only to what it now holds.
    fn leads_to(self, source: u32, position: u32, state: u32, as_remembered: bool) -> bool {
        let targets = &self.machine.states[source as usize].transitions[position as usize].targets;
        targets.iter().any(|&target| {
            // The other regions of a parallel state are entered too, unless the transition stays inside it.
            let around = std::iter::successors(Some(target), |&state| self.machine.states[state as usize].parent);
            let mut parallel = around.filter(|&it| self.machine.states[it as usize].kind == StateKind::Parallel);
            self.contains(state, target)
                || self.enters(target, state, as_remembered, &mut BTreeSet::new())
                || parallel.any(|it| {
                    let mut regions =
                        self.machine.states[it as usize].children.iter().filter(|&&it| !self.contains(it, target));
                    let stays_inside = |&region: &u32| self.contains(region, source) && self.contains(region, target);
                    !self.machine.states[it as usize].children.iter().any(stays_inside)
                        && regions.any(|&region| self.enters(region, state, as_remembered, &mut BTreeSet::new()))
                })
        })
    }

    /// Whether entering `target` may enter `state` as well: by default, or from a history.
    fn enters(self, target: u32, state: u32, as_remembered: bool, met: &mut BTreeSet<u32>) -> bool {
        let own = &self.machine.states[target as usize];
        let is_real = |child: &&u32| self.machine.states[**child as usize].kind != StateKind::History;
        let mut enters = |&next: &u32| {
            self.contains(state, next) && self.contains(target, state)
                || met.insert(next) && self.enters(next, state, as_remembered, met)
        };
        target == state
            || match own.kind {
                StateKind::History => {
                    let parent = own.parent.unwrap_or(0);
                    let children = &self.machine.states[parent as usize].children;
                    self.contains(parent, state)
                        && match as_remembered.then(|| self.remembered(parent)) {
                            None => true,
                            Some(None) => own.initial.iter().any(|next| self.contains(state, *next) || enters(next)),
                            Some(Some(kept)) if own.is_deep => kept.contains(&state),
                            Some(Some(kept)) => children.iter().filter(|child| kept.contains(child)).any(&mut enters),
                        }
                }
                StateKind::Parallel => own.children.iter().filter(is_real).any(&mut enters),
                _ => own.initial.iter().any(&mut enters),
            }
    }

    /// What a history of `parent` holds: the states that are active with it, or else that were left with it. `None` if
    /// it has not been left since the machine started.
    fn remembered(self, parent: u32) -> Option<Vec<u32>> {
        if self.is_active(parent) {
            return Some((0..self.machine.states.len() as u32).filter(|&state| self.is_active(state)).collect());
        }
        let exits = |it: Self| -> Vec<u32> {
            let exited = |(_, kind)| if let TraceKind::Exited { state } = kind { Some(state) } else { None };
            it.cx.trace.during(it.node.id).filter_map(exited).collect()
        };
        let has_started = |it: Self| it.cx.visit(it.node).is_some_and(|visit| visit.is_fresh);
        let (then, parent) = self.back_to(parent, |it, parent| exits(it).contains(&parent) || has_started(it))?;
        let left = Some(exits(then)).filter(|exits| exits.contains(&parent))?;
        let was_left = |&state: &u32| {
            let name = &self.machine.states[state as usize].name;
            left.iter().any(|&old| then.machine.states[old as usize].name == *name)
        };
        Some((0..self.machine.states.len() as u32).filter(was_left).collect())
    }
}

/// The position of the event, the source state and the transition's position in it.
fn taken((step, kind): (usize, TraceKind)) -> Option<(usize, u32, u32)> {
    if let TraceKind::TransitionTaken { state, transition } = kind { Some((step, state, transition)) } else { None }
}
