//! What agents learn from the world: inputs from components, and events from the game's own.

use std::{any::Any, mem};

use bevy_ecs::{entity_disabling::Disabled, prelude::*, system::SystemState};
use etho_runtime::{self as runtime, AnyKey, BehaviorInfo, Crowd, Value};

use crate::agent_map::{AgentMap, grown};
use crate::fields::intern;
use crate::ids::Ids;
use crate::state::{EntitySet, Pending};
use crate::{Agent, Etho, EthoError, Fields, KeyValue};

/// How many events can wait for a tick. Without a cap they would pile up while there is no good pack.
const MOST_WAITING_EVENTS: usize = 1 << 20;

type Sources<'w, 's, C> = Query<'w, 's, &'static C, Allow<Disabled>>;
/// Asking whether an entity is disabled includes those that are.
type AgentSources<'w, 's, C> = Query<'w, 's, (Entity, Ref<'static, C>, Has<Disabled>), With<Agent>>;

/// An input or event that the pack declares.
pub(crate) struct Declared<Handle> {
    pub handle: Handle,
    /// By behavior, once that has been looked up.
    is_declared: Vec<Option<bool>>,
}

impl<Handle> Declared<Handle> {
    pub fn new(handle: Handle) -> Self {
        Self { handle, is_declared: Vec::new() }
    }

    /// Whether an agent's behavior declares it.
    #[inline]
    fn by(&mut self, agent: runtime::Agent, look: impl FnOnce() -> bool) -> bool {
        *grown(&mut self.is_declared, agent.behavior().to_bits() as usize).get_or_insert_with(look)
    }
}

/// The inputs that are read from one component.
pub(crate) trait InputGroup: Any + Send + Sync {
    /// Writes them wherever the component or the agent is new.
    fn write(&mut self, world: &World, etho: &mut InputTarget);
}

/// The parts of [`Etho`] that inputs are written with.
pub(crate) struct InputTarget<'a> {
    crowd: &'a mut Crowd,
    keys: &'a mut [Option<Declared<AnyKey>>],
    agent_map: &'a AgentMap,
    ids: &'a Ids,
    pending: &'a mut Pending,
    errors: &'a mut Vec<EthoError>,
}

/// Agents, each with its entity's component.
type Rows<'a, C> = [(Entity, runtime::Agent, &'a C)];
type WriteInput<C> = Box<dyn FnMut(&Rows<C>, &mut InputTarget) + Send + Sync>;

struct InputsOf<C: Component> {
    state: SystemState<AgentSources<'static, 'static, C>>,
    /// How many had changed at the last tick.
    changed: usize,
    /// Each with its position in the bindings.
    inputs: Vec<(usize, WriteInput<C>)>,
}

impl<C: Component> InputGroup for InputsOf<C> {
    fn write(&mut self, world: &World, etho: &mut InputTarget) {
        let Ok(sources) = self.state.get(world) else { return };
        let agent_map = etho.agent_map;
        let row = |entity, component| Some((entity, agent_map.agent(entity)?, component));
        let unchanged_row = |&entity: &Entity| {
            row(entity, sources.get(entity).ok().filter(|(_, component, _)| !component.is_changed())?.1.into_inner())
        };
        let mut rows = Vec::with_capacity(self.changed);
        for_each_changed(&sources, |entity, component| rows.extend(row(entity, component)));
        self.changed = rows.len();
        rows.extend(etho.pending.need_inputs.iter().filter_map(unchanged_row));
        for (position, write) in &mut self.inputs {
            write(&rows, etho);
            let stale = grown(&mut etho.pending.stale, *position);
            if !stale.is_empty() {
                let mut stale = mem::take(stale);
                rows.iter().for_each(|(entity, ..)| _ = stale.swap_remove(entity));
                write(&stale.iter().filter_map(unchanged_row).collect::<Vec<_>>(), etho);
            }
        }
    }
}

/// Does what the filter `Changed` would, without a branch for each entity that the CPU could guess wrong.
fn for_each_changed<'a, C: Component>(sources: &'a AgentSources<C>, mut visit: impl FnMut(Entity, &'a C)) {
    let Ok(tables) = sources.contiguous_iter() else {
        let changed = sources.iter().filter(|(_, component, _)| component.is_changed());
        return changed.for_each(|(entity, component, _)| visit(entity, component.into_inner()));
    };
    for (entities, components, _) in tables {
        let (ticks, last_run, this_run) =
            (components.changed_ticks_slice(), components.last_run_tick(), components.this_run_tick());
        let components = components.into_inner();
        for (first, ticks) in (0..).step_by(64).zip(ticks.chunks(64)) {
            let mut flags = [0; 64];
            flags.iter_mut().zip(ticks).for_each(|(flag, tick)| *flag = tick.is_newer_than(last_run, this_run).into());
            // The multiplication gathers the low bits of eight bytes in its top byte.
            let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            let mut bits = flags.as_chunks().0.iter().rfold(0, |bits, eight| bits << 8 | gather(eight));
            while bits != 0 {
                let position = first + bits.trailing_zeros() as usize;
                visit(entities[position], &components[position]);
                bits &= bits - 1;
            }
        }
    }
}

/// Adds an input to the group of its component.
pub(crate) fn add_input<C: Component, V: KeyValue>(
    world: &mut World,
    name: &str,
    read: impl Fn(&C) -> V + Send + Sync + 'static,
) {
    let state = SystemState::new(world);
    let bindings = &mut Etho::of(world).bindings;
    let (position, name, mut values) = (bindings.inputs.len(), name.to_owned(), Vec::new());
    bindings.inputs.push((name.clone(), V::key_type()));
    let write = move |rows: &Rows<C>, etho: &mut InputTarget| {
        let InputTarget { crowd, keys, agent_map, ids, pending, errors } = etho;
        let Some(Some(key)) = keys.get_mut(position) else { return };
        let unfit: &mut EntitySet = grown(&mut pending.unfit, position);
        if let AnyKey::One(key) = key.handle
            && V::IS_PLAIN
            && unfit.is_empty()
        {
            let values = rows.iter().map(|&(_, agent, component)| {
                let mut value = Value::Bool(false);
                read(component).give(&mut |datum| value = datum.resolve(ids, |_| unreachable!("it has no string")));
                (agent, value)
            });
            return crowd.set_each(key, values, |agent, error| {
                let Some(entity) = agent_map.entity(agent) else { return };
                errors.push(EthoError::agent(entity, error));
                unfit.insert(entity);
            });
        }
        for &(entity, agent, component) in rows {
            if !key.by(agent, || declares(crowd, agent, |behavior| behavior.keys().any(|key| key.name() == name))) {
                continue;
            }
            let values = intern(read(component), ids, crowd, &mut values);
            if let Err(error) = key.handle.set(crowd, agent, values) {
                errors.push(EthoError::agent(entity, error));
                unfit.insert(entity);
            } else if !unfit.is_empty() {
                unfit.swap_remove(&entity);
            }
        }
    };
    let mut groups = bindings.input_groups.iter_mut();
    match groups.find_map(|group| (&mut **group as &mut dyn Any).downcast_mut::<InputsOf<C>>()) {
        Some(group) => group.inputs.push((position, Box::new(write))),
        None => bindings.input_groups.push(Box::new(InputsOf {
            state,
            changed: 0,
            inputs: vec![(position, Box::new(write))],
        })),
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
    pub(crate) fn write_inputs(&mut self, world: &World) {
        let Self { crowd: Some(crowd), bindings, handles, agent_map, ids, pending, errors, .. } = self else { return };
        let mut target = InputTarget { crowd, keys: &mut handles.inputs, agent_map, ids, pending, errors };
        bindings.input_groups.iter_mut().for_each(|group| group.write(world, &mut target));
        pending.need_inputs.clear();
    }

    /// Sends the queued events, in order, to those agents whose behavior declares them.
    pub(crate) fn send_events(&mut self) {
        let Some(crowd) = &mut self.crowd else { return };
        let (mut payloads, mut values) = (self.pending.payloads.drain(..), Vec::new());
        for (entity, position) in self.pending.events.drain(..) {
            let (name, types) = &self.bindings.events[position];
            values.clear();
            values.extend(payloads.by_ref().take(types.len()).map(|datum| datum.intern(&self.ids, crowd)));
            if let (Some(agent), Some(Some(event))) =
                (self.agent_map.agent(entity), self.handles.events.get_mut(position))
                && event.by(agent, || declares(crowd, agent, |behavior| behavior.events().any(|it| it.name() == name)))
                && let Err(error) = crowd.send(agent, event.handle, &values)
            {
                self.errors.push(EthoError::agent(entity, error));
            }
        }
        self.pending.has_dropped_events = false;
    }
}

/// Whether an agent's behavior passes `test`.
pub(crate) fn declares(crowd: &Crowd, agent: runtime::Agent, test: impl FnOnce(BehaviorInfo) -> bool) -> bool {
    crowd.info(agent.behavior()).is_ok_and(test)
}
