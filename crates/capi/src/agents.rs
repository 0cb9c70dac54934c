//! Agents between ticks: spawning, keys, events, squads and rates.

use std::ffi::c_void;

use etho_runtime::{BehaviorId, Crowd, Entity, Spawn, Status, Value};

use crate::handles::{EthoAgent, EthoBehavior, EthoEvent, EthoKey, EthoSquad};
use crate::pointer::{one, out, slice};
use crate::registry::EthoCrowd;
use crate::result::{EthoResult, Outcome};
use crate::state::CrowdState;
use crate::value::{ETHO_NONE, EthoStatus, EthoType, EthoValue, ForType, Plain, for_type, read_values};

/// A key and what an agent is spawned with: one value, or for a list its elements' fields, one after another.
#[repr(C)]
pub struct EthoParam {
    pub key: EthoKey,
    pub values: *const EthoValue,
    pub count: usize,
}

/// How an agent starts. Zeroed, it is entity 0 with the params' defaults.
#[repr(C)]
pub struct EthoSpawn {
    /// What the behavior reads as `self`.
    pub entity: u64,
    /// Microseconds by which its grid of thinks is shifted.
    pub phase: u64,
    /// The seed of its random stream, if `has_seed` is not zero; otherwise one is made from the crowd's.
    pub seed: u64,
    pub has_seed: u8,
    pub params: *const EthoParam,
    pub param_count: usize,
}

/// Adds an agent, which thinks on the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_spawn(
    crowd: EthoCrowd,
    behavior: EthoBehavior,
    spawn: *const EthoSpawn,
    agent: *mut EthoAgent,
) -> EthoResult {
    crowd.with(|state| {
        let (given, agent) = unsafe { (one(spawn, "spawn")?, out(agent, "agent")?) };
        let given_params = unsafe { slice(given.params, given.param_count, "params") }?;
        state.values.clear();
        for param in given_params {
            for value in unsafe { slice(param.values, param.count, "values") }? {
                state.values.push(unsafe { value.get() }?);
            }
        }
        let mut rest = &state.values[..];
        let params = given_params.iter().map(|param| {
            let values = rest.split_off(..param.count).unwrap_or_default();
            match (param.key.get::<Value>(), values) {
                (Ok(key), &[value]) => Ok(key.with(value)),
                _ => Ok(param.key.list()?.with(values)),
            }
        });
        let params = params.collect::<Outcome<Vec<_>>>()?;
        let spawn = Spawn::new().entity(Entity::new(given.entity)).phase(given.phase).params(&params);
        let spawn = if given.has_seed != 0 { spawn.seed(given.seed) } else { spawn };
        agent.write(state.crowd.spawn(behavior.get()?, &spawn)?.into());
        Ok(())
    })
}

/// Removes an agent, after aborting its actions and running its exits.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_despawn(crowd: EthoCrowd, agent: EthoAgent) -> EthoResult {
    crowd.with(|state| {
        let (crowd, game) = state.with_game();
        Ok(crowd.despawn(agent.get(), game)?)
    })
}

/// An agent's place among those of its behavior, in columns and batches. It keeps it for life.
#[unsafe(no_mangle)]
pub extern "C" fn etho_agent_index(agent: EthoAgent) -> u32 {
    agent.get().index() as u32
}

/// A length for arrays that hold something for each agent of a behavior, at its index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_slots(crowd: EthoCrowd, behavior: EthoBehavior, slots: *mut usize) -> EthoResult {
    unsafe { crowd.give(slots, "slots", |state| Ok(state.crowd.slots(behavior.get()?))) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_get(
    crowd: EthoCrowd,
    agent: EthoAgent,
    key: EthoKey,
    value: *mut EthoValue,
) -> EthoResult {
    unsafe { crowd.give(value, "value", |state| Ok(state.crowd.get::<Value>(agent.get(), key.get()?)?.into())) }
}

/// Writes an agent's input or var, or a shared key of its squad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_set(
    crowd: EthoCrowd,
    agent: EthoAgent,
    key: EthoKey,
    value: *const EthoValue,
) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.set(agent.get(), key.get()?, unsafe { one(value, "value")?.get() }?)?))
}

/// A list's elements' fields, one after another. They are valid until the next call of this function for the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_get_list(
    crowd: EthoCrowd,
    agent: EthoAgent,
    list: EthoKey,
    values: *mut *const EthoValue,
    count: *mut usize,
) -> EthoResult {
    crowd.with(|state| {
        let (values, count) = unsafe { (out(values, "values")?, out(count, "count")?) };
        let fields = state.crowd.get_list(agent.get(), list.list()?)?;
        state.list.clear();
        state.list.extend(fields.into_iter().map(EthoValue::from));
        values.write(state.list.as_ptr());
        count.write(state.list.len());
        Ok(())
    })
}

/// Writes a list from its elements' fields, one after another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_set_list(
    crowd: EthoCrowd,
    agent: EthoAgent,
    list: EthoKey,
    values: *const EthoValue,
    count: usize,
) -> EthoResult {
    crowd.with(|state| {
        Ok(state
            .crowd
            .set_list(agent.get(), list.list()?, unsafe { read_values(values, count, &mut state.values) }?)?)
    })
}

/// Writes an input or var for the agents whose index is `first` and onwards, from an array of `count` values of `kind`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_set_column(
    crowd: EthoCrowd,
    behavior: EthoBehavior,
    key: EthoKey,
    first: usize,
    kind: EthoType,
    values: *const c_void,
    count: usize,
) -> EthoResult {
    struct Write<'a>(&'a mut Crowd, BehaviorId, EthoKey, usize, usize);
    impl ForType for Write<'_> {
        unsafe fn run<T: Plain>(self, values: *mut T::Raw) -> Outcome {
            const PIECE: usize = 1024;
            let Self(crowd, behavior, key, first, count) = self;
            let (key, values) = (key.get::<T>()?, unsafe { slice(values, count, "values") }?);
            if let Some(values) = T::as_they_are(values) {
                return Ok(crowd.set_column(behavior, key, first, values)?);
            }
            let mut piece = [T::default(); PIECE];
            for (number, raw) in values.chunks(PIECE).enumerate() {
                piece.iter_mut().zip(raw).for_each(|(value, &raw)| *value = T::from_raw(raw));
                crowd.set_column(behavior, key, first.saturating_add(number * PIECE), &piece[..raw.len()])?;
            }
            Ok(())
        }
    }
    crowd.with(|state| unsafe { for_type(kind, values, Write(&mut state.crowd, behavior.get()?, key, first, count)) })
}

/// Sends an event with its payload. The agent hears it on the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_send(
    crowd: EthoCrowd,
    agent: EthoAgent,
    event: EthoEvent,
    values: *const EthoValue,
    count: usize,
) -> EthoResult {
    crowd.with(|state| {
        Ok(state.crowd.send(agent.get(), event.get()?, unsafe { read_values(values, count, &mut state.values) }?)?)
    })
}

/// How `root` answered at the agent's last think; ETHO_RUNNING before its first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_result(crowd: EthoCrowd, agent: EthoAgent, result: *mut EthoStatus) -> EthoResult {
    unsafe {
        crowd.give(result, "result", |state| Ok(state.crowd.result(agent.get())?.unwrap_or(Status::Running) as u8))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_new_squad(crowd: EthoCrowd, squad: *mut EthoSquad) -> EthoResult {
    unsafe { crowd.give(squad, "squad", |state| Ok(EthoSquad { id: state.crowd.new_squad().to_bits() })) }
}

#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_disband(crowd: EthoCrowd, squad: EthoSquad) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.disband(squad.get())?))
}

#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_join(crowd: EthoCrowd, agent: EthoAgent, squad: EthoSquad) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.join(agent.get(), squad.get())?))
}

#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_leave(crowd: EthoCrowd, agent: EthoAgent) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.leave(agent.get())?))
}

/// A squad's members. They are valid until the next call of this function for the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_members(
    crowd: EthoCrowd,
    squad: EthoSquad,
    agents: *mut *const EthoAgent,
    count: *mut usize,
) -> EthoResult {
    crowd.with(|CrowdState { crowd, members, .. }| {
        let (agents, count) = unsafe { (out(agents, "agents")?, out(count, "count")?) };
        *members = crowd.members(squad.get())?.iter().map(|&member| member.into()).collect();
        agents.write(members.as_ptr());
        count.write(members.len());
        Ok(())
    })
}

/// An agent's squad. Its `id` is zero if it is in none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_squad_of(crowd: EthoCrowd, agent: EthoAgent, squad: *mut EthoSquad) -> EthoResult {
    crowd.with(|state| {
        let id = state.crowd.squad_of(agent.get())?.map_or(0, |squad| squad.to_bits());
        unsafe { out(squad, "squad") }?.write(EthoSquad { id });
        Ok(())
    })
}

/// Sets the microseconds between an agent's thinks: zero for every tick, ETHO_NONE for its behavior's own rate.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_set_think_every(crowd: EthoCrowd, agent: EthoAgent, microseconds: u64) -> EthoResult {
    crowd.with(|state| {
        Ok(state.crowd.set_think_every(agent.get(), (microseconds != ETHO_NONE).then_some(microseconds))?)
    })
}

/// Among agents that a budget has kept waiting equally long, the higher priority goes first.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_set_priority(crowd: EthoCrowd, agent: EthoAgent, priority: i8) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.set_priority(agent.get(), priority)?))
}

/// Stops an agent's thinking until it is woken.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_sleep(crowd: EthoCrowd, agent: EthoAgent) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.sleep(agent.get())?))
}

/// Has an agent think on the next tick, whether or not it was asleep.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_wake(crowd: EthoCrowd, agent: EthoAgent) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.wake(agent.get())?))
}

/// Has an agent think on the next tick, as when one of its actions has a result. One that sleeps sleeps on.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_nudge(crowd: EthoCrowd, agent: EthoAgent) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.nudge(agent.get())?))
}

/// Stops an agent's thinking and its timers if `is_paused` is not zero, and otherwise lets both go on. Its actions are
/// not aborted, and events and results wait for it.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_set_paused(crowd: EthoCrowd, agent: EthoAgent, is_paused: u8) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.set_paused(agent.get(), is_paused != 0)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_is_paused(crowd: EthoCrowd, agent: EthoAgent, is_paused: *mut u8) -> EthoResult {
    unsafe { crowd.give(is_paused, "is_paused", |state| Ok(state.crowd.is_paused(agent.get())?.into())) }
}
