//! What a search answers, on a grid or a mesh alike.

use std::fmt;

use crate::Vec2;

/// Anything that a [`Follower`](crate::Follower) can ask for the way. A game may implement it over its own map.
pub trait Navigator {
    /// Searches for the best way between two points.
    fn route(&mut self, from: Vec2, to: Vec2) -> Result<Route, PathError>;

    /// Whether an agent can walk straight from one point to the other.
    fn is_clear(&self, from: Vec2, to: Vec2) -> bool;

    /// Whether the straight line is known to be the best way, so that no search is needed.
    fn is_direct(&self, _from: Vec2, _to: Vec2) -> bool {
        false
    }

    /// A number that changes whenever the map does. Followers then look at their paths again.
    fn revision(&self) -> u64 {
        0
    }
}

/// The answer to a search.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// The path ends at the goal.
    Found(Path),
    /// No path leads to the goal. This one ends at the nearest point that can be reached.
    Unreachable(Path),
}

impl Route {
    /// The path, whether or not it gets there.
    pub fn path(&self) -> &Path {
        let (Self::Found(path) | Self::Unreachable(path)) = self;
        path
    }

    /// Whether the path ends at the goal.
    pub fn is_found(&self) -> bool {
        matches!(self, Self::Found(_))
    }
}

/// Straight legs from a start to an end. It has at least one waypoint.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    waypoints: Vec<Waypoint>,
    cost: f64,
}

impl Path {
    /// A path from `start` through `rest`, for a game's own [`Navigator`].
    pub fn new(start: Vec2, rest: impl IntoIterator<Item = Waypoint>, cost: f64) -> Self {
        Self { waypoints: std::iter::once(Waypoint::walk(start)).chain(rest).collect(), cost }
    }

    /// The start, each turn, and the end.
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    /// Where the path ends.
    pub fn end(&self) -> Vec2 {
        self.waypoints[self.waypoints.len() - 1].position
    }

    /// The distance covered.
    pub fn length(&self) -> f64 {
        self.waypoints.windows(2).map(|leg| exact_distance(leg[0].position, leg[1].position)).sum()
    }

    /// The distance in each area times that area's cost, plus the costs of the links taken.
    pub fn cost(&self) -> f64 {
        self.cost
    }
}

pub(crate) fn exact_distance(a: Vec2, b: Vec2) -> f64 {
    let (x, y) = (f64::from(a.x) - f64::from(b.x), f64::from(a.y) - f64::from(b.y));
    (x * x + y * y).sqrt()
}

/// A point on a path, and how to get to it from the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is.
    pub position: Vec2,
    /// What the agent must do to get here, if not walk.
    pub action: Option<LinkAction>,
}

impl Waypoint {
    /// A waypoint that is walked to.
    pub fn walk(position: Vec2) -> Self {
        Self { position, action: None }
    }

    /// The far end of a link.
    pub fn link(position: Vec2, action: LinkAction) -> Self {
        Self { position, action: Some(action) }
    }
}

/// How a link is crossed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkAction {
    /// Over a gap or down a ledge.
    Jump,
    /// Up a ladder or over a wall.
    Climb,
    /// Something of the game's own, by the game's number.
    Other(u32),
}

/// Why a search could not begin. A goal that cannot be reached is no error: see [`Route::Unreachable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathError {
    /// A position is NaN or infinite.
    NotFinite,
    /// The start lies outside the map.
    StartOffMap,
    /// The start lies in a wall, an obstacle or a forbidden area.
    StartBlocked,
    /// The start is free, but an agent of that radius does not fit there.
    StartTooTight,
    /// The goal's cell lies outside the grid.
    GoalOffMap,
    /// The radius is not from 0 to [`PathOptions::MAX_RADIUS`](crate::PathOptions::MAX_RADIUS).
    BadRadius,
    /// This area does not exist, or its cost is out of range.
    BadCost(u8),
}

impl fmt::Display for PathError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite => write!(out, "a position is NaN or infinite"),
            Self::StartOffMap => write!(out, "the start is off the map"),
            Self::StartBlocked => write!(out, "the start is inside a wall or a forbidden area"),
            Self::StartTooTight => write!(out, "the start is too close to a wall for an agent of that radius"),
            Self::GoalOffMap => write!(out, "the goal is off the map"),
            Self::BadRadius => write!(out, "the radius must be from 0 to {} cells", crate::PathOptions::MAX_RADIUS),
            Self::BadCost(area) => write!(
                out,
                "bad cost for area {area}: areas are numbered 0 to 15, and cost 0.01 to 1000, or infinity to forbid them"
            ),
        }
    }
}

impl std::error::Error for PathError {}
