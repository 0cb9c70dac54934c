//! Plays the game. Each draw follows from the seed, the call, the clock and the agent, so that it does not matter in
//! what order, or on which thread, agents are run.

use std::collections::BTreeMap;

use etho_runtime::{Batch, BehaviorId, Fault, Game, Row, Status};

use super::draw::{Domain, Rng};
use super::group::Group;

/// The shortest time that an action takes, and how much longer it may take, in microseconds.
const DURATION: (u64, u64) = (500_000, 1_000_000);
/// One action in this many fails.
const FAILING: u64 = 10;

pub struct RandomGame {
    rng: Rng,
    queries: BTreeMap<BehaviorId, BTreeMap<String, Domain>>,
    /// How often each was reported, by its place and cause.
    pub faults: BTreeMap<String, u64>,
}

impl RandomGame {
    /// One for each thread.
    pub fn for_threads(threads: u32, seed: u64, groups: &[Group]) -> Vec<Self> {
        (0..threads).map(|_| Self::new(seed, groups)).collect()
    }

    fn new(seed: u64, groups: &[Group]) -> Self {
        let queries = groups.iter().map(|group| (group.behavior, group.queries.clone())).collect();
        Self { rng: Rng::new(seed).of(0), queries, faults: BTreeMap::new() }
    }

    fn rng_of(&self, batch: &Batch) -> impl Fn(&Batch, Row) -> Rng + use<> {
        let rng = batch.name().bytes().fold(self.rng.of(now(batch)), |rng, byte| rng.of(byte.into()));
        move |batch, row| rng.of(batch.entity(row).get().unwrap_or(0))
    }
}

/// A running action's tag is the time at which it ends, doubled, plus one if it will fail.
impl Game for RandomGame {
    fn start(&mut self, batch: &mut Batch) {
        let (rng_of, earliest) = (self.rng_of(batch), now(batch) + DURATION.0);
        for row in batch.rows() {
            let mut rng = rng_of(batch, row);
            batch.set_tag(row, (earliest + rng.below(DURATION.1)) << 1 | u64::from(rng.below(FAILING) == 0));
        }
    }

    fn update(&mut self, batch: &mut Batch) {
        let now = now(batch);
        for row in batch.rows() {
            let tag = batch.tag(row);
            if tag >> 1 <= now {
                batch.answer(row, if tag & 1 == 1 { Status::Failure } else { Status::Success });
            }
        }
    }

    fn query(&mut self, batch: &mut Batch) {
        if let Some(domain) = self.queries.get(&batch.behavior()).and_then(|queries| queries.get(batch.name())) {
            let (rng_of, now) = (self.rng_of(batch), now(batch));
            batch.reply_each(|row| domain.draw(&mut rng_of(batch, row), now));
        }
    }

    fn fault(&mut self, fault: &Fault) {
        let place = fault.file().zip(fault.line()).map(|(file, line)| format!("{file}:{line}"));
        let place = place.unwrap_or_else(|| fault.behavior().into());
        *self.faults.entry(format!("{place}: {}", fault.cause())).or_default() += 1;
    }
}

fn now(batch: &Batch) -> u64 {
    batch.now().microseconds().unwrap_or(0)
}
