//! Compares the runtime with the reference interpreter on many generated cases.
//!
//! `cargo run --release -p etho-tests --example agree -- [--crowds] [--resumed] PROJECTS [SCRIPTS_EACH [SEED]]`
//!
//! With `--crowds` a script has 100 agents, which is enough for the vector kernels, instead of at most 4. With
//! `--resumed` every root is in a `Resume` that is often aborted.

use std::cell::Cell;
use std::process::ExitCode;

use etho_runtime::Options;
use etho_tests::Script;
use etho_tests::drive::{Tally, compare_all, try_check};
use etho_tests::generate::{Cases, Project};

/// Each round has a seed of its own, so a failure can be run again without all that came before it.
const ROUND: u64 = 250;

fn main() -> ExitCode {
    let mut args = std::env::args().skip(1).peekable();
    let script = match args.next_if_eq("--crowds") {
        Some(_) => |rng: &mut _| Script::for_crowd(100, 12, rng),
        None => Script::generate,
    };
    let project = if args.next_if_eq("--resumed").is_some() { Project::resumed } else { Project::generate };
    let numbers: Result<Vec<u64>, _> = args.map(|arg| arg.parse()).collect();
    let (projects, scripts, seed) = match numbers.as_deref() {
        Ok(&[projects]) => (projects, 10, 0),
        Ok(&[projects, scripts]) => (projects, scripts, 0),
        Ok(&[projects, scripts, seed]) => (projects, scripts, seed),
        _ => {
            eprintln!("usage: agree [--crowds] [--resumed] PROJECTS [SCRIPTS_EACH [SEED]], all whole numbers");
            return ExitCode::from(2);
        }
    };
    // Most scripts run the code that games do. The choice is made from something that shrinking keeps.
    let options = |script: &Script| Options::new().optimised(!script.steps[0].answers.salt.is_multiple_of(8));
    let total = Cell::new(Tally::default());
    for round in 0..projects.div_ceil(ROUND) {
        let (count, seed) = (ROUND.min(projects - round * ROUND), seed.wrapping_add(round));
        let outcome = try_check(
            Cases { project, script, ..Cases::with_scripts(scripts as usize) },
            count as u32,
            seed,
            |case, built| compare_all(case, built, options).map(|tally| total.set(total.get() + tally)),
        );
        if let Err(report) = outcome {
            eprintln!("{report}");
            return ExitCode::FAILURE;
        }
        let (projects, Tally { scripts, ticks, calls, .. }) = (round * ROUND + count, total.get());
        println!("up to seed {seed}: {projects} projects, {scripts} cases, {ticks} ticks and {calls} calls agree");
    }
    ExitCode::SUCCESS
}
