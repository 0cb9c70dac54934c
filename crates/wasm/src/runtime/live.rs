//! Reloads and saves.

use alloc::string::ToString;

use etho_runtime::{Agent, Entity, Load, Report};

use super::batch::Callbacks;
use super::value::{entity, put_agent, put_flag};
use super::{input_pack, try_with_crowd, with_crowd};
use crate::input::with_input;
use crate::output::{put_array, put_bytes, put_nothing, put_string};

#[link(wasm_import_module = "runtime")]
unsafe extern "C" {
    /// The present entity for a saved one.
    safe fn on_entity(saved: u64) -> f64;
}

fn put_report(report: &Report, agent: Option<Agent>) {
    put_array(|| {
        put_flag(report.kept_everything());
        put_string(&report.to_string());
        agent.map_or_else(|| put_nothing(), put_agent);
    });
}

#[unsafe(no_mangle)]
extern "C" fn reload() {
    try_with_crowd(|crowd| crowd.reload(&input_pack()?, &mut Callbacks).map(|report| put_report(&report, None)));
}

#[unsafe(no_mangle)]
extern "C" fn save() {
    with_crowd(|crowd| put_bytes(&crowd.save()));
}

#[unsafe(no_mangle)]
extern "C" fn save_agent(agent: u64) {
    try_with_crowd(|crowd| crowd.save_agent(Agent::from_bits(agent)).map(|bytes| put_bytes(&bytes)));
}

#[unsafe(no_mangle)]
extern "C" fn load(is_agent: u32, remaps: u32, shift: f64) {
    let remap = |saved: Entity| saved.get().map_or(saved, |saved| entity(on_entity(saved)));
    let load = Load::new().shift_time(shift as i64);
    let load = if remaps == 0 { load } else { load.entities(&remap) };
    try_with_crowd(|crowd| {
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
