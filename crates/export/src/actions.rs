//! Prints the call of an action, and what the think does with each answer.

use std::collections::HashMap;

use etho_format::branching::{Function, Statement, Test};
use etho_format::{Access, Bit, Op, Operand, Program, Schema};

use crate::code::Code;
use crate::structure::{Arm, Exit, enclose};
use crate::tails;

/// Tells which running bits are still set from the last think, when an action is.
pub struct Ancestors {
    /// By running bit, the next one towards the root.
    parents: HashMap<Bit, Bit>,
    /// The first position of the main code that may write each bit.
    first_writes: HashMap<Bit, u32>,
}

impl Ancestors {
    pub fn new(schema: &Schema, program: &Program) -> Self {
        let pairs = schema.parts.iter().map(|part| (part.running, schema.parts[part.parent as usize].running));
        let parents = pairs.filter(|&(own, parent)| own != parent && own != Bit::NONE).collect();
        let mut first_writes = HashMap::new();
        for (position, op) in (0..program.handlers).zip(&program.code) {
            op.clone().visit(&mut |operand| {
                if let Operand::Bit(Access::Write | Access::Modify, bit) = operand {
                    first_writes.entry(*bit).or_insert(position);
                }
            });
        }
        Self { parents, first_writes }
    }

    /// Whether a write sets a bit that is set already, if the `Act` at a position has found its `state` set. An abort
    /// clears both.
    fn is_made(&self, write: Statement, state: Bit, position: u32) -> bool {
        let Statement::Set { to: bit, test: Test::True, invert: false } = write else { return false };
        let mut above =
            std::iter::successors(Some(state), |own| self.parents.get(own).copied()).take(self.parents.len() + 1);
        bit == state || self.first_writes.get(&bit).is_some_and(|&first| first > position) && above.any(|it| it == bit)
    }
}

impl Code<'_> {
    /// The exit for the `Act` at a position.
    pub fn act(&mut self, function: &Function, position: u32, next: [u32; 3]) -> Exit {
        let Op::Act { site, state, commit, ref args, .. } = self.program.code[position as usize] else {
            unreachable!("an `Act` exit names an `Act`")
        };
        let (slot, number) = (self.operators.slots.bit(state), self.sites[site as usize]);
        let commit = self.chain(commit);
        let commit =
            if commit.is_empty() { String::new() } else { enclose("if not ran then", &commit.join("\n")) + "\n" };
        let head = format!("ran = a[{slot}]\n{commit}ok, s = pcall(C[{number}], {})", self.arguments(site, args));

        let [success, failure, running] = next;
        let (writes, target) = self.tail(function, running, (state, true));
        let is_old = |&write: &Statement| self.ancestors.is_made(write, state, position);
        let starts = Statement::Set { to: state, test: Test::True, invert: false };
        let (old, new): (Vec<_>, Vec<_>) = [starts].into_iter().chain(writes).partition(is_old);
        let old = enclose("if not ran then", &self.statements(old).join("\n"));
        let mut arms = vec![self.arm("s == \"running\" and ok", Some(old), (new, target))];

        let finish = format!("calls.finish(a, {slot}, {number}, ok, s)");
        if success != failure {
            let tail = self.tail(function, success, (state, false));
            arms.push(self.arm(&finish, None, tail));
        }
        let tail = self.tail(function, failure, (state, false));
        arms.push(self.arm("", (success == failure).then_some(finish), tail));
        Exit::Choice { head, arms }
    }

    /// Whether a think is over if the `Act` at a position goes on running. `after` is the block for that answer.
    pub fn is_steady(&self, function: &Function, position: u32, after: u32) -> bool {
        let Op::Act { state, .. } = self.program.code[position as usize] else { return false };
        let (writes, next) = self.tail(function, after, (state, true));
        next == function.blocks.len() && writes.into_iter().all(|write| self.ancestors.is_made(write, state, position))
    }

    /// The fast path's statement for the `Act` at a position.
    pub fn update(&mut self, position: u32) -> String {
        let Op::Act { site, state, ref args, .. } = self.program.code[position as usize] else {
            unreachable!("an `Act` exit names an `Act`")
        };
        let (slot, number) = (self.operators.slots.bit(state), self.sites[site as usize]);
        format!("if a[{slot}] then calling = {number} answer = C[{number}]({}) end", self.arguments(site, args))
    }

    /// What is written after an answer, and the block that follows. `state` is the running bit, and its value.
    fn tail(&self, function: &Function, target: u32, state: (Bit, bool)) -> (Vec<Statement>, usize) {
        let is_local = |bit: Bit| bit.0 >= self.operators.schema.bits && !self.temporaries.is_shared_bit(bit);
        match tails::writes(function, target, state, is_local) {
            Some(writes) => (writes, function.blocks.len()),
            None => (Vec::new(), target as usize),
        }
    }

    fn statements(&mut self, statements: Vec<Statement>) -> Vec<String> {
        statements.into_iter().flat_map(|statement| self.statement(statement)).collect()
    }

    fn arm(&mut self, condition: &str, first: Option<String>, (writes, target): (Vec<Statement>, usize)) -> Arm {
        let all: Vec<_> = first.into_iter().chain(self.statements(writes)).collect();
        Arm { statement: (!all.is_empty()).then(|| all.join("\n")), ..Arm::new(condition, target) }
    }
}
