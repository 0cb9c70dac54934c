//! Shifts the times that a load has brought, if the game's next tick is earlier than the clock of the save.

use alloc::{string::String, sync::Arc, vec::Vec};

use etho_format::{Param, Type, wire::Reader};

use super::Load;
use super::agent::{Decoder, Encoder};
use crate::crowd::{LAST_MICROSECOND, locate_in};
use crate::live::reload::shared_declaration;
use crate::value::{halves, joined};
use crate::{Agent, Crowd, Moment, order};

/// What has been loaded since the last tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct RecentLoads {
    /// Each with its serial, in the order of those.
    agents: Vec<(u64, Agent, SavedTimes)>,
    /// The squads' shared values, if a whole crowd has been loaded.
    squads: Option<SavedTimes>,
}

/// Tells the times of a save from those that the game writes, by its present clock, before the next tick.
#[derive(Clone, Debug)]
struct SavedTimes {
    /// The clock that the times count from, in microseconds.
    clock: u64,
    /// Each time that was in a place which the game can write, with the [`Encoder::holder`] of that place. Sorted.
    writable: Vec<(u32, Moment)>,
}

impl SavedTimes {
    /// What a time becomes if the save's clock is taken to be `now`.
    fn shifted(&self, holder: Option<u32>, moment: Moment, now: u64) -> Moment {
        // Statements that have run since the load, as in a despawn or a reload, had the save's clock as their `now`.
        let is_saved = moment == Moment::at(self.clock)
            || holder.is_none_or(|holder| self.writable.binary_search(&(holder, moment)).is_ok());
        if is_saved { moment.shifted(now as i64 - self.clock as i64) } else { moment }
    }
}

impl Crowd {
    /// Notes the times of a crowd that has just been loaded. `ahead` is what [`Crowd::agents_ahead`] gave at the save.
    pub(super) fn note_loaded_crowd(&mut self, ahead: &[(u64, u64)], load: &Load) {
        let (clock, mut agents) = (self.clock.now, Vec::new());
        for agent in self.agents() {
            let serial = self.locate(agent).map_or(0, |(_, block, lane)| block.serial[lane]);
            let position = ahead.binary_search_by_key(&serial, |entry| entry.0);
            let own = position.map_or(clock, |position| load.shifted_clock(ahead[position].1).max(clock));
            agents.push((serial, agent, self.saved_times(agent, own)));
        }
        order::sort_by_key(&mut agents, |entry| entry.0);
        let shared = self.squads.all.iter().flat_map(|squad| &squad.values).filter(|value| self.shares_moment(value.0));
        let writable = order::distinct(shared.map(|&(key, [low, high, _])| (key, Moment(joined(low, high)))));
        self.recent_loads = Some(Arc::new(RecentLoads { agents, squads: Some(SavedTimes { clock, writable }) }));
    }

    /// Notes those of an agent that has just been loaded. They count from `clock`.
    pub(super) fn note_loaded_agent(&mut self, agent: Agent, serial: u64, clock: u64) {
        if clock > 0 {
            let times = self.saved_times(agent, clock);
            Arc::make_mut(self.recent_loads.get_or_insert_default()).agents.push((serial, agent, times));
        }
    }

    fn loaded_agents(&self) -> &[(u64, Agent, SavedTimes)] {
        self.recent_loads.as_ref().map_or(&[], |loads| &loads.agents)
    }

    /// The serial and the clock of each agent that has been loaded since the last tick, from a later clock than the crowd's.
    pub(super) fn agents_ahead(&self) -> Vec<(u64, u64)> {
        let ahead = self.loaded_agents().iter().filter(|(.., times)| times.clock > self.clock.now);
        ahead.map(|(serial, _, times)| (*serial, times.clock)).collect()
    }

    /// The clock that the times of the agent with this serial count from.
    pub(super) fn clock_of(&self, serial: u64) -> u64 {
        let loaded = self.loaded_agents();
        let position = loaded.binary_search_by_key(&serial, |entry| entry.0);
        position.map_or(0, |position| loaded[position].2.clock).max(self.clock.now)
    }

    fn saved_times(&self, agent: Agent, clock: u64) -> SavedTimes {
        let mut writable = Vec::new();
        if let Ok((linked, block, lane)) = self.locate(agent) {
            let has_moment = |fields: &[Param]| fields.iter().any(|field| field.ty == Type::Moment);
            let (keys, events) = (&linked.schema().keys, &linked.schema().events);
            if keys.iter().any(|key| key.ty == Type::Moment || key.list.iter().any(|list| has_moment(&list.fields)))
                || events.iter().any(|event| has_moment(&event.params))
            {
                let mut note = |holder: Option<u32>, moment| {
                    writable.extend(holder.filter(|_| moment != Moment::NEVER).map(|holder| (holder, moment)));
                    moment
                };
                Encoder::new(&self.names, 0).with_times(&mut note).agent(linked, block, lane);
            }
        }
        SavedTimes { clock, writable: order::distinct(writable) }
    }

    fn shares_moment(&self, key: u32) -> bool {
        shared_declaration(&self.archetypes, key).is_some_and(|(_, key)| key.ty == Type::Moment)
    }

    /// Begins the first tick after a load. What was saved at a later clock than `now` is as if it had been saved now.
    #[cold]
    pub(crate) fn shift_loaded(&mut self, now: u64) {
        let Some(loads) = self.recent_loads.take() else { return };
        let now = now.clamp(if loads.squads.is_some() { 0 } else { self.clock.now }, LAST_MICROSECOND);
        let mut has_changed = now < self.clock.now;
        let earlier = now.min(self.clock.now);
        // Paused agents from a later clock than the crowd's. They go straight to `now`, and not on with the crowd's clock.
        let mut ahead = Vec::new();
        for &(_, agent, ref times) in &loads.agents {
            let is_ahead = times.clock > self.clock.now && self.is_paused(agent).unwrap_or(false);
            let clock = if is_ahead { now } else { times.clock.min(now) };
            if clock != times.clock {
                self.shift_agent(agent, times, clock);
            }
            ahead.extend(is_ahead.then_some(agent));
            has_changed |= is_ahead || clock != times.clock;
        }
        if !has_changed {
            return;
        }
        for squad in 0..self.squads.all.len() {
            for position in 0..self.squads.all[squad].values.len() {
                let (key, [low, high, _]) = self.squads.all[squad].values[position];
                if self.shares_moment(key) {
                    let moment = Moment(joined(low, high));
                    let moment =
                        loads.squads.as_ref().map_or(moment, |times| times.shifted(Some(key), moment, earlier));
                    self.squads.all[squad].values[position].1 = halves(moment.0);
                    self.publish(squad as u32, key);
                }
            }
        }
        if let Some(times) = &loads.squads {
            self.tokens
                .rests
                .iter_mut()
                .for_each(|(_, rest)| rest.until = times.shifted(None, Moment(rest.until), earlier).0);
        }
        if now > self.clock.now {
            self.mark_paused(&ahead, false);
            self.shift_paused(now);
            self.mark_paused(&ahead, true);
        }
        self.clock.now = now;
        self.record_state();
    }

    fn mark_paused(&mut self, agents: &[Agent], is_paused: bool) {
        for &agent in agents {
            if let Ok((_, block, lane)) = locate_in(&mut self.archetypes, agent) {
                block.schedule.paused.set(lane, is_paused);
                self.may_have_paused = true;
            }
        }
    }

    /// Writes an agent out with its times shifted and reads it back, which reaches every time that a save holds.
    fn shift_agent(&mut self, agent: Agent, times: &SavedTimes, now: u64) {
        let Ok((linked, block, lane)) = locate_in(&mut self.archetypes, agent) else { return };
        let (squad, is_traced, seed) = (block.squad.get(lane), block.traced.has(lane), self.options.seed);
        // A search holds times in a form that cannot be changed, so the agent asks again.
        let _ = block.read_searches(linked, lane, &mut Reader(&[0]));
        let mut shift = |holder, moment| times.shifted(holder, moment, now);
        let mut encoder = Encoder::new(&self.names, seed).with_times(&mut shift);
        encoder.agent(linked, block, lane);
        let (state, texts) = (encoder.out, encoder.texts.strings().map(String::from).collect::<Vec<_>>());
        let read = Decoder::new(&state, &texts, &mut self.names, &Load::new(), seed).agent(linked, block, lane, None);
        debug_assert!(read.is_ok(), "an agent could not be read back");
        block.squad.set(lane, squad);
        block.traced.set(lane, is_traced);
    }
}
