//! What a think leaves to be done when the tick is over. Each block has its own, so threads share nothing.

use alloc::vec::Vec;

use etho_format::Update;

use crate::value::Words;
use crate::{Agent, BehaviorId, Entity, Event, Spawn, Value};

/// A stretch of [`Outbox::values`] or [`Outbox::params`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span(pub usize, pub usize);

#[derive(Clone, Copy, Debug)]
pub(crate) enum MessageBody {
    /// A write to a shared key, by its index in the sender's schema.
    Share {
        key: u32,
        update: Update,
        words: Words,
    },
    Broadcast {
        event: Event,
        payload: Span,
    },
    /// A behavior's `send .. to`.
    SendTo {
        to: Entity,
        event: Event,
        payload: Span,
    },
    /// The game's send from a callback.
    Send {
        to: Agent,
        event: Event,
        payload: Span,
    },
    Spawn {
        behavior: BehaviorId,
        /// Without its params.
        spawn: Spawn<'static>,
        params: Span,
    },
    Despawn(Agent),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Message {
    pub from: Agent,
    /// The sender's number in the order of spawning.
    pub serial: u64,
    pub body: MessageBody,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outbox {
    pub messages: Vec<Message>,
    pub values: Vec<Value>,
    /// A key's number, whether it is a list, and its values.
    pub params: Vec<(u32, bool, Span)>,
}

impl Outbox {
    pub fn hold(&mut self, values: impl IntoIterator<Item = Value>) -> Span {
        let start = self.values.len();
        self.values.extend(values);
        Span(start, self.values.len())
    }

    /// Holds a spawn's params: each a key's number, whether it is a list, and its values.
    pub fn hold_spawn(
        &mut self,
        behavior: BehaviorId,
        spawn: &Spawn,
        params: impl Iterator<Item = (u32, bool, impl AsRef<[Value]>)>,
    ) -> MessageBody {
        let (first, Spawn { entity, seed, phase, .. }) = (self.params.len(), *spawn);
        for (key, is_list, values) in params {
            let values = self.hold(values.as_ref().iter().copied());
            self.params.push((key, is_list, values));
        }
        MessageBody::Spawn {
            behavior,
            spawn: Spawn { entity, seed, phase, params: &[] },
            params: Span(first, self.params.len()),
        }
    }

    /// The params that [`Outbox::hold_spawn`] has held.
    pub fn held_params(&self, span: Span) -> impl Iterator<Item = (u32, bool, &[Value])> + Clone {
        self.params[span.0..span.1].iter().map(|&(key, is_list, values)| (key, is_list, self.held(values)))
    }

    pub fn held(&self, span: Span) -> &[Value] {
        &self.values[span.0..span.1]
    }

    /// Moves all that `other` holds to the end of this one.
    pub fn take_from(&mut self, other: &mut Self) {
        let (values, params) = (self.values.len(), self.params.len());
        let shifted = |span: Span, by: usize| Span(span.0 + by, span.1 + by);
        self.values.append(&mut other.values);
        self.params.extend(other.params.drain(..).map(|(key, is_list, span)| (key, is_list, shifted(span, values))));
        self.messages.extend(other.messages.drain(..).map(|mut message| {
            match &mut message.body {
                MessageBody::Broadcast { payload, .. }
                | MessageBody::SendTo { payload, .. }
                | MessageBody::Send { payload, .. } => *payload = shifted(*payload, values),
                MessageBody::Spawn { params: span, .. } => *span = shifted(*span, params),
                MessageBody::Share { .. } | MessageBody::Despawn(_) => {}
            }
            message
        }));
    }

    pub fn clear(&mut self) {
        self.messages.clear();
        self.values.clear();
        self.params.clear();
    }
}
