//! Straight lines on a grid: sight, room for a body, cost, and the smoothing that rests on them.

use super::options::Terrain;
use super::{Cell, Grid};
use crate::route::exact_distance;
use crate::{Path, RayTest, Vec2, Vec3, Waypoint};

/// Forgiven in a comparison of distances, in cells, so that a body which just touches a wall still fits.
const SLACK: f32 = 1e-3;

impl Grid {
    /// Whether a disc can slide from one point to the other without overlapping a wall. With no radius this is line
    /// of sight, which a wall's very corner blocks. False for a point that is off the map or not finite.
    pub fn is_clear(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        self.trace(from, to, |cell, _| self.has_room(cell, from, to, radius))
    }

    /// The nearest place to `point` where a disc is clear of the walls around it: for sliding along them. A point
    /// that is itself in a wall, off the map or not finite gives `None`.
    pub fn push_out(&self, mut point: Vec2, radius: f32) -> Option<Vec2> {
        let cell = Cell::at(point);
        self.area(cell)?;
        if !self.is_roomy(cell, radius) {
            // Faces before corners, or the joint between two cells of a flat wall would act as a bump.
            for faces in [true, false] {
                for wall in self.walls_near(cell, radius).filter(|wall| (wall.x == cell.x || wall.y == cell.y) == faces)
                {
                    let touch = nearest_in(wall, point);
                    let away = if touch == point { cell.center() - wall.center() } else { point - touch };
                    if point.distance(touch) < radius {
                        point = touch + away.normalized() * radius;
                    }
                }
            }
        }
        self.area(Cell::at(point)).map(|_| point)
    }

    /// Asks `accept` about each cell on the line, with the share of the line that is in it, until it refuses one.
    #[inline]
    fn trace(&self, from: Vec2, to: Vec2, mut accept: impl FnMut(Cell, f64) -> bool) -> bool {
        let (mut cell, last) = (Cell::at(from), Cell::at(to));
        if !self.contains(cell) || !self.contains(last) {
            return false;
        }
        let (step_x, step_y) = ((last.x - cell.x).signum(), (last.y - cell.y).signum());
        let (per_x, per_y) = (1.0 / (f64::from(to.x) - f64::from(from.x)), 1.0 / (f64::from(to.y) - f64::from(from.y)));
        let leaves = |at: i32, last: i32, step: i32, start: f32, per: f64| match at == last {
            true => f64::INFINITY,
            false => (f64::from(at) + 0.5 * f64::from(step) - f64::from(start)) * per,
        };
        let mut entered = 0.0;
        while cell != last {
            let by_x = leaves(cell.x, last.x, step_x, from.x, per_x);
            let by_y = leaves(cell.y, last.y, step_y, from.y, per_y);
            let (beside, below) = (Cell::new(cell.x + step_x, cell.y), Cell::new(cell.x, cell.y + step_y));
            let corner = (by_x - by_y).abs() < 1e-12;
            if !accept(cell, by_x.min(by_y) - entered) || corner && !(accept(beside, 0.0) && accept(below, 0.0)) {
                return false;
            }
            entered = by_x.min(by_y);
            cell = match (corner, by_x < by_y) {
                (true, _) => Cell::new(beside.x, below.y),
                (false, true) => beside,
                (false, false) => below,
            };
        }
        accept(cell, 1.0 - entered)
    }

    /// Whether a disc fits anywhere in the cell.
    #[inline]
    fn is_roomy(&self, cell: Cell, radius: f32) -> bool {
        f32::from(self.clearance[self.index(cell)]) >= 4.0 * (radius + 0.71) * (radius + 0.71)
    }

    /// Whether the cell is free, and no wall near it comes within `radius` of the line.
    #[inline]
    fn has_room(&self, cell: Cell, from: Vec2, to: Vec2, radius: f32) -> bool {
        let is_far = |wall: Cell| {
            let corners =
                [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)].map(|(x, y)| wall.center() + Vec2::new(x, y));
            corners.iter().all(|&corner| corner.distance(corner.onto_segment(from, to)) >= radius - SLACK)
                && [from, to].iter().all(|&end| end.distance(nearest_in(wall, end)) >= radius - SLACK)
        };
        self.clearance[self.index(cell)] > 0
            && (radius <= 0.0 || self.is_roomy(cell, radius) || self.walls_near(cell, radius).all(is_far))
    }

    fn walls_near(&self, cell: Cell, radius: f32) -> impl Iterator<Item = Cell> {
        let reach = radius.ceil().clamp(0.0, Self::MAX_SIDE as f32) as i32;
        let columns = (cell.x - reach).max(-1)..=(cell.x + reach).min(self.width);
        ((cell.y - reach).max(-1)..=(cell.y + reach).min(self.height))
            .flat_map(move |y| columns.clone().map(move |x| Cell::new(x, y)))
            .filter(|&cell| self.clearance[self.index(cell)] == 0)
    }
}

fn nearest_in(cell: Cell, point: Vec2) -> Vec2 {
    let center = cell.center();
    Vec2::new(point.x.clamp(center.x - 0.5, center.x + 0.5), point.y.clamp(center.y - 0.5, center.y + 0.5))
}

/// Walls are endlessly high: z is ignored.
impl RayTest for Grid {
    #[inline]
    fn is_visible(&self, from: Vec3, to: Vec3) -> bool {
        self.is_clear(from.flat(), to.flat(), 0.0)
    }
}

impl Terrain<'_> {
    /// What walking the line costs, if a body of this radius can.
    pub fn line_cost(&self, from: Vec2, to: Vec2, radius: f32) -> Option<f64> {
        let mut mean = 0.0;
        let clear = self.grid.trace(from, to, |cell, share| {
            let cost = self.costs[usize::from(self.grid.areas[self.grid.index(cell)])];
            mean += f64::from(cost) * share;
            cost.is_finite() && self.grid.has_room(cell, from, to, radius)
        });
        clear.then(|| mean * exact_distance(from, to))
    }

    /// The path through `points`, of which there is at least one.
    pub fn path(&self, points: &[Vec2]) -> Path {
        let cost = points.windows(2).map(|leg| self.leg_cost(leg[0], leg[1])).sum();
        Path::new(points[0], points[1..].iter().copied().map(Waypoint::walk), cost)
    }

    /// The path through `points` without the turns that are not needed.
    pub fn smoothed(&self, mut points: Vec<Vec2>) -> Path {
        let mut kept = 1;
        for index in 1..points.len() {
            let next = points[index];
            while let [.., before, turn] = points[..kept] {
                let by_turn = || self.leg_cost(before, turn) + self.leg_cost(turn, next) + 1e-9;
                if !self.line_cost(before, next, self.radius).is_some_and(|cost| self.uniform || cost <= by_turn()) {
                    break;
                }
                kept -= 1;
            }
            points[kept] = next;
            kept += 1;
        }
        self.path(&points[..kept])
    }

    /// The cost of a leg that is taken in any case, such as the one that leads out of a forbidden area.
    fn leg_cost(&self, from: Vec2, to: Vec2) -> f64 {
        self.line_cost(from, to, 0.0).unwrap_or_else(|| exact_distance(from, to))
    }
}
