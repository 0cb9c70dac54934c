//! Mutations of a decoded pack. Most keep each index in range, so the verifier passes code that no compiler wrote.

use etho_format::{Behavior, Bit, Lifetime, Operand, Pack, Program, Range, Schema, StateKind, Type, Word};

use crate::generate::Dice;

pub(super) fn mutated(pack: &Pack, dice: &mut Dice) -> Pack {
    let mut pack = pack.clone();
    for _ in 0..dice.pick(&[1, 1, 2, 3, 5]) {
        let Some(Behavior { schema, program, debug }) = any(&mut pack.behaviors, dice) else { continue };
        let (bits, words) = (schema.bits, schema.words);
        match dice.below(10) {
            0..=2 => declarations(schema, dice),
            3 => _ = machine(schema, dice),
            4 => _ = planner(schema, dice),
            5 => _ = handlers(program, dice),
            6 if debug.is_some() => _ = debug.as_mut().and_then(|debug| code(&mut debug.plain, bits, words, dice)),
            _ => _ = code(program, bits, words, dice),
        }
    }
    pack
}

fn any<'a, T>(items: &'a mut [T], dice: &mut Dice) -> Option<&'a mut T> {
    items.get_mut(dice.below(items.len().max(1)))
}

fn below(end: impl TryInto<usize>, dice: &mut Dice) -> u32 {
    dice.below(end.try_into().unwrap_or(1).max(1)) as u32
}

/// A number near this one, or a small one, or an extreme.
fn near(number: u32, dice: &mut Dice) -> u32 {
    let small = below(12, dice);
    dice.pick(&[number.wrapping_add(1), number.wrapping_sub(1), small, small, 0, 1024, u32::MAX])
}

fn code(program: &mut Program, bits: u32, words: u32, dice: &mut Dice) -> Option<()> {
    let (copy, at) = (any(&mut program.code, dice)?.clone(), dice.below(program.code.len()));
    if dice.percent(25) {
        program.code[at] = copy;
        return None;
    }
    let (mut operands, counts) = (0, [program.constants.len() as u32, words, program.words]);
    program.code[at].visit(&mut |_| operands += 1);
    let (mut left, bits) = (dice.below(operands) + 1, bits + program.bits);
    program.code[at].visit(&mut |operand| {
        left = left.wrapping_sub(1);
        match operand {
            _ if left != 0 => {}
            Operand::Bit(_, bit) => *bit = Bit(below(if dice.percent(30) { Bit::FIXED } else { bits }, dice)),
            Operand::Word(_, word) => {
                let kind = dice.below(3);
                *word = [Word::constant, Word::state, Word::temporary][kind](below(counts[kind], dice));
            }
            Operand::Target(target) => *target = at as u32 + 1 + below(8, dice),
            Operand::Index(_, index) => *index = near(*index, dice),
        }
    });
    None
}

fn handlers(program: &mut Program, dice: &mut Dice) -> Option<()> {
    let start = program.handlers + below(program.code.len() as u32 - program.handlers, dice);
    let range = Range { start, end: start + below(program.code.len() as u32 - start + 1, dice) };
    match dice.below(7) {
        0 => *any(&mut program.aborts, dice)? = range,
        1 => any(&mut program.links, dice)?.code = range,
        2 => any(&mut program.sites, dice)?.call = below(8, dice),
        3 => any(&mut any(&mut program.machines, dice)?.states, dice)?.enter = range,
        4 => any(&mut any(&mut program.machines, dice)?.states, dice)?.exit = range,
        5 => any(&mut program.machines, dice)?.immediate = range,
        _ => any(&mut program.machines, dice)?.on_event = range,
    }
    None
}

fn declarations(schema: &mut Schema, dice: &mut Dice) {
    let (bit, enums) = (Bit(below(schema.bits, dice)), schema.enums.len());
    let types = [Type::Bool, Type::Int, Type::Float, Type::Vec3, Type::Entity, Type::Text, Type::Moment];
    let ty = if dice.percent(20) { Type::Enum(below(enums, dice)) } else { dice.pick(&types) };
    let (other, index) = (schema.parts[dice.below(schema.parts.len())].clone(), dice.below(schema.parts.len()));
    let part = &mut schema.parts[index];
    let _ = (|| {
        match dice.below(20) {
            0 => part.kind = other.kind,
            1 => part.parent = below(index, dice),
            2 => part.running = bit,
            3 => part.action = other.action,
            4 => (part.label, part.is_reachable) = (other.label, dice.percent(80)),
            5 => any(&mut part.cells, dice)?.ty = ty,
            6 => any(&mut part.cells, dice)?.count = near(1, dice),
            7 => any(&mut part.cells, dice)?.lifetime = dice.pick(&[Lifetime::Always, Lifetime::While(bit)]),
            8 => any(&mut schema.keys, dice)?.ty = ty,
            9 => any(&mut schema.keys, dice)?.role = etho_format::Role::Shared,
            10 => any(&mut schema.keys, dice)?.list.as_mut()?.capacity = near(4, dice),
            11 => any(&mut any(&mut schema.keys, dice)?.list.as_mut()?.fields, dice)?.ty = ty,
            12 => any(&mut any(&mut schema.events, dice)?.params, dice)?.ty = ty,
            13 => any(&mut any(&mut schema.calls, dice)?.params, dice)?.ty = ty,
            14 => *any(&mut schema.calls, dice)?.result.as_mut()? = ty,
            15 => schema.max_events = near(schema.max_events, dice),
            16 => schema.think_every = dice.pick(&[0, 1, 100_000, u64::MAX]),
            17 => any(&mut schema.timers, dice)?.deadline = below(schema.words, dice),
            18 => any(&mut schema.tokens, dice)?.count = near(1, dice),
            _ => _ = any(&mut schema.enums, dice)?.pop(),
        }
        Some(())
    })();
}

fn machine(schema: &mut Schema, dice: &mut Dice) -> Option<()> {
    use StateKind::*;
    let machine = any(&mut schema.machines, dice)?;
    let states = [(); 3].map(|()| below(machine.states.len(), dice));
    let (state, bit) = (any(&mut machine.states, dice)?, Bit(below(schema.bits, dice)));
    match dice.below(8) {
        0 => state.kind = dice.pick(&[Atomic, Compound, Parallel, History, Final { success: true }]),
        1 => state.initial = states[..dice.below(4)].to_vec(),
        2 => state.active = bit,
        3 => state.part = below(schema.parts.len(), dice),
        4 => state.memory.push((states[0], bit)),
        5 => any(&mut machine.transitions, dice)?.source = states[0],
        6 => any(&mut machine.transitions, dice)?.internal ^= true,
        _ => any(&mut machine.transitions, dice)?.targets = states[..dice.below(4)].to_vec(),
    }
    None
}

fn planner(schema: &mut Schema, dice: &mut Dice) -> Option<()> {
    let planner = any(&mut schema.planners, dice)?;
    let other = any(&mut planner.actions, dice)?.clone();
    match dice.below(10) {
        0 => planner.max_steps = near(planner.max_steps, dice),
        // The largest would fill the 256 MiB that a search may have, which takes seconds.
        1 => planner.max_nodes = near(1, dice).min(2000),
        2 => planner.plan = below(schema.words, dice),
        3 => *any(&mut planner.facts, dice)? = below(schema.keys.len(), dice),
        4 => any(&mut planner.actions, dice)?.effects = other.effects,
        5 => any(&mut planner.goals, dice)?.want = other.needs,
        6 => any(&mut planner.actions, dice)?.cost = other.terms().nth(dice.below(4))?,
        7 => _ = planner.actions.pop(),
        _ => _ = code(&mut planner.program, schema.bits, schema.words, dice),
    }
    None
}
