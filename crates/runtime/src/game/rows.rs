//! Going through the agents of a call.

use alloc::vec::Vec;

use fearless_simd::{Level, Simd, dispatch, mask32x16, prelude::*, u32x16};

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

/// Lists the rows many lanes at a time, with no branch that depends on the lanes.
pub(super) fn list<'r>(lanes: &Mask, used: u32, first: usize, level: Level, room: &'r mut Vec<Row>) -> &'r [Row] {
    if room.len() < LANES + 64 {
        room.resize(LANES + 64, Row(0));
    }
    let mut count = 0;
    dispatch!(level, simd => {
        for group in ones(used.into()) {
            let lanes = lanes.0[group % GROUPS];
            list_group(simd, lanes, (first + group * 64) as u32, &mut room[count..count + 64]);
            count += lanes.count_ones() as usize;
        }
    });
    &room[..count]
}

/// Writes one group's rows at the start of `to`, and may overwrite the rest of it.
#[inline(always)]
fn list_group<S: Simd>(simd: S, lanes: u64, first: u32, to: &mut [Row]) {
    let before = |lane: u32| (lanes & !(u64::MAX << lane)).count_ones().min(lane) as usize;
    // Only the widest vectors have an instruction for this.
    if <S::u32s as SimdBase<S>>::LEN == 16 {
        let ascending = u32x16::from_fn(simd, |lane| lane as u32) + first;
        for lane in [0, 16, 32, 48] {
            let indices = (ascending + lane).compress(mask32x16::from_bitmask(simd, lanes >> lane));
            to[before(lane)..][..16].copy_from_slice(&<[u32; 16]>::from(indices).map(Row));
        }
    } else {
        for lane in [0, 8, 16, 24, 32, 40, 48, 56] {
            let positions = &POSITIONS[usize::from((lanes >> lane) as u8)];
            let rows: [Row; 8] = core::array::from_fn(|at| Row(first + lane + u32::from(positions[at])));
            to[before(lane)..][..8].copy_from_slice(&rows);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::{Kernels, Vectors};

    #[test]
    fn every_width_lists_the_rows_in_order() {
        let patterns = [u64::MAX, 0, 1, 1 << 63, 0x8000_ffff_0001_0180, 0x9e37_79b9_7f4a_7c15];
        for lanes in [Mask::ALL, Mask(core::array::from_fn(|group| patterns[group % patterns.len()]))] {
            let (used, mut room) = (lanes.used(GROUPS), Vec::new());
            for vectors in [Vectors::Scalar, Vectors::Bits128, Vectors::Bits256, Vectors::Bits512] {
                let listed = list(&lanes, used, LANES, Kernels::new(vectors).level, &mut room);
                assert!(listed.iter().copied().eq(Rows::new(&lanes, used, LANES)), "{vectors}");
            }
        }
    }
}
