//! Values of every type, ids, queries, events and faults.

use std::sync::Mutex;

use bevy_ecs::prelude::*;
use etho_bevy::{runtime::FaultKind, *};

use crate::game::*;

#[test]
fn every_type_goes_in_and_comes_out() {
    type All = (bool, i32, f32, [f32; 3], Option<Entity>, String, Variant, Moment);
    let source = r#"(
        params: {"a": "bool", "b": "int", "c": "float", "d": "vec3", "e": "entity", "f": "text",
            "g": "enum(calm, angry)", "h": "moment", "more": "list(int, 4)"},
        commands: ["echo(a: bool, b: int, c: float, d: vec3, e: entity, f: text, g: enum(calm, angry), h: moment)"],
        root: Do("echo(a, b + len(more), c, d, e, f, g, h)"),
    )"#;
    let mut game = Game::new(&[("guard.ron", source)]);
    game.app.add_command("echo", |a, b, c, d, e, f, g, h| -> All { (a, b, c, d, e, f, g, h) });
    let mut game = game.ready();
    let (d, e, f, g) = ([1.0, 2.0, 3.0], Some(game.spawn(())), String::from("né"), Variant::new("angry"));
    let agent = Agent::new("guard").param("a", true).param("b", -7).param("c", 0.5).param("d", d).param("e", e);
    game.spawn(agent.param("f", f.clone()).param("g", g.clone()).param("h", Moment::at(9)).param("more", vec![4, 5]));
    game.tick();
    let echoes: Vec<_> = game.world().resource_mut::<Messages<Commanded<All>>>().drain().map(|it| it.args).collect();
    assert_eq!(echoes, [(true, -5, 0.5, d, e, f, g, Moment::at(9))]);
}

#[test]
fn keys_are_read_and_written_by_name() {
    let mut game = Game::of(GUARD);
    let (guard, foe) = crate::actions::fight(&mut game);
    let etho = game.etho();
    etho.set(guard, "fights", 40).unwrap();
    assert_eq!((etho.get(guard, "fights"), etho.get(guard, "target")), (Ok(40), Ok(Some(foe))));
    assert_has(etho.get::<bool>(guard, "fights").unwrap_err(), "`fights` is declared as int, not bool");
    assert_has(etho.set(guard, "fights", true).unwrap_err(), "`fights` is declared as int, not bool");
    assert_has(etho.set(foe, "fights", 1).unwrap_err(), "not an agent");
}

#[test]
fn an_id_is_what_behaviors_see_and_must_be_unique() {
    let mut game = Game::of(GUARD);
    let foe = game.spawn(EthoId(0));
    let guard = game.spawn((Agent::new("guard"), EthoId(12), Target(Some(foe))));
    game.tick();
    let agent = game.etho().agent(guard).unwrap();
    assert_eq!(game.etho().crowd().unwrap().entity(agent).unwrap().get(), Some(12));
    for (id, part) in [(0, "already has the id 0"), (u64::MAX, "is not below 2^63")] {
        let other = game.spawn(EthoId(id));
        game.world().despawn(other);
        game.tick();
        assert_has(game.error(EthoErrorKind::Agent), part);
        assert_eq!(game.running(), [(guard, GameAction::Attack(Some(foe)))]);
    }
    game.world().despawn(foe);
    game.tick();
    assert_eq!(game.running(), [(guard, GameAction::Attack(None))]);
}

#[test]
fn a_system_answers_a_query() {
    fn is_weaker(In((me, who)): In<(Entity, Option<Entity>)>, health: Query<&Health>) -> bool {
        who.is_some_and(|who| health.get(who).unwrap().0 < health.get(me).unwrap().0)
    }
    let source = r#"(inputs: {"target": "entity"}, actions: ["dance"], queries: ["weaker(who: entity) -> bool"],
        root: Guard(when: "weaker(target)", run: Do("dance")))"#;
    let mut game = Game::new(&[("guard.ron", source)]);
    game.app.add_query("weaker", is_weaker);
    let mut game = game.ready();
    let foe = game.spawn(Health(50.0));
    let [_, strong] = [40.0, 60.0].map(|health| game.spawn((Agent::new("guard"), Health(health), Target(Some(foe)))));
    assert_eq!(game.tick_all(), [(strong, "dance".into())]);
}

#[test]
fn a_query_that_cannot_be_answered_is_reported_and_gives_zero() {
    #[derive(Resource)]
    struct Motto(&'static str);
    let source = r#"(commands: ["say(words: text)"], queries: ["motto -> text"], root: Do("say(motto())"))"#;
    let mut game = Game::new(&[("guard.ron", source)]);
    game.app.add_query("motto", |_: In<(Entity, ())>, motto: Res<Motto>| String::from(motto.0));
    let mut game = game.ready();
    game.spawn(Agent::new("guard"));
    assert_eq!(game.tick(), ["say "]);
    assert_has(game.error(EthoErrorKind::Agent), "the query `motto` failed");
    game.world().insert_resource(Motto("onward"));
    assert_eq!(game.tick(), ["say "]);
    assert_has(game.error(EthoErrorKind::Agent), "has not met the text \"onward\"");
    game.etho().crowd_mut().unwrap().text("onward");
    assert_eq!(game.tick(), ["say onward"]);
}

#[derive(EntityEvent)]
struct Hit {
    entity: Entity,
    damage: i32,
}

#[derive(EntityEvent)]
struct Curse(Entity);

fn victims() -> Game {
    let source = r#"(max_events: 3, vars: {"pain": "int"}, events: ["hit(damage: int)", "curse"], root: Machine(
        transitions: [(on: "hit", do: ["pain += event.damage"]), (on: "curse", do: ["pain = pain * 10"])],
        states: [(name: "alive")]))"#;
    let files = [("victim.ron", source), ("guard.ron", GUARD)];
    let mut game = Game::with(&files, EthoPlugin::new("victim.ron").with_source("guard.ron"), false);
    game.app.add_agent_event("hit", |hit: &Hit| hit.damage).add_agent_event("curse", |_: &Curse| ());
    game
}

#[test]
fn events_keep_their_order_and_wait_for_a_new_agent() {
    let mut game = victims();
    let entities = [game.spawn(Agent::new("guard")), game.spawn(()), game.spawn(Agent::new("victim"))];
    for entity in entities {
        game.world().trigger(Hit { entity, damage: 1 });
        game.world().trigger(Curse(entity));
        game.world().trigger(Hit { entity, damage: 2 });
    }
    assert_eq!(game.ready().etho().get(entities[2], "pain"), Ok(12));
}

#[test]
fn a_fault_names_its_entity() {
    let mut game = victims().ready();
    let entity = game.spawn(Agent::new("victim"));
    (0..65_537).for_each(|_| game.world().trigger(Hit { entity, damage: 1 }));
    game.tick();
    let [refusal, fault] = &game.errors()[..] else { panic!("the sender and the fault are one error each") };
    assert_has(refusal.to_string(), "the event `hit` was refused");
    assert_eq!(fault.kind(), EthoErrorKind::Fault(FaultKind::TooManyEvents));
    assert_has(fault.to_string(), &format!("entity {entity}: victim.ron:1: in `victim`, the event `hit` was refused"));
    assert_eq!(game.etho().get(entity, "pain"), Ok(65_536));
}

#[test]
fn a_variant_that_the_enum_lacks_is_reported() {
    let mut game = Game::new(&[("guard.ron", r#"(inputs: {"mood": "enum(calm, angry)"}, root: Wait(9))"#)]);
    game.app.add_input("mood", |_: &Health| Variant::new("sleepy"));
    let mut game = game.ready();
    game.spawn((Agent::new("guard"), Health(1.0)));
    game.tick();
    assert_has(game.error(EthoErrorKind::Agent), "mood");
}

#[test]
fn events_do_not_pile_up_for_ever_without_a_pack() {
    let mut game = Game::with(&[], EthoPlugin::default(), false);
    game.app.add_agent_event("curse", |_: &Curse| ());
    let entity = game.spawn(Agent::new("victim"));
    (0..(1 << 20) + 2).for_each(|_| game.world().trigger(Curse(entity)));
    game.tick();
    assert_has(game.error(EthoErrorKind::Agent), "`curse` and later ones are dropped");
}

#[test]
fn an_exit_still_knows_the_ids_of_the_despawned() {
    struct Leave(Option<Entity>, Option<Entity>);
    let source = r#"(inputs: {"target": "entity"}, commands: ["leave(who: entity, foe: entity)"],
        actions: ["attack(who: entity)"], root: Scope(exit: ["leave(self, target)"], run: Do("attack(target)")))"#;
    for is_id_reused in [false, true] {
        let mut game = Game::new(&[("guard.ron", source)]);
        game.app.add_command("leave", Leave);
        let mut game = game.ready();
        let foe = game.spawn(EthoId(1));
        let guard = game.spawn((Agent::new("guard"), EthoId(2), Target(Some(foe))));
        let witness = game.spawn((Agent::new("guard"), Target(Some(guard))));
        game.tick();
        game.world().despawn(foe);
        game.world().despawn(guard);
        let heir = is_id_reused.then(|| game.spawn(EthoId(2)));
        game.tick();
        let mut left = game.world().resource_mut::<Messages<Commanded<Leave>>>();
        assert_eq!(left.drain().map(|it| [it.args.0, it.args.1]).collect::<Vec<_>>(), [[Some(guard), Some(foe)]]);
        assert_eq!((game.running(), game.errors()), (vec![(witness, GameAction::Attack(heir))], vec![]));
    }
}

#[test]
fn every_fault_is_counted_and_written_and_the_first_of_its_kind_is_logged() {
    struct Logger(Mutex<Vec<String>>);
    impl log::Log for Logger {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, record: &log::Record) {
            self.0.lock().unwrap().push(record.args().to_string());
        }

        fn flush(&self) {}
    }
    static LOGGER: Logger = Logger(Mutex::new(Vec::new()));
    log::set_logger(&LOGGER).unwrap();
    log::set_max_level(log::LevelFilter::Warn);

    let source = r#"(vars: {"n": "int"},
        root: Machine(states: [(name: "a", transitions: [(to: "a", immediate: true, when: "n >= 0", do: ["n += 1"])])]))"#;
    let mut game = Game::new(&[("restless.ron", source)]).ready();
    game.spawn(Agent::new("restless"));
    for faults in [2, 1, 1] {
        game.tick();
        assert_eq!((game.etho().last_tick().faults, game.errors().len()), (faults, faults));
    }
    assert_eq!(LOGGER.0.lock().unwrap().iter().filter(|line| line.contains("restless.ron:2: ")).count(), 1);
}

#[test]
fn list_vars_and_the_fields_of_records_are_read_and_written() {
    let mut game = Game::of(
        r#"(records: ["noise(id: int, power: float)"], vars: {"noises": "list(noise, 2)", "loudest": "noise"},
        root: Do("push(noises, loudest)"))"#,
    );
    let guard = game.spawn(Agent::new("guard").param("loudest.id", 7));
    game.tick();
    assert_eq!(game.etho().get_list(guard, "noises"), Ok(vec![(7, 0.0)]));
    game.etho().set(guard, "noises", vec![(1, 0.5), (2, 1.5)]).unwrap();
    game.tick();
    assert_eq!(game.etho().get_list(guard, "noises"), Ok(vec![(2, 1.5), (7, 0.0)]));
}
