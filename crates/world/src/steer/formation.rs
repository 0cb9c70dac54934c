//! Formations: a slot for each member, which close up when one is lost.

use crate::Vec2;

/// How the slots lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Abreast, on alternate sides of the first member.
    Line,
    /// One behind the other.
    Column,
    /// A V with the first member at its tip.
    Wedge,
    /// Evenly round the anchor, the first member in front.
    Circle,
}

/// Members in order of their slots. The first leads.
#[derive(Clone, Debug, PartialEq)]
pub struct Formation<Id> {
    shape: Shape,
    spacing: f32,
    members: Vec<Id>,
}

impl<Id: PartialEq> Formation<Id> {
    /// An empty formation whose neighbouring slots are `spacing` apart. A spacing that is not finite counts as zero.
    pub fn new(shape: Shape, spacing: f32) -> Self {
        Self { shape, spacing: if spacing.is_finite() { spacing } else { 0.0 }, members: Vec::new() }
    }

    /// Changes the shape. Members keep their order.
    pub fn set_shape(&mut self, shape: Shape) {
        self.shape = shape;
    }

    /// Gives a new member the last slot.
    pub fn join(&mut self, member: Id) {
        if !self.members.contains(&member) {
            self.members.push(member);
        }
    }

    /// Takes a member out and closes the gap. In a line or a wedge its own wing moves up, so that nobody crosses
    /// over but the last of the other wing, when that has become too long.
    pub fn leave(&mut self, member: &Id) {
        let Some(mut gap) = self.members.iter().position(|other| other == member) else { return };
        if matches!(self.shape, Shape::Line | Shape::Wedge) {
            while gap + 2 < self.members.len() {
                self.members.swap(gap, gap + 2);
                gap += 2;
            }
        }
        self.members.remove(gap);
    }

    /// The members, by slot.
    pub fn members(&self) -> &[Id] {
        &self.members
    }

    /// Where a member should stand when the formation is at `anchor` and faces `heading` (without one: along x).
    /// `None` for a stranger, or an anchor that is not finite.
    pub fn slot(&self, member: &Id, anchor: Vec2, heading: Vec2) -> Option<Vec2> {
        self.place(self.members.iter().position(|other| other == member)?, anchor, heading)
    }

    /// Where slot `number` is, counted from 0; see [`Formation::slot`].
    pub fn place(&self, number: usize, anchor: Vec2, heading: Vec2) -> Option<Vec2> {
        let count = self.members.len();
        let rank = number.div_ceil(2) as f32;
        let wing = if number % 2 == 1 { rank } else { -rank };
        let local = match self.shape {
            Shape::Line => Vec2::new(0.0, wing),
            Shape::Column => Vec2::new(-(number as f32), 0.0),
            Shape::Wedge => Vec2::new(-rank, wing) * std::f32::consts::FRAC_1_SQRT_2,
            Shape::Circle if count < 2 => Vec2::ZERO,
            Shape::Circle => {
                let half = std::f32::consts::PI / count as f32;
                Vec2::from_angle(2.0 * half * number as f32) * (0.5 / libm::sinf(half))
            }
        };
        let forward = Some(heading.normalized()).filter(|&unit| unit != Vec2::ZERO).unwrap_or(Vec2::new(1.0, 0.0));
        let place = anchor + (forward * local.x + forward.perpendicular() * local.y) * self.spacing;
        (number < count && place.is_finite()).then_some(place)
    }
}
