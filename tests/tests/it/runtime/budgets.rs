//! Budgets, rates and sleep.

use etho_runtime::Spawn;

use super::{Log, crowd_of};

const EACH_TICK: &str = r#"(commands: ["think"], root: Do("think"))"#;
const EACH_SECOND: &str = r#"(think_every: 1, commands: ["think"], events: ["ping"], root: Do("think"))"#;

#[test]
fn those_that_miss_a_tick_go_first_by_priority_and_none_starves() {
    let (mut crowd, agents) = crowd_of(EACH_TICK, 5);
    crowd.set_budget(Some(2));
    crowd.set_priority(agents[4], 100).unwrap();
    crowd.set_priority(agents[0], -100).unwrap();
    let thinkers = [0, 1, 2, 3, 4].map(|now| Log::of_tick(&mut crowd, now).join(" ").replace(" think", ""));
    assert_eq!(thinkers, ["#1 #4", "#2 #3", "#0 #4", "#1 #2", "#3 #4"]);
    assert_eq!(crowd.put_off().count(), 3);
    assert_eq!(Log::of_tick(&mut crowd, 5)[0], "#0 think");
}

#[test]
fn a_slow_thinker_that_is_put_off_stays_due_and_keeps_its_grid() {
    let (mut crowd, _) = crowd_of(EACH_SECOND, 3);
    crowd.tick(0, &mut ());
    crowd.set_budget(Some(2));
    let thinks = [1_000_000, 1_100_000, 1_200_000].map(|now| crowd.tick(now, &mut ()).thinks);
    crowd.set_budget(None);
    assert_eq!((thinks, crowd.tick(2_000_000, &mut ()).thinks), ([2, 1, 0], 3));
}

#[test]
fn the_games_deadline_ends_a_tick_between_slices() {
    let (mut crowd, agents) = crowd_of(EACH_TICK, 1000);
    let mut looks = 0;
    let tick = crowd.tick_until(0, &mut (), &mut || {
        looks += 1;
        looks == 2
    });
    assert_eq!((tick.thinks, tick.put_off), (512, 488));
    assert!(crowd.put_off().eq(agents[512..].iter().copied()));
    let mut log = Log::default();
    crowd.tick_until(1, &mut log, &mut || true);
    assert_eq!((log.0.len(), log.0[0].as_str()), (256, "#512 think"));
}

#[test]
fn a_rate_can_be_changed_while_running_and_deadlines_still_wake() {
    let (mut crowd, agents) = crowd_of(r#"(root: Wait(0.35))"#, 1);
    crowd.tick(0, &mut ());
    crowd.set_think_every(agents[0], Some(1_000_000)).unwrap();
    let mut thought = |tenths: std::ops::Range<u64>| -> Vec<u64> {
        tenths.filter(|tenth| crowd.tick(tenth * 100_000, &mut ()).thinks == 1).collect()
    };
    // The wait's end, the think after it, the next wait's end and the think after that, which falls on the grid.
    assert_eq!(thought(1..13), [4, 5, 9, 10]);
    crowd.set_think_every(agents[0], None).unwrap();
    assert_eq!(crowd.tick(1_250_000, &mut ()).thinks, 1);
}

#[test]
fn a_sleeper_misses_thinks_but_not_events() {
    let source =
        r#"(think_every: 1, events: ["ping"], commands: ["hear"], root: If(when: "got('ping')", then: Do("hear")))"#;
    let (mut crowd, agents) = crowd_of(source, 1);
    crowd.tick(0, &mut ());
    crowd.sleep(agents[0]).unwrap();
    let ping = crowd.event("ping", &[]).unwrap();
    crowd.send(agents[0], ping, &[]).unwrap();
    assert_eq!(crowd.tick(5_000_000, &mut ()).thinks, 0);
    crowd.wake(agents[0]).unwrap();
    assert_eq!(Log::of_tick(&mut crowd, 5_500_000), ["#0 hear"]);
    assert_eq!([5_900_000, 6_000_000].map(|now| crowd.tick(now, &mut ()).thinks), [0, 1]);
}

#[test]
fn phases_spread_a_crowd_and_each_phase_sits_together() {
    let (mut crowd, _) = crowd_of(EACH_SECOND, 0);
    let test = crowd.behavior("test").unwrap();
    let agents: Vec<_> = (0..4096).map(|n| crowd.spawn(test, &Spawn::new().phase(n % 4 * 250_000)).unwrap()).collect();
    let thinks = [0, 1, 2, 3, 4, 5].map(|quarter| crowd.tick(quarter * 250_000, &mut ()).thinks);
    assert_eq!(thinks, [4096, 1024, 1024, 1024, 1024, 1024]);
    let groups: std::collections::BTreeSet<_> = agents.iter().step_by(4).map(|agent| agent.index() / 64).collect();
    assert!(groups.len() <= 18, "one phase is spread over {} groups", groups.len());
}
