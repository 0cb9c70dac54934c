//! Writes a parsed expression or assignment in etho's spelling, with its conversions made explicit.

use super::{Code, Dialect, Expr, Strength, Type, Types};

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

    /// The translation means something else in some cases.
    fn differs(&mut self, how: String);
}

pub(crate) fn translate<C: Context>(expr: &Expr, context: &mut C) -> Result<Code> {
    Ok(match expr {
        Expr::Bool(value) => Code::bool(*value),
        Expr::Number(value, whole) => {
            if *whole && f64::from(*value as i32) != *value || value.abs() > 3.4e38 {
                context.differs(format!("{value} does not fit 32 bits, and becomes the nearest float"));
            }
            Code::number(*value, *whole)
        }
        Expr::Text(text) => Code::text(text),
        Expr::Name(name) if name == "Math.PI" => Code::number(f64::from(std::f32::consts::PI), false),
        Expr::Name(name) => context.read(name)?,
        Expr::Group(inner) => translate(inner, context)?,
        Expr::Call(name, arguments) => match name.strip_prefix("Math.") {
            Some(function) => math(function, arguments, context)?,
            None => context.call(name, arguments)?,
        },
        Expr::Unary("!", operand) => condition(operand, context)?.negated(),
        Expr::Unary("+", operand) => number(&translate(operand, context)?, context)?,
        Expr::Unary(sign, operand) => Code::unary(sign, &number(&translate(operand, context)?, context)?),
        Expr::Select(test, then, otherwise) => {
            let test = condition(test, context)?;
            let (then, otherwise) = alike(translate(then, context)?, translate(otherwise, context)?, context)?;
            Code::select(&test, &then, &otherwise)
        }
        Expr::Binary(operator @ ("&&" | "||"), left, right) if C::DIALECT == Dialect::EcmaScript => {
            // These give one of their operands, which need not be a bool.
            let (left, right) = (translate(left, context)?, translate(right, context)?);
            match (*operator, left.ty() == Type::Bool || right.ty() == Type::Bool) {
                (_, true) => Code::binary(operator, &truth(&left, context)?, &truth(&right, context)?, Type::Bool),
                (operator, false) => {
                    let (test, (left, right)) = (truth(&left, context)?, alike(left, right, context)?);
                    if operator == "||" {
                        Code::select(&test, &left, &right)
                    } else {
                        Code::select(&test, &right, &left)
                    }
                }
            }
        }
        Expr::Binary("&&" | "||", ..) => condition(expr, context)?,
        Expr::Binary(operator, left, right) => {
            let (left, right) = (translate(left, context), translate(right, context));
            match *operator {
                "+" | "-" | "*" | "/" | "%" => arithmetic(operator, &left?, &right?, context)?,
                _ => comparison(operator, left?, right?, context)?,
            }
        }
    })
}

/// An expression of which only the truth counts.
pub(crate) fn condition<C: Context>(expr: &Expr, context: &mut C) -> Result<Code> {
    match expr {
        Expr::Group(inner) => condition(inner, context),
        Expr::Binary(operator @ ("&&" | "||"), left, right) => {
            if C::DIALECT == Dialect::Btcpp && *operator == "&&" && matches!(**left, Expr::Binary("||", ..)) {
                context.differs("`a || b && c` is read as `(a || b) && c`, as BehaviorTree.CPP 4.8 reads it".into());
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
    if let Some(slot) = &target.slot {
        context.types().assign(slot, value.evidence);
    }
    value.used_as(target.evidence.strength.min(Strength::Guessed), target.ty(), context.types());
    let name = &target.text;
    let value = match (value.ty(), target.ty()) {
        (_, ty) if value.is_null() => zero_for_null(ty, context)?,
        (Type::Float, Type::Int) if value.parsed(Type::Int).is_none() => {
            context.differs(format!("`{name}` is an int, so what it is given is rounded"));
            Code::atom(format!("round({})", value.text), Type::Int)
        }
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

pub(crate) fn equal<C: Context>(left: Code, right: Code, context: &mut C) -> Result<Code> {
    comparison("==", left, right, context)
}

fn truth<C: Context>(code: &Code, context: &mut C) -> Result<Code> {
    code.used_as(Strength::Guessed, Type::Bool, context.types());
    match &code.literal {
        Some(text) if code.ty() == Type::Text && C::DIALECT == Dialect::EcmaScript => Ok(Code::bool(!text.is_empty())),
        _ => code.to(Type::Bool),
    }
}

fn number<C: Context>(code: &Code, context: &mut C) -> Result<Code> {
    code.used_as(Strength::Guessed, Type::Float, context.types());
    if code.ty() == Type::Bool { code.to(Type::Int) } else { code.to(Type::Float) }
}

/// The two with one type, or as two numbers.
fn alike<C: Context>(left: Code, right: Code, context: &mut C) -> Result<(Code, Code)> {
    left.used_as(right.evidence.strength.min(Strength::Guessed), right.ty(), context.types());
    right.used_as(left.evidence.strength.min(Strength::Guessed), left.ty(), context.types());
    let as_text = |code: &Code| code.parsed(Type::Text).filter(|_| C::DIALECT == Dialect::Btcpp);
    let numeric = |code: &Code| if code.ty() == Type::Bool { code.to(Type::Int) } else { code.to(Type::Float) };
    match (left.ty(), right.ty()) {
        (a, b) if a == b => Ok((left, right)),
        (ty, _) if right.is_null() => Ok((left, zero_for_null(ty, context)?)),
        (_, ty) if left.is_null() => Ok((zero_for_null(ty, context)?, right)),
        (Type::Text, _) if let Some(right) = as_text(&right) => Ok((left, right)),
        (_, Type::Text) if let Some(left) = as_text(&left) => Ok((left, right)),
        _ => Ok((numeric(&left)?, numeric(&right)?)),
    }
}

fn zero_for_null<C: Context>(ty: Type, context: &mut C) -> Result<Code> {
    if ty != Type::Entity {
        context.differs(format!("etho has no `null` or `undefined`, so this is {}", ty.zero()));
    }
    Code::null().to(ty)
}

fn comparison<C: Context>(operator: &str, left: Code, right: Code, context: &mut C) -> Result<Code> {
    let same_kind =
        left.is_null() || right.is_null() || left.ty() == right.ty() || left.ty().is_number() && right.ty().is_number();
    let (left, right) = match operator {
        "==" | "!=" | "===" | "!==" => alike(left, right, context)?,
        _ => {
            let (left, right) = (number(&left, context), number(&right, context));
            (left?, right?)
        }
    };
    if operator.len() == 3 && !same_kind {
        context
            .differs(format!("`{operator}` compares values of different types, which are converted here as by `==`"));
    }
    Ok(Code::binary(&operator[..operator.len().min(2)], &left, &right, Type::Bool))
}

fn arithmetic<C: Context>(operator: &str, left: &Code, right: &Code, context: &mut C) -> Result<Code> {
    if operator == "+" && (left.ty() == Type::Text || right.ty() == Type::Text) {
        return Err("etho cannot join texts".to_owned());
    }
    let (left, right) = (number(left, context), number(right, context));
    let (left, right) = (left?, right?);
    let never_zero = right.literal.as_ref().is_some_and(|divisor| divisor.parse() != Ok(0.0));
    match operator {
        "%" => context.differs("`%` takes the sign of the divisor, not of the dividend, and `x % 0` is 0".into()),
        "/" if !never_zero => context.differs("dividing by zero gives 0, not infinity".into()),
        _ => {}
    }
    Ok(Code::binary(operator, &left, &right, if operator == "/" { Type::Float } else { left.ty().max(right.ty()) }))
}

fn math<C: Context>(function: &str, arguments: &[Expr], context: &mut C) -> Result<Code> {
    let arguments: Vec<Code> =
        arguments.iter().map(|argument| number(&translate(argument, context)?, context)).collect::<Result<_>>()?;
    Ok(match (function, &arguments[..]) {
        ("random", []) => Code::atom("random(0, 1)", Type::Float),
        ("abs", [x]) => Code::atom(format!("abs({})", x.text), x.ty()).no_surer_than([x]),
        ("sqrt", [x]) => Code::atom(format!("sqrt({})", x.text), Type::Float),
        ("floor" | "ceil", [x]) => Code::atom(format!("{function}({})", x.text), Type::Int),
        // ECMAScript rounds halves up; etho's `round` takes them away from zero.
        ("round", [x]) => Code::atom(
            format!("floor({})", Code::binary("+", x, &Code::number(0.5, false), Type::Float).text),
            Type::Int,
        ),
        ("min" | "max", [first, rest @ ..]) => rest.iter().fold(first.clone(), |a, b| {
            Code::atom(format!("{function}({}, {})", a.text, b.text), a.ty().max(b.ty())).no_surer_than([&a, b])
        }),
        _ => return Err(format!("etho has nothing like `Math.{function}` with {} arguments", arguments.len())),
    })
}
