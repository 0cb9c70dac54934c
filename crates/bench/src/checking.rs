//! The compiler's workload: checking a project of many files, beside only parsing them with `ron`.

use etho_compiler::{MemorySources, model};

use crate::harness::{Contest, Figure, Settings, Side, Unit, Workload};

const BOSS: &str = include_str!("../../../behaviors/boss.ron");
const FIGHTER: &str = include_str!("../../../behaviors/fighter.ron");

pub fn workloads() -> Vec<Workload> {
    let unit = Unit { label: "ms per 1,000 files", scale: 1e6 };
    vec![Workload { name: "check", about: "check 1,000 copies of boss.ron, which use one library", unit, run: check }]
}

fn check(settings: &Settings) -> Result<Vec<Figure>, String> {
    let count = if settings.quick { 50 } else { 1000 };
    let paths: Vec<String> = (0..count).map(|number| format!("boss{number}.ron")).collect();
    let library = MemorySources::new().with("fighter.ron", FIGHTER);
    let sources = paths.iter().fold(library, |sources, path| sources.with(path, BOSS));
    let mut contest = Contest::new(settings, 1);
    contest.side("ron-only", || Project {
        faults: Vec::new(),
        read: || paths.iter().map(|_| model::ron_options().from_str::<model::Source>(BOSS).is_err().into()).collect(),
    });
    contest.side("etho", || Project {
        faults: Vec::new(),
        read: || vec![etho_compiler::check(&sources, &paths).diagnostics().len() as u32; count],
    });
    contest.run()
}

struct Project<F> {
    /// For each file, zero if nothing was found wrong.
    faults: Vec<u32>,
    read: F,
}

impl<F: FnMut() -> Vec<u32>> Side for Project<F> {
    fn step(&mut self) {
        self.faults = (self.read)();
    }

    fn take_decisions(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.faults)
    }
}
