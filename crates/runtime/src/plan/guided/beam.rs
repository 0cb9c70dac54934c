//! Looks for a cheaper plan by beam search: of each generation of states, only the most promising have children.

use alloc::collections::BinaryHeap;
use alloc::{vec, vec::Vec};
use core::cmp::Reverse;

use super::tree::{Context, Tree};
use super::{Progress, queue_entry};
use crate::plan::estimate::RelaxedPlan;

#[derive(Debug, Default)]
pub struct Beam {
    width: usize,
    /// Whether children follow the relaxed plan, and are judged by their parent's estimate less their progress.
    /// Otherwise every action makes a child, and each is estimated.
    follows_plan: bool,
    /// What the estimate is multiplied by before it is added to the cost so far.
    weight: f64,
    /// The states of this generation that are still to be expanded, and the candidates for the next.
    generation: Vec<u32>,
    candidates: BinaryHeap<Reverse<u128>>,
    /// Whether a wider beam could do otherwise.
    pub has_dropped_states: bool,
}

impl Beam {
    pub fn new(width: usize, follows_plan: bool, weight: f64) -> Self {
        Self { width, follows_plan, weight, generation: vec![0], ..Self::default() }
    }

    /// Expands one state.
    pub fn step(&mut self, tree: &mut Tree, relaxed: &mut RelaxedPlan, context: &mut Context) -> Progress {
        if self.generation.is_empty() {
            while self.generation.len() < self.width
                && let Some(Reverse(entry)) = self.candidates.pop()
            {
                if self.generation.last() != Some(&(entry as u32)) {
                    self.generation.push(entry as u32);
                }
            }
            self.has_dropped_states |= !self.candidates.is_empty();
            self.candidates.clear();
        }
        let Some(node) = self.generation.pop().filter(|_| !tree.is_full()) else { return Progress::Exhausted };
        let formulas = &context.domain.formulas;
        tree.load(node);
        let mut estimate = 0.0;
        if self.follows_plan {
            estimate = relaxed.estimate(formulas, &tree.from);
            tree.expand_helpful(node, relaxed, context);
        } else {
            tree.expand_all(node, context);
        }
        let mut found = None;
        for position in 0..tree.children.len() {
            let (child, cost) = (tree.children[position], tree.nodes[tree.children[position].node as usize].cost);
            if child.is_goal {
                found = found.filter(|&(least, _)| least <= cost).or(Some((cost, child.node)));
                continue;
            } else if !self.follows_plan {
                tree.load(child.node);
                estimate = relaxed.estimate(formulas, &tree.from);
            }
            if estimate < f64::INFINITY {
                self.candidates.push(queue_entry(cost as f64 + self.weight * (estimate - child.progress), child.node));
            }
        }
        found.map_or(Progress::Running, |(_, node)| Progress::Found(node))
    }
}
