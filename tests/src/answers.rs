//! The stand-in for a game. It keeps no state, so both interpreters hear the same whatever order they ask in.

use std::hash::Hash;

use crate::generate::{Rng, Sort, value};
use crate::{Answers, Call, Status, Value, Verb};

/// What the game does when it is told of a start, an update, an abort or a command.
pub(crate) struct Reply {
    /// Heard only after a start or an update.
    pub status: Status,
    /// What it gives an `out` parameter, all of which are ints.
    pub output: Option<Value>,
    /// A var that it sets from inside the call.
    pub write: Option<(&'static str, Value)>,
    /// Whether it sends `alarm` to the agent from inside the call.
    pub alarm: bool,
}

impl Answers {
    /// What the game answers to an agent's start or update.
    pub fn status(&self, agent: usize, call: &Call) -> Status {
        self.reply(agent, call).status
    }

    pub(crate) fn reply(&self, agent: usize, call: &Call) -> Reply {
        let mut rng = self.rng(agent, call);
        let status = match rng.below(100) as u8 {
            roll if roll < self.success => Status::Success,
            roll if roll < self.success + self.failure => Status::Failure,
            _ => Status::Running,
        };
        let write = (&*call.name == "meddle").then(|| {
            let (key, sort) = rng.pick(&[("p", Sort::Bool), ("i", Sort::Int), ("u", Sort::Float)]);
            (key, value(sort, &mut rng))
        });
        Reply {
            status,
            write,
            output: (call.verb != Verb::Abort && rng.percent(70)).then(|| value(Sort::Int, &mut rng)),
            alarm: &*call.name == "shout" && rng.percent(40),
        }
    }

    pub(crate) fn answer(&self, agent: usize, query: &Call, sort: Sort) -> Value {
        value(sort, &mut self.rng(agent, query))
    }

    fn rng(&self, agent: usize, call: &Call) -> Rng {
        let mut rng = Rng::new(self.salt);
        (agent, call).hash(&mut rng);
        rng
    }
}
