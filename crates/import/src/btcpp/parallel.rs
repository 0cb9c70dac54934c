//! `Parallel` and `ParallelAll`.

use super::{Node, Parent, Translator, model};
use crate::script::Type;
use crate::xml::Element;

/// The vars that count how the children have ended. Skips are counted anew on every tick.
struct Counts {
    successes: String,
    failures: String,
    skips: String,
}

impl<'a> Translator<'a> {
    pub(super) fn parallel(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let (need, counts_back) =
            self.threshold(element, &["success_count", "success_threshold", "threshold"], "-1")?;
        let early_version_3 = element.get("threshold").is_some();
        let (fatal, _) =
            self.threshold(element, &["failure_count", "failure_threshold"], if early_version_3 { "-1" } else { "1" })?;
        if need == 0 || fatal == 0 {
            self.report.untranslatable(element.place, "a `Parallel` with a threshold of 0 ends before it has begun");
            return None;
        }
        let all = element.children.len();
        let fatal = fatal.min(all - need + 1);
        let skips = element.children.iter().any(|child| self.may_skip(child, 0));
        if !skips && (fatal > all - need || need == 1 && fatal == 1) {
            let children = self.children(element, parent.for_child(parent.skipped));
            return Some(match () {
                () if need == all => Node::group("Parallel", children),
                () if fatal > all - need => Node::quorum(need, children),
                () => Node::group("Race", children),
            });
        }
        let node = self.counting(element, parent, |Counts { successes, failures, skips }| {
            // A skip is as good as a success only if the threshold counts back from the number of children.
            let succeeded =
                format!("{successes}{} >= {need}", if counts_back { format!(" + {skips}") } else { String::new() });
            let skipped = if counts_back { "false".to_owned() } else { format!("{skips} == {all}") };
            (format!("{succeeded} || {failures} >= {fatal}"), skipped, succeeded)
        });
        Some(node.annotated(format!("Parallel, until {need} have succeeded or {fatal} have failed")))
    }

    pub(super) fn parallel_all(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let ((fatal, _), all) = (self.threshold(element, &["max_failures"], "1")?, element.children.len());
        if element.children.iter().any(|child| self.may_skip(child, 0)) {
            let node = self.counting(element, parent, |Counts { successes, failures, skips }| {
                let ended = format!("{successes} + {failures} + {skips} == {all}");
                (ended, format!("{skips} == {all}"), format!("{failures} < {fatal}"))
            });
            return Some(node.annotated(model::id(element)));
        }
        let failures = self.helper_var(element, "failures", "int");
        let children = self.children(element, parent.for_child(parent.skipped));
        let children = children.into_iter().map(|child| child.or(Node::statement(format!("{failures} += 1"))));
        let all = Node::group("Parallel", children.collect());
        let steps = [Node::statement(format!("{failures} = 0")), all, Node::check(format!("{failures} < {fatal}"))];
        Some(Node::steps(steps).annotated(model::id(element)))
    }

    /// A threshold, and whether it is written as negative, which counts back from the number of children.
    fn threshold(&mut self, element: &Element, ports: &[&str], default: &str) -> Option<(usize, bool)> {
        let port = ports.iter().find(|port| element.get(port).is_some()).unwrap_or(&ports[0]);
        let (written, children): (isize, _) =
            (self.constant_port(element, port, Type::Int, default)?, element.children.len());
        let count = if written < 0 { (children + 1).saturating_add_signed(written) } else { written.unsigned_abs() };
        if count > children {
            self.report.malformed(self.place, format!("`{port}` is {count}, but there are only {children} children"));
        }
        (count <= children).then_some((count, written < 0))
    }

    /// The children in a `Race`. One that has ended without deciding anything idles, and one that was skipped is tried
    /// again at the next think. `rules` gives the conditions that the whole has ended, is skipped, and has succeeded.
    fn counting(
        &mut self,
        element: &'a Element,
        parent: Parent,
        rules: impl FnOnce(&Counts) -> (String, String, String),
    ) -> Node {
        let may_skip = element.children.iter().any(|child| self.may_skip(child, 0));
        let [successes, failures] = ["successes", "failures"].map(|role| self.helper_var(element, role, "int"));
        let skips = if may_skip { self.helper_var(element, "skips", "int") } else { "0".to_owned() };
        let counts = Counts { successes, failures, skips };
        let ((ended, skipped, succeeded), Counts { successes, failures, skips }) = (rules(&counts), counts);
        let mut branches = Vec::from_iter(may_skip.then(|| Node::statement(format!("{skips} = 0")).endlessly()));
        for child in &element.children {
            let (success, failure) =
                (Node::statement(format!("{successes} += 1")), Node::statement(format!("{failures} += 1")));
            if !self.may_skip(child, 0) {
                let counted = Node::steps([self.node(child, parent.for_child(parent.skipped)), success]).or(failure);
                branches.push(Node::steps([counted, Node::choose(&ended, Node::answer(true), Node::idle())]));
                continue;
            }
            let flag = self.helper_var(element, "skipped", "bool");
            let child = self.node(child, parent.for_child(&Node::statement(format!("{flag} = true"))));
            let counted = Node::steps([child, Node::choose(&flag, Node::statement(format!("{skips} += 1")), success)]);
            let undecided = Node::choose(&flag, Node::answer(false), Node::idle());
            let decided = Node::choose(format!("{ended} || {skipped}"), Node::answer(true), undecided);
            branches.push(
                Node::steps([Node::statement(format!("{flag} = false")), counted.or(failure), decided])
                    .inside("Retry", []),
            );
        }
        let mut result = Node::check(succeeded);
        if may_skip && skipped != "false" {
            result = Node::choose(skipped, parent.skipped.clone(), result);
        }
        let start = Node::statement(format!("{successes} = 0")).then(format!("{failures} = 0"));
        Node::steps([start, Node::group("Race", branches), result])
    }
}
