//! Budgets, rates and sleep.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use etho_runtime::{Agent, Batch, Crowd, Game, Options, Pack, Spawn, Vectors};
use etho_tests::generate::Rng;

use super::{Log, crowd_of, pack_bytes};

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

#[derive(Default)]
struct Thinkers(Vec<Agent>);

impl Game for Thinkers {
    fn command(&mut self, batch: &mut Batch) {
        self.0.extend(batch.rows().map(|row| batch.agent(row)));
    }
}

#[test]
fn turns_are_those_of_a_sorted_list_while_agents_of_two_behaviors_come_go_and_sleep() {
    let pack = Pack::load(&pack_bytes(&[("a.ron", EACH_TICK), ("b.ron", EACH_TICK)])).unwrap();
    for (seed, vectors) in (0..).zip([Vectors::Scalar, Vectors::Bits128, Vectors::Bits256, Vectors::Bits512]) {
        let (mut crowd, rng) = (Crowd::with(&pack, Options::new().vectors(vectors)), &mut Rng::new(seed));
        let behaviors = ["a", "b"].map(|name| crowd.behavior(name).unwrap());
        // Ticks waited, priority and the agent, in order of spawning.
        let mut model: Vec<(u32, i8, Agent)> = Vec::new();
        for now in 0..30 {
            while model.len() < 2500 {
                let behavior = behaviors[model.len() / rng.pick(&[3, 1200, 1200, 1200]) % 2];
                model.push((0, 0, crowd.spawn(behavior, &Spawn::new()).unwrap()));
            }
            for _ in 0..40 {
                let (_, priority, agent) = &mut model[rng.below(2500)];
                *priority = rng.pick(&[i8::MIN, -1, 0, 1, i8::MAX]);
                crowd.set_priority(*agent, *priority).unwrap();
                if rng.percent(20) { crowd.sleep(*agent) } else { crowd.wake(*agent) }.unwrap();
            }
            let mut due: Vec<_> = model.iter_mut().filter(|entry| !crowd.is_asleep(entry.2).unwrap()).collect();
            due.sort_by_key(|entry| Reverse((entry.0, entry.1)));

            let (budget, thinkers) = (rng.pick(&[0, 1, 70, 300, 700, 2000, 3000]), &mut Thinkers::default());
            crowd.set_budget(Some(budget));
            let (tick, slice) = match rng.percent(50) {
                true => (crowd.tick(now, thinkers), usize::MAX),
                false => (crowd.tick_until(now, thinkers, &mut || false), 256),
            };
            let count = budget.min(due.len());
            assert_eq!((tick.thinks, thinkers.0.len(), tick.put_off), (count, count, due.len() - count));
            let (first, rest) = due.split_at_mut(count);
            for (thought, expected) in thinkers.0.chunks(slice).zip(first.chunks(slice)) {
                assert_eq!(BTreeSet::from_iter(thought), expected.iter().map(|entry| &entry.2).collect());
            }
            assert_eq!(BTreeSet::from_iter(crowd.put_off()), rest.iter().map(|entry| entry.2).collect());
            first.iter_mut().for_each(|entry| entry.0 = 0);
            rest.iter_mut().for_each(|entry| entry.0 += 1);
            model.retain(|entry| rng.percent(95) || crowd.despawn(entry.2, &mut ()).is_err());
        }
    }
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
