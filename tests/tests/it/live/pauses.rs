//! Pausing one agent.

use etho_runtime::{Agent, Crowd, Load, Moment, Options, Replay, Type};
use etho_tests::Operation;
use etho_tests::drive::{Executor, check, compare};
use etho_tests::generate::{Cases, Project};

use super::clocks::{HOUR, future, hear, loaded, sentry};
use super::{CallLog, SECOND};
use crate::properties::effort;
use crate::runtime::{Log, crowd_of};

/// A sentry in no squad, which holds every kind of time.
fn lone_sentry() -> (Crowd, Agent) {
    let (mut crowd, agent) = sentry();
    crowd.leave(agent).unwrap();
    (crowd, agent)
}

/// Ticks once a second for a minute, in which nobody may think.
fn idle_minute(crowd: &mut Crowd) {
    (0..60).for_each(|_| assert_eq!(crowd.tick(crowd.now() + SECOND, &mut ()).thinks, 0));
}

#[test]
fn an_agent_goes_on_as_if_no_time_had_passed_whatever_is_done_to_its_crowd() {
    let expected = future(&mut lone_sentry().0, HOUR);
    let disturbances: [fn(&mut Crowd); 7] = [
        |_| {},
        |crowd| _ = crowd.reload(&crowd.pack().clone(), &mut ()).unwrap(),
        |crowd| *crowd = loaded(crowd, &Load::new()),
        |crowd| {
            *crowd = loaded(crowd, &Load::new());
            crowd.tick(0, &mut ());
        },
        |crowd| {
            let snapshot = crowd.snapshot();
            let agent = crowd.agents().next().unwrap();
            crowd.set_paused(agent, false).unwrap();
            future(crowd, crowd.now());
            crowd.restore(&snapshot).unwrap();
        },
        |crowd| move_to_a_crowd_at(crowd, 3 * HOUR),
        |crowd| move_to_a_crowd_at(crowd, SECOND),
    ];
    for (number, disturb) in disturbances.into_iter().enumerate() {
        let (mut crowd, agent) = lone_sentry();
        let unpaused = crowd.state_hash();
        crowd.set_paused(agent, true).unwrap();
        assert_ne!(crowd.state_hash(), unpaused);
        idle_minute(&mut crowd);
        disturb(&mut crowd);
        idle_minute(&mut crowd);
        let (agent, now) = (crowd.agents().next().unwrap(), crowd.now());
        assert_eq!(crowd.is_paused(agent), Ok(true));
        crowd.set_paused(agent, false).unwrap();
        assert_eq!(future(&mut crowd, now), expected, "disturbance {number}");
    }
}

#[test]
fn a_pause_can_begin_or_end_between_the_load_of_an_agent_and_the_first_tick() {
    let expected = future(&mut lone_sentry().0, HOUR);
    for (was_paused, start) in [(false, SECOND), (false, HOUR), (false, 2 * HOUR), (true, SECOND), (true, HOUR)] {
        let (mut crowd, agent) = lone_sentry();
        crowd.set_paused(agent, was_paused).unwrap();
        move_to_a_crowd_at(&mut crowd, 0);
        let agent = crowd.agents().next().unwrap();
        if !was_paused {
            crowd.set_paused(agent, true).unwrap();
            crowd.tick(start, &mut ());
        }
        crowd.set_paused(agent, false).unwrap();
        assert_eq!(future(&mut crowd, start), expected, "saved with a pause: {was_paused}, from {start}");
    }
}

#[test]
fn a_save_between_the_load_of_an_agent_and_the_first_tick_changes_nothing() {
    let resaves: [fn(&mut Crowd); 3] = [
        |crowd| *crowd = loaded(crowd, &Load::new()),
        |crowd| *crowd = loaded(&loaded(crowd, &Load::new().shift_time(7)), &Load::new().shift_time(-7)),
        |crowd| move_to_a_crowd_at(crowd, SECOND),
    ];
    let expected = future(&mut lone_sentry().0, HOUR);
    for (number, resave) in resaves.into_iter().enumerate() {
        for (was_paused, is_paused) in [(false, false), (false, true), (true, false), (true, true)] {
            for start in [SECOND, 9 * SECOND, HOUR] {
                let (mut crowd, agent) = lone_sentry();
                crowd.set_paused(agent, was_paused).unwrap();
                move_to_a_crowd_at(&mut crowd, SECOND);
                let agent = crowd.agents().next().unwrap();
                crowd.set_paused(agent, is_paused).unwrap();
                resave(&mut crowd);
                if is_paused {
                    crowd.tick(start, &mut ());
                    crowd.set_paused(agent, false).unwrap();
                }
                assert_eq!(future(&mut crowd, start), expected, "{number}, {was_paused}, {is_paused}, from {start}");
            }
        }
    }
}

#[test]
fn a_future_moment_stays_as_far_ahead_however_long_a_tick_is() {
    let (mut crowd, agent) = lone_sentry();
    let (noise, marks) = (crowd.key("noise").unwrap(), crowd.list("marks", &[Type::Moment]).unwrap());
    crowd.set_paused(agent, true).unwrap();
    crowd.set(agent, noise, Moment::at(HOUR + 5 * SECOND)).unwrap();
    hear(&mut crowd, agent, HOUR + 7 * SECOND);
    for now in [HOUR + 60 * SECOND, HOUR + 61 * SECOND, 2 * HOUR] {
        crowd.tick(now, &mut ());
        assert_eq!(crowd.get(agent, noise), Ok(Moment::at(now + 5 * SECOND)));
        assert_eq!(crowd.get_list(agent, marks).unwrap()[1], Moment::at(now + 30 * SECOND).into());
    }
    // The load moves it on by just as much as `noise` is ahead.
    move_to_a_crowd_at(&mut crowd, 2 * HOUR + 5 * SECOND);
    let agent = crowd.agents().next().unwrap();
    assert_eq!(crowd.get(agent, noise), Ok(Moment::at(2 * HOUR + 10 * SECOND)));
    crowd.set_paused(agent, false).unwrap();
    let calls = CallLog::of_tick(&mut crowd, 2 * HOUR + 5 * SECOND, &[]);
    assert_eq!(calls[..2], ["echo Float(1.0)", "echo Float(-7.0)"]);
}

fn move_to_a_crowd_at(crowd: &mut Crowd, now: u64) {
    let save = crowd.save_agent(crowd.agents().next().unwrap()).unwrap();
    *crowd = Crowd::new(crowd.pack());
    crowd.tick(now, &mut ());
    crowd.load_agent(&save, &Load::new(), &mut ()).unwrap();
}

#[test]
fn events_wait_and_what_happens_in_a_pause_happens_at_its_end_and_all_is_replayed() {
    let (mut crowd, agent) = sentry();
    crowd.start_recording();
    crowd.set_paused(agent, true).unwrap();
    idle_minute(&mut crowd);
    hear(&mut crowd, agent, HOUR + 61 * SECOND);
    crowd.wake(agent).unwrap();
    idle_minute(&mut crowd);
    crowd.set_paused(agent, false).unwrap();
    let calls = CallLog::of_tick(&mut crowd, HOUR + 122 * SECOND, &[]);
    assert_eq!(calls[..2], ["echo Float(3.0)", "echo Float(2.0)"]);
    // The squad's time has gone on.
    let [seen, alarm] = ["seen", "alarm"].map(|name| crowd.key::<Moment>(name).unwrap());
    assert_eq!(crowd.get(agent, seen), Ok(Moment::at(HOUR + 115 * SECOND)));
    assert_eq!(crowd.get(agent, alarm), Ok(Moment::at(HOUR - 5 * SECOND)));

    let mut replay = Replay::open(&crowd.stop_recording().unwrap()).unwrap();
    while let Some(tick) = replay.step(&mut ()).unwrap() {
        assert_eq!(tick.difference, None);
    }
    assert_eq!(replay.crowd().state_hash(), crowd.state_hash());
}

#[test]
fn it_keeps_its_token_and_is_handed_none_and_its_place_is_not_paused_for_the_next() {
    let source = r#"(tokens: {"turn": 1}, actions: ["go"], root: Claim(token: "turn", run: Do("go")))"#;
    let (mut crowd, agents) = crowd_of(source, 3);
    let squad = crowd.new_squad();
    agents.iter().for_each(|&agent| crowd.join(agent, squad).unwrap());
    let ticks = |crowd: &mut Crowd| (0..3).flat_map(|_| Log::of_tick(crowd, crowd.now() + 1)).collect::<Vec<_>>();
    assert_eq!(ticks(&mut crowd), ["#0 start go"]);
    agents[..2].iter().for_each(|&agent| crowd.set_paused(agent, true).unwrap());
    assert_eq!(ticks(&mut crowd), [""; 0]);
    crowd.despawn(agents[0], &mut ()).unwrap();
    assert_eq!(ticks(&mut crowd), ["#2 start go"]);
    let next = crowd.spawn(agents[0].behavior(), &Default::default()).unwrap();
    assert_eq!((next.index(), crowd.is_paused(next)), (agents[0].index(), Ok(false)));
}

/// A load with `shift_time` reaches every time through other code, so it must undo exactly what the pause has moved.
#[test]
fn a_pause_moves_every_time_of_generated_behaviors_once() {
    check(Cases { project: Project::within_squads, ..Cases::with_scripts(1) }, effort(30), 57, |case, built| {
        let script =
            &case.scripts[0].filtered(|order| !matches!(order.operation, Operation::Despawn | Operation::Join(_)));
        let result = compare(built, script, Executor::new(built, Options::new()), |_, Executor { crowd, .. }| {
            let (snapshot, now) = (crowd.snapshot(), crowd.now());
            // Scripts write round moments, and one that the clock reaches counts as the present.
            if (now + 1) % 1000 == 0 {
                return;
            }
            crowd.agents().collect::<Vec<_>>().into_iter().for_each(|agent| crowd.set_paused(agent, true).unwrap());
            // A hand-out of tokens that follows no think still settles some flags.
            (0..2).for_each(|_| _ = crowd.tick(now, &mut ()));
            let hash = crowd.state_hash();
            assert_eq!(crowd.tick(now + 1, &mut ()).thinks, 0);
            assert_eq!(loaded(crowd, &Load::new().shift_time(-1)).state_hash(), hash);
            crowd.restore(&snapshot).unwrap();
        });
        result.map(drop)
    });
}
