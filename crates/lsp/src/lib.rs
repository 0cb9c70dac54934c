//! The language server behind `etho lsp`. It serves the other etho crates and is not a stable interface.
//!
//! `answers` are plain functions of sources, a file and a byte offset in its decoded text; they know nothing of the
//! protocol or the disk. `server` speaks the protocol and keeps the open files. The language's rules are the
//! compiler's, in its `index`.

mod answers;
mod server;

#[doc(hidden)]
pub use answers::{
    Completion, Completions, Description, Edit, Fix, Hover, Item, Kind, Place, Reference, check, complete, definition,
    fixes, format, hover, outline, references, renamable, rename,
};
#[doc(hidden)]
pub use server::serve;
