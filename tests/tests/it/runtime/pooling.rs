//! Reusing the places of despawned agents.

use etho_runtime::{Agent, ErrorKind, Planning, Polled, Spawn};

use super::{Log, crowd_of};

#[test]
fn a_reused_place_starts_afresh_and_the_old_handle_stays_dead() {
    let source = r#"(vars: {"n": "int = 3"}, events: ["ping"], actions: ["act"],
        root: Sequence([Check("!got('ping')"), Once(Do("n += 1")), Cooldown(seconds: 9, run: Do("act"))]))"#;
    let (mut crowd, agents) = crowd_of(source, 1);
    let (n, ping) = (crowd.key::<i32>("n").unwrap(), crowd.event("ping", &[]).unwrap());
    crowd.tick(0, &mut ());
    crowd.send(agents[0], ping, &[]).unwrap();
    crowd.despawn(agents[0], &mut ()).unwrap();
    let next = crowd.spawn(agents[0].behavior(), &Spawn::new()).unwrap();
    assert_eq!((next.index(), crowd.get(next, n), crowd.result(next)), (0, Ok(3), Ok(None)));
    assert_eq!(Log::of_tick(&mut crowd, 1), ["none start act"]);
    assert_eq!(crowd.get(next, n), Ok(4));
    for stale in [agents[0], Agent::from_bits(0), Agent::from_bits(u64::MAX), Agent::from_bits(next.to_bits() + 700)] {
        assert_eq!(crowd.set(stale, n, 1).unwrap_err().kind(), ErrorKind::StaleHandle);
        assert_eq!(crowd.despawn(stale, &mut ()).unwrap_err().kind(), ErrorKind::StaleHandle);
    }
}

#[test]
fn waves_that_come_at_other_phases_reuse_the_same_memory() {
    let (mut crowd, _) = crowd_of("(think_every: 1, root: Idle)", 0);
    let test = crowd.behavior("test").unwrap();
    for wave in 0..40 {
        crowd.tick(wave * 70_000, &mut ());
        let agents: Vec<_> = (0..3000).map(|_| crowd.spawn(test, &Spawn::new()).unwrap()).collect();
        agents.into_iter().for_each(|agent| crowd.despawn(agent, &mut ()).unwrap());
    }
    assert!(crowd.slots(test) <= 2 * 3000 + 64, "{} slots", crowd.slots(test));
}

#[test]
fn warm_ticks_spawns_and_despawns_allocate_nothing() {
    let source = r#"(vars: {"n": "int(0..9)"}, shared: {"noise": "int"}, tokens: {"turn": 2}, events: ["shout"],
        actions: ["strike"], think_every: 0.02, root: Parallel([
            Every(seconds: 0.05, do: ["noise += 1", "broadcast shout"], run: Idle),
            Machine(states: [(name: "a", transitions: [(on: "shout", to: "b")]), (name: "b", transitions: [(after: 0.03, to: "a")])]),
            Repeat(run: ForceSuccess(Claim(token: "turn", run: Do("strike")))),
            Repeat(run: Planner(goals: [(name: "more", want: "n >= 3")], actions: [(name: "up", effects: ["n += 1"])])),
        ]))"#;
    for planning in [Planning::immediate(), Planning::spread(40)] {
        let (mut crowd, mut agents) = crowd_of(source, 100);
        let (squads, mut polled) = ([(); 20].map(|()| crowd.new_squad()), Polled::new(()));
        crowd.set_planning(planning);
        let mut play = |ticks: std::ops::Range<usize>| {
            for tick in ticks {
                let agent = &mut agents[tick % 100];
                crowd.despawn(*agent, &mut polled).unwrap();
                *agent = crowd.spawn(agent.behavior(), &Spawn::new()).unwrap();
                crowd.join(*agent, squads[tick % 20]).unwrap();
                crowd.set_budget((tick % 5 == 0).then_some(30));
                match tick % 4 {
                    0 => crowd.tick_until(tick as u64 * 10_000, &mut polled, &mut || false),
                    _ => crowd.tick(tick as u64 * 10_000, &mut polled),
                };
                polled.clear();
            }
        };
        assert!(allocation_counter::measure(|| play(0..600)).count_total > 0);
        assert_eq!(allocation_counter::measure(|| play(600..900)).count_total, 0, "{planning:?}");
    }
}

#[test]
fn a_disbanded_squad_is_stale_and_its_members_keep_their_values() {
    let (mut crowd, agents) = crowd_of(r#"(shared: {"n": "int"}, root: Do("n += 1"))"#, 3);
    let (squad, n) = (crowd.new_squad(), crowd.key::<i32>("n").unwrap());
    agents.iter().for_each(|&agent| crowd.join(agent, squad).unwrap());
    crowd.tick(0, &mut ());
    crowd.disband(squad).unwrap();
    let next = crowd.new_squad();
    assert_eq!(crowd.join(agents[0], squad).unwrap_err().kind(), ErrorKind::StaleHandle);
    crowd.join(agents[0], next).unwrap();
    crowd.tick(1, &mut ());
    assert_eq!([0, 1, 2].map(|at| crowd.get(agents[at], n).unwrap()), [1, 4, 4]);
}
