//! Saves of a crowd or of one agent.
//!
//! A save carries the behaviors that it was made under. Loading restores the state under those and then reloads to the
//! crowd's pack, so that an edit, or a later compiler's layout, is met by the one set of rules.

mod agent;
mod claims;
mod crowd;
mod shift;

use alloc::{string::String, sync::Arc, vec::Vec};
use core::fmt;

use etho_format::container::{SAVE, Sections, Tag, Writer};
use etho_format::wire::{Reader, Wire};
use etho_format::{self as format, Behavior, Op, require};

use super::reload::{Migration, Report, check_behaviors};
use crate::crowd::LAST_MICROSECOND;
use crate::error::error;
use crate::exec::Context;
use crate::game::Host;
use crate::store::{Block, GROUPS, LANES, Linked, Squads, TokenPool};
use crate::{Agent, BehaviorId, Crowd, Entity, Error, Game, RunningAction};
pub(super) use agent::cells;
use agent::{Decoder, Encoder};
pub(crate) use shift::RecentLoads;

const BEHAVIORS: Tag = *b"BHVR";
const TEXTS: Tag = *b"TEXT";
/// A save has one of these two.
const CROWD: Tag = *b"CRWD";
const AGENT: Tag = *b"AGNT";
/// With one agent: the clock that its times count from. Saves of version 0.1.0 lack it.
const CLOCK: Tag = *b"TIME";
/// With a crowd: its [`Crowd::agents_ahead`], if it has any.
const AHEAD: Tag = *b"AHED";

/// How a save is loaded.
#[derive(Clone, Copy)]
pub struct Load<'a> {
    entities: Option<&'a dyn Fn(Entity) -> Entity>,
    shift: i64,
    memory: u64,
}

impl Default for Load<'_> {
    fn default() -> Self {
        Self { entities: None, shift: 0, memory: 1 << 30 }
    }
}

impl fmt::Debug for Load<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Load").field("shift", &self.shift).field("memory", &self.memory).finish_non_exhaustive()
    }
}

impl<'a> Load<'a> {
    /// Entities and times as they were saved, in at most 1 GiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces every entity but `none`: in `self`, keys, lists, waiting events and what nodes remember. It may be
    /// asked about the same one many times.
    pub fn entities(self, remap: &'a dyn Fn(Entity) -> Entity) -> Self {
        Self { entities: Some(remap), ..self }
    }

    /// Adds microseconds to every saved time, for a game whose clock does not go on from where it was.
    ///
    /// With or without this, if the first tick after the load is earlier than the save's clock, the saved times shift
    /// back by the difference, so that no time has passed.
    pub fn shift_time(self, microseconds: i64) -> Self {
        Self { shift: microseconds, ..self }
    }

    /// Refuses a save whose agents would take more bytes than this, before allocating them.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    fn shifted_clock(&self, saved: u64) -> u64 {
        saved.saturating_add_signed(self.shift).min(LAST_MICROSECOND)
    }

    pub(super) fn check_memory(&self, needed: u64) -> Result<(), format::Error> {
        match self.memory {
            limit if needed <= limit => Ok(()),
            limit => {
                Err(format::Error::too_large(format_args!("the agents need {needed} bytes, and {limit} are allowed")))
            }
        }
    }
}

fn too_large(error: impl Into<Error>) -> format::Error {
    format::Error::too_large(alloc::format!("{}", error.into()))
}

/// At most what this many groups of 64 agents take.
pub(super) fn footprint(Behavior { schema, program, .. }: &Behavior, groups: usize) -> u64 {
    const IDENTITY_AND_SCHEDULE: u64 = 80;
    let queue = u64::from(schema.max_events) * u64::from(schema.event_words());
    let unused: u64 = schema.keys.iter().filter(|key| !key.is_used()).map(|key| u64::from(key.words())).sum();
    let each = 4 * (u64::from(schema.words) + unused + queue) + 8 * u64::from(schema.tracks) + IDENTITY_AND_SCHEDULE;
    let widened =
        if groups < GROUPS { groups.next_power_of_two().min(groups * 2) } else { groups.next_multiple_of(GROUPS) };
    let bits = u64::from(schema.bits + program.bits) * LANES as u64 / 8;
    (each * 64).saturating_mul(widened as u64).saturating_add(bits.saturating_mul(groups.div_ceil(GROUPS) as u64))
}

/// What a load has brought.
#[derive(Clone, Debug)]
pub struct Loaded {
    report: Report,
    running: Vec<RunningAction>,
    /// The crowd's id for each behavior of the save.
    ids: Vec<BehaviorId>,
}

impl Loaded {
    /// The actions that are running. No start comes for them: the game takes them up again, and their next update
    /// brings their arguments.
    pub fn running_actions(&self) -> &[RunningAction] {
        &self.running
    }

    /// What was kept and reset, where the behaviors have been edited since the save.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// After [`Crowd::load`]: the handle of the agent that had this one in the saved crowd. It is the same handle
    /// unless the two crowds were asked for their [behaviors](Crowd::behavior) in different orders.
    pub fn agent(&self, saved: Agent) -> Option<Agent> {
        self.ids.get(saved.behavior().0 as usize).map(|&id| Agent::new(id, saved.index(), saved.generation()))
    }
}

/// A save whose frame and behaviors have been checked.
struct Opened<'a> {
    behaviors: Vec<Behavior>,
    texts: Vec<String>,
    state: &'a [u8],
    clock: Option<u64>,
    ahead: Vec<(u64, u64)>,
}

fn open(bytes: &[u8], tag: Tag) -> Result<Opened<'_>, format::Error> {
    let sections = Sections::open(SAVE, bytes, &[BEHAVIORS, TEXTS, CROWD, AGENT, CLOCK, AHEAD])?;
    let other =
        if tag == CROWD { "this save holds one agent, not a crowd" } else { "this save holds a crowd, not one agent" };
    let state = sections.optional(tag).ok_or_else(|| format::Error::malformed(other))?;
    let behaviors: Vec<Behavior> = Reader::whole(sections.required(BEHAVIORS)?)?;
    behaviors.iter().try_for_each(Behavior::verify)?;
    let clock = sections.optional(CLOCK).map(Reader::whole).transpose()?;
    let ahead = sections.optional(AHEAD).map_or(Ok(Vec::new()), Reader::whole)?;
    Ok(Opened { behaviors, texts: Reader::whole(sections.required(TEXTS)?)?, state, clock, ahead })
}

fn sections<'a>(behaviors: impl ExactSizeIterator<Item = &'a Linked>, tag: Tag, encoder: Encoder) -> Writer {
    let mut writer = Writer::new(SAVE);
    writer.section(BEHAVIORS, true, |out| {
        (behaviors.len() as u64).write(out);
        for linked in behaviors {
            linked.behavior.schema.write(out);
            linked.behavior.program.write(out);
            None::<format::DebugInfo>.write(out);
        }
    });
    writer.section(TEXTS, true, |out| encoder.texts.write_from(0, out));
    writer.section(tag, true, |out| out.extend_from_slice(&encoder.out));
    writer
}

impl Crowd {
    /// All of its state as bytes: agents, squads, the clock, the seed and the budgets.
    pub fn save(&self) -> Vec<u8> {
        let mut encoder = Encoder::new(&self.names, self.options.seed);
        encoder.crowd(self);
        let mut writer = sections(self.archetypes.iter().map(|archetype| &*archetype.linked), CROWD, encoder);
        let ahead = self.agents_ahead();
        if !ahead.is_empty() {
            writer.section(AHEAD, false, |out| ahead.write(out));
        }
        writer.finish()
    }

    /// Replaces all of its state with that of [`Crowd::save`]. The agents that it had vanish without aborts. Saved
    /// agents and squads have their old handles, and handles of names stay valid.
    ///
    /// If the pack differs from the saved one, the rules of [`Crowd::reload`] apply: `game` gets the aborts and exits
    /// of what is gone.
    ///
    /// # Errors
    /// Nothing has changed if the bytes are not a sound save, or the pack lacks a behavior that has agents in it.
    pub fn load(&mut self, bytes: &[u8], load: &Load<'_>, game: &mut dyn Game) -> Result<Loaded, Error> {
        let Opened { behaviors, texts, state, ahead, .. } = open(bytes, CROWD).map_err(Error::stored)?;
        let mut names = self.names.clone();
        let mut decoder = Decoder::new(state, &texts, &mut names, load, 0);
        let saved = decoder.crowd(behaviors, &self.archetypes, &self.pack).map_err(Error::stored)?;
        require(decoder.reader.0.is_empty(), "a section has bytes left over").map_err(Error::stored)?;
        check_behaviors(&self.pack, &saved.archetypes)?;

        (self.options.seed, self.clock, self.budget) = (decoder.seed, saved.clock, saved.budget);
        (self.names, self.archetypes, self.squads) = (names, saved.archetypes, saved.squads);
        (self.planning.at_once, self.planning.per_tick) = saved.planning;
        (self.tokens, self.by_entity, self.may_have_paused) = (saved.tokens, None, true);
        self.unreported.clear();
        saved.unreported.into_iter().for_each(|overflow| self.note_overflow(overflow));
        self.forget_put_off();
        let mut host = Host::new(game);
        let report = self.migrate(&self.pack.clone(), &mut host);
        self.note_loaded_crowd(&ahead, load);
        self.record_state();
        host.caught.resume();
        let running = self.agents().flat_map(|agent| self.running_actions(agent).unwrap_or_default()).collect();
        Ok(Loaded { report, running, ids: saved.ids })
    }

    /// One agent as bytes. Its squad is not part of it.
    pub fn save_agent(&self, agent: Agent) -> Result<Vec<u8>, Error> {
        let (linked, block, lane) = self.locate(agent)?;
        let mut encoder = Encoder::new(&self.names, self.options.seed);
        encoder.number(block.squad.get(lane).0 != 0);
        encoder.agent(linked, block, lane);
        // A search that is finished from this save, as in a Web Worker, may ask what other agents have claimed.
        let reads_claims =
            |planner: &format::Planner| planner.program.code.iter().any(|op| matches!(op, Op::Claimed { .. }));
        let mut goals =
            linked.schema().planners.iter().filter(|planner| reads_claims(planner)).flat_map(|it| &it.goals);
        if goals.any(|goal| block.has(goal.searching, lane)) {
            encoder.token_pool(&self.names, &TokenPool { taken: self.tokens.taken.clone(), rests: Vec::new() });
        }
        let mut writer = sections([linked].into_iter(), AGENT, encoder);
        writer.section(CLOCK, false, |out| self.clock_of(block.serial[lane]).write(out));
        Ok(writer.finish())
    }

    /// Adds the agent of [`Crowd::save_agent`], from this crowd or another, as the last in the order of spawning. If
    /// it was in a squad it has [left](Crowd::leave) it. It keeps an entity's token if this crowd has one free.
    /// Edits and errors are as for [`Crowd::load`].
    pub fn load_agent(&mut self, bytes: &[u8], load: &Load<'_>, game: &mut dyn Game) -> Result<(Agent, Loaded), Error> {
        let Opened { mut behaviors, texts, state, clock, .. } = open(bytes, AGENT).map_err(Error::stored)?;
        let behavior = behaviors.pop().filter(|_| behaviors.is_empty());
        let behavior = Arc::new(behavior.ok_or_else(|| error!(Damaged, "this save does not hold one behavior"))?);
        load.check_memory(footprint(&behavior, GROUPS)).map_err(Error::stored)?;
        let (seed, serial) = (self.options.seed, self.clock.spawns);
        let read = |linked: &Linked, names: &mut _, lane: usize| {
            let mut block = Block::new(linked);
            block.alive.set(lane, true);
            let mut decoder = Decoder::new(state, &texts, names, load, seed);
            let was_in_squad: bool = decoder.reader.read()?;
            decoder.agent(linked, &mut block, lane, Some(serial))?;
            for token in linked.schema().tokens.iter().filter(|_| was_in_squad) {
                token.bits().into_iter().for_each(|bit| block.set_bit(bit, lane, false));
            }
            block.claims.0.iter_mut().for_each(|own| own.rests.retain(|rest| rest.key.is_some() || !was_in_squad));
            let tokens = (!decoder.reader.0.is_empty()).then(|| decoder.token_pool(&Squads::default())).transpose()?;
            require(decoder.reader.0.is_empty(), "a section has bytes left over").map(|()| (block, tokens))
        };
        // A trial on names of its own, so that a bad save leaves nothing behind.
        let mut names = crate::store::Names::new();
        read(&Linked::new(BehaviorId(0), behavior.clone(), &mut names), &mut names, 0).map_err(Error::stored)?;

        let id = self.behavior(&behavior.schema.name)?;
        let agent = self.spawn_with(id, &crate::Spawn::new(), core::iter::empty())?;
        let (old, lane) = (Linked::new(id, behavior, &mut self.names), agent.index() % LANES);
        let (mut block, tokens) = read(&old, &mut self.names, lane).map_err(Error::stored)?;
        // Until a new crowd's first hand-out, the last one that the agent saw stands in for it.
        if let Some(tokens) = tokens.filter(|_| self.clock.ticks == 0 && self.len() == 1) {
            self.tokens.taken = tokens.taken;
        }
        block.generation[lane] = agent.generation();
        let mut host = Host::new(game);
        // Timers that an edit starts must count from the same clock as the saved ones, to be shifted with them.
        let (now, mut clock) = (self.clock.now, clock.map_or(0, |clock| load.shifted_clock(clock)));
        let is_paused = block.schedule.paused.has(lane);
        if is_paused && clock < now {
            // No time has passed for it since it was saved.
            block.shift_times(&old, block.alive, (now - clock) as i64, None);
            clock = now;
        }
        self.may_have_paused |= is_paused;
        self.clock.now = now.max(clock);
        let report = self.adopt(agent, &old, block, &mut host);
        self.clock.now = now;
        self.note_loaded_agent(agent, serial, clock);
        self.by_entity = None;
        self.admit_claims(agent);
        self.deliver_messages(&mut host);
        self.record_state();
        host.caught.resume();
        let running = self.running_actions(agent).unwrap_or_default();
        Ok((agent, Loaded { report: report?, running, ids: Vec::new() }))
    }

    /// Migrates a block that holds just this agent, under `old`, and copies the agent to its place in the crowd.
    fn adopt(&mut self, agent: Agent, old: &Linked, mut block: Block, host: &mut Host) -> Result<Report, Error> {
        let (new, lane) = (self.archetype(agent.behavior())?.linked.clone(), agent.index() % LANES);
        let mut migration = Migration::new(old, &new);
        let parts = self.parts();
        let context = Context { world: &parts.world, linked: old, first: agent.index() - lane };
        migration.end_what_is_gone(context, &mut block, &mut parts.scratch[0], host);
        migration.move_state(&mut block, parts.world.now);
        migration.enter_states(Context { linked: &new, ..context }, &mut block, &mut parts.scratch[0], host);
        let mut report = Report::default();
        migration.report(1, &mut report);

        let mut encoder = Encoder::new(&self.names, self.options.seed);
        encoder.agent(&new, &block, lane);
        let (state, texts) = (encoder.out, encoder.texts.strings().map(String::from).collect::<Vec<_>>());
        let (_, home, _) = crate::crowd::locate_in(&mut self.archetypes, agent)?;
        home.outbox.take_from(&mut block.outbox);
        let load = Load::new();
        let copied =
            Decoder::new(&state, &texts, &mut self.names, &load, self.options.seed).agent(&new, home, lane, None);
        copied.map(|()| report).map_err(Error::stored)
    }
}
