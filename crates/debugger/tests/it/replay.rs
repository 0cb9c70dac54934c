//! Traced replays of growing recordings, across reloads and edits.

use std::sync::Arc;

use etho_compiler::ir::Subject;
use etho_compiler::{MemorySources, Options, compile};
use etho_debugger::{Explanation, Think, TracedReplay, Version, explain, explain_key};
use etho_runtime::{Agent, Crowd, Entity, Pack, Replay, Spawn, Text};
use etho_scenario::Datum;

const CAT: &str = r#"(inputs: {"hp": "float = 10", "word": "text"}, actions: ["nap", "prowl"],
    root: ReactiveSelector([Guard(when: "hp < 5", run: Do("nap")), Do("prowl")]))"#;
const NAP: Subject = Subject::Node(2);

pub fn version(source: &str) -> Arc<Version> {
    let (version, report) = Version::compile(&MemorySources::new().with("cat.ron", source), &["cat.ron"]);
    version.unwrap_or_else(|| panic!("{:#?}", report.diagnostics()))
}

/// A game that streams its recording to a replay.
pub struct Stream {
    pub crowd: Crowd,
    pub agent: Agent,
    pub replay: TracedReplay,
}

impl Stream {
    pub fn new(pack: &Pack, known: &Arc<Version>) -> Self {
        let mut crowd = Crowd::new(pack);
        let cat = crowd.behavior("cat").unwrap();
        crowd.start_stream();
        let mut replay = TracedReplay::open(&crowd.take_chunk().unwrap()).unwrap();
        let agent = crowd.spawn(cat, &Spawn::new().entity(Entity::new(7))).unwrap();
        replay.add_version(known.clone());
        replay.watch(agent).unwrap();
        Self { crowd, agent, replay }
    }

    pub fn tick(&mut self) {
        self.crowd.tick(self.crowd.now() + 1_000_000, &mut ());
        self.replay.extend(&self.crowd.take_chunk().unwrap()).unwrap();
        self.replay.advance(usize::MAX).unwrap();
    }

    pub fn set(&mut self, name: &str, value: f32) {
        let key = self.crowd.key(name).unwrap();
        self.crowd.set(self.agent, key, value).unwrap();
    }

    fn say(&mut self, word: &str) {
        let (key, text) = (self.crowd.key::<Text>("word").unwrap(), self.crowd.text(word));
        self.crowd.set(self.agent, key, text).unwrap();
    }

    pub fn last(&self) -> &Think {
        self.replay.thinks().last().unwrap()
    }

    fn why(&self, subject: Subject) -> Explanation {
        explain(self.replay.thinks(), self.replay.thinks().len() - 1, subject)
    }
}

#[test]
fn chunks_hold_only_what_is_new_and_add_up_to_the_recording() {
    fn is_send<T: Send>(_: &T) {}
    let version = version(CAT);
    let mut stream = Stream::new(version.pack(), &version);
    for word in 0..200 {
        stream.say(&format!("word {word}"));
        stream.tick();
        assert_eq!(stream.last().keys[1], Datum::Text(format!("word {word}")));
    }
    is_send(&stream.replay);
    assert_eq!(stream.crowd.recording(), None);
    stream.crowd.tick(stream.crowd.now(), &mut ());
    assert!(stream.crowd.take_chunk().unwrap().len() < 150);

    let mut replay = Replay::open(&stream.replay.bytes()).unwrap();
    (0..200).for_each(|_| assert_eq!(replay.step(&mut ()).unwrap().unwrap().difference, None));
    assert_eq!(replay.crowd().state_hash(), stream.replay.crowd().state_hash());
}

#[test]
fn a_damaged_repeated_or_skipped_chunk_is_refused_and_changes_nothing() {
    let version = version(CAT);
    let Stream { mut crowd, mut replay, .. } = Stream::new(version.pack(), &version);
    let [first, second] = ["one", "two"].map(|text| {
        crowd.text(text);
        crowd.tick(0, &mut ());
        crowd.take_chunk().unwrap()
    });
    let before = replay.bytes();
    assert!(replay.extend(&second).is_err() && replay.extend(&before).is_err() && TracedReplay::open(&first).is_err());
    for at in 0..first.len() {
        let mut damaged = first.clone();
        damaged[at] ^= 0x41;
        assert!(replay.extend(&damaged).is_err() && replay.extend(&first[..at]).is_err());
        // With its checksum repaired it may pass, and must then do no harm.
        etho_format::container::seal(&mut damaged);
        let mut other = TracedReplay::open(&before).unwrap();
        other.add_version(version.clone());
        other.watch(replay.watched().unwrap()).unwrap();
        let _ = other.extend(&damaged).and_then(|()| other.advance(9));
    }
    assert_eq!(replay.bytes(), before);
    replay.extend(&first).unwrap();
    assert!(replay.extend(&first).is_err());
    replay.extend(&second).unwrap();
    assert_eq!((replay.advance(1), replay.advance(5), replay.position(), replay.mismatch()), (Ok(1), Ok(1), 2, None));
}

#[test]
fn each_think_has_the_version_that_ran_it_and_causes_are_found_across_an_edit_of_numbers() {
    let (old, new) = (version(CAT), version(&CAT.replace("hp < 5", "hp < 8")));
    let mut stream = Stream::new(old.pack(), &old);
    stream.set("hp", 3.0);
    stream.tick();
    stream.replay.add_version(new.clone());
    stream.crowd.reload(new.pack(), &mut ()).unwrap();
    stream.tick();
    for _ in 0..2 {
        let versions: Vec<_> = stream.replay.thinks().iter().map(|think| Arc::as_ptr(&think.version)).collect();
        assert_eq!((versions, stream.replay.mismatch()), (vec![Arc::as_ptr(&old), Arc::as_ptr(&new)], None));
        let why = stream.why(NAP);
        assert_eq!(why.headline, "`nap` is running, because `hp < 8` is true (`hp` is 3).");
        assert_eq!((&*why.reasons[1].text, why.reasons[1].think), ("It started at 1 s.", Some(0)));
        stream.replay.watch(stream.agent).unwrap();
        stream.replay.advance(2).unwrap();
    }

    let other = version(&CAT.replace("Do(\"nap\")", "Idle"));
    stream.replay.add_version(other.clone());
    stream.crowd.reload(other.pack(), &mut ()).unwrap();
    stream.tick();
    assert_eq!(stream.last().calls[0].to_string(), "abort nap");
}

#[test]
fn a_stripped_pack_from_other_paths_matches_and_an_edited_source_is_reported() {
    let sources = MemorySources::new().with("elsewhere/cat.ron", format!("// A comment.\n{CAT}"));
    let report = compile(&sources, &["elsewhere/cat.ron"], &Options::new().strip(true));
    let edited = version(&CAT.replace("hp < 5", "hp < 8 && word != 'new'"));
    let mut stream = Stream::new(&Pack::load(report.pack().unwrap()).unwrap(), &edited);
    stream.tick();
    assert!(stream.replay.mismatch().unwrap().to_string().ends_with("It has made the same calls."));
    // The edited version has a text of its own, whose number the game now gives to another.
    stream.say("late");
    stream.set("hp", 6.0);
    stream.tick();
    assert_eq!(stream.last().keys[1], Datum::Text("late".into()));
    let mismatch = stream.replay.mismatch().unwrap();
    assert_eq!((&mismatch.edited[..], mismatch.difference.as_ref().unwrap().0), (&["cat".to_owned()][..], 1));

    stream.replay.add_version(version(CAT));
    stream.replay.advance(2).unwrap();
    assert_eq!(stream.replay.mismatch(), None);
    assert_eq!(stream.why(NAP).headline, "`nap` did not run, because `hp < 5` is false (`hp` is 6).");
}

#[test]
fn the_oldest_thinks_are_dropped_and_the_dead_stay_in_the_cast() {
    let version = version(CAT);
    let mut stream = Stream::new(version.pack(), &version);
    stream.replay.keep(20);
    (0..50).for_each(|_| stream.tick());
    assert!(stream.replay.thinks().iter().map(|think| think.number).eq(30..50));
    assert_eq!(stream.why(Subject::Node(3)).reasons.last().unwrap().text, "It started before 31 s.");
    assert!(!stream.why(Subject::State(0, 1)).happened && explain(&[], 0, NAP).reasons.is_empty());
    stream.crowd.despawn(stream.agent, &mut ()).unwrap();
    stream.tick();
    let recorded = &stream.replay.agents()[0];
    assert_eq!(
        (recorded.entity, &*recorded.behavior, recorded.alive, stream.last().number),
        (Some(7), "cat", false, 49)
    );
}

#[test]
fn the_deepest_behavior_is_explained_on_a_small_stack() {
    let condition = format!("{}hp{} > 99", "abs(".repeat(100), ")".repeat(100));
    let root = format!(r#"{}Check("{condition}"){}"#, "Invert(".repeat(240), ")".repeat(240));
    let version = version(&format!(r#"(inputs: {{"hp": "float"}}, root: {root})"#));
    let mut stream = Stream::new(version.pack(), &version);
    stream.tick();
    assert!(stream.why(Subject::Node(0)).headline.contains("abs(abs("));
}

#[test]
fn an_event_that_was_refused_at_the_limit_is_said_to_be() {
    let version = version(
        r#"(events: ["noise", "die"], root: Parallel([
            Machine(states: [(name: "alive", transitions: [(on: "die", to: "dead")]), (name: "dead")]),
            ForceSuccess(Check("got('die')"))]))"#,
    );
    let mut stream = Stream::new(version.pack(), &version);
    let [noise, die] = ["noise", "die"].map(|name| stream.crowd.event(name, &[]).unwrap());
    while stream.crowd.send(stream.agent, noise, &[]).is_ok() {}
    assert!(stream.crowd.send(stream.agent, die, &[]).is_err());
    stream.tick();
    assert!(stream.why(Subject::Node(3)).headline.contains("the event `die` was refused"));
    for _ in 0..2 {
        let headline = stream.why(Subject::State(1, 2)).headline;
        assert!(headline.contains("the event `die` was refused"), "{headline}");
        stream.tick();
    }
}

#[test]
fn causes_are_found_across_a_reload_that_renumbers_everything() {
    let source = |[key, event, node, state, option, action]: [&str; 6]| {
        format!(
            r#"(inputs: {{{key} "hp": "float = 10"}}, vars: {{{key_var} "fed": "bool", "seen": "int"}}, actions: ["nap", "eat", "sit"],
            events: [{event} "bang"], root: Parallel([{node}
                Machine(initial: "calm", states: [{state} (name: "calm", transitions: [(to: "hurt", when: "hp < 5")]),
                    (name: "hurt", enter: ["seen = 7"], transitions: [(on: "bang", when: "hp < 0", to: "calm")], run: Do("nap"))]),
                Utility(options: [{option} (name: "rest", run: Do("sit"))]),
                Planner(goals: [(name: "full", want: "fed")], actions: [{action} (name: "dine", effects: ["fed = true"], run: Do("eat"))]),
            ]))"#,
            key_var = key.replace("age", "awake")
        )
    };
    let old = version(&source([""; 6]));
    let new = version(&source([
        r#""age": "int","#,
        r#""alarm","#,
        r#"Named("new", Idle),"#,
        r#"(name: "away"),"#,
        r#"(name: "never", when: "age > 0", run: Idle),"#,
        r#"(name: "wake", effects: ["awake = 1"], run: Idle),"#,
    ]));
    let mut stream = Stream::new(old.pack(), &old);
    stream.tick();
    stream.set("hp", 3.0);
    stream.tick();
    let bang = stream.crowd.event("bang", &[]).unwrap();
    stream.crowd.send(stream.agent, bang, &[]).unwrap();
    stream.tick();
    stream.replay.add_version(new.clone());
    stream.crowd.reload(new.pack(), &mut ()).unwrap();
    (0..2).for_each(|_| stream.tick());

    let (behavior, thinks) = (&new.behaviors()[0], stream.replay.thinks());
    let subjects = behavior.subjects().into_iter().map(|subject| stream.why(subject));
    let keys = (0..behavior.keys.len() as u32).map(|key| explain_key(thinks, thinks.len() - 1, key));
    let all = format!("{:?}", Vec::from_iter(subjects.chain(keys)));
    for sentence in [
        "`hurt` was entered at 2 s",
        "`hp < 5` was true (`hp` was 3)",
        "It started at 2 s.",
        "`calm` was left at 2 s",
        "It last came at 3 s.",
        "It was chosen at 1 s",
        "was adopted at 1 s",
        "It was last written at 2 s",
        "`wake` was added after the plan",
    ] {
        assert!(all.contains(sentence), "{sentence}: {all}");
    }
    assert!(!all.contains("before 4 s"), "{all}");
}
