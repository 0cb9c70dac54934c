//! What names resolve to.

use std::sync::Arc;

use etho_compiler::ir::{Behavior, ExprKind, Literal, NodeKind, Trigger};
use etho_compiler::testing::{Assigned, Bound};
use etho_compiler::{Session, model};

use crate::render::{errors, render, report, sources};

pub const EVERYTHING: &str = r#"(
    records: ["foe(who: entity, distance: float(0..50))"],
    params: {"route": "list(vec3, 4)", "home": "vec3 = vec3(1, -2, 1 / 2)"},
    inputs: {"foes": "list(foe, 8)"},
    vars: {"mood": "enum(calm, angry) = angry", "n": "int(-5..-1)", "seen": "moment", "picked": "entity"},
    shared: {"alert": "float"},
    tokens: {"melee": 2},
    actions: ["attack(who: entity)", "pick(out who: entity)"],
    queries: ["near(a: vec3) -> bool"],
    events: ["a b!", "hit(by: int)", "hit.fire(heat: float, by: int)", "hitch"],
    curves: {"a": Curve("b"), "b": Points([(0, 0), (1, 1)])},
    trees: {"bump(x: float, state: text)": Guard(when: "in(state)", run: Do("x += 1")), "hit(f: foe)": Do("attack(f.who)")},
    root: Machine(initial: "h", states: [
        (name: "h", history: Deep),
        (name: "p (main)", parallel: true, transitions: [(on: "hit.*", do: ["n = event.by", "raise a b!"]), (on: "done.state")], states: [
            (name: "l", run: Random([(rest: 1, run: Do("bump(n, 'l')")), (run: Do("pick(picked)"))])),
            (name: "r", run: Utility(pick: Weighted(0.8), options: [
                (name: "o", each: "f in foes", consider: [(of: "near(route[n])", curve: Curve("a"))], run: Claim(token: "melee", run: Do("hit(f)"))),
                (name: "q", run: Every(seconds: 1, do: ["mood = since(seen) > 1 ? 'calm' : 'angry'", "broadcast hitch"], run: Quorum(need: 1, of: [
                    Check("best(g in foes, -g.distance).who != none && sum(v in route, v).x > len(foes)"),
                ]))),
            ])),
        ]),
    ]),
)"#;

fn resolve(text: &str) -> Arc<Behavior> {
    let (sources, paths) = sources(text);
    let mut session = Session::new(&sources);
    session.behavior(&paths[0]).unwrap_or_else(|| panic!("{}", render(&session.finish())))
}

fn defaults(behavior: &Behavior) -> Vec<Literal> {
    behavior.keys.iter().filter_map(|key| key.default.clone()).collect()
}

#[test]
fn every_construct_compiles_with_ids_in_walking_order() {
    assert_eq!(errors(&report(EVERYTHING)), [""; 0], "{}", render(&report(EVERYTHING)));
    let behavior = resolve(EVERYTHING);
    let nodes = behavior.nodes();
    assert!(nodes.iter().map(|node| node.id).eq(0..13));
    use Literal::*;
    assert_eq!(defaults(&behavior), [Float(0.0), Vec3([1.0, -2.0, 0.5]), Variant(1), Int(-1), Entity(None), Never]);
}

#[test]
fn patterns_match_whole_words_and_a_history_falls_back_on_the_first_child() {
    let behavior = resolve(EVERYTHING);
    let NodeKind::Machine(machine) = &behavior.root.as_ref().unwrap().kind else { panic!() };
    assert_eq!([&machine.states[0].initial, &machine.states[1].initial], [&[1], &[2]]);
    let matched = machine.states[2].transitions.iter().map(|transition| match &transition.trigger {
        Trigger::Event { events, done, .. } => (events.clone(), done.clone()),
        _ => panic!(),
    });
    assert_eq!(matched.collect::<Vec<_>>(), [(vec![1, 2], vec![]), (vec![], vec![2])]);
}

#[test]
fn own_names_hide_built_ins_and_a_tree_does_not_see_its_callers_parameters() {
    let behavior = resolve(
        r#"(vars: {"dt": "bool", "send": "int", "x": "bool"}, queries: ["min(a: int) -> bool"],
        trees: {"outer(x: bool)": Sequence([Check("x"), Do("inner")]), "inner": Check("x")},
        root: Sequence([Do("send = 1"), Check("dt"), Check("min(1)"), Do("outer(true)")]))"#,
    );
    let checks = behavior.nodes().into_iter().filter_map(|node| {
        let NodeKind::Check(check) = &node.kind else { return None };
        Some(&*check.kind)
    });
    use ExprKind::*;
    assert!(matches!(checks.collect::<Vec<_>>()[..], [Key(0), Query(0, _), Literal(_), Key(2)]));
}

#[test]
fn an_archetype_is_inherited_and_replaced_in_parts() {
    let behavior = resolve(
        r#"// file: troll.ron
(extends: "monster.ron", use: ["./lib.ron"], vars: {"a": "int = 7", "b": "int(0..20)", "c": "int = 50"}, trees: {"fight": Fail})
// file: monster.ron
(name: "m", use: ["lib.ron"], think_every: 2, root: Do("fight"),
 vars: {"a": "int(0..9) = 1", "b": "int(0..9) = 2", "c": "int(0..9)"})
// file: lib.ron
(think_every: 5, trees: {"fight": Idle})"#,
    );
    assert_eq!((&*behavior.name, behavior.think_every), ("troll", 2.0));
    assert_eq!(defaults(&behavior), [7, 2, 50].map(Literal::Int));
    assert!(behavior.keys.iter().map(|key| key.range).eq([Some((0.0, 9.0)), Some((0.0, 20.0)), None]));
    assert!(matches!(behavior.root.as_ref().unwrap().children()[0].kind, NodeKind::Fail));
    let only_used = "// file: a.ron\n(use: [\"b.ron\"], trees: {\"t\": Fail})\n// file: b.ron\n(trees: {\"t\": Idle})";
    assert_eq!(errors(&report(only_used)), ["duplicate-name"]);
}

#[test]
fn a_library_may_leave_its_surroundings_to_its_users() {
    let library =
        r#"(trees: {"t(x: int, s: text)": Guard(when: "in('a') && got(s) && start(x) > 0", run: Do("x = 1"))})"#;
    assert_eq!(errors(&report(library)), [""; 0]);
}

#[test]
fn only_events_that_are_broadcast_must_agree_in_a_pack() {
    let with = |verb: &str| {
        let first = format!("// file: a.ron\n(events: [\"e(x: int)\"], root: Do(\"{verb} e(1)\"))");
        errors(&report(&format!("{first}\n// file: b.ron\n(events: [\"e\"], root: Check(\"got('e')\"))")))
    };
    assert_eq!((with("send"), with("broadcast")), (vec![], vec!["squad-clash"]));
}

#[test]
fn a_step_goes_to_the_agents_that_declare_what_it_names() {
    let (sources, _) = sources(&format!(
        r#"// file: a.test.ron
(behavior: "a.ron", tests: [(name: "t", agents: [(name: "a"), (name: "b", behavior: "b.ron")],
 steps: [(set: ["foes = [foe(#2, 3)]"], send: ["a b!"], answer: {{"near": "any(v in route, v == a)"}})])])
// file: b.ron
(root: Idle)
// file: a.ron
{EVERYTHING}"#
    ));
    let file = Session::new(&sources).tests("a.test.ron").unwrap();
    let [first, second] = &file.tests[0].steps[0].parts[..] else { panic!() };
    assert!(matches!(&first.set[0].value, Assigned::List(elements) if elements[0].len() == 2));
    assert_eq!(first.query_answers[0].1.locals, [Bound::Argument(0), Bound::Element(6)]);
    assert!(second.set.is_empty() && second.send.is_empty() && second.query_answers.is_empty());
}

#[test]
fn any_derived_type_is_read_with_its_places() {
    let text = r#"(name: "a", params: ["x", "y"])"#;
    let (sources, paths) = sources(text);
    let parsed = Session::new(&sources).read::<model::Agent>(&paths[0]).unwrap();
    let span = parsed.span(&["params", "1"]);
    assert_eq!((&*parsed.model.name, &text[span.start as usize..span.end as usize]), ("a", "y"));
}

#[test]
fn bound_names_are_read_only_and_end_with_their_node() {
    let error = |root: &str| {
        let frame = r#"(inputs: {"xs": "list(int, 1024)"}, tokens: {"bed": 1}, actions: ["go(to: int)"], root: @)"#;
        errors(&report(&frame.replace('@', root))).join(" ")
    };
    for (root, expected) in [
        (r#"Let(bind: ["a = random_int(1, 6)", "b = a + 1"], run: Do("go(b)"))"#, ""),
        (r#"Let(bind: ["a = b", "b = 1"], run: Do("go(a)"))"#, "unknown-name"),
        (r#"Let(bind: ["a = 1", "a = 2"], run: Idle)"#, "duplicate-name"),
        (r#"Let(bind: ["a == 1"], run: Do("go(a)"))"#, "expression-syntax"),
        (r#"Let(bind: ["a = xs"], run: Idle)"#, "type-mismatch"),
        (r#"Let(bind: ["a = 1"], run: Do("a = 2"))"#, "read-only"),
        (r#"Sequence([Pick(each: "x in xs", run: Succeed), Do("go(x)")])"#, "unknown-name"),
        (r#"ForEach(each: "x in xs", run: Do("go(y)"))"#, "unknown-name"),
        (r#"ForEach(each: "x in xs", run: ForEach(each: "y in xs", run: Idle))"#, "too-many-nodes"),
        (r#"Utility(options: [(name: "a", keep: true, run: Idle)])"#, "misplaced"),
        (r#"Utility(options: [(name: "a", rank: 1.5, run: Idle)])"#, "bad-number"),
        (r#"Do("go(claimed('bed', chance(0.5) ? self : none) ? 1 : 0)")"#, "random-not-allowed"),
    ] {
        assert_eq!(error(root), expected, "{root}");
    }
}
