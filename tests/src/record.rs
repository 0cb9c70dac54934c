//! What can be seen of an agent from outside: the terms in which two runs are compared.

use std::fmt;
use std::rc::Rc;

use crate::Value;
use crate::reference::Behavior;

/// How a node or an action answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has succeeded.
    Success,
    /// It has failed.
    Failure,
    /// It has not ended.
    Running,
}

/// The ways in which the game is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they are the language's words")]
pub enum Verb {
    Start,
    Update,
    Abort,
    Command,
    Query,
}

/// One call to the game.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Call {
    /// How it is called.
    pub verb: Verb,
    /// What is called.
    pub name: Rc<str>,
    /// The arguments. An abort has none.
    pub args: Vec<Value>,
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}{:?}", self.verb, self.name, self.args)
    }
}

/// The caps that can be hit at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The events that can wait for one agent.
    Events,
    /// The length of a list.
    List,
    /// The steps of one settling.
    Settling,
    /// The raised events that can wait.
    Raised,
    /// A planner's `max_nodes` or `max_steps`.
    Search,
}

/// What one agent did in one step of a script, and how the step left it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// Its starts, updates, aborts and commands, in order.
    pub calls: Vec<Call>,
    /// Its faults: those of machines and planners in order, then each kind of overflow once.
    pub faults: Vec<Fault>,
    /// How many events wait for its next think.
    pub waiting: usize,
    /// The names of the atomic states that are active, sorted.
    pub states: Vec<String>,
    /// What `root` answered at its last think.
    pub result: Option<Status>,
    /// The values of its vars and shared keys, in the order of [`Behavior::written`](crate::reference::Behavior::written).
    pub keys: Vec<Value>,
}

impl Record {
    /// Takes out what the language leaves open. The runtime reports a flood of dropped events or elements as one
    /// fault, at the next tick, and so not at all for an agent that is gone by then.
    pub(crate) fn tidied(mut self, alive: bool) -> Record {
        for overflow in [Fault::Events, Fault::List] {
            let before = self.faults.len();
            self.faults.retain(|fault| *fault != overflow);
            self.faults.extend((alive && self.faults.len() < before).then_some(overflow));
        }
        self.states.sort();
        self
    }

    /// The first part in which two records differ, in words. `behavior` gives the keys their names.
    pub fn difference(&self, other: &Record, behavior: Option<&Behavior>) -> String {
        let both = |part: &str, a: &dyn fmt::Debug, b: &dyn fmt::Debug| format!("{part}:\n  {a:?}\n  {b:?}");
        if self.calls != other.calls {
            let same = self.calls.iter().zip(&other.calls).take_while(|(a, b)| a == b).count();
            let [a, b] = [self, other]
                .map(|record| record.calls.iter().skip(same.saturating_sub(5)).take(15).collect::<Vec<_>>());
            both(&format!("call {same}"), &a, &b)
        } else if let Some(key) = self.keys.iter().zip(&other.keys).position(|(a, b)| a != b) {
            let name = behavior.and_then(|behavior| behavior.written().nth(key)).unwrap_or("a key");
            both(name, &self.keys[key], &other.keys[key])
        } else {
            let [a, b] = [self, other].map(|record| (&record.faults, &record.states, record.result, record.waiting));
            both("faults, states, result or waiting events", &a, &b)
        }
    }

    /// Whether so many events wait that they are likely to be multiplying. The next think could then reach the cap on a
    /// machine's work, which the reference does not count.
    pub fn is_flooded(&self) -> bool {
        self.waiting > 16
    }

    /// Whether a machine looped until it hit a cap, or the agent is flooded. It is likely to do so at every think, which is slow.
    pub fn ran_away(&self) -> bool {
        self.is_flooded() || self.faults.iter().any(|fault| matches!(fault, Fault::Settling | Fault::Raised))
    }
}

/// How one of the runtime's searches has ended. Where it is not proved, the reference only checks it, and follows it.
#[derive(Debug)]
pub(crate) struct SearchResult {
    /// Whether it has found a plan. One that is no cheaper than the plan it was to replace counts as none.
    pub outcome: etho_runtime::PlanOutcome,
    /// Each step's action, and with `each` the index of its element.
    pub plan: Vec<(String, Option<usize>)>,
    /// It has reached no limit.
    pub is_proved: bool,
}
