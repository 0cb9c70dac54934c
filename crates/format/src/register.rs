//! The two kinds of column that instructions work on. Each has one entry for every agent of a block.

use alloc::vec::Vec;
use core::fmt;

use crate::wire::{Source, Wire};

/// A column of bits: a bool, a piece of control state, or a set of lanes. The fixed ones come first, then the
/// behavior's state, then temporaries.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(pub u32);

impl Bit {
    /// Always clear.
    pub const NONE: Self = Self(0);
    /// Always set.
    pub const ALL: Self = Self(1);
    /// The lanes that think in this run of the main code.
    pub const THINKING: Self = Self(2);
    /// The lanes for which a handler is being run.
    pub const GIVEN: Self = Self(3);
    /// Takes results that nobody reads. The first column that code may write.
    pub const TRASH: Self = Self(4);
    /// The agent thinks on the next tick. The first column that is state.
    pub const WAKE: Self = Self(5);
    /// How `root` answered at its last think. The runtime clears both before the next.
    pub const SUCCEEDED: Self = Self(6);
    pub const FAILED: Self = Self(7);
    /// How many columns are fixed.
    pub const FIXED: u32 = 8;

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A column of 32-bit values. A vector takes three. An entity or moment takes two, low half first, and is stored plus
/// one, so that zero is every type's zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Constant,
    State,
    Temporary,
}

impl Word {
    pub const fn constant(index: u32) -> Self {
        Self(index << 2)
    }

    pub const fn state(index: u32) -> Self {
        Self(index << 2 | 1)
    }

    pub const fn temporary(index: u32) -> Self {
        Self(index << 2 | 2)
    }

    #[inline(always)]
    pub fn kind(self) -> WordKind {
        match self.0 & 3 {
            0 => WordKind::Constant,
            1 => WordKind::State,
            _ => WordKind::Temporary,
        }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> 2) as usize
    }
}

impl fmt::Debug for Bit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ["none", "all", "thinking", "given", "_", "wake", "succeeded", "failed"].get(self.index()) {
            Some(name) => f.write_str(name),
            None => write!(f, "b{}", self.0),
        }
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self.kind() {
            WordKind::Constant => 'c',
            WordKind::State => 's',
            WordKind::Temporary => 't',
        };
        write!(f, "{letter}{}", self.index())
    }
}

impl Wire for Bit {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
    }

    fn take(source: &mut Source) -> Self {
        Self(source.take())
    }
}

impl Wire for Word {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
    }

    fn take(source: &mut Source) -> Self {
        let raw: u32 = source.take();
        if raw & 3 == 3 {
            source.fail("a register is of no known kind");
        }
        Self(raw)
    }
}
