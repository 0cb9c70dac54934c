//! The objects that the game holds by handle. A handle is a slot's index and a serial number that is never given twice,
//! so a wrong one is an error rather than a wild pointer.
//!
//! Every call looks its crowd up, so a look-up takes no lock but the object's own. Slots therefore never move.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

use etho_runtime::Pack;

use crate::handles::wrong;
use crate::pointer::out;
use crate::result::{ETHO_ERROR_BUSY, ETHO_ERROR_LIMIT, EthoResult, Failure, Outcome, guarded};
use crate::state::CrowdState;

/// Compiled behaviors. Any number of crowds and threads can share one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoPack {
    pub id: u64,
}

/// Agents of any of a pack's behaviors.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoCrowd {
    pub id: u64,
}

pub(crate) static PACKS: Registry<Pack> = Registry::new("pack");
pub(crate) static CROWDS: Registry<CrowdState> = Registry::new("crowd");

impl EthoPack {
    /// Waits for its turn, since threads may share a pack and none holds it for longer than a clone takes.
    pub(crate) fn get(self) -> Outcome<Pack> {
        loop {
            match PACKS.with(self.id, |pack| Ok(pack.clone())) {
                Err(Failure(ETHO_ERROR_BUSY, _)) => std::thread::yield_now(),
                outcome => return outcome,
            }
        }
    }
}

impl EthoCrowd {
    /// Runs the body of an exported function with this crowd.
    #[inline]
    pub(crate) fn with(self, body: impl FnOnce(&mut CrowdState) -> Outcome) -> EthoResult {
        guarded(|| CROWDS.with(self.id, body))
    }

    /// The same for a body that cannot fail.
    #[inline]
    pub(crate) fn change(self, body: impl FnOnce(&mut CrowdState)) -> EthoResult {
        self.with(|state| {
            body(state);
            Ok(())
        })
    }

    /// The same for a body whose result goes to the caller's `place`. The error for a null one calls it `name`.
    #[inline]
    pub(crate) unsafe fn give<T>(
        self,
        place: *mut T,
        name: &str,
        body: impl FnOnce(&mut CrowdState) -> Outcome<T>,
    ) -> EthoResult {
        self.with(|state| {
            unsafe { out(place, name) }?.write(body(state)?);
            Ok(())
        })
    }
}

const INDEX_BITS: u32 = 24;
/// A registry's first slots are part of it, so most games leave nothing on the heap for a leak checker to find.
const FIRST_SLOTS: usize = 32;

/// The last serial number given, for any kind of object.
static SERIAL: AtomicU64 = AtomicU64::new(0);

/// Each has a cache line to itself, so that threads which use different crowds do not slow one another.
#[repr(align(64))]
struct Slot<T> {
    /// The object's handle, or zero once it has been freed.
    id: AtomicU64,
    object: Mutex<Option<Box<T>>>,
    /// While the slot is free, the index of the next free one.
    next_free: AtomicU64,
}

impl<T> Slot<T> {
    const fn new() -> Self {
        Self { id: AtomicU64::new(0), object: Mutex::new(None), next_free: AtomicU64::new(0) }
    }

    #[inline]
    fn try_lock(&self) -> Option<MutexGuard<'_, Option<Box<T>>>> {
        match self.object.try_lock() {
            Ok(object) => Some(object),
            Err(TryLockError::Poisoned(object)) => Some(object.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

/// All objects of one kind.
pub(crate) struct Registry<T> {
    kind: &'static str,
    first: [Slot<T>; FIRST_SLOTS],
    /// Entry `n` has the slots from `2^n` up to `2^(n + 1)`.
    further: [OnceLock<Box<[Slot<T>]>>; INDEX_BITS as usize],
    /// The index of the first free slot, and how many slots have ever been used. The two are equal if none is free.
    free: Mutex<(usize, usize)>,
}

impl<T> Registry<T> {
    pub const fn new(kind: &'static str) -> Self {
        Self {
            kind,
            first: [const { Slot::new() }; FIRST_SLOTS],
            further: [const { OnceLock::new() }; INDEX_BITS as usize],
            free: Mutex::new((0, 0)),
        }
    }

    /// Gives the object's handle.
    pub fn add(&self, object: T) -> Outcome<u64> {
        let (first_free, used) = &mut *self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let index = *first_free;
        if let Some(slots) =
            index.checked_ilog2().and_then(|bits| self.further.get(bits as usize)).filter(|_| index >= FIRST_SLOTS)
        {
            slots.get_or_init(|| (0..index).map(|_| Slot::new()).collect());
        }
        let full = || Failure(ETHO_ERROR_LIMIT, format!("{index} of the kind `{}` exist; free some", self.kind));
        let slot = self.slot(index).ok_or_else(full)?;
        *first_free = if index == *used { index + 1 } else { slot.next_free.load(SeqCst) as usize };
        *used = (*used).max(index + 1);
        let id = (SERIAL.fetch_add(1, SeqCst) + 1) << INDEX_BITS | index as u64;
        let mut place = slot.object.lock().unwrap_or_else(PoisonError::into_inner);
        *place = Some(Box::new(object));
        slot.id.store(id, SeqCst);
        Ok(id)
    }

    /// Lends the object, unless it is in use.
    #[inline]
    pub fn with<R>(&self, id: u64, body: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
        let slot = self.find(id)?;
        let outcome = match slot.try_lock().ok_or_else(|| self.busy())?.as_deref_mut() {
            Some(object) if slot.id.load(SeqCst) == id => body(object),
            _ => Err(wrong(self.kind)),
        };
        if slot.id.load(SeqCst) != id {
            self.vacate(slot, id);
        }
        outcome
    }

    /// Ends the handle. An object that is in use lives until that call returns.
    pub fn free(&self, id: u64) -> Outcome {
        let slot = self.find(id)?;
        slot.id.compare_exchange(id, 0, SeqCst, SeqCst).map_err(|_| wrong(self.kind))?;
        self.vacate(slot, id);
        Ok(())
    }

    #[inline]
    fn find(&self, id: u64) -> Outcome<&Slot<T>> {
        self.slot(index_of(id)).filter(|slot| id != 0 && slot.id.load(SeqCst) == id).ok_or_else(|| wrong(self.kind))
    }

    #[inline]
    fn slot(&self, index: usize) -> Option<&Slot<T>> {
        let further = || self.further.get(index.ilog2() as usize)?.get()?.get(index - (1 << index.ilog2()));
        self.first.get(index).or_else(further)
    }

    /// Drops a freed object and makes its slot free. If a call is using it, that call does so when it returns.
    #[cold]
    fn vacate(&self, slot: &Slot<T>, id: u64) {
        let object = slot.try_lock().filter(|_| slot.id.load(SeqCst) == 0).and_then(|mut place| place.take());
        if object.is_some() {
            let (first_free, _) = &mut *self.free.lock().unwrap_or_else(PoisonError::into_inner);
            slot.next_free.store(std::mem::replace(first_free, index_of(id)) as u64, SeqCst);
        }
    }

    #[cold]
    fn busy(&self) -> Failure {
        let cause = "on another thread or by the call that made this callback";
        Failure(ETHO_ERROR_BUSY, format!("the {} is in use, {cause}", self.kind))
    }
}

#[inline]
fn index_of(id: u64) -> usize {
    (id % (1 << INDEX_BITS)) as usize
}
