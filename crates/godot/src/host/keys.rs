//! Scripts' reading and writing of keys, and their events.

use std::rc::Rc;

use etho_runtime::{Agent, AnyKey, Entity, Role, Type, Value};
use godot::prelude::*;

use super::Host;
use crate::actor::Actor;
use crate::binding::Binding;
use crate::log::{self, Error};
use crate::values::{Converter, Keys};

/// Events wait here until the next tick, so that an object that is freed meanwhile arrives as `none`.
pub struct QueuedEvent {
    actor: Rc<Actor>,
    name: String,
    payload: Vec<Value>,
}

impl Host {
    /// The key at this position of a spawned actor's declarations.
    pub fn read(&self, actor: &Actor, binding: &Binding, agent: Agent, position: usize) -> Result<Variant, Error> {
        let read = |keys: Keys| keys.read(&binding.declarations.keys[position], binding.handles[position], actor.space);
        let in_batch = self.crowd.with_batch(agent, |batch, row| read(Keys::Batch(batch, row)));
        in_batch.unwrap_or_else(|| self.crowd.read(|crowd| read(Keys::Crowd(crowd, agent))))
    }

    /// An agent's own method sets its vars at once. Other writes wait while the crowd is busy.
    pub fn set(
        &self,
        actor: &Rc<Actor>,
        binding: &Binding,
        agent: Agent,
        position: usize,
        values: Vec<Value>,
    ) -> Result<(), Error> {
        let (handle, is_var) = (binding.handles[position], binding.declarations.keys[position].role == Role::Var);
        let in_batch = |batch: &mut etho_runtime::Batch, row| handle.set_in(batch, row, &values);
        if let Some(result) = is_var.then(|| self.crowd.with_batch(agent, in_batch)).flatten() {
            return Ok(result?);
        }
        let actor = actor.clone();
        self.when_idle(move |host| actor.handle.get().map_or(Ok(()), |agent| host.write(agent, handle, &values)));
        Ok(())
    }

    pub(super) fn write(&self, agent: Agent, handle: AnyKey, values: &[Value]) -> Result<(), Error> {
        Ok(handle.set(&mut *self.crowd.change()?, agent, values)?)
    }

    pub fn send(&self, actor: &Rc<Actor>, name: &StringName, payload: &[Variant]) -> Result<(), Error> {
        let (declarations, binding) = (actor.declarations()?, actor.binding());
        let event = declarations.event(name)?;
        if payload.len() != event.payload.len() {
            let fields: Vec<_> = event.payload.iter().map(|field| format!("{}: {}", field.name, field.ty)).collect();
            return Err(format!("the event `{name}({})` was given {} values", fields.join(", "), payload.len()).into());
        }
        let unbound =
            binding.is_none().then(|| actor.parent.node().map(|parent| crate::members::enums(&parent))).flatten();
        let enums = binding.as_ref().map(|binding| &binding.enums).or(unbound.as_ref()).map_or(&[][..], Vec::as_slice);
        let payload = event.payload.iter().zip(payload).map(|(field, given)| {
            let value = Converter { host: self, enums }.value(field, given.clone().into());
            value.map_err(|error| format!("`{}` of the event `{name}` {error}", field.name))
        });
        let payload = payload.collect::<Result<_, _>>()?;
        self.events.borrow_mut().push(QueuedEvent { actor: actor.clone(), name: event.name.clone(), payload });
        Ok(())
    }

    pub(super) fn deliver_events(&self) -> Result<(), Error> {
        for QueuedEvent { actor, name, mut payload } in self.events.take() {
            let Some(agent) = actor.handle.get() else { continue };
            self.replace_freed(&mut payload);
            let (types, mut crowd) =
                (payload.iter().map(|value| value.ty()).collect::<Vec<Type>>(), self.crowd.change()?);
            let sent = crowd.event(&name, &types).and_then(|event| crowd.send(agent, event, &payload));
            drop(crowd);
            // An event past the limit is reported once, as a fault.
            sent.err().filter(|error| error.kind() != etho_runtime::ErrorKind::Limit).into_iter().for_each(log::error);
        }
        Ok(())
    }

    /// Returns whether it has replaced any with `none`.
    pub(super) fn replace_freed(&self, values: &mut [Value]) -> bool {
        let entities = self.entities.borrow();
        let freed =
            values.iter_mut().filter(|value| matches!(value, Value::Entity(entity) if entities.is_gone(*entity)));
        freed.map(|value| *value = Entity::NONE.into()).count() > 0
    }
}
