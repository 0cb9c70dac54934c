//! The runtime's `Game`: it hands each batch to the dispatcher in `calls.lua`.

use std::cell::RefCell;
use std::rc::Rc;

use etho_runtime::{Batch, Fault, Game, Status};
use mlua::{Error, Function, Lua, Result, Table};

use crate::arrays;
use crate::batch::BatchSlot;
use crate::bind::{Handler, Kind, Names};
use crate::scalar::Scalar;

/// What a crowd shares with its view of a batch.
pub struct Shared {
    pub handlers: Vec<Handler>,
    pub names: RefCell<Rc<Names>>,
    pub batch_slot: BatchSlot,
}

pub struct LuaGame<'a> {
    lua: &'a Lua,
    shared: Rc<Shared>,
    dispatch: Function,
    indices: Table,
    faults: Table,
    /// The dispatcher catches the game's errors, so this is Lua's own, such as a lack of memory.
    failure: Option<Error>,
}

impl<'a> LuaGame<'a> {
    /// `callbacks` comes with each call and is never kept: Lua could not collect a crowd that Rust refers to.
    pub fn new(lua: &'a Lua, shared: &Rc<Shared>, callbacks: &Table) -> Result<Self> {
        let (dispatch, indices, faults) = (callbacks.raw_get(1)?, callbacks.raw_get(2)?, callbacks.raw_get(3)?);
        Ok(Self { lua, shared: shared.clone(), dispatch, indices, faults, failure: None })
    }

    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn call(&mut self, kind: Kind, phase: &str, batch: &mut Batch) {
        let (handlers, name) = (&self.shared.handlers, batch.name());
        let found = handlers.binary_search_by(|handler| (&*handler.name, handler.kind as u8).cmp(&(name, kind as u8)));
        let Ok(position) = found else { return };
        let Some(phase) = handlers[position].phases.iter().position(|wanted| wanted == phase) else { return };
        let behavior = batch.behavior().to_bits();
        let outcome = self.shared.batch_slot.lend(batch, |rows| {
            arrays::write(self.lua, &self.indices, rows, |row| Scalar::Integer(row.index() as i64 + 1))?;
            self.dispatch.call::<Option<bool>>((position + 1, phase + 1, behavior, rows.len()))
        });
        if let Ok(Some(has_succeeded)) = outcome {
            batch.answer_all(if has_succeeded { Status::Success } else { Status::Failure });
        }
        self.note(outcome.map(drop));
    }

    fn note(&mut self, outcome: Result<()>) {
        self.failure = self.failure.take().or(outcome.err());
    }
}

impl Game for LuaGame<'_> {
    fn start(&mut self, batch: &mut Batch) {
        self.call(Kind::Action, "start", batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        self.call(Kind::Action, "update", batch);
    }

    fn abort(&mut self, batch: &mut Batch) {
        self.call(Kind::Action, "abort", batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        self.call(Kind::Command, "batch", batch);
    }

    fn query(&mut self, batch: &mut Batch) {
        self.call(Kind::Query, "batch", batch);
    }

    fn fault(&mut self, fault: &Fault) {
        let agent = fault.agent();
        let note = || {
            let entry = self.lua.create_table_from([("message", fault.to_string())])?;
            entry.set("behavior", agent.behavior().to_bits())?;
            entry.set("index", agent.index() + 1)?;
            entry.set("is_first", fault.is_first())?;
            self.faults.raw_push(entry)
        };
        let outcome = note();
        self.note(outcome);
    }
}
