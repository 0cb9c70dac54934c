//! Packs, crowds and ticks.

use etho_runtime::{Crowd, Game, Options, OrderKind, Pack, Planning, Polled, Tick, Ticket, Value};

use crate::game::{Callbacks, EthoGame};
use crate::pointer::{one, out, slice};
use crate::registry::{EthoAgent, EthoCall, EthoCrowd, EthoPack};
use crate::result::{EthoResult, guarded};
use crate::value::{ETHO_NONE, EthoStatus, EthoValue, Plain, status_of};

/// A crowd, with what C has given it and what it has lent to C.
pub(crate) struct Hosted {
    pub crowd: Crowd,
    pub game: Polled<Callbacks>,
    pub is_polled: bool,
    last_tick: Tick,
    pub values: Vec<Value>,
    pub running: Vec<crate::live::EthoRunning>,
    pub list: Vec<EthoValue>,
    pub members: Vec<EthoAgent>,
    bytes: Vec<u8>,
    orders: Vec<EthoOrder>,
    order_args: Vec<EthoValue>,
}

// SAFETY: the raw pointers are the game's own `user`, whose use from any thread the header leaves to the game, and
// pointers into this struct's own vectors.
unsafe impl Send for Hosted {}

impl Hosted {
    pub fn with_game(&mut self) -> (&mut Crowd, &mut dyn Game) {
        (&mut self.crowd, if self.is_polled { &mut self.game } else { self.game.inner() })
    }

    pub fn lend(&mut self, bytes: &[u8]) -> EthoBytes {
        self.bytes.clear();
        self.bytes.extend_from_slice(bytes);
        self.bytes.push(0);
        EthoBytes { data: self.bytes.as_ptr(), size: bytes.len() }
    }
}

/// Bytes that a crowd lends until it next lends some, or is freed. A zero follows them, so text can be printed as it is.
#[repr(C)]
pub struct EthoBytes {
    pub data: *const u8,
    pub size: usize,
}

/// Start an action, and report its result some time.
pub const ETHO_ORDER_START: u32 = 1;
/// A running action has these arguments now.
pub const ETHO_ORDER_UPDATE: u32 = 2;
/// Stop an action.
pub const ETHO_ORDER_ABORT: u32 = 3;
/// Carry out a command.
pub const ETHO_ORDER_COMMAND: u32 = 4;

/// One entry of a polled crowd's queue.
#[repr(C)]
pub struct EthoOrder {
    /// An ETHO_ORDER_ constant.
    pub kind: u32,
    pub call: EthoCall,
    pub agent: EthoAgent,
    pub entity: u64,
    /// Names this run of the action. Zero for a command.
    pub ticket: u64,
    pub args: *const EthoValue,
    pub arg_count: usize,
}

/// Queue starts, aborts and commands for etho_crowd_take_orders, rather than calling back.
pub const ETHO_POLLED: u32 = 1;
/// With ETHO_POLLED: also queue the fresh arguments of running actions.
pub const ETHO_POLLED_UPDATES: u32 = 2;

/// Reads and verifies what `etho build` wrote. The bytes are not needed afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_pack_load(bytes: *const u8, size: usize, pack: *mut EthoPack) -> EthoResult {
    guarded(|| {
        let (bytes, pack) = unsafe { (slice(bytes, size, "bytes")?, out(pack, "pack")?) };
        pack.write(EthoPack::new(Pack::load(bytes)?));
        Ok(())
    })
}

/// Crowds that use the pack go on working.
#[unsafe(no_mangle)]
pub extern "C" fn etho_pack_free(pack: EthoPack) -> EthoResult {
    guarded(|| pack.free())
}

/// An empty crowd. `flags` is zero for callbacks, or has ETHO_POLLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_new(pack: EthoPack, seed: u64, flags: u32, crowd: *mut EthoCrowd) -> EthoResult {
    guarded(|| {
        let (place, game) = (unsafe { out(crowd, "crowd") }?, Polled::new(Callbacks::default()));
        place.write(EthoCrowd::new(Hosted {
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
        }));
        Ok(())
    })
}

/// Frees a crowd without aborting anything. Despawn its agents first if their actions need that.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_free(crowd: EthoCrowd) -> EthoResult {
    guarded(|| crowd.free())
}

/// Sets the callbacks, which are copied. A polled crowd uses only `query` and `fault`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_set_game(crowd: EthoCrowd, game: *const EthoGame) -> EthoResult {
    crowd.with(|hosted| {
        hosted.game.inner().game = *unsafe { one(game, "game") }?;
        Ok(())
    })
}

/// Sets the clock to `now`, in microseconds, and lets the agents that are due think.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_tick(crowd: EthoCrowd, now: u64) -> EthoResult {
    crowd.with(|hosted| {
        let (crowd, game) = hosted.with_game();
        hosted.last_tick = crowd.tick(now, game);
        Ok(())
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
    crowd.with(|hosted| {
        let Tick { thinks, put_off, faults, .. } = hosted.last_tick;
        unsafe { out(tick, "tick") }?.write(EthoTick { thinks, put_off, faults });
        Ok(())
    })
}

/// Lets at most this many agents think in a tick; ETHO_NONE for no limit. Those that miss one go first in the next.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_set_budget(crowd: EthoCrowd, thinks: u64) -> EthoResult {
    crowd.with(|hosted| {
        hosted.crowd.set_budget(usize::try_from(thinks).ok().filter(|_| thinks != ETHO_NONE));
        Ok(())
    })
}

/// Has searches wait in a queue, on which each tick spends `per_tick` states, unless `at_once` states are enough for
/// them. With a `per_tick` of zero, as at first, each runs to its end within its think.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_spread_planning(crowd: EthoCrowd, per_tick: u32, at_once: u32) -> EthoResult {
    crowd.with(|hosted| {
        let spread = Planning::spread(per_tick).at_once(at_once);
        hosted.crowd.set_planning(if per_tick == 0 { Planning::immediate() } else { spread });
        Ok(())
    })
}

/// Empties a polled crowd's queue. The orders are valid until the next call of this function for the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_take_orders(
    crowd: EthoCrowd,
    orders: *mut *const EthoOrder,
    count: *mut usize,
) -> EthoResult {
    crowd.with(|hosted| {
        let (orders, count) = unsafe { (out(orders, "orders")?, out(count, "count")?) };
        hosted.order_args.clear();
        hosted
            .order_args
            .extend(hosted.game.orders().flat_map(|order| order.args).map(|&value| EthoValue::from(value)));
        let mut all_args = &hosted.order_args[..];
        hosted.orders.clear();
        hosted.orders.extend(hosted.game.orders().map(|order| {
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
        hosted.game.clear();
        orders.write(hosted.orders.as_ptr());
        count.write(hosted.orders.len());
        Ok(())
    })
}

/// Gives a polled action's result; its agent hears it on the next tick. One that comes too late is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_report(crowd: EthoCrowd, ticket: u64, result: EthoStatus) -> EthoResult {
    crowd.with(|hosted| {
        hosted.game.report(&mut hosted.crowd, Ticket::from_bits(ticket), status_of(result)?);
        Ok(())
    })
}

/// A hash of the agents' whole state: the same for the same calls, in every host and on every CPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_state_hash(crowd: EthoCrowd, hash: *mut u64) -> EthoResult {
    crowd.with(|hosted| {
        unsafe { out(hash, "hash") }?.write(hosted.crowd.state_hash());
        Ok(())
    })
}
