//! A map of square cells, each a wall or part of an area, with every cell's distance to the nearest wall.

mod flow;
mod jump;
mod line;
mod map_file;
mod navigator;
mod options;
mod queue;
mod search;

pub use flow::FlowField;
pub use map_file::GridError;
pub use navigator::GridNavigator;
pub use options::{Neighbours, PathOptions};
pub use search::Pathfinder;

use crate::Vec2;
use jump::FreeBits;

const AREAS: usize = 16;
const WALL: u8 = AREAS as u8;
/// Walls farther away than this many cells do not show in a clearance.
const REACH: i32 = 8;

/// A cell's column and row, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell that holds a point. A NaN gives a cell that is off every map.
    #[inline]
    pub fn at(point: Vec2) -> Self {
        let round = |value: f32| if value.is_nan() { i32::MIN } else { crate::sense::floor(value + 0.5) };
        Self::new(round(point.x), round(point.y))
    }

    /// The cell's middle. Cells are one unit wide, and cell (3, 4) is centred on the point (3, 4).
    #[inline]
    pub fn center(self) -> Vec2 {
        Vec2::new(self.x as f32, self.y as f32)
    }
}

/// A map of square cells. Everything beyond its edge counts as wall.
#[derive(Clone, Debug)]
pub struct Grid {
    width: i32,
    height: i32,
    /// Row by row, inside a border of walls, so that a step from a free cell needs no test of the edge.
    areas: Vec<u8>,
    /// The square of twice the distance from the cell's centre to the nearest wall, up to 255; 0 for a wall.
    clearance: Vec<u8>,
    /// The free cells as each straight step meets them.
    free: [FreeBits; 4],
    /// How many cells each area has, then how many are walls.
    counts: [u32; AREAS + 1],
    revision: u64,
}

impl Grid {
    /// The most columns, and the most rows.
    pub const MAX_SIDE: usize = 4096;

    /// A grid without walls, all in area 0.
    pub fn new(width: usize, height: usize) -> Result<Self, GridError> {
        Self::from_fn(width, height, |_| Some(0))
    }

    /// A grid whose cells are what `area` says: `None` for a wall, else an area from 0 to 15.
    pub fn from_fn(width: usize, height: usize, mut area: impl FnMut(Cell) -> Option<u8>) -> Result<Self, GridError> {
        Self::check_size(width, height).map_err(GridError::new)?;
        let cells = (width + 2) * (height + 2);
        let (width, height) = (width as i32, height as i32);
        let (areas, clearance) = (vec![WALL; cells], vec![0; cells]);
        let free = [0, 1, 2, 3].map(|step| FreeBits::new(width, height, step));
        let mut grid = Self { width, height, areas, clearance, free, counts: [0; AREAS + 1], revision: 0 };
        for cell in (0..height).flat_map(|y| (0..width).map(move |x| Cell::new(x, y))) {
            grid.put(cell, area_code(area(cell))?);
        }
        grid.measure_clearance(Cell::new(0, 0), Cell::new(width - 1, height - 1));
        Ok(grid)
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width as usize
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height as usize
    }

    /// Whether the cell is on the map.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (cell.x as u32) < self.width as u32 && (cell.y as u32) < self.height as u32
    }

    /// The cell's area, or `None` for a wall.
    #[inline]
    pub fn area(&self, cell: Cell) -> Option<u8> {
        let code = if self.contains(cell) { self.areas[self.index(cell)] } else { WALL };
        (code != WALL).then_some(code)
    }

    /// Makes a cell a wall (`None`) or part of an area: a door shuts, a bridge is built.
    pub fn set(&mut self, cell: Cell, area: Option<u8>) -> Result<(), GridError> {
        if !self.contains(cell) {
            return Err(GridError::new(format!("cell {},{} is off the map", cell.x, cell.y)));
        }
        let (before, code) = (self.areas[self.index(cell)], area_code(area)?);
        if before != code {
            self.counts[usize::from(before)] -= 1;
            self.put(cell, code);
            self.revision += 1;
            let low = Cell::new((cell.x - REACH).max(0), (cell.y - REACH).max(0));
            let high = Cell::new((cell.x + REACH).min(self.width - 1), (cell.y + REACH).min(self.height - 1));
            self.measure_clearance(low, high);
        }
        Ok(())
    }

    /// How many changes [`Grid::set`] has made.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    fn put(&mut self, cell: Cell, code: u8) {
        let index = self.index(cell);
        self.areas[index] = code;
        self.counts[usize::from(code)] += 1;
        self.free.iter_mut().for_each(|bits| bits.set(cell, code != WALL));
    }

    fn check_size(width: usize, height: usize) -> Result<(), String> {
        let sides = 1..=Self::MAX_SIDE;
        match sides.contains(&width) && sides.contains(&height) {
            true => Ok(()),
            false => Err(format!("a map's sides must be 1 to {} cells, not {width} by {height}", Self::MAX_SIDE)),
        }
    }

    #[inline]
    fn stride(&self) -> isize {
        self.width as isize + 2
    }

    /// Where a cell of the map or its border is stored.
    #[inline]
    fn index(&self, cell: Cell) -> usize {
        ((cell.y + 1) * (self.width + 2) + cell.x + 1) as usize
    }

    #[inline]
    fn cell(&self, index: usize) -> Cell {
        let stride = self.width as u32 + 2;
        Cell::new((index as u32 % stride) as i32 - 1, (index as u32 / stride) as i32 - 1)
    }

    /// Measures the cells from `low` to `high`, both included: first along rows, then across them.
    fn measure_clearance(&mut self, low: Cell, high: Cell) {
        let term = |cells: i32| if cells == 0 { 0 } else { (2 * cells - 1).min(16).pow(2).min(255) as u8 };
        let columns = (high.x - low.x + 1) as usize;
        let (top, bottom) = ((low.y - REACH).max(-1), (high.y + REACH).min(self.height));
        let (left, right) = ((low.x - REACH).max(-1), (high.x + REACH).min(self.width));
        let mut along_rows = Vec::with_capacity(columns * (bottom - top + 1) as usize);
        let mut gaps = vec![0; (right - left + 1) as usize];
        for y in top..=bottom {
            let row = &self.areas[self.index(Cell::new(left, y))..][..gaps.len()];
            let mut run = REACH;
            for (gap, &area) in gaps.iter_mut().zip(row) {
                run = if area == WALL { 0 } else { run + 1 };
                *gap = run;
            }
            run = REACH;
            for gap in gaps.iter_mut().rev() {
                run = (run + 1).min(*gap);
                *gap = run;
            }
            along_rows.extend(gaps[(low.x - left) as usize..][..columns].iter().map(|&gap| term(gap)));
        }
        for y in low.y..=high.y {
            let first = self.index(Cell::new(low.x, y));
            let row = &mut self.clearance[first..][..columns];
            row.fill(u8::MAX);
            for other in (y - REACH).max(top)..=(y + REACH).min(bottom) {
                let across = term((other - y).abs());
                for (best, along) in row.iter_mut().zip(&along_rows[(other - top) as usize * columns..]) {
                    *best = (*best).min(along.saturating_add(across));
                }
            }
        }
    }
}

fn area_code(area: Option<u8>) -> Result<u8, GridError> {
    match area {
        Some(area) if area >= WALL => Err(GridError::new(format!("areas are numbered 0 to 15, not {area}"))),
        _ => Ok(area.unwrap_or(WALL)),
    }
}
