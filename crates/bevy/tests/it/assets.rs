//! Loading, binding and hot reload.

use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use etho_bevy::*;
use etho_compiler::{MemorySources, Options, compile};

use crate::actions::fight;
use crate::game::*;

fn pack(source: &str) -> Vec<u8> {
    compile(&MemorySources::new().with("guard.ron", source), &["guard.ron"], &Options::new()).pack().unwrap().into()
}

#[track_caller]
fn refusal(mut game: Game, kind: EthoErrorKind) -> String {
    let error = game.outcome().unwrap_err();
    assert_eq!((error.kind(), game.etho().is_ready()), (kind, false), "{error}");
    error.to_string()
}

#[test]
fn a_pack_loads_and_a_damaged_one_is_refused() {
    let game = Game::new(&[("ai.etho", "")]);
    game.write("ai.etho", pack(GUARD));
    let mut game = game.ready();
    fight(&mut game);
    let error = game.edit(&pack(GUARD)[..100]).unwrap_err();
    assert_eq!(error.kind(), EthoErrorKind::Asset);
    assert!(error.to_string().starts_with("ai.etho: "), "{error}");
    assert_eq!(game.running().len(), 1);
}

#[test]
fn a_pack_can_come_from_memory() {
    let mut game = Game::with(&[], EthoPlugin::default(), false);
    let asset = EthoPack::from(runtime::Pack::load(&pack(GUARD)).unwrap());
    let handle = game.world().resource_mut::<Assets<EthoPack>>().add(asset);
    game.etho().set_pack(handle);
    fight(&mut game);
}

#[test]
fn sources_use_and_extend_others_in_either_notation() {
    let files = [
        ("ai/coward.json", r#"{"extends": "../base/person.ron", "params": {"limit": "float = 90"}}"#),
        ("ai/dancer.ron", r#"(actions: ["dance"], root: Do("dance"))"#),
        (
            "base/person.ron",
            r#"(use: ["body #1.ron"], params: {"limit": "float = 9"}, root: Guard(when: "hp < limit", run: Do("flee")))"#,
        ),
        ("base/body #1.ron", r#"(inputs: {"hp": "float"}, actions: ["flee"])"#),
    ];
    let mut game = Game::with(&files, EthoPlugin::new("ai/coward.json").with_source("ai/dancer.ron"), false).ready();
    let agents = ["coward", "dancer"].map(|name| game.spawn((Agent::new(name), Health(50.0))));
    assert_eq!(game.tick_all(), [(agents[0], "flee".into()), (agents[1], "dance".into())]);
    game.edit(files[0].1.replace("90", "10")).unwrap();
    assert_eq!(game.tick_all(), [(agents[0], "abort".into())]);
    assert_eq!(game.errors(), []);
}

#[test]
fn errors_name_the_file_and_the_place() {
    let error = |path: &str| {
        let guard = format!("(\n  use: [{path:?}],\n  root: Wait(1))");
        let files = [("ai/guard.ron", &*guard), ("ai/body.ron", "(\n\n  inputs: {\"hp\": \"flaot\"})")];
        refusal(Game::new(&files), EthoErrorKind::Asset)
    };
    assert_has(error("body.ron"), "ai/body.ron:3:19: error[");
    assert_has(error("soul.ron"), "ai/guard.ron:2:9: error[unreadable-file]: cannot read `ai/soul.ron`: no such file");
    assert_has(error("../../body.ron"), "cannot read `body.ron`: it is outside the asset folder");
    assert_has(error("guard.ron"), "ai/guard.ron:2:");
    assert_has(refusal(Game::with(&[], EthoPlugin::new("lost.etho"), false), EthoErrorKind::Asset), "lost.etho");
    let joined = Game::with(&[("ai.etho", "")], EthoPlugin::new("ai.etho").with_source("guard.ron"), false);
    assert_has(refusal(joined, EthoErrorKind::Asset), "ai.etho: a pack cannot be joined");
}

#[test]
fn what_is_missing_mistyped_or_repeated_is_named_when_binding() {
    let error = |source: &str| refusal(Game::new(&[("guard.ron", source)]), EthoErrorKind::Binding);
    assert_eq!(
        error(r#"(actions: ["sing"], root: Do("sing"))"#),
        "guard.ron is refused: the game has not bound the action `sing` of `guard`"
    );
    let both = error(r#"(inputs: {"hp": "int"}, actions: ["attack(power: int)"], root: Do("attack(hp)"))"#);
    assert_has(&both, "declares the action as `attack(int)`, and the game has `attack(entity)`");
    assert_has(&both, "the key `hp` is declared as int, not float");
    let mut game = Game::new(&[("guard.ron", GUARD)]);
    game.app.add_action("flee", || GameAction::Dance);
    assert_has(refusal(game, EthoErrorKind::Binding), "has added the action `flee` twice");
}

#[test]
fn a_reload_keeps_state_and_aborts_only_what_is_gone() {
    let mut game = Game::of(GUARD);
    let (guard, _) = fight(&mut game);
    game.edit(GUARD.replace("hp < 20", "hp < 30")).unwrap();
    assert_eq!(game.tick(), NOTHING);
    assert_eq!(game.etho().get(guard, "fights"), Ok(1));
    let ticket = game.ticket(guard);
    assert!(game.actions().report(ticket, Status::Success));
    assert_eq!(game.tick(), ["say won", "say enough"]);
    assert_eq!(game.tick(), ["attack"]);

    // It no longer declares `attack` or `say`, and calls what the game has had to spare.
    game.edit(r#"(actions: ["dance"], root: Do("dance"))"#).unwrap();
    assert_eq!(game.tick(), ["abort", "say enough", "dance"]);
    // The inputs come back, from components that have not changed.
    game.edit(GUARD).unwrap();
    assert_eq!(game.tick(), ["abort", "attack"]);
}

#[test]
fn a_broken_or_unfit_edit_leaves_the_last_good_version() {
    let mut game = Game::of(GUARD);
    let (guard, _) = fight(&mut game);
    for (source, kind, part) in [
        (GUARD.replace("hp < 20", "hp <"), EthoErrorKind::Asset, "guard.ron:7:"),
        (GUARD.replace("patrol", "stroll"), EthoErrorKind::Binding, "the action `stroll`"),
        (GUARD.replacen('(', "(name: \"watch\",", 1), EthoErrorKind::Binding, "no behavior named `guard`"),
    ] {
        let error = game.edit(source).unwrap_err();
        assert_eq!(error.kind(), kind);
        assert_has(error, part);
        assert_eq!((game.tick().len(), game.errors()), (0, vec![]));
    }
    game.insert(guard, Health(5.0));
    assert_eq!(game.tick(), ["abort", "say enough", "flee"]);
}

#[test]
fn a_refused_agent_is_named_and_tried_again_after_a_reload() {
    let mut game = Game::of(GUARD);
    for (agent, part) in [
        (Agent::new("gaurd"), "no behavior named `gaurd`; it has guard"),
        (Agent::new("guard").param("fights", 1.5), "`fights` is declared as int, not float"),
        (Agent::new("guard").param("rank", 3), "no key named `rank`"),
    ] {
        let entity = game.spawn(agent);
        assert_eq!(game.tick(), NOTHING);
        let error = game.error(EthoErrorKind::Agent);
        assert_has(&error, part);
        assert_has(&error, &format!("entity {entity}: "));
        if !part.contains("rank") {
            game.world().despawn(entity);
        }
    }
    game.edit(GUARD.replacen('(', r#"(params: {"rank": "int"},"#, 1)).unwrap();
    assert_eq!(game.tick(), ["patrol"]);
}

const USER: &str = r#"(use: ["lib/moves.ron"], root: Do("idle"))"#;

fn moves(action: &str) -> String {
    format!(r#"(actions: ["patrol", "dance"], trees: {{"idle": Do("{action}")}})"#)
}

#[test]
fn the_watcher_sees_a_used_file_change_on_disk() {
    let files = [("guard.ron", USER), ("lib/moves.ron", &moves("patrol"))];
    let mut game = Game::with(&files, EthoPlugin::new("guard.ron"), true).ready();
    let guard = game.spawn(Agent::new("guard"));
    assert_eq!(game.tick(), ["patrol"]);
    game.write("lib/moves.ron", moves("prance"));
    assert_has(game.outcome().unwrap_err(), "lib/moves.ron:1:");
    assert_eq!(game.running(), [(guard, GameAction::Patrol)]);
    game.write("lib/moves.ron", moves("dance"));
    game.outcome().unwrap();
    assert_eq!(game.tick(), ["abort", "dance"]);
}

#[test]
fn the_watcher_sees_a_file_made_and_mended_that_no_good_version_has_used() {
    let mut game = Game::with(&[("guard.ron", USER), ("lib/other.ron", "()")], EthoPlugin::new("guard.ron"), true);
    game.spawn(Agent::new("guard"));
    assert_has(game.outcome().unwrap_err(), "no such file");
    game.write("lib/moves.ron", moves("prance"));
    assert_has(game.outcome().unwrap_err(), "lib/moves.ron:1:");
    game.write("lib/moves.ron", moves("dance"));
    assert_eq!(game.ready().tick(), ["dance"]);
}

#[test]
fn a_reload_feeds_only_the_inputs_that_lack_their_value() {
    #[derive(Component)]
    struct Mood(&'static str);
    let source = |more: &str| format!(r#"(inputs: {{"hp": "float", {more}}}, root: Wait(9))"#);
    let mut game = Game::new(&[("guard.ron", &source(""))]);
    game.app.add_input("mood", |mood: &Mood| Variant::new(mood.0));
    let mut game = game.ready();
    let guard = game.spawn((Agent::new("guard"), Health(50.0), Mood("angry")));
    game.tick();
    game.etho().set(guard, "hp", 7.0).unwrap();
    // Nothing changes; the key is added; it is reset, and refuses the component's value; it takes that again.
    for (more, mood, errors) in [
        ("", None, 0),
        (r#""mood": "enum(calm, angry)""#, Some("angry"), 0),
        (r#""mood": "enum(calm, sad)""#, Some("calm"), 1),
        (r#""mood": "enum(calm, sad, angry)""#, Some("angry"), 0),
    ] {
        assert_eq!(usize::from(game.edit(source(more)).is_err()), errors, "{more}");
        assert_eq!(game.etho().get(guard, "mood").ok(), mood.map(Variant::new));
        assert_eq!(game.etho().get(guard, "hp"), Ok(7.0));
    }
}
