//! The camp creature: `behaviors/machine.ron`. Sides must make the same calls, with the same arguments, in order.

use std::hint::black_box;

use etho_runtime::{Agent, Batch, Call, Entity, Game, Key, Type};
use fastrand::Rng;

use super::frames::{FRAMES, Frames};
use super::{clock, crowd_size, recorder};
use crate::behaviors;
use crate::harness::{BASELINE, Contest, Figure, Settings, Side};

const AGGRO_RANGE: f32 = 600.0;
const LEASH_RANGE: f32 = 600.0;
const NONE: u64 = u64::MAX;
const ENTITIES: usize = 1024;

/// Laid out as `behaviors.lua` declares it.
#[derive(Clone, Copy)]
#[repr(C)]
struct Senses {
    position: [f32; 3],
    enemy_distance: f32,
    enemy: u64,
}

/// Laid out as `behaviors.lua` declares it.
#[derive(Clone, Copy)]
#[repr(C)]
struct Hit {
    agent: usize,
    from: u64,
}

struct World {
    frames: Frames<Senses>,
    /// For each frame, in order of agent.
    hits: Vec<Vec<Hit>>,
    alive: [bool; ENTITIES],
}

pub fn run(settings: &Settings) -> Result<Vec<Figure>, String> {
    let world = &World::draw(crowd_size(settings));
    let mut contest = Contest::new(settings, 3 * FRAMES);
    contest.side(BASELINE, || by_hand(world));
    contest.side("etho", || in_etho(world));
    contest.side("boxed", || boxed(world));
    #[cfg(feature = "peers")]
    contest.side("luajit", || in_lua(world));
    contest.run()
}

impl World {
    fn draw(agents: usize) -> Self {
        let frames = Frames::draw(agents, |random| Senses {
            position: [if random.u8(..3) == 0 { 0.0 } else { random.f32() * 1000.0 }, 0.0, 0.0],
            enemy_distance: random.f32() * 2000.0,
            enemy: if random.bool() { NONE } else { random.u64(..ENTITIES as u64) },
        });
        let mut random = Rng::with_seed(3);
        let mut hit = |agent| (random.u16(..1000) == 0).then(|| Hit { agent, from: random.u64(..ENTITIES as u64) });
        let hits = (0..FRAMES).map(|_| (0..agents).filter_map(&mut hit).collect()).collect();
        Self { frames, hits, alive: std::array::from_fn(|_| random.f32() < 0.9) }
    }

    fn hits(&self, tick: usize) -> &[Hit] {
        &self.hits[tick % FRAMES]
    }

    fn alive(&self, who: u64) -> bool {
        self.alive[who as usize % ENTITIES]
    }
}

const START: u32 = 1;
const UPDATE: u32 = 2;
const ABORT: u32 = 3;

/// Folds a call into an agent's record.
fn attack(record: &mut u32, phase: u32, who: u64) {
    *record = record.rotate_left(5) ^ phase ^ (who as u32) << 3;
}

fn move_to(record: &mut u32, phase: u32, point: [f32; 3]) {
    *record = record.rotate_left(5) ^ (4 + phase) ^ (point[0] as i32 as u32) << 3;
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    Aggressive,
    Returning,
}

#[derive(Clone, Copy)]
struct Creature {
    state: State,
    /// Whether the state's action has been started.
    acting: bool,
    home: [f32; 3],
    target: u64,
}

impl Creature {
    const NEW: Self = Self { state: State::Idle, acting: false, home: [0.0; 3], target: NONE };

    fn leave_idle(&mut self, senses: &Senses, target: u64) {
        *self = Self { state: State::Aggressive, acting: false, home: senses.position, target };
    }

    fn distance_from_home(&self, senses: &Senses) -> f32 {
        let [x, y, z] = std::array::from_fn(|axis| senses.position[axis] - self.home[axis]);
        (x * x + y * y + z * z).sqrt()
    }

    fn phase(&mut self) -> u32 {
        if std::mem::replace(&mut self.acting, true) { UPDATE } else { START }
    }

    fn idle(&mut self, senses: &Senses, record: &mut u32) {
        if senses.enemy != NONE && senses.enemy_distance <= AGGRO_RANGE {
            self.leave_idle(senses, senses.enemy);
            attack(record, self.phase(), self.target);
        }
    }

    fn aggressive(&mut self, senses: &Senses, world: &World, record: &mut u32) {
        if self.distance_from_home(senses) > LEASH_RANGE || !world.alive(self.target) {
            if std::mem::take(&mut self.acting) {
                attack(record, ABORT, 0);
            }
            self.state = State::Returning;
            move_to(record, self.phase(), self.home);
        } else {
            attack(record, self.phase(), self.target);
        }
    }

    fn returning(&mut self, senses: &Senses, record: &mut u32) {
        if self.distance_from_home(senses) < 10.0 {
            move_to(record, ABORT, [0.0; 3]);
            self.state = State::Idle;
        } else {
            move_to(record, UPDATE, self.home);
        }
    }
}

fn creatures(world: &World, think: impl Fn(&mut Creature, &Senses, &mut u32)) -> impl Side {
    let mut creatures = vec![Creature::NEW; world.frames.agents()];
    recorder(world.frames.agents(), 0u32, move |tick, records| {
        let frame = world.frames.at(tick);
        for hit in world.hits(tick) {
            if creatures[hit.agent].state == State::Idle {
                creatures[hit.agent].leave_idle(&frame[hit.agent], hit.from);
            }
        }
        for ((creature, senses), record) in creatures.iter_mut().zip(frame).zip(records) {
            think(creature, senses, record);
        }
    })
}

fn by_hand(world: &World) -> impl Side {
    creatures(world, |creature, senses, record| match creature.state {
        State::Idle => creature.idle(senses, record),
        State::Aggressive => creature.aggressive(senses, world, record),
        State::Returning => creature.returning(senses, record),
    })
}

/// One shared object for each state.
fn boxed(world: &World) -> impl Side {
    type Think = Box<dyn Fn(&mut Creature, &Senses, &World, &mut u32)>;
    let states: Vec<Think> = black_box(vec![
        Box::new(|creature, senses, _, record| creature.idle(senses, record)),
        Box::new(Creature::aggressive),
        Box::new(|creature, senses, _, record| creature.returning(senses, record)),
    ]);
    creatures(world, move |creature, senses, record| states[creature.state as usize](creature, senses, world, record))
}

/// The world in columns, with the handles of their keys.
struct Bound<'a> {
    world: &'a World,
    position: (Key<[f32; 3]>, Frames<[f32; 3]>),
    enemy: (Key<Entity>, Frames<Entity>),
    enemy_distance: (Key<f32>, Frames<f32>),
    attack: Call,
}

struct RecordingGame<'a> {
    bound: &'a Bound<'a>,
    tick: usize,
    records: &'a mut [u32],
}

impl RecordingGame<'_> {
    fn act(&mut self, batch: &Batch<'_>, phase: u32) {
        let records = &mut *self.records;
        if batch.call() == self.bound.attack {
            let who = batch.arguments::<Entity>(0);
            batch.rows().for_each(|row| attack(&mut records[row.index()], phase, who.get(row).get().unwrap_or(0)));
        } else {
            let point = batch.arguments::<[f32; 3]>(0);
            batch.rows().for_each(|row| move_to(&mut records[row.index()], phase, point.get(row)));
        }
    }
}

impl Game for RecordingGame<'_> {
    fn sense(&mut self, senses: &mut etho_runtime::Senses<'_>) {
        let Bound { position, enemy, enemy_distance, .. } = self.bound;
        senses.set_column(position.0, position.1.at(self.tick)).unwrap();
        senses.set_column(enemy.0, enemy.1.at(self.tick)).unwrap();
        senses.set_column(enemy_distance.0, enemy_distance.1.at(self.tick)).unwrap();
    }

    fn start(&mut self, batch: &mut Batch<'_>) {
        self.act(batch, START);
    }

    fn update(&mut self, batch: &mut Batch<'_>) {
        self.act(batch, UPDATE);
    }

    fn abort(&mut self, batch: &mut Batch<'_>) {
        self.act(batch, ABORT);
    }

    fn query(&mut self, batch: &mut Batch<'_>) {
        let (who, world) = (batch.arguments::<Entity>(0), self.bound.world);
        batch.reply_each(|row| world.alive(who.get(row).get().unwrap_or(NONE)));
    }
}

fn in_etho(world: &World) -> impl Side {
    let (mut crowd, _) = behaviors::crowd("machine", world.frames.agents());
    let entity = |senses: &Senses| if senses.enemy == NONE { Entity::default() } else { Entity::new(senses.enemy) };
    let bound = Bound {
        world,
        position: (crowd.key("position").unwrap(), world.frames.column(|senses| senses.position)),
        enemy: (crowd.key("enemy").unwrap(), world.frames.column(entity)),
        enemy_distance: (crowd.key("enemy_distance").unwrap(), world.frames.column(|senses| senses.enemy_distance)),
        attack: crowd.action("attack", &[Type::Entity]).unwrap(),
    };
    let (event, agents): (_, Vec<Agent>) = (crowd.event("hit", &[Type::Entity]).unwrap(), crowd.agents().collect());
    recorder(world.frames.agents(), 0u32, move |tick, records| {
        for hit in world.hits(tick) {
            crowd.send(agents[hit.agent], event, &[Entity::new(hit.from).into()]).unwrap();
        }
        crowd.tick(clock(tick), &mut RecordingGame { bound: &bound, tick, records });
    })
}

#[cfg(feature = "peers")]
fn in_lua(world: &World) -> impl Side {
    use super::lua::{Script, pointer, pointer_mut};

    let script = Script::new("machine");
    recorder(world.frames.agents(), 0u32, move |tick, records| {
        let (frame, hits) = (world.frames.at(tick), world.hits(tick));
        script.call((
            frame.len(),
            pointer(frame),
            pointer_mut(records),
            hits.len(),
            pointer(hits),
            pointer(&world.alive),
        ));
    })
}
