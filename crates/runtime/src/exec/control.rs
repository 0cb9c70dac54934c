//! The instruction loop, with the instructions that steer lanes. It is compiled for each vector width, and again for
//! blocks of one group, where a set of lanes is a single number.

use etho_format::{Bit, Logic, Op, Range};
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
        if self.block.width == 1 {
            dispatch!(level, simd => self.steer::<_, 1>(simd, range));
        } else {
            dispatch!(level, simd => self.steer::<_, GROUPS>(simd, range));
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

    #[inline(always)]
    fn steer<S: Simd, const W: usize>(&mut self, simd: S, range: Range) {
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
                        next = target;
                    }
                }
                Op::Keep { lanes, when, invert, rest, target } => {
                    let all = self.get::<W>(lanes);
                    let kept = all.those(self.get(when), invert);
                    self.put(lanes, kept);
                    self.add(rest, all.without(kept));
                    if kept.is_empty() {
                        next = target;
                    }
                }
                Op::Split { lanes, when, invert, taken, target } => {
                    let all = self.get::<W>(lanes);
                    let chosen = all.those(self.get(when), invert);
                    self.put(lanes, all.without(chosen));
                    self.put(taken, chosen);
                    if chosen.is_empty() {
                        next = target;
                    }
                }
                Op::Run { lanes, when, invert, only, link } => {
                    let given = self.get::<W>(lanes).those(self.get(when), invert).and(self.get(only));
                    let mut link = (!given.is_empty()).then_some(link);
                    while let Some(handler) = link.map(|link| &program.links[link as usize]) {
                        let given = given.and(self.get(handler.only));
                        if !given.is_empty() {
                            self.put(Bit::GIVEN, given);
                            self.run(handler.code);
                        }
                        link = handler.next;
                    }
                }
                Op::Once { flag, target } => {
                    if core::mem::replace(&mut self.scratch.flags[flag as usize], true) {
                        next = target;
                    }
                }
                Op::Compare { op, to, lanes, a, b } => {
                    let (columns, mut result) = (self.columns(), Set::<W>::NONE);
                    let active = Active::new(self.block.bit(lanes), W, self.context.world.kernels);
                    kernels::compare(simd, op, active, &mut result.0, columns.source(a), columns.source(b));
                    self.put(to, result);
                }
                Op::Act { lanes, site, state, success, failure, running, ref args } => {
                    let (all, before) = (self.get::<W>(lanes), self.get(state));
                    let (starting, going_on) = (all.without(before), all.and(before));
                    self.put(lanes, Set::<W>::NONE);
                    for (phase, set) in [(Phase::Start, starting), (Phase::Update, going_on)] {
                        if !set.is_empty() {
                            let mask = set.mask();
                            self.call(phase, site, &mask, mask.used(W), args);
                        }
                    }
                    let mut still = all;
                    if self.scratch.answers.any {
                        let [succeeded, failed] = self.scratch.answers.take(W).map(|mask| Set::of(&mask).and(all));
                        still = all.without(succeeded).without(failed);
                        self.add(success, succeeded);
                        self.add(failure, failed);
                        self.add(Bit::WAKE, going_on.without(still));
                    }
                    self.put(state, before.without(all).or(still));
                    self.add(running, still);
                }
                Op::Abort { site, state } => {
                    let before = self.get::<W>(state);
                    let aborted = before.and(self.get(Bit::GIVEN));
                    if !aborted.is_empty() {
                        self.put(state, before.without(aborted));
                        let mask = aborted.mask();
                        self.notify(Phase::Abort, site, &mask, mask.used(W), &[]);
                    }
                }
                Op::Each { lanes, length, cap, index, body, end } => {
                    self.each(lanes, length, cap, index, body, Range { start: next, end });
                    next = end;
                }
                _ => self.step(op, next - 1),
            }
        }
    }
}
