//! A recording that may still be growing, and a replay of it in which one agent is traced.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use etho_compiler::suggest::listing;
use etho_runtime::{Agent, Crowd, Error, Replay, Replayed};

use super::watch::Watcher;
use super::{Think, Version};

const THINKS_KEPT: usize = 20_000;
/// The most trace events that the kept thinks hold together, at about 64 bytes each.
const STEPS_KEPT: usize = 4_000_000;

/// A recording, and the thinks of one of its agents.
pub struct Film {
    replay: Replay,
    /// The newest is the last.
    versions: Vec<Arc<Version>>,
    /// Why it cannot go on.
    damage: Option<Error>,
    position: usize,
    cast: Vec<Cast>,
    /// Positions in `cast`.
    billing: HashMap<Agent, usize>,
    /// The living agents, in the crowd's order.
    living: Vec<Agent>,
    watcher: Watcher,
    /// Those before `first` are dropped, and are taken out a few at a time.
    thinks: Vec<Think>,
    first: usize,
    /// How many thinks there have been, and how many steps the kept ones hold.
    count: usize,
    steps: usize,
    most: usize,
    mismatch: Option<Mismatch>,
}

/// An agent of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Cast {
    pub agent: Agent,
    pub entity: Option<u64>,
    pub behavior: String,
    /// At the film's position.
    pub alive: bool,
}

/// How the replay falls short of being what was recorded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mismatch {
    /// The behaviors whose recorded code is no version's, and which run as the newest has them.
    pub edited: Vec<String>,
    /// The watched agent's behavior, if no version has it. There are no thinks of it.
    pub missing: Option<String>,
    /// The first tick that departs from the recording, and how.
    pub difference: Option<(usize, String)>,
}

impl Film {
    /// Opens a whole recording, or the first chunk of one.
    pub fn open(bytes: &[u8]) -> Result<Self, Error> {
        let mut film = Self {
            replay: Replay::open(bytes)?,
            versions: Vec::new(),
            damage: None,
            position: 0,
            cast: Vec::new(),
            billing: HashMap::new(),
            living: Vec::new(),
            watcher: Watcher::default(),
            thinks: Vec::new(),
            first: 0,
            count: 0,
            steps: 0,
            most: THINKS_KEPT,
            mismatch: None,
        };
        film.call_the_roll();
        Ok(film)
    }

    /// Appends the next chunk of [`Crowd::take_recording`]. One that is damaged or out of order changes nothing.
    pub fn extend(&mut self, chunk: &[u8]) -> Result<(), Error> {
        if !self.replay.extend(chunk)? {
            self.restart();
        }
        Ok(())
    }

    /// Makes a compilation known. If the replay has been without one of its behaviors, it starts again.
    pub fn learn(&mut self, version: Arc<Version>) {
        let was_lacking = self.replay.learn(version.pack());
        self.versions.push(version);
        if was_lacking || self.position == 0 {
            self.restart();
        }
    }

    /// Starts again from the beginning, with this agent traced. It need not have been spawned by then.
    pub fn watch(&mut self, agent: Agent) -> Result<(), Error> {
        self.watched().into_iter().for_each(|before| self.replay.trace(before, false));
        self.replay.trace(agent, true);
        self.watcher = Watcher::new(Some(agent));
        self.restart();
        self.damage.clone().map_or(Ok(()), Err)
    }

    fn restart(&mut self) {
        self.damage = self.replay.restart().err();
        self.watcher = Watcher::new(self.watched());
        (self.position, self.thinks, self.first, self.count, self.steps, self.mismatch) = Default::default();
        self.call_the_roll();
        self.compare(None);
    }

    /// Replays at most this many more ticks, and says how many there were. After an error it stays where it is.
    pub fn advance(&mut self, max_ticks: usize) -> Result<usize, Error> {
        let ticks = max_ticks.min(self.ticks() - self.position);
        for _ in 0..ticks {
            self.damage.clone().map_or(Ok(()), Err)?;
            self.step().inspect_err(|error| self.damage = Some(error.clone()))?;
        }
        Ok(ticks)
    }

    fn step(&mut self) -> Result<(), Error> {
        self.watcher.prepare(self.replay.crowd());
        let Some(replayed) = self.replay.step(&mut self.watcher)? else { return Ok(()) };
        self.position += 1;
        self.call_the_roll();
        self.compare(Some(&replayed));
        let Some((notes, stored)) = self.watcher.finish().zip(self.watched().and_then(|it| self.replay.stored(it)))
        else {
            return Ok(());
        };
        let source = self.versions.iter().rev().find_map(|version| Some((version, version.source_of(stored)?)));
        let Some((version, (behavior, legend))) = source else {
            self.mismatch.get_or_insert_default().missing = Some(stored.schema.name.clone());
            return Ok(());
        };
        let think = notes.into_think(self.count, &replayed, version.clone(), behavior, legend, &stored.schema);
        if let Some(think) = think {
            (self.count, self.steps) = (self.count + 1, self.steps + think.trace.steps.len());
            self.thinks.push(think);
            self.drop_oldest();
        }
        Ok(())
    }

    fn compare(&mut self, replayed: Option<&Replayed>) {
        let edited = self.replay.edited();
        if edited.len() != self.mismatch.as_ref().map_or(0, |mismatch| mismatch.edited.len()) {
            self.mismatch.get_or_insert_default().edited = edited.to_vec();
        }
        if let Some(Replayed { tick, difference: Some(difference), .. }) = replayed {
            self.mismatch.get_or_insert_default().difference.get_or_insert_with(|| (*tick, difference.to_string()));
        }
    }

    fn call_the_roll(&mut self) {
        let crowd = self.replay.crowd();
        if crowd.agents().eq(self.living.iter().copied()) {
            return;
        }
        self.living.drain(..).for_each(|agent| self.cast[self.billing[&agent]].alive = false);
        self.living.extend(crowd.agents());
        for &agent in &self.living {
            let position = *self.billing.entry(agent).or_insert_with(|| {
                let entity = crowd.entity(agent).ok().and_then(|entity| entity.get());
                let behavior = crowd.info(agent.behavior()).map_or("", |info| info.name()).into();
                self.cast.push(Cast { agent, entity, behavior, alive: true });
                self.cast.len() - 1
            });
            self.cast[position].alive = true;
        }
    }

    fn drop_oldest(&mut self) {
        while self.thinks().len() > self.most || self.thinks().len() > 1 && self.steps > STEPS_KEPT {
            self.steps -= self.thinks[self.first].trace.steps.len();
            self.first += 1;
        }
        if self.first > self.thinks.len() / 8 {
            self.thinks.drain(..std::mem::take(&mut self.first));
        }
    }

    /// Keeps only this many of the latest thinks, and fewer if they are very large. The default is 20,000.
    pub fn keep(&mut self, thinks: usize) {
        self.most = thinks;
        self.drop_oldest();
    }

    /// The watched agent's latest thinks, up to the position.
    pub fn thinks(&self) -> &[Think] {
        &self.thinks[self.first..]
    }

    pub fn watched(&self) -> Option<Agent> {
        self.watcher.agent
    }

    /// The watched agent, once the replay has met it.
    pub fn watched_cast(&self) -> Option<&Cast> {
        self.billing.get(&self.watched()?).map(|&position| &self.cast[position])
    }

    /// How many ticks have been received.
    pub fn ticks(&self) -> usize {
        self.replay.ticks()
    }

    /// How many have been replayed.
    pub fn position(&self) -> usize {
        self.position
    }

    /// All that has been received, as a whole recording.
    pub fn bytes(&self) -> Vec<u8> {
        self.replay.recording()
    }

    /// About how long that is.
    pub fn size(&self) -> usize {
        self.replay.size()
    }

    /// Every agent that any pass over the recording has met, in order of appearance.
    pub fn agents(&self) -> &[Cast] {
        &self.cast
    }

    /// The replay's crowd, at the position.
    pub fn crowd(&self) -> &Crowd {
        self.replay.crowd()
    }

    pub fn mismatch(&self) -> Option<&Mismatch> {
        self.mismatch.as_ref()
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut sentences = Vec::new();
        sentences
            .extend(self.missing.iter().map(|name| format!("No source has the behavior {}.", listing([&**name], ""))));
        if !self.edited.is_empty() {
            let names = listing(self.edited.iter().map(String::as_str), "and");
            sentences.push(format!(
                "The recording was made with another version of {names}; this is a replay under the newest."
            ));
        }
        sentences.extend(match &self.difference {
            Some((tick, how)) => Some(format!("It departs from the recording at tick {tick}: {how}.")),
            None => (!self.edited.is_empty()).then(|| "It has made the same calls.".into()),
        });
        formatter.write_str(&sentences.join(" "))
    }
}
