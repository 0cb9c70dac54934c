//! Sight and hearing. A position that is not finite senses nothing and is sensed by nobody.

mod index;
mod memory;

pub(crate) use index::floor;
pub use index::{Nearby, SpatialIndex};
pub use memory::{Memory, Recollection};

use crate::Vec3;

/// Tells whether anything stands between two points. A [`Grid`](crate::Grid) is one, and so is any closure over two
/// points, such as a call of the game's physics.
pub trait RayTest {
    /// Whether the line between the points is free.
    fn is_visible(&self, from: Vec3, to: Vec3) -> bool;
}

impl<F: Fn(Vec3, Vec3) -> bool> RayTest for F {
    fn is_visible(&self, from: Vec3, to: Vec3) -> bool {
        self(from, to)
    }
}

/// The ray test of a world without walls.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpenSpace;

impl RayTest for OpenSpace {
    fn is_visible(&self, _: Vec3, _: Vec3) -> bool {
        true
    }
}

/// A cone of sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vision {
    range: f32,
    /// The cosine of half the cone's angle.
    cosine: f32,
    awareness: f32,
}

impl Vision {
    /// Sees as far as `range`, in a cone that is `degrees` wide from edge to edge; 360 is all round.
    pub fn new(range: f32, degrees: f32) -> Self {
        let cosine = if degrees >= 360.0 { -2.0 } else { libm::cosf(degrees.max(0.0).to_radians() / 2.0) };
        Self { range, cosine, awareness: 0.0 }
    }

    /// Also notices what is this close, whichever way it faces. Walls still hide it.
    pub fn awareness(self, awareness: f32) -> Self {
        Self { awareness, ..self }
    }

    /// Whether an eye sees a point. An eye that faces nowhere (a zero vector) sees all round.
    pub fn sees(&self, eye: Vec3, facing: Vec3, point: Vec3, rays: &impl RayTest) -> bool {
        let distance = eye.distance(point);
        distance.is_finite()
            && distance <= self.range
            && self.covers(facing.normalized(), point - eye, distance)
            && rays.is_visible(eye, point)
    }

    /// Replaces `seen` with the nearest `most` things in sight that `wanted` accepts by their id, nearest first.
    ///
    /// Rays are cast last and from near to far, and no more once `most` things are seen.
    #[expect(clippy::too_many_arguments, reason = "each is needed, and none has a sensible default")]
    pub fn look(
        &self,
        eye: Vec3,
        facing: Vec3,
        index: &SpatialIndex,
        rays: &impl RayTest,
        most: usize,
        mut wanted: impl FnMut(usize) -> bool,
        seen: &mut Vec<Nearby>,
    ) {
        let facing = facing.normalized();
        let in_cone = |near: &Nearby| self.covers(facing, near.position - eye, near.distance) && wanted(near.id);
        index.nearest_by(eye, self.range, most, in_cone, |near| rays.is_visible(eye, near.position), seen);
    }

    #[inline]
    fn covers(&self, facing: Vec3, offset: Vec3, distance: f32) -> bool {
        offset.dot(facing) >= self.cosine * distance || distance <= self.awareness || facing == Vec3::ZERO
    }
}

/// How a sound fades with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Falloff {
    /// It loses this much loudness in each unit of distance.
    Linear(f32),
    /// Its loudness is divided by the square of the distance, from one unit outwards.
    InverseSquare,
}

/// An ear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hearing {
    falloff: Falloff,
    threshold: f32,
    through_walls: f32,
}

impl Hearing {
    /// Hears what arrives louder than `threshold`. Walls make no difference unless told.
    pub fn new(falloff: Falloff, threshold: f32) -> Self {
        Self { falloff, threshold: threshold.max(0.0), through_walls: 1.0 }
    }

    /// The share of a sound's loudness, from 0 to 1, that is left when the ray to its source is blocked.
    pub fn through_walls(self, share: f32) -> Self {
        Self { through_walls: if share > 0.0 { share.min(1.0) } else { 0.0 }, ..self }
    }

    /// How loud a sound is at the ear, if it is heard at all.
    pub fn hears(&self, ear: Vec3, source: Vec3, loudness: f32, rays: &impl RayTest) -> Option<f32> {
        let distance = Some(ear.distance(source)).filter(|distance| distance.is_finite())?;
        let arriving = |loudness: f32| {
            let left = match self.falloff {
                Falloff::Linear(rate) => loudness - rate * distance,
                Falloff::InverseSquare => loudness / (distance * distance).max(1.0),
            };
            (left > self.threshold && left.is_finite()).then_some(left)
        };
        let open = arriving(loudness)?;
        let is_free = self.through_walls == 1.0 || rays.is_visible(ear, source);
        if is_free { Some(open) } else { arriving(loudness * self.through_walls) }
    }

    /// Calls `heard` with the id of each listener in the index that hears a sound, and how loud it is there.
    pub fn listeners(
        &self,
        source: Vec3,
        loudness: f32,
        index: &SpatialIndex,
        rays: &impl RayTest,
        mut heard: impl FnMut(usize, f32),
    ) {
        let range = match self.falloff {
            Falloff::Linear(rate) => (loudness - self.threshold) / rate.max(0.0),
            Falloff::InverseSquare => (loudness / self.threshold).sqrt(),
        };
        index.within(source, range, |near| {
            if let Some(level) = self.hears(near.position, source, loudness, rays) {
                heard(near.id, level);
            }
        });
    }
}
