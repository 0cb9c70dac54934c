//! Lays out a machine's states in document order, and settles which states each one enters.

use std::collections::BTreeMap;

use super::Resolver;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_STATE, CONFLICTING_TARGETS, DUPLICATE_NAME};
use crate::ir::{Span, State, StateKind};
use crate::model::{self, Ending, History, Names};
use crate::read::SyntaxNode;
use crate::suggest::excerpt;

/// A machine's states before their contents are resolved.
pub(super) struct Layout<'a> {
    pub states: Vec<State>,
    /// Each state as written. The machine itself has `None`.
    pub written: Vec<(Option<&'a model::State>, SyntaxNode<'a>)>,
    /// For each state, the index after its last descendant.
    ends: Vec<u32>,
}

impl Layout<'_> {
    fn is_below(&self, state: u32, ancestor: u32) -> bool {
        ancestor < state && state < self.ends[ancestor as usize]
    }

    fn is_history(&self, state: u32) -> bool {
        self.states[state as usize].kind == StateKind::History
    }

    /// The state whose children `state` decides: a history's parent, or else itself.
    fn region(&self, state: u32) -> u32 {
        self.states[state as usize].parent.filter(|_| self.is_history(state)).unwrap_or(state)
    }

    /// What a state enters if nothing is written: its first child, or all of them if it is parallel.
    fn usual_entry(&self, state: u32) -> Vec<u32> {
        let state = &self.states[state as usize];
        let children = state.children.iter().copied().filter(|&child| !self.is_history(child));
        children.take(if state.kind == StateKind::Parallel { usize::MAX } else { 1 }).collect()
    }

    fn name(&self, state: u32) -> String {
        excerpt(&self.states[state as usize].name)
    }
}

fn blank(name: &str, kind: StateKind, parent: Option<u32>, span: Span) -> State {
    let (is_deep, children, initial, enter, exit, transitions) = Default::default();
    State { name: name.to_owned(), kind, is_deep, parent, children, initial, enter, exit, run: None, transitions, span }
}

fn has_real_state(states: &[model::State]) -> bool {
    states.iter().any(|state| state.history.is_none())
}

impl<'a> Resolver<'a> {
    pub(super) fn lay_out(
        &mut self,
        machine: &'a model::Machine,
        at: SyntaxNode<'a>,
    ) -> (Layout<'a>, BTreeMap<String, u32>) {
        let states = vec![blank("", StateKind::Compound, None, at.span())];
        let (mut layout, mut names) = (Layout { states, written: vec![(None, at)], ends: vec![0] }, BTreeMap::new());
        if machine.states.is_empty() {
            let problem = Problem::new(&BAD_STATE, at.field("states").span(), "a machine needs at least one state");
            self.typer.report(problem.help("add one, with a `name`"));
        }
        self.add_children(&mut layout, &mut names, 0, &machine.states);
        (layout, names)
    }

    fn add_children(
        &mut self,
        layout: &mut Layout<'a>,
        names: &mut BTreeMap<String, u32>,
        parent: u32,
        children: &'a [model::State],
    ) {
        let has_sibling = has_real_state(children);
        for (state, at) in children.iter().zip(layout.written[parent as usize].1.field("states").items()) {
            let index = layout.states.len() as u32;
            let first = *names.entry(state.name.clone()).or_insert(index);
            if first != index {
                let message = format!("this machine has two states named `{}`", excerpt(&state.name));
                let problem = Problem::new(&DUPLICATE_NAME, at.field("name").inner_span(), message)
                    .related(layout.written[first as usize].1.field("name").inner_span(), "the first");
                self.typer.report(problem.help("a state's name is unique in its machine, at any depth"));
            }
            if state.history.is_some() && !has_sibling {
                let problem =
                    Problem::new(&BAD_STATE, at.key("history").span(), "this history has no states to remember");
                self.typer.report(problem.help("put it beside them, in the same `states`"));
            }
            let kind = self.state_kind(state, at);
            let is_deep = state.history == Some(History::Deep);
            layout.states.push(State { is_deep, ..blank(&state.name, kind, Some(parent), at.span()) });
            layout.states[parent as usize].children.push(index);
            layout.written.push((Some(state), at));
            layout.ends.push(0);
            self.add_children(layout, names, index, &state.states);
        }
        layout.ends[parent as usize] = layout.states.len() as u32;
    }

    fn state_kind(&mut self, state: &model::State, at: SyntaxNode) -> StateKind {
        let (kind, what, allowed): (_, _, &[&str]) = match (state.history, state.ending) {
            (Some(_), _) => (StateKind::History, "a history", &["initial"]),
            (_, Some(ending)) => {
                (StateKind::Final { success: ending == Ending::Success }, "a final state", &["final", "enter", "exit"])
            }
            _ if !has_real_state(&state.states) => return StateKind::Atomic,
            _ => return if state.parallel { StateKind::Parallel } else { StateKind::Compound },
        };
        let fields = [
            ("final", state.ending.is_some()),
            ("parallel", state.parallel),
            ("enter", !state.enter.is_empty()),
            ("exit", !state.exit.is_empty()),
            ("run", state.run.is_some()),
            ("transitions", !state.transitions.is_empty()),
            ("states", !state.states.is_empty()),
        ];
        for (field, _) in fields.into_iter().filter(|(field, written)| *written && !allowed.contains(field)) {
            let problem = Problem::new(&BAD_STATE, at.key(field).span(), format!("{what} cannot have `{field}`"));
            self.typer.report(problem.help(format!("remove `{field}`, or move it to an ordinary state")));
        }
        kind
    }

    /// Fills in `initial`. A parent comes before its histories, so they can take their defaults from it.
    pub(super) fn entries(&mut self, layout: &mut Layout, machine: &model::Machine) {
        for index in 0..layout.states.len() as u32 {
            let (written, at) = layout.written[index as usize];
            let names = written.map_or(&machine.initial, |state| &state.initial);
            let (region, kind) = (layout.region(index), layout.states[index as usize].kind);
            layout.states[index as usize].initial = match kind {
                StateKind::Compound | StateKind::History if !names.0.is_empty() => {
                    self.targets(layout, names, at.field("initial"), region)
                }
                StateKind::History if layout.states[region as usize].kind == StateKind::Compound => {
                    layout.states[region as usize].initial.clone()
                }
                StateKind::Compound | StateKind::History => layout.usual_entry(region),
                _ if names.0.is_empty() => Vec::new(),
                _ => {
                    let why = if kind == StateKind::Parallel { "enters all its children" } else { "has no children" };
                    let message = format!("`{}` {why}, so it cannot have `initial`", layout.name(index));
                    self.typer.report(Problem::new(&BAD_STATE, at.key("initial").span(), message).help("remove it"));
                    Vec::new()
                }
            };
            if self.typer.given_up()
                || self.typer.spend(layout.states[index as usize].initial.len() as u64, at.span()).is_none()
            {
                return;
            }
        }
        self.break_circles(layout);
    }

    /// A history may lead to a sibling history and so back to itself, as when it is its parent's `initial`. If one on
    /// the way has no default of its own, that one takes the first child.
    fn break_circles(&mut self, layout: &mut Layout) {
        let next = |layout: &Layout, state: u32| match layout.states[state as usize].initial[..] {
            [only] if layout.is_history(state) && layout.is_history(only) => Some(only),
            _ => None,
        };
        let mut visited_from = vec![None; layout.states.len()];
        for start in 0..layout.states.len() as u32 {
            let mut met = Some(start);
            while let Some(state) = met.filter(|&state| visited_from[state as usize].is_none()) {
                visited_from[state as usize] = Some(start);
                met = next(layout, state);
            }
            let Some(met) = met.filter(|&state| visited_from[state as usize] == Some(start)) else { continue };
            let mut circle = std::iter::successors(Some(met), |&state| next(layout, state).filter(|&next| next != met));
            match circle.find(|&state| layout.written[state as usize].0.is_some_and(|state| state.initial.0.is_empty()))
            {
                Some(state) => layout.states[state as usize].initial = layout.usual_entry(layout.region(state)),
                None => {
                    let span = layout.written[met as usize].1.field("initial").inner_span();
                    let message = format!("the default of the history `{}` leads back to it", layout.name(met));
                    self.typer.report(Problem::new(&BAD_STATE, span, message).help("name an ordinary state"));
                }
            }
        }
    }

    /// States that are entered together, all of them below `within`.
    pub(super) fn targets(&mut self, layout: &Layout, names: &Names, at: SyntaxNode, within: u32) -> Vec<u32> {
        let (mut found, mut seen) = (Vec::new(), std::collections::HashSet::new());
        for (name, at) in names.0.iter().zip(at.items()) {
            let span = at.inner_span();
            match self.typer.state(name, span) {
                Some(state) if !layout.is_below(state, within) => {
                    let message = format!("`{}` is not inside `{}`", layout.name(state), layout.name(within));
                    self.typer.report(Problem::new(&BAD_STATE, span, message).help("`initial` names a state inside"));
                }
                Some(state) if names.0.len() == 1 || seen.insert(state) => found.push((state, span)),
                _ => {}
            }
        }
        let targets = found.iter().map(|(state, _)| *state).collect();
        // In document order, the common ancestor of any two is that of some two neighbours.
        found.sort_by_key(|(state, _)| layout.region(*state));
        for pair in found.windows(2) {
            let (first, second) = (layout.region(pair[0].0), layout.region(pair[1].0));
            let mut above = std::iter::successors(Some(first), |&state| layout.states[state as usize].parent);
            let common = above.find(|&state| state == second || layout.is_below(second, state)).unwrap_or(0);
            if common == first || layout.states[common as usize].kind != StateKind::Parallel {
                let (a, b) = (layout.name(pair[0].0), layout.name(pair[1].0));
                let problem =
                    Problem::new(&CONFLICTING_TARGETS, pair[1].1, format!("`{a}` and `{b}` cannot both be targets"))
                        .related(pair[0].1, "the other target");
                self.typer.report(problem.help("each target must be in a different child of a parallel state"));
            }
        }
        targets
    }
}
