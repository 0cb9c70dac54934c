//! Messages of actions and commands, which do not age while the agents are paused.
//!
//! They are written at once and kept, rather than held back for the next tick, so that systems which run before that
//! tick, or during the pause, read them in time too.

use std::{marker::PhantomData, mem};

use bevy_app::{App, First};
use bevy_ecs::message::{MessageRegistry, message_update_condition, message_update_system};
use bevy_ecs::prelude::*;

use crate::Etho;

#[derive(Resource, Default)]
struct MessageUpdates {
    /// Swaps one type's buffers.
    updates: Vec<fn(&mut World)>,
}

pub(crate) fn age_with_ticks(app: &mut App) {
    app.init_resource::<MessageUpdates>()
        .add_systems(First, age.run_if(message_update_condition).before(message_update_system));
}

/// As `App::add_message`, for a message that ages only when there has been a tick.
pub(crate) fn add<M: Message>(app: &mut App) {
    #[derive(Resource)]
    struct Added<M: Message>(PhantomData<M>);

    let world = app.world_mut();
    if !world.contains_resource::<Added<M>>() {
        world.insert_resource(Added::<M>(PhantomData));
        // The game may have added it to Bevy's own round already.
        MessageRegistry::deregister_messages::<M>(world);
        world.init_resource::<Messages<M>>();
        world.get_resource_or_init::<MessageUpdates>().updates.push(|world| {
            world.resource_mut::<Messages<M>>().bypass_change_detection().update();
        });
    }
}

fn age(world: &mut World) {
    if mem::take(&mut world.resource_mut::<Etho>().bypass_change_detection().has_ticked) {
        world.resource_scope(|world, registered: Mut<MessageUpdates>| {
            registered.updates.iter().for_each(|update| update(world))
        });
    }
}
