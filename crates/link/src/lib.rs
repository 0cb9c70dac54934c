//! The debug link: lets `etho studio` watch a running game's crowd, and send it edits.
//!
//! Open a [`Link`], print its [`url`](Link::url), and [`poll`](Link::poll) it once a frame. It starts no thread, never
//! blocks, and listens on the loopback interface only.

#[doc(hidden)]
pub mod client;
mod link;
mod token;
mod wire;

pub use link::Link;
#[doc(hidden)]
pub use token::Token;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/studio.md")]
struct Manual;
