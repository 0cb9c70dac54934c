//! `etho test`: its reports, and coverage.

use serde_json::json;

use crate::folder::{Folder, etho};

const CAT: &str = r#"(
    inputs: {"hungry": "bool"},
    actions: ["nap", "eat"],
    root: Machine(states: [
        (name: "asleep", run: Do("nap"),
         transitions: [(to: "awake", when: "hungry")]),
        (name: "awake",
         run: Do("eat")),
    ]),
)"#;
const NAPS: &str = r#"(behavior: "cat.ron", tests: [(name: "naps", steps: [(expect: ["start nap"])])])"#;
const MIXED: &str = r#"(behavior: "cat.ron", tests: [
    (name: "naps <&> \"snores\"\u{1}", steps: [(expect: ["start nap"])]),
    (name: "eats", steps: [
        (),
        (set: ["hungry = true"], expect: ["start eat"], states: ["asleep"]),
    ]),
    (name: "barks", steps: [(expect: ["start bark"])]),
])"#;

#[test]
fn every_test_file_of_the_examples_passes() {
    let result = etho(&["test", "behaviors", "--format", "json"]).exits(0).json();
    assert_eq!(result["failed"], 0);
    let files = std::fs::read_dir(crate::folder::repository().join("behaviors")).unwrap();
    for name in
        files.map(|file| file.unwrap().file_name().into_string().unwrap()).filter(|name| name.contains(".test."))
    {
        let ran = |test: &serde_json::Value| test["file"].as_str().unwrap().ends_with(&name);
        assert!(result["tests"].as_array().unwrap().iter().any(ran), "{name} was not run");
    }
}

#[test]
fn the_small_cases_of_memory_commitment_and_reservation_pass() {
    assert_eq!(etho(&["test", "tests/cases/language", "--format", "json"]).exits(0).json()["passed"], 5);
}

#[test]
fn a_failure_shows_the_step_and_both_sides() {
    let folder = Folder::with(&[("cat.ron", CAT), ("cat.test.ron", MIXED)]);
    let ran = folder.etho(&["test", "cat.ron"]).exits(1);
    insta::assert_snapshot!(ran.out + &ran.err);
    let result = folder.etho(&["test", ".", "--format", "json"]).exits(1).json();
    assert_eq!([&result["passed"], &result["failed"]], [1, 2]);
    folder.etho(&["test", ".", "--filter", "eats"]).exits(1).says("0 passed, 1 failed");
}

#[test]
fn a_run_without_tests_does_not_pass() {
    let folder = Folder::with(&[("cat.ron", CAT), ("other/cat.test.ron", "(")]);
    folder.etho(&["test", "cat.ron"]).exits(2).says("there are no tests");
    assert_eq!(folder.etho(&["test", "other", "--format", "json"]).exits(1).json()["failed"], 1);
    folder.write("cat.test.ron", NAPS);
    folder.etho(&["test", "cat.ron", "--filter", "purrs"]).exits(2).says("no test has `purrs`");
}

#[test]
fn junit_is_well_formed_and_tells_failures_from_errors() {
    let folder = Folder::with(&[("cat.ron", CAT), ("cat.test.ron", MIXED)]);
    let xml = folder.etho(&["test", ".", "--format", "junit"]).exits(1).out;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let suite = document.root_element().first_element_child().unwrap();
    let totals = ["name", "tests", "failures", "errors"].map(|name| suite.attribute(name).unwrap());
    assert_eq!(totals, ["cat.test.ron", "3", "1", "1"]);
    let cases: Vec<_> = suite.children().filter(|node| node.is_element()).collect();
    assert_eq!(cases[0].attribute("name"), Some(r#"naps <&> "snores"\u{1}"#));
    assert!(cases.iter().chain([&suite]).all(|node| node.attribute("time").unwrap().parse::<f64>().is_ok()));
    let [failure, error] = [1, 2].map(|case| cases[case].first_element_child().unwrap());
    assert!(failure.has_tag_name("failure") && failure.text().unwrap().contains("happened: abort nap, start eat"));
    assert!(error.has_tag_name("error") && error.text().unwrap().contains("bark"));
}

#[test]
fn coverage_lists_what_was_missed_and_can_fail() {
    let folder = Folder::with(&[("cat.ron", CAT), ("cat.test.ron", NAPS)]);
    insta::assert_snapshot!(folder.etho(&["test", ".", "--lcov", "lcov.info", "--fail-under", "50"]).exits(0).out);
    assert_eq!(
        folder.read("lcov.info"),
        "TN:\nSF:cat.ron\nDA:4,1\nDA:5,1\nDA:6,0\nDA:8,0\nLF:4\nLH:2\nend_of_record\n"
    );
    folder.etho(&["test", ".", "--fail-under", "101"]).exits(2);

    folder.write("untested.ron", "(root: Idle)");
    folder.etho(&["test", ".", "--fail-under", "50"]).exits(1).says("the coverage is 40%, which is below 50%");
    let coverage = &folder.etho(&["test", ".", "--coverage", "--format", "json"]).exits(0).json()["coverage"];
    assert_eq!(
        json!([coverage["reached"], coverage["total"], coverage["missed"][2]["file"]]),
        json!([2, 5, "untested.ron"])
    );
}
