//! Where agents' state is kept: in columns, a block of agents at a time.

mod block;
mod events;
mod keys;
mod linked;
mod mask;
mod names;
mod outbox;
mod schedule;
mod squads;
mod troop;

pub(crate) use block::{Block, Chunk, Sparse};
pub(crate) use events::EventPool;
pub(crate) use linked::{Code, Linked};
pub(crate) use mask::{GROUPS, LANES, Mask, Ones, ones};
pub(crate) use names::{Names, Table};
pub(crate) use outbox::{Content, Letter, Outbox, Span};
pub(crate) use schedule::Schedule;
pub(crate) use squads::{SquadState, Squads};
pub(crate) use troop::{COHORTS, Troop};
