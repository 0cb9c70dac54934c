//! `etho sim`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use etho_arena::{Animation, Arena, Observer, Phase, Summary};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Holds};
use crate::report::{Format, Message};
use crate::scenes::{self, Loaded};
use crate::terminal::{self, harmless};

#[derive(clap::Args)]
pub struct Args {
    /// A scene: NAME.scene.ron or NAME.scene.json
    #[arg(value_hint = clap::ValueHint::FilePath)]
    scene: PathBuf,
    /// Use this seed instead of the scene's
    #[arg(long)]
    seed: Option<u64>,
    /// Play this many matches, from the seed upwards, and report win rates
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000), conflicts_with_all = ["picture", "record"])]
    seeds: Option<u64>,
    /// End in a draw after this long instead of the scene's `seconds`
    #[arg(long, value_parser = seconds)]
    seconds: Option<f64>,
    /// Write the match as an animated GIF
    #[arg(long, value_name = "FILE.gif", value_parser = gif)]
    picture: Option<PathBuf>,
    /// Write a recording of the agents' thinks, for `etho replay`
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
    args.picture.iter().try_for_each(|path| args.force.check(path, Holds::Gif))?;
    if args.record.is_some() && args.record == args.picture {
        return Err(Stop::usage(Message::error("bad-output", "`--record` and `--picture` name the same file")));
    }
    let scene = scenes::load(&args.scene)?;
    let seed = args.seed.unwrap_or(scene.stage.seed());
    let (text, value) = match args.seeds {
        Some(count) => many(&scene, args, seed, count)?,
        None => one(&scene, args, seed)?,
    };
    if args.format == Format::Json {
        terminal::out_json(&value)
    } else {
        terminal::out(text)
    }
    Ok(Exit::Fine)
}

fn begin(scene: &Loaded, args: &Args, seed: u64) -> Result<Arena, Stop> {
    let mut arena = Arena::new(&scene.stage, &scene.cast, seed)
        .map_err(|errors| Stop::failed(Message::error("bad-scene", errors[0].to_string()).in_file(&args.scene)))?;
    args.seconds.into_iter().for_each(|seconds| arena.set_time_limit(seconds));
    Ok(arena)
}

fn one(scene: &Loaded, args: &Args, seed: u64) -> Result<(String, Value), Stop> {
    let mut arena = begin(scene, args, seed)?;
    let mut animation = args.picture.as_ref().map(|_| Animation::new(&scene.stage, arena.time_limit()));
    if args.record.is_some() {
        arena.crowd_mut().start_recording();
    }
    let mut clock = Stopwatch { since: Instant::now(), spent: [Duration::ZERO; 3] };
    while !arena.is_over() {
        clock.since = Instant::now();
        arena.step_with(&mut clock);
        animation.iter_mut().for_each(|animation| animation.watch(&arena));
    }
    if let Some((path, recording)) = args.record.as_ref().zip(arena.crowd_mut().stop_recording()) {
        args.force.write(path, Holds::Recording, recording)?;
    }
    if let Some((path, animation)) = args.picture.as_ref().zip(animation) {
        args.force.write(path, Holds::Gif, animation.finish())?;
    }

    let (summary, teams) = (arena.summary(), scene.stage.teams());
    let winner = summary.winner.map(|team| &teams[team]);
    let [senses, decisions, movement] = clock.spent.map(|spent| spent.as_secs_f64() * 1e3 / summary.ticks as f64);
    let outcome = winner.map_or("no winner".into(), |team| format!("{} won", harmless(team)));
    let mut text = format!("{outcome} after {:.1} s (seed {seed})\n\n", summary.seconds);
    let mut rows = vec![["group", "team", "alive", "kills", "damage", "walked"].map(String::from)];
    let mut groups = Vec::new();
    for group in &summary.groups {
        let (name, team, alive) =
            (group.name.clone(), teams[group.team].clone(), format!("{}/{}", group.alive, group.spawned));
        groups.push(json!({
            "name": name, "team": team, "spawned": group.spawned, "alive": group.alive,
            "kills": group.kills, "damage": group.damage, "distance": group.distance,
        }));
        rows.push([
            name,
            team,
            alive,
            group.kills.to_string(),
            format!("{:.0}", group.damage),
            format!("{:.0}", group.distance),
        ]);
    }
    text += &table(&rows, 2);
    let minds = (0..arena.frame().agents.len()).filter_map(|id| arena.mind(id));
    let mut carried = std::collections::BTreeMap::<String, i64>::new();
    minds.flat_map(|mind| mind.carries).for_each(|(item, count)| *carried.entry(item).or_default() += i64::from(count));
    if !carried.is_empty() {
        let items: Vec<_> = carried.iter().map(|(item, count)| format!("{count} {}", harmless(item))).collect();
        text += &format!("\ncarried at the end: {}\n", items.join(", "));
    }
    text += &format!(
        "\na tick took {:.3} ms: senses {senses:.3}, decisions {decisions:.3}, movement {movement:.3}\n",
        senses + decisions + movement
    );
    note_faults(std::slice::from_ref(&summary));
    let value = json!({
        "winner": winner, "seed": seed, "seconds": summary.seconds, "ticks": summary.ticks, "groups": groups,
        "carried": carried, "faults": summary.faults, "state_hash": format!("{:016x}", arena.state_hash()),
        "ms_per_tick": {"senses": senses, "decisions": decisions, "movement": movement},
    });
    Ok((text, value))
}

fn many(scene: &Loaded, args: &Args, first: u64, count: u64) -> Result<(String, Value), Stop> {
    let play = |number: u64| {
        let mut arena = begin(scene, args, first.wrapping_add(number))?;
        while !arena.is_over() {
            arena.step();
        }
        Ok(arena.summary())
    };
    let matches: Vec<Summary> = (0..count).into_par_iter().map(play).collect::<Result<_, Stop>>()?;
    let total = count as f64;
    let wins = |team: Option<usize>| matches.iter().filter(|played| played.winner == team).count();
    let seconds = matches.iter().map(|played| played.seconds).sum::<f64>() / total;

    let mut rows = vec![["team", "wins", "rate", "95% range", "survivors"].map(String::from)];
    let mut teams = Vec::new();
    for (team, name) in scene.stage.teams().iter().enumerate() {
        let (wins, groups) = (wins(Some(team)), matches.iter().flat_map(|played| &played.groups));
        let survivors =
            groups.filter(|group| group.team == team).map(|group| group.alive).sum::<usize>() as f64 / total;
        let (rate, [low, high]) = (wins as f64 / total, interval(wins as f64, total));
        teams.push(
            json!({"name": name, "wins": wins, "win_rate": rate, "interval": [low, high], "survivors": survivors}),
        );
        let (rate, range) = (format!("{:.1}%", 100.0 * rate), format!("{:.0}-{:.0}%", 100.0 * low, 100.0 * high));
        rows.push([name.clone(), wins.to_string(), rate, range, format!("{survivors:.1}")]);
    }
    note_faults(&matches);
    let draws = terminal::count(wins(None), "draw");
    let text =
        format!("{count} played from seed {first}, of {seconds:.1} s on average; {draws}\n\n{}", table(&rows, 1));
    let faults: u64 = matches.iter().map(|played| played.faults).sum();
    Ok((
        text,
        json!({"matches": count, "seed": first, "seconds": seconds, "draws": wins(None), "teams": teams, "faults": faults}),
    ))
}

/// Wilson's interval, in which the true rate lies with 95% confidence.
fn interval(wins: f64, matches: f64) -> [f64; 2] {
    const Z: f64 = 1.96;
    let spread = Z * (wins * (matches - wins) / matches + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|shift| ((wins + Z * Z / 2.0 + shift) / (matches + Z * Z)).clamp(0.0, 1.0))
}

fn note_faults(matches: &[Summary]) {
    if let Some(first) = matches.iter().find_map(|played| played.first_fault.as_ref()) {
        let count = matches.iter().map(|played| played.faults as usize).sum();
        terminal::note(&format!("{}; the first: {first}", terminal::count(count, "fault")));
    }
}

/// The first `names` columns are set left and the others right.
fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]], names: usize) -> String {
    // Wider than this, a name pushes its own row out of line and leaves the others readable.
    const WIDEST: usize = 40;
    let width =
        |column: usize| rows.iter().map(|row| harmless(&row[column]).chars().count()).max().unwrap_or(0).min(WIDEST);
    let widths: [usize; COLUMNS] = std::array::from_fn(width);
    let cell = |(column, text): (usize, &String)| match (harmless(text), widths[column]) {
        (text, width) if column < names => format!("{text:<width$}"),
        (text, width) => format!("{text:>width$}"),
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ") + "\n").collect()
}

struct Stopwatch {
    since: Instant,
    spent: [Duration; 3],
}

impl Observer for Stopwatch {
    fn phase_ended(&mut self, phase: Phase) {
        let began = std::mem::replace(&mut self.since, Instant::now());
        self.spent[phase as usize] += self.since - began;
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds)).ok_or("expected 0.001 to 86400 seconds")
}

/// Keeps a slip on the command line from writing a picture over a source.
pub fn gif(text: &str) -> Result<PathBuf, &'static str> {
    if text.to_ascii_lowercase().ends_with(".gif") {
        Ok(text.into())
    } else {
        Err("a picture is a GIF, so its name must end in `.gif`")
    }
}
