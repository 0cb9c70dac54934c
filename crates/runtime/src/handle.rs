//! Handles: what a game keeps in place of names and agents. Each belongs to the crowd that gave it, and outlives reloads.

use core::{fmt, marker::PhantomData};

/// An agent. Once it is despawned its handle is an error for good, and never another agent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Agent(u64);

impl Agent {
    pub(crate) const INDICES: usize = 1 << 26;
    pub(crate) const BEHAVIORS: usize = 1 << 14;
    pub(crate) const GENERATIONS: u32 = 1 << 24;

    #[inline]
    pub(crate) fn new(behavior: BehaviorId, index: usize, generation: u32) -> Self {
        Self(index as u64 | u64::from(behavior.0) << 26 | u64::from(generation) << 40)
    }

    /// Its place among the agents of its behavior: the position of its value in a column. It stays the same while
    /// the agent lives, and may be given to another afterwards.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize & (Self::INDICES - 1)
    }

    /// Its behavior.
    #[inline]
    pub fn behavior(self) -> BehaviorId {
        BehaviorId((self.0 >> 26) as u32 & (Self::BEHAVIORS as u32 - 1))
    }

    #[inline]
    pub(crate) fn generation(self) -> u32 {
        (self.0 >> 40) as u32
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Agent({}/{}v{})", self.behavior().0, self.index(), self.generation())
    }
}

/// A squad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Squad(pub(crate) u64);

/// A behavior of the crowd's pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BehaviorId(pub(crate) u32);

/// An action, command or query, in every behavior that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Call(pub(crate) u32);

/// An event, in every behavior that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Event(pub(crate) u32);

/// A key that is a list, in every behavior that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct List(pub(crate) u32);

/// A blackboard key whose values are `T`s, in every behavior that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key<T>(pub(crate) u32, PhantomData<fn() -> T>);

impl<T> Key<T> {
    /// A number that stands for it, for bindings to other languages.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The inverse of `to_bits`. Any number is safe: each use checks the handle and its type.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits, PhantomData)
    }
}

macro_rules! as_bits {
    ($($handle:ident: $bits:ty),+) => {$(
        impl $handle {
            /// A number that stands for it, for tables and for bindings to other languages.
            #[inline]
            pub const fn to_bits(self) -> $bits {
                self.0
            }

            /// The inverse of `to_bits`. Any number is safe: each use checks the handle.
            #[inline]
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }
        }
    )+};
}
as_bits!(Agent: u64, Squad: u64, BehaviorId: u32, Call: u32, Event: u32, List: u32);
