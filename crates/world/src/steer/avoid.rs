//! Local avoidance by optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha).
//!
//! Each neighbour rules out a half-plane of velocities; the answer is the allowed velocity nearest to the desired one.

use super::{Body, Mover};
use crate::Vec2;

/// Keeps agents from walking into each other. It holds only settings and working memory, so one serves a crowd.
#[derive(Clone, Debug)]
pub struct Avoidance {
    foresight: f32,
    limits: Vec<Limit>,
}

/// Allows the velocities `v` with `v.dot(normal) >= least`.
#[derive(Clone, Copy, Debug)]
struct Limit {
    normal: Vec2,
    least: f32,
}

impl Avoidance {
    /// Avoids the collisions that would happen within `foresight` seconds.
    pub fn new(foresight: f32) -> Self {
        Self { foresight: foresight.max(1e-3), limits: Vec::new() }
    }

    /// The velocity nearest to `desired` that hits no neighbour, for a tick of `seconds`.
    ///
    /// A moving neighbour is trusted to do half of the avoiding, and one that stands still none. In a crush, where no
    /// velocity avoids all, every neighbour is slighted about equally. Bodies that overlap move apart; those on the
    /// very same spot with the same velocity cannot tell which way, and take no notice of each other.
    pub fn velocity(
        &mut self,
        mover: &Mover,
        desired: Vec2,
        neighbours: impl IntoIterator<Item = Body>,
        seconds: f32,
    ) -> Vec2 {
        let desired = desired.limited(mover.speed);
        let foresight = self.foresight;
        self.limits.clear();
        self.limits.extend(neighbours.into_iter().filter_map(|other| limit(mover.body, other, foresight, seconds)));
        if self.limits.iter().all(|limit| desired.dot(limit.normal) >= limit.least) {
            return desired;
        }
        // All keep slightly to the same side, or agents that meet head on would stop nose to nose.
        let desired = (desired + desired.perpendicular() * 0.1).limited(mover.speed);
        if let Some(velocity) = self.solve(desired, mover.speed, 0.0) {
            // A ring of agents that all want its centre stands for ever, unless those who are held up step aside.
            let is_held_up = velocity.dot(desired) < 0.25 * desired.dot(desired);
            let aside = || self.solve(desired * 0.6 + desired.perpendicular() * 0.8, mover.speed, 0.0);
            return is_held_up.then(aside).flatten().unwrap_or(velocity).limited(mover.speed);
        }
        // With this much slack, standing still is allowed. Halve towards the least that allows anything.
        let (mut too_little, mut enough) = (0.0, self.limits.iter().fold(0f32, |most, limit| most.max(limit.least)));
        let mut best = Vec2::ZERO;
        for _ in 0..5 {
            let slack = 0.5 * (too_little + enough);
            match self.solve(desired, mover.speed, slack) {
                Some(velocity) => (best, enough) = (velocity, slack),
                None => too_little = slack,
            }
        }
        if best == Vec2::ZERO {
            best = self.solve(desired, mover.speed, enough).unwrap_or(Vec2::ZERO);
        }
        best.limited(mover.speed)
    }

    /// Takes the limits one by one. When the best so far breaks a limit, the new best lies on that limit's edge.
    fn solve(&self, desired: Vec2, speed: f32, slack: f32) -> Option<Vec2> {
        let mut best = desired;
        for (count, limit) in self.limits.iter().enumerate() {
            let least = limit.least - slack;
            if best.dot(limit.normal) >= least {
                continue;
            }
            if least > speed {
                return None;
            }
            let (foot, along) = (limit.normal * least, limit.normal.perpendicular());
            let mut high = (speed * speed - least * least).max(0.0).sqrt();
            let mut low = -high;
            for earlier in &self.limits[..count] {
                let (rate, lack) = (along.dot(earlier.normal), earlier.least - slack - foot.dot(earlier.normal));
                if rate > 1e-6 {
                    low = low.max(lack / rate);
                } else if rate < -1e-6 {
                    high = high.min(lack / rate);
                } else if lack > 1e-6 {
                    return None;
                }
            }
            if low > high {
                return None;
            }
            best = foot + along * desired.dot(along).max(low).min(high);
        }
        Some(best)
    }
}

/// The relative velocities that collide form a cone with a rounded tip. The limit is its tangent nearest to the present one.
#[inline]
fn limit(own: Body, other: Body, foresight: f32, seconds: f32) -> Option<Limit> {
    let (offset, closing) = (other.position - own.position, own.velocity - other.velocity);
    let (width, squared) = (own.radius + other.radius, offset.dot(offset));
    let overlaps = squared <= width * width;
    let rate = 1.0 / if overlaps { seconds.max(1e-3) } else { foresight };
    let from_tip = closing - offset * rate;
    let towards = from_tip.dot(offset);
    let (normal, depth) = if overlaps || towards < 0.0 && towards * towards > width * width * from_tip.dot(from_tip) {
        (from_tip.normalized(), width * rate - from_tip.length())
    } else {
        let side = if offset.cross(from_tip) >= 0.0 { 1.0 } else { -1.0 };
        let tangent = (squared - width * width).sqrt();
        let normal = (offset.perpendicular() * (side * tangent) - offset * width) * (1.0 / squared);
        (normal, -closing.dot(normal))
    };
    let share = if other.velocity == Vec2::ZERO { 1.0 } else { 0.5 };
    let least = own.velocity.dot(normal) + share * depth;
    (least.is_finite() && normal != Vec2::ZERO).then_some(Limit { normal, least })
}
