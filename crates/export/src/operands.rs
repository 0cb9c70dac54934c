//! Tests, bits and words as expressions of the function that is being printed.

use etho_format::branching::Test;
use etho_format::{Bit, Constant, Logic, Program, Word, WordKind};

use crate::code::Code;
use crate::inputs;
use crate::literal;
use crate::slots::DUE;
use crate::temporaries::Temporary;

impl Code<'_> {
    /// Like [`test`](Self::test), but its value need not be a boolean.
    pub fn condition(&mut self, test: Test) -> String {
        let local = if let Test::Bit(bit) = test { self.input_bit(bit) } else { None };
        local.unwrap_or_else(|| self.test(test))
    }

    /// A boolean that can stand as an operand.
    pub fn test(&mut self, test: Test) -> String {
        match test {
            Test::True => "true".into(),
            Test::Bit(bit) => self.bit(bit),
            Test::Logic(op, a, b) => {
                let op = match op {
                    Logic::And => "and",
                    Logic::Or => "or",
                    Logic::AndNot => "and not",
                    Logic::Xor => "~=",
                };
                format!("({} {op} {})", self.bit(a), self.bit(b))
            }
            Test::Compare(op, a, b) => {
                let unrounded = |code: &mut Self, input, bound, is_first| {
                    let (bound, op) = inputs::unrounded_bound(op, float_constant(code.program, bound)?, is_first)?;
                    let (input, bound) = (code.unrounded(input, None)?.0, literal::double(bound));
                    Some(if is_first { format!("({bound} {op} {input})") } else { format!("({input} {op} {bound})") })
                };
                if let Some(test) = unrounded(self, a, b, false).or_else(|| unrounded(self, b, a, true)) {
                    return test;
                }
                let (a, b) = (self.word(a), self.word(b));
                self.operators.compare(op, &a, &b)
            }
            Test::Once(flag) => format!("T[{}]", flag + 1),
            Test::Stops(position) => format!("({} == {position})", self.temporaries.name(Temporary::Stop)),
        }
    }

    /// The agent, and what the game is given at a site.
    pub fn arguments(&mut self, site: u32, args: &[Word]) -> String {
        let words = self.words(args);
        self.operators.arguments(self.program.sites[site as usize].call, &words)
    }

    pub fn bit(&mut self, bit: Bit) -> String {
        if let Some(&(test, invert)) = self.comparisons.get(&bit.0) {
            return if invert { format!("(not {})", self.test(test)) } else { self.test(test) };
        }
        if bit.0 >= self.operators.schema.bits {
            return self.temporaries.name(Temporary::Bit(bit.0));
        } else if let Some(local) = self.input_bit(bit) {
            return format!("(not not {local})");
        } else if bit >= Bit::WAKE {
            self.inputs.read_from_slot(self.operators.slots.bit(bit));
        }
        self.operators.bit(bit)
    }

    /// The local that holds a bool input as the game gave it, if one may.
    fn input_bit(&mut self, bit: Bit) -> Option<String> {
        let is_state = (Bit::FIXED..self.operators.schema.bits).contains(&bit.0);
        Some((self.is_in_think && is_state).then(|| self.inputs.local(self.operators.slots.bit(bit), None))??.0)
    }

    /// The same for a float, which is not rounded, and whether it has been clamped to `range`.
    pub fn unrounded(&mut self, word: Word, range: Option<[f32; 2]>) -> Option<(String, bool)> {
        let slot = (word.kind() == WordKind::State).then(|| self.operators.slots.word(word.index() as u32))?;
        self.is_in_think.then(|| self.inputs.local(slot, range))?
    }

    /// What a result is assigned to.
    pub fn target(&mut self, bit: Bit) -> String {
        if bit == Bit::TRASH { self.temporaries.name(Temporary::Reply(0)) } else { self.bit(bit) }
    }

    pub fn set_bit(&mut self, to: Bit, value: &str) -> Vec<String> {
        let set = format!("{} = {value}", self.target(to));
        [set].into_iter().chain(due_again(to).filter(|_| value != "false")).collect()
    }

    pub fn word(&mut self, word: Word) -> String {
        match word.kind() {
            WordKind::Constant => self.operators.constant(self.program.constants[word.index()]),
            WordKind::State => {
                self.inputs.read_from_slot(self.operators.slots.word(word.index() as u32));
                self.operators.state(word.index() as u32)
            }
            WordKind::Temporary => self.temporaries.name(Temporary::Word(word.index())),
        }
    }

    pub fn words(&mut self, words: &[Word]) -> Vec<String> {
        words.iter().map(|&word| self.word(word)).collect()
    }

    pub fn set_word(&mut self, to: Word, value: &str) -> Vec<String> {
        let is_high = to.kind() == WordKind::State && self.operators.slots.is_high(to.index() as u32);
        if is_high { Vec::new() } else { vec![format!("{} = {value}", self.word(to))] }
    }
}

/// The statement that must follow a write to a bit. The loop of `K.think` clears the fixed bits only of an agent that
/// has a due time.
pub fn due_again(written: Bit) -> Option<String> {
    (Bit::WAKE.0..Bit::FIXED).contains(&written.0).then(|| format!("a[{DUE}] = 0"))
}

/// The value of a word that is a constant float.
pub fn float_constant(program: &Program, word: Word) -> Option<f32> {
    match (word.kind() == WordKind::Constant).then(|| program.constants[word.index()])? {
        Constant::Float(bits) | Constant::Bits(bits @ 0) => Some(f32::from_bits(bits)),
        Constant::Bits(_) | Constant::Text(_) | Constant::Entity { .. } => None,
    }
}
