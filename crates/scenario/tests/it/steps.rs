//! Each field of a step, met and not met.

use crate::{fails, passes};

const HUNTER: &str = r#"(
    inputs: {"prey": "entity"}, vars: {"seen": "int"},
    actions: ["chase(who: entity)"], commands: ["say(what: text)"],
    root: Guard(when: "prey != none", run: Sequence([Do("seen += 1"), Do("say('go')"), Do("chase(prey)")])),
)"#;

#[test]
fn calls_must_agree_in_number_order_and_arguments() {
    let step = |expect: &str| format!(r#"steps: [(set: ["prey = #7"], expect: [{expect}])]"#);
    passes(HUNTER, &step(r#""say", "start chase""#));
    passes(HUNTER, &step(r#""say('go')", "start chase(#7)""#));
    let wrong = [
        "",
        r#""say""#,
        r#""start chase", "say""#,
        r#""say", "start chase", "say""#,
        r#""say", "abort chase""#,
        r#""say('stop')", "start chase""#,
        r#""say", "start chase(#8)""#,
    ];
    wrong.iter().for_each(|expect| fails(HUNTER, &step(expect), "happened: say('go'), start chase(#7)"));
}

#[test]
fn an_abort_has_the_arguments_of_the_last_update() {
    let steps =
        r#"steps: [(set: ["prey = #7"]), (set: ["prey = #8"]), (set: ["prey = none"], expect: ["abort chase(WHO)"])]"#;
    passes(HUNTER, &steps.replace("WHO", "#8"));
    fails(HUNTER, &steps.replace("WHO", "#7"), "failed at step 3 (0.2 s)");
}

#[test]
fn checks_and_results_are_compared() {
    passes(HUNTER, r#"steps: [(result: Failure), (set: ["prey = #7"], check: "seen == 1", result: Running)]"#);
    passes(
        HUNTER,
        r#"steps: [(set: ["prey = #7"]), (answer: {"chase": "success"}, result: Success), (result: Success)]"#,
    );
    fails(HUNTER, r#"steps: [(result: Success)]"#, "expected: Success\nhappened: Failure");
    fails(HUNTER, r#"steps: [(check: "seen == 1 || prey == self")]"#, "false, with prey = none, seen = 0");
}

#[test]
fn states_are_exact_but_in_any_order() {
    let both = r#"(root: Machine(states: [(name: "p", parallel: true, states: [(name: "a"), (name: "b")])]))"#;
    passes(both, r#"steps: [(states: ["b", "a"])]"#);
    for states in [r#""a""#, r#""a", "b", "p""#, ""] {
        fails(both, &format!("steps: [(states: [{states}])]"), "happened: a, b");
    }
}

#[test]
fn a_plan_is_the_whole_of_the_last_one_adopted() {
    let planner = r#"(vars: {"n": "int"}, root: Planner(goals: [(name: "g", want: "n == 2")], actions: [(name: "up", effects: ["n += 1"])]))"#;
    passes(planner, r#"steps: [(plan: ["up", "up"]), (plan: ["up", "up"], result: Success), (plan: ["up", "up"])]"#);
    fails(planner, r#"steps: [(), (plan: ["up"])]"#, "happened: up, up");
    fails("(root: Idle)", r#"steps: [(plan: ["up"])]"#, "no plan has been adopted");
}

#[test]
fn a_fault_must_be_expected_and_must_then_happen() {
    let small = r#"(max_events: 1, events: ["ping"], inputs: {"xs": "list(int, 1)"}, root: Idle)"#;
    passes(
        small,
        r#"steps: [(send: ["ping", "ping"]), (set: ["xs = [4, 5]"], fault: true, check: "len(xs) == 1"), ()]"#,
    );
    fails(small, r#"steps: [(set: ["xs = [4, 5]"])]"#, "more elements than it holds");
    fails(small, r#"steps: [(send: ["ping"], fault: true)]"#, "there was no fault");
}

#[test]
fn the_clock_advances_by_think_every_and_stays_exact() {
    let clock = r#"(RATE vars: {"start": "moment"}, root: Sequence([Do("start = now"), Idle]))"#;
    let steps = |seconds: f32| format!(r#"steps: [(at: 2592000), (), (), (), (check: "since(start) == {seconds}")]"#);
    passes(&clock.replace("RATE", ""), &steps(0.4));
    passes(&clock.replace("RATE", "think_every: 0.3,"), &steps(1.2));
}

#[test]
fn a_new_answer_wakes_nobody() {
    let slow = r#"(think_every: 1, actions: ["work"], root: Do("work"))"#;
    passes(slow, r#"steps: [(), (at: 0.5, answer: {"work": "failure"}, result: Running), (at: 1, result: Failure)]"#);
}

#[test]
fn queries_answer_from_their_arguments_and_the_keys() {
    let asker = r#"(
        inputs: {"limit": "int"}, vars: {"mood": "enum(calm, cross)"}, commands: ["say(what: text)"],
        queries: ["word(n: int) -> text", "feeling -> enum(calm, cross)", "echo -> bool"],
        root: Sequence([Do("say(word(1))"), Do("say(word(5))"), Do("mood = feeling"), Check("!echo")]),
    )"#;
    passes(
        asker,
        r#"steps: [
        (expect: ["say('')", "say('')"], check: "mood == 'calm'"),
        (set: ["limit = 3"], answer: {"word": "n < limit ? 'few' : 'many'", "feeling": "'cross'", "echo": "echo"},
         expect: ["say('few')", "say('many')"], check: "mood == 'cross' && word(0) == 'few'", result: Success),
    ]"#,
    );
}

#[test]
fn params_are_given_at_spawn_and_writes_are_not_clamped() {
    let keys = r#"(params: {"a": "int = 2", "route": "list(vec3, 2)"}, inputs: {"hp": "float(0..100)"}, root: Idle)"#;
    passes(
        keys,
        r#"params: ["a *= 3", "route = [vec3(a, 0, 0)]"],
        steps: [(set: ["hp = 90", "hp += 30"], check: "a == 6 && route[0].x == 6 && hp == 120")]"#,
    );
}

#[test]
fn the_seed_decides_the_stream() {
    let dice = r#"(vars: {"x": "int"}, root: Do("x = random_int(0, 999)"))"#;
    // The first number of splitmix64 from 0 is 0xe220a8397b1dcdaf.
    passes(dice, r#"steps: [(check: "x == 883")]"#);
    fails(dice, r#"seed: 1, steps: [(check: "x == 883")]"#, "the check does not hold");
    passes(
        dice,
        r#"agents: [(name: "a"), (name: "b")], steps: [(of: {"a": (check: "x == 883"), "b": (check: "x != 883")})]"#,
    );
}

#[test]
fn several_agents_share_a_squad_and_are_judged_apart() {
    let member = r#"(inputs: {"xs": "list(int, 1)"}, shared: {"n": "int"}, actions: ["work(me: entity)"], root: Do("work(self)"))"#;
    let test = |steps: &str| format!(r#"agents: [(name: "a"), (name: "b")], steps: [{steps}]"#);
    passes(
        member,
        &test(
            r#"(set: ["n += 1"], check: "n == 1", expect: ["start work(self)"]),
        (of: {"b": (set: ["n = 5"]), "a": (check: "n == 5")}),
        (despawn: ["b"], of: {"b": (expect: ["abort work(#2)"]), "a": (expect: [])})"#,
        ),
    );
    fails(member, &test(r#"(of: {"b": (expect: ["start work(#1)"])})"#), "for `b`, the calls differ");
    passes(member, &test(r#"(of: {"b": (set: ["xs = [4, 5]"], fault: true)})"#));
    passes(member, &test(r#"(fault: true, of: {"b": (set: ["xs = [4, 5]"])})"#));
    fails(member, &test(r#"(set: ["xs = [4, 5]"], of: {"b": (fault: true)})"#), "for `a`, there was a fault");
}
