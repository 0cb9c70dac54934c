//! Nodes that run a child more than once.
//!
//! etho's `Repeat` and `Retry` begin each round at the next think. The original begins it in the tick in which the last
//! one ended, so where their number is known the rounds are written out.

use super::{Node, Parent, Translator, model};
use crate::Value;
use crate::names::amount;
use crate::script::{Code, Strength, Type};
use crate::xml::Element;

/// Nodes that the rounds of one loop may take when they are written out.
const MOST_UNROLLED: usize = 5000;
/// Retries of a `RecoveryNode` that are written out. Each is two levels deeper than the last.
const MOST_RECOVERIES: usize = 24;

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
        let times = match &count.literal {
            Some(_) if count.text == "-1" => None,
            Some(_) => Some(amount(&count.text)),
            None => Some(Value::text(format!("{0} == -1 ? {1} : {0}", count.text, i32::MAX))),
        };
        let moves_on = kind == "Repeat";
        Some(self.passing_on_skips(element, parent, (!moves_on, !moves_on), |this, child| {
            let rounds = count.text.parse::<usize>().ok();
            // Version 4 also waits for the next tick after a round that ended in the tick in which it began.
            let pauses = rounds.is_some_and(|rounds| rounds < 2) || this.is_version_4(element, "how loops are timed");
            match rounds {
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
                _ => this.warn_of_late_rounds(element),
            }
            child.inside(kind, times.map(|times| ("times", times)))
        }))
    }

    fn warn_of_late_rounds(&mut self, element: &Element) {
        let how = "this has too many rounds to write out, or no fixed number, so each begins at the next think after \
                   the last has ended, and not in the same one";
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
            this.warn_of_late_rounds(element);
            let left = this.helper_var(element, "retries_left", "int");
            let recovered = Node::steps([Node::check(format!("{left} > 0")), recover]).then(format!("{left} -= 1"));
            let gave_up = recovered.wrapped("Invert").then(format!("{left} = -1"));
            Node::steps([
                Node::statement(format!("{left} = max({}, 0)", retries.text)),
                work.or(gave_up).inside("Retry", []),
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
