//! Plans with more steps than an agent's columns hold.

use etho_runtime::{Crowd, Planning, Spawn, Status};

use super::{Stage, pack};

/// Its plan is 60 `a`s, `b`, and 189 `c`s.
const CHORES: &str = r#"(
    inputs: {"times": "int = 189"}, vars: {"a": "int", "b": "bool", "c": "int"},
    root: Planner(goals: [(name: "all", want: "a >= 60 && b && c >= times")], actions: [
        (name: "a", effects: ["a += 1"]), (name: "b", effects: ["b = true"]), (name: "c", effects: ["c += 1"])]),
)"#;

fn left(stage: &Stage) -> String {
    stage.crowd.plan_of(stage.agent).unwrap().concat()
}

fn begun() -> Stage {
    let mut stage = Stage::new(CHORES, Planning::immediate());
    (0..10).for_each(|_| drop(stage.tick()));
    assert_eq!(left(&stage), "a".repeat(50) + "b" + &"c".repeat(189));
    stage
}

#[test]
fn a_plan_of_250_steps_is_carried_out_without_another_search() {
    let mut stage = begun();
    (0..240).for_each(|_| assert_eq!(stage.tick(), ""));
    assert_eq!((stage.result(), &*left(&stage)), (Status::Success, ""));
}

#[test]
fn its_last_steps_are_hashed_saved_and_snapshotted() {
    let mut stage = begun();
    let (plan, hash, save) = (left(&stage), stage.crowd.state_hash(), stage.crowd.save());
    let snapshot = stage.crowd.snapshot();
    (0..100).for_each(|_| drop(stage.tick()));
    stage.crowd.restore(&snapshot).unwrap();
    assert_eq!((left(&stage), stage.crowd.state_hash()), (plan.clone(), hash));
    stage.crowd = Crowd::new(&pack(CHORES));
    stage.crowd.load(&save, &Default::default(), &mut ()).unwrap();
    assert_eq!((left(&stage), stage.crowd.state_hash()), (plan, hash));

    let hash_with = |times: i32| {
        let mut stage = Stage::new(CHORES, Planning::immediate());
        stage.set("times", times);
        stage.tick();
        stage.set("times", 0);
        stage.crowd.state_hash()
    };
    assert_ne!(hash_with(100), hash_with(101));
}

#[test]
fn a_reload_keeps_it_by_name_up_to_the_first_step_that_is_gone() {
    let mut stage = begun();
    let plan = left(&stage);
    let renumbered = CHORES.replace("actions: [", r#"actions: [(name: "A", effects: ["a += 0"]),"#);
    stage.crowd.reload(&pack(&renumbered), &mut ()).unwrap();
    assert_eq!(left(&stage), plan);
    stage.crowd.reload(&pack(&CHORES.replace(r#"name: "c""#, r#"name: "d""#)), &mut ()).unwrap();
    assert_eq!(left(&stage), plan[..51]);
}

#[test]
fn an_agent_pays_for_no_length_that_it_does_not_use() {
    let bytes = |settings: &str| {
        let mut stage = Stage::new(&CHORES.replace("goals:", &format!("{settings} goals:")), Planning::immediate());
        (0..63).for_each(|_| drop(stage.crowd.spawn(stage.behavior, &Spawn::new())));
        stage.crowd.bytes_per_agent(stage.behavior)
    };
    assert_eq!([bytes(""), bytes("max_steps: 65536,")], [bytes("max_steps: 32,"); 2]);
}
