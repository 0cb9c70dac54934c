//! BehaviorTree.CPP's decorators.

use super::conditions::only_if;
use super::{Node, Seat, Translator, model};
use crate::script::{self, Code, Strength, Type};
use crate::source::Value;
use crate::xml::Element;

impl<'a> Translator<'a> {
    pub(super) fn decorator(&mut self, element: &'a Element, seat: Seat) -> Option<Node> {
        let child = &element.children[0];
        // For the decorators that answer as their child does.
        let through = seat.below(seat.skipped);
        Some(match model::id(element) {
            "Inverter" => {
                let result = seat.skipped.constant().unwrap_or(true);
                self.passing_on_skips(element, seat, (!result, result), |child| child.wrapped("Invert"))
            }
            "ForceSuccess" => self.passing_on_skips(element, seat, (true, true), |child| child.wrapped("ForceSuccess")),
            "ForceFailure" => {
                self.passing_on_skips(element, seat, (false, false), |child| child.wrapped("ForceFailure"))
            }
            "KeepRunningUntilFailure" => self.node(child, seat.below(&Node::answer(true))).endlessly(),
            "Repeat" => self.looping(element, seat, "Repeat", "num_cycles")?,
            "RetryUntilSuccessful" | "RetryUntilSuccesful" => self.looping(element, seat, "Retry", "num_attempts")?,
            "Timeout" => match (self.seconds(element, "msec")?, self.node(child, through)) {
                // Zero turns the timeout off.
                (seconds, child) if seconds == "0" => child,
                (seconds, child) if seconds.parse::<f64>().is_ok() => {
                    child.inside("Timeout", [("seconds", Value::amount(&seconds))])
                }
                (seconds, child) => {
                    child.inside("Timeout", [("seconds", Value::text(format!("{seconds} > 0 ? {seconds} : 1e9")))])
                }
            },
            "Delay" => Node::steps([Node::wait(&self.seconds(element, "delay_msec")?), self.node(child, through)]),
            "RunOnce" => self.run_once(element, seat)?,
            "Precondition" => {
                let test = self.required_test(element, "if")?;
                match self.status(element, "else", "FAILURE", seat)? {
                    Some(otherwise) => only_if(&test, self.node(child, through), otherwise),
                    None => Node::steps([Node::until(test.text), self.node(child, through)]),
                }
            }
            "WaitValueUpdate" => {
                Node::steps([self.was_updated(element)?.inside("Retry", []), self.node(child, through)])
            }
            "SkipUnlessUpdated" => {
                let updated = self.helper(element, "updated", "bool");
                let test = super::controls::recording(self.was_updated(element)?, &updated);
                Node::steps([test, Node::choose(updated, self.node(child, through), seat.skipped.clone())])
            }
            "LoopInt" => self.queue_loop(element, seat, Type::Int)?,
            "LoopBool" => self.queue_loop(element, seat, Type::Bool)?,
            "LoopDouble" => self.queue_loop(element, seat, Type::Float)?,
            "LoopString" => self.queue_loop(element, seat, Type::Text)?,
            "BlackboardCheckInt" => self.blackboard_check(element, seat, Type::Int)?,
            "BlackboardCheckBool" => self.blackboard_check(element, seat, Type::Bool)?,
            "BlackboardCheckDouble" => self.blackboard_check(element, seat, Type::Float)?,
            _ => self.blackboard_check(element, seat, Type::Text)?,
        })
    }

    /// The node that gives the status in a port. The inner `None` is RUNNING.
    fn status(&mut self, element: &Element, port: &str, default: &str, seat: Seat) -> Option<Option<Node>> {
        match element.get(port).map(str::trim).filter(|status| !status.is_empty()).unwrap_or(default) {
            "SUCCESS" => Some(Some(Node::answer(true))),
            "FAILURE" => Some(Some(Node::answer(false))),
            "SKIPPED" => Some(Some(seat.skipped.clone())),
            "RUNNING" => Some(None),
            other => {
                self.or_report(Err(format!("`{port}` must be SUCCESS, FAILURE, SKIPPED or RUNNING, not `{other}`")))
            }
        }
    }

    fn looping(&mut self, element: &'a Element, seat: Seat, kind: &'static str, port: &str) -> Option<Node> {
        let count = self.port(element, port, Type::Int, None)?;
        let times = match &count.literal {
            Some(_) if count.text == "-1" => None,
            Some(_) => Some(Value::amount(&count.text)),
            None => Some(Value::text(format!("{0} == -1 ? {1} : {0}", count.text, i32::MAX))),
        };
        if !["0", "1"].contains(&count.text.as_str()) {
            let how = "each further round begins at the next think, where BehaviorTree.CPP begins it in the same tick";
            self.report.changed(element.place, how);
        }
        let ends_it = kind == "Retry";
        Some(self.passing_on_skips(element, seat, (ends_it, ends_it), |child| {
            child.inside(kind, times.map(|times| ("times", times)))
        }))
    }

    fn run_once(&mut self, element: &'a Element, seat: Seat) -> Option<Node> {
        let child = &element.children[0];
        if !self.constant_port::<bool>(element, "then_skip", Type::Bool, "true")? {
            let answer = seat.skipped.constant().unwrap_or(true);
            return Some(self.without_skips(child, seat.below(seat.skipped), answer).wrapped("Once"));
        }
        let done = self.helper(element, "done", "bool");
        // A child that is skipped has not had its turn.
        let (skips, set) = (self.may_skip(child, 0), format!("{done} = true"));
        let body = if skips {
            let flag = self.helper(element, "skipped", "bool");
            let child = self.node(child, seat.below(&Node::statement(format!("{flag} = true"))));
            Node::steps([
                Node::statement(format!("{flag} = false")),
                child.or(Node::statement(&set).wrapped("ForceFailure")),
                Node::choose(flag, seat.skipped.clone(), Node::statement(set)),
            ])
        } else {
            self.node(child, seat.below(seat.skipped)).then(&set).or(Node::statement(&set).wrapped("ForceFailure"))
        };
        Some(Node::choose(format!("!{done}"), body, seat.skipped.clone()).standing_for("RunOnce"))
    }

    /// Only a queue that is written out can be gone through, since a behavior cannot change a list.
    fn queue_loop(&mut self, element: &'a Element, seat: Seat, ty: Type) -> Option<Node> {
        let queue = element.require("queue", &mut self.report)?;
        self.place = queue.place;
        if model::pointer("queue", &queue.value).is_some() {
            return self
                .or_report(Err("a behavior cannot take from a queue on the blackboard; index a list input".into()));
        }
        let items = queue.value.split(';').filter(|item| !item.is_empty()).map(|item| Code::attribute(item).to(ty));
        let items: Vec<Code> = self.or_report(items.collect())?;
        let (value, index) = (self.named_entry(element, "value")?, self.helper(element, "index", "int"));
        value.used_as(Strength::Declared, ty, self.types);
        let item = items.iter().enumerate().rev().fold(None, |later: Option<Code>, (position, item)| {
            let test =
                Code::binary("==", &Code::atom(&index, Type::Int), &Code::number(position as f64, true), Type::Bool);
            Some(later.map_or(item.clone(), |later| Code::select(&test, item, &later)))
        });
        let take = script::assign(&value, &item.unwrap_or(Code::atom(ty.zero(), ty)), None, self);
        let child = self.node(&element.children[0], seat.below(&Node::answer(true)));
        let round = Node::steps([Node::statement(self.or_report(take)?).then(format!("{index} += 1")), child]);
        let end = self.status(element, "if_empty", "SUCCESS", seat)?.unwrap_or(Node::idle());
        self.report
            .changed(element.place, "this ends in the think of its last round, one tick sooner than the original");
        let rounds = round.inside("Repeat", [("times", Value::bare(items.len()))]);
        Some(Node::steps([Node::statement(format!("{index} = 0")), rounds, end]).standing_for(model::id(element)))
    }

    fn blackboard_check(&mut self, element: &'a Element, seat: Seat, ty: Type) -> Option<Node> {
        let (a, b) = (self.port(element, "value_A", ty, None)?, self.port(element, "value_B", ty, None)?);
        let mismatch = self.status(element, "return_on_mismatch", "FAILURE", seat)?;
        let child = self.node(&element.children[0], Seat { reactive: true, ..seat.below(seat.skipped) });
        let compared = |operator| Code::binary(operator, &a, &b, Type::Bool).text;
        Some(match mismatch.map(|answer| answer.constant()) {
            Some(Some(false)) => child.guard(compared("==")),
            Some(_) => Node::group("ReactiveSelector", vec![Node::check(compared("!=")), child]),
            None => Node::group("ReactiveSequence", vec![Node::until(compared("==")), child]),
        })
    }
}
