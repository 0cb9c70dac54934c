//! A long run of the fuzzer: `cargo run --release -p etho-tests --example fuzz -- FIRST COUNT`.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use etho_tests::fuzz::Corpus;

fn main() -> ExitCode {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|arg| arg.parse()).collect();
    let Ok(&[first, count]) = numbers.as_deref() else {
        eprintln!("give the number of the first input, and how many to try");
        return ExitCode::from(2);
    };
    let corpus = Corpus::new(200);
    let (mut tally, mut panics, mut slowest) = (BTreeMap::new(), 0, (Duration::ZERO, 0));
    for (done, number) in (1..=count).zip(first..) {
        let began = Instant::now();
        match catch_unwind(AssertUnwindSafe(|| corpus.attempt(number))) {
            Ok((target, is_accepted)) => tally.entry(target).or_insert([0u64; 2])[usize::from(is_accepted)] += 1,
            Err(_) => {
                panics += 1;
                eprintln!("input {number} panicked");
            }
        }
        slowest = slowest.max((began.elapsed(), number));
        if done % 100_000 == 0 || done == count {
            println!("{done} inputs, {panics} panics; the slowest, input {}, took {:.2?}", slowest.1, slowest.0);
        }
    }
    tally
        .iter()
        .for_each(|(target, [refused, accepted])| println!("{target:?}: {refused} refused, {accepted} accepted"));
    if panics == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
