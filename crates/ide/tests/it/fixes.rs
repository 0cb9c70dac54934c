//! Quick fixes.

use etho_ide::{check, fixes};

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
        (r#"Check("not (hp > 3)")"#, "Write `!`", r#"Check("!(hp > 3)")"#),
        (r#"Check("not hp>3 && true")"#, "Write `!(…)`", r#"Check("!(hp>3) && true")"#),
        (r#"Check("NOT 3 < \u{68}p")"#, "Write `!(…)`", r#"Check("!(3 < \u{68}p)")"#),
        (r#"Check("not (hp + 1) > 3")"#, "Write `!(…)`", r#"Check("!((hp + 1) > 3)")"#),
        ("Do(“patrol”)", "Write straight quotes", r#"Do("patrol")"#),
        ("Do(\"patrol”)", "Write straight quotes", r#"Do("patrol")"#),
        ("Do(“patrol\")", "Write straight quotes", r#"Do("patrol")"#),
        ("Do(‘shout('calm')’)", "Write straight quotes", r#"Do("shout('calm')")"#),
        (r#"Do("shout(‘calm’)")"#, "Write straight quotes", r#"Do("shout('calm')")"#),
        (r#"Sequence([Check("true", Idle])"#, "Add the missing `)`", r#"Sequence([Check("true"), Idle])"#),
        (r#"Sequence([Named("a", Fail, Idle])"#, "Add the missing `)`", r#"Sequence([Named("a", Fail), Idle])"#),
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
        (
            "a.ron",
            r#"(root: Do("chase(self)"))"#,
            "Declare `chase(self: entity)` in `actions`",
            r#"(actions: ["chase(self: entity)"], root: Do("chase(self)"))"#,
        ),
        (
            "a.ron",
            r#"(root: Scope(enter: ["say('x', 2.5)"], run: Idle))"#,
            "Declare `say(value1: text, value2: float)` in `commands`",
            r#"(commands: ["say(value1: text, value2: float)"], root: Scope(enter: ["say('x', 2.5)"], run: Idle))"#,
        ),
        (
            "a.ron",
            r#"(root: Do("send seen(self)"))"#,
            "Declare `seen(self: entity)` in `events`",
            r#"(events: ["seen(self: entity)"], root: Do("send seen(self)"))"#,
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

#[test]
fn comments_stay_with_their_declarations() {
    let whole =
        |actions: &str| format!("(actions: [{actions}], root: Sequence([Do(\"a\"), Do(\"z\")]))").replace('\'', "\"");
    let (declare, remove) = ("Declare `z` in `actions`", "Remove the declaration");
    for (wrong, title, right) in [
        ("\n  'a', // A\n", declare, "\n  'a', // A\n  'z',\n"),
        ("\r\n  'a' // A\r\n", declare, "\r\n  'a', // A\r\n  'z'\r\n"),
        ("'a' /* A */", declare, "'a', /* A */ 'z'"),
        ("\n  'a', // A\n  // B\n  'b', // B\n  // Z\n  'z',\n", remove, "\n  'a', // A\n  // Z\n  'z',\n"),
        ("\n  'a',\n  'z', // Z\n  // B\n  'b' // B\n", remove, "\n  'a',\n  'z' // Z\n"),
        ("\n  // All\n  'b', 'a', 'z',\n", remove, "\n  // All\n  'a', 'z',\n"),
    ] {
        assert_eq!(fixed("a.ron", &whole(wrong), title), whole(right));
    }
    let declared = fixed("a.ron", "(\n  // Walks.\n  root: Do(\"z\"),\n)", declare);
    assert_eq!(declared, "(\n  actions: [\"z\"],\n  // Walks.\n  root: Do(\"z\"),\n)");
}

#[test]
fn a_bracket_that_is_put_back_leaves_no_error() {
    let (mut all, mut offered, mut wrong) = (Project::examples(), 0, Vec::new());
    for file in ["boss.ron", "guard.ron", "soldier.ron"] {
        all.files = vec![file.to_owned()];
        let text = all.text(file);
        for (at, _) in text.match_indices([')', ']', '}']) {
            let mut project = all.clone();
            project.sources.insert(file, format!("{}{}", &text[..at], &text[at + 1..]));
            let report = check(&project.sources, &project.files);
            let slip = report.diagnostics().iter().find(|it| it.code().name() == "file-syntax");
            let Some(fix) = slip.and_then(|slip| fixes(&project.sources, slip).into_iter().next()) else { continue };
            project.apply(&fix.edits);
            wrong.extend(project.errors().into_iter().take(1));
            offered += 1;
        }
    }
    assert_eq!(wrong, [""; 0]);
    assert!(offered > 100, "{offered}");
}

#[test]
fn brackets_that_would_move_a_field_are_not_offered() {
    let text = r#"(root: Utility(options: [
    (name: "a", consider: [(of: "dt", curve: Smooth, run: Idle),
]))"#;
    let project = Project::new(&[("a.ron", text)]);
    let report = check(&project.sources, &project.files);
    assert_eq!(report.diagnostics()[0].code().name(), "file-syntax");
    assert_eq!(fixes(&project.sources, &report.diagnostics()[0]), []);
}
