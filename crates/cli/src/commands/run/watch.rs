//! `etho run --watch`: a crowd that runs at the pace of the clock, and takes each edit without starting again.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use etho_runtime::{Crowd, Error, ErrorKind, Fate, Load, Pack, Report, Subject};
use etho_scenario::random::{Group, RandomGame, Rng, TICKS_A_SECOND};

use super::{Args, load, refused, tick};
use crate::exit::{Outcome, Stop};
use crate::files::Disk;
use crate::terminal;
use crate::watch::Changes;

/// How many ticks pass between two lines on what the agents are doing.
const STATUS_EVERY: u64 = 2 * TICKS_A_SECOND;

/// Runs until the process is stopped. `disk` has read the sources of the crowd's pack.
pub fn run(args: &Args, disk: &Disk, mut crowd: Crowd, mut groups: Vec<Group>) -> Outcome {
    let mut changes = Changes::under(std::slice::from_ref(&args.file))?;
    changes.include(disk.files_read());
    let (mut games, mut rng, mut next) =
        (RandomGame::for_threads(args.threads, args.seed, &groups), Rng::new(args.seed), Instant::now());
    for number in 0.. {
        let now = number * 1_000_000 / TICKS_A_SECOND;
        groups.iter_mut().for_each(|group| group.draw(&mut rng, now));
        tick(&mut crowd, &groups, &mut games, now)?;
        if number % STATUS_EVERY == 0 {
            status(&crowd, &mut groups, &mut games).map_err(refused)?;
        }
        if number == 0 {
            terminal::note("watching for changes; press Ctrl-C to stop");
        }
        // A crowd that is too large for the pace runs slow, and does not rush to make up for it.
        next = Instant::now().max(next + Duration::from_secs(1) / TICKS_A_SECOND as u32);
        if changes.wait_until(next) {
            let disk = Disk::default();
            match reload(args, &disk, &mut crowd, &mut groups, &mut games[0]) {
                Ok(report) => show(&report),
                Err(stop) => {
                    stop.print(args.format);
                    terminal::note("the agents go on with the last good version");
                }
            }
            games = RandomGame::for_threads(args.threads, args.seed, &groups);
            changes.include(disk.files_read());
        }
    }
    unreachable!("the ticks never run out")
}

fn reload(
    args: &Args,
    disk: &Disk,
    crowd: &mut Crowd,
    groups: &mut [Group],
    game: &mut RandomGame,
) -> Result<Report, Stop> {
    let bytes = load(&args.file, disk)?;
    let pack = Pack::load(&bytes).map_err(|error| Stop::bad_pack(&args.file, &error))?;
    let decoded = etho_format::Pack::read(&bytes).map_err(|error| Stop::bad_pack(&args.file, &error))?;
    let report = match crowd.reload(&pack, game) {
        // Unlike a real game, the stand-in can follow a change of type: it moves to a crowd that has bound nothing.
        Err(error) if error.kind() == ErrorKind::WrongType => {
            let mut unbound = Crowd::new(&pack);
            let loaded = unbound.load(&crowd.save(), &Load::new().memory_limit(u64::MAX), game).map_err(refused)?;
            *crowd = unbound;
            loaded.report().clone()
        }
        other => other.map_err(refused)?,
    };
    for behavior in &decoded.behaviors {
        let own = groups.iter_mut().filter(|group| group.name == behavior.schema.name);
        own.into_iter().try_for_each(|group| group.rebind(crowd, &behavior.schema, args.agents)).map_err(refused)?;
    }
    Ok(report)
}

/// Lists what a reload has changed, leaving out the keys that were kept.
fn show(report: &Report) {
    let notable =
        report.changes().iter().filter(|change| (change.subject(), change.fate()) != (Subject::Key, Fate::Kept));
    let heading = if report.kept_everything() { "reloaded, keeping everything" } else { "reloaded" };
    terminal::lines([heading.into()].into_iter().chain(notable.map(|change| format!("  {change}"))));
}

fn status(crowd: &Crowd, groups: &mut [Group], games: &mut [RandomGame]) -> Result<(), Error> {
    for group in groups {
        group.counts = Default::default();
        group.count(crowd)?;
        let shares = |counts: &BTreeMap<String, u64>| {
            let share = |(name, &count): (&String, &u64)| {
                format!("{name} {:.0}%", count as f64 * 100.0 / group.counts.looked_at as f64)
            };
            counts.iter().map(share).collect::<Vec<_>>().join(", ")
        };
        let both = [shares(&group.counts.states), shares(&group.counts.actions)];
        let doing: Vec<_> = both.into_iter().filter(|shares| !shares.is_empty()).collect();
        terminal::lines([format!("{:>4} s  {}: {}", crowd.now() / 1_000_000, group.name, doing.join(" | "))]);
    }
    let faults = games.iter_mut().flat_map(|game| std::mem::take(&mut game.faults));
    terminal::lines(
        faults.map(|(fault, times)| format!("        {fault} ({})", terminal::count(times as usize, "time"))),
    );
    Ok(())
}
