//! etho's side of the trees and of utility: a game that hands over columns of inputs and records actions.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::time::{Duration, Instant};

use etho_runtime::{Batch, Crowd, Game, Senses, Status};

use super::{NO_ACTION, clock, ticker};
use crate::behaviors;
use crate::harness::{Settings, Side};

/// A workload's inputs, with the handles of their keys.
pub trait Inputs: Sync {
    fn hand_over(&self, tick: usize, senses: &mut Senses<'_>);
}

/// By the bits of each action's handle: its number in the records, and whether it succeeds at once.
pub struct Actions(Vec<(u16, bool)>);

impl Actions {
    /// Binds actions, which are numbered in this order.
    pub fn bind(crowd: &mut Crowd, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut actions = Vec::new();
        for (name, number) in names.into_iter().zip(0..) {
            let handle = crowd.action(name.as_ref(), &[]).unwrap().to_bits() as usize;
            actions.resize(actions.len().max(handle + 1), (NO_ACTION, false));
            actions[handle] = (number, name.as_ref() == "attack");
        }
        Self(actions)
    }
}

/// Calls `record(batch, action)` for each start and update.
pub struct Recorder<'a, I, R> {
    pub tick: usize,
    pub inputs: &'a I,
    pub actions: &'a Actions,
    pub record: R,
}

impl<I: Inputs, R: FnMut(&Batch<'_>, u16)> Game for Recorder<'_, I, R> {
    fn sense(&mut self, senses: &mut Senses<'_>) {
        self.inputs.hand_over(self.tick, senses);
    }

    fn start(&mut self, batch: &mut Batch<'_>) {
        let (number, succeeds) = self.actions.0[batch.call().to_bits() as usize];
        (self.record)(batch, number);
        if succeeds {
            batch.answer_all(Status::Success);
        }
    }

    fn update(&mut self, batch: &mut Batch<'_>) {
        self.start(batch);
    }
}

#[inline]
pub fn record(chosen: &mut [u16], batch: &Batch<'_>, action: u16) {
    batch.rows().for_each(|row| chosen[row.index()] = action);
}

pub fn side<I: Inputs>(name: &str, agents: usize, bind: impl FnOnce(&mut Crowd) -> (I, Actions)) -> impl Side {
    let (mut crowd, _) = behaviors::crowd(name, agents);
    let (inputs, actions) = bind(&mut crowd);
    ticker(agents, move |tick, chosen| {
        let record = |batch: &Batch<'_>, action| record(chosen, batch, action);
        crowd.tick(clock(tick), &mut Recorder { tick, inputs: &inputs, actions: &actions, record });
    })
}

/// The same on two threads, timed by the wall clock.
pub struct TwoThreads<I> {
    crowd: Crowd,
    tick: usize,
    inputs: I,
    actions: Actions,
    chosen: Vec<AtomicU16>,
    pool: rayon::ThreadPool,
}

impl<I: Inputs> TwoThreads<I> {
    pub fn new(name: &str, agents: usize, bind: impl FnOnce(&mut Crowd) -> (I, Actions)) -> Self {
        let (mut crowd, _) = behaviors::crowd(name, agents);
        let (inputs, actions) = bind(&mut crowd);
        let chosen = (0..agents).map(|_| NO_ACTION.into()).collect();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        Self { crowd, tick: 0, inputs, actions, chosen, pool }
    }

    fn run(&mut self, ticks: u32) -> Duration {
        let Self { crowd, tick, inputs, actions, chosen, pool } = self;
        let (inputs, actions, chosen) = (&*inputs, &*actions, &chosen[..]);
        let record =
            |batch: &Batch<'_>, action| batch.rows().for_each(|row| chosen[row.index()].store(action, Relaxed));
        pool.install(|| {
            let began = Instant::now();
            for _ in 0..ticks {
                crowd.tick_on_rayon(
                    clock(*tick),
                    &mut [(); 2].map(|()| Recorder { tick: *tick, inputs, actions, record }),
                );
                *tick += 1;
            }
            began.elapsed()
        })
    }
}

impl<I: Inputs> Side for TwoThreads<I> {
    fn step(&mut self) {
        self.run(1);
    }

    fn take_decisions(&mut self) -> Vec<u32> {
        self.chosen.iter().map(|action| action.swap(NO_ACTION, Relaxed).into()).collect()
    }

    fn time(&mut self, steps: u32, _: &Settings) -> Duration {
        self.run(steps)
    }
}
