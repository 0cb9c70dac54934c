//! Compiles etho behaviors from RON or JSON to packs.
//!
//! The items at the top of this crate are its interface. Its modules serve the other etho crates, and may change.

pub mod analyse;
pub mod ast;
pub mod diagnostic;
pub mod files;
#[doc(hidden)]
pub mod ir;
pub mod limits;
#[doc(hidden)]
pub mod lower;
pub mod manifest;
pub mod model;
pub mod read;
pub mod spell;
pub mod stack;
pub mod suggest;
pub mod testing;

mod incremental;
mod layers;
mod link;
mod optimise;
mod pipeline;
mod resolve;
mod schema;
mod session;
mod sources;
mod squad;
mod typing;

pub use diagnostic::{Code, Diagnostic, Location, Related, Severity};
pub use pipeline::{Options, Report, check, compile};
pub use read::{FileKind, file_kind};
pub use schema::Schema;
pub use sources::{MemorySources, Sources};
#[doc(hidden)]
pub use {incremental::IncrementalCheck, session::Session, sources::join as join_paths, sources::split as split_path};

/// The names that the language itself gives a meaning.
pub mod built_in {
    pub use crate::resolve::{DONE, pattern_stem};
    pub use crate::typing::{BUILT_IN, FUNCTIONS, zero};
}
