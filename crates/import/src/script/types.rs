//! Infers the type of each key, port and field from how it is used.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Absence;

/// In order of which wins when equally strong evidence disagrees: each can hold what the ones before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) enum Type {
    /// A handle to something that only the game understands.
    #[default]
    Entity,
    Bool,
    Int,
    Float,
    Text,
}

/// How much a use says about a type, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) enum Strength {
    /// Nothing is known.
    #[default]
    Fallback,
    /// An operator was applied to it, or it got an attribute's text, which may spell a value of any type.
    Guessed,
    /// It was passed to a port of that type.
    Passed,
    Assigned,
    Declared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) struct Evidence {
    pub strength: Strength,
    pub ty: Type,
}

/// Something other than a type that is found out about a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    /// The file itself sets it, which makes its key a var and not an input.
    Written,
    SetByGame,
    /// It can hold other values than the constants that are known of it.
    Open,
    /// It is given both booleans and numbers.
    Mixed,
    Can(Absence),
    /// Only scripts name it, and it has a capital letter or nothing tells its type.
    NamedLikeEnum,
    /// It is copied whole, or tested for equality with something that is not a constant, as an enum would be.
    StandsAlone,
    /// The game gets it as an argument.
    PassedToGame,
    /// It is a parameter whose argument can be `null`, `undefined` or `NaN`.
    MayBeUnset,
    /// A node asks whether it has been written.
    Watched,
}

/// Constants as they are spelt, without quotes.
pub(crate) type Constants = BTreeSet<String>;

/// Constants that are remembered of one value.
pub(crate) const MOST_CONSTANTS: usize = 32;

/// What is known of each slot, which is any string that stands for one key, port or field. It only ever grows.
#[derive(Debug, Default)]
pub(crate) struct Types {
    known: HashMap<String, Evidence>,
    facts: HashSet<(Fact, String)>,
    constants: HashMap<String, Constants>,
    fallback: Type,
    /// In the second round guesses count as certain, so that what is assigned from a guess can hold it.
    trusting: bool,
    changed: bool,
}

/// Translations in a round. Each carries a type at least one assignment further.
const MOST_PASSES: usize = 32;

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Self::Entity => "entity",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Text => "text",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Entity, Self::Bool, Self::Int, Self::Float, Self::Text].into_iter().find(|ty| ty.name() == name)
    }

    /// What a key starts as without a default.
    pub fn zero(self) -> &'static str {
        match self {
            Self::Entity => "none",
            Self::Bool => "false",
            Self::Int | Self::Float => "0",
            Self::Text => "''",
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }
}

impl Types {
    /// Runs `pass` until it learns nothing new, and gives its last result.
    pub fn infer<T>(fallback: Type, mut pass: impl FnMut(&mut Types) -> T) -> T {
        let mut types = Self { fallback, ..Self::default() };
        let mut passes = 0;
        loop {
            let result = pass(&mut types);
            passes += 1;
            if !std::mem::take(&mut types.changed) || passes == MOST_PASSES {
                if types.trusting {
                    return result;
                }
                (types.trusting, passes) = (true, 0);
            }
        }
    }

    pub fn get(&self, slot: &str) -> Evidence {
        self.known.get(slot).copied().unwrap_or(Evidence { strength: Strength::Fallback, ty: self.fallback })
    }

    pub fn suggest(&mut self, slot: &str, strength: Strength, ty: Type) {
        let evidence = Evidence { strength, ty };
        if strength > Strength::Fallback && evidence > self.get(slot) {
            self.known.insert(slot.to_owned(), evidence);
            self.changed = true;
        }
    }

    /// The slot is given a value of which this much is known.
    pub fn assign(&mut self, slot: &str, value: Evidence) {
        let trusted = self.trusting && value.strength > Strength::Fallback;
        self.suggest(slot, if trusted { Strength::Assigned } else { value.strength.min(Strength::Assigned) }, value.ty);
    }

    /// Suggests a type if nothing else has told one in the first round, and says whether it did.
    pub fn suggest_last(&mut self, slot: &str, ty: Type) -> bool {
        let untyped = self.trusting && self.get(slot).strength == Strength::Fallback;
        if untyped {
            self.suggest(slot, Strength::Guessed, ty);
        }
        untyped
    }

    pub fn constants(&self, slot: &str) -> Constants {
        self.constants.get(slot).cloned().unwrap_or_default()
    }

    pub fn add_constants(&mut self, slot: &str, constants: &Constants) {
        for constant in constants {
            let known = self.constants.entry(slot.to_owned()).or_default();
            if known.len() < MOST_CONSTANTS {
                self.changed |= known.insert(constant.clone());
            } else if !known.contains(constant) {
                self.note(Fact::Open, slot);
            }
        }
    }

    /// The two must have one type.
    pub fn link(&mut self, a: &str, b: &str) {
        let best = self.get(a).max(self.get(b));
        self.suggest(a, best.strength, best.ty);
        self.suggest(b, best.strength, best.ty);
    }

    /// Remembers something other than a type for the passes to come.
    pub fn note(&mut self, fact: Fact, slot: &str) {
        self.changed |= self.facts.insert((fact, slot.to_owned()));
    }

    pub fn noted(&self, fact: Fact, slot: &str) -> bool {
        self.facts.contains(&(fact, slot.to_owned()))
    }
}
