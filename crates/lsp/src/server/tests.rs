//! The server's diagnostics after edits, against those of a check of the whole project.

use std::collections::BTreeSet;
use std::time::Duration;

use etho_compiler::{Diagnostic, MemorySources};
use lsp_server::Notification;
use serde_json::{Value, json};

use super::Server;

/// Files with `$` at each place that edits fill with one of the texts that follow.
const FILES: &[(&str, &str, &[&[&str]])] = &[
    (
        "keys.ron",
        r#"($ inputs: {"hp": "float(0..9)"}, vars: {"gold": "int(0..9) = $"}, defs: {"rich": "gold > $"})"#,
        &[&["", "// A note.\n", r#"use: ["trees.ron"],"#, "]"], &["0", "9", "x"], &["2", "9"]],
    ),
    (
        "trees.ron",
        r#"($ use: ["keys.ron"], actions: ["rest"], trees: {
            "calm(low: bool)": Selector([$, Do("rest")]),
            "earn": Planner(goals: [(name: "g", want: "rich")], actions: [(name: "dig", effects: ["gold $"])]),
        })"#,
        &[
            &["", "\n\n", r#"allow: ["unreachable-node"],"#],
            &["Succeed", r#"Check("low")"#, r#"Check("in('on')")"#, r#"Check("hq")"#],
            &["+= 1", "-= 1"],
        ],
    ),
    (
        "base.ron",
        r#"(use: [$], params: {"pace": "int"}, root: $)"#,
        &[
            &[r#""trees.ron""#, r#""trees.ron""#, "", r#""gone.ron""#],
            &[r#"Do("calm(true)")"#, r#"Do("earn")"#, "Idle"],
        ],
    ),
    (
        "child.ron",
        r#"(extends: "base.ron", $ root: $)"#,
        &[&["", r#"defs: {"rich": "gold < 1"},"#], &[r#"Check("pace > 1")"#, r#"Do("calm(hp < 1)")"#, r#"Do("earn")"#]],
    ),
    (
        "other.ron",
        r#"(use: ["trees.ron"], root: Machine(states: [(name: "$", run: Do("$"))]))"#,
        &[&["on", "off"], &["calm(true)", "calm(false)", "earn", "learn"]],
    ),
    (
        "child.test.ron",
        r#"(behavior: "$", tests: [(name: "t", steps: [(set: ["$ = 1"])])])"#,
        &[&["child.ron", "other.ron", "keys.ron"], &["hp", "pace"]],
    ),
];

fn server(disk: &MemorySources) -> Server<'_> {
    let mut server = Server::new(disk);
    server.initialize(&json!({}));
    // Each step then checks one file.
    server.time_slice = Duration::ZERO;
    server
}

fn notify(server: &mut Server, method: &str, name: &str, text: &str) {
    let document = json!({"uri": format!("file:///project/{name}"), "languageId": "ron", "version": 0, "text": text});
    let params: Value = json!({"textDocument": document, "contentChanges": [{"text": text}]});
    server.notified(Notification::new(format!("textDocument/{method}"), params));
}

/// Gives the number of steps.
fn settle(server: &mut Server) -> usize {
    std::iter::from_fn(|| (!server.is_settled()).then(|| server.check_next())).count()
}

fn shown(server: &Server) -> Vec<Diagnostic> {
    sorted(server.published.values().flat_map(|file| &file.diagnostics).map(|(diagnostic, _)| diagnostic))
}

fn sorted<'a>(diagnostics: impl Iterator<Item = &'a Diagnostic>) -> Vec<Diagnostic> {
    let mut all = Vec::from_iter(diagnostics.cloned());
    all.sort_by_key(ToString::to_string);
    all
}

#[test]
fn after_any_edits_the_diagnostics_are_those_of_a_full_check() {
    let (disk, mut random, mut codes) = (MemorySources::new(), fastrand::Rng::with_seed(18), BTreeSet::new());
    let mut server = server(&disk);
    for _ in 0..400 {
        let (name, text, choices) = FILES[random.usize(..FILES.len())];
        // The first choices have no errors, and only a project without errors has warnings.
        let mut fill = |text: String, choices: &&[&str]| {
            text.replacen('$', choices[if random.bool() { 0 } else { random.usize(..choices.len()) }], 1)
        };
        let text = choices.iter().fold(text.to_owned(), &mut fill);
        let is_open = server.workspace.document(&format!("/project/{name}")).is_some();
        let method =
            if is_open && random.u8(..20) == 0 { "didClose" } else { ["didOpen", "didChange"][is_open as usize] };
        notify(&mut server, method, name, &text);
        // The next edit may come at any point of the work on this one.
        (0..random.usize(..3)).for_each(|_| server.check_next());
        if random.bool() {
            settle(&mut server);
            let (project, mut session) = (server.workspace.project(), etho_compiler::Session::new(&server.workspace));
            let behaviors = Vec::from_iter(project.iter().filter_map(|file| etho_ide::check_file(&mut session, file)));
            etho_debugger::plan::check_goals(&mut session, &behaviors);
            let full = session.finish();
            assert_eq!(shown(&server), sorted(full.diagnostics().iter()));
            codes.extend(full.diagnostics().iter().map(|diagnostic| diagnostic.code().name()));
        }
    }
    let expected = ["misplaced", "unknown-name", "unreachable-goal", "unreachable-node", "unused-key", "use-cycle"];
    assert!(codes.is_superset(&expected.into()), "{codes:?}");
}

#[test]
fn an_edit_is_answered_after_one_file_and_checks_only_its_users() {
    const LIBRARY: &str = r#"(vars: {"n": "int(0..9)"}, trees: {"t": Selector([Succeed, Idle]),
        "p": Planner(goals: [(name: "g", want: "n > 1")], actions: [(name: "a", effects: ["n += 1"])])})"#;
    const USER: &str = r#"(use: ["library.ron"], root: Sequence([Do("t"), Do("p")]))"#;
    let disk = MemorySources::new();
    let mut server = server(&disk);
    notify(&mut server, "didOpen", "library.ron", LIBRARY);
    (0..20).for_each(|user| notify(&mut server, "didOpen", &format!("user{user}.ron"), USER));
    settle(&mut server);
    notify(&mut server, "didChange", "user7.ron", &format!("\n{USER}"));
    assert_eq!(settle(&mut server), 2, "the file, and then the diagnostics of its library");

    let before = shown(&server);
    notify(&mut server, "didChange", "library.ron", &format!("\n{LIBRARY}"));
    server.check_next();
    let provisional = shown(&server);
    assert_eq!((before[0].location().line(), provisional[0].location().line()), (1, 2));
    assert_eq!(settle(&mut server), 20);
    assert_eq!(shown(&server), provisional);
    assert_eq!(server.searches.count, 1, "no edit has touched the planner");
}
