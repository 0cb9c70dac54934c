//! The runtime module: this instance's one crowd, and how a call on it is refused.

mod agents;
mod batch;
mod bind;
mod live;
#[cfg(feature = "full")]
mod plan;
#[cfg(feature = "full")]
mod recording;
mod rows;
mod searches;
mod snapshots;
mod value;

use alloc::{boxed::Box, format, string::String};
use core::cell::{RefCell, RefMut};
use core::fmt::Display;

use etho_runtime::{Crowd, Error, ErrorKind, Options, Pack, Planning};

use crate::global::Global;
use crate::input::with_input;
use crate::output::{put_array, put_each, put_number, put_string};
use batch::Callbacks;
use value::put_wide;

#[link(wasm_import_module = "runtime")]
unsafe extern "C" {
    /// The result that was just put is a refusal: its kind and its message.
    safe fn refuse();
}

static CROWD: Global<RefCell<Option<Crowd>>> = Global(RefCell::new(None));

/// An `ErrorKind` of `lib/error.ts`, and a message.
struct Refusal(Box<(&'static str, String)>);

impl Refusal {
    #[inline(never)]
    fn new(kind: &'static str, message: &dyn Display) -> Self {
        Self(Box::new((kind, format!("{message}"))))
    }

    fn put(self) {
        put_each([self.0.0, &self.0.1], put_string);
    }
}

type Outcome<T = ()> = Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Damaged => "damaged",
            ErrorKind::NewerVersion => "newer-version",
            ErrorKind::UnknownName => "unknown-name",
            ErrorKind::WrongType => "wrong-type",
            ErrorKind::StaleHandle => "stale-handle",
            ErrorKind::ReadOnly => "read-only",
            ErrorKind::Unbound => "unbound",
            _ => "limit",
        };
        Self::new(kind, &error)
    }
}

#[inline(never)]
fn finish(outcome: Outcome) {
    if let Err(refusal) = outcome {
        refusal.put();
        refuse();
    }
}

fn with_crowd(body: impl FnOnce(&mut Crowd)) {
    finish(borrow_crowd().map(|mut crowd| body(&mut crowd)));
}

fn try_with_crowd(body: impl FnOnce(&mut Crowd) -> Result<(), Error>) {
    finish(borrow_crowd().and_then(|mut crowd| Ok(body(&mut crowd)?)));
}

#[inline(never)]
fn borrow_crowd() -> Outcome<RefMut<'static, Crowd>> {
    let crowd = CROWD.try_borrow_mut().ok().and_then(|crowd| RefMut::filter_map(crowd, Option::as_mut).ok());
    crowd.ok_or_else(|| Refusal::new("busy", &"a crowd cannot be used in its own callback: use the batch"))
}

fn input_pack() -> Result<Pack, Error> {
    with_input(|input| Pack::load(input.array()))
}

#[unsafe(no_mangle)]
extern "C" fn create(seed: u64) {
    // There was no crowd before. Forgetting that `None` keeps the code that drops a crowd out of the module.
    let create = |pack| core::mem::forget(CROWD.replace(Some(Crowd::with(&pack, Options::new().seed(seed)))));
    finish(input_pack().map(create).map_err(Refusal::from));
}

#[unsafe(no_mangle)]
extern "C" fn tick(now: f64) {
    with_crowd(|crowd| {
        let tick = crowd.tick(now as u64, &mut Callbacks);
        put_array(|| [tick.thinks, tick.put_off, tick.faults].into_iter().for_each(|count| put_number(count as f64)));
    });
}

/// The number of agents, the clock, and the number of searches that wait.
#[unsafe(no_mangle)]
extern "C" fn measure(which: u32) {
    with_crowd(|crowd| {
        put_number(match which {
            0 => crowd.len() as f64,
            1 => crowd.now() as f64,
            _ => crowd.waiting_searches() as f64,
        })
    });
}

/// A negative number lifts the budget.
#[unsafe(no_mangle)]
extern "C" fn set_budget(thinks: f64) {
    with_crowd(|crowd| crowd.set_budget((thinks >= 0.0).then_some(thinks as usize)));
}

/// A negative `per_tick` has every search run at once.
#[unsafe(no_mangle)]
extern "C" fn set_planning(per_tick: f64, at_once: f64) {
    with_crowd(|crowd| {
        let spread = Planning::spread(per_tick as u32).at_once(at_once as u32);
        crowd.set_planning(if per_tick < 0.0 { Planning::immediate() } else { spread });
    });
}

#[unsafe(no_mangle)]
extern "C" fn state_hash() {
    with_crowd(|crowd| put_wide(crowd.state_hash()));
}
