//! What the command line, the language server and the studio do on the disk: search folders and replace files.

mod replace;
mod walk;

pub use replace::{Expect, replace};
pub use walk::{Excludes, Unreadable, Walk, is_passed_over};
