//! Runs a command again whenever its files change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecursiveMode, Watcher};

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk};
use crate::report::{Format, Message};
use crate::terminal;

/// An editor's save is several events, which are gathered until none has come for this long.
const QUIET: Duration = Duration::from_millis(80);

/// Runs `command` once, or with `watch` until the process is stopped. It is run again when a source under `paths`
/// changes, or any file that it read through the [`Disk`].
pub fn repeat(watch: bool, paths: &[PathBuf], format: Format, mut command: impl FnMut(&Disk) -> Outcome) -> Outcome {
    if !watch {
        return command(&Disk::default());
    }
    let mut changes = Changes::under(paths)?;
    loop {
        let disk = Disk::default();
        let _: Exit = command(&disk).unwrap_or_else(|stop| stop.print(format));
        changes.include(disk.files_read());
        terminal::note("watching for changes; press Ctrl-C to stop");
        changes.wait();
        terminal::err("\n");
    }
}

/// Tells of changes to sources under some paths, and to further files.
pub struct Changes {
    watcher: notify::RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    watched: BTreeMap<PathBuf, RecursiveMode>,
    folders: Vec<PathBuf>,
    files: BTreeSet<PathBuf>,
    with_maps: bool,
}

impl Changes {
    pub fn under(paths: &[PathBuf]) -> Result<Self, Stop> {
        let cannot = |error: notify::Error| Stop::usage(Message::error("watch", format!("cannot watch: {error}")));
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(sender).map_err(cannot)?;
        let mut changes = Self {
            watcher,
            events,
            watched: BTreeMap::new(),
            folders: Vec::new(),
            files: BTreeSet::new(),
            with_maps: false,
        };
        for path in paths {
            let real = path.canonicalize().map_err(|error| Stop::unreadable(path, &error))?;
            if real.is_dir() {
                changes.watcher.watch(&real, RecursiveMode::Recursive).map_err(cannot)?;
                changes.watched.insert(real.clone(), RecursiveMode::Recursive);
                changes.folders.push(real);
            } else {
                changes.include([real]);
            }
        }
        Ok(changes)
    }

    /// Makes the `.map` files in the folders count too.
    pub fn and_maps(self) -> Self {
        Self { with_maps: true, ..self }
    }

    /// Adds files, which need not exist yet. Their folders are watched, since editors save by replacing a file.
    pub fn include(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for file in files.into_iter().filter_map(|file| resolved(&file)) {
            let folder = file.parent().unwrap_or(&file).to_owned();
            let covered = self.watched.iter().any(|(watched, mode)| {
                *watched == folder || *mode == RecursiveMode::Recursive && folder.starts_with(watched)
            });
            if !covered {
                match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                    Ok(()) => drop(self.watched.insert(folder, RecursiveMode::NonRecursive)),
                    Err(error) => terminal::note(&format!("cannot watch `{}`: {error}", folder.display())),
                }
            }
            self.files.insert(file);
        }
    }

    /// Blocks until something has changed and the writing has stopped.
    pub fn wait(&self) {
        while self.events.recv().is_ok_and(|event| !self.matters(&event)) {}
        while self.events.recv_timeout(QUIET).is_ok() {}
    }

    /// Like [`Changes::wait`], but gives up at the deadline. Tells whether something has changed.
    pub fn wait_until(&self, deadline: Instant) -> bool {
        while let Ok(event) = self.events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            if self.matters(&event) {
                while self.events.recv_timeout(QUIET).is_ok() {}
                return true;
            }
        }
        false
    }

    fn matters(&self, event: &notify::Result<Event>) -> bool {
        // After an error, or an overflow of the system's queue, anything may have changed.
        let Ok(event) = event else { return true };
        if event.need_rescan() {
            return true;
        }
        // Reading the sources is an event too, and must not set off the next run.
        if matches!(event.kind, EventKind::Access(_)) {
            return false;
        }
        event.paths.iter().any(|path| self.files.contains(path) || self.is_walked(path))
    }

    /// Whether a walk of the folders would meet this source, or this folder of sources.
    fn is_walked(&self, path: &Path) -> bool {
        let is_map = self.with_maps && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map"));
        let mut inside = self.folders.iter().filter_map(|folder| path.strip_prefix(folder).ok());
        let is_ignore_file = path.ends_with(".gitignore");
        inside.any(|rest| is_ignore_file || !rest.iter().any(etho_files::is_passed_over))
            && (is_map
                || is_ignore_file
                || files::kind(path).is_some()
                || path.is_dir()
                || self.files.iter().any(|file| file.starts_with(path)))
    }
}

/// The path with links resolved, as events name it, even if the file itself is missing.
fn resolved(file: &Path) -> Option<PathBuf> {
    file.canonicalize().ok().or_else(|| {
        let file = std::path::absolute(file).ok()?;
        Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
    })
}
