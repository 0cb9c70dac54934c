//! Saves and snapshots: handles, entities, times and refusals.

use etho_format::container::seal;
use etho_runtime::{Crowd, Entity, ErrorKind, Load, Pack, Snapshot, Spawn, Type};

use super::{CallLog, SECOND, pack};
use crate::runtime::{crowd_of, pack_bytes};

const HUNTER: &str = r#"(
    inputs: {"prey": "entity"}, events: ["seen(who: entity)"], actions: ["hunt(who: entity)"], commands: ["bye", "meet(a: entity, b: entity)"],
    root: Machine(states: [
        (name: "hunting", run: Do("hunt(prey)"), exit: ["bye"],
         transitions: [(on: "seen", do: ["meet(self, event.who)"]), (to: "home", after: 10)]),
        (name: "home"),
    ]),
)"#;

#[test]
fn a_load_remaps_entities_shifts_time_and_tells_what_runs() {
    let (mut crowd, agents) = crowd_of(HUNTER, 2);
    let (prey, seen) = (crowd.key("prey").unwrap(), crowd.event("seen", &[Type::Entity]).unwrap());
    crowd.set(agents[1], prey, Entity::new(7)).unwrap();
    crowd.tick(0, &mut ());
    crowd.set_tag(&crowd.running_actions(agents[1]).unwrap()[0], 42).unwrap();
    crowd.send(agents[1], seen, &[Entity::new(8).into()]).unwrap();

    let remap = |entity: Entity| Entity::new(entity.get().unwrap() + 100);
    let load = Load::new().entities(&remap).shift_time(50 * SECOND as i64);
    let loaded = crowd.load(&crowd.save(), &load, &mut ()).unwrap();
    let running: Vec<_> =
        loaded.running_actions().iter().map(|it| (it.agent(), crowd.name_of(it.call()), it.tag())).collect();
    assert_eq!(running, [(agents[0], "hunt", 0), (agents[1], "hunt", 42)]);
    assert_eq!(
        agents.iter().map(|&agent| crowd.get(agent, prey).unwrap()).collect::<Vec<_>>(),
        [Entity::NONE, Entity::new(107)]
    );
    assert_eq!(CallLog::of_tick(&mut crowd, 59 * SECOND, &[]), ["meet Entity(#101) Entity(#108)"]);
    assert_eq!(CallLog::of_tick(&mut crowd, 60 * SECOND, &[]).len(), 4);
}

#[test]
fn one_agent_opens_under_an_edited_behavior_with_the_exits_of_what_is_gone() {
    let (mut crowd, agents) = crowd_of(HUNTER, 1);
    crowd.tick(0, &mut ());
    let (mut other, _) = crowd_of(&HUNTER.replace("hunting", "stalking"), 1500);
    let mut call_log = CallLog::default();
    let (agent, loaded) = other.load_agent(&crowd.save_agent(agents[0]).unwrap(), &Load::new(), &mut call_log).unwrap();
    assert_eq!(call_log.lines, ["abort hunt", "bye"]);
    assert!(loaded.running_actions().is_empty() && !loaded.report().kept_everything());
    assert_eq!((other.len(), other.active_states(agent).unwrap()), (1501, vec!["stalking"]));
}

#[test]
fn stale_handles_stay_stale_and_later_spawns_get_the_same_handles() {
    let (mut crowd, agents) = crowd_of("(think_every: 1, root: Idle)", 1100);
    let (test, gone) = (crowd.behavior("test").unwrap(), crowd.new_squad());
    crowd.disband(gone).unwrap();
    [900, 3, 1050].into_iter().for_each(|index| crowd.despawn(agents[index], &mut ()).unwrap());
    let (save, snapshot) = (crowd.save(), crowd.snapshot());
    let future = |crowd: &mut Crowd| {
        assert!(!crowd.contains(agents[3]) && crowd.members(gone).is_err());
        let spawned: Vec<_> = (0..200).map(|nth| crowd.spawn(test, &Spawn::new().phase(nth * 7919)).unwrap()).collect();
        (spawned, crowd.new_squad(), crowd.state_hash())
    };
    let expected = future(&mut crowd);
    let mut other = Crowd::new(crowd.pack());
    other.load(&save, &Load::new(), &mut ()).unwrap();
    assert!(future(&mut other) == expected);
    crowd.restore(&snapshot).unwrap();
    assert!(future(&mut crowd) == expected);
}

#[test]
fn handles_are_translated_if_behaviors_were_bound_in_another_order() {
    let pack = Pack::load(&pack_bytes(&[("cat.ron", "(root: Idle)"), ("dog.ron", "(root: Idle)")])).unwrap();
    let [mut crowd, mut other] = [(); 2].map(|()| Crowd::new(&pack));
    let (cat, dog) = (crowd.behavior("cat").unwrap(), other.behavior("dog").unwrap());
    let agent = crowd.spawn(cat, &Spawn::new()).unwrap();
    let loaded = other.load(&crowd.save(), &Load::new(), &mut ()).unwrap();
    assert_eq!(other.agents().collect::<Vec<_>>(), [loaded.agent(agent).unwrap()]);
    assert_eq!((other.state_hash(), other.info(dog).unwrap().name()), (crowd.state_hash(), "dog"));
    other.spawn(dog, &Spawn::new()).unwrap();
}

#[test]
fn a_bad_save_is_refused_with_its_cause_and_changes_nothing() {
    let (mut crowd, agents) = crowd_of(HUNTER, 100);
    let save = crowd.save();
    let (mut newer, mut flipped) = (save.clone(), save.clone());
    newer[8] = 2;
    seal(&mut newer);
    flipped[100] ^= 1;
    let mut foreign = Crowd::new(&Pack::load(&pack_bytes(&[("other.ron", "(root: Idle)")])).unwrap());
    let other = foreign.behavior("other").unwrap();
    foreign.spawn(other, &Spawn::new()).unwrap();
    for (bytes, memory, kind, cause) in [
        (&newer[..], 1 << 20, ErrorKind::NewerVersion, "this save has format version 2"),
        (&flipped, 1 << 20, ErrorKind::Damaged, "checksum"),
        (&save[..200], 1 << 20, ErrorKind::Damaged, "truncated"),
        (&pack_bytes(&[("test.ron", HUNTER)]), 1 << 20, ErrorKind::Damaged, "not an etho save"),
        (&crowd.save_agent(agents[0]).unwrap(), 1 << 20, ErrorKind::Damaged, "one agent, not a crowd"),
        (&foreign.save(), 1 << 20, ErrorKind::UnknownName, "`other`"),
        (&save, 1000, ErrorKind::Limit, "1000 are allowed"),
    ] {
        let error = crowd.load(bytes, &Load::new().memory_limit(memory), &mut ()).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
        assert!(crowd.save() == save);
    }
}

#[test]
fn a_restore_undoes_a_reload_and_takes_only_its_own_snapshots() {
    let (mut crowd, agents) = crowd_of(HUNTER, 1);
    crowd.tick(0, &mut ());
    let snapshot = crowd.snapshot();
    crowd.reload(&pack("(root: Idle)"), &mut ()).unwrap();
    crowd.restore(&snapshot).unwrap();
    assert_eq!(crowd.active_states(agents[0]).unwrap(), ["hunting"]);
    assert_eq!(CallLog::of_tick(&mut crowd, 10 * SECOND, &[]), ["abort hunt", "bye"]);
    assert_eq!(crowd.restore(&Snapshot::new()).unwrap_err().kind(), ErrorKind::StaleHandle);
    assert_eq!(Crowd::new(crowd.pack()).restore(&snapshot).unwrap_err().kind(), ErrorKind::StaleHandle);
}
