//! Reloads, saves, and plans made on request.

use alloc::borrow::ToOwned;
use alloc::string::{String, ToString};

use etho_runtime::{Agent, Crowd, Entity, Load, PlanOutcome, Report, SearchLimit, Value};

use super::batch::Callbacks;
use super::value::{entity, put_flag, put_value, put_wide};
use super::{input_pack, with_crowd};
use crate::input::with_input;
use crate::output::{put_array, put_bytes, put_each, put_nothing, put_number, put_string};

#[link(wasm_import_module = "runtime")]
unsafe extern "C" {
    /// The present entity for a saved one.
    safe fn on_entity(saved: u64) -> f64;
}

fn put_report(report: &Report, agent: Option<Agent>) {
    put_array(|| {
        put_flag(report.kept_everything());
        put_string(&report.to_string());
        agent.map_or_else(|| put_nothing(), |agent| put_wide(agent.to_bits()));
    });
}

#[unsafe(no_mangle)]
extern "C" fn reload() {
    with_crowd(|crowd| {
        put_report(&crowd.reload(&input_pack()?, &mut Callbacks)?, None);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn save() {
    with_crowd(|crowd| {
        put_bytes(&crowd.save());
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn save_agent(agent: u64) {
    with_crowd(|crowd| {
        put_bytes(&crowd.save_agent(Agent::from_bits(agent))?);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn load(is_agent: u32, remaps: u32, shift: f64) {
    let remap = |saved: Entity| saved.get().map_or(saved, |saved| entity(on_entity(saved)));
    let load = Load::new().shift_time(shift as i64);
    let load = if remaps == 0 { load } else { load.entities(&remap) };
    with_crowd(|crowd| {
        with_input(|input| {
            if is_agent == 0 {
                put_report(crowd.load(input.array(), &load, &mut Callbacks)?.report(), None);
            } else {
                let (agent, loaded) = crowd.load_agent(input.array(), &load, &mut Callbacks)?;
                put_report(loaded.report(), Some(agent));
            }
            Ok(())
        })
    });
}

/// The input is the goal's name, or empty for the planner's first.
#[unsafe(no_mangle)]
extern "C" fn plan(agent: u64, planner: usize) {
    with_crowd(|crowd| {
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
