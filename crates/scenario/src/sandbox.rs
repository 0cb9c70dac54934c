//! One agent whose game is played by hand, in the words of a test file. It serves the studio.
//!
//! All that is done to it is kept as text, so that it can be played again: up to an earlier tick, with other params,
//! or under an edited behavior.

use std::collections::BTreeMap;
use std::sync::Arc;

use etho_compiler::ir::{Behavior, Role};
use etho_compiler::testing::Part;
use etho_compiler::{MemorySources, Session};
use etho_format::math;
use etho_runtime::{Agent, Crowd, Options, Report, Status};

use crate::play::{DEFAULT_STEP, set_and_send};
use crate::stage::Stage;
use crate::why::Version;

/// Something that the game does between two ticks.
#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    /// `key = value`.
    Set(String),
    /// An event with its payload.
    Send(String),
    /// A query, and the expression that it answers with from now on.
    Reply(String, String),
    /// An action, and what it answers from now on.
    Answer(String, Status),
    /// An action, and what it answers in the next think only.
    End(String, Status),
}

/// A recording crowd of one agent, which is the entity `#1`.
pub struct Sandbox {
    version: Arc<Version>,
    behavior: Arc<Behavior>,
    seed: u64,
    /// Assignments, by the param's name.
    params: BTreeMap<String, String>,
    crowd: Crowd,
    stage: Stage,
    replies: BTreeMap<String, String>,
    answers: BTreeMap<String, Status>,
    endings: BTreeMap<String, Status>,
    /// Each with the number of ticks before it.
    deeds: Vec<(usize, Deed)>,
    /// Of each tick.
    clocks: Vec<u64>,
}

impl Sandbox {
    /// Spawns an agent of the version's first behavior. `params` are assignments by name; any that do not fit are left out.
    pub fn new(version: &Arc<Version>, seed: u64, params: &BTreeMap<String, String>) -> Result<Self, String> {
        let behavior = version.behaviors().first().ok_or("there is no behavior with a `root`")?.clone();
        let (mut params, mut assignments) = (params.clone(), Vec::new());
        params.retain(|_, text| {
            let assignment = typed(|session| session.assignment(&behavior, text, "params")).ok();
            let assignment = assignment.filter(|it| behavior.keys[it.key as usize].role == Role::Param);
            assignment.map(|assignment| assignments.push(assignment)).is_some()
        });
        let (mut crowd, mut stage) = (Crowd::with(version.pack(), Options::new().seed(seed)), Stage::default());
        stage.spawn(&mut crowd, &behavior, &assignments, seed).map_err(|error| error.to_string())?;
        crowd.start_recording();
        let (version, (replies, answers, endings, deeds, clocks)) = (version.clone(), Default::default());
        Ok(Self { version, behavior, seed, params, crowd, stage, replies, answers, endings, deeds, clocks })
    }

    /// A new sandbox in which the first `ticks` ticks have been played again. Deeds that `version` has no meaning for are
    /// left out.
    pub fn again(&self, version: &Arc<Version>, ticks: usize) -> Result<Self, String> {
        let mut again = Self::new(version, self.seed, &self.params)?;
        let mut deeds = self.deeds.iter().peekable();
        for (tick, &now) in self.clocks.iter().enumerate().take(ticks) {
            while let Some((_, deed)) = deeds.next_if(|(before, _)| *before == tick) {
                let _ = again.apply(deed.clone());
            }
            again.tick_at(now);
        }
        Ok(again)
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

    /// Does something before the next tick. The error is for a designer.
    pub fn apply(&mut self, deed: Deed) -> Result<(), String> {
        let behavior = self.behavior.clone();
        match &deed {
            Deed::Set(text) => {
                let assignment = typed(|session| session.assignment(&behavior, text, "set"))?;
                self.play(&Part { set: vec![assignment], ..Part::default() })?;
            }
            Deed::Send(text) => {
                let event = typed(|session| session.event(&behavior, text, "send"))?;
                self.play(&Part { send: vec![event], ..Part::default() })?;
            }
            Deed::Reply(query, text) => self.reply(query, text)?,
            Deed::Answer(action, _) | Deed::End(action, _) if behavior.actions.iter().all(|it| it.name != *action) => {
                return Err(format!("no action named `{action}`"));
            }
            Deed::Answer(action, status) => drop(self.answers.insert(action.clone(), *status)),
            Deed::End(action, status) => {
                self.endings.insert(action.clone(), *status);
                self.crowd.nudge(self.agent()).map_err(|error| error.to_string())?;
            }
        }
        self.deeds.push((self.ticks(), deed));
        Ok(())
    }

    /// Plays a tick, and tells whether the agent thought.
    pub fn tick(&mut self) -> bool {
        self.tick_at(self.next_clock())
    }

    /// Takes an edit in place. After an error nothing has changed.
    pub fn reload(&mut self, version: &Arc<Version>) -> Result<Report, String> {
        let behavior = version.behavior(&self.behavior.name).ok_or("the behavior has another name")?.clone();
        let report = self.crowd.reload(version.pack(), &mut ()).map_err(|error| error.to_string())?;
        self.stage.actors[0].rebind(&mut self.crowd, &behavior).map_err(|error| error.to_string())?;
        (self.version, self.behavior) = (version.clone(), behavior);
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
        self.clocks.len()
    }

    /// The seed of its random stream.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Its handle.
    pub fn agent(&self) -> Agent {
        self.stage.actors[0].agent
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
        self.crowd.take_recording().unwrap_or_default()
    }

    fn next_clock(&self) -> u64 {
        self.clocks.last().map_or(0, |last| last + self.pace())
    }

    fn play(&mut self, part: &Part) -> Result<(), String> {
        set_and_send(part, self.next_clock(), &mut self.crowd, &self.stage, &mut Vec::new())
            .map_err(|error| error.to_string())
    }

    fn reply(&mut self, query: &str, text: &str) -> Result<(), String> {
        let found = (0..).zip(&self.behavior.queries).find(|(_, known)| known.name == query);
        let (index, signature) = found.ok_or_else(|| format!("no query named `{query}`"))?;
        let formula = typed(|session| session.reply(&self.behavior, signature, text, "answer"))?;
        self.stage.actors[0].answer_query(&mut self.crowd, index, &formula);
        self.replies.insert(query.into(), text.into());
        Ok(())
    }

    fn tick_at(&mut self, now: u64) -> bool {
        let endings = std::mem::take(&mut self.endings);
        let answers = (0..).zip(&self.behavior.actions).map(|(index, action)| {
            (index, endings.get(&action.name).copied().unwrap_or_else(|| self.answer_of(&action.name)))
        });
        self.stage.actors[0].action_answers = answers.collect();
        self.stage.actors[0].heard.clear();
        self.stage.actors[0].faults.clear();
        self.clocks.push(now);
        self.crowd.tick(now, &mut self.stage).thinks > 0
    }
}

/// Types a piece of text, or gives its first error.
fn typed<T>(work: impl FnOnce(&mut Session) -> Option<T>) -> Result<T, String> {
    let sources = MemorySources::new();
    let mut session = Session::new(&sources);
    work(&mut session).filter(|_| !session.has_errors()).ok_or_else(|| {
        let report = session.finish();
        let Some(first) = report.diagnostics().first() else { return "that cannot be read".into() };
        first.help().map_or_else(|| first.message().into(), |help| format!("{} ({help})", first.message()))
    })
}
