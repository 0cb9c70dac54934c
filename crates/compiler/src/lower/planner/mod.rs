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
struct Subject<'p> {
    id: u32,
    planner: &'p Planner,
    stored: &'p PlannerLayout,
}

/// Sets of lanes that going through the goals fills.
#[derive(Clone, Copy)]
struct Choice {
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
    wanted: Bit,
    /// Some goal was searched for.
    unmet: Bit,
}

impl<'a> Emitter<'a> {
    fn subject<'p>(&self, node: &Node, planner: &'p Planner) -> Subject<'p>
    where
        'a: 'p,
    {
        Subject { id: node.id, planner, stored: &self.layout.planners[&node.id] }
    }

    pub(super) fn planner(&mut self, node: &Node, planner: &Planner, lanes: Bit, exits: Exits) {
        let subject = self.subject(node, planner);
        let [kept, met, adopted, waiting, wanted, unmet] = [(); 6].map(|()| self.none());
        let open = self.copy(lanes);
        for goal in 0..planner.goals.len() {
            self.consider_goal(subject, goal, lanes, Choice { open, kept, met, adopted, waiting, wanted, unmet });
        }
        self.span = node.span;
        let changing = self.those(lanes, Truth::not(kept));
        self.abort_step(subject, changing);
        self.if_any(open, |this| {
            let undecided = this.split(open, waiting);
            this.add(exits.running, undecided);
            let starting = Truth::not(this.layout.node(node).running);
            this.with(undecided, starting, |this, lanes| this.clear_cells(subject, lanes));
            this.remove(wanted, unmet);
            this.add_where(exits.success, open, wanted);
            this.add_where(exits.failure, open, Truth::not(wanted));
        });
        self.if_any(adopted, |this| {
            this.commit(adopted, Bit::NONE);
            // What was aborted may have met the goal on its way out.
            this.move_met(subject, adopted, met);
            this.add(kept, adopted);
        });
        self.if_any(kept, |this| {
            this.tick_step(subject, kept);
            this.move_met(subject, kept, met);
            this.add(exits.running, kept);
        });
        self.if_any(met, |this| {
            this.abort_step(subject, met);
            // An earlier goal may yet win.
            let undecided = this.split(met, waiting);
            this.add(exits.running, undecided);
            subject.stored.goals.iter().for_each(|goal| this.remove(goal.current, met));
            this.add(exits.success, met);
        });
    }

    /// A planner that starts by waiting for a search has adopted nothing, yet its cells now count in hashes and saves.
    fn clear_cells(&mut self, subject: Subject, lanes: Bit) {
        self.op(Op::DropSteps { lanes, planner: subject.stored.index, all: true });
        let zero = self.int(0);
        for (expr, at) in &subject.stored.starts {
            (*at..at + self.width(expr.ty)).for_each(|column| self.set(Word::state(column), lanes, zero));
        }
    }

    fn consider_goal(&mut self, subject: Subject, index: usize, lanes: Bit, choice: Choice) {
        let (goal, stored) = (&subject.planner.goals[index], subject.stored.goals[index]);
        let (planner, number) = (subject.stored.index, index as u32);
        self.span = goal.span;
        let (holder, searching) = (self.none(), self.none());
        self.with(choice.open, true, |this, other| {
            let when = goal.when.as_ref();
            let looks_back = when.is_some_and(|when| when.contains(&|kind| matches!(kind, ExprKind::Start { .. })));
            this.narrow_by(other, when.filter(|_| !looks_back));
            let current = this.split(other, stored.current);
            this.narrow_by(current, when.filter(|_| looks_back));
            this.starting_now(subject.id, |this| this.narrow_by(other, when.filter(|_| looks_back)));
            this.add(choice.wanted, other);

            this.if_any(current, |this| {
                this.add(choice.wanted, current);
                this.add(holder, current);
                this.remove(choice.open, current);
                let stepping = this.split(current, subject.stored.stepping);
                this.add(choice.kept, stepping);
                this.move_where(current, &goal.want, choice.met);
                this.if_any(current, |this| {
                    let is_valid = this.test(|to| Op::Validate { to, lanes: current, planner, goal: number });
                    this.keep(current, is_valid.negated(), choice.kept);
                    this.add(choice.open, current);
                    this.remove(current, choice.waiting);
                    this.remove(holder, current);
                });
            });

            this.remove(other, choice.waiting);
            this.starting_now(subject.id, |this| this.move_where(other, &goal.want, Bit::TRASH));
            let asking = this.logic(etho_format::Logic::Or, other, current);
            this.if_any(asking, |this| {
                let (found, pending) = (this.draft.bit(), this.draft.bit());
                this.op(Op::Search { lanes: asking, fresh: other, planner, goal: number, found, pending });
                this.add(choice.unmet, asking);
                this.add_where(searching, asking, pending);
                this.add(choice.waiting, searching);
                this.add_where(holder, current, pending);
                this.narrow(asking, found);
                this.add(holder, asking);
                this.add(choice.adopted, asking);
                this.remove(choice.open, asking);
                if !subject.planner.starts.is_empty() {
                    this.with(asking, other, |this, lanes| this.capture(subject.id, lanes));
                }
            });
        });
        self.assign(stored.current, lanes, holder);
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
    fn move_met(&mut self, subject: Subject, lanes: Bit, met: Bit) {
        for (goal, stored) in subject.planner.goals.iter().zip(&subject.stored.goals) {
            self.with(lanes, stored.current, |this, pursuing| this.move_where(pursuing, &goal.want, met));
        }
        self.remove(lanes, met);
    }

    fn tick_step(&mut self, subject: Subject, lanes: Bit) {
        let ends = Exits { success: self.none(), failure: self.none(), running: self.none() };
        let undispatched = self.copy(lanes);
        // Adopting the plan has committed already.
        let commit = self.commit.take();
        self.dispatch(subject, 0..subject.planner.actions.len(), undispatched, ends);
        self.commit = commit;
        self.assign(subject.stored.stepping, lanes, ends.running);
        for (lanes, all) in [(ends.success, false), (ends.failure, true)] {
            self.if_any(lanes, |this| this.op(Op::DropSteps { lanes, planner: subject.stored.index, all }));
        }
    }

    /// Sends each lane to its step by halving, so that a few agents pay little for a long list of actions.
    fn dispatch(&mut self, subject: Subject, actions: std::ops::Range<usize>, lanes: Bit, ends: Exits) {
        let step = Word::state(subject.stored.plan);
        if actions.len() > 4 {
            let middle = actions.start.midpoint(actions.end);
            let bound = self.int(middle as i32 + 1);
            let is_early = self.compare(Compare::UnsignedLess, lanes, step, bound);
            let early = self.split(lanes, is_early);
            self.if_any(early, |this| this.dispatch(subject, actions.start..middle, early, ends));
            return self.if_any(lanes, |this| this.dispatch(subject, middle..actions.end, lanes, ends));
        }
        for index in actions {
            let (action, number) = (&subject.planner.actions[index], self.int(index as i32 + 1));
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
                this.arm(this.lasting(subject.stored.actions[index], "retry"), failed, &subject.planner.retry_after);
            });
        }
    }

    fn abort_step(&mut self, subject: Subject, lanes: Bit) {
        let PlannerLayout { actions, stepping, .. } = subject.stored;
        if let Some((&first, &last)) = actions.first().zip(actions.last()) {
            let aborts = &self.draft.program.aborts;
            let all = Range { start: aborts[last as usize].start, end: aborts[first as usize].end };
            self.run(all, lanes, true, *stepping);
            self.remove(*stepping, lanes);
        }
    }

    pub(super) fn abort_planner(&mut self, node: &Node, planner: &Planner) {
        let stored = self.subject(node, planner).stored;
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
