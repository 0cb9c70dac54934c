//! What a test file would have to give an agent. It serves `etho-scenario` and is not a stable interface.

use alloc::{string::String, vec::Vec};

use crate::exec::stream_origin;
use crate::store::{Block, Linked};
use crate::{Agent, Crowd, Error, Row, Senses, Value};

/// An agent's keys and waiting events. It serves `etho-scenario` and is not a stable interface.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Portrait {
    pub has_thought: bool,
    /// The seed that would give a new agent its random stream from here on.
    pub seed: u64,
    /// In the order of its behavior's keys: the value, or the fields of a list's elements.
    pub keys: Vec<Vec<Value>>,
    pub events: Vec<(String, Vec<Value>)>,
}

impl Portrait {
    fn new(seed: u64, linked: &Linked, block: &Block, lane: usize) -> Self {
        let events = block.waiting(linked, lane).chunks(linked.event_words.max(1)).map(|event| {
            let declared = &linked.schema().events[event[0] as usize];
            (declared.name.clone(), linked.values(&declared.params, &event[1..]).collect())
        });
        Self {
            has_thought: !block.schedule.fresh.has(lane),
            seed: stream_origin(seed, block.serial[lane]).wrapping_add(block.stream.get(lane)),
            keys: (0..linked.schema().keys.len()).map(|key| block.values(linked, key, lane)).collect(),
            events: events.collect(),
        }
    }
}

impl Crowd {
    #[doc(hidden)]
    pub fn portrait(&self, agent: Agent) -> Result<Portrait, Error> {
        self.locate(agent).map(|(linked, block, lane)| Portrait::new(self.options.seed, linked, block, lane))
    }
}

impl Senses<'_> {
    #[doc(hidden)]
    pub fn portrait(&self, row: Row) -> Portrait {
        Portrait::new(self.context.world.seed, self.context.linked, self.block, row.lane())
    }
}
