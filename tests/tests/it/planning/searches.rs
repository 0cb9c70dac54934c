//! What searches find, what they ask the game, and what they report.

use etho_runtime::{ErrorKind, PlanOutcome, Planning, Value};

use super::Stage;

fn stage(declarations: &str, planner: &str) -> Stage {
    Stage::new(&format!("({declarations}, root: Planner({planner}))"), Planning::immediate())
}

fn best(stage: &mut Stage) -> (String, f64) {
    let report = stage.report(None);
    assert_eq!(report.outcome, PlanOutcome::Found);
    (report.steps.iter().map(|step| &*step.name).collect::<Vec<_>>().join(" "), report.cost)
}

#[test]
fn many_cheap_steps_beat_a_few_dear_ones() {
    let planner = r#"goals: [(name: "rich", want: "gold >= 100")], actions: [
        (name: "work", effects: ["gold += 10"]), (name: "heist", effects: ["gold += 50"], cost: 20)]"#;
    let report = stage(r#"vars: {"gold": "int"}"#, planner).report(None);
    assert_eq!((report.cost, report.steps.len(), report.expanded), (10.0, 10, 10));
    assert_eq!(report.facts, [("gold".into(), Value::Int(0))]);
    assert_eq!(report.steps[2].facts, [("gold".into(), Value::Int(30))]);
}

#[test]
fn every_comparison_of_a_fact_means_what_it_does_elsewhere() {
    for (ty, values) in [("int", ["-1", "0", "1"]), ("float", ["-0.5", "-0.0", "sqrt(-1)"])] {
        for op in ["==", "!=", "<", "<=", ">", ">="] {
            for value in values {
                for want in [format!("x {op} 0"), format!("0 {op} x"), format!("!(x {op} zero)")] {
                    let source = format!(
                        r#"(vars: {{"x": "{ty}", "zero": "{ty}", "done": "bool"}}, root: Sequence([
                            Do("x = {value}"), Check("{want}"),
                            Planner(goals: [(name: "goal", want: "done && {want}")],
                                    actions: [(name: "set", effects: ["x = {value}", "done = true"])])]))"#
                    );
                    let mut stage = Stage::new(&source, Planning::immediate());
                    let is_predicted = stage.report(None).outcome == PlanOutcome::Found;
                    assert_eq!(is_predicted, stage.tick() == "plan set", "{want} with {value}");
                }
            }
        }
    }
}

#[test]
fn effects_apply_in_order_and_are_clamped_each_time() {
    let planner = r#"goals: [(name: "goal", want: "done")], actions: [(name: "mix", cost: "1 + a",
        effects: ["a = 9", "b = a + 1", "a = 1", "b -= 9", "b += 2", "mood = 'sour'", "who = self", "who = #7", "done = b == 2"])]"#;
    let vars =
        r#"vars: {"a": "int(0..4)", "b": "int(0..9)", "done": "bool", "mood": "enum(a, b, sour)", "who": "entity"}"#;
    let mut stage = stage(vars, planner);
    let (report, sour) = (stage.report(None), stage.crowd.variant("sour"));
    let facts: Vec<Value> = report.steps[0].facts.iter().map(|fact| fact.1).collect();
    assert_eq!(facts, [1.into(), 2.into(), true.into(), sour.into(), etho_runtime::Entity::new(7).into()]);
    assert_eq!(report.cost, 1.0);
}

#[test]
fn a_chain_through_hundreds_of_facts_and_actions_is_followed() {
    let vars: String = (0..=200).map(|n| format!(r#""f{n:03}": "bool = {}","#, n == 0)).collect();
    let action =
        |n: usize| format!(r#"(name: "{n}", needs: "f{n:03}", effects: ["f{n:03} = false", "f{:03} = true"]),"#, n + 1);
    let planner = format!(
        r#"max_steps: 200, goals: [(name: "end", want: "f200 && !f000")], actions: [{}]"#,
        (0..200).map(action).collect::<String>()
    );
    let mut stage = stage(&format!("vars: {{{vars}}}"), &planner);
    let names: Vec<String> = (0..200).map(|n| n.to_string()).collect();
    assert_eq!(stage.tick(), format!("plan {}", names.join(" ")));
    for done in 1..200 {
        assert_eq!(stage.crowd.plan_of(stage.agent).unwrap(), names[done..]);
        assert_eq!(stage.tick(), "");
    }
    assert_eq!((stage.result(), stage.crowd.goal_of(stage.agent).unwrap()), (etho_runtime::Status::Success, None));
}

const WALK: &str = r#"goals: [(name: "far", want: "at == 4")], actions: [
    (name: "hop", needs: "at < 4 && open(at + 2)", effects: ["at += 2"]),
    (name: "step", needs: "at < 4 && open(at + 1)", effects: ["at += 1"])]"#;
const WALKER: &str = r#"inputs: {"at": "int"}, queries: ["open(place: int) -> bool"]"#;

#[test]
fn a_query_is_asked_once_and_only_behind_its_guard() {
    let mut stage = stage(WALKER, WALK);
    stage.game.reply = |args| (args[0] != 2.into()).into();
    assert_eq!(best(&mut stage), ("step hop step".into(), 3.0));
    assert_eq!(stage.game.queries, [2, 1, 3, 5, 4].map(|place| vec![Value::Int(place)]));
}

#[test]
fn the_cache_notices_other_answers_and_other_inputs() {
    let planner = WALK.replace(r#"["at += 2"]"#, r#"["at += 2"], cost: "sum(t in tolls, t) + at", run: Idle"#);
    let source = format!(
        r#"(inputs: {{"at": "int", "tolls": "list(int, 2)"}}, queries: ["open(place: int) -> bool"],
            root: Race([Planner({planner}), Succeed]))"#
    );
    for cache in [true, false] {
        let mut stage = Stage::new(&source, Planning::immediate().cache(cache));
        assert_eq!([stage.tick(), stage.tick()], ["plan hop hop"; 2]);
        stage.game.reply = |args| (args[0] != 2.into()).into();
        assert_eq!(stage.tick(), "plan step hop step");
        stage.game.reply = |_| true.into();
        let tolls = stage.crowd.list("tolls", &[etho_runtime::Type::Int]).unwrap();
        stage.crowd.set_list(stage.agent, tolls, &[1.into(), 2.into()]).unwrap();
        assert_eq!([stage.tick(), stage.tick()], ["plan step step step step"; 2]);
    }
}

#[test]
fn limits_are_faults_at_the_goals_line_every_time() {
    let planner = |limit| {
        format!(
            "{limit}, actions: [(name: \"up\", effects: [\"n += 1\"])],\ngoals: [(name: \"five\", want: \"n == 5\")]"
        )
    };
    for (limit, told) in [
        ("max_nodes: 4", "plan up up up up up"),
        ("max_nodes: 4, max_steps: 4", "PlanTooLong at line 2"),
        ("max_steps: 4", "PlanTooLong at line 2"),
        ("max_nodes: 5, max_steps: 5", "plan up up up up up"),
    ] {
        let mut stage = stage(r#"inputs: {"n": "int"}"#, &planner(limit));
        assert_eq!([stage.tick(), stage.tick()], [told; 2]);
    }
}

#[test]
fn a_report_says_why_there_is_no_plan() {
    let planner = r#"goals: [(name: "out", want: "lit && (open && fuel > 0)"), (name: "both", want: "lit && fuel == 1")],
        actions: [(name: "light", needs: "fuel > 0", effects: ["lit = true", "fuel -= 1"]),
                  (name: "unlock", needs: "has_key", effects: ["open = true"])]"#;
    let mut stage =
        stage(r#"inputs: {"has_key": "bool"}, vars: {"lit": "bool", "open": "bool", "fuel": "int = 1"}"#, planner);
    let (out, both) = (stage.report(None), stage.report(Some("both")));
    assert_eq!((out.outcome, out.unmet, out.never_ran), (PlanOutcome::Impossible, vec![1], vec!["unlock".to_owned()]));
    assert_eq!((both.outcome, both.unmet), (PlanOutcome::Impossible, vec![]));
    let error = stage.crowd.plan(stage.agent, 0, Some("in"), &mut ()).unwrap_err();
    assert_eq!(error.to_string(), "the planner has no goal named `in`, only `out`, `both`");
    assert_eq!(stage.crowd.plan(stage.agent, 1, None, &mut ()).unwrap_err().kind(), ErrorKind::UnknownName);
}

#[test]
fn actions_that_cannot_matter_do_not_use_up_max_nodes() {
    let vars: String = (0..40).map(|n| format!(r#""f{n}": "bool","#)).collect();
    let actions: String = (0..40).map(|n| format!(r#"(name: "{n}", effects: ["f{n} = true"]),"#)).collect();
    let planner = format!(
        r#"goals: [(name: "few", want: "done"), (name: "never", want: "locked")], actions: [{actions}
            (name: "finish", needs: "f0 && f1 && f2", cost: "f3 ? 1 : 9", effects: ["done = f4"])]"#
    );
    let mut stage = stage(&format!(r#"vars: {{{vars} "done": "bool", "locked": "bool"}}"#), &planner);
    assert_eq!(best(&mut stage), ("0 1 2 3 4 finish".into(), 6.0));
    assert!(stage.report(None).is_proved_cheapest() && stage.report(None).expanded <= 32);
    let never = stage.report(Some("never"));
    assert_eq!((never.outcome, never.unmet, never.never_ran), (PlanOutcome::Impossible, vec![0], vec![]));
}
