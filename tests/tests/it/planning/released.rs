//! What version 0.1.0 stored of one agent: 24 ticks of `errands.ron` under `Planning::spread(400)` and then its save, and
//! 6 ticks of `limit.ron` under `Planning::spread(8)`.

use etho_runtime::{Crowd, Fix, Load, Replay};

use super::pack;

fn differences(recording: &[u8]) -> Vec<Option<Option<Fix>>> {
    let mut replay = Replay::open(recording).unwrap();
    std::iter::from_fn(|| replay.step(&mut ()).unwrap()).map(|tick| tick.difference.map(|it| it.fix())).collect()
}

#[test]
fn spread_searches_end_on_the_same_ticks_and_ask_the_same() {
    assert_eq!(differences(include_bytes!("../../../released/errands.recording")), [None; 24]);
}

#[test]
fn a_search_that_gave_up_replays_as_far_as_its_limit_and_says_so() {
    assert_eq!(differences(include_bytes!("../../../released/limit.recording")), [None, Some(Some(Fix::GuidedSearch))]);
}

#[test]
fn a_long_plan_in_a_save_goes_on_under_a_new_pack() {
    let source = include_str!("../../../released/errands.ron").replacen("    vars:", "name: \"errands\", vars:", 1);
    let mut crowd = Crowd::new(&pack(&source));
    let (agent, _) = crowd.load_agent(include_bytes!("../../../released/errands.save"), &Load::new(), &mut ()).unwrap();
    assert_eq!(crowd.plan_of(agent).unwrap().concat(), "fell".repeat(28) + &"saw".repeat(40));
}
