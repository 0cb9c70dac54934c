//! What a search of a folder takes and leaves out.

use crate::folder::Folder;

const GOOD: &str = "(root: Idle)\n";
const BROKEN: &str = "(root: Do(\"nap\")";

#[test]
fn the_files_of_other_programs_are_passed_over() {
    let scene = "(resources: {}, entities: {4294967296: (components: {\"game::Mood\": Idle, \"a::B\": (x: 1.0)})})";
    let huge = format!("{{\"events\": [{}0]}}", "{\"at\": 1, \"text\": \"a, b\"},".repeat(1_400_000));
    let others = [
        ("settings.ron", "Settings(volume: 0.5, jump: 'w', order: Random(1, 5))"),
        ("level.scn.ron", scene),
        ("empty.json", ""),
        ("telemetry.json", &huge),
        ("tsconfig.test.json", r#"{"extends": "./tsconfig.json", "include": ["tests"]}"#),
    ];
    let folder = Folder::with(&others);
    folder.write("cat.ron", GOOD);
    folder.etho(&["check", "."]).exits(0).says("skipped `settings.ron`").says("checked 1 file:");
    folder.etho(&["build", ".", "-o", "a.etho"]).exits(0).says("1 behavior");
    folder.etho(&["fmt", "."]).exits(0);
    assert!(others.iter().all(|(name, text)| folder.read(name) == *text));
    folder.etho(&["check", "settings.ron"]).exits(1);
    folder.write("dog.ron", BROKEN);
    folder.etho(&["check", "."]).exits(1).says("dog.ron:1:");
}

#[test]
fn a_gitignore_is_honoured_up_to_the_top_of_the_repository() {
    let folder = Folder::with(&[
        ("game/.gitignore", "old/\r\n*.bak.ron\r\n!kept.bak.ron\r\n[\r\n"),
        ("game/ai/.gitignore", "/draft.ron"),
        ("game/ai/cat.ron", GOOD),
        ("game/ai/kept.bak.ron", GOOD),
        ("game/ai/cat.bak.ron", BROKEN),
        ("game/ai/draft.ron", BROKEN),
        ("game/ai/old/dog.ron", BROKEN),
    ]);
    folder.etho(&["check", "game/ai"]).exits(0).says("checked 2 files");
    folder.write(".gitignore", "*");
    folder.write("game/.git/HEAD", "");
    folder.etho(&["check", "game/ai"]).exits(0).says("checked 2 files");
    folder.etho(&["check", "game/ai/old"]).exits(1);
    folder.etho(&["check", "game/ai/draft.ron"]).exits(1);
}

#[test]
fn exclude_takes_a_name_a_glob_or_a_path() {
    let folder = Folder::with(&[("ai/cat.ron", GOOD), ("ai/wip/dog.ron", BROKEN), ("ai/wip/dog.test.ron", "(")]);
    let full = folder.path("ai/wip").canonicalize().unwrap();
    for pattern in ["wip", "wip/", "dog.*", "wip/*.ron", "ai/wip", "./ai/wip/", "**/wip/**", full.to_str().unwrap()] {
        folder.etho(&["check", "ai", "--exclude", pattern]).exits(0).says("checked 1 file:");
    }
    folder.etho(&["check", "ai", "--exclude", "dog.ron", "--exclude", "ip"]).exits(1).says("checked 2 files");
    folder.etho(&["build", "ai", "-o", "a.etho", "--exclude", "wip"]).exits(0);
    folder.etho(&["fmt", "ai", "--exclude", "wip"]).exits(0);
    folder.etho(&["test", "ai", "--exclude", "wip"]).exits(2).says("no tests");
    folder.etho(&["check", "ai", "--exclude", "{a"]).exits(2).says("cannot use `--exclude`");
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_only_a_missing_source_is_an_error() {
    let folder = Folder::with(&[("ai/cat.ron", GOOD), ("far/dog.ron", GOOD)]);
    let link = |target, name| std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    link("../far", "ai/more");
    link("gone", "ai/.#cat.ron");
    link("gone", "ai/notes");
    folder.etho(&["check", "ai"]).exits(0).says("checked 2 files");
    link("gone", "ai/lost.ron");
    folder.etho(&["check", "ai"]).exits(2).says("cannot read `ai/lost.ron`");
}
