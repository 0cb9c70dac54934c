//! Takes the blocks of one behavior across an edit, in three steps: end what is gone, move the rest, enter what lacks.

use alloc::{vec, vec::Vec};
use core::mem::{replace, take};

use etho_format::{Bit, PartKind, Program, StateKind, wire::Reader};

use super::machines;
use super::report::{Report, Tally};
use super::survivors::{Edit, is_substate};
use super::transfer::Transfer;
use crate::exec::{self, Context, Scratch};
use crate::game::Host;
use crate::store::{Block, Linked, Mask};

pub(in crate::live) struct Migration<'a> {
    old: &'a Linked,
    new: &'a Linked,
    edit: Edit<'a>,
    transfer: Transfer<'a>,
    tally: Tally,
}

impl<'a> Migration<'a> {
    pub fn new(old: &'a Linked, new: &'a Linked) -> Self {
        let edit = Edit::new(old.schema(), new.schema());
        Self { old, new, transfer: Transfer::new(&edit, old, new), edit, tally: Tally::new(old.schema(), new.schema()) }
    }

    /// Aborts, with the old code, all that cannot go on: inner before outer and later before earlier.
    pub fn end_what_is_gone(&mut self, context: Context, block: &mut Block, scratch: &mut Scratch, host: &mut Host) {
        let parts = &self.old.schema().parts;
        let mut ending = self.edit.survivors(block).old;
        // The lanes where the abort of something above a part will see to it.
        let mut covered = vec![Mask::NONE; parts.len()];
        for (index, part) in parts.iter().enumerate() {
            let (kept, parent) = (ending[index], part.parent as usize);
            ending[index] = (block.bit(part.running) & block.alive) - kept;
            self.tally.parts[index][0] += kept.count(block.width);
            self.tally.parts[index][1] += ending[index].count(block.width);
            if index > 0 {
                covered[index] = covered[parent] | if is_substate(parts, index) { Mask::NONE } else { ending[parent] };
            }
        }
        for (index, part) in parts.iter().enumerate().rev().filter(|(_, part)| part.kind != PartKind::After) {
            let lanes = ending[index] - covered[index];
            let handler = |program: &Program| match self.edit.old.states[index] {
                Some((machine, state)) if part.kind == PartKind::State => program.machines[machine].states[state].exit,
                _ => program.aborts[index],
            };
            exec::handle(context, block, scratch, host, &handler, lanes);
            block.add_lanes(Bit::WAKE, &lanes);
        }
    }

    /// Lays a block out for the new version. `now` is a stored moment.
    pub fn move_state(&mut self, block: &mut Block, now: u64) {
        let survivors = self.edit.survivors(block);
        self.tally.count_lasting(self.old.schema(), block, now);
        let (schema, columns) = (self.new.schema(), block.replace_columns(self.new));
        let from = Block {
            alive: block.alive,
            unused: replace(&mut block.unused, Block::new(self.new).unused),
            queue: replace(&mut block.queue, vec![0; block.capacity * self.new.queue_words]),
            has_events: take(&mut block.has_events),
            queued: take(&mut block.queued),
            event_pool: take(&mut block.event_pool),
            tags: take(&mut block.tags),
            searches: take(&mut block.searches),
            ..columns
        };
        block.hints.0.resize(block.capacity * self.new.derived.choices.count(), 0);
        self.transfer.apply(&from, block, &mut self.tally.reset_keys);
        self.transfer.requeue(&from, block, &mut self.tally.events);
        for (index, part) in schema.parts.iter().enumerate().filter(|(_, part)| part.running != Bit::NONE) {
            let partner = self.edit.new.tree.partners[index];
            match part.kind {
                PartKind::After => {}
                PartKind::State => {
                    block.put_lanes(part.running, &(partner.map_or(Mask::NONE, |partner| survivors.old[partner])));
                }
                _ => block.put_lanes(part.running, &survivors.new[index]),
            }
            let before = partner.and_then(|partner| self.old.schema().parts[partner].action);
            if let Some(((_, before), (_, after))) = before.zip(part.action).filter(|_| !from.tags.0.is_empty()) {
                for lane in survivors.new[index].lanes() {
                    let tag = from.tags.get(lane * self.old.schema().tracks as usize + before as usize);
                    block.tags.set(lane * schema.tracks as usize + after as usize, tag);
                }
            }
        }
        schema.machines.iter().for_each(|machine| machines::check_histories(machine, block));
        let is_kept = |token| self.new.has_claim_lists && self.new.token_index(token).is_some();
        block.claims.0.iter_mut().for_each(|claims| claims.retain(is_kept));
        self.check_plans(&from, block);
        self.move_searches(&from, block);
        self.reschedule(block, now);
    }

    /// A plan ends before its first step that is gone. Its planner checks the rest before it starts another step.
    fn check_plans(&self, from: &Block, block: &mut Block) {
        let schema = self.new.schema();
        for planner in &schema.planners {
            let steps = planner.actions.iter().map(|action| block.bit(schema.parts[action.part as usize].running));
            let stepping = steps.fold(Mask::NONE, |all, lanes| all | lanes);
            let mut cells = schema.parts[planner.part as usize].cells.iter();
            if let Some(flag) =
                cells.find(|it| it.name == "stepping" && it.ty == etho_format::Type::Bool && it.count > 0)
            {
                block.put_lanes(Bit(flag.at), &stepping);
            }
            let steps = if self.transfer.has_renumbered() { planner.inline_steps as usize } else { 0 };
            let capacity = block.capacity;
            block.column_mut(planner.plan).chunks_mut(capacity.max(1)).take(steps).reduce(|before, column| {
                column.iter_mut().zip(&*before).for_each(|(step, &before)| *step *= u32::from(before != 0));
                column
            });
            let partner = self.edit.new.tree.partners[planner.part as usize];
            if let Some(old) = self.old.schema().planners.iter().find(|old| Some(old.part as usize) == partner) {
                block.move_long_plans(from, (self.old.schema(), old), (schema, planner));
            }
        }
    }

    /// A search that was put off is kept only if the schema is unchanged. Otherwise its agent wakes and asks again.
    fn move_searches(&self, from: &Block, to: &mut Block) {
        let mut bytes = Vec::new();
        for lane in if from.searches.is_empty() { Mask::NONE } else { from.alive }.lanes() {
            bytes.clear();
            from.write_searches(self.old, lane, &mut bytes);
            if to.read_searches(self.new, lane, &mut Reader(&bytes)).is_err() {
                to.set_bit(Bit::WAKE, lane, true);
            }
        }
    }

    fn reschedule(&self, block: &mut Block, now: u64) {
        let (old, new) = (self.old.schema(), self.new.schema());
        if !self.new.uses_dt {
            block.schedule.last_think = Default::default();
        }
        if old.think_every != new.think_every {
            block.alive.lanes().for_each(|lane| block.retime(self.new, lane, now));
        }
        // An `after` that is gone must wake nobody. Other timers end with their part, which wakes the agent anyway.
        let is_lost = |(part, successor): (&etho_format::Part, &Option<usize>)| {
            part.kind == PartKind::After && successor.is_none()
        };
        if old.parts.iter().zip(&self.edit.successors).any(is_lost) {
            let timed = (block.alive & block.schedule.slow) - block.schedule.asleep;
            (0..block.width).for_each(|group| block.set_alarms(self.new, group, timed.0[group], now));
        }
    }

    /// Enters, with the new code, the states that the kept ones call for.
    pub fn enter_states(&mut self, context: Context, block: &mut Block, scratch: &mut Scratch, host: &mut Host) {
        for (number, machine) in self.new.schema().machines.iter().enumerate() {
            let is_active = |state: &etho_format::State| match state.kind {
                StateKind::History => Mask::NONE,
                _ => block.bit(state.active) & block.alive,
            };
            let before: Vec<Mask> = machine.states.iter().map(is_active).collect();
            let mut after = before.clone();
            machines::complete(machine, &mut after);
            for (index, state) in machine.states.iter().enumerate() {
                let lanes = after[index] - before[index];
                exec::handle(context, block, scratch, host, &|code| code.machines[number].states[index].enter, lanes);
                block.add_lanes(Bit::WAKE, &lanes);
                self.tally.entered[state.part as usize] += lanes.count(block.width);
            }
        }
    }

    pub fn report(&self, agents: usize, report: &mut Report) {
        self.tally.report(agents, [self.old, self.new], &self.edit, &self.transfer, report);
    }
}
