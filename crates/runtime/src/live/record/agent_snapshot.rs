//! An agent at one instant, as a test file or an explanation needs it.
//! It serves `etho-debugger` and is not a stable interface.

use alloc::{string::String, sync::Arc, vec::Vec};

use crate::exec::stream_origin;
use crate::store::{Block, Linked};
use crate::{Agent, Crowd, Entity, Error, Pack, Row, Senses, TraceEvent, Value};

/// An agent's keys and waiting events. It serves `etho-debugger` and is not a stable interface.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgentSnapshot {
    pub has_thought: bool,
    /// The seed that would give a new agent its random stream from here on.
    pub seed: u64,
    /// In the order of its behavior's keys: the value, or the fields of a list's elements.
    pub keys: Vec<Vec<Value>>,
    pub events: Vec<(String, Vec<Value>)>,
    /// The positions of the schema's parts that run or are active.
    pub running: Vec<u32>,
    /// For each planner, the steps that it has left.
    pub plans: Vec<Vec<u32>>,
}

impl AgentSnapshot {
    fn new(seed: u64, linked: &Linked, block: &Block, lane: usize) -> Self {
        let events = block.waiting(linked, lane).chunks(linked.event_words.max(1)).map(|event| {
            let declared = &linked.schema().events[event[0] as usize];
            (declared.name.clone(), linked.values(&declared.params, &event[1..]).collect())
        });
        let (parts, planners) = (&linked.schema().parts, &linked.schema().planners);
        Self {
            running: (0..).zip(parts).filter(|(_, part)| block.bit(part.running).has(lane)).map(|it| it.0).collect(),
            plans: planners.iter().map(|table| block.steps(table, lane).collect()).collect(),
            has_thought: !block.schedule.fresh.has(lane),
            seed: stream_origin(seed, block.serial[lane]).wrapping_add(block.stream.get(lane)),
            keys: (0..linked.schema().keys.len()).map(|key| block.values(linked, key, lane)).collect(),
            events: events.collect(),
        }
    }
}

impl Crowd {
    #[doc(hidden)]
    pub fn agent_snapshot(&self, agent: Agent) -> Result<AgentSnapshot, Error> {
        self.locate(agent).map(|(linked, block, lane)| AgentSnapshot::new(self.options.seed, linked, block, lane))
    }

    /// The members of an agent's squad that hold a token.
    #[doc(hidden)]
    pub fn holders(&self, agent: Agent, token: &str) -> Vec<Entity> {
        let squad = self.locate(agent).ok().and_then(|(_, block, lane)| block.squad.get(lane).0.checked_sub(1));
        let holder = |&member: &Agent| {
            let (linked, block, lane) = self.locate(member).ok()?;
            let token = linked.schema().tokens.iter().find(|declared| declared.name == token)?;
            block.bit(token.holds).has(lane).then_some(Entity(block.entity[lane]))
        };
        squad.iter().flat_map(|&squad| &self.squads.all[squad as usize].members).filter_map(holder).collect()
    }
}

impl Pack {
    /// A behavior's schema and code.
    #[doc(hidden)]
    pub fn stored(&self, name: &str) -> Option<&Arc<etho_format::Behavior>> {
        self.find(name)
    }
}

impl TraceEvent<'_> {
    #[doc(hidden)]
    pub fn agent_snapshot(&self) -> AgentSnapshot {
        AgentSnapshot::new(self.context.world.seed, self.context.linked, self.block, self.lane)
    }
}

impl Senses<'_> {
    #[doc(hidden)]
    pub fn agent_snapshot(&self, row: Row) -> AgentSnapshot {
        AgentSnapshot::new(self.context.world.seed, self.context.linked, self.block, row.lane())
    }
}
