//! A crowd: all the agents that run one pack, with their squads and their clock.

mod bind;
mod budget;
mod hash;
mod inspect;
mod keys;
mod post;
mod rates;
mod spawn;
mod squads;
mod threads;
mod tick;
mod turns;

use alloc::{boxed::Box, sync::Arc, vec::Vec};

use crate::exec::{Context, Scratch, World};
use crate::game::FaultTally;
use crate::live::{RecentLoads, Recorder};
use crate::plan::{Planning, SearchQueue};
use crate::store::{Block, LANES, Linked, Names, Squads, Troop};
use crate::vectors::Kernels;
use crate::{Agent, BehaviorId, Error, Manifest, Moment, Pack, Vectors};
pub(crate) use bind::{check_input, check_signature, unbound};
pub use inspect::RunningAction;
pub(crate) use post::Overflow;
pub use spawn::{Param, Spawn};
pub use threads::Job;
pub(crate) use tick::LAST_MICROSECOND;
pub use tick::Tick;

/// How a crowd is set up.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub(crate) seed: u64,
    vectors: Vectors,
    is_optimised: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, vectors: Vectors::default(), is_optimised: true }
    }
}

impl Options {
    /// Seed 0, the widest vectors, optimised code.
    pub fn new() -> Self {
        Self::default()
    }

    /// The seed from which each agent's random stream is made, unless it is spawned with its own.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The widest vectors to use. Results are the same with any.
    pub fn vectors(self, vectors: Vectors) -> Self {
        Self { vectors, ..self }
    }

    /// With `false`, all agents run the plain code that traced ones do, if the pack has it. Results are the same.
    pub fn optimised(self, is_optimised: bool) -> Self {
        Self { is_optimised, ..self }
    }
}

/// Agents of any of a pack's behaviors.
#[derive(Debug)]
pub struct Crowd {
    /// Tells its snapshots from those of other crowds.
    pub(crate) identity: Arc<()>,
    pub(crate) pack: Pack,
    pub(crate) options: Options,
    pub(crate) kernels: Kernels,
    pub(crate) names: Names,
    /// What the game has bound.
    pub(crate) bound: Manifest,
    /// By [`BehaviorId`].
    pub(crate) troops: Vec<Troop>,
    pub(crate) squads: Squads,
    pub(crate) clock: Clock,
    /// `None` unless something has been loaded since the last tick.
    pub(crate) recent_loads: Option<Arc<RecentLoads>>,
    pub(crate) faults: FaultTally,
    /// The most agents that think in one tick.
    pub(crate) budget: Option<usize>,
    pub(crate) planning: Planning,
    pub(crate) recorder: Option<Box<Recorder>>,
    /// Caps that were hit between ticks, to be reported by the next.
    pub(crate) unreported: Vec<post::Overflow>,

    /// One for each thread that has run; the first always exists. These and the lists below are kept for their memory.
    pub(crate) scratch: Vec<Scratch>,
    office: post::Office,
    queue: turns::Queue,
    askers: Vec<squads::Asker>,
    pub(crate) search_queue: SearchQueue,
}

/// What has gone by.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    /// The last tick's time, in microseconds.
    pub now: u64,
    pub ticks: u64,
    pub spawns: u64,
}

impl Clock {
    /// The last tick's time, as columns hold moments.
    #[inline]
    pub fn moment(&self) -> u64 {
        Moment::at(self.now).0
    }
}

/// The parts of a crowd that running code needs, borrowed apart.
pub(crate) struct Parts<'a> {
    pub world: World<'a>,
    pub troops: &'a mut [Troop],
    pub scratch: &'a mut [Scratch],
}

impl Crowd {
    /// An empty crowd with the default [`Options`].
    pub fn new(pack: &Pack) -> Self {
        Self::with(pack, Options::new())
    }

    /// An empty crowd.
    pub fn with(pack: &Pack, options: Options) -> Self {
        Self {
            identity: Arc::new(()),
            pack: pack.clone(),
            options,
            kernels: Kernels::new(options.vectors),
            names: Names::new(),
            bound: Manifest::new(),
            troops: Vec::new(),
            squads: Squads::default(),
            clock: Clock::default(),
            recent_loads: None,
            faults: FaultTally::default(),
            budget: None,
            planning: Planning::default(),
            recorder: None,
            unreported: Vec::new(),
            scratch: alloc::vec![Scratch::default()],
            office: post::Office::default(),
            queue: turns::Queue::default(),
            askers: Vec::new(),
            search_queue: SearchQueue::default(),
        }
    }

    /// The pack that it runs.
    pub fn pack(&self) -> &Pack {
        &self.pack
    }

    /// The vectors that its kernels use on this CPU.
    pub fn vectors(&self) -> Vectors {
        self.kernels.vectors
    }

    /// The clock at the last tick, in microseconds.
    pub fn now(&self) -> u64 {
        self.clock.now
    }

    #[inline]
    pub(crate) fn parts(&mut self) -> Parts<'_> {
        let world = World {
            now: self.clock.moment(),
            tick: self.clock.ticks,
            seed: self.options.seed,
            is_optimised: self.options.is_optimised,
            kernels: self.kernels,
            planning: self.planning,
            is_recording: self.is_recording(),
            names: &self.names,
            squads: &self.squads,
            faults: &self.faults,
        };
        Parts { world, troops: &mut self.troops, scratch: &mut self.scratch }
    }

    #[inline]
    pub(crate) fn troop(&self, behavior: BehaviorId) -> Result<&Troop, Error> {
        self.troops.get(behavior.0 as usize).ok_or_else(|| Error::stale("behavior"))
    }

    /// A living agent's behavior, block and lane.
    #[inline]
    pub(crate) fn locate(&self, agent: Agent) -> Result<(&Linked, &Block, usize), Error> {
        match self.troops.get(agent.behavior().0 as usize) {
            Some(troop) if troop.has(agent) => {
                Ok((&troop.linked, &troop.blocks[agent.index() / LANES], agent.index() % LANES))
            }
            _ => Err(Error::stale("agent")),
        }
    }

    #[inline]
    pub(crate) fn locate_mut(&mut self, agent: Agent) -> Result<(&Linked, &mut Block, usize), Error> {
        locate_in(&mut self.troops, agent)
    }
}

#[inline]
pub(crate) fn locate_in(troops: &mut [Troop], agent: Agent) -> Result<(&Linked, &mut Block, usize), Error> {
    match troops.get_mut(agent.behavior().0 as usize) {
        Some(troop) if troop.has(agent) => {
            Ok((&troop.linked, &mut troop.blocks[agent.index() / LANES], agent.index() % LANES))
        }
        _ => Err(Error::stale("agent")),
    }
}

/// Every block of every troop, with what it takes to run it.
#[inline]
pub(crate) fn blocks<'a>(
    world: &'a World<'a>,
    troops: &'a mut [Troop],
) -> impl Iterator<Item = (Context<'a>, &'a mut Block)> {
    troops.iter_mut().flat_map(move |Troop { linked, blocks, .. }| {
        let linked = &**linked;
        blocks
            .iter_mut()
            .enumerate()
            .map(move |(number, block)| (Context { world, linked, first: number * LANES }, block))
    })
}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Crowd>();
};
