//! Mutations of a decoded pack. Most keep each index in range, so the verifier passes code that no compiler wrote.

use etho_format::{Behavior, Bit, Lifetime, Operand, Pack, Program, Range, Schema, StateKind, Type, Word};

use crate::generate::Rng;

pub(super) fn mutated(pack: &Pack, rng: &mut Rng) -> Pack {
    let mut pack = pack.clone();
    for _ in 0..rng.pick(&[1, 1, 2, 3, 5]) {
        let Some(Behavior { schema, program, debug }) = any(&mut pack.behaviors, rng) else { continue };
        let (bits, words) = (schema.bits, schema.words);
        match rng.below(10) {
            0..=2 => declarations(schema, rng),
            3 => _ = machine(schema, rng),
            4 => _ = planner(schema, rng),
            5 => _ = handlers(program, rng),
            6 if debug.is_some() => _ = debug.as_mut().and_then(|debug| code(&mut debug.plain, bits, words, rng)),
            _ => _ = code(program, bits, words, rng),
        }
    }
    pack
}

fn any<'a, T>(items: &'a mut [T], rng: &mut Rng) -> Option<&'a mut T> {
    items.get_mut(rng.below(items.len().max(1)))
}

fn below(end: impl TryInto<usize>, rng: &mut Rng) -> u32 {
    rng.below(end.try_into().unwrap_or(1).max(1)) as u32
}

/// A number near this one, or a small one, or an extreme.
fn near(number: u32, rng: &mut Rng) -> u32 {
    let small = below(12, rng);
    rng.pick(&[number.wrapping_add(1), number.wrapping_sub(1), small, small, 0, 1024, u32::MAX])
}

fn code(program: &mut Program, bits: u32, words: u32, rng: &mut Rng) -> Option<()> {
    let (copy, at) = (any(&mut program.code, rng)?.clone(), rng.below(program.code.len()));
    if rng.percent(25) {
        program.code[at] = copy;
        return None;
    }
    let (mut operands, counts) = (0, [program.constants.len() as u32, words, program.words]);
    program.code[at].visit(&mut |_| operands += 1);
    let (mut left, bits) = (rng.below(operands) + 1, bits + program.bits);
    program.code[at].visit(&mut |operand| {
        left = left.wrapping_sub(1);
        match operand {
            _ if left != 0 => {}
            Operand::Bit(_, bit) => *bit = Bit(below(if rng.percent(30) { Bit::FIXED } else { bits }, rng)),
            Operand::Word(_, word) => {
                let kind = rng.below(3);
                *word = [Word::constant, Word::state, Word::temporary][kind](below(counts[kind], rng));
            }
            Operand::Target(target) => *target = at as u32 + 1 + below(8, rng),
            Operand::Index(_, index) => *index = near(*index, rng),
        }
    });
    None
}

fn handlers(program: &mut Program, rng: &mut Rng) -> Option<()> {
    let start = program.handlers + below(program.code.len() as u32 - program.handlers, rng);
    let range = Range { start, end: start + below(program.code.len() as u32 - start + 1, rng) };
    match rng.below(7) {
        0 => *any(&mut program.aborts, rng)? = range,
        1 => any(&mut program.links, rng)?.code = range,
        2 => any(&mut program.sites, rng)?.call = below(8, rng),
        3 => any(&mut any(&mut program.machines, rng)?.states, rng)?.enter = range,
        4 => any(&mut any(&mut program.machines, rng)?.states, rng)?.exit = range,
        5 => any(&mut program.machines, rng)?.immediate = range,
        _ => any(&mut program.machines, rng)?.on_event = range,
    }
    None
}

fn declarations(schema: &mut Schema, rng: &mut Rng) {
    let (bit, enums) = (Bit(below(schema.bits, rng)), schema.enums.len());
    let types = [Type::Bool, Type::Int, Type::Float, Type::Vec3, Type::Entity, Type::Text, Type::Moment];
    let ty = if rng.percent(20) { Type::Enum(below(enums, rng)) } else { rng.pick(&types) };
    let (other, index) = (schema.parts[rng.below(schema.parts.len())].clone(), rng.below(schema.parts.len()));
    let part = &mut schema.parts[index];
    let _ = (|| {
        match rng.below(20) {
            0 => part.kind = other.kind,
            1 => part.parent = below(index, rng),
            2 => part.running = bit,
            3 => part.action = other.action,
            4 => (part.label, part.is_reachable) = (other.label, rng.percent(80)),
            5 => any(&mut part.cells, rng)?.ty = ty,
            6 => any(&mut part.cells, rng)?.count = near(1, rng),
            7 => any(&mut part.cells, rng)?.lifetime = rng.pick(&[Lifetime::Always, Lifetime::While(bit)]),
            8 => any(&mut schema.keys, rng)?.ty = ty,
            9 => any(&mut schema.keys, rng)?.role = etho_format::Role::Shared,
            10 => any(&mut schema.keys, rng)?.list.as_mut()?.capacity = near(4, rng),
            11 => any(&mut any(&mut schema.keys, rng)?.list.as_mut()?.fields, rng)?.ty = ty,
            12 => any(&mut any(&mut schema.events, rng)?.params, rng)?.ty = ty,
            13 => any(&mut any(&mut schema.calls, rng)?.params, rng)?.ty = ty,
            14 => *any(&mut schema.calls, rng)?.result.as_mut()? = ty,
            15 => schema.max_events = near(schema.max_events, rng),
            16 => schema.think_every = rng.pick(&[0, 1, 100_000, u64::MAX]),
            17 => any(&mut schema.timers, rng)?.deadline = below(schema.words, rng),
            18 => any(&mut schema.tokens, rng)?.count = near(1, rng),
            _ => _ = any(&mut schema.enums, rng)?.pop(),
        }
        Some(())
    })();
}

fn machine(schema: &mut Schema, rng: &mut Rng) -> Option<()> {
    use StateKind::*;
    let machine = any(&mut schema.machines, rng)?;
    let states = [(); 3].map(|()| below(machine.states.len(), rng));
    let (state, bit) = (any(&mut machine.states, rng)?, Bit(below(schema.bits, rng)));
    match rng.below(8) {
        0 => state.kind = rng.pick(&[Atomic, Compound, Parallel, History, Final { success: true }]),
        1 => state.initial = states[..rng.below(4)].to_vec(),
        2 => state.active = bit,
        3 => state.part = below(schema.parts.len(), rng),
        4 => state.memory.push((states[0], bit)),
        5 => any(&mut machine.transitions, rng)?.source = states[0],
        6 => any(&mut machine.transitions, rng)?.internal ^= true,
        _ => any(&mut machine.transitions, rng)?.targets = states[..rng.below(4)].to_vec(),
    }
    None
}

fn planner(schema: &mut Schema, rng: &mut Rng) -> Option<()> {
    let planner = any(&mut schema.planners, rng)?;
    let other = any(&mut planner.actions, rng)?.clone();
    match rng.below(10) {
        0 => planner.max_steps = near(planner.max_steps, rng),
        // The largest would fill the 256 MiB that a search may have, which takes seconds.
        1 => planner.max_nodes = near(1, rng).min(2000),
        2 => planner.plan = below(schema.words, rng),
        3 => *any(&mut planner.facts, rng)? = below(schema.keys.len(), rng),
        4 => any(&mut planner.actions, rng)?.effects = other.effects,
        5 => any(&mut planner.goals, rng)?.want = other.needs,
        6 => any(&mut planner.actions, rng)?.cost = other.terms().nth(rng.below(4))?,
        7 => _ = planner.actions.pop(),
        _ => _ = code(&mut planner.program, schema.bits, schema.words, rng),
    }
    None
}
