//! Runs etho behavior packs for crowds of agents.
//!
//! Load a [`Pack`], make a [`Crowd`] of it, turn names into handles, and spawn agents. Each frame, write their inputs
//! and call [`Crowd::tick`] with your clock and your [`Game`], which is asked to carry out actions in [`Batch`]es.
//! [`EachAgent`] and [`Polled`] offer the same one agent at a time, and as a queue to read after the tick.
//!
//! Without the `std` feature this crate needs only `core` and `alloc`.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod crowd;
mod decimal;
mod error;
mod exec;
mod game;
mod handle;
mod live;
mod manifest;
mod order;
mod pack;
#[allow(missing_docs, reason = "`planner_tables` shows its insides to the export")]
mod plan;
mod store;
mod value;
mod vectors;

/// Whether this is the build for the npm package, which is made for size and cannot trace.
const IS_SMALL: bool = cfg!(etho_small);
/// The npm package has one module with recordings, and one without.
const CAN_RECORD: bool = !IS_SMALL || cfg!(feature = "small-recording");

pub use crowd::{AnyKey, Crowd, Job, Jobs, KeyValues, Options, Param, RawColumn, RunningAction, Spawn, Tick};
pub use error::{Error, ErrorKind};
pub use game::{
    Actor, Arguments, Batch, EachAgent, Fault, FaultKind, Game, Order, OrderKind, Polled, Request, Row, Rows, Senses,
    Status, Ticket, TraceEvent, TraceKind,
};
pub use handle::{Agent, BehaviorId, Call, Event, Key, List, Squad};
pub use live::{
    AgentSnapshot, Change, Difference, Fate, Fix, Load, Loaded, Replay, ReplayOptions, Replayed, Report, Snapshot,
    Subject, TakenToken,
};
pub use manifest::Manifest;
pub use pack::{BehaviorInfo, CallInfo, FieldInfo, KeyInfo, Pack, Role};
#[doc(hidden)]
pub use plan::planner_tables;
pub use plan::{
    ActionReachability, PlanOutcome, PlanReport, PlanStep, Planning, Reachability, SearchJob, SearchLimit, TracedSearch,
};
pub use value::{Data, Entity, Moment, Text, Type, Value, Variant};
pub use vectors::Vectors;
