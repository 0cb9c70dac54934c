//! Names, types, and the ways to write keys.

use etho_runtime::{Entity, ErrorKind, Game, Key, Senses, Spawn, Type, Value, Variant};

use super::{Log, crowd_of};

const SOURCE: &str = r#"(
    records: ["foe(who: entity, seen: bool)"],
    params: {"speed": "float = 2"},
    inputs: {
        "hp": "float(0..100)", "ready": "bool", "at": "vec3", "enemy": "entity", "mood": "enum(calm, angry)",
        "foes": "list(foe, 2)",
    },
    actions: ["attack(who: entity)", "unused"],
    queries: ["near(point: vec3) -> bool"],
    root: Guard(when: "near(at)", run: Do("attack(enemy)")),
)"#;

#[test]
fn a_missing_or_mistyped_name_is_an_error_when_binding() {
    let (mut crowd, _) = crowd_of(SOURCE, 0);
    let messages = [
        crowd.action("atack", &[]).unwrap_err(),
        crowd.action("attack", &[Type::Float]).unwrap_err(),
        crowd.query("near", &[Type::Vec3], Type::Int).unwrap_err(),
        crowd.key::<i32>("hp").unwrap_err(),
        crowd.list("foes", &[Type::Entity]).unwrap_err(),
    ];
    assert_eq!(
        messages.map(|error| error.to_string()),
        [
            "the pack has no action named `atack`; it has attack, unused",
            "`test` declares the action as `attack(entity)`, and the game has `attack(float)`",
            "`test` declares the query as `near(vec3) -> bool`, and the game has `near(vec3) -> int`",
            "the key `hp` is declared as float, not int",
            "the key `foes` is declared as a list of (entity, bool), not a list of (entity)",
        ]
    );
}

#[test]
fn what_the_pack_calls_must_be_bound() {
    let (mut crowd, _) = crowd_of(SOURCE, 0);
    crowd.action("attack", &[Type::Entity]).unwrap();
    assert_eq!(crowd.check_bindings().unwrap_err().to_string(), "the game has not bound the query `near` of `test`");
    crowd.query("near", &[Type::Vec3], Type::Bool).unwrap();
    assert_eq!(crowd.check_bindings(), Ok(()));
}

#[test]
fn a_refused_spawn_leaves_no_agent_and_a_param_is_fixed_afterwards() {
    let (mut crowd, _) = crowd_of(SOURCE, 0);
    let (test, speed) = (crowd.behavior("test").unwrap(), crowd.key::<Value>("speed").unwrap());
    let refused = crowd.spawn(test, &Spawn::new().params(&[speed.with(Value::Bool(true))]));
    assert_eq!((refused.unwrap_err().kind(), crowd.len()), (ErrorKind::WrongType, 0));
    let agent = crowd.spawn(test, &Spawn::new().params(&[speed.with(Value::Int(5))])).unwrap();
    assert_eq!(crowd.get(agent, speed), Ok(Value::Float(5.0)));
    assert_eq!(crowd.set(agent, speed, Value::Int(1)).unwrap_err().kind(), ErrorKind::ReadOnly);
}

#[test]
fn a_column_is_written_from_any_index_and_nowhere_else() {
    fn check<T: etho_runtime::Data + PartialEq + std::fmt::Debug>(name: &str, value: impl Fn(usize, Variant) -> T) {
        for (first, count) in [(0, 2200), (3, 40), (61, 70), (64, 128), (1000, 1100), (2190, 500)] {
            let (mut crowd, agents) = crowd_of(SOURCE, 2200);
            let (key, angry) = (crowd.key::<T>(name).unwrap(), crowd.variant("angry"));
            let before = crowd.get(agents[0], key).unwrap();
            let values: Vec<T> = (first..first + count).map(|index| value(index, angry)).collect();
            crowd.set_column(agents[0].behavior(), key, first, &values).unwrap();
            for agent in agents {
                let written = agent.index().checked_sub(first).and_then(|offset| values.get(offset));
                assert_eq!(crowd.get(agent, key).unwrap(), *written.unwrap_or(&before), "{name} of {agent:?}");
            }
        }
    }
    check("hp", |index, _| index as f32);
    check("ready", |index, _| index % 3 != 1);
    check("at", |index, _| [index as f32, 1.0, -(index as f32)]);
    check("enemy", |index, _| Entity::new((index as u64) << 30));
    check("mood", |_, angry| angry);
}

#[test]
fn senses_write_the_inputs_of_those_about_to_think() {
    struct Eyes(Key<f32>, Vec<f32>);
    impl Game for Eyes {
        fn sense(&mut self, senses: &mut Senses) {
            senses.set_column(self.0, &self.1).unwrap();
        }
    }
    let (mut crowd, agents) = crowd_of(SOURCE, 1500);
    agents[64..192].iter().for_each(|&agent| crowd.sleep(agent).unwrap());
    let hp = crowd.key("hp").unwrap();
    crowd.tick(0, &mut Eyes(hp, (0..1400).map(|index| index as f32).collect()));
    for agent in agents {
        let is_written = !(64..192).contains(&agent.index()) && agent.index() < 1400;
        assert_eq!(crowd.get(agent, hp), Ok(if is_written { agent.index() as f32 } else { 0.0 }));
    }
}

#[test]
fn a_list_that_is_too_long_is_cut_with_a_fault_at_its_line() {
    let (mut crowd, agents) = crowd_of(SOURCE, 2);
    let foes = crowd.list("foes", &[Type::Entity, Type::Bool]).unwrap();
    let values: Vec<Value> = (0..3).flat_map(|foe| [Entity::new(foe).into(), true.into()]).collect();
    crowd.set_list(agents[1], foes, &values).unwrap();
    assert_eq!(crowd.get_list(agents[1], foes).unwrap(), values[..4]);
    let fault =
        "test.ron:6: agent 1 of `test` (#1): a list was given more elements than it holds, and the rest were dropped";
    assert_eq!(Log::of_tick(&mut crowd, 0), [fault]);
    assert_eq!(crowd.set_list(agents[0], foes, &values[..3]).unwrap_err().kind(), ErrorKind::WrongType);
}
