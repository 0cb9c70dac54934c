//! Runs a command again whenever its files change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use etho_files::{Excludes, Walk};
use notify::{Event, EventKind, RecursiveMode, Watcher};

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk, Exclude};
use crate::report::{Format, Message};
use crate::terminal;

/// An editor's save is several events, which are gathered until none has come for this long.
const QUIET: Duration = Duration::from_millis(80);

/// Runs `command` once, or with `watch` until the process is stopped. It is run again when a source under `paths`
/// changes, or any file that it read through the [`Disk`].
pub fn repeat(
    watch: bool,
    paths: &[PathBuf],
    exclude: &Exclude,
    format: Format,
    mut command: impl FnMut(&Disk) -> Outcome,
) -> Outcome {
    if !watch {
        return command(&Disk::default());
    }
    let mut changes = Changes { excludes: exclude.patterns()?, ..Changes::under(paths)? };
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
    excludes: Excludes,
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
            excludes: Excludes::default(),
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
        while self.events.recv().is_ok_and(|event| !self.begins_change(event)) {}
    }

    /// Like [`Changes::wait`], but gives up at the deadline. Tells whether something has changed.
    pub fn wait_until(&self, deadline: Instant) -> bool {
        while let Ok(event) = self.events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            if self.begins_change(event) {
                return true;
            }
        }
        false
    }

    /// Whether this event, or one of those that follow it closely, is a change that counts.
    fn begins_change(&self, event: notify::Result<Event>) -> bool {
        let first = self.candidates(event);
        if first.as_ref().is_some_and(Vec::is_empty) {
            return false;
        }
        let further = std::iter::from_fn(|| self.events.recv_timeout(QUIET).ok()).map(|event| self.candidates(event));
        let all: Vec<_> = further.chain([first]).collect();
        let Some(paths) = all.into_iter().collect::<Option<Vec<_>>>() else { return true };
        let paths = BTreeSet::from_iter(paths.into_iter().flatten());
        if paths.iter().any(|path| self.is_known(path)) {
            return true;
        }
        // Only a search knows what is ignored or excluded.
        let mut walk = Walk::new(&self.excludes);
        self.folders.iter().for_each(|folder| walk.search(folder, true));
        walk.files.iter().any(|file| file.ancestors().any(|path| paths.contains(path)))
    }

    /// The event's paths that may count. `None` after an error or an overflow of the system's queue, when anything may
    /// have changed.
    fn candidates(&self, event: notify::Result<Event>) -> Option<Vec<PathBuf>> {
        let mut event = event.ok().filter(|event| !event.need_rescan())?;
        // Reading the sources is an event too, and must not set off the next run.
        let is_write = !matches!(event.kind, EventKind::Access(_));
        let may_be_walked = |path: &Path| self.is_inside(path) && (files::kind(path).is_some() || path.is_dir());
        event.paths.retain(|path| is_write && (self.is_known(path) || may_be_walked(path)));
        Some(event.paths)
    }

    /// Whether a path counts without a search: a file that was read or a folder of one, a map, a `.gitignore`, or a
    /// source that is gone, which a search could not find.
    fn is_known(&self, path: &Path) -> bool {
        let is_map = self.with_maps && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map"));
        let holds_file = self.files.range(path.to_owned()..).next().is_some_and(|file| file.starts_with(path));
        self.files.contains(path)
            || self.is_inside(path) && (is_map || holds_file || files::kind(path).is_some() && !path.exists())
            || path.ends_with(".gitignore") && self.folders.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether it is in one of the folders, and not in a part that every search leaves out.
    fn is_inside(&self, path: &Path) -> bool {
        let mut inside = self.folders.iter().filter_map(|folder| path.strip_prefix(folder).ok());
        inside.any(|rest| !rest.iter().any(etho_files::is_passed_over))
    }
}

/// The path with links resolved, as events name it, even if the file itself is missing.
fn resolved(file: &Path) -> Option<PathBuf> {
    file.canonicalize().ok().or_else(|| {
        let file = std::path::absolute(file).ok()?;
        Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
    })
}
