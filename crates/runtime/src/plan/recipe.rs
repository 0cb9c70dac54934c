//! The commonest kind of numeric action, which compares ints with constants and adds constants to them, in a form that
//! is applied without a branch on types or operators.

use alloc::vec::Vec;

use etho_format::Compare;

use super::domain::{Change, Check, Operand};

#[derive(Debug)]
pub(crate) struct Recipe {
    /// The word and shift of an int, and the lowest and highest value that it may have.
    needs: Vec<(usize, u32, [i64; 2])>,
    /// The word and shift of an int, its range, and what is added to it.
    additions: Vec<(usize, u32, [i64; 2], i64)>,
}

impl Recipe {
    pub(super) fn new(checks: &[Check], changes: &[Change], cost: Operand) -> Option<Self> {
        let need = |check: &Check| {
            let Check::Test { fact, op, with: Operand::Constant(with), swap, invert } = *check else { return None };
            let with = i64::from(u32::try_from(with).ok().filter(|_| fact.ones == u32::MAX.into())? as i32);
            let bounds = match (op, swap, invert) {
                (Compare::Same, _, false) => [with, with],
                (Compare::IntLess, false, false) => [i64::MIN, with - 1],
                (Compare::IntLess, false, true) => [with, i64::MAX],
                (Compare::IntLess, true, false) => [with + 1, i64::MAX],
                (Compare::IntLess, true, true) => [i64::MIN, with],
                _ => return None,
            };
            Some((fact.word, fact.shift, bounds))
        };
        let addition = |change @ Change { fact, .. }: &Change| {
            Some((fact.word, fact.shift, fact.bounds().map(|bound| i64::from(bound as i32)), change.amount()?))
        };
        let needs = checks.iter().map(need).collect::<Option<_>>()?;
        let additions = changes.iter().map(addition).collect::<Option<_>>()?;
        (!matches!(cost, Operand::Predicted(_))).then_some(Self { needs, additions })
    }

    #[inline(always)]
    pub fn allows(&self, state: &[u64]) -> bool {
        self.needs.iter().all(|&(word, shift, [low, high])| (low..=high).contains(&int(state[word], shift)))
    }

    #[inline(always)]
    pub fn apply(&self, state: &mut [u64]) {
        for &(word, shift, [low, high], amount) in &self.additions {
            let old = int(state[word], shift);
            state[word] ^= u64::from((old ^ (old + amount).max(low).min(high)) as u32) << shift;
        }
    }
}

#[inline(always)]
fn int(word: u64, shift: u32) -> i64 {
    ((word >> shift) as i32).into()
}
