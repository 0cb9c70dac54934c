//! One thing being played: its source of ticks, the recording of those, and the versions of the files that it has run.

mod breakpoints;
mod build;
mod control;
mod edit;
mod game;
mod save_test;
mod scene;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use etho_debugger::TracedReplay;
use etho_debugger::sandbox::Sandbox;
use etho_runtime::Agent;

use crate::folder::Folder;
use crate::protocol::{BuildFailure, Notice};
use crate::view::{Charts, Timeline};
use breakpoints::Breakpoints;
pub use breakpoints::Trigger;
use build::{Built, build, sources_of};
pub use control::Control;
use game::Game;
pub use scene::{Match, MatchFrame};

/// The most bytes of recording that are held. A scene or game then begins a new one.
pub const MOST_RECORDED: usize = 256 << 20;
/// The most ticks of a sandbox, which must be quick to play again.
const MOST_TICKS: usize = 100_000;
/// The longest stretch of work between two requests.
const SLICE: Duration = Duration::from_millis(25);

pub enum Source {
    Sandbox(Box<Sandbox>),
    Scene(Box<Match>),
    Recording,
    Game(Box<Game>),
}

pub struct Play {
    pub title: String,
    pub source: Source,
    pub replay: TracedReplay,
    /// The newest build without errors, which is the last of `charts`.
    pub built: Built,
    /// Why the files as they stand are not the ones that run.
    pub unbuilt: Option<BuildFailure>,
    pub charts: Charts,
    pub timeline: Timeline,
    pub breakpoints: Breakpoints,
    /// The clock of the tick by which the watched agent was despawned.
    pub gone: Option<u64>,
    /// While it plays, when the next tick is due.
    pub due: Option<Instant>,
    pub speed: f64,
    /// The notices that the page has yet to be given.
    pub notices: Vec<Notice>,
    folder: Folder,
    /// The files to compile.
    paths: Vec<String>,
    /// For a recording or a game, the names of all behaviors that it has been seen to have.
    names: BTreeSet<String>,
    /// The recording is damaged from here on.
    is_stuck: bool,
}

impl Play {
    /// A behavior in the sandbox or a scene in the arena, paused after its first tick.
    pub fn of_file(folder: &Folder, path: &str) -> Result<Self, BuildFailure> {
        let paths = vec![path.to_owned()];
        let built = build(folder, &paths)?;
        let mut source = match &built.scene {
            Some(scene) => Source::Scene(Match::new(scene, scene.stage.seed())?.into()),
            None => Source::Sandbox(Sandbox::new(&built.version, 0, &BTreeMap::new())?.into()),
        };
        let replay = source.begin()?;
        Ok(Self::new(folder, path.into(), source, replay, paths, built))
    }

    pub fn of_recording(folder: &Folder, name: String, bytes: &[u8]) -> Result<Self, String> {
        let replay = TracedReplay::open(bytes).map_err(|error| format!("cannot open `{name}`: {error}"))?;
        Self::of_replay(folder, name, Source::Recording, replay)
    }

    pub fn of_game(folder: &Folder, url: &str) -> Result<Self, String> {
        let cannot = |cause| format!("cannot attach: {cause}");
        // Attaching ends the game's present link, so whatever can fail is tried before.
        if let Some(names) = Game::names(url).map_err(cannot)? {
            let (paths, _) = sources_of(folder, &names.into_iter().collect(), None)?;
            build(folder, &paths).map_err(|unbuilt| unbuilt.cause)?;
        }
        let (game, replay) = Game::attach(url).map_err(cannot)?;
        Self::of_replay(folder, "a running game".into(), Source::Game(game.into()), replay)
    }

    fn of_replay(folder: &Folder, title: String, source: Source, replay: TracedReplay) -> Result<Self, String> {
        let pack = replay.crowd().pack();
        let names = pack.behaviors().map(|it| it.name().into()).collect();
        let (paths, notices) = sources_of(folder, &names, Some(pack))?;
        let built = build(folder, &paths).map_err(|unbuilt| unbuilt.cause)?;
        Ok(Self { notices, names, ..Self::new(folder, title, source, replay, paths, built) })
    }

    fn new(
        folder: &Folder,
        title: String,
        source: Source,
        mut replay: TracedReplay,
        paths: Vec<String>,
        built: Built,
    ) -> Self {
        replay.add_version(built.version.clone());
        let (folder, charts, (unbuilt, timeline, gone, due, notices)) =
            (folder.clone(), Charts::new(&built.version), Default::default());
        Self {
            title,
            source,
            replay,
            built,
            unbuilt,
            charts,
            timeline,
            breakpoints: Breakpoints::default(),
            gone,
            due,
            speed: 1.0,
            notices,
            folder,
            paths,
            names: BTreeSet::new(),
            is_stuck: false,
        }
    }

    /// How long it can do without [`work`](Self::work), if not for ever.
    pub fn rest(&self) -> Option<Duration> {
        match &self.source {
            _ if self.is_behind() => Some(Duration::ZERO),
            Source::Game(game) if game.client.is_some() => Some(SLICE),
            _ => self.due.map(|due| due.saturating_duration_since(Instant::now())),
        }
    }

    /// Whether the replay has ticks to go.
    pub fn is_behind(&self) -> bool {
        !self.is_stuck && self.replay.position() < self.replay.ticks()
    }

    /// Plays and replays what is due, for a slice of time. Tells whether anything has changed.
    pub fn work(&mut self) -> bool {
        let (began, mut has_changed) = (Instant::now(), self.listen());
        while began.elapsed() < SLICE {
            if self.is_behind() {
                self.replay();
            } else if let Some(due) = self.due.filter(|due| *due <= began) {
                // A machine that cannot keep up plays slower; it does not build up a debt.
                let pace = Duration::from_micros(self.source.pace()).div_f64(self.speed);
                self.due = Some((due + pace).max(began.checked_sub(4 * SLICE).unwrap_or(began)));
                self.tick();
                if self.is_behind() && self.replay() {
                    self.due = None;
                }
            } else {
                break;
            }
            has_changed = true;
        }
        has_changed
    }

    /// Replays a tick, and tells whether that has hit a breakpoint. The first agent whose source is known is watched
    /// until another is picked.
    fn replay(&mut self) -> bool {
        let mut done = self.replay.advance(1).map(drop);
        let thinks = self.replay.thinks();
        let has_thought = thinks.last().is_some_and(|think| think.tick + 1 == self.replay.position());
        let is_hit = has_thought && self.breakpoints.check(thinks, &mut self.charts);
        if let Source::Game(game) = &mut self.source {
            game.follow(&self.replay);
        }
        self.notice_new_behaviors();
        if self.replay.watched().is_none()
            && let Some(first) =
                self.replay.agents().iter().find(|it| self.built.version.behavior(&it.behavior).is_some())
        {
            done = done.and(self.replay.watch(first.agent));
        }
        let crowd = self.replay.crowd();
        let is_gone =
            !self.replay.thinks().is_empty() && self.replay.watched().is_some_and(|agent| !crowd.contains(agent));
        self.gone = self.gone.or(Some(crowd.now())).filter(|_| is_gone);
        if let Err(error) = done {
            self.notices.push(Notice::bad(format!("The replay stops at tick {}: {error}", self.replay.position())));
            (self.is_stuck, self.due) = (true, None);
        }
        is_hit
    }

    fn watch(&mut self, agent: Agent) -> Result<(), String> {
        (self.timeline, self.gone, self.is_stuck) = Default::default();
        self.replay.watch(agent).map_err(|error| error.to_string())
    }

    fn tick(&mut self) {
        let watched =
            self.replay.watched_agent().and_then(|recorded| recorded.entity).map(|entity| entity as usize - 1);
        let chunk = match &mut self.source {
            Source::Sandbox(sandbox) if sandbox.ticks() >= MOST_TICKS || self.replay.size() > MOST_RECORDED => {
                return self
                    .pause_with(Notice::bad("The sandbox is full. Restart it, or go on from an earlier think."));
            }
            Source::Sandbox(sandbox) => {
                sandbox.tick();
                sandbox.take_recording()
            }
            Source::Scene(game) => {
                let was_over = game.result.is_some();
                game.tick(watched);
                if game.result.is_some() && !was_over {
                    self.due = None;
                }
                game.arena.crowd_mut().take_chunk().unwrap_or_default()
            }
            _ => return,
        };
        self.extend(&chunk);
    }

    fn pause_with(&mut self, notice: Notice) {
        self.due = None;
        self.notices.push(notice);
    }

    fn extend(&mut self, chunk: &[u8]) {
        let done = self.replay.extend(chunk).map_err(|error| error.to_string());
        if let Err(cause) =
            done.and_then(|()| if self.replay.size() > MOST_RECORDED { self.record_anew() } else { Ok(()) })
        {
            self.pause_with(Notice::bad(format!("The recording cannot go on: {cause}")));
            if let Source::Game(game) = &mut self.source {
                game.client = None;
            }
        }
    }

    /// Forgets the past of a scene or a game, which plays on.
    fn record_anew(&mut self) -> Result<(), String> {
        let replay = match &mut self.source {
            Source::Scene(game) => {
                game.arena.crowd_mut().start_stream();
                self.source.begin()?
            }
            Source::Game(game) => Game::attach(&game.url).map(|(again, replay)| (**game = again, replay).1)?,
            _ => return Ok(()),
        };
        self.notices
            .push(Notice::fine(format!("The recording has reached {} MiB, and begins anew.", MOST_RECORDED >> 20)));
        self.change_replay(replay)
    }

    /// Goes on with another sandbox or match, from where that stands.
    fn change_source(&mut self, mut source: Source) -> Result<(), String> {
        let replay = source.begin()?;
        self.source = source;
        self.change_replay(replay)
    }

    fn change_replay(&mut self, mut replay: TracedReplay) -> Result<(), String> {
        self.charts.versions.iter().for_each(|version| replay.add_version(version.clone()));
        let watched = std::mem::replace(&mut self.replay, replay).watched();
        (self.timeline, self.gone, self.is_stuck) = Default::default();
        watched.filter(|&agent| self.replay.crowd().contains(agent)).map_or(Ok(()), |agent| self.watch(agent))
    }
}

impl Source {
    /// The replay of a sandbox or match that has just begun to record. It has at least one tick.
    fn begin(&mut self) -> Result<TracedReplay, String> {
        let chunk = match self {
            Self::Sandbox(sandbox) => {
                if sandbox.ticks() == 0 {
                    sandbox.tick();
                }
                sandbox.take_recording()
            }
            Self::Scene(game) => {
                game.tick(None);
                game.arena.crowd_mut().take_chunk().unwrap_or_default()
            }
            _ => Vec::new(),
        };
        TracedReplay::open(&chunk).map_err(|error| error.to_string())
    }

    /// Microseconds between ticks, or zero if the studio does not keep its time.
    pub fn pace(&self) -> u64 {
        match self {
            Self::Sandbox(sandbox) => sandbox.pace(),
            Self::Scene(game) => game.pace(),
            _ => 0,
        }
    }
}
