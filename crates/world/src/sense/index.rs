//! A spatial hash that is rebuilt each tick by one counting sort.
//!
//! Space is cut into rows of cells along x. A row is hashed to a place in the table and its cells follow each other
//! from there, so a query reads one run of memory for each row, and a far-away point costs nothing.

use crate::Vec3;

/// Something that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearby {
    /// The id that it was given in the index.
    pub id: usize,
    /// Where it is.
    pub position: Vec3,
    /// How far that is from the query's centre.
    pub distance: f32,
}

/// Points in space, for finding those near a place at a cost that depends on their density and not on their number.
#[derive(Clone, Debug)]
pub struct SpatialIndex {
    cell_size: f32,
    per_unit: f32,
    entries: Vec<Entry>,
    /// Where each bucket's entries begin, then where the last one's end. The number of buckets is a power of two.
    starts: Vec<u32>,
    unsorted: Vec<(u32, Entry)>,
    /// The box of cells that holds every entry.
    low: [i32; 3],
    high: [i32; 3],
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    position: Vec3,
    /// Tells the entry from those of other rows in the same bucket.
    row: u32,
    id: usize,
}

impl SpatialIndex {
    /// An empty index. Queries are fastest when a cell holds a few points; a size that is not positive counts as 1.
    pub fn new(cell_size: f32) -> Self {
        let cell_size = if cell_size.is_normal() && cell_size > 0.0 { cell_size } else { 1.0 };
        let (entries, starts, unsorted) = (Vec::new(), Vec::new(), Vec::new());
        Self { cell_size, per_unit: 1.0 / cell_size, entries, starts, unsorted, low: [0; 3], high: [0; 3] }
    }

    /// Replaces the contents with these ids and positions. A position that is not finite is left out.
    pub fn rebuild(&mut self, points: impl IntoIterator<Item = (usize, Vec3)>) {
        (self.low, self.high) = ([i32::MAX; 3], [i32::MIN; 3]);
        self.unsorted.clear();
        for (id, position) in points.into_iter().filter(|(_, position)| position.is_finite()) {
            let cell = self.cell(position, 0.0);
            for (axis, &at) in cell.iter().enumerate() {
                (self.low[axis], self.high[axis]) = (self.low[axis].min(at), self.high[axis].max(at));
            }
            let row = row_key(cell[1], cell[2]);
            self.unsorted.push((bucket(row, cell[0]), Entry { position, row, id }));
        }
        let mask = (2 * self.unsorted.len()).next_power_of_two() - 1;
        self.starts.clear();
        self.starts.resize(mask + 2, 0);
        for &(bucket, _) in &self.unsorted {
            self.starts[bucket as usize & mask] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.entries.resize(self.unsorted.len(), Entry::default());
        for &(bucket, entry) in self.unsorted.iter().rev() {
            let start = &mut self.starts[bucket as usize & mask];
            *start -= 1;
            self.entries[*start as usize] = entry;
        }
    }

    /// How many points it holds.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Calls `visit` once for each point within `range` of `center`, in an order that depends only on the contents.
    #[inline]
    pub fn within(&self, center: Vec3, range: f32, mut visit: impl FnMut(Nearby)) {
        if self.is_empty() || !center.is_finite() || range.is_nan() || range < 0.0 {
            return;
        }
        let (mut low, mut high, mut spans) = (self.cell(center, -range), self.cell(center, range), [0; 3]);
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].max(self.low[axis]), high[axis].min(self.high[axis]));
            if low[axis] > high[axis] {
                return;
            }
            spans[axis] = u64::from(high[axis].abs_diff(low[axis])) + 1;
        }
        let mut scan = |entries: &[Entry], row: Option<u32>| {
            for entry in entries {
                let offset = entry.position - center;
                let squared = offset.dot(offset);
                if (squared <= range * range) & row.is_none_or(|row| row == entry.row) {
                    visit(Nearby { id: entry.id, position: entry.position, distance: squared.sqrt() });
                }
            }
        };
        let buckets = self.starts.len() - 1;
        // Past these sizes a run would lap the table, or two rows share a key; reading everything is no slower then.
        if spans[0].saturating_mul(spans[1]).saturating_mul(spans[2]) >= buckets as u64
            || spans[1].max(spans[2]) > 0xFFFF
        {
            return scan(&self.entries, None);
        }
        let run = |first: usize, end: usize| &self.entries[self.starts[first] as usize..self.starts[end] as usize];
        for z in low[2]..=high[2] {
            for y in low[1]..=high[1] {
                let row = row_key(y, z);
                let first = bucket(row, low[0]) as usize & (buckets - 1);
                let end = first + spans[0] as usize;
                scan(run(first, end.min(buckets)), Some(row));
                if end > buckets {
                    scan(run(0, end - buckets), Some(row));
                }
            }
        }
    }

    /// Replaces `found` with the nearest `most` points within `range` that `wanted` accepts by their id, nearest
    /// first. Ties go to the lower id.
    pub fn nearest(
        &self,
        center: Vec3,
        range: f32,
        most: usize,
        mut wanted: impl FnMut(usize) -> bool,
        found: &mut Vec<Nearby>,
    ) {
        self.nearest_by(center, range, most, |near| wanted(near.id), |_| true, found);
    }

    /// Searches ever wider shells, so that in a throng only the closest are looked at. `cheap` is asked of all the
    /// points in a shell; `costly` from near to far, until there are enough.
    #[inline]
    pub(super) fn nearest_by(
        &self,
        center: Vec3,
        range: f32,
        most: usize,
        mut cheap: impl FnMut(&Nearby) -> bool,
        mut costly: impl FnMut(&Nearby) -> bool,
        found: &mut Vec<Nearby>,
    ) {
        found.clear();
        let (mut inner, mut outer) = (-1.0, self.cell_size);
        while found.len() < most && inner < range {
            // One wide shell is cheaper than two that nearly coincide.
            outer = if outer * 2.0 > range || outer > self.cell_size * 1e3 { range } else { outer };
            let (first, mut kept) = (found.len(), found.len());
            // The margin lets the test of the rounded distance decide, so that no point falls between two shells.
            self.within(center, outer * 1.0001, |near| {
                if near.distance > inner && near.distance <= outer && cheap(&near) {
                    found.push(near);
                }
            });
            found[first..].sort_unstable_by_key(|near| (near.distance.to_bits(), near.id));
            for candidate in first..found.len() {
                if kept < most && costly(&found[candidate]) {
                    found[kept] = found[candidate];
                    kept += 1;
                }
            }
            found.truncate(kept);
            (inner, outer) = (outer, outer * 2.5);
        }
    }

    #[inline]
    fn cell(&self, point: Vec3, shift: f32) -> [i32; 3] {
        let along = |value: f32| floor((value + shift) * self.per_unit);
        [along(point.x), along(point.y), along(point.z)]
    }
}

/// Rounds down, saturating. `f32::floor` is a library call on the default x86-64 target.
#[inline]
pub(crate) fn floor(value: f32) -> i32 {
    let whole = value as i32;
    whole.saturating_sub(i32::from(value < whole as f32))
}

#[inline]
fn row_key(y: i32, z: i32) -> u32 {
    u32::from(y as u16) | u32::from(z as u16) << 16
}

#[inline]
fn bucket(row: u32, x: i32) -> u32 {
    ((u64::from(row).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32).wrapping_add(x as u32)
}
