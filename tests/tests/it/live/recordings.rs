//! Recordings of the ways to feed a crowd that generated scripts do not use.

use etho_runtime::{
    Batch, Crowd, Entity, Game, Job, Key, Load, Planning, Replay, ReplayOptions, Senses, Spawn, Status, TraceEvent,
    Value,
};

use super::{SECOND, pack};
use crate::runtime::crowd_of;

const WORKER: &str = r#"(
    inputs: {"need": "float"}, vars: {"paid": "int", "rich": "bool"}, actions: ["work", "rest"], queries: ["open -> bool"],
    root: ReactiveSelector([
        Sequence([Check("need > 0.5 && open()"), Do("work")]),
        Planner(goals: [(name: "g", want: "rich")], actions: [(name: "rest", effects: ["rich = true"], run: Do("rest"))]),
    ]),
)"#;

/// Its answers depend on the order of its calls, which no replay could guess.
#[derive(Clone)]
struct Erratic {
    calls: u32,
    need: Key<f32>,
    paid: Key<i32>,
}

impl Erratic {
    fn roll(&mut self, sides: u32) -> u32 {
        self.calls += 1;
        (self.calls.wrapping_mul(0x9e37_79b9) >> 16) % sides
    }
}

impl Game for Erratic {
    fn sense(&mut self, senses: &mut Senses) {
        let needs: Vec<f32> = (0..1400).map(|_| self.roll(10) as f32 / 10.0).collect();
        senses.set_column(self.need, &needs).unwrap();
    }

    fn update(&mut self, batch: &mut Batch) {
        for row in batch.rows() {
            batch.set(row, self.paid, self.roll(100) as i32).unwrap();
            match self.roll(40) {
                0 => batch.despawn(row, batch.agent(row)),
                1 => batch.spawn(row, batch.behavior(), &Spawn::new().params(&[self.paid.with(3)])),
                2..10 => batch.answer(row, Status::Success),
                _ => {}
            }
        }
    }

    fn query(&mut self, batch: &mut Batch) {
        batch.reply_each(|_| self.roll(3) > 0);
    }
}

/// Counts trace events.
struct Tracer(usize);

impl Game for Tracer {
    fn trace(&mut self, _: &TraceEvent) {
        self.0 += 1;
    }
}

#[test]
fn senses_threads_deadlines_jobs_reloads_and_rollbacks_replay_exactly() {
    let (mut crowd, agents) = crowd_of(WORKER, 1100);
    let mut game = Erratic { calls: 0, need: crowd.key("need").unwrap(), paid: crowd.key("paid").unwrap() };
    let (test, mut hashes) = (crowd.behavior("test").unwrap(), Vec::new());
    crowd.start_recording();
    crowd.set_planning(Planning::jobs());
    let (mut snapshot, mut put_off) = (crowd.snapshot(), 0);
    for tick in 0..12 {
        let some: Vec<_> = crowd.agents().skip(tick).step_by(100).collect();
        match tick {
            1 => crowd.set_column(test, game.paid, 5, &[9; 300]).unwrap(),
            2 => some.iter().for_each(|&agent| crowd.set_think_every(agent, Some(3 * SECOND)).unwrap()),
            3 => some.iter().for_each(|&agent| crowd.sleep(agent).and(crowd.set_priority(agent, -1)).unwrap()),
            4 => snapshot = crowd.snapshot(),
            5 => drop(crowd.reload(&pack(&WORKER.replace(r#"Do("work")"#, "Wait(2)")), &mut game).unwrap()),
            7 => crowd.restore(&snapshot).unwrap(),
            8 => drop(crowd.load_agent(&crowd.save_agent(some[0]).unwrap(), &Load::new(), &mut game).unwrap()),
            _ => some.iter().for_each(|&agent| crowd.wake(agent).unwrap()),
        }
        for mut job in crowd.take_searches(150) {
            job.run(|_, _| Value::Bool(true));
            crowd.return_search(job);
        }
        let (now, mut looks) = (tick as u64 * SECOND, 0..2);
        put_off += match tick % 3 {
            0 => crowd.tick(now, &mut game),
            1 => crowd.tick_until(now, &mut game, &mut || looks.next().is_none()),
            _ => crowd
                .tick_in_jobs(now, &mut [game.clone(), game.clone()], |jobs| jobs.into_iter().rev().for_each(Job::run)),
        }
        .put_off;
        hashes.push(crowd.state_hash());
    }
    assert!(put_off > 0 && agents.iter().any(|&agent| !crowd.contains(agent)));

    let (mut replay, mut tracer) = (Replay::open(&crowd.stop_recording().unwrap()).unwrap(), Tracer(0));
    agents.iter().step_by(7).for_each(|&agent| replay.trace(agent, true));
    for hash in hashes {
        let tick = replay.step(&mut tracer).unwrap().unwrap();
        assert_eq!((tick.difference, replay.crowd().state_hash()), (None, hash), "tick {}", tick.tick);
    }
    assert!(tracer.0 > 0 && !crowd.is_recording());
}

const PACER: &str = r#"(actions: ["go(far: int)", "stop"], root: Sequence([Wait(2), Do("go(1)")]))"#;

fn pacer_recording() -> Vec<u8> {
    let mut crowd = Crowd::new(&pack(PACER));
    crowd.start_recording();
    let test = crowd.behavior("test").unwrap();
    crowd.spawn(test, &Spawn::new().entity(Entity::new(4))).unwrap();
    (0..5).for_each(|second| _ = crowd.tick(second * SECOND, &mut ()));
    crowd.recording().unwrap()
}

fn first_difference(bytes: &[u8], options: &ReplayOptions) -> Option<(usize, String)> {
    let mut replay = Replay::with(bytes, options).unwrap();
    std::iter::from_fn(|| replay.step(&mut ()).unwrap())
        .find_map(|tick| Some((tick.tick, tick.difference?.to_string())))
}

#[test]
fn under_an_edited_pack_the_first_call_that_differs_is_named() {
    let under =
        |old, new| first_difference(&pacer_recording(), &ReplayOptions::new().pack(&pack(&PACER.replace(old, new))));
    assert_eq!(under("[Wait", "[Succeed, Wait"), None);
    assert_eq!(
        under("Wait(2)", "Wait(1)"),
        Some((1, "for #4, the recording has nothing more, and the replay `start go`".into()))
    );
    assert_eq!(
        under("Wait(2)", "Wait(3)"),
        Some((2, "for #4, the recording has `start go`, and the replay nothing more".into()))
    );
    assert_eq!(
        under("go(1)", "go(2)"),
        Some((2, "for #4, `start go` has other arguments than in the recording".into()))
    );
}

#[test]
fn a_state_hash_that_differs_is_found_at_its_tick() {
    let mut bytes = pacer_recording();
    let (mut replay, mut stored) = (Replay::open(&bytes).unwrap(), Vec::new());
    let fourth = (0..4).map(|_| replay.step(&mut ()).unwrap().unwrap()).last().unwrap();
    etho_format::wire::Wire::write(&fourth.recorded_hash, &mut stored);
    let at = bytes.windows(stored.len()).position(|window| window == stored).unwrap();
    bytes[at] ^= 1;
    etho_format::container::seal(&mut bytes);
    let (tick, cause) = first_difference(&bytes, &ReplayOptions::new()).unwrap();
    assert!(tick == 3 && cause.starts_with("the state hash is"), "{tick}: {cause}");
}
