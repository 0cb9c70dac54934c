//! Paths between any two points of a grid, for followers.

use super::options::Terrain;
use super::{Cell, Grid, PathOptions, Pathfinder};
use crate::{Navigator, PathError, Route, Vec2};

/// A grid, a pathfinder and an agent's options, borrowed together as a [`Navigator`].
///
/// Unlike [`Pathfinder::find`] it goes from point to point, forgives a start that is pressed against a wall, and takes
/// a goal off the map as one that cannot be reached.
pub struct GridNavigator<'a> {
    terrain: Terrain<'a>,
    pathfinder: &'a mut Pathfinder,
    smooth: bool,
}

impl<'a> GridNavigator<'a> {
    /// Fails if the options' radius or a cost is out of range.
    pub fn new(grid: &'a Grid, pathfinder: &'a mut Pathfinder, options: &PathOptions) -> Result<Self, PathError> {
        Ok(Self { terrain: Terrain::new(grid, options)?, pathfinder, smooth: options.smooth })
    }

    /// The cell in which a search from this point begins.
    fn start(&self, from: Vec2) -> Result<Cell, PathError> {
        let (terrain, cell) = (&self.terrain, Cell::at(from));
        match terrain.check_start(cell) {
            Err(PathError::StartTooTight) => (-1..=1)
                .flat_map(|y| (-1..=1).map(move |x| Cell::new(cell.x + x, cell.y + y)))
                .filter(|&near| terrain.admits(near) && terrain.grid.is_clear(from, near.center(), 0.0))
                .min_by(|a, b| from.distance(a.center()).total_cmp(&from.distance(b.center())))
                .ok_or(PathError::StartTooTight),
            result => result.map(|()| cell),
        }
    }
}

impl Navigator for GridNavigator<'_> {
    fn route(&mut self, from: Vec2, to: Vec2) -> Result<Route, PathError> {
        if !from.is_finite() || !to.is_finite() {
            return Err(PathError::NotFinite);
        }
        let (grid, goal) = (self.terrain.grid, Cell::at(to));
        let on_map = Cell::new(goal.x.clamp(0, grid.width - 1), goal.y.clamp(0, grid.height - 1));
        let start = self.start(from)?;
        let (mut points, _) = self.pathfinder.turns(&self.terrain, start, on_map);
        let found = points.last().is_some_and(|&end| Cell::at(end) == goal);
        points.insert(0, from);
        if found {
            points.push(grid.push_out(to, self.terrain.radius).unwrap_or(goal.center()));
        }
        points.dedup();
        let path = if self.smooth { self.terrain.smoothed(points) } else { self.terrain.path(&points) };
        Ok(if found { Route::Found(path) } else { Route::Unreachable(path) })
    }

    fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        match self.terrain.uniform {
            true => self.terrain.grid.is_clear(from, to, self.terrain.radius),
            false => self.terrain.line_cost(from, to, self.terrain.radius).is_some(),
        }
    }

    fn is_direct(&self, from: Vec2, to: Vec2) -> bool {
        let terrain = &self.terrain;
        let least = || f64::from(terrain.costs.into_iter().fold(f32::INFINITY, f32::min) * from.distance(to) + 1e-3);
        match terrain.uniform {
            _ if !self.smooth => false,
            true => self.is_clear(from, to),
            false => terrain.line_cost(from, to, terrain.radius).is_some_and(|cost| cost <= least()),
        }
    }

    fn revision(&self) -> u64 {
        self.terrain.grid.revision
    }
}
