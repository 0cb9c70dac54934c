//! The codes of the front end. They serve the other etho crates and are not a stable interface; their names are.

mod importing;
mod reading;
mod resolving;

pub use importing::*;
pub use reading::*;
pub use resolving::*;
