//! Workloads in which a crowd thinks. Every side records each agent's action at each think.

mod combat;
mod etho;
mod frames;
mod hosts;
mod leaves;
#[cfg(feature = "peers")]
mod lua;
mod machine;
mod scattered;
mod trees;
mod utility;

use std::hint::black_box;

use crate::harness::{Settings, Side, Unit, Workload};
use frames::{FRAMES, Frames};

pub const PER_AGENT_AND_TICK: Unit = Unit { label: "ns per agent and tick", scale: 1e9 };
/// Every frame, and the step from the last to the first.
const CHECKED_TICKS: usize = FRAMES + 2;
/// The record of an agent that has not thought.
const NO_ACTION: u16 = u16::MAX;

pub fn workloads() -> Vec<Workload> {
    let workload = |name, about, run| Workload { name, about, unit: PER_AGENT_AND_TICK, run };
    vec![
        workload("combat", "a tree of four actions", |settings| combat::run(settings, crowd_size(settings))),
        workload("leaves64", "a tree of 64 equally likely actions", leaves::run::<16>),
        workload("leaves512", "a tree of 512 equally likely actions", leaves::run::<24>),
        workload("utility", "8 options of 4 considerations", utility::run),
        workload("machine", "three states, with events and a query", machine::run),
        workload("scattered", "the combat tree every 0.1 s, spawned at scattered times", scattered::run),
        workload("single", "the combat tree for a crowd of one", |settings| combat::run(settings, 1)),
        workload("tracing", "the combat tree with no, one and all agents traced", combat::tracing),
        workload("million", "the combat tree for a million agents", |settings| {
            combat::run(settings, million(settings))
        }),
        workload("hosts", "the combat tree in other languages and engines", hosts::run),
        Workload {
            name: "memory",
            about: "a million agents of the combat tree, beyond their keys",
            unit: Unit { label: "bytes per agent", scale: 1.0 },
            run: combat::memory,
        },
    ]
}

pub fn crowd_size(settings: &Settings) -> usize {
    if settings.quick { 1_000 } else { 10_000 }
}

fn million(settings: &Settings) -> usize {
    if settings.quick { 20_000 } else { 1_000_000 }
}

/// The game's clock in microseconds, at 60 ticks a second.
pub fn clock(tick: usize) -> u64 {
    tick as u64 * 1_000_000 / 60
}

/// The action that each agent last chose.
struct Chosen(Vec<u16>);

impl Chosen {
    fn new(agents: usize) -> Self {
        Self(vec![NO_ACTION; agents])
    }

    /// Clears the records, so that a side which skips a think is found out.
    fn take(&mut self) -> Vec<u32> {
        self.0.iter_mut().map(|action| std::mem::replace(action, NO_ACTION).into()).collect()
    }
}

/// A side that is given a tick's number and records actions.
struct Ticker<F> {
    tick: usize,
    chosen: Chosen,
    think: F,
}

fn ticker<F: FnMut(usize, &mut [u16])>(agents: usize, think: F) -> Ticker<F> {
    Ticker { tick: 0, chosen: Chosen::new(agents), think }
}

impl<F: FnMut(usize, &mut [u16])> Side for Ticker<F> {
    fn step(&mut self) {
        (self.think)(self.tick, black_box(&mut self.chosen.0));
        self.tick += 1;
    }

    fn take_decisions(&mut self) -> Vec<u32> {
        self.chosen.take()
    }
}

/// A side that decides for one agent at a time, reading the game's structs in place.
fn one_by_one<Row>(frames: &Frames<Row>, agents: usize, mut decide: impl FnMut(usize, &Row) -> u16) -> impl Side {
    ticker(agents, move |tick, chosen| {
        for (agent, (row, action)) in frames.at(tick).iter().zip(chosen).enumerate() {
            *action = decide(agent, row);
        }
    })
}
