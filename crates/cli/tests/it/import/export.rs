//! `etho export`.

use crate::folder::{Folder, etho};

const ALARM: &str = r#"(
    about: "Rings -- loudly.",
    inputs: {"hp": "float(0..100) = 100", "target": "entity"},
    vars: {"hits": "int(0..2)", "class": "enum(calm, angry)"},
    actions: ["ring(volume: float)"], commands: ["say(line: text)"], events: ["hit(damage: float)", "unused"],
    root: Machine(transitions: [(to: "dead", when: "hp <= 0"), (to: "wary", when: "hp < 20")], states: [
        (name: "quiet", transitions: [(to: "ringing", on: "hit", when: "event.damage > 1 && target != none", do: ["hits += 5"])]),
        (name: "ringing", enter: ["say('<a> & \\'b\\'')"], run: Do("ring(hits)"), transitions: [(to: "pause", when: "succeeded")]),
        (name: "pause", transitions: [(to: "quiet", after: 2)]),
        (name: "wary"), (name: "dead"),
    ]),
)"#;

const STEPS: &str = r##"(behavior: "BEHAVIOR", tests: [(name: "rings", steps: [
    (send: ["hit(5)", "unused"], states: ["quiet"]),
    (set: ["target = #3"], send: ["hit(5)"], expect: ["say('<a> & \\'b\\'')", "start ring(2)"], check: "hits == 2"),
    (answer: {"ring": "success"}), (at: 1, states: ["pause"]), (at: 2.9, states: ["pause"]), (at: 3, states: ["quiet"]),
    (set: ["hp = 10"], states: ["wary"]), (set: ["hp = 0"], states: ["dead"]), (states: ["dead"]),
])])"##;

#[test]
fn a_machine_does_the_same_after_going_there_and_back() {
    let folder = Folder::with(&[("alarm.ron", ALARM)]);
    let exported =
        folder.etho(&["export", "alarm.ron", "--to", "scxml"]).exits(0).says("polled transitions become eventless");
    assert!(exported.out.contains(r#"<data id="class$" expr="'calm'""#), "{}", exported.out);
    folder.write("back.scxml", &exported.out);
    folder.etho(&["import", "back.scxml", "-o", "."]).exits(0);
    for behavior in ["alarm", "back"] {
        folder.write(&format!("{behavior}.test.ron"), STEPS.replace("BEHAVIOR", &format!("{behavior}.ron")));
    }
    folder.etho(&["test", "."]).exits(0);
}

#[test]
fn only_machines_are_exported() {
    etho(&["export", "behaviors/soldier.ron", "--to", "scxml"]).exits(1).says("root is a `Machine`");
    etho(&["export", "behaviors/boss.ron", "--to", "scxml"]).exits(0).says("SCXML has no trees");
    let folder = Folder::with(&[("bad.ron", r#"(root: Machine(states: [(name: "a", transitions: [(to: "b")])]))"#)]);
    folder.etho(&["export", "bad.ron", "--to", "scxml"]).exits(1).says("bad.ron:1:");
}

#[test]
fn an_existing_file_is_kept_unless_forced() {
    let folder = Folder::with(&[("alarm.ron", ALARM), ("alarm.scxml", "mine")]);
    folder.etho(&["export", "alarm.ron", "--to", "scxml", "-o", "alarm.scxml"]).exits(2);
    assert_eq!(folder.read("alarm.scxml"), "mine");
    folder.etho(&["export", "alarm.ron", "--to", "scxml", "-o", "alarm.scxml", "--force"]).exits(0);
    assert!(folder.read("alarm.scxml").contains("<scxml"));
}

#[test]
fn quotients_and_remainders_keep_their_values() {
    let source = r#"(vars: {"n": "int = -7", "zero": "int", "r": "int", "q": "float = 1"},
        root: Machine(states: [(name: "a", enter: ["r = n % 3", "q = n / zero"])]))"#;
    let folder = Folder::with(&[("sums.ron", source)]);
    super::passes(
        &folder.etho(&["export", "sums.ron", "--to", "scxml"]).exits(0).out,
        r#"(check: "r == 2 && q == 0")"#,
    );
}

/// Exports the source and imports the chart as another tool would read it, without etho's marks on transitions.
#[track_caller]
fn chart_passes(source: &str, steps: &str) {
    let folder = Folder::with(&[("machine.ron", source)]);
    let chart = folder.etho(&["export", "machine.ron", "--to", "scxml"]).exits(0).out;
    super::passes(&chart.replace(r#" etho:polled="true""#, ""), steps);
}

#[test]
fn a_condition_beside_after_can_come_true_later() {
    let source = r#"(inputs: {"ready": "bool"}, events: ["back"], root: Machine(states: [
        (name: "a", transitions: [(to: "b", after: 1, when: "ready")]), (name: "b", transitions: [(to: "a", on: "back")])]))"#;
    let steps = r#"(at: 0), (at: 1.5, states: ["a"]), (at: 2, set: ["ready = true"], states: ["b"]),
        (at: 3, send: ["back"], states: ["a"]), (at: 3.9, states: ["a"]), (at: 4, states: ["b"])"#;
    chart_passes(source, steps);
}

#[test]
fn an_outer_polled_transition_comes_before_an_inner_one() {
    let source = r#"(inputs: {"hp": "int = 100"}, vars: {"fled": "bool"}, root: Machine(states: [
        (name: "alive", transitions: [(to: "dead", when: "hp <= 0")], states: [
            (name: "fight", transitions: [(to: "flee", when: "hp < 20")]), (name: "flee", enter: ["fled = true"])]),
        (name: "dead")]))"#;
    chart_passes(source, r#"(), (set: ["hp = 0"], states: ["dead"], check: "!fled")"#);
    chart_passes(source, r#"(), (set: ["hp = 10"], states: ["flee"])"#);
}

#[test]
fn a_wildcard_does_not_match_the_event_of_a_timer() {
    let source = r#"(events: ["poke"], root: Machine(states: [
        (name: "a", transitions: [(to: "poked", on: "*"), (to: "rested", after: 1)]), (name: "poked"), (name: "rested")]))"#;
    chart_passes(source, r#"(at: 0), (at: 1, states: ["rested"])"#);
    chart_passes(source, r#"(at: 0), (send: ["poke"], states: ["poked"])"#);
}

#[test]
fn an_element_past_the_end_of_a_list_is_zero() {
    let source = r#"(records: ["foe(who: entity, hp: int)"], inputs: {"foes": "list(foe, 4)"}, vars: {"n": "int"},
        root: Machine(states: [(name: "a", enter: ["n = foes[2].hp"])]))"#;
    let chart = Folder::with(&[("first.ron", source)]).etho(&["export", "first.ron", "--to", "scxml"]).exits(0).out;
    assert!(chart.contains("x === undefined ? ({who: null, hp: 0}) : x; })(foes[2]).hp"), "{chart}");
}

#[test]
fn the_fields_of_a_record_key_become_variables() {
    let source = r#"(records: ["noise(power: int)"], vars: {"loud": "noise = noise(2)", "n": "int"},
        root: Machine(states: [(name: "a", enter: ["loud.power += 1", "n = loud.power"])]))"#;
    chart_passes(source, r#"(check: "n == 3")"#);
}

#[test]
fn a_loop_in_a_def_hides_no_name_of_its_argument() {
    let source = r#"(inputs: {"ns": "list(int, 2)", "x": "int"}, vars: {"a": "bool"},
        defs: {"above(least: int)": "any(x in ns, x > least)", "below(most: int)": "any(n in ns, n < most)"},
        root: Machine(states: [(name: "s", enter: ["a = above(x)", "a = all(n in ns, below(n))"])]))"#;
    let chart = Folder::with(&[("m.ron", source)]).etho(&["export", "m.ron", "--to", "scxml"]).exits(0).out;
    assert!(chart.contains("function (x$0) { return x$0 &gt; x; }"), "{chart}");
    assert!(chart.contains("function (n$1) { return n$1 &lt; n; }"), "{chart}");
}
