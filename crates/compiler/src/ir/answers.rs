//! How a node can answer, as far as its kind and those below it tell.

use std::ops::BitOr;

use super::NodeKind;

/// A set of answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Answers(u8);

impl Answers {
    pub const NONE: Self = Self(0);
    pub const SUCCESS: Self = Self(1);
    pub const FAILURE: Self = Self(2);
    pub const ENDS: Self = Self(3);
    pub const RUNNING: Self = Self(4);
    pub const ANY: Self = Self(7);

    pub fn union(all: &[Self]) -> Self {
        all.iter().fold(Self::NONE, |all, &one| all | one)
    }

    /// Of a node that ticks one child after another while they answer `goes_on`.
    pub fn in_turn(children: &[Self], goes_on: Self) -> Self {
        children.iter().fold(goes_on, |so_far, &child| so_far.turn(goes_on, child))
    }

    pub fn has(self, any_of: Self) -> bool {
        self.0 & any_of.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// With each of `from` turned into `to`.
    pub fn turn(self, from: Self, to: Self) -> Self {
        if self.has(from) { self.without(from) | to } else { self }
    }

    pub fn inverted(self) -> Self {
        Self(self.0 & 4 | (self.0 & 1) << 1 | (self.0 & 2) >> 1)
    }
}

impl BitOr for Answers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// How a node can answer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcomes {
    pub possible: Answers,
    /// What it can answer in the think in which it starts without anything having committed.
    pub uncommitted: Answers,
}

impl Outcomes {
    /// The possible answers of a node, from its children's.
    pub fn of(kind: &NodeKind, children: &[Outcomes]) -> Self {
        let facts = kind.facts();
        let of = |side: fn(&Outcomes) -> Answers| (facts.answers)(&children.iter().map(side).collect::<Vec<_>>());
        let uncommitted = if facts.commits { Answers::NONE } else { of(|child| child.uncommitted) };
        let possible = of(|child| child.possible);
        // A `WaitUntil` commits only if it has to wait.
        let uncommitted = if matches!(kind, NodeKind::WaitUntil(_)) { Answers::SUCCESS } else { uncommitted };
        // A `Once` that has ended repeats its answer without ticking its child, and so without a commit.
        let repeated =
            if matches!(kind, NodeKind::Once(_)) { possible.without(Answers::RUNNING) } else { Answers::NONE };
        // A `Resume` can go on past the node that would have committed.
        let resumed = if matches!(kind, NodeKind::Resume { .. }) { possible } else { Answers::NONE };
        Self { possible, uncommitted: uncommitted | repeated | resumed }
    }
}
