//! Reloads, saves, snapshots and recordings.

mod edits;
mod fuzz;
mod properties;
