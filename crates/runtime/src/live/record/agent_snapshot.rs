//! An agent at one instant, as a test file or an explanation needs it.
//! It serves `etho-debugger` and is not a stable interface.

use alloc::{string::String, sync::Arc, vec::Vec};

use crate::exec::stream_origin;
use crate::plan::StepNames;
use crate::{Agent, Crowd, Entity, Error, Moment, Pack, Row, Senses, TraceEvent, Value};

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
    /// For each planner, the steps that it has left: their actions and their names.
    pub plans: Vec<(Vec<u32>, Vec<String>)>,
    /// The entities for whose tokens it is asking.
    pub asked_keys: Vec<Entity>,
}

/// A token that is held or resting. It serves `etho-debugger` and is not a stable interface.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TakenToken {
    pub token: String,
    /// The entity whose token it is, unless it is a squad's.
    pub key: Option<Entity>,
    /// The agent that holds it or has used it. `none` if that has no entity, or is gone.
    pub holder: Entity,
    pub rests_until: Option<Moment>,
}

impl AgentSnapshot {
    fn new(seed: u64, agent @ StepNames { linked, block, lane, .. }: StepNames) -> Self {
        let events = block.waiting(linked, lane).chunks(linked.event_words.max(1)).map(|event| {
            let declared = &linked.schema().events[event[0] as usize];
            (declared.name.clone(), linked.values(&declared.params, &event[1..]).collect())
        });
        let (parts, planners) = (&linked.schema().parts, &linked.schema().planners);
        Self {
            running: (0..).zip(parts).filter(|(_, part)| block.has(part.running, lane)).map(|it| it.0).collect(),
            plans: planners
                .iter()
                .map(|table| {
                    (block.source_steps(linked.schema(), table, lane), agent.stored(table).map(String::from).collect())
                })
                .collect(),
            asked_keys: block
                .claims
                .of(lane)
                .keyed
                .iter()
                .filter(|it| it.asks || it.has_asked)
                .map(|it| it.key)
                .collect(),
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
        self.locate(agent).map(|(linked, block, lane)| {
            AgentSnapshot::new(self.options.seed, StepNames { linked, names: &self.names, block, lane })
        })
    }

    /// The tokens that are held or resting: those of an agent's squad, and those of all entities.
    #[doc(hidden)]
    pub fn taken_tokens(&self, agent: Agent) -> Vec<TakenToken> {
        let (mut all, squad) = (Vec::new(), self.squad_of(agent).ok().flatten());
        let mut note = |token, key, holder, rests_until: Option<u64>| {
            let (token, rests_until) = (self.names.tokens.get(token).into(), rests_until.map(Moment));
            all.push(TakenToken { token, key, holder, rests_until });
        };
        for other in self.agents() {
            let Ok((linked, block, lane)) = self.locate(other) else { continue };
            let (holder, claims) = (Entity(block.entity[lane]), block.claims.of(lane));
            let is_mate = other == agent || squad.is_some() && self.squad_of(other) == Ok(squad);
            let tokens = linked.schema().tokens.iter().zip(&linked.token_numbers);
            let held = tokens.filter(|(token, _)| is_mate && block.has(token.holds, lane));
            held.for_each(|(_, &token)| note(token, None, holder, None));
            claims.keyed.iter().filter(|it| it.holds).for_each(|it| note(it.token, Some(it.key), holder, None));
            let rests = claims.rests.iter().filter(|rest| !rest.is_held && (is_mate || rest.key.is_some()));
            rests.for_each(|rest| note(rest.token, rest.key, holder, Some(rest.until)));
        }
        let squad = squad.and_then(|squad| self.squads.index(squad).ok());
        let left = self.tokens.rests.iter().filter(|(of, rest)| rest.key.is_some() || Some(*of) == squad);
        left.for_each(|(_, rest)| note(rest.token, rest.key, Entity::NONE, Some(rest.until)));
        all
    }
}

impl Pack {
    /// A behavior's schema and code.
    #[doc(hidden)]
    pub fn stored(&self, name: &str) -> Option<&Arc<etho_format::Behavior>> {
        self.find(name)
    }

    /// Those of each behavior, by name.
    #[doc(hidden)]
    pub fn all_stored(&self) -> &[Arc<etho_format::Behavior>] {
        &self.behaviors
    }
}

impl TraceEvent<'_> {
    #[doc(hidden)]
    pub fn agent_snapshot(&self) -> AgentSnapshot {
        AgentSnapshot::new(self.context.world.seed, self.step_names())
    }
}

impl Senses<'_> {
    #[doc(hidden)]
    pub fn agent_snapshot(&self, row: Row) -> AgentSnapshot {
        let (linked, world) = (self.context.linked, self.context.world);
        AgentSnapshot::new(world.seed, StepNames { linked, names: world.names, block: self.block, lane: row.lane() })
    }
}
