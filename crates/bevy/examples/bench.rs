//! Bevy's sides of `etho-bench hosts`: the combat tree through the plugin, and as a hand-written system.
//!
//! Each side is an app of its own with the same components, and a tick is one `App::update`. Usage: PACK FRAMES

mod headless;

use std::io::{self, BufRead};
use std::time::{Duration, Instant};

use bevy_app::{App, Update};
use bevy_ecs::{bundle::NoBundleEffect, prelude::*};
use etho_bevy::{Actions, Agent, Etho, EthoApp, EthoSystems};

const FRAMES: usize = 16;
const FLEE: u8 = b'0';
const ATTACK: u8 = b'1';
const CHASE: u8 = b'2';
const PATROL: u8 = b'3';
const NOTHING: u8 = b'9';

#[derive(Component, Clone, Copy, Default, PartialEq)]
struct Senses {
    health: f32,
    distance: f32,
    has_target: bool,
    can_attack: bool,
}

/// An agent's place in each frame.
#[derive(Component)]
struct Number(usize);

#[derive(Component)]
struct Record(u8);

#[derive(Resource, Clone)]
struct Frames {
    frames: Vec<Vec<Senses>>,
    tick: usize,
}

struct Do<const ACTION: u8>;

fn sense(mut frames: ResMut<Frames>, mut agents: Query<(&Number, &mut Senses)>) {
    let frame = &frames.frames[frames.tick % FRAMES];
    agents.iter_mut().for_each(|(number, mut senses)| _ = senses.set_if_neq(frame[number.0]));
    frames.tick += 1;
}

fn decide_by_hand(mut agents: Query<(&Senses, &mut Record)>) {
    for (senses, mut record) in &mut agents {
        record.0 = if senses.health < 20.0 {
            FLEE
        } else if senses.has_target && senses.distance < 5.0 && senses.can_attack {
            ATTACK
        } else if senses.has_target {
            CHASE
        } else {
            PATROL
        };
    }
}

fn note(records: &mut Query<&mut Record>, entity: Entity, action: u8) {
    records.get_mut(entity).expect("every agent has a record").0 = action;
}

fn go_on<const ACTION: u8>(actions: Res<Actions<Do<ACTION>>>, mut records: Query<&mut Record>) {
    actions.iter().for_each(|(entity, _)| note(&mut records, entity, ACTION));
}

/// An agent spends the tick after an attack on hearing that it succeeded, unless it turns to another action, whose
/// system then writes over the record.
fn attack(mut attacks: ResMut<Actions<Do<ATTACK>>>, mut records: Query<&mut Record>, mut last: Local<Vec<Entity>>) {
    last.drain(..).for_each(|entity| note(&mut records, entity, ATTACK));
    for run in attacks.iter_mut() {
        note(&mut records, run.entity, ATTACK);
        last.push(run.entity);
        run.succeed();
    }
}

fn read_frame(bytes: &[u8]) -> Vec<Senses> {
    let count = bytes.len() / 10;
    let (floats, flags) = (bytes[..8 * count].as_chunks().0, &bytes[8 * count..]);
    let senses = |i| Senses {
        health: f32::from_le_bytes(floats[i]),
        distance: f32::from_le_bytes(floats[count + i]),
        has_target: flags[i] != 0,
        can_attack: flags[count + i] != 0,
    };
    (0..count).map(senses).collect()
}

fn populate(app: &mut App, frames: &Frames, more: impl Bundle<Effect: NoBundleEffect> + Clone) -> Vec<Entity> {
    app.insert_resource(frames.clone());
    let agent = |i| (Number(i), Senses::default(), Record(NOTHING), more.clone());
    app.world_mut().spawn_batch((0..frames.frames[0].len()).map(agent)).collect()
}

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [pack, frames] = &arguments[..] else { return Err("usage: PACK FRAMES".into()) };
    let bytes = std::fs::read(frames)?;
    if bytes.is_empty() || !bytes.len().is_multiple_of(10 * FRAMES) {
        return Err(format!("{frames} does not hold {FRAMES} frames of 10 bytes an agent").into());
    }
    let frames = Frames { frames: bytes.chunks(bytes.len() / FRAMES).map(read_frame).collect(), tick: 0 };

    let mut etho = headless::app(pack, 0, Duration::from_secs(1) / 60)?;
    etho.add_input("health", |senses: &Senses| senses.health)
        .add_input("distance", |senses: &Senses| senses.distance)
        .add_input("has_target", |senses: &Senses| senses.has_target)
        .add_input("can_attack", |senses: &Senses| senses.can_attack)
        .add_action("flee", || Do::<FLEE>)
        .add_action("attack", || Do::<ATTACK>)
        .add_action("chase", || Do::<CHASE>)
        .add_action("patrol", || Do::<PATROL>);
    headless::wait(&mut etho, |world| world.resource::<Etho>().is_ready())?;
    let act = (attack, go_on::<FLEE>, go_on::<CHASE>, go_on::<PATROL>).chain();
    etho.add_systems(Update, (sense.before(EthoSystems), act.after(EthoSystems)));
    let mut hand = App::new();
    hand.add_systems(Update, (sense, decide_by_hand).chain());
    let mut sides = [
        ("etho", populate(&mut etho, &frames, Agent::new("combat")), etho),
        ("hand", populate(&mut hand, &frames, ()), hand),
    ];

    println!("etho hand");
    for line in io::stdin().lock().lines() {
        let line = line?;
        let (name, ticks) = line.split_once(' ').ok_or("a request is `SIDE TICKS`")?;
        let (_, agents, app) = sides.iter_mut().find(|side| side.0 == name).ok_or("no such side")?;
        let (ticks, began) = (ticks.parse()?, Instant::now());
        (0u32..ticks).for_each(|_| app.update());
        let nanoseconds = began.elapsed().as_nanos();
        let take = |&agent: &Entity| {
            app.world_mut()
                .get_mut::<Record>(agent)
                .map(|mut record| char::from(std::mem::replace(&mut record.0, NOTHING)))
        };
        println!("{nanoseconds} {}", agents.iter().filter_map(take).collect::<String>());
    }
    Ok(())
}
