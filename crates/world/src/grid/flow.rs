//! Flow fields: one search from the goal that tells every cell which way to go.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::options::{STEPS, Terrain, UNIT};
use super::{Cell, Grid, PathOptions};
use crate::{PathError, Vec2};

/// The cheapest way to one goal from every cell, for a crowd. It describes the grid as it was when it was made.
#[derive(Clone, Debug)]
pub struct FlowField {
    width: i32,
    height: i32,
    goal: Cell,
    /// Laid out like the grid's cells; infinite where no path leads from.
    costs: Vec<f32>,
    /// The step by which the search came to each cell. Agents take it backwards.
    steps: Vec<u8>,
}

impl FlowField {
    /// Floods the grid from `goal`. If that is inside a wall, no cell reaches it.
    pub fn new(grid: &Grid, goal: Cell, options: &PathOptions) -> Result<Self, PathError> {
        let terrain = Terrain::new(grid, options)?;
        if !grid.contains(goal) {
            return Err(PathError::GoalOffMap);
        }
        let (mut costs, mut steps) = (vec![u64::MAX; grid.areas.len()], vec![0; grid.areas.len()]);
        let mut open = BinaryHeap::new();
        if terrain.admits(goal) {
            costs[grid.index(goal)] = 0;
            open.push(Reverse((0, grid.index(goal))));
        }
        while let Some(Reverse((cost, index))) = open.pop() {
            if cost == costs[index] {
                terrain.for_each_step(index, |step, next, price| {
                    if cost + price < costs[next] {
                        (costs[next], steps[next]) = (cost + price, step as u8);
                        open.push(Reverse((cost + price, next)));
                    }
                });
            }
        }
        let scale = |cost: u64| if cost == u64::MAX { f32::INFINITY } else { (cost as f64 / UNIT) as f32 };
        Ok(Self { width: grid.width, height: grid.height, goal, costs: costs.into_iter().map(scale).collect(), steps })
    }

    /// The cell that the field leads to.
    pub fn goal(&self) -> Cell {
        self.goal
    }

    /// The cost of the cheapest path from this cell, or `None` if there is none.
    pub fn cost(&self, from: Cell) -> Option<f32> {
        self.index(from).map(|index| self.costs[index])
    }

    /// The next cell on that path. At the goal it is the goal.
    pub fn next(&self, from: Cell) -> Option<Cell> {
        let (x, y) = STEPS[usize::from(self.steps[self.index(from)?])];
        Some(if from == self.goal { from } else { Cell::new(from.x - x, from.y - y) })
    }

    /// The direction from a point to the next cell's centre, of length 1, or zero on the goal's very centre.
    pub fn direction(&self, from: Vec2) -> Option<Vec2> {
        self.next(Cell::at(from)).map(|next| (next.center() - from).normalized())
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        let on_map = (0..self.width).contains(&cell.x) && (0..self.height).contains(&cell.y);
        let index = on_map.then(|| ((cell.y + 1) * (self.width + 2) + cell.x + 1) as usize)?;
        self.costs[index].is_finite().then_some(index)
    }
}
