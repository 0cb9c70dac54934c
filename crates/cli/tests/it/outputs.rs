//! What commands may and may not replace.

use std::fs;

use crate::folder::{Folder, repository};

const MACHINE: &str = r#"(actions: ["nap"], root: Machine(states: [(name: "asleep", run: Do("nap"))]))"#;
const UNTIDY: &str = "(root:Idle)";

/// Each command that writes, without its output, with a fitting name for that and whether it replaces its own kind.
const COMMANDS: [(&str, &str, bool); 14] = [
    ("build cat.ron -o", "a.etho", true),
    ("run cat.ron --agents 1 --ticks 2 --record", "a.rec", true),
    ("replay a.rec --to-test", "a.test.ron", false),
    ("convert cat.ron --to ron -o", "a.ron", false),
    ("export cat.ron --to scxml -o", "a.scxml", false),
    ("import a.scxml -o", "b.ron", false),
    ("graph cat.ron -o", "a.svg", true),
    ("graph cat.ron -o", "a.dot", true),
    ("graph cat.ron -o", "a.mmd", true),
    ("bindings cat.ron --lang lua -o", "a.lua", true),
    ("test a.test.ron --lcov", "a.lcov", true),
    ("path a.map 0,0 1,0 --picture", "a.gif", true),
    ("sim SCENE --seconds 0.1 --picture", "b.gif", true),
    ("sim SCENE --seconds 0.1 --record", "b.rec", true),
];

#[test]
fn without_force_an_output_replaces_only_its_own_kind() {
    let folder = Folder::with(&[("cat.ron", MACHINE), ("a.map", "type octile\nheight 1\nwidth 2\nmap\n..\n")]);
    let scene = repository().join("behaviors/arena/squad.scene.ron");
    for (command, output, replaces_its_kind) in COMMANDS {
        let words = command.split(' ').map(|word| if word == "SCENE" { scene.to_str().unwrap() } else { word });
        let args: Vec<&str> = words.chain([output]).collect();
        let text = if output == "a.test.ron" { "(behavior: \"cat.ron\", tests: [])" } else { "written by hand" };
        folder.write(output, text);
        folder.etho(&args).exits(2).says("--force");
        assert_eq!(folder.read(output), text, "{command}");
        folder.etho(&[&args[..], &["--force"]].concat()).exits(0);
        assert_ne!(fs::read(folder.path(output)).unwrap(), text.as_bytes(), "{command}");
        folder.etho(&args).exits(if replaces_its_kind { 0 } else { 2 });
    }
    folder.etho(&["build", "cat.ron", "-o", "a.rec"]).exits(2).says("`a.rec` exists and is not a pack");
    folder.etho(&["run", "cat.ron", "--record", "a.etho"]).exits(2).says("is not a recording");
    folder.etho(&["run", "cat.ron", "--record", "cat.ron"]).exits(2).says("named like a source");
    folder.write("art.svg", r#"<svg xmlns="http://www.w3.org/2000/svg"><circle r="5"/></svg>"#);
    folder.etho(&["graph", "cat.ron", "-o", "art.svg"]).exits(2);
    assert_eq!(folder.read("cat.ron"), MACHINE);
}

#[test]
fn a_read_only_file_is_left_alone() {
    let folder = Folder::with(&[("a.ron", UNTIDY), ("b.ron", UNTIDY)]);
    let mut permissions = fs::metadata(folder.path("a.ron")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("a.ron"), permissions).unwrap();
    folder.etho(&["fmt", "."]).exits(2).says("cannot write `a.ron`: it is read-only").says("formatted b.ron");
    folder.etho(&["convert", "b.ron", "--to", "ron", "-o", "a.ron", "--force"]).exits(2).says("read-only");
    assert_eq!(folder.read("a.ron"), UNTIDY);
}

#[test]
#[cfg(unix)]
fn fmt_keeps_links_permissions_and_owners() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    let folder = Folder::with(&[("far/a.ron", UNTIDY), ("far/b.ron", UNTIDY), ("ai/c.ron", UNTIDY)]);
    symlink("../far/a.ron", folder.path("ai/a.ron")).unwrap();
    fs::hard_link(folder.path("far/b.ron"), folder.path("ai/b.ron")).unwrap();
    fs::set_permissions(folder.path("ai/c.ron"), fs::Permissions::from_mode(0o640)).unwrap();
    // Only root may give a file away.
    _ = chown(folder.path("ai/c.ron"), Some(1234), Some(5678));
    let owner = || fs::metadata(folder.path("ai/c.ron")).map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
    let before = owner();
    folder.etho(&["fmt", "ai"]).exits(0);
    assert_eq!(["far/a.ron", "far/b.ron", "ai/c.ron"].map(|name| folder.read(name)), ["(\n    root: Idle,\n)\n"; 3]);
    assert_eq!((owner(), fs::read_dir(folder.path("ai")).unwrap().count()), (before, 3));

    symlink("../far/a.etho", folder.path("ai/a.etho")).unwrap();
    folder.etho(&["build", "ai", "-o", "ai/a.etho"]).exits(0);
    assert!(folder.path("ai/a.etho").is_symlink() && folder.path("far/a.etho").is_file());
}
