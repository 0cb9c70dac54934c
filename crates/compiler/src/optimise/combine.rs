//! The last pass: fuses the runs of instructions that are commonest in trees: compare, abort and branch; commit and act.

use etho_format::{Bit, Constant, Op, Word};

use super::draft::{Draft, Item, Temporary};

pub(super) fn combine(draft: &mut Draft) {
    let mentions = draft.mentions();
    let constants = &mut draft.program.constants;
    if constants.is_empty() {
        // A `Gate` without a comparison still needs two valid operands.
        constants.push(Constant::Bits(0));
    }
    let mut combined: Vec<Item> = Vec::with_capacity(draft.main.len());
    // A `Gate` may run a handler, so none stands in a loop. This is the end of the outermost one.
    let mut loop_end = None;
    for mut item in draft.main.drain(..) {
        match item {
            Item::Op(Op::Each { end, .. }, _) => loop_end = loop_end.or(Some(end)),
            Item::Label(label) => loop_end = loop_end.filter(|&end| end != label),
            _ => {}
        }
        if let (Item::Op(op, _), None) = (&mut item, loop_end) {
            take_commit(&mut combined, op);
            if let Some(gate) = gate(&mut combined, op, &mentions) {
                *op = gate;
            }
        }
        combined.push(item);
    }
    draft.main = combined;
}

fn last(code: &[Item]) -> Option<&Op> {
    if let Some(Item::Op(op, _)) = code.last() { Some(op) } else { None }
}

/// An action knows which of its lanes are starting, so it can commit for them itself.
fn take_commit(code: &mut Vec<Item>, op: &mut Op) {
    if let Op::Act { lanes, state, commit, .. } = op
        && let Some(&Op::Run { lanes: committing, when, invert: true, only: Bit::ALL, link }) = last(code)
        && (committing, when) == (*lanes, *state)
    {
        *commit = link;
        code.pop();
    }
}

/// A branch, with the abort of what runs where it is not taken and the comparison that it tests, if those come before.
fn gate(code: &mut Vec<Item>, op: &Op, mentions: &[u32]) -> Option<Op> {
    let (Op::Keep { lanes, mut when, invert, rest: other, target }
    | Op::Split { lanes, mut when, invert, taken: other, target }) = *op
    else {
        return None;
    };
    let (before, mut tests) = (code.len(), 1);
    let (mut only, mut link) = (Bit::NONE, 0);
    if let Some(&Op::Run { lanes: refused, when: tested, invert: negated, only: running, link: aborts }) = last(code)
        && (refused, tested, negated) == (lanes, when, !invert)
    {
        (only, link, tests) = (running, aborts, 2);
        code.pop();
    }
    let (mut compare, mut a, mut b) = (None, Word::constant(0), Word::constant(0));
    if let Some(&Op::Compare { op, to, lanes: compared, a: left, b: right }) = last(code)
        && (compared, to) == (lanes, when)
        && Temporary::of_bit(to).is_some_and(|result| mentions[result.number] == 1 + tests)
    {
        (compare, a, b, when) = (Some(op), left, right, Bit::NONE);
        code.pop();
    }
    let splits = matches!(op, Op::Split { .. });
    (code.len() < before).then_some(Op::Gate { lanes, compare, a, b, when, invert, only, link, splits, other, target })
}
