//! Lists and records as vars, enums, defs and `held`, as a designer's tests see them.

use crate::passes;

const DECLARATIONS: &str = r#"
    enums: {"need": ["food", "rest", "fun"]},
    records: ["noise(at: vec3, power: float(0..9), heard: moment, near: bool)"],
    params: {"priority": "list(int, 3) = [2, 3, 1]", "words": "list(text, 2) = ['hi', 'bye']"},
    inputs: {"echo": "noise = noise(vec3(1, 2, 3), 4, never, true)", "want": "need = rest"},
    vars: {"noises": "list(noise, 2)", "loudest": "noise", "ns": "list(int(0..9), 4) = [1, 2, 1, 3]", "p": "vec3"},
    defs: {"loud(n: noise)": "n.power > 3", "worst": "best(n in noises, n.power)"},
    trees: {"halve(n: noise)": Do("n.power *= 0.5")},
"#;

/// Runs the statements once, in order.
#[track_caller]
fn after(statements: &[&str], check: &str) {
    let nodes: Vec<_> = statements.iter().map(|statement| format!(r#"Do("{statement}")"#)).collect();
    passes(
        &format!("({DECLARATIONS} root: Sequence([{}]))", nodes.join(", ")),
        &format!(r#"steps: [(check: "{check}")]"#),
    );
}

#[test]
fn defaults_and_enum_indices() {
    after(&[], "priority[want] == 3 && priority['fun'] == 1 && words[1] == 'bye' && echo.at.y == 2 && echo.near");
    after(&["ns[want] = priority['fun'] + 6", "p.x = 'bye' in words ? 1 : 0"], "ns[1] == 7 && p.x == 1");
}

#[test]
fn a_full_list_drops_its_first_element_and_pushes_are_clamped() {
    let pushes = ["push(noises, echo)", "push(noises, noise(p, 50, now, false))", "push(noises, noises[0])"];
    after(&pushes, "len(noises) == 2 && noises[0].power == 9 && noises[1] == echo && loud(worst) && p in noises");
}

#[test]
fn remove_sees_the_list_as_it_was() {
    after(&["remove(n in ns, count(m in ns, m == n) > 1)"], "len(ns) == 2 && ns[0] == 2 && ns[1] == 3 && ns[2] == 0");
    after(&["remove(n in ns, n == 1)"], "len(ns) == 2 && ns[0] == 2 && ns[1] == 3 && ns[3] == 0");
    after(&["clear(ns)"], "len(ns) == 0 && ns[0] == 0 && highest(n in ns, n + 5) == 0");
}

#[test]
fn elements_fields_and_records_are_assigned() {
    after(&["ns[4] = 5", "ns[-1] = 5", "ns[ns[0]] += 20"], "len(ns) == 4 && sum(n in ns, n) == 14");
    after(&["noises[0].power = 5"], "len(noises) == 0 && noises[0].power == 0");
    after(
        &["loudest = echo", "loudest.at.z -= 1", "halve(loudest)"],
        "loudest == noise(vec3(1, 2, 2), 2, echo.heard, true)",
    );
    after(
        &["push(noises, echo)", "halve(noises[0])", "noises[0].at.y = 7"],
        "worst.power == 2 && worst.at == vec3(1, 7, 3)",
    );
}

#[test]
fn a_test_sets_records_elements_and_fields() {
    let set = r#""loudest = echo", "loudest.power += 1", "noises = [noise(p, 1, now, true)]", "noises[0].at.x = 2", "ns[9] = 1",
        "echo = noise(p, echo.at.x, now, false)""#;
    let check = "loudest.power == 5 && noises[0].at.x == 2 && len(ns) == 4 && echo.power == 1";
    passes(&format!("({DECLARATIONS} root: Idle)"), &format!(r#"steps: [(set: [{set}], check: "{check}")]"#));
}

#[test]
fn an_element_whose_where_stops_holding_has_left() {
    let behavior = r#"(records: ["foe(who: entity, hp: int)"], inputs: {"foes": "list(foe, 4)"}, actions: ["hit(who: entity)"],
        root: Utility(margin: 9, options: [(name: "fight", each: "f in foes where f.hp > 0", run: Do("hit(f.who)"))]))"#;
    let steps = r#"(set: ["foes = [foe(#1, 0), foe(#2, 3), foe(#3, 3)]"], expect: ["start hit(#2)"]),
        (set: ["foes[1].hp = 0"], expect: ["abort hit", "start hit(#3)"])"#;
    passes(behavior, &format!("steps: [{steps}]"));
}

#[test]
fn held_is_sampled_where_no_tick_gets() {
    let behavior = r#"(inputs: {"sees": "bool", "asks": "bool"}, vars: {"seconds": "float"},
        root: Guard(when: "asks", run: Do("seconds = held(sees)")))"#;
    let steps = r#"(at: 0, set: ["sees = true"]), (at: 4, set: ["asks = true"], check: "seconds == 4"),
        (at: 5, set: ["sees = false"], check: "seconds == 0"), (at: 6, set: ["sees = true"]), (at: 8, check: "seconds == 2")"#;
    passes(behavior, &format!("steps: [{steps}]"));
}

#[test]
fn a_listener_forgets_the_oldest_and_then_the_stale() {
    let behavior = r#"(
        records: ["noise(source: entity, power: float, heard: moment)"], vars: {"noises": "list(noise, 2)"},
        defs: {"stale(n: noise)": "since(n.heard) > 10"}, events: ["sound(source: entity, power: float)"],
        actions: ["look(at: entity)", "patrol"],
        root: Machine(states: [(
            name: "awake",
            transitions: [(on: "sound", do: ["push(noises, noise(event.source, event.power, now))"])],
            run: Every(seconds: 0, do: ["remove(n in noises, stale(n))"], run: ReactiveSelector([
                Guard(when: "len(noises) > 0", run: Do("look(best(n in noises, n.power).source)")),
                Do("patrol"),
            ])),
        )]))"#;
    let steps = r#"(at: 0, expect: ["start patrol"]),
        (at: 1, send: ["sound(#5, 9)", "sound(#6, 2)", "sound(#7, 1)"], expect: ["abort patrol", "start look(#6)"], check: "!(#5 in noises)"),
        (for: 20, until: "len(noises) == 0", expect: ["abort look", "start patrol"])"#;
    passes(behavior, &format!("steps: [{steps}]"));
}

#[test]
fn own_names_hide_the_new_words_and_not_the_old() {
    let behavior = r#"(
        records: ["distance(to: int)"], inputs: {"where": "list(int, 2)", "in": "bool", "v": "vec3"},
        queries: ["held(x: bool) -> bool", "sin(x: int) -> int", "highest(a: bool, b: int) -> bool"],
        commands: ["push(x: float)", "clear"], actions: ["remove(x: bool)"],
        root: Sequence([
            Check("held(in) && sin(1) == 4 && highest(1 in where, 2) && !any(in in where where in > 0, true)"),
            Do("push(distance(v, v))"), Do("clear"), Do("remove(in)"),
        ]))"#;
    let answers = r#"answer: {"held": "true", "sin": "4", "highest": "true"}"#;
    passes(behavior, &format!(r#"steps: [({answers}, expect: ["push(0)", "clear", "start remove(false)"])]"#));
}

#[test]
fn best_finds_the_latest_moment() {
    let pushes = ["push(noises, echo)", "push(noises, noise(p, 7, now, false))"];
    after(&[pushes[0], pushes[1], "loudest = best(n in noises, n.heard)"], "loudest.power == 7");
    after(&[pushes[1], pushes[0], "loudest = best(n in noises, n.heard)"], "loudest.power == 7");
    after(
        &[pushes[0], "loudest = best(n in noises, n.heard)"],
        "loudest == echo && best(n in noises, n.heard) == echo",
    );
}

#[test]
fn a_where_is_condition_enough_for_count_and_any() {
    let statements = ["p.x = count(n in ns where n < 3)", "p.y = any(n in ns where n > 3) ? 1 : 2"];
    after(&statements, "p.x == 3 && p.y == 2 && any(n in ns where n == 3)");
}
