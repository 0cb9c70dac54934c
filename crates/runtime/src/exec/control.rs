//! The instruction loop, with the instructions that steer lanes. It is compiled for each vector width, and again for
//! blocks of one group, where a set of lanes is a single number.

use etho_format::{Bit, Compare, Logic, Op, Range, Word};
use fearless_simd::{Simd, dispatch};

use super::kernels::{self, Active};
use super::{Exec, calls::Phase};
use crate::store::{GROUPS, Mask};

/// The first `W` groups of a set of lanes.
#[derive(Clone, Copy)]
struct Set<const W: usize>([u64; W]);

impl<const W: usize> Set<W> {
    const NONE: Self = Self([0; W]);

    #[inline(always)]
    fn of(mask: &Mask) -> Self {
        Self(core::array::from_fn(|group| mask.0[group]))
    }

    #[inline(always)]
    fn zip(self, other: Self, op: impl Fn(u64, u64) -> u64) -> Self {
        let mut result = self;
        for group in 0..W {
            result.0[group] = op(self.0[group], other.0[group]);
        }
        result
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }

    /// Those of the lanes where `when`, or with `invert` its negation, holds.
    #[inline(always)]
    fn those(self, when: Self, invert: bool) -> Self {
        let flip = u64::from(invert).wrapping_neg();
        self.zip(when, |lanes, when| lanes & (when ^ flip))
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0.iter().fold(0, |all, group| all | group) == 0
    }

    #[inline(always)]
    fn mask(self) -> Mask {
        let mut mask = Mask::NONE;
        mask.0[..W].copy_from_slice(&self.0);
        mask
    }
}

impl Exec<'_, '_> {
    pub(super) fn run(&mut self, range: Range) {
        let level = self.context.world.kernels.level;
        if !crate::IS_SMALL && self.block.width == 1 {
            dispatch!(level, simd => self.run_instructions::<_, 1>(simd, range));
        } else {
            dispatch!(level, simd => self.run_instructions::<_, GROUPS>(simd, range));
        }
    }

    #[inline(always)]
    fn get<const W: usize>(&self, bit: Bit) -> Set<W> {
        Set::of(self.block.bit(bit))
    }

    #[inline(always)]
    fn put<const W: usize>(&mut self, bit: Bit, set: Set<W>) {
        self.block.bit_mut(bit).0[..W].copy_from_slice(&set.0);
    }

    #[inline(always)]
    fn add<const W: usize>(&mut self, bit: Bit, set: Set<W>) {
        if bit != Bit::TRASH {
            self.put(bit, self.get(bit).or(set));
        }
    }

    #[cfg_attr(not(etho_small), inline(always))]
    fn run_chain<const W: usize>(&mut self, link: u32, lanes: Set<W>) {
        let mut link = (!lanes.is_empty()).then_some(link);
        while let Some(handler) = link.map(|link| &self.code.program.links[link as usize]) {
            let given = lanes.and(self.get(handler.only));
            if !given.is_empty() {
                self.put(Bit::GIVEN, given);
                self.run(handler.code);
            }
            link = handler.next;
        }
    }

    #[cfg_attr(not(etho_small), inline(always))]
    fn compare<S: Simd, const W: usize>(&self, simd: S, op: Compare, lanes: Bit, a: Word, b: Word) -> Set<W> {
        let (columns, mut result) = (self.columns(), Set::NONE);
        let active = Active::new(self.block.bit(lanes), W, self.context.world.kernels);
        kernels::compare(simd, op, active, &mut result.0, columns.source(a), columns.source(b));
        result
    }

    #[inline(always)]
    fn run_instructions<S: Simd, const W: usize>(&mut self, simd: S, range: Range) {
        let program = self.code.program;
        let code = program.code.get(..range.end as usize).unwrap_or_default();
        let mut next = range.start;
        while let Some(op) = code.get(next as usize) {
            next += 1;
            match *op {
                Op::Logic { op, to, a, b } => {
                    let (a, b) = (self.get::<W>(a), self.get(b));
                    let result = match op {
                        Logic::And => a.and(b),
                        Logic::Or => a.or(b),
                        Logic::AndNot => a.without(b),
                        Logic::Xor => a.zip(b, |a, b| a ^ b),
                    };
                    self.put(to, result);
                }
                Op::Merge { to, lanes, when, invert } => {
                    self.add(to, self.get::<W>(lanes).those(self.get(when), invert))
                }
                Op::Assign { to, lanes, when, invert } => {
                    let lanes = self.get::<W>(lanes);
                    self.put(to, self.get(to).without(lanes).or(lanes.those(self.get(when), invert)));
                }
                Op::Skip { lanes, when, target } => {
                    if self.get::<W>(lanes).and(self.get(when)).is_empty() {
                        jump(&mut next, target);
                    }
                }
                Op::Keep { lanes, when, invert, rest, target } => {
                    let all = self.get::<W>(lanes);
                    let kept = all.those(self.get(when), invert);
                    self.put(lanes, kept);
                    self.add(rest, all.without(kept));
                    if kept.is_empty() {
                        jump(&mut next, target);
                    }
                }
                Op::Split { lanes, when, invert, taken, target } => {
                    let all = self.get::<W>(lanes);
                    let chosen = all.those(self.get(when), invert);
                    self.put(lanes, all.without(chosen));
                    self.put(taken, chosen);
                    if chosen.is_empty() {
                        jump(&mut next, target);
                    }
                }
                Op::Run { lanes, when, invert, only, link } => {
                    let given = self.get::<W>(lanes).those(self.get(when), invert).and(self.get(only));
                    self.run_chain(link, given);
                }
                Op::Gate { lanes, compare, a, b, when, invert, only, link, splits, other, target } => {
                    let all = self.get::<W>(lanes);
                    let holds = match compare {
                        Some(op) => self.compare(simd, op, lanes, a, b),
                        None => self.get(when),
                    };
                    let passed = all.those(holds, invert);
                    let refused = all.without(passed);
                    self.run_chain(link, refused.and(self.get(only)));
                    if splits {
                        self.put(lanes, refused);
                        self.put(other, passed);
                    } else {
                        self.put(lanes, passed);
                        self.add(other, refused);
                    }
                    if passed.is_empty() {
                        jump(&mut next, target);
                    }
                }
                Op::Once { flag, target } => {
                    if core::mem::replace(&mut self.scratch.flags[flag as usize], true) {
                        jump(&mut next, target);
                    }
                }
                Op::Compare { op, to, lanes, a, b } => self.put(to, self.compare::<S, W>(simd, op, lanes, a, b)),
                Op::Act { lanes, site, state, commit, success, failure, running, ref args } => {
                    let (all, before) = (self.get::<W>(lanes), self.get(state));
                    let (starting, going_on) = (all.without(before), all.and(before));
                    self.put(lanes, Set::<W>::NONE);
                    if !starting.is_empty() {
                        self.run_chain(commit, starting);
                        let mask = starting.mask();
                        self.call(Phase::Start, site, &mask, mask.used(W), args);
                    }
                    if !going_on.is_empty() {
                        let mask = going_on.mask();
                        self.call(Phase::Update, site, &mask, mask.used(W), args);
                    }
                    let mut still = all;
                    if self.scratch.answers.any {
                        let [succeeded, failed] = self.scratch.answers.take::<W>();
                        let (succeeded, failed) = (all.and(Set(succeeded)), all.and(Set(failed)));
                        still = all.without(succeeded).without(failed);
                        self.add(success, succeeded);
                        self.add(failure, failed);
                        self.add(Bit::WAKE, going_on.without(still));
                    }
                    self.put(state, before.without(all).or(still));
                    self.add(running, still);
                }
                Op::Abort { mut site, mut state } => loop {
                    let before = self.get::<W>(state);
                    let aborted = before.and(self.get(Bit::GIVEN));
                    if !aborted.is_empty() {
                        self.put(state, before.without(aborted));
                        let mask = aborted.mask();
                        self.notify(Phase::Abort, site, &mask, mask.used(W), &[]);
                    }
                    // Siblings' aborts stand side by side, and most find nothing to do.
                    let Some(&Op::Abort { site: next_site, state: next_state }) = code.get(next as usize) else {
                        break;
                    };
                    (site, state, next) = (next_site, next_state, next + 1);
                },
                Op::Each { lanes, length, cap, index, body, end } => {
                    self.each(lanes, length, cap, index, body, Range { start: next, end });
                    next = end;
                }
                _ => self.step(op, next - 1),
            }
        }
    }
}

/// Kept a branch: as a conditional move it would put off a wrong guess until the next dispatch, which costs more.
#[inline(always)]
fn jump(next: &mut u32, target: u32) {
    core::hint::cold_path();
    *next = target;
}
