//! Finds the comparisons that are better made where they are used than kept in a temporary.
//!
//! The compiler computes a condition that several nodes share once, ahead of them all. For one agent that is wasted on
//! the branches that it does not take, and each way in which such conditions come out is another trace for LuaJIT.

use std::collections::HashMap;

use etho_format::branching::{Branching, Statement, Test};
use etho_format::{Access, Operand, Program};

use crate::operators::Operators;

/// The temporary bits that only ever get one comparison, of values that no think changes; and whether it is inverted.
pub fn repeatable(operators: Operators, program: &Program, branching: &Branching) -> HashMap<u32, (Test, bool)> {
    let Operators { schema, slots, .. } = operators;
    let mut values = HashMap::new();
    let functions = [&branching.main].into_iter().chain(&branching.handlers);
    for statement in functions.flat_map(|function| &function.blocks).flat_map(|block| &block.statements) {
        match *statement {
            Statement::Set { to, test, invert } => {
                let is_repeatable = matches!(test, Test::Compare(_, a, b) if slots.is_fixed(a) && slots.is_fixed(b));
                let value = is_repeatable.then_some((test, invert));
                let known = values.entry(to.0).or_insert(value);
                *known = value.filter(|_| *known == value);
            }
            Statement::Do(position) => program.code[position as usize].clone().visit(&mut |operand| {
                if let Operand::Bit(Access::Write | Access::Modify, bit) = operand {
                    values.insert(bit.0, None);
                }
            }),
            Statement::Run(_) | Statement::Call(_) => {}
        }
    }
    values.into_iter().filter_map(|(bit, value)| Some((bit, value.filter(|_| bit >= schema.bits)?))).collect()
}
