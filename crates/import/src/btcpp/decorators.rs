//! BehaviorTree.CPP's decorators.

use super::{Node, Parent, Translator, model};
use crate::Value;
use crate::names::amount;
use crate::script::{Code, Type};
use crate::xml::Element;

impl<'a> Translator<'a> {
    pub(super) fn decorator(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let child = &element.children[0];
        // For the decorators that answer as their child does.
        let through = parent.for_child(parent.skipped);
        Some(match model::id(element) {
            "Inverter" => {
                let result = parent.skipped.constant().unwrap_or(true);
                self.passing_on_skips(element, parent, (!result, result), |_, child| child.wrapped("Invert"))
            }
            "ForceSuccess" => {
                self.passing_on_skips(element, parent, (true, true), |_, child| child.wrapped("ForceSuccess"))
            }
            "ForceFailure" => {
                self.passing_on_skips(element, parent, (false, false), |_, child| child.wrapped("ForceFailure"))
            }
            "KeepRunningUntilFailure" => self.node(child, parent.for_child(&Node::answer(true))).endlessly(),
            "Repeat" => self.looping(element, parent, "Repeat", "num_cycles")?,
            "RetryUntilSuccessful" | "RetryUntilSuccesful" => self.looping(element, parent, "Retry", "num_attempts")?,
            "Timeout" => match (self.seconds(element, "msec")?, self.node(child, through)) {
                // Zero turns the timeout off.
                (seconds, child) if seconds == "0" => child,
                (seconds, child) if seconds.parse::<f64>().is_ok() => {
                    child.inside("Timeout", [("seconds", amount(&seconds))])
                }
                (seconds, child) => {
                    child.inside("Timeout", [("seconds", Value::text(format!("{seconds} > 0 ? {seconds} : 1e9")))])
                }
            },
            "Delay" => Node::steps([Node::wait(&self.seconds(element, "delay_msec")?), self.node(child, through)]),
            "RunOnce" => self.run_once(element, parent)?,
            "Precondition" => {
                let test = self.required_test(element, "if")?;
                match self.status(element, "else", "FAILURE", parent)? {
                    Some(otherwise) => Node::choose(test.text, self.node(child, through), otherwise),
                    None => Node::steps([Node::until(test.text), self.node(child, through)]),
                }
            }
            "WaitValueUpdate" => {
                Node::steps([self.was_updated(element)?.inside("Retry", []), self.node(child, through)])
            }
            "SkipUnlessUpdated" => {
                let updated = self.helper_var(element, "updated", "bool");
                let test = super::controls::recording(self.was_updated(element)?, &updated);
                Node::steps([test, Node::choose(updated, self.node(child, through), parent.skipped.clone())])
            }
            "LoopInt" => self.queue_loop(element, parent, Type::Int)?,
            "LoopBool" => self.queue_loop(element, parent, Type::Bool)?,
            "LoopDouble" => self.queue_loop(element, parent, Type::Float)?,
            "LoopString" => self.queue_loop(element, parent, Type::Text)?,
            "BlackboardCheckInt" => self.blackboard_check(element, parent, Type::Int)?,
            "BlackboardCheckBool" => self.blackboard_check(element, parent, Type::Bool)?,
            "BlackboardCheckDouble" => self.blackboard_check(element, parent, Type::Float)?,
            _ => self.blackboard_check(element, parent, Type::Text)?,
        })
    }

    /// The node that gives the status in a port. The inner `None` is RUNNING.
    pub(super) fn status(
        &mut self,
        element: &Element,
        port: &str,
        default: &str,
        parent: Parent,
    ) -> Option<Option<Node>> {
        match element.get(port).map(str::trim).filter(|status| !status.is_empty()).unwrap_or(default) {
            "SUCCESS" => Some(Some(Node::answer(true))),
            "FAILURE" => Some(Some(Node::answer(false))),
            "SKIPPED" => Some(Some(parent.skipped.clone())),
            "RUNNING" => Some(None),
            other => {
                self.or_report(Err(format!("`{port}` must be SUCCESS, FAILURE, SKIPPED or RUNNING, not `{other}`")))
            }
        }
    }

    fn run_once(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let child = &element.children[0];
        let then_skip: bool = self.constant_port(element, "then_skip", Type::Bool, "true")?;
        let done = self.helper_var(element, "done", "bool");
        // A child that is skipped has not had its turn.
        let (skips, set) = (self.may_skip(child, 0), format!("{done} = true"));
        let succeeded = (!then_skip).then(|| self.helper_var(element, "succeeded", "bool"));
        let on_success = Node::steps(succeeded.iter().map(|flag| Node::statement(format!("{flag} = true")))).then(&set);
        let on_failure = Node::statement(set).wrapped("ForceFailure");
        let body = if skips {
            let flag = self.helper_var(element, "skipped", "bool");
            let child = self.node(child, parent.for_child(&Node::statement(format!("{flag} = true"))));
            let after = Node::choose(&flag, parent.skipped.clone(), on_success);
            Node::steps([Node::statement(format!("{flag} = false")), child.or(on_failure), after])
        } else {
            Node::steps([self.node(child, parent.for_child(parent.skipped)), on_success]).or(on_failure)
        };
        let afterwards = succeeded.map_or(parent.skipped.clone(), Node::check);
        Some(Node::choose(format!("!{done}"), body, afterwards).annotated("RunOnce"))
    }

    fn blackboard_check(&mut self, element: &'a Element, parent: Parent, ty: Type) -> Option<Node> {
        let (a, b) = (self.port(element, "value_A", ty, None)?, self.port(element, "value_B", ty, None)?);
        let mismatch = self.status(element, "return_on_mismatch", "FAILURE", parent)?;
        let child = self.node(&element.children[0], Parent { recheck: "false", ..parent.for_child(parent.skipped) });
        let compared = |operator| Code::binary(operator, &a, &b, Type::Bool).text;
        Some(match mismatch.map(|answer| answer.constant()) {
            Some(Some(false)) => child.guard(compared("==")),
            Some(_) => Node::group("ReactiveSelector", vec![Node::check(compared("!=")), child]),
            None => Node::group("ReactiveSequence", vec![Node::until(compared("==")), child]),
        })
    }
}
