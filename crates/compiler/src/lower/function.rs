//! Lowers the built-in functions that do not give a bool.

use etho_format::{Binary, Bit, Op, Unary, Word};

use super::emit::Emitter;
use crate::ir::{Expr, Function};

/// One degree in radians.
pub const DEGREE: f32 = std::f32::consts::PI / 180.0;

impl Emitter<'_> {
    pub(super) fn function(&mut self, function: Function, args: &[Expr], is_int: bool, lanes: Bit) -> Vec<Word> {
        let args: Vec<Vec<Word>> = args.iter().map(|arg| self.words(arg, lanes)).collect();
        let (min, max) = if is_int { (Binary::IntMin, Binary::IntMax) } else { (Binary::Min, Binary::Max) };
        let a = &args[0];
        let mut unary = |op| a.iter().map(|&word| self.unary(op, lanes, word)).collect();
        match function {
            Function::Abs => unary(if is_int { Unary::IntAbs } else { Unary::Abs }),
            Function::Sqrt => unary(Unary::Sqrt),
            Function::Floor => unary(Unary::Floor),
            Function::Ceil => unary(Unary::Ceil),
            Function::Round => unary(Unary::Round),
            Function::Sin => unary(Unary::Sin),
            Function::Cos => unary(Unary::Cos),
            Function::Exp => unary(Unary::Exp),
            Function::Atan2 => self.each_axis(Binary::Atan2, lanes, a, &args[1]),
            Function::Pow => self.each_axis(Binary::Pow, lanes, a, &args[1]),
            Function::Radians => {
                let degree = self.float(DEGREE);
                self.each_axis(Binary::Multiply, lanes, a, &[degree])
            }
            Function::Min => self.each_axis(min, lanes, a, &args[1]),
            Function::Max => self.each_axis(max, lanes, a, &args[1]),
            Function::Clamp => {
                let raised = self.each_axis(max, lanes, a, &args[1]);
                self.each_axis(min, lanes, &raised, &args[2])
            }
            Function::Lerp => self.lerp(lanes, a, &args[1], &args[2]),
            Function::Random => {
                let draw = self.compute(|to| Op::Random { to, lanes });
                self.lerp(lanes, a, &args[1], &[draw])
            }
            Function::RandomInt => vec![self.compute(|to| Op::RandomInt { to, lanes, low: a[0], high: args[1][0] })],
            Function::Since => vec![self.compute(|to| Op::Since { to, lanes, low: a[0], high: a[1] })],
            Function::Vec3 => args.concat(),
            Function::Distance => vec![self.compute(|to| Op::Distance { to, lanes, points: args.concat().into() })],
            Function::Length => vec![self.vector_length(lanes, a)],
            Function::Normalize => {
                let length = self.vector_length(lanes, a);
                self.each_axis(Binary::Divide, lanes, a, &[length])
            }
            Function::Dot => {
                let products = self.each_axis(Binary::Multiply, lanes, a, &args[1]);
                let sum = self.binary(Binary::Add, lanes, products[0], products[1]);
                vec![self.binary(Binary::Add, lanes, sum, products[2])]
            }
            Function::Chance => unreachable!("`chance` gives a bool"),
        }
    }

    fn lerp(&mut self, lanes: Bit, from: &[Word], to: &[Word], share: &[Word]) -> Vec<Word> {
        let span = self.each_axis(Binary::Subtract, lanes, to, from);
        let offset = self.each_axis(Binary::Multiply, lanes, &span, share);
        self.each_axis(Binary::Add, lanes, from, &offset)
    }

    fn vector_length(&mut self, lanes: Bit, vector: &[Word]) -> Word {
        let points = [vector, &[self.float(0.0); 3]].concat().into();
        self.compute(|to| Op::Distance { to, lanes, points })
    }
}
