//! What version 0.1.0 built and stored still opens whole, though today's compiler gives the same nodes more cells.

use etho_runtime::{Crowd, Load, Pack, Replay};

use super::CallLog;
use crate::runtime::pack_bytes;

const RECORDING: &[u8] = include_bytes!("../../../released/lodger.recording");

#[test]
fn a_released_recording_keeps_its_hashes_and_its_crowd_goes_on_under_todays_compiler() {
    let released = Pack::load(include_bytes!("../../../released/lodger.pack")).unwrap();
    let today = Pack::load(&pack_bytes(&[("lodger.ron", include_str!("../../../released/lodger.ron"))])).unwrap();
    let (mut replay, mut users) = (Replay::open(RECORDING).unwrap(), 0);
    while let Some(tick) = replay.step(&mut ()).unwrap() {
        assert_eq!(tick.difference, None);
        let [(mut old, before), (mut new, after)] = [&released, &today].map(|pack| {
            let (mut crowd, mut call_log) = (Crowd::new(pack), CallLog::default());
            let loaded = crowd.load(&replay.crowd().save(), &Load::new(), &mut call_log).unwrap();
            assert!(loaded.report().kept_everything() && call_log.lines.is_empty(), "{}", loaded.report());
            let running: Vec<_> =
                loaded.running_actions().iter().map(|it| crowd.name_of(it.call()).to_owned()).collect();
            (crowd, running)
        });
        assert_eq!(before, after);
        users += after.iter().filter(|action| *action == "use").count();

        // The statements of `Every` last ran at a multiple of 0.25 seconds, and next run at one second.
        let (fuel, agent) = (new.key::<f32>("fuel").unwrap(), new.agents().next().unwrap());
        let (left, now) = (new.get(agent, fuel).unwrap(), new.now());
        let burnt = |crowd: &mut Crowd| {
            crowd.tick(1_000_000, &mut ());
            let fuel = crowd.key::<f32>("fuel").unwrap();
            left - crowd.get(agent, fuel).unwrap()
        };
        let (since_think, since_run) = (burnt(&mut old), burnt(&mut new));
        assert!((since_think - (1.0 - now as f32 / 1e6)).abs() < 1e-4, "{since_think} at {now}");
        assert!(since_run > since_think - 1e-4 && since_run < since_think + 0.27, "{since_run} at {now}");
        assert!([1.0, 0.75, 0.5].iter().any(|seconds| (since_run - seconds).abs() < 0.04), "{since_run} at {now}");
    }
    assert!(replay.ticks() == 40 && users > 100);
}
