//! BehaviorTree.CPP's controls, other than the reactive ones.

use super::{Node, Seat, Translator, model};
use crate::script::Type;
use crate::xml::Element;

impl<'a> Translator<'a> {
    pub(super) fn control(&mut self, element: &'a Element, seat: Seat) -> Option<Node> {
        let id = model::id(element);
        if seat.reactive && (id.starts_with("Async") || id == "SequenceWithMemory") {
            let how =
                "goes on to its next child in the same think, without letting the reactive node above check again";
            self.report.changed(element.place, format!("`{id}` {how}"));
        }
        Some(match id {
            "Sequence" | "AsyncSequence" => Node::group("Sequence", self.counting_skips(element, seat, true, false)),
            "Fallback" | "AsyncFallback" => Node::group("Selector", self.counting_skips(element, seat, false, false)),
            "ReactiveSequence" => self.reactive(element, seat, true),
            "ReactiveFallback" => self.reactive(element, seat, false),
            "WhileDoElse" => self.while_do_else(element, seat),
            "IfThenElse" => self.if_then_else(element, seat),
            "SequenceWithMemory" | "SequenceStar" => {
                let step = self.helper(element, "step", "int");
                self.resuming(element, seat, &step).standing_for(id)
            }
            "Parallel" => self.parallel(element, seat)?,
            "ParallelAll" => self.parallel_all(element, seat)?,
            "TryCatch" => self.try_catch(element, seat)?,
            _ => self.switch(element, seat)?,
        })
    }

    /// A sequence that starts at the child that `step` counts to, and sets it back when all have succeeded.
    pub(super) fn resuming(&mut self, element: &'a Element, seat: Seat, step: &str) -> Node {
        let all_may_skip = element.children.iter().all(|child| self.may_skip(child, 0));
        if all_may_skip && seat.skipped.constant() != Some(true) {
            self.report
                .changed(element.place, "when all its children are skipped, this succeeds instead of being skipped");
        }
        let mut children = self.children(element, seat.below(&Node::answer(true)));
        let last = children.pop().map(|last| last.then(format!("{step} = 0")));
        let steps = children.into_iter().enumerate().map(|(index, child)| {
            Node::choose(
                format!("{step} == {index}"),
                child.then(format!("{step} = {}", index + 1)),
                Node::answer(true),
            )
        });
        Node::steps(steps.chain(last))
    }

    fn if_then_else(&mut self, element: &'a Element, seat: Seat) -> Node {
        let seat = seat.below(seat.skipped);
        let test = self.without_skips(&element.children[0], seat, false);
        let then = self.node(&element.children[1], seat);
        let Some(otherwise) = element.children.get(2) else { return Node::group("Sequence", vec![test, then]) };
        let otherwise = self.node(otherwise, seat);
        if let Some(condition) = test.condition() {
            return Node::choose(condition, then, otherwise);
        }
        let held = self.helper(element, "held", "bool");
        Node::steps([recording(test, &held), Node::choose(held, then, otherwise)]).standing_for("IfThenElse")
    }

    /// A threshold, which counts back from the number of children if it is negative.
    fn threshold(&mut self, element: &Element, ports: &[&str], default: &str) -> Option<usize> {
        let port = ports.iter().find(|port| element.get(port).is_some()).unwrap_or(&ports[0]);
        let (written, children): (isize, _) =
            (self.constant_port(element, port, Type::Int, default)?, element.children.len());
        let count = if written < 0 { (children + 1).saturating_add_signed(written) } else { written.unsigned_abs() };
        if count > children {
            self.report.malformed(self.place, format!("`{port}` is {count}, but there are only {children} children"));
        }
        (count <= children).then_some(count)
    }

    fn parallel(&mut self, element: &'a Element, seat: Seat) -> Option<Node> {
        let need = self.threshold(element, &["success_count", "success_threshold", "threshold"], "-1")?;
        let early_version_3 = element.get("threshold").is_some();
        let fatal =
            self.threshold(element, &["failure_count", "failure_threshold"], if early_version_3 { "-1" } else { "1" })?;
        if need == 0 || fatal == 0 {
            self.report.untranslatable(element.place, "a `Parallel` with a threshold of 0 ends before it has begun");
            return None;
        }
        let seat = seat.below(seat.skipped);
        let all = element.children.len();
        let children: Vec<_> =
            element.children.iter().map(|child| self.without_skips(child, seat, need == all)).collect();
        Some(match () {
            () if need == all => Node::group("Parallel", children),
            () if fatal > all - need => Node::quorum(need, children),
            () if need == 1 && fatal == 1 => Node::group("Race", children),
            () => {
                // A child that has ended without deciding anything idles, so that it is not the one to end the race.
                let (successes, failures) =
                    (self.helper(element, "successes", "int"), self.helper(element, "failures", "int"));
                let counted = children.into_iter().map(|child| {
                    let short = Node::choose(format!("{successes} < {need}"), Node::idle(), Node::answer(true));
                    let counted = Node::statement(format!("{failures} += 1"));
                    let failed = Node::steps([counted, Node::check(format!("{failures} < {fatal}")), Node::idle()]);
                    Node::steps([child.then(format!("{successes} += 1")), short]).or(failed)
                });
                let race = Node::group("Race", counted.collect());
                Node::steps([Node::statement(format!("{successes} = 0")).then(format!("{failures} = 0")), race])
                    .standing_for(format!("Parallel, until {need} have succeeded or {fatal} have failed"))
            }
        })
    }

    fn parallel_all(&mut self, element: &'a Element, seat: Seat) -> Option<Node> {
        let fatal = self.threshold(element, &["max_failures"], "1")?;
        let failures = self.helper(element, "failures", "int");
        let children = element.children.iter().map(|child| {
            self.without_skips(child, seat.below(seat.skipped), true).or(Node::statement(format!("{failures} += 1")))
        });
        let all = Node::group("Parallel", children.collect());
        let steps = [Node::statement(format!("{failures} = 0")), all, Node::check(format!("{failures} < {fatal}"))];
        Some(Node::steps(steps).standing_for("ParallelAll"))
    }

    fn try_catch(&mut self, element: &'a Element, seat: Seat) -> Option<Node> {
        if self.constant_port(element, "catch_on_halt", Type::Bool, "false")? {
            self.report
                .untranslatable(self.place, "no node runs during an abort; use statements in a `Scope`'s `exit`");
        }
        let seat = seat.below(seat.skipped);
        let mut children: Vec<_> = element.children.iter().map(|child| self.without_skips(child, seat, true)).collect();
        let catch = children.pop()?.wrapped("ForceFailure");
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
