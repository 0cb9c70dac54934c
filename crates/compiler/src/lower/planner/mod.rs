//! Lowers a planner node: chooses a goal, then ticks the step that its plan has come to.

mod goals;
mod layout;
mod scores;
mod steps;
mod table;
mod useful;

use etho_format::{Bit, Op, Word};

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

fn reads_start(expr: &Expr) -> bool {
    expr.contains(&|kind| matches!(kind, ExprKind::Start { .. }))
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
        self.follow_steps(owner, lanes);
        let locked = self.split_locked(node, lanes);
        self.test_step(owner, lanes);
        let open = self.copy(lanes);
        let selection = GoalSelection { open, kept, met, adopted, waiting, applicable, unmet };
        if planner.is_scored() {
            self.try_goals_by_score(owner, lanes, selection);
        } else {
            (0..planner.goals.len()).for_each(|goal| self.try_goal_in_turn(owner, goal, lanes, selection));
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

    pub(super) fn abort_planner(&mut self, node: &Node, planner: &Planner) {
        let stored = self.planner_node(node, planner).stored;
        for (action, stored) in planner.actions.iter().zip(&stored.actions).rev() {
            self.draft.program.aborts[stored.part as usize] = self.range(|this| this.abort(&action.run));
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

    /// Stores the present value of each of a planner's `start(e)`, or zero where `e` reads one of the `unbound` locals.
    fn capture(&mut self, planner: u32, lanes: Bit, unbound: &[u32]) {
        self.starting_now(planner, |this| {
            for (expr, at) in &this.layout.planners[&planner].starts {
                let words = if expr.contains(&|kind| matches!(kind, ExprKind::Local(it) if unbound.contains(it))) {
                    vec![this.int(0); this.width(expr.ty) as usize]
                } else {
                    this.words(expr, lanes)
                };
                this.set_state(*at, lanes, words);
            }
        });
    }
}
