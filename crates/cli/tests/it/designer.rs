//! `etho fmt`, `convert`, `explain` and `graph`.

use etho_compiler::Code;

use crate::folder::{Folder, etho, repository};

const MESSY: &str = "// Rests.\n(root:Timeout(seconds:2,\nrun:Idle))";
const TIDY: &str = "// Rests.\n(\n    root: Timeout(seconds: 2, run: Idle),\n)\n";

#[test]
fn fmt_checks_then_rewrites() {
    let folder = Folder::with(&[("a.ron", MESSY), ("b.ron", TIDY)]);
    assert_eq!(folder.etho(&["fmt", "--check", "."]).exits(1).out, "not formatted: a.ron\n");
    assert_eq!(folder.read("a.ron"), MESSY);
    assert_eq!(folder.etho(&["fmt", "."]).exits(0).out, "formatted a.ron\n");
    assert_eq!(folder.read("a.ron"), TIDY);
    folder.etho(&["fmt", "--check", "."]).exits(0);
}

#[test]
fn fmt_leaves_a_broken_file_and_does_the_rest() {
    let broken = "(think_every: 0,5, root: Idle)";
    let folder = Folder::with(&[("a.ron", broken), ("b.ron", MESSY)]);
    folder.etho(&["fmt", "."]).exits(1).says("decimal-comma");
    assert_eq!((folder.read("a.ron"), folder.read("b.ron")), (broken.into(), TIDY.into()));
}

#[test]
fn convert_warns_of_comments_and_comes_back() {
    let folder = Folder::with(&[("a.ron", MESSY)]);
    let ran = folder.etho(&["convert", "a.ron", "--to", "json"]).exits(0).says("1 comment could not be kept");
    assert_eq!(ran.json(), serde_json::json!({"root": {"Timeout": {"seconds": 2, "run": "Idle"}}}));
    folder.etho(&["convert", "a.ron", "--to", "json", "-o", "b.json"]).exits(0);
    let back = folder.etho(&["convert", "b.json", "--to", "ron"]).exits(0);
    assert_eq!((back.out, back.err), (TIDY.replace("// Rests.\n", ""), String::new()));
    folder.etho(&["convert", "a.ron", "--to", "json", "-o", "a.ron"]).exits(2);
    assert_eq!(folder.read("a.ron"), MESSY);
}

#[test]
fn explain_knows_every_code() {
    let list = etho(&["explain"]).exits(0).out;
    assert!(Code::all().all(|code| list.contains(code.name()) && list.contains(code.summary())));
    etho(&["explain", "warning[unused-key]:"]).exits(0).says("is never used").says(r#"allow: ["unused-key"]"#);
    etho(&["explain", "unused-kye"]).exits(2).says("did you mean `unused-key`?");
}

#[test]
fn graph_picks_its_format() {
    let folder = Folder::with(&[("a.ron", TIDY), ("library.ron", "()"), ("bad.ron", r#"(root: Do("x"))"#)]);
    assert!(folder.etho(&["graph", "a.ron"]).exits(0).out.starts_with("<svg "));
    assert!(folder.etho(&["graph", "a.ron", "--as", "mermaid"]).exits(0).out.starts_with("flowchart"));
    folder.etho(&["graph", "a.ron", "-o", "a.dot"]).exits(0);
    assert!(folder.read("a.dot").starts_with("digraph"));
    folder.etho(&["graph", "a.ron", "-o", "a.png"]).exits(2);
    folder.etho(&["graph", "a.ron", "--as", "svg", "-o", "a.ron"]).exits(2);
    folder.etho(&["graph", "library.ron"]).exits(1).says("no `root`");
    assert_eq!(folder.etho(&["graph", "bad.ron"]).exits(1).out, "");
}

#[test]
fn the_picture_in_the_docs_is_current() {
    let shown = std::fs::read_to_string(repository().join("docs/boss.svg")).unwrap();
    let drawn = etho(&["graph", "behaviors/boss.ron"]).exits(0).out;
    assert!(shown.replace("\r\n", "\n") == drawn, "run: cargo run -- graph behaviors/boss.ron -o docs/boss.svg");
}

#[test]
fn no_output_replaces_a_source_or_passes_for_a_test() {
    let source = "(root: Idle)";
    let folder = Folder::with(&[("a.ron", source), ("a.scxml", "<scxml><state id='a'/></scxml>")]);
    folder.etho(&["test", ".", "--lcov", "a.ron"]).exits(2).says("named like a source");
    folder.etho(&["bindings", "a.ron", "--lang", "c", "-o", "a.ron"]).exits(2).says("named like a source");
    folder.etho(&["import", "a.scxml", "-o", "b.test.ron"]).exits(2).says("named like a test file");
    assert_eq!(folder.read("a.ron"), source);
    folder.etho(&["explain", "bad-output"]).exits(0).says("would replace an input");
}

#[test]
fn json_with_a_slip_is_reported_and_not_skipped() {
    let archetype = r#"{"extends": "base.json", "comment": "x", "name": "boss"}"#;
    for (name, text) in [("boss.json", archetype), ("base.tests.json", r#"{"behavior": "base.json", "tests": []}"#)] {
        let others =
            [("base.json", r#"{"root": "Idle"}"#), ("tsconfig.json", r#"{"extends": "./a.json", "files": []}"#)];
        Folder::with(&others).etho(&["check", "."]).exits(0);
        Folder::with(&[others[0], (name, text)]).etho(&["check", "."]).exits(1).says(name);
    }
}

#[test]
fn a_random_reward_is_refused_where_it_is_written() {
    let source = r#"(vars: {"g": "bool"}, root: Planner(goals: [(name: "g", want: "g")],
        actions: [(name: "a", effects: ["g = true"], reward: "random(0, 1)")]))"#;
    Folder::with(&[("a.ron", source)]).etho(&["check", "a.ron"]).exits(1).says("`reward`").says("a.ron:2:");
}

#[test]
fn an_imported_plan_may_count_past_the_default_length() {
    let folder =
        Folder::with(&[("in.json", r#"{"goal": {"a": 40}, "actions": [{"name": "x", "effects": {"a": 1}}]}"#)]);
    folder.etho(&["import", "in.json", "-o", "out.ron"]).exits(0);
    assert_eq!(folder.etho(&["plan", "out.ron", "--format", "json"]).exits(0).json()["cost"].as_f64(), Some(40.0));
}

#[test]
fn a_start_of_a_start_is_that_start_and_plans_may_be_long() {
    let source = r#"(vars: {"n": "int = 3"}, root: Planner(max_steps: 10000,
        goals: [(name: "g", want: "n >= start(start(n)) + 5000")], actions: [(name: "a", effects: ["n += 1"])]))"#;
    let plan = Folder::with(&[("a.ron", source)]).etho(&["plan", "a.ron", "--format", "json"]).exits(0).json();
    assert_eq!(plan["cost"].as_f64(), Some(5000.0));
}

#[test]
fn fmt_lays_out_scenes_too() {
    let folder =
        Folder::with(&[("a.scene.ron", "( map:Open( 4,4 ), teams:[\"a\"],spawns:[] )"), ("b.scene.json", "{\"map\"")]);
    folder.etho(&["fmt", "."]).exits(1).says("formatted a.scene.ron").says("file-syntax");
    assert_eq!(folder.read("a.scene.ron"), "(\n    map: Open(4, 4),\n    teams: [\"a\"],\n    spawns: [],\n)\n");
}
