//! The contract of test files. A runner that passed everything would be worthless, so most cases here must fail.

mod coverage;
mod expressions;
mod memory;
mod spans;
mod steps;

use etho_compiler::MemorySources;
use etho_scenario::{TestOptions, TestReport, Verdict, run_tests};

/// Runs one test, given as its fields, on a behavior.
fn run(behavior: &str, fields: &str) -> TestReport {
    let file = format!(r#"(behavior: "it.ron", tests: [(name: "t", {fields})])"#);
    let sources = MemorySources::new().with("it.ron", behavior).with("it.test.ron", file);
    let report = run_tests(&sources, &["it.test.ron"], &TestOptions::new());
    assert!(!report.compilation().has_errors(), "{:#?}", report.compilation().diagnostics());
    report
}

#[track_caller]
fn passes(behavior: &str, fields: &str) {
    let report = run(behavior, fields);
    assert!(report.all_passed(), "{fields}: {:#?}", report.tests());
}

#[track_caller]
fn fails(behavior: &str, fields: &str, with: &str) {
    match run(behavior, fields).tests()[0].verdict() {
        Verdict::Failed(failure) => assert!(failure.message().contains(with), "{}", failure.message()),
        other => panic!("{fields}: {other:?}"),
    }
}
