//! The fast path: the ways through the main code on which a think changes nothing, and only updates the running action.
//!
//! Most thinks of a tree go one of these ways. They read each input only when they test it, and call the action without
//! `pcall`. Where a think leaves them, it begins again in the main code. That finds the same values, since nothing here
//! reads what an action can write, and is handed the answer if the action has already given one.

use std::collections::{HashMap, HashSet};

use etho_format::branching::{Block, Exit, Function, Statement, Test};
use etho_format::{Access, Bit, Op, Operand, PartKind, Program, Role, Schema, StateKind, Type, Word, WordKind};

use crate::liveness::Liveness;

/// The main code without all other ways, which return. So does each `Act`. `None` if no way is left. `is_steady` tells
/// whether nothing follows from a Running at the `Act` of a position, given the block that comes after it.
pub fn derive(
    schema: &Schema,
    program: &Program,
    main: &Function,
    is_steady: impl Fn(u32, u32) -> bool,
) -> Option<Function> {
    // Each think sees to its tokens, and each at a rate to its next.
    if !schema.tokens.is_empty() || schema.think_every > 0 {
        return None;
    }
    let (purity, last_acts) = (Purity::new(schema, program), last_acts(schema, program));
    let leave = main.blocks.len() as u32;
    let mut blocks = vec![Block { statements: Vec::new(), exit: Exit::Return }; main.blocks.len() + 1];
    // The position of the first `Act` that each block can lead to.
    let mut first_acts: Vec<Option<u32>> = vec![None; blocks.len()];
    for (number, block) in main.blocks.iter().enumerate().rev() {
        let first = |target: u32| first_acts[target as usize];
        let (exit, first_act) = match block.exit {
            Exit::Jump { to } => (block.exit, first(to)),
            Exit::Act { position, next: [.., running] } if is_steady(position, running) => {
                (Exit::Act { position, next: [leave; 3] }, Some(position))
            }
            // If that part were running, no action from `no` on would be.
            Exit::Branch { test: Test::Bit(bit), yes, no }
                if first(yes).is_none() && last_acts.get(&bit).is_some_and(|&last| last < first(no)) =>
            {
                (Exit::Jump { to: no }, first(no))
            }
            Exit::Branch { test, yes, no } if purity.of_test(test) => {
                (block.exit, first(yes).into_iter().chain(first(no)).min())
            }
            Exit::Branch { .. } | Exit::Act { .. } | Exit::Machine { .. } | Exit::Each { .. } => continue,
            Exit::Return | Exit::Continue | Exit::Break => continue,
        };
        if first_act.is_some() && block.statements.iter().all(|&statement| purity.of_statement(statement)) {
            (blocks[number], first_acts[number]) = (Block { statements: block.statements.clone(), exit }, first_act);
        }
    }
    first_acts[0]?;
    let mut function = Function { blocks, ..*main };
    let liveness = Liveness::new(&function, program, schema.bits);
    for block in &mut function.blocks {
        let (mut live, mut kept) = (liveness.before_exit(block), Vec::new());
        for &statement in block.statements.iter().rev() {
            if !matches!(statement, Statement::Set { to, .. } if live.is_dead_bit(to)) {
                live.step_back(statement);
                kept.insert(0, statement);
            }
        }
        block.statements = kept;
    }
    Some(function)
}

/// For each part's running bit, the position of the last `Act` at or below it. Empty if two branches can run at once.
fn last_acts(schema: &Schema, program: &Program) -> HashMap<Bit, Option<u32>> {
    use PartKind::{Parallel, Planner, Quorum, Race};
    let mut states = schema.machines.iter().flat_map(|machine| &machine.states);
    if schema.parts.iter().any(|part| matches!(part.kind, Parallel | Race | Quorum | Planner))
        || states.any(|state| state.kind == StateKind::Parallel)
    {
        return HashMap::new();
    }
    let mut by_state = HashMap::new();
    for (position, op) in (0..).zip(&program.code) {
        by_state.extend(if let Op::Act { state, .. } = *op { Some((state, position)) } else { None });
    }
    let mut by_part: Vec<_> = schema.parts.iter().map(|part| by_state.get(&part.running).copied()).collect();
    let mut by_bit = HashMap::new();
    // A parent comes before its children.
    for (number, part) in schema.parts.iter().enumerate().rev() {
        by_part[part.parent as usize] = by_part[part.parent as usize].max(by_part[number]);
        let last = by_bit.entry(part.running).or_insert(None);
        *last = by_part[number].max(*last);
    }
    by_bit
}

/// Tells what has no effect and gives the same after a call of the game.
struct Purity<'a> {
    program: &'a Program,
    first_temporary: u32,
    /// Those of vars and shared keys.
    bits: HashSet<Bit>,
    words: HashSet<usize>,
}

impl<'a> Purity<'a> {
    fn new(schema: &Schema, program: &'a Program) -> Self {
        let keys = schema.keys.iter().filter(|key| key.is_used() && matches!(key.role, Role::Var | Role::Shared));
        let (bits, words): (Vec<_>, Vec<_>) = keys.partition(|key| key.ty == Type::Bool);
        let words = words.iter().flat_map(|key| key.at as usize..(key.at + crate::slots::words_of(key)) as usize);
        let bits = bits.iter().map(|key| Bit(key.at)).collect();
        Self { program, first_temporary: schema.bits, bits, words: words.collect() }
    }

    fn of_word(&self, word: Word) -> bool {
        word.kind() != WordKind::State || !self.words.contains(&word.index())
    }

    fn of_test(&self, test: Test) -> bool {
        match test {
            Test::True | Test::Once(_) | Test::Stops(_) => true,
            Test::Bit(bit) => !self.bits.contains(&bit),
            Test::Logic(_, a, b) => !self.bits.contains(&a) && !self.bits.contains(&b),
            Test::Compare(_, a, b) => self.of_word(a) && self.of_word(b),
        }
    }

    fn of_statement(&self, statement: Statement) -> bool {
        let op = match statement {
            Statement::Set { to, test, .. } => return to.0 >= self.first_temporary && self.of_test(test),
            Statement::Do(position) => &self.program.code[position as usize],
            Statement::Run(_) | Statement::Call(_) => return false,
        };
        let mut is_pure = matches!(
            op,
            Op::Unary { .. }
                | Op::Binary { .. }
                | Op::Move { .. }
                | Op::Distance { .. }
                | Op::Builtin { .. }
                | Op::Since { .. }
                | Op::Reached { .. }
                | Op::Got { .. }
        );
        op.clone().visit(&mut |operand| match operand {
            Operand::Word(Access::Read, word) => is_pure &= self.of_word(*word),
            Operand::Word(_, word) => is_pure &= word.kind() == WordKind::Temporary,
            Operand::Bit(Access::Write | Access::Modify, bit) => is_pure &= bit.0 >= self.first_temporary,
            Operand::Bit(Access::Read, _) | Operand::Target(_) | Operand::Index(..) => {}
        });
        is_pure
    }
}
