//! The crowd's callbacks: inputs come from the parents' properties, and calls go to their methods.

use std::rc::Rc;

use etho_format::CallKind;
use etho_runtime::{AnyKey, Batch, Fault, Game, Key, Row, Senses, Status, Type, Value};
use godot::global::PrintLevel;
use godot::prelude::*;

use crate::actor::Actor;
use crate::binding::{Binding, Input, Methods};
use crate::classes::{Etho, EthoOutput};
use crate::coroutine::{self, Coroutine};
use crate::declarations::Field;
use crate::engine::{self, Refusal, Unpacked};
use crate::host::Host;
use crate::log::{self, Error};
use crate::members;
use crate::values::{Converter, Keys};

/// The tag of a running action tells how it stands in Godot. Saves and snapshots hold it, and so the results that agents
/// have yet to hear.
pub mod tag {
    /// Its method has returned `RUNNING`.
    pub const POLLED: u64 = 0;
    /// Its method is to be called from the start.
    pub const NOT_STARTED: u64 = u64::MAX;
    pub const SUCCEEDED: u64 = u64::MAX - 1;
    pub const FAILED: u64 = u64::MAX - 2;
    // Any other is the number of a coroutine. One that is not running counts as `NOT_STARTED`.
}

pub struct Callbacks<'a>(pub &'a Host);

impl Game for Callbacks<'_> {
    fn sense(&mut self, senses: &mut Senses) {
        let actors = self.0.actors.borrow();
        let Some(actors) = actors.of(senses.behavior()) else { return };
        // A pass of its own, in which the CPU can wait for many at once.
        senses.rows().filter_map(|row| actors.get(row.index())?.as_ref()).for_each(|actor| actor.parent.prefetch());
        for row in senses.rows() {
            let Some(Some(actor)) = actors.get(row.index()) else { continue };
            let Some(binding) = &*actor.binding.borrow() else { continue };
            for input in &binding.inputs {
                match (input.plain, input.handle, actor.parent.property(&input.property)) {
                    (Some(Type::Float), AnyKey::One(key), Unpacked::Float(value)) => {
                        _ = senses.set(row, Key::from_bits(key.to_bits()), value as f32);
                    }
                    (Some(Type::Bool), AnyKey::One(key), Unpacked::Bool(value)) => {
                        _ = senses.set(row, Key::from_bits(key.to_bits()), value);
                    }
                    // A missing property has been reported, and leaves its input as it is.
                    (ty, _, Unpacked::Nil)
                        if ty != Some(Type::Entity)
                            && engine::member(actor.parent.variant(), &input.property).is_none() => {}
                    (.., given) => {
                        if let Err(error) = self.write_input(senses, row, binding, input, given) {
                            binding.report(&input.property, format_args!("the input `{}` {error}", input.property));
                        }
                    }
                }
            }
        }
    }

    fn start(&mut self, batch: &mut Batch) {
        self.each(batch, |callback| callback.start());
    }

    fn update(&mut self, batch: &mut Batch) {
        self.each(batch, |callback| callback.update());
    }

    fn abort(&mut self, batch: &mut Batch) {
        self.each(batch, |callback| callback.abort());
    }

    fn command(&mut self, batch: &mut Batch) {
        self.each(batch, |callback| _ = callback.call(CallKind::Command, &callback.methods.main));
    }

    fn query(&mut self, batch: &mut Batch) {
        if let Some(result) = batch.info().result().map(Field::from) {
            self.each(batch, |callback| callback.query(&result));
        }
    }

    fn fault(&mut self, fault: &Fault) {
        if fault.is_first() {
            let node = self.0.entities.borrow().object(fault.entity()).to_variant();
            let file = fault.file().map_or("etho".into(), |file| format!("res://{file}"));
            let message = format_args!("the agent of {node}, in `{}`: {}", fault.behavior(), fault.cause());
            log::at(PrintLevel::Warn, &file, fault.line().unwrap_or(0), message);
        }
    }

    fn take_new_texts(&mut self) -> Vec<String> {
        self.0.crowd.take_new_texts()
    }
}

impl Callbacks<'_> {
    #[inline(never)]
    fn write_input(
        &self,
        senses: &mut Senses,
        row: Row,
        binding: &Binding,
        input: &Input,
        given: Unpacked,
    ) -> Result<(), Error> {
        let given = match given {
            Unpacked::Other(method) if method.get_type() == VariantType::CALLABLE => {
                method.to::<Callable>().callv(&VarArray::new()).into()
            }
            given => given,
        };
        let (key, converter) =
            (&binding.declarations.keys[input.position], Converter { host: self.0, enums: &binding.enums });
        match (input.handle, &key.record_field) {
            (AnyKey::List(list), _) => senses.set_list(row, list, &converter.key(key, &given.pack())?)?,
            (AnyKey::One(to), Some(name)) => {
                senses.set(row, to, converter.field_of(&given.pack(), name, &key.fields[0])?)?
            }
            (AnyKey::One(to), None) => senses.set(row, to, converter.value(&key.fields[0], given)?)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn each(&self, batch: &mut Batch, run: impl Fn(&mut Callback)) {
        let actors = self.0.actors.borrow();
        let Some(actors) = actors.of(batch.behavior()) else { return };
        let has_args = batch.info().params().len() > 0;
        // Neighbours mostly have the same script.
        let mut last: Option<(Rc<Binding>, Rc<Methods>)> = None;
        for row in batch.rows() {
            let Some(Some(actor)) = actors.get(row.index()) else { continue };
            let Some(binding) = &*actor.binding.borrow() else { continue };
            last.take_if(|last| !Rc::ptr_eq(&last.0, binding));
            let look_up =
                || (binding.clone(), binding.methods(batch.call(), || (batch.name().into(), actor.parent.node())));
            let methods = &last.get_or_insert_with(look_up).1;
            run(&mut Callback { host: self.0, batch, row, actor, binding, methods, has_args });
        }
    }
}

/// One agent's part of a batch.
struct Callback<'a, 'b> {
    host: &'a Host,
    batch: &'a mut Batch<'b>,
    row: Row,
    actor: &'a Rc<Actor>,
    binding: &'a Binding,
    methods: &'a Methods,
    has_args: bool,
}

impl Callback<'_, '_> {
    #[inline]
    fn start(&mut self) {
        if self.actor.has_left() {
            return self.batch.set_tag(self.row, tag::NOT_STARTED);
        }
        self.run(&self.methods.main, Status::Success);
    }

    #[inline]
    fn update(&mut self) {
        match (self.batch.tag(self.row), &self.methods.update) {
            _ if self.actor.has_left() => {}
            (tag::POLLED, Some(update)) => self.run(update, Status::Running),
            (tag::POLLED, None) => self.run(&self.methods.main, Status::Success),
            (tag::SUCCEEDED, _) => self.batch.answer(self.row, Status::Success),
            (tag::FAILED, _) => self.batch.answer(self.row, Status::Failure),
            (number, _) => self.update_coroutine(number),
        }
    }

    fn update_coroutine(&mut self, number: u64) {
        let is_stuck = self.actor.coroutines.borrow().get(&number).map(Coroutine::is_stuck);
        let status = match (is_stuck, &self.methods.update) {
            // It has returned during this tick, and its agent hears the result in the next.
            (None, _) if self.host.has_returned(number) => Status::Running,
            (None, _) => {
                self.batch.set_tag(self.row, tag::POLLED);
                return self.start();
            }
            (Some(true), _) => {
                self.abort();
                Status::Failure
            }
            (Some(false), Some(update)) => {
                let result = self.call(CallKind::Action, update);
                result.map_or(Status::Failure, |result| status(self.binding, update, &result, Status::Running))
            }
            (Some(false), None) => Status::Running,
        };
        if status != Status::Running {
            self.stop_coroutine(number);
            self.batch.answer(self.row, status);
        }
    }

    /// Calls a method of an action that has no coroutine. `if_nothing` is what it means when it returns nothing.
    #[inline(always)]
    fn run(&mut self, method: &StringName, if_nothing: Status) {
        let status = match self.call(CallKind::Action, method) {
            None => Status::Failure,
            Some(Unpacked::Other(state)) if coroutine::is_suspended(&state) => return self.adopt(method, state),
            Some(result) => status(self.binding, method, &result, if_nothing),
        };
        if status != Status::Running {
            self.batch.answer(self.row, status);
        }
    }

    fn adopt(&mut self, method: &StringName, state: Variant) {
        let (number, actor, method) = (self.host.next_coroutine_number(), Rc::downgrade(self.actor), method.clone());
        let on_return = move |result: Variant| {
            let Some((actor, host)) = actor.upgrade().zip(crate::host::get().ok()) else { return };
            let Some(binding) = actor.binding() else { return };
            let tag = match status(&binding, &method, &result.into(), Status::Success) {
                Status::Running => tag::NOT_STARTED,
                Status::Success => tag::SUCCEEDED,
                Status::Failure => tag::FAILED,
            };
            host.end_coroutine(&actor, number, tag);
        };
        let coroutine = Coroutine::adopt(state, Rc::downgrade(self.actor), Some(Box::new(on_return)));
        self.actor.coroutines.borrow_mut().insert(number, coroutine);
        self.batch.set_tag(self.row, number);
    }

    /// Returns whether it was running.
    fn stop_coroutine(&self, number: u64) -> bool {
        // Its locals are freed with it, which can run scripts, so the borrow ends first.
        let coroutine = self.actor.coroutines.borrow_mut().remove(&number);
        coroutine.is_some()
    }

    #[inline]
    fn abort(&mut self) {
        let tag = self.batch.tag(self.row);
        let was_running = tag == tag::POLLED || self.stop_coroutine(tag);
        if let Some(abort) = self.methods.abort.as_ref().filter(|_| was_running) {
            let result = self.host.crowd.lend(self.batch, self.row, || self.actor.parent.call(abort, &[]));
            if result.is_err_and(|refusal| refusal == Refusal::WrongArguments) {
                self.binding.report(abort, format_args!("`{abort}` must take no arguments"));
            }
        }
    }

    fn query(&mut self, result: &Field) {
        let method = &self.methods.main;
        let value = match self.call(CallKind::Query, method) {
            None => return,
            Some(Unpacked::Other(state)) if coroutine::is_suspended(&state) => Err("cannot wait for an `await`".into()),
            Some(given) => Converter { host: self.host, enums: &self.binding.enums }.value(result, given),
        };
        match value {
            Ok(value) => self.batch.reply(self.row, value),
            Err(error) => self.binding.report(method, format_args!("the answer to the query `{method}` {error}")),
        }
    }

    /// `None` if the method cannot be called, which has then been reported.
    #[inline(always)]
    fn call(&mut self, kind: CallKind, method: &StringName) -> Option<Unpacked> {
        let args = if self.has_args { self.args() } else { Vec::new() };
        match self.host.crowd.lend(self.batch, self.row, || self.actor.parent.call(method, &args)) {
            Ok(result) => return Some(result.into()),
            Err(Refusal::WrongArguments) => self.report_arguments(kind, method),
            Err(Refusal::NoSuchMethod) => {}
        }
        None
    }

    #[cold]
    fn report_arguments(&self, kind: CallKind, method: &StringName) {
        let stub = members::method_stub(kind, self.batch.info(), &method.to_string(), self.actor.space);
        self.binding.report(method, format_args!("`{method}` does not take its arguments. It is called as:\n\n{stub}"));
    }

    fn args(&self) -> Vec<Variant> {
        let arg = |(position, value)| match self.batch.output::<Value>(position) {
            Some(var) => EthoOutput::create(self.actor, self.binding, var).to_variant(),
            None => Keys::Batch(self.batch, self.row).to_variant(value, self.actor.space),
        };
        self.batch.args(self.row).enumerate().map(arg).collect()
    }
}

#[inline(always)]
fn status(binding: &Binding, method: &StringName, result: &Unpacked, if_nothing: Status) -> Status {
    match *result {
        Unpacked::Nil => if_nothing,
        Unpacked::Int(Etho::RUNNING) => Status::Running,
        Unpacked::Int(Etho::SUCCESS) | Unpacked::Bool(true) => Status::Success,
        Unpacked::Int(Etho::FAILURE) | Unpacked::Bool(false) => Status::Failure,
        _ => {
            let wanted = "Etho.SUCCESS, Etho.FAILURE, Etho.RUNNING, a bool or nothing";
            binding.report(method, format_args!("`{method}` must return {wanted}, not {}", result.pack()));
            Status::Failure
        }
    }
}
