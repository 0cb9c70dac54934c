//! A copy of a crowd's state in memory, for rollback.

use alloc::{sync::Arc, vec::Vec};

use super::RecentLoads;
use crate::crowd::{Clock, Overflow};
use crate::game::OrderQueue;
use crate::store::{Archetype, Block, Linked, Schedule, SquadState, Squads, TokenPool};
use crate::{Crowd, Error, Pack, Planning};

/// The state of a crowd at one instant. It belongs to that crowd; [`Crowd::save`] gives bytes that any can read.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// The crowd's identity and its pack at the time. `None` until a snapshot has been taken.
    origin: Option<(Arc<()>, Pack)>,
    archetypes: Vec<Archetype>,
    squads: Squads,
    tokens: TokenPool,
    clock: Clock,
    recent_loads: Option<Arc<RecentLoads>>,
    seed: u64,
    budget: Option<usize>,
    planning: Planning,
    unreported: Vec<Overflow>,
    /// Only [`Polled::snapshot_into`](crate::Polled::snapshot_into) fills it.
    pub(crate) queue: OrderQueue,
}

impl Snapshot {
    /// An empty one, for [`Crowd::snapshot_into`] to fill.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Crowd {
    /// Copies all of its state: agents, squads, the clock, the budgets and which pack it runs.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::new();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// The same into the memory of an earlier snapshot, so that a ring of them allocates nothing once warm.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.origin = Some((self.identity.clone(), self.pack.clone()));
        copy_all(&mut snapshot.archetypes, &self.archetypes, copy_archetype);
        copy_squads(&mut snapshot.squads, &self.squads);
        snapshot.tokens.copy_from(&self.tokens);
        (snapshot.clock, snapshot.seed, snapshot.budget) = (self.clock, self.options.seed, self.budget);
        snapshot.planning = self.planning;
        snapshot.recent_loads.clone_from(&self.recent_loads);
        snapshot.unreported.clone_from(&self.unreported);
    }

    /// Goes back to a snapshot, undoing any reload since. The game is not called: it rolls its own actions back.
    ///
    /// Agents and squads have the handles that they had then, and the same calls give the same new handles again.
    ///
    /// # Errors
    /// If the snapshot is empty or of another crowd.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let origin = snapshot.origin.as_ref().filter(|origin| Arc::ptr_eq(&origin.0, &self.identity));
        self.pack = origin.ok_or_else(|| Error::stale("snapshot"))?.1.clone();
        // A crowd never loses an archetype, so it has at least as many as its snapshots.
        self.archetypes.iter_mut().zip(&snapshot.archetypes).for_each(|(to, from)| copy_archetype(to, from));
        for archetype in self.archetypes.iter_mut().skip(snapshot.archetypes.len()) {
            let (old, behavior) = (&archetype.linked, self.pack.find(&archetype.linked.schema().name));
            let edited = behavior.filter(|behavior| !Arc::ptr_eq(behavior, &old.behavior));
            let linked = edited.and_then(|_| self.pack.link(&old.schema().name, old.id, &mut self.names));
            *archetype = Archetype::new(linked.unwrap_or_else(|| old.clone()), behavior.is_none());
        }
        copy_squads(&mut self.squads, &snapshot.squads);
        self.tokens.copy_from(&snapshot.tokens);
        (self.by_entity, self.may_have_paused) = (None, true);
        (self.clock, self.options.seed, self.budget) = (snapshot.clock, snapshot.seed, snapshot.budget);
        self.unreported.clone_from(&snapshot.unreported);
        self.planning = snapshot.planning;
        self.recent_loads.clone_from(&snapshot.recent_loads);
        self.forget_put_off();
        self.recall_searches();
        self.record_state();
        Ok(())
    }
}

/// `clone_from` for items whose derived one would allocate. The functions below name every field, so that a new one
/// cannot be forgotten.
pub(super) fn copy_all<T: Clone>(to: &mut Vec<T>, from: &[T], copy: impl Fn(&mut T, &T)) {
    to.truncate(from.len());
    to.iter_mut().zip(from).for_each(|(to, from)| copy(to, from));
    to.extend_from_slice(&from[to.len()..]);
}

pub(super) fn copy_archetype(to: &mut Archetype, from: &Archetype) {
    if crate::IS_SMALL {
        *to = from.clone();
        return;
    }
    let Archetype { linked, blocks, buckets, free, count, is_retired } = from;
    if !Arc::ptr_eq(&to.linked, linked) {
        to.linked = linked.clone();
        to.blocks.clear();
    }
    copy_all(&mut to.blocks, blocks, |to, from| copy_block(linked, to, from));
    to.buckets.clone_from(buckets);
    (to.free, to.count, to.is_retired) = (*free, *count, *is_retired);
}

/// Both are laid out for `linked`. Between ticks nobody is due and the outbox is empty.
fn copy_block(linked: &Linked, to: &mut Block, from: &Block) {
    let Block {
        capacity,
        width,
        needed,
        bits,
        words,
        unused,
        alive,
        traced,
        entity,
        serial,
        generation,
        stream,
        squad,
        tags,
        hints: _,
        schedule,
        has_events,
        queued,
        queue,
        event_pool,
        overflowed,
        fixes: _,
        due: _,
        outbox: _,
        searches,
        claims,
    } = from;
    (to.width, to.alive, to.traced, to.has_events) = (*width, *alive, *traced, *has_events);
    to.overflowed.clone_from(overflowed);
    (to.capacity, to.needed) = (*capacity, *needed);
    to.bits.copy_from(bits);
    to.words.copy_from(words);
    to.unused.copy_from(unused);
    to.entity.clone_from(entity);
    to.serial.clone_from(serial);
    to.generation.clone_from(generation);
    to.stream.0.clone_from(&stream.0);
    to.squad.0.clone_from(&squad.0);
    to.tags.0.clone_from(&tags.0);
    to.queued.0.clone_from(&queued.0);
    to.queue.resize(queue.len(), 0);
    to.event_pool.copy_from(event_pool);
    for lane in has_events.lanes().filter(|&lane| queued.get(lane) <= linked.schema().max_events) {
        let waiting = from.waiting(linked, lane);
        to.queue[lane * linked.queue_words..][..waiting.len()].copy_from_slice(waiting);
    }
    to.searches.copy_from(searches);
    to.claims.0.clone_from(&claims.0);
    copy_schedule(&mut to.schedule, schedule);
}

fn copy_schedule(to: &mut Schedule, from: &Schedule) {
    let Schedule {
        slow,
        fresh,
        asleep,
        paused,
        grid,
        alarm,
        period,
        last_think,
        priority,
        waited,
        has_waited,
        earliest,
    } = from;
    (to.slow, to.fresh, to.asleep, to.has_waited, to.earliest) = (*slow, *fresh, *asleep, *has_waited, *earliest);
    to.paused = *paused;
    to.grid.0.clone_from(&grid.0);
    to.alarm.0.clone_from(&alarm.0);
    to.period.0.clone_from(&period.0);
    to.last_think.0.clone_from(&last_think.0);
    to.priority.0.clone_from(&priority.0);
    to.waited.0.clone_from(&waited.0);
}

pub(super) fn copy_squads(to: &mut Squads, from: &Squads) {
    if crate::IS_SMALL {
        *to = from.clone();
        return;
    }
    let Squads { all, free, holding } = from;
    copy_all(&mut to.all, all, |to, SquadState { generation, members, values, held }| {
        to.generation = *generation;
        to.members.clone_from(members);
        to.values.clone_from(values);
        to.held.clone_from(held);
    });
    to.free.clone_from(free);
    to.holding.clone_from(holding);
}
