//! `etho init` and `etho completions`.

use crate::folder::Folder;

#[test]
fn init_overwrites_nothing() {
    let folder = Folder::with(&[("ai/guard.test.ron", "mine")]);
    folder.etho(&["init", "ai"]).exits(2).says("guard.test.ron` exists");
    assert_eq!(folder.read("ai/guard.test.ron"), "mine");
    assert!(!folder.path("ai/guard.ron").exists());
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Folder::with(&[]).etho(&["completions", shell]).exits(0).says("init");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::with(&[]).command(&["completions", "bash"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}
