//! `etho fmt`, `convert`, `explain` and `graph`.

use etho_compiler::Code;

use crate::folder::{Folder, etho, repository};

const MESSY: &str = "// Rests.\n(root:Timeout(seconds:2,\nrun:Idle))";
const TIDY: &str = "// Rests.\n(\n    root: Timeout(seconds: 2, run: Idle),\n)\n";

#[test]
fn fmt_checks_then_rewrites() {
    let folder = Folder::with(&[("a.ron", MESSY), ("b.ron", TIDY)]);
    assert_eq!(folder.etho(&["fmt", "--check", "."]).exits(1).out, "not formatted: a.ron\n");
    assert_eq!(folder.read("a.ron"), MESSY);
    assert_eq!(folder.etho(&["fmt", "."]).exits(0).out, "formatted a.ron\n");
    assert_eq!(folder.read("a.ron"), TIDY);
    folder.etho(&["fmt", "--check", "."]).exits(0);
}

#[test]
fn fmt_leaves_a_broken_file_and_does_the_rest() {
    let broken = "(think_every: 0,5, root: Idle)";
    let folder = Folder::with(&[("a.ron", broken), ("b.ron", MESSY)]);
    folder.etho(&["fmt", "."]).exits(1).says("decimal-comma");
    assert_eq!((folder.read("a.ron"), folder.read("b.ron")), (broken.into(), TIDY.into()));
}

#[test]
fn convert_warns_of_comments_and_comes_back() {
    let folder = Folder::with(&[("a.ron", MESSY)]);
    let ran = folder.etho(&["convert", "a.ron", "--to", "json"]).exits(0).says("1 comment could not be kept");
    assert_eq!(ran.json(), serde_json::json!({"root": {"Timeout": {"seconds": 2, "run": "Idle"}}}));
    folder.etho(&["convert", "a.ron", "--to", "json", "-o", "b.json"]).exits(0);
    let back = folder.etho(&["convert", "b.json", "--to", "ron"]).exits(0);
    assert_eq!((back.out, back.err), (TIDY.replace("// Rests.\n", ""), String::new()));
    folder.etho(&["convert", "a.ron", "--to", "json", "-o", "a.ron"]).exits(2);
    assert_eq!(folder.read("a.ron"), MESSY);
}

#[test]
fn explain_knows_every_code() {
    let list = etho(&["explain"]).exits(0).out;
    assert!(Code::all().all(|code| list.contains(code.name()) && list.contains(code.summary())));
    etho(&["explain", "warning[unused-key]:"]).exits(0).says("is never used").says(r#"allow: ["unused-key"]"#);
    etho(&["explain", "unused-kye"]).exits(2).says("did you mean `unused-key`?");
}

#[test]
fn graph_picks_its_format() {
    let folder = Folder::with(&[("a.ron", TIDY), ("library.ron", "()"), ("bad.ron", r#"(root: Do("x"))"#)]);
    assert!(folder.etho(&["graph", "a.ron"]).exits(0).out.starts_with("<svg "));
    assert!(folder.etho(&["graph", "a.ron", "--as", "mermaid"]).exits(0).out.starts_with("flowchart"));
    folder.etho(&["graph", "a.ron", "-o", "a.dot"]).exits(0);
    assert!(folder.read("a.dot").starts_with("digraph"));
    folder.etho(&["graph", "a.ron", "-o", "a.png"]).exits(2);
    folder.etho(&["graph", "a.ron", "--as", "svg", "-o", "a.ron"]).exits(2);
    folder.etho(&["graph", "library.ron"]).exits(1).says("no `root`");
    assert_eq!(folder.etho(&["graph", "bad.ron"]).exits(1).out, "");
}

#[test]
fn the_picture_in_the_docs_is_current() {
    let shown = std::fs::read_to_string(repository().join("docs/boss.svg")).unwrap();
    let drawn = etho(&["graph", "behaviors/boss.ron"]).exits(0).out;
    assert!(shown.replace("\r\n", "\n") == drawn, "run: cargo run -- graph behaviors/boss.ron -o docs/boss.svg");
}
