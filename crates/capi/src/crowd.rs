//! Packs, crowds and ticks.

use etho_runtime::{Crowd, Options, OrderKind, Pack, Planning, Polled, Tick, Ticket};

use crate::game::{Callbacks, EthoGame};
use crate::pointer::{one, out, slice};
use crate::registry::{CROWDS, EthoCrowd, EthoPack, PACKS};
use crate::result::{EthoResult, guarded};
use crate::state::{CrowdState, EthoOrder};
use crate::value::{ETHO_NONE, EthoStatus, EthoValue, Plain, status_of};

/// Start an action, and report its result some time.
pub const ETHO_ORDER_START: u32 = 1;
/// A running action has these arguments now.
pub const ETHO_ORDER_UPDATE: u32 = 2;
/// Stop an action.
pub const ETHO_ORDER_ABORT: u32 = 3;
/// Carry out a command.
pub const ETHO_ORDER_COMMAND: u32 = 4;

/// Queue starts, aborts and commands for etho_crowd_take_orders, rather than calling back.
pub const ETHO_POLLED: u32 = 1;
/// With ETHO_POLLED: also queue the fresh arguments of running actions.
pub const ETHO_POLLED_UPDATES: u32 = 2;

/// Reads and verifies what `etho build` wrote. The bytes are not needed afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_pack_load(bytes: *const u8, size: usize, pack: *mut EthoPack) -> EthoResult {
    guarded(|| {
        let (bytes, pack) = unsafe { (slice(bytes, size, "bytes")?, out(pack, "pack")?) };
        pack.write(EthoPack { id: PACKS.add(Pack::load(bytes)?)? });
        Ok(())
    })
}

/// Crowds that use the pack go on working.
#[unsafe(no_mangle)]
pub extern "C" fn etho_pack_free(pack: EthoPack) -> EthoResult {
    guarded(|| PACKS.free(pack.id))
}

/// An empty crowd. `flags` is zero for callbacks, or has ETHO_POLLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_new(pack: EthoPack, seed: u64, flags: u32, crowd: *mut EthoCrowd) -> EthoResult {
    guarded(|| {
        let (place, game) = (unsafe { out(crowd, "crowd") }?, Polled::new(Callbacks::default()));
        let id = CROWDS.add(CrowdState {
            crowd: Crowd::with(&pack.get()?, Options::new().seed(seed)),
            game: if flags & ETHO_POLLED_UPDATES != 0 { game.with_updates() } else { game },
            is_polled: flags & ETHO_POLLED != 0,
            last_tick: Tick::default(),
            values: Vec::new(),
            running: Vec::new(),
            list: Vec::new(),
            members: Vec::new(),
            bytes: Vec::new(),
            orders: Vec::new(),
            order_args: Vec::new(),
            searches: Vec::new(),
            threads: None,
            link: None,
        })?;
        place.write(EthoCrowd { id });
        Ok(())
    })
}

/// Frees a crowd without aborting anything. Despawn its agents first if their actions need that.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_free(crowd: EthoCrowd) -> EthoResult {
    guarded(|| CROWDS.free(crowd.id))
}

/// Sets the callbacks, which are copied. A polled crowd uses only `query` and `fault`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_set_game(crowd: EthoCrowd, game: *const EthoGame) -> EthoResult {
    crowd.with(|state| {
        state.game.inner().game = *unsafe { one(game, "game") }?;
        Ok(())
    })
}

/// Sets the clock to `now`, in microseconds, and lets the agents that are due think.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_tick(crowd: EthoCrowd, now: u64) -> EthoResult {
    crowd.change(|state| {
        state.last_tick = if let Some(threads) = &mut state.threads {
            threads.tick(&mut state.crowd, now, &mut state.game, state.is_polled)
        } else {
            let (crowd, game) = state.with_game();
            crowd.tick(now, game)
        };
    })
}

/// What a tick did.
#[repr(C)]
pub struct EthoTick {
    /// How many agents thought.
    pub thinks: usize,
    /// How many were due and were put off by the budget.
    pub put_off: usize,
    /// How many faults there have been since the tick before.
    pub faults: usize,
}

/// The counts of the last tick; all zero before the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_last_tick(crowd: EthoCrowd, tick: *mut EthoTick) -> EthoResult {
    let counts = |Tick { thinks, put_off, faults, .. }| EthoTick { thinks, put_off, faults };
    unsafe { crowd.give(tick, "tick", |state| Ok(counts(state.last_tick))) }
}

/// Lets at most this many agents think in a tick; ETHO_NONE for no limit. Those that miss one go first in the next.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_set_budget(crowd: EthoCrowd, thinks: u64) -> EthoResult {
    crowd.change(|state| state.crowd.set_budget(usize::try_from(thinks).ok().filter(|_| thinks != ETHO_NONE)))
}

/// Has searches wait in a queue, on which each tick spends `per_tick` states, unless `at_once` states are enough for
/// them. With a `per_tick` of zero, as at first, each runs to its end within its think.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_spread_planning(crowd: EthoCrowd, per_tick: u32, at_once: u32) -> EthoResult {
    crowd.change(|state| {
        let spread = Planning::spread(per_tick).at_once(at_once);
        state.crowd.set_planning(if per_tick == 0 { Planning::immediate() } else { spread });
    })
}

/// Empties a polled crowd's queue. The orders are valid until the next call of this function for the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_take_orders(
    crowd: EthoCrowd,
    orders: *mut *const EthoOrder,
    count: *mut usize,
) -> EthoResult {
    crowd.with(|state| {
        let (orders, count) = unsafe { (out(orders, "orders")?, out(count, "count")?) };
        state.order_args.clear();
        state.order_args.extend(state.game.orders().flat_map(|order| order.args).map(|&value| EthoValue::from(value)));
        let mut all_args = &state.order_args[..];
        state.orders.clear();
        state.orders.extend(state.game.orders().map(|order| {
            let (kind, ticket) = match order.kind {
                OrderKind::Start(ticket) => (ETHO_ORDER_START, ticket.to_bits()),
                OrderKind::Update(ticket) => (ETHO_ORDER_UPDATE, ticket.to_bits()),
                OrderKind::Abort(ticket) => (ETHO_ORDER_ABORT, ticket.to_bits()),
                _ => (ETHO_ORDER_COMMAND, 0),
            };
            let (args, arg_count) = (all_args.as_ptr(), order.args.len());
            all_args = &all_args[arg_count..];
            EthoOrder {
                kind,
                call: order.call.into(),
                agent: order.agent.into(),
                entity: order.entity.raw(),
                ticket,
                args,
                arg_count,
            }
        }));
        state.game.clear();
        orders.write(state.orders.as_ptr());
        count.write(state.orders.len());
        Ok(())
    })
}

/// Gives a polled action's result; its agent hears it on the next tick. One that comes too late is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_report(crowd: EthoCrowd, ticket: u64, result: EthoStatus) -> EthoResult {
    crowd.with(|state| {
        state.game.report(&mut state.crowd, Ticket::from_bits(ticket), status_of(result)?);
        Ok(())
    })
}

/// A hash of the agents' whole state: the same for the same calls, in every host and on every CPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_state_hash(crowd: EthoCrowd, hash: *mut u64) -> EthoResult {
    unsafe { crowd.give(hash, "hash", |state| Ok(state.crowd.state_hash())) }
}
