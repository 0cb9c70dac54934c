//! `etho run`: a crowd with random inputs and a stand-in for the game.

mod summary;
mod watch;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::value_parser;
use etho_runtime::{Crowd, Options, Pack};
use etho_scenario::random::{Group, RandomGame, Rng, TICKS_A_SECOND};

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk, Holds};
use crate::progress::Progress;
use crate::report::{Format, Message};
use summary::Summary;

/// How many times in a run the agents' states and actions are counted.
const SAMPLES: u64 = 20;
/// Bytes of agents' state beyond which a run is refused, rather than left to exhaust the machine.
pub(super) const MOST_MEMORY: u64 = 8 << 30;

#[derive(clap::Args)]
pub struct Args {
    /// A source, or a pack that `etho build` wrote
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// How many agents to spawn
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..=50_000_000))]
    agents: u32,
    /// How many ticks to run, at 60 to the second
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u32).range(1..))]
    ticks: u32,
    /// How many threads share each tick
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=256))]
    threads: u32,
    /// The number from which every draw follows
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run only this behavior of the pack [default: all, in equal numbers]
    #[arg(long, value_name = "NAME")]
    behavior: Option<String>,
    /// The size of squads [default: 5 with shared keys or tokens, otherwise 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    squad: Option<u32>,
    /// Keep running at the pace of the clock, and reload the crowd whenever its files change
    #[arg(long, conflicts_with_all = ["ticks", "record", "format"])]
    watch: bool,
    /// Write a recording for `etho replay`; the times then include making it
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    record: Option<PathBuf>,
    /// How to print the result
    #[arg(long, default_value = "text", value_parser = Format::among(&[Format::Text, Format::Json]))]
    pub format: Format,
    #[command(flatten)]
    force: files::Force,
}

pub fn run(args: &Args) -> Outcome {
    args.record.iter().try_for_each(|path| args.force.check(path, Holds::Recording))?;
    let disk = Disk::default();
    let bytes = load(&args.file, &disk)?;
    let pack = Pack::load(&bytes).map_err(|error| Stop::bad_pack(&args.file, &error))?;
    let mut crowd = Crowd::with(&pack, Options::new().seed(args.seed));
    let mut groups = spawn(args, &bytes, &mut crowd)?;
    if args.threads > 1 {
        // The calling thread takes a share of each tick too.
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(args.threads as usize).use_current_thread().build_global();
        pool.map_err(|error| Stop::usage(Message::error("cannot-run", format!("cannot start the threads: {error}"))))?;
    }

    if args.watch {
        return watch::run(args, &disk, crowd, groups);
    } else if args.record.is_some() {
        crowd.start_recording();
    }

    let (ticks, mut games) = (u64::from(args.ticks), RandomGame::for_threads(args.threads, args.seed, &groups));
    let (mut rng, mut spent, mut progress) = (Rng::new(args.seed), Duration::ZERO, Progress::new("tick", ticks));
    let mut worst = (Duration::ZERO, 0);
    for tick in 0..ticks {
        let now = tick * 1_000_000 / TICKS_A_SECOND;
        groups.iter_mut().for_each(|group| group.draw(&mut rng, now));
        let began = Instant::now();
        self::tick(&mut crowd, &groups, &mut games, now)?;
        let took = began.elapsed();
        (spent, worst) = (spent + took, worst.max((took, tick)));
        if (ticks - 1 - tick) % ticks.div_ceil(SAMPLES) == 0 {
            groups.iter_mut().try_for_each(|group| group.count(&crowd)).map_err(refused)?;
        }
        progress.reach(tick + 1);
    }
    drop(progress);
    args.record
        .iter()
        .zip(crowd.stop_recording())
        .try_for_each(|(path, bytes)| args.force.write(path, Holds::Recording, bytes))?;
    Summary { args, crowd: &crowd, groups: &groups, games: &games, spent, worst }.print();
    Ok(Exit::Fine)
}

/// Hands over what has been drawn, and ticks.
fn tick(crowd: &mut Crowd, groups: &[Group], games: &mut [RandomGame], now: u64) -> Result<(), Stop> {
    groups.iter().try_for_each(|group| group.hand_over(crowd)).map_err(refused)?;
    match games {
        [game] => crowd.tick(now, game),
        games => crowd.tick_on_rayon(now, games),
    };
    Ok(())
}

/// The bytes of the pack, compiled first if the file is a source.
pub(super) fn load(file: &Path, disk: &Disk) -> Result<Vec<u8>, Stop> {
    if files::kind(file).is_none() {
        return files::read_marked(file, etho_format::PACK);
    }
    let compiled = etho_compiler::compile(disk, &[disk.source_name(file)?], &Default::default());
    compiled.pack().map(Into::into).ok_or_else(|| Stop::errors(&compiled))
}

/// Shares the agents out among the behaviors.
fn spawn(args: &Args, bytes: &[u8], crowd: &mut Crowd) -> Result<Vec<Group>, Stop> {
    let pack = etho_format::Pack::read(bytes).map_err(|error| Stop::bad_pack(&args.file, &error))?;
    let chosen = files::chosen_behaviors(&pack, args.behavior.as_deref())?;
    if chosen.is_empty() {
        let message = Message::no_root(format!("`{}` has no `root`, so there is nothing to run", args.file.display()));
        return Err(Stop::failed(message.in_file(&args.file)));
    }
    let (agents, kinds) = (u64::from(args.agents), chosen.len() as u64);
    let state = |schema: &etho_format::Schema| u64::from(schema.words) * 4 + u64::from(schema.bits) / 8;
    let memory = chosen.iter().map(|behavior| state(&behavior.schema)).sum::<u64>() / kinds * agents;
    if memory > MOST_MEMORY {
        let text =
            format!("{agents} of these agents need {} GiB, and the limit is {}", memory >> 30, MOST_MEMORY >> 30);
        return Err(Stop::usage(Message::error("cannot-run", text).help("ask for fewer with `--agents`")));
    }
    let mut groups = Vec::new();
    for (position, behavior) in (0..).zip(chosen) {
        let entities = 1 + (agents * position).div_ceil(kinds)..1 + (agents * (position + 1)).div_ceil(kinds);
        if !entities.is_empty() {
            groups.push(
                Group::spawn(crowd, &behavior.schema, entities, args.agents, args.squad, args.seed).map_err(refused)?,
            );
        }
    }
    Ok(groups)
}

fn refused(error: etho_runtime::Error) -> Stop {
    Stop::failed(Message::error("cannot-run", error.to_string()))
}
