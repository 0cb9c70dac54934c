//! The branching program: a behavior's code as one agent runs it, derived from the bytecode.
//!
//! For one agent a set of lanes is a bool, and the way that the agent took usually tells its value. The derivation
//! follows each way through the code, and keeps only the tests that it cannot answer. It knows opcodes and no nodes.
//!
//! Each instruction that computes a value or calls the game appears at most once in a function, and in the order of the
//! bytecode. So agents that run the blocks together, in order, make the same calls as the bytecode does.

mod derive;
mod groups;
mod handlers;
mod liveness;
mod path;
mod values;

use alloc::vec::Vec;

use crate::{Bit, Compare, Logic, Program, Range, Schema, Word};
pub use groups::{Group, Groups};

/// A behavior's code for one agent. It uses the [`Program`]'s columns and tables.
#[derive(Clone, Debug, Default)]
pub struct Branching {
    /// One think.
    pub main: Function,
    /// One for each position at which handlers start, in ascending order. They cover the handlers of links, of machines
    /// and of the root's abort. A function calls only later ones.
    pub handlers: Vec<Function>,
    pub groups: Groups,
}

impl Branching {
    /// Derives it from what the compiler has written, in time and memory that are linear in the code.
    pub fn new(schema: &Schema, program: &Program) -> Self {
        derive::program(schema, program, u64::MAX).unwrap_or_default()
    }

    /// The same for any verified code. `None` where that would take more than linear work, as many handlers do that
    /// overlap without nesting.
    pub fn if_linear(schema: &Schema, program: &Program) -> Option<Self> {
        const STEPS_AN_ENTRY: u64 = 32;
        derive::program(schema, program, STEPS_AN_ENTRY * (program.code.len() + program.links.len()) as u64)
    }

    /// The index in `handlers` of the function that runs a handler, when it is told to stop at the handler's end.
    /// `None` for an empty handler.
    pub fn handler(&self, code: Range) -> Option<usize> {
        let found = self.handlers.binary_search_by_key(&code.start, |function| function.code.start).ok();
        found.filter(|_| !code.is_empty())
    }
}

/// Blocks, of which the first is run first. Every exit leads to later blocks, and every block can be reached.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The bytecode that it stands for. Handlers that start at the same place share the function of the longest.
    pub code: Range,
    /// Whether it has a [`Test::Stops`], and so has to be told where the handler that is being run ends.
    pub has_stops: bool,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub exit: Exit,
}

/// A bit from `Schema::bits` on is a temporary. It is local to a function unless [`Op::Once`](crate::Op::Once) guards it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statement {
    /// Sets a bit to the test's result, or with `invert` to its negation.
    Set { to: Bit, test: Test, invert: bool },
    /// Runs the instruction at this position for the agent, whatever its `lanes` are. Its other operands are in their
    /// columns. It is none that steers lanes (1 to 10), nor `Compare`, `Act` or `Machine`. An `Abort` is reached only where
    /// its `state` is set, and clears it.
    Do(u32),
    /// Runs the chain of handlers that starts at this link, each if its `only` is set.
    Run(u32),
    /// Runs a handler. Only handlers have these.
    Call(Range),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    /// Only in a `Set`.
    True,
    /// A bit of the agent's state or a temporary. Never one below [`Bit::WAKE`].
    Bit(Bit),
    /// Of two such bits.
    Logic(Logic, Bit, Bit),
    Compare(Compare, Word, Word),
    /// Whether this think has passed the flag before. Testing it passes it. Only in a `Branch`.
    Once(u32),
    /// Whether the handler that is being run ends at this position. Only in a `Branch`.
    Stops(u32),
}

/// How a block ends. The numbers in `to`, `yes`, `no`, `next`, `body` and `after` are those of blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Return,
    Jump {
        to: u32,
    },
    Branch {
        test: Test,
        yes: u32,
        no: u32,
    },
    /// Does what the `Act` at `position` does to its `state`, its `commit`, the game and [`Bit::WAKE`], and goes on by the
    /// answer: Success, Failure or Running.
    Act {
        position: u32,
        next: [u32; 3],
    },
    /// Ticks the machine of the `Machine` at `position`, and goes on by the answer: Success, Failure or Running.
    Machine {
        position: u32,
        next: [u32; 3],
    },
    /// The `Each` at `position`: runs `body` for each `index` below both `length` and `cap`, then goes to `after`. It reads
    /// `length` before each round.
    /// The body is the blocks from `body` up to `after`. It is left only by `Continue` and `Break`, and entered only from here.
    Each {
        position: u32,
        body: u32,
        after: u32,
    },
    /// Ends a round of the innermost loop.
    Continue,
    /// Leaves the innermost loop, for its `after`.
    Break,
}

impl Exit {
    /// The blocks that it can lead to.
    pub fn targets(mut self) -> impl Iterator<Item = u32> {
        self.targets_mut().map(|target| target.copied()).into_iter().flatten()
    }

    fn targets_mut(&mut self) -> [Option<&mut u32>; 3] {
        match self {
            Self::Return | Self::Continue | Self::Break => [None, None, None],
            Self::Jump { to } => [Some(to), None, None],
            Self::Branch { yes: first, no: second, .. } | Self::Each { body: first, after: second, .. } => {
                [Some(first), Some(second), None]
            }
            Self::Act { next, .. } | Self::Machine { next, .. } => next.each_mut().map(Some),
        }
    }
}
