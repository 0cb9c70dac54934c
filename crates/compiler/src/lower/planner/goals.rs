//! Tries one goal: keeps it if it is the current one and its plan holds, and otherwise searches for it.

use etho_format::{Bit, Logic, Op, Word};

use super::{GoalSelection, PlannerNode, reads_start};
use crate::ir::Expr;
use crate::lower::emit::Emitter;

/// The lanes that try a goal which applies, and what comes of it.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    /// It is the current goal.
    pub current: Bit,
    /// It is not.
    pub other: Bit,
    /// With `each`, the index of the element.
    pub element: Option<Word>,
    /// These two gather the lanes in which the goal's bits are to be set.
    pub is_current: Bit,
    pub searching: Bit,
}

impl Emitter<'_> {
    /// For a planner whose goals are tried in the order of the file.
    pub(super) fn try_goal_in_turn(&mut self, owner: PlannerNode, index: usize, lanes: Bit, selection: GoalSelection) {
        let (goal, stored) = (&owner.planner.goals[index], owner.stored.goals[index]);
        self.span = goal.span;
        let (is_current, searching) = (self.none(), self.none());
        self.with(selection.open, true, |this, other| {
            let when = goal.when.as_ref();
            let reads_start = when.is_some_and(reads_start);
            this.narrow_by(other, when.filter(|_| !reads_start));
            let current = this.split(other, stored.current);
            this.narrow_by(current, when.filter(|_| reads_start));
            this.starting_now(owner.id, |this| {
                this.narrow_by(other, when.filter(|_| reads_start));
                this.narrow_by(other, goal.needs.as_ref());
            });
            this.try_goal(owner, index, Attempt { current, other, element: None, is_current, searching }, selection);
        });
        self.assign(stored.current, lanes, is_current);
        self.assign(stored.searching, lanes, searching);
    }

    pub(super) fn try_goal(&mut self, owner: PlannerNode, index: usize, attempt: Attempt, selection: GoalSelection) {
        let (goal, Attempt { current, other, is_current, searching, .. }) = (&owner.planner.goals[index], attempt);
        self.add(selection.applicable, other);
        self.if_any(current, |this| this.keep_goal(owner, index, attempt, selection));

        self.remove(other, selection.waiting);
        let element = goal.each.as_ref().map(|each| each.local).zip(attempt.element);
        let pass_over =
            |this: &mut Self| this.starting_now(owner.id, |it| it.move_where(other, &goal.want, Bit::TRASH));
        match element {
            Some((local, element)) => self.with_element_at(local, element, pass_over),
            None => pass_over(self),
        }
        let asking = self.logic(Logic::Or, other, current);
        self.if_any(asking, |this| {
            let (found, pending, planner) = (this.draft.bit(), this.draft.bit(), owner.stored.index);
            attempt.element.into_iter().for_each(|it| this.set(Word::state(owner.stored.goal_index), asking, it));
            this.op(Op::Search { lanes: asking, fresh: other, planner, goal: index as u32, found, pending });
            this.add(selection.unmet, asking);
            this.add_where(searching, asking, pending);
            this.add(selection.waiting, searching);
            this.add_where(is_current, current, pending);
            this.narrow(asking, found);
            this.add(is_current, asking);
            this.add(selection.adopted, asking);
            this.remove(selection.open, asking);
            if element.is_some() || !owner.planner.starts.is_empty() {
                this.with(asking, other, |this, lanes| this.make_current(owner, index, element, lanes));
            }
            if let Some((deadline, seconds)) = owner.stored.replan.zip(owner.planner.replan_every.as_ref()) {
                this.if_any(asking, |this| this.set_deadline(deadline, asking, seconds));
            }
        });
    }

    /// Leaves in [`Attempt::current`] the lanes that are to search again.
    fn keep_goal(&mut self, owner: PlannerNode, index: usize, attempt: Attempt, selection: GoalSelection) {
        let (Attempt { current, is_current, .. }, planner) = (attempt, owner.stored.index);
        self.add(selection.applicable, current);
        self.add(is_current, current);
        self.remove(selection.open, current);
        let stepping = self.split(current, owner.stored.stepping);
        self.add(selection.kept, stepping);
        self.move_where(current, &owner.planner.goals[index].want, selection.met);
        self.if_any(current, |this| {
            let mut is_kept = this.test(|to| Op::Validate { to, lanes: current, planner, goal: index as u32 });
            if let Some(deadline) = owner.stored.replan {
                let (valid, free) =
                    (this.those(current, is_kept), this.logic(Logic::AndNot, current, selection.waiting));
                let is_due = this.reached(deadline, free);
                this.narrow(free, is_due);
                this.remove(valid, free);
                is_kept = valid.into();
            }
            this.keep(current, is_kept.negated(), selection.kept);
            this.add(selection.open, current);
            this.remove(current, selection.waiting);
            this.remove(is_current, current);
        });
    }

    /// Stores what a goal that has become the current one remembers: its element, and the values of `start`.
    fn make_current(&mut self, owner: PlannerNode, index: usize, element: Option<(u32, Word)>, lanes: Bit) {
        if let Some((local, element)) = element {
            let snapshot = self.snapshot(local, element, lanes);
            self.set_all(&self.kept_element(owner.stored.goals[index].part), lanes, snapshot);
        }
        let locals = owner.planner.goals.iter().filter_map(|goal| Some(goal.each.as_ref()?.local));
        let unbound: Vec<u32> = locals.filter(|&local| element.is_none_or(|(own, _)| own != local)).collect();
        self.capture(owner.id, lanes, &unbound);
    }

    fn narrow_by(&mut self, lanes: Bit, condition: Option<&Expr>) {
        if let Some(condition) = condition {
            self.if_any(lanes, |this| {
                let holds = this.truth(condition, lanes);
                this.narrow(lanes, holds);
            });
        }
    }
}
