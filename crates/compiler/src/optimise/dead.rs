//! Removes instructions whose only effect is a value that nothing reads.

use etho_format::{Access, Bit, Op, Operand};

use super::draft::{Draft, Item, Temporary};

pub(super) fn remove_unread(draft: &mut Draft) {
    let mut readers = vec![0u32; draft.temporaries as usize];
    draft.ops().for_each(|op| reads(op, &mut |temporary| readers[temporary.number] += 1));
    for items in [&mut draft.handlers, &mut draft.main] {
        // Backwards, so that what fed a removed instruction goes too.
        items.reverse();
        items.retain_mut(|item| {
            let Item::Op(op, _) = item else { return true };
            let is_dead = result(op).is_some_and(|temporary| readers[temporary.number] == 0);
            if is_dead {
                reads(op, &mut |temporary| readers[temporary.number] -= 1);
            }
            !is_dead
        });
        items.reverse();
    }
    for op in draft.ops() {
        let exits = match op {
            Op::Act { success, failure, running, .. } => vec![success, failure, running],
            Op::Machine { success, failure, .. } => vec![success, failure],
            Op::Keep { rest, .. } => vec![rest],
            _ => vec![],
        };
        let is_unread = |bit: &&mut Bit| Temporary::of_bit(**bit).is_some_and(|set| readers[set.number] == 0);
        exits.into_iter().filter(is_unread).for_each(|bit| *bit = Bit::TRASH);
    }
}

/// The temporary that an instruction writes, if it does nothing else.
pub(super) fn result(op: &Op) -> Option<Temporary> {
    use Op::*;
    match *op {
        Logic { to, .. } | Merge { to, .. } | Assign { to, .. } | Compare { to, .. } | Reached { to, .. } => {
            Temporary::of_bit(to)
        }
        Unary { to, .. } | Binary { to, .. } | Move { to, .. } | Distance { to, .. } | Gather { to, .. } => {
            Temporary::of_word(to)
        }
        Consider { to, .. } | Builtin { to, .. } | Since { to, .. } | Reply { to, .. } | Payload { to, .. } => {
            Temporary::of_word(to)
        }
        _ => None,
    }
}

/// Shows `read` each temporary on which something other than that temporary itself depends.
fn reads(op: &mut Op, read: &mut dyn FnMut(Temporary)) {
    let own = result(op);
    let flowing = match *op {
        Op::Keep { lanes, .. } | Op::Split { lanes, .. } | Op::Act { lanes, .. } | Op::Machine { lanes, .. } => {
            Some(lanes)
        }
        _ => None,
    };
    // Of the sets that these modify, they read only their lanes; they add to the others.
    flowing.and_then(Temporary::of_bit).into_iter().for_each(&mut *read);
    op.visit(&mut |operand: Operand| match Temporary::of(&operand) {
        Some((temporary, _)) if Some(temporary) == own => {}
        Some((temporary, Access::Read)) => read(temporary),
        Some((temporary, Access::Modify)) if flowing.is_none() => read(temporary),
        _ => {}
    });
}
