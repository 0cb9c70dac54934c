//! The disk: finding sources, reading them for the compiler, and writing results.

mod behavior;
mod disk;
mod kind;
mod pack;
mod walk;
mod write;

pub use behavior::read_behavior;
pub use disk::Disk;
pub use kind::{Kind, kind};
pub use pack::{chosen_behaviors, read_marked};
pub use walk::Exclude;
pub use write::{Force, GENERATED, Holds};
