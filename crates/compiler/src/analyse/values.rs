//! Sets of values: a few closed intervals, and perhaps NaN.
//!
//! Every scalar is a number here: a bool is 0 or 1, a variant its position, and an entity or text a number of its
//! own. The bounds of a float are 32-bit floats. A set may hold too much, never too little.

use crate::ir::Type;

/// With more pieces than this, the two closest are merged.
const PIECES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Values {
    /// Ascending and disjoint; those past `count` are zero.
    pieces: [(f64, f64); PIECES],
    count: u8,
    pub nan: bool,
}

impl Values {
    pub const NONE: Self = Self { pieces: [(0.0, 0.0); PIECES], count: 0, nan: false };
    /// Every float.
    pub const ANY: Self = Self::between(f64::NEG_INFINITY, f64::INFINITY).or_nan(true);
    pub const INTS: Self = Self::between(i32::MIN as f64, i32::MAX as f64);

    /// Empty if `low` is above `high`.
    pub const fn between(low: f64, high: f64) -> Self {
        let mut values = Self::NONE;
        if low <= high {
            values.pieces[0] = (low, high);
            values.count = 1;
        }
        values
    }

    pub fn only(value: f64) -> Self {
        Self::between(value, value).or_nan(value.is_nan())
    }

    pub fn truth(can_be_true: bool, can_be_false: bool) -> Self {
        Self::between(f64::from(!can_be_false), f64::from(can_be_true))
    }

    pub fn exactly(truth: bool) -> Self {
        Self::truth(truth, !truth)
    }

    pub const fn or_nan(mut self, nan: bool) -> Self {
        self.nan |= nan;
        self
    }

    /// Infinite when there is no number, so that `low() < x` is false.
    pub fn low(&self) -> f64 {
        self.pieces().first().map_or(f64::INFINITY, |piece| piece.0)
    }

    pub fn high(&self) -> f64 {
        self.pieces().last().map_or(f64::NEG_INFINITY, |piece| piece.1)
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0 && !self.nan
    }

    /// The one number that it holds.
    pub fn single(&self) -> Option<f64> {
        (self.low() == self.high() && !self.nan).then(|| self.low())
    }

    pub fn can_be(&self, truth: bool) -> bool {
        if truth { self.high() >= 1.0 } else { self.low() <= 0.0 }
    }

    /// As seconds, a count or a weight, for which NaN and negative numbers count as zero.
    pub fn as_amount(&self) -> (f64, f64) {
        (if self.nan { 0.0 } else { self.low().max(0.0) }, self.high().max(0.0))
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::collect(self.pieces().iter().chain(other.pieces()).copied()).or_nan(self.nan || other.nan)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let overlaps = |a: (f64, f64)| other.pieces().iter().map(move |b| (a.0.max(b.0), a.1.min(b.1)));
        Self::collect(self.pieces().iter().copied().flat_map(overlaps)).or_nan(self.nan && other.nan)
    }

    /// The numbers of type `ty` below `bound`.
    pub fn below(bound: f64, ty: Type) -> Self {
        let high = if ty == Type::Float { f64::from((bound as f32).next_down()) } else { bound - 1.0 };
        Self::between(f64::NEG_INFINITY, high)
    }

    /// The numbers of type `ty` above `bound`.
    pub fn above(bound: f64, ty: Type) -> Self {
        let low = if ty == Type::Float { f64::from((bound as f32).next_up()) } else { bound + 1.0 };
        Self::between(low, f64::INFINITY)
    }

    fn pieces(&self) -> &[(f64, f64)] {
        &self.pieces[..usize::from(self.count)]
    }

    fn collect(pieces: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut all = [(0.0, 0.0); PIECES * PIECES];
        let mut count = 0;
        for piece in pieces.filter(|piece| piece.0 <= piece.1) {
            all[count] = piece;
            count += 1;
        }
        all[..count].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        loop {
            let gap = |at: usize| if all[at].0 <= all[at - 1].1 { -1.0 } else { all[at].0 - all[at - 1].1 };
            let closest = (1..count).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            let Some(at) = closest.filter(|&at| count > PIECES || gap(at) < 0.0) else { break };
            all[at - 1].1 = all[at - 1].1.max(all[at].1);
            all.copy_within(at + 1..count, at);
            count -= 1;
        }
        let mut values = Self { count: count as u8, ..Self::NONE };
        values.pieces[..count].copy_from_slice(&all[..count]);
        values
    }
}
