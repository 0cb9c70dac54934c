//! What the command line, the language server and the studio do on the disk: search folders, read and replace files.

mod read;
mod replace;
mod uri;
mod walk;

pub use percent_encoding::percent_decode_str;
pub use read::{names_in, open, read_at_most};
pub use replace::{Expect, replace};
pub use uri::{file_uri, percent_encode};
pub use walk::{Excludes, Unreadable, Walk, is_passed_over};
