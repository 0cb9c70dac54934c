//! The nodes that wrap one child and have code of their own.

use etho_format::{Binary, Bit, Builtin, Logic, Op, Word};

use super::{emit::Emitter, layout::NodeLayout, node::Exits, timer::CooldownTimer, truth::Truth};
use crate::ir::{Expr, Node, Statement};

impl Emitter<'_> {
    pub(super) fn guard(&mut self, when: &Expr, run: &Node, lanes: Bit, exits: Exits) {
        let locked = self.split_locked(run, lanes);
        let holds = self.settled_truth(when, lanes);
        let holds = self.or(holds, locked.into());
        self.add(lanes, locked);
        self.tick_while(holds, run, lanes, exits);
    }

    /// Ticks `run` where `holds`; elsewhere aborts it and fails.
    fn tick_while(&mut self, holds: Truth, run: &Node, lanes: Bit, exits: Exits) {
        self.abort_where(run, lanes, holds.negated());
        let lanes = self.gate(lanes, holds, exits.failure);
        self.if_any(lanes, |this| this.tick(run, lanes, exits));
    }

    pub(super) fn timeout(&mut self, layout: NodeLayout, seconds: &Expr, run: &Node, lanes: Bit, exits: Exits) {
        let deadline = self.cell(layout.part, "deadline");
        let is_new = self.is_new(layout);
        self.with(lanes, is_new, |this, starting| this.set_deadline(deadline, starting, seconds));
        let reached = self.reached(deadline, lanes);
        self.tick_while(reached.negated(), run, lanes, exits);
    }

    /// `Repeat`, or with Success and Failure swapped, `Retry`.
    pub(super) fn repeat(
        &mut self,
        layout: NodeLayout,
        times: Option<&Expr>,
        run: &Node,
        is_retry: bool,
        lanes: Bit,
        exits: Exits,
    ) {
        let exits = exits.inverted_if(is_retry);
        let Some(times) = times else {
            return self.tick(run, lanes, Exits { success: exits.running, ..exits }.inverted_if(is_retry));
        };
        let left = Word::state(self.cell(layout.part, "rounds left"));
        let is_new = self.is_new(layout);
        self.with(lanes, is_new, |this, starting| {
            let times = this.word(times, starting);
            this.set(left, starting, times);
            let has_rounds = this.is_positive(starting, times);
            let done = this.those(starting, has_rounds.negated());
            this.add(exits.success, done);
            this.remove(lanes, done);
        });
        self.if_any(lanes, |this| this.tick(run, lanes, Exits { success: lanes, ..exits }.inverted_if(is_retry)));
        self.if_any(lanes, |this| {
            this.count(left, lanes, -1);
            let has_rounds = this.is_positive(lanes, left);
            this.add_where(exits.running, lanes, has_rounds);
            this.add_where(exits.success, lanes, has_rounds.negated());
        });
    }

    pub(super) fn cooldown(
        &mut self,
        layout: NodeLayout,
        seconds: &Expr,
        key: Option<&String>,
        run: &Node,
        lanes: Bit,
        exits: Exits,
    ) {
        let timer = self.cooldown_timer(layout.part, key);
        let is_cooling = self.is_cooling(timer, lanes);
        let goes_on = self.is_new(layout).negated();
        let may_run = self.or(goes_on, is_cooling.negated());
        self.keep(lanes, may_run, exits.failure);
        let (succeeded, failed) = self.tick_and_cool(run, timer, seconds, lanes, exits.running);
        self.add(exits.success, succeeded);
        self.add(exits.failure, failed);
    }

    /// Like `tick_to_ends`, and arms `timer` where `run` was used: it succeeded, or had been running and failed.
    pub(super) fn tick_and_cool(
        &mut self,
        run: &Node,
        timer: Option<CooldownTimer>,
        seconds: &Expr,
        lanes: Bit,
        running: Bit,
    ) -> (Bit, Bit) {
        let used = timer.map(|_| self.those(lanes, self.layout.node(run).running));
        let (succeeded, failed) = self.tick_to_ends(run, lanes, running);
        if let Some(used) = used {
            self.narrow(used, failed);
            self.add(used, succeeded);
            self.arm(timer, used, seconds);
        }
        (succeeded, failed)
    }

    pub(super) fn once(&mut self, layout: NodeLayout, run: &Node, lanes: Bit, exits: Exits) {
        let [success, failure] = ["succeeded", "failed"].map(|name| Bit(self.cell(layout.part, name)));
        let has_ended = self.or(success.into(), failure.into());
        self.with(lanes, has_ended.negated(), |this, lanes| this.tick(run, lanes, Exits { success, failure, ..exits }));
        self.add_where(exits.success, lanes, success);
        self.add_where(exits.failure, lanes, failure);
    }

    pub(super) fn scope(
        &mut self,
        layout: NodeLayout,
        [enter, exit]: [&[Statement]; 2],
        run: &Node,
        lanes: Bit,
        exits: Exits,
    ) {
        self.with(lanes, Truth::not(layout.running), |this, starting| {
            this.commit(starting, Bit::NONE);
            this.statements(enter, starting);
        });
        // It has committed, so nothing inside need do so again.
        let outer = self.commit.take();
        self.tick_then(run, lanes, exits, |this, ended, _| this.statements(exit, ended));
        self.commit = outer;
    }

    /// Answers as `run` does, with `after` for the lanes where it has ended and, of those, where it has succeeded.
    pub(super) fn tick_then(&mut self, run: &Node, lanes: Bit, exits: Exits, after: impl FnOnce(&mut Self, Bit, Bit)) {
        let (succeeded, failed) = self.tick_to_ends(run, lanes, exits.running);
        let ended = self.logic(Logic::Or, succeeded, failed);
        self.if_any(ended, |this| {
            after(this, ended, succeeded);
            this.add(exits.success, succeeded);
            this.add(exits.failure, failed);
        });
    }

    pub(super) fn every(
        &mut self,
        layout: NodeLayout,
        seconds: &Expr,
        statements: &[Statement],
        run: &Node,
        lanes: Bit,
        exits: Exits,
    ) {
        let (period, deadline) = (Word::state(self.cell(layout.part, "seconds")), self.cell(layout.part, "deadline"));
        let is_new = self.is_new(layout);
        self.with(lanes, is_new, |this, starting| {
            let seconds = this.word(seconds, starting);
            this.set(period, starting, seconds);
        });
        let reached = self.reached(deadline, lanes);
        let is_due = self.or(reached, is_new);
        self.with(lanes, is_due, |this, lanes| {
            this.dt = this.layout.cell(layout.part, "last ran").map(|last| this.since_last_run(layout, last, lanes));
            this.op(Op::Deadline {
                low: Word::state(deadline),
                high: Word::state(deadline + 1),
                lanes,
                seconds: period,
            });
            this.statements(statements, lanes);
            this.dt = None;
        });
        self.tick(run, lanes, exits);
    }

    /// The `dt` of an `Every`'s statements. It sets the moment at `last`, when they last ran, to now.
    fn since_last_run(&mut self, layout: NodeLayout, last: u32, lanes: Bit) -> Word {
        let (dt, zero) = (self.builtins(&[Builtin::Dt], lanes)[0], self.int(0));
        let goes_on = self.is_new(layout).negated();
        self.with(lanes, goes_on, |this, lanes| {
            let seconds = this.seconds_since(last, lanes);
            this.set(dt, lanes, seconds);
            // A reload or a save can bring a running `Every` that has not noted the moment. Its deadline tells it.
            let is_unknown = this.is_never(last, lanes);
            this.with(lanes, is_unknown, |this, lanes| {
                let late = this.seconds_since(this.cell(layout.part, "deadline"), lanes);
                let period = this.binary(Binary::Max, lanes, Word::state(this.cell(layout.part, "seconds")), zero);
                let seconds = this.binary(Binary::Add, lanes, late, period);
                this.set(dt, lanes, seconds);
            });
        });
        self.set_to_now(last, lanes);
        dt
    }
}
