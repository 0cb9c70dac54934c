//! A small deterministic 2D game in which etho behaviors play.
//!
//! Deserialize a [`Scene`] and check it into a [`Stage`]; compile its behaviors into a pack, for a [`Cast`]; then make
//! an [`Arena`] and [`step`](Arena::step) it. [`Arena::frame`] and [`Arena::mind`] give what there is to draw, as plain
//! data. The arena reads no file and no clock, and knows nothing of the compiler.

mod arena;
mod game;
mod host;
mod picture;
mod scene;
mod trial;
mod view;

pub use arena::{Arena, Cast, Observer, Phase};
pub use picture::{Animation, draw_path};
pub use scene::{Scene, SceneError, Stage};
pub use trial::{Check, Test};
pub use view::{AgentView, Backdrop, Effect, EffectKind, Frame, Mind, PlaceView, Summary, Tally, ThingView};
