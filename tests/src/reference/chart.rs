//! The shape of a machine, and the sets that appendix D of W3C SCXML 1.0 computes from it.

use std::collections::{BTreeMap, BTreeSet};

use etho_compiler::model::{History, Machine, Names, State, Transition};

/// A state's number in file order.
pub(super) type Id = usize;
pub(super) type States = BTreeSet<Id>;
/// What each history remembers.
pub(super) type Histories = BTreeMap<Id, States>;

/// The machine itself, as the outermost compound state.
pub(super) const ROOT: Id = 0;

pub(super) struct Chart<'a> {
    pub states: Vec<Entry<'a>>,
}

pub(super) struct Entry<'a> {
    /// `None` for the machine itself.
    pub state: Option<&'a State>,
    pub initial: &'a Names,
    pub transitions: &'a [Transition],
    pub parent: Option<Id>,
    /// Without histories.
    pub children: Vec<Id>,
    pub histories: Vec<Id>,
}

impl<'a> Chart<'a> {
    pub fn new(machine: &'a Machine) -> Chart<'a> {
        let mut chart = Chart { states: Vec::new() };
        chart.add(None, &machine.initial, &machine.transitions, &machine.states, None);
        chart
    }

    fn add(
        &mut self,
        state: Option<&'a State>,
        initial: &'a Names,
        transitions: &'a [Transition],
        below: &'a [State],
        parent: Option<Id>,
    ) {
        let id = self.states.len();
        self.states.push(Entry { state, initial, transitions, parent, children: Vec::new(), histories: Vec::new() });
        for child in below {
            let next = self.states.len();
            let Entry { children, histories, .. } = &mut self.states[id];
            if child.history.is_some() { histories } else { children }.push(next);
            self.add(Some(child), &child.initial, &child.transitions, &child.states, Some(id));
        }
    }

    pub fn state(&self, id: Id) -> &'a State {
        self.states[id].state.expect("it is not the machine itself")
    }

    pub fn named(&self, name: &str) -> Id {
        self.states.iter().position(|entry| entry.state.is_some_and(|state| state.name == name)).expect("it exists")
    }

    pub fn all_named(&self, names: &Names) -> Vec<Id> {
        names.0.iter().map(|name| self.named(name)).collect()
    }

    pub fn is_atomic(&self, id: Id) -> bool {
        self.states[id].children.is_empty()
    }

    pub fn is_parallel(&self, id: Id) -> bool {
        id != ROOT && self.state(id).parallel
    }

    fn is_compound(&self, id: Id) -> bool {
        !self.is_atomic(id) && !self.is_parallel(id)
    }

    /// The proper ancestors, innermost first.
    fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.states[id].parent, |id| self.states[*id].parent)
    }

    pub fn is_below(&self, id: Id, ancestor: Id) -> bool {
        self.ancestors(id).any(|above| above == ancestor)
    }

    /// `isInFinalState`.
    pub fn is_done(&self, id: Id, active: &States) -> bool {
        let mut children = self.states[id].children.iter();
        match self.is_parallel(id) {
            true => children.all(|child| self.is_done(*child, active)),
            false => children.any(|child| self.state(*child).ending.is_some() && active.contains(child)),
        }
    }

    /// What a history remembers when its parent is left with these states active.
    pub fn remembered(&self, history: Id, active: &States) -> States {
        let parent = self.states[history].parent.expect("a history has a parent");
        let keep = |id: &Id| match self.state(history).history {
            Some(History::Deep) => self.is_atomic(*id) && self.is_below(*id, parent),
            _ => self.states[*id].parent == Some(parent),
        };
        active.iter().copied().filter(keep).collect()
    }

    /// `getEffectiveTargetStates`: the targets, with each history replaced by what it stands for.
    pub fn effective(&self, targets: &[Id], histories: &Histories) -> Vec<Id> {
        let stands_for = |target: &Id| match (self.state(*target).history, histories.get(target)) {
            (None, _) => vec![*target],
            (Some(_), Some(remembered)) => remembered.iter().copied().collect(),
            (Some(_), None) if !self.states[*target].initial.0.is_empty() => {
                self.effective(&self.all_named(self.states[*target].initial), histories)
            }
            (Some(_), None) => {
                // The parent is entered as usual, unless that would lead back to this history.
                let parent = self.states[*target].parent.expect("a history has a parent");
                let usual = self.initial(parent);
                let circular =
                    usual.iter().any(|id| self.states[parent].histories.contains(id) && self.is_blank(*id, histories));
                if circular { vec![self.states[parent].children[0]] } else { self.effective(&usual, histories) }
            }
        };
        targets.iter().flat_map(stands_for).collect()
    }

    fn is_blank(&self, history: Id, histories: &Histories) -> bool {
        !histories.contains_key(&history) && self.states[history].initial.0.is_empty()
    }

    /// Where a state leads when it is entered without a target below it.
    pub fn initial(&self, id: Id) -> Vec<Id> {
        let Entry { initial, children, .. } = &self.states[id];
        match initial.0.is_empty() {
            true if self.is_parallel(id) => children.clone(),
            true => children.iter().take(1).copied().collect(),
            false => self.all_named(initial),
        }
    }

    /// `getTransitionDomain`: the state whose active descendants are left. A transition without targets has none.
    pub fn domain(&self, source: Id, transition: &Transition, histories: &Histories) -> Option<Id> {
        let targets = self.effective(&self.all_named(&transition.to), histories);
        let encloses = |id: &Id| self.is_compound(*id) && targets.iter().all(|target| self.is_below(*target, *id));
        if targets.is_empty() {
            None
        } else if transition.internal && encloses(&source) {
            Some(source)
        } else {
            Some(self.ancestors(source).find(encloses).unwrap_or(ROOT))
        }
    }

    /// `computeEntrySet` for one transition. Nothing at or above the domain is entered, since it is still active.
    pub fn add_entries(&self, targets: &[Id], domain: Id, histories: &Histories, entries: &mut States) {
        let targets = self.effective(targets, histories);
        for target in &targets {
            entries.insert(*target);
            self.add_entries(&self.initial(*target), *target, histories, entries);
        }
        for target in &targets {
            for ancestor in self.ancestors(*target).take_while(|ancestor| *ancestor != domain) {
                entries.insert(ancestor);
                for region in self.states[ancestor].children.iter().filter(|_| self.is_parallel(ancestor)) {
                    if !entries.iter().any(|id| id == region || self.is_below(*id, *region)) {
                        self.add_entries(&[*region], ancestor, histories, entries);
                    }
                }
            }
        }
    }
}
