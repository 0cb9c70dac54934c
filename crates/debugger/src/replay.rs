//! A recording that may still be growing, and a replay of it in which one agent is traced.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use etho_compiler::suggest::listing;
use etho_runtime::{Agent, Crowd, Error, Replay, Replayed};

use super::recorder::ThinkRecorder;
use super::{Think, Version};

const THINKS_KEPT: usize = 20_000;
/// The most trace events that the kept thinks hold together, at about 64 bytes each.
const STEPS_KEPT: usize = 4_000_000;

/// A recording, and the thinks of one of its agents.
pub struct TracedReplay {
    replay: Replay,
    /// The newest is the last.
    versions: Vec<Arc<Version>>,
    /// Why the replay cannot go on.
    error: Option<Error>,
    position: usize,
    agents: Vec<RecordedAgent>,
    /// Positions in `agents`.
    positions: HashMap<Agent, usize>,
    /// The living agents, in the crowd's order.
    living: Vec<Agent>,
    recorder: ThinkRecorder,
    /// The thinks before `first` count as dropped. They are removed in batches, since that moves the rest.
    thinks: Vec<Think>,
    first: usize,
    /// How many thinks there have been, and how many steps the kept ones hold.
    count: usize,
    steps: usize,
    max_thinks: usize,
    mismatch: Option<Mismatch>,
}

/// An agent of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedAgent {
    pub agent: Agent,
    pub entity: Option<u64>,
    pub behavior: String,
    /// At the replay's position.
    pub alive: bool,
}

/// How the replay falls short of being what was recorded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mismatch {
    /// The behaviors whose recorded code is no version's, and which run as the newest has them.
    pub edited: Vec<String>,
    /// The watched agent's behavior, while no version has it. There are no thinks of it.
    pub missing: Option<String>,
    /// The first tick that departs from the recording, and how.
    pub difference: Option<(usize, String)>,
    /// The clock of that tick, in microseconds.
    pub departs_at: Option<u64>,
}

impl TracedReplay {
    /// Opens a whole recording, or the first chunk of one.
    pub fn open(bytes: &[u8]) -> Result<Self, Error> {
        let mut replay = Self {
            replay: Replay::open(bytes)?,
            versions: Vec::new(),
            error: None,
            position: 0,
            agents: Vec::new(),
            positions: HashMap::new(),
            living: Vec::new(),
            recorder: ThinkRecorder::default(),
            thinks: Vec::new(),
            first: 0,
            count: 0,
            steps: 0,
            max_thinks: THINKS_KEPT,
            mismatch: None,
        };
        replay.update_agents();
        Ok(replay)
    }

    /// Appends the next chunk of [`Crowd::take_chunk`]. One that is damaged or out of order changes nothing.
    pub fn extend(&mut self, chunk: &[u8]) -> Result<(), Error> {
        if !self.replay.extend(chunk)? {
            self.restart();
        }
        Ok(())
    }

    /// Makes a compilation known. If the replay has been without one of its behaviors, it starts again.
    pub fn add_version(&mut self, version: Arc<Version>) {
        let was_lacking = self.replay.add_override(version.pack());
        self.versions.push(version);
        if was_lacking || self.position == 0 {
            self.restart();
        }
    }

    /// Starts again, and from now on replays only the recorded code. An agent whose code no version has gives no thinks.
    pub fn keep_to_recorded_code(&mut self) {
        self.replay.override_exactly();
        self.restart();
    }

    /// Starts again from the beginning, with this agent traced. It need not have been spawned by then.
    pub fn watch(&mut self, agent: Agent) -> Result<(), Error> {
        self.watched().into_iter().for_each(|before| self.replay.trace(before, false));
        self.replay.trace(agent, true);
        self.recorder = ThinkRecorder::new(Some(agent));
        self.restart();
        self.error.clone().map_or(Ok(()), Err)
    }

    fn restart(&mut self) {
        self.error = self.replay.restart().err();
        self.recorder = ThinkRecorder::new(self.watched());
        (self.position, self.thinks, self.first, self.count, self.steps, self.mismatch) = Default::default();
        self.update_agents();
        self.compare(None);
    }

    /// Replays at most this many more ticks, and says how many there were. After an error it stays where it is.
    pub fn advance(&mut self, max_ticks: usize) -> Result<usize, Error> {
        let first = self.position;
        // A fix that the recording lacks can end the replay early, so the number of ticks is read anew each time.
        while self.position - first < max_ticks && self.position < self.ticks() {
            self.error.clone().map_or(Ok(()), Err)?;
            let before = self.position;
            self.step().inspect_err(|error| self.error = Some(error.clone()))?;
            if self.position == before {
                break;
            }
        }
        Ok(self.position - first)
    }

    fn step(&mut self) -> Result<(), Error> {
        self.recorder.prepare(self.replay.crowd());
        let Some(replayed) = self.replay.step(&mut self.recorder)? else { return Ok(()) };
        self.position += 1;
        self.update_agents();
        self.compare(Some(&replayed));
        let Some((raw, stored)) = self.recorder.finish().zip(self.watched().and_then(|it| self.replay.stored(it)))
        else {
            return Ok(());
        };
        let source = self.versions.iter().rev().find_map(|version| Some((version, version.source_of(stored)?)));
        let Some((version, (behavior, symbols))) = source else {
            self.mismatch.get_or_insert_default().missing = Some(stored.schema.name.clone());
            // No cause could be followed back across the gap.
            (self.thinks, self.first, self.steps) = Default::default();
            return Ok(());
        };
        let think = raw.into_think(self.count, &replayed, version.clone(), behavior, symbols, &stored.schema);
        if let Some(mut think) = think {
            self.mismatch.iter_mut().for_each(|mismatch| mismatch.missing = None);
            self.mismatch.take_if(|mismatch| *mismatch == Mismatch::default());
            let structure = |think: &Think| think.trace.symbols.structure_hash;
            // Like siblings can be reordered without a change of structure.
            let last = self.thinks.last().filter(|last| !Arc::ptr_eq(&last.version, &think.version));
            let earlier = last.and_then(|last| {
                let earlier = think.version.earlier_subjects(&last.version, &think.behavior.name);
                (structure(last) != structure(&think) || earlier.iter().any(|(new, old)| new != old)).then_some(earlier)
            });
            think.earlier_subjects = earlier.map(Arc::new);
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
        if let Some(Replayed { tick, now, difference: Some(difference), .. }) = replayed {
            let mismatch = self.mismatch.get_or_insert_default();
            mismatch.difference.get_or_insert_with(|| (*tick, difference.to_string()));
            mismatch.departs_at.get_or_insert(*now);
        }
    }

    fn update_agents(&mut self) {
        let crowd = self.replay.crowd();
        if crowd.agents().eq(self.living.iter().copied()) {
            return;
        }
        self.living.drain(..).for_each(|agent| self.agents[self.positions[&agent]].alive = false);
        self.living.extend(crowd.agents());
        for &agent in &self.living {
            let position = *self.positions.entry(agent).or_insert_with(|| {
                let entity = crowd.entity(agent).ok().and_then(|entity| entity.get());
                let behavior = crowd.info(agent.behavior()).map_or("", |info| info.name()).into();
                self.agents.push(RecordedAgent { agent, entity, behavior, alive: true });
                self.agents.len() - 1
            });
            self.agents[position].alive = true;
        }
    }

    fn drop_oldest(&mut self) {
        while self.thinks().len() > self.max_thinks || self.thinks().len() > 1 && self.steps > STEPS_KEPT {
            self.steps -= self.thinks[self.first].trace.steps.len();
            self.first += 1;
        }
        if self.first > self.thinks.len() / 8 {
            self.thinks.drain(..std::mem::take(&mut self.first));
        }
    }

    /// Keeps only this many of the latest thinks, and fewer if they are very large. The default is 20,000.
    pub fn keep(&mut self, thinks: usize) {
        self.max_thinks = thinks;
        self.drop_oldest();
    }

    /// The watched agent's latest thinks, up to the position.
    pub fn thinks(&self) -> &[Think] {
        &self.thinks[self.first..]
    }

    pub fn watched(&self) -> Option<Agent> {
        self.recorder.agent
    }

    /// The watched agent, once the replay has met it.
    pub fn watched_agent(&self) -> Option<&RecordedAgent> {
        self.positions.get(&self.watched()?).map(|&position| &self.agents[position])
    }

    /// How many ticks have been received.
    pub fn ticks(&self) -> usize {
        self.replay.ticks()
    }

    /// How many ticks have been replayed.
    pub fn position(&self) -> usize {
        self.position
    }

    /// All that has been received, as a whole recording.
    pub fn bytes(&self) -> Vec<u8> {
        self.replay.recording()
    }

    /// About how many bytes have been received.
    pub fn size(&self) -> usize {
        self.replay.size()
    }

    /// Every agent that any pass over the recording has met, in order of appearance.
    pub fn agents(&self) -> &[RecordedAgent] {
        &self.agents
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
