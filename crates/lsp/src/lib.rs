//! The language server behind `etho lsp`. It serves the other etho crates and is not a stable interface.
//!
//! It speaks the protocol and keeps the open files. The answers come from `etho_ide`.

mod server;

pub use server::serve;
