//! Says why an agent did what it did, and why not something else. It serves `etho why` and the studio, and is not a
//! stable interface.
//!
//! A [`Film`] replays a recording with one agent traced, and keeps a [`Think`] for each time that it thought.
//! [`explain`] reads those.

mod explain;
mod film;
mod rehearse;
mod think;
mod trace;
mod version;
mod watch;
mod winners;

pub use explain::{Explanation, Reason, explain, title};
pub use film::{Cast, Film, Mismatch};
pub use rehearse::{Rehearsal, rehearse};
pub use think::{Call, CallKind, Considered, Delivered, Fault, Mark, Plan, Running, Score, Think};
pub use version::Version;
pub use winners::{Axis, Winners, score_keys, winners};
