//! What the executor works out from a behavior once, when a crowd is first asked for it.

use alloc::{boxed::Box, vec::Vec};

use etho_format::{Behavior, Machine, StateKind};

use super::{Choices, branching::BranchingCode};

/// A build for size has only `has_regions`.
#[derive(Debug)]
pub(crate) struct Derived {
    /// Of the optimised program. Empty if that cannot be derived in linear time; then only the bytecode runs.
    pub(super) branching: BranchingCode,
    pub choices: Choices,
    pub(super) machines: Vec<MachineTables>,
}

impl Derived {
    /// Only what the bytecode needs, which takes little work.
    pub fn for_bytecode(behavior: &Behavior) -> Self {
        Self::with(behavior, BranchingCode::default(), Choices::default())
    }

    #[cfg_attr(etho_small, expect(dead_code))]
    pub fn with_branching(behavior: &Behavior) -> Self {
        let _mode = etho_format::DefaultFloatMode::enter();
        let Some(branching) = etho_format::branching::Branching::if_linear(&behavior.schema, &behavior.program) else {
            return Self::for_bytecode(behavior);
        };
        let choices = Choices::new(&branching.groups);
        Self::with(behavior, BranchingCode::new(&behavior.program, &branching, &choices), choices)
    }

    fn with(behavior: &Behavior, branching: BranchingCode, choices: Choices) -> Self {
        let machines = behavior.schema.machines.iter().map(|it| MachineTables::new(it, &choices)).collect();
        Self { branching, choices, machines }
    }
}

/// Spares a microstep the search through a state's children.
#[derive(Debug)]
pub(super) struct MachineTables {
    /// Whether it has a parallel state.
    pub has_regions: bool,
    #[cfg(not(etho_small))]
    states: Vec<StateTables>,
    #[cfg(not(etho_small))]
    histories: Vec<u32>,
}

#[cfg(not(etho_small))]
#[derive(Debug, Default)]
struct StateTables {
    /// Its children that are final or histories.
    special: Box<[u32]>,
    /// If it is a compound state with many children: the number of that choice, and the children that it is among.
    choice: Option<(u32, Box<[u32]>)>,
    /// If it is such a child: the number of the choice, and its position there.
    chosen: Option<(u32, u32)>,
}

#[cfg(not(etho_small))]
impl MachineTables {
    fn new(machine: &Machine, choices: &Choices) -> Self {
        let kind = |state: &u32| machine.states[*state as usize].kind;
        let mut states: Vec<StateTables> = machine.states.iter().map(|_| StateTables::default()).collect();
        for (number, state) in (0..).zip(&machine.states) {
            let is_special = |child: &u32| matches!(kind(child), StateKind::History | StateKind::Final { .. });
            states[number as usize].special = machine.children(number).filter(is_special).collect();
            if let Some(choice) = choices.of(state.active).filter(|_| state.kind == StateKind::Compound) {
                let children: Box<[u32]> =
                    machine.children(number).filter(|it| kind(it) != StateKind::History).collect();
                (0..).zip(&children).for_each(|(at, &child)| states[child as usize].chosen = Some((choice, at)));
                states[number as usize].choice = Some((choice, children));
            }
        }
        let histories = (0..states.len() as u32).filter(|state| kind(state) == StateKind::History).collect();
        Self { has_regions: has_regions(machine), states, histories }
    }

    /// The histories, and perhaps other states.
    pub fn histories(&self, _: &Machine) -> impl Iterator<Item = u32> {
        self.histories.iter().copied()
    }

    /// Those children of a state that are final or histories, and perhaps others.
    #[inline]
    pub fn special_children(&self, _: &Machine, state: u32) -> impl Iterator<Item = u32> {
        self.states[state as usize].special.iter().copied()
    }

    #[inline]
    pub fn choice(&self, state: u32) -> Option<&(u32, Box<[u32]>)> {
        self.states[state as usize].choice.as_ref()
    }

    #[inline]
    pub fn chosen(&self, state: u32) -> Option<(u32, u32)> {
        self.states[state as usize].chosen
    }
}

#[cfg(etho_small)]
impl MachineTables {
    fn new(machine: &Machine, _: &Choices) -> Self {
        Self { has_regions: has_regions(machine) }
    }

    pub fn histories(&self, machine: &Machine) -> impl Iterator<Item = u32> {
        0..machine.states.len() as u32
    }

    pub fn special_children(&self, machine: &Machine, state: u32) -> impl Iterator<Item = u32> {
        machine.children(state)
    }

    pub fn choice(&self, _: u32) -> Option<&(u32, Box<[u32]>)> {
        None
    }

    pub fn chosen(&self, _: u32) -> Option<(u32, u32)> {
        None
    }
}

fn has_regions(machine: &Machine) -> bool {
    machine.states.iter().any(|state| state.kind == StateKind::Parallel)
}
