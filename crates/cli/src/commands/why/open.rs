//! Opens a replay of a test or a recording, finds its sources, and picks the agent.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use etho_compiler::{Session, suggest};
use etho_debugger::{RecordedAgent, TracedReplay, Version, record_test};
use etho_format::container::RECORDING;

use super::Args;
use crate::commands::replay::refused;
use crate::exit::{Exit, Stop};
use crate::files::{self, Disk, Kind};
use crate::report::Message;

/// A replay at its beginning, with its agent watched.
pub struct Opened {
    pub replay: TracedReplay,
    /// What the reader should know before the answer.
    pub notes: Vec<String>,
    /// For a test: how many ticks there had been by the end of each step.
    pub step_ends: Option<Vec<usize>>,
}

pub fn test(args: &Args) -> Result<Opened, Stop> {
    if !args.source.is_empty() {
        return Err(wrong(args, "`--source` is for recordings", "a test file names its behavior itself"));
    }
    let disk = Disk::default();
    let mut session = Session::new(&disk);
    let path = disk.names([&args.file])?.concat();
    let Some(file) = session.tests(&path).filter(|_| !session.has_errors()) else {
        return Err(Stop::errors(&session.finish()));
    };
    let wanted = args.test.as_deref().unwrap_or_default();
    let exact = file.tests.iter().find(|test| test.name.value == wanted);
    let Some(test) = exact.or_else(|| file.tests.iter().find(|test| test.name.value.contains(wanted))) else {
        let names = file.tests.iter().map(|test| &*test.name.value);
        return Err(wrong(args, format!("no test has `{wanted}` in its name"), choices(wanted, names)));
    };
    let Some(recorded) = record_test(&mut session, test) else { return Err(Stop::errors(&session.finish())) };
    let mut notes = Vec::from_iter(recorded.failure.map(|failure| format!("{}.", failure.message())));
    if exact.is_none() && file.tests.iter().filter(|test| test.name.value.contains(wanted)).count() > 1 {
        notes.insert(0, format!("This is the test `{}`; `--test` picks another.", test.name.value));
    }

    let mut replay = TracedReplay::open(&recorded.recording).map_err(|error| refused(&args.file, &error))?;
    replay.add_version(recorded.version);
    let position = test.agents.iter().position(|agent| Some(&agent.name) == args.agent.as_ref());
    let entity = match (position, number(args)) {
        (Some(position), _) => Some(position as u64 + 1),
        (None, Ok(entity)) => entity,
        (None, Err(name)) => {
            let names = test.agents.iter().map(|agent| &*agent.name).filter(|name| !name.is_empty());
            return Err(wrong(args, format!("the test has no agent named `{name}`"), choices(name, names)));
        }
    };
    let agent = find_agent(args, &mut replay, entity)?.agent;
    replay.watch(agent).map_err(|error| refused(&args.file, &error))?;
    Ok(Opened { replay, notes, step_ends: Some(recorded.step_ends) })
}

pub fn recording(args: &Args) -> Result<Opened, Stop> {
    if args.test.is_some() || files::kind(&args.file) == Some(Kind::Source) {
        let help = "`etho why` reads a test file (NAME.test.ron) or a recording (`etho run FILE --record OUT`)";
        return Err(wrong(args, format!("`{}` is not a test file", args.file.display()), help));
    }
    let entity =
        number(args).map_err(|name| wrong(args, format!("`{name}` is not a number"), "an agent goes by its entity"))?;
    let bytes = files::read_marked(&args.file, RECORDING)?;
    let mut replay = TracedReplay::open(&bytes).map_err(|error| refused(&args.file, &error))?;
    let RecordedAgent { agent, behavior: name, .. } = find_agent(args, &mut replay, entity)?;

    let paths = if args.source.is_empty() {
        guesses(&args.file, &replay, &name)
    } else {
        args.exclude.find(&args.source)?.sources
    };
    let (disk, mut errors, mut is_found) = (Disk::default(), Vec::new(), false);
    // Each is built alone, since a folder may hold behaviors that cannot share a pack, and files with errors.
    for path in disk.names(paths)? {
        let mut session = Session::new(&disk);
        let behavior = session.behavior(&path).filter(|behavior| behavior.name == name && behavior.root.is_some());
        match behavior.and_then(|behavior| Version::build(&mut session, &[behavior])) {
            Some(version) => {
                replay.add_version(version);
                is_found = true;
            }
            None => errors.extend(Message::errors(&session.finish())),
        }
    }
    if !is_found {
        let message = Message::error("no-files", format!("no source of the behavior `{name}` was found"));
        let exit = if errors.is_empty() { Exit::Usage } else { Exit::Failed };
        errors.push(message.in_file(&args.file).help("name its file or folder with `--source`"));
        return Err(Stop { exit, messages: errors });
    }
    replay.watch(agent).map_err(|error| refused(&args.file, &error))?;
    Ok(Opened { replay, notes: Vec::new(), step_ends: None })
}

/// The files of the pack's debug section and those named after the behavior, from here or beside the recording.
fn guesses(recording: &Path, replay: &TracedReplay, name: &str) -> Vec<PathBuf> {
    let debug = replay.crowd().pack().stored(name).and_then(|stored| stored.debug.as_ref());
    let named = debug
        .iter()
        .flat_map(|debug| debug.files.iter().cloned())
        .chain([format!("{name}.ron"), format!("{name}.json")]);
    let folder = recording.parent().unwrap_or(Path::new(""));
    let mut seen = BTreeSet::new();
    let paths = named.flat_map(|file| [PathBuf::from(&file), folder.join(file)]);
    paths
        .filter(|path| {
            files::kind(path) == Some(Kind::Source) && path.is_file() && seen.insert(path.canonicalize().ok())
        })
        .collect()
}

/// `--agent` as a number, with or without `#`. The error is its text.
fn number(args: &Args) -> Result<Option<u64>, &str> {
    args.agent.as_deref().map(|text| text.strip_prefix('#').unwrap_or(text).parse().map_err(|_| text)).transpose()
}

/// Replays until the agent appears.
fn find_agent(args: &Args, replay: &mut TracedReplay, wanted: Option<u64>) -> Result<RecordedAgent, Stop> {
    let number = |recorded: &RecordedAgent| recorded.entity.unwrap_or(recorded.agent.index() as u64);
    let mut passed = 0;
    loop {
        if let Some(recorded) =
            replay.agents()[passed..].iter().find(|recorded| wanted.is_none_or(|it| it == number(recorded)))
        {
            return Ok(recorded.clone());
        }
        passed = replay.agents().len();
        if replay.advance(1).map_err(|error| refused(&args.file, &error))? == 0 {
            let numbers: Vec<String> = replay.agents().iter().map(|recorded| number(recorded).to_string()).collect();
            let text = wanted.map_or("there is no agent".into(), |wanted| format!("there is no agent {wanted}"));
            return Err(wrong(args, text, choices("", numbers.iter().map(String::as_str))));
        }
    }
}

/// The help for an unknown name.
pub fn choices<'a>(written: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let meant = suggest::did_you_mean(written, known.clone()).filter(|_| !written.is_empty());
    meant.unwrap_or_else(|| match suggest::listing(known, "and") {
        none if none.is_empty() => "it has none to choose from".into(),
        names => format!("it has {names}"),
    })
}

fn wrong(args: &Args, text: impl Into<String>, help: impl Into<String>) -> Stop {
    Stop::usage(Message::error("bad-argument", text.into()).in_file(&args.file).help(help.into()))
}
