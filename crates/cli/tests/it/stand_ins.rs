//! Scenes that stand in for what the arena lacks.

use crate::folder::Folder;

/// `it.ron` is played by `one` at the left end of a corridor. At its other end stand two of `other`, who are in the same
/// squad and do nothing.
fn scene(behavior: &str, spawn: &str, rest: &str) -> Folder {
    let scene = format!(
        r#"(map: Open(20, 3), seconds: 10, teams: ["a"], places: [(name: "hall", at: (9, 1))], spawns: [
(name: "one", team: "a", behavior: "it.ron", at: (0, 1), squad: "s", {spawn}),
(name: "other", team: "a", behavior: "idle.ron", at: (18, 1), count: 2, squad: "s")],
objects: [(name: "pear", at: [(12, 1), (3, 1)], fields: {{"taste": "sweet"}}, returns_after: 3), (name: "nut", at: [(5, 1)], fields: {{"taste": "dry"}})],
{rest})"#
    );
    Folder::with(&[("it.ron", behavior), ("idle.ron", "(root: Idle)"), ("a.scene.ron", &scene)])
}

/// Each condition comes to hold of `one` at its second, give or take a few ticks. `behavior` is a file's fields, with
/// the steps of a sequence as its `root`.
#[track_caller]
fn plays(behavior: &str, spawn: &str, rest: &str, story: &[(f64, &str)]) {
    let step = |&(at, condition): &(f64, &str)| {
        let (early, late) = (at - 0.1, at + 0.2);
        format!(r#"(who: "one", {condition}, by: {late}), (who: "one", check: "since(began) > {early}", by: 0)"#)
    };
    let steps: Vec<String> = story.iter().map(step).collect();
    let (head, root) = behavior.split_once("root: ").unwrap();
    let behavior =
        format!(r#"({head} shared: {{"began": "moment"}}, root: Sequence([Do("began = now"), {root}, Idle]))"#);
    let rest = format!(r#"{rest}, tests: [(name: "t", story: [{}])]"#, steps.join(", "));
    scene(&behavior, spawn, &rest).etho(&["test", "a.scene.ron"]).exits(0);
}

#[test]
fn an_action_lasts_fails_or_never_ends() {
    plays(
        r#"actions: ["say(times: int, line: text)", "try", "rest"], root: Do("say(1, 'hello')"), Invert(Do("try")), Do("rest")"#,
        "",
        r#"stand_ins: (actions: {"say": Lasts(2), "try": Fails(1), "rest": Endless})"#,
        &[
            (0.0, r#"doing: "say(hello)""#),
            (2.0, r#"doing: "try""#),
            (3.0, r#"doing: "rest""#),
            (9.0, r#"doing: "rest", check: "since(began) > 9""#),
        ],
    );
}

#[test]
fn objects_are_listed_walked_to_removed_and_come_back() {
    plays(
        r#"records: ["food(what: entity, at: vec3, distance: float, taste: enum(dry, sweet))"],
        inputs: {"foods": "list(food, 2)"}, actions: ["go(to: entity)", "eat(what: entity)"], queries: ["alive(it: entity) -> bool"],
        root: Do("go(foods[0].what)"), Do("eat(#5)"), Check("!alive(#5) && alive(#4)"), Invert(Do("go(#5)"))"#,
        "",
        r#"stand_ins: (actions: {"go": Walks, "eat": Removes(1)}, inputs: {"foods": Nearest(["pear", "nut"])})"#,
        &[
            (
                0.0,
                r#"doing: "go(pear)", check: "foods[0].what == #5 && foods[1].taste == 'dry' && foods[1].at.x == 5 && foods[1].distance > 4.8""#,
            ),
            (1.0, r#"doing: "eat(pear)", check: "foods[0].distance < 0.3""#),
            (2.0, r#"check: "foods[0].what == #6 && foods[1].what == #4""#),
            (5.0, r#"check: "foods[0].what == #5""#),
        ],
    );
}

#[test]
fn inputs_cycle_follow_the_script_and_list_agents() {
    plays(
        r#"inputs: {"hour": "int", "alarm": "bool", "light": "float", "mates": "list(entity, 4)", "seen": "entity", "sees": "bool", "eye": "vec3"},
        actions: ["go(to: entity)"], root: Wait(3), Do("go(mates[0])")"#,
        r#"inputs: {"light": Value(0.5)}"#,
        r#"stand_ins: (actions: {"go": Walks}, inputs: {"hour": Cycle(from: 0, to: 24, start: 23, seconds: 24), "alarm": Value(false), "light": Value(1),
            "mates": Squad, "seen": InSight(["other"]), "sees": InSight(["other"]), "eye": Like("position")}),
        script: [(at: 2, do: Set(input: "alarm", value: true))]"#,
        &[
            (
                0.0,
                r#"check: "hour == 23 && light == 0.5 && len(mates) == 2 && mates[1] == #3 && seen == none && !sees""#,
            ),
            (1.0, r#"check: "hour == 0""#),
            (2.0, r#"check: "alarm""#),
            (6.4, r#"check: "seen != none && sees && eye.x > 9""#),
        ],
    );
}

#[test]
fn commands_queries_events_and_params_are_supplied() {
    plays(
        r#"params: {"odds": "list(int, 3)", "boss": "entity"}, vars: {"told": "vec3"}, commands: ["wave(to: entity)", "slow(share: float)"],
        actions: ["run(to: vec3)"], queries: ["locked(door: text) -> bool", "spot(it: entity) -> vec3"], events: ["hit(at: vec3)", "bang(at: vec3, power: float)"],
        root: Check("locked('gate') && odds[1] == 5 && spot(boss).x > 17"), Do("wave(boss)"), Do("slow(0)"), Machine(states: [
            (name: "a", transitions: [(on: "hit", do: ["told = event.at"]), (on: "bang", to: "b")]), (name: "b", run: Do("run(told)"))])"#,
        r#"params: {"boss": "other"}, lists: {"odds": [4, 5]}"#,
        r#"stand_ins: (actions: {"run": Like("move_to")}, commands: {"wave": Ignored, "slow": Like("set_pace")},
            queries: {"locked": Value(true), "spot": Like("position_of")}, events: {"hit": Scripted, "bang": Like("heard")}),
        script: [(at: 1, do: Send(event: "hit", to: "one", payload: ["hall"])), (at: 2, do: Noise(at: (2, 1), loudness: 9))]"#,
        &[
            (1.0, r#"check: "told.x == 9""#),
            (2.0, r#"doing: "run""#),
            (8.0, r#"doing: "run", check: "since(began) > 8""#),
        ],
    );
}

#[test]
fn mistakes_are_reported_at_their_line() {
    let behavior = r#"(records: ["food(what: entity, taste: enum(dry, sweet))"], params: {"odds": "list(int(0..9), 2)"},
        inputs: {"foods": "list(food, 2)", "hour": "int"}, actions: ["nap"], commands: ["wave"], queries: ["luck -> float"],
        events: ["call(n: int)"], root: Idle)"#;
    let spawn = r#"lists: {"odds": [1]}"#;
    let rest = r#"stand_ins: (actions: {"nap": Lasts(1)},
commands: {"wave": Ignored}, queries: {"luck": Value(1)},
inputs: {"foods": Nearest(["pear"]), "hour": Value(3)}),
script: [(at: 1, do: Set(input: "hour", value: 4)), (at: 1, do: Send(event: "call", payload: [1]))]"#;
    let cases = [
        (r#""nap": Lasts"#, r#""naps": Lasts"#, 2, "did you mean `naps`? Or stand in for it"),
        (r#""wave": Ignored"#, "", 2, r#"`stand_ins: (commands: {"wave": Ignored})`"#),
        ("[1]}", "[1, 2, 3]}", 2, "room for 2 elements"),
        ("[1]}", "[10]}", 2, "outside the range"),
        ("[1]}", r#"[1]}, inputs: {"our": Squad}"#, 2, "no input named `our`"),
        (r#"fields: {"taste": "sweet"}, "#, "", 4, "has no field `taste`"),
        (r#""sweet""#, r#""sour""#, 4, "no variant `sour`"),
        ("(12, 1)", "(22, 1)", 4, "off the map"),
        (r#"name: "nut""#, r#"name: "other""#, 4, "a group is named `other` too"),
        ("Lasts(1)", "Lasts(-1)", 5, "must be from 0"),
        ("Lasts(1)", "Walks", 5, "no vec3 or entity"),
        ("Lasts(1)", r#"Like("wandr")"#, 5, "did you mean `wander`"),
        ("Lasts(1)", r#"Like("move_to")"#, 2, "`nap(vec3)`"),
        ("Ignored", r#"Like("wave")"#, 6, "no command named `wave`"),
        ("Value(1)", "Value(true)", 6, "no value for `luck`"),
        (r#"["pear"]"#, r#"["peer"]"#, 7, "no group or object named `peer`"),
        (r#"Nearest(["pear"])"#, "Value(1)", 7, "as a list"),
        (r#"Nearest(["pear"])"#, r#"Like("foez")"#, 7, "no input named `foez`"),
        (r#"Nearest(["pear"])"#, "Cycle(from: 1, to: 1, seconds: 1)", 7, "must differ"),
        ("Value(3)", "Squad", 8, "no input named `hour` a `Value`"),
        ("value: 4", "value: 4.5", 8, "no value for `hour`"),
        ("payload: [1]", "payload: []", 8, "has 1 fields, not 0"),
        ("payload: [1]", r#"to: "other""#, 8, "none of these agents declares"),
    ];
    let folder = scene(behavior, spawn, rest);
    let sound = folder.read("a.scene.ron");
    folder.etho(&["check", "a.scene.ron"]).exits(0);
    for (from, to, line, words) in cases {
        assert!(sound.contains(from), "{from}");
        folder.write("a.scene.ron", sound.replacen(from, to, 1));
        let found = folder.etho(&["check", "a.scene.ron", "--format", "json"]).exits(1).json();
        let first = found["diagnostics"].as_array().unwrap().iter().find(|it| it["severity"] == "error").unwrap();
        let said = format!("{} {}", first["message"].as_str().unwrap(), first["help"].as_str().unwrap_or_default());
        assert!(first["line"] == line && said.contains(words), "{to}: {found}");
    }
}
