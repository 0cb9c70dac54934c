//! What a point of the mesh can reach in a straight line, found by narrowing a window from triangle to triangle.

use super::{MeshPoint, NavMesh, Point, distance, onto_segment, turn};

/// The part of a triangle's edge that the eye looks through, between the rays to `right` and `left`.
struct Window {
    triangle: usize,
    edge: usize,
    right: Point,
    left: Point,
}

/// Calls `visit` with each point that the eye reaches over ground of one cost, and with that cost. `None` stands for
/// the goal. A point that is exactly behind a corner may be left out: the corner sees it.
pub(super) fn for_each_visible(
    mesh: &NavMesh,
    (eye, triangles_of): (Point, &[usize]),
    goal: &MeshPoint,
    mut visit: impl FnMut(Option<usize>, f64),
) {
    let mut windows = Vec::new();
    for &home in triangles_of {
        let triangle = &mesh.triangles[home];
        triangle.corners.iter().chain(&triangle.link_ends).for_each(|&point| visit(Some(point), triangle.cost));
        if goal.triangles_of.contains(&home) {
            visit(None, triangle.cost);
        }
        let corners = mesh.corners(home);
        let whole = |edge: usize| Window { triangle: home, edge, right: corners[edge], left: corners[(edge + 1) % 3] };
        windows.extend((0..3).map(whole));
    }
    while let Some(Window { triangle: from, edge, right, left }) = windows.pop() {
        let cost = mesh.triangles[from].cost;
        let Some(index) = mesh.triangles[from].beyond[edge] else { continue };
        let triangle = &mesh.triangles[index];
        if triangle.cost != cost || turn(eye, right, left) <= 0.0 || triangles_of.contains(&index) {
            continue;
        }
        let shows = |point: Point| turn(eye, right, point) >= 0.0 && turn(eye, left, point) <= 0.0;
        let entry = triangle.beyond.iter().position(|&other| other == Some(from)).unwrap_or(0);
        let far = triangle.corners[(entry + 2) % 3];
        for &point in std::iter::once(&far).chain(&triangle.link_ends).filter(|&&point| shows(mesh.points[point])) {
            visit(Some(point), cost);
        }
        if goal.triangles_of.contains(&index) && shows(goal.point) {
            visit(None, cost);
        }
        let far = mesh.points[far];
        let (past_right, before_left) = (turn(eye, right, far) > 0.0, turn(eye, left, far) < 0.0);
        if past_right {
            let left = if before_left { far } else { left };
            windows.push(Window { triangle: index, edge: (entry + 1) % 3, right, left });
        }
        if before_left {
            let right = if past_right { far } else { right };
            windows.push(Window { triangle: index, edge: (entry + 2) % 3, right, left });
        }
    }
}

/// Whether the line between two spots stays on the mesh, whatever it costs.
pub(super) fn is_clear(mesh: &NavMesh, from: &MeshPoint, to: &MeshPoint) -> bool {
    let (start, end, tolerance) = (from.point, to.point, mesh.tolerance());
    let is_near = |point: Point, a: Point, b: Point| distance(point, onto_segment(point, a, b)) <= tolerance;
    let meets = |a: Point, b: Point| {
        turn(start, end, a) * turn(start, end, b) < 0.0 && turn(a, b, start) * turn(a, b, end) <= 0.0
            || is_near(a, start, end)
            || is_near(b, start, end)
    };
    let mut seen: std::collections::BTreeSet<usize> = from.triangles_of.iter().copied().collect();
    let mut pending = from.triangles_of.clone();
    while let Some(index) = pending.pop() {
        if to.triangles_of.contains(&index) {
            return true;
        }
        let corners = mesh.corners(index);
        let crossed = (0..3).filter(|&edge| meets(corners[edge], corners[(edge + 1) % 3]));
        pending.extend(crossed.filter_map(|edge| mesh.triangles[index].beyond[edge]).filter(|&next| seen.insert(next)));
    }
    false
}
