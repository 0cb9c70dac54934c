//! A seeded fuzzer for all that etho reads: packs, saves, recordings and sources.
//!
//! An input follows from its number alone. Checksums are repaired, so that the verifier and the readers behind it are
//! reached, and whatever is accepted is run. An input fails if it panics, or holds more memory than is stated.

mod bytes;
mod meter;
mod random_game;
mod structure;

use std::panic::{AssertUnwindSafe, catch_unwind};

use etho_compiler::{MemorySources, Options};
use etho_format::container::seal;
use etho_runtime::{Crowd, Load, Pack, Replay, ReplayOptions};

use crate::generate::{Project, Rng, Spelling};
use meter::Meter;
pub use meter::{SEARCH_BYTES, Use};
pub use random_game::RandomGame;

/// The most that the agents of one input may take. The readers are told so, and refuse more.
const MEMORY: u64 = 16 << 20;

/// What an input is meant to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Target {
    PackBytes,
    PackStructure,
    CrowdSave,
    AgentSave,
    Recording,
    Source,
}

/// What an input that did no harm came to.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Outcome {
    pub target: Target,
    pub is_accepted: bool,
    /// The stage that came nearest to its limit on memory.
    pub tightest: Use,
}

/// One sound project, and all that can be made of it.
struct Seed {
    sources: Vec<(String, String)>,
    bytes: Vec<u8>,
    decoded: etho_format::Pack,
    pack: Pack,
    crowd: Vec<u8>,
    agent: Vec<u8>,
    recording: Vec<u8>,
}

/// The sound files that inputs are made from.
pub struct Corpus {
    examples: Vec<Seed>,
    generated: Vec<Seed>,
}

impl Corpus {
    /// The example behaviors, and this many generated projects, which are larger and are drawn less often.
    pub fn new(generated: u64) -> Corpus {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../behaviors");
        let read = |name: &str| (name.to_owned(), std::fs::read_to_string(folder.join(name)).expect(name));
        let examples = [
            "fighter.ron boss.ron",
            "guard.ron",
            "neutral.ron",
            "beer.ron",
            "soldier.ron",
            "tactics.ron",
            "shooter.json",
        ];
        let examples = (0..).zip(examples).map(|(seed, files)| Seed::new(files.split(' ').map(read).collect(), seed));
        let generated =
            (0..generated).map(|seed| Seed::new(Project::generate(&mut Rng::new(seed)).sources(Spelling::Ron), seed));
        // A machine that multiplies its own events records up to 100 MB, which would take all the time.
        let generated = generated.filter(|seed| seed.recording.len() < 1 << 20);
        Corpus { examples: examples.collect(), generated: generated.collect() }
    }

    /// Makes the input with this number and tries it. An error says what harm it did.
    pub fn attempt(&self, number: u64) -> Result<Outcome, String> {
        let mut meter = Meter::default();
        let (target, is_accepted) = catch_unwind(AssertUnwindSafe(|| self.run(number, &mut meter)))
            .map_err(|_| format!("input {number} panicked"))?;
        match meter.tightest {
            excess if excess.share() > 1.0 => Err(format!("input {number}, {target:?}: {excess}")),
            tightest => Ok(Outcome { target, is_accepted, tightest }),
        }
    }

    fn run(&self, number: u64, meter: &mut Meter) -> (Target, bool) {
        use Target::*;
        let rng = &mut Rng::new(number);
        let seeds = if rng.percent(5) { &self.generated } else { &self.examples };
        let (seed, other) = (&seeds[rng.below(seeds.len())], &seeds[rng.below(seeds.len())]);
        let target = match rng.below(100) {
            ..30 => PackBytes,
            30..50 => PackStructure,
            50..66 => CrowdSave,
            66..80 => AgentSave,
            80..95 => Recording,
            _ => Source,
        };
        let load = Load::new().memory_limit(MEMORY);
        let game = &mut RandomGame::new(rng.roll());
        let is_accepted = match target {
            PackBytes => run_pack(&sealed(&seed.bytes, &other.bytes, rng), seed, game, meter),
            PackStructure => run_pack(&structure::mutated(&seed.decoded, rng).write(), seed, game, meter),
            CrowdSave | AgentSave => {
                let mut crowd = Crowd::new(&seed.pack);
                let bytes = match target {
                    CrowdSave => sealed(&seed.crowd, &other.crowd, rng),
                    _ => sealed(&seed.agent, &other.agent, rng),
                };
                let loaded = meter.load(bytes.len(), || match target {
                    CrowdSave => crowd.load(&bytes, &load, game).map(drop),
                    _ => crowd.load_agent(&bytes, &load, game).map(drop),
                });
                loaded.is_ok().then(|| meter.run(|| exercise(crowd, &seed.pack, game))).is_some()
            }
            Recording => run_recording(&sealed(&seed.recording, &other.recording, rng), meter),
            Source => {
                let mut sources: Vec<_> =
                    seed.sources.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes())).collect();
                let file = rng.below(sources.len());
                bytes::mutate_text(&mut sources[file].1, other.sources.last().unwrap().1.as_bytes(), rng);
                let length = sources.iter().map(|source| source.1.len()).sum();
                meter.compile(length, || compile(sources, true)).is_some_and(|bytes| {
                    assert!(run_pack(&bytes, seed, game, meter), "the compiler's own pack is refused");
                    true
                })
            }
        };
        (target, is_accepted)
    }
}

impl Seed {
    fn new(sources: Vec<(String, String)>, seed: u64) -> Seed {
        let files = sources.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes())).collect();
        let bytes = compile(files, seed % 4 != 1).expect("the corpus compiles");
        let (decoded, pack) = (etho_format::Pack::read(&bytes).unwrap(), Pack::load(&bytes).unwrap());
        let (mut crowd, game) = (Crowd::new(&pack), &mut RandomGame::new(seed));
        game.populate(&mut crowd, 2);
        game.play(&mut crowd, 3);
        crowd.start_recording();
        game.play(&mut crowd, 3);
        game.populate(&mut crowd, 1);
        game.play(&mut crowd, 2);
        let agent = crowd.save_agent(crowd.agents().next().unwrap()).unwrap();
        Seed { sources, bytes, decoded, pack, agent, crowd: crowd.save(), recording: crowd.stop_recording().unwrap() }
    }
}

/// The first of several files is a library.
fn compile(files: Vec<(String, Vec<u8>)>, strip: bool) -> Option<Vec<u8>> {
    let paths: Vec<String> = files.iter().skip(usize::from(files.len() > 1)).map(|file| file.0.clone()).collect();
    let sources = files.into_iter().fold(MemorySources::new(), |all, (path, text)| all.with(&path, text));
    etho_compiler::compile(&sources, &paths, &Options::new().strip(strip)).pack().map(Into::into)
}

fn sealed(original: &[u8], other: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    bytes::mutate(&mut bytes, other, rng);
    if rng.percent(99) {
        seal(&mut bytes);
    }
    bytes
}

fn run_pack(bytes: &[u8], seed: &Seed, game: &mut RandomGame, meter: &mut Meter) -> bool {
    let Ok(pack) = meter.read(bytes.len(), || Pack::load(bytes)) else { return false };
    meter.run(|| {
        let mut crowd = Crowd::new(&pack);
        // Half of the agents come from a sound save, which takes them across from the sound pack.
        if game.rng.percent(50) || crowd.load(&seed.crowd, &Load::new().memory_limit(MEMORY), game).is_err() {
            game.populate(&mut crowd, 2);
        }
        exercise(crowd, &seed.pack, game)
    });
    true
}

/// Ticks, hashes, saves, reloads and despawns. Gives the memory of the searches.
fn exercise(mut crowd: Crowd, sound: &Pack, game: &mut RandomGame) -> Vec<usize> {
    let crowd = &mut crowd;
    game.play(crowd, 3);
    match game.rng.below(8) {
        0 => _ = crowd.load(&crowd.save(), &Load::new().memory_limit(MEMORY), game),
        1 => _ = crowd.reload(sound, game),
        2 => crowd.restore(&crowd.snapshot()).unwrap(),
        3 => game.populate(crowd, 1),
        _ => _ = crowd.state_hash(),
    }
    game.play(crowd, 1);
    for agent in crowd.agents().collect::<Vec<_>>() {
        _ = (crowd.active_states(agent), crowd.running_actions(agent), crowd.plan_of(agent));
        _ = crowd.despawn(agent, game);
    }
    crowd.search_bytes().collect()
}

fn run_recording(bytes: &[u8], meter: &mut Meter) -> bool {
    let opened = meter.load(bytes.len(), || Replay::with(bytes, &ReplayOptions::new().memory_limit(MEMORY)));
    let Ok(mut replay) = opened else { return false };
    meter.run(|| {
        let first = replay.crowd().agents().next();
        first.into_iter().for_each(|agent| replay.trace(agent, true));
        while let Ok(Some(_)) = replay.step(&mut ()) {}
        replay.crowd().search_bytes().collect()
    });
    true
}
