//! What each edit writes, to the byte.

use etho_syntax::edit::{self, HOLE};
use etho_syntax::{Notation, SyntaxNode, TextEdit, Value, apply};

use crate::parse;

const TREE: &str = r#"(
    root: Sequence([
        // Look first.
        Do("look"), // slowly
        Timeout( // not for ever
            seconds: 2,
            run: Selector([
                Idle,
            ]),
        ),
    ]),
)"#;

/// The text after an edit of its root. Nothing but the line ends may differ in a file that has CR LF.
fn edited(text: &str, change: impl Fn(SyntaxNode) -> Option<Vec<TextEdit>>) -> String {
    let notation = if text.starts_with('{') { Notation::Json } else { Notation::Ron };
    let edit = |text: &str| apply(text, &change(parse(text, notation).root()).unwrap()).unwrap();
    if text.contains('\n') {
        assert_eq!(edit(&text.replace('\n', "\r\n")), edit(text).replace('\n', "\r\n"));
    }
    edit(text)
}

fn steps(root: SyntaxNode) -> SyntaxNode {
    root.field("root").payload()
}

fn options(root: SyntaxNode) -> SyntaxNode {
    steps(root).item(1).field("run").payload()
}

const LOOK: &str = "        // Look first.\n        Do(\"look\"), // slowly\n";

#[test]
fn a_moved_entry_takes_its_comments_and_its_new_indentation() {
    let without = TREE.replace(LOOK, "");
    assert_eq!(edited(TREE, |root| edit::remove(steps(root).item(0))), without);
    let last = edited(TREE, |root| edit::move_to(steps(root).item(0), steps(root), 2));
    assert_eq!(last, without.replace("    ]),\n)", &format!("{LOOK}    ]),\n)")));
    assert_eq!(edited(&last, |root| edit::move_to(steps(root).item(1), steps(root), 0)), TREE);
    let deeper = LOOK.replace("        ", &" ".repeat(16)) + "                Idle";
    assert_eq!(
        edited(TREE, |root| edit::move_to(steps(root).item(0), options(root), 0)),
        without.replace("                Idle", &deeper)
    );
}

#[test]
fn an_inserted_entry_follows_its_neighbours() {
    for (list, position, expected) in [
        ("[]", 0, "[X]"),
        ("[a, b]", 1, "[a, X, b]"),
        ("[a,]", 9, "[a, X,]"),
        ("[\n\ta\n]", 1, "[\n\ta,\n\tX\n]"),
        ("[ // none yet\n]", 0, "[ // none yet\n    X,\n]"),
        ("[\n  // A\n  a,\n]", 0, "[\n  X,\n  // A\n  a,\n]"),
    ] {
        assert_eq!(edited(list, |root| edit::insert(root, position, "X")), expected);
    }
    let copied = edited(TREE, |root| edit::insert(steps(root), 2, &edit::copy(steps(root).item(1).field("run"))));
    assert_eq!(copied, TREE.replace("    ]),\n)", "        Selector([\n            Idle,\n        ]),\n    ]),\n)"));
}

#[test]
fn wrapping_and_unwrapping_keep_every_comment() {
    let wrapper = |notation| {
        Value::<()>::variant(
            "Timeout",
            Value::record([("seconds", Some(Value::bare(1))), ("run", Some(Value::bare(HOLE)))]),
        )
        .write(notation)
        .text
    };
    let wrapped = edited(TREE, |root| edit::wrap(steps(root).item(0), &wrapper(Notation::Ron)));
    assert_eq!(wrapped, TREE.replace("Do(\"look\")", "Timeout(seconds: 1, run: Do(\"look\"))"));
    assert_eq!(edited(&wrapped, |root| edit::unwrap(steps(root).item(0), steps(root).item(0).field("run"))), TREE);
    let json = edited(r#"{"root": "Idle"}"#, |root| edit::wrap(root.field("root"), &wrapper(Notation::Json)));
    assert_eq!(json, r#"{"root": {"Timeout": {"seconds": 1, "run": "Idle"}}}"#);
    let unwrapped = edited(TREE, |root| edit::unwrap(steps(root).item(1), steps(root).item(1).field("run")));
    assert!(
        unwrapped.ends_with(
            "slowly\n        // not for ever\n        Selector([\n            Idle,\n        ]),\n    ]),\n)"
        )
    );
}

#[test]
fn fields_and_declarations_are_added_where_they_belong() {
    let set = |text, name| edited(text, |root| edit::set_field(root, name, "3", &["run"]));
    assert_eq!(set("Repeat(run: Idle)", "times"), "Repeat(times: 3, run: Idle)");
    assert_eq!(set("Repeat(times: /* few */ Some(2))", "times"), "Repeat(times: /* few */ Some(3))");
    assert_eq!(set("Machine()", "a"), "Machine(a: 3)");
    assert_eq!(set(r#"{"a": 1}"#, "b"), r#"{"a": 1, "b": 3}"#);
    let declare = |text: &str, entry| edited(text, |root| edit::add_declaration(root, "vars", entry, &["root"]));
    let once = declare("{\n  \"root\": \"Idle\"\n}", r#""a": "int""#);
    assert_eq!(
        declare(&once, r#""b": "int""#),
        "{\n  \"vars\": {\"a\": \"int\", \"b\": \"int\"},\n  \"root\": \"Idle\"\n}"
    );
}

#[test]
fn an_edit_that_makes_no_sense_is_refused() {
    let tree = parse(TREE, Notation::Ron);
    let (root, steps) = (tree.root(), steps(tree.root()));
    assert_eq!(edit::remove(root), None);
    assert_eq!(edit::insert(steps, 0, "a: 1"), None);
    assert_eq!(edit::insert(root, 0, "1"), None);
    assert_eq!(edit::move_to(steps.item(1), options(root), 0), None);
    assert_eq!(edit::move_to(steps.item(0), root, 0), None);
    assert_eq!(edit::unwrap(steps.item(0), steps.item(1)), None);
}
