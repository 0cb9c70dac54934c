//! The test files beside this package: the traps that other behavior libraries have fallen into, and the cases on which
//! the runtime and the reference interpreter once differed.

use std::path::Path;

use etho_compiler::{MemorySources, Session};
use etho_debugger::plan::{Question, search};
use etho_runtime::{Batch, Crowd, Game, Pack, PlanOutcome, Spawn};
use etho_scenario::{TestOptions, run_tests};

/// The files in a folder of this package, and the names of those that hold tests.
fn folder(name: &str) -> (MemorySources, Vec<String>) {
    let (mut sources, mut tests) = (MemorySources::new(), Vec::new());
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join(name).read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        sources.insert(&name, std::fs::read(entry.path()).unwrap());
        tests.extend(name.ends_with(".test.ron").then_some(name));
    }
    (sources, tests)
}

fn all_pass(name: &str) {
    let (sources, tests) = folder(name);
    let report = run_tests(&sources, &tests, &TestOptions::new());
    let failed: Vec<_> = report.tests().iter().filter(|test| !test.passed()).collect();
    assert!(report.all_passed(), "{failed:#?}\n{:#?}", report.compilation().diagnostics());
    assert!(!tests.is_empty() && report.tests().len() >= tests.len());
}

#[test]
fn no_trap_is_fallen_into() {
    all_pass("traps");
}

#[test]
fn past_disagreements_stay_settled() {
    all_pass("disagreements");
}

/// A test file would need a step for each of these ticks.
#[test]
fn timers_end_at_the_first_think_after_a_second_at_any_rate() {
    struct Received(Vec<(String, u64)>);
    impl Game for Received {
        fn command(&mut self, batch: &mut Batch<'_>) {
            self.0.push((batch.name().to_owned(), batch.now().microseconds().unwrap()));
        }
    }
    let report = etho_compiler::compile(&folder("traps").0, &["timers.ron"], &etho_compiler::Options::new());
    let pack = Pack::load(report.pack().unwrap()).unwrap();
    for begin in [0, 30 * 24 * 3600 * 1_000_000] {
        // The microseconds in a frame at 5, 60 and 240 a second, rounded down and up.
        for frame in [200_000, 16_666, 16_667, 4_166, 4_167] {
            let (mut crowd, mut heard) = (Crowd::new(&pack), Received(Vec::new()));
            let timers = crowd.behavior("timers").unwrap();
            crowd.spawn(timers, &Spawn::new()).unwrap();
            let frames = 1_000_000_u64.div_ceil(frame);
            for number in 0..frames + 2 {
                crowd.tick(begin + number * frame, &mut heard);
            }
            let due = begin + frames * frame;
            assert_eq!(heard.0, [("fired".into(), begin), ("rang".into(), due), ("fired".into(), due)]);
        }
    }
}

/// A test file cannot ask what `etho plan` does.
#[test]
fn a_goal_that_holds_has_an_empty_plan_which_is_not_no_plan() {
    let (sources, _) = folder("traps");
    let ask = |path, set: &[String]| {
        let Ok(answer) = search(&mut Session::new(&sources), path, &Question { set, ..Question::default() }) else {
            panic!("`{path}` is refused")
        };
        (answer.report.outcome, answer.report.steps.len())
    };
    assert_eq!(ask("spending.ron", &["sword = true".into(), "money = 10".into()]), (PlanOutcome::Found, 0));
    assert_eq!(ask("cheap_first_step.ron", &[]), (PlanOutcome::Found, 2));
    assert_eq!(ask("endless_counter.ron", &[]), (PlanOutcome::SearchTooLarge, 0));
}
