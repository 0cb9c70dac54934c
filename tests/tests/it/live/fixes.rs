//! Recordings that version 0.1.0 made, with `etho run NAME.ron --agents 2 --ticks 6 --record NAME.recording`.

use etho_runtime::{Fix, Replay, Replayed};

fn open(name: &str) -> Replay {
    let path = format!("{}/released/{name}.recording", env!("CARGO_MANIFEST_DIR"));
    Replay::open(&std::fs::read(path).unwrap()).unwrap()
}

fn play(replay: &mut Replay) -> Vec<Replayed> {
    std::iter::from_fn(|| replay.step(&mut ()).unwrap()).collect()
}

#[test]
fn a_recording_that_met_a_fixed_fault_replays_as_far_as_the_fix_and_says_so() {
    for (name, fix, words) in
        [("surplus", Fix::SurplusEvents, "beyond `max_events`"), ("raised", Fix::RaisedEvents, "raised events")]
    {
        // Stored again by this build, it is still a recording from before the fix.
        let mut replay = Replay::open(&open(name).recording()).unwrap();
        assert_eq!(replay.ticks(), 6);
        let ticks = play(&mut replay);
        let fixes: Vec<_> = ticks.iter().map(|tick| tick.difference.as_ref().map(|it| it.fix())).collect();
        assert_eq!(fixes, [None, None, Some(Some(fix))], "{name}");
        let said = ticks[2].difference.as_ref().unwrap().to_string();
        assert!(said.contains(words) && said.contains("fixed"), "{said}");
        assert_eq!(replay.ticks(), 3);

        replay.rewind().unwrap();
        assert_eq!((replay.ticks(), play(&mut replay)), (6, ticks));
    }
}

#[test]
fn a_recording_that_came_close_to_a_fixed_fault_keeps_its_hashes() {
    let ticks = play(&mut open("full"));
    assert_eq!(ticks.into_iter().map(|tick| tick.difference).collect::<Vec<_>>(), vec![None; 6]);
}
