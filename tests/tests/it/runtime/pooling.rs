//! Reusing the places of despawned agents.

use etho_runtime::{Agent, ErrorKind, Spawn};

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
