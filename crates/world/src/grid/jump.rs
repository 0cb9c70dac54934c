//! Jump point search (Harabor and Grastien) without corner cutting.
//!
//! Where all cells cost the same, most shortest paths are reorderings of each other. Taking diagonal steps first
//! leaves one of them, which turns only at the corner of a wall, so the cells between need never enter the queue.

use super::options::{STEPS, Terrain};

/// A jump stops after this many cells, so that a short search on an open map does not scan all of it.
const LONGEST: i32 = 32;

/// Calls `visit` with the offset of each cell worth queueing from `index`, which was entered along `heading`.
#[inline]
pub(super) fn for_each_jump(
    terrain: &Terrain,
    index: usize,
    heading: (i32, i32),
    goal: usize,
    mut visit: impl FnMut(i32, i32),
) {
    let scan = Scan { clearance: &terrain.grid.clearance, room: terrain.room, goal: goal as isize };
    let (at, stride) = (index as isize, terrain.grid.stride());
    let offset = |x: i32, y: i32| y as isize * stride + x as isize;
    let mut jump = |x: i32, y: i32| {
        let cells = match x != 0 && y != 0 {
            true => scan.diagonal(at, offset(x, 0), offset(0, y)),
            false => scan.straight(at, offset(x, y), offset(y, x)),
        };
        if cells > 0 {
            visit(x * cells, y * cells);
        }
    };
    match heading {
        (0, 0) => STEPS.into_iter().for_each(|(x, y)| jump(x, y)),
        (x, y) if x != 0 && y != 0 => [(x, 0), (0, y), (x, y)].into_iter().for_each(|(x, y)| jump(x, y)),
        (x, y) => {
            jump(x, y);
            for (side_x, side_y) in [(y, x), (-y, -x)] {
                if scan.opens(at, offset(x, y), offset(side_x, side_y)) {
                    jump(side_x, side_y);
                    jump(x + side_x, y + side_y);
                }
            }
        }
    }
}

struct Scan<'a> {
    clearance: &'a [u8],
    room: u8,
    goal: isize,
}

impl Scan<'_> {
    #[inline]
    fn is_free(&self, at: isize) -> bool {
        self.clearance[at as usize] >= self.room
    }

    /// Whether a wall on that side has just ended, so that only this cell leads round it.
    #[inline]
    fn opens(&self, at: isize, step: isize, side: isize) -> bool {
        self.is_free(at + side) & !self.is_free(at + side - step)
    }

    /// How many steps lead to the next cell worth queueing; 0 at a dead end.
    #[inline]
    fn straight(&self, mut at: isize, step: isize, side: isize) -> i32 {
        for cells in 1..=LONGEST {
            at += step;
            if !self.is_free(at) {
                return 0;
            }
            if (at == self.goal) | self.opens(at, step, side) | self.opens(at, step, -side) {
                return cells;
            }
        }
        LONGEST
    }

    #[inline]
    fn diagonal(&self, mut at: isize, across: isize, down: isize) -> i32 {
        for cells in 1..=LONGEST {
            if !(self.is_free(at + across) & self.is_free(at + down) & self.is_free(at + across + down)) {
                return 0;
            }
            at += across + down;
            if at == self.goal || self.straight(at, across, down) > 0 || self.straight(at, down, across) > 0 {
                return cells;
            }
        }
        LONGEST
    }
}
