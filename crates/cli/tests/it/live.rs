//! `etho run --watch`, `etho run --record` and `etho replay`.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use crate::folder::{Folder, repository};

fn example(name: &str) -> String {
    std::fs::read_to_string(repository().join("behaviors").join(name)).unwrap()
}

#[test]
fn a_recording_replays_to_the_hash_of_its_run_or_to_the_first_call_that_an_edit_changes() {
    let (boss, fighter) = (example("boss.ron"), example("fighter.ron"));
    let folder = Folder::with(&[("boss.ron", &boss), ("fighter.ron", &fighter), ("meek.ron", &boss)]);
    let run = [
        "run",
        "boss.ron",
        "--agents",
        "30",
        "--ticks",
        "90",
        "--threads",
        "2",
        "--record",
        "fight",
        "--format",
        "json",
    ];
    let ran = folder.etho(&run).exits(0).json();
    let replayed = folder.etho(&["replay", "fight", "--format", "json"]).exits(0).json();
    assert_eq!((&replayed["state_hash"], &replayed["ticks"]), (&ran["state_hash"], &90.into()));
    folder.etho(&["replay", "fight", "--with", "boss.ron"]).exits(0).says("90 ticks: every call is as recorded");
    folder.write("boss.ron", boss.replace("'roar'", "'purr'"));
    folder.etho(&["replay", "fight", "--with", "boss.ron"]).exits(1).says("`play` has other arguments");
    folder.etho(&["replay", "fight", "--with", "meek.ron"]).exits(1).says("`boss`");
    folder.etho(&["replay", "boss.ron"]).exits(1).says("not an etho recording");
    folder.etho(&["replay", "missing"]).exits(2);
}

#[test]
fn an_agent_of_a_recording_becomes_a_test_that_passes() {
    for name in ["boss.ron", "guard.ron", "soldier.ron", "tactics.ron", "shooter.json", "villager.ron"] {
        let folder = Folder::with(&[(name, &example(name)), ("fighter.ron", &example("fighter.ron"))]);
        folder.etho(&["run", name, "--agents", "4", "--squad", "1", "--ticks", "240", "--record", "run"]).exits(0);
        let wrote = folder
            .etho(&["replay", "run", "--agent", "3", "--to-test", "three.test.ron", "--format", "json"])
            .exits(0)
            .json();
        assert!(wrote["steps"].as_u64() > Some(3) && wrote["cut_short"].is_null(), "{name}: {wrote}");
        assert!(folder.read("three.test.ron").contains("\"start "), "{name}");
        folder.etho(&["test", "three.test.ron"]).exits(0);
        folder.etho(&["replay", "run", "--agent", "9", "--to-test", "nine.test.ron"]).exits(1).says("never thinks");
    }
}

/// A process that is ended with the test, and the lines that it prints.
struct Watching(Child, Receiver<String>);

impl Watching {
    fn until(&self, text: &str) {
        let mut seen = Vec::new();
        while !seen.last().is_some_and(|line: &String| line.contains(text)) {
            seen.push(
                self.1.recv_timeout(Duration::from_secs(60)).unwrap_or_else(|_| panic!("no `{text}` in {seen:#?}")),
            );
            assert!(seen.len() < 60, "no `{text}` in {seen:#?}");
        }
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn forward(stream: impl Read + Send + 'static, sender: Sender<String>) {
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
}

#[test]
fn a_watched_run_takes_edits_and_outlives_bad_ones() {
    let source =
        |ty: &str, state: &str| format!(r#"(inputs: {{"hp": "{ty}"}}, root: Machine(states: [(name: "{state}")]))"#);
    let folder = Folder::with(&[("cat.ron", &source("float", "dozing"))]);
    let mut command = folder.command(&["run", "cat.ron", "--agents", "5", "--watch"]);
    let (mut child, (sender, lines)) =
        (command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(), channel());
    forward(child.stdout.take().unwrap(), sender.clone());
    forward(child.stderr.take().unwrap(), sender);
    let watching = Watching(child, lines);
    watching.until("watching for changes");
    folder.write("cat.ron", "(root: ");
    watching.until("the last good version");
    folder.write("cat.ron", source("int", "dozing"));
    watching.until("cat: kept the state `dozing` (5)");
    folder.write("cat.ron", source("int", "hunting"));
    watching.until("cat: entered the state `hunting` (5)");
}
