//! A flat run of operators works in every command, however long it is.

use crate::folder::Folder;

/// Runs of `count` operands, each with the type and the value that it has where `n` is 7 and `x` is 0.1.
fn runs(count: i32) -> Vec<(&'static str, String, String)> {
    let run =
        |between: &str, operand: &dyn Fn(i32) -> String| (0..count).map(operand).collect::<Vec<_>>().join(between);
    let (same, tenths) =
        (|text: &'static str| move |_| text.to_owned(), |from: f32| (0..count).fold(from, |sum, _| sum + 0.1));
    let table =
        |value: &dyn Fn(i32) -> String| run(" : ", &|at| format!("n == {} ? {}", count - at, value(count - at)));
    vec![
        ("bool", run(" || ", &|at| format!("n == {}", count - at)), "true".into()),
        ("bool", run(" || ", &|at| format!("n == {}", at + 8)), "false".into()),
        ("bool", run(" && ", &|at| format!("n != {}", count - at)), "false".into()),
        ("bool", format!("n > 6 != {}", run(" != ", &same("yes"))), (count % 2 == 0).to_string()),
        ("int", run(" - ", &same("n")), (7 - 7 * (count - 1)).to_string()),
        // Grouped otherwise, the ints would not saturate, and the floats would round differently.
        ("int", format!("2147483647 + {} - 5", run(" + ", &same("n"))), "2147483642".into()),
        ("float", format!("n + n + {}", run(" + ", &same("x"))), format!("{:?}", tenths(14.0))),
        ("float", format!("{} / 2", run(" * ", &same("(n - 6)"))), "0.5".into()),
        ("vec3", format!("n * {} * vec3(1, 2, 0)", run(" * ", &same("1"))), "vec3(7, 14, 0)".into()),
        ("float", format!("{} : 0.5", table(&|at| (at * 2).to_string())), "14".into()),
        ("bool", format!("{} : false", table(&|at| (at == 7).to_string())), "true".into()),
        ("enum(a, b)", format!("{} : 'a'", table(&|at| if at == 7 { "'b'" } else { "'a'" }.into())), "'b'".into()),
    ]
}

/// A behavior that assigns the run and plans with it, and a test that also evaluates it by itself.
fn folder(ty: &str, run: &str, value: &str) -> Folder {
    let source = format!(
        r#"(inputs: {{"n": "int = 7", "x": "float = 0.1", "yes": "bool = true"}}, vars: {{"out": "{ty}", "done": "bool"}},
        root: Machine(states: [(name: "s", enter: ["out = {run}"], run: Planner(goals: [(name: "g", want: "done")],
            actions: [(name: "go", needs: "!done && (done ? out : ({run})) == out", effects: ["done = true"])]))]))"#
    );
    let steps = format!(r#"(check: "done && out == {value}"), (check: "out == ({run})")"#);
    Folder::with(&[
        ("it.ron", &source),
        ("it.test.ron", &format!(r#"(behavior: "it.ron", tests: [(name: "t", steps: [{steps}])])"#)),
    ])
}

#[test]
fn runs_of_260_give_the_value_of_left_to_right() {
    for (ty, run, value) in runs(260) {
        let folder = folder(ty, &run, &value);
        folder.etho(&["test", "."]).exits(0);
        assert!(folder.etho(&["why", "it.test.ron", "out"]).exits(0).out.len() < 10_000, "{run}");
        folder.etho(&["export", "it.ron", "--to", "scxml"]).exits(0);
    }
}

#[test]
fn runs_of_thousands_pass_through_every_command() {
    for (ty, run, value) in [0, 6, 9].map(|at| runs(5_000).swap_remove(at)) {
        let folder = folder(ty, &run, &value);
        for command in ["check .", "why it.test.ron out", "graph it.ron", "fmt .", "export it.ron --to scxml"] {
            let ran = folder.etho(&command.split(' ').collect::<Vec<_>>()).exits(0);
            assert!(!ran.err.contains("failed at step"), "{}", ran.err);
        }
    }
}

#[test]
fn a_default_and_an_actions_answer_may_be_long_runs() {
    let source =
        format!(r#"(vars: {{"n": "int = {}"}}, actions: ["go(to: int)"], root: Do("go(n)"))"#, ["2"; 300].join(" + "));
    let table: String =
        (301..=600).map(|to| format!("to == {to} ? '{}' : ", if to == 600 { "success" } else { "failure" })).collect();
    let test = format!(
        r#"(behavior: "it.ron", tests: [(name: "t", steps: [(answer: {{"go": "{table}'running'"}}, result: Success)])])"#
    );
    Folder::with(&[("it.ron", &source), ("it.test.ron", &test)]).etho(&["test", "."]).exits(0);
}
