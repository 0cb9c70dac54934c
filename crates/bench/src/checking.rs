//! The compiler's workload: checking a project of many files, beside only parsing them with `ron`.

use etho_compiler::{MemorySources, model};

use crate::harness::{Contest, Figure, Settings, Unit, Workload, repeat};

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
    // For each file, a side decides zero if it finds nothing wrong.
    let is_refused = |_| u32::from(model::ron_options().from_str::<model::Source>(BOSS).is_err());
    contest.side("ron-only", || repeat(|| Vec::from_iter(paths.iter().map(is_refused))));
    contest.side("etho", || repeat(|| vec![etho_compiler::check(&sources, &paths).diagnostics().len() as u32; count]));
    contest.run()
}
