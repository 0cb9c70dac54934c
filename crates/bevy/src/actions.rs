//! Actions and commands as systems see them: a resource of what is running, and messages of what happens.

use std::marker::PhantomData;

use bevy_ecs::{prelude::*, system::SystemState};
use bevy_platform::hash::FixedHasher;
use etho_runtime::{Order, OrderKind, Status, Ticket, Type};
use indexmap::IndexMap;

use crate::agent_map::grown;
use crate::fields::sealed::Lookup;
use crate::{Constructor, Fields};

/// The runs of the action `A` that are under way.
#[derive(Resource, Debug)]
pub struct Actions<A: Send + Sync + 'static> {
    runs: IndexMap<Ticket, Entry<A>, FixedHasher>,
}

#[derive(Debug)]
struct Entry<A> {
    entity: Entity,
    /// `None` from a load until the agent's next think.
    args: Option<A>,
    result: Status,
}

/// One agent's run of an action.
#[derive(Debug)]
#[non_exhaustive]
pub struct Run<'a, A> {
    /// The agent. It may have been despawned since the last tick.
    pub entity: Entity,
    /// Names this run, for [`Actions::report`].
    pub ticket: Ticket,
    /// The arguments, as of the agent's last think.
    pub args: &'a A,
    result: &'a mut Status,
}

impl<A> Run<'_, A> {
    /// Ends it well. The agent hears of it on the next tick.
    pub fn succeed(self) {
        *self.result = Status::Success;
    }

    /// Ends it badly. The agent hears of it on the next tick.
    pub fn fail(self) {
        *self.result = Status::Failure;
    }
}

impl<A: Send + Sync + 'static> Default for Actions<A> {
    fn default() -> Self {
        Self { runs: IndexMap::default() }
    }
}

impl<A: Send + Sync + 'static> Actions<A> {
    /// The runs that have no result yet, each as its agent and arguments.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &A)> {
        let open = self.runs.values().filter(|entry| entry.result == Status::Running);
        open.filter_map(|entry| Some((entry.entity, entry.args.as_ref()?)))
    }

    /// The same runs, for a system that ends some of them.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = Run<'_, A>> {
        let open = self.runs.iter_mut().filter(|(_, entry)| entry.result == Status::Running);
        open.filter_map(|(&ticket, Entry { entity, args, result })| {
            Some(Run { entity: *entity, ticket, args: args.as_ref()?, result })
        })
    }

    /// Gives a run's result. Returns false, and does nothing, if it has been aborted or has a result already.
    pub fn report(&mut self, ticket: Ticket, result: Status) -> bool {
        let open = self.runs.get_mut(&ticket).filter(|entry| entry.result == Status::Running);
        open.map(|entry| entry.result = result).is_some()
    }
}

/// An agent has started the action `A`.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Started<A: Send + Sync + 'static> {
    /// The agent.
    pub entity: Entity,
    /// Names this run, for [`Actions::report`].
    pub ticket: Ticket,
    /// The arguments that it starts with.
    pub args: A,
    /// Rises over the messages of all actions and commands, for a system that needs several kinds in order.
    pub serial: u64,
}

/// A run of the action `A` must stop: its agent has decided so, is gone, or has been replaced by a load. It also
/// comes for a run whose result the agent turned away from before hearing it.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Aborted<A: Send + Sync + 'static> {
    /// The agent, which may have been despawned.
    pub entity: Entity,
    /// Names the run.
    pub ticket: Ticket,
    /// As [`Started::serial`].
    pub serial: u64,
    action: PhantomData<A>,
}

/// A loaded agent is in the middle of the action `A`. A save holds no arguments, so if `A` has any, [`Actions`] lists
/// the run only from the agent's next think. It can be reported at once.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Resumed<A: Send + Sync + 'static> {
    /// The agent.
    pub entity: Entity,
    /// Names this run, for [`Actions::report`].
    pub ticket: Ticket,
    action: PhantomData<A>,
}

/// An agent has given the command `C`.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Commanded<C: Send + Sync + 'static> {
    /// The agent, which may have been despawned.
    pub entity: Entity,
    /// The command's arguments.
    pub args: C,
    /// As [`Started::serial`].
    pub serial: u64,
}

/// The results that `Polled` has been given, which it does not tell again. Ask only about running actions: an entry
/// stays until a later ticket takes its place.
#[derive(Default)]
pub(crate) struct Results(Vec<Option<(Ticket, Status)>>);

impl Results {
    /// The low half of a ticket is a small number that no other open ticket has.
    fn place(ticket: Ticket) -> usize {
        ticket.to_bits() as u32 as usize
    }

    pub fn insert(&mut self, ticket: Ticket, result: Status) {
        *grown(&mut self.0, Self::place(ticket)) = Some((ticket, result));
    }

    pub fn get(&self, ticket: Ticket) -> Option<Status> {
        let (present, result) = (*self.0.get(Self::place(ticket))?)?;
        (present == ticket).then_some(result)
    }
}

/// An order, with its agent's entity and its place among all orders.
pub(crate) struct EntityOrder<'a> {
    pub entity: Entity,
    pub serial: u64,
    pub order: Order<'a>,
}

/// Takes one action's or command's orders to the world.
pub(crate) trait Receiver: Send + Sync {
    fn params(&self) -> &'static [Type];

    /// After a load, starts are of runs that were under way.
    fn deliver(&mut self, world: &mut World, orders: &[EntityOrder], lookup: &Lookup, is_load: bool);

    /// Removes the runs that have a result, and tells `take` of each.
    fn collect_results(&mut self, _world: &mut World, _take: &mut dyn FnMut(Ticket, Status)) {}

    /// Aborts every run, numbering the messages from `serial` on.
    fn abort_all(&mut self, _world: &mut World, _serial: &mut u64) {}
}

type ActionParams<A> = (
    ResMut<'static, Actions<A>>,
    MessageWriter<'static, Started<A>>,
    MessageWriter<'static, Aborted<A>>,
    MessageWriter<'static, Resumed<A>>,
);

pub(crate) struct ActionReceiver<A: Send + Sync + 'static, Args, Make> {
    make: Make,
    state: SystemState<ActionParams<A>>,
    args: PhantomData<Args>,
}

impl<A: Send + Sync + 'static, Args, Make> ActionReceiver<A, Args, Make> {
    pub fn new(make: Make, world: &mut World) -> Self {
        Self { make, state: SystemState::new(world), args: PhantomData }
    }
}

impl<A: Send + Sync + 'static, Args: Fields, Make: Constructor<Args, A>> Receiver for ActionReceiver<A, Args, Make> {
    fn params(&self) -> &'static [Type] {
        Args::TYPES
    }

    fn deliver(&mut self, world: &mut World, orders: &[EntityOrder], lookup: &Lookup, is_load: bool) {
        let Ok((mut actions, mut started, mut aborted, mut resumed)) = self.state.get_mut(world) else { return };
        let runs = &mut actions.runs;
        for &EntityOrder { entity, serial, order } in orders {
            let args = || self.make.construct(Args::from_values(order.args.iter().copied(), lookup));
            match order.kind {
                OrderKind::Start(ticket) if is_load => {
                    let args = Args::TYPES.is_empty().then(args);
                    runs.insert(ticket, Entry { entity, args, result: Status::Running });
                    resumed.write(Resumed { entity, ticket, action: PhantomData });
                }
                OrderKind::Start(ticket) => {
                    runs.insert(ticket, Entry { entity, args: Some(args()), result: Status::Running });
                    started.write(Started { entity, ticket, args: args(), serial });
                }
                OrderKind::Update(ticket) => runs.get_mut(&ticket).into_iter().for_each(|run| run.args = Some(args())),
                // A load aborts only what was started before the save, under tickets that mean nothing here.
                OrderKind::Abort(ticket) if !is_load => {
                    runs.swap_remove(&ticket);
                    aborted.write(Aborted { entity, ticket, serial, action: PhantomData });
                }
                _ => {}
            }
        }
    }

    fn collect_results(&mut self, world: &mut World, take: &mut dyn FnMut(Ticket, Status)) {
        let Some(mut actions) = world.get_resource_mut::<Actions<A>>() else { return };
        let runs = &mut actions.bypass_change_detection().runs;
        for position in (0..runs.len()).rev() {
            if runs[position].result != Status::Running {
                runs.swap_remove_index(position).into_iter().for_each(|(ticket, entry)| take(ticket, entry.result));
            }
        }
    }

    fn abort_all(&mut self, world: &mut World, serial: &mut u64) {
        let Ok((mut actions, _, mut aborted, _)) = self.state.get_mut(world) else { return };
        for (ticket, entry) in actions.runs.drain(..).filter(|(_, entry)| entry.result == Status::Running) {
            aborted.write(Aborted { entity: entry.entity, ticket, serial: *serial, action: PhantomData });
            *serial += 1;
        }
    }
}

pub(crate) struct CommandReceiver<C, Args, Make>(pub Make, pub PhantomData<(C, Args)>);

impl<C: Send + Sync + 'static, Args: Fields, Make: Constructor<Args, C>> Receiver for CommandReceiver<C, Args, Make> {
    fn params(&self) -> &'static [Type] {
        Args::TYPES
    }

    fn deliver(&mut self, world: &mut World, orders: &[EntityOrder], lookup: &Lookup, _: bool) {
        world.write_message_batch(orders.iter().map(|&EntityOrder { entity, serial, order }| Commanded {
            entity,
            serial,
            args: self.0.construct(Args::from_values(order.args.iter().copied(), lookup)),
        }));
    }
}
