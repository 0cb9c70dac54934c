//! Going through the agents of a call.

use alloc::vec::Vec;

use fearless_simd::{Level, dispatch};

use crate::store::{GROUPS, LANES, Mask, Ones, ones};

/// One agent of a [`Batch`](crate::Batch) or of [`Senses`](crate::Senses). It has a meaning only in that call.
///
/// Its memory is that of its index as a `u32`, so that bindings can hand out a slice of rows as one of indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Row(u32);

impl Row {
    /// The agent's [`index`](crate::Agent::index).
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub(crate) fn lane(self) -> usize {
        self.index() % LANES
    }
}

/// The agents of a call, by ascending index. `for_each` is a little faster than a `for` loop.
#[derive(Clone, Debug)]
pub struct Rows<'a> {
    lanes: &'a Mask,
    /// The index of the agent in lane 0.
    first: usize,
    groups: Ones,
    /// What is left of the present group, and the index of its first lane.
    left: Ones,
    base: usize,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub(crate) fn new(lanes: &'a Mask, used: u32, first: usize) -> Self {
        Self { lanes, first, groups: ones(used.into()), left: ones(0), base: 0 }
    }
}

impl Iterator for Rows<'_> {
    type Item = Row;

    #[inline(always)]
    fn next(&mut self) -> Option<Row> {
        loop {
            if let Some(lane) = self.left.next() {
                return Some(Row((self.base + lane) as u32));
            }
            let group = self.groups.next()?;
            (self.left, self.base) = (ones(self.lanes.0[group % GROUPS]), self.first + group * 64);
        }
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Row) -> B>(self, start: B, mut step: F) -> B {
        let mut result = self.left.fold(start, |so_far, lane| step(so_far, Row((self.base + lane) as u32)));
        for group in self.groups {
            for lane in ones(self.lanes.0[group % GROUPS]) {
                result = step(result, Row((self.first + group * 64 + lane) as u32));
            }
        }
        result
    }
}

/// For each byte, the positions of its set bits.
const POSITIONS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut left, mut count) = (byte as u8, 0);
        while left != 0 {
            table[byte][count] = left.trailing_zeros() as u8;
            (left, count) = (left & (left - 1), count + 1);
        }
        byte += 1;
    }
    table
};

/// Lists the rows eight lanes at a time, with no branch that depends on the lanes.
pub(super) fn list<'r>(lanes: &Mask, used: u32, first: usize, level: Level, room: &'r mut Vec<Row>) -> &'r [Row] {
    if room.len() < LANES + 8 {
        room.resize(LANES + 8, Row(0));
    }
    let mut count = 0;
    dispatch!(level, _simd => {
        for group in ones(used.into()) {
            for (eighth, byte) in lanes.0[group % GROUPS].to_le_bytes().into_iter().enumerate() {
                let (base, positions) = ((first + group * 64 + eighth * 8) as u32, &POSITIONS[usize::from(byte)]);
                let rows: [Row; 8] = core::array::from_fn(|at| Row(base + u32::from(positions[at])));
                room[count..count + 8].copy_from_slice(&rows);
                count += byte.count_ones() as usize;
            }
        }
    });
    &room[..count]
}
