//! What the page's buttons do to a play.

use std::time::Instant;

use etho_debugger::sandbox::{GameInput, Sandbox};
use etho_runtime::{Agent, Status};
use serde::Deserialize;

use super::{Match, Play, Source, Trigger};
use crate::Answer;
use crate::protocol::{Notice, Reply};

/// The most ticks that one step plays while it waits for a think.
const LONGEST_STEP: usize = 600;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum Control {
    Run {
        speed: f64,
    },
    Pause,
    /// Plays up to the watched agent's next think.
    Step,
    /// Without a seed, params go back to the file's too.
    Restart {
        #[cfg_attr(feature = "typescript", ts(optional))]
        seed: Option<u64>,
    },
    /// Forgets all of a sandbox after a think.
    Rewind {
        think: usize,
    },
    /// An agent's handle, as text since it has 64 bits.
    Watch {
        agent: String,
    },
    /// Watches the agent that is this entity.
    Pick {
        entity: u64,
    },
    /// Gives a game the files as they stand.
    Push,
    Set {
        key: String,
        value: String,
    },
    /// Without a value, the param has the file's again.
    Param {
        key: String,
        value: Option<String>,
    },
    Send {
        event: String,
    },
    Reply {
        query: String,
        value: String,
    },
    Answer {
        action: String,
        status: Outcome,
    },
    /// `position` counts among the running calls of that action.
    End {
        action: String,
        position: usize,
        status: Outcome,
    },
    /// Sets a breakpoint on the watched agent's behavior, whose part is of the version with this number.
    Break {
        version: usize,
        trigger: Trigger,
    },
    Unbreak {
        id: usize,
    },
    EnableBreak {
        id: usize,
        enabled: bool,
    },
    /// Saves a test of all up to a think.
    Transcribe {
        path: String,
        name: String,
        think: usize,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Running,
    Success,
    Failure,
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        [Self::Running, Self::Success, Self::Failure][outcome as usize]
    }
}

impl Play {
    pub fn control(&mut self, control: Control) -> Answer {
        match control {
            Control::Run { speed } => {
                self.speed = speed.clamp(1.0 / 16.0, 64.0);
                self.due = self.due.or(Some(Instant::now())).filter(|_| self.source.pace() > 0);
            }
            Control::Pause => self.due = None,
            Control::Step => {
                self.due = None;
                self.step();
            }
            Control::Restart { seed } => self.restart(seed)?,
            Control::Rewind { think } => {
                let ticks = self.ticks_through(think)?;
                let rewound = self.sandbox()?.rewound(ticks)?;
                let has_reloaded = rewound.has_just_reloaded();
                self.change_source(Source::Sandbox(rewound.into()))?;
                if has_reloaded {
                    self.step();
                    self.notices.push(Notice::fine("It goes on from there with the files as they stand."));
                }
            }
            Control::Watch { agent } => self.watch(Agent::from_bits(agent.parse().map_err(|_| "no such agent")?))?,
            Control::Pick { entity } => self.watch(
                self.replay.agents().iter().find(|it| it.entity == Some(entity)).ok_or("no such agent")?.agent,
            )?,
            Control::Push => self.push()?,
            Control::Set { key, value } => self.act(GameInput::Set(format!("{key} = {value}")))?,
            Control::Param { key, value } => {
                match value {
                    Some(value) => self.sandbox()?.set_param(&key, &value)?,
                    None => self.sandbox()?.reset_param(&key),
                }
                self.play_again()?;
            }
            Control::Send { event } => self.act(GameInput::Send(event))?,
            Control::Reply { query, value } => self.act(GameInput::Reply(query, value))?,
            Control::Answer { action, status } => self.act(GameInput::Answer(action, status.into()))?,
            Control::End { action, position, status } => self.act(GameInput::End(action, position, status.into()))?,
            Control::Break { version, trigger } => {
                let chart = self.replay.watched_agent().and_then(|it| self.charts.numbered(version, &it.behavior));
                let chart = chart.ok_or("no agent with a source is being watched")?;
                self.breakpoints.add(trigger, &chart, self.replay.thinks(), &mut self.charts)?;
            }
            Control::Unbreak { id } => self.breakpoints.remove(id),
            Control::EnableBreak { id, enabled } => self.breakpoints.enable(id, enabled),
            Control::Transcribe { path, name, think } => return self.save_test(&path, &name, think),
        }
        Ok(Reply::Done)
    }

    /// How many ticks there are up to and including a think's.
    pub(super) fn ticks_through(&self, think: usize) -> Result<usize, String> {
        crate::view::think_at(&self.replay, think).map(|index| self.replay.thinks()[index].tick + 1)
    }

    /// Plays on until the watched agent has thought, or for one tick if it is dead.
    pub(super) fn step(&mut self) {
        let last = |play: &Self| play.replay.thinks().last().map(|think| think.number);
        self.catch_up();
        let before = last(self);
        for _ in 0..LONGEST_STEP {
            let ticks = self.replay.ticks();
            self.tick();
            self.catch_up();
            let is_alive = self.replay.watched().is_some_and(|agent| self.replay.crowd().contains(agent));
            if last(self) != before || !is_alive || self.replay.ticks() == ticks {
                break;
            }
        }
    }

    fn catch_up(&mut self) {
        while self.is_behind() {
            self.replay();
        }
    }

    /// A paused sandbox thinks once, to show what comes of it.
    fn act(&mut self, input: GameInput) -> Result<(), String> {
        self.sandbox()?.apply(input)?;
        if self.due.is_none() {
            self.step();
        }
        Ok(())
    }

    fn sandbox(&mut self) -> Result<&mut Sandbox, String> {
        match &mut self.source {
            Source::Sandbox(sandbox) => Ok(sandbox),
            _ => Err("that can be done only in the sandbox".into()),
        }
    }

    pub(super) fn play_again(&mut self) -> Result<(), String> {
        let version = self.built.version.clone();
        let again = self.sandbox()?.again(&version, usize::MAX)?;
        self.change_source(Source::Sandbox(again.into()))
    }

    pub(super) fn restart(&mut self, seed: Option<u64>) -> Result<(), String> {
        let source = match (&self.source, &self.built.scene) {
            (Source::Sandbox(old), _) => Source::Sandbox(Box::new(match seed {
                Some(seed) => old.reseeded(&self.built.version, seed)?,
                None => Sandbox::new(&self.built.version, old.seed(), &Default::default())?,
            })),
            (Source::Scene(old), Some(scene)) => Source::Scene(Match::new(scene, seed.unwrap_or(old.seed))?.into()),
            _ => return Err("only a sandbox or a scene can be restarted".into()),
        };
        self.change_source(source)
    }
}
