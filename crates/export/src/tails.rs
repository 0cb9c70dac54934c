//! Follows what a think does after an action has answered, which is how most thinks end.
//!
//! The blocks from there on are shared with other ways, and so test temporaries that this way has just set.

use std::collections::HashMap;

use etho_format::Bit;
use etho_format::branching::{Exit, Function, Statement, Test};

const MOST_BLOCKS: usize = 32;
const MOST_WRITES: usize = 8;

/// The statements that set bits from a block on, if nothing else happens before the function returns. Each bit is set
/// once, and none that `is_local`. `state` is a bit whose value is known.
pub fn writes(
    function: &Function,
    mut block: u32,
    state: (Bit, bool),
    is_local: impl Fn(Bit) -> bool,
) -> Option<Vec<Statement>> {
    // The bits that have been written, each with its value if that is known.
    let (mut known, mut writes) = (HashMap::from([(state.0, Some(state.1))]), Vec::new());
    let value = |known: &HashMap<Bit, Option<bool>>, test| match test {
        Test::True => Some(true),
        Test::Bit(bit) => *known.get(&bit)?,
        Test::Logic(..) | Test::Compare(..) | Test::Once(_) | Test::Stops(_) => None,
    };
    for _ in 0..MOST_BLOCKS {
        let here = &function.blocks[block as usize];
        for &statement in &here.statements {
            let Statement::Set { to, test, invert } = statement else { return None };
            let value = value(&known, test).map(|value| value != invert);
            if !is_local(to) {
                let is_copy = matches!(test, Test::Bit(from) if is_local(from) && !known.contains_key(&from));
                let constant = value.map(|value| Statement::Set { to, test: Test::True, invert: !value });
                writes.retain(|earlier| !matches!(*earlier, Statement::Set { to: other, .. } if other == to));
                writes.push(constant.or(is_copy.then_some(statement))?);
            }
            known.insert(to, value);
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
