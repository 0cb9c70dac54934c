//! Operands and operators as Lua expressions. Each result can stand as an operand.
//!
//! The code stands in a behavior's function of `crowd` and `K`, its archetype. `C` calls the game, and the agent is `a`. An operand
//! may be repeated, so it must have no effect.

use etho_format::{
    Binary, Bit, Builtin, CallKind, Combine, Compare, Consideration, Constant, Curve, Param, Schema, Type, Unary,
};

use crate::Dialect;
use crate::literal::{self, float, joined};
use crate::slots::Slots;

#[derive(Clone, Copy)]
pub struct Operators<'a> {
    pub schema: &'a Schema,
    pub slots: &'a Slots,
    pub dialect: Dialect,
}

impl Operators<'_> {
    /// A word of the agent's state.
    pub fn state(&self, word: u32) -> String {
        if self.slots.is_high(word) { "0".into() } else { format!("a[{}]", self.slots.word(word)) }
    }

    /// A fixed bit, or one of the agent's state.
    pub fn bit(&self, bit: Bit) -> String {
        match bit {
            Bit::NONE | Bit::TRASH => "false".into(),
            Bit::ALL | Bit::THINKING | Bit::GIVEN => "true".into(),
            _ => format!("a[{}]", self.slots.bit(bit)),
        }
    }

    pub fn constant(&self, constant: Constant) -> String {
        match constant {
            Constant::Bits(bits) => self.typed(Type::Int, bits.into()),
            Constant::Float(bits) => self.typed(Type::Float, bits.into()),
            Constant::Text(text) => self.typed(Type::Text, text.into()),
            Constant::Entity { stored, is_high } => self.typed(Type::Entity, if is_high { 0 } else { stored }),
        }
    }

    /// The first word of a stored value. For a vector, `bits` are those of one axis.
    pub fn typed(&self, ty: Type, bits: u64) -> String {
        match (ty, bits) {
            (_, 0) => "0".into(),
            (Type::Float | Type::Vec3, _) => float(f32::from_bits(bits as u32)),
            (Type::Text, _) => literal::string(&self.schema.texts[bits as usize]),
            (Type::Entity, 1) => "values.ENTITY_ZERO".into(),
            (Type::Entity, _) => (bits - 1).to_string(),
            (Type::Moment, _) => bits.to_string(),
            (Type::Bool | Type::Int | Type::Enum(_), _) => literal::int(bits as i32),
        }
    }

    /// The float that is nearest to a double.
    pub fn round(&self, wide: &str) -> String {
        match self.dialect {
            Dialect::Lua => format!("floats.round({wide})"),
            Dialect::Luau => format!("vector.create({wide}, 0, 0).x"),
        }
    }

    /// The statement that sets `to` to the float nearest to `wide`, with no call for most positive values.
    pub fn round_into(&self, to: &str, wide: &str) -> String {
        match self.dialect {
            Dialect::Lua => format!(
                "do local p = {wide} local s = p * 536870912.0 + p s = s - (s - p) \
                 {to} = s > 1.2e-38 and s < 1e38 and s or floats.round(p) end"
            ),
            Dialect::Luau => format!("{to} = {}", self.round(wide)),
        }
    }

    pub fn unary(&self, op: Unary, a: &str) -> String {
        let function = match op {
            Unary::Copy => return a.into(),
            Unary::Widen => return self.round(a),
            // From Lua 5.3 on, a zero may be an integer, which has no sign.
            Unary::Negate => return format!("({a} * -1.0)"),
            Unary::IntNegate => return self.binary(Binary::IntSubtract, "0", a),
            Unary::IntAbs => "ints.abs",
            Unary::Abs => "math.abs",
            Unary::Sqrt => "floats.sqrt",
            Unary::Floor => "ints.floor",
            Unary::Ceil => "ints.ceil",
            Unary::Round => "ints.round",
            Unary::Sin => "angles.sin",
            Unary::Cos => "angles.cos",
            Unary::Exp => "powers.exp",
        };
        format!("{function}({a})")
    }

    pub fn binary(&self, op: Binary, a: &str, b: &str) -> String {
        match op {
            Binary::Add if b == "0" => format!("({a} + 0)"),
            Binary::Add => self.round(&format!("{a} + {b}")),
            Binary::Subtract => self.round(&format!("{a} - {b}")),
            Binary::Multiply => self.round(&format!("{a} * {b}")),
            _ => format!("{}({a}, {b})", Self::function(op)),
        }
    }

    /// The support library's function for an operator.
    pub fn function(op: Binary) -> &'static str {
        match op {
            Binary::IntAdd => "ints.add",
            Binary::IntSubtract => "ints.subtract",
            Binary::IntMultiply => "ints.multiply",
            Binary::IntRemainder => "ints.remainder",
            Binary::IntMin => "math.min",
            Binary::IntMax => "math.max",
            Binary::Add => "floats.add",
            Binary::Subtract => "floats.subtract",
            Binary::Multiply => "floats.multiply",
            Binary::Divide => "floats.divide",
            Binary::Remainder => "floats.remainder",
            Binary::Min => "floats.min",
            Binary::Max => "floats.max",
            Binary::Root => "powers.root",
            Binary::Atan2 => "angles.atan2",
            Binary::Pow => "powers.pow",
        }
    }

    pub fn compare(&self, op: Compare, a: &str, b: &str) -> String {
        match op {
            Compare::Same | Compare::UnsignedLess if a == b => (op == Compare::Same).to_string(),
            Compare::Same | Compare::FloatEqual => format!("({a} == {b})"),
            Compare::IntLess | Compare::FloatLess => format!("({a} < {b})"),
            Compare::FloatLessEqual => format!("({a} <= {b})"),
            Compare::UnsignedLess if b.parse::<u32>().is_ok() => format!("({a} >= 0 and {a} < {b})"),
            // A negative word stands for a large one, so the order is reversed where the signs differ.
            Compare::UnsignedLess => format!("(({a} < {b}) == (({a} < 0) == ({b} < 0)))"),
        }
    }

    /// Between the vectors in the first and last three words.
    pub fn distance(&self, points: &[String]) -> String {
        format!("floats.distance({})", joined(points))
    }

    /// What a consideration makes of `of`.
    pub fn score(&self, how: &Consideration, of: &str) -> String {
        let x = match (how.low, how.high - how.low) {
            (0.0, 1.0) => format!("({of} > 0 and ({of} < 1 and {of} or 1) or 0)"),
            (_, 0.0) => "0".into(),
            (low, span) => format!("curves.scaled({of}, {}, {})", float(low), float(span)),
        };
        let curved = |name: &str, numbers: &[f32]| {
            let arguments = [x.clone()].into_iter().chain(numbers.iter().copied().map(float));
            format!("floats.unit(curves.{name}({}))", joined(arguments))
        };
        let score = match how.curve {
            Curve::Linear => x.clone(),
            Curve::Square => format!("curves.square({x})"),
            Curve::Sqrt => self.unary(Unary::Sqrt, &x),
            Curve::Step(threshold) => format!("({x} >= {} and 1 or 0)", float(threshold)),
            Curve::Smooth => curved("smooth", &[]),
            Curve::Power(exponent) => curved("power", &[exponent]),
            Curve::Logistic { steepness, midpoint } => {
                format!("curves.logistic({x}, {}, {})", float(steepness), float(midpoint))
            }
            Curve::Bell { center, width } => curved("bell", &[center, width]),
            Curve::Points(ref points) => {
                let numbers = points.iter().flat_map(|&(x, y)| [x, y]).map(|number| format!("{:?}", f64::from(number)));
                format!("floats.unit(curves.points({x}, \"{}\"))", joined(numbers))
            }
        };
        if how.score(how.low) == 0.0 { score } else { format!("({of} ~= {of} and 0 or {score})") }
    }

    /// The statement that sets `to` to `so_far` combined with a score.
    pub fn combine(&self, how: Combine, to: &str, so_far: &str, score: &str) -> String {
        let combined = match how {
            Combine::Product if so_far == "1.0" => score.into(),
            Combine::Product => return self.round_into(to, &format!("{so_far} * {score}")),
            Combine::Min => format!("curves.least({so_far}, {score})"),
            Combine::Compensated(share) => format!("curves.compensated({so_far}, {score}, {})", float(share)),
        };
        format!("{to} = {combined}")
    }

    /// Seconds since a moment.
    pub fn since(&self, low: &str) -> String {
        format!("moments.since(crowd._now, {low})")
    }

    pub fn builtin(&self, what: Builtin) -> String {
        match what {
            Builtin::NowLow => "crowd._now",
            Builtin::SelfLow => "a._self",
            Builtin::NowHigh | Builtin::SelfHigh => "0",
            Builtin::Dt => "moments.dt(crowd._now, a._last_think)",
        }
        .into()
    }

    /// Whether this think delivers an event.
    pub fn got(&self, event: u32) -> String {
        format!("events.got(K, {event})")
    }

    /// Asks the query at a position of the schema's calls. It gives a boolean, or else the reply's words.
    pub fn query(&self, call: u32, words: &[String]) -> String {
        format!("C[{}]({})", self.plain_site(call), self.arguments(call, words))
    }

    /// The position in `C` of a command or query that has no `out` parameters. These come first, in the schema's order.
    pub fn plain_site(&self, call: u32) -> usize {
        call as usize + 1 - self.schema.calls.partition_point(|call| call.kind == CallKind::Action)
    }

    /// The agent, and what the game is given for a call's words.
    pub fn arguments(&self, call: u32, mut words: &[String]) -> String {
        let argument = |(position, param): (usize, &Param)| {
            let own = words.split_off(..param.ty.words() as usize).expect("the verifier has counted the words");
            let word = &own[0];
            match param.ty {
                Type::Bool => format!("{word} ~= 0"),
                Type::Int | Type::Float => word.clone(),
                Type::Text => format!("{word} == 0 and \"\" or {word}"),
                Type::Entity => format!("{word} == values.ENTITY_ZERO and 0 or {word} ~= 0 and {word} or nil"),
                Type::Moment => format!("moments.to_seconds({word})"),
                Type::Enum(index) => format!("K.enums[{}][{word} + 1]", index + 1),
                Type::Vec3 => match self.dialect {
                    Dialect::Luau => format!("vector.create({})", joined(own)),
                    Dialect::Lua => format!("vectors.argument(a, -{}, {})", self.vector(call, position), joined(own)),
                },
            }
        };
        let params = self.schema.calls[call as usize].params.iter().enumerate();
        joined(["a".into()].into_iter().chain(params.map(argument)))
    }

    /// Counts the `vec3` parameters up to one. An agent keeps the vector that it was last given at minus that number.
    fn vector(&self, call: u32, position: usize) -> usize {
        let earlier = self.schema.calls[..call as usize].iter().flat_map(|call| &call.params);
        let earlier = earlier.chain(&self.schema.calls[call as usize].params[..position]);
        1 + earlier.filter(|param| param.ty == Type::Vec3).count()
    }

    /// The value of `claimed` for the token at a position of the schema.
    pub fn claimed(&self, token: u32, low: &str) -> String {
        format!("tokens.is_claimed(a, K.tokens[{}], {low})", token + 1)
    }
}
