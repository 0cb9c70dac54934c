//! What counts as reached.

use crate::run;

fn items(behavior: &str, steps: &str) -> Vec<String> {
    let report = run(behavior, steps);
    report.coverage().items().iter().map(|item| format!("{} {} {}", item.hits(), item.kind(), item.label())).collect()
}

#[test]
fn a_tree_counts_once_for_all_its_callers() {
    let behavior = r#"(trees: {"rest": Succeed}, root: Selector([Do("rest"), Do("rest")]))"#;
    let expected = ["2 node `Succeed`", "2 node `Selector`", "2 node `Do` of `rest`", "0 node `Do` of `rest`"];
    assert_eq!(items(behavior, "steps: [(), ()]"), expected);
}

#[test]
fn options_and_planner_actions_are_reached_by_running() {
    let behavior = r#"(vars: {"n": "int(0..5)"}, root: Utility(options: [
        (name: "plan", run: Planner(goals: [(name: "g", want: "n > 0")], actions: [
            (name: "cheap", effects: ["n += 1"]),
            (name: "dear", effects: ["n += 1"], cost: 2, run: Wait(1)),
        ])),
        (name: "laze", weight: 0.5, run: Idle),
    ]))"#;
    let expected = [
        "1 node `Utility`",
        "1 option `plan`",
        "1 node `Planner`",
        "1 planner action `cheap`",
        "0 planner action `dear`",
        "0 node `Wait`",
        "0 option `laze`",
        "0 node `Idle`",
    ];
    assert_eq!(items(behavior, "steps: [()]"), expected);
}

#[test]
fn a_transition_is_reached_by_being_taken() {
    let behavior = r#"(inputs: {"go": "bool"}, root: Machine(
        transitions: [(to: "a", when: "go")],
        states: [(name: "a", transitions: [(to: "b", when: "go"), (to: "b", after: 0.1)]), (name: "b")],
    ))"#;
    let expected = [
        "2 node `Machine`",
        "0 transition from any state to `a`",
        "0 transition from `a` to `b`",
        "1 transition from `a` to `b`",
    ];
    assert_eq!(items(behavior, "steps: [(), ()]"), expected);
}
