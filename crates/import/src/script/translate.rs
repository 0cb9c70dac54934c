//! Writes a parsed expression or assignment in etho's spelling, with its conversions made explicit.

use super::operators::{alike, arithmetic, comparison, math, number};
use super::{Absence, Code, Dialect, Expr, Fact, Strength, Type, Types};

/// The error says why something cannot be translated.
pub(crate) type Result<T> = std::result::Result<T, String>;

/// What an expression needs of the file around it.
pub(crate) trait Context {
    const DIALECT: Dialect;

    fn types(&mut self) -> &mut Types;

    fn read(&mut self, name: &str) -> Result<Code>;

    /// A function that is not one of `Math`'s.
    fn call(&mut self, name: &str, _arguments: &[Expr]) -> Result<Code> {
        Err(format!("etho has no function `{name}`"))
    }

    /// Whether a text that is compared with `other` may be the name of an enum.
    fn may_be_enum(&mut self, _name: &str, _other: &Code) -> bool {
        false
    }

    /// The translation assumes something that the file does not tell.
    fn guessed(&mut self, _what: &str) {}
}

pub(crate) fn translate<C: Context>(expr: &Expr, context: &mut C) -> Result<Code> {
    Ok(match expr {
        Expr::Bool(value) => Code::bool(*value),
        Expr::Number(value, whole) => Code::fitting(*value, *whole)?,
        Expr::Text(text) => Code::text(text),
        Expr::Name(name) if name == "Math.PI" => Code::number(f64::from(std::f32::consts::PI), false),
        Expr::Name(name) => context.read(name)?,
        Expr::Group(inner) => translate(inner, context)?,
        Expr::Call(name, arguments) => match name.strip_prefix("Math.") {
            Some(function) => {
                let arguments = arguments.iter().map(|argument| number(&translate(argument, context)?, context));
                math(function, &arguments.collect::<Result<Vec<_>>>()?)?
            }
            None => context.call(name, arguments)?,
        },
        Expr::Unary("!", operand) => condition(operand, context)?.negated(),
        Expr::Unary("+", operand) => number(&translate(operand, context)?, context)?,
        Expr::Unary(sign, operand) => {
            let operand = number(&translate(operand, context)?, context)?;
            Code::unary(sign, &operand).absent_as(Absence::NaN, operand.is(&[Absence::NaN]))
        }
        Expr::Select(test, then, otherwise) => {
            let test = condition(test, context)?;
            select(&test, &translate(then, context)?, &translate(otherwise, context)?, context)?
        }
        Expr::Binary("&&" | "||", ..) if C::DIALECT == Dialect::EcmaScript => short_circuit(expr, context)?.value?,
        Expr::Binary("&&" | "||", ..) => condition(expr, context)?,
        Expr::Binary(operator, left, right) => {
            let (left, right) = (translate(left, context), translate(right, context));
            match *operator {
                "+" | "-" | "*" | "/" | "%" => arithmetic(operator, &left?, &right?, context)?,
                _ => comparison(operator, &left?, &right?, context)?,
            }
        }
    })
}

/// An expression of which only the truth counts.
pub(crate) fn condition<C: Context>(expr: &Expr, context: &mut C) -> Result<Code> {
    match expr {
        Expr::Group(inner) => condition(inner, context),
        Expr::Binary(operator @ ("&&" | "||"), left, right) => {
            if C::DIALECT == Dialect::Btcpp && *operator == "||" && matches!(**right, Expr::Binary("&&", ..)) {
                context.guessed(
                    "`a || b && c` is read as `a || (b && c)`, as BehaviorTree.CPP has read it since version 4.9; for \
                     an older one, write `(a || b) && c`",
                );
            }
            let (left, right) = (condition(left, context), condition(right, context));
            Ok(Code::binary(operator, &left?, &right?, Type::Bool))
        }
        _ => truth(&translate(expr, context)?, context),
    }
}

/// The statement that gives `target`, which is a key, this value if `only_if` holds.
pub(crate) fn assign<C: Context>(
    target: &Code,
    value: &Code,
    only_if: Option<&Code>,
    context: &mut C,
) -> Result<String> {
    let types = context.types();
    if let Some(slot) = &target.slot {
        types.assign(slot, value.evidence);
        // What is worked out from other keys is left out, or a counter would seem to grow without end.
        if !value.open || value.slot.is_some() {
            types.add_constants(slot, &value.constants);
        }
        if value.open && (value.slot.is_none() || value.has(Fact::Open, types) || !value.has(Fact::Written, types)) {
            types.note(Fact::Open, slot);
        }
        let is_boolean = value.ty() == Type::Bool && value.evidence.strength > Strength::Guessed;
        if value.mixed || value.has(Fact::Mixed, types) || is_boolean && types.get(slot).ty.is_number() {
            types.note(Fact::Mixed, slot);
        }
    }
    value.note(Fact::StandsAlone, types);
    value.used_as(target.evidence.strength.min(Strength::Guessed), target.ty(), types);
    let name = &target.text;
    let value = match (value.ty(), target.ty()) {
        // BehaviorTree.CPP puts only whole numbers in an entry that a port has made an int.
        (Type::Float, Type::Int) if C::DIALECT == Dialect::Btcpp && value.literal.is_none() => {
            Code::atom(format!("round({})", value.text), Type::Int)
        }
        (Type::Int, Type::Float) => value.widened()?,
        (_, Type::Text)
            if C::DIALECT == Dialect::Btcpp
                && let Some(text) = value.parsed(Type::Text) =>
        {
            text
        }
        (_, ty) => {
            value.to(ty).map_err(|cause| format!("{cause}: a key has one type, and `{name}` is given several"))?
        }
    };
    if let Some(only_if) = only_if {
        return Ok(format!("{name} = {}", Code::select(only_if, &value, target).text));
    }
    // `x = x + e` is shortened only where `e` is one word, since `x - a - b` is not `x -= a - b`.
    Ok(match value.text.split(' ').collect::<Vec<_>>()[..] {
        [first, operator @ ("+" | "-" | "*"), operand] if first == name => format!("{name} {operator}= {operand}"),
        _ => format!("{name} = {}", value.text),
    })
}

/// An operand of ECMAScript's `&&` and `||`, which give one of their operands and not a bool.
struct Operand {
    truth: Code,
    /// The error only counts if the value is needed: `flag && 'a'` has no one type, but `flag && 'a' || 'b'` has.
    value: Result<Code>,
    /// Its value whenever it is true.
    if_true: Result<Code>,
}

fn short_circuit<C: Context>(expr: &Expr, context: &mut C) -> Result<Operand> {
    let (operator, left, right) = match expr {
        Expr::Group(inner) => return short_circuit(inner, context),
        Expr::Binary(operator @ ("&&" | "||"), left, right) => (*operator, left, right),
        _ => {
            let value = translate(expr, context)?;
            let if_true = Code { absences: Vec::new(), ..value.clone() };
            return Ok(Operand { truth: truth(&value, context)?, value: Ok(value), if_true: Ok(if_true) });
        }
    };
    let (left, right) = (short_circuit(left, context)?, short_circuit(right, context)?);
    let truth = Code::binary(operator, &left.truth, &right.truth, Type::Bool);
    let mut choose = |then: &Result<Code>, otherwise: &Result<Code>| {
        let (then, otherwise) = (then.clone()?, otherwise.clone()?);
        if [&then, &otherwise].iter().all(|side| side.ty() == Type::Bool && side.absences.is_empty()) {
            return Ok(truth.clone().no_surer_than([&then, &otherwise]));
        }
        select(left.truth.repeatable()?, &then, &otherwise, context)
    };
    let (value, if_true) = match operator {
        "&&" => (choose(&right.value, &left.value), right.if_true),
        _ => (choose(&left.if_true, &right.value), choose(&left.if_true, &right.if_true)),
    };
    Ok(Operand { truth, value, if_true })
}

fn select<C: Context>(test: &Code, then: &Code, otherwise: &Code, context: &mut C) -> Result<Code> {
    let has = |wanted: fn(Type) -> bool| wanted(then.ty()) || wanted(otherwise.ty());
    let mixed = has(|ty| ty == Type::Bool) && has(Type::is_number);
    let operands = alike(then, otherwise, context);
    if has(|ty| ty == Type::Text) && has(|ty| ty == Type::Bool || ty.is_number()) {
        return Err(format!("this can be `{}` or `{}`, and a value has one type", then.text, otherwise.text));
    }
    let (then, otherwise) = operands?;
    let mut chosen = Code::select(test, &then, &otherwise);
    if !chosen.absences.is_empty() {
        test.repeatable()?;
    }
    chosen.mixed |= mixed;
    Ok(chosen)
}

fn truth<C: Context>(code: &Code, context: &mut C) -> Result<Code> {
    code.used_as(Strength::Guessed, Type::Bool, context.types());
    let value = match (C::DIALECT, code.ty(), &code.literal) {
        (Dialect::EcmaScript, Type::Text, Some(text)) => Code::bool(!text.is_empty()),
        (Dialect::EcmaScript, Type::Text, None) => Code::equals(code, &Code::text("")).negated(),
        // NaN is false.
        (Dialect::EcmaScript, Type::Float, None) => {
            let size = Code::atom(format!("abs({})", code.text), Type::Float);
            Code::binary(">", &size, &Code::number(0.0, true), Type::Bool)
        }
        (Dialect::Btcpp, Type::Text, None) if code.open => {
            let spellings = ["true", "True", "TRUE", "1"].map(|spelling| Code::equals(code, &Code::text(spelling)));
            spellings.iter().fold(Code::bool(false), |any, spelt| any.or(spelt))
        }
        _ => code.to(Type::Bool)?,
    };
    // A key that is `null` or `undefined` holds zero.
    Ok(code.is(&[Absence::NaN]).negated().and(&Code { absences: Vec::new(), ..value }))
}
