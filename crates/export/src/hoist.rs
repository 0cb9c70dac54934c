//! Moves a constant that both ways of a branch give to a temporary ahead of the branch. Then ways that differed only in
//! such constants make the same branch, which `simplify.rs` shares.

use etho_format::Bit;
use etho_format::branching::{Exit, Function, Statement, Test};

/// Bits from `first_temporary` on are temporaries.
pub fn hoisted(function: &Function, first_temporary: u32) -> Function {
    let mut blocks = function.blocks.clone();
    let mut entries = vec![0; blocks.len()];
    blocks.iter().flat_map(|block| block.exit.targets()).for_each(|target| entries[target as usize] += 1);
    for number in (0..blocks.len()).rev() {
        let Exit::Branch { test, yes, no } = blocks[number].exit else { continue };
        let [yes, no] = [yes, no].map(|target| target as usize);
        while entries[yes] == 1
            && entries[no] == 1
            && let Some(&first @ Statement::Set { to, test: Test::True, .. }) = blocks[yes].statements.first()
            && to.0 >= first_temporary
            && !reads(test, to)
            && blocks[no].statements.first() == Some(&first)
        {
            blocks[yes].statements.remove(0);
            blocks[no].statements.remove(0);
            blocks[number].statements.push(first);
        }
    }
    Function { blocks, ..*function }
}

fn reads(test: Test, bit: Bit) -> bool {
    matches!(test, Test::Bit(read) | Test::Logic(_, read, _) | Test::Logic(_, _, read) if read == bit)
}
