//! BehaviorTree.CPP's controls, other than the reactive and parallel ones.

use super::{Node, Seat, Translator, model};
use crate::script::Type;
use crate::xml::Element;

impl<'a> Translator<'a> {
    pub(super) fn control(&mut self, element: &'a Element, seat: Seat) -> Option<Node> {
        let id = model::id(element);
        Some(match id {
            "Sequence" | "AsyncSequence" => Node::group("Sequence", self.in_turn(element, seat, true)),
            "Fallback" | "AsyncFallback" => Node::group("Selector", self.in_turn(element, seat, false)),
            "ReactiveSequence" => self.reactive(element, seat, true),
            "ReactiveFallback" => self.reactive(element, seat, false),
            "WhileDoElse" => self.while_do_else(element, seat),
            "IfThenElse" => self.if_then_else(element, seat),
            "SequenceWithMemory" | "SequenceStar" => self.sequence_with_memory(element, seat).standing_for(id),
            "Parallel" => self.parallel(element, seat)?,
            "ParallelAll" => self.parallel_all(element, seat)?,
            "TryCatch" => self.try_catch(element, seat)?,
            _ => self.switch(element, seat)?,
        })
    }

    /// The children of a plain or async sequence or fallback.
    fn in_turn(&mut self, element: &'a Element, seat: Seat, moves_on: bool) -> Vec<Node> {
        let yields = model::id(element).starts_with("Async");
        self.counting_skips(element, seat, moves_on, |this, child, seat| {
            let (node, is_last) =
                (this.node(child, seat), element.children.last().is_some_and(|it| it.place == child.place));
            if yields && !is_last { this.yielding(element, node, moves_on, seat.recheck) } else { node }
        })
    }

    /// It keeps its place when a child fails. Version 4 also keeps it when it is halted, and version 3 does not.
    fn sequence_with_memory(&mut self, element: &'a Element, seat: Seat) -> Node {
        let step = self.helper(element, "step", "int");
        if model::id(element) != "SequenceStar"
            || self.is_version_4(element, "whether `SequenceStar` restarts after a halt")
        {
            return self.resuming(element, seat, &step, seat.recheck);
        }
        let failed_at = self.helper(element, "failed_at", "int");
        let start = Node::statement(format!("{step} = {failed_at}")).then(format!("{failed_at} = 0"));
        let remember = Node::statement(format!("{failed_at} = {step}")).wrapped("ForceFailure");
        Node::steps([start, self.resuming(element, seat, &step, "true").or(remember)])
    }

    /// A sequence that starts at the child that `step` counts to, and sets it back when all have succeeded. Between two
    /// children it yields unless `recheck` holds.
    pub(super) fn resuming(&mut self, element: &'a Element, seat: Seat, step: &str, recheck: &str) -> Node {
        self.refuse_if_skip_matters(element, seat, true);
        let mut children = self.children(element, seat.below(&Node::answer(true)));
        let last = children.pop().map(|last| last.then(format!("{step} = 0")));
        let steps = children.into_iter().enumerate().map(|(index, child)| {
            let child = self.yielding(element, child.then(format!("{step} = {}", index + 1)), true, recheck);
            Node::choose(format!("{step} == {index}"), child, Node::answer(true))
        });
        Node::steps(steps.chain(last))
    }

    fn if_then_else(&mut self, element: &'a Element, seat: Seat) -> Node {
        let seat = seat.below(seat.skipped);
        let test = self.never_skipped(&element.children[0], seat);
        let then = self.node(&element.children[1], seat);
        let Some(otherwise) = element.children.get(2) else { return Node::group("Sequence", vec![test, then]) };
        let otherwise = self.node(otherwise, seat);
        if let Some(condition) = test.condition() {
            return Node::choose(condition, then, otherwise);
        }
        let held = self.helper(element, "held", "bool");
        Node::steps([recording(test, &held), Node::choose(held, then, otherwise)]).standing_for("IfThenElse")
    }

    fn try_catch(&mut self, element: &'a Element, seat: Seat) -> Option<Node> {
        if self.constant_port(element, "catch_on_halt", Type::Bool, "false")? {
            self.report
                .untranslatable(self.place, "no node runs during an abort; use statements in a `Scope`'s `exit`");
        }
        let (catch, tried) = element.children.split_last()?;
        let children: Vec<_> = tried.iter().map(|child| self.node(child, seat.below(&Node::answer(true)))).collect();
        if tried.iter().all(|child| self.may_skip(child, 0)) && seat.skipped.constant() != Some(true) {
            let message = "all that this tries can be skipped, which etho cannot tell from a failure here";
            self.report.untranslatable(element.place, message);
        }
        let catch = self.node(catch, seat.below(&Node::answer(true))).wrapped("ForceFailure");
        Some(Node::steps(children).or(catch).standing_for("TryCatch"))
    }
}

/// Succeeds whichever way the node ends, with its answer in `flag`.
pub(super) fn recording(node: Node, flag: &str) -> Node {
    match node.condition() {
        Some(condition) => Node::statement(format!("{flag} = {condition}")),
        None => node.then(format!("{flag} = true")).or(Node::statement(format!("{flag} = false"))),
    }
}
