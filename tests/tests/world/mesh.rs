use etho_world::{Follower, LinkAction, MeshBuilder, Navigator, PathError, Progress, SearchBudget, Vec2};

use crate::{Draws, assert_near, at};

fn rectangle(left: f32, top: f32, right: f32, bottom: f32) -> [Vec2; 4] {
    [at(left, top), at(right, top), at(right, bottom), at(left, bottom)]
}

fn room() -> MeshBuilder {
    MeshBuilder::new(&rectangle(0.0, 0.0, 20.0, 20.0))
}

/// How far a point is outside a rectangle; negative inside.
fn outside([low, _, high, _]: [Vec2; 4], point: Vec2) -> f32 {
    let (x, y) = ((low.x - point.x).max(point.x - high.x), (low.y - point.y).max(point.y - high.y));
    if x > 0.0 && y > 0.0 { at(x, y).length() } else { x.max(y) }
}

/// Whether a line passes through a rectangle's inside.
fn cuts([low, _, high, _]: [Vec2; 4], a: Vec2, b: Vec2) -> bool {
    let (mut enter, mut leave) = (0f32, 1f32);
    for (start, step, low, high) in [(a.x, b.x - a.x, low.x, high.x), (a.y, b.y - a.y, low.y, high.y)] {
        let (first, second) = ((low + 1e-4 - start) / step, (high - 1e-4 - start) / step);
        (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
    }
    enter < leave
}

fn boxes(draws: &mut Draws) -> Vec<[Vec2; 4]> {
    let corner = |draws: &mut Draws| (draws.point(15.0) + at(0.5, 0.5), draws.point(4.0) + at(0.3, 0.3));
    (0..9).map(|_| corner(draws)).map(|(low, size)| rectangle(low.x, low.y, low.x + size.x, low.y + size.y)).collect()
}

#[test]
fn paths_are_as_short_as_the_visibility_graph_allows() {
    let (mut draws, mut bent) = (Draws(3), 0);
    for _ in 0..25 {
        let boxes = boxes(&mut draws);
        let mesh = boxes.iter().fold(room(), |mesh, corners| mesh.obstacle(corners)).build(0.0).unwrap();
        let free = |draws: &mut Draws| {
            std::iter::repeat_with(|| draws.point(20.0))
                .find(|&point| boxes.iter().all(|&b| outside(b, point) > 0.01))
                .unwrap()
        };
        let points: Vec<Vec2> = (0..8).map(|_| free(&mut draws)).chain(boxes.iter().flatten().copied()).collect();
        let sees = |a: Vec2, b: Vec2| !boxes.iter().any(|&corners| cuts(corners, a, b));
        let (mut best, mut pending) = (vec![f32::INFINITY; points.len()], std::collections::VecDeque::from([0]));
        best[0] = 0.0;
        while let Some(from) = pending.pop_front() {
            for to in 0..points.len() {
                let length = best[from] + points[from].distance(points[to]);
                if length < best[to] && sees(points[from], points[to]) {
                    best[to] = length;
                    pending.push_back(to);
                }
            }
        }
        for to in 0..8 {
            let route = mesh.find(points[0], points[to]).unwrap();
            assert_eq!(route.is_found(), best[to].is_finite());
            assert_eq!((&mesh).is_clear(points[0], points[to]), sees(points[0], points[to]));
            if route.is_found() {
                assert_near(route.path().length(), best[to], 1e-3);
                bent += usize::from(route.path().waypoints().len() > 2);
            }
        }
    }
    assert!(bent > 60, "{bent}");
}

#[test]
fn paths_keep_their_radius_and_cost_what_they_say_among_overlapping_areas() {
    let (mut draws, mut found) = (Draws(4), 0);
    for round in 0..16 {
        let (mut walls, mut areas) = (boxes(&mut draws), boxes(&mut draws));
        if round % 2 == 0 {
            // Whole numbers make edges that lie on each other.
            for corner in walls.iter_mut().chain(&mut areas) {
                *corner = rectangle(corner[0].x.floor(), corner[0].y.floor(), corner[2].x.ceil(), corner[2].y.ceil());
            }
        }
        let areas: Vec<_> = areas.into_iter().zip([3.0, 0.5, 2.0]).collect();
        let radius = [0.5, 0.3, 1.0, 0.0][round / 4];
        let builder = walls.iter().fold(room(), |mesh, corners| mesh.obstacle(corners));
        let mesh = areas.iter().fold(builder, |mesh, (corners, cost)| mesh.area(corners, *cost)).build(radius).unwrap();
        for _ in 0..4 {
            let route = mesh.find(mesh.nearest(draws.point(20.0)).unwrap(), draws.point(20.0)).unwrap();
            found += usize::from(route.is_found());
            let (mut least, mut most) = (0.0, 0.0);
            for leg in route.path().waypoints().windows(2) {
                let (from, to) = (leg[0].position, leg[1].position);
                assert!((&mesh).is_clear(from, to), "round {round}");
                for point in (0..20).map(|step| from + (to - from) * ((step as f32 + 0.5) / 20.0)) {
                    assert!(walls.iter().all(|&wall| outside(wall, point) >= radius - 1e-3));
                    // On a border either side's cost may hold.
                    let rates = rectangle(-1e-3, -1e-3, 1e-3, 1e-3).map(|shift| {
                        areas.iter().rfind(|area| outside(area.0, point + shift) < 0.0).map_or(1.0, |area| area.1)
                    });
                    least += rates.into_iter().fold(9.0, f32::min) * from.distance(to) / 20.0;
                    most += rates.into_iter().fold(0.0, f32::max) * from.distance(to) / 20.0;
                }
            }
            assert!((least - 0.01..=most + 0.01).contains(&(route.path().cost() as f32)), "round {round}");
        }
    }
    assert!(found > 25, "{found}");
}

#[test]
fn a_gap_admits_only_agents_that_fit() {
    let wall = room().obstacle(&rectangle(9.0, -1.0, 11.0, 9.0)).obstacle(&rectangle(9.0, 11.0, 11.0, 21.0));
    assert!(wall.build(0.99).unwrap().find(at(2.0, 2.0), at(18.0, 2.0)).unwrap().is_found());
    let route = wall.build(1.01).unwrap().find(at(2.0, 2.0), at(12.5, 2.0)).unwrap();
    assert!(!route.is_found());
    assert_near(route.path().end().distance(at(7.99, 2.0)), 0.0, 1e-3);
}

#[test]
fn a_path_bends_at_an_area_as_light_does() {
    let mesh = room().area(&rectangle(10.0, -5.0, 25.0, 25.0), 2.0).build(0.0).unwrap();
    let (from, to) = (at(2.0, 3.0), at(17.0, 16.0));
    let by = |y: f32| from.distance(at(10.0, y)) + 2.0 * to.distance(at(10.0, y));
    let best = (0..20_000).map(|step| by(step as f32 / 1000.0)).fold(f32::INFINITY, f32::min);
    assert_near(mesh.find(from, to).unwrap().path().cost(), best, 1e-3);
}

#[test]
fn links_are_one_way_waypoint_actions_taken_when_cheaper() {
    let wall = room().obstacle(&rectangle(9.0, -1.0, 11.0, 17.0));
    let build = |cost| wall.clone().link(at(8.8, 2.0), at(12.0, 2.0), LinkAction::Climb, cost).build(0.5).unwrap();
    let (mesh, west, east) = (build(5.0), at(2.0, 2.0), at(18.0, 2.0));
    let links = |route: etho_world::Route| route.path().waypoints().iter().filter_map(|point| point.action).count();
    assert_near(mesh.find(west, east).unwrap().path().cost(), 6.5 + 5.0 + 6.0, 1e-3);
    assert_eq!(links(mesh.find(east, west).unwrap()), 0);
    assert_eq!(links(build(50.0).find(west, east).unwrap()), 0);

    let (mut follower, mut position, mut climbing) = (Follower::new(0.05), west, 0);
    for _ in 0..100 {
        let progress = follower.update(position, east, 0.1, &mut &mesh, &mut SearchBudget::new(1)).unwrap();
        climbing += usize::from(matches!(progress, Progress::Cross(LinkAction::Climb, _)));
        if let Progress::Walk(next) | Progress::Cross(_, next) = progress {
            position += (next - position).limited(0.25);
        }
    }
    assert_eq!((position, climbing, follower.searches()), (east, 14, 1));
}

#[test]
fn bad_input_is_refused() {
    let error = |builder: MeshBuilder| builder.build(0.5).unwrap_err().to_string();
    assert_eq!(error(MeshBuilder::new(&[])), "the outline has fewer than three corners");
    assert_eq!(error(room().obstacle(&[at(1.0, 1.0), at(2.0, 2.0), at(3.0, 3.0)])), "obstacle 0 has no area");
    assert_eq!(
        error(room().area(&[at(1.0, 1.0), at(3.0, 3.0), at(3.0, 1.0), at(1.0, 3.0)], 2.0)),
        "area 0 crosses itself"
    );
    assert!(error(room().obstacle(&rectangle(1.0, 1.0, f32::NAN, 2.0))).contains("NaN"));
    assert!(error(room().area(&rectangle(1.0, 1.0, 2.0, 2.0), 0.0)).contains("must cost"));
    assert!(error(room().link(at(1.0, 1.0), at(30.0, 1.0), LinkAction::Jump, 1.0)).contains("the end of link 0"));
    assert!(room().build(11.0).unwrap_err().to_string().contains("no ground"));
    assert!(room().build(f32::NAN).is_err());

    let mesh = room().obstacle(&rectangle(5.0, 5.0, 8.0, 8.0)).build(0.5).unwrap();
    let goal = at(1.0, 1.0);
    assert_eq!(mesh.find(at(6.0, 6.0), goal), Err(PathError::StartBlocked));
    assert_eq!(mesh.find(at(-6.0, 6.0), goal), Err(PathError::StartOffMap));
    assert_eq!(mesh.find(goal, at(f32::NAN, 6.0)), Err(PathError::NotFinite));
    assert!(mesh.find(at(4.9, 6.0), goal).unwrap().is_found());
    assert!(!mesh.find(goal, at(1e30, 6.0)).unwrap().is_found());
    assert!(!mesh.contains(at(f32::NAN, 1.0)));
}
