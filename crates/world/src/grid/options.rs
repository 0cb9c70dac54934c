//! How an agent may move on a grid, and the steps and costs that follow from that.

use super::{AREAS, Cell, Grid};
use crate::PathError;

/// Searches add whole numbers, so that equal paths tie exactly. This many make a cost of 1.
pub(super) const UNIT: f64 = 1_048_576.0;

/// The straight steps, then the diagonal ones; diagonal `4 + n` lies between straight steps `n` and `n + 1`.
pub(super) const STEPS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// Which cells are one step apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Neighbours {
    /// Along rows and columns.
    Four,
    /// Diagonally too, where both cells beside the step are free.
    #[default]
    Eight,
}

/// How an agent may move on a grid. By default: eight neighbours, no radius, every area at cost 1, no smoothing.
#[derive(Clone, Debug, PartialEq)]
pub struct PathOptions {
    neighbours: Neighbours,
    pub(super) radius: f32,
    pub(super) smooth: bool,
    costs: [f32; AREAS],
    bad_cost: Option<u8>,
}

impl Default for PathOptions {
    fn default() -> Self {
        Self { neighbours: Neighbours::Eight, radius: 0.0, smooth: false, costs: [1.0; AREAS], bad_cost: None }
    }
}

impl PathOptions {
    /// The largest radius, in cells.
    pub const MAX_RADIUS: f32 = 7.5;

    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Four or eight neighbours.
    pub fn neighbours(self, neighbours: Neighbours) -> Self {
        Self { neighbours, ..self }
    }

    /// Keeps to cells whose centre is at least this far from every wall. Up to 0.5, that is every free cell.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Leaves out the turns that a straight line can skip without touching a wall or costing more.
    pub fn smooth(self, smooth: bool) -> Self {
        Self { smooth, ..self }
    }

    /// What a unit of distance costs in an area: from 0.01 to 1000, or infinity to forbid it.
    pub fn cost(mut self, area: u8, cost: f32) -> Self {
        match self.costs.get_mut(usize::from(area)) {
            Some(slot) if (0.01..=1000.0).contains(&cost) || cost == f32::INFINITY => *slot = cost,
            _ => self.bad_cost = Some(area),
        }
        self
    }
}

/// A grid as one kind of agent finds it.
#[derive(Clone)]
pub(super) struct Terrain<'a> {
    pub grid: &'a Grid,
    pub radius: f32,
    pub diagonals: bool,
    /// The least clearance of a cell in which the agent fits.
    pub room: u8,
    /// Whether all the areas on the map cost the same, and can be entered.
    pub uniform: bool,
    /// By area; infinite for walls.
    pub costs: [f32; AREAS + 1],
    /// By area, half a straight and half a diagonal step: a step is paid half in each of its cells.
    halves: [[u64; 2]; AREAS + 1],
    /// A straight and a diagonal step in the cheapest area.
    least: [u64; 2],
}

impl<'a> Terrain<'a> {
    pub fn new(grid: &'a Grid, options: &PathOptions) -> Result<Self, PathError> {
        if let Some(area) = options.bad_cost {
            return Err(PathError::BadCost(area));
        }
        if !(0.0..=PathOptions::MAX_RADIUS).contains(&options.radius) {
            return Err(PathError::BadRadius);
        }
        let mut costs = [f32::INFINITY; AREAS + 1];
        let mut halves = [[0; 2]; AREAS + 1];
        let (mut cheapest, mut dearest) = (f32::INFINITY, 0f32);
        let halve =
            |cost: f32| [1.0, std::f64::consts::SQRT_2].map(|step| (f64::from(cost) * step * UNIT / 2.0) as u64);
        for area in (0..AREAS).filter(|&area| grid.counts[area] > 0) {
            costs[area] = options.costs[area];
            halves[area] = halve(costs[area].min(1000.0));
            (cheapest, dearest) = (cheapest.min(costs[area]), dearest.max(costs[area]));
        }
        Ok(Self {
            grid,
            radius: options.radius,
            diagonals: options.neighbours == Neighbours::Eight,
            room: ((4.0 * options.radius * options.radius).ceil() as u8).max(1),
            uniform: cheapest == dearest && dearest.is_finite(),
            costs,
            halves,
            least: halve(cheapest.min(1000.0)).map(|half| 2 * half),
        })
    }

    #[inline]
    pub fn is_open(&self, index: usize) -> bool {
        self.grid.clearance[index] >= self.room && self.costs[usize::from(self.grid.areas[index])].is_finite()
    }

    pub fn admits(&self, cell: Cell) -> bool {
        self.grid.contains(cell) && self.is_open(self.grid.index(cell))
    }

    /// Why a search cannot start in this cell, if it cannot.
    pub fn check_start(&self, cell: Cell) -> Result<(), PathError> {
        match self.grid.area(cell) {
            _ if self.admits(cell) => Ok(()),
            _ if !self.grid.contains(cell) => Err(PathError::StartOffMap),
            Some(area) if self.costs[usize::from(area)].is_finite() => Err(PathError::StartTooTight),
            _ => Err(PathError::StartBlocked),
        }
    }

    /// Calls `visit` with the number in [`STEPS`], the index and the cost of each step from an open cell.
    #[inline]
    pub fn for_each_step(&self, index: usize, mut visit: impl FnMut(usize, usize, u64)) {
        let neighbour = |step: usize| {
            index.wrapping_add_signed(STEPS[step].1 as isize * self.grid.stride() + STEPS[step].0 as isize)
        };
        let half = |index: usize, kind: usize| self.halves[usize::from(self.grid.areas[index])][kind];
        let open = [0, 1, 2, 3].map(|step| self.is_open(neighbour(step)));
        for step in (0..4).filter(|&step| open[step]) {
            visit(step, neighbour(step), half(index, 0) + half(neighbour(step), 0));
            if self.diagonals && open[(step + 1) % 4] && self.is_open(neighbour(step + 4)) {
                visit(step + 4, neighbour(step + 4), half(index, 1) + half(neighbour(step + 4), 1));
            }
        }
    }

    /// The cost between two cells if nothing were in the way and all were of the cheapest area.
    #[inline]
    pub fn estimate(&self, from: Cell, to: Cell) -> u64 {
        let (across, down) = (u64::from(from.x.abs_diff(to.x)), u64::from(from.y.abs_diff(to.y)));
        let diagonal = if self.diagonals { across.min(down) } else { 0 };
        (across + down - 2 * diagonal) * self.least[0] + diagonal * self.least[1]
    }
}
