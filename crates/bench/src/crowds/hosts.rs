//! The combat tree in other languages and engines. Each host is a program, which takes its turns beside Rust's sides.
//!
//! `PROGRAM PACK FRAMES` is given `combat.ron` compiled, and 16 frames of inputs. A frame is the columns `health` and
//! `distance` as little-endian floats, then `has_target` and `can_attack` as bytes. The program prints the names of its
//! sides on one line. For each line `SIDE TICKS` on its input it then runs so many more ticks of that side, and prints
//! `NANOSECONDS DIGITS`: the time that they took, and the last action of each agent, or 9 if it had none in them.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use super::frames::FRAMES;
use super::{CHECKED_TICKS, combat, crowd_size, etho, one_by_one};
use crate::behaviors;
use crate::harness::{BASELINE, Contest, Figure, Settings, self_timed};

/// How long each side runs before it is timed, for just-in-time compilers to reach their last tier.
const WARM_UP: Duration = Duration::from_millis(600);

pub fn run(settings: &Settings) -> Result<Vec<Figure>, String> {
    if settings.hosts.is_empty() {
        return Ok(Vec::new());
    }
    let (agents, failed) = (crowd_size(settings), |error: std::io::Error| format!("cannot write the inputs: {error}"));
    let (frames, folder) = (&combat::frames(agents), tempfile::tempdir().map_err(failed)?);
    let files = ["combat.etho", "frames"].map(|name| folder.path().join(name));
    std::fs::write(&files[0], behaviors::compiled("combat")).map_err(failed)?;
    std::fs::write(&files[1], combat::Columns::new(frames).to_bytes()).map_err(failed)?;
    let hosts: Vec<Host> = settings.hosts.iter().map(|host| Host::start(host, &files)).collect::<Result<_, _>>()?;

    let mut contest = Contest::new(settings, CHECKED_TICKS);
    contest.side(BASELINE, || one_by_one(frames, agents, |_, fighter| combat::by_hand(fighter)));
    contest.side("etho", || etho::side("combat", agents, |crowd| combat::bind(crowd, frames)));
    for host in &hosts {
        for name in &host.sides {
            contest.side(format!("{}-{name}", host.name).leak(), || {
                let mut spent = Duration::ZERO;
                while !settings.quick && spent < WARM_UP {
                    spent += host.run(name, FRAMES as u32).0;
                }
                self_timed(|ticks| host.run(name, ticks))
            });
        }
    }
    let figures = contest.run();
    match hosts.iter().find_map(|host| host.failure.take()) {
        Some(failure) => Err(failure),
        None => figures.map(with_ratios),
    }
}

/// Notes, beside each host's etho, what it comes to against etho in Rust and against that host's other sides.
pub fn with_ratios(figures: Vec<Figure>) -> Vec<Figure> {
    let note = |own: &Figure| {
        let Some(host) = own.side.strip_suffix("-etho") else { return String::new() };
        let is_peer = |other: &&Figure| {
            other.side == "etho" || other.side != own.side && other.side.rsplit_once('-').is_some_and(|it| it.0 == host)
        };
        let ratios =
            figures.iter().filter(is_peer).map(|peer| format!("{:.2} x {}", own.value / peer.value, peer.side));
        ratios.collect::<Vec<_>>().join(", ")
    };
    figures.iter().map(|figure| Figure { note: note(figure), ..*figure }).collect()
}

struct Host {
    name: String,
    sides: Vec<String>,
    process: Child,
    output: RefCell<BufReader<ChildStdout>>,
    failure: RefCell<Option<String>>,
}

impl Host {
    /// `host` is `NAME=COMMAND`, with the command as a shell takes it.
    fn start(host: &str, files: &[impl AsRef<Path>]) -> Result<Self, String> {
        let (name, command) = host.split_once('=').ok_or_else(|| format!("`--host {host}` is not NAME=COMMAND"))?;
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec {command} \"$@\""), "sh"]).args(files.iter().map(AsRef::as_ref));
        let process = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = process.map_err(|error| format!("cannot start `{command}`: {error}"))?;
        let output = RefCell::new(BufReader::new(process.stdout.take().expect("it is piped")));
        let mut host = Self { name: name.into(), sides: Vec::new(), process, output, failure: RefCell::default() };
        host.sides = host.read_line().split_whitespace().map(String::from).collect();
        if host.sides.is_empty() { Err(format!("`{command}` has named no sides")) } else { Ok(host) }
    }

    fn read_line(&self) -> String {
        let mut line = String::new();
        _ = self.output.borrow_mut().read_line(&mut line);
        line
    }

    /// A host that has failed takes long, so that no loop waits for its time to add up.
    fn run(&self, side: &str, ticks: u32) -> (Duration, Vec<u32>) {
        self.ask(side, ticks).unwrap_or_else(|| {
            let failure = format!("the host `{}` did not answer `{side} {ticks}` as it should", self.name);
            self.failure.borrow_mut().get_or_insert(failure);
            (WARM_UP, Vec::new())
        })
    }

    fn ask(&self, side: &str, ticks: u32) -> Option<(Duration, Vec<u32>)> {
        self.process.stdin.as_ref()?.write_all(format!("{side} {ticks}\n").as_bytes()).ok()?;
        let line = self.read_line();
        let (time, digits) = line.trim_end().split_once(' ')?;
        let decisions = digits.chars().map(|digit| digit.to_digit(10)).collect::<Option<_>>()?;
        Some((Duration::from_nanos(time.parse().ok()?), decisions))
    }
}

impl Drop for Host {
    /// Waiting closes its input, at which it ends.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
