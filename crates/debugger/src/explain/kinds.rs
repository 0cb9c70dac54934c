//! For each kind of node: why it ticked a child or did not, and why it gave its answer.

use etho_compiler::ir::Node;
use etho_compiler::ir::NodeKind::*;
use etho_runtime::Status;

use super::{Context, MachineContext, PlannerContext, Reason, UtilityContext, few, words};

// Patterns for groups of kinds.
macro_rules! leaves(() => (Check(_) | Action(..) | Statement(_) | Wait(_) | WaitUntil(_) | Succeed | Fail | Idle));
macro_rules! in_turn(() => (Sequence(_) | Selector(_) | ReactiveSequence(_) | ReactiveSelector(_)));
macro_rules! side_by_side(() => (Parallel(_) | Race(_) | Quorum { .. }));
macro_rules! composites(() => (in_turn!() | side_by_side!() | Random(_) | If { .. } | ForEach { .. }));
// The decorators that can keep a tick from their child, and those that never do.
macro_rules! gates(() => (Guard { .. } | Timeout { .. } | Cooldown { .. } | Once(_) | Claim { .. }));
macro_rules! wrappers(() => (Tree { .. } | Uninterruptible(_) | Named(..) | Scope { .. } | Every { .. } | Invert(_) | ForceSuccess(_) | ForceFailure(_)));
macro_rules! decorators(() => (gates!() | wrappers!() | Repeat { .. } | Retry { .. } | Let { .. } | Resume { .. }));

impl<'a> Context<'a> {
    /// Why `parent` ticked `child`, where it had a choice.
    pub fn why_ticked(self, parent: &'a Node, child: &Node) -> Vec<Reason> {
        let position = parent.children().iter().position(|it| it.id == child.id).unwrap_or(0);
        let earlier = || parent.children().into_iter().take(position).rev().filter_map(|it| self.last_outcome(it));
        let name = self.name(parent);
        if let Some(locked) = self.locked(parent).filter(|_| self.trace.lock(child).is_some()) {
            return vec![locked];
        }
        Vec::from_iter(match &parent.kind {
            Sequence(_) | ReactiveSequence(_) if position > 0 => {
                let text = format!("the steps before it in {name} succeeded");
                return if position == 1 {
                    earlier().collect()
                } else {
                    vec![self.say_of(parent, text).because_of(earlier())]
                };
            }
            Selector(_) | ReactiveSelector(_) if position == 1 => {
                earlier().next().map(|it| Reason { text: format!("earlier in {name}, {}", it.text), ..it })
            }
            Selector(_) | ReactiveSelector(_) if position > 0 => {
                let reason =
                    self.say_of(parent, format!("every branch before it in {name} failed")).because_of(earlier());
                let summaries =
                    reason.reasons.iter().rev().map(|it| it.summary.clone()).filter(|summary| !summary.is_empty());
                let summary = if (1..=2).contains(&reason.reasons.len()) {
                    words::all_of(summaries)
                } else {
                    reason.text.clone()
                };
                Some(reason.summary(summary))
            }
            Guard { when, .. } => self.condition_of(parent, when),
            If { .. } => Some(self.branching(parent)),
            Random(_) => Some(self.draw(parent, None)),
            Claim { .. } => Some(self.token_held(parent)),
            Machine(machine) => {
                let machine = MachineContext { cx: self, node: parent, machine };
                machine.state_of_run(child).map(|state| machine.entry(state))
            }
            Resume { .. } => self.resumption(parent, child),
            Let { bind, .. } => Some(self.bindings(parent, bind)),
            ForEach { .. } => Some(
                self.say_of(
                    parent,
                    format!("{name} {} at element {} of its copy of the list", self.is(), position + 1),
                )
                .aside(),
            ),
            Utility(utility) | Pick(utility) => UtilityContext { cx: self, node: parent, utility }.choice(),
            Planner(planner) => Some(PlannerContext { cx: self, node: parent, planner }.step(position as u32)),
            leaves!() | in_turn!() | side_by_side!() | wrappers!() | Repeat { .. } | Retry { .. } => None,
            Timeout { .. } | Cooldown { .. } | Once(_) => None,
        })
    }

    /// Why `parent`, which was ticked, did not tick `child`.
    pub fn why_not_ticked(self, parent: &'a Node, child: &'a Node) -> Reason {
        let position = parent.children().iter().position(|it| it.id == child.id).unwrap_or(0);
        let (name, say) = (self.name(parent), |text: String| self.say_of(parent, text));
        let count = |expr| self.condition_of(parent, expr).filter(|it| !it.values.is_empty());
        let is_passed_by = self.ticked(parent).first().is_some_and(|it| it.id > child.id);
        if let Some(locked) = self.locked(parent).filter(|_| is_passed_by || parent.kind.facts().runs_alone) {
            return locked;
        }
        match &parent.kind {
            in_turn!() => self.passed_over(parent, child),
            side_by_side!() => self.skipped_in_parallel(parent, child),
            Random(_) => self.draw(parent, Some(position)),
            If { .. } => self.branching(parent),
            Guard { when, .. } => say(format!("the `when` of {name} {} not hold", self.tense("does", "did")))
                .because_of(self.condition_of(parent, when)),
            Repeat { times: Some(times), .. } | Retry { times: Some(times), .. } => {
                say(format!("{name} {} no rounds to make", self.has())).with(count(times))
            }
            Timeout { .. } => match self.deadline(parent) {
                Some(deadline) => say(format!("{name} ran out at {}", words::seconds(deadline))),
                None => say(format!("{name} ran out")),
            },
            Cooldown { key, .. } => self.cooling(parent, child, key.as_deref()),
            Once(_) => {
                say(format!("{name} has had its one turn, and repeats the answer")).with(self.last_outcome(child))
            }
            Claim { .. } => self.token_lacking(parent),
            Machine(machine) => {
                let machine = MachineContext { cx: self, node: parent, machine };
                machine
                    .state_of_run(child)
                    .map_or_else(|| machine.active_states(), |state| machine.why_run_not_ticked(state))
            }
            ForEach { .. } => match self.ticked(parent).last() {
                None => say(format!("{name} {} no element", self.tense("finds", "found"))),
                Some(_)
                    if self.status(parent) == Some(Status::Success)
                        && self.ticked(parent).iter().all(|it| it.id < child.id) =>
                {
                    say(format!("{name} {} no more elements", self.has()))
                }
                Some(_) => self.passed_over(parent, child),
            },
            Utility(utility) | Pick(utility) => {
                UtilityContext { cx: self, node: parent, utility }.why_not_chosen(position as u32)
            }
            Planner(planner) => PlannerContext { cx: self, node: parent, planner }.why_not_run(position as u32),
            leaves!() | wrappers!() | Repeat { .. } | Retry { .. } | Let { .. } | Resume { .. } => {
                say(format!("{name} did not get to it"))
            }
        }
    }

    /// Follows a failure down to where it arose.
    pub fn failure(self, node: &'a Node) -> Reason {
        let (name, ticked) = (self.name(node), self.ticked(node));
        let failed = || ticked.iter().filter(|child| self.status(child) == Some(Status::Failure));
        let say = |text: String| self.say_of(node, text);
        match (&node.kind, ticked.last()) {
            (Check(expr), _) => self.condition_of(node, expr).unwrap_or_else(|| say(format!("{name} failed"))),
            (Action(..), _) => say(format!("the game answered that {name} failed")),
            (Machine(machine), _) => MachineContext { cx: self, node, machine }.ending(),
            (Pick(_), Some(child)) => self.failure(child),
            (Utility(utility), _) | (Pick(utility), None) => {
                UtilityContext { cx: self, node, utility }.nothing_scores()
            }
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
            (Statement(_) | Wait(_) | WaitUntil(_) | Succeed | Fail | Idle | composites!() | decorators!(), _) => {
                match (failed().next_back(), node.children().first()) {
                    (Some(child), _) => self.failure(child),
                    (None, Some(child)) => self.why_not_ticked(node, child),
                    (None, None) => say(format!("{name} always fails")),
                }
            }
        }
    }

    /// Why a node succeeded or is running: the conditions that held, and what it waits for.
    pub fn why_not_failed(self, node: &'a Node) -> Vec<Reason> {
        let (name, ticked, status) = (self.name(node), self.ticked(node), self.status(node));
        let (say, is_running) = (|text: String| vec![self.say_of(node, text)], status == Some(Status::Running));
        let below = |child: &&'a Node| self.outcome(child);
        if let Some(locked) = self.locked(node).filter(|_| is_running && node.kind.facts().runs_alone) {
            return vec![locked];
        }
        match (&node.kind, ticked.last()) {
            (Check(expr) | WaitUntil(expr), _) => Vec::from_iter(self.condition_of(node, expr)),
            (Action(..), _) if !is_running => say(format!("the game answered that {name} succeeded")),
            (Wait(_), _) => match self.deadline(node) {
                Some(deadline) if is_running => say(format!("{name} {} {} left", self.has(), self.left(deadline))),
                _ => say(format!("the time of {name} {} up", self.is())),
            },
            (Machine(machine), _) if !is_running => vec![MachineContext { cx: self, node, machine }.ending()],
            (Machine(machine), _) => vec![MachineContext { cx: self, node, machine }.active_states()],
            (Utility(utility) | Pick(utility), _) => {
                Vec::from_iter(UtilityContext { cx: self, node, utility }.choice())
            }
            (Planner(planner), _) => PlannerContext { cx: self, node, planner }.why_not_failed(),
            (Guard { .. } | If { .. }, Some(child)) => [self.why_ticked(node, child), below(child)].concat(),
            (Repeat { .. } | Retry { .. }, Some(child)) if is_running && self.status(child) != status => {
                vec![self.say_of(node, format!("{name} begins another round at the next think")).with(below(child))]
            }
            (Sequence(_) | ReactiveSequence(_), Some(_)) => few(ticked.iter().flat_map(below)),
            (side_by_side!(), Some(_)) => {
                few(ticked.iter().filter(|child| self.status(child) == status).flat_map(below))
            }
            (Action(..) | Statement(_) | Succeed | Fail | Idle | composites!() | decorators!(), last) => match last {
                Some(child) => below(child),
                None => Vec::from_iter(node.children().first().map(|child| self.why_not_ticked(node, child))),
            },
        }
    }
}
