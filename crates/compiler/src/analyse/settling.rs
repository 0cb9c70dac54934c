//! Cycles of immediate transitions that cannot end once they have begun.
//!
//! From a transition on a cycle, and what it tells of the inputs, every way on is followed. If each state met is
//! sure to have an immediate transition enabled, the machine settles until it faults.

use std::collections::HashSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Walk;
use super::codes::ENDLESS_SETTLING;
use super::findings::{Question, relate};
use super::knowledge::Knowledge;
use crate::diagnostic::Problem;
use crate::ir::{Span, State, StateKind, Transition, Trigger};

/// How many steps may be spent for each transition on a cycle, which keeps the time in line with the size.
const EFFORT: usize = 16;
/// How many other transitions of a cycle are shown.
const SHOWN: usize = 8;

/// The immediate transitions of one machine that can be taken.
struct Immediates<'a> {
    states: &'a [State],
    by_source: Vec<Vec<&'a Transition>>,
    /// Whether the state is in a parallel one that another region may leave.
    interruptible: Vec<bool>,
}

impl<'a> Walk<'a> {
    pub(super) fn settling(&mut self, machine: u32, states: &'a [State], known: &Knowledge) {
        let live = |(source, state): (u32, &'a State)| {
            let is_live = |(index, transition): &(u32, &Transition)| {
                matches!(transition.trigger, Trigger::Immediate)
                    && !self.dead.transitions.contains(&(machine, source, *index))
            };
            (0..).zip(&state.transitions).filter(is_live).map(|(_, transition)| transition).collect()
        };
        let by_source: Vec<Vec<&Transition>> = (0..).zip(states).map(live).collect();
        if by_source.iter().all(Vec::is_empty) {
            return;
        }
        let immediates = Immediates { states, interruptible: interruptible(states, &by_source), by_source };
        let mut reported = HashSet::new();
        for cycle in immediates.cycles() {
            let mut effort = EFFORT * (cycle.len() + 16);
            for (source, transition) in cycle {
                if !reported.contains(&transition.span)
                    && let Some(round) = self.endless(&immediates, source, transition, known, &mut effort)
                {
                    let others = round.iter().copied().filter(|&span| span != transition.span).take(SHOWN);
                    let message = "once this immediate transition is taken, the machine never settles";
                    let problem = Problem::new(&ENDLESS_SETTLING, transition.span, message).help(
                        "inputs stand still while a machine settles; drop `immediate` from one of these transitions, \
                         or give one a `when` that the cycle makes false",
                    );
                    let problem = relate(problem, others, "this is part of the cycle");
                    self.findings.record(transition.span, Question::Loops, Some(problem));
                    reported.extend(round);
                    let index = states[source as usize].transitions.iter().position(|it| std::ptr::eq(it, transition));
                    self.dead.endless.extend(index.map(|index| (machine, source, index as u32)));
                }
            }
        }
        for transition in immediates.by_source.iter().flatten().filter(|it| !reported.contains(&it.span)) {
            self.findings.record(transition.span, Question::Loops, None);
        }
    }

    /// The transitions that follow one another for ever after `first`, if they surely do and it is among them.
    fn endless(
        &mut self,
        immediates: &Immediates<'a>,
        source: u32,
        first: &'a Transition,
        known: &Knowledge,
        effort: &mut usize,
    ) -> Option<Vec<Span>> {
        let mut known = known.clone();
        for &earlier in &immediates.by_source[source as usize] {
            *effort = effort.checked_sub(1)?;
            let when = earlier.when.as_ref().map(|when| self.terms.of(when));
            let (holds, fails) = known.split_optional(&self.terms, when);
            if std::ptr::eq(earlier, first) {
                known = holds.disturbed(&self.terms);
                break;
            }
            known = fails;
        }
        let mut pending = vec![immediates.landing(source, first)?];
        let mut seen: HashSet<u32> = pending.iter().copied().collect();
        let mut round = Vec::new();
        while let Some(state) = pending.pop() {
            let mut idle = known.clone();
            for transition in ancestry(immediates.states, state).flat_map(|at| &immediates.by_source[at as usize]) {
                *effort = effort.checked_sub(1)?;
                let when = transition.when.as_ref().map(|when| self.terms.of(when));
                let selected;
                (selected, idle) = idle.split_optional(&self.terms, when);
                if selected.is_possible() {
                    round.push(transition.span);
                    pending.extend(Some(immediates.landing(state, transition)?).filter(|&next| seen.insert(next)));
                }
                if !idle.is_possible() {
                    break;
                }
            }
            if idle.is_possible() {
                return None;
            }
        }
        round.sort_unstable();
        round.dedup();
        round.contains(&first.span).then_some(round)
    }
}

impl<'a> Immediates<'a> {
    /// The atomic state that is active after the transition is taken in `from`, if that is one and certain.
    fn landing(&self, from: u32, transition: &Transition) -> Option<u32> {
        let mut targets = if transition.targets.is_empty() { &[from][..] } else { &transition.targets };
        loop {
            let &[at] = targets else { return None };
            match self.states[at as usize].kind {
                StateKind::Atomic if !self.interruptible[at as usize] => return Some(at),
                StateKind::Compound if !transition.targets.is_empty() => targets = &self.states[at as usize].initial,
                _ => return None,
            }
        }
    }

    /// The transitions that lie on a cycle, with their sources, grouped by the states that reach one another.
    fn cycles(&self) -> Vec<Vec<(u32, &'a Transition)>> {
        let all = || (0..).zip(&self.by_source).flat_map(|(source, own)| own.iter().map(move |&it| (source, it)));
        let taken = all().filter_map(|(source, transition)| Some((source, self.landing(source, transition)?)));
        // A state has its parent's transitions too.
        let inherited = (0..).zip(self.states).filter_map(|(index, state)| Some((index, state.parent?)));
        let graph = DiGraph::<(), ()>::from_edges(taken.chain(inherited));
        let components = kosaraju_scc(&graph);
        let mut component = vec![0; self.states.len()];
        for (number, members) in components.iter().enumerate() {
            members.iter().map(|&member| NodeIndex::index(member)).for_each(|member| component[member] = number);
        }
        let mut cycles = vec![Vec::new(); components.len()];
        for (source, transition) in all() {
            let own = component[source as usize];
            if self.landing(source, transition).is_some_and(|landing| component[landing as usize] == own) {
                cycles[own].push((source, transition));
            }
        }
        cycles
    }
}

/// A state and those around it, innermost first.
fn ancestry(states: &[State], state: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(state), |&at| states[at as usize].parent)
}

/// Which states lie in a parallel state that an immediate transition of its own, from above it or across its regions
/// may disturb.
fn interruptible(states: &[State], by_source: &[Vec<&Transition>]) -> Vec<bool> {
    let mut open = vec![false; states.len()];
    for (source, transitions) in (0..).zip(by_source) {
        for &target in transitions.iter().flat_map(|transition| &transition.targets) {
            // The lowest state strictly around both ends stays active; the regions on the way up to it are left.
            let around_target: Vec<u32> = ancestry(states, target).skip(1).collect();
            for at in ancestry(states, source).skip(1) {
                open[at as usize] = true;
                if states[at as usize].kind != StateKind::Parallel && around_target.contains(&at) {
                    break;
                }
            }
        }
    }
    let mut inherits = vec![false; states.len()];
    let mut interruptible = vec![false; states.len()];
    for (index, state) in states.iter().enumerate() {
        let above = |flags: &[bool]| state.parent.is_some_and(|parent| flags[parent as usize]);
        inherits[index] = above(&inherits) || !by_source[index].is_empty();
        let is_exposed = state.kind == StateKind::Parallel && (open[index] || inherits[index]);
        interruptible[index] = above(&interruptible) || is_exposed;
    }
    interruptible
}
