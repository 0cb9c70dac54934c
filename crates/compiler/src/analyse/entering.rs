//! Which states of a machine can be entered, given the targets that can be reached.

use std::collections::VecDeque;

use crate::ir::{State, StateKind};

pub struct EntrySet<'a> {
    states: &'a [State],
    /// For a history, whether it is ever a target.
    pub entered: Vec<bool>,
    /// States that were newly entered, each after its parent.
    pub fresh: VecDeque<u32>,
    /// Whether it is ever entered without a target below it.
    by_default: Vec<bool>,
    /// Whether its shallow history is a target, which enters any earlier child by default.
    restores: Vec<bool>,
    /// For a parallel state, the regions that have not yet been entered by default.
    waiting: Vec<Vec<u32>>,
    /// The number of the last set of targets that the state was above or among.
    on_path: Vec<u32>,
    sets: u32,
    defaults: Vec<u32>,
}

impl<'a> EntrySet<'a> {
    /// With the machine's initial states entered.
    pub fn new(states: &'a [State]) -> Self {
        let regions = |state: &State| match state.kind {
            StateKind::Parallel => {
                state.children.iter().copied().filter(|&it| !is_history(&states[it as usize])).collect()
            }
            _ => Vec::new(),
        };
        let mut entering = Self {
            states,
            entered: vec![false; states.len()],
            fresh: VecDeque::new(),
            by_default: vec![false; states.len()],
            restores: vec![false; states.len()],
            waiting: states.iter().map(regions).collect(),
            on_path: vec![0; states.len()],
            sets: 0,
            defaults: Vec::new(),
        };
        entering.enter(&[0]);
        entering
    }

    /// Notes that a transition to `targets` can be taken.
    pub fn enter(&mut self, targets: &[u32]) {
        self.descend(targets, None);
        while let Some(index) = self.defaults.pop() {
            self.mark(index);
            if std::mem::replace(&mut self.by_default[index as usize], true) {
                continue;
            }
            let state = &self.states[index as usize];
            match (state.kind, state.parent) {
                (StateKind::History, Some(parent)) => {
                    if !state.is_deep && !std::mem::replace(&mut self.restores[parent as usize], true) {
                        let siblings = self.states[parent as usize].children.iter();
                        self.defaults.extend(siblings.filter(|&&child| self.entered[child as usize]));
                    }
                    self.descend(&state.initial, None);
                }
                (StateKind::Parallel, _) => self.defaults.append(&mut self.waiting[index as usize]),
                _ => self.descend(&state.initial, Some(index)),
            }
        }
    }

    /// Enters the states from below `top` down to `targets`, and the regions beside that path.
    fn descend(&mut self, targets: &[u32], top: Option<u32>) {
        self.sets += 1;
        let mut above = Vec::new();
        for &target in targets {
            let first = above.len();
            let mut at = Some(target);
            while let Some(index) = at.filter(|&index| at != top && self.on_path[index as usize] != self.sets) {
                self.on_path[index as usize] = self.sets;
                above.push(index);
                at = self.states[index as usize].parent;
            }
            above[first..].reverse();
        }
        for index in above {
            self.mark(index);
            self.defaults
                .extend(self.waiting[index as usize].extract_if(.., |it| self.on_path[*it as usize] != self.sets));
        }
        self.defaults.extend(targets);
    }

    fn mark(&mut self, index: u32) {
        if !std::mem::replace(&mut self.entered[index as usize], true) {
            self.fresh.push_back(index);
            if self.states[index as usize].parent.is_some_and(|parent| self.restores[parent as usize]) {
                self.defaults.push(index);
            }
        }
    }
}

pub fn is_history(state: &State) -> bool {
    state.kind == StateKind::History
}
