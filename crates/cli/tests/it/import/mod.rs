//! `etho import` and `etho export`: the commands, and what their results do tick by tick.

mod btcpp;
mod export;
mod nav2;
mod scxml;

use crate::folder::Folder;

const DOOR: &str =
    r#"<scxml><state id="shut"><transition event="push" target="open"/></state><state id="open"/></scxml>"#;

const ERRANDS: &str = r#"{
  "state": {"hasDocument": false, "money": 0, "beer": 2},
  "goal": {"beer": 3},
  "actions": [
    {"name": "BuyBeer", "preconditions": {"hasDocument": true, "money": 10}, "effects": {"beer": 1, "money": -10}},
    {"name": "GetMoney", "preconditions": {"money": 0}, "effects": {"money": 10}, "priority": 2},
    {"name": "GetDocument", "preconditions": {"hasDocument": false}, "effects": {"hasDocument": true}, "priority": 1}
  ]
}"#;

/// Imports a file to RON and to JSON and runs both through the steps of a test. Gives the warnings.
#[track_caller]
fn passes(original: &str, steps: &str) -> String {
    let folder = Folder::with(&[("original", original)]);
    let imported = ["ron", "json"].map(|ending| {
        let test = format!(r#"(behavior: "as_{ending}.{ending}", tests: [(name: "steps", steps: [{steps}])])"#);
        folder.write(&format!("{ending}.test.ron"), test);
        folder.etho(&["import", "original", "-o", &format!("as_{ending}.{ending}")]).exits(0)
    });
    let ran = folder.etho(&["test", "ron.test.ron", "json.test.ron"]);
    assert_eq!(ran.code, 0, "{}{}\n{}", ran.out, ran.err, folder.read("as_ron.ron"));
    imported[0].err.clone()
}

/// Runs a tree of version 4. Each line of `ticks` is `inputs => calls => result`. An input is `A fails`, `A succeeds`,
/// `A runs`, `at 2` or an assignment; a call is `A` for a start and `~A` for an abort.
#[track_caller]
fn tree(body: &str, ticks: &str) -> String {
    passes(&format!(r#"<root BTCPP_format="4"><BehaviorTree ID="Main">{body}</BehaviorTree></root>"#), &steps(ticks))
}

fn steps(ticks: &str) -> String {
    let step = |line: &str| {
        let [inputs, calls, result] = line.split("=>").map(str::trim).collect::<Vec<_>>()[..] else { panic!("{line}") };
        let (mut at, mut set, mut answers) = (String::new(), Vec::new(), Vec::new());
        for input in inputs.split(',').map(str::trim).filter(|input| !input.is_empty()) {
            match input.split_once(' ').unwrap() {
                ("at", seconds) => at = format!("at: {seconds},"),
                (name, "fails") => answers.push(format!(r#""{name}": "failure""#)),
                (name, "succeeds") => answers.push(format!(r#""{name}": "success""#)),
                (name, "runs") => answers.push(format!(r#""{name}": "running""#)),
                (name, truth @ ("true" | "false")) => answers.push(format!(r#""{name}": "{truth}""#)),
                _ => set.push(input.replace(';', ",")),
            }
        }
        let call = |call: &str| call.strip_prefix('~').map_or(format!("start {call}"), |name| format!("abort {name}"));
        let calls: Vec<_> = calls.split_whitespace().map(call).collect();
        let (result, check) = result.split_once(", ").unwrap_or((result, "true"));
        let answers = answers.join(", ");
        format!("({at} set: {set:?}, answer: {{{answers}}}, expect: {calls:?}, result: {result}, check: {check:?}),\n")
    };
    ticks.lines().filter(|line| !line.trim().is_empty()).map(step).collect()
}

#[test]
fn the_errands_give_their_plan() {
    let steps =
        r#"(plan: ["GetDocument", "GetMoney", "BuyBeer"]), (), (check: "beer == 3 && money == 0", result: Success)"#;
    assert_eq!(passes(ERRANDS, steps), "");
}

#[test]
fn goals_are_tried_in_order() {
    let problem = r#"{"state": {"wood": 0.5}, "goals": [{"gold": 1}, {"has fire": true}], "actions": [
        {"name": "chop", "effects": {"wood": 0.75}},
        {"name": "light", "preconditions": {"wood": 2}, "effects": {"has fire": true, "wood": -2}}]}"#;
    let steps = r#"(set: ["gold = 1"], plan: ["chop", "chop", "light"]), (), (check: "has_fire && wood == 0")"#;
    assert!(
        passes(problem, steps).contains("`has fire` cannot be a name in an expression, so it is called `has_fire`")
    );
}

#[test]
fn no_condition_holds_for_a_fact_that_is_absent() {
    let problem = r#"{"state": {}, "goal": {"in": true}, "actions": [{"name": "unlock", "effects": {"locked": false}},
        {"name": "enter", "preconditions": {"locked": false}, "effects": {"in": true}}]}"#;
    passes(problem, r#"(plan: ["unlock", "enter"])"#);
}

#[test]
fn an_unknown_decorator_leaves_a_hole_that_check_rejects_until_it_is_filled() {
    let file =
        r#"<root BTCPP_format="4"><BehaviorTree><AskFirst whom="guard"><OpenGate/></AskFirst></BehaviorTree></root>"#;
    let folder = Folder::with(&[("gate.xml", file)]);
    folder.etho(&["import", "gate.xml", "-o", "gate.ron"]).exits(0).says("`AskFirst` is an unknown decorator");
    folder
        .etho(&["check", "gate.ron"])
        .exits(1)
        .says("error[unfinished]")
        .says("<AskFirst whom=guard>")
        .says("gate.ron:");
    let source = folder.read("gate.ron");
    let (start, end) = (source.find("Do(\"todo").unwrap(), source.find("')\")").unwrap() + 4);
    folder.write("gate.ron", format!("{}Wait(1){}", &source[..start], &source[end..]));
    folder.etho(&["check", "gate.ron"]).exits(0);
}

#[test]
fn includes_are_found_from_the_working_folder_an_include_path_or_a_package() {
    let part = |id: &str| format!("<root><BehaviorTree ID='{id}'><Rest/></BehaviorTree></root>");
    let main = r#"<root main_tree_to_execute="Main"><include path="bot/trees/a.xml"/><include path="b.xml"/>
        <include ros_pkg="bot" path="more/c.xml"/>
        <BehaviorTree ID="Main"><Sequence><SubTree ID="A"/><SubTree ID="B"/><SubTree ID="C"/></Sequence></BehaviorTree></root>"#;
    let (a, b, c) = (part("A"), part("B"), part("C"));
    let folder = Folder::with(&[
        ("bot/trees/main.xml", main),
        ("bot/trees/a.xml", &a),
        ("lib/b.xml", &b),
        ("bot/more/c.xml", &c),
    ]);
    folder.etho(&["import", "bot/trees/main.xml", "-o", "out"]).exits(1).says("--include-path");
    folder.etho(&["import", "bot/trees/main.xml", "--include-path", "lib", "-o", "out"]).exits(0);
}

#[test]
fn a_folder_gets_a_checked_and_formatted_source_for_each_file() {
    let folder = Folder::with(&[("door.xml", DOOR), ("errands.txt", ERRANDS)]);
    folder
        .etho(&["import", "door.xml", "errands.txt", "-o", "out"])
        .exits(0)
        .says("imported 2 of 2 files: no problems");
    folder.etho(&["check", "out/door.ron", "out/errands.ron"]).exits(0);
}

#[test]
fn an_existing_file_is_kept_unless_forced() {
    let folder = Folder::with(&[("door.scxml", DOOR), ("door.ron", "mine"), ("errands.json", ERRANDS)]);
    folder.etho(&["import", "errands.json", "door.scxml", "-o", "."]).exits(2).says("--force");
    assert_eq!(folder.read("door.ron"), "mine");
    assert!(!folder.path("errands.ron").exists());
    folder.etho(&["import", "door.scxml", "-o", "door.ron", "--force"]).exits(0);
    assert!(folder.read("door.ron").contains("Machine"));
    folder.etho(&["import", "errands.json", "-o", "errands.json", "--force"]).exits(2).says("is also an input");
    assert_eq!(folder.read("errands.json"), ERRANDS);
}

#[test]
fn outputs_that_cannot_work_are_refused() {
    let folder = Folder::with(&[("a/door.scxml", DOOR), ("b/door.scxml", DOOR)]);
    folder.etho(&["import", "a/door.scxml", "b/door.scxml", "-o", "out"]).exits(2).says("would both be written");
    folder.etho(&["import", "a/door.scxml", "b/door.scxml", "-o", "out.ron"]).exits(2).says("only one import");
    folder.etho(&["import", "c/door.scxml", "-o", "out"]).exits(2).says("cannot read `c/door.scxml`");
    folder.etho(&["import", "a/door.scxml", "--model", "nodes.xml", "-o", "out"]).exits(2).says("nodes.xml");
    assert!(!folder.path("out").exists());
}

#[test]
fn a_file_with_an_error_is_not_written_and_the_others_are() {
    let bad = "<scxml>\n<state id='a'>\n  <invoke src='other.scxml'/></state></scxml>";
    let folder = Folder::with(&[("bad.scxml", bad), ("door.scxml", DOOR)]);
    let result = folder.etho(&["import", "bad.scxml", "door.scxml", "-o", "out", "--format", "json"]).exits(1).json();
    let error = &result["diagnostics"][0];
    assert_eq!((&error["file"], &error["line"], &error["column"]), (&"bad.scxml".into(), &3.into(), &3.into()));
    assert!(folder.path("out/door.ron").exists() && !folder.path("out/bad.ron").exists());
}

#[test]
fn from_overrides_the_content() {
    let folder = Folder::with(&[("door.scxml", DOOR)]);
    folder.etho(&["import", "door.scxml", "--from", "btcpp", "-o", "out"]).exits(1).says("starts with `<root>`");
    folder.etho(&["import", "door.scxml", "--from", "goap-solver", "-o", "out"]).exits(1).says("malformed JSON");
}
