//! A* over the mesh's corners, each joined to those that it sees.
//!
//! A shortest path bends only at corners, so on even ground this is exact. Across an area's border it bends at one of
//! the points that the border was given, and is then slid along the border to where it is cheapest.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::{MeshPoint, NavMesh, Point, between, distance, narrow, onto_segment, sight};
use crate::{LinkAction, Path, Route, Vec2, Waypoint};

/// A point of a path, with the leg that leads to it.
#[derive(Clone, Copy)]
struct PathPoint {
    point: Point,
    /// Its number among the mesh's points, if it is one.
    number: Option<usize>,
    leg: Leg,
}

#[derive(Clone, Copy, PartialEq)]
enum Leg {
    /// At this cost for a unit of distance.
    Walk(f64),
    /// At this cost for the whole.
    Link(LinkAction, f64),
}

impl Leg {
    fn cost(self, from: Point, to: Point) -> f64 {
        match self {
            Self::Walk(rate) => rate * distance(from, to),
            Self::Link(_, cost) => cost,
        }
    }
}

pub(super) fn route(mesh: &NavMesh, from: Vec2, start: &MeshPoint, to: Point) -> Route {
    let islands = reachable_islands(mesh, start);
    let is_reachable =
        |spot: &MeshPoint| spot.triangles_of.iter().any(|&home| islands.contains(&mesh.triangles[home].island));
    let goal = mesh.locate(to).filter(is_reachable);
    let on_mesh = goal.is_some();
    let goal = goal.unwrap_or_else(|| mesh.nearest_where(to, |triangle| islands.contains(&triangle.island)));
    let Some(mut stops) = search(mesh, start, &goal) else { return Route::Unreachable(Path::new(from, [], 0.0)) };
    straighten(mesh, &mut stops);
    slide_crossings(mesh, &mut stops);

    let mut cost: f64 = stops.windows(2).map(|pair| pair[1].leg.cost(pair[0].point, pair[1].point)).sum();
    let step_on = distance(super::widen(from), start.point);
    let steps_on = step_on > mesh.tolerance();
    if steps_on {
        cost += step_on * mesh.triangles[start.triangles_of[0]].cost;
    }
    let waypoints = stops[usize::from(!steps_on)..].iter().map(|stop| match stop.leg {
        Leg::Walk(_) => Waypoint::walk(narrow(stop.point)),
        Leg::Link(action, _) => Waypoint::link(narrow(stop.point), action),
    });
    let path = Path::new(from, waypoints, cost);
    if on_mesh { Route::Found(path) } else { Route::Unreachable(path) }
}

fn reachable_islands(mesh: &NavMesh, start: &MeshPoint) -> BTreeSet<usize> {
    let island = |&home: &usize| mesh.triangles[home].island;
    let mut islands: BTreeSet<usize> = start.triangles_of.iter().map(island).collect();
    loop {
        let known = islands.len();
        for link in &mesh.links {
            if mesh.triangles_of[link.from].iter().any(|home| islands.contains(&island(home))) {
                islands.extend(mesh.triangles_of[link.to].iter().map(island));
            }
        }
        if islands.len() == known {
            return islands;
        }
    }
}

fn search(mesh: &NavMesh, start: &MeshPoint, goal: &MeshPoint) -> Option<Vec<PathPoint>> {
    let (first, last) = (mesh.points.len(), mesh.points.len() + 1);
    let place = |node: usize| match mesh.points.get(node) {
        Some(&point) => (point, &mesh.triangles_of[node][..]),
        None if node == first => (start.point, &start.triangles_of[..]),
        None => (goal.point, &goal.triangles_of[..]),
    };
    let mut best = vec![(f64::INFINITY, first, Leg::Walk(0.0)); last + 1];
    let mut done = vec![false; last + 1];
    best[first].0 = 0.0;
    // Costs are never negative, so their bits are in the same order as they are.
    let mut open = BinaryHeap::from([Reverse((0, first))]);
    while !done[last] {
        let Reverse((_, node)) = open.pop()?;
        if std::mem::replace(&mut done[node], true) || node == last {
            continue;
        }
        let (here, so_far) = (place(node).0, best[node].0);
        let mut reach = |next: usize, leg: Leg| {
            let cost = so_far + leg.cost(here, place(next).0);
            if !done[next] && cost < best[next].0 {
                best[next] = (cost, node, leg);
                open.push(Reverse(((cost + mesh.least_cost * distance(place(next).0, goal.point)).to_bits(), next)));
            }
        };
        sight::for_each_visible(mesh, place(node), goal, |next, rate| reach(next.unwrap_or(last), Leg::Walk(rate)));
        for link in mesh.links.iter().filter(|link| link.from == node) {
            reach(link.to, Leg::Link(link.action, link.cost));
        }
    }
    let nodes = std::iter::successors(Some(last), |&node| (node != first).then_some(best[node].1));
    let stop =
        |node: usize| PathPoint { point: place(node).0, number: (node < first).then_some(node), leg: best[node].2 };
    let mut stops: Vec<PathPoint> = nodes.map(stop).collect();
    stops.reverse();
    Some(stops)
}

/// Drops the stops at which nothing changes.
fn straighten(mesh: &NavMesh, stops: &mut Vec<PathPoint>) {
    let tolerance = mesh.tolerance();
    stops.dedup_by(|next, stop| matches!(next.leg, Leg::Walk(_)) && distance(next.point, stop.point) <= tolerance);
    for index in (1..stops.len().saturating_sub(1)).rev() {
        let [before, stop, after] = [stops[index - 1], stops[index], stops[index + 1]];
        let aside = distance(stop.point, onto_segment(stop.point, before.point, after.point));
        if stop.leg == after.leg && matches!(stop.leg, Leg::Walk(_)) && aside <= tolerance {
            stops.remove(index);
        }
    }
}

/// Moves each stop between two costs along the border edges that meet there, to where its two legs cost least.
fn slide_crossings(mesh: &NavMesh, stops: &mut [PathPoint]) {
    for index in (0..4).flat_map(|_| 1..stops.len().saturating_sub(1)).collect::<Vec<_>>() {
        let [before, stop, after] = [stops[index - 1], stops[index], stops[index + 1]];
        let (Leg::Walk(into), Leg::Walk(onward), Some(corner)) = (stop.leg, after.leg, stop.number) else { continue };
        if into == onward {
            continue;
        }
        let cost = |point: Point| into * distance(before.point, point) + onward * distance(point, after.point);
        for far_end in border_neighbours(mesh, corner) {
            let at = |share: f64| between(mesh.points[corner], far_end, share);
            let (mut low, mut high) = (0.0, 1.0);
            for _ in 0..40 {
                let third = (high - low) / 3.0;
                if cost(at(low + third)) < cost(at(high - third)) { high -= third } else { low += third }
            }
            let point = at(low);
            let is_even = |from: Point, to: Point, rate: f64| {
                let (Some(from), Some(to)) = (mesh.locate(from), mesh.locate(to)) else { return false };
                let mut seen = false;
                sight::for_each_visible(mesh, (from.point, &from.triangles_of), &to, |what, cost| {
                    seen |= what.is_none() && cost == rate;
                });
                seen
            };
            if cost(point) < cost(stops[index].point)
                && is_even(before.point, point, into)
                && is_even(point, after.point, onward)
            {
                stops[index].point = point;
            }
        }
    }
}

/// The far ends of the edges from a corner that have different costs on their two sides.
fn border_neighbours(mesh: &NavMesh, corner: usize) -> impl Iterator<Item = Point> + '_ {
    mesh.triangles_of[corner].iter().filter_map(move |&home| {
        let triangle = &mesh.triangles[home];
        let edge = triangle.corners.iter().position(|&other| other == corner)?;
        (mesh.triangles[triangle.beyond[edge]?].cost != triangle.cost).then(|| mesh.corners(home)[(edge + 1) % 3])
    })
}
