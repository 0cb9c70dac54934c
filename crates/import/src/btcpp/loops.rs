//! Nodes that run a child more than once.
//!
//! etho's `Repeat` and `Retry` begin each round at the next think. The original begins it in the tick in which the last
//! one ended, so the rounds are written out: all of them where their number is known, and otherwise as many as most
//! loops take, inside a `Repeat` or `Retry`.

use super::{Node, Parent, Translator, model};
use crate::Value;
use crate::names::amount;
use crate::script::{Code, Strength, Type};
use crate::xml::Element;

/// Nodes that the rounds of one loop may take when they are written out.
const MOST_UNROLLED: usize = 5000;
/// Retries of a `RecoveryNode` that are written out. Each is two levels deeper than the last.
const MOST_RECOVERIES: usize = 24;
/// Rounds that are written out where an entry gives their number.
const ROUNDS_AT_ONCE: usize = 16;

impl<'a> Translator<'a> {
    /// `kind` is `Repeat` or `Retry`.
    pub(super) fn looping(
        &mut self,
        element: &'a Element,
        parent: Parent,
        kind: &'static str,
        port: &str,
    ) -> Option<Node> {
        let count = self.port(element, port, Type::Int, None)?;
        let times = (count.text != "-1").then(|| amount(&count.text));
        let moves_on = kind == "Repeat";
        Some(self.passing_on_skips(element, parent, (!moves_on, !moves_on), |this, child| {
            let rounds = count.text.parse::<usize>().ok();
            // Version 4 also waits for the next tick after a round that ended in the tick in which it began.
            let pauses = rounds.is_some_and(|rounds| rounds < 2) || this.is_version_4(element, "how loops are timed");
            match rounds {
                None if count.literal.is_none() => {
                    // A retry is a repeat with success and failure swapped.
                    let swapped = |node: Node| if moves_on { node } else { node.wrapped("Invert") };
                    return swapped(this.counted_by_entry(element, &count.text, swapped(child), pauses));
                }
                Some(0 | 1) => {}
                _ if pauses && !child.runs => {}
                Some(rounds) if rounds.saturating_mul(child.size + 8) <= MOST_UNROLLED => {
                    let last = this.as_tree(element, "round", child);
                    let earlier =
                        if pauses { this.yielding(element, last.clone(), moves_on, "false") } else { last.clone() };
                    let earlier = this.as_tree(element, "early_round", earlier);
                    let all = std::iter::repeat_n(earlier, rounds - 1).chain([last]).collect();
                    let group = Node::group(if moves_on { "Sequence" } else { "Selector" }, all);
                    return group.annotated(format!("{}, {rounds} times", model::id(element)));
                }
                _ => this.warn_of_late_rounds(element, 1),
            }
            child.inside(kind, times.map(|times| ("times", times)))
        }))
    }

    /// Repeats the child until it has succeeded `count` times, or for ever at -1. As in the original, `count` is read
    /// again at each tick. With `pauses`, a round that ends in the think in which it began is the last of that think.
    fn counted_by_entry(&mut self, element: &Element, count: &str, child: Node, pauses: bool) -> Node {
        let [done, limit] = ["rounds", "limit"].map(|role| self.helper_var(element, role, "int"));
        let goes_on = format!("{done} < {limit} || {limit} == -1");
        let is_always_paused = pauses && !child.runs;
        let round = Node::steps([child.then(format!("{done} += 1")), Node::check(&goes_on)]);
        let mut rounds = self.as_tree(element, "round", round);
        if !is_always_paused {
            let earlier = if pauses { self.yielding(element, rounds.clone(), true, "false") } else { rounds.clone() };
            let earlier = self.as_tree(element, "early_round", earlier);
            let at_once = self.rounds_at_once(element, &earlier);
            rounds = Node::steps(std::iter::repeat_n(earlier, at_once - 1).chain([rounds]));
        }
        let all = rounds.endlessly().guard(&goes_on).or(Node::check(format!("!({goes_on})")));
        let read = [("seconds", Value::bare(0)), ("do", Value::list([Value::text(format!("{limit} = {count}"))]))];
        Node::steps([Node::statement(format!("{done} = 0")), all.inside("Every", read)]).annotated(model::id(element))
    }

    /// How many copies of a round to write out, for a loop that may take more.
    fn rounds_at_once(&mut self, element: &Element, round: &Node) -> usize {
        let rounds = (MOST_UNROLLED / round.size).clamp(1, ROUNDS_AT_ONCE);
        self.warn_of_late_rounds(element, rounds);
        rounds
    }

    fn warn_of_late_rounds(&mut self, element: &Element, written_out: usize) {
        let after = if written_out == 1 { "each round".to_owned() } else { format!("every {written_out} rounds") };
        let how = format!(
            "this has too many rounds to write out, or no fixed number, so after {after} it goes on at the next think"
        );
        self.report.changed(element.place, how);
    }

    /// The child, after which the parent answers Running for one think if the child gave `moves_on` in the think in
    /// which it started. That is how the original lets the reactive nodes above look again, so it is left out while
    /// `recheck` says that they would come back.
    pub(super) fn yielding(&mut self, element: &Element, child: Node, moves_on: bool, recheck: &str) -> Node {
        if recheck == "true" {
            return child;
        }
        let mut pauses = if recheck == "false" { Vec::new() } else { vec![format!("!({recheck})")] };
        let mut child = child;
        if child.runs {
            let thinks = self.helper_var(element, "thinks", "int");
            let count = [("seconds", Value::bare(0)), ("do", Value::list([Value::text(format!("{thinks} += 1"))]))];
            child = Node::steps([Node::statement(format!("{thinks} = 0")), child.inside("Every", count)]);
            pauses.insert(0, format!("{thinks} == 1"));
        }
        let mut pause = Node::answer(true).inside("Repeat", [("times", Value::bare(2))]);
        if !pauses.is_empty() {
            pause = Node::choose(pauses.join(" && "), pause, Node::answer(true));
        }
        if moves_on { Node::steps([child, pause]) } else { child.or(pause.wrapped("ForceFailure")) }
    }

    /// Nav2's `RecoveryNode`. A recovery that is skipped has failed.
    pub(super) fn recovery(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let retries = self.port(element, "number_of_retries", Type::Int, Some("1"))?;
        Some(self.passing_on_skips(element, parent, (true, true), |this, work| {
            let recover = this.node(&element.children[1], parent.for_child(&Node::answer(false)));
            if let Ok(retries @ 0..=MOST_RECOVERIES) = retries.text.parse::<usize>()
                && retries * (work.size + recover.size) <= MOST_UNROLLED
            {
                let work = this.as_tree(element, "attempt", work);
                let recover = if retries > 1 { this.as_tree(element, "recovery", recover) } else { recover };
                let attempt = |later: Node, _| work.clone().or(Node::steps([recover.clone(), later]));
                return (0..retries).fold(work.clone(), attempt);
            }
            let left = this.helper_var(element, "retries_left", "int");
            let recovered = Node::steps([Node::check(format!("{left} > 0")), recover]).then(format!("{left} -= 1"));
            let gave_up = recovered.wrapped("Invert").then(format!("{left} = -1"));
            let attempt = this.as_tree(element, "attempt", work.or(gave_up));
            let attempts = vec![attempt.clone(); this.rounds_at_once(element, &attempt)];
            Node::steps([
                Node::statement(format!("{left} = max({}, 0)", retries.text)),
                Node::group("Selector", attempts).inside("Retry", []),
                Node::check(format!("{left} >= 0")),
            ])
        }))
    }

    /// Only a queue that is written out can be gone through, since a behavior cannot change a list. As in the original,
    /// it is found to be empty in the tick after the last round.
    pub(super) fn queue_loop(&mut self, element: &'a Element, parent: Parent, ty: Type) -> Option<Node> {
        let queue = element.require("queue", &mut self.report)?;
        self.place = queue.place;
        if model::pointer("queue", &queue.value).is_some() {
            return self
                .or_report(Err("a behavior cannot take from a queue on the blackboard; index a list input".into()));
        }
        let items = queue.value.split(';').filter(|item| !item.is_empty()).map(|item| Code::attribute(item).to(ty));
        let items: Vec<Code> = self.or_report(items.collect())?;
        let (value, index) = (self.named_entry(element, "value")?, self.helper_var(element, "index", "int"));
        value.used_as(Strength::Declared, ty, self.types);
        let item = items.iter().enumerate().rev().fold(None, |later: Option<Code>, (position, item)| {
            let test = Code::equals(&Code::atom(&index, Type::Int), &Code::number(position as f64, true));
            Some(later.map_or(item.clone(), |later| Code::select(&test, item, &later)))
        });
        let take = self.set(&value, &item.unwrap_or(Code::atom(ty.zero(), ty)), None);
        let take = Node::steps(self.or_report(take)?.into_iter().map(Node::statement));
        let child = self.node(&element.children[0], parent.for_child(&Node::answer(true)));
        let round = Node::steps([take.then(format!("{index} += 1")), child]);
        let end = self.status(element, "if_empty", "SUCCESS", parent)?.unwrap_or(Node::idle());
        let rounds = Node::choose(format!("{index} < {}", items.len()), round, Node::answer(true));
        let rounds = rounds.inside("Repeat", [("times", Value::bare(items.len() + 1))]);
        Some(Node::steps([Node::statement(format!("{index} = 0")), rounds, end]).annotated(model::id(element)))
    }
}
