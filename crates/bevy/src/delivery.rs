//! Takes the starts, aborts and commands of a tick to the world, as values of the game's types.

use std::marker::PhantomData;

use bevy_ecs::{prelude::*, system::SystemState};
use etho_runtime::{self as runtime, Batch, Status, Ticket, Type, Value};

use crate::agent_map::AgentMap;
use crate::fields::sealed::Lookup;
use crate::runs::{Change, Runs, next, slot_of};
use crate::{Aborted, Actions, Commanded, Constructor, Etho, Fields, Resumed, Started};

/// An action that the game has added.
pub(crate) struct Action {
    pub params: &'static [Type],
    pub runs: Runs,
    pub receiver: Box<dyn ActionReceiver>,
}

/// A command that the game has added.
pub(crate) struct Command {
    pub params: &'static [Type],
    pub given: GivenCommands,
    pub receiver: Box<dyn CommandReceiver>,
}

/// The commands of one name that wait for delivery.
#[derive(Default)]
pub(crate) struct GivenCommands {
    /// Each with its serial number.
    agents: Vec<(runtime::Agent, u64)>,
    /// Their arguments, one after another.
    args: Vec<Value>,
}

impl Command {
    /// Raises the serial numbers of those that wait.
    pub fn postpone(&mut self, by: u64) {
        self.given.agents.iter_mut().for_each(|(_, serial)| *serial += by);
    }

    pub fn give(&mut self, batch: &Batch, serial: &mut u64) {
        let (GivenCommands { agents, args }, arity) = (&mut self.given, self.params.len());
        let first = args.len();
        agents.extend(batch.rows().map(|row| (batch.agent(row), next(serial))));
        args.resize(agents.len() * arity, Value::Bool(false));
        for position in 0..arity {
            let (column, places) = (batch.arguments(position), args[first + position..].iter_mut().step_by(arity));
            places.zip(batch.rows()).for_each(|(place, row)| *place = column.get(row));
        }
    }
}

/// How a start reaches the game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Announcement {
    Started,
    /// After a load.
    Resumed,
    /// After a restore.
    None,
}

impl Etho {
    /// Empties the lists of changes into the actions' resources and messages.
    pub(crate) fn deliver(&mut self, world: &mut World, announcement: Announcement) {
        let Some(crowd) = &self.crowd else { return };
        let lookup = Lookup { ids: &self.ids, text_of: &|text| crowd.text_of(text) };
        for (_, action) in &mut self.bindings.actions {
            if action.runs.has_changes() {
                action.receiver.deliver(world, &action.runs, &lookup, announcement);
            }
            action.runs.forget_changes();
        }
        for (_, command) in self.bindings.commands.iter_mut().filter(|(_, command)| !command.given.agents.is_empty()) {
            command.receiver.deliver(world, &command.given, &self.agent_map, &lookup);
            command.given.agents.clear();
            command.given.args.clear();
        }
    }

    /// Takes the results that systems have given out of the [`Actions`], for their agents' next thinks.
    pub(crate) fn collect_results(&mut self, world: &mut World) {
        let Some(crowd) = &mut self.crowd else { return };
        for (_, Action { runs, receiver, .. }) in &mut self.bindings.actions {
            receiver.take_results(world, &mut self.pending.results);
            for (entity, ticket, result) in self.pending.results.drain(..) {
                runs.report(ticket, result);
                // The only error is that it has been despawned.
                self.agent_map.agent(entity).and_then(|agent| crowd.nudge(agent).ok());
            }
        }
    }
}

/// The part of an action that knows the game's type for it.
pub(crate) trait ActionReceiver: Send + Sync {
    fn deliver(&mut self, world: &mut World, runs: &Runs, lookup: &Lookup, how: Announcement);

    /// Moves the runs that have a result to `results`.
    fn take_results(&mut self, world: &mut World, results: &mut Vec<(Entity, Ticket, Status)>);

    /// Removes every run. With a `serial`, it aborts them, numbering the messages from that on.
    fn clear(&mut self, world: &mut World, serial: Option<&mut u64>);

    fn set_paused(&mut self, world: &mut World, ticket: Ticket, is_paused: bool);
}

type ActionParams<A> = (
    ResMut<'static, Actions<A>>,
    MessageWriter<'static, Started<A>>,
    MessageWriter<'static, Aborted<A>>,
    MessageWriter<'static, Resumed<A>>,
);

pub(crate) struct TypedAction<A: Send + Sync + 'static, Args, Make> {
    /// Its position in the bindings.
    action: usize,
    make: Make,
    state: SystemState<ActionParams<A>>,
    args: PhantomData<Args>,
}

impl<A: Send + Sync + 'static, Args, Make> TypedAction<A, Args, Make> {
    pub fn new(action: usize, make: Make, world: &mut World) -> Self {
        Self { action, make, state: SystemState::new(world), args: PhantomData }
    }
}

impl<A: Send + Sync + 'static, Args: Fields, Make: Constructor<Args, A>> ActionReceiver for TypedAction<A, Args, Make> {
    fn deliver(&mut self, world: &mut World, runs: &Runs, lookup: &Lookup, how: Announcement) {
        let Ok((mut actions, mut started, mut aborted, mut resumed)) = self.state.get_mut(world) else { return };
        let (list, make) = (actions.list(self.action), &self.make);
        let args = |ticket| Some(make.construct(Args::from_values(runs.args(ticket)?.iter().copied(), lookup)));
        runs.started.iter().for_each(|start| list.insert(start.entity, start.ticket, args(start.ticket)));
        runs.updated.iter().for_each(|&ticket| list.set_args(ticket, || args(ticket)));
        runs.aborted.iter().for_each(|abort| list.remove(slot_of(abort.ticket)));

        match how {
            Announcement::Started if !runs.started.is_empty() => {
                started.write_batch(runs.started.iter().map(|&Change { entity, ticket, serial }| Started {
                    entity,
                    ticket,
                    args: args(ticket).expect("a think gives arguments"),
                    serial,
                }));
            }
            Announcement::Resumed => {
                let resumption = |&Change { entity, ticket, .. }| Resumed { entity, ticket, action: PhantomData };
                resumed.write_batch(runs.started.iter().map(resumption));
            }
            _ => {}
        }
        if !runs.aborted.is_empty() {
            let abort = |&Change { entity, ticket, serial }| Aborted { entity, ticket, serial, action: PhantomData };
            aborted.write_batch(runs.aborted.iter().map(abort));
        }
    }

    fn take_results(&mut self, world: &mut World, results: &mut Vec<(Entity, Ticket, Status)>) {
        if let Some(mut actions) = world.get_resource_mut::<Actions<A>>() {
            actions.bypass_change_detection().list(self.action).take_results(results);
        }
    }

    fn clear(&mut self, world: &mut World, serial: Option<&mut u64>) {
        let Ok((mut actions, _, mut aborted, _)) = self.state.get_mut(world) else { return };
        let list = actions.list(self.action);
        if let Some(serial) = serial {
            for (entity, ticket, _) in list.runs().filter(|&(.., result)| result == Status::Running) {
                aborted.write(Aborted { entity, ticket, serial: next(serial), action: PhantomData });
            }
        }
        list.clear();
    }

    fn set_paused(&mut self, world: &mut World, ticket: Ticket, is_paused: bool) {
        if let Some(mut actions) = world.get_resource_mut::<Actions<A>>() {
            actions.list(self.action).set_paused(ticket, is_paused);
        }
    }
}

/// The part of a command that knows the game's type for it.
pub(crate) trait CommandReceiver: Send + Sync {
    fn deliver(&self, world: &mut World, given: &GivenCommands, agents: &AgentMap, lookup: &Lookup);
}

pub(crate) struct TypedCommand<C, Args, Make>(pub Make, pub PhantomData<(C, Args)>);

impl<C: Send + Sync + 'static, Args: Fields, Make: Constructor<Args, C>> CommandReceiver
    for TypedCommand<C, Args, Make>
{
    fn deliver(&self, world: &mut World, given: &GivenCommands, agents: &AgentMap, lookup: &Lookup) {
        world.write_message_batch(given.agents.iter().enumerate().filter_map(|(position, &(agent, serial))| {
            let values = given.args[position * Args::TYPES.len()..].iter().copied();
            let args = self.0.construct(Args::from_values(values, lookup));
            Some(Commanded { entity: agents.entity(agent)?, serial, args })
        }));
    }
}
