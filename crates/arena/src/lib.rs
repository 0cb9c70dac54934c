//! A small deterministic 2D game in which etho behaviors play.
//!
//! Deserialize a [`Scene`] and check it into a [`Stage`]; compile its behaviors into a pack, for a [`Cast`]; then make
//! an [`Arena`] and [`step`](Arena::step) it. [`Arena::frame`] and [`Arena::mind`] give what there is to draw, as plain
//! data. The arena reads no file and no clock, and knows nothing of the compiler.

mod action;
mod arena;
mod cast;
mod game;
mod host;
mod observer;
mod offer;
mod picture;
mod scene;
mod test_run;
mod view;

pub use arena::Arena;
pub use cast::Cast;
pub use game::{Effect, EffectKind, Tally};
pub use observer::{Observer, Phase};
pub use picture::{Animation, draw_path};
pub use scene::tests::{Check, Test};
pub use scene::{Scene, SceneError, Stage};
pub use view::{AgentView, Backdrop, Frame, Mind, PlaceView, Summary, ThingView};
