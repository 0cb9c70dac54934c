//! Takes edited files into what is playing.

use etho_runtime::{Fate, Report};

use super::{Play, Source, build, scene};
use crate::folder::Stamps;
use crate::protocol::Notice;

/// The most lines of a reload's report that are shown.
const MOST_LINES: usize = 6;

impl Play {
    /// Compiles the files again, and reloads if they have changed. With errors, the last good version plays on.
    pub fn refresh(&mut self) {
        let built = match build(&self.folder, &self.paths) {
            Ok(built) => built,
            Err(unbuilt) => return self.unbuilt = Some(unbuilt),
        };
        self.unbuilt = None;
        if built.stamps == self.built.stamps {
            return;
        }
        let is_new_stage = self.stage_of(&built.stamps) != self.stage_of(&self.built.stamps);
        let seed_of = |built: &build::Built| built.scene.as_ref().map(|scene| scene.stage.seed());
        let new_seed = seed_of(&built).filter(|_| seed_of(&built) != seed_of(&self.built));
        self.charts.add(&built.version);
        self.replay.add_version(built.version.clone());
        (self.built, self.timeline) = (built, Default::default());
        if let Err(cause) = self.reload(is_new_stage, new_seed) {
            self.notices.push(Notice::bad(format!("The edit has not been taken: {cause}")));
        }
    }

    /// The stamps of a scene's own file and its map.
    fn stage_of<'a>(&self, stamps: &'a Stamps) -> Vec<(&'a String, &'a Option<String>)> {
        stamps
            .iter()
            .filter(|(path, _)| **path == self.paths[0] || path.to_ascii_lowercase().ends_with(".map"))
            .collect()
    }

    fn reload(&mut self, is_new_stage: bool, new_seed: Option<u64>) -> Result<(), String> {
        let report = match (&mut self.source, &self.built.scene) {
            (Source::Sandbox(sandbox), _) => sandbox.reload(&self.built.version),
            (Source::Scene(_), _) if is_new_stage => Err("the scene itself has changed".into()),
            (Source::Scene(game), Some(scene)) => game.arena.reload(&scene.cast).map_err(scene::first),
            (Source::Game(_, Some(_)), _) => return self.push(),
            _ => return Ok(()),
        };
        match report {
            Ok(report) => {
                self.notices.push(reloaded(lost(&report)));
                if self.due.is_none() {
                    self.step();
                }
            }
            Err(cause) => {
                if self.built.scene.is_some() {
                    self.restart(new_seed)?
                } else {
                    self.play_again()?
                }
                self.notices.push(Notice::fine(format!("Played again from the start, as {cause}.")));
            }
        }
        Ok(())
    }

    /// Sends a game the newest version.
    pub(super) fn push(&mut self) -> Result<(), String> {
        let Source::Game(_, Some(client)) = &mut self.source else { return Err("no game is attached".into()) };
        let version = &self.built.version;
        // The game would lose it.
        if let Some(missing) = self.replay.crowd().pack().behaviors().find(|it| version.behavior(it.name()).is_none()) {
            return Err(format!("the game also has `{}`, whose source is not in the studio's folder", missing.name()));
        }
        client.send_pack(version.bytes()).map_err(|error| format!("the game does not take it: {error}"))
    }
}

fn lost(report: &Report) -> impl Iterator<Item = String> {
    report.changes().iter().filter(|change| change.fate() != Fate::Kept).map(ToString::to_string)
}

/// `changes` are those of a reload's report that were not kept.
pub fn reloaded(changes: impl Iterator<Item = impl Into<String>>) -> Notice {
    let mut lines: Vec<String> = changes.map(Into::into).collect();
    if lines.len() > MOST_LINES {
        let more = lines.drain(MOST_LINES - 1..).count();
        lines.push(format!("and {more} more"));
    }
    Notice::fine(if lines.is_empty() {
        "Reloaded; everything was kept.".into()
    } else {
        format!("Reloaded.\n{}", lines.join("\n"))
    })
}
