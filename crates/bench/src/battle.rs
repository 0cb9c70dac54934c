//! A whole tick of the arena's 10,000-agent fight, split into its phases.

use std::time::Duration;

use etho_arena::{Arena, Observer, Phase};

use crate::behaviors;
use crate::harness::{Figure, Settings, Unit, Workload, median};

/// The armies have met by then, and few have fallen.
const MEASURED: std::ops::Range<f64> = 5.0..15.0;

pub fn workloads() -> Vec<Workload> {
    let unit = Unit { label: "ms per tick", scale: 1e3 };
    vec![Workload { name: "battle", about: "the arena's fight of 10,000 agents", unit, run }]
}

fn run(settings: &Settings) -> Result<Vec<Figure>, String> {
    let (mut arena, _) = behaviors::scene("arena/battle.scene.ron")?;
    let measured = if settings.quick { 0.5..1.5 } else { MEASURED };
    while arena.seconds() < measured.start {
        arena.step();
    }
    let alive = |arena: &Arena| arena.summary().groups.iter().map(|group| group.alive).sum::<usize>();
    let (before, mut ticks) = (alive(&arena), Vec::new());
    let now = settings.stopwatch();
    while arena.seconds() < measured.end {
        let mut readings = PhaseTimes(&now, vec![now()]);
        arena.step_with(&mut readings);
        ticks.push(readings.1);
    }
    let figure = |(side, from, to): (&'static str, usize, usize)| {
        let times = ticks.iter().map(|readings| readings[to] - readings[from]).collect();
        let note = if side == "tick" { format!("{before} to {} alive", alive(&arena)) } else { String::new() };
        Figure { side, value: median(times), note }
    };
    let sides = [("tick", 0, 3), ("senses", 0, 1), ("decisions", 1, 2), ("movement", 2, 3)];
    Ok(sides.into_iter().filter(|side| settings.wants(side.0)).map(figure).collect())
}

/// A clock, and its readings at the start of a tick and after each phase.
struct PhaseTimes<'a>(&'a dyn Fn() -> Duration, Vec<Duration>);

impl Observer for PhaseTimes<'_> {
    fn phase_ended(&mut self, _: Phase) {
        self.1.push((self.0)());
    }
}
