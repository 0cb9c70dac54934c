//! Why a node that was ticked gave the answer that it gave.

use etho_compiler::ir::{Node, NodeKind, Subject};
use etho_runtime::{Status, TraceKind};

use super::{Context, MachineContext, PlannerContext, Reason, UtilityContext, few, words};
use crate::Mark;

impl<'a> Context<'a> {
    /// Follows a failure down to where it arose.
    pub fn failure(self, node: &'a Node) -> Reason {
        use NodeKind::*;
        let (name, ticked) = (self.name(node), self.ticked(node));
        let failed = || ticked.iter().filter(|child| self.status(child) == Some(Status::Failure));
        let say = |text: String| self.say_of(node, text);
        match (&node.kind, ticked.last()) {
            (Check(expr), _) => self.condition_of(node, expr).unwrap_or_else(|| say(format!("{name} failed"))),
            (Action(..), _) => say(format!("the game answered that {name} failed")),
            (Machine(machine), _) => MachineContext { cx: self, node, machine }.ending(),
            (Utility(utility), _) => UtilityContext { cx: self, node, utility }.nothing_scores(),
            (Planner(planner), _) => PlannerContext { cx: self, node, planner }.no_goal(),
            (Selector(_) | ReactiveSelector(_), Some(_)) if node.children().len() > 1 => {
                let branches = node.children().into_iter().filter_map(|child| self.last_outcome(child));
                let reason = say(format!("every branch of {name} failed")).with(few(branches));
                let summaries =
                    reason.reasons.iter().map(|it| it.summary.clone()).filter(|summary| !summary.is_empty());
                let summary = if reason.reasons.len() <= 2 { words::all_of(summaries) } else { reason.text.clone() };
                reason.summary(summary)
            }
            (Quorum { .. }, Some(_)) => {
                say(format!("too many children of {name} failed")).because_of(failed().map(|child| self.failure(child)))
            }
            (Invert(_) | ForceFailure(_), Some(child)) if self.status(child) == Some(Status::Success) => {
                say(format!("{name} turned the success of {} into failure", self.lead(child)))
                    .because_of(self.why_not_failed(child))
            }
            (Retry { .. }, Some(child)) => {
                say(format!("the last attempt of {name} failed")).because(self.failure(child))
            }
            _ => match (failed().next_back(), node.children().first()) {
                (Some(child), _) => self.failure(child),
                (None, Some(child)) => self.why_not_ticked(node, child),
                (None, None) => say(format!("{name} always fails")),
            },
        }
    }

    /// Why a node succeeded or is running: the conditions that held, and what it waits for.
    pub fn why_not_failed(self, node: &'a Node) -> Vec<Reason> {
        use NodeKind::*;
        let (name, ticked, status) = (self.name(node), self.ticked(node), self.status(node));
        let (say, is_running) = (|text: String| vec![self.say_of(node, text)], status == Some(Status::Running));
        let below = |child: &&'a Node| self.outcome(child);
        match (&node.kind, ticked.last()) {
            (Check(expr), _) => Vec::from_iter(self.condition_of(node, expr)),
            (Action(..), _) if !is_running => say(format!("the game answered that {name} succeeded")),
            (Wait(_), _) => match self.deadline(node) {
                Some(deadline) if is_running => say(format!("{name} {} {} left", self.has(), self.left(deadline))),
                _ => say(format!("the time of {name} {} up", self.is())),
            },
            (Machine(machine), _) if !is_running => vec![MachineContext { cx: self, node, machine }.ending()],
            (Machine(machine), _) => vec![MachineContext { cx: self, node, machine }.active_states()],
            (Utility(utility), _) => Vec::from_iter(UtilityContext { cx: self, node, utility }.choice()),
            (Planner(planner), _) => PlannerContext { cx: self, node, planner }.why_not_failed(),
            (Guard { .. } | If { .. }, Some(child)) => [self.why_ticked(node, child), below(child)].concat(),
            (Repeat { .. } | Retry { .. }, Some(child)) if is_running && self.status(child) != status => {
                vec![self.say_of(node, format!("{name} begins another round at the next think")).with(below(child))]
            }
            (Sequence(_) | ReactiveSequence(_), Some(_)) => few(ticked.iter().flat_map(below)),
            (Parallel(_) | Race(_) | Quorum { .. }, Some(_)) => {
                few(ticked.iter().filter(|child| self.status(child) == status).flat_map(below))
            }
            (_, Some(child)) => below(child),
            (_, None) => Vec::from_iter(node.children().first().map(|child| self.why_not_ticked(node, child))),
        }
    }

    pub fn outcome(self, node: &'a Node) -> Vec<Reason> {
        if self.status(node) == Some(Status::Failure) { vec![self.failure(node)] } else { self.why_not_failed(node) }
    }

    /// How a node fared in this think, or else in the last that ticked it.
    pub fn last_outcome(self, node: &Node) -> Option<Reason> {
        let cx = if self.visit(node).is_some() { self } else { self.last_tick(node)? };
        let node = cx.node(node.id);
        let when = if cx.is_past { format!(" {}", cx.when()) } else { String::new() };
        Some(match (cx.status(node)?, &node.kind) {
            (_, NodeKind::Check(expr)) if !cx.is_past => cx.condition_of(node, expr)?,
            (Status::Failure, NodeKind::Action(..)) if !cx.is_past => cx.failure(node),
            (Status::Failure, _) => {
                cx.say_of(node, format!("{} failed{when}", cx.name(node))).because(cx.failure(node))
            }
            (Status::Success, NodeKind::Action(..) | NodeKind::Wait(_)) => {
                cx.say_of(node, format!("{} succeeded{when}", cx.name(node)))
            }
            (Status::Success, NodeKind::Statement(_)) => {
                cx.say_of(node, format!("{} was done{when}", cx.name(node))).aside()
            }
            (Status::Success, _) => {
                cx.say_of(node, format!("{} succeeded{when}", cx.name(node))).because_of(cx.why_not_failed(node))
            }
            (Status::Running, _) => cx.say_of(node, format!("{} {} running{when}", cx.lead(node), cx.is())),
        })
    }

    /// What to call a branch: by the innermost node that decided its answer.
    pub fn lead(self, mut node: &'a Node) -> String {
        while let Some(child) = self.ticked(node).into_iter().rfind(|child| self.status(child) == self.status(node)) {
            node = child;
        }
        self.name(node)
    }

    /// Why a node that was running when its tick ended was aborted in the same think.
    pub fn why_aborted(self, node: &Node) -> Reason {
        let path = self.path(node.id);
        let mark = |node: &Node| self.think.mark(Subject::Node(node.id));
        let outer = path.iter().copied().rfind(|outer| mark(outer) != Some(Mark::Aborted)).unwrap_or(path[0]);
        let text = match self.status(outer) {
            Some(Status::Running) => format!("{} had no more use for it", self.name(outer)),
            _ => format!("{} ended, and stopped what still ran in it", self.name(outer)),
        };
        self.say_of(outer, text)
            .because_of(self.outcome(outer))
            .summary_after(&format!("{} was done with it", self.name(outer)))
    }

    /// Whether a node was aborted after its tick.
    pub fn is_aborted_after_tick(self, node: &Node) -> bool {
        self.visit(node)
            .zip(self.trace.last(node.id, TraceKind::Aborted))
            .is_some_and(|(visit, at)| at > visit.steps.end)
    }
}
