//! Quick fixes.

use etho_lsp::{check, fixes};

use crate::{LIBRARY, Project};

/// Applies the fix of this title to the first diagnostic of `text`, after which there must be no error.
fn fixed(file: &str, text: &str, title: &str) -> String {
    let mut project = Project::new(&[(file, text), ("base.ron", LIBRARY)]);
    let report = check(&project.sources, &project.files[..1]);
    let found = fixes(&project.sources, &report.diagnostics()[0]);
    let fix = found.iter().find(|fix| fix.title == title).unwrap_or_else(|| panic!("{text}: {found:?}"));
    project.apply(&fix.edits);
    assert_eq!(project.errors(), [""; 0], "{text}");
    project.text(file)
}

#[test]
fn slips_are_put_right() {
    for (wrong, title, right) in [
        (r#"Do("patroll")"#, "Change to `patrol`", r#"Do("patrol")"#),
        (r#"Chek("hp > 1")"#, "Change to `Check`", r#"Check("hp > 1")"#),
        (r#"Guard(wen: "hp > 1", run: Idle)"#, "Change to `when`", r#"Guard(when: "hp > 1", run: Idle)"#),
        (r#"Check("mood == 'clam'")"#, "Change to `calm`", r#"Check("mood == 'calm'")"#),
        (r#"Check("foes[0].woh == none")"#, "Change to `who`", r#"Check("foes[0].who == none")"#),
        (r#"Check("mood == calm")"#, "Write `'calm'`", r#"Check("mood == 'calm'")"#),
        (r#"Check("got(hit)")"#, "Write `'hit'`", r#"Check("got('hit')")"#),
        (r#"Check("\u{68}p = 1")"#, "Write `==`", r#"Check("\u{68}p == 1")"#),
        (r#"Check("true and true")"#, "Write `&&`", r#"Check("true && true")"#),
        (r#"Check("not true")"#, "Write `!`", r#"Check("!true")"#),
        ("Wait(1,5)", "Write `1.5`", "Wait(1.5)"),
        ("Do(patrol)", "Write `\"patrol\"`", r#"Do("patrol")"#),
        ("Sequence(Idle)", "Write `[Idle]`", "Sequence([Idle])"),
        ("Sequence([Fail Idle])", "Add the missing `,`", "Sequence([Fail, Idle])"),
        ("Sequence([Idle)", "Add the missing `]`", "Sequence([Idle])"),
        (
            r#"Machine(initial: "idel", states: [(name: "idle")])"#,
            "Change to `idle`",
            r#"Machine(initial: "idle", states: [(name: "idle")])"#,
        ),
    ] {
        let whole = |root| format!("(use: [\"base.ron\"], root: {root})");
        assert_eq!(fixed("a.ron", &whole(wrong), title), whole(right));
    }
    assert_eq!(fixed("a.ron", r#"(use: ["./bass.ron"])"#, "Change to `base.ron`"), r#"(use: ["./base.ron"])"#);
}

#[test]
fn unknown_names_are_declared() {
    for (file, wrong, title, right) in [
        (
            "a.ron",
            r#"(root: Check("far(self, 'x', 2) > 1"))"#,
            "Declare `far(self: entity, value2: text, value3: float) -> float` in `queries`",
            r#"(queries: ["far(self: entity, value2: text, value3: float) -> float"], root: Check("far(self, 'x', 2) > 1"))"#,
        ),
        ("a.ron", r#"(root: Do("go"))"#, "Declare `go` in `actions`", r#"(actions: ["go"], root: Do("go"))"#),
        (
            "a.ron",
            "(\r\n  vars: {\r\n    \"a\": \"int\",\r\n  },\r\n  root: Do(\"b = none\"),\r\n)",
            "Declare `b: entity` in `vars`",
            "(\r\n  vars: {\r\n    \"a\": \"int\",\r\n    \"b\": \"entity\",\r\n  },\r\n  root: Do(\"b = none\"),\r\n)",
        ),
        (
            "a.json",
            r#"{"root": {"Check": "hp < 5"}}"#,
            "Declare `hp: float` in `inputs`",
            r#"{"inputs": {"hp": "float"}, "root": {"Check": "hp < 5"}}"#,
        ),
        (
            "a.ron",
            r#"(events: [], root: Check("got('x')"))"#,
            "Declare `x` in `events`",
            r#"(events: ["x"], root: Check("got('x')"))"#,
        ),
    ] {
        assert_eq!(fixed(file, wrong, title), right);
    }
}

#[test]
fn warnings_are_removed_or_allowed() {
    let whole = |actions| format!("(actions: [{actions}], root: Do(\"a\"))");
    for (wrong, right) in
        [(r#""b", "a""#, r#""a""#), (r#""a", "b""#, r#""a""#), ("\n  \"b\",\n  \"a\",\n", "\n  \"a\",\n")]
    {
        assert_eq!(fixed("a.ron", &whole(wrong), "Remove the declaration"), whole(right));
    }
    let allowed = fixed("a.ron", &whole(r#""a", "b""#), "Allow `unused-action` in this file");
    assert_eq!(allowed, r#"(actions: ["a", "b"], allow: ["unused-action"], root: Do("a"))"#);
}
