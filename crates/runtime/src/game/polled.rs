//! Receiving calls as a queue that is read after the tick, and answering later by ticket.

use alloc::vec::Vec;

use super::{Batch, Fault, Game, Row, Senses, Status, TraceEvent};
use crate::store::Span;
use crate::{Agent, Call, Crowd, Entity, Error, Value};

/// Names one run of one action, from its start to its end. It is never given again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(u64);

impl Ticket {
    /// A number that stands for it, never zero, for bindings to other languages.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of `to_bits`. Any number is safe: each use checks the ticket.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// What an [`Order`] asks of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OrderKind {
    /// Start an action, and [`report`](Polled::report) its result some time.
    Start(Ticket),
    /// A running action has these arguments now. Given only after [`Polled::with_updates`].
    Update(Ticket),
    /// Stop an action.
    Abort(Ticket),
    /// Carry out a command.
    Command,
}

/// One entry of the queue.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Order<'a> {
    /// What to do.
    pub kind: OrderKind,
    /// For which agent.
    pub agent: Agent,
    /// The entity that it was spawned with.
    pub entity: Entity,
    /// The action or command.
    pub call: Call,
    /// Its arguments.
    pub args: &'a [Value],
}

#[derive(Clone, Copy, Debug)]
struct Run {
    /// The ticket that this place has now, or will have next.
    ticket: Ticket,
    /// `None` while the place is free.
    agent: Option<Agent>,
    result: Status,
}

/// A [`Game`] that queues actions and commands, for the real game to read after the tick.
///
/// Queries cannot wait, so they go to the game that it wraps, as do senses, faults and traces. It uses the running
/// actions' [tags](Batch::tag) for its tickets. For a rollback, clone it along with the crowd's snapshot.
#[derive(Clone, Debug, Default)]
pub struct Polled<G = ()> {
    inner: G,
    gives_updates: bool,
    orders: Vec<(OrderKind, Agent, Entity, Call, Span)>,
    args: Vec<Value>,
    runs: Vec<Run>,
    free: Vec<u32>,
}

impl<G> Polled<G> {
    /// A queue whose queries `inner` answers. `()` will do if there are none.
    pub fn new(inner: G) -> Self {
        Self { inner, gives_updates: false, orders: Vec::new(), args: Vec::new(), runs: Vec::new(), free: Vec::new() }
    }

    /// Also queues the fresh arguments of each running action that has any, at each think.
    pub fn with_updates(self) -> Self {
        Self { gives_updates: true, ..self }
    }

    /// The game that it wraps.
    pub fn inner(&mut self) -> &mut G {
        &mut self.inner
    }

    /// What has been queued since the last [`clear`](Polled::clear), each agent's orders in order.
    pub fn orders(&self) -> impl ExactSizeIterator<Item = Order<'_>> {
        let order = |&(kind, agent, entity, call, Span(start, end))| Order {
            kind,
            agent,
            entity,
            call,
            args: &self.args[start..end],
        };
        self.orders.iter().map(order)
    }

    /// Empties the queue.
    pub fn clear(&mut self) {
        self.orders.clear();
        self.args.clear();
    }

    /// Gives an action's result. Its agent thinks on the next tick, and hears it if that think reaches the action;
    /// if the think aborts the action first, an abort is queued as usual.
    ///
    /// Returns false, and does nothing, if the action has already ended or has a result.
    pub fn report(&mut self, crowd: &mut Crowd, ticket: Ticket, result: Status) -> bool {
        let Some(run) = self.run(ticket).filter(|run| run.result == Status::Running) else { return false };
        run.result = result;
        result == Status::Running || run.agent.is_some_and(|agent| crowd.nudge(agent).is_ok())
    }

    /// Takes over an agent whose actions were started elsewhere, as after loading a save. Each gets a new ticket,
    /// and a start without arguments is queued for it.
    pub fn adopt(&mut self, crowd: &mut Crowd, agent: Agent) -> Result<(), Error> {
        let entity = crowd.entity(agent)?;
        for action in crowd.running_actions(agent)? {
            if self.run(Ticket(action.tag())).is_some_and(|run| run.agent == Some(agent)) {
                self.close(Ticket(action.tag()));
            }
            let ticket = self.open(agent);
            crowd.set_tag(&action, ticket.0)?;
            self.orders.push((OrderKind::Start(ticket), agent, entity, action.call(), Span(0, 0)));
        }
        Ok(())
    }

    /// Ends every ticket without queueing anything, as when a load has replaced all the agents.
    pub fn forget_tickets(&mut self) {
        (0..self.runs.len()).for_each(|index| self.close(self.runs[index].ticket));
    }

    fn run(&mut self, ticket: Ticket) -> Option<&mut Run> {
        self.runs.get_mut(ticket.0 as u32 as usize).filter(|run| run.ticket == ticket && run.agent.is_some())
    }

    fn open(&mut self, agent: Agent) -> Ticket {
        let index = self.free.pop().unwrap_or_else(|| {
            let index = self.runs.len() as u32;
            self.runs.push(Run { ticket: Ticket(1 << 32 | u64::from(index)), agent: None, result: Status::Running });
            index
        });
        let run = &mut self.runs[index as usize];
        (run.agent, run.result) = (Some(agent), Status::Running);
        run.ticket
    }

    fn close(&mut self, ticket: Ticket) {
        let Some(run) = self.run(ticket) else { return };
        run.agent = None;
        // A place whose tickets have run out is never used again.
        if let Some(next) = ticket.0.checked_add(1 << 32) {
            run.ticket = Ticket(next);
            self.free.push(ticket.0 as u32);
        }
    }

    fn queue(&mut self, kind: OrderKind, batch: &Batch, row: Row) {
        let start = self.args.len();
        self.args.extend(batch.args(row));
        self.orders.push((kind, batch.agent(row), batch.entity(row), batch.call(), Span(start, self.args.len())));
    }
}

impl<G: Game> Game for Polled<G> {
    fn start(&mut self, batch: &mut Batch<'_>) {
        for row in batch.rows() {
            let ticket = self.open(batch.agent(row));
            batch.set_tag(row, ticket.0);
            self.queue(OrderKind::Start(ticket), batch, row);
        }
    }

    fn update(&mut self, batch: &mut Batch<'_>) {
        for row in batch.rows() {
            let ticket = Ticket(batch.tag(row));
            match self.run(ticket).map(|run| run.result) {
                Some(Status::Running) if self.gives_updates && !batch.args.is_empty() => {
                    self.queue(OrderKind::Update(ticket), batch, row);
                }
                Some(Status::Running) | None => {}
                Some(result) => {
                    batch.answer(row, result);
                    self.close(ticket);
                }
            }
        }
    }

    fn abort(&mut self, batch: &mut Batch<'_>) {
        for row in batch.rows() {
            let ticket = Ticket(batch.tag(row));
            self.close(ticket);
            self.queue(OrderKind::Abort(ticket), batch, row);
        }
    }

    fn command(&mut self, batch: &mut Batch<'_>) {
        batch.rows().for_each(|row| self.queue(OrderKind::Command, batch, row));
    }

    fn sense(&mut self, senses: &mut Senses<'_>) {
        self.inner.sense(senses);
    }

    fn query(&mut self, batch: &mut Batch<'_>) {
        self.inner.query(batch);
    }

    fn fault(&mut self, fault: &Fault<'_>) {
        self.inner.fault(fault);
    }

    fn trace(&mut self, event: &TraceEvent<'_>) {
        self.inner.trace(event);
    }

    fn spawned(&mut self, entity: Entity, agent: Result<Agent, Error>) {
        self.inner.spawned(entity, agent);
    }
}
