//! Prints the blocks of a function of the branching program.

use etho_format::Op;
use etho_format::branching::{self, Function, Statement, Test};

use crate::code::Code;
use crate::hoist::hoisted;
use crate::liveness::Liveness;
use crate::simplify::simplified;
use crate::structure::{Arm, Block, Exit};
use crate::{machine, scores};

impl Code<'_> {
    /// The last of them only returns, and is not one of the function's.
    pub fn blocks(&mut self, function: &Function) -> Vec<Block> {
        let function = &hoisted(function, self.operators.schema.bits);
        let liveness = Liveness::new(function, self.program, self.operators.schema.bits);
        let plan =
            self.is_main(function).then(|| scores::Plan::new(function, self.program, &liveness, &self.temporaries));
        let (plan, mut blocks, mut loop_end) = (plan.unwrap_or_default(), Vec::new(), 0);
        for (number, block) in function.blocks.iter().enumerate() {
            let (mut statements, end) = (Vec::new(), (number, block.statements.len()));
            for (index, &statement) in block.statements.iter().enumerate() {
                statements.extend(self.exact_scores(&plan, (number, index)));
                let is_last = index + 1 == end.1 && number >= loop_end && !plan.needs.contains_key(&end);
                let printed = match statement {
                    Statement::Do(at) if plan.steps.contains_key(&at) => vec![self.approximate(&plan, at)],
                    Statement::Do(at) if plan.sums.contains(&at) => vec![self.approximate_sum(&plan, at)],
                    _ => match is_last.then(|| self.compared_distance(block, &liveness)).flatten() {
                        Some(distance) => vec![distance],
                        None => self.statement(statement),
                    },
                };
                statements.extend(self.inputs.reads(self.operators).into_iter().chain(printed));
                statements.extend(self.score_sources(&plan, (number, index)));
            }
            statements.extend(self.exact_scores(&plan, end));
            if let branching::Exit::Each { after, .. } = block.exit {
                loop_end = loop_end.max(after as usize);
            }
            let exit = self.exit(function, block.exit, &mut statements);
            statements.extend(self.inputs.reads(self.operators));
            blocks.push(Block { statements, exit });
        }
        blocks.push(Block { statements: Vec::new(), exit: Exit::Return });
        simplified(blocks)
    }

    fn is_main(&self, function: &Function) -> bool {
        function.code.start < self.program.handlers
    }

    pub fn statement(&mut self, statement: Statement) -> Vec<String> {
        match statement {
            Statement::Set { to, .. } if self.comparisons.contains_key(&to.0) => Vec::new(),
            Statement::Set { to, test: Test::True, invert } => self.set_bit(to, &(!invert).to_string()),
            Statement::Set { to, test, invert } => {
                let value = if invert { format!("not {}", self.condition(test)) } else { self.test(test) };
                self.set_bit(to, &value)
            }
            Statement::Do(position) => self.instruction(position),
            Statement::Run(link) => self.chain(link),
            Statement::Call(code) => self.call(code).into_iter().collect(),
        }
    }

    fn exit(&mut self, function: &Function, exit: branching::Exit, statements: &mut Vec<String>) -> Exit {
        let arm = |condition: &str, target: u32| Arm::new(condition, target as usize);
        match exit {
            branching::Exit::Return => Exit::Return,
            branching::Exit::Continue => Exit::Continue,
            branching::Exit::Break => Exit::Break,
            branching::Exit::Jump { to } => Exit::choice([arm("", to)]),
            branching::Exit::Branch { test, yes, no } => {
                let passing = if let Test::Once(flag) = test { Some(format!("T[{}] = true", flag + 1)) } else { None };
                Exit::choice([arm(&self.condition(test), yes), Arm { statement: passing, ..arm("", no) }])
            }
            branching::Exit::Act { position, .. } if self.inputs.is_read_when_tested() => {
                let update = self.update(position);
                statements.extend(self.inputs.reads(self.operators).into_iter().chain([update]));
                Exit::Return
            }
            branching::Exit::Act { position, next } => self.act(function, position, next),
            branching::Exit::Machine { position, next: [success, failure, running] } => {
                let Op::Machine { machine, .. } = self.program.code[position as usize] else {
                    unreachable!("a `Machine` exit names a `Machine`")
                };
                let arms = vec![arm("s == nil", running), arm("s", success), arm("", failure)];
                Exit::Choice { head: machine::tick(self, machine as usize), arms }
            }
            branching::Exit::Each { position, body, after } => {
                let Op::Each { length, cap, index, .. } = self.program.code[position as usize] else {
                    unreachable!("an `Each` exit names an `Each`")
                };
                let rounds = format!("math.min({}, {cap})", self.word(length));
                if !self.is_main(function) && !self.program.machines.is_empty() {
                    statements.push(format!("K.work = K.work + {rounds}"));
                }
                let head = format!("for i = 0, {rounds} - 1 do\n\t{} = i", self.word(index));
                Exit::Loop { head, body: body as usize, after: after as usize }
            }
        }
    }
}
