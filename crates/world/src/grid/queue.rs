//! The open list: a ring of narrow buckets, so that neither adding nor taking compares entries.
//!
//! Within a bucket the last in is the first out, which sends ties deep. A search must therefore be ready to reach a
//! cell again at a slightly lower cost, and must finish the bucket in which it meets the goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const BUCKETS: usize = 2048;
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    /// Each bucket's newest entry.
    heads: Vec<u32>,
    /// A cell, and the entry before it in its bucket.
    entries: Vec<(u32, u32)>,
    in_ring: usize,
    /// Entries too dear for the ring, by bucket. Only steps into very costly areas come here.
    beyond: BinaryHeap<Reverse<(u64, u32)>>,
    /// The bucket being emptied. A cost's bucket is the cost shifted right by `shift`.
    bucket: u64,
    shift: u32,
}

impl Queue {
    /// Empties the queue for a search in which no total is below `floor` and no step costs less than `step`.
    pub fn reset(&mut self, floor: u64, step: u64) {
        self.heads.clear();
        self.heads.resize(BUCKETS, NONE);
        self.entries.clear();
        self.beyond.clear();
        self.shift = (step / 12).max(1).ilog2();
        (self.in_ring, self.bucket) = (0, floor >> self.shift);
    }

    /// No entry has a lower total than this.
    #[inline]
    pub fn floor(&self) -> u64 {
        self.bucket << self.shift
    }

    #[inline]
    pub fn push(&mut self, total: u64, index: usize) {
        let bucket = (total >> self.shift).max(self.bucket);
        match bucket - self.bucket < BUCKETS as u64 {
            true => self.link(bucket, index as u32),
            false => self.beyond.push(Reverse((bucket, index as u32))),
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        loop {
            let head = &mut self.heads[self.bucket as usize % BUCKETS];
            if let Some(&(index, older)) = self.entries.get(*head as usize) {
                *head = older;
                self.in_ring -= 1;
                return Some(index as usize);
            }
            self.bucket = if self.in_ring > 0 { self.bucket + 1 } else { self.beyond.peek()?.0.0 };
            while let Some(&Reverse((bucket, index))) = self.beyond.peek().filter(|far| far.0.0 == self.bucket) {
                self.beyond.pop();
                self.link(bucket, index);
            }
        }
    }

    #[inline]
    fn link(&mut self, bucket: u64, index: u32) {
        let older = std::mem::replace(&mut self.heads[bucket as usize % BUCKETS], self.entries.len() as u32);
        self.entries.push((index, older));
        self.in_ring += 1;
    }
}
