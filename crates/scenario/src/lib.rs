//! Runs etho test files on the real runtime, and tells what they covered.
//!
//! [`run_tests`] is what `etho test` calls, and a game's own test suite can call it too.

mod arithmetic;
mod compare;
mod coverage;
#[allow(missing_docs)]
mod datum;
#[allow(missing_docs)]
mod evaluate;
#[allow(missing_docs)]
mod host;
mod keys;
mod play;
#[doc(hidden)]
pub mod random;
mod state;
mod suite;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod transcript;

pub use coverage::{Coverage, CoverageItem, CoverageKind};
pub use suite::{TestOptions, TestReport, TestResult, Verdict, run_tests};
// For the other etho crates.
#[doc(hidden)]
pub use {
    datum::Datum,
    evaluate::{Environment, Outside, mix},
    host::TestHost,
    keys::Keys,
    play::{Program, crowd_for, play_on, set_and_send},
    state::layout_hash,
    suite::run_tests_with,
};
