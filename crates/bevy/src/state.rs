//! The resource that holds the crowd.

use std::time::Duration;

use bevy_asset::Handle;
use bevy_ecs::prelude::*;
use bevy_platform::hash::FixedHasher;
use etho_runtime::{self as runtime, Crowd, Options, Status, Tick, Ticket, Value};
use indexmap::{IndexMap, IndexSet};

use crate::agent_map::AgentMap;
use crate::asset::Source;
use crate::bindings::{Bindings, Handles};
use crate::fields::intern;
use crate::fields::sealed::{Datum, Lookup};
use crate::host::Host;
use crate::ids::Ids;
use crate::{EthoError, EthoPack, Field, Fields, KeyValue};

/// The app's crowd, and which entities its agents are.
#[derive(Resource, Default)]
pub struct Etho {
    pub(crate) options: Options,
    /// Waits here for the crowd to be made.
    pub(crate) first_budget: Option<usize>,
    /// Whether to record from the moment that the crowd is made.
    pub(crate) records_at_first: bool,
    #[cfg(feature = "link")]
    pub(crate) link: Option<etho_link::Link>,
    /// How often the crowd has taken another pack.
    pub(crate) reloads: u64,
    pub(crate) source: Source,
    pub(crate) bindings: Bindings,
    pub(crate) handles: Handles,
    /// `None` until a pack has been bound.
    pub(crate) crowd: Option<Crowd>,
    pub(crate) agent_map: AgentMap,
    pub(crate) squads: IndexMap<Entity, runtime::Squad, FixedHasher>,
    pub(crate) ids: Ids,
    pub(crate) pending: Pending,
    /// Errors that have yet to be logged and written as messages.
    pub(crate) errors: Vec<EthoError>,
    /// `None` before the first tick.
    pub(crate) clock: Option<Duration>,
    pub(crate) last_tick: Tick,
    /// Whether there has been a tick since messages last aged.
    pub(crate) has_ticked: bool,
    /// The serial number that the next start, abort or command gets.
    pub(crate) serial: u64,
}

pub(crate) type EntitySet = IndexSet<Entity, FixedHasher>;

/// What has happened in the world that the crowd has yet to hear of, each in order.
#[derive(Default)]
pub(crate) struct Pending {
    pub arrivals: EntitySet,
    pub departures: Vec<Entity>,
    /// Arrivals that this pack refused, and the next may not.
    pub refused: EntitySet,
    /// Agents whose inputs must all be written, changed or not.
    pub need_inputs: Vec<Entity>,
    /// By input: the agents for which a reload has made it due, changed or not.
    pub stale: Vec<EntitySet>,
    /// By input: the agents whose value this pack refused, and the next may not.
    pub unfit: Vec<EntitySet>,
    pub new_squads: Vec<Entity>,
    /// Agents that may have joined or left a squad.
    pub moves: Vec<Entity>,
    /// Agents whose pause may have begun or ended.
    pub pauses: Vec<Entity>,
    /// Results on their way from the actions' resources.
    pub results: Vec<(Entity, Ticket, Status)>,
    /// Each with its position in the bindings. Their payloads lie one after another.
    pub events: Vec<(Entity, usize)>,
    pub payloads: Vec<Datum>,
    pub has_dropped_events: bool,
}

impl Etho {
    pub(crate) fn of(world: &mut World) -> &mut Self {
        world.get_resource_mut::<Self>().expect("add `EthoPlugin` before binding names").into_inner()
    }

    /// Whether a pack has been loaded and bound. Until then agents wait.
    pub fn is_ready(&self) -> bool {
        self.crowd.is_some()
    }

    /// The asset that it follows.
    pub fn pack(&self) -> Option<&Handle<EthoPack>> {
        self.source.handle.as_ref()
    }

    /// Follows another asset. Once that has loaded it is taken as an edit is, so agents keep their state.
    pub fn set_pack(&mut self, handle: Handle<EthoPack>) {
        self.source = Source { handle: Some(handle), ..Source::default() };
    }

    /// At most this many agents think in a tick. Those that are put off go first in the next.
    pub fn set_budget(&mut self, thinks: Option<usize>) {
        match &mut self.crowd {
            Some(crowd) => crowd.set_budget(thinks),
            None => self.first_budget = thinks,
        }
    }

    /// Begins a recording, in place of any that is running: from the present state, or from the start if there is no
    /// pack yet. It grows in memory with every think.
    pub fn start_recording(&mut self) {
        match &mut self.crowd {
            Some(crowd) => crowd.start_recording(),
            None => self.records_at_first = true,
        }
    }

    /// The recording so far, for `etho replay`, `etho why` and the studio. It goes on.
    pub fn recording(&self) -> Option<Vec<u8>> {
        self.crowd.as_ref()?.recording()
    }

    /// Ends the recording and gives its bytes.
    pub fn stop_recording(&mut self) -> Option<Vec<u8>> {
        self.records_at_first = false;
        self.crowd.as_mut()?.stop_recording()
    }

    /// How many agents thought in the last tick, how many were put off, and how many faults there were.
    pub fn last_tick(&self) -> Tick {
        self.last_tick
    }

    /// Reads an agent's key, unless it is a list. The fields of a record are keys named `key.field`.
    pub fn get<F: Field>(&mut self, entity: Entity, name: &str) -> Result<F, EthoError> {
        let (crowd, agent) = locate(&mut self.crowd, &self.agent_map, entity)?;
        let value = crowd.key::<Value>(name).and_then(|key| crowd.get(agent, key));
        let value = value.map_err(|error| EthoError::agent(entity, error))?;
        F::from_value(value, &Lookup { ids: &self.ids, text_of: &|text| crowd.text_of(text) }).ok_or_else(|| {
            EthoError::agent(entity, format_args!("the key `{name}` is declared as {}, not {}", value.ty(), F::TYPE))
        })
    }

    /// Reads an agent's list.
    pub fn get_list<F: Fields>(&mut self, entity: Entity, name: &str) -> Result<Vec<F>, EthoError> {
        let (crowd, agent) = locate(&mut self.crowd, &self.agent_map, entity)?;
        let values = crowd.list(name, F::TYPES).and_then(|list| crowd.get_list(agent, list));
        let values = values.map_err(|error| EthoError::agent(entity, error))?;
        let lookup = Lookup { ids: &self.ids, text_of: &|text| crowd.text_of(text) };
        Ok(values.chunks(F::TYPES.len()).map(|fields| F::from_values(fields.iter().copied(), &lookup)).collect())
    }

    /// Writes an agent's input or var, or a shared key of its squad.
    pub fn set<V: KeyValue>(&mut self, entity: Entity, name: &str, value: V) -> Result<(), EthoError> {
        let (crowd, agent) = locate(&mut self.crowd, &self.agent_map, entity)?;
        let (refusal, mut room) = (|error| EthoError::agent(entity, error), Vec::new());
        let key = V::key_type().bind(crowd, name).map_err(refusal)?;
        let values = intern(value, &self.ids, crowd, &mut room);
        key.set(crowd, agent, values).map_err(refusal)
    }

    /// The runtime's handle for an entity's agent, from the tick after it got its [`Agent`](crate::Agent).
    pub fn agent(&self, entity: Entity) -> Option<runtime::Agent> {
        self.agent_map.agent(entity)
    }

    /// The entity of one of the runtime's agents.
    pub fn entity(&self, agent: runtime::Agent) -> Option<Entity> {
        self.agent_map.entity(agent)
    }

    /// The crowd, for its clock, its state hash and its agents' states.
    pub fn crowd(&self) -> Option<&Crowd> {
        self.crowd.as_ref()
    }

    /// The crowd, for think rates, priorities, sleep and planning budgets. Leave it to the plugin to tick, spawn,
    /// despawn, pause, reload, load and restore.
    pub fn crowd_mut(&mut self) -> Option<&mut Crowd> {
        self.crowd.as_mut()
    }

    /// The crowd, and the game for it to call.
    pub(crate) fn split<'a>(&'a mut self, world: &'a World) -> Result<(&'a mut Crowd, Host<'a>), EthoError> {
        let Self { crowd, bindings, ids, agent_map, errors, serial, .. } = self;
        let host = Host { world, bindings, ids, agent_map, errors, serial, ignores_aborts: false };
        Ok((crowd.as_mut().ok_or_else(EthoError::not_ready)?, host))
    }

    /// Lends out the resource beside the world, and then publishes the errors that have gathered.
    pub(crate) fn scope<T>(world: &mut World, work: impl FnOnce(&mut Self, &mut World) -> T) -> T {
        // Commands that are still queued may trigger the plugin's observers, which need the resource.
        world.flush();
        world.resource_scope(|world, mut etho: Mut<Self>| {
            let outcome = work(&mut etho, world);
            etho.errors.drain(..).for_each(|error| error.publish(world));
            outcome
        })
    }
}

fn locate<'a>(
    crowd: &'a mut Option<Crowd>,
    agent_map: &AgentMap,
    entity: Entity,
) -> Result<(&'a mut Crowd, runtime::Agent), EthoError> {
    let crowd = crowd.as_mut().ok_or_else(EthoError::not_ready)?;
    Ok((crowd, agent_map.agent(entity).ok_or_else(|| EthoError::agent(entity, "it is not an agent, or not yet"))?))
}

pub(crate) fn microseconds(duration: Duration) -> u64 {
    duration.as_micros().try_into().unwrap_or(u64::MAX)
}
