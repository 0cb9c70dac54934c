//! Tests across the etho crates: a reference interpreter, a generator of cases, and a driver that compares the two.
//!
//! `docs/correctness.md` describes the method.

mod answers;
pub mod drive;
pub mod fuzz;
pub mod generate;
mod record;
pub mod reference;
mod script;
mod value;

pub use record::{Call, Fault, Record, Status, Verb};
pub use script::{Answers, Operation, Order, Script, Step};
pub use value::Value;

/// The Rust in the manual compiles.
#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Embedding;

#[cfg(doctest)]
#[doc = include_str!("../../docs/live.md")]
struct Live;

#[cfg(doctest)]
#[doc = include_str!("../../docs/world.md")]
struct World;
