//! `etho run`.

use crate::folder::{Folder, etho};

#[test]
fn the_state_follows_from_the_seed_alone() {
    let folder = Folder::with(&[]);
    let pack = folder.path("all.etho").to_str().unwrap().to_owned();
    let sources = ["bandit", "boss", "neutral", "villager"].map(|name| format!("behaviors/{name}.ron"));
    etho(&["build", &sources[0], &sources[1], &sources[2], &sources[3], "-o", &pack]).exits(0);
    let hash = |args: &[&str]| {
        let ran = etho(&[&["run", "--agents", "1200", "--ticks", "70", "--format", "json"], args].concat()).exits(0);
        ran.json()["state_hash"].as_str().unwrap().to_owned()
    };
    let whole = hash(&[&pack]);
    assert_eq!(hash(&[&pack, "--threads", "3"]), whole);
    assert_ne!(hash(&[&pack, "--seed", "1"]), whole);
    assert_eq!(hash(&[&pack, "--behavior", "neutral"]), hash(&[&sources[2]]));
}

#[test]
fn inputs_are_drawn_evenly_and_actions_end() {
    let source = r#"(
        inputs: {"x": "float(0..4)", "n": "int", "who": "entity", "at": "vec3", "some": "list(bool, 3)", "mood": "enum(a, b)"},
        actions: ["low", "small", "nobody", "behind", "empty", "first", "work"],
        events: ["poke"],
        root: Parallel([
            Repeat(run: ForceSuccess(Guard(when: "x < 1", run: Repeat(run: ForceSuccess(Do("low")))))),
            Repeat(run: ForceSuccess(Guard(when: "n <= 10", run: Repeat(run: ForceSuccess(Do("small")))))),
            Repeat(run: ForceSuccess(Guard(when: "who == none", run: Repeat(run: ForceSuccess(Do("nobody")))))),
            Repeat(run: ForceSuccess(Guard(when: "at.z < -50", run: Repeat(run: ForceSuccess(Do("behind")))))),
            Repeat(run: ForceSuccess(Guard(when: "len(some) == 0", run: Repeat(run: ForceSuccess(Do("empty")))))),
            Repeat(run: ForceSuccess(Guard(when: "mood == 'a'", run: Repeat(run: ForceSuccess(Do("first")))))),
            Machine(states: [(name: "working", run: Do("work"), transitions: [(to: "done", when: "ended")]), (name: "done")]),
            Machine(states: [(name: "alone", transitions: [(to: "poked", on: "poke")]), (name: "poked")]),
        ]),
    )"#;
    let args = ["run", "all.ron", "--agents", "500", "--ticks", "120", "--format", "json"];
    let result = Folder::with(&[("all.ron", source)]).etho(&args).exits(0).json();
    assert!(result["worst_tick_ms"].as_f64().unwrap() >= result["mean_tick_ms"].as_f64().unwrap());
    assert!(result["ns_per_agent_tick"].as_f64().unwrap() > 0.0 && result["bytes_per_agent"].as_f64().unwrap() > 28.0);
    let shares = [("low", 0.25), ("small", 0.11), ("nobody", 0.5), ("behind", 0.25), ("empty", 0.25), ("first", 0.5)];
    let shares = shares.map(|(name, share)| ("actions", name, share));
    // Over two seconds, a first action of about one second is over half the time, and a poke has reached a fifth.
    for (kind, name, expected) in shares.into_iter().chain([("states", "done", 0.5), ("states", "poked", 0.19)]) {
        let share = result["behaviors"][0][kind][name].as_f64().unwrap();
        assert!((share - expected).abs() < 0.04, "{name}: {share}");
    }
}

#[test]
fn the_summary_names_states_actions_and_faults() {
    let ran = etho(&["run", "behaviors/guard.ron", "--agents", "50", "--ticks", "10"]).exits(0);
    ran.says("ns per agent and tick")
        .says("worst tick")
        .says("bytes per agent")
        .says("state   idle")
        .says("action  chase");
    let flood = r#"(events: ["ping"], root: Machine(states: [(name: "on", enter: ["raise ping"], transitions: [(on: "ping", to: "on")])]))"#;
    let ran = Folder::with(&[("flood.ron", flood)]).etho(&["run", "flood.ron", "--agents", "1", "--ticks", "1"]);
    ran.exits(0).says("flood.ron:1: a machine had not settled");
}

#[test]
fn what_cannot_be_run_is_refused() {
    etho(&["run", "behaviors/fighter.ron"]).exits(1).says("has no `root`");
    etho(&["run", "behaviors/guard.test.ron"]).exits(2).says("is not a source");
    etho(&["run", "behaviors"]).exits(2).says("it is a folder");
    etho(&["run", "behaviors/guard.ron", "--agents", "0"]).exits(2);
    etho(&["run", "behaviors/villager.ron", "--agents", "50000000"]).exits(2).says("GiB");
    Folder::with(&[("bad.ron", "(root: Do(\"nap\"))")]).etho(&["run", "bad.ron"]).exits(1).says("bad.ron:1:12");
}
