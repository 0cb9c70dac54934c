//! For each kind of node: what it stores, the code of its tick, and the code of its abort.

use etho_format::{Bit, Lifetime, Op, Type};

use super::layout::{Layout, NodeLayout, Within, zero_will_do};
use super::{emit::Emitter, node::Exits};
use crate::ir::{Answers, ExprKind, Node, NodeKind};

impl Layout {
    /// Gives a node its cells, once its children and its running bit are laid out.
    pub(super) fn add_node_cells(&mut self, node: &Node, layout: NodeLayout, children: &[NodeLayout], within: Within) {
        use {Lifetime::*, NodeKind::*};
        let part = layout.part;
        match &node.kind {
            Action(action, _) => self.schema.parts[part as usize].action = Some((*action, within.track)),
            Wait(_) | Timeout { .. } => self.add_alarm(part, layout.running),
            Parallel(_) | Quorum { .. } => {
                for child in children {
                    self.add_cell(child.part, "finished", Type::Bool, WhileParentRuns);
                }
                if matches!(node.kind, Quorum { .. }) {
                    self.add_cell(part, "successes needed", Type::Int, WhileRunning);
                    self.add_cell(part, "failures to fail", Type::Int, WhileRunning);
                }
            }
            Random(choices) => {
                let has_rests = choices.iter().any(|choice| choice.rest.is_some());
                for (choice, child) in choices.iter().zip(children) {
                    if choice.rest.is_some() {
                        self.add_cell(child.part, "rest", Type::Int, Always);
                    }
                    if has_rests && child.outcomes.possible.has(Answers::FAILURE) {
                        self.add_cell(child.part, "failed at once", Type::Bool, Always);
                    }
                }
            }
            Repeat { times: Some(_), .. } | Retry { times: Some(_), .. } => {
                self.add_cell(part, "rounds left", Type::Int, WhileRunning);
            }
            Cooldown { key: None, .. } => self.add_cooldown_timer(part, "cooldown"),
            Cooldown { key: Some(key), .. } => self.add_keyed_cooldown(key),
            Once(_) => {
                self.add_cell(part, "succeeded", Type::Bool, Always);
                self.add_cell(part, "failed", Type::Bool, Always);
            }
            Every { .. } => {
                self.add_cell(part, "seconds", Type::Float, WhileRunning);
                self.add_cell(part, "deadline", Type::Moment, WhileRunning);
                if node
                    .statements()
                    .flat_map(|it| it.operands())
                    .any(|expr| expr.contains(&|kind| matches!(kind, ExprKind::Dt)))
                {
                    self.add_cell(part, "last ran", Type::Moment, zero_will_do(layout.running));
                }
            }
            Claim { token, key, .. } => self.add_claim_cells(part, *token, key.is_some()),
            Let { bind, .. } => {
                for (local, value) in bind {
                    let name = format!("let {}", within.source.locals[*local as usize].name);
                    self.add_local(within.source, part, &name, *local, value.ty);
                }
            }
            Resume { outer, run } => self.add_resume(within.source, layout, outer, run),
            ForEach { each, locals, .. } => self.add_for_each(within.source, part, each, locals),
            Sequence(_) | ReactiveSequence(_) => self.note_unreachable(children, Answers::SUCCESS),
            Selector(_) | ReactiveSelector(_) => self.note_unreachable(children, Answers::FAILURE),
            Check(_) | Statement(_) | Tree { .. } | Succeed | Fail | Idle | Race(_) | If { .. } | Guard { .. } => {}
            Invert(_) | ForceSuccess(_) | ForceFailure(_) | Repeat { .. } | Retry { .. } | Scope { .. } | Named(..) => {
            }
            WaitUntil(_) | Pick(_) | Uninterruptible(_) | Machine(_) | Utility(_) | Planner(_) => {}
        }
    }
}

impl Emitter<'_> {
    pub(super) fn tick_kind(&mut self, node: &Node, layout: NodeLayout, lanes: Bit, exits: Exits) {
        use NodeKind::*;
        // The code of the other nodes only ever adds to their exits, so it needs its lanes in a set of their own.
        let keeps_lanes_in_place = matches!(node.kind, Check(_) | Action(..) | Statement(_) | Succeed | Fail)
            || matches!(node.kind, Sequence(_) | Selector(_) | ReactiveSequence(_) | ReactiveSelector(_))
            || matches!(node.kind, Tree { .. } | Named(..) | Invert(_) | Guard { .. });
        let lanes = if keeps_lanes_in_place { lanes } else { self.detach(lanes, exits) };
        match &node.kind {
            Check(expr) => {
                let holds = self.truth(expr, lanes);
                self.sort(lanes, holds, exits);
            }
            Action(action, args) => self.action(layout, *action, args, lanes, exits),
            Statement(statement) => {
                self.statements(std::slice::from_ref(statement), lanes);
                self.sort(lanes, true.into(), exits);
            }
            Succeed => self.sort(lanes, true.into(), exits),
            Fail => self.sort(lanes, false.into(), exits),
            Idle => {
                self.commit(lanes, layout.running);
                self.add(exits.running, lanes);
            }
            Wait(seconds) => self.wait(layout, seconds, lanes, exits),
            WaitUntil(when) => self.wait_until(layout, when, lanes, exits),
            Sequence(of) => self.resuming(of, false, lanes, exits),
            Selector(of) => self.resuming(of, true, lanes, exits),
            ReactiveSequence(of) => self.reactive(layout, of, false, lanes, exits),
            ReactiveSelector(of) => self.reactive(layout, of, true, lanes, exits),
            Parallel(of) => self.parallel(layout, of, lanes, exits),
            Race(of) => self.race(layout, of, lanes, exits),
            Quorum { need, of } => self.quorum(layout, need, of, lanes, exits),
            Random(choices) => self.random(choices, lanes, exits),
            If { when, then, otherwise } => self.branch(when, then, otherwise.as_deref(), lanes, exits),
            Tree { body: run, .. } | Named(_, run) | Uninterruptible(run) => self.tick(run, lanes, exits),
            Resume { outer, run } => self.resume(layout, outer, run, lanes, exits),
            Guard { when, run } => self.guard(when, run, lanes, exits),
            Invert(run) => self.tick(run, lanes, exits.inverted_if(true)),
            ForceSuccess(run) => self.tick(run, lanes, Exits { failure: exits.success, ..exits }),
            ForceFailure(run) => self.tick(run, lanes, Exits { success: exits.failure, ..exits }),
            Repeat { times, run } => self.repeat(layout, times.as_ref(), run, false, lanes, exits),
            Retry { times, run } => self.repeat(layout, times.as_ref(), run, true, lanes, exits),
            Timeout { seconds, run } => self.timeout(layout, seconds, run, lanes, exits),
            Cooldown { seconds, key, run } => self.cooldown(layout, seconds, key.as_ref(), run, lanes, exits),
            Once(run) => self.once(layout, run, lanes, exits),
            Scope { enter, exit, run } => self.scope(layout, [enter, exit], run, lanes, exits),
            Every { seconds, statements, run } => self.every(layout, seconds, statements, run, lanes, exits),
            Claim { token, key, rest, run } => {
                self.claim(layout, *token, [key.as_ref(), rest.as_ref()], run, lanes, exits)
            }
            Let { bind, run } => self.bind(layout, bind, run, lanes, exits),
            ForEach { each, copies, .. } => self.for_each(layout, each, copies, lanes, exits),
            Pick(pick) => self.pick(layout, pick, lanes, exits),
            Machine(machine) => self.machine(node, machine, lanes, exits),
            Utility(utility) => self.utility(node, utility, lanes, exits),
            Planner(planner) => self.planner(node, planner, lanes, exits),
        }
    }

    /// Aborts what is below a node, and then does what the node itself does in the lanes where it is `aborted`.
    pub(super) fn abort_kind(&mut self, node: &Node, aborted: Bit) {
        use NodeKind::*;
        let layout = self.layout.node(node);
        if let Some(utility) = node.utility() {
            self.abort_utility(utility);
        } else if let Resume { outer, run } = &node.kind {
            self.abort_resume(layout, outer, run, aborted);
        } else if !matches!(node.kind, Machine(_) | Planner(_)) {
            node.children().into_iter().rev().for_each(|child| self.abort(child));
        }
        if layout.running == Bit::NONE {
            return;
        }
        match &node.kind {
            Action(action, args) => {
                let site = self.action_site(layout, *action, args);
                self.op(Op::Abort { site, state: layout.running });
            }
            Scope { exit, .. } => self.if_any(aborted, |this| this.statements(exit, aborted)),
            Cooldown { seconds, key, .. } => self.arm(self.cooldown_timer(layout.part, key.as_ref()), aborted, seconds),
            Claim { token, rest, run, .. } => {
                self.abort_claim(layout, *token, rest.as_ref(), aborted);
                self.forget(run, aborted);
            }
            Machine(machine) => self.abort_machine(node, machine),
            Planner(planner) => self.abort_planner(node, planner),
            Check(_) | Statement(_) | Tree { .. } | Wait(_) | Succeed | Fail | Idle | Random(_) | If { .. } => {}
            Sequence(_) | Selector(_) | ReactiveSequence(_) | ReactiveSelector(_) | Parallel(_) | Race(_) => {}
            Quorum { .. } | Guard { .. } | Invert(_) | ForceSuccess(_) | ForceFailure(_) | Repeat { .. } => {}
            Retry { .. } | Timeout { .. } | Once(_) | Named(..) | Every { .. } => {}
            WaitUntil(_) | Let { .. } | ForEach { .. } | Pick(_) | Resume { .. } | Uninterruptible(_) | Utility(_) => {}
        }
    }
}
