//! Vectors in the plane and in space, with plain IEEE arithmetic so that every machine agrees.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

/// A point or direction in the plane of movement.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec2 {
    /// The first axis: a grid's column.
    pub x: f32,
    /// The second axis: a grid's row.
    pub y: f32,
}

/// A point or direction in space. Only a [`Grid`](crate::Grid) used as a ray test cares which axis is up: z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3 {
    /// The first axis.
    pub x: f32,
    /// The second axis.
    pub y: f32,
    /// The third axis.
    pub z: f32,
}

macro_rules! vector {
    ($name:ident, $count:literal, $first:ident $(, $axis:ident)*) => {
        impl $name {
            /// The origin.
            pub const ZERO: Self = Self { $first: 0.0 $(, $axis: 0.0)* };

            /// The vector with these components.
            #[inline]
            pub const fn new($first: f32 $(, $axis: f32)*) -> Self {
                Self { $first $(, $axis)* }
            }

            /// The dot product.
            #[inline]
            pub fn dot(self, other: Self) -> f32 {
                self.$first * other.$first $(+ self.$axis * other.$axis)*
            }

            /// The length.
            #[inline]
            pub fn length(self) -> f32 {
                self.dot(self).sqrt()
            }

            /// The distance to another point.
            #[inline]
            pub fn distance(self, other: Self) -> f32 {
                (self - other).length()
            }

            /// Whether no component is NaN or infinite.
            #[inline]
            pub fn is_finite(self) -> bool {
                self.$first.is_finite() $(&& self.$axis.is_finite())*
            }

            /// This direction at length 1. A vector without a direction (zero, or not finite) gives zero.
            #[inline]
            pub fn normalized(self) -> Self {
                let length = self.length();
                if length > 1e-18 && length.is_finite() { self * (1.0 / length) } else { Self::ZERO }
            }

            /// This vector, shortened to `most` if it is longer. Zero if it is not finite or `most` is not positive.
            #[inline]
            pub fn limited(self, most: f32) -> Self {
                let length = self.length();
                match length.is_finite() && most > 0.0 {
                    true if length > most => self * (most / length),
                    true => self,
                    false => Self::ZERO,
                }
            }
        }

        impl Add for $name {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self {
                Self { $first: self.$first + other.$first $(, $axis: self.$axis + other.$axis)* }
            }
        }

        impl AddAssign for $name {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl Sub for $name {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                Self { $first: self.$first - other.$first $(, $axis: self.$axis - other.$axis)* }
            }
        }

        impl Mul<f32> for $name {
            type Output = Self;
            #[inline]
            fn mul(self, factor: f32) -> Self {
                Self { $first: self.$first * factor $(, $axis: self.$axis * factor)* }
            }
        }

        impl Neg for $name {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                self * -1.0
            }
        }

        impl From<[f32; $count]> for $name {
            #[inline]
            fn from([$first $(, $axis)*]: [f32; $count]) -> Self {
                Self { $first $(, $axis)* }
            }
        }

        impl From<$name> for [f32; $count] {
            #[inline]
            fn from(vector: $name) -> Self {
                [vector.$first $(, vector.$axis)*]
            }
        }
    };
}

vector!(Vec2, 2, x, y);
vector!(Vec3, 3, x, y, z);

impl Vec2 {
    /// The direction that is this many radians from the x axis, towards the y axis.
    pub fn from_angle(radians: f32) -> Self {
        Self::new(libm::cosf(radians), libm::sinf(radians)).normalized()
    }

    /// The signed area spanned with `other`: positive when `other` lies on the side of [`Vec2::perpendicular`].
    #[inline]
    pub fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }

    /// A quarter turn, from the x axis towards the y axis.
    #[inline]
    pub fn perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// This point in space, at height `z`.
    #[inline]
    pub fn with_z(self, z: f32) -> Vec3 {
        Vec3::new(self.x, self.y, z)
    }

    /// The point of the segment from `a` to `b` that is nearest to this one.
    pub(crate) fn onto_segment(self, a: Self, b: Self) -> Self {
        let along = b - a;
        let span = along.dot(along);
        if span > 0.0 { a + along * ((self - a).dot(along) / span).clamp(0.0, 1.0) } else { a }
    }
}

impl Vec3 {
    /// This point without its z.
    #[inline]
    pub fn flat(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
}
