//! Files of format version 1, which every later build must open and run as the build that wrote them did.

use std::fs;
use std::path::{Path, PathBuf};

use etho_compiler::MemorySources;
use etho_compiler::ir::Subject;
use etho_debugger::{TracedReplay, Version, explain};
use etho_format::container::seal;
use etho_runtime::{Batch, Crowd, Entity, ErrorKind, Game, Load, Pack, Replay, Spawn, Status, TraceEvent, TraceKind};

use crate::runtime::pack_bytes;

const SOURCES: [&str; 6] = ["boss.ron", "fighter.ron", "guard.ron", "neutral.ron", "soldier.ron", "tactics.ron"];

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("frozen/v1").join(name)
}

fn read(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

/// The frozen sources, by today's compiler.
fn compiled() -> Vec<u8> {
    let texts = SOURCES.map(|name| String::from_utf8(read(name)).unwrap());
    pack_bytes(&SOURCES.iter().zip(&texts).map(|(name, text)| (*name, &**text)).collect::<Vec<_>>())
}

/// Answers by the clock alone, so that the order of its calls is of no account.
struct ClockedGame(Vec<String>);

impl ClockedGame {
    fn note(&mut self, verb: &str, batch: &Batch) {
        let now = batch.now().microseconds().unwrap();
        self.0.extend(batch.rows().map(|row| format!("{now:>9} {:?} {verb}{}\n", batch.entity(row), batch.name())));
    }
}

impl Game for ClockedGame {
    fn start(&mut self, batch: &mut Batch) {
        self.note("start ", batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        if (batch.now().microseconds().unwrap() / 500_000).is_multiple_of(3) {
            batch.answer_all(Status::Success);
        }
    }

    fn abort(&mut self, batch: &mut Batch) {
        self.note("abort ", batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        self.note("", batch);
    }
}

/// The calls of the saved crowd, the saved agent and a new agent of each behavior, over five seconds.
fn calls(pack: &[u8]) -> String {
    let pack = Pack::load(pack).unwrap();
    let (mut crowd, mut game) = (Crowd::new(&pack), ClockedGame(Vec::new()));
    assert!(crowd.load(&read("crowd.save"), &Load::new(), &mut game).unwrap().report().kept_everything());
    crowd.load_agent(&read("agent.save"), &Load::new(), &mut game).unwrap();
    for (entity, behavior) in (100..).zip(pack.behaviors()) {
        let behavior = crowd.behavior(behavior.name()).unwrap();
        crowd.spawn(behavior, &Spawn::new().entity(Entity::new(entity))).unwrap();
    }
    (0..10).for_each(|_| _ = crowd.tick(crowd.now() + 500_000, &mut game));
    game.0.sort();
    game.0.concat() + &format!("{:016x}\n", crowd.state_hash())
}

#[test]
fn the_pack_and_the_saves_do_what_they_did() {
    assert_eq!(calls(&read("game.pack")), String::from_utf8(read("calls.txt")).unwrap());
}

#[test]
fn the_saves_do_the_same_under_todays_compiler() {
    // The last line is the state hash, which a compiler that stores other cells may change.
    let [now, then] = [calls(&compiled()), String::from_utf8(read("calls.txt")).unwrap()];
    assert_eq!(now.trim_end().rsplit_once('\n').unwrap().0, then.trim_end().rsplit_once('\n').unwrap().0);
}

#[test]
fn the_recording_replays() {
    let mut replay = Replay::open(&read("game.recording")).unwrap();
    let differences: Vec<_> =
        std::iter::from_fn(|| replay.step(&mut ()).unwrap()).map(|tick| tick.difference).collect();
    assert_eq!(differences, vec![None; 12]);
}

#[test]
fn the_pack_traces_and_the_recording_is_explained_under_todays_compiler() {
    struct Ticks(usize);
    impl Game for Ticks {
        fn trace(&mut self, event: &TraceEvent) {
            self.0 += usize::from(event.kind() == TraceKind::Ticked && event.source().is_some());
        }
    }
    let (mut crowd, mut ticks) = (Crowd::new(&Pack::load(&read("game.pack")).unwrap()), Ticks(0));
    let soldier = crowd.behavior("soldier").unwrap();
    let agent = crowd.spawn(soldier, &Spawn::new()).unwrap();
    crowd.trace(agent, true).unwrap();
    crowd.tick(0, &mut ticks);
    assert_eq!(ticks.0, 6);

    let sources = SOURCES.iter().fold(MemorySources::new(), |all, name| all.with(name, read(name)));
    let mut replay = TracedReplay::open(&read("game.recording")).unwrap();
    replay.add_version(Version::compile(&sources, &SOURCES).0.unwrap());
    replay.watch(replay.agents()[0].agent).unwrap();
    assert_eq!((replay.advance(99), replay.mismatch().and_then(|it| it.difference.as_ref())), (Ok(12), None));
    assert!(explain(replay.thinks(), 0, Subject::Node(0)).happened);
}

#[test]
fn a_newer_version_of_each_is_refused_by_name() {
    let newer = |name| {
        let mut bytes = read(name);
        bytes[8] = 200;
        seal(&mut bytes);
        bytes
    };
    let mut crowd = Crowd::new(&Pack::load(&read("game.pack")).unwrap());
    for (kind, error) in [
        ("pack", Pack::load(&newer("game.pack")).unwrap_err()),
        ("save", crowd.load(&newer("crowd.save"), &Load::new(), &mut ()).unwrap_err()),
        ("recording", Replay::open(&newer("game.recording")).unwrap_err()),
    ] {
        assert_eq!(error.kind(), ErrorKind::NewerVersion);
        assert!(error.to_string().starts_with(&format!("this {kind} has format version 200")), "{error}");
    }
}
