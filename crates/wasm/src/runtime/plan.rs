//! Plans made on request, which only the full module has.

use alloc::{borrow::ToOwned, string::String};

use etho_runtime::{Agent, Crowd, PlanOutcome, SearchLimit, Value};

use super::batch::Callbacks;
use super::try_with_crowd;
use super::value::put_value;
use crate::input::with_input;
use crate::output::{put_array, put_each, put_nothing, put_number, put_string};

/// The input is the goal's name, or empty for the planner's first.
#[unsafe(no_mangle)]
extern "C" fn plan(agent: u64, planner: usize) {
    try_with_crowd(|crowd| {
        let goal = with_input(|input| input.string().to_owned());
        let goal = Some(&*goal).filter(|goal| !goal.is_empty());
        let report = crowd.plan(Agent::from_bits(agent), planner, goal, &mut Callbacks)?;
        put_array(|| {
            put_string(&report.goal);
            put_string(match report.outcome {
                PlanOutcome::Found => "found",
                PlanOutcome::Impossible => "impossible",
                PlanOutcome::PlanTooLong => "plan-too-long",
                _ => "search-too-large",
            });
            put_number(report.cost);
            put_number(report.expanded.into());
            put_each(&report.steps, |step| {
                put_array(|| {
                    put_string(&step.name);
                    put_number(step.cost);
                    put_facts(crowd, &step.facts);
                });
            });
            put_each(&report.unmet, |&clause| put_number(clause as f64));
            put_each(&report.never_ran, |name| put_string(name));
            match report.limit {
                None => put_nothing(),
                Some(SearchLimit::MaxNodes) => put_string("max_nodes"),
                Some(SearchLimit::Memory) => put_string("memory"),
                Some(_) => put_string("work"),
            }
        });
        Ok(())
    });
}

fn put_facts(crowd: &Crowd, facts: &[(String, Value)]) {
    put_each(facts, |(name, value)| {
        put_array(|| {
            put_string(name);
            put_value(*value, &|text| crowd.text_of(text));
        });
    });
}
