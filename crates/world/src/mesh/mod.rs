//! Navigation meshes: the ground on which an agent's centre can be, cut into triangles.

mod build;
mod ground;
mod search;
mod sight;

pub use build::{MeshBuilder, MeshError};

use crate::{LinkAction, Navigator, PathError, Route, Vec2};

/// Geometry is done in doubles, so that rounding stays far below what a game's floats can tell apart.
type Point = [f64; 2];

/// Walkable ground for agents of one radius. Make one with [`MeshBuilder`].
#[derive(Clone, Debug)]
pub struct NavMesh {
    /// The triangles' corners, then the ends of links.
    points: Vec<Point>,
    /// For each point, the triangles that it lies in or on.
    triangles_of: Vec<Vec<usize>>,
    triangles: Vec<Triangle>,
    links: Vec<Link>,
    /// For each square of a coarse grid over the outline's box, the triangles whose boxes touch it.
    squares: Vec<Vec<usize>>,
    squares_across: usize,
    low: Point,
    high: Point,
    /// The outline and then the obstacles, as given: they tell a start beside a wall from one inside it.
    polygons: Vec<Vec<Point>>,
    radius: f64,
    /// No unit of distance costs less, by ground or by link.
    least_cost: f64,
}

#[derive(Clone, Debug)]
struct Triangle {
    /// Counter-clockwise.
    corners: [usize; 3],
    /// The triangle beyond the edge from each corner to the next.
    beyond: [Option<usize>; 3],
    cost: f64,
    /// Triangles that can be walked between have the same number.
    island: usize,
    link_ends: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    from: usize,
    to: usize,
    action: LinkAction,
    cost: f64,
}

impl NavMesh {
    /// The cheapest path between two points: the shortest, where all ground costs the same.
    ///
    /// A start that is closer to a wall than the radius first steps onto the mesh. A goal that is not on the mesh, or
    /// cannot be reached, gives [`Route::Unreachable`].
    pub fn find(&self, from: Vec2, to: Vec2) -> Result<Route, PathError> {
        if !from.is_finite() || !to.is_finite() {
            return Err(PathError::NotFinite);
        }
        let start = self.step_on(widen(from))?;
        Ok(search::route(self, from, &start, widen(to)))
    }

    /// Whether an agent's centre can be at this point.
    pub fn contains(&self, point: Vec2) -> bool {
        self.locate(widen(point)).is_some()
    }

    /// The point of the mesh that is nearest to this one, or `None` if this one is not finite.
    pub fn nearest(&self, point: Vec2) -> Option<Vec2> {
        point.is_finite().then(|| narrow(self.nearest_where(widen(point), |_| true).point))
    }

    /// Each triangle with its cost, for drawing.
    pub fn triangles(&self) -> impl Iterator<Item = ([Vec2; 3], f32)> + '_ {
        (0..self.triangles.len()).map(|index| (self.corners(index).map(narrow), self.triangles[index].cost as f32))
    }

    fn corners(&self, triangle: usize) -> [Point; 3] {
        self.triangles[triangle].corners.map(|corner| self.points[corner])
    }

    /// How far off the mesh a point may be and still count as on it: a few roundings of a float of that size.
    fn tolerance(&self) -> f64 {
        self.low.iter().chain(&self.high).fold(0.0, |most: f64, value| most.max(value.abs())) * 2.5e-7
    }

    fn square(&self, point: Point) -> [usize; 2] {
        let share = |axis: usize| (point[axis] - self.low[axis]) / (self.high[axis] - self.low[axis]);
        [0, 1].map(|axis| ((share(axis) * self.squares_across as f64) as usize).min(self.squares_across - 1))
    }

    fn locate(&self, point: Point) -> Option<MeshPoint> {
        let ([x, y], tolerance) = (self.square(point), self.tolerance());
        let near = self.squares[y * self.squares_across + x].iter();
        let near = near.map(|&triangle| (triangle, nearest_in(self.corners(triangle), point)));
        let touching: Vec<_> = near.filter(|&(_, on)| distance(on, point) <= tolerance).collect();
        let &(_, on) = touching.iter().min_by(|a, b| distance(a.1, point).total_cmp(&distance(b.1, point)))?;
        Some(MeshPoint { point: on, triangles_of: touching.into_iter().map(|(triangle, _)| triangle).collect() })
    }

    /// The nearest spot in the triangles that `wanted` accepts, which must be at least one.
    fn nearest_where(&self, point: Point, wanted: impl Fn(&Triangle) -> bool) -> MeshPoint {
        let candidates = (0..self.triangles.len()).filter(|&triangle| wanted(&self.triangles[triangle]));
        let (triangle, on) = candidates
            .map(|triangle| (triangle, nearest_in(self.corners(triangle), point)))
            .min_by(|a, b| distance(a.1, point).total_cmp(&distance(b.1, point)))
            .unwrap_or((0, self.corners(0)[0]));
        self.locate(on).unwrap_or(MeshPoint { point: on, triangles_of: vec![triangle] })
    }

    /// Where an agent at this point joins the mesh.
    fn step_on(&self, point: Point) -> Result<MeshPoint, PathError> {
        if let Some(spot) = self.locate(point) {
            return Ok(spot);
        }
        if !encloses(&self.polygons[0], point) {
            return Err(PathError::StartOffMap);
        }
        if self.polygons[1..].iter().any(|obstacle| encloses(obstacle, point)) {
            return Err(PathError::StartBlocked);
        }
        let spot = self.nearest_where(point, |_| true);
        let crosses = |(a, b): (Point, Point)| {
            turn(a, b, point) * turn(a, b, spot.point) < 0.0
                && turn(point, spot.point, a) * turn(point, spot.point, b) < 0.0
        };
        // In a square corner the mesh is the radius times the root of two away.
        let is_near = distance(spot.point, point) <= 2.0 * self.radius;
        match is_near && !self.polygons.iter().flat_map(|polygon| edges(polygon)).any(crosses) {
            true => Ok(spot),
            false => Err(PathError::StartTooTight),
        }
    }
}

/// A point on the mesh, with the triangles that it lies in or on.
#[derive(Clone, Debug)]
struct MeshPoint {
    point: Point,
    triangles_of: Vec<usize>,
}

impl Navigator for &NavMesh {
    fn route(&mut self, from: Vec2, to: Vec2) -> Result<Route, PathError> {
        self.find(from, to)
    }

    fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let ends = self.locate(widen(from)).zip(self.locate(widen(to)));
        ends.is_some_and(|(from, to)| sight::is_clear(self, &from, &to))
    }
}

fn widen(point: Vec2) -> Point {
    [point.x.into(), point.y.into()]
}

fn narrow([x, y]: Point) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}

fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])).sqrt()
}

fn between(a: Point, b: Point, share: f64) -> Point {
    [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share]
}

/// Twice the triangle's area: positive if `c` is to the left of the line from `a` to `b`.
fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn edges(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> + '_ {
    (0..polygon.len()).map(|index| (polygon[index], polygon[(index + 1) % polygon.len()]))
}

fn encloses(polygon: &[Point], point: Point) -> bool {
    let passes =
        |&(a, b): &(Point, Point)| (a[1] > point[1]) != (b[1] > point[1]) && (turn(a, b, point) > 0.0) == (b[1] > a[1]);
    edges(polygon).filter(passes).count() % 2 == 1
}

fn onto_segment(point: Point, a: Point, b: Point) -> Point {
    let along = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1]);
    if a == b { a } else { between(a, b, (along / (distance(a, b) * distance(a, b))).clamp(0.0, 1.0)) }
}

fn nearest_in(triangle: [Point; 3], point: Point) -> Point {
    if edges(&triangle).all(|(a, b)| turn(a, b, point) > 0.0) {
        return point;
    }
    let on_edges = edges(&triangle).map(|(a, b)| onto_segment(point, a, b));
    on_edges.min_by(|&a, &b| distance(a, point).total_cmp(&distance(b, point))).unwrap_or(point)
}
