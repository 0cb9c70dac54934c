//! Common mistakes, each beside its message.

use crate::render::{render, report};

const DECLARATIONS: &str = r#"inputs: {"hp": "float", "target": "entity", "foes": "list(foe, 4)"},
vars: {"ammo": "int", "mood": "enum(calm, angry)"}, records: ["foe(who: entity)"], tokens: {"melee": 1},
actions: ["pick(out who: entity)"], commands: ["say(line: text)", "speed(to: float)"], events: ["hit(by: int)", "hit.fire"],"#;

fn show(cases: impl IntoIterator<Item = (String, String)>) -> String {
    let shown = cases.into_iter().map(|(shown, text)| {
        let report = report(&text);
        assert!(!report.diagnostics().is_empty(), "nothing is wrong with {shown}");
        format!("=== {shown}\n{}\n", render(&report))
    });
    shown.collect()
}

fn files(texts: &[&str]) -> String {
    show(texts.iter().map(|text| (text.to_string(), text.to_string())))
}

fn nodes(nodes: &[&str]) -> String {
    show(nodes.iter().map(|node| (node.to_string(), format!("({DECLARATIONS} root:\n{node})"))))
}

#[test]
fn habits_from_elsewhere() {
    insta::assert_snapshot!(nodes(&[
        r#"Do("say(‘hi’)")"#,
        r#"Do("say(\"hi\")")"#,
        r#"Do("say("hi")")"#,
        "Sequence([Check(\"hp > 1”),\nDo(\"pick\")])",
        r#"Check("hp < 1 or ammo > 0")"#,
        r#"Check("not hp")"#,
        r#"Check("target ~= none")"#,
        r#"Check("ammo = 0")"#,
        r#"Do("ammo == 0")"#,
        r#"Do("ammo++")"#,
        r#"Check("hp < 0,5")"#,
        r#"Do("speed(1,05)")"#,
        "Wait(0,5)",
        r#"Wait("2s")"#,
        r#"Check("HP < 1 && True")"#,
        "sequence([idle])",
        r#"Check("0 < hp < 20")"#,
        r#"Check("mood == angry")"#,
        r#"Check("target")"#,
        "Check(hp < 20)",
        "patrol",
        "Random([Idle, Scope(run: Idle)])",
        "Timeout(2, Idle)",
    ]));
}

#[test]
fn lists_tokens_machines_and_planners() {
    insta::assert_snapshot!(nodes(&[
        r#"Check("any(f in fose, f.who == self) || foes[0.5].woh == self || len(hp) > 0")"#,
        r#"Utility(pick: Weighted(80), options: [(name: "a", each: "f of foes", when: "f.who == self", run: Idle)])"#,
        r#"Claim(token: "mele", run: Quorum(need: 1.5, of: []))"#,
        r#"Do("pick(target)")"#,
        r#"Sequence([Do("raise hit(1)"), Check("in('a') || ended || start(hp) > event.by")])"#,
        r#"Machine(states: [(name: "a", transitions: [(on: "hit", when: "event.by > 0"), (when: "true"), (on: "done.state.b")])])"#,
        r#"Machine(states: [(name: "a"), (name: "h", history: Deep, initial: "h"), (name: "a", initial: "h")])"#,
        r#"Planner(sets: ["none"], goals: [(name: "g", want: "chance(0.5)")], actions: [(name: "a", effects: ["say('x')"]), (name: "a")])"#,
    ]));
}

#[test]
fn one_run_reports_each_independent_error_once() {
    insta::assert_snapshot!(files(&[
        "(\nactoins: [\"go\"],\nvars: {\"a\": \"flaot\", \"b\": \"int\"},\ntrees: {\"t\": Check(\"c\"), \"unused\": Do(\"og\")},\n\
         root: Sequence([Do(\"go\"), Do(\"t\"), Do(\"t\"), Check(\"a > 0\"),\nWait([]), Guard(wen: \"b\", run: Idle)]),\n)",
        r#"(use: ["gone.ron"], vars: {"b": "int"}, root: Sequence([Do("from_gone"), Check("b")]))"#,
        "// file: a.json\n{\"author\": \"me\", \"year\": 1, \"root\": {\"Check\": \"1\"}, \"x\": 1,}",
        "// file: a.ron\n(use: [\"lib/figther.ron\"])\n// file: lib/fighter.ron\n()",
        "// file: a.ron\n(extends: \"b.ron\", trees: {\"t(a: int)\": Idle})\n// file: b.ron\n(trees: {\"t\": Idle}, root: Do(\"t\"))",
        r#"(allow: ["useles-allow"], root: Idle)"#,
        "",
        "(root: Sequence([Idle)",
        "```ron\n(root: Idle)\n```",
        "(root: Check(None))",
        "// file: a.json\n{\"root\": {\"Timeout\": [2, \"Idle\"]}, \"about\": \"C:\\data\"}",
    ]));
}

#[test]
fn test_files() {
    const ALLOW: &str = r#"allow: ["unused-action", "unused-event", "unused-key"],"#;
    let tests = [
        r#"(name: "t", params: ["hp = 1"], steps: [(set: ["amo = 1", "foes = [#1]"], send: ["hit"])])"#,
        r#"(name: "t", steps: [(answer: {"pick": "done", "pik": "success"}, expect: ["pick", "start say"], check: "hp")])"#,
        r#"(name: "t", agents: [(name: "ann")], steps: [(despawn: ["ann", "ann"], of: {"anne": ()})])"#,
        r#"(name: "t", steps: [(expects: [], result: running)])"#,
    ];
    let file = |test| {
        format!(
            "// file: a.test.ron\n(behavior: \"a.ron\", tests: [\n{test}])\n// file: a.ron\n({DECLARATIONS} {ALLOW} root: Idle)"
        )
    };
    insta::assert_snapshot!(show(tests.map(|test| (test.to_owned(), file(test)))));
}

#[test]
fn spans_pass_through_escapes_and_raw_strings() {
    for text in [
        r#"(root: Check("'\u{e9}\"é' == '\\\\' &&\n\t wrong"))"#,
        r###"(root: Check(r##"'"#\\' == '' && wrong"##))"###,
        "// file: a.json\n{\"root\": {\"Check\": \"'\\ud83d\\ude00\\/' == '' \\u0026& wrong\"}}",
    ] {
        let report = report(text);
        let at = report.diagnostics()[0].location();
        let source = report.text(at.file()).unwrap();
        assert_eq!(&source[at.bytes()], "wrong", "{text}");
        assert_eq!(at.column() as usize, source[..at.bytes().start].chars().count() + 1);
    }
}

#[test]
fn a_slip_in_the_punctuation_does_not_hide_other_errors() {
    let file = |first: &str, second: &str| {
        format!(
            "(\n  actions: [\"go\"],\n  root: Sequence([\n    {first}\n    {second}\n    Check(\"wrong\"),\n  ]),\n)"
        )
    };
    let (syntax, name) = ("file-syntax", "unknown-name");
    for (first, second, expected) in [
        (r#"Do("go")"#, "Idle,", &[(5, syntax), (6, name)][..]),
        (r#"Do("go),"#, "Idle,", &[(4, syntax), (6, name)]),
        (r#"Invert(Do("go"),"#, "Idle,", &[(6, name), (7, syntax)]),
        (r#"Do("go")),"#, "Idle,", &[(4, syntax), (6, name)]),
        (r#"Do("go"),,"#, "Idle Fail,", &[(4, syntax), (5, syntax), (6, name)]),
        (r#"Do("go"),,"#, "Idel,", &[(4, syntax), (5, "unknown-kind"), (6, name)]),
        // With commas around `calm` this would parse, but it would not be what was meant.
        (r#"Check("mood == "calm""),"#, "Idle,", &[(4, syntax)]),
    ] {
        let report = report(&file(first, second));
        let found: Vec<_> = report.diagnostics().iter().map(|it| (it.location().line(), it.code().name())).collect();
        assert_eq!(found, expected, "{first} {second}");
        for unknown in report.diagnostics().iter().filter(|it| it.code().name() == name) {
            assert_eq!(&report.text("example.ron").unwrap()[unknown.location().bytes()], "wrong");
        }
    }
}

#[test]
fn claims_and_orders() {
    insta::assert_snapshot!(nodes(&[
        r#"Claim(token: "melee", key: "hp", rest: "target", run: Idle)"#,
        r#"Check("claimed('mele', target) || claimed(melee, target) || claimed('melee', 3) || claimed('melee')")"#,
        r#"Sequence([Do("send hit(1) to hp"), Do("send hit.fyre to target"), Do("send hit.fire to")])"#,
        r#"Do("broadcast hit(1) to target")"#,
    ]));
}
