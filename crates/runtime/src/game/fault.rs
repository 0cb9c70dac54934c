//! A cap that an agent has hit at run time.

use core::fmt;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use etho_format::{SourcePosition, limits};

use crate::exec::Context;
use crate::{Agent, Entity};

/// Which cap was hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// 65,536 events, or 4 MiB of them, were waiting for the agent, so one more was refused. [`Fault::event`] names it.
    TooManyEvents,
    /// A list was given more elements than it holds; the rest were dropped.
    ListTooLong,
    /// A machine had too many raised events waiting, and dropped them.
    TooManyRaisedEvents,
    /// A machine took too many steps in one settling, and stayed where it had got to.
    NeverSettles,
    /// A search for a goal stopped at `max_nodes`, or at the limit of its memory or work, so the goal counted as having no plan.
    SearchTooLarge,
    /// The best plan for a goal was longer than `max_steps`, so the goal counted as having none.
    PlanTooLong,
    /// A machine did too much work in one think, so it took no more transitions and passed over its further events.
    TooMuchWork,
}

const REFUSED: &str = "was refused because 65,536 events, or 4 MiB of them, were already waiting";

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManyEvents => write!(f, "an event {REFUSED}"),
            Self::ListTooLong => f.write_str("a list was given more elements than it holds, and the rest were dropped"),
            Self::TooManyRaisedEvents => {
                write!(f, "a machine had more than {} raised events waiting, and dropped them", limits::RAISED_EVENTS)
            }
            Self::SearchTooLarge => f.write_str(
                "the search for this goal reached `max_nodes`, or its limit of memory or work, without finding a plan",
            ),
            Self::PlanTooLong => f.write_str("the best plan for this goal has more steps than `max_steps`"),
            Self::NeverSettles => write!(f, "a machine had not settled after {} steps", limits::SETTLE_STEPS),
            Self::TooMuchWork => f.write_str(
                "a machine's events, steps and loops over lists were too much for one think, and it stopped",
            ),
        }
    }
}

/// A cap that an agent has hit. The agent is in a valid state and goes on; no other agent is affected.
#[derive(Clone, Copy, Debug)]
pub struct Fault<'a> {
    agent: Agent,
    entity: Entity,
    kind: FaultKind,
    behavior: &'a str,
    place: Option<(&'a str, u32)>,
    is_first: bool,
    pub(crate) event: Option<&'a str>,
}

impl<'a> Fault<'a> {
    /// Counts it, too.
    pub(crate) fn new(
        context: &Context<'a>,
        agent: Agent,
        entity: Entity,
        kind: FaultKind,
        place: Option<SourcePosition>,
    ) -> Self {
        let (linked, is_first) = (context.linked, context.world.faults.add(kind));
        let place = linked.behavior.debug.as_ref().zip(place);
        let place = place.map(|(debug, place)| (debug.files[place.file as usize].as_str(), place.line));
        Self { agent, entity, kind, behavior: &linked.schema().name, place, is_first, event: None }
    }

    /// The agent.
    pub fn agent(&self) -> Agent {
        self.agent
    }

    /// The entity that the agent was spawned with.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Which cap.
    pub fn kind(&self) -> FaultKind {
        self.kind
    }

    /// The name of the event that was refused, for [`FaultKind::TooManyEvents`].
    pub fn event(&self) -> Option<&'a str> {
        self.event
    }

    /// What happened, in words, without the agent and the source line.
    pub fn cause(&self) -> impl fmt::Display {
        fmt::from_fn(|f| match self.event {
            Some(event) => write!(f, "the event `{event}` {REFUSED}"),
            None => write!(f, "{}", self.kind),
        })
    }

    /// The name of the agent's behavior.
    pub fn behavior(&self) -> &'a str {
        self.behavior
    }

    /// The source file, unless the pack is stripped.
    pub fn file(&self) -> Option<&'a str> {
        self.place.map(|place| place.0)
    }

    /// The line in it, counted from 1.
    pub fn line(&self) -> Option<u32> {
        self.place.map(|place| place.1)
    }

    /// Whether it is its crowd's first fault of this kind. In a replay none is.
    pub fn is_first(&self) -> bool {
        self.is_first
    }

    /// What a game without a handler does: writes it to standard error [if it is the first](Fault::is_first) of its
    /// kind. Without the `std` feature there is nowhere to write.
    pub fn print_if_first(&self) {
        #[cfg(feature = "std")]
        if self.is_first {
            use std::io::Write;
            // `eprintln!` would panic if nobody reads standard error any more.
            let _ = writeln!(std::io::stderr(), "etho: {self}");
        }
    }
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|(file, line)| write!(f, "{file}:{line}: "))?;
        write!(f, "agent {} of `{}`", self.agent.index(), self.behavior)?;
        self.entity.get().iter().try_for_each(|entity| write!(f, " (#{entity})"))?;
        write!(f, ": {}", self.cause())
    }
}

/// The faults of one crowd, which any of its threads may add to.
#[derive(Debug, Default)]
pub(crate) struct FaultTally {
    /// A bit for each kind that there has been.
    kinds: AtomicU32,
    count: AtomicUsize,
}

impl FaultTally {
    /// Returns whether it is the first of its kind.
    fn add(&self, kind: FaultKind) -> bool {
        self.count.fetch_add(1, Relaxed);
        self.kinds.fetch_or(1 << kind as u32, Relaxed) & 1 << kind as u32 == 0
    }

    /// How many there have been since the last call.
    #[inline]
    pub fn take_count(&mut self) -> usize {
        core::mem::take(self.count.get_mut())
    }

    /// From now on no fault is the first of its kind.
    pub fn mute(&mut self) {
        *self.kinds.get_mut() = u32::MAX;
    }
}
