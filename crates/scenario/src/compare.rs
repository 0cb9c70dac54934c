//! Compares what a step expects with what its ticks did.

use std::fmt::Display;

use etho_compiler::ir::{Behavior, Span};
use etho_compiler::spell::{call_text, joined};
use etho_compiler::testing::{Call, CallKind, Formula, Part, Spanned, Step, Test};
use etho_runtime::Crowd;

use crate::datum::Datum;
use crate::evaluate::Environment;
use crate::host::{TestAgent, TestHost};
use crate::keys::{self, Reader};
use crate::play::{Program, seconds, status};

/// The most calls that one line of a failure lists.
const MOST_CALLS: usize = 20;

/// An expectation that was not met.
pub struct Mismatch {
    pub span: Span,
    /// What differs, then a line each for what was expected and what happened.
    pub text: String,
}

impl Mismatch {
    fn new(span: Span, what: &str, expected: impl Display, happened: impl Display) -> Self {
        Self { span, text: format!("{what}\nexpected: {expected}\nhappened: {happened}") }
    }
}

/// Every expectation of the step that was not met. Faults come first, as they tend to explain the rest. A step
/// that is not complete has failed before its end, so what it expects there is not looked at.
pub fn step(
    test: &Test,
    step: &Step,
    crowd: &Crowd,
    host: &TestHost,
    program: Program,
    is_complete: bool,
) -> Vec<Mismatch> {
    let about = |agent: usize, mismatch: Mismatch| match test.agents[agent].name.as_str() {
        "" => mismatch,
        name => Mismatch { text: format!("for `{name}`, {}", mismatch.text), ..mismatch },
    };
    let mut mismatches = Vec::new();
    if let Some(Spanned { value: true, span }) = step.fault
        && is_complete
        && host.agents.iter().all(|tested| tested.faults.is_empty())
    {
        mismatches.push(Mismatch::new(span, "there was no fault", "a fault", "none"));
    }
    for (agent, tested) in host.agents.iter().enumerate() {
        let answer = tested.bad_answer.clone().map(|(text, span)| Mismatch { span, text });
        let fault = faults(step, agent, tested).filter(|_| is_complete || !tested.faults.is_empty());
        mismatches.extend(answer.into_iter().chain(fault).map(|mismatch| about(agent, mismatch)));
    }
    for part in step.parts.iter().filter(|_| is_complete) {
        let tested = &host.agents[part.agent];
        let found = tested.with_env(Reader::Crowd(crowd, tested.agent), crowd.now(), |env| {
            let plan = if program == Program::Traced { plan(part, tested) } else { None };
            let calls = part.expect.as_ref().and_then(|expected| calls(expected, tested, env, step.duration.is_some()));
            [
                until(step, part, env),
                calls,
                states(part, tested, crowd),
                plan,
                check(part, env),
                result(part, tested, crowd),
            ]
        });
        mismatches.extend(found.into_iter().flatten().map(|mismatch| about(part.agent, mismatch)));
    }
    mismatches
}

/// Whether a step has failed already, whatever its later ticks may bring.
pub fn has_failed(step: &Step, host: &TestHost) -> bool {
    host.agents.iter().enumerate().any(|(agent, tested)| {
        tested.bad_answer.is_some() || !tested.faults.is_empty() && faults(step, agent, tested).is_some()
    })
}

/// Whether a part's `until` holds, or it has none.
pub fn has_arrived(part: &Part, crowd: &Crowd, host: &TestHost) -> bool {
    part.until.as_ref().is_none_or(|until| host.with_env(part.agent, crowd, |env| env.evaluate(until).is_true()))
}

/// An agent's own `fault` field says whether it must fault. Without one, the step's `fault: true` allows it to.
fn faults(step: &Step, agent: usize, tested: &TestAgent) -> Option<Mismatch> {
    let own = step.parts.iter().filter(|part| part.agent == agent).find_map(|part| part.fault.as_ref());
    let written = own.or(step.fault.as_ref());
    let (allowed, span) = written.map_or((false, step.span), |fault| (fault.value, fault.span));
    match tested.faults.first() {
        Some(fault) if !allowed => Some(Mismatch::new(span, "there was a fault", "none, without `fault: true`", fault)),
        None if allowed && own.is_some() => Some(Mismatch::new(span, "there was no fault", "a fault", "none")),
        _ => None,
    }
}

fn calls(expected: &Spanned<Vec<Call>>, tested: &TestAgent, env: Environment, is_span: bool) -> Option<Mismatch> {
    let evaluated = |call: &Call| call.args.as_ref().map(|args| args.iter().map(|arg| env.evaluate(arg)).collect());
    let wanted: Vec<(CallKind, Option<Vec<Datum>>)> =
        expected.value.iter().map(|call| (call.kind, evaluated(call))).collect();
    let agreeing = wanted.iter().zip(&tested.calls).take_while(|((kind, args), (made, given))| {
        kind == made && args.iter().flatten().zip(given).all(|(arg, given)| arg.matches(given))
    });
    let agreeing = agreeing.count();
    if agreeing == wanted.len() && agreeing == tested.calls.len() {
        return None;
    }
    let wanted = wanted.iter().map(|(kind, args)| call(*kind, args.as_deref().unwrap_or(&[]), env.behavior));
    let made = tested.calls.iter().map(|(kind, args)| call(*kind, args, env.behavior));
    let span = expected.value.get(agreeing).map_or(expected.span, |call| call.span);
    let mut what = "the calls differ".to_owned();
    if let Some(&time) = tested.call_times.get(agreeing).filter(|_| is_span) {
        what = format!("{what} from call {}, at {}", agreeing + 1, seconds(time));
    }
    Some(Mismatch::new(span, &what, around(wanted, agreeing), around(made, agreeing)))
}

/// Lists calls. Of many, it lists those near a position.
fn around(calls: impl ExactSizeIterator<Item = String>, position: usize) -> String {
    let before = position.saturating_sub(MOST_CALLS / 2).min(calls.len().saturating_sub(MOST_CALLS));
    let more = |count: usize| (count > 0).then(|| format!("… ({count} more)"));
    let after = more(calls.len().saturating_sub(before + MOST_CALLS));
    listed(more(before).into_iter().chain(calls.skip(before).take(MOST_CALLS)).chain(after), "no calls")
}

fn call(kind: CallKind, args: &[Datum], behavior: &Behavior) -> String {
    let (verb, signature) = match kind {
        CallKind::Start(action) => ("start ", &behavior.actions[action as usize]),
        CallKind::Abort(action) => ("abort ", &behavior.actions[action as usize]),
        CallKind::Command(command) => ("", &behavior.commands[command as usize]),
    };
    format!("{verb}{}", call_text(&signature.name, args))
}

fn states(part: &Part, tested: &TestAgent, crowd: &Crowd) -> Option<Mismatch> {
    let Spanned { value, span } = part.states.as_ref()?;
    let mut expected: Vec<&str> = value.iter().map(String::as_str).collect();
    let mut active = crowd.active_states(tested.agent).unwrap_or_default();
    expected.sort_unstable();
    active.sort_unstable();
    let what = "the active states differ";
    (expected != active).then(|| Mismatch::new(*span, what, listed(expected, "no states"), listed(active, "no states")))
}

fn plan(part: &Part, tested: &TestAgent) -> Option<Mismatch> {
    let Spanned { value, span } = part.plan.as_ref()?;
    let adopted = tested.plan.as_deref().unwrap_or(&[]);
    let none = "no plan has been adopted";
    (value != adopted).then(|| Mismatch::new(*span, "the plan differs", listed(value, none), listed(adopted, none)))
}

fn check(part: &Part, env: Environment) -> Option<Mismatch> {
    condition(part.check.as_ref()?, "the check does not hold", env)
}

fn until(step: &Step, part: &Part, env: Environment) -> Option<Mismatch> {
    let what = format!("`until` did not hold within {}", seconds(step.duration.as_ref()?.value));
    condition(part.until.as_ref()?, &what, env)
}

fn condition(condition: &Formula, what: &str, env: Environment) -> Option<Mismatch> {
    let values = keys::check(env, condition).err()?;
    let happened = if values.is_empty() { "false".into() } else { format!("false, with {values}") };
    Some(Mismatch::new(condition.expr.span, what, "true", happened))
}

fn result(part: &Part, tested: &TestAgent, crowd: &Crowd) -> Option<Mismatch> {
    let Spanned { value, span } = part.result.as_ref()?;
    let happened = match crowd.result(tested.agent) {
        Ok(Some(answer)) if answer == status(*value) => return None,
        Ok(Some(answer)) => format!("{answer:?}"),
        Ok(None) => "it has not thought yet".into(),
        Err(_) => "it has been despawned".into(),
    };
    Some(Mismatch::new(*span, "the result differs", format!("{value:?}"), happened))
}

fn listed(items: impl IntoIterator<Item = impl Display>, none: &str) -> String {
    Some(joined(items)).filter(|text| !text.is_empty()).unwrap_or_else(|| none.into())
}
