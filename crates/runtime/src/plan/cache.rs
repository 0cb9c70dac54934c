//! The results of recent searches. A hit needs the very same problem and answers, so it changes speed only.

use alloc::sync::{Arc, Weak};
use alloc::{vec, vec::Vec};

use super::Solver;
use super::domain::Domain;
use super::problem::Problem;
use super::search::{Ending, hash};
use crate::value::joined;

/// Each planner has about this many words of rows on each thread, and as many for plans and logs: 128 KiB in all.
const WORDS: usize = 1 << 13;
/// A row begins with the goal plus one, the ending with the states expanded, the ending's cost or limit, where its plan
/// and log are, and their lengths. The problem follows.
const HEAD: usize = 5;

#[derive(Debug, Default)]
pub(super) struct Cache(Vec<Table>);

#[derive(Debug)]
struct Table {
    domain: Weak<Domain>,
    rows: Vec<u64>,
    /// Plans and logs, in the order of arrival. When it is full, all rows are dropped.
    results: Vec<u64>,
}

/// The row that a problem hashes to. The cache is direct-mapped.
pub(super) struct Row<'a> {
    table: &'a mut Table,
    first: usize,
}

pub(super) struct Hit<'a> {
    pub ending: Ending,
    pub has_passed_limit: bool,
    pub expanded: u32,
    pub plan: &'a [u64],
    /// The queries that the search asked, with the game's replies.
    pub log: &'a [u64],
}

impl Cache {
    pub fn row(&mut self, domain: &Arc<Domain>, problem: &Problem) -> Row<'_> {
        let width = HEAD + problem.words.len();
        let rows = (WORDS / width).max(1);
        let table = self.0.iter().position(|table| table.domain.as_ptr() == Arc::as_ptr(domain)).unwrap_or_else(|| {
            // Drops the tables of packs that have been replaced.
            self.0.retain(|table| table.domain.strong_count() > 0);
            let (domain, results) = (Arc::downgrade(domain), Vec::with_capacity(WORDS));
            self.0.push(Table { domain, rows: vec![0; rows * width], results });
            self.0.len() - 1
        });
        let row = ((hash(&[hash(&problem.words), problem.goal as u64]) >> 32) * rows as u64) >> 32;
        Row { table: &mut self.0[table], first: row as usize * width }
    }
}

impl Row<'_> {
    pub fn get(&self, problem: &Problem) -> Option<Hit<'_>> {
        let (&[goal, ending, detail, at, lengths], rest) = self.table.rows[self.first..].split_first_chunk()?;
        if goal != problem.goal as u64 + 1 || !rest.starts_with(&problem.words) {
            return None;
        }
        let (plan, rest) = self.table.results[at as usize..].split_at(lengths as u32 as usize);
        Some(Hit {
            ending: Ending::from_parts(ending as u8, detail)?,
            has_passed_limit: ending >> 8 & 1 == 1,
            expanded: (ending >> 32) as u32,
            plan,
            log: &rest[..(lengths >> 32) as usize],
        })
    }

    /// Keeps the result of a solver that has just ended, unless it is too long.
    pub fn put(&mut self, solver: &Solver, ending: Ending) {
        let (Table { rows, results, .. }, Solver { problem, plan, .. }) = (&mut *self.table, solver);
        let ((kind, detail), log) = (ending.parts(), solver.answers.log());
        if plan.len() + log.len() > WORDS {
            return;
        } else if results.len() + plan.len() + log.len() > WORDS {
            rows.fill(0);
            results.clear();
        }
        let ending = joined(u32::from(kind) | u32::from(solver.has_passed_limit()) << 8, solver.expanded());
        let lengths = joined(plan.len() as u32, log.len() as u32);
        let (head, rest) = rows[self.first..].split_at_mut(HEAD);
        head.copy_from_slice(&[problem.goal as u64 + 1, ending, detail, results.len() as u64, lengths]);
        rest[..problem.words.len()].copy_from_slice(&problem.words);
        results.extend(plan.iter().map(|&step| u64::from(step)));
        results.extend_from_slice(log);
    }
}
