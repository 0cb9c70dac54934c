//! `etho plan`.

use std::path::PathBuf;

use etho_compiler::{Location, Session};
use etho_debugger::plan::{self, Answer, Question, Refusal};
use etho_runtime::{PlanOutcome, SearchLimit};
use etho_scenario::Datum;
use serde_json::{Value, json};

use crate::exit::{Exit, Outcome, Stop};
use crate::files::Disk;
use crate::report::{Format, Message};
use crate::terminal::{self, count, harmless};

#[derive(clap::Args)]
pub struct Args {
    /// A source with a planner
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// The goal to plan for [default: the first planner's first]
    #[arg(long, value_name = "NAME")]
    goal: Option<String>,
    /// Give a key another value first, as in "money = 5"
    #[arg(long, value_name = "ASSIGNMENT")]
    set: Vec<String>,
    /// Say what a query answers, as in "alive = true" [default: its type's zero]
    #[arg(long, value_name = "ANSWER")]
    answer: Vec<String>,
    /// Show the facts at the start and after each step
    #[arg(long)]
    facts: bool,
    /// How to print the result
    #[arg(long, default_value = "text", value_parser = Format::among(&[Format::Text, Format::Json]))]
    pub format: Format,
}

pub fn run(args: &Args) -> Outcome {
    let disk = Disk::default();
    let path = disk.source_name(&args.file)?;
    let mut session = Session::new(&disk);
    let question = Question { goal: args.goal.as_deref(), set: &args.set, answers: &args.answer };
    let answer = plan::search(&mut session, &path, &question).map_err(|refusal| match refusal {
        Refusal::Source => Stop::errors(&session.finish()),
        Refusal::Arguments => Stop { exit: Exit::Usage, messages: Message::errors(&session.finish()) },
        Refusal::NoPlanner => {
            let message =
                Message::error("no-planner", format!("`{path}` has no `Planner` with a goal under its `root`"));
            Stop::failed(message.in_file(&args.file))
        }
        Refusal::Unknown(text, help) => Stop::usage(Message::error("bad-argument", text).help(help)),
        Refusal::Runtime(error) => Stop::failed(Message::error("cannot-run", error.to_string())),
    })?;
    if args.format == Format::Json {
        terminal::out_json(&to_json(&answer));
    } else {
        terminal::lines(lines(&answer, args.facts));
    }
    Ok(if answer.report.outcome == PlanOutcome::Found { Exit::Fine } else { Exit::Failed })
}

fn outcome(answer: &Answer) -> &'static str {
    match answer.report.outcome {
        PlanOutcome::Found => "found",
        PlanOutcome::Impossible => "impossible",
        _ => "limit",
    }
}

fn lines(answer: &Answer, with_facts: bool) -> Vec<String> {
    let Answer { report, assumed, why, .. } = answer;
    let goal = &report.goal;
    let mut lines = vec![match report.outcome {
        PlanOutcome::Found if report.steps.is_empty() => format!("found: `{goal}` already holds, so the plan is empty"),
        PlanOutcome::Found => {
            format!("found: `{goal}` in {}, at a cost of {}", count(report.steps.len(), "step"), report.cost)
        }
        _ => format!(
            "{}: no plan for `{goal}`, after searching {}{}",
            outcome(answer),
            count(report.expanded as usize, "state"),
            if report.limit.is_some() {
                ", first for the cheapest plan and then by a guided search for any"
            } else {
                ""
            }
        ),
    }];
    let names =
        report.steps.iter().zip(1..).map(|(step, number)| format!("{number:>3}. {} (cost {})", step.name, step.cost));
    let facts = report.steps.iter().map(|step| &step.facts);
    let start = with_facts.then(|| ("     at the start".to_owned(), &report.facts));
    let rows: Vec<_> = start.into_iter().chain(names.zip(facts)).collect();
    let width = rows.iter().map(|(name, _)| harmless(name).chars().count()).max().unwrap_or(0).min(60);
    for (name, facts) in rows {
        let facts = named(answer, facts).map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>();
        lines.push(if with_facts { format!("{name:<width$}  {}", facts.join(", ")) } else { name });
    }
    lines.extend(assumed.iter().chain(why).map(|(reason, place)| format!("  {place}: {reason}")));
    lines
}

fn to_json(answer: &Answer) -> Value {
    let Answer { report, assumed, why, .. } = answer;
    let facts = |facts| named(answer, facts).map(|(name, value)| (name, fact(value))).collect::<Value>();
    let steps =
        report.steps.iter().map(|step| json!({"name": step.name, "cost": step.cost, "facts": facts(&step.facts)}));
    let located = |(text, at): &(String, Location)| json!({"message": text, "file": at.file(), "line": at.line(), "column": at.column()});
    json!({
        "outcome": outcome(answer),
        "goal": report.goal,
        "plan": report.steps.iter().map(|step| &*step.name).collect::<Value>(),
        "cost": (report.outcome == PlanOutcome::Found).then_some(report.cost),
        "proved": report.limit.is_none(),
        "limit": report.limit.map(|limit| match limit {
            SearchLimit::MaxNodes => "max_nodes",
            SearchLimit::Memory => "memory",
            _ => "work",
        }),
        "facts": facts(&report.facts),
        "steps": steps.collect::<Value>(),
        "expanded": report.expanded,
        "assumed": assumed.iter().map(located).collect::<Value>(),
        "why": why.iter().map(located).collect::<Value>(),
    })
}

fn named<'a>(answer: &'a Answer, facts: &'a [(String, etho_runtime::Value)]) -> impl Iterator<Item = (&'a str, Datum)> {
    facts.iter().map(|(name, value)| (name.as_str(), Datum::from_value(*value, |text| answer.crowd.text_of(text))))
}

fn fact(value: Datum) -> Value {
    match value {
        Datum::Bool(value) => value.into(),
        Datum::Int(value) => value.into(),
        // By way of its shortest decimal, so that 0.1 does not show the error of 32 bits.
        Datum::Float(value) => value.to_string().parse::<f64>().ok().into(),
        Datum::Variant(name) => name.into(),
        other => other.to_string().into(),
    }
}
