//! Workloads of the world kit: grid searches beside `pathfinding::astar`, and senses at three sizes of crowd.

use std::hint::black_box;
use std::path::PathBuf;

use etho_world::{Cell, Grid, Neighbours, PathOptions, Pathfinder, SpatialIndex, Vec2, Vec3, Vision};

use crate::harness::{Contest, Figure, Settings, Side, Unit, Workload, median, repeat};

const PER_SEARCH: Unit = Unit { label: "µs per search", scale: 1e6 };
const PER_AGENT: Unit = Unit { label: "ns per agent", scale: 1e9 };
/// Names a folder of Moving AI maps with their `.scen` files. They are not ours to ship; CI has them beside the checkout.
const MAPS: &str = "ETHO_GRIDS";

pub fn workloads() -> Vec<Workload> {
    let grid = |name, about, run| Workload { name, about, unit: PER_SEARCH, run };
    vec![
        grid("grid-rooms", "the scenarios of 16room_000", |settings| {
            searches(settings, "16room_000", Neighbours::Eight)
        }),
        grid("grid-maze", "the scenarios of maze512-8-0", |settings| {
            searches(settings, "maze512-8-0", Neighbours::Eight)
        }),
        grid("grid-random", "the scenarios of random512-20-0", |settings| {
            searches(settings, "random512-20-0", Neighbours::Eight)
        }),
        grid("grid-four", "16room_000 with four neighbours, so without jumps", |settings| {
            searches(settings, "16room_000", Neighbours::Four)
        }),
        Workload { name: "senses", about: "index a crowd and let each agent look", unit: PER_AGENT, run: senses },
    ]
}

fn searches(settings: &Settings, name: &str, neighbours: Neighbours) -> Result<Vec<Figure>, String> {
    let beside = Some(PathBuf::from("../shared/suites/grids")).filter(|folder| folder.is_dir());
    let Some(folder) = std::env::var_os(MAPS).map(PathBuf::from).or(beside) else {
        eprintln!("note: skipping {name}: set {MAPS} to a folder of Moving AI maps");
        return Ok(Vec::new());
    };
    let read = |ending: &str| {
        let path = folder.join(format!("{name}.{ending}"));
        std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))
    };
    let grid = &Grid::from_map(&read("map")?).map_err(|error| error.to_string())?;
    let scenario = |line: &str| match line.split('\t').skip(4).take(4).map(str::parse).collect::<Vec<_>>()[..] {
        [Ok(x), Ok(y), Ok(to_x), Ok(to_y)] => Ok((Cell::new(x, y), Cell::new(to_x, to_y))),
        _ => Err(format!("{name}: cannot read the scenario `{line}`")),
    };
    let every = if settings.quick { 10 } else { 1 };
    let pairs = &read("map.scen")?.lines().skip(1).step_by(every).map(scenario).collect::<Result<Vec<_>, _>>()?;

    let (mut pathfinder, options) = (Pathfinder::new(), PathOptions::new().neighbours(neighbours));
    let cells = (0..grid.height() as i32).flat_map(|y| (0..grid.width() as i32).map(move |x| Cell::new(x, y)));
    let free: Vec<bool> = cells.map(|cell| grid.area(cell).is_some()).collect();
    let mut contest = Contest::new(settings, 1);
    let is_eight = neighbours == Neighbours::Eight;
    contest.side("pathfinding", || {
        searcher(pairs, |from, to| plain_astar(&free, grid.width() as i32, is_eight, from, to))
    });
    let find = |from, to| {
        Some(pathfinder.find(grid, from, to, &options).ok().filter(|route| route.is_found())?.path().length())
    };
    contest.side("etho", || searcher(pairs, find));
    contest.run_excusing(|_, _, expected, decided| expected.abs_diff(decided) <= 1)
}

/// A side whose step is every scenario of a map. It decides their lengths, in thousandths.
fn searcher(pairs: &[(Cell, Cell)], mut search: impl FnMut(Cell, Cell) -> Option<f64>) -> impl Side {
    let mut length =
        move |&(from, to): &(Cell, Cell)| search(from, to).map_or(u32::MAX, |length| (length * 1e3) as u32);
    repeat(move || Vec::from_iter(pairs.iter().map(&mut length)))
}

/// `pathfinding::astar` at its best: whole-number costs, the exact open-ground estimate, successors without allocation.
fn plain_astar(free: &[bool], width: i32, diagonals: bool, from: Cell, to: Cell) -> Option<f64> {
    const STRAIGHT: u32 = 470_832;
    const DIAGONAL: u32 = 665_857;
    const STEPS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
    let is_free = |x: i32, y: i32| (0..width).contains(&x) && free.get((y * width + x) as usize) == Some(&true);
    let successors = |&(x, y): &(i32, i32)| {
        STEPS[..if diagonals { 8 } else { 4 }].iter().filter_map(move |&(across, down)| {
            let straight = across == 0 || down == 0;
            let open = is_free(x + across, y + down) && (straight || is_free(x + across, y) && is_free(x, y + down));
            open.then_some(((x + across, y + down), if straight { STRAIGHT } else { DIAGONAL }))
        })
    };
    let estimate = |&(x, y): &(i32, i32)| {
        let (across, down) = (x.abs_diff(to.x), y.abs_diff(to.y));
        let diagonal = if diagonals { across.min(down) } else { 0 };
        (across + down - 2 * diagonal) * STRAIGHT + diagonal * DIAGONAL
    };
    let found = pathfinding::prelude::astar(&(from.x, from.y), successors, estimate, |&cell| cell == (to.x, to.y));
    found.map(|(_, cost)| f64::from(cost) / f64::from(STRAIGHT))
}

fn senses(settings: &Settings) -> Result<Vec<Figure>, String> {
    let sizes = [("1000", 1_000), ("10000", 10_000), ("100000", 100_000)];
    let mut crowds: Vec<_> = sizes
        .into_iter()
        .filter(|size| settings.wants(size.0))
        .map(|(side, count)| (side, SightQueries::new(count), Vec::new()))
        .collect();
    for _ in 0..settings.rounds {
        for (_, crowd, turns) in &mut crowds {
            let passes = 100_000 / crowd.eyes.len();
            turns.push(settings.time(|| (0..passes).for_each(|_| crowd.look())));
        }
    }
    let figure = |(side, crowd, turns): (_, SightQueries, _)| {
        let note = format!("each sees {:.1}", crowd.sightings as f64 / crowd.eyes.len() as f64);
        Figure { side, value: median(turns) / 100_000.0, note }
    };
    Ok(crowds.into_iter().map(figure).collect())
}

/// Agents in no order, one to ten cells, on a map of which a twentieth is wall. Each looks for the nearest 8 others
/// within 10 cells and 120 degrees.
struct SightQueries {
    grid: Grid,
    eyes: Vec<(Vec3, Vec3)>,
    index: SpatialIndex,
    sightings: usize,
}

impl SightQueries {
    fn new(count: usize) -> Self {
        let (mut random, side) = (fastrand::Rng::with_seed(1), (count * 10).isqrt());
        let grid = Grid::from_fn(side, side, |_| (random.f32() > 0.05).then_some(0)).expect("the side is in range");
        let eye = || {
            (
                Vec2::new(random.f32(), random.f32()) * (side - 1) as f32,
                Vec2::from_angle(random.f32() * std::f32::consts::TAU),
            )
        };
        let eyes = std::iter::repeat_with(eye).filter(|eye| grid.area(Cell::at(eye.0)).is_some()).take(count);
        let eyes = eyes.map(|(position, facing)| (position.with_z(0.0), facing.with_z(0.0))).collect();
        Self { grid, eyes, index: SpatialIndex::new(6.0), sightings: 0 }
    }

    fn look(&mut self) {
        let (vision, mut seen) = (Vision::new(10.0, 120.0), Vec::new());
        self.index.rebuild(self.eyes.iter().map(|eye| eye.0).enumerate());
        self.sightings = 0;
        for (own, &(eye, facing)) in self.eyes.iter().enumerate() {
            vision.look(eye, facing, &self.index, &self.grid, 8, |id| id != own, &mut seen);
            self.sightings += black_box(&seen).len();
        }
    }
}
