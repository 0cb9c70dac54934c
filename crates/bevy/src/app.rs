//! How a game says what it offers to behaviors.

use std::marker::PhantomData;

use bevy_app::App;
use bevy_ecs::prelude::*;

use crate::delivery::{Action, Command, TypedAction, TypedCommand};
use crate::inputs::{add_input, event_observer};
use crate::runs::{MOST_ACTIONS, Runs};
use crate::{Aborted, Actions, Commanded, Constructor, Etho, Field, Fields, KeyValue, Resumed, Started, messages};

/// Binds a behavior's names to the game's types. Call these after adding the [`EthoPlugin`](crate::EthoPlugin).
///
/// Each version of the pack is checked against them, and refused with an [`EthoError`](crate::EthoError) if it calls
/// something that was not added or gives a name other types. The game may offer more than the pack uses.
pub trait EthoApp: sealed::Sealed {
    /// Writes an input from a component, whenever that changes. Agents without the component keep the value they have.
    fn add_input<C: Component, V: KeyValue>(
        &mut self,
        name: &str,
        read: impl Fn(&C) -> V + Send + Sync + 'static,
    ) -> &mut Self;

    /// Lists an action's runs in [`Actions<A>`], with the messages [`Started<A>`], [`Aborted<A>`] and [`Resumed<A>`].
    /// `make` turns the arguments into an `A`. Several actions may share one type.
    fn add_action<A: Send + Sync + 'static, Args: Fields>(
        &mut self,
        name: &str,
        make: impl Constructor<Args, A>,
    ) -> &mut Self;

    /// Writes a command as a [`Commanded<C>`] message. `make` turns the arguments into a `C`.
    fn add_command<C: Send + Sync + 'static, Args: Fields>(
        &mut self,
        name: &str,
        make: impl Constructor<Args, C>,
    ) -> &mut Self;

    /// Answers a query with a read-only system, whose input is the asking entity and the arguments. It runs in the
    /// middle of the tick, so it cannot read [`Etho`]. If it is skipped or fails, the answer is the type's zero.
    fn add_query<Args: Fields, Out: Field, Marker>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<(Entity, Args)>, Out, Marker, System: ReadOnlySystem>,
    ) -> &mut Self;

    /// Passes an entity event on to its target, if that is an agent whose behavior declares `name`. Agents get events
    /// in the order in which they were triggered.
    fn add_agent_event<E: EntityEvent, P: Fields>(
        &mut self,
        name: &str,
        payload: impl Fn(&E) -> P + Send + Sync + 'static,
    ) -> &mut Self;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::App {}
}

fn etho(app: &mut App) -> &mut Etho {
    Etho::of(app.world_mut())
}

impl EthoApp for App {
    fn add_input<C: Component, V: KeyValue>(
        &mut self,
        name: &str,
        read: impl Fn(&C) -> V + Send + Sync + 'static,
    ) -> &mut Self {
        add_input(self.world_mut(), name, read);
        self
    }

    fn add_action<A: Send + Sync + 'static, Args: Fields>(
        &mut self,
        name: &str,
        make: impl Constructor<Args, A>,
    ) -> &mut Self {
        self.init_resource::<Actions<A>>();
        messages::add::<Started<A>>(self);
        messages::add::<Aborted<A>>(self);
        messages::add::<Resumed<A>>(self);
        let position = etho(self).bindings.actions.len();
        assert!(position < MOST_ACTIONS, "a game cannot add more than {MOST_ACTIONS} actions");
        let receiver = Box::new(TypedAction::new(position, make, self.world_mut()));
        let action = Action { params: Args::TYPES, runs: Runs::new(position, Args::TYPES.len()), receiver };
        etho(self).bindings.actions.push((name.into(), action));
        self
    }

    fn add_command<C: Send + Sync + 'static, Args: Fields>(
        &mut self,
        name: &str,
        make: impl Constructor<Args, C>,
    ) -> &mut Self {
        let receiver = Box::new(TypedCommand(make, PhantomData));
        let command = Command { params: Args::TYPES, given: Default::default(), receiver };
        etho(self).bindings.commands.push((name.into(), command));
        messages::add::<Commanded<C>>(self);
        self
    }

    fn add_query<Args: Fields, Out: Field, Marker>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<(Entity, Args)>, Out, Marker, System: ReadOnlySystem>,
    ) -> &mut Self {
        let mut system = IntoSystem::into_system(system);
        system.initialize(self.world_mut());
        etho(self).bindings.queries.push((name.into(), Box::new(system)));
        self
    }

    fn add_agent_event<E: EntityEvent, P: Fields>(
        &mut self,
        name: &str,
        payload: impl Fn(&E) -> P + Send + Sync + 'static,
    ) -> &mut Self {
        let events = &mut etho(self).bindings.events;
        events.push((name.into(), P::TYPES));
        let observer = event_observer(events.len() - 1, payload);
        self.add_observer(observer)
    }
}
