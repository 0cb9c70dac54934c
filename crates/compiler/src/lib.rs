//! Compiles etho behaviors from RON or JSON to packs.

#[doc(hidden)]
pub mod analyse;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod lower;
#[doc(hidden)]
pub mod manifest;
#[doc(hidden)]
pub mod model;
mod optimise;
pub mod read;
#[doc(hidden)]
pub mod spell;
#[doc(hidden)]
pub mod stack;
#[doc(hidden)]
pub mod suggest;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod testing;

mod link;
mod pipeline;
mod resolve;
mod schema;
mod session;
mod sources;
mod squad;
mod typing;

pub use diagnostic::{Code, Diagnostic, Location, Related, Severity};
pub use pipeline::{Options, Report, check, compile};
#[doc(hidden)]
pub use read::Parsed;
pub use read::{FileKind, file_kind};
pub use schema::Schema;
#[doc(hidden)]
pub use session::Session;
pub use sources::{MemorySources, Sources};
#[doc(hidden)]
pub use sources::{join as join_paths, split as split_path};

/// The names that the language itself gives a meaning. It serves the other etho crates and is not a stable interface.
pub mod built_in {
    pub use crate::resolve::{DONE, pattern_stem};
    pub use crate::typing::{BUILT_IN, FUNCTIONS};
}
