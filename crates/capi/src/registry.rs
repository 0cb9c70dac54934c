//! The packs and crowds that exist. Each is found by a number that is never given twice, so a wrong handle is an error
//! rather than a wild pointer.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock, TryLockError};

use etho_runtime::Pack;

use crate::handles::wrong;
use crate::result::{ETHO_ERROR_BUSY, EthoResult, Failure, Outcome, guarded};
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

#[derive(Clone)]
enum Object {
    Pack(Pack),
    Crowd(Arc<Mutex<CrowdState>>),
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
    pub(crate) fn new(state: CrowdState) -> Self {
        Self { id: register(Object::Crowd(Arc::new(Mutex::new(state)))) }
    }

    fn get(self) -> Outcome<Arc<Mutex<CrowdState>>> {
        if let Some(Object::Crowd(crowd)) = find(self.id) { Ok(crowd) } else { Err(wrong("crowd")) }
    }

    pub(crate) fn free(self) -> Outcome {
        self.get().map(|_| unregister(self.id))
    }

    /// Runs the body of an exported function with this crowd.
    pub(crate) fn with(self, body: impl FnOnce(&mut CrowdState) -> Outcome) -> EthoResult {
        guarded(|| match self.get()?.try_lock() {
            Ok(mut state) => body(&mut state),
            Err(TryLockError::Poisoned(state)) => body(&mut state.into_inner()),
            Err(TryLockError::WouldBlock) => Err(Failure(
                ETHO_ERROR_BUSY,
                "the crowd is in use, on another thread or by the call that made this callback".into(),
            )),
        })
    }
}
