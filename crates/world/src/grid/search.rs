//! A* on a grid, in arrays that are kept between searches and never cleared.

use super::options::{STEPS, Terrain, UNIT};
use super::queue::Queue;
use super::{Cell, Grid, PathOptions, jump};
use crate::{Path, PathError, Route, Vec2, Waypoint};

/// Searches grids. It holds only working memory (16 bytes a cell), so keep one for each thread and use it again.
#[derive(Clone, Debug, Default)]
pub struct Pathfinder {
    nodes: Vec<Node>,
    /// A node that has this mark was reached by the present search, and one with the next mark was expanded.
    mark: u32,
    open: Queue,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    cost: u64,
    parent: u32,
    mark: u32,
}

impl Pathfinder {
    /// A pathfinder that has not yet taken any memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// The cheapest path between the centres of two cells. A goal inside a wall is [`Route::Unreachable`].
    pub fn find(&mut self, grid: &Grid, from: Cell, to: Cell, options: &PathOptions) -> Result<Route, PathError> {
        let terrain = Terrain::new(grid, options)?;
        terrain.check_start(from)?;
        if !grid.contains(to) {
            return Err(PathError::GoalOffMap);
        }
        let (turns, cost) = self.turns(&terrain, from, to);
        let found = turns.last() == Some(&to.center());
        let path = match options.smooth {
            true => terrain.smoothed(turns),
            false => Path::new(from.center(), turns[1..].iter().copied().map(Waypoint::walk), cost),
        };
        Ok(if found { Route::Found(path) } else { Route::Unreachable(path) })
    }

    /// The start, turns and end of the best path from an open cell to `to`, or else to the nearest cell; and its cost.
    pub(super) fn turns(&mut self, terrain: &Terrain, from: Cell, to: Cell) -> (Vec<Vec2>, f64) {
        let grid = terrain.grid;
        // A goal in a wall mostly has a free cell beside it, and trying that is far cheaper than flooding the map.
        let mut end = nearest_open(terrain, to, from).unwrap_or(to);
        if !(terrain.admits(end) && self.search(terrain, from, end)) {
            end = self.nearest_reachable(terrain, from, to);
            self.search(terrain, from, end);
        }
        let (mut turns, mut index, mut heading) = (Vec::new(), grid.index(end), (0, 0));
        while index != grid.index(from) {
            let parent = self.nodes[index].parent as usize;
            let (here, before) = (grid.cell(index), grid.cell(parent));
            let leg = ((here.x - before.x).signum(), (here.y - before.y).signum());
            if leg != heading {
                turns.push(here.center());
            }
            (index, heading) = (parent, leg);
        }
        turns.push(from.center());
        turns.reverse();
        (turns, self.nodes[grid.index(end)].cost as f64 / UNIT)
    }

    fn search(&mut self, terrain: &Terrain, from: Cell, to: Cell) -> bool {
        let grid = terrain.grid;
        let (start, goal) = (grid.index(from), grid.index(to));
        self.begin(grid);
        self.open.reset(terrain.estimate(from, to), terrain.estimate(Cell::new(0, 0), Cell::new(1, 0)));
        self.reach(start, start, 0, || 0);
        while let Some(index) = self.open.pop() {
            let Node { cost, parent, mark } = self.nodes[index];
            if mark != self.mark {
                continue;
            }
            self.nodes[index].mark += 1;
            let (here, best) = (grid.cell(index), self.nodes[goal]);
            if best.mark >= self.mark && cost + terrain.estimate(here, to) >= best.cost {
                if self.open.floor() >= best.cost {
                    break;
                }
                continue;
            }
            if terrain.uniform && terrain.diagonals {
                let before = grid.cell(parent as usize);
                let heading = ((here.x - before.x).signum(), (here.y - before.y).signum());
                jump::for_each_jump(terrain, here, heading, to, |next| {
                    self.reach(grid.index(next), index, cost + terrain.estimate(here, next), || {
                        terrain.estimate(next, to)
                    });
                });
            } else {
                terrain.for_each_step(index, |step, next, price| {
                    let rest = || terrain.estimate(Cell::new(here.x + STEPS[step].0, here.y + STEPS[step].1), to);
                    self.reach(next, index, cost + price, rest);
                });
            }
        }
        self.nodes[goal].mark >= self.mark
    }

    fn begin(&mut self, grid: &Grid) {
        if self.nodes.len() < grid.areas.len() || self.mark > u32::MAX - 4 {
            (self.nodes, self.mark) = (vec![Node::default(); grid.areas.len()], 0);
        }
        self.mark += 2;
    }

    #[inline]
    fn reach(&mut self, index: usize, parent: usize, cost: u64, rest: impl FnOnce() -> u64) {
        let node = &mut self.nodes[index];
        if node.mark < self.mark || cost < node.cost {
            *node = Node { cost, parent: parent as u32, mark: self.mark };
            self.open.push(cost + rest(), index);
        }
    }

    fn nearest_reachable(&mut self, terrain: &Terrain, from: Cell, to: Cell) -> Cell {
        let grid = terrain.grid;
        self.begin(grid);
        let (mut pending, mut best) = (vec![grid.index(from)], from);
        while let Some(index) = pending.pop() {
            best = std::cmp::min_by_key(best, grid.cell(index), |&cell| nearness(cell, to, from));
            // A diagonal step needs the cells beside it, so it reaches nothing that straight steps do not.
            for next in [index + 1, index - 1, index + grid.stride() as usize, index - grid.stride() as usize] {
                if self.nodes[next].mark != self.mark && terrain.is_open(next) {
                    self.nodes[next].mark = self.mark;
                    pending.push(next);
                }
            }
        }
        best
    }
}

/// Orders cells by their distance to `to`; ties go to the side of `from`.
fn nearness(cell: Cell, to: Cell, from: Cell) -> (i64, i64, i32, i32) {
    let squared = |other: Cell| i64::from(cell.x - other.x).pow(2) + i64::from(cell.y - other.y).pow(2);
    (squared(to), squared(from), cell.y, cell.x)
}

/// The open cell nearest to `to`, if there is one within two cells.
fn nearest_open(terrain: &Terrain, to: Cell, from: Cell) -> Option<Cell> {
    if terrain.admits(to) {
        return Some(to);
    }
    let around = (-2..=2).flat_map(|y| (-2..=2).map(move |x| Cell::new(to.x + x, to.y + y)));
    around.filter(|&cell| terrain.admits(cell)).min_by_key(|&cell| nearness(cell, to, from))
}
