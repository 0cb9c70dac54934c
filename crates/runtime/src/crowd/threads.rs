//! A tick whose blocks run on several threads. Blocks share nothing that changes, so results are those of one thread.

use alloc::vec::Vec;
#[cfg(feature = "rayon")]
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Crowd, Tick, blocks};
use crate::Game;
use crate::exec::{self, Context, Scratch};
use crate::game::{CaughtPanic, Host};
use crate::store::Block;

/// A share of a tick's thinking, for the game's job system to run on any thread.
pub struct Job<'a> {
    blocks: Vec<(Context<'a>, &'a mut Block)>,
    game: &'a mut (dyn Game + Send),
    scratch: &'a mut Scratch,
    /// Where it leaves a callback's panic, and its part of the recording's journal.
    output: &'a mut (CaughtPanic, Vec<u8>),
}

impl Job<'_> {
    /// Lets its agents think.
    pub fn run(self) {
        let mut host = Host::new(self.game);
        self.blocks.into_iter().for_each(|(context, block)| exec::think(context, block, self.scratch, &mut host));
        *self.output = (host.caught, host.journal);
    }
}

impl Crowd {
    /// A [`tick`](Crowd::tick) on the game's own job system. `run` gets up to one [`Job`] for each of `games`, and
    /// returns when it has run them; any that it drops are run afterwards on this thread.
    ///
    /// All of an agent's calls in one tick go to the same game, but which one may change from tick to tick. What happens
    /// before and after the thinking goes to the first. The state afterwards is the same for any number of games.
    /// Unlike `tick`, it allocates the short lists of jobs each time.
    ///
    /// # Panics
    /// If `games` is empty.
    pub fn tick_in_jobs<G: Game + Send>(&mut self, now: u64, games: &mut [G], run: impl FnOnce(Vec<Job<'_>>)) -> Tick {
        assert!(!games.is_empty(), "a tick needs at least one game");
        // This host must be gone before `run`, which has the game's floating-point mode.
        let (tick, mut first_caught) = {
            let mut host = Host::new(&mut games[0]);
            let due = self.begin_tick(now, &mut host);
            (self.apply_budget(due), host.caught)
        };
        if self.scratch.len() < games.len() {
            self.scratch.resize_with(games.len(), Scratch::default);
        }

        let mut outputs: Vec<(CaughtPanic, Vec<u8>)> = games.iter().map(|_| Default::default()).collect();
        let parts = self.parts();
        let workers = games.iter_mut().zip(parts.scratch).zip(&mut outputs);
        let mut jobs: Vec<_> =
            workers.map(|((game, scratch), output)| Job { blocks: Vec::new(), game, scratch, output }).collect();
        // Neighbouring blocks stay together, so that a block tends to meet the same core's cache again.
        let (mut before, shares) = (0, jobs.len());
        for (context, block) in blocks(&parts.world, parts.archetypes) {
            let thinkers = block.due.count(block.width);
            if thinkers > 0 {
                let middle = (before + thinkers / 2) as u64;
                jobs[(middle * shares as u64 / tick.thinks as u64) as usize].blocks.push((context, block));
                before += thinkers;
            }
        }
        jobs.retain(|job| !job.blocks.is_empty());
        first_caught.guard(|| run(jobs));

        let mut host = Host::new(&mut games[0]);
        host.caught = first_caught;
        outputs.iter_mut().for_each(|(_, journal)| host.journal.append(journal));
        self.think_due(&mut host);
        let tick = self.end_tick(tick, &mut host);
        core::iter::once(host.caught).chain(outputs.into_iter().map(|output| output.0)).for_each(CaughtPanic::resume);
        tick
    }

    /// [`Crowd::tick_in_jobs`] on rayon's present pool and the calling thread.
    #[cfg(feature = "rayon")]
    pub fn tick_on_rayon<G: Game + Send>(&mut self, now: u64, games: &mut [G]) -> Tick {
        self.tick_in_jobs(now, games, |jobs| {
            let counter = JobCounter::of(jobs.len());
            rayon::in_place_scope(|scope| {
                let mut jobs = jobs.into_iter();
                let own = jobs.next();
                jobs.for_each(|job| scope.spawn(|_| counter.work(job)));
                own.into_iter().for_each(|job| counter.work(job));
            });
        })
    }
}

/// Counts the jobs of one tick, so that a thread which is done early stays awake for the others.
///
/// rayon lets an idle thread sleep after some microseconds. Waking it can take a quarter of a short tick, and makes it
/// late, so that next time the other thread is the one to fall asleep.
#[cfg(feature = "rayon")]
struct JobCounter {
    not_begun: AtomicUsize,
    not_done: AtomicUsize,
}

#[cfg(feature = "rayon")]
impl JobCounter {
    /// About a tenth of a millisecond on x86-64. After that a sleep costs little in proportion.
    const SPINS: u32 = 4096;

    fn of(jobs: usize) -> Self {
        Self { not_begun: jobs.into(), not_done: jobs.into() }
    }

    fn work(&self, job: Job<'_>) {
        self.not_begun.fetch_sub(1, Relaxed);
        job.run();
        self.not_done.fetch_sub(1, Relaxed);
        // A job that has not begun may be waiting for this very thread.
        if self.not_begun.load(Relaxed) == 0 {
            (0..Self::SPINS).take_while(|_| self.not_done.load(Relaxed) > 0).for_each(|_| core::hint::spin_loop());
        }
    }
}
