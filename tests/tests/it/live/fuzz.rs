//! A quick run of the fuzzer. `examples/fuzz.rs` makes long ones.

use std::collections::BTreeSet;

use etho_tests::fuzz::Corpus;

#[test]
fn mutated_files_are_refused_or_run_within_their_memory() {
    let corpus = Corpus::new(4);
    let outcomes: Vec<_> = (0..3000).map(|number| corpus.attempt(number).unwrap()).collect();
    let kinds: BTreeSet<_> = outcomes.iter().map(|outcome| (outcome.target, outcome.is_accepted)).collect();
    assert_eq!(kinds.len(), 12, "each of the six kinds should be both refused and accepted: {kinds:?}");
    assert!(outcomes.iter().any(|outcome| outcome.tightest.bytes > 1 << 16), "allocations are not being counted");
}
