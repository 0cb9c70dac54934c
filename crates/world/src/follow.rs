//! Walks a path, and searches again when it is blocked, the target has moved or the agent is stuck.

use crate::{LinkAction, Navigator, PathError, Route, Vec2, Waypoint};

/// What an agent should do now to get to its target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// Walk towards this point.
    Walk(Vec2),
    /// Cross a link to this point. The follower says so until the agent is there.
    Cross(LinkAction, Vec2),
    /// Stand: there is no path yet, and the tick's searches are used up.
    Waiting,
    /// The agent is at the target.
    Arrived,
    /// No path leads to the target. The agent may walk towards `next` to get to `nearest`, the closest it can come.
    NoPath {
        /// The reachable point that is nearest to the target.
        nearest: Vec2,
        /// Where to walk for that.
        next: Vec2,
    },
}

/// One agent's way to a target that may move, over a map that may change.
#[derive(Clone, Debug)]
pub struct Follower {
    tolerance: f32,
    patience: f32,
    /// The waypoints still to come, last first.
    ahead: Vec<Waypoint>,
    plan: Option<Plan>,
    /// The path may still be walked, but a search is due.
    stale: bool,
    /// Its place in the queue for searches.
    ticket: Option<u64>,
    /// The least distance to the next waypoint so far, and the seconds since that last fell.
    closest: f32,
    stalled: f32,
    searches: u32,
}

/// What the present path was made for.
#[derive(Clone, Copy, Debug)]
struct Plan {
    target: Vec2,
    end: Vec2,
    found: bool,
    revision: u64,
    /// Where the leg that is being walked began.
    leg_start: Vec2,
}

impl Follower {
    /// A follower that counts a point as reached within `tolerance`, and is stuck after a second without headway.
    pub fn new(tolerance: f32) -> Self {
        Self {
            tolerance: tolerance.max(1e-4),
            patience: 1.0,
            ahead: Vec::new(),
            plan: None,
            stale: false,
            ticket: None,
            closest: f32::INFINITY,
            stalled: 0.0,
            searches: 0,
        }
    }

    /// The seconds without headway after which the agent is stuck, and searches again.
    pub fn patience(self, patience: f32) -> Self {
        Self { patience, ..self }
    }

    /// Call once a tick, `seconds` after the last call, with where the agent and its target are now.
    pub fn update(
        &mut self,
        position: Vec2,
        target: Vec2,
        seconds: f32,
        navigator: &mut impl Navigator,
        budget: &mut SearchBudget,
    ) -> Result<Progress, PathError> {
        if !position.is_finite() || !target.is_finite() {
            return Err(PathError::NotFinite);
        }
        self.advance(position, navigator);
        if let Some(&Waypoint { position: far_end, action: Some(action) }) = self.ahead.last() {
            // Half way over a link there is no ground to search from.
            return Ok(Progress::Cross(action, far_end));
        }
        self.review(position, target, seconds, navigator);
        if self.plan.is_none() || self.stale {
            self.search(position, target, navigator, budget)?;
        }
        Ok(match (self.plan, self.ahead.last()) {
            (Some(_), Some(&Waypoint { position, action: Some(action) })) => Progress::Cross(action, position),
            (Some(Plan { found: true, .. }), Some(next)) => Progress::Walk(next.position),
            (Some(Plan { found: true, .. }), None) if !self.stale => Progress::Arrived,
            (Some(Plan { found: false, end, .. }), next) if !self.stale => {
                Progress::NoPath { nearest: end, next: next.map_or(end, |next| next.position) }
            }
            _ => Progress::Waiting,
        })
    }

    /// Forgets the path.
    pub fn stop(&mut self) {
        self.ahead.clear();
        (self.plan, self.ticket) = (None, None);
    }

    /// The waypoints still to come, the next one first.
    pub fn remaining(&self) -> impl Iterator<Item = Waypoint> + '_ {
        self.ahead.iter().rev().copied()
    }

    /// How many searches it has made.
    pub fn searches(&self) -> u32 {
        self.searches
    }

    /// Drops the waypoints that have been reached, or that the agent has been carried past.
    fn advance(&mut self, position: Vec2, navigator: &impl Navigator) {
        while let (Some(plan), [rest @ .., next]) = (&mut self.plan, &self.ahead[..]) {
            let is_past = |after: &Waypoint| {
                next.action.or(after.action).is_none()
                    && (position - next.position).dot(next.position - plan.leg_start) > 0.0
                    && navigator.is_clear(position, after.position)
            };
            if position.distance(next.position) > self.tolerance && !rest.last().is_some_and(is_past) {
                break;
            }
            plan.leg_start = next.position;
            self.ahead.pop();
            (self.closest, self.stalled) = (f32::INFINITY, 0.0);
        }
    }

    /// Looks for the reasons to search again.
    fn review(&mut self, position: Vec2, target: Vec2, seconds: f32, navigator: &impl Navigator) {
        let Some(plan) = &mut self.plan else { return };
        // A far target may drift a little: that changes only the end of the path, which is looked at again later.
        let drift = if self.ahead.is_empty() { 0.0 } else { 0.1 * position.distance(target) };
        self.stale |= plan.target.distance(target) > self.tolerance.max(drift);
        let distance = position.distance(self.ahead.last().map_or(plan.end, |next| next.position));
        if self.ahead.is_empty() {
            self.stale |= distance > self.tolerance;
        } else if distance < self.closest - 0.25 * self.tolerance {
            (self.closest, self.stalled) = (distance, 0.0);
        } else {
            self.stalled += seconds.max(0.0);
            self.stale |= self.stalled >= self.patience;
        }
        if std::mem::replace(&mut plan.revision, navigator.revision()) != navigator.revision() {
            self.stale |= !plan.found;
            let mut from = position;
            let mut is_open = |leg: Waypoint| {
                let start = std::mem::replace(&mut from, leg.position);
                leg.action.is_some() || navigator.is_clear(start, leg.position)
            };
            if !self.remaining().all(&mut is_open) {
                self.ahead.clear();
                self.plan = None;
            }
        }
    }

    fn search(
        &mut self,
        position: Vec2,
        target: Vec2,
        navigator: &mut impl Navigator,
        budget: &mut SearchBudget,
    ) -> Result<(), PathError> {
        let mut plan = Plan { target, end: target, found: true, revision: navigator.revision(), leg_start: position };
        if navigator.is_direct(position, target) {
            self.stop();
            self.ahead.push(Waypoint::walk(target));
        } else if budget.take(&mut self.ticket) {
            self.stop();
            self.searches = self.searches.saturating_add(1);
            let route: Route = navigator.route(position, target)?;
            (plan.end, plan.found) = (route.path().end(), route.is_found());
            self.ahead.extend(route.path().waypoints()[1..].iter().rev());
        } else {
            return Ok(());
        }
        (self.plan, self.stale, self.closest, self.stalled) = (Some(plan), false, f32::INFINITY, 0.0);
        self.advance(position, navigator);
        Ok(())
    }
}

/// A cap on the searches that all followers make in one tick. Those who have waited longest go first.
#[derive(Clone, Debug)]
pub struct SearchBudget {
    per_tick: usize,
    used: usize,
    /// Tickets below this have a search set aside for them in this tick; `spare` searches are for anyone.
    called: u64,
    spare: usize,
    refused: Vec<u64>,
    issued: u64,
}

impl SearchBudget {
    /// A budget of this many searches a tick, ready for its first.
    pub fn new(per_tick: usize) -> Self {
        Self { per_tick, used: 0, called: 0, spare: per_tick, refused: Vec::new(), issued: 0 }
    }

    /// Call once a tick, before the followers' updates.
    pub fn begin_tick(&mut self) {
        self.refused.sort_unstable();
        self.refused.truncate(self.per_tick);
        self.called = self.refused.last().map_or(0, |last| last + 1);
        (self.used, self.spare) = (0, self.per_tick - self.refused.len());
        self.refused.clear();
    }

    /// How many searches this tick has made.
    pub fn used(&self) -> usize {
        self.used
    }

    fn take(&mut self, ticket: &mut Option<u64>) -> bool {
        let is_called = ticket.is_some_and(|ticket| ticket < self.called);
        if self.used < self.per_tick && (is_called || self.spare > 0) {
            self.spare -= usize::from(!is_called);
            self.used += 1;
            *ticket = None;
            return true;
        }
        self.refused.push(*ticket.get_or_insert(self.issued));
        self.issued += 1;
        false
    }
}
