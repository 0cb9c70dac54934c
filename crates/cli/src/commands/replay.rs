//! `etho replay`: runs a recording again, or turns one of its agents into a test.

use std::path::{Path, PathBuf};

use etho_debugger::transcribe::transcribe;
use etho_format::container::RECORDING;
use etho_runtime::{Agent, Entity, Error, Pack, Replay, ReplayOptions};
use serde_json::json;

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk, Holds};
use crate::progress::Progress;
use crate::report::{Format, Message};
use crate::terminal::{self, count};

#[derive(clap::Args)]
pub struct Args {
    /// A recording that a game or `etho run --record` wrote
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// Stop after this many ticks
    #[arg(long, value_name = "N")]
    ticks: Option<usize>,
    /// Replay under this source or pack, to see where an edit first changes a call
    #[arg(long, value_name = "FILE", conflicts_with = "to_test", value_hint = clap::ValueHint::FilePath)]
    with: Option<PathBuf>,
    /// Write one agent's thinks as a test, to a file named NAME.test.ron
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    to_test: Option<PathBuf>,
    /// The agent's entity, or its index if it has none [default: the first that thinks]
    #[arg(long, value_name = "N", requires = "to_test")]
    agent: Option<u64>,
    /// The path that the test gives its behavior [default: BEHAVIOR.ron or .json, beside it]
    #[arg(long, value_name = "PATH", requires = "to_test")]
    source: Option<String>,
    /// How to print the result
    #[arg(long, default_value = "text", value_parser = Format::among(&[Format::Text, Format::Json]))]
    pub format: Format,
    #[command(flatten)]
    force: files::Force,
}

pub fn run(args: &Args) -> Outcome {
    let bytes = files::read_marked(&args.file, RECORDING)?;
    let mut options = ReplayOptions::new().memory_limit(super::run::MOST_MEMORY);
    if let Some(path) = &args.with {
        let bytes = super::run::load(path, &Disk::default())?;
        options = options.pack(&Pack::load(&bytes).map_err(|error| Stop::bad_pack(path, &error))?);
    }
    let mut replay = Replay::with(&bytes, &options).map_err(|error| refused(&args.file, &error))?;
    let ticks = replay.ticks().min(args.ticks.unwrap_or(usize::MAX));
    match &args.to_test {
        Some(path) => write_test(args, path, &mut replay, ticks),
        None => compare(args, &mut replay, ticks),
    }
}

fn compare(args: &Args, replay: &mut Replay, ticks: usize) -> Outcome {
    let (mut progress, mut done, mut departure) = (Progress::new("tick", ticks as u64), 0, None);
    while done < ticks
        && departure.is_none()
        && let Some(tick) = replay.step(&mut ()).map_err(|error| refused(&args.file, &error))?
    {
        departure = tick.difference.map(|difference| (tick.tick, tick.now as f64 / 1e6, difference));
        done += 1;
        progress.reach(done as u64);
    }
    drop(progress);
    let hash = format!("{:016x}", replay.crowd().state_hash());
    if args.format == Format::Json {
        let difference = departure.as_ref().map(|(tick, at, cause)| {
            json!({"tick": tick, "at": at, "cause": cause.to_string(), "fixed": cause.fix().is_some()})
        });
        terminal::out_json(
            &json!({"same": departure.is_none(), "ticks": done, "state_hash": hash, "difference": difference}),
        );
    } else {
        terminal::lines([match &departure {
            Some((tick, at, cause)) => format!("tick {tick} ({at} s) is the first that differs: {cause}"),
            None if args.with.is_some() => format!("{}: every call is as recorded", count(done, "tick")),
            None => format!("{} as recorded; state hash {hash}", count(done, "tick")),
        }]);
    }
    Ok(if departure.is_some() { Exit::Failed } else { Exit::Fine })
}

fn write_test(args: &Args, path: &Path, replay: &mut Replay, ticks: usize) -> Outcome {
    if !path.to_string_lossy().ends_with(".test.ron") {
        let message = Message::error("bad-argument", format!("`{}` is not named as a test in RON", path.display()));
        return Err(Stop::usage(message.help("end its name with `.test.ron`")));
    }
    let is_chosen = |agent: Agent, entity: Entity| {
        args.agent.is_none_or(|wanted| wanted == entity.get().unwrap_or(agent.index() as u64))
    };
    let who = args.agent.map_or("the first agent".into(), |agent| format!("agent {agent}"));
    let no_test = |cause: &str| {
        Stop::failed(Message::error("cannot-replay", format!("{who} gives no test: {cause}")).in_file(&args.file))
    };
    let transcript = transcribe(replay, &is_chosen, ticks).map_err(|error| refused(&args.file, &error))?;
    let transcript = transcript.ok_or_else(|| no_test("it never thinks in this recording"))?;
    if let (0, Some((_, cause))) = (transcript.steps.len(), &transcript.cut_short) {
        return Err(no_test(cause));
    }
    let [ron, json] = ["ron", "json"].map(|extension| format!("{}.{extension}", transcript.behavior));
    let beside = if path.with_file_name(&json).exists() { json } else { ron };
    let name = format!("{who} of {}", args.file.file_name().unwrap_or_default().display());
    args.force.write(path, Holds::Editable, transcript.to_ron(args.source.as_ref().unwrap_or(&beside), &name))?;
    if args.format == Format::Json {
        let cut_short = transcript.cut_short.as_ref().map(|(tick, cause)| json!({"tick": tick, "cause": cause}));
        terminal::out_json(&json!({"steps": transcript.steps.len(), "cut_short": cut_short}));
    } else {
        terminal::lines([format!("wrote {} to {}", count(transcript.steps.len(), "step"), path.display())]);
        if let Some((tick, cause)) = &transcript.cut_short {
            terminal::note(&format!("the test ends before tick {tick}: {cause}"));
        }
    }
    Ok(Exit::Fine)
}

pub fn refused(file: &Path, error: &Error) -> Stop {
    Stop::failed(Message::error("cannot-replay", format!("cannot replay `{}`: {error}", file.display())).in_file(file))
}
