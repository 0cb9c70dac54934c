//! The calls to the game, and what it can do with a batch meanwhile. `lib/batch.ts` has checked every row.

use alloc::{format, string::ToString, vec::Vec};
use core::cell::Cell;
use core::ffi::c_void;
use core::ptr;

use etho_runtime::{Agent, Batch, BehaviorId, Entity, Error, Event, Fault, Game, Key, List, Row, Status, Value};

use super::agents::with_spawn;
use super::value::{input_values, put_entity, put_value, put_wide, value};
use super::{Outcome, Refusal, finish};
use crate::global::Global;
use crate::input::with_input;
use crate::output::{put_array, put_each, put_nothing, put_number, put_string};

#[link(wasm_import_module = "runtime")]
unsafe extern "C" {
    /// `phase` is a `Phase` of `lib/exports.ts`.
    safe fn on_batch(phase: u32, call: u32, rows: *const Row, count: usize);
    /// `on_fault` and `on_spawned` read their details from the last result that was put.
    safe fn on_fault(is_first: u32);
    safe fn on_spawned();
}

/// The game in JavaScript, which never lets an exception through.
pub(super) struct Callbacks;

struct ActiveBatch<'l, 'a> {
    batch: &'l mut Batch<'a>,
    rows: &'l [Row],
}

/// The `ActiveBatch` of the callback in progress.
static CURRENT: Global<Cell<*mut c_void>> = Global(Cell::new(ptr::null_mut()));
static ROWS: Global<Cell<Vec<Row>>> = Global(Cell::new(Vec::new()));

fn lend(phase: u32, batch: &mut Batch) {
    // `Batch::list_rows` is slower here: a build for size does not vectorise it.
    let (mut room, mut count) = (ROWS.take(), 0);
    room.resize(Batch::MOST, Row::default());
    batch.rows().for_each(|row| {
        room[count] = row;
        count += 1;
    });
    let (call, rows) = (batch.call().to_bits(), &room[..count]);
    let mut lent = ActiveBatch { batch, rows };
    CURRENT.set(ptr::from_mut(&mut lent).cast());
    on_batch(phase, call, rows.as_ptr(), rows.len());
    CURRENT.set(ptr::null_mut());
    ROWS.set(room);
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
            put_wide(fault.agent().to_bits());
            put_entity(fault.entity());
            put_string(&fault.to_string());
        });
        on_fault(fault.is_first().into());
    }

    fn spawned(&mut self, entity: Entity, agent: Result<Agent, Error>) {
        put_array(|| {
            put_entity(entity);
            match agent.map_err(Refusal::from) {
                Ok(agent) => put_wide(agent.to_bits()),
                Err(refusal) => refusal.put(),
            }
        });
        on_spawned();
    }
}

fn with_batch(body: impl FnOnce(&mut Batch, &[Row]) -> Outcome) {
    // SAFETY: `CURRENT` is null, or points into the frame of `lend`, which is waiting for its callback.
    finish(match unsafe { CURRENT.get().cast::<ActiveBatch>().as_mut() } {
        Some(ActiveBatch { batch, rows }) => body(batch, rows),
        None => Err(Refusal::new("stale-handle", &"a batch can be used only in its callback")),
    });
}

fn put_in(batch: &Batch, value: Value) {
    put_value(value, &|text| batch.text_of(text));
}

#[unsafe(no_mangle)]
extern "C" fn batch_name() {
    with_batch(|batch, _| {
        put_string(batch.name());
        Ok(())
    });
}

/// `detail` is a `Detail` of `lib/exports.ts`.
#[unsafe(no_mangle)]
extern "C" fn batch_inspect(row: usize, detail: u32) {
    with_batch(|batch, rows| {
        match detail {
            0 => put_wide(batch.agent(rows[row]).to_bits()),
            1 => put_entity(batch.entity(rows[row])),
            2 => put_number(batch.tag(rows[row]) as f64),
            3 => put_number(batch.behavior().to_bits().into()),
            _ => put_each(batch.args(rows[row]), |value| put_in(batch, value)),
        }
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_column(position: usize) {
    with_batch(|batch, rows| {
        let column = batch.arguments(position);
        put_each(rows, |&row| put_in(batch, column.get(row)));
        Ok(())
    });
}

/// A negative row is every row.
#[unsafe(no_mangle)]
extern "C" fn batch_answer(row: isize, status: usize) {
    with_batch(|batch, rows| {
        let status = [Status::Running, Status::Success, Status::Failure][status];
        usize::try_from(row).map_or_else(|_| batch.answer_all(status), |row| batch.answer(rows[row], status));
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_reply(row: usize, ty: f64, x: f64, y: f64, z: f64) {
    with_batch(|batch, rows| {
        let reply = value([ty, x, y, z]);
        if let (Value::Variant(variant), Some(result)) = (reply, batch.info().result()) {
            let name = batch.text_of(variant.name());
            if !result.variants().iter().any(|variant| variant == name) {
                return Err(Refusal::new("wrong-type", &format!("`{}` cannot answer `{name}`", batch.name())));
            }
        }
        batch.reply(rows[row], reply);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_get(row: usize, key: u32) {
    with_batch(|batch, rows| {
        put_in(batch, batch.get(rows[row], Key::from_bits(key))?);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_get_list(row: usize, list: u32) {
    with_batch(|batch, rows| {
        put_each(batch.get_list(rows[row], List::from_bits(list))?, |value| put_in(batch, value));
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_set(row: usize, key: u32, ty: f64, x: f64, y: f64, z: f64) {
    with_batch(|batch, rows| Ok(batch.set(rows[row], Key::from_bits(key), value([ty, x, y, z]))?));
}

#[unsafe(no_mangle)]
extern "C" fn batch_set_list(row: usize, list: u32) {
    with_batch(|batch, rows| Ok(batch.set_list(rows[row], List::from_bits(list), &input_values())?));
}

#[unsafe(no_mangle)]
extern "C" fn batch_output(position: usize) {
    with_batch(|batch, _| {
        batch.output::<Value>(position).map_or_else(|| put_nothing(), |key| put_number(key.to_bits().into()));
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_set_tag(row: usize, tag: f64) {
    with_batch(|batch, rows| {
        batch.set_tag(rows[row], tag as u64);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_find_text() {
    with_batch(|batch, _| {
        let text = with_input(|input| batch.find_text(input.string()));
        text.map_or_else(|| put_nothing(), |text| put_number(text.to_bits().into()));
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_send(row: usize, to: u64, event: u32) {
    with_batch(|batch, rows| {
        batch.send(rows[row], Agent::from_bits(to), Event::from_bits(event), &input_values());
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_spawn(row: usize, behavior: u32, me: f64, seed: f64, phase: f64) {
    with_batch(|batch, rows| {
        with_spawn([me, seed, phase], |spawn| batch.spawn(rows[row], BehaviorId::from_bits(behavior), spawn));
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn batch_despawn(row: usize, agent: u64) {
    with_batch(|batch, rows| {
        batch.despawn(rows[row], Agent::from_bits(agent));
        Ok(())
    });
}
