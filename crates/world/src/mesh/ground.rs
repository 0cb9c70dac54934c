//! Takes the walls, thickened by the agent's radius, out of the outline, and triangulates what is left.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::{Point, Triangle, between, distance, edges, encloses};

type Delaunay = ConstrainedDelaunayTriangulation<Point2<f64>>;

/// The agent is taken to be a polygon of this many sides round its disc, which is 2% wider at the corners.
const SIDES: usize = 16;
/// An area's border gets about this many points at which a search may cross it, besides its corners.
const CROSSINGS: f64 = 64.0;

/// `polygons` holds the outline and then the obstacles, all counter-clockwise.
pub(super) fn triangulate(
    polygons: &[Vec<Point>],
    areas: &[(Vec<Point>, f64)],
    radius: f64,
) -> Result<(Vec<Point>, Vec<Triangle>), String> {
    let mut blocked = polygons[1..].to_vec();
    if radius > 0.0 {
        blocked.extend(polygons.iter().flat_map(|polygon| edges(polygon)).map(|(a, b)| thicken(a, b, radius)));
    }
    let shapes = polygons[..1].to_vec().overlay(&blocked, OverlayRule::Difference, FillRule::NonZero);
    let contours: Vec<Vec<Point>> = shapes.into_iter().flatten().collect();

    let mut delaunay = Delaunay::new();
    for contour in &contours {
        constrain(&mut delaunay, contour)?;
    }
    for (corners, _) in areas {
        let spacing = edges(corners).map(|(a, b)| distance(a, b)).sum::<f64>() / CROSSINGS;
        let divide = |(a, b): (Point, Point)| {
            let pieces = (distance(a, b) / spacing).ceil();
            (0..pieces as usize).map(move |piece| between(a, b, piece as f64 / pieces))
        };
        constrain(&mut delaunay, &edges(corners).flat_map(divide).collect::<Vec<_>>())?;
    }

    let cost_at = |point: Point| {
        let is_ground = contours.iter().filter(|contour| encloses(contour, point)).count() % 2 == 1;
        is_ground.then(|| areas.iter().rfind(|(corners, _)| encloses(corners, point)).map_or(1.0, |area| area.1))
    };
    let triangles = walkable_triangles(&delaunay, &face_costs(&delaunay, cost_at));
    if triangles.is_empty() {
        return Err(format!("no ground is left for an agent of radius {radius}"));
    }
    Ok((delaunay.vertices().map(|vertex| vertex.position().into()).collect(), triangles))
}

pub(super) fn bounds(points: &[Point]) -> (Point, Point) {
    let fold =
        |start: f64, pick: fn(f64, f64) -> f64| [0, 1].map(|axis| points.iter().map(|at| at[axis]).fold(start, pick));
    (fold(f64::INFINITY, f64::min), fold(f64::NEG_INFINITY, f64::max))
}

/// All that the agent's polygon covers on its way from `a` to `b`, counter-clockwise.
fn thicken(a: Point, b: Point, radius: f64) -> Vec<Point> {
    let half = std::f64::consts::PI / SIDES as f64;
    let reach = radius / libm::cos(half);
    let mut outline = Vec::new();
    for side in 0..SIDES {
        let angle = 2.0 * half * side as f64;
        let faces_b = libm::cos(angle) * (b[0] - a[0]) + libm::sin(angle) * (b[1] - a[1]) > 0.0;
        let end = if faces_b { b } else { a };
        for corner in [2 * side + 2 * SIDES - 1, 2 * side + 1] {
            let angle = half * (corner % (2 * SIDES)) as f64;
            outline.push([end[0] + reach * libm::cos(angle), end[1] + reach * libm::sin(angle)]);
        }
    }
    outline.dedup();
    outline
}

/// Makes a closed line part of the triangulation, splitting the lines that it crosses.
fn constrain(delaunay: &mut Delaunay, line: &[Point]) -> Result<(), String> {
    let mut insert = |point: &Point| delaunay.insert(spade::mitigate_underflow((*point).into()));
    let handles: Result<Vec<_>, _> = line.iter().map(&mut insert).collect();
    let handles = handles.map_err(|error| format!("a corner cannot be triangulated: {error}"))?;
    for (index, &from) in handles.iter().enumerate() {
        let to = handles[(index + 1) % handles.len()];
        if from != to {
            delaunay.add_constraint_and_split(from, to, |point| point);
        }
    }
    Ok(())
}

/// Each face's cost, or `None` off the ground. Faces between the same lines are alike, so one of them is looked up.
fn face_costs(delaunay: &Delaunay, cost_at: impl Fn(Point) -> Option<f64>) -> Vec<Option<f64>> {
    let (mut costs, mut seen) = (vec![None; delaunay.num_all_faces()], vec![false; delaunay.num_all_faces()]);
    for first in delaunay.inner_faces() {
        if std::mem::replace(&mut seen[first.index()], true) {
            continue;
        }
        let (mut region, mut next) = (vec![first], 0);
        while let Some(&face) = region.get(next) {
            let open = face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
            let beyond = open.filter_map(|edge| edge.rev().face().as_inner());
            region.extend(beyond.filter(|other| !std::mem::replace(&mut seen[other.index()], true)));
            next += 1;
        }
        // The largest face, because the centre of a sliver may be rounded to the wrong side of a line.
        let largest = region.iter().max_by(|a, b| a.area().total_cmp(&b.area())).unwrap_or(&first);
        let cost = cost_at(largest.center().into());
        region.iter().for_each(|face| costs[face.index()] = cost);
    }
    costs
}

fn walkable_triangles(delaunay: &Delaunay, costs: &[Option<f64>]) -> Vec<Triangle> {
    let faces: Vec<_> = delaunay.inner_faces().filter_map(|face| Some((face, costs[face.index()]?))).collect();
    let mut numbers = vec![None; costs.len()];
    for (number, (face, _)) in faces.iter().enumerate() {
        numbers[face.index()] = Some(number);
    }
    let mut triangles: Vec<_> = (faces.iter())
        .map(|&(face, cost)| Triangle {
            corners: face.adjacent_edges().map(|edge| edge.from().index()),
            beyond: face.adjacent_edges().map(|edge| numbers[edge.rev().face().index()]),
            cost,
            island: usize::MAX,
            link_ends: Vec::new(),
        })
        .collect();
    for first in 0..triangles.len() {
        let mut pending = vec![first];
        while let Some(index) = pending.pop() {
            if triangles[index].island == usize::MAX {
                triangles[index].island = first;
                pending.extend(triangles[index].beyond.into_iter().flatten());
            }
        }
    }
    triangles
}
