//! `etho check`: what it finds on the disk, and how it reports.

use etho_runtime::{Manifest, Type};
use serde_json::json;

use crate::folder::{Folder, etho};

const GOOD: &str = r#"(actions: ["nap"], root: Do("nap"))"#;
const MISSPELT: &str = "(\n    about: \"café 猫\", actions: [\"nap\"], root: Do(\"napp\"),\n)";
const UNUSED: &str = r#"(actions: ["nap", "purr"], root: Do("nap"))"#;

#[test]
fn the_examples_give_no_warning() {
    etho(&["check", "behaviors", "--deny-warnings"]).exits(0).says("no problems");
}

#[test]
fn an_error_is_drawn_with_columns_in_characters() {
    let ran = Folder::with(&[("cat.ron", MISSPELT)]).etho(&["check", "cat.ron"]).exits(1);
    assert_eq!(ran.out, "");
    insta::assert_snapshot!(ran.err);
}

#[test]
fn both_places_of_a_clash_are_drawn() {
    let cat = "(\n\tuse: [\"lib.ron\"],\n\tactions: [\"nap\"],\n)";
    let folder = Folder::with(&[("cat.ron", cat), ("lib.ron", "(actions: [\"nap\"])")]);
    insta::assert_snapshot!(folder.etho(&["check", "cat.ron"]).exits(1).err);
}

#[test]
fn a_file_cannot_steer_the_terminal_or_flood_it() {
    let padding = "x".repeat(100_000);
    let source = format!("(about: \"{padding}\u{1b}[2J\u{202e}\", root: Do(\"nap\"), name: \"{padding}\")");
    let ran = Folder::with(&[("cat.ron", &source)]).etho(&["check", "."]).exits(1).says("^^^\n");
    assert!(ran.err.len() < 1000 && !ran.err.contains(['\u{1b}', '\u{202e}']), "{:?}", ran.err);
}

#[test]
fn json_has_the_place_and_the_help() {
    let ran = Folder::with(&[("cat.ron", MISSPELT)]).etho(&["check", "cat.ron", "--format", "json"]).exits(1);
    let found = &ran.json()["diagnostics"][0];
    let fields = ["severity", "file", "line", "column", "end_column", "help"].map(|field| &found[field]);
    assert_eq!(json!(fields), json!(["error", "cat.ron", 2, 50, 54, "did you mean `nap`?"]));
}

#[test]
fn a_warning_fails_only_when_denied() {
    let folder = Folder::with(&[("cat.ron", UNUSED)]);
    folder.etho(&["check", "cat.ron"]).exits(0).says("warning[unused-action]").says("checked 1 file: 1 warning");
    folder.etho(&["check", "cat.ron", "--deny-warnings"]).exits(1);
}

#[test]
fn a_path_that_cannot_be_used_is_wrong_usage() {
    let folder = Folder::with(&[("empty/notes.txt", ""), ("cat.ron", r#"(use: ["gone.ron"])"#)]);
    folder.etho(&["check", "gone.ron"]).exits(2).says("cannot read `gone.ron`: no such file or folder");
    folder.etho(&["check", "empty"]).exits(2).says("no behavior or test file in `empty`");
    folder.etho(&["check", "empty/notes.txt"]).exits(2).says("is not a source");
    folder.etho(&["check", "cat.ron", "--format", "junit"]).exits(2);
    let ran = folder.etho(&["check", "gone.ron", "--format", "json"]).exits(2);
    assert_eq!(ran.json()["diagnostics"][0]["code"], "unreadable-path");
    // A missing file that a source names is an error in that source.
    folder.etho(&["check", "cat.ron"]).exits(1).says("gone.ron");
}

#[test]
fn a_folder_is_searched_for_what_may_be_a_behavior() {
    let folder = Folder::with(&[
        ("deep/er/Cat.RON", GOOD),
        ("package.json", r#"{"name": "game", "version": "1.0.0", "scripts": {}}"#),
        (".hidden/bad.ron", "("),
        ("node_modules/bad.json", "{"),
        ("target/CACHEDIR.TAG", ""),
        ("target/bad.json", "{"),
    ]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path("deep/loop")).unwrap();
    folder.etho(&["check", ".", "deep"]).exits(0).says("note: skipped `package.json`").says("checked 1 file:");
    folder.etho(&["check", "package.json"]).exits(1);
    folder.write("typo.Json", r#"{"rot": "Idle"}"#);
    folder.etho(&["check", "."]).exits(1).says("did you mean `root`?");
}

#[test]
fn github_annotations_are_escaped() {
    let ran = Folder::with(&[("a,b%.ron", MISSPELT)]).etho(&["check", ".", "--format", "github"]).exits(1);
    insta::assert_snapshot!(ran.out);
}

#[test]
fn sarif_has_rules_regions_and_relative_uris() {
    let folder = Folder::with(&[("my ai/chat noir.ron", MISSPELT), ("my ai/dog.ron", UNUSED)]);
    let absolute = folder.path("my ai").canonicalize().unwrap();
    let log = folder.etho(&["check", absolute.to_str().unwrap(), "--format", "sarif"]).exits(1).json();
    let run = &log["runs"][0];
    let region = json!({"startLine": 2, "startColumn": 50, "endLine": 2, "endColumn": 54});
    let place = json!({"artifactLocation": {"uri": "my%20ai/chat%20noir.ron"}, "region": region});
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], place);
    assert_eq!([&run["results"][0]["level"], &run["results"][1]["level"]], ["error", "warning"]);
    for result in run["results"].as_array().unwrap() {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert!(rule["id"] == result["ruleId"] && rule["help"]["text"].is_string());
        assert_eq!(rule["fullDescription"]["text"], rule["help"]["text"]);
    }
    let log = folder.etho(&["check", "gone.ron", "--format", "sarif"]).exits(2).json();
    let rule = &log["runs"][0]["tool"]["driver"]["rules"][0];
    assert_eq!(rule["fullDescription"]["text"], "A file or folder is missing, or cannot be read.");
}

#[test]
fn behaviors_are_compared_with_the_manifest_that_the_runtime_writes() {
    let source = r#"(
        use: ["lib.ron"],
        inputs: {"hp": "float", "foes": "list(entity, 4)", "mood": "enum(calm, cross)"},
        actions: ["chase(who: entity)"], commands: ["hiss"], queries: ["alive(who: entity) -> bool"],
        root: Sequence([Check("hp > 0 && mood == 'cross' && alive(foes[0])"), Do("hiss"), Do("chase(foes[0])")]),
    )"#;
    let folder = Folder::with(&[("cat.ron", source), ("lib.ron", r#"(actions: ["only_for_dogs"])"#)]);
    let base = || Manifest::new().input("mood", Type::Enum).list("foes", &[Type::Entity]);
    let right = base().input("hp", Type::Float).action("chase", &[Type::Entity]).command("hiss", &[]);
    folder.write("game.json", right.query("alive", &[Type::Entity], Type::Bool).to_string());
    let args = ["check", "cat.ron", "--manifest", "game.json", "--deny-warnings"];
    folder.etho(&args).exits(0);

    let wrong = base().input("hq", Type::Float).action("chase", &[Type::Vec3]).action("hiss", &[]);
    folder.write("game.json", wrong.query("alive", &[Type::Entity], Type::Int).to_string());
    insta::assert_snapshot!(folder.etho(&args).exits(1).err);

    folder.write("game.json", "{\n\"etho_manifest\": 1, \"actions\": 3}");
    folder.etho(&args).exits(1).says("error[bad-manifest]").says("game.json:2:32");
    for (sections, typo) in [(r#""input": {}"#, "`input`"), (r#""actions": {"nap": {"parms": []}}"#, "`parms`")] {
        folder.write("game.json", format!(r#"{{"etho_manifest": 1, {sections}}}"#));
        folder.etho(&["check", ".", "--manifest", "game.json"]).exits(1).says("bad-manifest").says(typo);
    }
    folder.write("game.json", r#"{"etho_manifest": 2, "sounds": {}}"#);
    folder.etho(&args).exits(1).says("it has version 2");
    folder.etho(&["check", "cat.ron", "--manifest", "gone.json"]).exits(2);
}
