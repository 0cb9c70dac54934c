//! Steering: each behavior gives a desired velocity, and a blend weighs them into one.
//!
//! No result is ever NaN or faster than the mover's top speed. Input that is not finite gives zero, and a neighbour
//! that is not finite is passed over.

mod avoid;
mod formation;

pub use avoid::Avoidance;
pub use formation::{Formation, Shape};

use crate::Vec2;

/// A disc that may be moving: another agent, or a round obstacle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Its centre.
    pub position: Vec2,
    /// In units a second.
    pub velocity: Vec2,
    /// Its size.
    pub radius: f32,
}

impl Body {
    /// A disc with this centre, velocity and radius.
    #[inline]
    pub fn new(position: Vec2, velocity: Vec2, radius: f32) -> Self {
        Self { position, velocity, radius }
    }

    #[inline]
    fn is_finite(&self) -> bool {
        self.position.is_finite() && self.velocity.is_finite() && self.radius.is_finite()
    }
}

/// A body that steers. Each method gives the velocity that one behavior desires, never NaN and never above top speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mover {
    body: Body,
    speed: f32,
}

impl Mover {
    /// A body with a top speed. One that is negative or not finite counts as zero.
    #[inline]
    pub fn new(body: Body, top_speed: f32) -> Self {
        Self { body, speed: if top_speed.is_finite() { top_speed.max(0.0) } else { 0.0 } }
    }

    /// Straight at a point, at top speed. Zero on the point itself.
    #[inline]
    pub fn seek(&self, point: Vec2) -> Vec2 {
        (point - self.body.position).normalized() * self.speed
    }

    /// Straight away from a point, at top speed. Zero on the point itself.
    pub fn flee(&self, point: Vec2) -> Vec2 {
        -self.seek(point)
    }

    /// Towards a point, slowing evenly to a stop over the last `slowing` units.
    pub fn arrive(&self, point: Vec2, slowing: f32) -> Vec2 {
        self.seek(point) * (self.body.position.distance(point) / slowing.max(0.0)).min(1.0)
    }

    /// Towards where the quarry will be when the mover can have got there, looking at most `foresight` seconds ahead.
    pub fn pursue(&self, quarry: Body, foresight: f32) -> Vec2 {
        self.seek(self.predict(quarry, foresight))
    }

    /// Away from where the threat will be, looking at most `foresight` seconds ahead.
    pub fn evade(&self, threat: Body, foresight: f32) -> Vec2 {
        // Never so far ahead that the threat is taken to have passed, which would send the mover towards it.
        let meeting = 0.5 * self.body.position.distance(threat.position) / threat.velocity.length();
        self.flee(self.predict(threat, foresight.min(meeting)))
    }

    /// Away from the neighbours within `range`, the harder the closer they are.
    pub fn separation(&self, neighbours: impl IntoIterator<Item = Body>, range: f32) -> Vec2 {
        let mut push = Vec2::ZERO;
        for other in neighbours {
            let away = self.body.position - other.position;
            if away.length() < range {
                push += away.normalized() * (1.0 - away.length() / range);
            }
        }
        push.limited(1.0) * self.speed
    }

    /// The neighbours' mean velocity.
    pub fn alignment(&self, neighbours: impl IntoIterator<Item = Body>) -> Vec2 {
        mean(neighbours, |other| other.velocity).map_or(Vec2::ZERO, |velocity| velocity.limited(self.speed))
    }

    /// Towards the neighbours' centre.
    pub fn cohesion(&self, neighbours: impl IntoIterator<Item = Body>) -> Vec2 {
        mean(neighbours, |other| other.position).map_or(Vec2::ZERO, |center| self.seek(center))
    }

    /// Sideways from the first obstacle that it would hit within `foresight` seconds, the harder the sooner that is.
    pub fn avoid_obstacles(&self, obstacles: impl IntoIterator<Item = Body>, foresight: f32) -> Vec2 {
        let (heading, reach) = (self.body.velocity.normalized(), self.body.velocity.length() * foresight);
        let (mut first, mut swerve) = (reach, Vec2::ZERO);
        for obstacle in obstacles.into_iter().filter(Body::is_finite) {
            let (offset, width) = (obstacle.position - self.body.position, obstacle.radius + self.body.radius);
            let (ahead, aside) = (offset.dot(heading), heading.cross(offset));
            let hit = (ahead - (width * width - aside * aside).sqrt()).max(0.0);
            if ahead > 0.0 && aside.abs() < width && hit < first {
                (first, swerve) = (hit, heading.perpendicular() * if aside > 0.0 { -1.0 } else { 1.0 });
            }
        }
        (swerve * (1.0 - first / reach)).limited(1.0) * self.speed
    }

    /// The velocity after changing towards `desired` for `seconds`, by at most `acceleration` units a second each second.
    pub fn accelerate(&self, desired: Vec2, acceleration: f32, seconds: f32) -> Vec2 {
        (self.body.velocity + (desired - self.body.velocity).limited(acceleration * seconds)).limited(self.speed)
    }

    fn predict(&self, other: Body, foresight: f32) -> Vec2 {
        let seconds = (self.body.position.distance(other.position) / self.speed).min(foresight).max(0.0);
        other.position + other.velocity * seconds
    }
}

fn mean(bodies: impl IntoIterator<Item = Body>, of: impl Fn(Body) -> Vec2) -> Option<Vec2> {
    let finite = bodies.into_iter().filter(Body::is_finite);
    let (sum, count) = finite.fold((Vec2::ZERO, 0.0), |(sum, count), body| (sum + of(body), count + 1.0));
    (count > 0.0).then(|| sum * (1.0 / count))
}

/// A weighted sum of desired velocities.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blend {
    sum: Vec2,
}

impl Blend {
    /// A blend of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a velocity. One that is not finite, or whose weight is not, is left out.
    #[must_use]
    pub fn with(self, velocity: Vec2, weight: f32) -> Self {
        let sum = self.sum + velocity * weight;
        if sum.is_finite() { Self { sum } } else { self }
    }

    /// The sum, cut down to the mover's top speed.
    pub fn velocity(self, mover: &Mover) -> Vec2 {
        self.sum.limited(mover.speed)
    }
}

/// A heading that drifts at random, from a seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Wander {
    state: u64,
    radians: f32,
}

impl Wander {
    /// Sets out in a direction drawn from the seed.
    pub fn new(seed: u64) -> Self {
        let mut wander = Self { state: seed, radians: 0.0 };
        wander.radians = wander.draw() * std::f32::consts::PI;
        wander
    }

    /// The desired velocity `seconds` later. The heading strays by about `drift` radians in a second, at any tick rate.
    pub fn velocity(&mut self, mover: &Mover, drift: f32, seconds: f32) -> Vec2 {
        let turn = self.draw() * drift * (3.0 * seconds).sqrt();
        if turn.is_finite() {
            self.radians = (self.radians + turn) % std::f32::consts::TAU;
        }
        Vec2::from_angle(self.radians) * mover.speed
    }

    /// Sets the heading, as after meeting a wall. A vector without a direction changes nothing.
    pub fn turn_to(&mut self, direction: Vec2) {
        if direction.normalized() != Vec2::ZERO {
            self.radians = libm::atan2f(direction.y, direction.x);
        }
    }

    /// A number from -1 to 1, by splitmix64.
    fn draw(&mut self) -> f32 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed >> 40) as f32 / 8_388_608.0 - 1.0
    }
}
