//! `etho build` and `etho inspect`.

use std::fs;

use crate::folder::Folder;

const CAT: &str = "(\n    inputs: {\"hp\": \"float\"},\n    actions: [\"nap\"],\n    root: Guard(when: \"hp < 20\", run: Do(\"nap\")),\n)";

#[test]
fn a_build_is_reproducible_and_leaves_out_libraries_and_tests() {
    let folder = Folder::with(&[("ai/cat.ron", CAT), ("ai/lib.ron", "()"), ("ai/cat.test.ron", "not even RON")]);
    folder.etho(&["build", "ai", "-o", "out/a.etho"]).exits(0).says("wrote out/a.etho: 1 behavior");
    let ran = folder.etho(&["build", "ai", "-o", "out/b.etho", "--format", "json"]).exits(0);
    assert_eq!(ran.json(), serde_json::json!({"diagnostics": []}));
    assert_eq!(fs::read(folder.path("out/a.etho")).unwrap(), fs::read(folder.path("out/b.etho")).unwrap());
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 2);
}

#[test]
fn a_failed_build_leaves_the_old_pack() {
    let unused = r#"(actions: ["nap"], root: Idle)"#;
    let folder =
        Folder::with(&[("bad.ron", "(root: Do(\"nap\"))"), ("lib.ron", "()"), ("odd.ron", unused), ("a.etho", "old")]);
    folder.etho(&["build", "bad.ron", "-o", "a.etho"]).exits(1).says("did not write a.etho: 1 error");
    folder.etho(&["build", "lib.ron", "-o", "a.etho"]).exits(1).says("nothing to build");
    folder.etho(&["build", "odd.ron", "-o", "a.etho", "--deny-warnings"]).exits(1);
    folder.etho(&["build", "gone.ron", "-o", "a.etho"]).exits(2);
    assert_eq!(folder.read("a.etho"), "old");
}

#[test]
fn an_output_that_cannot_be_written_is_wrong_usage() {
    let folder = Folder::with(&[("ai/cat.ron", CAT)]);
    folder.etho(&["build", "ai", "-o", "ai"]).exits(2).says("cannot write `ai`");
    folder.etho(&["build", "ai", "-o", "ai/cat.ron"]).exits(2).says("named like a source");
    assert_eq!(folder.read("ai/cat.ron"), CAT);
}

#[test]
fn inspect_shows_sizes_declarations_and_source_lines() {
    let folder = Folder::with(&[("cat.ron", CAT)]);
    folder.etho(&["build", "cat.ron", "-o", "a.etho"]).exits(0);
    let size = fs::metadata(folder.path("a.etho")).unwrap().len();
    let ran = folder.etho(&["inspect", "a.etho"]).exits(0).says(&format!("{size} bytes, 1 behavior"));
    ran.says("hp: float").says("debug").says("; cat.ron:4");
    folder.etho(&["inspect", "a.etho", "--behavior", "dog"]).exits(2).says("it has `cat`");

    folder.etho(&["build", "cat.ron", "-o", "a.etho", "--strip"]).exits(0);
    assert!(!folder.etho(&["inspect", "a.etho"]).exits(0).says("nap").out.contains("cat.ron"));
}

#[test]
fn a_damaged_pack_is_refused_with_the_cause() {
    let folder = Folder::with(&[("cat.ron", CAT)]);
    folder.etho(&["build", "cat.ron", "-o", "a.etho"]).exits(0);
    let whole = fs::read(folder.path("a.etho")).unwrap();
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    let cases = [
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (Vec::new(), "truncated"),
        (changed(60), "checksum"),
        (changed(8), "format version 3"),
        (b"a shopping list, and nothing more".to_vec(), "not an etho pack"),
    ];
    for (bytes, cause) in cases {
        folder.write("b.etho", bytes);
        for command in ["inspect", "run"] {
            folder.etho(&[command, "b.etho"]).exits(1).says("cannot load `b.etho`").says(cause);
        }
    }
    folder.etho(&["inspect", "gone.etho"]).exits(2);
}
