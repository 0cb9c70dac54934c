//! Runs a recording again, tick by tick.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use etho_format::container::Sections;
use etho_format::{Bit, wire::Reader};

use super::input::{self, Input, RecordedSpawn};
use super::overrides::PackOverrides;
use super::replay_host::ReplayHost;
use super::{FIXES, Fix, Fixes, INPUTS, NAMES, RECORDING};
use crate::error::error;
use crate::live::save::footprint;
use crate::store::{Names, PHASE_BUCKETS};
use crate::{Agent, AnyKey, BehaviorId, Crowd, Entity, Error, Event, Game, Key, List, Load, Pack, Planning, Squad};

/// How a recording is replayed.
#[derive(Clone, Debug, Default)]
pub struct ReplayOptions {
    pack: Option<Pack>,
    memory: Option<u64>,
}

impl ReplayOptions {
    /// Under the recording's own packs, in at most 1 GiB of agents.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs this pack in place of the recorded ones, to see where an edit first changes a call. State hashes are then
    /// not compared.
    pub fn pack(self, pack: &Pack) -> Self {
        Self { pack: Some(pack.clone()), ..self }
    }

    /// Stops with an error before the agents would take more bytes than this.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    fn load(&self) -> Load<'static> {
        self.memory.map_or(Load::new(), |bytes| Load::new().memory_limit(bytes))
    }
}

/// A crowd that is fed from a [recording](Crowd::start_recording).
#[derive(Debug)]
pub struct Replay {
    pub(super) crowd: Crowd,
    options: ReplayOptions,
    pub(super) overrides: PackOverrides,
    /// The recorded crowd's names. The replay's own crowd may have gained others.
    pub(super) names: Names,
    pub(super) inputs: Vec<u8>,
    /// Where the next input begins in `inputs`.
    position: usize,
    /// How many ticks have been replayed.
    done: usize,
    pub(super) ticks: usize,
    traced: Vec<Agent>,
    /// The fixes that the recorded runtime had.
    pub(super) fixes: Fixes,
    /// A fix has changed the last tick, so the rest of the recording is of no use.
    is_cut_short: bool,
}

/// One tick of a replay.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replayed {
    /// Its number, from 0 at the start of the recording.
    pub tick: usize,
    /// Its clock, in microseconds.
    pub now: u64,
    /// The recorded crowd's state hash after it.
    pub recorded_hash: u64,
    /// How it, or what led up to it, departs from the recording.
    pub difference: Option<Difference>,
}

/// How a replay departs from its recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub(super) agent: Option<Agent>,
    pub(super) entity: Entity,
    pub(super) cause: String,
    pub(super) fix: Option<Fix>,
}

impl Difference {
    /// An agent whose calls differ, or that a [fix](Difference::fix) has touched. `None` if only the state hash differs.
    pub fn agent(&self) -> Option<Agent> {
        self.agent
    }

    /// The fix that has changed this tick since the recording was made, if that is the cause. The replay ends here.
    pub fn fix(&self) -> Option<Fix> {
        self.fix
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.agent, self.entity.get()) {
            (Some(_), Some(entity)) => write!(f, "for #{entity}, {}", self.cause),
            (Some(agent), None) => write!(f, "for agent {}, {}", agent.index(), self.cause),
            (None, _) => f.write_str(&self.cause),
        }
    }
}

impl Replay {
    /// Reads a recording and goes to its start.
    pub fn open(bytes: &[u8]) -> Result<Self, Error> {
        Self::with(bytes, &ReplayOptions::new())
    }

    /// The same, with options.
    pub fn with(bytes: &[u8], options: &ReplayOptions) -> Result<Self, Error> {
        let (names, inputs, ticks, fixes) = read(bytes).map_err(Error::stored)?;
        let (crowd, options, inputs) = (empty_crowd(), options.clone(), inputs.into());
        let (overrides, position, done, traced, is_cut_short) = Default::default();
        let mut replay =
            Self { crowd, options, overrides, names, inputs, position, done, ticks, traced, fixes, is_cut_short };
        replay.restart().map(|()| replay)
    }

    /// Goes back to the start with a new crowd, for which handles of keys must be taken anew.
    #[doc(hidden)]
    pub fn restart(&mut self) -> Result<(), Error> {
        self.crowd = empty_crowd();
        self.crowd.names = self.names.clone();
        self.crowd.places_as_released = self.fixes.places_as_released();
        self.overrides.edited.clear();
        self.overrides.unmatched.clear();
        self.rewind()
    }

    /// Goes back to the start.
    pub fn rewind(&mut self) -> Result<(), Error> {
        (self.position, self.done, self.is_cut_short) = (0, 0, false);
        match self.next_input()? {
            Some(Input::State { pack: pack @ Some(_), save }) => self.load_state(pack, &save),
            _ => Err(error!(Damaged, "this recording does not begin with a pack and a state")),
        }
    }

    /// How many ticks the recording has. Once a [fix](Difference::fix) has ended the replay, how many were replayed.
    pub fn ticks(&self) -> usize {
        if self.is_cut_short { self.done } else { self.ticks }
    }

    /// The crowd as the last step has left it.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// A key's handle, for reading it from [`Replay::crowd`] or in an observer.
    pub fn key<T: crate::Data>(&mut self, name: &str) -> Result<Key<T>, Error> {
        self.crowd.key(name)
    }

    /// The same for a list.
    pub fn list(&mut self, name: &str, fields: &[crate::Type]) -> Result<List, Error> {
        self.crowd.list(name, fields)
    }

    /// Turns the [tracing](Crowd::trace) of an agent on or off. It need not have been spawned yet.
    pub fn trace(&mut self, agent: Agent, is_traced: bool) {
        self.traced.retain(|&known| known != agent);
        self.traced.extend(is_traced.then_some(agent));
        let _ = self.crowd.trace(agent, is_traced);
    }

    /// Does all that the game did up to the end of the next tick. `None` at the end of the recording, and after a
    /// tick that a [fix](Difference::fix) has changed.
    ///
    /// `observer` sees every call, fault and trace, with the recorded answers [in place](crate::Batch::answered). It
    /// should change nothing; `&mut ()` will do.
    pub fn step(&mut self, observer: &mut dyn Game) -> Result<Option<Replayed>, Error> {
        let mut difference = None;
        while !self.is_cut_short
            && let Some(input) = self.next_input()?
        {
            let (Input::Tick { journal, .. } | Input::Reload { journal, .. } | Input::Despawn { journal, .. }) = &input
            else {
                self.feed(input)?;
                continue;
            };
            let mut host = ReplayHost::new(journal, observer).map_err(Error::stored)?;
            let pooled = self.crowd.all_blocks().map(|block| block.event_pool.bytes() as u64).sum();
            self.check_memory(&self.crowd.pack, host.spawns(), pooled)?;
            self.traced.iter().for_each(|&agent| drop(self.crowd.trace(agent, true)));
            self.play(&input, &mut host)?;
            difference = difference.or(host.finish(&mut self.crowd));
            if let Input::Tick { now, hash, .. } = input {
                let difference = self.compare(difference, hash);
                self.is_cut_short = difference.as_ref().is_some_and(|difference| difference.fix.is_some());
                self.done += 1;
                return Ok(Some(Replayed { tick: self.done - 1, now, recorded_hash: hash, difference }));
            }
        }
        Ok(None)
    }

    /// How the tick that has just been played differs, given the first call that did and the recorded state hash.
    fn compare(&mut self, call: Option<Difference>, hash: u64) -> Option<Difference> {
        let met = self.crowd.take_fix_met(self.fixes);
        let is_as_recorded = self.options.pack.is_none() && self.overrides.edited.is_empty();
        let own = if is_as_recorded { self.crowd.state_hash() } else { hash };
        let cause = || format!("the state hash is {own:016x}, and the recording has {hash:016x}");
        let hashes = || Difference { agent: None, entity: Entity::NONE, cause: cause(), fix: None };
        let mut difference = call.or_else(|| (own != hash).then(hashes))?;
        if let Some((fix, agent)) = met {
            let cause = format!("the etho that made this recording {fix}. That is fixed, so the replay ends here");
            let entity = self.crowd.entity(agent).unwrap_or_default();
            difference = Difference { agent: Some(agent), entity, cause, fix: Some(fix) };
        } else if is_as_recorded && self.fixes.lacks(Fix::FloatMode) {
            let hint = format!(". A likely cause, since fixed: the etho that made this recording {}", Fix::FloatMode);
            difference.cause += &hint;
        }
        Some(difference)
    }

    fn next_input(&mut self) -> Result<Option<Input>, Error> {
        let mut reader = Reader(&self.inputs[self.position..]);
        let input = (!reader.0.is_empty()).then(|| reader.read()).transpose().map_err(Error::stored)?;
        self.position = self.inputs.len() - reader.0.len();
        Ok(input)
    }

    /// Makes a call in which the crowd calls back.
    fn play(&mut self, input: &Input, host: &mut ReplayHost) -> Result<(), Error> {
        match input {
            Input::Tick { now, put_off, .. } if put_off.is_empty() => _ = self.crowd.tick(*now, host),
            Input::Tick { now, put_off, .. } => {
                let sorted = crate::order::distinct(put_off.iter().copied());
                self.crowd.tick_without(*now, host, &|agent| sorted.binary_search(&agent.to_bits()).is_ok());
            }
            Input::Reload { pack, .. } if self.options.pack.is_none() => {
                let pack = self.overrides.apply(&Pack::load(pack)?);
                self.check_memory(&pack, host.spawns(), 0)?;
                self.crowd.bound = Default::default();
                self.crowd.reload(&pack, host)?;
            }
            Input::Despawn { agent, .. } => _ = self.crowd.despawn(Agent::from_bits(*agent), host),
            _ => {}
        }
        Ok(())
    }

    /// Makes any other call. Most that fail now failed when they were recorded, so their errors are dropped.
    fn feed(&mut self, input: Input) -> Result<(), Error> {
        let (crowd, agent) = (&mut self.crowd, Agent::from_bits);
        let size = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
        match input {
            Input::State { pack, save } => self.load_state(pack, &save)?,
            Input::Behavior(name) => _ = crowd.behavior(&name)?,
            Input::Spawn(recorded) => self.spawn(&recorded)?,
            Input::Set { agent: to, setting } => {
                let key = AnyKey::from_bits(setting.key, setting.is_list);
                _ = setting.values().map(|values| key.set(crowd, agent(to), &values));
            }
            Input::Send { agent: to, event, payload } => {
                _ = crowd.send(agent(to), Event(event), &input::values(&payload))
            }
            Input::ThinkEvery { agent: of, microseconds } => _ = crowd.set_think_every(agent(of), microseconds),
            Input::Priority { agent: of, priority } => _ = crowd.set_priority(agent(of), priority as i8),
            Input::Sleep(sleeper) => _ = crowd.sleep(agent(sleeper)),
            Input::Wake(sleeper) => _ = crowd.wake(agent(sleeper)),
            Input::Nudge(thinker) => _ = crowd.nudge(agent(thinker)),
            Input::Paused { agent: of, is_paused } => _ = crowd.set_paused(agent(of), is_paused),
            Input::NewSquad => _ = crowd.new_squad(),
            Input::Disband(squad) => _ = crowd.disband(Squad(squad)),
            Input::Join { agent: member, squad } => _ = crowd.join(agent(member), Squad(squad)),
            Input::Leave(member) => _ = crowd.leave(agent(member)),
            Input::Budget(thinks) => crowd.set_budget(thinks.map(size)),
            Input::Planning { at_once, per_tick } => crowd.set_planning(Planning::spread(per_tick).at_once(at_once)),
            Input::TakeSearches(most) => _ = crowd.take_searches(size(most)),
            Input::RecallSearches => crowd.recall_searches(),
            Input::Searched { agent: of, searches, has_ended } => {
                if let Ok((linked, block, lane)) = crowd.locate_mut(agent(of)) {
                    block.read_searches(linked, lane, &mut Reader(&searches)).map_err(Error::stored)?;
                    block.set_bit(Bit::WAKE, lane, has_ended || block.has(Bit::WAKE, lane));
                }
            }
            Input::Tick { .. } | Input::Reload { .. } | Input::Despawn { .. } => {}
        }
        Ok(())
    }

    fn load_state(&mut self, pack: Option<Vec<u8>>, save: &[u8]) -> Result<(), Error> {
        let before = self.crowd.pack.clone();
        self.crowd.pack = match (&self.options.pack, pack) {
            (Some(pack), _) => pack.clone(),
            (None, Some(bytes)) => self.overrides.apply(&Pack::load(&bytes)?),
            (None, None) => before.clone(),
        };
        self.crowd.load(save, &self.options.load(), &mut ()).map(drop).inspect_err(|_| self.crowd.pack = before)
    }

    fn spawn(&mut self, recorded: &RecordedSpawn) -> Result<(), Error> {
        self.check_memory(&self.crowd.pack, 1, 0)?;
        let (spawn, params) = recorded.parts();
        let params = params.iter().map(|(key, is_list, values)| (*key, *is_list, &values[..]));
        let _ = self.crowd.spawn_with(BehaviorId(recorded.behavior), &spawn, params);
        Ok(())
    }

    /// Checks that there is room under a pack, whichever behaviors that many more agents are of, and for `more` bytes.
    fn check_memory(&self, pack: &Pack, spawns: usize, more: u64) -> Result<(), Error> {
        let groups = spawns.min(PHASE_BUCKETS) + spawns / 64;
        let needs = self.crowd.archetypes.iter().filter_map(|archetype| {
            Some(footprint(pack.find(&archetype.linked.schema().name)?, archetype.buckets.len() + groups))
        });
        self.options.load().check_memory(needs.fold(more, u64::saturating_add)).map_err(Error::stored)
    }
}

fn empty_crowd() -> Crowd {
    // The recorded game has had the reports of its faults.
    let mut crowd = Crowd::new(&Pack::of([].into()));
    crowd.faults.mute();
    crowd
}

/// The recorded crowd's names, its inputs, how many of them are ticks, and the fixes that its runtime had.
fn read(bytes: &[u8]) -> Result<(Names, &[u8], usize, Fixes), etho_format::Error> {
    let sections = Sections::open(RECORDING, bytes, &[NAMES, INPUTS, FIXES])?;
    let (mut names, mut reader) = (Names::new(), Reader(sections.required(NAMES)?));
    for table in names.tables_mut() {
        reader.read::<Vec<String>>()?.iter().for_each(|name| _ = table.intern(name));
    }
    let inputs = sections.required(INPUTS)?;
    let fixes = Fixes(sections.optional(FIXES).map_or(Ok(0), Reader::whole)?);
    Ok((names, inputs, count_ticks(inputs)?, fixes))
}

/// Counts the ticks among stored inputs, and checks that each input is whole.
pub(super) fn count_ticks(inputs: &[u8]) -> Result<usize, etho_format::Error> {
    let (mut reader, mut ticks) = (Reader(inputs), 0);
    while !reader.0.is_empty() {
        ticks += usize::from(matches!(reader.read()?, Input::Tick { .. }));
    }
    Ok(ticks)
}
