//! The plugin in headless apps, with assets in real folders.

mod actions;
mod assets;
mod game;
mod pauses;
mod saves;
mod squads;
mod values;
