//! Reloads and saves.

use std::ffi::c_void;

use etho_runtime::{Entity, Load};

use crate::handles::EthoAgent;
use crate::pointer::{out, slice};
use crate::registry::{EthoCrowd, EthoPack};
use crate::result::{EthoResult, Outcome};
use crate::state::{CrowdState, EthoRunning};
use crate::value::{EthoBytes, Plain};

/// Gives the present entity for a saved one. Null leaves them as they were.
pub type EthoRemap = Option<unsafe extern "C" fn(user: *mut c_void, entity: u64) -> u64>;

/// Takes a new pack and keeps what still has a meaning; what is gone is aborted. `report` is text that tells what was
/// kept and reset. A pack that does not fit what has been bound changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_reload(crowd: EthoCrowd, pack: EthoPack, report: *mut EthoBytes) -> EthoResult {
    crowd.with(|state| {
        let (report, (crowd, game)) = (unsafe { out(report, "report") }?, state.with_game());
        let text = crowd.reload(&pack.get()?, game)?.to_string();
        report.write(state.lend(text));
        Ok(())
    })
}

/// The whole crowd as bytes, which any host and any later version can load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_save(crowd: EthoCrowd, save: *mut EthoBytes) -> EthoResult {
    unsafe { crowd.give(save, "save", |state| Ok(state.lend(state.crowd.save()))) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_save_agent(crowd: EthoCrowd, agent: EthoAgent, save: *mut EthoBytes) -> EthoResult {
    unsafe { crowd.give(save, "save", |state| Ok(state.lend(state.crowd.save_agent(agent.get())?))) }
}

fn with_load<T>(shift: i64, remap: EthoRemap, user: *mut c_void, load: impl FnOnce(&Load) -> T) -> T {
    let options = Load::new().shift_time(shift);
    match remap {
        Some(remap) => load(&options.entities(&|entity| Entity::new(unsafe { remap(user, entity.raw()) }))),
        None => load(&options),
    }
}

impl CrowdState {
    /// A polled crowd queues a start, with a new ticket and no arguments, for each action of a loaded agent.
    fn adopt(&mut self, agents: Vec<etho_runtime::Agent>) -> Outcome {
        Ok(agents
            .into_iter()
            .filter(|_| self.is_polled)
            .try_for_each(|agent| self.game.adopt(&mut self.crowd, agent))?)
    }
}

/// Replaces all agents with a saved crowd's. Their handles are valid again if the behaviors were bound in the same
/// order. etho_crowd_running then tells which actions to take up; a polled crowd queues a start without arguments for each.
/// If the next tick is earlier than the save's clock, the saved times shift so that none has passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_load(
    crowd: EthoCrowd,
    bytes: *const u8,
    size: usize,
    remap: EthoRemap,
    user: *mut c_void,
    report: *mut EthoBytes,
) -> EthoResult {
    unsafe { etho_crowd_load_shifted(crowd, bytes, size, 0, remap, user, report) }
}

/// As etho_crowd_load, and adds `shift` microseconds to every saved time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_load_shifted(
    crowd: EthoCrowd,
    bytes: *const u8,
    size: usize,
    shift: i64,
    remap: EthoRemap,
    user: *mut c_void,
    report: *mut EthoBytes,
) -> EthoResult {
    crowd.with(|state| {
        let (bytes, report) = unsafe { (slice(bytes, size, "bytes")?, out(report, "report")?) };
        let (crowd, game) = state.with_game();
        let text = with_load(shift, remap, user, |load| crowd.load(bytes, load, game))?.report().to_string();
        state.game.forget_tickets();
        state.adopt(state.crowd.agents().collect())?;
        report.write(state.lend(text));
        Ok(())
    })
}

/// Adds an agent that etho_crowd_save_agent saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_load_agent(
    crowd: EthoCrowd,
    bytes: *const u8,
    size: usize,
    remap: EthoRemap,
    user: *mut c_void,
    agent: *mut EthoAgent,
) -> EthoResult {
    unsafe { etho_crowd_load_agent_shifted(crowd, bytes, size, 0, remap, user, agent) }
}

/// As etho_crowd_load_agent, and adds `shift` microseconds to every saved time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_load_agent_shifted(
    crowd: EthoCrowd,
    bytes: *const u8,
    size: usize,
    shift: i64,
    remap: EthoRemap,
    user: *mut c_void,
    agent: *mut EthoAgent,
) -> EthoResult {
    crowd.with(|state| {
        let (bytes, agent) = unsafe { (slice(bytes, size, "bytes")?, out(agent, "agent")?) };
        let (crowd, game) = state.with_game();
        let (loaded, _) = with_load(shift, remap, user, |load| crowd.load_agent(bytes, load, game))?;
        state.adopt(vec![loaded])?;
        agent.write(loaded.into());
        Ok(())
    })
}

/// All the actions that are running. They are valid until the next call of this function for the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_running(
    crowd: EthoCrowd,
    actions: *mut *const EthoRunning,
    count: *mut usize,
) -> EthoResult {
    crowd.with(|CrowdState { crowd, running, .. }| {
        let (actions, count) = unsafe { (out(actions, "actions")?, out(count, "count")?) };
        running.clear();
        for agent in crowd.agents() {
            let entity = crowd.entity(agent)?.raw();
            for action in crowd.running_actions(agent)? {
                running.push(EthoRunning {
                    agent: agent.into(),
                    entity,
                    tag: action.tag(),
                    call: action.call().into(),
                });
            }
        }
        actions.write(running.as_ptr());
        count.write(running.len());
        Ok(())
    })
}
