//! Pausing one agent. Times are stored as readings of the crowd's clock, so each tick moves those of a paused agent on
//! with that clock. Everything else that reads them, such as a save, a reload or the game, then finds them right.

use etho_format::{Param, Role, Type};

use super::Input;
use super::save::cells;
use crate::store::{Block, Linked, Mask, fields};
use crate::value::{halves, joined};
use crate::{Agent, Crowd, Error, Moment};

impl Crowd {
    /// Stops an agent's thinking and its time, or lets both go on. While it is paused its timers, cooldowns and next
    /// think come no nearer, and `since`, `held` and `dt` do not grow. Its actions are not aborted, it keeps its tokens
    /// and is handed no more, and events and results wait for it.
    ///
    /// This is independent of [sleep](Crowd::sleep), and causes no think.
    pub fn set_paused(&mut self, agent: Agent, is_paused: bool) -> Result<(), Error> {
        self.record(|_| Input::Paused { agent: agent.to_bits(), is_paused });
        let (_, block, lane) = self.locate_mut(agent)?;
        block.schedule.paused.set(lane, is_paused);
        self.may_have_paused |= is_paused;
        Ok(())
    }

    /// Whether an agent is paused.
    pub fn is_paused(&self, agent: Agent) -> Result<bool, Error> {
        self.locate(agent).map(|(_, block, lane)| block.schedule.paused.has(lane))
    }

    /// Moves the times of all paused agents along with the clock, which is about to show `now`.
    #[cold]
    pub(crate) fn shift_paused(&mut self, now: u64) {
        self.may_have_paused = false;
        for archetype in &mut self.archetypes {
            for block in &mut archetype.blocks {
                let lanes = block.schedule.paused & block.alive;
                if lanes.any() {
                    self.may_have_paused = true;
                    block.shift_times(&archetype.linked, lanes, (now - self.clock.now) as i64, Some(Moment::at(now)));
                }
            }
        }
    }

    /// Takes the paused agents out of those that are due, and returns how many are left.
    #[cold]
    pub(crate) fn count_due_unpaused(&mut self) -> usize {
        let mut count = 0;
        for block in self.archetypes.iter_mut().flat_map(|archetype| &mut archetype.blocks) {
            block.due -= block.schedule.paused;
            count += block.due.count(block.width);
        }
        count
    }
}

impl Block {
    /// Moves the times of some lanes by some microseconds. A key or payload that holds `present` already has just been
    /// given it by the game, and stays.
    pub(super) fn shift_times(&mut self, linked: &Linked, lanes: Mask, microseconds: i64, present: Option<Moment>) {
        let shifted = |time| Moment(time).shifted(microseconds).0;
        let written = |time| if Some(Moment(time)) == present { time } else { shifted(time) };
        let has_moment = |params: &[Param]| params.iter().any(|param| param.ty == Type::Moment);
        let schema = linked.schema();

        for (cell, is_live) in cells(schema).filter(|(cell, _)| cell.ty == Type::Moment) {
            for lane in (lanes & self.bit(is_live)).lanes() {
                for at in (cell.at..).step_by(2).take(cell.count as usize) {
                    self.set_wide(at, lane, shifted(self.wide(at, lane)));
                }
            }
        }
        for key in &schema.keys {
            if key.ty != Type::Moment && !key.list.as_ref().is_some_and(|list| has_moment(&list.fields)) {
                continue;
            }
            for lane in lanes.lanes() {
                // A shared key is a copy of the squad's, whose time goes on.
                if key.role == Role::Shared && self.squad.get(lane).0 != 0 {
                    continue;
                }
                let Some(list) = &key.list else {
                    self.set_wide(key.at, lane, written(self.wide(key.at, lane)));
                    continue;
                };
                let all = fields(&list.fields, self.word(key.at, lane).min(list.capacity), key.at + 1);
                for (_, at) in all.filter(|&(ty, _)| ty == Type::Moment) {
                    self.set_wide(at, lane, written(self.wide(at, lane)));
                }
            }
        }
        if schema.events.iter().any(|event| has_moment(&event.params)) {
            for lane in (lanes & self.has_events).lanes() {
                for event in self.waiting_mut(linked, lane).chunks_mut(linked.event_words) {
                    let all = fields(&schema.events[event[0] as usize].params, 1, 1);
                    for at in all.filter(|&(ty, _)| ty == Type::Moment).map(|(_, at)| at as usize) {
                        [event[at], event[at + 1], _] = halves(written(joined(event[at], event[at + 1])));
                    }
                }
            }
        }
        for lane in lanes.lanes() {
            let schedule = &mut self.schedule;
            // Before its first think an agent's grid holds its phase, which is no moment.
            let grid = (!schedule.fresh.has(lane)).then_some(&mut schedule.grid);
            for column in grid.into_iter().chain([&mut schedule.alarm, &mut schedule.last_think]) {
                column.set(lane, shifted(column.get(lane)));
            }
            for rest in self.claims.0.get_mut(lane).into_iter().flat_map(|claims| &mut claims.rests) {
                rest.until = shifted(rest.until);
            }
        }
    }
}
