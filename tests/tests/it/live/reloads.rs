//! What each kind of edit keeps, and what it ends.

use etho_runtime::{Crowd, ErrorKind, Key, Load, Manifest, Pack, Spawn, Type, Value};

use super::{CallLog, SECOND, pack};
use crate::runtime::{crowd_of, pack_bytes};

const NOTHING: [&str; 0] = [];

fn with_root(root: &str) -> String {
    let keys = r#"inputs: {"go": "bool"}, vars: {"x": "bool", "y": "bool"}, events: ["next"]"#;
    format!(r#"({keys}, actions: ["a", "b", "c"], commands: ["hi", "bye"], root: {root})"#)
}

/// One agent after its first think.
fn running(root: &str, succeeding: &'static [&'static str]) -> Crowd {
    let (mut crowd, _) = crowd_of(&with_root(root), 1);
    CallLog::of_tick(&mut crowd, 0, succeeding);
    crowd
}

fn reload(crowd: &mut Crowd, root: &str) -> Vec<String> {
    let mut call_log = CallLog::default();
    crowd.reload(&pack(&with_root(root)), &mut call_log).unwrap();
    call_log.lines
}

fn states(crowd: &Crowd) -> Vec<&str> {
    crowd.active_states(crowd.agents().next().unwrap()).unwrap()
}

#[test]
fn a_running_action_survives_inserting_moving_wrapping_and_unwrapping() {
    let mut crowd = running(r#"Sequence([Do("a"), Do("b"), Do("c")])"#, &["a"]);
    for root in [
        r#"Sequence([Do("c"), Do("a"), Do("b"), Do("c")])"#,
        r#"Sequence([Do("b"), Do("a"), Do("c")])"#,
        r#"Sequence([Guard(when: "!go", run: Do("b")), Do("a"), Do("c")])"#,
        r#"ReactiveSelector([Check("go"), Sequence([Guard(when: "!go", run: Do("b")), Do("a"), Do("c")])])"#,
        r#"Selector([Do("b"), Do("a")])"#,
        r#"Sequence([Do("a"), Do("b"), Do("c")])"#,
    ] {
        assert_eq!(reload(&mut crowd, root), NOTHING, "{root}");
        assert_eq!(CallLog::of_tick(&mut crowd, SECOND, &[]), NOTHING, "{root}");
    }
    assert_eq!(CallLog::of_tick(&mut crowd, SECOND, &["b"]), ["start c"]);
}

#[test]
fn of_like_branches_the_most_similar_is_taken() {
    let mut crowd = running(r#"Selector([Sequence([Check("go"), Do("a")]), Sequence([Wait(5), Do("b")])])"#, &[]);
    let edited = r#"Selector([Sequence([Wait(1), Do("c")]), Sequence([Wait(9), Do("b"), Do("hi")]), Sequence([Check("go"), Do("a")])])"#;
    reload(&mut crowd, edited);
    assert_eq!(CallLog::of_tick(&mut crowd, 4 * SECOND, &[]), NOTHING);
    assert_eq!(CallLog::of_tick(&mut crowd, 5 * SECOND, &[]), ["start b"]);
}

#[test]
fn what_is_gone_is_aborted_by_the_old_code_and_its_agent_wakes() {
    let slow = |root: &str| with_root(root).replacen('(', "(think_every: 60, ", 1);
    let (mut crowd, _) =
        crowd_of(&slow(r#"Scope(enter: ["hi"], exit: ["bye"], run: Parallel([Do("a"), Do("b")]))"#), 1);
    crowd.tick(0, &mut ());
    let mut call_log = CallLog::default();
    let report = crowd.reload(&pack(&slow(r#"Do("c")"#)), &mut call_log).unwrap();
    assert_eq!(call_log.lines, ["abort b", "abort a", "bye"]);
    assert!(!report.kept_everything() && report.to_string().contains("test: aborted the action `a` (1)\n"), "{report}");
    assert_eq!(CallLog::of_tick(&mut crowd, 1, &[]), ["start c"]);
}

#[test]
fn only_one_of_two_running_actions_goes_on_in_a_sequence() {
    let mut crowd = running(r#"Parallel([Do("a"), Do("b")])"#, &[]);
    assert_eq!(reload(&mut crowd, r#"Sequence([Do("a"), Do("b")])"#), ["abort b"]);
}

#[test]
fn an_action_that_no_tick_can_reach_is_aborted() {
    let mut crowd = running(r#"Sequence([Do("a"), Do("b")])"#, &["a"]);
    assert_eq!(reload(&mut crowd, r#"Sequence([Do("a"), Idle, Do("b")])"#), ["abort b"]);
}

#[test]
fn a_cooldown_survives_a_move_and_an_edit() {
    let mut crowd = running(r#"Selector([Cooldown(seconds: 10, run: Do("a")), Succeed])"#, &["a"]);
    reload(&mut crowd, r#"Machine(states: [(name: "s", run: Sequence([Cooldown(seconds: 3, run: Do("a"))]))])"#);
    assert_eq!(CallLog::of_tick(&mut crowd, 9 * SECOND, &[]), NOTHING);
    assert_eq!(CallLog::of_tick(&mut crowd, 10 * SECOND, &[]), ["start a"]);
}

#[test]
fn a_state_is_kept_by_name_while_states_around_it_come_and_go() {
    let inner = r#"(name: "s", run: Do("a"), transitions: [(to: "t", after: 5)]), (name: "t", run: Do("b"))"#;
    let mut crowd = running(&format!(r#"Machine(states: [(name: "old", exit: ["bye"], states: [{inner}])])"#), &[]);
    let regions = format!(r#"(name: "left", states: [{inner}]), (name: "right", run: Do("c"))"#);
    let edited = format!(
        r#"Machine(states: [(name: "first"), (name: "new", parallel: true, enter: ["hi"], states: [{regions}])])"#
    );
    assert_eq!(reload(&mut crowd, &edited), ["bye", "hi"]);
    assert_eq!(states(&crowd), ["s", "right"]);
    assert_eq!(CallLog::of_tick(&mut crowd, SECOND, &[]), ["start c"]);
    assert_eq!(CallLog::of_tick(&mut crowd, 5 * SECOND, &[]), ["abort a", "start b"]);
}

#[test]
fn a_moved_state_takes_its_agents_along_and_a_lost_one_gives_way_to_the_default() {
    let machine = |p: &str, q: &str| {
        format!(
            r#"Machine(states: [(name: "p", exit: ["bye"], states: [{p}]), (name: "q", enter: ["hi"], states: [{q}])])"#
        )
    };
    let mut crowd = running(&machine(r#"(name: "s"), (name: "t")"#, r#"(name: "u")"#), &[]);
    assert_eq!(reload(&mut crowd, &machine(r#"(name: "t")"#, r#"(name: "u"), (name: "s")"#)), ["bye", "hi"]);
    assert_eq!(states(&crowd), ["s"]);
    assert_eq!(reload(&mut crowd, &machine(r#"(name: "t")"#, r#"(name: "u")"#)), NOTHING);
    assert_eq!(states(&crowd), ["u"]);
}

#[test]
fn a_history_remembers_by_name_and_forgets_what_is_gone() {
    let machine = |states: &str| {
        let home = format!(
            r#"(name: "home", states: [{states}, (name: "h", history: Shallow)], transitions: [(to: "away", after: 1)])"#
        );
        format!(r#"Machine(states: [{home}, (name: "away", transitions: [(to: "h", after: 1)])])"#)
    };
    for (edited, back) in [(r#"(name: "t"), (name: "s")"#, "s"), (r#"(name: "u"), (name: "t")"#, "u")] {
        let mut crowd = running(&machine(r#"(name: "s"), (name: "t")"#), &[]);
        crowd.tick(SECOND, &mut ());
        reload(&mut crowd, &machine(edited));
        crowd.tick(2 * SECOND, &mut ());
        assert_eq!(states(&crowd), [back]);
    }
}

#[test]
fn a_plan_goes_on_by_the_names_of_its_steps() {
    let planner = |actions: &str| format!(r#"Planner(goals: [(name: "g", want: "y")], actions: [{actions}])"#);
    let first = r#"(name: "first", effects: ["x = true"], run: Do("a"))"#;
    let last =
        |name: &str, run: &str| format!(r#"(name: "{name}", needs: "x", effects: ["y = true"], run: Do("{run}"))"#);
    let mut crowd = running(&planner(&format!("{first}, {}", last("last", "b"))), &[]);
    let agent = crowd.agents().next().unwrap();
    assert_eq!(
        reload(&mut crowd, &planner(&format!("{}, {}, {first}", last("also", "c"), last("last", "b")))),
        NOTHING
    );
    assert_eq!(crowd.plan_of(agent).unwrap(), ["first", "last"]);
    assert_eq!(reload(&mut crowd, &planner(&format!("{}, {first}", last("also", "c")))), NOTHING);
    assert_eq!(CallLog::of_tick(&mut crowd, 1, &["a"]), NOTHING);
    assert_eq!(CallLog::of_tick(&mut crowd, 2, &[]), ["start c"]);
}

#[test]
fn keys_lists_events_and_shared_values_are_kept_by_name_and_type() {
    let (mut crowd, agents) = crowd_of(
        r#"(params: {"speed": "float = 1"}, vars: {"n": "int", "t": "int", "m": "enum(calm, wary)", "lost": "enum(p, q)"},
            records: ["foe(who: entity, hp: int)"], inputs: {"foes": "list(foe, 3)"}, shared: {"alert": "enum(low, high)"},
            events: ["hit(by: int, hard: bool)", "other"], root: Idle)"#,
        2,
    );
    let names = ["speed", "n", "t", "m", "lost", "alert"];
    let [speed, n, t, m, lost, alert] = names.map(|name| crowd.key::<Value>(name).unwrap());
    let [wary, q, high] = ["wary", "q", "high"].map(|name| Value::Variant(crowd.variant(name)));
    let (test, squad, agent) = (crowd.behavior("test").unwrap(), crowd.new_squad(), agents[0]);
    let fast = crowd.spawn(test, &Spawn::new().params(&[speed.with(5.0.into())])).unwrap();
    crowd.join(agent, squad).unwrap();
    for (key, value) in [(n, 7.into()), (t, 8.into()), (m, wary), (lost, q), (alert, high)] {
        crowd.set(agent, key, value).unwrap();
    }
    let (foes, hit) = (
        crowd.list("foes", &[Type::Entity, Type::Int]).unwrap(),
        crowd.event("hit", &[Type::Int, Type::Bool]).unwrap(),
    );
    let nobody = etho_runtime::Entity::NONE.into();
    crowd.set_list(agent, foes, &[nobody, 1.into(), nobody, 2.into(), nobody, 3.into()]).unwrap();
    crowd.send(agent, hit, &[4.into(), true.into()]).unwrap();

    let edited = r#"(params: {"speed": "float = 2"},
        vars: {"a": "int = 3", "n": "int", "t": "float = 0.5", "m": "enum(wary, angry, calm)", "lost": "enum(p, r) = r"},
        records: ["foe(hp: int, seen: bool)"], inputs: {"foes": "list(foe, 2)"}, shared: {"alert": "enum(high, low) = low"},
        events: ["first", "hit(hard: bool, by: int)"], commands: ["say(by: int)"],
        root: Machine(states: [(name: "s", transitions: [(on: "hit", do: ["say(event.by)"])])]))"#;
    // This crowd has bound the old types of the list and the event, so the edit goes to another by way of a save.
    let save = crowd.save();
    let mut crowd = Crowd::new(&pack(edited));
    let report = crowd.load(&save, &Load::new(), &mut ()).unwrap().report().to_string();
    let [speed, n, t, m, lost, alert] = names.map(|name| crowd.key::<Value>(name).unwrap());
    let [wary, r, high] = ["wary", "r", "high"].map(|name| Value::Variant(crowd.variant(name)));
    let foes = crowd.list("foes", &[Type::Int, Type::Bool]).unwrap();
    crowd.join(agents[1], squad).unwrap();
    let get = |agent, key: Key<Value>| crowd.get(agent, key).unwrap();
    assert_eq!([n, t, m, lost, speed].map(|key| get(agent, key)), [7.into(), 0.5.into(), wary, r, 2.0.into()]);
    assert_eq!([get(fast, speed), get(agent, alert), get(agents[1], alert)], [5.0.into(), high, high]);
    assert_eq!(crowd.get_list(agent, foes).unwrap(), [1.into(), false.into(), 2.into(), false.into()]);
    assert_eq!(CallLog::of_tick(&mut crowd, 0, &[]), ["say Int(4)"]);
    for line in
        ["added the key `a` (3)", "reset the key `t` (3)", "reset the key `lost` (1)", "kept the event `hit` (1)"]
    {
        assert!(report.contains(line), "{report}");
    }
}

#[test]
fn tags_follow_their_actions_to_other_tracks() {
    let mut crowd = running(r#"Parallel([Do("a"), Do("b")])"#, &[]);
    let agent = crowd.agents().next().unwrap();
    (1..).zip(crowd.running_actions(agent).unwrap()).for_each(|(tag, action)| crowd.set_tag(&action, tag).unwrap());
    reload(&mut crowd, r#"Parallel([Do("c"), Do("b"), Do("a")])"#);
    let tags: Vec<_> =
        crowd.running_actions(agent).unwrap().iter().map(|it| (crowd.name_of(it.call()), it.tag())).collect();
    assert_eq!(tags, [("b", 2), ("a", 1)]);
}

#[test]
fn a_new_think_period_takes_hold_at_once_and_deadlines_still_wake() {
    let source = |period: &str| with_root(r#"Sequence([Wait(3), Do("a")])"#).replacen('(', &format!("({period}"), 1);
    let (mut crowd, _) = crowd_of(&source(""), 1);
    crowd.tick(0, &mut ());
    crowd.reload(&pack(&source("think_every: 60, ")), &mut ()).unwrap();
    assert_eq!([1, 3, 4, 5].map(|second| crowd.tick(second * SECOND, &mut ()).thinks), [0, 1, 1, 0]);
    crowd.reload(&pack(&source("think_every: 2, ")), &mut ()).unwrap();
    assert_eq!([6, 7].map(|second| crowd.tick(second * SECOND, &mut ()).thinks), [0, 1]);
}

#[test]
fn a_pack_that_does_not_fit_the_game_changes_nothing() {
    let (mut crowd, _) = crowd_of(r#"(inputs: {"hp": "float"}, actions: ["a"], root: Do("a"))"#, 2);
    crowd.action("a", &[]).unwrap();
    crowd.key::<f32>("hp").unwrap();
    crowd.tick(0, &mut ());
    let (save, mut call_log) = (crowd.save(), CallLog::default());
    let with_jump = pack(r#"(actions: ["jump"], root: Do("jump"))"#);
    for (bad, kind, cause) in [
        (&pack(r#"(actions: ["a(n: int)"], root: Do("a(1)"))"#), ErrorKind::WrongType, "`a(int)`"),
        (&pack(r#"(inputs: {"hp": "int"}, root: Idle)"#), ErrorKind::WrongType, "`hp` is declared as int"),
        (&with_jump, ErrorKind::Unbound, "`jump`"),
        (
            &Pack::load(&pack_bytes(&[("other.ron", "(root: Idle)")])).unwrap(),
            ErrorKind::UnknownName,
            "`test`, which 2 agents run",
        ),
    ] {
        let error = crowd.reload(bad, &mut call_log).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
        assert!(crowd.save() == save && call_log.lines.is_empty());
    }
    crowd.offer(&Manifest::new().action("jump", &[]));
    crowd.reload(&with_jump, &mut call_log).unwrap();
    assert_eq!(call_log.lines, ["abort a", "abort a"]);
}

#[test]
fn a_behavior_without_agents_may_go_and_come_back() {
    let (mut crowd, _) = crowd_of("(root: Idle)", 0);
    let (test, original) = (crowd.behavior("test").unwrap(), crowd.pack().clone());
    crowd.reload(&Pack::load(&pack_bytes(&[("other.ron", "(root: Idle)")])).unwrap(), &mut ()).unwrap();
    assert_eq!(crowd.spawn(test, &Spawn::new()).unwrap_err().kind(), ErrorKind::UnknownName);
    crowd.reload(&original, &mut ()).unwrap();
    crowd.spawn(test, &Spawn::new()).unwrap();
}

#[test]
fn every_block_of_a_large_crowd_is_taken_across() {
    let (mut crowd, agents) = crowd_of(&with_root(r#"If(when: "go", then: Do("a"), else: Do("b"))"#), 2500);
    let go = crowd.key("go").unwrap();
    agents.iter().step_by(3).for_each(|&agent| crowd.set(agent, go, true).unwrap());
    crowd.tick(0, &mut ());
    assert_eq!(reload(&mut crowd, r#"If(when: "go", then: Do("c"), else: Do("b"))"#), ["abort a"; 834]);
    assert_eq!(CallLog::of_tick(&mut crowd, 1, &[]), ["start c"; 834]);
}

#[test]
fn a_resume_keeps_its_place_through_saves_and_edits_outside_it() {
    const PATROL: &str = r#"(
        inputs: {"alarm": "bool"}, actions: ["hide", "first", "second"],
        root: ReactiveSelector([
            Guard(when: "alarm", run: Do("hide")),
            Resume(Machine(states: [(name: "on", run: Sequence([Do("first"), Wait(5), Do("second")]))])),
        ]),
    )"#;
    let outside = PATROL.replace(r#"when: "alarm""#, r#"when: "alarm && true""#);
    let inside = PATROL.replace(r#"Do("second")"#, r#"Do("second"), Idle"#);
    for (edited, on_return) in [(outside, &["abort hide"][..]), (inside, &["abort hide", "start first"])] {
        let (mut crowd, agents) = crowd_of(PATROL, 1);
        let alarm = crowd.key("alarm").unwrap();
        CallLog::of_tick(&mut crowd, 0, &["first"]);
        crowd.set(agents[0], alarm, true).unwrap();
        assert_eq!(CallLog::of_tick(&mut crowd, 2 * SECOND, &[]), ["start hide"]);

        let later = etho_runtime::Load::new().shift_time(100 * SECOND as i64);
        crowd.load(&crowd.save(), &later, &mut ()).unwrap();
        crowd.reload(&pack(&edited), &mut ()).unwrap();
        crowd.set(agents[0], alarm, false).unwrap();
        assert_eq!(CallLog::of_tick(&mut crowd, 110 * SECOND, &[]), on_return);
        assert!(CallLog::of_tick(&mut crowd, 113 * SECOND - 1, &[]).is_empty());
        assert_eq!(CallLog::of_tick(&mut crowd, 113 * SECOND, &[]) == ["start second"], on_return.len() == 1);
    }
}
