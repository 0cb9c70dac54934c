//! An archetype: all the agents of one behavior, in blocks, and the choice of a new agent's lane.
//!
//! Agents never move, so that a game can keep its own arrays by their index. To keep those that think on the same
//! ticks together, each group of 64 lanes is set aside for one bucket of phases: one sixteenth of the think period.

use alloc::{sync::Arc, vec::Vec};

use super::{Block, GROUPS, LANES, Linked};
use crate::error::error;
use crate::{Agent, Error};

pub(crate) const PHASE_BUCKETS: usize = 16;

/// The free lanes of one bucket, linked through their `serial`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FreeList {
    pub first: u32,
    pub count: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Archetype {
    pub linked: Arc<Linked>,
    pub blocks: Vec<Block>,
    /// The bucket of each group that has been opened.
    pub buckets: Vec<u8>,
    pub free: [FreeList; PHASE_BUCKETS],
    pub count: usize,
    /// A reload has taken its behavior away, so it has no agents and takes none.
    pub is_retired: bool,
}

impl Archetype {
    pub fn new(linked: Arc<Linked>, is_retired: bool) -> Self {
        Self { linked, blocks: Vec::new(), buckets: Vec::new(), free: Default::default(), count: 0, is_retired }
    }

    /// One more than the highest index that can be in use.
    #[inline]
    pub fn slots(&self) -> usize {
        self.buckets.len() * 64
    }

    #[inline]
    pub fn has(&self, agent: Agent) -> bool {
        let lane = agent.index() % LANES;
        let block = self.blocks.get(agent.index() / LANES);
        block.is_some_and(|block| block.alive.has(lane) && block.generation[lane] == agent.generation())
    }

    /// The handle of the agent in a lane of a block.
    #[inline]
    pub fn agent(&self, block: usize, lane: usize) -> Agent {
        Agent::new(self.linked.id, block * LANES + lane, self.blocks[block].generation[lane])
    }

    /// Takes a free lane for an agent whose grid has a think at `time`, and returns its index.
    pub fn occupy(&mut self, time: u64) -> Result<usize, Error> {
        let period = self.linked.schema().think_every.max(1);
        let mut bucket = ((time % period).saturating_mul(PHASE_BUCKETS as u64) / period) as usize;
        if self.free[bucket].count == 0 {
            // Mixing buckets costs less than spreading a few agents thinly, or leaving most lanes empty.
            let spare: u32 = self.free.iter().map(|list| list.count).sum();
            if spare > 0 && (self.count < 64 || spare as usize >= self.count.max(64 * PHASE_BUCKETS)) {
                bucket = (0..PHASE_BUCKETS).max_by_key(|&bucket| self.free[bucket].count).unwrap_or(0);
            } else {
                self.open_group(bucket)?;
            }
        }
        let list = &mut self.free[bucket];
        let (index, block) = (list.first as usize, &mut self.blocks[list.first as usize / LANES]);
        *list = FreeList { first: block.serial[index % LANES] as u32, count: list.count - 1 };
        block.alive.set(index % LANES, true);
        self.count += 1;
        Ok(index)
    }

    pub fn vacate(&mut self, index: usize) {
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        block.alive.set(lane, false);
        block.generation[lane] += 1;
        self.count -= 1;
        // A lane whose generations have run out is never used again, so that no handle comes back to life.
        if block.generation[lane] < Agent::GENERATIONS {
            self.add_free(index);
        }
    }

    pub fn open_group(&mut self, bucket: usize) -> Result<(), Error> {
        let (group, first) = (self.buckets.len(), self.slots());
        if first >= Agent::INDICES {
            let name = &self.linked.schema().name;
            return Err(error!(Limit, "a crowd holds at most {} agents of `{name}`", Agent::INDICES));
        }
        if group % GROUPS == 0 {
            self.blocks.push(Block::new(&self.linked));
        }
        self.blocks[group / GROUPS].widen(&self.linked, group % GROUPS + 1);
        self.buckets.push(bucket as u8);
        (first..first + 64).rev().for_each(|index| self.add_free(index));
        Ok(())
    }

    pub fn add_free(&mut self, index: usize) {
        let list = &mut self.free[usize::from(self.buckets[index / 64])];
        self.blocks[index / LANES].serial[index % LANES] = list.first.into();
        *list = FreeList { first: index as u32, count: list.count + 1 };
    }
}
