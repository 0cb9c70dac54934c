//! Takes jumps out of a function before it is nested, since most that remain have to be made through a variable.

use std::collections::HashMap;

use crate::structure::{Arm, Block, Exit};

/// Interpreters limit how deeply an expression nests.
const MOST_CONDITION_BYTES: usize = 400;

pub fn simplified(blocks: Vec<Block>) -> Vec<Block> {
    let mut blocks = split(blocks);
    share_branches(&mut blocks);
    join_conditions(&mut blocks);
    fuse(&mut blocks);
    blocks
}

/// Makes two of each block: one of its statements, and one of its exit.
fn split(blocks: Vec<Block>) -> Vec<Block> {
    let halves = blocks.into_iter().enumerate().flat_map(|(number, Block { statements, mut exit })| {
        exit.targets_mut().into_iter().for_each(|target| *target *= 2);
        [
            Block { statements, exit: Exit::choice([Arm::new("", 2 * number + 1)]) },
            Block { statements: Vec::new(), exit },
        ]
    });
    halves.collect()
}

/// Where an exit leads that does nothing else.
fn jump(exit: &Exit) -> Option<usize> {
    let Exit::Choice { arms, .. } = exit else { return None };
    (arms.len() == 1).then(|| arms[0].target)
}

/// How many exits that can be reached lead to each block. Those that bound a loop count one more, so that they stay.
fn entries(blocks: &[Block]) -> Vec<usize> {
    let mut entries = vec![0; blocks.len()];
    entries[0] = 1;
    for (number, block) in blocks.iter().enumerate() {
        let weight = usize::from(entries[number] > 0) * if matches!(block.exit, Exit::Loop { .. }) { 2 } else { 1 };
        block.exit.targets().into_iter().for_each(|target| entries[target] += weight);
    }
    entries
}

/// Takes each block that only one jump leads to into the block before.
fn fuse(blocks: &mut [Block]) {
    let entries = entries(blocks);
    for number in (0..blocks.len()).rev() {
        if let Some(next) = jump(&blocks[number].exit).filter(|&next| entries[number] > 0 && entries[next] == 1) {
            let next = std::mem::replace(&mut blocks[next], Block { statements: Vec::new(), exit: Exit::Return });
            blocks[number].statements.extend(next.statements);
            blocks[number].exit = next.exit;
        }
    }
}

/// The condition and the targets of an exit that does nothing but branch.
fn branch(exit: &Exit) -> Option<(&str, usize, usize)> {
    match exit {
        Exit::Choice { head, arms } if head.is_empty() => match &arms[..] {
            [yes, no] if yes.statement.is_none() && no.statement.is_none() => {
                Some((&yes.condition, yes.target, no.target))
            }
            _ => None,
        },
        Exit::Choice { .. } | Exit::Loop { .. } | Exit::Return | Exit::Continue | Exit::Break => None,
    }
}

/// Points exits past the blocks that only jump, and of the blocks that make the same branch keeps the last.
fn share_branches(blocks: &mut [Block]) {
    let mut later = HashMap::new();
    let mut onward: Vec<usize> = (0..blocks.len()).collect();
    for (number, block) in blocks.iter_mut().enumerate().rev() {
        if !matches!(block.exit, Exit::Loop { .. }) {
            block.exit.targets_mut().into_iter().for_each(|target| *target = onward[*target]);
        }
        if let Some((condition, yes, no)) = branch(&block.exit) {
            onward[number] = *later.entry((condition.to_owned(), yes, no)).or_insert(number);
        } else if let Some(next) = jump(&block.exit).filter(|_| block.statements.is_empty()) {
            onward[number] = next;
        }
    }
}

/// Makes `and` or `or` of two branches, if the second is reached only from the first and they have a target in common.
fn join_conditions(blocks: &mut [Block]) {
    let mut entries = entries(blocks);
    for number in (0..blocks.len()).rev() {
        while let Some((first, yes, no)) = branch(&blocks[number].exit).filter(|_| entries[number] > 0) {
            let joined = [(yes, no, "and"), (no, yes, "or")].into_iter().find_map(|(next, common, operator)| {
                let is_alone = entries[next] == 1 && blocks[next].statements.is_empty();
                let (second, then, otherwise) = branch(&blocks[next].exit).filter(|_| is_alone)?;
                let other = [then, otherwise].into_iter().find(|&target| target != common)?;
                let (yes, no) = if operator == "and" { (other, common) } else { (common, other) };
                let not = if then == yes { "" } else { "not " };
                let fits = [then, otherwise].contains(&common) && first.len() + second.len() < MOST_CONDITION_BYTES;
                fits.then(|| (format!("({first} {operator} {not}{second})"), yes, no, common))
            });
            let Some((condition, yes, no, common)) = joined else { break };
            entries[common] -= 1;
            blocks[number].exit = Exit::choice([Arm::new(&condition, yes), Arm::new("", no)]);
        }
    }
}
