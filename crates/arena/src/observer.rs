//! Timing and tracing a match from outside.

use etho_runtime::TraceEvent;

/// The parts of a tick, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The script, the spatial indices, sight, hearing and memory.
    Senses,
    /// Events, inputs and the crowd's tick, with the calls that it makes.
    Decisions,
    /// Blows and trade, paths, avoidance and walls.
    Movement,
}

/// Watches a tick. It cannot change what happens.
pub trait Observer {
    /// A phase has ended: the place to read a clock.
    fn phase_ended(&mut self, _phase: Phase) {}

    /// The [traced](crate::Arena::trace) agent with this id has done something.
    fn trace(&mut self, _id: usize, _event: &TraceEvent<'_>) {}
}

impl Observer for () {}
