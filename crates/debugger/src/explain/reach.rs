//! Why a tick got to a node, or what kept it away.

use etho_compiler::ir::{Category, Choice, Expr, Node, NodeKind, Subject};
use etho_runtime::{Status, TraceKind};

use super::{Context, Reason, few, words};
use crate::Mark;

impl<'a> Context<'a> {
    pub fn about_node(self, node: &'a Node, mark: Option<Mark>) -> Vec<Reason> {
        match mark {
            _ if self.visit(node).is_none() => {
                let mut reasons = vec![self.why_not_reached(node)];
                reasons.extend(self.last_run(node, mark));
                reasons
            }
            Some(Mark::Aborted) => vec![self.why_aborted(node)],
            Some(Mark::Failed) => vec![self.failure(node)],
            _ => {
                let (own, above) = (self.why_not_failed(node), self.why_reached(node));
                // Of a leaf that does something, one wants to know why it was reached; of the rest, how it decided.
                let is_busy =
                    matches!(node.kind, NodeKind::Action(..) | NodeKind::Wait(_)) || mark == Some(Mark::Active);
                let mut reasons = if is_busy { [above, own] } else { [own, above] }.concat();
                if reasons.iter().all(|reason| reason.summary.is_empty()) {
                    let text = if node.id == 0 { "it is the root" } else { "nothing stands before it" };
                    reasons.insert(0, self.say_of(node, text));
                }
                reasons.extend(self.age(node));
                reasons
            }
        }
    }

    fn age(self, node: &Node) -> Option<Reason> {
        Some(match self.start_of(node) {
            Some((start, _)) if !start.is_past => return None,
            Some((start, node)) => start.say_of(node, format!("it started {}", start.when())).aside(),
            None => self.say_of(node, format!("it started {}", self.long_ago())).aside(),
        })
    }

    fn last_run(self, node: &Node, mark: Option<Mark>) -> Option<Reason> {
        let (last, node) = self.last_tick(node).filter(|_| mark.is_none())?;
        Some(last.say_of(node, format!("it was last reached {}", last.when())).aside())
    }

    /// What let the tick through at each node above this one, the innermost first.
    pub fn why_reached(self, node: &Node) -> Vec<Reason> {
        self.path(node.id).windows(2).rev().flat_map(|pair| self.why_ticked(pair[0], pair[1])).collect()
    }

    /// What kept the tick from a node: the innermost ancestor that it did reach.
    pub fn why_not_reached(self, node: &Node) -> Reason {
        let path = self.path(node.id);
        let Some(last) = path.iter().rposition(|node| self.visit(node).is_some()).filter(|&last| last + 1 < path.len())
        else {
            return self.say_of(node, format!("{} was not reached", self.name(node)));
        };
        let cause = self.why_not_ticked(path[last], path[last + 1]);
        let is_named = |node: &&&Node| matches!(node.kind, NodeKind::Named(..) | NodeKind::Tree { .. });
        match path[last + 1..path.len() - 1].iter().find(is_named) {
            Some(outer) => {
                self.say_of(outer, format!("it is in {}, which was not reached", self.name(outer))).because(cause)
            }
            None => cause,
        }
    }

    /// In a sequence or a selector.
    pub fn passed_over(self, parent: &'a Node, child: &Node) -> Reason {
        let (name, is) = (self.name(parent), self.is());
        let is_selector = matches!(parent.kind, NodeKind::Selector(_) | NodeKind::ReactiveSelector(_));
        let Some(&stop) = self.ticked(parent).last() else {
            return self.say_of(parent, format!("{name} did not get to it"));
        };
        let lead = self.lead(stop);
        if stop.id > child.id {
            let text = format!("{name} {is} past it, at {lead}");
            let hint =
                "a `Selector` does not look at earlier branches while a later one runs, as a `ReactiveSelector` does";
            let hint = is_selector.then(|| self.say_of(parent, hint));
            return self.say_of(parent, text).with(self.last_outcome(child)).with(hint);
        }
        let (text, summary) = match (self.status(stop), is_selector) {
            (Some(Status::Failure), _) => {
                return self.say_of(stop, format!("an earlier step of {name} failed")).because(self.failure(stop));
            }
            (Some(Status::Success), _) => {
                (format!("{lead} comes earlier in {name}, and succeeded"), format!("{lead} came first"))
            }
            (_, true) => {
                (format!("{lead} comes earlier in {name}, and {is} running"), format!("{lead} {} priority", self.has()))
            }
            (_, false) => (
                format!("{name} {is} still at an earlier step, {lead}"),
                format!("{lead} comes first and {is} not over"),
            ),
        };
        let causes = self.why_not_failed(stop);
        let cause = causes.iter().find(|it| is_selector && !it.summary.is_empty());
        let summary = cause.map_or_else(|| summary.clone(), |cause| format!("{summary}, as {}", cause.summary));
        self.say_of(stop, text).summary(summary).with(causes)
    }

    /// Among children that run side by side.
    pub fn skipped_in_parallel(self, parent: &'a Node, child: &Node) -> Reason {
        let name = self.name(parent);
        let is_fresh = self.visit(parent).is_some_and(|visit| visit.is_fresh);
        let has_ended = !is_fresh && !self.trace.was_active(Subject::Node(child.id));
        match (self.ticked(parent).last(), parent.kind.facts().operand) {
            _ if has_ended => {
                let text = format!("{} has ended, and {name} ticks only its unfinished children", self.name(child));
                self.say_of(parent, text).with(self.last_outcome(child))
            }
            (Some(stop), _) => {
                self.say_of(parent, format!("{name} was decided before its turn")).because_of(self.last_outcome(stop))
            }
            (None, Some(need)) => self
                .say_of(parent, format!("the `need` of {name} decided it at once"))
                .with(self.condition_of(parent, need)),
            (None, None) => self.say_of(parent, format!("{name} did not get to it")),
        }
    }

    pub fn branching(self, node: &Node) -> Reason {
        let Some((start, node)) = self.start_of(node) else {
            return self
                .say_of(node, format!("{} chose its branch when it started, {}", self.name(node), self.long_ago()));
        };
        let NodeKind::If { when, .. } = &node.kind else { return start.say_of(node, "it chose") };
        let branch = if start.seen(node, when).is_some_and(|it| it.value.is_true()) { "`then`" } else { "`else`" };
        let once = if start.is_past { format!(" when it started, {}", start.when()) } else { String::new() };
        let text = format!("{} chose {branch}{once}", start.name(node));
        let reason = start.say_of(node, &text).because_of(start.condition_of(node, when));
        if start.is_past { reason.summary_after(&text) } else { reason }
    }

    /// For a node that would decide at every think: that an `Uninterruptible` kept it from doing so in this one.
    pub fn locked(self, node: &'a Node) -> Option<Reason> {
        use NodeKind::*;
        let decides =
            matches!(node.kind, ReactiveSequence(_) | ReactiveSelector(_) | Guard { .. } | Utility(_) | Planner(_));
        let lock = decides.then(|| self.trace.lock(node)).flatten()?;
        let (name, decided) = (self.name(node), self.tense("decides", "decided"));
        Some(self.say_of(lock, format!("{name} {decided} nothing anew while {} runs", self.name(lock))))
    }

    /// What a `Resume` did with its child's place, if it started in this think and had one.
    pub fn resumption(self, node: &Node, child: &Node) -> Option<Reason> {
        let mut below = self.trace.stretch(child.id).map(|at| self.trace.steps[at].kind);
        let text = if self.trace.last(node.id, TraceKind::Forgot).is_some() {
            "starts again, as a name that is bound around it has another value"
        } else if !self.trace.was_active(Subject::Node(node.id)) && below.any(|kind| kind == TraceKind::Resumed) {
            "goes on where it was aborted"
        } else {
            return None;
        };
        Some(self.say_of(node, format!("{} {text}", self.name(node))))
    }

    /// The values that a `Let` took as it started.
    pub fn bindings(self, node: &Node, bind: &[(u32, Expr)]) -> Reason {
        let start = self.start_of(node).map(|(start, _)| start);
        let Some(start) = start.filter(|start| std::ptr::eq(start.behavior, self.behavior)) else {
            return self.say_of(node, format!("{} took its values when it started", self.name(node))).aside();
        };
        let names = words::all_of(bind.iter().map(|(local, value)| {
            let seen = start.seen(node, value).map(|seen| format!(" to {}", words::datum(&seen.value)));
            format!("`{}`{}", self.behavior.locals[*local as usize].name, seen.unwrap_or_default())
        }));
        start.say_of(node, format!("{}, {} bound {names}", start.when(), start.name(node))).aside()
    }

    /// The draw of a `Random`: why it went as it did, or not to the child at `loser`.
    pub fn draw(self, node: &Node, loser: Option<usize>) -> Reason {
        let own = node;
        let Some((start, node)) = self.start_of(own) else {
            return self.say_of(node, format!("{} made its draw {}", self.name(node), self.long_ago()));
        };
        // A reload may have moved that child, or added it.
        let loser = loser.and_then(|position| {
            let mut earlier = self.history_of(Subject::Node(own.children().get(position)?.id));
            let (_, then) = earlier.find(|(cx, _)| cx.think.number == start.think.number)?;
            node.children().iter().position(|child| child.id == then.node())
        });
        let choices: &[Choice] = if let NodeKind::Random(choices) = &node.kind { choices } else { &[] };
        let weight = |position: usize| start.seen(node, &choices[position].weight).map_or(0.0, |it| it.number());
        let rest = |position: usize| {
            start.trace.during(node.id).find_map(|(_, kind)| match kind {
                TraceKind::Resting { child, draws: draws @ 1.. } if child as usize == position => Some(draws),
                _ => None,
            })
        };
        let (name, when) = (start.name(node), start.when());
        let Some(drawn) = choices.iter().position(|choice| start.visit(&choice.run).is_some()) else {
            let weights = choices.iter().filter_map(|choice| start.condition_of(node, &choice.weight));
            return start
                .say_of(node, format!("no child of {name} {} a positive weight", start.has()))
                .with(few(weights));
        };
        let own = loser.unwrap_or(drawn);
        let takes_part = |&it: &usize| weight(it) > 0.0 && rest(it).is_some() == rest(drawn).is_some();
        let total: f32 = (0..choices.len()).filter(takes_part).map(weight).sum();
        let odds = match rest(own) {
            _ if takes_part(&own) => {
                format!("had odds of {} in {}", words::number(weight(own)), words::number(total))
            }
            Some(draws) if weight(own) > 0.0 => format!("had {draws} more to sit out, by its `rest`"),
            _ => format!("had a `weight` of {}", words::number(weight(own))),
        };
        let winner = start.name(&choices[drawn].run);
        let whose = loser.map_or("which".into(), |loser| format!("and {}", start.name(&choices[loser].run)));
        let weighing = start.condition_of(node, &choices[own].weight).filter(|it| !it.values.is_empty());
        start.say_of(node, format!("{when}, {name} drew {winner}, {whose} {odds}")).with(weighing)
    }

    pub fn cooling(self, node: &Node, child: &Node, key: Option<&str>) -> Reason {
        let left = self.deadline(node).map_or("time".into(), |deadline| self.left(deadline));
        let reason = self.say_of(
            node,
            if matches!(child.kind.facts().category, Category::Action | Category::Name) {
                format!("{} {} cooling down, with {left} left", self.name(child), self.is())
            } else {
                format!("{} {} {left} left", self.name(node), self.has())
            },
        );
        if let Some(key) = key {
            return reason.with([self.say_of(node, format!("all cooldowns with the key `{key}` share that deadline"))]);
        }
        let used = self.history_of(Subject::Node(child.id)).skip(1).find(|&(cx, it)| cx.think.mark(it).is_some());
        reason.with(
            used.map(|(cx, it)| cx.say(it, format!("{} was last used {}", cx.name(cx.node(it.node())), cx.when()))),
        )
    }
}
