//! What a search needs to know of a planner. Choosing goals and running steps is ordinary code.

use alloc::vec::Vec;

use crate::wire::{Source, Wire};
use crate::{Bit, Compare, Program, Update, wire_enum, wire_struct};

#[derive(Clone, Debug, PartialEq)]
pub struct Planner {
    /// Zero in packs of the first release. Their proofs use no estimate, so that a search which is spread over ticks
    /// ends on the tick on which it always did.
    pub revision: u32,
    pub part: u32,
    /// The keys that some effect assigns, ascending.
    pub facts: Vec<u32>,
    pub goals: Vec<PlanGoal>,
    /// In the order that breaks ties. An action with `each` stands once for each place in its list.
    pub actions: Vec<PlanAction>,
    /// The first of `inline_steps` state words: the steps still to do, each an action's position plus one, then zero.
    /// Further steps are in a pool of the crowd.
    pub plan: u32,
    pub inline_steps: u32,
    pub max_steps: u32,
    pub max_nodes: u32,
    /// Sets the cells that `start(e)` reads to the present values.
    pub capture: u32,
    /// Holds the code of `capture` and of the terms, which name its links. It runs for one agent, on a copy of its state.
    pub program: Program,
    /// Empty in revision 0.
    pub features: PlannerFeatures,
}

/// What scores, `replan_every` and `each` add to a planner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlannerFeatures {
    /// Its goals are tried in the order of their scores.
    pub is_scored: bool,
    /// A search for the current goal may be made while the plan still holds. Then only a cheaper plan replaces it.
    pub replans: bool,
    /// The lists that actions range over.
    pub lists: Vec<PlanList>,
    /// Ascending.
    pub action_groups: Vec<ActionGroup>,
    pub goal_elements: Vec<GoalElement>,
    /// If there are `goal_elements`: the state word with the index of the element that is being searched for.
    pub goal_index: u32,
}
wire_struct!(PlannerFeatures { is_scored, replans, lists, action_groups, goal_elements, goal_index });

/// A list that actions range over. The steps of a stored plan name places in a copy of it, which is made whenever the
/// plan is adopted or validated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlanList {
    pub key: u32,
    /// The first state word of the copy: the length, then the first field of all places, then the second, and so on.
    pub copy: u32,
    /// Code that reads a place in the copy from [`Planner::plan`], and yields one more than that element's index in
    /// the list, or zero if it has left.
    pub locate: u32,
}
wire_struct!(PlanList { key, copy, locate });

/// The actions that one with `each` stands for. The first clause of each says whether its place has an element that
/// is not left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActionGroup {
    pub first: u32,
    /// A position in [`PlannerFeatures::lists`].
    pub list: u32,
}
wire_struct!(ActionGroup { first, list });

/// A goal with `each`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GoalElement {
    pub goal: u32,
    /// The list's key.
    pub key: u32,
    /// The first of the state words from which the goal's terms read the element.
    pub element: u32,
}
wire_struct!(GoalElement { goal, key, element });

/// From revision 1 on, a planner's stored form begins with this, where revision 0 has `part`.
const HAS_REVISION: u32 = u32::MAX;

impl Wire for Planner {
    fn write(&self, out: &mut Vec<u8>) {
        if self.revision > 0 {
            [HAS_REVISION, self.revision, self.inline_steps].iter().for_each(|number| number.write(out));
        }
        self.part.write(out);
        self.facts.write(out);
        self.goals.write(out);
        self.actions.write(out);
        [self.plan, self.max_steps, self.max_nodes, self.capture].iter().for_each(|number| number.write(out));
        self.program.write(out);
        if self.revision > 0 {
            self.features.write(out);
        }
    }

    fn take(source: &mut Source) -> Self {
        let [revision, inline_steps, part] = match source.take() {
            HAS_REVISION => [(); 3].map(|()| source.take()),
            part => [0, 0, part],
        };
        if revision > Self::REVISION {
            source.unknown("planner revision", revision as u8);
        }
        let (facts, goals, actions) = (source.take(), source.take(), source.take());
        let [plan, max_steps, max_nodes, capture] = [(); 4].map(|()| source.take());
        let (inline_steps, program) = (if revision > 0 { inline_steps } else { max_steps }, source.take());
        let features = if revision > 0 { source.take() } else { PlannerFeatures::default() };
        Self {
            revision,
            part,
            facts,
            goals,
            actions,
            plan,
            inline_steps,
            max_steps,
            max_nodes,
            capture,
            program,
            features,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlanGoal {
    pub part: u32,
    /// Set while the agent waits for a search for this goal.
    pub searching: Bit,
    /// One for each operand of the outermost `&&`s.
    pub want: Vec<Clause>,
    /// A bit for each action that can be in the best plan. Empty if all can.
    pub useful: Vec<u64>,
}
wire_struct!(PlanGoal { part, searching, want, useful });

#[derive(Clone, Debug, PartialEq)]
pub struct PlanAction {
    pub part: u32,
    /// If it can fail: a bit that says that it has, and the two state words of the moment until which it is left out.
    pub left_out: Option<(Bit, u32)>,
    pub needs: Vec<Clause>,
    pub effects: Vec<Effect>,
    /// These three are floats.
    pub cost: Term,
    pub reward: Term,
    pub priority: Term,
}
wire_struct!(PlanAction { part, left_out, needs, effects, cost, reward, priority });

/// A value of one or two words, low word first. A bool is 0 or 1. Code gives what it last yields, or else zero. The
/// value of an effect on a vector is always code, which yields three words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Constant(u64),
    /// Evaluated once, when the search begins.
    Fixed(u32),
    /// Evaluated in each predicted state.
    Predicted(u32),
}
wire_enum!(Term { 0 => Constant(bits), 1 => Fixed(link), 2 => Predicted(link) });

impl Term {
    pub fn link(self) -> Option<u32> {
        match self {
            Self::Constant(_) => None,
            Self::Fixed(link) | Self::Predicted(link) => Some(link),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clause {
    Holds(Term),
    /// `fact op with`, or `with op fact` if `swap`; negated if `invert`. `fact` is a position in [`Planner::facts`].
    Test {
        fact: u32,
        op: Compare,
        with: Term,
        swap: bool,
        invert: bool,
    },
}
wire_enum!(Clause { 0 => Holds(term), 1 => Test { fact, op, with, swap, invert } });

impl Clause {
    pub fn term(&self) -> Term {
        let (Self::Holds(term) | Self::Test { with: term, .. }) = *self;
        term
    }
}

/// The result is clamped to the key's range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    pub fact: u32,
    pub update: Update,
    pub value: Term,
}
wire_struct!(Effect { fact, update, value });

impl PlanAction {
    pub fn terms(&self) -> impl Iterator<Item = Term> + '_ {
        let values = self.effects.iter().map(|effect| effect.value);
        self.needs.iter().map(Clause::term).chain(values).chain([self.cost, self.reward, self.priority])
    }
}

impl Planner {
    /// The revision that the compiler writes.
    pub const REVISION: u32 = 1;

    /// Of an action that stands for one place in a list: that list's position in [`PlannerFeatures::lists`], and the place.
    pub fn place_of(&self, action: u32) -> Option<(usize, u32)> {
        let groups = &self.features.action_groups;
        let group = groups[..groups.partition_point(|group| group.first <= action)].last()?;
        let is_within = self.actions.get(action as usize)?.part == self.actions[group.first as usize].part;
        is_within.then(|| (group.list as usize, action - group.first))
    }

    pub fn goal_element(&self, goal: u32) -> Option<&GoalElement> {
        self.features.goal_elements.iter().find(|element| element.goal == goal)
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> + '_ {
        let wants = self.goals.iter().flat_map(|goal| &goal.want).map(Clause::term);
        wants.chain(self.actions.iter().flat_map(PlanAction::terms))
    }
}
