//! What a long-running game needs: reloads, saves, snapshots and recordings.

mod reload;
mod save;
mod snapshot;

pub use reload::{Change, Fate, Report, Subject};
pub use save::{Load, Loaded};
pub use snapshot::Snapshot;
