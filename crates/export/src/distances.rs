//! Compares a distance with a bound by their squares, unless they are so close that rounding could decide.

use etho_format::branching::{Block, Exit, Statement, Test};
use etho_format::{Compare, Op};

use crate::code::Code;
use crate::literal::joined;
use crate::liveness::Liveness;
use crate::operands::float_constant;
use crate::structure::enclose;

impl Code<'_> {
    /// A block's last statement, if that is a `Distance` which only its exit reads. The result is the distance, or
    /// another value on the same side of the bound.
    pub fn compared_distance(&mut self, block: &Block, liveness: &Liveness) -> Option<String> {
        let Exit::Branch { test: Test::Compare(Compare::FloatLess | Compare::FloatLessEqual, a, b), .. } = block.exit
        else {
            return None;
        };
        let &Statement::Do(position) = block.statements.last()? else { return None };
        let Op::Distance { to, ref points, .. } = self.program.code[position as usize] else { return None };
        if (a == to) == (b == to) || !liveness.after_exit(block).is_dead(to) || self.temporaries.is_shared(to) {
            return None;
        }
        let bound = if a == to { b } else { a };
        let is_in_range = float_constant(self.program, bound).is_some_and(|bound| bound > 1e-9 && bound < 1e9);
        let (to, points, bound) = (self.word(to), self.words(points), self.word(bound));
        let differences = joined((0..3).map(|axis| format!("{} - {}", points[axis], points[axis + 3])));
        // Within this range, overflow and denormals cannot change the order.
        let check = if is_in_range { "" } else { "r > 1e-9 and r < 1e9 and " };
        let (ratio, exact) = ("x = (x * x + y * y + z * z) / (r * r)", self.operators.distance(&points));
        let side = format!("{to} = {check}(x < 0.99999 and 0 or x > 1.00001 and 1e9) or {exact}");
        Some(enclose("do", &format!("local r, x, y, z = {bound}, {differences}\n{ratio}\n{side}")))
    }
}
