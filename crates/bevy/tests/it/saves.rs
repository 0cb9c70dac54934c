//! Saving, and loading into the same world or another.

use std::time::Duration;

use bevy_time::TimeUpdateStrategy;
use etho_bevy::*;
use etho_format::container::Writer;

use crate::actions::fight;
use crate::game::*;
use crate::squads::DANCER;

#[test]
fn a_load_aborts_the_present_and_resumes_the_past() {
    let mut game = Game::of(GUARD);
    let (guard, foe) = fight(&mut game);
    let (save, then) = (Etho::save(game.world()).unwrap(), game.etho().crowd().unwrap().now());
    game.insert(guard, Health(5.0));
    game.tick();
    let stale = game.ticket(guard);
    game.insert(guard, Health(50.0));

    assert!(Etho::load(game.world(), &save).unwrap().kept_everything());
    assert!(!game.actions().report(stale, Status::Success));
    assert_eq!(game.running(), []);
    assert_eq!(game.tick(), ["abort", "resume"]);
    assert_eq!(game.running(), [(guard, GameAction::Attack(Some(foe)))]);
    assert_eq!(game.etho().crowd().unwrap().now(), then + 100_000);
    game.actions().iter_mut().for_each(Run::succeed);
    assert_eq!(game.tick(), ["say won", "say enough"]);
}

#[test]
fn another_world_maps_the_entities() {
    let mut first = Game::of(GUARD);
    let (old_guard, old_foe) = fight(&mut first);
    let save = Etho::save(first.world()).unwrap();

    let mut game = Game::of(GUARD);
    let [_, _, _, foe] = [(); 4].map(|()| game.spawn(()));
    let guard = game.spawn(Agent::new("guard"));
    let map = |saved| [(old_guard, guard), (old_foe, foe)].into_iter().find(|pair| pair.0 == saved).map(|pair| pair.1);
    Etho::load_mapped(game.world(), &save, map).unwrap();
    assert_eq!(game.tick(), ["resume"]);
    assert_eq!(game.running(), [(guard, GameAction::Attack(Some(foe)))]);
    assert_eq!(game.etho().get(guard, "fights"), Ok(1));
}

#[test]
fn the_world_decides_who_is_there() {
    let mut game = Game::of(GUARD);
    let (gone, _) = fight(&mut game);
    let save = Etho::save(game.world()).unwrap();
    game.world().despawn(gone);
    let newcomer = game.spawn((Agent::new("guard"), Health(5.0)));
    game.tick();
    Etho::load(game.world(), &save).unwrap();
    assert_eq!(game.tick_all(), [(newcomer, "abort".into()), (newcomer, "flee".into())]);
    assert_has(game.error(EthoErrorKind::Save), "1 of the save's agents");
    assert_eq!(game.etho().crowd().unwrap().len(), 1);
}

#[test]
fn a_save_opens_under_an_edited_behavior() {
    let mut game = Game::of(GUARD);
    fight(&mut game);
    let save = Etho::save(game.world()).unwrap();
    game.edit(r#"(actions: ["dance"], root: Do("dance"))"#).unwrap();
    game.tick();
    assert!(!Etho::load(game.world(), &save).unwrap().kept_everything());
    assert_eq!(game.tick(), ["abort", "say enough", "dance"]);
}

#[test]
fn a_bad_save_changes_nothing() {
    let mut game = Game::new(&[("guard.ron", GUARD)]);
    assert_eq!(Etho::load(game.world(), b"").unwrap_err().kind(), EthoErrorKind::NotReady);
    let mut game = game.ready();
    fight(&mut game);
    let save = Etho::save(game.world()).unwrap();
    assert_eq!(Etho::load(game.world(), &save[..save.len() - 1]).unwrap_err().kind(), EthoErrorKind::Save);
    game.actions().iter_mut().for_each(Run::succeed);
    assert_eq!(game.tick(), ["say won", "say enough"]);
}

#[test]
fn squads_are_found_by_their_members() {
    let set_up = |ids: [u64; 2]| {
        let mut game = Game::of(DANCER);
        let members = ids.map(|id| {
            let squad = game.spawn(Squad);
            (game.spawn((Agent::new("guard"), EthoId(id), InSquad(squad))), squad)
        });
        game.tick();
        (game, members)
    };
    let (mut first, [(one, _), _]) = set_up([1, 2]);
    first.etho().set(one, "step", 4).unwrap();
    let save = Etho::save(first.world()).unwrap();

    let (mut game, [(two, _), (one, squad)]) = set_up([2, 1]);
    Etho::load(game.world(), &save).unwrap();
    let recruit = game.spawn((Agent::new("guard"), InSquad(squad)));
    game.tick();
    assert_eq!([two, one, recruit].map(|member| game.etho().get::<i32>(member, "step").unwrap()), [0, 4, 4]);
}

#[test]
fn an_entity_that_was_refused_keeps_the_agent_that_a_save_gives_it() {
    let mut game = Game::of(GUARD);
    let (guard, _) = fight(&mut game);
    let save = Etho::save(game.world()).unwrap();
    game.insert(guard, Agent::new("guard").param("rank", 1));
    game.tick();
    game.error(EthoErrorKind::Agent);
    Etho::load(game.world(), &save).unwrap();
    game.edit(GUARD.replacen('(', r#"(params: {"rank": "int"},"#, 1)).unwrap();
    assert_eq!(game.tick(), ["resume"]);
    assert_eq!(game.etho().crowd().unwrap().len(), 1);
}

#[test]
fn a_result_that_was_given_is_in_the_save() {
    for (result, words) in [(Status::Success, "say won"), (Status::Failure, "say lost")] {
        let mut game = Game::of(GUARD);
        let [(done, _), (busy, foe)] = [(); 2].map(|()| fight(&mut game));
        let ticket = game.ticket(done);
        game.actions().report(ticket, result);
        // The result waits through a tick, a save, a load and another save.
        game.etho().set_budget(Some(0));
        assert_eq!(game.tick(), NOTHING);
        game.etho().set_budget(None);
        let mut save = Etho::save(game.world()).unwrap();
        let calls = [(done, words.into()), (done, "say enough".into())];
        assert_eq!(game.tick_all(), calls);
        let hash = game.etho().crowd().unwrap().state_hash();
        for _ in 0..2 {
            Etho::load(game.world(), &save).unwrap();
            save = Etho::save(game.world()).unwrap();
            assert_eq!(game.tick_all()[1..], [&calls[..], &[(busy, "resume".into())]].concat());
            assert_eq!(game.running(), [(busy, GameAction::Attack(Some(foe)))]);
            assert_eq!(game.etho().crowd().unwrap().state_hash(), hash);
        }
    }
}

#[test]
fn a_finished_action_is_not_listed_again_even_under_an_edit() {
    let mut game = Game::of(r#"(actions: ["dance"], root: Sequence([Do("dance"), Wait(9)]))"#);
    game.spawn(Agent::new("guard"));
    game.tick();
    game.actions().iter_mut().for_each(Run::succeed);
    let save = Etho::save(game.world()).unwrap();
    game.edit(r#"(actions: ["flee", "dance"], root: Sequence([Do("dance"), Do("flee")]))"#).unwrap();
    Etho::load(game.world(), &save).unwrap();
    game.tick();
    Etho::load(game.world(), &save).unwrap();
    assert_eq!(game.running(), []);
    assert_eq!(game.tick(), ["abort", "flee"]);
}

#[test]
fn the_clock_goes_on_as_it_would_have() {
    let mut game = Game::of(GUARD);
    game.world().insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_nanos(16_666_667)));
    game.tick();
    let save = Etho::save(game.world()).unwrap();
    let next = |game: &mut Game| (game.tick(), game.etho().crowd().unwrap().now());
    let expected = next(&mut game);
    Etho::load(game.world(), &save).unwrap();
    assert_eq!(next(&mut game), expected);
}

#[test]
fn the_plugins_section_may_be_absent_but_not_damaged() {
    let mut game = Game::of(GUARD);
    fight(&mut game);
    let plain = game.etho().crowd().unwrap().save();
    // No clock; too many nanoseconds; a result that ends early; one that is neither success nor failure.
    for content in [&[][..], &[0xe8, 3], &[0; 10], &[2; 11]] {
        let mut writer = Writer::reopen(plain.clone());
        writer.section(*b"BEVY", false, |section| section.extend(content));
        let save = writer.finish();
        let error = Etho::load(game.world(), &save).unwrap_err();
        assert_eq!(error.kind(), EthoErrorKind::Save);
        assert_has(error, "the section `BEVY`");
        assert_eq!(game.tick(), NOTHING);
    }
    Etho::load(game.world(), &plain).unwrap();
    assert_eq!(game.tick(), ["abort", "resume"]);
}

#[test]
fn timers_go_on_in_an_app_that_has_just_started_and_after_a_shift() {
    const SLEEPER: &str = r#"(actions: ["patrol"], root: Sequence([Wait(0.3), Do("patrol")]))"#;
    let mut first = Game::of(SLEEPER);
    first.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(200)));
    (0..50).for_each(|_| _ = first.tick());
    first.spawn((Agent::new("guard"), EthoId(1)));
    first.tick();
    let (save, then) = (Etho::save(first.world()).unwrap(), first.etho().crowd().unwrap().now());

    for shift in [0, 5_000_000, -(then as i64)] {
        let mut game = Game::of(SLEEPER);
        game.spawn((Agent::new("guard"), EthoId(1)));
        Etho::load_shifted(game.world(), &save, shift, Some).unwrap();
        assert_eq!(game.etho().crowd().unwrap().now(), then.strict_add_signed(shift));
        assert_eq!([game.tick(), game.tick(), game.tick()], [&[][..], &[], &["patrol"]]);
    }
}
