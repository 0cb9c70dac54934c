//! What a workload is, and how its sides are checked against each other and then timed in turns.

mod allocations;
mod chart;
mod report;

use std::hint::black_box;
use std::mem::take;
use std::time::{Duration, Instant};

pub use allocations::{allocations, growth};
pub use chart::chart;
pub use report::{Figure, Report, json};

/// The side that the others are checked against and divided by.
pub const BASELINE: &str = "hand";
/// A turn is about this long: many steps, yet short enough that all sides meet the same load on the machine.
const TURN: Duration = Duration::from_millis(10);
/// After three turns, a side that has used this much time sits out.
const TIME_LIMIT: Duration = Duration::from_secs(1);

// What the command line asks for. A doc comment here would replace the description in `--help`.
#[derive(clap::Args)]
pub struct Settings {
    /// The sides to run, separated by commas (default: all)
    #[arg(long, value_delimiter = ',')]
    pub sides: Vec<String>,
    /// A program for the workload `hosts`; the script crates/bench/hosts builds them and gives these
    #[arg(long = "host", value_name = "NAME=COMMAND")]
    pub hosts: Vec<String>,
    /// Check that the sides agree, with small crowds and rough timings
    #[arg(long)]
    pub quick: bool,
    /// How many turns each side takes (3 with --quick)
    #[arg(long, default_value_t = 21, default_value_if("quick", "true", "3"))]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// Count the thread's processor time rather than time on the wall, for a busy machine
    #[arg(long)]
    pub cpu_time: bool,
}

impl Settings {
    /// Whether a side is to be measured.
    pub fn wants(&self, side: &str) -> bool {
        self.sides.is_empty() || self.sides.iter().any(|name| name == side)
    }

    /// Starts the chosen clock, and gives a function that reads it.
    pub fn stopwatch(&self) -> impl Fn() -> Duration {
        let (wall, processor) = (Instant::now(), self.cpu_time.then(cpu_time::ThreadTime::now));
        move || processor.map_or_else(|| wall.elapsed(), |began| began.elapsed())
    }

    /// How long some work takes.
    pub fn time(&self, work: impl FnOnce()) -> Duration {
        let elapsed = self.stopwatch();
        work();
        elapsed()
    }
}

/// One row of the results.
pub struct Workload {
    pub name: &'static str,
    pub about: &'static str,
    pub unit: Unit,
    /// Usually builds a [`Contest`] and runs it. An error says which sides disagree.
    pub run: fn(&Settings) -> Result<Vec<Figure>, String>,
}

impl Workload {
    pub fn measure(&self, settings: &Settings) -> Result<Report, String> {
        let mut figures = (self.run)(settings)?;
        figures.iter_mut().for_each(|figure| figure.value *= self.unit.scale);
        Ok(Report { workload: self.name, about: self.about, unit: self.unit.label, figures })
    }
}

/// What a workload's figures are shown in.
#[derive(Clone, Copy)]
pub struct Unit {
    pub label: &'static str,
    /// Figures are multiplied by this. A [`Contest`] gives seconds.
    pub scale: f64,
}

/// One way of doing a workload.
pub trait Side {
    /// One tick or one search.
    fn step(&mut self);

    /// What was decided since the last call: a number for each agent, or a plan's cost. A step's time is divided by
    /// how many there are.
    fn take_decisions(&mut self) -> Vec<u32>;

    /// Override this to leave set-up out of the timing, or to use the wall clock for several threads.
    fn time(&mut self, steps: u32, settings: &Settings) -> Duration {
        settings.time(|| (0..steps).for_each(|_| self.step()))
    }
}

/// A side whose step is one call of `work`, which gives that step's decisions.
pub fn repeat<D: Default + Into<Vec<u32>>>(work: impl FnMut() -> D) -> impl Side {
    Repeated(work, D::default())
}

struct Repeated<F, D>(F, D);

impl<F: FnMut() -> D, D: Default + Into<Vec<u32>>> Side for Repeated<F, D> {
    fn step(&mut self) {
        self.1 = black_box((self.0)());
    }

    fn take_decisions(&mut self) -> Vec<u32> {
        take(&mut self.1).into()
    }
}

/// A side that keeps its own time. `run` takes so many steps, and gives how long they took and what they decided.
pub fn self_timed<D: Default + Into<Vec<u32>>>(run: impl FnMut(u32) -> (Duration, D)) -> impl Side {
    SelfTimed(run, D::default())
}

struct SelfTimed<F, D>(F, D);

impl<F: FnMut(u32) -> (Duration, D), D: Default + Into<Vec<u32>>> Side for SelfTimed<F, D> {
    fn step(&mut self) {
        self.1 = (self.0)(1).1;
    }

    fn take_decisions(&mut self) -> Vec<u32> {
        take(&mut self.1).into()
    }

    fn time(&mut self, steps: u32, _: &Settings) -> Duration {
        (self.0)(steps).0
    }
}

/// The middle one of some times, in seconds.
pub fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

/// Sides that must decide alike.
pub struct Contest<'a> {
    settings: &'a Settings,
    checked_steps: usize,
    sides: Vec<(&'static str, Box<dyn Side + 'a>)>,
}

impl<'a> Contest<'a> {
    /// The first `checked_steps` steps of all sides are compared.
    pub fn new(settings: &'a Settings, checked_steps: usize) -> Self {
        Self { settings, checked_steps, sides: Vec::new() }
    }

    /// Builds a side, if it is wanted. The others are checked against the first, which is built in any case.
    pub fn side<S: Side + 'a>(&mut self, name: &'static str, build: impl FnOnce() -> S) {
        if self.sides.is_empty() || self.settings.wants(name) {
            self.sides.push((name, Box::new(build())));
        }
    }

    /// Gives each side's median in seconds per step and decision.
    pub fn run(self) -> Result<Vec<Figure>, String> {
        self.run_excusing(|_, _, _, _| false)
    }

    /// The same, where `excuse(step, agent, expected, decided)` may let a difference pass.
    pub fn run_excusing(mut self, excuse: impl Fn(usize, usize, u32, u32) -> bool) -> Result<Vec<Figure>, String> {
        let checks = self.check(excuse)?;
        let settings = self.settings;
        let mut timed: Vec<_> = self.sides.into_iter().zip(checks).filter(|(side, _)| settings.wants(side.0)).collect();
        let steps: Vec<u32> = timed.iter_mut().map(|((_, side), _)| steps_in_a_turn(&mut **side, settings)).collect();
        let mut turns = vec![Vec::<Duration>::new(); timed.len()];
        for round in 0..settings.rounds {
            for ((((_, side), _), turns), &steps) in timed.iter_mut().zip(&mut turns).zip(&steps) {
                if round < 3 || turns.iter().sum::<Duration>() < TIME_LIMIT * settings.rounds.div_ceil(21) {
                    turns.push(side.time(steps, settings));
                }
            }
        }
        let figures = timed.into_iter().zip(turns).zip(steps).map(|((((name, mut side), check), turns), steps)| {
            let value = median(turns) / f64::from(steps) / check.decisions as f64;
            let allocated = allocations(|| _ = side.time(steps, settings)) as f64 / f64::from(steps);
            let note =
                format!("checksum {:08x} of {}, {allocated:.3} allocations a step", check.checksum, check.decisions);
            Figure { side: name, value, note }
        });
        Ok(figures.collect())
    }

    /// A side with fewer agents than the first is held to the decisions of as many.
    fn check(&mut self, excuse: impl Fn(usize, usize, u32, u32) -> bool) -> Result<Vec<Check>, String> {
        let mut checks = vec![Check::default(); self.sides.len()];
        let first = self.sides[0].0;
        for step in 0..self.checked_steps {
            let mut expected = None;
            for ((name, side), check) in self.sides.iter_mut().zip(&mut checks) {
                side.step();
                let decided = side.take_decisions();
                let expected: &Vec<u32> = expected.get_or_insert_with(|| decided.clone());
                if decided.is_empty() || decided.len() > expected.len() {
                    return Err(format!("`{name}` made {} decisions and `{first}` {}", decided.len(), expected.len()));
                }
                for (agent, (&expected, &decided)) in expected.iter().zip(&decided).enumerate() {
                    if expected != decided && !excuse(step, agent, expected, decided) {
                        return Err(format!(
                            "at step {step}, for agent {agent}, `{name}` decided {decided} and `{first}` {expected}"
                        ));
                    }
                    check.checksum = (check.checksum ^ decided).wrapping_mul(0x0100_0193);
                }
                check.decisions = decided.len();
            }
        }
        Ok(checks)
    }
}

#[derive(Clone, Default)]
struct Check {
    checksum: u32,
    decisions: usize,
}

/// A power of two, so that a turn of 16 steps or more sees every frame of inputs equally often.
fn steps_in_a_turn(side: &mut dyn Side, settings: &Settings) -> u32 {
    let mut steps = 1;
    loop {
        let took = side.time(steps, settings);
        let long_enough = if steps < 16 && !settings.quick { TURN * 8 } else { TURN / 2 };
        if took >= long_enough || steps == 1 << 24 {
            return steps;
        }
        steps *= 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Counter(u32, u32);

    impl Side for Counter {
        fn step(&mut self) {
            self.0 = self.0.wrapping_add(self.1);
        }

        fn take_decisions(&mut self) -> Vec<u32> {
            vec![7, self.0]
        }
    }

    #[test]
    fn a_side_that_decides_otherwise_gets_no_time() {
        let settings =
            Settings { quick: true, rounds: 1, cpu_time: false, sides: vec!["other".into()], hosts: Vec::new() };
        let mut contest = Contest::new(&settings, 4);
        contest.side(BASELINE, || Counter(1, 1));
        contest.side("other", || Counter(0, 2));
        assert_eq!(contest.run().err().unwrap(), "at step 1, for agent 1, `other` decided 4 and `hand` 3");
    }
}
