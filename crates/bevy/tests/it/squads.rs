//! Squads and their members.

use bevy_ecs::prelude::*;
use etho_bevy::*;

use crate::game::*;

pub const DANCER: &str = r#"(shared: {"step": "int"}, tokens: {"floor": 1}, actions: ["dance"], root: Claim(token: "floor", run: Do("dance")))"#;

fn dancers(game: &mut Game) -> Vec<Entity> {
    (0..3).for_each(|_| _ = game.tick());
    game.running().into_iter().map(|(entity, _)| entity).collect()
}

#[test]
fn members_share_values_and_tokens_until_they_leave() {
    let mut game = Game::of(DANCER);
    let squad = game.spawn(Squad);
    let [first, second, third] = [(); 3].map(|()| game.spawn((Agent::new("guard"), InSquad(squad))));
    assert_eq!(dancers(&mut game), [first]);
    game.etho().set(first, "step", 4).unwrap();
    assert_eq!(game.etho().get(third, "step"), Ok(4));
    game.world().entity_mut(third).remove::<InSquad>();
    assert_eq!(dancers(&mut game), [first, third]);
    game.world().despawn(squad);
    assert!(dancers(&mut game).contains(&second));
    assert_eq!((game.running().len(), game.errors()), (3, vec![]));
}

#[test]
fn a_squad_outlasts_its_members() {
    let mut game = Game::of(DANCER);
    let squad = game.spawn(Squad);
    let first = game.spawn((Agent::new("guard"), InSquad(squad)));
    game.tick();
    game.etho().set(first, "step", 4).unwrap();
    game.world().despawn(first);
    game.tick();
    let second = game.spawn((Agent::new("guard"), InSquad(squad)));
    game.tick();
    assert_eq!(game.etho().get(second, "step"), Ok(4));
}

#[test]
fn joining_what_is_no_squad_is_an_error_until_it_is_one() {
    let mut game = Game::of(DANCER);
    let squad = game.spawn(());
    let member = game.spawn((Agent::new("guard"), InSquad(squad)));
    game.tick();
    assert_has(game.error(EthoErrorKind::Agent), "has no `Squad` component");
    game.insert(squad, Squad);
    game.tick();
    let agent = game.etho().agent(member).unwrap();
    assert!(game.etho().crowd().unwrap().squad_of(agent).unwrap().is_some());
}
