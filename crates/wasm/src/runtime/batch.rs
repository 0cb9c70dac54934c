//! The calls to the game, and what it can do with a batch meanwhile. `lib/batch.ts` has checked every row,
//! and passes its agent's index.

use alloc::{format, string::ToString};
use core::cell::Cell;
use core::ffi::c_void;
use core::ptr;

use etho_runtime::{Agent, Batch, BehaviorId, Entity, Error, Event, Fault, Game, Key, List, Row, Status, Value};

use super::agents::with_spawn;
use super::value::{input_values, put_agent, put_entity, put_value, value};
use super::{Refusal, finish};
use crate::global::Global;
use crate::input::with_input;
use crate::output::{put_array, put_each, put_nothing, put_number, put_string};

#[link(wasm_import_module = "runtime")]
unsafe extern "C" {
    /// `phase` is a `Phase` of `lib/exports.ts`.
    safe fn on_batch(phase: u32, call: u32);
    /// `on_fault` and `on_spawned` read their details from the last result that was put.
    safe fn on_fault(is_first: u32);
    safe fn on_spawned();
}

/// The game in JavaScript, which never lets an exception through.
pub(super) struct Callbacks;

/// The `Batch` of the callback in progress.
static CURRENT: Global<Cell<*mut c_void>> = Global(Cell::new(ptr::null_mut()));

#[inline(never)]
fn lend(phase: u32, batch: &mut Batch) {
    let call = batch.call().to_bits();
    CURRENT.set(ptr::from_mut(batch).cast());
    on_batch(phase, call);
    CURRENT.set(ptr::null_mut());
}

impl Game for Callbacks {
    fn start(&mut self, batch: &mut Batch) {
        lend(0, batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        lend(1, batch);
    }

    fn abort(&mut self, batch: &mut Batch) {
        lend(2, batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        lend(3, batch);
    }

    fn query(&mut self, batch: &mut Batch) {
        lend(4, batch);
    }

    fn fault(&mut self, fault: &Fault) {
        put_array(|| {
            put_agent(fault.agent());
            put_entity(fault.entity());
            put_string(&fault.to_string());
        });
        on_fault(fault.is_first().into());
    }

    fn spawned(&mut self, entity: Entity, agent: Result<Agent, Error>) {
        put_array(|| {
            put_entity(entity);
            match agent.map_err(Refusal::from) {
                Ok(agent) => put_agent(agent),
                Err(refusal) => refusal.put(),
            }
        });
        on_spawned();
    }
}

/// Outside a callback it refuses the call, and gives the default.
fn with_batch<T: Default>(body: impl FnOnce(&mut Batch) -> T) -> T {
    // SAFETY: `CURRENT` is null, or the argument of a `lend` that is waiting for its callback.
    unsafe { CURRENT.get().cast::<Batch>().as_mut() }.map(body).unwrap_or_else(|| {
        refuse_stale_batch();
        T::default()
    })
}

fn try_with_batch(body: impl FnOnce(&mut Batch) -> Result<(), Error>) {
    with_batch(|batch| finish(body(batch).map_err(Refusal::from)));
}

#[inline(never)]
fn refuse_stale_batch() {
    finish(Err(Refusal::new("stale-handle", &"a batch can be used only in its callback")));
}

fn put_in(batch: &Batch, value: Value) {
    put_value(value, &|text| batch.text_of(text));
}

#[unsafe(no_mangle)]
extern "C" fn batch_name() {
    with_batch(|batch| put_string(batch.name()));
}

/// Lists the agents' indices at `batch_indices`, and returns how many they are.
#[unsafe(no_mangle)]
extern "C" fn batch_list() -> usize {
    with_batch(|batch| super::rows::list(batch))
}

/// `detail` is a `Detail` of `lib/exports.ts`.
#[unsafe(no_mangle)]
extern "C" fn batch_inspect(row: Row, detail: u32) {
    with_batch(|batch| match detail {
        0 => put_agent(batch.agent(row)),
        1 => put_entity(batch.entity(row)),
        2 => put_number(batch.tag(row) as f64),
        _ => put_number(batch.behavior().to_bits().into()),
    });
}

/// The address of one word of an argument for lane 0. It is one more if that word serves every lane.
#[unsafe(no_mangle)]
extern "C" fn batch_argument_words(position: usize, word: usize) -> usize {
    with_batch(|batch| {
        let (words, is_constant) = batch.argument_words(position, word);
        words.as_ptr().expose_provenance() + usize::from(is_constant)
    })
}

#[unsafe(no_mangle)]
extern "C" fn batch_argument(row: Row, position: usize) {
    with_batch(|batch| put_in(batch, batch.arg(row, position)));
}

/// The index `u32::MAX` is every row.
#[unsafe(no_mangle)]
extern "C" fn batch_answer(row: Row, status: usize) {
    with_batch(|batch| {
        let status = [Status::Running, Status::Success, Status::Failure][status];
        if row.index() == u32::MAX as usize { batch.answer_all(status) } else { batch.answer(row, status) }
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_reply(row: Row, ty: f64, x: f64, y: f64, z: f64) {
    with_batch(|batch| {
        let reply = value([ty, x, y, z]);
        if let (Value::Variant(variant), Some(result)) = (reply, batch.info().result()) {
            let name = batch.text_of(variant.name());
            if !result.variants().iter().any(|variant| variant == name) {
                return finish(Err(Refusal::new("wrong-type", &format!("`{}` cannot answer `{name}`", batch.name()))));
            }
        }
        batch.reply(row, reply);
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_get(row: Row, key: u32) {
    try_with_batch(|batch| batch.get(row, Key::from_bits(key)).map(|value| put_in(batch, value)));
}

#[unsafe(no_mangle)]
extern "C" fn batch_get_list(row: Row, list: u32) {
    try_with_batch(|batch| {
        put_each(batch.get_list(row, List::from_bits(list))?, |value| put_in(batch, value));
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_set(row: Row, key: u32, ty: f64, x: f64, y: f64, z: f64) {
    try_with_batch(|batch| batch.set(row, Key::from_bits(key), value([ty, x, y, z])));
}

#[unsafe(no_mangle)]
extern "C" fn batch_set_list(row: Row, list: u32) {
    try_with_batch(|batch| batch.set_list(row, List::from_bits(list), &input_values()));
}

#[unsafe(no_mangle)]
extern "C" fn batch_output(position: usize) {
    with_batch(|batch| {
        batch.output::<Value>(position).map_or_else(|| put_nothing(), |key| put_number(key.to_bits().into()))
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_set_tag(row: Row, tag: f64) {
    with_batch(|batch| batch.set_tag(row, tag as u64));
}

#[unsafe(no_mangle)]
extern "C" fn batch_find_text() {
    with_batch(|batch| {
        let text = with_input(|input| batch.find_text(input.string()));
        text.map_or_else(|| put_nothing(), |text| put_number(text.to_bits().into()));
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_send(row: Row, to: u64, event: u32) {
    with_batch(|batch| batch.send(row, Agent::from_bits(to), Event::from_bits(event), &input_values()));
}

#[unsafe(no_mangle)]
extern "C" fn batch_spawn(row: Row, behavior: u32, me: f64, seed: f64, phase: f64) {
    with_batch(|batch| with_spawn([me, seed, phase], |spawn| batch.spawn(row, BehaviorId::from_bits(behavior), spawn)));
}

#[unsafe(no_mangle)]
extern "C" fn batch_despawn(row: Row, agent: u64) {
    with_batch(|batch| batch.despawn(row, Agent::from_bits(agent)));
}
