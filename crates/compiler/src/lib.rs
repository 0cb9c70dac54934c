//! Compiles etho behaviors from RON or JSON to packs.

#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod reformat;
