//! Deadlines: setting them, testing them, and those that outlive their node.

use etho_format::{Bit, Builtin, Op, Word};

use super::{emit::Emitter, truth::Truth};
use crate::ir::{Expr, Type};

/// A deadline that is looked at only while `armed` is set, so that it costs nothing once it has passed.
#[derive(Clone, Copy, Debug)]
pub(super) struct CooldownTimer {
    armed: Bit,
    until: u32,
}

impl Emitter<'_> {
    /// Sets the moment in two state words to `seconds` from now.
    pub(super) fn set_deadline(&mut self, at: u32, lanes: Bit, seconds: &Expr) {
        let seconds = self.word(seconds, lanes);
        self.op(Op::Deadline { low: Word::state(at), high: Word::state(at + 1), lanes, seconds });
    }

    pub(super) fn set_to_now(&mut self, at: u32, lanes: Bit) {
        let now = self.builtins(&[Builtin::NowLow, Builtin::NowHigh], lanes);
        self.set_state(at, lanes, now);
    }

    pub(super) fn seconds_since(&mut self, at: u32, lanes: Bit) -> Word {
        self.compute(|to| Op::Since { to, lanes, low: Word::state(at), high: Word::state(at + 1) })
    }

    pub(super) fn is_never(&mut self, at: u32, lanes: Bit) -> Truth {
        let never = [self.int(0); 2];
        self.equal(Type::Moment, lanes, &[at, at + 1].map(Word::state), &never)
    }

    pub(super) fn reached(&mut self, at: u32, lanes: Bit) -> Truth {
        let (low, high) = (Word::state(at), Word::state(at + 1));
        self.probe_timer(lanes, true, &[low, high]);
        self.test(|to| Op::Reached { to, lanes, low, high })
    }

    /// The part's cooldown timer of this name, if it needs one.
    pub(super) fn named_timer(&self, part: u32, name: &str) -> Option<CooldownTimer> {
        let armed = Bit(self.layout.cell(part, name)?);
        Some(CooldownTimer { armed, until: self.cell(part, &format!("{name} until")) })
    }

    /// The timer of a `Cooldown` node.
    pub(super) fn cooldown_timer(&self, part: u32, key: Option<&String>) -> Option<CooldownTimer> {
        let Some(key) = key else { return self.named_timer(part, "cooldown") };
        let cells = &self.layout.schema.cells[self.layout.shared_cells[key] as usize..];
        Some(CooldownTimer { armed: Bit(cells[0].at), until: cells[1].at })
    }

    pub(super) fn arm(&mut self, timer: Option<CooldownTimer>, lanes: Bit, seconds: &Expr) {
        if let Some(CooldownTimer { armed, until }) = timer {
            self.if_any(lanes, |this| {
                this.set_deadline(until, lanes, seconds);
                this.add(armed, lanes);
            });
        }
    }

    /// Whether the deadline is still ahead.
    pub(super) fn is_cooling(&mut self, timer: Option<CooldownTimer>, lanes: Bit) -> Truth {
        let Some(CooldownTimer { armed, until }) = timer else { return false.into() };
        self.if_any_in(lanes, armed, |this| {
            let waiting = this.those(lanes, armed);
            let reached = this.reached(until, waiting);
            this.assign(armed, waiting, reached.negated());
        });
        armed.into()
    }
}
