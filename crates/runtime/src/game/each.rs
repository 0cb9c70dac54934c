//! Receiving calls one agent at a time.

use super::{Batch, Fault, Game, Row, Senses, Status, TraceEvent};
use crate::value::Data;
use crate::{Agent, Call, Entity, Error, Key, Value};

/// A game that takes its calls one agent at a time. Wrap it in [`EachAgent`] to tick with it.
#[allow(unused_variables)]
pub trait Actor {
    /// As [`Game::sense`].
    fn sense(&mut self, senses: &mut Senses<'_>) {}

    /// An action starts.
    fn start(&mut self, request: &mut Request<'_, '_>) -> Status {
        Status::Running
    }

    /// A think has reached a running action again.
    fn update(&mut self, request: &mut Request<'_, '_>) -> Status {
        Status::Running
    }

    /// A running action must stop.
    fn abort(&mut self, request: &mut Request<'_, '_>) {}

    /// A command is given.
    fn command(&mut self, request: &mut Request<'_, '_>) {}

    /// A query is asked. `None` stands for its type's zero.
    fn query(&mut self, request: &mut Request<'_, '_>) -> Option<Value> {
        None
    }

    /// As [`Game::fault`].
    fn fault(&mut self, fault: &Fault<'_>) {
        fault.print_if_first();
    }

    /// As [`Game::trace`].
    fn trace(&mut self, event: &TraceEvent<'_>) {}

    /// As [`Game::spawned`].
    fn spawned(&mut self, entity: Entity, agent: Result<Agent, Error>) {}
}

/// One agent's call.
pub struct Request<'r, 'a> {
    batch: &'r mut Batch<'a>,
    row: Row,
}

impl<'a> Request<'_, 'a> {
    /// What is called.
    pub fn call(&self) -> Call {
        self.batch.call()
    }

    /// Its name.
    pub fn name(&self) -> &'a str {
        self.batch.name()
    }

    /// The agent.
    pub fn agent(&self) -> Agent {
        self.batch.agent(self.row)
    }

    /// The entity that it was spawned with.
    pub fn entity(&self) -> Entity {
        self.batch.entity(self.row)
    }

    /// The argument at `position`.
    pub fn arg<T: Data>(&self, position: usize) -> T {
        self.batch.arg(self.row, position)
    }

    /// All the arguments.
    pub fn args(&self) -> impl ExactSizeIterator<Item = Value> {
        self.batch.args(self.row)
    }

    /// Reads one of the agent's keys.
    pub fn get<T: Data>(&self, key: Key<T>) -> Result<T, Error> {
        self.batch.get(self.row, key)
    }

    /// Writes one of the agent's vars.
    pub fn set<T: Data>(&mut self, key: Key<T>, value: T) -> Result<(), Error> {
        self.batch.set(self.row, key, value)
    }

    /// The batch and this agent's row in it, for tags, texts, events and spawns.
    pub fn in_batch(&mut self) -> (&mut Batch<'a>, Row) {
        (self.batch, self.row)
    }
}

/// Makes a [`Game`] of an [`Actor`].
pub struct EachAgent<'a, A: ?Sized>(pub &'a mut A);

impl<A: Actor + ?Sized> EachAgent<'_, A> {
    fn each(&mut self, batch: &mut Batch, mut handle: impl FnMut(&mut A, &mut Request)) {
        batch.rows().for_each(|row| handle(self.0, &mut Request { batch, row }));
    }

    fn answer_each(&mut self, batch: &mut Batch, answer: impl Fn(&mut A, &mut Request) -> Status) {
        self.each(batch, |actor, request| match answer(actor, request) {
            Status::Running => {}
            status => request.batch.answer(request.row, status),
        });
    }
}

impl<A: Actor + ?Sized> Game for EachAgent<'_, A> {
    fn sense(&mut self, senses: &mut Senses<'_>) {
        self.0.sense(senses);
    }

    fn start(&mut self, batch: &mut Batch<'_>) {
        self.answer_each(batch, |actor, request| actor.start(request));
    }

    fn update(&mut self, batch: &mut Batch<'_>) {
        self.answer_each(batch, |actor, request| actor.update(request));
    }

    fn abort(&mut self, batch: &mut Batch<'_>) {
        self.each(batch, |actor, request| actor.abort(request));
    }

    fn command(&mut self, batch: &mut Batch<'_>) {
        self.each(batch, |actor, request| actor.command(request));
    }

    fn query(&mut self, batch: &mut Batch<'_>) {
        self.each(batch, |actor, request| {
            actor.query(request).into_iter().for_each(|value| request.batch.reply(request.row, value));
        });
    }

    fn fault(&mut self, fault: &Fault<'_>) {
        self.0.fault(fault);
    }

    fn trace(&mut self, event: &TraceEvent<'_>) {
        self.0.trace(event);
    }

    fn spawned(&mut self, entity: Entity, agent: Result<Agent, Error>) {
        self.0.spawned(entity, agent);
    }
}
