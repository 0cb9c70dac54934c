//! The controls that look at their first children again on every tick.
//!
//! etho's reactive nodes abort the running child as soon as an earlier one starts an action. BehaviorTree.CPP's wait
//! for that action's answer, and real trees rely on it: an action that ends at once leaves the running child alone.
//! So where an earlier child may start an action, the children run side by side in a `Race`.

use super::builtin::{self, Family};
use super::conditions::both;
use super::controls::recording;
use super::{Node, Parent, Translator, model};
use crate::script::{self, Code, Context, Strength, Type};
use crate::xml::Element;

impl<'a> Translator<'a> {
    /// A `ReactiveSequence` if `moves_on` is true, else a `ReactiveFallback`.
    pub(super) fn reactive(&mut self, element: &'a Element, parent: Parent, moves_on: bool) -> Node {
        // Version 4 resets the children that have ended whenever another is running.
        let throttles = element.children.iter().any(|child| builtin::family(child, self.project) == Some(Family::Nav2));
        let kept =
            moves_on && throttles && !self.is_version_4(element, "whether `ReactiveSequence` resets its children");
        let earlier_resets = self.resets.len();
        let mut recheck = parent.recheck.to_owned();
        let children = self.counting_skips(element, parent, moves_on, |this, child, parent| {
            let node = this.node(child, Parent { kept, recheck: &recheck, ..parent });
            let passes = node.condition().map(|test| if moves_on { test.to_owned() } else { format!("!({test})") });
            recheck = both(&recheck, passes.as_deref().unwrap_or("false"));
            node
        });
        let resets: Vec<_> = self.resets.drain(earlier_resets..).map(Node::statement).collect();
        let node = self.rechecking(element, children, moves_on);
        Node::steps(resets.into_iter().chain([node]))
    }

    /// Ticks the children in order on every think, while they give `moves_on`.
    fn rechecking(&mut self, element: &Element, children: Vec<Node>, moves_on: bool) -> Node {
        let kind = if moves_on { "ReactiveSequence" } else { "ReactiveSelector" };
        // Each stage ends with a child that commits, so within it etho's own node will do.
        let mut stages: Vec<Vec<Node>> = Vec::new();
        for child in children {
            match stages.last_mut().filter(|stage| stage.iter().all(|earlier| !earlier.commits)) {
                Some(stage) => stage.push(child),
                None => stages.push(vec![child]),
            }
        }
        if stages.len() == 1 {
            return Node::group(kind, stages.remove(0));
        }
        let (passed, last) = (self.helper_var(element, "passed", "int"), stages.len() - 1);
        let branches = stages.into_iter().enumerate().map(|(index, mut stage)| {
            let mut branch = if stage.len() == 1 { stage.remove(0) } else { Node::group(kind, stage) };
            if index < last {
                let count = Node::statement(format!("{passed} = {}", index + 1));
                branch = if moves_on { Node::steps([branch, count]) } else { branch.or(count.wrapped("ForceFailure")) };
                if index == 0 {
                    branch = Node::steps([Node::statement(format!("{passed} = 0")), branch]);
                }
                branch = branch.inside(if moves_on { "Repeat" } else { "Retry" }, []);
            }
            let held_back = Node::idle().guard(format!("{passed} < {index}"));
            if index == 0 { branch } else { Node::group("ReactiveSelector", vec![held_back, branch]) }
        });
        Node::group("Race", branches.collect()).annotated(model::id(element))
    }

    pub(super) fn while_do_else(&mut self, element: &'a Element, parent: Parent) -> Node {
        let parent = Parent { recheck: "false", ..parent.for_child(parent.skipped) };
        let test = self.never_skipped(&element.children[0], parent);
        if test.runs {
            let message = "this condition may answer Running, which pauses the branch, and etho cannot pause a node; if it \
                           always answers at once, declare its leaves as `Condition`s";
            self.report.untranslatable(element.children[0].place, message);
        }
        let then = self.node(&element.children[1], parent);
        let Some(otherwise) = element.children.get(2) else { return self.rechecking(element, vec![test, then], true) };
        let otherwise = self.node(otherwise, parent);
        let held = self.helper_var(element, "held", "bool");
        let branches = Node::group("ReactiveSelector", vec![then.guard(&held), otherwise.guard(format!("!{held}"))]);
        let node = self.rechecking(element, vec![recording(test, &held), branches], true);
        if node.value.comments.is_empty() { node.annotated("WhileDoElse") } else { node }
    }

    /// The case is kept in a var, so that a child that changes the variable and fails does not let in another.
    pub(super) fn switch(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let variable = element.require("variable", &mut self.report)?;
        self.place = variable.place;
        let variable = self.value("variable", &variable.value);
        let mut index = Code::number(0.0, true);
        for number in (1..element.children.len()).rev() {
            let port = format!("case_{number}");
            let Some(given) = element.attribute(&port) else { continue };
            self.place = given.place;
            let case = self.value(&port, &given.value);
            variable.used_as(case.evidence.strength.min(Strength::Guessed), case.ty(), self.types());
            let matches = script::comparison("==", &variable, &case, self);
            let Some(matches) = self.or_report(matches) else { continue };
            index = Code::select(&matches, &Code::number(number as f64, true), &index);
        }
        let case = self.helper_var(element, "case", Type::Int.name());
        let children = self.children(element, Parent { recheck: "false", ..parent.for_child(parent.skipped) });
        let numbers = (1..children.len()).chain([0]);
        let cases = children.into_iter().zip(numbers).map(|(child, number)| child.guard(format!("{case} == {number}")));
        let steps =
            vec![Node::statement(format!("{case} = {}", index.text)), Node::group("ReactiveSelector", cases.collect())];
        Some(Node::group("ReactiveSequence", steps).annotated(model::id(element)))
    }
}
