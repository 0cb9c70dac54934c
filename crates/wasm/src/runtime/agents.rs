//! Agents between ticks: their lives, keys, events and squads.

use alloc::vec::Vec;

use etho_runtime::{Agent, AnyKey, BehaviorId, Event, Key, List, Param, RawColumn, Spawn, Squad, Value};

use super::batch::Callbacks;
use super::value::{TYPES, entity, input_values, put_agent, put_entity, put_flag, put_value, put_wide, value};
use super::{borrow_crowd, try_with_crowd, with_crowd};
use crate::input::with_input;
use crate::output::{put_each, put_nothing, put_number, put_string};

/// Lends a spawn whose params are the input: for each, `[key, is a list, count, 0]` and then that many values.
/// A negative seed is none.
pub(super) fn with_spawn<T>([me, seed, phase]: [f64; 3], body: impl FnOnce(&Spawn) -> T) -> T {
    let mut given: Vec<(AnyKey, Vec<Value>)> = Vec::new();
    with_input(|input| {
        let mut rows = input.array::<[f64; 4]>().iter().copied();
        while let Some([key, is_list, count, _]) = rows.next() {
            let values = rows.by_ref().take(count as usize).map(value).collect();
            given.push((AnyKey::from_bits(key as u32, is_list != 0.0), values));
        }
    });
    let params: Vec<Param> = given.iter().map(|(key, values)| key.with(values)).collect();
    let spawn = Spawn::new().entity(entity(me)).phase(phase as u64).params(&params);
    body(&if seed < 0.0 { spawn } else { spawn.seed(seed as u64) })
}

#[unsafe(no_mangle)]
extern "C" fn spawn(behavior: u32, me: f64, seed: f64, phase: f64) {
    try_with_crowd(|crowd| {
        with_spawn([me, seed, phase], |spawn| crowd.spawn(BehaviorId::from_bits(behavior), spawn)).map(put_agent)
    });
}

/// `change` is a `Change` of `lib/exports.ts`. Only the last three take `amount`.
#[unsafe(no_mangle)]
extern "C" fn change(agent: u64, change: u32, amount: f64) {
    let agent = Agent::from_bits(agent);
    try_with_crowd(|crowd| match change {
        0 => crowd.despawn(agent, &mut Callbacks),
        1 => crowd.leave(agent),
        2 => crowd.sleep(agent),
        3 => crowd.wake(agent),
        4 => crowd.nudge(agent),
        5 => crowd.set_priority(agent, amount as i8),
        6 => crowd.set_paused(agent, amount != 0.0),
        _ => crowd.set_think_every(agent, (amount >= 0.0).then_some(amount as u64)),
    });
}

/// `aspect` is an `Aspect` of `lib/exports.ts`.
#[unsafe(no_mangle)]
extern "C" fn inspect(agent: u64, aspect: u32) {
    let agent = Agent::from_bits(agent);
    try_with_crowd(|crowd| {
        match aspect {
            0 => put_flag(crowd.contains(agent)),
            1 => put_flag(crowd.is_paused(agent)?),
            2 => put_entity(crowd.entity(agent)?),
            3 => crowd.squad_of(agent)?.map_or_else(|| put_nothing(), |squad| put_wide(squad.to_bits())),
            4 => put_each(crowd.active_states(agent)?, put_string),
            5 => put_each(crowd.running_actions(agent)?, |action| put_string(crowd.name_of(action.call()))),
            6 => crowd.goal_of(agent)?.map_or_else(|| put_nothing(), put_string),
            _ => put_each(crowd.plan_of(agent)?, |step| put_string(&step)),
        }
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn agents() {
    with_crowd(|crowd| put_each(crowd.agents(), put_agent));
}

#[unsafe(no_mangle)]
extern "C" fn slots(behavior: u32) {
    with_crowd(|crowd| put_number(crowd.slots(BehaviorId::from_bits(behavior)) as f64));
}

#[unsafe(no_mangle)]
extern "C" fn get(agent: u64, key: u32) {
    try_with_crowd(|crowd| {
        put_value(crowd.get(Agent::from_bits(agent), Key::from_bits(key))?, &|text| crowd.text_of(text));
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn set(agent: u64, key: u32, ty: f64, x: f64, y: f64, z: f64) {
    try_with_crowd(|crowd| crowd.set(Agent::from_bits(agent), Key::from_bits(key), value([ty, x, y, z])));
}

#[unsafe(no_mangle)]
extern "C" fn get_list(agent: u64, list: u32) {
    try_with_crowd(|crowd| {
        let values = crowd.get_list(Agent::from_bits(agent), List::from_bits(list))?;
        put_each(values, |value| put_value(value, &|text| crowd.text_of(text)));
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn set_list(agent: u64, list: u32) {
    try_with_crowd(|crowd| crowd.set_list(Agent::from_bits(agent), List::from_bits(list), &input_values()));
}

#[unsafe(no_mangle)]
extern "C" fn set_column(behavior: u32, key: u32, first: usize) {
    try_with_crowd(|crowd| {
        crowd.set_column(BehaviorId::from_bits(behavior), Key::from_bits(key), first, &input_values())
    });
}

/// The input is a byte for each bool, or else the values' words. If it returns false, `set_column` must do the work.
#[unsafe(no_mangle)]
extern "C" fn try_set_column(behavior: u32, key: u32, first: usize, ty: usize) -> bool {
    borrow_crowd().is_ok_and(|mut crowd| {
        with_input(|input| {
            let values =
                if ty == 0 { RawColumn::Bools(input.array()) } else { RawColumn::Words(TYPES[ty], input.array()) };
            crowd.try_set_column(BehaviorId::from_bits(behavior), Key::from_bits(key), first, values)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn send_event(agent: u64, event: u32) {
    try_with_crowd(|crowd| crowd.send(Agent::from_bits(agent), Event::from_bits(event), &input_values()));
}

#[unsafe(no_mangle)]
extern "C" fn new_squad() {
    with_crowd(|crowd| put_wide(crowd.new_squad().to_bits()));
}

#[unsafe(no_mangle)]
extern "C" fn disband(squad: u64) {
    try_with_crowd(|crowd| crowd.disband(Squad::from_bits(squad)));
}

#[unsafe(no_mangle)]
extern "C" fn join(agent: u64, squad: u64) {
    try_with_crowd(|crowd| crowd.join(Agent::from_bits(agent), Squad::from_bits(squad)));
}

#[unsafe(no_mangle)]
extern "C" fn members(squad: u64) {
    try_with_crowd(|crowd| {
        crowd.members(Squad::from_bits(squad)).map(|members| put_each(members.iter().copied(), put_agent))
    });
}
