//! What a breakpoint asks of a think: whether a part has started or ended, or an expression holds.

use etho_compiler::ir::{Behavior, ExprKind, Function, Subject, Type};
use etho_compiler::testing::Formula;
use etho_runtime::{Status, TraceKind};
use etho_scenario::Datum;

use crate::sandbox::typed;
use crate::{Mark, Think};

impl Think {
    /// Whether a subject has started, was entered or was taken in this think.
    pub fn starts(&self, subject: Subject) -> bool {
        let trace = &self.trace;
        match self.running_part(subject) {
            own @ Subject::Node(node) => {
                trace.visit(node).is_some_and(|visit| visit.is_fresh || !trace.was_active(own))
            }
            Subject::State(machine, state) => trace.last(machine, TraceKind::Entered { state }).is_some(),
            Subject::Goal(node, goal) => {
                !trace.was_active(subject) && trace.adoption(node).is_some_and(|it| it.0 == goal)
            }
            _ => self.mark(subject) == Some(Mark::Taken),
        }
    }

    /// Whether a subject has succeeded, failed, been aborted or been left in this think. It may have started again.
    pub fn ends(&self, subject: Subject) -> bool {
        let trace = &self.trace;
        match self.running_part(subject) {
            Subject::Node(node) => {
                trace.visit(node).is_some_and(|visit| visit.status != Status::Running)
                    || trace.last(node, TraceKind::Aborted).is_some()
            }
            Subject::State(machine, state) => trace.last(machine, TraceKind::Exited { state }).is_some(),
            Subject::Goal(..) => {
                (trace.was_active(subject) || self.starts(subject)) && self.mark(subject) != Some(Mark::Active)
            }
            _ => self.mark(subject) == Some(Mark::Taken),
        }
    }

    /// An option or a planner's action starts and ends with its `run`.
    fn running_part(&self, subject: Subject) -> Subject {
        let node = self.behavior.node(subject.node());
        let run = match subject {
            Subject::State(_, 0) => node,
            Subject::Option(_, option) => node.and_then(|it| Some(&it.utility()?.options[option as usize].run)),
            Subject::Action(_, action) => node.and_then(|it| Some(&it.planner()?.actions[action as usize].run)),
            _ => None,
        };
        run.map_or(subject, |run| Subject::Node(run.id))
    }
}

/// A bool over the keys and events of one version of a behavior.
pub struct Condition(Formula);

impl Condition {
    /// The error is for a designer.
    pub fn new(behavior: &Behavior, text: &str) -> Result<Self, String> {
        let formula = typed(|session| {
            let span = session.add_text("breakpoint", text);
            session.expression(behavior, text, span, Some(Type::Bool))
        })?;
        let mut is_known = true;
        formula.expr.each_term(&mut |term| {
            is_known &= !matches!(
                *term.kind,
                ExprKind::Query(..)
                    | ExprKind::Claimed(..)
                    | ExprKind::Dt
                    | ExprKind::Function(Function::Random | Function::Chance | Function::RandomInt, _)
            );
        });
        let refusal = "a breakpoint can read keys, time and `got`, but no query, token, `dt` or random number";
        if is_known { Ok(Self(formula)) } else { Err(refusal.into()) }
    }

    /// Whether it is true after a think of its version.
    pub fn holds(&self, think: &Think) -> bool {
        let value = think.in_environment(&think.keys, |env| {
            env.evaluate_in_think(&self.0, &|expr, _| match *expr.kind {
                ExprKind::Got(event) => Datum::Bool(think.got(event)),
                _ => Datum::zero(expr.ty, &think.behavior),
            })
        });
        value.is_true()
    }
}
