//! The drill of `tests/hosts/README.md`, played with entities, components, messages and systems.

mod headless;

use std::{collections::HashMap, fs, time::Duration};

use bevy_app::{App, Update};
use bevy_asset::AssetServer;
use bevy_ecs::prelude::*;
use etho_bevy::{
    Aborted, Actions, Agent, Commanded, Etho, EthoApp, EthoId, EthoSystems, InSquad, Reloaded, Resumed, Squad, Started,
    Status, Ticket, Variant,
};
use headless::Playing;

const AGENTS: u64 = 1000;

fn draw(a: u64, b: u64, c: u64) -> u64 {
    let x = (a * 7919 + b * 104_729 + c * 1_299_709 + 12345) % 65521;
    (x * x + a + 3 * b) % 65521
}

#[derive(Resource, Default)]
struct Drill {
    tick: u64,
    /// Of this frame: the serial, the agent, and the kind and code as they count in a digest, with the argument.
    calls: Vec<(u64, Entity, u64, Argument)>,
    /// The agent and code of each run.
    runs: HashMap<Ticket, (Entity, u64)>,
    digests: HashMap<Entity, u64>,
}

/// The action or command with this code.
struct Call<const CODE: u64>(Argument);

#[derive(Clone, Copy)]
enum Argument {
    Number(u64),
    Who(Option<Entity>),
}

#[derive(Component)]
struct Boss {
    hp: f32,
    player: Option<Entity>,
    player_distance: f32,
}

#[derive(Component)]
struct Trooper {
    position: [f32; 3],
    is_angry: bool,
    foes: Vec<(Option<Entity>, f32)>,
}

#[derive(EntityEvent)]
struct Hit {
    entity: Entity,
    from: Entity,
    damage: f32,
}

fn bind(app: &mut App) {
    use Argument::{Number, Who};
    app.add_input("hp", |boss: &Boss| boss.hp)
        .add_input("player", |boss: &Boss| boss.player)
        .add_input("player_distance", |boss: &Boss| boss.player_distance)
        .add_input("position", |it: &Trooper| it.position)
        .add_input("mood", |it: &Trooper| Variant::new(if it.is_angry { "angry" } else { "calm" }))
        .add_input("foes", |it: &Trooper| it.foes.clone())
        .add_agent_event("hit", |hit: &Hit| (Some(hit.from), hit.damage))
        .add_query("visible", visible)
        .add_action("approach", |who| Call::<1>(Who(who)))
        .add_action("strike", |who| Call::<1>(Who(who)))
        .add_action("throw", |who| Call::<2>(Who(who)))
        .add_action("slam", || Call::<3>(Number(0)))
        .add_action("lift_rock", || Call::<4>(Number(0)))
        .add_action("drink", || Call::<5>(Number(0)))
        .add_command("play", |sound: String| Call::<6>(Number(sound.len() as u64)))
        .add_action("go", |[x, _, z]: [f32; 3]| Call::<7>(Number((x + z) as u64)))
        .add_command("shout", |count: i32| Call::<8>(Number(count as u64)));
    let follow = (follow::<1>, follow::<2>, follow::<3>, follow::<4>, follow::<5>, follow::<7>, obey::<6>, obey::<8>);
    let finish = (finish::<1>, finish::<2>, finish::<3>, finish::<4>, finish::<5>, finish::<7>);
    app.add_systems(
        Update,
        (finish.run_if(resource_exists::<Playing>).before(EthoSystems), (follow, digest).chain().after(EthoSystems)),
    );
}

fn number(ids: &Query<&EthoId>, entity: Option<Entity>) -> Option<u64> {
    entity.map(|entity| ids.get(entity).expect("every entity of the drill has an id").0)
}

fn visible(In((asker, who)): In<(Entity, Option<Entity>)>, ids: Query<&EthoId>, drill: Res<Drill>) -> bool {
    let [asker, who] = [Some(asker), who].map(|entity| number(&ids, entity).unwrap_or(0));
    !draw(asker, drill.tick, who).is_multiple_of(16)
}

fn finish<const CODE: u64>(
    mut actions: ResMut<Actions<Call<CODE>>>,
    mut resumed: MessageReader<Resumed<Call<CODE>>>,
    mut drill: ResMut<Drill>,
    ids: Query<&EthoId>,
) {
    drill.runs.extend(resumed.read().map(|run| (run.ticket, (run.entity, CODE))));
    let tick = drill.tick;
    drill.runs.retain(|&ticket, &mut (entity, code)| {
        if code != CODE || (200..250).contains(&tick) {
            return true;
        }
        let result = match number(&ids, Some(entity)).map(|i| draw(i, tick, code) % 8) {
            Some(0) => Status::Success,
            Some(1) => Status::Failure,
            _ => return true,
        };
        assert!(actions.report(ticket, result), "a run has ended unannounced");
        false
    });
}

fn follow<const CODE: u64>(
    mut started: MessageReader<Started<Call<CODE>>>,
    mut aborted: MessageReader<Aborted<Call<CODE>>>,
    mut drill: ResMut<Drill>,
) {
    for start in started.read() {
        drill.calls.push((start.serial, start.entity, 1000 + 100 * CODE, start.args.0));
        drill.runs.insert(start.ticket, (start.entity, CODE));
    }
    for abort in aborted.read() {
        drill.calls.push((abort.serial, abort.entity, 2000 + 100 * CODE, Argument::Number(0)));
        drill.runs.remove(&abort.ticket);
    }
}

fn obey<const CODE: u64>(mut commands: MessageReader<Commanded<Call<CODE>>>, mut drill: ResMut<Drill>) {
    drill.calls.extend(commands.read().map(|it| (it.serial, it.entity, 3000 + 100 * CODE, it.args.0)));
}

fn digest(mut drill: ResMut<Drill>, ids: Query<&EthoId>) {
    let Drill { calls, digests, .. } = &mut *drill;
    calls.sort_by_key(|call| call.0);
    for (_, entity, call, argument) in calls.drain(..) {
        let argument = match argument {
            Argument::Number(number) => number,
            Argument::Who(who) => number(&ids, who).map_or(0, |number| number + 1),
        };
        let digest = digests.entry(entity).or_default();
        *digest = (*digest * 31 + call + argument) % 1_000_003;
    }
}

fn print(world: &mut World) -> Result {
    let calls: u64 = world.resource_mut::<Drill>().digests.drain().map(|(_, digest)| digest).sum();
    println!("calls {calls} hash {:016x}", world.resource::<Etho>().crowd().ok_or("no crowd")?.state_hash());
    Ok(())
}

/// `all` has the entities by id.
fn feed_boss(agent: &mut EntityWorldMut, all: &[Entity], i: u64, d: impl Fn(u64) -> u64) {
    let player = (!d(12).is_multiple_of(4)).then_some(all[5000 + i as usize]);
    agent.insert(Boss { hp: (d(10) % 101) as f32, player, player_distance: (d(11) % 41) as f32 });
}

fn feed_trooper(agent: &mut EntityWorldMut, all: &[Entity], i: u64, d: impl Fn(u64) -> u64) {
    let foes = (0..d(13) % 4).map(|k| (Some(all[(2000 + (i + k) % 7) as usize]), (d(14 + k) % 51) as f32)).collect();
    let position = [(d(10) % 100) as f32, 0.0, (d(11) % 100) as f32];
    agent.insert(Trooper { position, is_angry: d(12).is_multiple_of(5), foes });
    if d(20).is_multiple_of(8) {
        agent.trigger(|entity| Hit { entity, from: all[3000 + i as usize], damage: (d(21) % 30) as f32 });
    }
}

fn regroup(agent: &mut EntityWorldMut, squads: &[Entity], d: impl Fn(u64) -> u64) {
    match d(22) % 50 {
        0 => _ = agent.insert(InSquad(squads[d(23) as usize % 200])),
        1 => _ = agent.remove::<InSquad>(),
        _ => {}
    }
}

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [pack, scene, mode, save] = &arguments[..] else {
        return Err("usage: PACK boss|squad write|resume SAVE".into());
    };
    let (is_boss, resumes) = (scene == "boss", mode == "resume");
    let mut app = headless::app(pack, 7, Duration::from_millis(50))?;
    bind(app.init_resource::<Drill>());
    headless::wait(&mut app, |world| world.resource::<Etho>().is_ready())?;

    let world = app.world_mut();
    let all: Vec<Entity> = (0..5000 + AGENTS).map(|id| world.spawn(EthoId(id)).id()).collect();
    let squads: Vec<Entity> = (0..if is_boss { 0 } else { 200 }).map(|_| world.spawn(Squad).id()).collect();
    for (i, &entity) in all[..AGENTS as usize].iter().enumerate() {
        let mut entity = world.entity_mut(entity);
        match squads.get(i % 200) {
            None => entity.insert(Agent::new("boss")),
            Some(&squad) => entity.insert((Agent::new("drill_squad").param("bold", i % 3 == 0), InSquad(squad))),
        };
    }

    for t in 0..600 {
        match t {
            // The game restores its own part of a save, which here is who is in which squad.
            ..400 if resumes => {}
            200 => app.world_mut().resource_mut::<Etho>().set_budget(Some(700)),
            250 => app.world_mut().resource_mut::<Etho>().set_budget(None),
            300 => {
                let path = app.world().resource::<Etho>().pack().and_then(|pack| pack.path()).ok_or("no pack")?;
                app.world().resource::<AssetServer>().reload(path);
                headless::wait(&mut app, |world| !world.resource::<Messages<Reloaded>>().is_empty())?;
            }
            400 if resumes => drop(Etho::load(app.world_mut(), &fs::read(save)?)?),
            400 => {
                print(app.world_mut())?;
                fs::write(save, Etho::save(app.world_mut())?)?;
            }
            _ => {}
        }
        let plays = !resumes || t >= 400;
        for i in (0..AGENTS).filter(|i| (i + t) % 10 == 0) {
            let (agent, d) = (&mut app.world_mut().entity_mut(all[i as usize]), |c| draw(i, t, c));
            if plays {
                if is_boss { feed_boss(agent, &all, i, d) } else { feed_trooper(agent, &all, i, d) }
            }
            if !is_boss {
                regroup(agent, &squads, d);
            }
        }
        if plays {
            app.world_mut().resource_mut::<Drill>().tick = t;
            app.update();
            headless::check(&mut app)?;
        }
    }
    print(app.world_mut())
}
