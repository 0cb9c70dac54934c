//! The WebAssembly modules of etho's npm package. Their exports serve the TypeScript in `lib/`, and are not a stable
//! interface.
//!
//! Each crowd has an instance of the runtime module to itself, so the engine frees a crowd like any other object.

#![cfg_attr(all(target_family = "wasm", not(feature = "compiler")), no_std)]
#![allow(unsafe_code)]

extern crate alloc;

#[cfg(feature = "compiler")]
mod compiler;
mod global;
mod input;
mod output;
#[cfg(feature = "runtime")]
mod runtime;
