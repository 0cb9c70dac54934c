//! A crowd's memory follows its agents.

use allocation_counter::measure;
use etho_runtime::{Agent, Crowd, Entity, Game, Job, Load, Pack, Polled, Replay, Senses, Spawn, Type, Value};

use super::{crowd_of, pack_bytes};

const ALLOWANCE: i64 = 4096;
/// An agent's entity, number in the order of spawning, generation, next think and alarm.
const IDENTITY: i64 = 8 + 8 + 4 + 8 + 8;

/// A machine of trees with timers, of about ten nodes a state.
fn machine(states: usize, think_every: f32) -> String {
    let state = |n: usize| {
        format!(
            r#"(name: "s{n}", transitions: [(after: {}, to: "s{}"), (on: "hit", to: "s0")], run: ReactiveSelector([
                Sequence([Check("health < {n}.5"), Do("flee"), Wait(1)]),
                Cooldown(seconds: 2, run: Sequence([Check("chance(0.5)"), Do("fight")])),
                Do("rest"),
            ]))"#,
            0.05 + n as f32 / 1000.0,
            (n + 1) % states
        )
    };
    let states = Vec::from_iter((0..states).map(state)).join(",");
    format!(
        r#"(inputs: {{"health": "float"}}, events: ["hit"], actions: ["flee", "fight", "rest"], think_every: {think_every},
            root: Machine(states: [{states}]))"#
    )
}

/// The bytes of one agent's state.
fn state_of(pack: &[u8]) -> i64 {
    let schema = &etho_format::Pack::read(pack).unwrap().behaviors[0].schema;
    i64::from(schema.bits / 8 + 4 * (schema.words + schema.max_events * schema.event_words())) + IDENTITY
}

/// A pack that has derived all its code. That happens when a behavior is first asked for, and serves every crowd.
fn warm_pack(bytes: &[u8]) -> Pack {
    let pack = Pack::load(bytes).unwrap();
    let mut crowd = Crowd::new(&pack);
    pack.behaviors().for_each(|info| _ = crowd.behavior(info.name()).unwrap());
    pack
}

/// A crowd whose thread has its scratch space, from agents of the behavior `first`.
fn warm_crowd(pack: &Pack) -> Crowd {
    let mut crowd = Crowd::new(pack);
    let first = crowd.behavior("first").unwrap();
    (0..1024).for_each(|_| _ = crowd.spawn(first, &Spawn::new()).unwrap());
    (0..6).for_each(|tick| _ = crowd.tick(tick * 50_000, &mut ()));
    crowd
}

fn play(crowd: &mut Crowd, ticks: u64) {
    (0..ticks).for_each(|_| _ = crowd.tick(crowd.now() + 50_000, &mut ()));
}

#[test]
fn a_behavior_takes_at_most_four_times_its_agents_state_and_four_kilobytes() {
    for source in [machine(75, 0.0), machine(2, 0.1), machine(20, 0.1), r#"(root: Idle)"#.into()] {
        let bytes = pack_bytes(&[("first.ron", &source), ("second.ron", &source)]);
        let (pack, state) = (warm_pack(&bytes), state_of(&bytes));
        let mut crowd = warm_crowd(&pack);
        let (mut held, mut count) = (0, 0);
        for agents in [1, 2, 3, 9, 33, 65, 90, 129, 180, 257, 520, 1025, 1500] {
            held += measure(|| {
                let second = crowd.behavior("second").unwrap();
                (count..agents).for_each(|n| _ = crowd.spawn(second, &Spawn::new().phase(n as u64 * 7_001)).unwrap());
                play(&mut crowd, 3);
            })
            .bytes_current;
            count = agents;
            assert!(held <= 4 * state * agents + ALLOWANCE, "{held} bytes for {agents} agents of {state}");
        }
    }
}

#[test]
fn a_crowd_holds_none_of_its_packs_names_and_code() {
    let names = Vec::from_iter((0..40).map(|number| format!("b{number}.ron")));
    let source = library_user(300);
    let bytes = pack_bytes(&Vec::from_iter(names.iter().map(|name| (&**name, &*source))));
    let (pack, mut kept) = (warm_pack(&bytes), None);
    let held = measure(|| {
        let crowd = kept.insert(Crowd::new(&pack));
        for info in pack.behaviors() {
            let behavior = crowd.behavior(info.name()).unwrap();
            crowd.spawn(behavior, &Spawn::new()).unwrap();
        }
        play(crowd, 2);
    });
    assert!(held.bytes_current <= 40 * (4 * state_of(&bytes) + ALLOWANCE), "{held:?}");
}

#[test]
fn memory_is_given_back_some_time_after_agents_have_gone() {
    let bytes = pack_bytes(&[("test.ron", &machine(20, 0.0))]);
    let mut crowd = Crowd::new(&Pack::load(&bytes).unwrap());
    let (test, health) = (crowd.behavior("test").unwrap(), crowd.key::<f32>("health").unwrap());
    let agents = Vec::from_iter((0..3000).map(|_| crowd.spawn(test, &Spawn::new()).unwrap()));
    crowd.set(agents[2], health, 7.0).unwrap();
    play(&mut crowd, 3);
    agents[3..].iter().for_each(|&agent| crowd.despawn(agent, &mut ()).unwrap());
    let mut twin = Crowd::new(crowd.pack());
    let freed = -measure(|| play(&mut crowd, 2048)).bytes_current;
    // What stays is twelve bytes for each index that has been used, and the blocks themselves.
    let held = 3.0 * crowd.bytes_per_agent(test);
    assert!(held < (4 * 3 * state_of(&bytes) + 12 * 3072 + 3 * ALLOWANCE) as f64, "{held} bytes");
    assert!(freed > 2900 * (state_of(&bytes) - IDENTITY), "{freed} bytes");
    assert_eq!(crowd.get(agents[2], health), Ok(7.0));
    assert!(!crowd.contains(agents[2999]));

    twin.load(&crowd.save(), &Load::new(), &mut ()).unwrap();
    for crowd in [&mut crowd, &mut twin] {
        (0..100).for_each(|_| assert!(!agents.contains(&crowd.spawn(test, &Spawn::new()).unwrap())));
        play(crowd, 5);
    }
    assert_eq!(crowd.state_hash(), twin.state_hash());
}

/// A behavior that reads one of its many inputs.
fn library_user(inputs: usize) -> String {
    let inputs = String::from_iter((0..inputs).map(|n| format!(r#""x{n}": "{}","#, ["float = 1.5", "bool"][n % 2])));
    format!(r#"(inputs: {{{inputs}}}, actions: ["act"], root: Sequence([Check("x0 > 1"), Do("act")]))"#)
}

#[test]
fn unused_keys_cost_nothing_until_they_are_written() {
    let (small, agents) = crowd_of(&library_user(1), 1000);
    let (mut large, _) = crowd_of(&library_user(500), 1000);
    let test = agents[0].behavior();
    assert_eq!(large.bytes_per_agent(test), small.bytes_per_agent(test));
    let x2 = large.key::<f32>("x2").unwrap();
    assert_eq!(measure(|| large.set_column(test, x2, 0, &[1.5; 1000]).unwrap()).count_total, 0);
    assert!((4000..4400).contains(&measure(|| large.set(agents[9], x2, 2.0).unwrap()).bytes_current));
    assert_eq!([8, 9].map(|at| large.get(agents[at], x2).unwrap()), [1.5, 2.0]);
    let used = Vec::from_iter(large.info(test).unwrap().keys().filter(|key| key.is_used()).map(|key| key.name()));
    assert_eq!(used, ["x0"]);
}

/// Declares a key of every kind, and uses them or not. Either way its agents do the same.
fn of_every_kind(are_used: bool) -> String {
    let check =
        if are_used { "flag || len(marks) > 0 || place.x > 0 || word == 'a' || n > 0 || alarm" } else { "true" };
    format!(
        r#"(inputs: {{"flag": "bool = true", "place": "vec3", "word": "text = 'idle'"}}, params: {{"n": "int = 4"}},
            vars: {{"marks": "list(int, 4) = [5, 6, 7]"}}, shared: {{"alarm": "bool"}},
            root: Sequence([ForceSuccess(Check("{check}")), Idle]))"#
    )
}

fn values(crowd: &mut Crowd, agents: &[Agent]) -> Vec<String> {
    let keys = ["flag", "place", "word", "n", "alarm"].map(|name| crowd.key::<Value>(name).unwrap());
    let marks = crowd.list("marks", &[Type::Int]).unwrap();
    let shown = |value| if let Value::Text(text) = value { crowd.text_of(text).into() } else { format!("{value:?}") };
    let of = |&agent| {
        format!("{:?} {:?}", keys.map(|key| shown(crowd.get(agent, key).unwrap())), crowd.get_list(agent, marks))
    };
    agents.iter().map(of).collect()
}

#[test]
fn unused_keys_are_kept_as_used_ones_are() {
    struct Sensor(etho_runtime::Key<[f32; 3]>, etho_runtime::List);
    impl Game for Sensor {
        fn sense(&mut self, senses: &mut Senses) {
            senses.set_column(self.0, &[[1.0, 0.0, 3.0]; 70]).unwrap();
            senses.rows().step_by(9).for_each(|row| senses.set_list(row, self.1, &[Value::Int(9)]).unwrap());
        }
    }
    let [unused, used] = [false, true].map(|are_used| {
        let (mut crowd, mut agents) = crowd_of(&of_every_kind(are_used), 100);
        let (flag, n, alarm) = (crowd.key("flag").unwrap(), crowd.key("n").unwrap(), crowd.key("alarm").unwrap());
        let mut sensor = Sensor(crowd.key("place").unwrap(), crowd.list("marks", &[Type::Int]).unwrap());
        crowd.start_recording();
        let (test, squad, hash) = (agents[0].behavior(), crowd.new_squad(), crowd.state_hash());
        crowd.set_column(test, flag, 1, &[false; 80]).unwrap();
        assert_ne!(crowd.state_hash(), hash);
        agents[..3].iter().for_each(|&agent| crowd.join(agent, squad).unwrap());
        crowd.set(agents[1], alarm, true).unwrap();
        crowd.tick(0, &mut sensor);
        crowd.despawn(agents[9], &mut ()).unwrap();
        agents[9] = crowd.spawn(test, &Spawn::new().entity(Entity::new(9)).params(&[n.with(0)])).unwrap();
        crowd.tick(1, &mut ());
        let (expected, hash, snapshot) = (values(&mut crowd, &agents), crowd.state_hash(), crowd.snapshot());

        let mut replay = Replay::open(&crowd.stop_recording().unwrap()).unwrap();
        (0..2).for_each(|_| assert_eq!(replay.step(&mut ()).unwrap().unwrap().difference, None));
        let mut loaded = Crowd::new(crowd.pack());
        loaded.load(&crowd.save(), &Load::new(), &mut ()).unwrap();
        assert_eq!((values(&mut loaded, &agents), loaded.state_hash()), (expected.clone(), hash));
        for are_used in [false, true, false] {
            crowd.reload(&super::pack(&of_every_kind(are_used)), &mut ()).unwrap();
            assert_eq!(values(&mut crowd, &agents), expected);
        }
        assert_eq!(crowd.state_hash(), hash);
        crowd.set(agents[99], flag, false).unwrap();
        crowd.restore(&snapshot).unwrap();
        assert_eq!(values(&mut crowd, &agents), expected);
        expected
    });
    assert_eq!(unused, used);
}

#[test]
fn a_loaded_agent_allocates_nothing_when_it_first_leaves_its_initial_state() {
    let (mut crowd, _) = crowd_of(&machine(20, 0.0), 8);
    crowd.tick(0, &mut ());
    let save = crowd.save();
    play(&mut crowd, 60);
    crowd.load(&save, &Load::new(), &mut ()).unwrap();
    crowd.tick(0, &mut ());
    assert_eq!(measure(|| play(&mut crowd, 60)).count_total, 0);
}

#[test]
fn warm_ticks_in_jobs_allocate_nothing() {
    let (mut crowd, _) = crowd_of(&machine(3, 0.0), 3100);
    let (mut games, mut polled) = ([(); 3], Polled::new(()));
    let mut play = |ticks: std::ops::Range<u64>| {
        for tick in ticks {
            let now = tick * 20_000;
            match tick % 2 {
                0 => crowd.tick_in_jobs(now, &mut games, |jobs| jobs.for_each(Job::run)),
                _ => polled.tick_in_jobs(&mut crowd, now, &mut games, |jobs| jobs.rev().for_each(Job::run)),
            };
            polled.clear();
        }
    };
    assert!(measure(|| play(0..20)).count_total > 0);
    assert_eq!(measure(|| play(20..26)).count_total, 0);
}
