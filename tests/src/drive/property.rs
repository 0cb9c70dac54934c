//! Checks a property on generated cases, and shrinks the first that breaks it.

use std::cell::Cell;

use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use super::Built;
use crate::generate::{Case, Cases};

/// Panics with the smallest case that it finds for which `property` gives an error or panics.
pub fn check(cases: Cases, count: u32, seed: u64, property: impl Fn(&Case, &Built) -> Result<(), String>) {
    if let Err(report) = try_check(cases, count, seed, property) {
        panic!("{report}");
    }
}

/// Like [`check`], but returns the report.
pub fn try_check(
    cases: Cases,
    count: u32,
    seed: u64,
    property: impl Fn(&Case, &Built) -> Result<(), String>,
) -> Result<(), String> {
    let config = Config {
        cases: count,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 20_000,
        max_shrink_time: 60_000,
        ..Config::default()
    };
    // A generated project must compile. While a case is being shrunk, a trial that does not is merely no use.
    let shrinking = Cell::new(false);
    let refused = Cell::new(false);
    let outcome = TestRunner::new(config).run(&cases, |case| {
        if refused.get() {
            return Ok(());
        }
        // This stays set if the compiler or the property panics.
        let was_shrinking = shrinking.replace(true);
        match Built::new(&case.project) {
            Ok(built) => property(&case, &built).map_err(TestCaseError::fail)?,
            Err(_) if was_shrinking => {}
            Err(errors) => {
                refused.set(true);
                return Err(TestCaseError::fail(errors));
            }
        }
        shrinking.set(was_shrinking);
        Ok(())
    });
    outcome.map_err(|error| match error {
        TestError::Fail(reason, case) => format!("with seed {seed}: {reason}\n{case:?}"),
        TestError::Abort(reason) => format!("with seed {seed}: {reason}"),
    })
}
