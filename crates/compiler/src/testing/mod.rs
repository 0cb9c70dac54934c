//! Test files, resolved and typed against their behaviors. It serves the test runner and is not a stable interface.

mod duration;
mod part;
mod resolve;

use std::sync::Arc;

use crate::ir::{Behavior, Expr, Span, Update};
pub use crate::model::{AgentState, Status};
pub use duration::{DEFAULT_STEP, pace};
pub use part::status_named;

/// A test file.
#[derive(Clone, Debug)]
pub struct TestFile {
    /// The tests without errors.
    pub tests: Vec<Test>,
    /// The names of the tests that cannot run. Their errors are reported to the session.
    pub broken: Vec<Spanned<String>>,
}

/// A value and where it is written.
#[derive(Clone, Debug)]
pub struct Spanned<T> {
    /// The value.
    pub value: T,
    /// Its place.
    pub span: Span,
}

/// One run of one or more agents.
#[derive(Clone, Debug)]
pub struct Test {
    /// Its name.
    pub name: Spanned<String>,
    /// The seed of the random streams.
    pub seed: u64,
    /// In order of spawning. A test without `agents` has one, with an empty name.
    pub agents: Vec<Agent>,
    /// The steps.
    pub steps: Vec<Step>,
}

/// An agent in a test.
#[derive(Clone, Debug)]
pub struct Agent {
    /// Its name in `of` and `despawn`.
    pub name: String,
    /// It has a root. One file gives the same `Arc` throughout a session.
    pub behavior: Arc<Behavior>,
    /// The test's `params`, then its own.
    pub params: Vec<Assignment>,
}

/// One tick, or with `for` several.
#[derive(Clone, Debug)]
pub struct Step {
    /// The clock in seconds, if it is written. It is not negative, nor before an earlier written one.
    pub at: Option<Spanned<f64>>,
    /// Its `for`, in microseconds.
    pub duration: Option<Spanned<u64>>,
    /// Agents to despawn before the tick, by position.
    pub despawn: Vec<usize>,
    /// The agents think even if they are not due.
    pub wake: bool,
    /// What is written to the first agent's columns.
    pub state: Option<AgentState>,
    /// The step's own fields for each agent that is still there, in order; then the parts under `of`.
    pub parts: Vec<Part>,
    /// The step's own `fault`, which is about the whole tick.
    pub fault: Option<Spanned<bool>>,
    /// Its place.
    pub span: Span,
}

/// What a step does to one agent and expects of it. Indices are into that agent's behavior.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// The agent's position.
    pub agent: usize,
    /// Assignments before the tick. With several agents, one to a key that this agent lacks is left out.
    pub set: Vec<Assignment>,
    /// Events before the tick, with their payloads.
    pub send: Vec<(u32, Vec<Formula>)>,
    /// What actions answer from now on.
    pub action_answers: Vec<(u32, ActionAnswer)>,
    /// What queries answer from now on.
    pub query_answers: Vec<(u32, Formula)>,
    /// Exactly these calls.
    pub expect: Option<Spanned<Vec<Call>>>,
    /// Exactly these atomic states. The names are not checked against the behavior.
    pub states: Option<Spanned<Vec<String>>>,
    /// The plan last adopted.
    pub plan: Option<Spanned<Vec<String>>>,
    /// A bool that the step waits for.
    pub until: Option<Formula>,
    /// A bool that holds after the tick.
    pub check: Option<Formula>,
    /// What `root` last answered.
    pub result: Option<Spanned<Status>>,
    /// Under `of`: whether this agent reports a fault.
    pub fault: Option<Spanned<bool>>,
}

/// What an action answers.
#[derive(Clone, Debug)]
pub enum ActionAnswer {
    /// Always this.
    Fixed(Status),
    /// A text or variant that names a status, from the action's arguments.
    Computed(Formula),
}

/// An expression from outside a behavior, over its keys and queries.
#[derive(Clone, Debug)]
pub struct Formula {
    /// The expression. Its locals are indices into `locals`, not into the behavior's.
    pub expr: Expr,
    /// What each local stands for.
    pub locals: Vec<Bound>,
}

/// What a local of a [`Formula`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The argument, at this position, of the action or query that is being answered.
    Argument(u32),
    /// An element of the list with this key.
    Element(u32),
}

/// `key = value`.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// The key's index; for a record, that of its first field.
    pub key: u32,
    /// What it gets.
    pub value: Assigned,
    /// Its place.
    pub span: Span,
}

/// The right side of an [`Assignment`].
#[derive(Clone, Debug)]
pub enum Assigned {
    /// As in a statement.
    Value(Update, Formula),
    /// As in a statement, to the record, element or field that the first formula names.
    Part(Formula, Update, Formula),
    /// A list's elements, each as its fields; a plain value is one field. There may be more than the list holds.
    List(Vec<Vec<Formula>>),
}

/// A call that a step expects.
#[derive(Clone, Debug)]
pub struct Call {
    /// What is called.
    pub kind: CallKind,
    /// `None` if any arguments will do.
    pub args: Option<Vec<Formula>>,
    /// Its place.
    pub span: Span,
}

/// The kinds of call, each with the index of its action or command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    /// `start NAME`.
    Start(u32),
    /// `abort NAME`.
    Abort(u32),
    /// A command's `NAME`.
    Command(u32),
}
