//! Checks every operand of a program, and that it ends: jumps go forward, loops have caps, handlers run no others.

use alloc::vec::Vec;

use super::{at_most, require, within};
use crate::{
    Access, Bit, CallKind, Constant, Error, Op, Operand, Program, Range, Role, Schema, Table, Type, Word, WordKind,
    limits,
};

pub(super) fn check(schema: &Schema, program: &Program) -> Result<(), Error> {
    require(program.aborts.len() == schema.parts.len(), "a part has no code to abort it")?;
    require(program.machines.len() == schema.machines.len(), "a machine has no code")?;
    require(!program.code.iter().any(|op| matches!(op, Op::Yield { .. })), "a value is yielded outside a planner")?;
    check_code(schema, program)
}

/// All that also holds for a planner's own program.
pub(super) fn check_code(schema: &Schema, program: &Program) -> Result<(), Error> {
    at_most(u64::from(schema.bits) + u64::from(program.bits), limits::BITS, "bit columns")?;
    at_most(program.words, limits::TEMPORARIES, "temporary values")?;
    require(program.handlers as usize <= program.code.len(), "the main code ends outside the code")?;
    at_most(program.flags, limits::TEMPORARIES, "shared values")?;
    let checker = Checker { schema, program };
    checker.tables()?;

    // The ends of the open loops, and how many rounds each makes in all.
    let mut loops: Vec<(u32, u64)> = Vec::new();
    for (position, op) in (0..).zip(&program.code) {
        checker.instruction(position, op).map_err(|error| error.at(format_args!("at instruction {position}")))?;
        loops.retain(|open| open.0 > position);
        if let Op::Each { cap, end, .. } = *op {
            let (outer_end, outer_rounds) = loops.last().copied().unwrap_or((u32::MAX, 1));
            require(end <= outer_end, "loops do not nest")?;
            at_most(cap, limits::CAPACITY, "rounds of a loop")?;
            at_most(outer_rounds * u64::from(cap), limits::LOOP_ROUNDS, "rounds of nested loops over lists")?;
            loops.push((end, outer_rounds * u64::from(cap)));
            at_most(loops.len() as u64, limits::LOOP_DEPTH as u64, "nested loops over lists")?;
        }
        require(loops.is_empty() || !runs_handlers(op), "a loop runs a handler")?;
        let takes_memory = matches!(op, Op::Post { .. } | Op::PostTo { .. } | Op::Share { .. } | Op::AskKey { .. });
        require(loops.is_empty() || !takes_memory, "a loop sends, shares or claims")?;
    }
    Ok(())
}

fn runs_handlers(op: &Op) -> bool {
    matches!(op, Op::Run { .. } | Op::Gate { .. } | Op::Act { .. } | Op::Machine { .. })
}

pub(crate) struct Checker<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) program: &'a Program,
}

impl Checker<'_> {
    fn tables(&self) -> Result<(), Error> {
        let Self { schema, program } = self;
        for constant in &program.constants {
            require(!matches!(*constant, Constant::Text(text) if !within(text, &schema.texts)), "a text is missing")?;
        }
        for (index, link) in (0..).zip(&program.links) {
            self.range(link.code)?;
            let is_valid = link.next.is_none_or(|next| next < index) && self.bit(Access::Read, link.only);
            require(is_valid, "a chain of handlers does not end")?;
        }
        for site in &program.sites {
            require(within(site.call, &schema.calls), "a site names no call")?;
            let call = &schema.calls[site.call as usize];
            require(call.kind != CallKind::Action || site.track < schema.tracks, "a site names no track")?;
            for &(param, key) in &site.outputs {
                let pair = call.params.get(param as usize).zip(schema.keys.get(key as usize));
                let fits = pair.is_some_and(|(param, key)| param.ty == key.ty && key.role == Role::Var);
                require(fits, "an output is not a var of its type")?;
            }
        }
        program.aborts.iter().try_for_each(|&range| self.range(range))?;
        for (code, machine) in program.machines.iter().zip(&schema.machines) {
            let is_whole =
                code.states.len() == machine.states.len() && code.transitions.len() == machine.transitions.len();
            require(is_whole, "a state or transition has no code")?;
            let states = code.states.iter().flat_map(|state| [state.enter, state.exit]);
            let selections = [code.on_event, code.immediate, code.polled];
            states.chain(selections).chain(code.transitions.iter().copied()).try_for_each(|range| self.range(range))?;
        }
        Ok(())
    }

    pub(crate) fn range(&self, range: Range) -> Result<(), Error> {
        let is_inside = range.start >= self.program.handlers && range.end as usize <= self.program.code.len();
        require(range.is_empty() || is_inside, "a handler lies outside the handlers")
    }

    pub(crate) fn bit(&self, access: Access, bit: Bit) -> bool {
        bit.0 < self.schema.bits + self.program.bits && (access == Access::Read || bit >= Bit::TRASH)
    }

    pub(crate) fn word(&self, access: Access, word: Word) -> bool {
        match word.kind() {
            WordKind::Constant => access == Access::Read && word.index() < self.program.constants.len(),
            WordKind::State => access != Access::Write && word.index() < self.schema.words as usize,
            WordKind::Temporary => word.index() < self.program.words as usize,
        }
    }

    fn table(&self, table: Table) -> usize {
        let Self { schema, program } = self;
        match table {
            Table::Link => program.links.len(),
            Table::Site => program.sites.len(),
            Table::Event => schema.events.len(),
            Table::Key => schema.keys.len(),
            Table::Token => schema.tokens.len(),
            Table::Machine => schema.machines.len(),
            Table::Consideration => program.considerations.len(),
            Table::Planner => schema.planners.len(),
            Table::Flag => program.flags as usize,
        }
    }

    fn instruction(&self, position: u32, op: &Op) -> Result<(), Error> {
        let Self { schema, program } = self;
        let is_main = position < program.handlers;
        let end = if is_main { program.handlers } else { program.code.len() as u32 };
        let mut is_valid = true;
        let (mut read, mut written) = (Vec::new(), Vec::new());
        op.clone().visit(&mut |operand| {
            is_valid &= match operand {
                Operand::Bit(access, bit) => self.bit(access, *bit),
                Operand::Word(access, word) => {
                    if access == Access::Write { &mut written } else { &mut read }.push(*word);
                    self.word(access, *word)
                }
                Operand::Target(target) => (position + 1..=end).contains(target),
                Operand::Index(table, index) => (*index as usize) < self.table(table),
            }
        });
        require(is_valid, "an operand is out of range")?;
        require(!written.iter().any(|word| read.contains(word)), "a result overwrites an operand")?;
        require(is_main || !runs_handlers(op), "a handler runs another")?;

        let call = |site: u32| &schema.calls[program.sites[site as usize].call as usize];
        let fits =
            |site: u32, kind, args: &[Word]| call(site).kind == kind && call(site).words() as usize == args.len();
        let is_valid = match op {
            Op::Act { site, args, .. } => fits(*site, CallKind::Action, args),
            Op::Abort { site, .. } => call(*site).kind == CallKind::Action,
            Op::Command { site, args, .. } => fits(*site, CallKind::Command, args),
            Op::Query { site, args, .. } => fits(*site, CallKind::Query, args),
            Op::Reply { word, .. } => *word < Type::Vec3.words(),
            Op::Post { event, args, .. } | Op::PostTo { event, args, .. } => {
                schema.events[*event as usize].words() as usize == args.len()
            }
            Op::AskKey { .. } => is_main,
            Op::Rest { key, .. } => matches!(key.len(), 0 | 2),
            Op::Search { planner, goal, .. } | Op::Validate { planner, goal, .. } => {
                is_main && within(*goal, &schema.planners[*planner as usize].goals)
            }
            Op::Report { ty: Type::Bool, value, .. } => value.is_empty(),
            Op::Report { ty: Type::Enum(of), .. } if !within(*of, &schema.enums) => false,
            Op::Report { ty, value, .. } => value.len() == ty.words() as usize,
            Op::Yield { value, .. } => value.len() <= 3,
            Op::Distance { points, .. } => points.len() == 6,
            Op::Gather { first, stride, count, .. } | Op::Scatter { first, stride, count, .. } => {
                *count == 0 || u64::from(*first) + u64::from(count - 1) * u64::from(*stride) < u64::from(schema.words)
            }
            Op::Share { key, args, .. } => {
                let key = &schema.keys[*key as usize];
                key.role == Role::Shared && key.ty.words() as usize == args.len()
            }
            _ => true,
        };
        require(is_valid, "the operands do not fit the declaration")
    }
}
