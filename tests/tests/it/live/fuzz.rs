//! A quick run of the fuzzer. `examples/fuzz.rs` makes long ones.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use etho_tests::fuzz::Corpus;

#[test]
fn mutated_files_are_refused_or_run() {
    let corpus = Corpus::new(4);
    let attempt =
        |number| catch_unwind(AssertUnwindSafe(|| corpus.attempt(number))).unwrap_or_else(|_| panic!("input {number}"));
    let outcomes: BTreeSet<_> = (0..3000).map(attempt).collect();
    assert_eq!(outcomes.len(), 12, "each of the six kinds should be both refused and accepted: {outcomes:?}");
}
