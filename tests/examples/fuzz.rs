//! A long run of the fuzzer: `cargo run --release -p etho-tests --example fuzz -- FIRST COUNT`.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use cpu_time::ProcessTime;
use etho_tests::fuzz::{Corpus, Outcome, Use};

/// An input that takes this much processor time is named while it runs.
const SLOW: Duration = Duration::from_secs(2);
/// One that takes this much ends the run, as a failure.
const HUNG: Duration = Duration::from_secs(60);

static PRESENT: AtomicU64 = AtomicU64::new(0);

fn main() -> ExitCode {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|arg| arg.parse()).collect();
    let Ok(&[first, count]) = numbers.as_deref() else {
        eprintln!("give the number of the first input, and how many to try");
        return ExitCode::from(2);
    };
    let corpus = Corpus::new(200);
    PRESENT.store(first, Relaxed);
    std::thread::spawn(watch);
    let (mut tally, mut peaks, mut failures) = (BTreeMap::new(), BTreeMap::<_, (Use, u64)>::new(), 0);
    let (mut slowest, mut clock) = ((Duration::ZERO, 0), ProcessTime::now());
    for (done, number) in (1..=count).zip(first..) {
        PRESENT.store(number, Relaxed);
        match corpus.attempt(number) {
            Ok(Outcome { target, is_accepted, tightest }) => {
                tally.entry(target).or_insert([0u64; 2])[usize::from(is_accepted)] += 1;
                let peak = peaks.entry(tightest.stage).or_default();
                if tightest.share() > peak.0.share() {
                    *peak = (tightest, number);
                }
            }
            Err(harm) => {
                failures += 1;
                eprintln!("{harm}");
            }
        }
        let began = std::mem::replace(&mut clock, ProcessTime::now());
        slowest = slowest.max((clock.duration_since(began), number));
        if done % 100_000 == 0 || done == count {
            println!("{done} inputs, {failures} failures; the slowest, input {}, took {:.2?}", slowest.1, slowest.0);
        }
    }
    tally
        .iter()
        .for_each(|(target, [refused, accepted])| println!("{target:?}: {refused} refused, {accepted} accepted"));
    peaks.values().for_each(|(peak, number)| println!("input {number}: {peak}"));
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn watch() {
    loop {
        let (number, began, mut is_named) = (PRESENT.load(Relaxed), ProcessTime::now(), false);
        while {
            std::thread::sleep(Duration::from_millis(250));
            PRESENT.load(Relaxed) == number
        } {
            if began.elapsed() > HUNG {
                eprintln!("input {number} has not ended after {HUNG:?}; go on from {}", number + 1);
                std::process::exit(1);
            } else if began.elapsed() > SLOW && !std::mem::replace(&mut is_named, true) {
                eprintln!("input {number} is slow");
            }
        }
    }
}
