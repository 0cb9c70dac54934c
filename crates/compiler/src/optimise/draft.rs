//! A program being written: its temporaries are unlimited and its positions are labels.

use std::collections::HashMap;

use etho_format::{Bit, Op, Operand, Program, Range, Word, WordKind};

use super::{SharedValue, allocate};
use crate::ir::Span;

/// Temporary bits are numbered from here until they are allocated.
const FIRST_TEMPORARY: u32 = 1 << 30;

#[derive(Clone, Debug)]
pub(crate) enum Item {
    Op(Op, Span),
    Label(u32),
}

/// A temporary before allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Temporary {
    /// Bits and words are numbered together.
    pub number: usize,
    pub is_bit: bool,
}

impl Temporary {
    pub fn of_bit(bit: Bit) -> Option<Self> {
        bit.0.checked_sub(FIRST_TEMPORARY).map(|number| Self { number: number as usize, is_bit: true })
    }

    pub fn of_word(word: Word) -> Option<Self> {
        (word.kind() == WordKind::Temporary).then(|| Self { number: word.index(), is_bit: false })
    }

    pub fn of(operand: &Operand) -> Option<(Self, etho_format::Access)> {
        match operand {
            Operand::Bit(access, bit) => Some((Self::of_bit(**bit)?, *access)),
            Operand::Word(access, word) => Some((Self::of_word(**word)?, *access)),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Draft {
    pub main: Vec<Item>,
    pub handlers: Vec<Item>,
    /// The tables. Their ranges hold labels; label 0 is placed nowhere and stands for position 0.
    pub program: Program,
    pub(super) labels: u32,
    pub(super) temporaries: u32,
    /// The registers of shared values, by flag. They keep their value for a whole think.
    homes: HashMap<u32, SharedValue>,
    pub(super) pinned: Vec<Temporary>,
}

impl Draft {
    pub fn label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }

    pub fn bit(&mut self) -> Bit {
        self.temporaries += 1;
        Bit(FIRST_TEMPORARY + self.temporaries - 1)
    }

    pub fn word(&mut self) -> Word {
        self.temporaries += 1;
        Word::temporary(self.temporaries - 1)
    }

    /// The registers in which a shared value, shaped like `fresh`, is kept.
    pub fn home(&mut self, flag: u32, fresh: &SharedValue) -> SharedValue {
        if let Some(home) = self.homes.get(&flag) {
            return home.clone();
        }
        let first = self.temporaries as usize;
        let home = match fresh {
            SharedValue::Truth(_, invert) => SharedValue::Truth(self.bit(), *invert),
            SharedValue::Words(words) => SharedValue::Words(words.iter().map(|_| self.word()).collect()),
        };
        let is_bit = matches!(home, SharedValue::Truth(..));
        self.pinned.extend((first..self.temporaries as usize).map(|number| Temporary { number, is_bit }));

        self.homes.insert(flag, home.clone());
        home
    }

    pub(super) fn ops(&mut self) -> impl Iterator<Item = &mut Op> {
        self.main.iter_mut().chain(&mut self.handlers).filter_map(|item| match item {
            Item::Op(op, _) => Some(op),
            Item::Label(_) => None,
        })
    }

    /// For each temporary, how many operands name it.
    pub(super) fn mentions(&mut self) -> Vec<u32> {
        let mut mentions = vec![0; self.temporaries as usize];
        for op in self.ops() {
            op.visit(&mut |operand| Temporary::of(&operand).into_iter().for_each(|(it, _)| mentions[it.number] += 1));
        }
        mentions
    }

    /// Every range in the tables.
    pub(super) fn ranges(&mut self) -> impl Iterator<Item = &mut Range> {
        let Program { links, machines, aborts, .. } = &mut self.program;
        let machines = machines.iter_mut().flat_map(|machine| {
            let states = machine.states.iter_mut().flat_map(|state| [&mut state.enter, &mut state.exit]);
            states.chain(&mut machine.transitions).chain([
                &mut machine.on_event,
                &mut machine.immediate,
                &mut machine.polled,
            ])
        });
        links.iter_mut().map(|link| &mut link.code).chain(aborts).chain(machines)
    }

    /// The finished program and each instruction's span. Temporary bits follow the `state_bits`.
    pub fn finish(mut self, state_bits: u32) -> (Program, Vec<Span>) {
        let mut positions = vec![0; self.labels as usize + 1];
        let (mut code, mut spans) = (Vec::new(), Vec::new());
        for items in [std::mem::take(&mut self.main), std::mem::take(&mut self.handlers)] {
            self.program.handlers = code.len() as u32;
            for item in items {
                match item {
                    Item::Label(label) => positions[label as usize] = code.len() as u32,
                    Item::Op(op, span) => {
                        code.push(op);
                        spans.push(span);
                    }
                }
            }
        }
        for op in &mut code {
            op.visit(&mut |operand| {
                if let Operand::Target(target) = operand {
                    *target = positions[*target as usize];
                }
            });
        }
        for range in self.ranges() {
            let placed = Range { start: positions[range.start as usize], end: positions[range.end as usize] };
            *range = if placed.is_empty() { Range::default() } else { placed };
        }
        self.program.code = code;
        // Flags are numbered before it is known which of them the code will test.
        let tested = self
            .program
            .code
            .iter()
            .filter_map(|op| if let Op::Once { flag, .. } = op { Some(flag + 1) } else { None });
        self.program.flags = tested.max().unwrap_or(0);
        allocate::registers(&mut self, state_bits);
        (self.program, spans)
    }
}
