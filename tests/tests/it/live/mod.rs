//! Reloads, saves, snapshots and recordings.

mod clocks;
mod edits;
mod fixes;
mod frozen;
mod fuzz;
mod layouts;
mod properties;
mod recordings;
mod reloads;
mod saves;

use etho_runtime::{Batch, Crowd, Game, Pack, Status};

use crate::runtime::pack_bytes;

const SECOND: u64 = 1_000_000;

fn pack(source: &str) -> Pack {
    Pack::load(&pack_bytes(&[("test.ron", source)])).unwrap()
}

/// Writes down starts, aborts and commands, and lets the actions that it is given succeed.
#[derive(Default)]
struct Diary {
    lines: Vec<String>,
    succeeding: &'static [&'static str],
}

impl Diary {
    fn of_tick(crowd: &mut Crowd, now: u64, succeeding: &'static [&'static str]) -> Vec<String> {
        let mut diary = Diary { lines: Vec::new(), succeeding };
        crowd.tick(now, &mut diary);
        diary.lines
    }

    fn note(&mut self, verb: &str, batch: &Batch) {
        for row in batch.rows() {
            let args: String = batch.args(row).map(|arg| format!(" {arg:?}")).collect();
            self.lines.push(format!("{verb}{}{args}", batch.name()));
        }
    }
}

impl Game for Diary {
    fn start(&mut self, batch: &mut Batch) {
        self.note("start ", batch);
        self.update(batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        if self.succeeding.contains(&batch.name()) {
            batch.answer_all(Status::Success);
        }
    }

    fn abort(&mut self, batch: &mut Batch) {
        self.note("abort ", batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        self.note("", batch);
    }
}
