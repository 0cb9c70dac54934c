//! The steps of a transcribed test, and their spelling in RON.

use std::collections::BTreeMap;

use etho_compiler::ast;
use etho_compiler::spell::{call_text, joined};
use etho_runtime::{BehaviorInfo, CallInfo, KeyInfo, Status};
use etho_scenario::Datum;
use etho_syntax::{Notation::Ron, Value, literal::quote};

use super::observer::Answers;

/// The most cases that one query's answer tells apart. They nest, and an expression's depth is limited.
const CASES: usize = 24;

/// One agent's recording as a test.
#[derive(Default)]
pub struct Transcript {
    /// The name of the agent's behavior.
    pub behavior: String,
    seed: u64,
    pub(super) params: Vec<String>,
    /// Each step's fields, in RON.
    pub steps: Vec<String>,
    /// The tick before which it ends although the agent went on, and why.
    pub cut_short: Option<(usize, String)>,
    /// The answers and the active states that the steps so far have left in force.
    answers: BTreeMap<String, String>,
    states: Vec<String>,
}

impl Transcript {
    /// The test file. `source` is the behavior's path from where that will be.
    pub fn to_ron(&self, source: &str, name: &str) -> String {
        let Self { seed, params, steps, .. } = self;
        let params = if params.is_empty() { String::new() } else { format!(" params: {},", list(params)) };
        let [source, name] = [source, name].map(|text| quote(text, Ron));
        let steps: String = steps.iter().map(|step| format!("            ({step}),\n")).collect();
        let test = format!("        (name: {name}, seed: {seed},{params} steps: [\n{steps}        ]),\n");
        format!("(\n    behavior: {source},\n    tests: [\n{test}    ],\n)\n")
    }

    pub(super) fn new(behavior: &str, seed: u64) -> Self {
        Self { behavior: behavior.into(), seed, ..Self::default() }
    }

    /// Gives the step the answers that have changed, or else the name of a query whose answers have no spelling.
    pub(super) fn answer(&self, info: BehaviorInfo, answers: &Answers, step: &mut Step) -> Result<(), String> {
        for (name, status) in &answers.actions {
            if self.answers.get(name).map_or(Status::Running.name(), String::as_str) != status.name() {
                step.answer.insert(name.clone(), status.name().into());
            }
        }
        for query in info.queries() {
            let Some(cases) = answers.queries.get(query.name()) else { continue };
            let spelt = choice(query, cases, step.now).ok_or(query.name())?;
            if self.answers.get(query.name()) != Some(&spelt) {
                step.answer.insert(query.name().into(), spelt);
            }
        }
        Ok(())
    }

    pub(super) fn push(&mut self, step: Step, calls: &[(String, Vec<Datum>)], states: &[&str]) {
        let Step { now, wake, set, send, answer, has_fault } = step;
        let expect: Vec<_> =
            calls.iter().map(|(name, args)| call(name, args, now).unwrap_or_else(|| name.clone())).collect();
        let answers = <Value>::map(answer.iter().map(|(name, text)| (name.clone(), Value::text(text))));
        let fields = [
            Some(format!("at: {}", now as f64 / 1e6)),
            wake.then(|| "wake: true".into()),
            (!set.is_empty()).then(|| format!("set: {}", list(&set))),
            (!send.is_empty()).then(|| format!("send: {}", list(&send))),
            (!answer.is_empty()).then(|| format!("answer: {}", answers.write(Ron).text)),
            Some(format!("expect: {}", list(&expect))),
            (self.states != states).then(|| format!("states: {}", list(states))),
            has_fault.then(|| "fault: true".into()),
        ];
        self.steps.push(joined(fields.into_iter().flatten()));
        self.answers.extend(answer);
        self.states = states.iter().map(|&state| state.into()).collect();
    }
}

#[derive(Default)]
pub(super) struct Step {
    pub now: u64,
    pub wake: bool,
    pub set: Vec<String>,
    pub send: Vec<String>,
    pub answer: BTreeMap<String, String>,
    pub has_fault: bool,
}

fn list(texts: &[impl AsRef<str>]) -> String {
    <Value>::list(texts.iter().map(|text| Value::text(text.as_ref()))).write(Ron).text
}

/// An expression that gives each reply for its arguments.
fn choice(query: CallInfo, cases: &[(Vec<Datum>, Datum)], now: u64) -> Option<String> {
    let otherwise = &cases.last()?.1;
    let others: Vec<_> = cases.iter().filter(|(_, reply)| !reply.matches(otherwise)).collect();
    let mut spelt = String::new();
    for (args, reply) in (others.len() <= CASES).then_some(others)? {
        let test =
            |(param, arg): (etho_runtime::FieldInfo, _)| Some(format!("{} == {}", param.name(), literal(arg, now)?));
        let tests: Option<Vec<_>> = query.params().zip(args).map(test).collect();
        spelt += &format!("{} ? {} : ", tests?.join(" && "), literal(reply, now)?);
    }
    Some(spelt + &literal(otherwise, now)?)
}

pub(super) fn assignment(key: KeyInfo, data: &[Datum], now: u64) -> Option<String> {
    if key.value().is_some() {
        return Some(format!("{} = {}", key.name(), literal(&data[0], now)?));
    }
    let element =
        |fields: &[Datum]| key.record().map_or_else(|| literal(&fields[0], now), |record| call(record, fields, now));
    let elements: Option<Vec<_>> = data.chunks(key.fields().len()).map(element).collect();
    Some(format!("{} = [{}]", key.name(), joined(elements?)))
}

pub(super) fn call(name: &str, args: &[Datum], now: u64) -> Option<String> {
    let args: Vec<_> = args.iter().map(|arg| literal(arg, now)).collect::<Option<_>>()?;
    Some(call_text(name, &args))
}

/// A value as an expression. There is none for a float that is not finite, nor for a moment other than now.
fn literal(datum: &Datum, now: u64) -> Option<String> {
    let float = |float: &f32| float.is_finite().then(|| format!("{float:?}"));
    match datum {
        Datum::Int(i32::MIN) => Some("(-2147483647 - 1)".into()),
        Datum::Float(value) => float(value),
        Datum::Vec3([x, y, z]) => Some(format!("vec3({}, {}, {})", float(x)?, float(y)?, float(z)?)),
        Datum::Text(text) | Datum::Variant(text) => Some(ast::quoted(text)),
        Datum::Moment(moment) => (*moment == Some(now)).then(|| "now".into()),
        other => Some(other.to_string()),
    }
}
