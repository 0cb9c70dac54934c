//! The colony, the stealth game and the RTS of `behaviors/`, each at three sizes.
//!
//! The example's scene is played once in the arena, and the first team's inputs are noted. The crowd that is timed is
//! made of copies of that team. Each copy has its own entities, and goes round the noted inputs from its own moment.

use etho_arena::{Arena, EffectKind};
use etho_runtime::{
    Agent, AnyKey, Batch, BehaviorId, Crowd, Entity, Game, KeyInfo, Pack, Role, Senses, Spawn, Status, Type, Value,
};

use crate::behaviors;
use crate::crowds::PER_AGENT_AND_TICK;
use crate::harness::{Figure, Settings, Workload, median};

/// The arena's own rate, in microseconds.
const TICK: u64 = 50_000;
/// Inputs are noted after every so many ticks.
const TICKS_IN_A_FRAME: u64 = 5;
/// More than any of the scenes has.
const ENTITIES_IN_A_COPY: u64 = 1024;

struct Example {
    scene: &'static str,
    /// The mean seconds of the actions that end by themselves.
    durations: &'static [(&'static str, f32)],
}

const COLONY: Example = Example {
    scene: "colony/colony.scene.ron",
    durations: &[("go_to", 5.0), ("pick_up", 0.5), ("put_down", 0.5), ("work", 2.0)],
};
const STEALTH: Example = Example {
    scene: "stealth/warehouse.scene.ron",
    durations: &[("move_to", 3.0), ("look_around", 2.5), ("shoot", 0.6), ("inspect", 1.5), ("say", 1.5)],
};
const RTS: Example =
    Example { scene: "rts/front.scene.ron", durations: &[("move_to", 6.0), ("chase", 2.0), ("shoot", 0.6)] };

pub fn workloads() -> Vec<Workload> {
    let workload = |name, about, run| Workload { name, about, unit: PER_AGENT_AND_TICK, run };
    vec![
        workload("example-colony", "colonists, at 20 ticks a second", |settings| run(&COLONY, settings)),
        workload("example-stealth", "stealth guards, in squads of four", |settings| run(&STEALTH, settings)),
        workload("example-rts", "commanders, each with 3 sergeants and 16 units", |settings| run(&RTS, settings)),
    ]
}

fn run(example: &Example, settings: &Settings) -> Result<Vec<Figure>, String> {
    let sizes = [("20", 20), ("200", 200), ("10000", if settings.quick { 400 } else { 10_000 })];
    let measure = |(side, agents): (&'static str, u64)| {
        let mut crowd = Copies::new(example, agents as usize)?;
        // A small crowd plays for longer, so that it too goes through every part of its scene.
        let ticks = (if settings.quick { 50_000 } else { 500_000 } / agents).max(100);
        (0..600).for_each(|_| crowd.tick());
        let turns = (0..settings.rounds).map(|_| settings.time(|| (0..ticks).for_each(|_| crowd.tick())));
        let tick = median(turns.collect()) / ticks as f64;
        let note = format!("{:.1} µs a tick, {}", tick * 1e6, crowd.report()?);
        Ok(Figure { side, value: tick / agents as f64, note })
    };
    sizes.into_iter().filter(|size| settings.wants(size.0)).map(measure).collect()
}

/// One agent of the scene.
struct Member {
    id: usize,
    behavior: BehaviorId,
    think_every: u64,
    params: Vec<(AnyKey, Vec<Value>)>,
    inputs: Vec<AnyKey>,
    /// For each frame, the values of each input.
    frames: Vec<Vec<Vec<Value>>>,
}

/// The values that a key of an agent has in the arena, as `crowd` spells them. `None` if the agent is dead.
fn read(arena: &mut Arena, id: usize, key: KeyInfo, crowd: &mut Crowd) -> Option<Vec<Value>> {
    let agent = arena.agent(id)?;
    let values = AnyKey::bind(arena.crowd_mut(), key).unwrap().get(arena.crowd(), agent).ok()?;
    let interned = |value| match value {
        Value::Variant(variant) => crowd.variant(arena.crowd().text_of(variant.name())).into(),
        Value::Text(text) => crowd.text(arena.crowd().text_of(text)).into(),
        other => other,
    };
    Some(values.iter().copied().map(interned).collect())
}

/// Plays the scene. Gives its first team, and the frames in which there was a noise, with its payload.
fn sample(mut arena: Arena, pack: &Pack, crowd: &mut Crowd) -> (Vec<Member>, Vec<(usize, [Value; 2])>) {
    let (mut members, mut inputs, mut noises) = (Vec::new(), Vec::new(), Vec::new());
    for (id, _) in arena.frame().agents.iter().enumerate().filter(|(_, agent)| agent.team == 0) {
        let behavior = arena.agent(id).unwrap().behavior();
        let info = pack.behavior(arena.crowd().info(behavior).unwrap().name()).unwrap();
        let keys = |role| info.keys().filter(move |key| key.role() == role);
        let param = |key| (AnyKey::bind(crowd, key).unwrap(), read(&mut arena, id, key, crowd).unwrap());
        members.push(Member {
            id,
            params: keys(Role::Param).map(param).collect(),
            behavior: crowd.behavior(info.name()).unwrap(),
            think_every: info.think_every(),
            inputs: keys(Role::Input).map(|key| AnyKey::bind(crowd, key).unwrap()).collect(),
            frames: Vec::new(),
        });
        inputs.push(keys(Role::Input).collect::<Vec<_>>());
    }
    while !arena.is_over() {
        for _ in 0..TICKS_IN_A_FRAME {
            arena.step();
            for noise in arena.frame().effects.iter().filter(|effect| effect.kind == EffectKind::Noise) {
                let payload = [Value::Vec3([noise.from[0], noise.from[1], 0.0]), Value::Float(noise.radius / 2.0)];
                noises.push((members[0].frames.len(), payload));
            }
        }
        for (member, keys) in members.iter_mut().zip(&inputs) {
            let frame: Option<Vec<_>> = keys.iter().map(|&key| read(&mut arena, member.id, key, crowd)).collect();
            member.frames.push(frame.unwrap_or_else(|| member.frames.last().unwrap().clone()));
        }
    }
    (members, noises)
}

/// The crowd that is timed.
struct Copies {
    crowd: Crowd,
    /// The first agent of each copy, who hears its noises.
    listeners: Vec<Agent>,
    noises: Vec<(usize, [Value; 2])>,
    game: Replayed,
    thinks: usize,
    faults: usize,
}

/// The game's side of it.
struct Replayed {
    members: Vec<Member>,
    durations: &'static [(&'static str, f32)],
    tick: u64,
    random: fastrand::Rng,
    /// The names of the actions that have started.
    started: Vec<String>,
    values: Vec<Value>,
}

impl Copies {
    fn new(example: &Example, agents: usize) -> Result<Self, String> {
        let (arena, pack) = behaviors::scene(example.scene)?;
        let mut crowd = Crowd::new(&pack);
        let (members, noises) = sample(arena, &pack, &mut crowd);
        assert!(agents.is_multiple_of(members.len()) && members.last().unwrap().id + 1 == members.len());
        let (mut random, mut listeners) = (fastrand::Rng::with_seed(1), Vec::new());
        for copy in 0..(agents / members.len()) as u64 {
            let squad = crowd.new_squad();
            for member in &members {
                let params: Vec<_> = member.params.iter().map(|(key, values)| key.with(values)).collect();
                let entity = Entity::new(copy * ENTITIES_IN_A_COPY + member.id as u64 + 1);
                let spawn = Spawn::new().entity(entity).phase(random.u64(..member.think_every)).params(&params);
                let agent = crowd.spawn(member.behavior, &spawn).unwrap();
                crowd.join(agent, squad).unwrap();
                listeners.extend((member.id == 0).then_some(agent));
            }
        }
        let (durations, started, values) = (example.durations, Vec::new(), Vec::new());
        let game = Replayed { members, durations, tick: 0, random, started, values };
        Ok(Self { crowd, listeners, noises, game, thinks: 0, faults: 0 })
    }

    fn tick(&mut self) {
        for (frame, payload) in self.noises.iter().filter(|_| self.game.tick.is_multiple_of(TICKS_IN_A_FRAME)) {
            let sound = self.crowd.event("sound", &[Type::Vec3, Type::Float]).unwrap();
            for (_, &agent) in (0..).zip(&self.listeners).filter(|(copy, _)| self.game.frame(*copy) == *frame) {
                self.crowd.send(agent, sound, payload).unwrap();
            }
        }
        let tick = self.crowd.tick(self.game.tick * TICK, &mut self.game);
        self.thinks += tick.thinks;
        self.faults += tick.faults;
        self.game.tick += 1;
    }

    /// Some statistics, or an error if the run did not exercise the behaviors.
    fn report(&self) -> Result<String, String> {
        let Replayed { durations, started, tick, .. } = &self.game;
        if let Some((action, _)) = durations.iter().find(|action| !started.iter().any(|name| name == action.0)) {
            return Err(format!("no agent started `{action}`"));
        }
        if self.faults > 0 {
            return Err(format!("there were {} faults", self.faults));
        }
        let thinks = self.thinks as f64 / *tick as f64;
        Ok(format!("{thinks:.1} thinks a tick, state {:016x}", self.crowd.state_hash()))
    }
}

impl Replayed {
    /// The frame that a copy has got to.
    fn frame(&self, copy: u64) -> usize {
        (self.tick / TICKS_IN_A_FRAME + copy * 89) as usize % self.members[0].frames.len()
    }
}

impl Game for Replayed {
    fn sense(&mut self, senses: &mut Senses<'_>) {
        for row in senses.rows() {
            let number = senses.entity(row).get().unwrap() - 1;
            let (copy, member) = (number / ENTITIES_IN_A_COPY, &self.members[(number % ENTITIES_IN_A_COPY) as usize]);
            let own = |value: &Value| match *value {
                Value::Entity(entity) => {
                    entity.get().map_or(*value, |number| Entity::new(copy * ENTITIES_IN_A_COPY + number).into())
                }
                other => other,
            };
            for (handle, values) in member.inputs.iter().zip(&member.frames[self.frame(copy)]) {
                match *handle {
                    AnyKey::One(key) => senses.set(row, key, own(&values[0])).unwrap(),
                    AnyKey::List(list) => {
                        self.values.clear();
                        self.values.extend(values.iter().map(own));
                        senses.set_list(row, list, &self.values).unwrap();
                    }
                }
            }
        }
    }

    /// An action's tag is the tick at which it ends.
    fn start(&mut self, batch: &mut Batch<'_>) {
        if !self.started.iter().any(|name| name == batch.name()) {
            self.started.push(batch.name().into());
        }
        let seconds = self.durations.iter().find(|action| action.0 == batch.name()).map_or(1e9, |action| action.1);
        for row in batch.rows() {
            batch.set_tag(row, self.tick + (seconds * (0.5 + self.random.f32()) * (1_000_000 / TICK) as f32) as u64);
        }
    }

    fn update(&mut self, batch: &mut Batch<'_>) {
        batch.rows().filter(|&row| batch.tag(row) <= self.tick).for_each(|row| batch.answer(row, Status::Success));
    }

    /// The one query asks whether a target is in sight.
    fn query(&mut self, batch: &mut Batch<'_>) {
        batch.reply_each(|_| self.random.f32() < 0.8);
    }
}
