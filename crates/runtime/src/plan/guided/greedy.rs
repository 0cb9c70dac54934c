//! Finds a first plan by greedy best-first search. A state is estimated only when it is taken from a queue.
//!
//! Its estimate is the mean of the costs of its own and its parent's relaxed plan. Those dip whenever a hand is full,
//! since a relaxed plan never has to put anything down, and the search would otherwise linger in every such dip.
//!
//! While the children that follow the relaxed plan make progress, no others are made. On a plateau the search also
//! favours novel states: those in which a condition holds for the first time among the states with their estimate.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::tree::{Context, Tree};
use super::{Progress, queue_entry};
use crate::plan::estimate::RelaxedPlan;
use crate::plan::search::States;

/// After this many steps without a new lowest estimate, the queues take turns.
const MAX_STALL: u32 = 16;
/// It gives up after this many steps.
const MAX_STEPS: u32 = 1 << 17;
/// What a state that is not novel has added to its estimate, so that it comes after all that are.
const NOT_NOVEL: f64 = 1e15;

/// The children that follow the relaxed plan, by estimate; the same with the novel first; and likewise all other
/// children, with the states whose other children are yet to be made.
const HELPFUL: usize = 0;
const NOVEL: usize = 2;
const ALL: usize = 1;

#[derive(Clone, Copy, Debug)]
enum Status {
    New,
    /// With its relaxed plan's cost, and its key in the queue [`ALL`] until all its children are made.
    Estimated {
        own: f64,
        key: Option<f64>,
    },
}

#[derive(Debug, Default)]
pub struct Greedy {
    queues: [BinaryHeap<Reverse<u128>>; 3],
    /// By node.
    statuses: Vec<Status>,
    /// The estimates that have occurred on plateaus, and for each a bit for every condition that has held.
    estimates: States,
    seen: Vec<u64>,
    lowest: f64,
    steps: u32,
    steps_at_lowest: u32,
}

impl Greedy {
    pub fn new() -> Self {
        let mut this = Self { lowest: f64::INFINITY, ..Self::default() };
        this.queues[HELPFUL].push(queue_entry(0.0, 0));
        this.estimates.reset(&[0]);
        this
    }

    /// How many steps ago the lowest estimate was found.
    pub fn stall(&self) -> u32 {
        self.steps - self.steps_at_lowest
    }

    pub fn step(&mut self, tree: &mut Tree, relaxed: &mut RelaxedPlan, context: &mut Context) -> Progress {
        self.steps += 1;
        let turn = if self.stall() > MAX_STALL { self.steps as usize } else { HELPFUL };
        let next = (turn..turn + 3).find_map(|turn| Some((turn % 3, self.queues[turn % 3].pop()?.0 as u32)));
        let Some((queue, node)) = next else { return Progress::Exhausted };
        if self.steps > MAX_STEPS || tree.is_full() {
            tree.has_dropped_states = true;
            return Progress::Exhausted;
        }
        self.statuses.resize(tree.nodes.len(), Status::New);
        tree.load(node);
        match self.statuses[node as usize] {
            Status::New => {
                let own = relaxed.estimate(&context.domain.formulas, &tree.from);
                let estimate = match self.statuses[tree.nodes[node as usize].parent as usize] {
                    Status::Estimated { own: parent, .. } if parent < f64::INFINITY => (own + parent) / 2.0,
                    _ => own,
                };
                if estimate < self.lowest {
                    (self.lowest, self.steps_at_lowest) = (estimate, self.steps);
                }
                let is_novel = self.stall() <= MAX_STALL || self.is_novel(relaxed, estimate);
                let key = if is_novel { estimate } else { estimate + NOT_NOVEL };
                self.statuses[node as usize] = Status::Estimated { own, key: Some(key) };
                self.queues[ALL].push(queue_entry(key, node));
                tree.expand_helpful(node, relaxed, context);
                for child in &tree.children {
                    self.queues[HELPFUL].push(queue_entry(estimate - child.progress, child.node));
                    self.queues[NOVEL].push(queue_entry(key - child.progress, child.node));
                }
            }
            Status::Estimated { own, key: Some(key) } if queue == ALL => {
                self.statuses[node as usize] = Status::Estimated { own, key: None };
                tree.expand_all(node, context);
                tree.children.iter().for_each(|child| self.queues[ALL].push(queue_entry(key, child.node)));
            }
            _ => return Progress::Running,
        }
        tree.children.iter().find(|child| child.is_goal).map_or(Progress::Running, |child| Progress::Found(child.node))
    }

    /// Of the state that was last estimated.
    fn is_novel(&mut self, relaxed: &mut RelaxedPlan, estimate: f64) -> bool {
        let row = self.estimates.intern_counting_long_probes(&[estimate.to_bits()], &mut relaxed.work).0 as usize;
        let (words, mut is_novel) = (relaxed.holding().len().div_ceil(64), false);
        self.seen.resize(self.seen.len().max((row + 1) * words), 0);
        for (condition, _) in relaxed.holding().enumerate().filter(|condition| condition.1) {
            let (seen, bit) = (&mut self.seen[row * words + condition / 64], 1 << (condition % 64));
            is_novel |= *seen & bit == 0;
            *seen |= bit;
        }
        is_novel
    }
}
