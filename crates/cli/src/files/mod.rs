//! The disk: finding sources, reading them for the compiler, and writing results.

mod disk;
mod walk;
mod write;

pub use disk::Disk;
pub use walk::{find, is_passed_over, kind};
pub use write::write;
