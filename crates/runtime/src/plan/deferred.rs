//! The searches that have been deferred, as plain data beside their agents' columns.

use alloc::{borrow::ToOwned, vec::Vec};

use super::problem::Problem;
use super::search::Ending;
use super::stored::PlanPool;

/// Whose search it is, and for what. An agent has at most one for each goal, or for each element of a goal with `each`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SearchId {
    pub lane: u32,
    pub planner: u32,
    /// The goal's position. The searches for further elements add multiples of the number of goals.
    pub goal: u32,
}

impl SearchId {
    /// Of a planner with so many goals.
    pub fn goal_among(self, goals: usize) -> usize {
        self.goal as usize % goals.max(1)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Progress {
    /// The record is not in use.
    #[default]
    Unused,
    Queued,
    /// The game has it as a job.
    Taken,
    /// The agent has not been given the result yet.
    Ended(Ending),
    /// A failure that has been reported to the agent. It is remembered for as long as nothing that it read changes.
    Reported(Ending),
}

impl Progress {
    /// Its number, which is stored and never changes, and the ending's cost or limit. Being with the game counts as queued.
    pub fn stage(self) -> (u8, u64) {
        let (first, (kind, detail)) = match self {
            Self::Unused | Self::Queued | Self::Taken => return (0, 0),
            Self::Ended(ending) => (4, ending.parts()),
            Self::Reported(ending) => (8, ending.parts()),
        };
        (first + kind % 4 + kind / 4 * 16, detail)
    }

    pub fn from_stage(stage: u8, detail: u64) -> Option<Self> {
        let ending = Ending::from_parts(stage % 4 + stage / 16 * 4, detail);
        match stage % 16 / 4 {
            0 => Some(Self::Queued),
            1 => ending.map(Self::Ended),
            2 => ending.map(Self::Reported),
            _ => None,
        }
    }
}

/// Enough to bring a search back to where it was, by running it again.
#[derive(Debug, Default)]
pub(super) struct Record {
    pub id: SearchId,
    pub progress: Progress,
    /// The number of the tick in which it joined the queue.
    pub since: u64,
    /// It replaces a search whose failure was stale.
    pub is_retry: bool,
    pub problem: Problem,
    /// States expanded so far, and the answers that the game has given.
    pub spent: u32,
    pub log: Vec<u64>,
    pub plan: Vec<u32>,
    /// Tells which element of its goal it is for.
    pub identity: u32,
    /// The lists that actions range over, as they were when it joined the queue.
    pub lists: Vec<u32>,
}

impl Clone for Record {
    fn clone(&self) -> Self {
        let mut record = Self::default();
        record.clone_from(self);
        record
    }

    /// Reuses memory, for snapshots.
    fn clone_from(
        &mut self,
        Self { id, progress, since, is_retry, problem, spent, log, plan, identity, lists }: &Self,
    ) {
        (self.id, self.progress, self.since, self.is_retry, self.spent) = (*id, *progress, *since, *is_retry, *spent);
        self.problem.clone_from(problem);
        self.log.clone_from(log);
        self.plan.clone_from(plan);
        self.identity = *identity;
        self.lists.clone_from(lists);
    }
}

impl Record {
    fn is_for_goal(&self, id: SearchId, goals: usize) -> bool {
        self.id.planner == id.planner && self.id.goal_among(goals) == id.goal_among(goals)
    }

    pub fn enqueue(&mut self, problem: &Problem, tick: u64, is_retry: bool) {
        (self.progress, self.since, self.is_retry, self.spent) = (Progress::Queued, tick, is_retry, 0);
        self.problem.clone_from(problem);
        self.log.clear();
        self.plan.clear();
    }

    pub fn end(&mut self, ending: Ending, plan: &[u32], log: &[u64]) {
        (self.progress, self.spent) = (Progress::Ended(ending), 0);
        plan.clone_into(&mut self.plan);
        log.clone_into(&mut self.log);
    }
}

/// What the planners of one block keep beside its columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Searches {
    /// By id. An unused one stays, so that it and its memory serve the lane's next search.
    pub(super) records: Vec<Record>,
    pub(super) plan_pool: PlanPool,
}

impl Searches {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.records.clone_from(&other.records);
        self.plan_pool.clone_from(&other.plan_pool);
    }

    fn position(&self, id: SearchId) -> Result<usize, usize> {
        self.records.binary_search_by_key(&id, |record| record.id)
    }

    pub(super) fn find(&self, id: SearchId) -> Option<&Record> {
        self.position(id).ok().map(|position| &self.records[position])
    }

    pub(super) fn find_mut(&mut self, id: SearchId) -> Option<&mut Record> {
        self.position(id).ok().map(|position| &mut self.records[position])
    }

    /// Takes a record out, leaving an unused one.
    pub(super) fn take(&mut self, id: SearchId) -> Record {
        let unused = Record { id, ..Record::default() };
        match self.find_mut(id) {
            Some(record) => core::mem::replace(record, unused),
            None => unused,
        }
    }

    pub(super) fn put(&mut self, record: Record) {
        match self.position(record.id) {
            Ok(position) => self.records[position] = record,
            Err(position) => self.records.insert(position, record),
        }
    }

    /// Gives back the memory of a record that is no longer needed.
    pub(super) fn recycle(&mut self, record: Record) {
        if let Some(stored) = self.find_mut(record.id) {
            *stored = Record { progress: Progress::Unused, ..record };
        }
    }

    fn span(&self, lane: usize) -> core::ops::Range<usize> {
        let before = |lane| self.records.partition_point(|record| (record.id.lane as usize) < lane);
        before(lane)..before(lane + 1)
    }

    /// Those of one agent that are in use.
    pub(super) fn of(&self, lane: usize) -> impl Iterator<Item = &Record> {
        self.records[self.span(lane)].iter().filter(|record| record.progress != Progress::Unused)
    }

    /// The id of the search for one element of a goal: the one that it has, or else a free one, or else the oldest.
    pub(super) fn id_of_element(&mut self, id: SearchId, goals: usize, identity: u32, capacity: u32) -> SearchId {
        let own = || self.of(id.lane as usize).filter(|record| record.is_for_goal(id, goals));
        if let Some(record) = own().find(|record| record.identity == identity) {
            return record.id;
        }
        let mut ids = (0..capacity)
            .map(|slot| SearchId { goal: id.goal.saturating_add(slot.saturating_mul(goals as u32)), ..id });
        let free = ids.find(|&id| self.find(id).is_none_or(|record| record.progress == Progress::Unused));
        let id = free.or_else(|| Some(own().min_by_key(|record| record.since)?.id)).unwrap_or(id);
        self.find_mut(id).into_iter().for_each(|record| record.progress = Progress::Unused);
        id
    }

    /// Gives up the searches for a goal's elements, and keeps only the failures that have been reported.
    pub(super) fn give_up_elements(&mut self, id: SearchId, goals: usize) {
        let span = self.span(id.lane as usize);
        for record in self.records[span].iter_mut().filter(|record| record.is_for_goal(id, goals)) {
            if !matches!(record.progress, Progress::Reported(_)) {
                record.progress = Progress::Unused;
            }
        }
    }

    /// Drops all that is an agent's.
    #[inline]
    pub fn forget(&mut self, lane: usize) {
        self.drop_records(lane);
        self.plan_pool.forget(lane);
    }

    /// Drops an agent's searches. If it still wants a plan, it asks again when it next thinks.
    #[inline]
    pub(super) fn drop_records(&mut self, lane: usize) {
        let span = self.span(lane);
        self.records[span].iter_mut().for_each(|record| record.progress = Progress::Unused);
    }

    /// Numbers that tell how an agent's searches stand, for the state hash.
    pub fn summary(&self, lane: usize) -> impl Iterator<Item = u64> {
        self.of(lane).flat_map(|record| {
            let (stage, _) = record.progress.stage();
            let SearchId { planner, goal, .. } = record.id;
            [planner, goal, stage.into(), record.is_retry.into(), record.spent].map(u64::from)
        })
    }

    pub fn bytes(&self) -> usize {
        let held = |record: &Record| {
            8 * (record.problem.words.capacity() + record.log.capacity())
                + 4 * (record.plan.capacity() + record.lists.capacity())
        };
        self.records.capacity() * size_of::<Record>()
            + self.records.iter().map(held).sum::<usize>()
            + self.plan_pool.bytes()
    }
}
