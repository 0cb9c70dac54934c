//! What reloads, snapshots, saves and budgets cost beside a tick and a copy, and whether memory stays flat.

use std::hint::black_box;
use std::time::{Duration, Instant};

use etho_compiler::{MemorySources, Options};
use etho_runtime::{Agent, Batch, BehaviorId, Crowd, Entity, Game, Key, Load, Pack, Snapshot, Spawn, Status};

use crate::behaviors;
use crate::harness::{Figure, Settings, Unit, Workload, allocations, growth, median};

const MILLISECONDS: Unit = Unit { label: "ms", scale: 1e3 };
const FRAME: u64 = 16_667;

pub fn workloads() -> Vec<Workload> {
    vec![
        Workload { name: "reload", about: "100,000 agents of boss.ron, in mid-fight", unit: MILLISECONDS, run: reload },
        Workload {
            name: "snapshot",
            about: "the same crowd, and a copy of as many bytes",
            unit: MILLISECONDS,
            run: snapshot,
        },
        Workload {
            name: "budget",
            about: "100,000 agents of the utility behavior, all due",
            unit: MILLISECONDS,
            run: budget,
        },
        Workload {
            name: "soak",
            about: "a million ticks with spawns, reloads, saves and rollbacks",
            unit: Unit { label: "bytes held", scale: 1.0 },
            run: soak,
        },
    ]
}

/// `boss.ron`, and a version with one more key, a new first branch, a renamed option and a renamed step.
fn packs() -> [Pack; 2] {
    let source = include_str!("../../../behaviors/boss.ron");
    let edits = [
        ("vars: {", r#"vars: {"anger": "float", "#),
        ("ReactiveSelector([", r#"ReactiveSelector([Sequence([Check("anger > 1"), Wait(1)]), "#),
        ("\"melee\"", "\"brawl\""),
        ("\"lift\"", "\"heave\""),
    ];
    let edited = edits.iter().fold(source.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "boss.ron no longer has `{old}`");
        text.replacen(old, new, 1)
    });
    [source, &edited].map(|boss| {
        let sources = MemorySources::new()
            .with("fighter.ron", include_str!("../../../behaviors/fighter.ron"))
            .with("boss.ron", boss);
        Pack::load(&behaviors::build(&sources, &["boss.ron"], &Options::new())).unwrap()
    })
}

/// Ends every action after a second.
struct Arena;

impl Game for Arena {
    fn start(&mut self, batch: &mut Batch) {
        let end = batch.now().microseconds().unwrap_or(0) + 1_000_000;
        batch.rows().for_each(|row| batch.set_tag(row, end));
    }

    fn update(&mut self, batch: &mut Batch) {
        let now = batch.now().microseconds().unwrap_or(0);
        batch.rows().filter(|&row| batch.tag(row) <= now).for_each(|row| batch.answer(row, Status::Success));
    }
}

struct Fight {
    crowd: Crowd,
    packs: [Pack; 2],
    boss: BehaviorId,
    agents: Vec<Agent>,
    inputs: [(Key<f32>, f32); 2],
    random: fastrand::Rng,
}

impl Fight {
    /// About half are in each phase, and they have fought for two seconds.
    fn new(agents: usize) -> Self {
        let packs = packs();
        let mut crowd = Crowd::new(&packs[0]);
        let inputs = [("hp", 100.0), ("player_distance", 12.0)].map(|(name, most)| (crowd.key(name).unwrap(), most));
        let (boss, random) = (crowd.behavior("boss").unwrap(), fastrand::Rng::with_seed(1));
        let mut fight = Self { crowd, packs, boss, agents: Vec::new(), inputs, random };
        fight.agents = (0..agents).map(|_| fight.spawn()).collect();
        (0..120).for_each(|_| fight.tick());
        fight
    }

    fn spawn(&mut self) -> Agent {
        let params = self.inputs.map(|(key, most)| key.with(self.random.f32() * most));
        self.crowd
            .spawn(self.boss, &Spawn::new().entity(Entity::new(self.random.u64(..1 << 20))).params(&params))
            .unwrap()
    }

    fn tick(&mut self) {
        self.crowd.tick(self.crowd.now() + FRAME, &mut Arena);
    }
}

/// The sides take turns. `turn` does the side with that position, and times what counts of it.
fn medians<const N: usize>(settings: &Settings, mut turn: impl FnMut(usize) -> Duration) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..settings.rounds {
        times.iter_mut().enumerate().for_each(|(side, times)| times.push(turn(side)));
    }
    times.map(median)
}

fn figures<const N: usize>(sides: [&'static str; N], times: [f64; N], settings: &Settings) -> Vec<Figure> {
    let figure = |(side, value)| Figure { side, value, note: format!("{:.2} x {}", value / times[0], sides[0]) };
    sides.into_iter().zip(times).filter(|(side, _)| settings.wants(side)).map(figure).collect()
}

fn size(settings: &Settings) -> usize {
    if settings.quick { 3000 } else { 100_000 }
}

fn reload(settings: &Settings) -> Result<Vec<Figure>, String> {
    let mut fight = Fight::new(size(settings));
    let (start, save, hash) = (fight.crowd.snapshot(), fight.crowd.save(), fight.crowd.state_hash());
    let [same, edited] =
        [0, 1].map(|version| fight.crowd.reload(&fight.packs[version], &mut Arena).unwrap().kept_everything());
    fight.crowd.restore(&start).unwrap();
    fight.crowd.load(&save, &Load::new(), &mut Arena).unwrap();
    if !same || edited || fight.crowd.state_hash() != hash {
        return Err(
            "the same pack must keep everything, and the edited one must not; a load must give the hash back".into()
        );
    }
    let times = medians(settings, |side| {
        fight.crowd.restore(&start).unwrap();
        let Fight { crowd, packs, .. } = &mut fight;
        match side {
            0 => settings.time(|| (0..8).for_each(|_| fight.tick())) / 8,
            1 | 2 => settings.time(|| drop(crowd.reload(&packs[side - 1], &mut Arena).unwrap())),
            3 => settings.time(|| drop(black_box(crowd.save()))),
            _ => settings.time(|| drop(crowd.load(&save, &Load::new(), &mut Arena).unwrap())),
        }
    });
    let mut figures = figures(["tick", "same-pack", "edited-pack", "save", "load"], times, settings);
    figures
        .iter_mut()
        .filter(|figure| figure.side == "save")
        .for_each(|figure| figure.note += &format!(", {} bytes an agent", save.len() / size(settings)));
    Ok(figures)
}

fn snapshot(settings: &Settings) -> Result<Vec<Figure>, String> {
    let Fight { mut crowd, boss, .. } = Fight::new(size(settings));
    let bytes = (crowd.bytes_per_agent(boss) * size(settings) as f64) as usize;
    let (from, mut to, mut snapshot) = (vec![1u8; bytes], vec![2u8; bytes], crowd.snapshot());
    let warm = allocations(|| {
        crowd.snapshot_into(&mut snapshot);
        crowd.restore(&snapshot).unwrap();
    });
    if warm > 0 {
        return Err(format!("a warm snapshot and restore allocated {warm} times"));
    }
    let times = medians(settings, |side| match side {
        0 => settings.time(|| black_box(&mut to).copy_from_slice(black_box(&from))),
        1 => settings.time(|| crowd.snapshot_into(&mut snapshot)),
        _ => settings.time(|| crowd.restore(&snapshot).unwrap()),
    });
    Ok(figures(["copy", "snapshot", "restore"], times, settings))
}

/// A whole tick, one with a budget of a tenth of the agents, one with a deadline, and one in which all sleep.
fn budget(settings: &Settings) -> Result<Vec<Figure>, String> {
    const DEADLINE: Duration = Duration::from_millis(1);
    let mut crowds = [(); 4].map(|()| behaviors::crowd("utility", size(settings)).0);
    let [_, counted, _, asleep] = &mut crowds;
    counted.set_budget(Some(size(settings) / 10));
    asleep.agents().collect::<Vec<_>>().into_iter().for_each(|agent| asleep.sleep(agent).unwrap());
    let mut thinks = [0; 4];
    let mut tick = |side: usize| {
        let (now, began) = (crowds[side].now() + FRAME, Instant::now());
        thinks[side] = match side {
            2 => crowds[side].tick_until(now, &mut (), &mut || began.elapsed() > DEADLINE).thinks,
            _ => crowds[side].tick(now, &mut ()).thinks,
        };
    };
    let times = medians(settings, |side| settings.time(|| (0..8).for_each(|_| tick(side))) / 8);
    let sides = ["tick", "a-tenth", "1-ms-deadline", "asleep"];
    let mut figures = figures(sides, times, settings);
    for (figure, (_, thinks)) in figures.iter_mut().zip(sides.iter().zip(thinks).filter(|side| settings.wants(side.0)))
    {
        figure.note += &format!(", {thinks} thinks");
    }
    Ok(figures)
}

/// Gives the memory that is held after a tenth of the ticks, and after all of them.
fn soak(settings: &Settings) -> Result<Vec<Figure>, String> {
    if !settings.wants("etho") {
        return Ok(Vec::new());
    }
    let tenth = if settings.quick { 2000 } else { 100_000 };
    let (mut fight, mut snapshot) = (None, Snapshot::new());
    let mut play = |ticks: usize| {
        let fight = fight.get_or_insert_with(|| Fight::new(200));
        for tick in 1..=ticks {
            let place = fight.random.usize(..fight.agents.len());
            fight.crowd.despawn(fight.agents[place], &mut Arena).unwrap();
            fight.agents[place] = fight.spawn();
            fight.tick();
            let Fight { crowd, packs, .. } = fight;
            match tick % 1000 {
                100 | 600 => drop(crowd.reload(&packs[usize::from(tick % 1000 == 100)], &mut Arena).unwrap()),
                300 => drop(crowd.load(&crowd.save(), &Load::new(), &mut Arena).unwrap()),
                800 => {
                    crowd.snapshot_into(&mut snapshot);
                    crowd.restore(&snapshot).unwrap();
                }
                _ => {}
            }
        }
    };
    let early = growth(|| play(tenth));
    let late = early + growth(|| play(9 * tenth));
    if late > early + early / 20 {
        return Err(format!("memory grew from {early} to {late} bytes"));
    }
    let note = format!("after {} ticks; {early} after {tenth}", 10 * tenth);
    Ok(vec![Figure { side: "etho", value: late as f64, note }])
}
