//! Runs the steps of a plan, and keeps each with its element.

use etho_format::{Binary, Bit, Compare, Op, Range, Role, Word};

use super::PlannerNode;
use super::layout::{ActionLayout, ListCopy, PlannerLayout};
use crate::lower::{emit::Emitter, node::Exits, truth::Truth};

impl Emitter<'_> {
    /// Brings the running step's element up to date, and those that have failed.
    pub(super) fn follow_steps(&mut self, owner: PlannerNode, lanes: Bit) {
        for (action, stored) in owner.planner.actions.iter().zip(&owner.stored.actions) {
            let Some(each) = &action.each else { continue };
            self.span = action.span;
            self.failures(stored.part, each.local).iter().for_each(|table| self.follow_failures(table, lanes));
            self.with(lanes, self.layout.part(stored.part).running, |this, running| {
                this.follow_kept_element(stored.part, each.local, running);
            });
        }
    }

    /// Aborts a running step whose `when` is false, and drops its plan.
    pub(super) fn test_step(&mut self, owner: PlannerNode, lanes: Bit) {
        if owner.planner.actions.iter().all(|action| action.when.is_none()) {
            return;
        }
        let lost = self.none();
        for (action, stored) in owner.planner.actions.iter().zip(&owner.stored.actions) {
            let Some(when) = &action.when else { continue };
            self.span = action.span;
            self.with(lanes, self.layout.part(stored.part).running, |this, running| {
                let holds = this.truth(when, running);
                this.add_where(lost, running, holds.negated());
            });
        }
        self.if_any(lost, |this| {
            this.abort_step(owner, lost);
            this.op(Op::DropSteps { lanes: lost, planner: owner.stored.index, all: true });
        });
    }

    pub(super) fn tick_step(&mut self, owner: PlannerNode, lanes: Bit) {
        let ends = Exits { success: self.none(), failure: self.none(), running: self.none() };
        let undispatched = self.copy(lanes);
        // Adopting the plan has committed already.
        let commit = self.commit.take();
        self.dispatch(owner, 0..owner.planner.actions.len(), undispatched, ends);
        self.commit = commit;
        self.assign(owner.stored.stepping, lanes, ends.running);
        for (lanes, all) in [(ends.success, false), (ends.failure, true)] {
            self.if_any(lanes, |this| this.op(Op::DropSteps { lanes, planner: owner.stored.index, all }));
        }
    }

    /// Sends each lane to its step by halving, so that a few agents pay little for a long list of actions.
    fn dispatch(&mut self, owner: PlannerNode, actions: std::ops::Range<usize>, lanes: Bit, ends: Exits) {
        let step = Word::state(owner.stored.plan);
        if actions.len() > 4 {
            let middle = actions.start.midpoint(actions.end);
            let bound = self.int(owner.stored.actions[middle].first as i32 + 1);
            let is_early = self.compare(Compare::UnsignedLess, lanes, step, bound);
            let early = self.split(lanes, is_early);
            self.if_any(early, |this| this.dispatch(owner, actions.start..middle, early, ends));
            return self.if_any(lanes, |this| this.dispatch(owner, middle..actions.end, lanes, ends));
        }
        for index in actions {
            let (action, ActionLayout { part, first, list }) =
                (&owner.planner.actions[index], owner.stored.actions[index]);
            let number = self.int(first as i32 + 1);
            self.span = action.span;
            let element = action.each.as_ref().zip(list).map(|(each, list)| {
                (each.local, &owner.stored.lists[list], self.binary(Binary::IntSubtract, lanes, step, number))
            });
            let is_this = match element {
                Some((_, copy, place)) => {
                    let capacity = self.int(copy.fields[0].count as i32);
                    self.compare(Compare::UnsignedLess, lanes, place, capacity)
                }
                None => self.compare(Compare::Same, lanes, step, number),
            };
            self.with(lanes, is_this, |this, lanes| {
                if let Some((local, copy, place)) = element {
                    this.with(lanes, Truth::not(this.layout.part(part).running), |this, starting| {
                        let snapshot = this.planned_element(local, copy, place, starting);
                        this.set_all(&this.kept_element(part), starting, snapshot);
                    });
                }
                let (succeeded, failed) = this.tick_to_ends(&action.run, lanes, ends.running);
                this.if_any(succeeded, |this| {
                    for effect in &action.effects {
                        if this.layout.schema.keys[effect.key as usize].role == Role::Var {
                            this.assignment(effect.key, effect.update, &effect.value, succeeded);
                        }
                    }
                    this.add(ends.success, succeeded);
                });
                this.add(ends.failure, failed);
                this.arm(this.named_timer(part, "retry"), failed, &owner.planner.retry_after);
                if let Some(table) = element.and_then(|(local, ..)| this.failures(part, local)) {
                    let (kept, seconds) = (this.kept_element(part), &owner.planner.retry_after);
                    this.if_any(failed, |this| this.note_failure(&table, &kept, seconds, failed));
                }
            });
        }
    }

    pub(super) fn abort_step(&mut self, owner: PlannerNode, lanes: Bit) {
        let PlannerLayout { actions, stepping, .. } = owner.stored;
        if let Some((first, last)) = actions.first().zip(actions.last()) {
            let aborts = &self.draft.program.aborts;
            let all = Range { start: aborts[last.part as usize].start, end: aborts[first.part as usize].end };
            self.run(all, lanes, true, *stepping);
            self.remove(*stepping, lanes);
        }
    }

    /// A snapshot of the element at a place in the copy of its list.
    fn planned_element(&mut self, local: u32, copy: &ListCopy, place: Word, lanes: Bit) -> Vec<Word> {
        let mut snapshot: Vec<Word> =
            copy.fields.iter().flat_map(|&field| self.gather(field, place, 0..field.stride, lanes)).collect();
        if self.can_have_twins(local) {
            let (names, ty, zero) = (copy.fields[0], self.element_fields(local)[0], self.int(0));
            let namesakes = self.variable(lanes, zero);
            self.each(Word::state(copy.length), names.count, lanes, |this, lanes, index| {
                let name = this.gather(names, index, 0..names.stride, lanes);
                let is_namesake = this.equal(ty, lanes, &name, &snapshot);
                this.narrow(lanes, is_namesake);
                this.count(namesakes, lanes, 1);
            });
            let one = self.int(1);
            let has_twins = self.compare(Compare::IntLess, lanes, one, namesakes);
            snapshot.extend([place, self.word_of_truth(has_twins, lanes)]);
        }
        snapshot
    }

    /// One more than the present index of the element at a place in the copy of its list, or zero if it has left.
    pub(super) fn locate(&mut self, local: u32, copy: &ListCopy, place: Word, lanes: Bit) -> Word {
        let (remembered, zero) = (self.planned_element(local, copy, place, lanes), self.int(0));
        let (found, result) = (self.follow(local, &remembered, lanes), self.variable(lanes, zero));
        self.set(result, found.lanes, found.index);
        self.count(result, found.lanes, 1);
        result
    }
}
