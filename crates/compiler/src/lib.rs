//! Compiles etho behaviors from RON or JSON to packs.

#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod lower;
#[doc(hidden)]
pub mod model;
mod optimise;
#[doc(hidden)]
pub mod reformat;
#[doc(hidden)]
pub mod suggest;
#[doc(hidden)]
pub mod syntax;

pub use diagnostic::{Code, Diagnostic, Location, Related, Severity};
