//! Something to see and somewhere to go: paths, steering, formations and senses for game agents.
//!
//! The crate stands alone; it knows nothing of behaviors. It reads no clock and no source of randomness, and the same
//! calls give the same bits on every machine. Movement is in a plane ([`Vec2`]); senses are in space ([`Vec3`]).
//!
//! | Need | Start at |
//! |---|---|
//! | paths on tiles | [`Grid`], [`Pathfinder`], [`FlowField`] |
//! | paths among polygons | `NavMesh` (feature `mesh`, on by default) |
//! | walking a path | [`Follower`], [`SearchBudget`] |
//! | velocities | [`Mover`], [`Blend`], [`Avoidance`], [`Formation`] |
//! | noticing things | [`SpatialIndex`], [`Vision`], [`Hearing`], [`Memory`] |

mod follow;
mod grid;
#[cfg(feature = "mesh")]
mod mesh;
mod route;
mod sense;
mod steer;
mod vector;

pub use follow::{Follower, Progress, SearchBudget};
pub use grid::{Cell, FlowField, Grid, GridError, GridNavigator, Neighbours, PathOptions, Pathfinder};
#[cfg(feature = "mesh")]
pub use mesh::{MeshBuilder, MeshError, NavMesh};
pub use route::{LinkAction, Navigator, Path, PathError, Route, Waypoint};
pub use sense::{Falloff, Hearing, Memory, Nearby, OpenSpace, RayTest, Recollection, SpatialIndex, Vision};
pub use steer::{Avoidance, Blend, Body, Formation, Mover, Shape, Wander};
pub use vector::{Vec2, Vec3};
