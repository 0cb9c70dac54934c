//! Follows what a think does after an action has answered Running, which is how most thinks end.
//!
//! The blocks from there on are shared with other ways, and so test temporaries that this way has just set.

use std::collections::HashMap;

use etho_format::Bit;
use etho_format::branching::{Exit, Function, Statement, Test};

const MOST_BLOCKS: usize = 32;
const MOST_WRITES: usize = 8;

/// The bits that are set to constants from a block on, if that is all that happens before the function returns. Those
/// that `is_local` are left out. `state` has just been set.
pub fn writes(
    function: &Function,
    mut block: u32,
    state: Bit,
    is_local: impl Fn(Bit) -> bool,
) -> Option<Vec<(Bit, bool)>> {
    let (mut known, mut writes) = (HashMap::from([(state, true)]), Vec::new());
    let value = |known: &HashMap<Bit, bool>, test| match test {
        Test::True => Some(true),
        Test::Bit(bit) => known.get(&bit).copied(),
        Test::Logic(..) | Test::Compare(..) | Test::Once(_) | Test::Stops(_) => None,
    };
    for _ in 0..MOST_BLOCKS {
        let here = &function.blocks[block as usize];
        for &statement in &here.statements {
            let Statement::Set { to, test, invert } = statement else { return None };
            match value(&known, test) {
                Some(value) => {
                    known.insert(to, value != invert);
                    writes.extend((!is_local(to)).then_some((to, value != invert)));
                }
                None if is_local(to) => _ = known.remove(&to),
                None => return None,
            }
        }
        block = match here.exit {
            Exit::Return => return Some(writes).filter(|writes| writes.len() <= MOST_WRITES),
            Exit::Jump { to } => to,
            Exit::Branch { test, yes, no } => [no, yes][usize::from(value(&known, test)?)],
            Exit::Act { .. } | Exit::Machine { .. } | Exit::Each { .. } | Exit::Continue | Exit::Break => return None,
        };
    }
    None
}
