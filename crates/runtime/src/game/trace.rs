//! What a traced agent reports as it thinks.

use alloc::{borrow::Cow, vec::Vec};

use etho_format::ProbeKind;

use super::Status;
use crate::exec::Context;
use crate::plan::{SearchOrigin, StepNames};
use crate::store::Block;
use crate::value::Data;
use crate::{Agent, BehaviorInfo, Error, Key, List, Moment, PlanOutcome, Text, Value};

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
    /// Once for each candidate that nothing bars. Here and in `Considered`, `Barred` and `OptionRunning`, the `option`
    /// of a planner that scores its goals is a goal.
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
    /// A search that `replan_every` asked for has found nothing cheaper than the rest of the plan.
    PlanKept {
        goal: u32,
    },
    /// A search for a goal has ended without a plan.
    SearchFailed {
        goal: u32,
        outcome: PlanOutcome,
    },
    /// A search for a goal has been [put off](crate::Planning), and has not ended yet.
    SearchPending {
        goal: u32,
    },
    /// The plan, which [`TraceEvent::plan`] gives, no longer leads to its goal.
    PlanBroken {
        goal: u32,
    },
    /// An expression or a part of one has been evaluated, to [`TraceEvent::value`]. Operands come first, each with one
    /// more `depth`; literals and what `&&`, `||` and `?:` skip do not come. `term` numbers the expression.
    Saw {
        term: u32,
        depth: u32,
    },
    /// A deadline, the [`TraceEvent::value`], has been compared with the clock.
    Timer,
    /// What follows is about this element of a list, which is known by its position among the behavior's keys. `depth`
    /// is that of a loop's body, and zero for an option's `each`.
    Element {
        list: u32,
        index: u32,
        depth: u32,
    },
    /// A statement or an effect has left [`TraceEvent::value`] in the key at this position. `term` is its right side.
    Assigned {
        key: u32,
        term: u32,
    },
    /// A machine takes up a delivered or raised event, known by its position among the behavior's.
    Heard {
        event: u32,
    },
    /// A machine takes up a state's `done.state` event.
    HeardDone {
        state: u32,
    },
    /// All that it asks for holds. It is taken unless it conflicts with another.
    TransitionEnabled {
        state: u32,
        transition: u32,
    },
    /// It would be enabled, but its targets are active already.
    TransitionHeld {
        state: u32,
        transition: u32,
    },
    /// The candidate about to be scored is the one that runs.
    OptionRunning {
        option: u32,
    },
    /// A child of `Random` that has a `rest` is to sit out this many more draws.
    Resting {
        child: u32,
        draws: u32,
    },
    /// The node, which has just been ticked, goes on where it was when a `Resume` around it was aborted.
    Resumed,
    /// A `Resume` starts its child from the beginning, because a name that is bound around it has another value.
    Forgot,
}

impl TraceKind {
    pub(crate) fn probed(what: ProbeKind, index: u32, detail: u32, bits: u32) -> Self {
        let score = f32::from_bits(bits);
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
            ProbeKind::Barred => Self::Barred {
                option: index,
                by: ["cooldown", "retry_after", "when", "needs", "where"][detail as usize % 5],
            },
            ProbeKind::OptionStarted => Self::OptionStarted { option: index },
            ProbeKind::Saw => Self::Saw { term: index, depth: detail },
            ProbeKind::Timer => Self::Timer,
            ProbeKind::Element => Self::Element { list: index, index: bits, depth: detail },
            ProbeKind::Assigned => Self::Assigned { key: index, term: detail },
            ProbeKind::EventTaken => Self::Heard { event: index },
            ProbeKind::TransitionEnabled => Self::TransitionEnabled { state: index, transition: detail },
            ProbeKind::TransitionHeld => Self::TransitionHeld { state: index, transition: detail },
            ProbeKind::OptionRunning => Self::OptionRunning { option: index },
            ProbeKind::Resumed if index == 0 => Self::Resumed,
            ProbeKind::Resumed => Self::Forgot,
            ProbeKind::Resting => Self::Resting { child: index, draws: bits },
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
    pub(crate) origin: Origin<'a>,
}

/// What has made an event.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    /// The instruction at this position of the plain code.
    Probe(u32, Option<Value>),
    /// A planner, for the goal with this part.
    Goal(u32, &'a SearchOrigin<'a>),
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

    /// The file, line and column of the very expression, statement, state, transition, option or goal.
    pub fn source(&self) -> Option<(&'a str, u32, u32)> {
        let debug = self.context.linked.behavior.debug.as_ref()?;
        let place = match self.origin {
            Origin::Probe(position, _) => debug.place(true, position)?,
            Origin::Goal(part, _) => debug.parts[part as usize],
        };
        Some((&debug.files[place.file as usize], place.line, place.column))
    }

    /// The value of a [`TraceKind::Saw`] or [`TraceKind::Assigned`], or the deadline of a [`TraceKind::Timer`].
    pub fn value(&self) -> Option<Value> {
        if let Origin::Probe(_, value) = self.origin { value } else { None }
    }

    /// What it did.
    pub fn kind(&self) -> TraceKind {
        self.kind
    }

    /// If the node is a planner: the names of the steps that its plan has left to do, such as `chop(#3)`.
    pub fn plan(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        let (schema, names) = (self.context.linked.schema(), self.step_names());
        let table = schema.planners.iter().find(|table| schema.parts[table.part as usize].node == self.node);
        table.into_iter().flat_map(move |table| names.stored(table))
    }

    pub(crate) fn step_names(&self) -> StepNames<'a> {
        let Self { context, block, lane, .. } = *self;
        StepNames { linked: context.linked, names: context.world.names, block, lane }
    }

    /// Reads a key as it stands.
    pub fn get<T: Data>(&self, key: Key<T>) -> Result<T, Error> {
        self.block.get(self.context.linked, key.0, self.lane)
    }

    /// Reads a list as it stands.
    pub fn get_list(&self, list: List) -> Result<Vec<Value>, Error> {
        self.block.get_list(self.context.linked, list.0, self.lane)
    }

    /// For a list that is a var: the fields of all its elements if it has been assigned, or of the one that a loop turns to.
    pub fn list_fields(&self) -> Option<Vec<Value>> {
        let (key, element) = match self.kind() {
            TraceKind::Assigned { key, .. } => (key as usize, None),
            TraceKind::Element { list, index, .. } => (list as usize, Some(index as usize)),
            _ => return None,
        };
        let linked = self.context.linked;
        let declared = linked.schema().keys.get(key).filter(|key| key.role == etho_format::Role::Var)?;
        let width = declared.list.as_ref()?.fields.len();
        let all = self.block.get_list(linked, linked.key_numbers[key], self.lane).ok()?;
        element.map_or(Some(&all[..]), |index| all.chunks(width).nth(index)).map(Vec::from)
    }

    /// The string of a text or of a variant's name.
    pub fn text_of(&self, text: Text) -> &'a str {
        self.context.world.names.texts.get(text.0)
    }
}
