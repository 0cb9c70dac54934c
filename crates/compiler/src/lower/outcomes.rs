//! How a node can answer, as far as its shape tells. Code and state for the other answers are left out.

use std::ops::BitOr;

use crate::ir::{Node, NodeKind};

/// A set of answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Answers(u8);

impl Answers {
    pub const NONE: Self = Self(0);
    pub const SUCCESS: Self = Self(1);
    pub const FAILURE: Self = Self(2);
    pub const RUNNING: Self = Self(4);
    pub const ANY: Self = Self(7);

    pub fn has(self, any_of: Self) -> bool {
        self.0 & any_of.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// With each of `from` turned into `to`.
    fn turn(self, from: Self, to: Self) -> Self {
        if self.has(from) { self.without(from) | to } else { self }
    }

    fn inverted(self) -> Self {
        Self(self.0 & 4 | (self.0 & 1) << 1 | (self.0 & 2) >> 1)
    }
}

impl BitOr for Answers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcomes {
    pub possible: Answers,
    /// What it can answer in the think in which it starts without anything having committed.
    pub uncommitted: Answers,
}

/// The outcomes of a node, from its children's.
pub(super) fn outcomes(node: &Node, children: &[Outcomes]) -> Outcomes {
    use NodeKind::*;
    let of = |side: fn(&Outcomes) -> Answers| answers(node, &children.iter().map(side).collect::<Vec<_>>());
    let commits = matches!(node.kind, Action(..) | Wait(_) | Idle | Scope { .. } | Machine(_));
    let uncommitted = if commits { Answers::NONE } else { of(|child| child.uncommitted) };
    let possible = of(|child| child.possible);
    // A `Once` that has ended repeats its answer without ticking its child, and so without a commit.
    let repeated = if matches!(node.kind, Once(_)) { possible.without(Answers::RUNNING) } else { Answers::NONE };
    Outcomes { possible, uncommitted: uncommitted | repeated }
}

fn answers(node: &Node, children: &[Answers]) -> Answers {
    use NodeKind::*;
    const ENDS: Answers = Answers(Answers::SUCCESS.0 | Answers::FAILURE.0);
    let any = children.iter().fold(Answers::NONE, |all, &child| all | child);
    let chain = |goes_on: Answers| children.iter().fold(goes_on, |so_far, &child| so_far.turn(goes_on, child));
    match &node.kind {
        Check(_) => ENDS,
        Statement(_) | Succeed => Answers::SUCCESS,
        Fail => Answers::FAILURE,
        Idle => Answers::RUNNING,
        Wait(_) => Answers::SUCCESS | Answers::RUNNING,
        Sequence(_) | ReactiveSequence(_) => chain(Answers::SUCCESS),
        Selector(_) | ReactiveSelector(_) => chain(Answers::FAILURE),
        Tree { .. } | Named(..) | Once(_) | Scope { .. } | Every { .. } => any,
        Parallel(_) | Race(_) | If { .. } => any | Answers::SUCCESS,
        Quorum { .. } => any | ENDS,
        Random(_) | Guard { .. } | Timeout { .. } | Cooldown { .. } => any | Answers::FAILURE,
        Invert(_) => any.inverted(),
        ForceSuccess(_) => any.turn(Answers::FAILURE, Answers::SUCCESS),
        ForceFailure(_) => any.turn(Answers::SUCCESS, Answers::FAILURE),
        Action(..) | Repeat { .. } | Retry { .. } | Claim { .. } | Machine(_) | Utility(_) | Planner(_) => Answers::ANY,
    }
}
