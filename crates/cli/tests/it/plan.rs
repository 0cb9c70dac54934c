//! `etho plan`.

use serde_json::json;

use crate::folder::{Folder, etho};

const THIEF: &str = r#"(
    params: {"nerve": "int"},
    vars: {"gold": "int(0..100)", "crown": "bool", "fame": "int"},
    queries: ["guarded -> bool"],
    root: Sequence([
        Planner(
            goals: [(name: "rich", want: "gold >= 100"), (name: "king", want: "gold > 0 && crown")],
            actions: [
                (name: "work", effects: ["gold += 10"]),
                (name: "heist", cost: 20, effects: ["gold += 50"]),
                (name: "usurp", needs: "nerve > 5 && !guarded", effects: ["crown = true"], cost: 0.5),
            ],
        ),
        Planner(max_nodes: 50, goals: [(name: "forgotten", want: "fame % 2 == 2")], actions: [(name: "boast", effects: ["fame += 1"])]),
        Planner(max_steps: 3, goals: [(name: "famous", want: "fame > 3")], actions: [(name: "boast", effects: ["fame += 1"])]),
    ]),
)"#;

fn plan(args: &[&str]) -> crate::folder::Ran {
    Folder::with(&[("thief.ron", THIEF)]).etho(&[&["plan", "thief.ron"], args].concat())
}

#[test]
fn the_facts_follow_each_step() {
    insta::assert_snapshot!(etho(&["plan", "behaviors/beer.ron", "--facts"]).exits(0).out);
}

#[test]
fn the_first_goal_gets_the_cheapest_plan() {
    let result = plan(&["--format", "json"]).exits(0).json();
    let fields = ["outcome", "goal", "plan", "cost"].map(|field| &result[field]);
    assert_eq!(json!(fields), json!(["found", "rich", vec!["work"; 10], 10.0]));
    assert_eq!(result["steps"][2]["facts"], json!({"crown": false, "gold": 30}));
}

#[test]
fn a_goal_that_holds_is_found_with_an_empty_plan() {
    let result = plan(&["--set", "gold = 60", "--set", "gold += 40", "--format", "json"]).exits(0).json();
    assert_eq!(json!([result["outcome"], result["plan"], result["cost"]]), json!(["found", [], 0.0]));
}

#[test]
fn params_and_answers_can_be_given() {
    plan(&["--goal", "king", "--set", "nerve = 9"]).exits(0).says("at a cost of 1.5");
    plan(&["--goal", "king", "--set", "nerve = 9", "--answer", "guarded = true"]).exits(1);
}

#[test]
fn without_a_plan_it_says_why() {
    let goals = [("king", "impossible"), ("forgotten", "limit"), ("famous", "limit")];
    for (goal, outcome) in goals {
        assert_eq!(plan(&["--goal", goal, "--format", "json"]).exits(1).json()["outcome"], outcome);
    }
    insta::assert_snapshot!(goals.map(|(goal, _)| plan(&["--goal", goal]).out).join("\n"));
}

#[test]
fn a_bad_question_is_wrong_usage() {
    plan(&["--goal", "ritch"]).exits(2).says("did you mean `rich`?");
    plan(&["--set", "golt = 1"]).exits(2).says("did you mean `gold`?");
    plan(&["--set", "gold = true"]).exits(2).says("--set:1:8");
    plan(&["--answer", "guarded = 3"]).exits(2).says("--answer:1:11");
    etho(&["plan", "behaviors/guard.ron"]).exits(1).says("has no `Planner`");
    etho(&["plan", "behaviors/gone.ron"]).exits(2);
}

#[test]
fn a_search_that_runs_out_of_work_does_not_blame_max_nodes() {
    let long = vec![format!("({})", vec!["a * b != n"; 200].join(" && ")); 10].join(" || ");
    let source = format!(
        r#"(inputs: {{"xs": "list(int, 256)"}}, vars: {{"n": "int"}}, root: Planner(goals: [(name: "far", want: "n == 30")],
            actions: [(name: "up", effects: ["n += 1"], needs: "all(a in xs, all(b in xs, n >= 0 || {long}))")]))"#
    );
    let list = format!("xs = {:?}", [1; 256]);
    let ran = Folder::with(&[("costly.ron", &source)]).etho(&["plan", "costly.ron", "--set", &list]);
    ran.exits(1).says("its limit of work");
}

#[test]
fn a_planner_gets_the_element_and_the_states_around_it() {
    let source = r#"(
        records: ["order(id: entity, n: int(0..5), is_urgent: bool)"], inputs: {"l": "list(order, 4)"}, vars: {"wood": "int(0..9)"},
        root: Machine(states: [(name: "asleep"), (name: "working", states: [(name: "hard")], run: Utility(options: [
            (name: "x", each: "e in l", weight: "e.is_urgent ? 2 : 1", run: Planner(
                goals: [(name: "g", want: "wood >= e.n + (e.is_urgent ? 1 : 0)")],
                actions: [(name: "chop", needs: "in('hard') && !in('asleep')", effects: ["wood += 1"])],
            )),
        ]))]))"#;
    let folder = Folder::with(&[("it.ron", source)]);
    let plan = |list: &str| folder.etho(&["plan", "it.ron", "--set", &format!("l = [{list}]")]);
    assert!(plan("order(#4, 2, false)").exits(0).out.starts_with("found: `g` in 2 steps"));
    let best = plan("order(#4, 1, false), order(#5, 2, true)").exits(0).out;
    assert!(best.starts_with("found: `g` in 3 steps") && best.contains("with `e` = (#5, 2, true)"), "{best}");
    assert!(best.contains("with the machine in `hard`"), "{best}");
    assert!(plan("").exits(2).err.contains("an element of `l`, which is empty"));
}

const FOREST: &str = r#"(
    records: ["tree(who: entity, far: float)"],
    inputs: {"trees": "list(tree, 4)"},
    vars: {"felled": "entity"},
    root: Planner(
        goals: [(name: "clear", each: "t in trees", want: "felled == t.who"), (name: "any", want: "felled != none")],
        actions: [(name: "chop", each: "t in trees", when: "t.far < 9", needs: "t.far > 0", cost: "t.far", effects: ["felled = t.who"])],
    ),
)"#;

#[test]
fn goals_and_steps_are_named_with_their_elements() {
    let folder = Folder::with(&[("forest.ron", FOREST)]);
    let plan = |goal, trees| folder.etho(&["plan", "forest.ron", "--goal", goal, "--set", trees]);
    let trees = "trees = [tree(#2, 5), tree(#3, 1), tree(#4, 20)]";
    plan("clear", trees).exits(0).says("`clear(#2)`").says("1. chop(#2)");
    plan("clear(#3)", trees).exits(0).says("1. chop(#3)");
    plan("any", "trees = []").exits(1).says("`chop` never ran: `trees` is empty");
    plan("any", "trees = [tree(#4, 20)]").exits(1).says("for any `t`, no reachable state has `t.far < 9 && t.far > 0`");
    plan("clear(#9)", trees).exits(2).says("an element that `trees` does not have");
}

#[test]
fn check_warns_of_a_goal_without_a_plan_unless_it_waits_for_the_game() {
    let warnings = |keys: &str, settings: &str, needs: &str| {
        let source = format!(
            r#"(allow: ["unused-key"], {keys} vars: {{"wood": "int(0..5)", "huts": "int(0..9)"}}, root: Planner({settings}
                goals: [(name: "settle", want: "huts >= 2")],
                actions: [(name: "chop", needs: "huts == 0", effects: ["wood += 1"]),
                          (name: "build", needs: "{needs}", effects: ["wood -= 2", "huts += 1"])]))"#
        );
        let ran = Folder::with(&[("it.ron", &source)]).etho(&["check", "it.ron"]).exits(0);
        Vec::from_iter((ran.out + &ran.err).lines().filter(|line| line.starts_with("warning")).map(String::from))
    };
    let warning = "warning[unreachable-goal]: goal `settle` has no plan from the keys' defaults";
    assert_eq!(warnings("", "", "wood >= 2"), [""; 0]);
    assert_eq!(warnings("", "", "wood >= 4"), [warning]);
    assert_eq!(warnings("", "max_steps: 5,", "wood >= 2"), [format!("{warning} within `max_steps` (5)")]);
    assert_eq!(warnings(r#"params: {"price": "int = 4"},"#, "", "wood >= price"), [warning]);
    assert_eq!(warnings(r#"inputs: {"permit": "bool"},"#, "", "wood >= 2 && permit"), [""; 0]);
    assert_eq!(warnings(r#"queries: ["is_dry -> bool"],"#, "", "wood >= 2 && is_dry"), [""; 0]);
    // What the analysis proves is said once.
    assert_eq!(warnings("", "", "wood >= 6").iter().filter(|line| line.contains("unreachable-goal")).count(), 1);
}
