//! What a traced agent reports as it thinks.

use alloc::vec::Vec;

use etho_format::ProbeKind;

use super::Status;
use crate::exec::Context;
use crate::store::Block;
use crate::value::Data;
use crate::{Agent, BehaviorInfo, Error, Key, List, Moment, Text, Value};

/// What a node did. States, options, goals and considerations count from 0 in the order of the file; a machine's state 0
/// is the machine itself, and a transition is known by its position among its state's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum TraceKind {
    /// Its tick begins.
    Ticked,
    /// Its tick is over.
    Answered(Status),
    Aborted,
    Entered {
        state: u32,
    },
    Exited {
        state: u32,
    },
    TransitionTaken {
        state: u32,
        transition: u32,
    },
    /// It was looked at, and its `after` or `when` did not hold.
    TransitionRefused {
        state: u32,
        transition: u32,
    },
    Considered {
        option: u32,
        consideration: u32,
        score: f32,
    },
    /// Once for each candidate that nothing bars.
    Scored {
        option: u32,
        score: f32,
    },
    /// `by` is the field that gave a candidate the score 0: `cooldown`, `retry_after`, `when` or `needs`.
    Barred {
        option: u32,
        by: &'static str,
    },
    OptionStarted {
        option: u32,
    },
    /// A planner has a new plan, which [`TraceEvent::plan`] gives.
    PlanAdopted {
        goal: u32,
    },
}

impl TraceKind {
    pub(crate) fn probed(what: ProbeKind, index: u32, detail: u32, score: f32) -> Self {
        match what {
            ProbeKind::Ticked => Self::Ticked,
            ProbeKind::Succeeded => Self::Answered(Status::Success),
            ProbeKind::Failed => Self::Answered(Status::Failure),
            ProbeKind::Running => Self::Answered(Status::Running),
            ProbeKind::Aborted => Self::Aborted,
            ProbeKind::Entered => Self::Entered { state: index },
            ProbeKind::Exited => Self::Exited { state: index },
            ProbeKind::TransitionTaken => Self::TransitionTaken { state: index, transition: detail },
            ProbeKind::TransitionRefused => Self::TransitionRefused { state: index, transition: detail },
            ProbeKind::Considered => Self::Considered { option: index, consideration: detail, score },
            ProbeKind::Scored => Self::Scored { option: index, score },
            ProbeKind::Barred => {
                Self::Barred { option: index, by: ["cooldown", "retry_after", "when", "needs"][detail as usize % 4] }
            }
            ProbeKind::OptionStarted => Self::OptionStarted { option: index },
        }
    }
}

/// One thing that a traced agent did, with its blackboard at that instant.
pub struct TraceEvent<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) block: &'a Block,
    pub(crate) lane: usize,
    pub(crate) node: u32,
    pub(crate) kind: TraceKind,
}

impl<'a> TraceEvent<'a> {
    /// The agent.
    pub fn agent(&self) -> Agent {
        self.context.agent(self.block, self.lane)
    }

    /// Its behavior's declarations.
    pub fn behavior(&self) -> BehaviorInfo<'a> {
        BehaviorInfo(self.context.linked.schema())
    }

    /// The clock.
    pub fn now(&self) -> Moment {
        Moment(self.context.world.now)
    }

    /// The node: its position in a walk from the root that visits each node before its children, with trees expanded.
    pub fn node(&self) -> u32 {
        self.node
    }

    /// The file and line where the node is written.
    pub fn place(&self) -> Option<(&'a str, u32)> {
        let behavior = &self.context.linked.behavior;
        let (debug, parts) = (behavior.debug.as_ref()?, &behavior.schema.parts);
        let place = debug.parts[parts.iter().position(|part| part.node == self.node)?];
        Some((&debug.files[place.file as usize], place.line))
    }

    /// What it did.
    pub fn kind(&self) -> TraceKind {
        self.kind
    }

    /// If the node is a planner: the names of the actions that its plan has left to do.
    pub fn plan(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (schema, block, lane) = (self.context.linked.schema(), self.block, self.lane);
        let table = schema.planners.iter().find(|table| schema.parts[table.part as usize].node == self.node);
        table.into_iter().flat_map(move |table| block.step_names(schema, table, lane))
    }

    /// Reads a key as it stands.
    pub fn get<T: Data>(&self, key: Key<T>) -> Result<T, Error> {
        self.block.get(self.context.linked, key.0, self.lane)
    }

    /// Reads a list as it stands.
    pub fn get_list(&self, list: List) -> Result<Vec<Value>, Error> {
        self.block.get_list(self.context.linked, list.0, self.lane)
    }

    /// The string of a text or of a variant's name.
    pub fn text_of(&self, text: Text) -> &'a str {
        self.context.world.names.texts.get(text.0)
    }
}
