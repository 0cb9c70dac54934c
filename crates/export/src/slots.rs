//! Where an agent's state lies in its table: the bits as booleans, then the words, then the keys that no code uses.
//! Last come the inputs as the game last gave them, for `inputs.rs`.
//!
//! A word holds its value, not its bits, and 0 is every type's zero. An entity or a moment lies whole in its low word,
//! and its high word is always 0.

use std::collections::HashSet;

use etho_format::{Behavior, Bit, Key, Role, Type, Word, WordKind};

/// The slot that says when the agent is due, as `schedule.lua` describes. It follows the fixed bits.
pub const DUE: u32 = Bit::FIXED - Bit::WAKE.0 + 1;

#[derive(Default)]
pub struct Slots {
    bits: u32,
    /// The first slot of each key.
    keys: Vec<u32>,
    given: Vec<Option<u32>>,
    high_words: HashSet<u32>,
    /// The first word of each input and param.
    fixed_words: HashSet<usize>,
    count: u32,
}

impl Slots {
    pub fn new(Behavior { schema, .. }: &Behavior) -> Self {
        let bits = schema.bits - Bit::WAKE.0 + 1;
        let fixed = schema.keys.iter().filter(|key| key.is_used() && matches!(key.role, Role::Input | Role::Param));
        let fixed_words = fixed.filter(|key| key.ty != Type::Bool).map(|key| key.at as usize).collect();
        let mut slots = Self { bits, fixed_words, count: bits + schema.words, ..Self::default() };
        let is_wide = |ty| matches!(ty, Type::Entity | Type::Moment);
        for key in &schema.keys {
            let slot = if !key.is_used() {
                slots.count += words_of(key);
                slots.count + 1 - words_of(key)
            } else if key.ty == Type::Bool {
                slots.bit(Bit(key.at))
            } else {
                slots.high_words.extend(is_wide(key.ty).then_some(key.at + 1));
                slots.word(key.at)
            };
            slots.keys.push(slot);
        }
        for key in &schema.keys {
            let is_kept = key.role == Role::Input && key.is_used() && key.list.is_none();
            let size = match key.ty {
                Type::Bool | Type::Int | Type::Moment => 0,
                Type::Float | Type::Enum(_) | Type::Text | Type::Entity => u32::from(is_kept),
                Type::Vec3 => 3 * u32::from(is_kept),
            };
            slots.given.push((size > 0).then_some(slots.count + 1));
            slots.count += size;
        }
        let cells = schema.parts.iter().flat_map(|part| &part.cells).chain(&schema.cells);
        let single = cells.filter(|cell| is_wide(cell.ty) && cell.count == 1);
        slots.high_words.extend(single.map(|cell| cell.at + 1));
        slots
    }

    /// Of a bit of state. [`Bit::WAKE`] has the first slot.
    pub fn bit(&self, bit: Bit) -> u32 {
        bit.0 - Bit::WAKE.0 + 1 + u32::from(bit.0 >= Bit::FIXED)
    }

    pub fn word(&self, word: u32) -> u32 {
        self.bits + word + 1
    }

    /// The first slot of the key at a position in the schema.
    pub fn key(&self, key: usize) -> u32 {
        self.keys[key]
    }

    /// The first slot of the value that the game last gave for the key at a position, if that is converted and kept.
    pub fn given(&self, key: usize) -> Option<u32> {
        self.given[key]
    }

    /// The slots that are compared with a new value, and so start as NaN.
    pub fn last_values(&self) -> impl Iterator<Item = u32> {
        self.given.iter().flatten().copied()
    }

    /// Whether a state word is known to be the high word of an entity or a moment.
    pub fn is_high(&self, word: u32) -> bool {
        self.high_words.contains(&word)
    }

    /// Whether a word is known to have one value throughout a think.
    pub fn is_fixed(&self, word: Word) -> bool {
        match word.kind() {
            WordKind::Constant => true,
            WordKind::State => self.fixed_words.contains(&word.index()),
            WordKind::Temporary => false,
        }
    }

    /// How many slots come before the words.
    pub fn bits(&self) -> u32 {
        self.bits
    }

    pub fn count(&self) -> u32 {
        self.count
    }
}

pub fn words_of(key: &Key) -> u32 {
    key.list.as_ref().map_or(key.ty.words(), |list| 1 + list.capacity * list.stride())
}
