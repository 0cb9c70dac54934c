//! Steps that last: `for` and `until`. Also answers that depend on an action's arguments.

use etho_compiler::MemorySources;
use etho_scenario::{TestOptions, run_tests};

use crate::{fails, passes, run};

const OVEN: &str = r#"(think_every: 0.5, params: {"time": "float = 3"}, vars: {"done": "bool", "thinks": "int"},
    actions: ["heat", "serve"], commands: ["ding"],
    root: Every(seconds: 0, do: ["thinks += 1"], run:
        Sequence([ForceSuccess(Timeout(seconds: "time", run: Do("heat"))), Do("ding"), Do("done = true"), Do("serve")])))"#;

const WALKER: &str = r#"(inputs: {"goal": "vec3", "wall": "float = 5", "word": "text"}, actions: ["go_to(p: vec3)"],
    root: Do("go_to(goal)"))"#;

/// The errors of a test of the walker, each with its column.
fn errors(steps: &str) -> Vec<(u32, String)> {
    let file = format!("(behavior: \"it.ron\", tests: [(name: \"t\", steps: [\n{steps}])])");
    let sources = MemorySources::new().with("it.ron", WALKER).with("it.test.ron", file);
    let report = run_tests(&sources, &["it.test.ron"], &TestOptions::new());
    let errors = report.compilation().diagnostics().iter().filter(|it| it.location().file() == "it.test.ron");
    errors.map(|it| (it.location().column(), it.message().to_owned())).collect()
}

#[test]
fn a_span_lists_all_its_calls_and_is_checked_at_its_end() {
    passes(
        OVEN,
        r#"steps: [(for: 10, expect: ["start heat", "abort heat", "ding", "start serve"], check: "done && thinks == 21")]"#,
    );
    passes(OVEN, r#"steps: [(for: 2.5, check: "!done"), (expect: ["abort heat", "ding", "start serve"])]"#);
    passes(OVEN, r#"steps: [(for: 0, check: "thinks == 1")]"#);
    // The last tick is at the very end, though that is off the pace.
    passes(OVEN, r#"params: ["time = 1.2"], steps: [(for: 1.2, check: "done")]"#);
    // What comes before a tick comes only before the first.
    passes(OVEN, r#"steps: [(set: ["thinks += 100"], for: 1, check: "thinks == 103")]"#);
    fails(
        OVEN,
        r#"steps: [(for: 10, expect: ["start heat", "ding"])]"#,
        "step 1 (10 s): the calls differ from call 2, at 3 s",
    );
    fails(OVEN, r#"steps: [(for: 2, check: "done")]"#, "step 1 (2 s): the check does not hold");
    let report = run(OVEN, "steps: [(for: 3)]");
    assert_eq!(report.coverage().percent(), 100.0);
}

#[test]
fn until_ends_a_span_as_soon_as_it_holds() {
    passes(OVEN, r#"steps: [(for: 60, until: "done", check: "thinks == 7"), (check: "thinks == 8"), (at: 5)]"#);
    passes(OVEN, r#"steps: [(for: 60, until: "!done", check: "thinks == 1")]"#);
    passes(OVEN, r#"steps: [(for: 3, until: "done")]"#);
    fails(
        OVEN,
        r#"steps: [(for: 2, until: "done")]"#,
        "`until` did not hold within 2 s\nexpected: true\nhappened: false, with done = false",
    );
    fails(OVEN, r#"steps: [(for: 9, until: "done"), (at: 2)]"#, "the clock cannot go back from 3 s");

    let two = r#"agents: [(name: "quick", params: ["time = 1"]), (name: "slow")], steps: "#;
    passes(OVEN, &format!(r#"{two}[(for: 9, until: "done", check: "thinks == 7")]"#));
    passes(OVEN, &format!(r#"{two}[(for: 9, of: {{"quick": (until: "done"), "slow": (check: "thinks == 3")}})]"#));
    fails(OVEN, &format!(r#"{two}[(for: 2, until: "done")]"#), "for `slow`, `until` did not hold");
}

#[test]
fn a_fault_ends_a_span_unless_it_is_expected() {
    let looping = r#"(root: Machine(states: [(name: "calm", transitions: [(to: "spin", after: 1)]),
        (name: "spin", transitions: [(to: "spin", immediate: true, when: "since(t) < 0 || true"), (to: "end", after: 0)]), (name: "end")]),
        vars: {"t": "moment"})"#;
    fails(looping, "steps: [(for: 50)]", "step 1 (1 s): there was a fault");
    passes(looping, "steps: [(for: 1.1, fault: true)]");
}

#[test]
fn a_long_list_of_calls_is_shown_around_the_first_difference() {
    let clock = r#"(commands: ["tick"], root: Do("tick"))"#;
    fails(clock, r#"steps: [(for: 100, expect: ["tick"])]"#, "tick, tick, … (981 more)");
}

#[test]
fn an_actions_answer_may_depend_on_its_arguments_and_on_keys() {
    let answer = r#"answer: {"go_to": "p.x > wall ? 'failure' : p.x < 0 ? 'running' : 'success'"}"#;
    let steps = r#"(set: ["goal = vec3(6, 0, 0)"], result: Failure), (set: ["wall = 7"], result: Success),
        (set: ["goal = vec3(-1, 0, 0)"], result: Running), (set: ["goal = vec3(9, 0, 0)"], expect: [], result: Failure),
        (answer: {"go_to": "running"}, result: Running)"#;
    passes(WALKER, &format!("steps: [({answer}, result: Success), {steps}]"));
    passes(WALKER, r#"steps: [(set: ["word = 'failure'"], answer: {"go_to": "word"}, result: Failure)]"#);
    fails(WALKER, r#"steps: [(set: ["word = 'soon'"], answer: {"go_to": "word"})]"#, "`go_to` cannot answer 'soon'");
}

#[test]
fn mistakes_are_located() {
    let cases = [
        (r#"(until: "wall > 1")"#, 9, "`until` needs a `for` in its step"),
        (r#"(for: 1, until: "wall")"#, 18, "expected a bool, found a float"),
        ("(for: -1)", 7, "`for` is from 0 to 100000 seconds here, not -1"),
        ("(for: 1e9)", 7, "`for` is from 0 to 100000 seconds here, not 1000000000"),
        ("(at: 1, for: 5), (at: 3)", 23, "the clock cannot go back from 6 to 3"),
        (r#"(answer: {"go_to": "p.x > 5 ? 'fail' : 'success'"})"#, 31, "an action cannot answer `fail`"),
        (
            r#"(answer: {"go_to": "p.x > 5 ? failure : 'success'"})"#,
            31,
            "in an expression, `failure` goes in single quotes",
        ),
        (r#"(answer: {"go_to": "p.x > 5"})"#, 21, "an action cannot answer a bool"),
        (r#"(answer: {"go_to": "done"})"#, 21, "an action cannot answer `done`"),
    ];
    for (steps, column, message) in cases {
        assert_eq!(errors(steps), [(column, message.to_owned())], "{steps}");
    }
    assert_eq!(errors("(at: 0.1, for: 0.2), (at: 0.3)"), []);
}
