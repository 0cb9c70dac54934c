//! The columns of up to 1,024 agents of one behavior.

use alloc::{vec, vec::Vec};

use etho_format::Bit;

use super::{BlockClaims, EventPool, GROUPS, Linked, Mask, Outbox, schedule::Schedule};
use crate::live::FixesMet;
use crate::plan::Searches;

/// The values of one column for a group of 64 lanes.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(etho_small), repr(align(64)))]
pub(crate) struct Chunk(pub [u32; 64]);

impl Chunk {
    pub const ZERO: Self = Self([0; 64]);
}

/// A column that takes no memory until something other than the default is stored in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sparse<T>(pub Vec<T>);

impl<T: Copy + Default + PartialEq> Sparse<T> {
    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.0.get(index).copied().unwrap_or_default()
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        match self.0.get_mut(index) {
            Some(entry) => *entry = value,
            None if value == T::default() => {}
            None => self.grow_and_set(index, value),
        }
    }

    /// The entries of a group of 64 lanes.
    #[inline]
    pub fn group_mut(&mut self, group: usize) -> &mut [T; 64] {
        if self.0.len() < (group + 1) * 64 {
            self.grow_and_set(group * 64 + 63, T::default());
        }
        &mut self.0.as_chunks_mut().0[group]
    }

    #[cold]
    fn grow_and_set(&mut self, index: usize, value: T) {
        let length = (index + 1).next_power_of_two().max(64);
        self.0.reserve_exact(length - self.0.len());
        self.0.resize(length, T::default());
        self.0[index] = value;
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<T>()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    /// How many groups of 64 lanes have memory: a power of two up to [`GROUPS`].
    pub width: usize,
    /// The bit columns. Temporaries follow the state, so that code treats them all alike.
    pub bits: Vec<Mask>,
    /// State word `column` of group `group` is at `column * width + group`.
    pub words: Vec<Chunk>,

    pub alive: Mask,
    pub traced: Mask,
    /// `self`, as it is stored.
    pub entity: Vec<u64>,
    /// The number of the agent's spawn in its crowd. In a free lane, the next free index.
    pub serial: Vec<u64>,
    pub generation: Vec<u32>,
    /// How far the random stream is from where the crowd's seed and the serial start it.
    pub stream: Sparse<u64>,
    /// A squad's index plus one, and the agent's position among its members.
    pub squad: Sparse<(u32, u32)>,
    /// What the game has attached to the running action on each track, at `lane * tracks + track`.
    pub tags: Sparse<u64>,
    pub schedule: Schedule,
    pub searches: Searches,
    pub claims: BlockClaims,

    /// The lanes for which events wait.
    pub has_events: Mask,
    /// How many events wait for each lane.
    pub queued: Sparse<u32>,
    /// For each lane, room for `max_events` events of `event_words` words.
    pub queue: Vec<u32>,
    pub event_pool: EventPool,
    /// Sorted: each lane and [cause](crate::crowd::Overflow::cause) of which the next tick will report a fault.
    pub overflowed: Vec<(usize, u32)>,
    pub fixes: FixesMet,

    /// The lanes that are yet to think in the present tick.
    pub due: Mask,
    pub outbox: Outbox,
}

impl Block {
    pub fn new(linked: &Linked) -> Self {
        let mut block = Self { bits: vec![Mask::NONE; linked.bits], ..Self::default() };
        block.bits[Bit::ALL.index()] = Mask::ALL;
        block
    }

    /// Gives memory to at least this many groups.
    pub fn widen(&mut self, linked: &Linked, groups: usize) {
        let width = groups.next_power_of_two().min(GROUPS);
        if width <= self.width {
            return;
        }
        let mut words = vec![Chunk::ZERO; linked.schema().words as usize * width];
        if self.width > 0 {
            for (wide, narrow) in words.chunks_mut(width).zip(self.words.chunks(self.width)) {
                wide[..narrow.len()].copy_from_slice(narrow);
            }
        }
        (self.words, self.width) = (words, width);
        self.entity.resize(width * 64, 0);
        self.serial.resize(width * 64, 0);
        // No handle has generation zero, so zeroed memory in the game is never a valid one.
        self.generation.resize(width * 64, 1);
        self.queue.resize(width * 64 * linked.queue_words, 0);
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn bit(&self, bit: Bit) -> &Mask {
        &self.bits[bit.index()]
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn bit_mut(&mut self, bit: Bit) -> &mut Mask {
        &mut self.bits[bit.index()]
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn word(&self, column: u32, lane: usize) -> u32 {
        self.words[column as usize * self.width + lane / 64].0[lane % 64]
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn set_word(&mut self, column: u32, lane: usize, value: u32) {
        self.words[column as usize * self.width + lane / 64].0[lane % 64] = value;
    }

    #[inline]
    pub fn is_traced(&self, lane: usize) -> bool {
        !crate::IS_SMALL && self.traced.has(lane)
    }

    /// Two words that hold an entity, a moment or another 64-bit number.
    #[inline]
    pub fn wide(&self, column: u32, lane: usize) -> u64 {
        crate::value::joined(self.word(column, lane), self.word(column + 1, lane))
    }

    pub fn set_wide(&mut self, column: u32, lane: usize, value: u64) {
        self.set_word(column, lane, value as u32);
        self.set_word(column + 1, lane, (value >> 32) as u32);
    }

    /// Puts a lane in the state of an agent that has just been spawned with no params.
    pub fn reset(&mut self, linked: &Linked, lane: usize) {
        let schema = linked.schema();
        self.bits[Bit::WAKE.index()..schema.bits as usize].iter_mut().for_each(|bits| bits.set(lane, false));
        (0..schema.words).for_each(|column| self.set_word(column, lane, 0));
        for (key, default) in schema.keys.iter().zip(&linked.defaults) {
            self.store(key.ty, key.at, lane, *default);
        }
        linked.default_elements.iter().for_each(|&(column, word)| self.set_word(column, lane, word));
        [&mut self.traced, &mut self.has_events].into_iter().for_each(|mask| mask.set(lane, false));
        self.overflowed.retain(|overflow| overflow.0 != lane);
        self.searches.forget(lane);
        self.claims.clear(lane);
        self.clear_queue(lane);
        self.stream.set(lane, 0);
        self.squad.set(lane, (0, 0));
        self.schedule.reset(lane, schema.think_every);
        self.bit_mut(Bit::WAKE).set(lane, true);
    }

    /// All the memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.bits[..])
            + size_of_val(&self.words[..])
            + 8 * (self.entity.capacity() + self.serial.capacity())
            + 4 * (self.generation.capacity() + self.queue.capacity())
            + self.stream.bytes()
            + self.squad.bytes()
            + self.tags.bytes()
            + self.queued.bytes()
            + self.event_pool.bytes()
            + self.schedule.bytes()
            + self.searches.bytes()
            + self.claims.bytes()
    }
}
