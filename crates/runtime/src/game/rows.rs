//! Going through the agents of a call.

use crate::store::{GROUPS, LANES, Mask, Ones, ones};

/// One agent of a [`Batch`](crate::Batch) or of [`Senses`](crate::Senses). It has a meaning only in that call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row(usize);

impl Row {
    /// The agent's [`index`](crate::Agent::index).
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0
    }

    #[inline(always)]
    pub(crate) fn lane(self) -> usize {
        self.0 % LANES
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
                return Some(Row(self.base + lane));
            }
            let group = self.groups.next()?;
            (self.left, self.base) = (ones(self.lanes.0[group % GROUPS]), self.first + group * 64);
        }
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Row) -> B>(self, start: B, mut step: F) -> B {
        let mut result = self.left.fold(start, |so_far, lane| step(so_far, Row(self.base + lane)));
        for group in self.groups {
            for lane in ones(self.lanes.0[group % GROUPS]) {
                result = step(result, Row(self.first + group * 64 + lane));
            }
        }
        result
    }
}
