//! Which temporaries later code may read. What a loop carries from one round to the next is not seen.

use etho_format::branching::{Block, Exit, Function, Statement, Test};
use etho_format::{Access, Bit, Op, Operand, Program, Word, WordKind};

use crate::temporaries::Temporary;

/// What is live at the start of each of a function's blocks.
pub struct Liveness<'a> {
    at_starts: Vec<Live<'a>>,
    none: Live<'a>,
}

impl<'a> Liveness<'a> {
    /// Bits from `first_bit` on are temporaries.
    pub fn new(function: &Function, program: &'a Program, first_bit: u32) -> Self {
        let none = Live { set: Vec::new(), program, first_bit };
        let mut all = Self { at_starts: vec![none.clone(); function.blocks.len()], none };
        for (number, block) in function.blocks.iter().enumerate().rev() {
            let mut live = all.before_exit(block);
            block.statements.iter().rev().for_each(|&statement| live.step_back(statement));
            all.at_starts[number] = live;
        }
        all
    }

    /// Those that the function may read before it has written them.
    pub fn at_entry(&self) -> impl Iterator<Item = Temporary> + use<> {
        let Live { set, first_bit, .. } = self.at_starts.first().unwrap_or(&self.none).clone();
        let members = (0..set.len() * 64).filter(move |member| set[member / 64] >> (member % 64) & 1 != 0);
        members.map(move |it| match it % 2 {
            0 => Temporary::Word(it / 2),
            _ => Temporary::Bit(first_bit + it as u32 / 2),
        })
    }

    pub fn after_exit(&self, block: &Block) -> Live<'a> {
        let mut live = self.none.clone();
        for later in block.exit.targets().map(|target| &self.at_starts[target as usize].set) {
            live.set.resize(live.set.len().max(later.len()), 0);
            live.set.iter_mut().zip(later).for_each(|(own, later)| *own |= later);
        }
        live
    }

    pub fn before_exit(&self, block: &Block) -> Live<'a> {
        let mut live = self.after_exit(block);
        match block.exit {
            Exit::Branch { test, .. } => live.test(test),
            Exit::Act { position, .. } | Exit::Each { position, .. } => live.op(position),
            Exit::Return | Exit::Jump { .. } | Exit::Machine { .. } | Exit::Continue | Exit::Break => {}
        }
        live
    }
}

/// The live temporaries at one place.
#[derive(Clone)]
pub struct Live<'a> {
    /// A bit for each: words and bits by turns.
    set: Vec<u64>,
    program: &'a Program,
    first_bit: u32,
}

impl Live<'_> {
    /// Whether a word is a temporary that no later statement of the function reads.
    pub fn is_dead(&self, word: Word) -> bool {
        word.kind() == WordKind::Temporary && !self.has(2 * word.index())
    }

    pub fn is_dead_bit(&self, bit: Bit) -> bool {
        bit.0.checked_sub(self.first_bit).is_some_and(|index| !self.has(2 * index as usize + 1))
    }

    fn has(&self, member: usize) -> bool {
        self.set.get(member / 64).is_some_and(|set| set >> (member % 64) & 1 != 0)
    }

    /// Moves from after a statement to before it.
    pub fn step_back(&mut self, statement: Statement) {
        match statement {
            Statement::Set { to, test, .. } => {
                self.bit(to, false);
                self.test(test);
            }
            Statement::Do(position) => self.op(position),
            Statement::Run(_) | Statement::Call(_) => {}
        }
    }

    fn put(&mut self, member: usize, is_live: bool) {
        self.set.resize(self.set.len().max(member / 64 + 1), 0);
        self.set[member / 64] = self.set[member / 64] & !(1 << (member % 64)) | u64::from(is_live) << (member % 64);
    }

    fn bit(&mut self, bit: Bit, is_live: bool) {
        if let Some(index) = bit.0.checked_sub(self.first_bit) {
            self.put(2 * index as usize + 1, is_live);
        }
    }

    fn word(&mut self, word: Word, is_live: bool) {
        if word.kind() == WordKind::Temporary {
            self.put(2 * word.index(), is_live);
        }
    }

    fn test(&mut self, test: Test) {
        match test {
            Test::Bit(bit) => self.bit(bit, true),
            Test::Logic(_, a, b) => [a, b].into_iter().for_each(|bit| self.bit(bit, true)),
            Test::Compare(_, a, b) => [a, b].into_iter().for_each(|word| self.word(word, true)),
            Test::True | Test::Once(_) | Test::Stops(_) => {}
        }
    }

    fn op(&mut self, position: u32) {
        let (op, mut read) = (&self.program.code[position as usize], Vec::new());
        op.clone().visit(&mut |operand| match operand {
            Operand::Word(access, word) if access == Access::Read || matches!(op, Op::Postpone { .. }) => {
                read.push(*word)
            }
            Operand::Word(_, word) => self.word(*word, false),
            Operand::Bit(Access::Write, bit) => self.bit(*bit, false),
            _ => {}
        });
        read.into_iter().for_each(|word| self.word(word, true));
        if let Op::Search { fresh, .. } = *op {
            self.bit(fresh, true);
        }
    }
}
