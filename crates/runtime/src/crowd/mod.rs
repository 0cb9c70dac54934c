//! A crowd: all the agents that run one pack, with their squads and their clock.

mod any_key;
mod assume;
mod bind;
mod budget;
mod hash;
mod inspect;
mod keys;
mod messages;
mod rates;
mod raw_columns;
mod spawn;
mod squads;
mod think_queue;
mod threads;
mod tick;
mod tokens;

use alloc::{boxed::Box, sync::Arc, vec::Vec};

use crate::exec::{Context, Scratch, World};
use crate::game::FaultTally;
use crate::live::{RecentLoads, Recorder};
use crate::plan::{Planning, SearchQueue};
use crate::store::{Archetype, Block, EntityMap, LANES, Linked, Names, Squads, TokenPool};
use crate::vectors::Kernels;
use crate::{Agent, BehaviorId, Error, Manifest, Moment, Pack, Vectors};
pub use any_key::{AnyKey, KeyValues};
pub(crate) use bind::{check_bound, check_input, check_signature};
pub use inspect::RunningAction;
pub(crate) use messages::Overflow;
pub use raw_columns::RawColumn;
pub use spawn::{Param, Spawn};
pub use threads::{Job, Jobs};
pub(crate) use tick::LAST_MICROSECOND;
pub use tick::Tick;

/// Up to about this many thinkers, the branching program runs the examples faster than the bytecode does.
const BRANCHING_LANES: usize = 20;

/// How a crowd is set up.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub(crate) seed: u64,
    vectors: Vectors,
    is_optimised: bool,
    branching_lanes: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, vectors: Vectors::default(), is_optimised: true, branching_lanes: BRANCHING_LANES }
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

    /// Runs the branching program wherever it can be run, or nowhere. It serves tests and is not a stable call.
    #[doc(hidden)]
    pub fn branching(self, is_wanted: bool) -> Self {
        Self { branching_lanes: if is_wanted { 64 } else { 0 }, ..self }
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
    pub(crate) archetypes: Vec<Archetype>,
    pub(crate) squads: Squads,
    pub(crate) tokens: TokenPool,
    pub(crate) clock: Clock,
    /// `None` unless something has been loaded since the last tick.
    pub(crate) recent_loads: Option<Arc<RecentLoads>>,
    /// False only if no agent is paused.
    pub(crate) may_have_paused: bool,
    pub(crate) faults: FaultTally,
    /// The most agents that think in one tick.
    pub(crate) budget: Option<usize>,
    pub(crate) planning: Planning,
    pub(crate) recorder: Option<Box<Recorder>>,
    /// It replays a recording of the first release, so its agents must get the indices that they got there.
    pub(crate) places_as_released: bool,
    /// Caps that were hit between ticks, to be reported by the next.
    pub(crate) unreported: Vec<messages::Overflow>,

    /// One for each thread that has run; the first always exists. These and the fields below only spare allocations.
    pub(crate) scratch: Vec<Scratch>,
    job_slots: Vec<threads::JobSlot>,
    dispatcher: messages::Dispatcher,
    /// Each entity's agents, with their serials. `None` until a behavior sends to an entity, and after a load.
    pub(crate) by_entity: Option<EntityMap<(u64, Agent)>>,
    queue: think_queue::ThinkQueue,
    token_requests: Vec<tokens::TokenRequest>,
    pub(crate) search_queue: SearchQueue,
}

/// The time, and the counts of ticks and spawns so far.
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
    pub archetypes: &'a mut [Archetype],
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
            names: pack.names(),
            bound: Manifest::new(),
            archetypes: Vec::new(),
            squads: Squads::default(),
            tokens: TokenPool::default(),
            clock: Clock::default(),
            recent_loads: None,
            may_have_paused: false,
            faults: FaultTally::default(),
            budget: None,
            planning: Planning::default(),
            recorder: None,
            places_as_released: false,
            unreported: Vec::new(),
            scratch: alloc::vec![Scratch::default()],
            job_slots: Vec::new(),
            dispatcher: messages::Dispatcher::default(),
            by_entity: None,
            queue: think_queue::ThinkQueue::default(),
            token_requests: Vec::new(),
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
            branching_lanes: if self.options.is_optimised { self.options.branching_lanes } else { 0 },
            kernels: self.kernels,
            planning: self.planning,
            is_recording: self.is_recording(),
            names: &self.names,
            squads: &self.squads,
            taken: &self.tokens.taken,
            faults: &self.faults,
        };
        Parts { world, archetypes: &mut self.archetypes, scratch: &mut self.scratch }
    }

    #[inline]
    pub(crate) fn archetype(&self, behavior: BehaviorId) -> Result<&Archetype, Error> {
        self.archetypes.get(behavior.0 as usize).ok_or_else(|| Error::stale("behavior"))
    }

    #[inline]
    pub(crate) fn all_blocks(&self) -> impl Iterator<Item = &Block> {
        self.archetypes.iter().flat_map(|archetype| &archetype.blocks)
    }

    /// A living agent's behavior, block and lane.
    #[inline]
    pub(crate) fn locate(&self, agent: Agent) -> Result<(&Linked, &Block, usize), Error> {
        match self.archetypes.get(agent.behavior().0 as usize) {
            Some(archetype) if archetype.has(agent) => {
                Ok((&archetype.linked, &archetype.blocks[agent.index() / LANES], agent.index() % LANES))
            }
            _ => Err(Error::stale("agent")),
        }
    }

    #[inline]
    pub(crate) fn locate_mut(&mut self, agent: Agent) -> Result<(&Linked, &mut Block, usize), Error> {
        locate_in(&mut self.archetypes, agent)
    }
}

#[inline]
pub(crate) fn locate_in(archetypes: &mut [Archetype], agent: Agent) -> Result<(&Linked, &mut Block, usize), Error> {
    match archetypes.get_mut(agent.behavior().0 as usize) {
        Some(archetype) if archetype.has(agent) => {
            Ok((&archetype.linked, &mut archetype.blocks[agent.index() / LANES], agent.index() % LANES))
        }
        _ => Err(Error::stale("agent")),
    }
}

/// Every block of every archetype, with what it takes to run it.
#[inline]
pub(crate) fn blocks<'a>(
    world: &'a World<'a>,
    archetypes: &'a mut [Archetype],
) -> impl Iterator<Item = (Context<'a>, &'a mut Block)> {
    archetypes.iter_mut().flat_map(move |Archetype { linked, blocks, .. }| {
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
