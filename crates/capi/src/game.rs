//! The game's callbacks.

use std::cell::Cell;
use std::ffi::{c_char, c_void};

use etho_runtime::{Batch, Fault, Game, Row};

use crate::batch::{self, EthoBatch};
use crate::handles::EthoAgent;
use crate::result::c_string;

/// Called for a batch of agents. It must return: no exception or longjmp may leave it.
pub type EthoBatchCallback = Option<unsafe extern "C" fn(user: *mut c_void, batch: *const EthoBatch)>;

/// Called when an agent has hit a cap and goes on. The message names it, the source line and the cause.
pub type EthoFaultCallback = Option<unsafe extern "C" fn(user: *mut c_void, agent: EthoAgent, message: *const c_char)>;

/// What a crowd calls. Any callback may be null. Every start has exactly one end: an answer, or an abort.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EthoGame {
    /// Passed to each callback.
    pub user: *mut c_void,
    /// An action starts. Without an answer it keeps running.
    pub start: EthoBatchCallback,
    /// A think has reached a running action again, with fresh arguments.
    pub update: EthoBatchCallback,
    /// A running action must stop. There are no arguments.
    pub abort: EthoBatchCallback,
    pub command: EthoBatchCallback,
    /// Without a reply, the answer is its type's zero.
    pub query: EthoBatchCallback,
    /// If it is null, the first fault of each kind goes to stderr.
    pub fault: EthoFaultCallback,
}

#[derive(Default)]
pub(crate) struct Callbacks {
    pub game: EthoGame,
    /// Room for the largest batch so far.
    rows: Vec<Row>,
    /// Which of a tick's jobs it serves.
    pub job: u32,
}

// SAFETY: the raw pointer is the game's own `user`, whose use from any thread the header leaves to the game.
unsafe impl Send for Callbacks {}

impl Callbacks {
    fn call(&mut self, callback: EthoBatchCallback, batch: &mut Batch) {
        if let Some(callback) = callback {
            let rows = batch.list_rows(&mut self.rows);
            batch::lend(batch, rows, self.job, |lent| unsafe { callback(self.game.user, lent) });
        }
    }
}

impl Game for Callbacks {
    fn start(&mut self, batch: &mut Batch) {
        self.call(self.game.start, batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        self.call(self.game.update, batch);
    }

    fn abort(&mut self, batch: &mut Batch) {
        self.call(self.game.abort, batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        self.call(self.game.command, batch);
    }

    fn query(&mut self, batch: &mut Batch) {
        self.call(self.game.query, batch);
    }

    fn fault(&mut self, fault: &Fault) {
        let Some(callback) = self.game.fault else { return fault.print_if_first() };
        // The callback may tick another crowd.
        let outer = IS_FIRST_FAULT.replace(fault.is_first());
        unsafe { callback(self.game.user, fault.agent().into(), c_string(&fault.to_string()).as_ptr()) };
        IS_FIRST_FAULT.set(outer);
    }
}

thread_local! {
    static IS_FIRST_FAULT: Cell<bool> = const { Cell::new(false) };
}

/// Inside the fault callback: 1 if this is the crowd's first fault of its kind. Otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn etho_fault_is_first() -> u8 {
    IS_FIRST_FAULT.get().into()
}
