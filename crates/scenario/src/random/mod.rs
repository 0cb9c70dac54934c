//! Drives a crowd with random inputs and answers, for `etho run`. It is timed, so it is in a crate that is optimised.

mod draw;
mod game;
mod group;

pub use {draw::Rng, game::RandomGame, group::Group};

pub const TICKS_A_SECOND: u64 = 60;
