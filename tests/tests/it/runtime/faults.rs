//! Faults are counted, and are heard of even by a game that has no handler.

use std::{env, process::Command};

use etho_runtime::{Actor, Crowd, EachAgent, Polled, Replay, Type, Value};

use super::{Log, crowd_of};

const TROUBLED: &str = r#"(
    inputs: {"xs": "list(int, 1)"}, vars: {"n": "int"},
    root: Machine(states: [(name: "a", transitions: [(to: "a", immediate: true, when: "n >= 0", do: ["n += 1"])])]),
)"#;

/// Three agents, whose machines never settle. The first think tries twice: on entering, and after that.
fn troubled() -> Crowd {
    crowd_of(TROUBLED, 3).0
}

fn overfill(crowd: &mut Crowd) {
    let (xs, agent) = (crowd.list("xs", &[Type::Int]).unwrap(), crowd.agents().next().unwrap());
    crowd.set_list(agent, xs, &[Value::Int(1), Value::Int(2)]).unwrap();
}

#[test]
fn every_kind_of_tick_counts_its_faults() {
    let (mut crowd, mut log) = (troubled(), Log::default());
    overfill(&mut crowd);
    assert_eq!((crowd.tick(0, &mut log).faults, log.0.len()), (7, 7));
    assert_eq!(crowd.tick_until(1, &mut log, &mut || false).faults, 3);
    let mut logs = [Log::default(), Log::default()];
    assert_eq!(crowd.tick_in_jobs(2, &mut logs, |jobs| jobs.into_iter().for_each(|job| job.run())).faults, 3);
    assert_eq!(crowd_of("(root: Idle)", 1).0.tick(0, &mut log).faults, 0);
}

/// It runs itself as a child process, to read its standard error.
#[test]
fn a_game_without_a_handler_sees_each_kind_once_with_its_line() {
    struct Deaf;
    impl Actor for Deaf {}

    let Ok(game) = env::var("ETHO_TEST_GAME") else {
        for (game, lines) in [("none", 2), ("actor", 2), ("polled", 2), ("handler", 0)] {
            let mut child = Command::new(env::current_exe().unwrap());
            let output = child.arg("a_game_without_a_handler_sees").env("ETHO_TEST_GAME", game).output().unwrap();
            let printed = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.success() && printed.lines().count() == lines, "{game}: {printed}");
            let starts = ["etho: test.ron:2: agent 0 of `test` (#0): a list", "etho: test.ron:3: agent 0 of `test`"];
            assert!(printed.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{printed}");
        }
        return;
    };
    let mut crowd = troubled();
    crowd.start_recording();
    for now in 0..3 {
        overfill(&mut crowd);
        match &*game {
            "none" => crowd.tick(now, &mut ()),
            "actor" => crowd.tick(now, &mut EachAgent(&mut Deaf)),
            "polled" => crowd.tick(now, &mut Polled::new(())),
            _ => crowd.tick(now, &mut Log::default()),
        };
    }
    let mut replay = Replay::open(&crowd.stop_recording().unwrap()).unwrap();
    while replay.step(&mut ()).unwrap().is_some() {}
}
