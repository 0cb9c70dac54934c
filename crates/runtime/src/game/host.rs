//! The game as the executor holds it, so that a panic in a callback cannot leave a think half done, and so that the
//! game and the executor each run in their own floating-point mode.

use alloc::vec::Vec;

use etho_format::DefaultFloatMode;

use super::{Batch, Game};
use crate::exec::Phase;
use crate::live::journal;

pub(crate) struct Host<'g> {
    game: &'g mut dyn Game,
    pub caught: CaughtPanic,
    /// While the crowd records: what the game has done in its callbacks.
    pub journal: Vec<u8>,
    float_mode: DefaultFloatMode,
}

/// The first panic of a callback, if there was one. The mutex is never locked: it lets a crowd that holds one be `Sync`.
#[derive(Debug, Default)]
pub(crate) struct CaughtPanic(
    #[cfg(feature = "std")] Option<std::sync::Mutex<alloc::boxed::Box<dyn core::any::Any + Send>>>,
);

impl CaughtPanic {
    /// Lets the panic go on.
    #[inline]
    pub fn resume(self) {
        #[cfg(feature = "std")]
        if let Some(panic) = self.0 {
            std::panic::resume_unwind(panic.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner));
        }
    }

    /// Takes over a later panic, unless it has one.
    #[cfg_attr(not(feature = "std"), allow(unused_variables))]
    pub fn keep_first(&mut self, later: Self) {
        #[cfg(feature = "std")]
        if self.0.is_none() {
            *self = later;
        }
    }

    #[inline(always)]
    pub fn guard<T>(&mut self, call: impl FnOnce() -> T) -> Option<T> {
        #[cfg(feature = "std")]
        return match std::panic::catch_unwind(core::panic::AssertUnwindSafe(call)) {
            Ok(result) => Some(result),
            Err(panic) => {
                self.0.get_or_insert(panic.into());
                None
            }
        };
        #[cfg(not(feature = "std"))]
        Some(call())
    }
}

impl<'g> Host<'g> {
    #[inline]
    pub fn new(game: &'g mut dyn Game) -> Self {
        Self { game, caught: CaughtPanic::default(), journal: Vec::new(), float_mode: DefaultFloatMode::enter() }
    }

    /// The same, but [`Host::take_float_mode_back`] or [`Host::call`] must come before anything is computed.
    #[inline]
    pub fn in_game_mode(game: &'g mut dyn Game) -> Self {
        Self { game, caught: CaughtPanic::default(), journal: Vec::new(), float_mode: DefaultFloatMode::lent() }
    }

    /// Reading the floating-point mode is most of a call's cost, so this leaves it to [`Host::take_float_mode_back`].
    #[inline(always)]
    pub fn call_in_game_mode(&mut self, phase: Phase, batch: &mut Batch) {
        if crate::CAN_RECORD && batch.context.world.is_recording {
            journal::call(self, phase, batch);
        } else {
            self.float_mode.lend();
            self.caught.guard(|| phase.dispatch(self.game, batch));
        }
    }

    #[inline(always)]
    pub fn take_float_mode_back(&mut self) {
        self.float_mode.take_back();
    }

    pub fn take_journal(&mut self) -> Vec<u8> {
        core::mem::take(&mut self.journal)
    }

    /// Runs any of the game's code. `None` if it panics.
    #[inline(always)]
    pub fn call<T>(&mut self, call: impl FnOnce(&mut dyn Game) -> T) -> Option<T> {
        self.float_mode.call_host(|| self.caught.guard(|| call(self.game)))
    }
}
