//! Scenes under `etho sim`, `etho check` and `etho test`.

use crate::folder::{Folder, etho, repository};

const BASE: &str = r##"(map: Rows(["....#...", "....#...", "........"]), seconds: 6, teams: ["a", "b"],
spawns: [(name: "one", team: "a", behavior: "it.ron", at: (0, 0)),
(name: "two", team: "b", behavior: "it.ron", at: (7, 0))],
tests: [])"##;

fn arena_file(name: &str) -> String {
    std::fs::read_to_string(repository().join("behaviors/arena").join(name)).unwrap()
}

/// A folder with the arena's library, a behavior with this root, and the base scene with one replacement.
fn folder(root: &str, (from, to): (&str, &str)) -> Folder {
    let uses = r#"["library/combat.ron", "library/errands.ron", "library/formation.ron", "library/foes.ron"]"#;
    let behavior = format!(r#"(use: {uses}, params: {{"nerve": "int(0..3)"}}, root: {root})"#);
    assert!(BASE.contains(from));
    let folder = Folder::with(&[("it.ron", &behavior), ("a.scene.ron", &BASE.replacen(from, to, 1))]);
    for name in ["body", "senses", "foes", "combat", "errands", "formation"].map(|name| format!("library/{name}.ron")) {
        folder.write(&name, arena_file(&name));
    }
    folder
}

fn with_test(root: &str, test: &str) -> Folder {
    folder(root, ("tests: []", &format!(r#"tests: [(name: "t", {test})]"#)))
}

#[test]
fn the_tests_of_the_scenes_in_a_folder_are_found() {
    assert_eq!(
        etho(&["test", "behaviors", "--filter", "the pack chases", "--format", "json"]).exits(0).json()["passed"],
        1
    );
}

#[test]
fn a_match_follows_from_its_seed_and_can_be_drawn_and_recorded() {
    let folder = folder(r#"Do("wander")"#, ("", ""));
    let hash = |more: &[&str]| {
        let args = [&["sim", "a.scene.ron", "--seconds", "0.5", "--format", "json"], more].concat();
        folder.etho(&args).exits(0).json()["state_hash"].clone()
    };
    assert_eq!(hash(&[]), hash(&["--picture", "a.gif", "--record", "a.rec"]));
    assert_ne!(hash(&[]), hash(&["--seed", "1"]));
    assert!(std::fs::read(folder.path("a.gif")).unwrap().starts_with(b"GIF89a"));
    etho_runtime::Replay::open(&std::fs::read(folder.path("a.rec")).unwrap()).unwrap();
    folder.etho(&["convert", "a.scene.ron", "--to", "json"]).exits(2).says("not scenes");
    folder.etho(&["sim", "a.scene.ron", "--picture", "it.ron"]).exits(2);
    folder.etho(&["sim", "a.scene.ron", "--record", "it.ron"]).exits(2);
}

#[test]
fn neither_of_two_equal_teams_is_favoured() {
    let folder = folder(r#"Do("fight(self == #1 ? #2 : #1)")"#, ("seconds: 6", "seconds: 30, tick_rate: 5"));
    let rates = folder.etho(&["sim", "a.scene.ron", "--seeds", "100", "--format", "json"]).exits(0).json();
    let wins = [0, 1].map(|team| rates["teams"][team]["wins"].as_u64().unwrap());
    assert_eq!(wins[0] + wins[1] + rates["draws"].as_u64().unwrap(), 100);
    assert!(wins[0].min(wins[1]) >= 10 && wins[0].abs_diff(wins[1]) <= 20, "{wins:?}");
}

#[test]
fn a_scene_may_be_json_with_a_map_file() {
    let folder = folder(r#"Sequence([Check("nerve == 2"), Do("move_to(vec3(2, 0, 0))"), Do("win")])"#, ("", ""));
    let spawn = r#"{"name": "x", "team": "a", "behavior": "it.ron", "at": [0, 0], "params": {"nerve": 2}}"#;
    folder.write(
        "b.scene.json",
        format!(r#"{{"$schema": "s", "map": {{"File": "m.map"}}, "teams": ["a"], "spawns": [{spawn}]}}"#),
    );
    folder.etho(&["sim", "b.scene.json"]).exits(1).says("cannot read `m.map`");
    folder.write("m.map", "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n");
    folder.etho(&["sim", "b.scene.json"]).exits(0).says("a won");
}

#[test]
fn mistakes_in_a_scene_are_reported_at_their_line() {
    let cases = [
        (r#""........""#, r#"".......""#, 1, "this row has 7 cells"),
        ("(0, 0)", "(4, 0)", 2, "inside a wall"),
        ("(7, 0)", "(8, 0)", 3, "off the map"),
        ("(7, 0)", "(7, 0), count: 99", 3, "room here for 22"),
        ("(7, 0)", "(7, 0), size: (2147483647, 1)", 3, "off the map"),
        ("(7, 0)", "(7, 0), speed: -1", 3, "`speed` must be from"),
        ("(7, 0)", "(7, 0), sped: 1", 3, "sped"),
        ("(7, 0)", r#"(7, 0), params: {"nerv": 1}"#, 3, "no param named `nerv`"),
        ("(7, 0)", r#"(7, 0), params: {"nerve": 4}"#, 3, "outside the range"),
        ("(7, 0)", r#"(7, 0), params: {"nerve": true}"#, 3, "no value for `nerve`"),
        (r#"team: "b""#, r#"team: "c""#, 3, "no team named `c`"),
        ("it.ron", "library/body.ron", 2, "no `root`"),
        ("tests: []", r#"script: [(at: 1, do: Shut("gate"))]"#, 4, "no door named `gate`"),
        ("tests: []", r#"tests: [(name: "t")]"#, 4, "states nothing"),
        ("tests: []", r#"tests: [(name: "t", end: [(state: "calm", at_most: 0)])]"#, 4, "no atomic state"),
        ("tests: []", r#"tests: [(name: "t", end: [(doing: "fly", at_most: 0)])]"#, 4, "no action named"),
        ("tests: []", r#"tests: [(name: "t", end: [(check: "hq > 1")])]"#, 4, "hq"),
        ("tests: []", r#"tests: [(name: "t", end: [(check: "alive(foe)")])]"#, 4, "cannot ask a query"),
    ];
    for (from, to, line, words) in cases {
        let found = folder("Idle", (from, to)).etho(&["check", "a.scene.ron", "--format", "json"]).exits(1).json();
        let first = &found["diagnostics"][0];
        assert!(first["line"] == line && first["message"].as_str().unwrap().contains(words), "{to}: {found}");
    }
    let folder = folder("Idle", ("", ""));
    folder.write("it.ron", r#"(inputs: {"mana": "float", "hp": "int"}, actions: ["wandr"], root: Do("wandr"))"#);
    folder
        .etho(&["sim", "a.scene.ron"])
        .exits(1)
        .says("did you mean `wander`")
        .says("input `mana`")
        .says("`hp` as float");
}

#[test]
fn each_kind_of_expectation_can_fail() {
    let cases = [
        (r#"always: [(who: "one", check: "position.x < 2")]"#, "must always hold"),
        (r#"story: [(who: "a", check: "position.x > 4", by: 0.5)]"#, "its time is up"),
        (r#"story: [(who: "a", check: "position.x > 4"), (who: "a", check: "position.x < 1")]"#, "the match is over"),
        (r#"end: [(winner: "a")]"#, "nobody has won"),
        (r#"end: [(who: "b", at_most: 0)]"#, "1 of the 1 alive"),
    ];
    for (test, words) in cases {
        with_test(r#"Do("move_to(vec3(6, 2, 0))")"#, test).etho(&["test", "a.scene.ron"]).exits(1).says(words);
    }
    let lost = with_test(r#"Do("go_to('mars')")"#, "end: [(at_least: 2)]");
    lost.etho(&["test", "a.scene.ron"]).exits(1).says("there is no place of that name");
}

#[test]
fn actions_with_senseless_arguments_fail_and_spread_no_nan() {
    let nan = "vec3(sqrt(hp - 200), 0, 0)";
    let tries = [
        &format!("move_to({nan})"),
        &format!("flee({nan})"),
        "march(vec3(1e30, 0, 0))",
        "move_to(vec3(4, 0, 0))",
        "chase(none)",
        "attack(#99)",
    ];
    let tries = tries.map(|call| format!(r#"Do("{call}")"#)).join(", ");
    let root = format!(r#"Selector([{tries}, Sequence([Do("set_pace(sqrt(hp - 200))"), Do("flee(position)")])])"#);
    with_test(&root, r#"end: [(doing: "flee", check: "distance(position, home) < 0.5")]"#)
        .etho(&["test", "a.scene.ron"])
        .exits(0);
}
