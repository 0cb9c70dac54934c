//! The results of recent searches. A hit needs the very same problem and answers, so it changes speed only.

use alloc::sync::{Arc, Weak};
use alloc::{vec, vec::Vec};

use super::domain::Domain;
use super::problem::Problem;
use super::search::{Ending, hash};
use crate::value::joined;

/// Each planner has a table of about this many words on each thread: 128 KiB.
const TABLE_WORDS: usize = 1 << 14;
/// A row begins with the goal plus one, the ending with the states expanded, the cost, and the lengths of plan and log.
const HEAD: usize = 4;
/// Longer plans and logs are not kept.
const MAX_STEPS: usize = 64;
const MAX_LOG_WORDS: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Cache(Vec<(Weak<Domain>, Vec<u64>)>);

/// The row that a problem hashes to. The cache is direct-mapped.
pub(super) struct Row<'a> {
    head: &'a mut [u64],
    problem: &'a mut [u64],
    plan: &'a mut [u64],
    log: &'a mut [u64],
}

pub(super) struct Hit<'a> {
    pub ending: Ending,
    pub expanded: u32,
    pub plan: &'a [u64],
    /// The queries that the search asked, with the game's replies.
    pub log: &'a [u64],
}

impl Cache {
    pub fn row(&mut self, domain: &Arc<Domain>, problem: &Problem) -> Row<'_> {
        let steps = MAX_STEPS.min(domain.params.max_steps as usize);
        let width = HEAD + problem.words.len() + steps + if domain.asks_in_prediction { MAX_LOG_WORDS } else { 0 };
        let rows = (TABLE_WORDS / width).max(1);
        let table = self.0.iter().position(|table| table.0.as_ptr() == Arc::as_ptr(domain)).unwrap_or_else(|| {
            // Drops the tables of packs that have been replaced.
            self.0.retain(|table| table.0.strong_count() > 0);
            self.0.push((Arc::downgrade(domain), vec![0; rows * width]));
            self.0.len() - 1
        });
        let row = ((hash(&[hash(&problem.words), problem.goal as u64]) >> 32) * rows as u64) >> 32;
        let (head, rest) = self.0[table].1[row as usize * width..][..width].split_at_mut(HEAD);
        let (problem, rest) = rest.split_at_mut(problem.words.len());
        let (plan, log) = rest.split_at_mut(steps);
        Row { head, problem, plan, log }
    }
}

impl Row<'_> {
    pub fn get(&self, problem: &Problem) -> Option<Hit<'_>> {
        let [goal, ending, cost, lengths] = *self.head else { return None };
        if goal != problem.goal as u64 + 1 || *self.problem != problem.words {
            return None;
        }
        Some(Hit {
            ending: Ending::from_parts(ending as u8, cost)?,
            expanded: (ending >> 32) as u32,
            plan: &self.plan[..lengths as u32 as usize],
            log: &self.log[..(lengths >> 32) as usize],
        })
    }

    pub fn put(&mut self, problem: &Problem, ending: Ending, expanded: u32, plan: &[u32], log: &[u64]) {
        if plan.len() <= self.plan.len() && log.len() <= self.log.len() {
            let (kind, cost) = ending.parts();
            let lengths = joined(plan.len() as u32, log.len() as u32);
            self.head.copy_from_slice(&[problem.goal as u64 + 1, joined(kind.into(), expanded), cost, lengths]);
            self.problem.copy_from_slice(&problem.words);
            self.plan.iter_mut().zip(plan).for_each(|(word, &step)| *word = step.into());
            self.log[..log.len()].copy_from_slice(log);
        }
    }
}
