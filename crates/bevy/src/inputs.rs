//! What agents learn from the world: inputs from components, and events from the game's own.

use bevy_ecs::{entity_disabling::Disabled, prelude::*};

use crate::agent_map::grown;
use crate::bindings::declares;
use crate::{Agent, Etho, EthoError, Fields, KeyValue};

/// How many events can wait for a tick. Without a cap they would pile up while there is no good pack.
const MOST_WAITING_EVENTS: usize = 1 << 20;

type Sources<'w, 's, C> = Query<'w, 's, &'static C, Allow<Disabled>>;
type ChangedSources<'w, 's, C> = Query<'w, 's, (Entity, &'static C), (Changed<C>, With<Agent>, Allow<Disabled>)>;

/// The system that writes the input at `position` of the bindings, wherever the component or the agent is new.
pub(crate) fn input_system<C: Component, V: KeyValue>(
    position: usize,
    read: impl Fn(&C) -> V + Send + Sync + 'static,
) -> impl FnMut(ResMut<Etho>, Sources<C>, ChangedSources<C>) {
    let (mut values, mut is_declared) = (Vec::new(), Vec::new());
    move |mut etho, all, changed| {
        let Etho { crowd, bindings, handles, agent_map, ids, pending, errors, .. } = &mut *etho;
        let (Some(crowd), Some(&Some(key))) = (crowd, handles.inputs.get(position)) else { return };
        let name = &bindings.inputs[position].0;
        let (stale, unfit) = (std::mem::take(grown(&mut pending.stale, position)), grown(&mut pending.unfit, position));
        is_declared.clear();
        let mut write = |(entity, component): (Entity, &C)| {
            let Some(agent) = agent_map.agent(entity) else { return };
            let look = || declares(crowd, agent, |behavior| behavior.keys().any(|key| key.name() == name));
            if *grown::<Option<bool>>(&mut is_declared, agent.behavior().to_bits() as usize).get_or_insert_with(look) {
                values.clear();
                read(component).give(&mut |datum| values.push(datum.intern(ids, crowd)));
                if let Err(error) = key.write(crowd, agent, &values) {
                    errors.push(EthoError::agent(entity, error));
                    unfit.insert(entity);
                } else if !unfit.is_empty() {
                    unfit.swap_remove(&entity);
                }
            }
        };
        changed.iter().for_each(&mut write);
        let due = pending.getting_inputs.iter().filter(|&entity| !stale.contains(entity)).chain(&stale);
        let missed = due.filter(|&&entity| !changed.contains(entity));
        missed.filter_map(|&entity| Some((entity, all.get(entity).ok()?))).for_each(write);
    }
}

/// The observer that queues the event at `position` of the bindings.
pub(crate) fn event_observer<E: EntityEvent, P: Fields>(
    position: usize,
    payload: impl Fn(&E) -> P + Send + Sync + 'static,
) -> impl Fn(On<E>, Sources<Agent>, ResMut<Etho>) {
    move |on, agents, mut etho| {
        let entity = on.event().event_target();
        if !agents.contains(entity) {
            return;
        }
        let Etho { pending, bindings, errors, .. } = &mut *etho;
        if pending.events.len() < MOST_WAITING_EVENTS {
            pending.events.push((entity, position));
            payload(on.event()).give(&mut |datum| pending.payloads.push(datum));
        } else if !std::mem::replace(&mut pending.has_dropped_events, true) {
            let name = &bindings.events[position].0;
            let message =
                format!("{MOST_WAITING_EVENTS} events wait for a tick, so `{name}` and later ones are dropped");
            errors.push(EthoError::agent(entity, message));
        }
    }
}

impl Etho {
    /// Sends the queued events, in order, to those agents whose behavior declares them.
    pub(crate) fn send_events(&mut self) {
        let Some(crowd) = &mut self.crowd else { return };
        let (mut payloads, mut values) = (self.pending.payloads.drain(..), Vec::new());
        for (entity, position) in self.pending.events.drain(..) {
            let (name, types) = &self.bindings.events[position];
            values.clear();
            values.extend(payloads.by_ref().take(types.len()).map(|datum| datum.intern(&self.ids, crowd)));
            if let (Some(agent), Some(&Some(handle))) =
                (self.agent_map.agent(entity), self.handles.events.get(position))
                && declares(crowd, agent, |behavior| behavior.events().any(|declared| declared.name() == name))
                && let Err(error) = crowd.send(agent, handle, &values)
            {
                self.errors.push(EthoError::agent(entity, error));
            }
        }
        self.pending.has_dropped_events = false;
    }
}
