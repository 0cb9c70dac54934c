//! A job that is run where its memory cannot go, as in a Web Worker. A second crowd there loads the agent's save, which
//! has the search in it, and sends back the result as bytes.
//!
//! These calls serve the npm package, and are not stable.

use alloc::vec::Vec;

use etho_format::wire::{Reader, Wire};

use super::deferred::Progress;
use super::search::Ending;
use super::{Planning, SearchJob};
use crate::game::Host;
use crate::{Agent, Crowd, Error, Game};

/// The parts of the ending, then the plan and the log of answers.
type Outcome = ((u8, u64), (Vec<u32>, Vec<u64>));

impl SearchJob {
    /// Its planner and goal, which tell it from the agent's other searches.
    #[doc(hidden)]
    pub fn planner_and_goal(&self) -> [u32; 2] {
        [self.id.planner, self.id.goal]
    }

    /// Ends it with what [`Crowd::finish_search`] gave. With anything else it stays as it is.
    #[doc(hidden)]
    pub fn end_with(&mut self, bytes: &[u8]) {
        let Ok(((kind, cost), (plan, log))) = Reader::whole::<Outcome>(bytes) else { return };
        let domain = &self.linked.planners[self.id.planner as usize];
        if super::saved::log_fits(&self.linked, domain, &log) {
            (self.ending, self.solver.plan) = (Ending::from_parts(kind, cost), plan);
            self.solver.answers.restore(domain, &log);
        }
    }
}

impl Crowd {
    /// Runs one queued search of the crowd's only agent, and drops its others. The crowd must number its texts as the
    /// one that queued the search does.
    #[doc(hidden)]
    pub fn finish_search(&mut self, agent: Agent, view: [u32; 2], game: &mut dyn Game) -> Result<Vec<u8>, Error> {
        for record in &mut self.locate_mut(agent)?.1.searches.records {
            if [record.id.planner, record.id.goal] != view {
                record.progress = Progress::Unused;
            }
        }
        self.planning = Planning::spread(u32::MAX);
        let mut host = Host::new(game);
        self.work_on_searches(&mut host);
        host.caught.resume();
        let mut bytes = Vec::new();
        for record in &self.locate(agent)?.1.searches.records {
            if let Progress::Ended(ending) = record.progress {
                ending.parts().write(&mut bytes);
                record.plan.write(&mut bytes);
                record.log.write(&mut bytes);
            }
        }
        if bytes.is_empty() { Err(Error::stale("search")) } else { Ok(bytes) }
    }
}
