//! Comparisons and arithmetic, with the results that the original language gives.

use super::{Absence, Code, Context, Dialect, Fact, Result, Strength, Type};

/// How far apart two numbers may be that BehaviorTree.CPP calls equal.
const TOLERANCE: f32 = f32::EPSILON;
/// The most that the tolerance grows to, so that whole numbers stay apart.
const WIDEST_TOLERANCE: f32 = 0.25;
/// etho has no literal for it.
const INFINITY: &str = "(1e30 * 1e30)";

/// The value as an operand of arithmetic.
pub(super) fn number<C: Context>(code: &Code, context: &mut C) -> Result<Code> {
    code.used_as(Strength::Guessed, Type::Float, context.types());
    let spells_a_number = || code.literal.as_ref().is_some_and(|text| text.trim().parse::<f64>().is_ok());
    if C::DIALECT == Dialect::EcmaScript && code.ty() == Type::Text && !spells_a_number() {
        return Err(format!("`{}` is a text where a number is needed", code.text));
    }
    let value = code.to(if code.ty() == Type::Bool || code.is_null() { Type::Int } else { Type::Float })?;
    Ok(value.absent_as(Absence::NaN, code.is(&[Absence::Undefined, Absence::NaN])))
}

/// The two with one type, or as two numbers.
pub(super) fn alike<C: Context>(left: &Code, right: &Code, context: &mut C) -> Result<(Code, Code)> {
    left.used_as(right.evidence.strength.min(Strength::Guessed), right.ty(), context.types());
    right.used_as(left.evidence.strength.min(Strength::Guessed), left.ty(), context.types());
    match (left.ty(), right.ty()) {
        (ty, _) if right.is_null() => Ok((left.clone(), right.to(ty)?)),
        (_, ty) if left.is_null() => Ok((left.to(ty)?, right.clone())),
        (a, b) if a == b => Ok((left.clone(), right.clone())),
        (a, b) => {
            let mut numeric = |code: &Code| match code.ty() {
                Type::Text => number(code, context),
                Type::Bool => code.to(Type::Int),
                _ if a.max(b) == Type::Float => code.widened(),
                _ => code.to(Type::Float),
            };
            Ok((numeric(left)?, numeric(right)?))
        }
    }
}

pub(crate) fn comparison<C: Context>(operator: &str, left: &Code, right: &Code, context: &mut C) -> Result<Code> {
    if !operator.starts_with(['=', '!']) {
        if left.ty() == Type::Text && right.ty() == Type::Text {
            return Err("etho cannot tell which of two texts comes first".to_owned());
        }
        let (left, right) = (number(left, context), number(right, context));
        let (left, right) = alike(&left?, &right?, context)?;
        return Ok(left.is_present().and(&right.is_present()).and(&Code::binary(operator, &left, &right, Type::Bool)));
    }
    let same = match C::DIALECT {
        Dialect::EcmaScript => ecmascript_equal(left, right, operator.len() == 3, context)?,
        Dialect::Btcpp => btcpp_equal(left, right, context)?,
    };
    Ok(if operator.starts_with('!') { same.negated() } else { same })
}

fn ecmascript_equal<C: Context>(left: &Code, right: &Code, strict: bool, context: &mut C) -> Result<Code> {
    for (value, other) in [(left, right), (right, left)] {
        if other.is_null() && value.has(Fact::SetByGame, context.types()) {
            value.used_as(Strength::Guessed, Type::Entity, context.types());
            if value.ty() != Type::Entity {
                return Err(format!(
                    "`{}` comes from the game, which cannot make it `null` or `undefined`",
                    value.text
                ));
            }
        }
        if strict && (value.mixed || value.has(Fact::Mixed, context.types())) {
            return Err(format!("`{}` is now a boolean and now a number, which only `==` can compare", value.text));
        }
    }
    let same_type = left.ty() == right.ty() || left.ty().is_number() && right.ty().is_number();
    let values = match alike(left, right, context) {
        _ if strict && !same_type && !left.is_null() && !right.is_null() => Code::bool(false),
        operands => {
            let (left, right) = operands?;
            let values = Code::equals(&left, &right);
            if left.ty() == Type::Entity {
                return Ok(values);
            }
            values
        }
    };
    let both = |kinds: &[Absence]| left.is(kinds).and(&right.is(kinds));
    let absences = match strict {
        true => both(&[Absence::Null]).or(&both(&[Absence::Undefined])),
        false => both(&[Absence::Null, Absence::Undefined]),
    };
    Ok(left.is_present().and(&right.is_present()).and(&values).or(&absences))
}

/// Beside a number, a text counts as the number, bool or enum that it spells.
fn btcpp_equal<C: Context>(left: &Code, right: &Code, context: &mut C) -> Result<Code> {
    let mut operands = [left.clone(), right.clone()];
    for (index, (text, other)) in [(left, right), (right, left)].into_iter().enumerate() {
        if text.ty() != Type::Text || other.ty() == Type::Text {
            continue;
        }
        match &text.literal {
            Some(name) if text.parsed(Type::Float).is_none() && context.may_be_enum(name, other) => {
                operands[index] = context.read(name)?;
            }
            None if let Some(matches) = spelt_as(text, other) => return Ok(matches),
            _ => {}
        }
    }
    let [left, right] = &operands;
    if left.literal.is_none() && right.literal.is_none() {
        right.note(Fact::StandsAlone, context.types());
        if left.text.contains(char::is_uppercase) {
            left.note(Fact::StandsAlone, context.types());
        }
    }
    let (left, right) = alike(left, right, context)?;
    if left.ty().max(right.ty()) != Type::Float {
        return Ok(Code::equals(&left, &right));
    }
    // The original works with 64 bits. With 32, rounding errors are larger and grow with the number.
    let tolerance = match [&right, &left].into_iter().find_map(|code| code.text.parse::<f32>().ok()) {
        Some(size) => format!("{:?}", (size.abs() * TOLERANCE).clamp(TOLERANCE, WIDEST_TOLERANCE)),
        None => format!("clamp(abs({}) * {TOLERANCE:?}, {TOLERANCE:?}, {WIDEST_TOLERANCE})", right.text),
    };
    let distance = Code::atom(format!("abs({})", Code::binary("-", &left, &right, Type::Float).text), Type::Float);
    Ok(Code::binary("<=", &distance, &Code::atom(tolerance, Type::Float), Type::Bool))
}

/// Whether a text spells a constant: as the constant is written, or in another way that the file gives the text.
fn spelt_as(text: &Code, constant: &Code) -> Option<Code> {
    let value = |code: &Code| code.parsed(Type::Float)?.text.parse::<f64>().ok();
    let wanted = value(constant)?;
    let mut spellings = text.constants.clone();
    spellings.retain(|spelling| value(&Code::text(spelling)) == Some(wanted));
    spellings.extend(constant.literal.clone());
    if text.open {
        spellings.insert(wanted.to_string());
    }
    spellings.iter().map(|spelling| Code::equals(text, &Code::text(spelling))).reduce(|a, b| a.or(&b))
}

pub(super) fn arithmetic<C: Context>(operator: &str, left: &Code, right: &Code, context: &mut C) -> Result<Code> {
    if operator == "+" && (left.ty() == Type::Text || right.ty() == Type::Text) {
        return Err("etho cannot join texts".to_owned());
    }
    let (left, right) = (number(left, context), number(right, context));
    let (mut left, mut right) = (left?, right?);
    let ty = if operator == "/" { Type::Float } else { left.ty().max(right.ty()) };
    if ty == Type::Float {
        (left, right) = (left.widened()?, right.widened()?);
    }
    let mut not_a_number = left.is(&[Absence::NaN]).or(&right.is(&[Absence::NaN]));
    let divisor = right.text.parse::<f64>().ok();
    let by_zero = divisor.map_or(Code::equals(&right, &Code::number(0.0, true)), |divisor| Code::bool(divisor == 0.0));
    let mut result = Code::binary(operator, &left, &right, ty);
    match operator {
        // etho's quotient is zero there.
        "/" if by_zero.text != "false" => {
            right.repeatable()?;
            let infinite = Code::binary("*", &left, &Code::atom(INFINITY, ty), ty);
            result = Code::select(&by_zero, &infinite, &result);
        }
        // etho's remainder has the sign of the divisor, and ECMAScript's that of the dividend.
        "%" => {
            let size = divisor.filter(|divisor| *divisor > 0.0).map(|_| right.clone());
            let size = size.unwrap_or(Code::atom(format!("abs({})", right.repeatable()?.text), right.ty()));
            let of = |dividend: &Code| Code::binary("%", dividend, &size, ty);
            let negative = Code::binary("<", left.repeatable()?, &Code::number(0.0, true), Type::Bool);
            result = Code::select(&negative, &Code::unary("-", &of(&Code::unary("-", &left))), &of(&left));
            not_a_number = not_a_number.or(&by_zero);
        }
        _ => {}
    }
    result.constants = known_results(operator, &left, &right, ty)?;
    result.open = [&left, &right].iter().any(|operand| operand.open || operand.slot.is_some());
    if operator == "%"
        && let Some(divisor) = divisor.filter(|divisor| *divisor != 0.0 && ty == Type::Int && result.open)
    {
        // A remainder is bounded, unlike a counter, so its largest value is followed through the vars that get it.
        (result.constants, result.open) = ([(divisor.abs() - 1.0).to_string()].into(), false);
    }
    Ok(result.absent_as(Absence::NaN, not_a_number))
}

/// What the operator gives for the constants that its operands are known to hold. Each must fit 32 bits.
fn known_results(operator: &str, left: &Code, right: &Code, ty: Type) -> Result<super::Constants> {
    let mut results = super::Constants::new();
    for (a, b) in left.numbers().flat_map(|a| right.numbers().map(move |b| (a, b))) {
        let result = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            _ => continue,
        };
        if ty == Type::Int && f64::from(result as i32) != result || result.abs() > f64::from(f32::MAX) {
            return Err(format!("this can be {a} {operator} {b}, which does not fit the 32 bits of etho's numbers"));
        }
        if results.len() < super::MOST_CONSTANTS {
            results.insert(result.to_string());
        }
    }
    Ok(results)
}

/// A function of ECMAScript's `Math`, of numbers.
pub(super) fn math(function: &str, arguments: &[Code]) -> Result<Code> {
    let result = match (function, arguments) {
        ("random", []) => Code::atom("random(0, 1)", Type::Float),
        ("abs", [x]) => Code::atom(format!("abs({})", x.text), x.ty()).no_surer_than([x]),
        ("sqrt", [x]) => Code::atom(format!("sqrt({})", x.widened()?.text), Type::Float),
        ("floor" | "ceil" | "round", [x]) if x.numbers().any(|x| x.abs() > f64::from(i32::MAX)) => {
            return Err(format!("`{}` can be too large for the 32 bits of an int", x.text));
        }
        ("floor" | "ceil" | "round", [x]) if x.ty() == Type::Int => Code { slot: None, ..x.clone() },
        ("floor" | "ceil", [x]) => Code::atom(format!("{function}({})", x.text), Type::Int),
        // ECMAScript rounds halves up; etho's `round` takes them away from zero.
        ("round", [x]) => {
            let raised = Code::binary("+", x, &Code::number(0.5, false), Type::Float);
            Code::atom(format!("floor({})", raised.text), Type::Int)
        }
        ("min" | "max", [first, rest @ ..]) => rest.iter().fold(first.clone(), |a, b| {
            Code::atom(format!("{function}({}, {})", a.text, b.text), a.ty().max(b.ty())).no_surer_than([&a, b])
        }),
        _ => return Err(format!("etho has nothing like `Math.{function}` with {} arguments", arguments.len())),
    };
    let not_a_number = arguments.iter().fold(Code::bool(false), |any, x| any.or(&x.is(&[Absence::NaN])));
    Ok(result.absent_as(Absence::NaN, not_a_number))
}
