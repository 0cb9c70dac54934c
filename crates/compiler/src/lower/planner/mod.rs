//! Lowers a planner node: chooses a goal, then ticks the step that its plan has come to.

mod layout;
mod table;
mod useful;

use etho_format::{Bit, Compare, Op, Range, Role, Word};

use super::{emit::Emitter, node::Exits, truth::Truth};
use crate::ir::{Expr, ExprKind, Node, Planner};
pub(super) use layout::PlannerLayout;
pub(super) use table::tables;

/// A planner node, with where its state is.
#[derive(Clone, Copy)]
struct PlannerNode<'p> {
    id: u32,
    planner: &'p Planner,
    stored: &'p PlannerLayout,
}

/// The sets into which goal selection sorts the lanes.
#[derive(Clone, Copy)]
struct GoalSelection {
    /// No goal has won yet.
    open: Bit,
    /// The current goal is kept and has a step to tick.
    kept: Bit,
    /// The current goal is kept because it is met.
    met: Bit,
    adopted: Bit,
    /// A search has not ended. Until it does no later goal is searched for, though a current one goes on.
    waiting: Bit,
    /// Some goal's `when` holds.
    applicable: Bit,
    /// Some goal was searched for.
    unmet: Bit,
}

impl<'a> Emitter<'a> {
    fn planner_node<'p>(&self, node: &Node, planner: &'p Planner) -> PlannerNode<'p>
    where
        'a: 'p,
    {
        PlannerNode { id: node.id, planner, stored: &self.layout.planners[&node.id] }
    }

    pub(super) fn planner(&mut self, node: &Node, planner: &Planner, lanes: Bit, exits: Exits) {
        let owner = self.planner_node(node, planner);
        let [kept, met, adopted, waiting, applicable, unmet] = [(); 6].map(|()| self.none());
        let locked = self.split_locked(node, lanes);
        let open = self.copy(lanes);
        for goal in 0..planner.goals.len() {
            self.consider_goal(
                owner,
                goal,
                lanes,
                GoalSelection { open, kept, met, adopted, waiting, applicable, unmet },
            );
        }
        self.span = node.span;
        let changing = self.those(lanes, Truth::not(kept));
        self.abort_step(owner, changing);
        self.if_any(open, |this| {
            let undecided = this.split(open, waiting);
            this.add(exits.running, undecided);
            let starting = Truth::not(this.layout.node(node).running);
            this.with(undecided, starting, |this, lanes| this.clear_cells(owner, lanes));
            this.remove(applicable, unmet);
            this.add_where(exits.success, open, applicable);
            this.add_where(exits.failure, open, Truth::not(applicable));
        });
        self.if_any(adopted, |this| {
            this.commit(adopted, Bit::NONE);
            // What was aborted may have met the goal on its way out.
            this.move_met(owner, adopted, met);
            this.add(kept, adopted);
        });
        self.if_any(locked, |this| owner.stored.goals.iter().for_each(|goal| this.remove(goal.searching, locked)));
        self.add(kept, locked);
        self.if_any(kept, |this| {
            this.tick_step(owner, kept);
            let locked = this.split_locked(node, kept);
            this.add(exits.running, locked);
            this.move_met(owner, kept, met);
            this.add(exits.running, kept);
        });
        self.if_any(met, |this| {
            this.abort_step(owner, met);
            // An earlier goal may yet win.
            let undecided = this.split(met, waiting);
            this.add(exits.running, undecided);
            owner.stored.goals.iter().for_each(|goal| this.remove(goal.current, met));
            this.add(exits.success, met);
        });
    }

    /// A planner that starts by waiting for a search has adopted nothing, yet its cells now count in hashes and saves.
    fn clear_cells(&mut self, owner: PlannerNode, lanes: Bit) {
        self.op(Op::DropSteps { lanes, planner: owner.stored.index, all: true });
        let zero = self.int(0);
        for (expr, at) in &owner.stored.starts {
            (*at..at + self.width(expr.ty)).for_each(|column| self.set(Word::state(column), lanes, zero));
        }
    }

    fn consider_goal(&mut self, owner: PlannerNode, index: usize, lanes: Bit, selection: GoalSelection) {
        let (goal, stored) = (&owner.planner.goals[index], owner.stored.goals[index]);
        let (planner, number) = (owner.stored.index, index as u32);
        self.span = goal.span;
        let (is_current, searching) = (self.none(), self.none());
        self.with(selection.open, true, |this, other| {
            let when = goal.when.as_ref();
            let reads_start = when.is_some_and(|when| when.contains(&|kind| matches!(kind, ExprKind::Start { .. })));
            this.narrow_by(other, when.filter(|_| !reads_start));
            let current = this.split(other, stored.current);
            this.narrow_by(current, when.filter(|_| reads_start));
            this.starting_now(owner.id, |this| this.narrow_by(other, when.filter(|_| reads_start)));
            this.add(selection.applicable, other);

            this.if_any(current, |this| {
                this.add(selection.applicable, current);
                this.add(is_current, current);
                this.remove(selection.open, current);
                let stepping = this.split(current, owner.stored.stepping);
                this.add(selection.kept, stepping);
                this.move_where(current, &goal.want, selection.met);
                this.if_any(current, |this| {
                    let is_valid = this.test(|to| Op::Validate { to, lanes: current, planner, goal: number });
                    this.keep(current, is_valid.negated(), selection.kept);
                    this.add(selection.open, current);
                    this.remove(current, selection.waiting);
                    this.remove(is_current, current);
                });
            });

            this.remove(other, selection.waiting);
            this.starting_now(owner.id, |this| this.move_where(other, &goal.want, Bit::TRASH));
            let asking = this.logic(etho_format::Logic::Or, other, current);
            this.if_any(asking, |this| {
                let (found, pending) = (this.draft.bit(), this.draft.bit());
                this.op(Op::Search { lanes: asking, fresh: other, planner, goal: number, found, pending });
                this.add(selection.unmet, asking);
                this.add_where(searching, asking, pending);
                this.add(selection.waiting, searching);
                this.add_where(is_current, current, pending);
                this.narrow(asking, found);
                this.add(is_current, asking);
                this.add(selection.adopted, asking);
                this.remove(selection.open, asking);
                if !owner.planner.starts.is_empty() {
                    this.with(asking, other, |this, lanes| this.capture(owner.id, lanes));
                }
            });
        });
        self.assign(stored.current, lanes, is_current);
        self.assign(stored.searching, lanes, searching);
    }

    fn narrow_by(&mut self, lanes: Bit, condition: Option<&Expr>) {
        if let Some(condition) = condition {
            self.if_any(lanes, |this| {
                let holds = this.truth(condition, lanes);
                this.narrow(lanes, holds);
            });
        }
    }

    /// Moves the lanes where a condition holds to another set.
    fn move_where(&mut self, lanes: Bit, condition: &Expr, to: Bit) {
        self.if_any(lanes, |this| {
            let holds = this.truth(condition, lanes);
            this.keep(lanes, holds.negated(), to);
        });
    }

    /// Moves the lanes where the current goal's `want` holds to `met`.
    fn move_met(&mut self, owner: PlannerNode, lanes: Bit, met: Bit) {
        for (goal, stored) in owner.planner.goals.iter().zip(&owner.stored.goals) {
            self.with(lanes, stored.current, |this, current| this.move_where(current, &goal.want, met));
        }
        self.remove(lanes, met);
    }

    fn tick_step(&mut self, owner: PlannerNode, lanes: Bit) {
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
            let bound = self.int(middle as i32 + 1);
            let is_early = self.compare(Compare::UnsignedLess, lanes, step, bound);
            let early = self.split(lanes, is_early);
            self.if_any(early, |this| this.dispatch(owner, actions.start..middle, early, ends));
            return self.if_any(lanes, |this| this.dispatch(owner, middle..actions.end, lanes, ends));
        }
        for index in actions {
            let (action, number) = (&owner.planner.actions[index], self.int(index as i32 + 1));
            self.span = action.span;
            let is_this = self.compare(Compare::Same, lanes, step, number);
            self.with(lanes, is_this, |this, lanes| {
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
                this.arm(this.named_timer(owner.stored.actions[index], "retry"), failed, &owner.planner.retry_after);
            });
        }
    }

    fn abort_step(&mut self, owner: PlannerNode, lanes: Bit) {
        let PlannerLayout { actions, stepping, .. } = owner.stored;
        if let Some((&first, &last)) = actions.first().zip(actions.last()) {
            let aborts = &self.draft.program.aborts;
            let all = Range { start: aborts[last as usize].start, end: aborts[first as usize].end };
            self.run(all, lanes, true, *stepping);
            self.remove(*stepping, lanes);
        }
    }

    pub(super) fn abort_planner(&mut self, node: &Node, planner: &Planner) {
        let stored = self.planner_node(node, planner).stored;
        for (action, &part) in planner.actions.iter().zip(&stored.actions).rev() {
            self.draft.program.aborts[part as usize] = self.range(|this| this.abort(&action.run));
        }
        self.remove(stored.stepping, Bit::GIVEN);
        for goal in &stored.goals {
            self.draft.program.aborts[goal.part as usize] = self.range(|this| {
                this.remove(goal.current, Bit::GIVEN);
                this.remove(goal.searching, Bit::GIVEN);
            });
        }
    }

    /// The value of `start(e)`.
    pub(super) fn start(&mut self, planner: u32, index: u32, lanes: Bit) -> Vec<Word> {
        let (expr, at) = &self.layout.planners[&planner].starts[index as usize];
        if self.starting == Some(planner) {
            return self.words(expr, lanes);
        }
        (*at..at + self.width(expr.ty)).map(Word::state).collect()
    }

    /// Emits code in which a planner's `start(e)` is the present value.
    fn starting_now(&mut self, planner: u32, write: impl FnOnce(&mut Self)) {
        let outer = self.starting.replace(planner);
        write(self);
        self.starting = outer;
    }

    /// Stores the present value of each of a planner's `start(e)`.
    fn capture(&mut self, planner: u32, lanes: Bit) {
        self.starting_now(planner, |this| {
            for (expr, at) in &this.layout.planners[&planner].starts {
                for (to, from) in (*at..).zip(this.words(expr, lanes)) {
                    this.set(Word::state(to), lanes, from);
                }
            }
        });
    }
}
