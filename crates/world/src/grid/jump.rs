//! Jump point search (Harabor and Grastien) without corner cutting.
//!
//! Where all cells cost the same, most shortest paths are reorderings of each other. Taking diagonal steps first
//! leaves one of them, which turns only at the corner of a wall, so the cells between need never enter the queue.
//! On a cluttered map the time goes in mispredicted branches, hence the table and the bit scans.

use super::options::{STEPS, Terrain};
use super::{Cell, Grid};

/// A jump stops after this many cells, so that a short search on an open map does not scan all of it. It is also what
/// one load of [`FreeBits`] covers.
const LONGEST: i32 = 48;

/// The steps worth trying, as bits, by the heading (see [`heading_number`]) and the bits of the free neighbours.
static WORTH_TRYING: [[u8; 256]; 9] = {
    let mut table = [[0; 256]; 9];
    let mut entry = 0;
    while entry < 9 * 256 {
        let (came, free) = (entry / 256, (entry % 256) as u8);
        let (x, y) = if came < 8 { STEPS[came] } else { (0, 0) };
        table[heading_number(x, y)][free as usize] = worth_trying(came, free);
        entry += 1;
    }
    table
};

const fn heading_number(x: i32, y: i32) -> usize {
    (3 * y + x + 4) as usize
}

/// `came` is the step by which the cell was entered, or 8 at the start.
const fn worth_trying(came: usize, free: u8) -> u8 {
    let straights = free & 0xF;
    let legal = straights | free & (straights & (straights >> 1 | straights << 3)) << 4;
    let mut wanted = match came {
        0..4 => 1 << came,
        4..8 => 1 << came | 1 << (came - 4) | 1 << ((came + 1) % 4),
        _ => 0xFF,
    };
    // Where a wall beside the way has just ended, only this cell leads round it.
    if came < 4 && free & 16 << ((came + 1) % 4) == 0 {
        wanted |= 1 << ((came + 1) % 4) | 16 << came;
    }
    if came < 4 && free & 16 << ((came + 2) % 4) == 0 {
        wanted |= 17 << ((came + 3) % 4);
    }
    wanted & legal
}

/// Calls `visit` with each cell worth queueing from `here`, which was entered along `heading`.
#[inline]
pub(super) fn for_each_jump(
    terrain: &Terrain,
    here: Cell,
    heading: (i32, i32),
    goal: Cell,
    mut visit: impl FnMut(Cell),
) {
    let scan = Scan { grid: terrain.grid, room: terrain.room, goal };
    let mut free = 0;
    for (step, (x, y)) in STEPS.into_iter().enumerate() {
        free |= usize::from(scan.is_free(here.x + x, here.y + y)) << step;
    }
    let mut steps = WORTH_TRYING[heading_number(heading.0, heading.1)][free];
    while steps != 0 {
        let step = steps.trailing_zeros() as usize;
        steps &= steps - 1;
        let cells = if step < 4 { scan.straight(here, step) } else { scan.diagonal(here, step) };
        if cells > 0 {
            visit(Cell::new(here.x + STEPS[step].0 * cells, here.y + STEPS[step].1 * cells));
        }
    }
}

struct Scan<'a> {
    grid: &'a Grid,
    room: u8,
    goal: Cell,
}

impl Scan<'_> {
    #[inline]
    fn is_free(&self, x: i32, y: i32) -> bool {
        self.grid.clearance[self.grid.index(Cell::new(x, y))] >= self.room
    }

    /// How many straight steps lead to the next cell worth queueing; 0 at a dead end.
    #[inline(always)]
    fn straight(&self, from: Cell, step: usize) -> i32 {
        let (x, y) = STEPS[step];
        let (cells, is_wall) = if self.room == 1 { self.grid.free[step].scan(from) } else { self.walk(from, x, y) };
        let (across, down) = (self.goal.x - from.x, self.goal.y - from.y);
        match across * y == down * x && (1..cells).contains(&(across * x + down * y)) {
            true => across * x + down * y,
            false => cells * i32::from(!is_wall),
        }
    }

    /// The same as [`FreeBits::scan`], cell by cell, for an agent too wide for some free cells.
    fn walk(&self, mut at: Cell, x: i32, y: i32) -> (i32, bool) {
        for cells in 1..=LONGEST {
            at = Cell::new(at.x + x, at.y + y);
            let opens =
                |side_x: i32, side_y: i32| self.is_free(side_x, side_y) && !self.is_free(side_x - x, side_y - y);
            let is_wall = !self.is_free(at.x, at.y);
            if is_wall || opens(at.x + y, at.y + x) || opens(at.x - y, at.y - x) {
                return (cells, is_wall);
            }
        }
        (LONGEST, false)
    }

    /// The first step must be known to be legal.
    #[inline]
    fn diagonal(&self, mut at: Cell, step: usize) -> i32 {
        let (x, y) = STEPS[step];
        for cells in 1..=LONGEST {
            at = Cell::new(at.x + x, at.y + y);
            if self.straight(at, step % 4) + self.straight(at, (step + 1) % 4) > 0 || at == self.goal {
                return cells;
            }
            if !(self.is_free(at.x + x, at.y) & self.is_free(at.x, at.y + y) & self.is_free(at.x + x, at.y + y)) {
                return 0;
            }
        }
        LONGEST
    }
}

/// A bit for each free cell, inside a border of walls, laid out so that one straight step leads to the next bit.
#[derive(Clone, Debug)]
pub(super) struct FreeBits {
    /// With a word to spare at the end, so that one can be loaded at any cell.
    bytes: Vec<u8>,
    /// A cell's bit is `origin + x * per_column + y * per_row`.
    origin: i32,
    per_column: i32,
    per_row: i32,
    /// The bits from one line to the next.
    stride: usize,
}

impl FreeBits {
    pub fn new(width: i32, height: i32, step: usize) -> Self {
        let (x, y) = STEPS[step];
        let stride = 2 + if y == 0 { width } else { height };
        Self {
            bytes: vec![0; ((width + 2) * (height + 2)) as usize / 8 + 9],
            origin: stride + if x + y > 0 { 1 } else { stride - 2 },
            per_column: if y == 0 { x } else { stride },
            per_row: if y == 0 { stride } else { y },
            stride: stride as usize,
        }
    }

    pub fn set(&mut self, cell: Cell, free: bool) {
        let bit = self.bit(cell);
        self.bytes[bit / 8] = self.bytes[bit / 8] & !(1 << (bit % 8)) | u8::from(free) << (bit % 8);
    }

    #[inline]
    fn bit(&self, cell: Cell) -> usize {
        (self.origin + cell.x * self.per_column + cell.y * self.per_row) as usize
    }

    /// The steps to the first wall or the first cell beside which a wall ends, and whether it is a wall.
    #[inline(always)]
    fn scan(&self, from: Cell) -> (i32, bool) {
        let load =
            |bit: usize| self.bytes[bit / 8..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word) >> (bit % 8));
        let bit = self.bit(from);
        let (before, middle, after) = (load(bit - self.stride), load(bit), load(bit + self.stride));
        let stops = !middle | before & !(before << 1) | after & !(after << 1) | 1 << LONGEST;
        let cells = (stops & !1).trailing_zeros();
        (cells as i32, middle >> cells & 1 == 0)
    }
}
