//! Handles. Each carries its kind, and packs and crowds are found by a number that is never given twice, so a wrong
//! handle is an error rather than a wild pointer.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock, TryLockError};

use etho_runtime::{Agent, BehaviorId, Call, Event, Key, List, Pack, Squad};

use crate::crowd::Hosted;
use crate::result::{ETHO_ERROR_BUSY, ETHO_ERROR_HANDLE, EthoResult, Failure, Outcome, guarded};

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

/// An agent. Once it is despawned, its handle is an error for good.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoAgent {
    pub id: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoSquad {
    pub id: u64,
}

/// This and the handles below belong to the crowd that gave them, and survive its reloads.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoBehavior {
    pub id: u32,
}

/// A blackboard key, which may be a list.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoKey {
    pub id: u32,
}

/// An action, command or query.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoCall {
    pub id: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoEvent {
    pub id: u32,
}

const KIND_SHIFT: u32 = 28;

fn wrong(what: &str) -> Failure {
    Failure(ETHO_ERROR_HANDLE, format!("this is not the handle of a {what} that exists"))
}

macro_rules! named_handles {
    ($($kind:literal $what:literal $handle:ident $method:ident $(<$generic:ident>)?: $inner:ty;)+) => {$(
        impl $(<$generic>)? From<$inner> for $handle {
            fn from(inner: $inner) -> Self {
                Self { id: $kind << KIND_SHIFT | inner.to_bits() }
            }
        }

        impl $handle {
            pub(crate) fn $method $(<$generic>)? (self) -> Outcome<$inner> {
                let is_of_kind = self.id >> KIND_SHIFT == $kind;
                if is_of_kind { Ok(<$inner>::from_bits(self.id ^ $kind << KIND_SHIFT)) } else { Err(wrong($what)) }
            }
        }
    )+};
}

named_handles! {
    1 "behavior" EthoBehavior get: BehaviorId;
    2 "key" EthoKey get<T>: Key<T>;
    3 "list" EthoKey list: List;
    4 "call" EthoCall get: Call;
    5 "declared event" EthoEvent get: Event;
}

impl From<Agent> for EthoAgent {
    fn from(agent: Agent) -> Self {
        Self { id: agent.to_bits() }
    }
}

impl EthoAgent {
    pub(crate) fn get(self) -> Agent {
        Agent::from_bits(self.id)
    }
}

impl EthoSquad {
    pub(crate) fn get(self) -> Squad {
        Squad::from_bits(self.id)
    }
}

#[derive(Clone)]
enum Object {
    Pack(Pack),
    Crowd(Arc<Mutex<Hosted>>),
}

/// The last number given, and what is alive.
static OBJECTS: RwLock<(u64, BTreeMap<u64, Object>)> = RwLock::new((0, BTreeMap::new()));

fn register(object: Object) -> u64 {
    let (last, objects) = &mut *OBJECTS.write().unwrap_or_else(PoisonError::into_inner);
    *last += 1;
    objects.insert(*last, object);
    *last
}

fn find(id: u64) -> Option<Object> {
    OBJECTS.read().unwrap_or_else(PoisonError::into_inner).1.get(&id).cloned()
}

/// A crowd that is in a call lives until that call returns.
fn unregister(id: u64) {
    let (_, objects) = &mut *OBJECTS.write().unwrap_or_else(PoisonError::into_inner);
    objects.remove(&id);
    if objects.is_empty() {
        // An emptied map keeps a node, which leak checkers would report.
        *objects = BTreeMap::new();
    }
}

impl EthoPack {
    pub(crate) fn new(pack: Pack) -> Self {
        Self { id: register(Object::Pack(pack)) }
    }

    pub(crate) fn get(self) -> Outcome<Pack> {
        if let Some(Object::Pack(pack)) = find(self.id) { Ok(pack) } else { Err(wrong("pack")) }
    }

    pub(crate) fn free(self) -> Outcome {
        self.get().map(|_| unregister(self.id))
    }
}

impl EthoCrowd {
    pub(crate) fn new(hosted: Hosted) -> Self {
        Self { id: register(Object::Crowd(Arc::new(Mutex::new(hosted)))) }
    }

    fn get(self) -> Outcome<Arc<Mutex<Hosted>>> {
        if let Some(Object::Crowd(crowd)) = find(self.id) { Ok(crowd) } else { Err(wrong("crowd")) }
    }

    pub(crate) fn free(self) -> Outcome {
        self.get().map(|_| unregister(self.id))
    }

    /// Runs the body of an exported function with this crowd.
    pub(crate) fn with(self, body: impl FnOnce(&mut Hosted) -> Outcome) -> EthoResult {
        guarded(|| match self.get()?.try_lock() {
            Ok(mut hosted) => body(&mut hosted),
            Err(TryLockError::Poisoned(hosted)) => body(&mut hosted.into_inner()),
            Err(TryLockError::WouldBlock) => Err(Failure(
                ETHO_ERROR_BUSY,
                "the crowd is in use, on another thread or by the call that made this callback".into(),
            )),
        })
    }
}
