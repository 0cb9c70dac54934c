//! One think of one agent, as plain data.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use etho_compiler::ir::{Behavior, Expr, NodeKind, Span, Subject};
use etho_compiler::spell::call_text;
use etho_runtime::{FaultKind, Status};
use etho_scenario::{Datum, Environment, Outside};

use super::Version;
use super::trace::Trace;

/// All that an agent saw and did in one think.
#[derive(Clone, Debug)]
pub struct Think {
    /// From 0 at the agent's first think in the recording.
    pub number: usize,
    pub tick: usize,
    /// Microseconds.
    pub now: u64,
    /// The agent's `self`.
    pub entity: Option<u64>,
    pub version: Arc<Version>,
    pub behavior: Arc<Behavior>,
    /// The values after the think, in the order of the behavior's keys.
    pub keys: Vec<Datum>,
    pub events: Vec<Delivered>,
    /// In order, after the aborts of any reload since the last think. A query that is repeated comes once.
    pub calls: Vec<Call>,
    pub faults: Vec<Fault>,
    /// The actions that run after the think.
    pub running: Vec<Running>,
    /// The root's answer.
    pub result: Option<Status>,
    /// What became of each subject. One that the think did not touch is absent.
    pub marks: BTreeMap<Subject, Mark>,
    /// One for each candidate of each utility node that was ticked.
    pub scores: Vec<Score>,
    /// One for each planner that has a goal after the think.
    pub plans: Vec<Plan>,
    pub(crate) trace: Arc<Trace>,
    /// If a reload has renumbered the subjects since the think before: what each was in that think.
    pub(crate) earlier_subjects: Option<Arc<BTreeMap<Subject, Subject>>>,
}

/// An event that a think was given.
#[derive(Clone, Debug, PartialEq)]
pub struct Delivered {
    pub name: String,
    pub payload: Vec<Datum>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Start,
    /// Only one that ends the action is kept.
    Update,
    Abort,
    Command,
    Query,
}

/// A call to the game.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub kind: CallKind,
    pub name: String,
    /// For an abort, those that the action last had, if the replay has seen them.
    pub args: Vec<Datum>,
    /// The answer to a start or an update.
    pub status: Option<Status>,
    /// The answer to a query. `None` if the recording lacks it, so that the replay has taken zero.
    pub reply: Option<Datum>,
    pub node: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    /// The name of the event that was refused.
    pub event: Option<String>,
    pub message: String,
    pub span: Option<Span>,
}

/// An action that is running.
#[derive(Clone, Debug, PartialEq)]
pub struct Running {
    pub node: u32,
    pub name: String,
    pub args: Vec<Datum>,
}

/// What became of a subject in a think.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// It runs, or is the active state or current goal, after the think.
    Active,
    /// Also a state that was entered and left again, and a goal that is met.
    Succeeded,
    /// Also a goal for which no plan was found.
    Failed,
    /// Also a state that was left, and a goal that was given up.
    Aborted,
    Taken,
    /// A transition that was looked at, an option that lost, or a goal whose `when` is false.
    Refused,
    /// An option that was not scored, or a planner action that a search left out.
    Barred,
}

/// One candidate of a utility node.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    pub node: u32,
    pub option: u32,
    /// For an option with `each`.
    pub element: Option<Datum>,
    /// Its element has left the list, and it is scored with the last values because of `keep`.
    pub is_kept: bool,
    pub score: f32,
    /// Zero if it is barred.
    pub rank: i32,
    /// The field that ruled it out: `cooldown`, `retry_after`, `when`, `needs`, or `each` for an empty list.
    pub barred: Option<&'static str>,
    pub considered: Vec<Considered>,
    /// It ran before the think.
    pub was_running: bool,
    /// It is the one that the think has ticked.
    pub is_chosen: bool,
    /// The positions of the trace events in which it was scored.
    pub(crate) steps: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Considered {
    pub consideration: u32,
    /// The value of `of`, before its range.
    pub input: f32,
    pub score: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub node: u32,
    pub goal: u32,
    /// The planner's actions that are left to do, the present one first.
    pub steps: Vec<u32>,
    /// What those steps are called, such as `chop(#3)`.
    pub names: Vec<String>,
    /// It was adopted in this think.
    pub is_new: bool,
    /// For a new plan, all its steps, including one that is done already.
    pub adopted: Vec<u32>,
    pub adopted_names: Vec<String>,
}

impl Think {
    /// Of the copies that a `ForEach` has of a subject: the last that this think came to, or else the first.
    pub fn latest_copy(&self, subject: Subject) -> Subject {
        let original = self.behavior.original(subject);
        let path = crate::explain::path_to(&self.behavior, original.node());
        if path.iter().all(|node| !matches!(node.kind, NodeKind::ForEach { .. })) {
            return original;
        }
        self.marks.keys().copied().rfind(|&it| self.behavior.original(it) == original).unwrap_or(original)
    }

    /// A machine's state 0 counts as its node.
    pub fn mark(&self, subject: Subject) -> Option<Mark> {
        let subject = if let Subject::State(machine, 0) = subject { Subject::Node(machine) } else { subject };
        self.marks.get(&subject).copied()
    }

    /// Whether the game has delivered the event at this position among the behavior's.
    pub(crate) fn got(&self, event: u32) -> bool {
        self.events.iter().any(|it| it.name == self.behavior.events[event as usize].name)
    }

    /// Evaluates an expression of the behavior on `keys`, with this think's clock and `self`.
    pub(crate) fn evaluate(&self, expr: &Expr, keys: &[Datum], elements: &[(u32, Datum)], outside: Outside) -> Datum {
        self.in_environment(keys, |env| env.evaluate_inside(expr, elements, outside))
    }

    pub(crate) fn in_environment(&self, keys: &[Datum], evaluate: impl FnOnce(Environment) -> Datum) -> Datum {
        evaluate(Environment {
            behavior: &self.behavior,
            key: &|key| keys[key as usize].clone(),
            answers: &BTreeMap::new(),
            is_claimed: &|_, _| false,
            entity: self.entity,
            now: self.now,
            seed: 0,
        })
    }
}

impl Mark {
    /// Whether its subject is active, has succeeded or was taken.
    pub fn has_happened(self) -> bool {
        matches!(self, Self::Active | Self::Succeeded | Self::Taken)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Aborted => "aborted",
            Self::Taken => "taken",
            Self::Refused => "refused",
            Self::Barred => "barred",
        }
    }
}

impl fmt::Display for Delivered {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&call_text(&self.name, &self.payload))
    }
}

impl fmt::Display for Running {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&call_text(&self.name, &self.args))
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (before, joint) = match self.kind {
            CallKind::Start => ("start ", ", which"),
            CallKind::Abort => ("abort ", ""),
            _ => ("", ""),
        };
        formatter.write_str(before)?;
        formatter.write_str(&call_text(&self.name, &self.args))?;
        match (self.status, &self.reply) {
            (Some(Status::Success), _) => write!(formatter, "{joint} succeeded"),
            (Some(Status::Failure), _) => write!(formatter, "{joint} failed"),
            (_, Some(reply)) => write!(formatter, " -> {reply}"),
            _ if self.kind == CallKind::Query => formatter.write_str(" -> not recorded"),
            _ => Ok(()),
        }
    }
}
