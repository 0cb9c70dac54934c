//! Mistakes with enums, records, list vars, defs and `held`, each beside its message.

use crate::render::{render, report};

const DECLARATIONS: &str = r#"enums: {"need": ["food", "rest"]}, records: ["noise(at: vec3, power: float(0..9))"],
inputs: {"heard": "list(noise, 4)", "echo": "noise", "seen": "bool"}, shared: {"rally": "vec3"}, queries: ["near() -> bool"],
vars: {"noises": "list(noise, 4)", "counts": "list(int, 2)", "loudest": "noise"}, defs: {"close": "near", "twice(x: float)": "x + x"},"#;

fn show(cases: &[&str], file: impl Fn(&str) -> String) -> String {
    let shown = cases.iter().map(|case| {
        let report = report(&file(case));
        assert!(!report.diagnostics().is_empty(), "nothing is wrong with {case}");
        format!("=== {case}\n{}\n", render(&report))
    });
    shown.collect()
}

fn codes(text: &str) -> Vec<String> {
    report(text).diagnostics().iter().map(|diagnostic| diagnostic.code().name().to_owned()).collect()
}

#[test]
fn expressions_and_statements() {
    let nodes = [
        r#"Do("push(heard, echo)")"#,
        r#"Do("remove(n in heard, true)")"#,
        r#"Do("heard[0].power = 1")"#,
        r#"Do("echo = loudest")"#,
        r#"Do("rally.x = 1")"#,
        r#"Do("push(noises, 1)")"#,
        r#"Do("push(noises, noise(1))")"#,
        r#"Do("remove(noises, 0)")"#,
        r#"Do("clear(loudest)")"#,
        r#"Do("noises = []")"#,
        r#"Do("loudest += echo")"#,
        r#"Do("loudest.pwer = 1")"#,
        r#"Check("push(counts, 1)")"#,
        r#"Check("counts['fod'] > 0")"#,
        r#"Check("1 in [1, 2]")"#,
        r#"Check("seen in counts")"#,
        r#"Check("anny(n in noises, true)")"#,
        r#"Check("twice(random(0, 1)) > 1")"#,
        r#"Check("held(seen && near) > 1")"#,
        r#"Check("held(close) > 1")"#,
        r#"Check("any(n in noises, held(n.power > 1) > 1)")"#,
        r#"Pick(each: "n in noises where chance(0.5)", run: Idle)"#,
        r#"Pick(each: "n in noises where n.power", run: Idle)"#,
        r#"Pick(each: "n in noises", run: Do("n.power = 0"))"#,
    ];
    insta::assert_snapshot!(show(&nodes, |node| format!("({DECLARATIONS} root:\n{node})")));
}

#[test]
fn declarations() {
    let files = [
        r#"(defs: {"a": "b + 1", "b": "a"})"#,
        r#"(defs: {"hp": "1"}, inputs: {"hp": "int"})"#,
        r#"(defs: {"tired": "rest < "})"#,
        r#"(defs: {"tired": "rset < 1"}, inputs: {"rest": "float"})"#,
        r#"(defs: {"reach": "2"}, root: Idle)"#,
        r#"(enums: {"need": []})"#,
        r#"(enums: {"need": ["a", "a"], "int": ["b"]})"#,
        r#"(enums: {"need": ["a"]}, records: ["need(x: int)"])"#,
        r#"(records: ["r(x: int)"], shared: {"one": "r", "many": "list(r, 2)"})"#,
        r#"(records: ["r(x: int)"], actions: ["use(it: r)"])"#,
        r#"(params: {"p": "list(int(0..3), 2) = [1, 2, 3]", "q": "list(int(0..3), 2) = [4]", "r": "list(int, 2) = 1"})"#,
        r#"(records: ["r(x: int, y: int)"], vars: {"one": "r = r(1)", "two": "r = 1"})"#,
        r#"(records: ["r(x: int)"], vars: {"one": "r", "ns": "list(int, 2)"}, root: Check("one.x in ns"))"#,
    ];
    insta::assert_snapshot!(show(&files, str::to_owned));
}

#[test]
fn a_library_may_hold_defs_for_any_place() {
    assert_eq!(codes(r#"(defs: {"hard": "event.damage > 3", "over": "ended || in('dead')"})"#), [""; 0]);
}

#[test]
fn a_list_var_may_change_between_two_tests_of_it() {
    let root = r#"Sequence([Check("len(ns) == 0"), Do("push(ns, 1)"), Check("len(ns) == 0")])"#;
    assert_eq!(codes(&format!(r#"(vars: {{"ns": "list(int, 2)"}}, root: {root})"#)), [""; 0]);
}

#[test]
fn defs_that_double_or_never_end_are_refused() {
    let chain = |count: usize, head: &str, body: &str, last: &str, root: &str| {
        let def = |number| format!(r#""d{number}{head}": "{}","#, body.replace("NEXT", &format!("d{}", number + 1)));
        let defs: String = (0..count).map(def).collect();
        codes(&format!(
            r#"(inputs: {{"x": "int"}}, defs: {{{defs} "d{count}{head}": "{last}"}}, root: Wait("{root}"))"#
        ))
    };
    assert_eq!(chain(60, "", "NEXT + NEXT", "x", "d0")[0], "expression-too-large");
    assert_eq!(chain(60, "(a: int)", "NEXT(a + a)", "a", "d0(x)")[0], "expression-too-large");
    assert_eq!(chain(600, "", "NEXT", "x", "d0")[0], "expression-too-large");
    assert_eq!(chain(200, "", "NEXT", "x", "d0"), [""; 0]);
    assert_eq!(chain(8, "", "NEXT + NEXT", "x", "d0"), [""; 0]);
}

#[test]
fn a_where_in_remove_gets_advice() {
    let text = format!(r#"({DECLARATIONS} root: Do("remove(n in noises where n.power > 1)"))"#);
    assert!(render(&report(&text)).contains("`remove` takes one condition"));
}

#[test]
fn an_effect_on_an_element_gets_advice() {
    let planner = r#"Planner(goals: [(name: "g", want: "seen")], actions: [(name: "a", effects: ["counts[0] += 1"])])"#;
    assert!(render(&report(&format!("({DECLARATIONS} root: {planner})"))).contains("keep each fact in a key"));
}
