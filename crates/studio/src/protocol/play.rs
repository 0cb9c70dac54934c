//! What is playing, at the page's cursor.

use std::collections::BTreeMap;

use etho_arena::{Effect, Mind, ThingView};

use super::{Problem, SourceRange};
use crate::play::Trigger;

etho_graph::sent! {
    pub struct StudioState {
        pub revision: u64,
        /// How many plays have begun.
        pub opened: u64,
        /// How often files have changed.
        pub refreshed: u64,
        pub notices: Vec<Notice>,
        /// The file that was opened last, if it does not compile.
        pub unbuilt: Option<BrokenFile>,
        pub play: Option<Play>,
    }

    /// A sentence or a few for the designer.
    pub struct Notice {
        /// It counts the notices that the engine has passed on.
        pub number: u64,
        pub text: String,
        pub is_bad: bool,
    }

    pub struct BrokenFile {
        pub path: String,
        pub why: BuildFailure,
    }

    /// Why something cannot be played.
    pub struct BuildFailure {
        pub cause: String,
        pub errors: Vec<Problem>,
    }

    pub struct Play {
        pub title: String,
        pub source: Source,
        pub is_running: bool,
        /// While the replay catches up, how far it has come.
        pub progress: Option<f64>,
        pub unbuilt: Option<BuildFailure>,
        pub mismatch: Option<String>,
        /// When the replay first departs from the recording.
        pub departs: Option<f64>,
        pub newest: usize,
        pub agents: usize,
        pub watched: Option<Agent>,
        /// When the watched agent was despawned.
        pub gone: Option<f64>,
        pub seconds: f64,
        pub span: [f64; 2],
        pub window: [f64; 2],
        pub thinks: Option<[usize; 2]>,
        pub changes: Option<[Option<usize>; 2]>,
        pub lanes: Vec<Lane>,
        pub think: Option<Think>,
        /// In place of thinks, if no source gives the code that the watched agent runs.
        pub untraced: Option<Untraced>,
        pub breakpoints: Vec<Breakpoint>,
        /// The cursor has stopped at a breakpoint, short of the present.
        pub has_stopped: bool,
    }

    /// An agent at the present, as its pack tells it.
    pub struct Untraced {
        pub states: Vec<String>,
        pub running: Vec<String>,
        pub values: Vec<(String, String)>,
    }

    /// How a game's pack differs from the files.
    pub struct Lag {
        pub text: String,
        /// It has yet to answer an edit.
        pub is_waiting: bool,
    }

    pub struct Breakpoint {
        pub id: usize,
        pub trigger: Trigger,
        /// Of its part.
        pub title: String,
        pub is_enabled: bool,
        /// Why it means nothing in the newest version.
        pub problem: Option<String>,
        pub hits: usize,
        /// By the think at the cursor.
        pub is_hit: bool,
        pub last: Option<ThinkTime>,
        pub next: Option<ThinkTime>,
        /// The hits that the timeline shows.
        pub marks: Vec<ThinkTime>,
    }

    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum Source {
        /// `defaults` has the file's value of each param that the page has overridden.
        Sandbox {
            seed: String,
            answers: BTreeMap<String, &'static str>,
            replies: BTreeMap<String, String>,
            defaults: BTreeMap<String, String>,
        },
        /// `living` is by team, and `result` has the time at which the match was decided.
        Scene { seed: String, still: Option<SceneFrame>, living: Vec<usize>, result: Option<(f64, String)> },
        Recording,
        Game { is_linked: bool, lag: Option<Lag> },
    }

    pub struct SceneFrame {
        pub agents: Vec<Body>,
        pub doors: Vec<ThingView>,
        pub open: Vec<usize>,
        pub items: Vec<ThingView>,
        pub effects: Vec<Effect>,
        pub minds: BTreeMap<usize, Mind>,
    }

    /// An agent as a row, since there may be thousands: x, y, heading, share of health, radius, sight, degrees of
    /// view, team.
    pub struct Body(pub [f64; 8]);

    pub struct Agent {
        pub handle: String,
        pub name: String,
        pub behavior: String,
        pub entity: Option<u64>,
        pub is_alive: bool,
    }

    pub struct Lane {
        pub name: &'static str,
        pub bars: Vec<Bar>,
    }

    pub struct Bar {
        /// Empty while nothing is active.
        pub label: String,
        /// The key of the part that a click selects.
        pub key: Option<String>,
        pub think: usize,
        pub seconds: f64,
        /// For a dot, the kind of thing that happened.
        pub kind: &'static str,
    }

    pub struct Think {
        pub number: usize,
        pub seconds: f64,
        pub version: usize,
        pub behavior: String,
        pub values: BTreeMap<String, KeyValue>,
        pub marks: BTreeMap<String, &'static str>,
        pub scores: BTreeMap<String, Score>,
        pub log: Vec<LogEntry>,
        pub running: Vec<RunningAction>,
        pub plans: Vec<Plan>,
    }

    pub struct KeyValue {
        pub text: String,
        pub has_changed: bool,
    }

    /// An option's score, or a consideration's with its `input`.
    pub struct Score {
        pub score: Option<f32>,
        pub input: Option<f32>,
        pub barred: Option<&'static str>,
        pub element: Option<String>,
    }

    pub struct LogEntry {
        pub kind: String,
        pub text: String,
        pub key: Option<String>,
    }

    pub struct RunningAction {
        pub name: String,
        pub text: String,
        pub key: Option<String>,
    }

    pub struct Plan {
        pub goal: Option<String>,
        pub steps: Vec<String>,
    }

    pub struct Explanation {
        pub happened: bool,
        pub headline: String,
        pub reasons: Vec<Reason>,
    }

    pub struct Reason {
        pub text: String,
        pub key: Option<String>,
        pub place: Option<SourceRange>,
        /// The think that it is about, if that is an earlier one.
        pub think: Option<ThinkTime>,
        pub values: Vec<(String, String)>,
        pub reasons: Vec<Reason>,
    }

    pub struct ThinkTime {
        pub number: usize,
        pub seconds: f64,
    }

    pub struct Winners {
        pub resolution: usize,
        pub cells: Vec<Option<u32>>,
        pub notes: Vec<String>,
    }
}

impl Notice {
    pub fn fine(text: impl Into<String>) -> Self {
        Self { number: 0, text: text.into(), is_bad: false }
    }

    pub fn bad(text: impl Into<String>) -> Self {
        Self { is_bad: true, ..Self::fine(text) }
    }
}

impl From<String> for BuildFailure {
    fn from(cause: String) -> Self {
        Self { cause, errors: Vec::new() }
    }
}
