//! Traced replays, and what is read from them.

mod replay;
mod winners;
