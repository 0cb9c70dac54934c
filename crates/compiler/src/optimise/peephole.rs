//! Joins neighbouring instructions, and shortens jumps.

use etho_format::{Bit, Logic, Op, Operand, Unary};

use super::dead;
use super::draft::{Draft, Item, Temporary};

pub(super) fn fuse(draft: &mut Draft) {
    let mentions = draft.mentions();
    let mut arrivals = vec![0u32; draft.labels as usize + 1];
    for op in draft.ops() {
        op.visit(&mut |operand| {
            if let Operand::Target(label) = operand {
                arrivals[*label as usize] += 1;
            }
        });
    }
    for range in draft.ranges() {
        arrivals[range.start as usize] += 1;
        arrivals[range.end as usize] += 1;
    }
    for items in [&mut draft.main, &mut draft.handlers] {
        let mut fused: Vec<Item> = Vec::with_capacity(items.len());
        for item in items.drain(..) {
            match &item {
                Item::Label(label) if arrivals[*label as usize] == 0 => continue,
                Item::Label(label) => {
                    // A jump to the very next instruction is dropped.
                    while let Some(Item::Op(Op::Skip { target, .. }, _)) = fused.last()
                        && target == label
                    {
                        arrivals[*label as usize] -= 1;
                        fused.pop();
                    }
                }
                Item::Op(op, _) if absorb(&mut fused, op, &mentions, &arrivals) => continue,
                Item::Op(..) => {}
            }
            fused.push(item);
        }
        *items = fused;
    }
}

/// Lets the last instruction do the work of `next` too, if it can.
fn absorb(code: &mut Vec<Item>, next: &Op, mentions: &[u32], arrivals: &[u32]) -> bool {
    let is_passing = |temporary: Option<Temporary>| temporary.is_some_and(|temporary| mentions[temporary.number] == 2);
    match (code.as_mut_slice(), next) {
        // An instruction that narrows a set of lanes can also make the jump that follows when that set is empty.
        (
            [
                ..,
                Item::Op(Op::Keep { lanes: left, target, .. } | Op::Split { taken: left, target, .. }, _),
                Item::Label(label),
            ],
            &Op::Skip { lanes, when: Bit::ALL, target: further },
        ) if *left == lanes && target == label && arrivals[*label as usize] == 1 => {
            *target = further;
            code.pop();
            true
        }
        // A test of a set that the instruction before has just found not to be empty is dropped.
        (
            [
                ..,
                Item::Op(
                    Op::Keep { lanes: left, .. } | Op::Split { taken: left, .. } | Op::Skip { lanes: left, .. },
                    _,
                ),
            ],
            &Op::Skip { lanes, when: Bit::ALL, .. },
        ) => *left == lanes,
        // A value that is computed only to be copied is written straight to its destination.
        ([.., Item::Op(last, _)], &Op::Logic { op: Logic::And, to, a, b: Bit::ALL })
            if is_passing(Temporary::of_bit(a)) && dead::result(last) == Temporary::of_bit(a) =>
        {
            let (Op::Compare { to: result, .. } | Op::Logic { to: result, .. }) = last else { return false };
            *result = to;
            true
        }
        ([.., Item::Op(last, _)], &Op::Unary { op: Unary::Copy, to, a, .. })
            if is_passing(Temporary::of_word(a)) && dead::result(last) == Temporary::of_word(a) =>
        {
            let (Op::Binary { to: result, .. } | Op::Distance { to: result, .. }) = last else { return false };
            *result = to;
            true
        }
        _ => false,
    }
}

/// A jump that is taken because a set is empty need not stop at a test of the same set.
pub(super) fn thread_jumps(draft: &mut Draft) {
    // For each label, the set that the instruction there tests, and where it then jumps.
    let mut onward: Vec<Option<(Bit, u32)>> = vec![None; draft.labels as usize + 1];
    let mut next = None;
    // Handlers are left alone: a jump there could pass the end of the stretch that is being run.
    for item in draft.main.iter_mut().rev() {
        match item {
            Item::Label(label) => onward[*label as usize] = next,
            Item::Op(op, _) => {
                if let Op::Keep { lanes, target, .. }
                | Op::Split { taken: lanes, target, .. }
                | Op::Skip { lanes, when: Bit::ALL, target } = op
                    && let Some((tested, further)) = onward[*target as usize]
                    && tested == *lanes
                {
                    *target = further;
                }
                next = if let Op::Skip { lanes, target, .. } = *op { Some((lanes, target)) } else { None };
            }
        }
    }
}
