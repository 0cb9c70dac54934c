//! Runs etho test files on the real runtime, and tells what they covered.
//!
//! [`run_tests`] is what `etho test` calls, and a game's own test suite can call it too.

mod arithmetic;
mod compare;
mod coverage;
mod datum;
mod evaluate;
mod keys;
#[doc(hidden)]
pub mod plan;
mod play;
#[doc(hidden)]
pub mod sandbox;
mod stage;
mod suite;
#[doc(hidden)]
pub mod transcribe;
#[doc(hidden)]
pub mod why;

pub use coverage::{Coverage, CoverageItem, CoverageKind};
#[doc(hidden)]
pub use datum::Datum;
#[doc(hidden)]
pub use evaluate::mix;
#[doc(hidden)]
pub use keys::Keys;
pub use suite::{TestOptions, TestReport, TestResult, Verdict, run_tests};
