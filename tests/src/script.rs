//! What a game does to a crowd, tick by tick.

use std::fmt;

use crate::Value;

/// A run of ticks. Agents and squads are numbered from 0; agent `n` is the entity `#n`.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// The ticks, in order. Every agent that is still alive after the last is despawned.
    pub steps: Vec<Step>,
}

/// One tick, and what the game does before it.
#[derive(Clone, Debug)]
pub struct Step {
    /// What the game does first, in order.
    pub orders: Vec<Order>,
    /// The clock, in microseconds. It may stand still or go back.
    pub now: u64,
    /// Decides all that the game answers during this step.
    pub answers: Answers,
}

/// The game's answers in one step: a pure function of these fields, the agent, the call and its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Answers {
    /// Makes each step answer differently.
    pub salt: u64,
    /// How many in a hundred starts and updates are answered with success.
    pub success: u8,
    /// How many in a hundred are answered with failure. The rest keep running.
    pub failure: u8,
}

/// Something that the game does to one agent. It is skipped if the agent is not alive, or does not declare the name.
#[derive(Clone, Debug)]
pub struct Order {
    /// The agent's number.
    pub agent: usize,
    /// What is done to it.
    pub operation: Operation,
}

/// The part of an [`Order`] that says what is done.
#[derive(Clone, Debug)]
pub enum Operation {
    /// Spawns the agent. A script does so at most once for each number.
    Spawn {
        /// Which of the project's behaviors it runs, wrapping round.
        behavior: usize,
        /// The seed of its random stream.
        seed: u64,
        /// The phase of its thinks, in microseconds.
        phase: u64,
        /// Values of params.
        params: Vec<(&'static str, Value)>,
    },
    /// Despawns it.
    Despawn,
    /// Puts it in the squad of this number.
    Join(usize),
    /// Takes it out of its squad.
    Leave,
    /// Writes a key.
    Set(&'static str, Value),
    /// Sends an event with a payload.
    Send(&'static str, Vec<Value>),
}

impl Script {
    /// One more than the highest number of an agent.
    pub fn agents(&self) -> usize {
        self.steps.iter().flat_map(|step| &step.orders).map(|order| order.agent + 1).max().unwrap_or(0)
    }

    /// The same ticks, with only the orders that pass `keep`.
    pub fn filtered(&self, keep: impl Fn(&Order) -> bool) -> Script {
        let steps = self
            .steps
            .iter()
            .map(|step| Step { orders: step.orders.iter().filter(|order| keep(order)).cloned().collect(), ..*step });
        Script { steps: steps.collect() }
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, Step { orders, now, answers }) in self.steps.iter().enumerate() {
            writeln!(f, "step {number} at {now}us ({}% succeed, {}% fail)", answers.success, answers.failure)?;
            for order in orders {
                writeln!(f, "    #{} {:?}", order.agent, order.operation)?;
            }
        }
        Ok(())
    }
}
