//! One agent whose game is played by hand, in the words of a test file. It serves the studio.
//!
//! All that is done to it is kept as text, so that it can be played again: up to an earlier tick, with other params,
//! or under an edited behavior.

use std::collections::BTreeMap;
use std::sync::Arc;

use etho_compiler::ir::{Behavior, Role};
use etho_compiler::testing::{ActionAnswer, Assignment, DEFAULT_STEP, Part, status_named};
use etho_compiler::{MemorySources, Session};
use etho_format::math;
use etho_runtime::{Agent, Crowd, Options, Report, Status};
use etho_scenario::{TestHost, set_and_send};

use crate::Version;

/// Something that the game does between two ticks.
#[derive(Clone, Debug, PartialEq)]
pub enum GameInput {
    /// `key = value`.
    Set(String),
    /// An event with its payload.
    Send(String),
    /// A query, and the expression that it answers with from now on.
    Reply(String, String),
    /// An action, and what it answers from now on.
    Answer(String, Status),
    /// An action, which of its running calls is meant, and what that one answers in the next think.
    End(String, usize, Status),
}

/// One thing in a sandbox's past.
enum Entry {
    GameInput(GameInput),
    Reload(Arc<Version>),
    /// A tick, with its clock in microseconds.
    Tick(u64),
}

/// A recording crowd of one agent, which is the entity `#1`.
pub struct Sandbox {
    /// The version that it began with.
    first: Arc<Version>,
    version: Arc<Version>,
    behavior: Arc<Behavior>,
    seed: u64,
    /// Assignments, by the param's name.
    params: BTreeMap<String, String>,
    crowd: Crowd,
    host: TestHost,
    replies: BTreeMap<String, String>,
    answers: BTreeMap<String, Status>,
    past: Vec<Entry>,
    ticks: usize,
}

impl Sandbox {
    /// Spawns an agent of the version's first behavior. `params` are assignments by name; any that do not fit are left out.
    pub fn new(version: &Arc<Version>, seed: u64, params: &BTreeMap<String, String>) -> Result<Self, String> {
        let behavior = version.behaviors().first().ok_or("there is no behavior with a `root`")?.clone();
        let mut params = params.clone();
        let assignments = retain_params(&mut params, &behavior);
        let (mut crowd, mut host) = (Crowd::with(version.pack(), Options::new().seed(seed)), TestHost::default());
        host.spawn(&mut crowd, &behavior, &assignments, seed).map_err(|error| error.to_string())?;
        crowd.start_stream();
        let (first, version, (replies, answers, past)) = (version.clone(), version.clone(), Default::default());
        Ok(Self { first, version, behavior, seed, params, crowd, host, replies, answers, past, ticks: 0 })
    }

    /// A new sandbox in which the first `ticks` ticks have been played again, all under one version. Inputs that it has no
    /// meaning for are left out.
    pub fn again(&self, version: &Arc<Version>, ticks: usize) -> Result<Self, String> {
        let mut again = Self::new(version, self.seed, &self.params)?;
        again.repeat(self.past.iter().filter(|entry| !matches!(entry, Entry::Reload(_))), ticks)?;
        Ok(again)
    }

    /// A new sandbox whose first `ticks` ticks have gone as this one's did, and which has then taken the present version.
    pub fn rewound(&self, ticks: usize) -> Result<Self, String> {
        let mut again = Self::new(&self.first, self.seed, &self.params)?;
        again.repeat(self.past.iter(), ticks)?;
        if !Arc::ptr_eq(&again.version, &self.version) {
            again.reload(&self.version)?;
        }
        Ok(again)
    }

    fn repeat<'a>(&mut self, mut past: impl Iterator<Item = &'a Entry>, ticks: usize) -> Result<(), String> {
        while self.ticks < ticks
            && let Some(entry) = past.next()
        {
            match entry {
                Entry::GameInput(input) => _ = self.apply(input.clone()),
                Entry::Reload(version) => _ = self.reload(version)?,
                Entry::Tick(now) => self.tick_at(*now),
            }
        }
        Ok(())
    }

    /// A new sandbox at its beginning, with the same params.
    pub fn reseeded(&self, version: &Arc<Version>, seed: u64) -> Result<Self, String> {
        Self::new(version, seed, &self.params)
    }

    /// Gives a param a value, which counts in the sandboxes that are made from this one.
    pub fn set_param(&mut self, name: &str, value: &str) -> Result<(), String> {
        let text = format!("{name} = {value}");
        typed(|session| session.assignment(&self.behavior, &text, "params"))?;
        self.params.insert(name.into(), text);
        Ok(())
    }

    /// Gives a param its default again, in the sandboxes that are made from this one.
    pub fn reset_param(&mut self, name: &str) {
        self.params.remove(name);
    }

    /// Whether a param has been given a value.
    pub fn has_param(&self, name: &str) -> bool {
        self.params.contains_key(name)
    }

    /// Whether it has reloaded since its last tick.
    pub fn has_just_reloaded(&self) -> bool {
        matches!(self.past.last(), Some(Entry::Reload(_)))
    }

    /// Does something before the next tick. The error is for a designer.
    pub fn apply(&mut self, input: GameInput) -> Result<(), String> {
        let behavior = self.behavior.clone();
        match &input {
            GameInput::Set(text) => {
                let assignment = typed(|session| session.assignment(&behavior, text, "set"))?;
                self.play(&Part { set: vec![assignment], ..Part::default() })?;
            }
            GameInput::Send(text) => {
                let event = typed(|session| session.event(&behavior, text, "send"))?;
                self.play(&Part { send: vec![event], ..Part::default() })?;
            }
            GameInput::Reply(query, text) => self.reply(query, text)?,
            GameInput::Answer(action, status) => {
                self.action(action)?;
                self.answers.insert(action.clone(), *status);
            }
            GameInput::End(action, position, status) => {
                let ending = (self.action(action)?, *position, *status);
                self.host.agents[0].endings.push(ending);
                self.crowd.nudge(self.agent()).map_err(|error| error.to_string())?;
            }
        }
        self.past.push(Entry::GameInput(input));
        Ok(())
    }

    /// Plays a tick.
    pub fn tick(&mut self) {
        self.tick_at(self.next_clock());
    }

    /// Takes an edit in place. After an error nothing has changed.
    pub fn reload(&mut self, version: &Arc<Version>) -> Result<Report, String> {
        let behavior = version.behavior(&self.behavior.name).ok_or("the behavior has another name")?.clone();
        let report = self.crowd.reload(version.pack(), &mut ()).map_err(|error| error.to_string())?;
        self.host.agents[0].rebind(&mut self.crowd, &behavior).map_err(|error| error.to_string())?;
        (self.version, self.behavior) = (version.clone(), behavior);
        retain_params(&mut self.params, &self.behavior);
        self.host.agents[0].endings.clear();
        self.past.push(Entry::Reload(version.clone()));
        for (query, text) in std::mem::take(&mut self.replies) {
            let _ = self.reply(&query, &text);
        }
        // It looks at the edit on the next tick, as a designer who has just saved expects.
        self.crowd.nudge(self.agent()).map_err(|error| error.to_string())?;
        Ok(report)
    }

    /// Microseconds between ticks.
    pub fn pace(&self) -> u64 {
        Some(math::microseconds(self.behavior.think_every))
            .filter(|every| *every > 0)
            .unwrap_or(u64::MAX)
            .min(DEFAULT_STEP)
    }

    /// How many ticks have been played.
    pub fn ticks(&self) -> usize {
        self.ticks
    }

    /// The seed of its random stream.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The agent's handle.
    pub fn agent(&self) -> Agent {
        self.host.agents[0].agent
    }

    /// What a query answers, if it has been told.
    pub fn reply_of(&self, query: &str) -> Option<&str> {
        self.replies.get(query).map(String::as_str)
    }

    /// What an action answers.
    pub fn answer_of(&self, action: &str) -> Status {
        self.answers.get(action).copied().unwrap_or_default()
    }

    /// The next piece of the recording. The first stands alone.
    pub fn take_recording(&mut self) -> Vec<u8> {
        self.crowd.take_chunk().unwrap_or_default()
    }

    fn next_clock(&self) -> u64 {
        if self.ticks == 0 { 0 } else { self.crowd.now() + self.pace() }
    }

    fn action(&self, name: &str) -> Result<u32, String> {
        let position = self.behavior.actions.iter().position(|action| action.name == name);
        position.map(|position| position as u32).ok_or_else(|| format!("no action named `{name}`"))
    }

    fn play(&mut self, part: &Part) -> Result<(), String> {
        set_and_send(part, self.next_clock(), &mut self.crowd, &self.host, &mut Vec::new())
            .map_err(|error| error.to_string())
    }

    fn reply(&mut self, query: &str, text: &str) -> Result<(), String> {
        let found = (0..).zip(&self.behavior.queries).find(|(_, known)| known.name == query);
        let (index, signature) = found.ok_or_else(|| format!("no query named `{query}`"))?;
        let formula = typed(|session| session.reply(&self.behavior, signature, text, "answer"))?;
        self.host.agents[0].answer_query(&mut self.crowd, index, &formula);
        self.replies.insert(query.into(), text.into());
        Ok(())
    }

    fn tick_at(&mut self, now: u64) {
        let answers = (0..).zip(&self.behavior.actions).map(|(index, action)| (index, self.answer_of(&action.name)));
        let fixed = |(index, status): (u32, Status)| Some((index, ActionAnswer::Fixed(status_named(status.name())?)));
        self.host.agents[0].action_answers = answers.filter_map(fixed).collect();
        self.crowd.tick(now, &mut self.host);
        let tested = &mut self.host.agents[0];
        tested.endings.clear();
        tested.calls.clear();
        tested.faults.clear();
        self.past.push(Entry::Tick(now));
        self.ticks += 1;
    }
}

/// Drops the assignments that fit no param of a behavior, and types the others.
fn retain_params(params: &mut BTreeMap<String, String>, behavior: &Behavior) -> Vec<Assignment> {
    let mut assignments = Vec::new();
    params.retain(|_, text| {
        let assignment = typed(|session| session.assignment(behavior, text, "params")).ok();
        let assignment = assignment.filter(|it| behavior.keys[it.key as usize].role == Role::Param);
        assignment.map(|assignment| assignments.push(assignment)).is_some()
    });
    assignments
}

/// Types a piece of text, or gives its first error.
pub(crate) fn typed<T>(work: impl FnOnce(&mut Session) -> Option<T>) -> Result<T, String> {
    let sources = MemorySources::new();
    let mut session = Session::new(&sources);
    work(&mut session).filter(|_| !session.has_errors()).ok_or_else(|| {
        let report = session.finish();
        let Some(first) = report.diagnostics().first() else { return "that cannot be read".into() };
        first.help().map_or_else(|| first.message().into(), |help| format!("{} ({help})", first.message()))
    })
}
