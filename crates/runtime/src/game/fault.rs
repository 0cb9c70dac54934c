//! A cap that an agent has hit at run time.

use core::fmt;

use etho_format::{Place, limits};

use crate::store::Linked;
use crate::{Agent, Entity};

/// Which cap was hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// `max_events` were waiting, so one more was dropped.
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

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManyEvents => f.write_str("an event was dropped because `max_events` were already waiting"),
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
}

impl<'a> Fault<'a> {
    pub(crate) fn new(linked: &'a Linked, agent: Agent, entity: Entity, kind: FaultKind, place: Option<Place>) -> Self {
        let place = linked.behavior.debug.as_ref().zip(place);
        let place = place.map(|(debug, place)| (debug.files[place.file as usize].as_str(), place.line));
        Self { agent, entity, kind, behavior: &linked.schema().name, place }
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
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|(file, line)| write!(f, "{file}:{line}: "))?;
        write!(f, "agent {} of `{}`", self.agent.index(), self.behavior)?;
        self.entity.get().iter().try_for_each(|entity| write!(f, " (#{entity})"))?;
        write!(f, ": {}", self.kind)
    }
}
