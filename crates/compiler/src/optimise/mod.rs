//! Improves emitted code and gives it its final form. Constants are folded as the code is emitted.

mod allocate;
mod combine;
mod dead;
mod draft;
mod peephole;
mod shared;

pub(crate) use draft::{Draft, Item};
pub(crate) use shared::{Shared, SharedValue};

/// The passes, in order.
pub(crate) fn improve(draft: &mut Draft) {
    dead::remove_unread(draft);
    peephole::fuse(draft);
    dead::remove_unread(draft);
    peephole::thread_jumps(draft);
    combine::combine(draft);
}
