//! Checks an outline, obstacles, areas and links, and builds the mesh from them.

use std::fmt;

use super::{Link, NavMesh, Point, distance, edges, ground, turn, widen};
use crate::{LinkAction, Vec2};

/// The most corners of all polygons together.
const MAX_CORNERS: usize = 20_000;
/// Beyond this a float cannot tell points a tenth of a unit apart.
const MAX_COORDINATE: f64 = 1e6;

/// Collects what a [`NavMesh`] is made of. Polygons may wind either way, be concave, and overlap each other.
#[derive(Clone, Debug)]
pub struct MeshBuilder {
    /// The outline, then the obstacles.
    polygons: Vec<Vec<Point>>,
    areas: Vec<(Vec<Point>, f64)>,
    links: Vec<(Point, Point, LinkAction, f64)>,
}

impl MeshBuilder {
    /// Begins with the polygon that bounds the ground.
    pub fn new(outline: &[Vec2]) -> Self {
        Self { polygons: vec![polygon(outline)], areas: Vec::new(), links: Vec::new() }
    }

    /// Adds a polygon that cannot be entered.
    pub fn obstacle(mut self, corners: &[Vec2]) -> Self {
        self.polygons.push(polygon(corners));
        self
    }

    /// Adds a polygon in which a unit of distance costs `cost` (0.01 to 1000) instead of 1. A later one covers an earlier.
    pub fn area(mut self, corners: &[Vec2], cost: f32) -> Self {
        self.areas.push((polygon(corners), cost.into()));
        self
    }

    /// Adds a way from one point to another, in that direction only, at a cost for the whole crossing.
    pub fn link(mut self, from: Vec2, to: Vec2, action: LinkAction, cost: f32) -> Self {
        self.links.push((widen(from), widen(to), action, cost.into()));
        self
    }

    /// Builds the mesh for agents of this radius. Paths keep that far from every edge, or up to 2% farther.
    pub fn build(&self, radius: f32) -> Result<NavMesh, MeshError> {
        let radius = f64::from(radius);
        self.check(radius)?;
        let (points, triangles) = ground::triangulate(&self.polygons, &self.areas, radius).map_err(MeshError)?;
        let mut triangles_of = vec![Vec::new(); points.len()];
        for (index, triangle) in triangles.iter().enumerate() {
            triangle.corners.iter().for_each(|&corner| triangles_of[corner].push(index));
        }
        let (low, high) = ground::bounds(&self.polygons[0]);
        let mut mesh = NavMesh {
            least_cost: triangles.iter().fold(f64::INFINITY, |least, triangle| least.min(triangle.cost)),
            squares_across: triangles.len().isqrt().clamp(1, 64),
            squares: Vec::new(),
            links: Vec::new(),
            polygons: self.polygons.clone(),
            points,
            triangles_of,
            triangles,
            low,
            high,
            radius,
        };
        mesh.fill_squares();
        for (number, &(from, to, action, cost)) in self.links.iter().enumerate() {
            let mut end = |point: Point, name: &str| {
                mesh.add_link_end(point)
                    .ok_or_else(|| MeshError(format!("the {name} of link {number} is not on walkable ground")))
            };
            let (from, to) = (end(from, "start")?, end(to, "end")?);
            mesh.least_cost = mesh.least_cost.min(cost / distance(mesh.points[from], mesh.points[to]));
            mesh.links.push(Link { from, to, action, cost });
        }
        Ok(mesh)
    }

    fn check(&self, radius: f64) -> Result<(), MeshError> {
        let fail = |message: String| Err(MeshError(message));
        if !(0.0..=MAX_COORDINATE).contains(&radius) {
            return fail(format!("the radius must be from 0 to {MAX_COORDINATE}, not {radius}"));
        }
        let all = || self.polygons.iter().chain(self.areas.iter().map(|(corners, _)| corners));
        if all().map(Vec::len).sum::<usize>() > MAX_CORNERS {
            return fail(format!("the polygons have more than {MAX_CORNERS} corners"));
        }
        for (number, corners) in all().enumerate() {
            match (flaw(corners), number.checked_sub(self.polygons.len())) {
                (None, _) => {}
                (Some(flaw), Some(area)) => return fail(format!("area {area} {flaw}")),
                (Some(flaw), None) if number == 0 => return fail(format!("the outline {flaw}")),
                (Some(flaw), None) => return fail(format!("obstacle {} {flaw}", number - 1)),
            }
        }
        if let Some(area) = self.areas.iter().position(|&(_, cost)| !(0.01..=1000.0).contains(&(cost as f32))) {
            return fail(format!("area {area} must cost from 0.01 to 1000"));
        }
        let is_sound = |&(from, to, _, cost): &(Point, Point, _, f64)| {
            is_in_range(from) && is_in_range(to) && cost.is_finite() && cost >= 0.0
        };
        match self.links.iter().position(|link| !is_sound(link)) {
            Some(link) => fail(format!("link {link} needs finite ends and a finite cost that is not negative")),
            None => Ok(()),
        }
    }
}

impl NavMesh {
    fn fill_squares(&mut self) {
        self.squares = vec![Vec::new(); self.squares_across * self.squares_across];
        let margin = self.tolerance();
        for triangle in 0..self.triangles.len() {
            let (low, high) = ground::bounds(&self.corners(triangle));
            let (low, high) = (self.square(low.map(|at| at - margin)), self.square(high.map(|at| at + margin)));
            for y in low[1]..=high[1] {
                (low[0]..=high[0]).for_each(|x| self.squares[y * self.squares_across + x].push(triangle));
            }
        }
    }

    fn add_link_end(&mut self, point: Point) -> Option<usize> {
        let (spot, index) = (self.step_on(point).ok()?, self.points.len());
        spot.triangles_of.iter().for_each(|&home| self.triangles[home].link_ends.push(index));
        self.points.push(spot.point);
        self.triangles_of.push(spot.triangles_of);
        Some(index)
    }
}

/// The corners without repeats, counter-clockwise.
fn polygon(corners: &[Vec2]) -> Vec<Point> {
    let mut points: Vec<Point> = corners.iter().copied().map(widen).collect();
    points.dedup();
    if points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    if twice_area(&points) < 0.0 {
        points.reverse();
    }
    points
}

fn twice_area(polygon: &[Point]) -> f64 {
    edges(polygon).map(|(a, b)| turn(polygon[0], a, b)).sum()
}

fn is_in_range(point: Point) -> bool {
    point.iter().all(|value| value.abs() <= MAX_COORDINATE)
}

fn flaw(polygon: &[Point]) -> Option<&'static str> {
    if !polygon.iter().copied().all(is_in_range) {
        return Some("has a corner that is NaN or more than a million units out");
    }
    if polygon.len() < 3 {
        return Some("has fewer than three corners");
    }
    // By their left ends, so that each edge is tried only against those that begin before it ends.
    let mut sides: Vec<_> = edges(polygon).map(|(a, b)| if a[0] <= b[0] { (a, b) } else { (b, a) }).collect();
    sides.sort_by(|first, second| first.0[0].total_cmp(&second.0[0]));
    for (index, &(a, b)) in sides.iter().enumerate() {
        let mut later = sides[index + 1..].iter().take_while(|(c, _)| c[0] <= b[0]);
        if later.any(|&(c, d)| turn(a, b, c) * turn(a, b, d) < 0.0 && turn(c, d, a) * turn(c, d, b) < 0.0) {
            return Some("crosses itself");
        }
    }
    let (low, high) = ground::bounds(polygon);
    (twice_area(polygon) <= 1e-9 * distance(low, high) * distance(low, high)).then_some("has no area")
}

/// Why a mesh could not be built. Obstacles, areas and links are numbered from 0, in the order in which they were added.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MeshError(String);

impl fmt::Display for MeshError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for MeshError {}
