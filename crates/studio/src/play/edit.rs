//! Takes edited files into what is playing.

use etho_compiler::ir::{Behavior, Key, Role};
use etho_runtime::{Fate, Report};
use etho_scenario::Datum;

use super::{Play, Source, build, scene, sources_of};
use crate::folder::Stamps;
use crate::protocol::Notice;

/// The most lines of a reload's report that are shown.
const MOST_LINES: usize = 6;

impl Play {
    /// Compiles the files again, and reloads if they have changed. With errors, the last good version plays on.
    pub fn refresh(&mut self) {
        self.find_sources();
        let built = match build(&self.folder, &self.paths) {
            Ok(built) => built,
            Err(unbuilt) => return self.unbuilt = Some(unbuilt),
        };
        self.unbuilt = None;
        if built.stamps == self.built.stamps {
            return;
        }
        // A source that has only been found is no edit, so a game is not sent it unasked.
        let is_edited =
            self.built.stamps.iter().any(|(path, old)| built.stamps.get(path).is_some_and(|new| new != old));
        let is_new_stage = self.stage_of(&built.stamps) != self.stage_of(&self.built.stamps);
        let seed_of = |built: &build::Built| built.scene.as_ref().map(|scene| scene.stage.seed());
        let new_seed = seed_of(&built).filter(|_| seed_of(&built) != seed_of(&self.built));
        if let (Source::Sandbox(_), Some(old), Some(new)) =
            (&self.source, self.built.version.behaviors().first(), built.version.behaviors().first())
        {
            self.notices.extend(new_defaults(old, new));
        }
        self.charts.versions.push(built.version.clone());
        self.breakpoints.follow_edit(&mut self.charts);
        self.replay.add_version(built.version.clone());
        (self.built, self.timeline) = (built, Default::default());
        if (is_edited || self.names.is_empty())
            && let Err(cause) = self.reload(is_new_stage, new_seed)
        {
            self.notices.push(Notice::bad(format!("The edit has not been taken: {cause}")));
        }
    }

    /// A recording or a game may have a behavior whose source has only now come into the folder, or has moved.
    fn find_sources(&mut self) {
        let is_lacking = self.names.iter().any(|name| self.built.version.behavior(name).is_none());
        let has_moved = !self.names.is_empty() && self.paths.iter().any(|path| self.folder.read(path).is_err());
        if (is_lacking || has_moved)
            && let Ok((paths, notices)) = sources_of(&self.folder, &self.names, Some(self.replay.crowd().pack()))
            && paths != self.paths
        {
            self.paths = paths;
            self.notices.extend(notices);
        }
    }

    /// A recording or a game may gain behaviors by a reload of its own.
    pub(super) fn notice_new_behaviors(&mut self) {
        let is_new = |name: &&str| !self.names.is_empty() && !self.names.contains(*name);
        let new =
            Vec::from_iter(self.replay.crowd().pack().behaviors().map(|it| it.name()).filter(is_new).map(String::from));
        if !new.is_empty() {
            self.names.extend(new);
            self.refresh();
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
            (Source::Game(_), _) => return self.push(),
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
        let Source::Game(game) = &mut self.source else { return Err("no game is attached".into()) };
        game.send(&self.built.version);
        Ok(())
    }
}

/// A reload keeps the value of every key but a param, so an edit of its default would seem to have done nothing.
fn new_defaults(old: &Behavior, new: &Behavior) -> Option<Notice> {
    let has_new_default = |key: &&Key| {
        let before = old.keys.iter().find(|it| it.name == key.name && it.ty == key.ty);
        key.role != Role::Param && before.is_some_and(|it| Datum::default_of(it, old) != Datum::default_of(key, new))
    };
    let names = Vec::from_iter(new.keys.iter().filter(has_new_default).map(|key| format!("`{}`", key.name)));
    (!names.is_empty()).then(|| Notice::fine(format!("The new default of {} counts from Restart.", names.join(", "))))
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
