//! Completion, mostly in files that do not parse.

use etho_ide::{Completions, complete};

use crate::{GUARD, LIBRARY, Project};

fn offered(file: &str, text: &str) -> Completions {
    let project = Project::new(&[("lib/base.ron", LIBRARY), ("guard.ron", GUARD), (file, text)]);
    complete(&project.sources, &project.file, project.offset)
}

/// Each case is a text, then what must be inserted for some choices, then the labels that must not be offered.
fn expect(file: &str, before: &str, cases: &[(&str, &[&str], &[&str])]) {
    for (text, wanted, unwanted) in cases {
        let items = offered(file, &format!("{before}{text}")).items;
        let texts: Vec<&str> = items.iter().map(|item| &*item.text).collect();
        assert!(wanted.iter().all(|it| texts.contains(it)), "{text}: {wanted:?} are not all among {texts:?}");
        assert!(items.iter().all(|item| !unwanted.contains(&&*item.label)), "{text}: {unwanted:?} in {texts:?}");
        assert_eq!(wanted.is_empty(), items.is_empty(), "{text}: {texts:?}");
    }
}

const USING: &str = r#"(use: ["lib/base.ron"], "#;

#[test]
fn nodes_fields_and_values_in_ron() {
    expect(
        "new.ron",
        USING,
        &[
            ("|", &["root: ", "inputs: {}", "think_every: "], &["use", "$schema"]),
            ("ro|: Idle)", &["root"], &[]),
            ("root: |", &["Idle", "Sequence([])", "Do(\"\")", "Guard(when: \"\", run: )", "Named(\"\", )"], &[]),
            ("root: Sequence([Idle, Se|", &["Selector([])", "Machine(states: [])"], &[]),
            ("root: Seq|uence([]))", &["Selector"], &[]),
            ("root: Invert(|))", &["Fail"], &[]),
            ("root: Timeout(|))", &["seconds: ", "run: "], &[]),
            ("root: Timeout(| run: Idle))", &["seconds: "], &["run"]),
            ("root: Machine(states: [|", &["(name: \"\")"], &[]),
            ("root: Machine(states: [(name: \"a\", history: |", &["Deep", "Shallow"], &["Idle"]),
            ("root: Machine(states: [(name: \"a\", parallel: |)]))", &["true", "false"], &[]),
            ("root: Utility(options: [(consider: [(curve: |", &["Smooth", "Bell(center: , width: )"], &[]),
            ("root: Do(\"patrol\"|", &[], &[]),
            ("// root: |", &[], &[]),
            ("about: \"a |\")", &[], &[]),
        ],
    );
}

#[test]
fn nodes_fields_and_values_in_json() {
    expect(
        "new.json",
        r#"{"use": ["lib/base.ron"], "#,
        &[
            ("|}", &["\"root\": ", "\"$schema\": \"\""], &["use"]),
            ("\"|\"}", &["root", "vars"], &["use"]),
            ("\"root\": |}", &["\"Idle\"", "{\"Guard\": {\"when\": \"\", \"run\": }}"], &[]),
            ("\"root\": \"|\"}", &["Idle"], &["Do"]),
            ("\"root\": {\"|", &["Do", "Sequence"], &[]),
            ("\"root\": {|}}", &["\"Do\": \"\""], &["Idle"]),
            ("\"root\": {\"Guard\": {\"run\": \"Idle\", \"|\"}}}", &["when"], &["run"]),
            ("\"root\": {\"Check\": \"\\u0068p < |\"}}", &["leash"], &[]),
        ],
    );
}

#[test]
fn names_in_expressions_and_statements() {
    expect(
        "new.ron",
        USING,
        &[
            (
                "root: Check(\"|",
                &["hp", "leash", "alive()", "now", "min()", "got('')", "any( in , )"],
                &["patrol", "ended", "in"],
            ),
            ("root: Check(\"hp < 3 && (h| > 2\"))", &["hp"], &[]),
            ("root: Check(\"mood == |\"))", &["'calm'", "'angry'"], &["low"]),
            ("root: Check(\"'|' == mood\"))", &["calm"], &["hp"]),
            ("root: Check(\"mood != '|", &["calm"], &["hp"]),
            ("root: Check(\"any(f in |", &["foes"], &["hp"]),
            ("root: Check(\"any(f in foes, |", &["f", "hp"], &[]),
            ("root: Check(\"any(f in foes, true) && |", &["hp"], &["f"]),
            ("root: Check(\"best(f in foes, 1).|", &["who", "at"], &["hp"]),
            ("root: Check(\"foes[0].at.|", &["x", "z"], &["who"]),
            ("root: Check(\"got('|')\"))", &["hit", "hit.fire"], &["hp"]),
            ("root: Wait(\"|\"))", &["leash"], &[]),
            (
                "root: Do(\"|\"))",
                &["patrol", "attack()", "strike()", "shout()", "mood", "send "],
                &["hp", "alive", "raise"],
            ),
            ("root: Do(\"att|(none)\"))", &["attack"], &["mood"]),
            ("root: Do(\"shout('|", &["calm"], &[]),
            ("root: Do(\"mood = hp > 3 ? 'calm' : '|'\"))", &["angry"], &[]),
            ("root: Do(\"send |", &["hit()"], &["patrol"]),
            ("root: Scope(enter: [\"|", &["shout()"], &["patrol"]),
            ("root: Claim(token: |", &["\"turn\""], &[]),
            ("root: Planner(sets: [\"|", &["basics"], &[]),
            ("root: Planner(actions: [(effects: [\"|", &["hp", "mood"], &["leash", "send"]),
            ("root: Utility(options: [(when: \"|\", each: \"f in foes\"", &["f"], &[]),
            ("root: Utility(options: [(consider: [(curve: Curve(\"|", &["panic"], &[]),
            ("trees: {\"go(to: vec3, who: foe)\": Check(\"who.| > to.x\")})", &["stance"], &[]),
            ("vars: {\"a\": \"|", &["float", "enum()", "list()"], &[]),
            ("inputs: {\"a\": \"list(|", &["foe", "vec3"], &["list"]),
            ("vars: {\"a\": \"enum(on, off) = |\"})", &["on", "off"], &[]),
            ("actions: [\"go(to: |", &["vec3"], &["list"]),
            ("actions: [\"g|", &[], &[]),
            ("allow: [\"|", &["unused-key"], &["unknown-name"]),
        ],
    );
}

#[test]
fn states_are_those_of_the_nearest_machine() {
    let before = r#"(use: ["lib/base.ron"], root: Machine(states: [(name: "outer", run: Machine(states: [(name: "it's"), (name: "b", "#;
    expect(
        "new.ron",
        before,
        &[
            ("transitions: [(to: \"|", &["it's", "b"], &["outer"]),
            ("transitions: [(to: [\"b\", |", &["\"it's\""], &["outer"]),
            ("transitions: [(when: \"in('|", &["it\\\\'s"], &["outer"]),
            ("transitions: [(on: \"|", &["hit", "done.state."], &[]),
            ("transitions: [(on: \"done.state.|", &["b"], &["hit"]),
            ("transitions: [(on: \"hit.fire\", when: \"event.|", &["damage", "heat"], &[]),
            ("transitions: [(when: \"|", &["ended", "in('')"], &["event"]),
            ("enter: [\"|", &["raise "], &[]),
        ],
    );
}

#[test]
fn what_follows_a_missing_quote_or_bracket_is_still_seen() {
    let after = "\n            transitions: [(to: \"b\")],\n        ),\n        (name: \"b\"),\n    ]),\n    vars: {\"late\": \"bool\"},\n)";
    let before = "(\n    root: Machine(states: [\n        (\n            name: \"a\",\n            run: ";
    for line in ["Check(\"|", "Sequence([Check(\"!(|", "Check(\"|),", "Check(\"|\"))),"] {
        expect("new.ron", before, &[(&format!("{line}{after}"), &["late"], &[])]);
    }
    expect("new.ron", before, &[(&format!("Check(\"in('|{after}"), &["a", "b"], &[])]);
}

#[test]
fn a_new_line_may_be_indented_in_any_way() {
    let (before, after) = (
        "(\n    root: Invert(\n        Sequence([\n",
        "\n            Idle,\n        ]),\n    ),\n    vars: {\"late\": \"bool\"},\n)",
    );
    for indent in ["", "  ", "\t    ", "\t\t\t"] {
        expect("new.ron", before, &[(&format!("{indent}Invert(Check(\"|{after}"), &["late"], &[])]);
    }
}

#[test]
fn steps_of_tests() {
    expect(
        "new.test.ron",
        r#"(behavior: "guard.ron", tests: [(agents: [(name: "ann")], "#,
        &[
            ("params: [\"|", &["leash"], &["hp"]),
            ("steps: [(|", &["set: []", "expect: []"], &[]),
            ("steps: [(set: [\"|", &["hp", "mood"], &["leash"]),
            ("steps: [(set: [\"foes = [|", &["foe"], &[]),
            ("steps: [(send: [\"|", &["hit()"], &[]),
            ("steps: [(expect: [\"|", &["start ", "abort ", "shout"], &["patrol"]),
            ("steps: [(expect: [\"start |", &["patrol"], &["shout", "strike"]),
            ("steps: [(answer: {\"|", &["patrol", "alive"], &["shout"]),
            ("steps: [(answer: {\"patrol\": \"|", &["success"], &[]),
            ("steps: [(answer: {\"attack\": \"1 < |", &["who", "hp"], &[]),
            ("steps: [(answer: {\"patrol\": \"hp > 1 ? '|", &["success", "failure"], &["hp"]),
            ("steps: [(for: 1, until: \"|", &["hp"], &[]),
            ("steps: [(answer: {\"alive\": \"|", &["who", "hp"], &[]),
            ("steps: [(states: [\"|", &["idle", "fight"], &[]),
            ("steps: [(plan: [\"|", &["cool"], &[]),
            ("steps: [(result: |", &["Running"], &[]),
            ("steps: [(of: {\"|", &["ann"], &[]),
            ("steps: [(of: {\"ann\": (check: \"|", &["hp"], &["in"]),
        ],
    );
}

#[test]
fn paths_are_of_sources_beside_the_file() {
    expect(
        "new.ron",
        "",
        &[("(use: [\"|", &["guard.ron"], &["new.ron"]), ("(extends: \"lib/|\")", &["base.ron"], &["guard.ron"])],
    );
    expect("lib/new.test.ron", "", &[("(behavior: \"../|", &["guard.ron"], &[])]);
}

#[test]
fn what_is_typed_is_replaced_and_the_stops_lie_in_the_text() {
    let text = "(about: \"é\", root: Gua|";
    let found = offered("new.ron", text);
    assert_eq!(&text[found.bytes], "Gua");
    let guard = found.items.iter().find(|item| item.label == "Guard").unwrap();
    assert_eq!(
        guard.stops.iter().map(|&stop| &guard.text[..stop]).collect::<Vec<_>>(),
        ["Guard(when: \"", "Guard(when: \"\", run: "]
    );
    assert!(guard.description.about.starts_with("Checks a condition"));
}

#[test]
fn names_are_offered_past_a_mistake() {
    expect(
        "new.ron",
        USING,
        &[
            ("root: Check(\"hp > 1 and l|\"))", &["leash", "hp"], &["patrol"]),
            ("root: Check(\"not |", &["hp"], &[]),
            ("root: Check(\"any(f in foes, hp = 1 && f.|)\"))", &["stance"], &["hp"]),
            ("root: Do(\"attack(1 2, |", &["self"], &[]),
            ("root: Check(\"hp > 1 and mood == 'l|'\"))", &[], &[]),
        ],
    );
}

#[test]
fn an_unclosed_node_may_be_level_with_its_parent() {
    for lines in [
        "Sequence([\n    Check(\"h|\n    ]),",
        "Sequence([\n    Check(\"h|\n    Idle,\n    ]),",
        "Sequence([\n        Idle,\n    Check(\"h|\n    ]),",
        "Invert(\n    Check(\"h|\n    ),",
    ] {
        expect("new.ron", "(\n    inputs: {\"hp\": \"int\"},\n    root: ", &[(&format!("{lines}\n)"), &["hp"], &[])]);
    }
}

#[test]
fn a_name_is_escaped_for_the_string_that_it_goes_in() {
    let before = r#"{"root": {"Machine": {"states": [{"name": "a\t\"b\u0002", "transitions": [{"when": "in('"#;
    expect("new.json", before, &[("|", &[r#"a\t\"b\u0002"#], &[])]);
}
