use std::collections::HashMap;

use etho_world::{
    Cell, FlowField, Grid, GridNavigator, Navigator, Neighbours, PathError, PathOptions, Pathfinder, Vec2,
};

use crate::{Draws, assert_near, at, map};

fn gap_to_walls(grid: &Grid, point: Vec2) -> f32 {
    let cell = Cell::at(point);
    let around = (-3..=3).flat_map(|y| (-3..=3).map(move |x| Cell::new(cell.x + x, cell.y + y)));
    let gap = |wall: Cell| {
        at(((wall.x as f32 - point.x).abs() - 0.5).max(0.0), ((wall.y as f32 - point.y).abs() - 0.5).max(0.0))
    };
    around.filter(|&cell| grid.area(cell).is_none()).map(|wall| gap(wall).length()).fold(9.0, f32::min)
}

/// Relaxes every step until nothing changes.
fn reference(grid: &Grid, from: Cell, eight: bool, radius: f32, swamp: f32) -> HashMap<Cell, f64> {
    let mut rates = HashMap::new();
    for cell in (0..grid.height() as i32).flat_map(|y| (0..grid.width() as i32).map(move |x| Cell::new(x, y))) {
        let rate = grid.area(cell).map_or(f32::INFINITY, |area| if area == 1 { swamp } else { 1.0 });
        if rate.is_finite() && (radius <= 0.5 || gap_to_walls(grid, cell.center()) >= radius) {
            rates.insert(cell, f64::from(rate));
        }
    }
    let (mut costs, mut pending) = (HashMap::new(), std::collections::VecDeque::from([(from, 0.0)]));
    while let Some((cell, cost)) = pending.pop_front() {
        if !rates.contains_key(&cell) || costs.get(&cell).is_some_and(|&known| known <= cost + 1e-9) {
            continue;
        }
        costs.insert(cell, cost);
        for (x, y) in (-1..=1).flat_map(|x| (-1..=1).map(move |y| (x, y))).filter(|(x, y)| eight || x * y == 0) {
            let next = Cell::new(cell.x + x, cell.y + y);
            if [next, Cell::new(next.x, cell.y), Cell::new(cell.x, next.y)].iter().all(|cell| rates.contains_key(cell))
            {
                pending.push_back((next, cost + f64::from(x * x + y * y).sqrt() * (rates[&cell] + rates[&next]) / 2.0));
            }
        }
    }
    costs
}

#[test]
fn searches_and_flow_fields_agree_with_a_plain_flood() {
    let (mut draws, mut pathfinder, mut tally) = (Draws(1), Pathfinder::new(), [0, 0]);
    for round in 0..96 {
        let (eight, radius) = (round % 4 != 0, [0.0, 0.4, 1.2][round % 3]);
        let swamp = [1.0, 1.0, 3.0, 0.5, f32::INFINITY, 1.0, 1.0, 300.0, 0.01, 1.0, 2.0][round % 11];
        let walls = draws.unit() * if radius > 1.0 { 0.04 } else { 0.4 };
        let (width, height) = if round % 7 == 0 { (75, 6) } else { (18, 15) };
        let area = |_| (draws.unit() > walls).then(|| u8::from(draws.unit() < 0.2));
        let grid = Grid::from_fn(width, height, area).unwrap();
        let neighbours = if eight { Neighbours::Eight } else { Neighbours::Four };
        let options = PathOptions::new().neighbours(neighbours).radius(radius).cost(1, swamp);
        let mut cell = || Cell::new(draws.below(width as i32), draws.below(height as i32));
        let from = cell();
        let costs = reference(&grid, from, eight, radius, swamp);
        let field = FlowField::new(&grid, from, &options).unwrap();
        for to in std::iter::repeat_with(cell).take(12) {
            let Ok(route) = pathfinder.find(&grid, from, to, &options) else {
                assert!(costs.is_empty());
                continue;
            };
            let end = route.path().end();
            tally[usize::from(route.is_found())] += 1;
            assert_eq!(route.is_found(), costs.contains_key(&to));
            assert_eq!(route.is_found(), field.cost(to).is_some());
            assert_near(route.path().cost(), costs[&Cell::at(end)], 1e-3);
            assert!(costs.keys().all(|other| other.center().distance(to.center()) >= end.distance(to.center())));
            assert_near(field.cost(Cell::at(end)).unwrap(), route.path().cost(), 1e-3);
            let downhill = std::iter::successors(Some(Cell::at(end)), |&cell| field.next(cell));
            assert!(downhill.take(500).any(|cell| cell == from));

            let smooth = pathfinder.find(&grid, from, to, &options.clone().smooth(true)).unwrap();
            assert!(smooth.path().cost() <= route.path().cost() + 1e-3);
            assert_eq!(smooth.path().end(), end);
            for leg in smooth.path().waypoints().windows(2) {
                for step in 0..10 {
                    let point = leg[0].position + (leg[1].position - leg[0].position) * (step as f32 / 10.0);
                    assert!(gap_to_walls(&grid, point) >= (radius - 2e-3).max(1e-6), "round {round}");
                }
            }
        }
    }
    assert!(tally[0] > 100 && tally[1] > 300, "{tally:?}");
}

#[test]
fn smoothing_gives_the_straight_line_but_keeps_out_of_a_dear_swamp() {
    let grid = map(&[".......", "..SSS..", "..SSS..", "......."]);
    let find =
        |options: PathOptions| Pathfinder::new().find(&grid, Cell::new(0, 1), Cell::new(6, 2), &options).unwrap();
    assert_near(find(PathOptions::new().smooth(true)).path().length(), 37f64.sqrt(), 1e-9);
    let round = find(PathOptions::new().smooth(true).cost(1, 50.0));
    assert_near(round.path().cost(), round.path().length(), 1e-6);
}

#[test]
fn a_changed_grid_is_like_one_made_that_way() {
    let (mut draws, mut grid) = (Draws(2), Grid::new(40, 40).unwrap());
    for round in 0..40 {
        let cell = Cell::new(draws.below(5) * 8, draws.below(5) * 9);
        grid.set(cell, (round % 2 == 0).then_some(0)).unwrap();
    }
    let fresh = Grid::from_fn(40, 40, |cell| grid.area(cell)).unwrap();
    for radius in [1.0, 2.6, 5.0, 7.5] {
        let fits =
            |grid: &Grid, cell| Pathfinder::new().find(grid, cell, cell, &PathOptions::new().radius(radius)).is_ok();
        for cell in (0..1600).step_by(3).map(|index| Cell::new(index % 40, index / 40)) {
            assert_eq!(fits(&grid, cell), fits(&fresh, cell));
            assert_eq!(fits(&grid, cell), grid.is_clear(cell.center(), cell.center(), radius), "{cell:?} {radius}");
        }
    }
}

#[test]
fn bad_maps_are_refused_with_their_place() {
    let error = |text: &str| Grid::from_map(text).unwrap_err().to_string();
    let head = "type octile\nheight 2\nwidth 3\nmap\n";
    assert_eq!(error(&format!("{head}...\n..\n")), "line 6, column 3: this row has 2 cells, but the map's width is 3");
    assert_eq!(error(&format!("{head}...\n")), "line 5, column 1: the map ends after 1 rows, but its height is 2");
    assert!(error(&format!("{head}...\n.é.\n")).starts_with("line 6, column 2: 'é' is no kind of cell"));
    assert!(error(&format!("{head}...\n...\n...")).contains("more rows"));
    assert!(error("height 99999999999\nwidth 9\nmap\n").contains("1 to 4096"));
    assert!(error("height -1").contains("whole number"));
    assert!(error("").contains("ends before"));
    assert_eq!(Grid::from_map("\u{feff}type octile\r\nwidth 2\r\nheight 1\r\nmap\r\n.T \r\n\r\n").unwrap().width(), 2);
}

#[test]
fn bad_searches_are_errors() {
    let (grid, mut pathfinder, plain) = (map(&[".@.", "..."]), Pathfinder::new(), PathOptions::new());
    let mut error = |from, to, options: &PathOptions| {
        pathfinder.find(&grid, Cell::new(from, 0), Cell::new(to, 0), options).unwrap_err()
    };
    assert_eq!(error(1, 0, &plain), PathError::StartBlocked);
    assert_eq!(error(i32::MIN, 0, &plain), PathError::StartOffMap);
    assert_eq!(error(0, i32::MAX, &plain), PathError::GoalOffMap);
    assert_eq!(error(0, 2, &plain.clone().radius(1.0)), PathError::StartTooTight);
    assert_eq!(error(0, 2, &plain.clone().radius(f32::NAN)), PathError::BadRadius);
    assert_eq!(error(0, 2, &plain.clone().cost(1, -1.0)), PathError::BadCost(1));
    assert_eq!(error(0, 2, &plain.clone().cost(16, 1.0)), PathError::BadCost(16));
    let mut navigator = GridNavigator::new(&grid, &mut pathfinder, &plain).unwrap();
    assert_eq!(navigator.route(at(f32::NAN, 0.0), Vec2::ZERO), Err(PathError::NotFinite));
    let far = navigator.route(Vec2::ZERO, at(1e30, 1e30)).unwrap();
    assert_eq!((far.is_found(), far.path().end()), (false, at(2.0, 1.0)));
    assert!(!grid.is_clear(Vec2::ZERO, at(f32::NAN, 0.0), 0.0));
}

#[test]
fn sight_does_not_slip_between_walls_that_touch_and_bodies_slide_along_them() {
    assert!(!map(&[".@", "@."]).is_clear(at(0.0, 0.0), at(1.0, 1.0), 0.0));
    let grid = map(&["@@@", "...", "..."]);
    assert_eq!(grid.push_out(at(1.375, 0.625), 0.25), Some(at(1.375, 0.75)));
    assert_eq!(grid.push_out(at(1.0, 0.0), 0.25), None);
}
