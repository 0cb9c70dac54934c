//! BehaviorTree.CPP's controls, other than the reactive and parallel ones.

use super::{Node, Parent, Translator, model};
use crate::script::Type;
use crate::xml::Element;

impl<'a> Translator<'a> {
    pub(super) fn control(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let id = model::id(element);
        Some(match id {
            "Sequence" | "AsyncSequence" => Node::group("Sequence", self.in_turn(element, parent, true)),
            "Fallback" | "AsyncFallback" => Node::group("Selector", self.in_turn(element, parent, false)),
            "ReactiveSequence" => self.reactive(element, parent, true),
            "ReactiveFallback" => self.reactive(element, parent, false),
            "WhileDoElse" => self.while_do_else(element, parent),
            "IfThenElse" => self.if_then_else(element, parent),
            "SequenceWithMemory" | "SequenceStar" => self.sequence_with_memory(element, parent).annotated(id),
            "Parallel" => self.parallel(element, parent)?,
            "ParallelAll" => self.parallel_all(element, parent)?,
            "TryCatch" => self.try_catch(element, parent)?,
            _ => self.switch(element, parent)?,
        })
    }

    /// The children of a plain or async sequence or fallback.
    fn in_turn(&mut self, element: &'a Element, parent: Parent, moves_on: bool) -> Vec<Node> {
        let yields = model::id(element).starts_with("Async");
        self.counting_skips(element, parent, moves_on, |this, child, parent| {
            let (node, is_last) =
                (this.node(child, parent), element.children.last().is_some_and(|it| it.place == child.place));
            if yields && !is_last { this.yielding(element, node, moves_on, parent.recheck) } else { node }
        })
    }

    /// It keeps its place when a child fails. Version 4 also keeps it when it is halted, and version 3 does not.
    fn sequence_with_memory(&mut self, element: &'a Element, parent: Parent) -> Node {
        let step = self.helper_var(element, "step", "int");
        if model::id(element) != "SequenceStar"
            || self.is_version_4(element, "whether `SequenceStar` restarts after a halt")
        {
            return self.resuming(element, parent, &step, parent.recheck);
        }
        let failed_at = self.helper_var(element, "failed_at", "int");
        let start = Node::statement(format!("{step} = {failed_at}")).then(format!("{failed_at} = 0"));
        let remember = Node::statement(format!("{failed_at} = {step}")).wrapped("ForceFailure");
        Node::steps([start, self.resuming(element, parent, &step, "true").or(remember)])
    }

    /// A sequence that starts at the child that `step` counts to, and sets it back when all have succeeded. Between two
    /// children it yields unless `recheck` holds.
    pub(super) fn resuming(&mut self, element: &'a Element, parent: Parent, step: &str, recheck: &str) -> Node {
        self.refuse_if_skip_matters(element, parent, true);
        let mut children = self.children(element, parent.for_child(&Node::answer(true)));
        let last = children.pop().map(|last| last.then(format!("{step} = 0")));
        let steps = children.into_iter().enumerate().map(|(index, child)| {
            let child = self.yielding(element, child.then(format!("{step} = {}", index + 1)), true, recheck);
            Node::choose(format!("{step} == {index}"), child, Node::answer(true))
        });
        Node::steps(steps.chain(last))
    }

    fn if_then_else(&mut self, element: &'a Element, parent: Parent) -> Node {
        let parent = parent.for_child(parent.skipped);
        let test = self.never_skipped(&element.children[0], parent);
        let then = self.node(&element.children[1], parent);
        let Some(otherwise) = element.children.get(2) else { return Node::group("Sequence", vec![test, then]) };
        let otherwise = self.node(otherwise, parent);
        if let Some(condition) = test.condition() {
            return Node::choose(condition, then, otherwise);
        }
        let held = self.helper_var(element, "held", "bool");
        Node::steps([recording(test, &held), Node::choose(held, then, otherwise)]).annotated("IfThenElse")
    }

    fn try_catch(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        if self.constant_port(element, "catch_on_halt", Type::Bool, "false")? {
            self.report
                .untranslatable(self.place, "no node runs during an abort; use statements in a `Scope`'s `exit`");
        }
        let (catch, tried) = element.children.split_last()?;
        let children: Vec<_> =
            tried.iter().map(|child| self.node(child, parent.for_child(&Node::answer(true)))).collect();
        if tried.iter().all(|child| self.may_skip(child, 0)) && parent.skipped.constant() != Some(true) {
            let message = "all that this tries can be skipped, which etho cannot tell from a failure here";
            self.report.untranslatable(element.place, message);
        }
        let catch = self.node(catch, parent.for_child(&Node::answer(true))).wrapped("ForceFailure");
        Some(Node::steps(children).or(catch).annotated("TryCatch"))
    }
}

/// Succeeds whichever way the node ends, with its answer in `flag`.
pub(super) fn recording(node: Node, flag: &str) -> Node {
    match node.condition() {
        Some(condition) => Node::statement(format!("{flag} = {condition}")),
        None => node.then(format!("{flag} = true")).or(Node::statement(format!("{flag} = false"))),
    }
}
