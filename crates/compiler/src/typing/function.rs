//! Types calls in expressions: queries and built-in functions.

use super::{Named, Typer, find, is_unknown, unknown};
use crate::ast;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{MISPLACED, TYPE_MISMATCH, UNKNOWN_NAME, WRONG_ARGUMENTS};
use crate::ir::{Expr, ExprKind, Function, Literal, Signature, Span, Type};
use crate::suggest::{did_you_mean, excerpt};

/// The functions that an expression can call without declaring them.
#[rustfmt::skip]
pub const NAMES: [&str; 37] = [
    "min", "max", "abs", "sqrt", "clamp", "lerp", "floor", "ceil", "round", "vec3", "distance", "length", "dot",
    "normalize", "random", "random_int", "chance", "since", "got", "in", "start", "len", "any", "all", "count", "sum",
    "best", "highest", "lowest", "held", "sin", "cos", "atan2", "exp", "pow", "radians", "claimed",
];

/// How many of the [`NAMES`] are older than the rule that a record's name makes a record, and so win over one.
const BEFORE_RECORDS: usize = 27;

/// A function, how its parameters are shown, their types, and its result. Some also take ints or vectors.
fn built_in(name: &str) -> Option<(Function, &'static str, &'static [Type], Type)> {
    use Type::{Bool, Float, Int, Moment, Vec3};
    Some(match name {
        "min" => (Function::Min, "a, b", &[Float, Float], Float),
        "max" => (Function::Max, "a, b", &[Float, Float], Float),
        "abs" => (Function::Abs, "x", &[Float], Float),
        "sqrt" => (Function::Sqrt, "x", &[Float], Float),
        "clamp" => (Function::Clamp, "x, lo, hi", &[Float, Float, Float], Float),
        "lerp" => (Function::Lerp, "a, b, t", &[Float, Float, Float], Float),
        "floor" => (Function::Floor, "x", &[Float], Int),
        "ceil" => (Function::Ceil, "x", &[Float], Int),
        "round" => (Function::Round, "x", &[Float], Int),
        "vec3" => (Function::Vec3, "x, y, z", &[Float, Float, Float], Vec3),
        "distance" => (Function::Distance, "a, b", &[Vec3, Vec3], Float),
        "length" => (Function::Length, "vector", &[Vec3], Float),
        "dot" => (Function::Dot, "a, b", &[Vec3, Vec3], Float),
        "normalize" => (Function::Normalize, "vector", &[Vec3], Vec3),
        "random" => (Function::Random, "lo, hi", &[Float, Float], Float),
        "random_int" => (Function::RandomInt, "lo, hi", &[Int, Int], Int),
        "chance" => (Function::Chance, "probability", &[Float], Bool),
        "since" => (Function::Since, "moment", &[Moment], Float),
        "sin" => (Function::Sin, "radians", &[Float], Float),
        "cos" => (Function::Cos, "radians", &[Float], Float),
        "atan2" => (Function::Atan2, "y, x", &[Float, Float], Float),
        "exp" => (Function::Exp, "x", &[Float], Float),
        "pow" => (Function::Pow, "x, exponent", &[Float, Float], Float),
        "radians" => (Function::Radians, "degrees", &[Float], Float),
        _ => return None,
    })
}

impl Typer<'_> {
    pub(super) fn call(&mut self, name: &ast::Name, args: &[ast::Expr], span: Span) -> Option<Expr> {
        if let Some(query) = find(&self.behavior.queries, &name.text) {
            return self.query(query, args, span);
        }
        if let Some(def) = find(&self.behavior.defs, &name.text) {
            return self.def(def, args, span);
        }
        if let Some(record) = find(&self.behavior.records, &name.text)
            && !NAMES[..BEFORE_RECORDS].contains(&&*name.text)
        {
            return self.record(record, args, span);
        }
        match (name.text.as_str(), args) {
            (broken, _) if self.broken.contains(broken) => None,
            ("got", [event]) => self.got(event, span),
            ("claimed", [token, key]) => self.claimed(token, key, span),
            ("in", [state]) => self.in_state(state, span),
            ("start", [value]) => self.start(value, span),
            ("held", [condition]) => self.held(condition, span),
            ("len", [list]) => self.list_operand(list).map(|(key, _)| Expr::new(ExprKind::Len(key), Type::Int, span)),
            (other, _) if built_in(other).is_some() => {
                let values = args.iter().map(|arg| self.infer(arg)).collect();
                self.function(other, args, values, span)
            }
            _ => self.no_function(name, args, span),
        }
    }

    pub(super) fn query(&mut self, (index, query): (u32, &Signature), args: &[ast::Expr], span: Span) -> Option<Expr> {
        Some(Expr::new(ExprKind::Query(index, self.arguments(query, args, span)?), query.result?, span))
    }

    fn function(&mut self, name: &str, args: &[ast::Expr], values: Vec<Option<Expr>>, span: Span) -> Option<Expr> {
        let (function, shown, params, result) = built_in(name)?;
        if args.len() != params.len() {
            let problem = self.wrong_count(name, params.len(), args, span);
            return self
                .fail(Problem { help: problem.help.clone().or(Some(format!("write `{name}({shown})`"))), ..problem });
        }
        let values: Vec<Expr> = values.into_iter().collect::<Option<_>>()?;
        let whole = values.iter().all(|value| value.ty == Type::Int);
        let (params, result) = match function {
            Function::Min | Function::Max | Function::Abs | Function::Clamp if whole => {
                (&[Type::Int; 3][..], Type::Int)
            }
            Function::Lerp if values[0].ty == Type::Vec3 => (&[Type::Vec3, Type::Vec3, Type::Float][..], Type::Vec3),
            // An int is already whole, and a trip through a float would lose its low bits.
            Function::Floor | Function::Ceil | Function::Round if whole => return values.into_iter().next(),
            _ => (params, result),
        };
        let values = values.into_iter().zip(params).zip(args);
        let values: Vec<_> = values.map(|((value, ty), arg)| self.coerce(value, *ty, self.at(arg.span))).collect();
        Some(Expr::new(ExprKind::Function(function, values.into_iter().collect::<Option<_>>()?), result, span))
    }

    fn no_function(&mut self, name: &ast::Name, args: &[ast::Expr], span: Span) -> Option<Expr> {
        let (text, at) = (name.text.as_str(), self.at(name.span));
        self.fail(match text {
            "got" | "in" | "start" | "len" | "held" => self.wrong_count(text, 1, args, span),
            "claimed" => self.wrong_count(text, 2, args, span).help("write `claimed('token', entity)`"),
            _ if NAMES.contains(&text) => Problem::new(&WRONG_ARGUMENTS, span, format!("`{text}` goes over a list"))
                .help(format!("write `{text}(x in list, expression)`")),
            "push" | "remove" | "clear" if self.callee(text).is_none() => {
                Problem::new(&MISPLACED, span, format!("`{text}` is a statement, which has no value"))
                    .help("write it in a `Do`, or in a list such as `enter` or `do`")
            }
            _ if self.callee(text).is_some() => self.not_a_value(text, at),
            _ => {
                let help = match text {
                    "not" => Some("`not` is written `!`".to_owned()),
                    _ if find(&self.behavior.keys, text).is_some() => Some("a key takes no parentheses".to_owned()),
                    _ => did_you_mean(text, NAMES.into_iter().chain(self.declared_functions())),
                };
                Problem::new(&UNKNOWN_NAME, at, format!("no query or function named `{}`", excerpt(text)))
                    .help(help.unwrap_or("declare it in `queries`".to_owned()))
            }
        })
    }

    /// The name in `got('hit')` or `in('idle')`. The inner `None` is a parameter whose argument is not known.
    fn quoted_name(&mut self, arg: &ast::Expr) -> Option<Option<(String, Span)>> {
        let problem = Problem::new(&TYPE_MISMATCH, self.at(arg.span), "expected a name in single quotes");
        if let ast::ExprKind::Name(name) = &arg.kind
            && self.bound(name).is_none()
        {
            return self.fail(problem.help(format!("write `'{}'`", excerpt(name))).fix(format!("'{name}'")));
        }
        let value = self.infer(arg)?;
        match &*value.kind {
            ExprKind::Literal(Literal::Text(name)) => Some(Some((name.clone(), value.span))),
            _ if is_unknown(&value) => Some(None),
            _ => self.fail(problem),
        }
    }

    fn got(&mut self, event: &ast::Expr, span: Span) -> Option<Expr> {
        let Some((name, at)) = self.quoted_name(event)? else { return Some(unknown(Type::Bool, span)) };
        Some(Expr::new(ExprKind::Got(self.event(&name, at)?.0), Type::Bool, span))
    }

    fn claimed(&mut self, token: &ast::Expr, key: &ast::Expr, span: Span) -> Option<Expr> {
        let (name, key) = (self.quoted_name(token), self.typed(key, Type::Entity));
        let Some((name, at)) = name? else { return Some(unknown(Type::Bool, span)) };
        let Some((index, declared)) = find(&self.behavior.tokens, &name) else {
            let help = did_you_mean(&name, self.behavior.tokens.iter().map(Named::name));
            let problem = Problem::new(&UNKNOWN_NAME, at, format!("no token named `{}`", excerpt(&name)));
            return self.fail(problem.help(help.unwrap_or("declare it in `tokens`".to_owned())));
        };
        self.used.insert(declared.span);
        Some(Expr::new(ExprKind::Claimed(index, key?), Type::Bool, span))
    }

    fn in_state(&mut self, state: &ast::Expr, span: Span) -> Option<Expr> {
        match (self.quoted_name(state)?, self.machine.as_ref().map(|machine| machine.id)) {
            (Some((name, at)), Some(machine)) => {
                Some(Expr::new(ExprKind::InState { machine, state: self.state(&name, at)? }, Type::Bool, span))
            }
            (_, None) if !self.detached => self.fail(
                Problem::new(&MISPLACED, span, "`in` has a meaning only inside a `Machine`")
                    .help("outside it, keep a var that the state's `enter` and `exit` set; in a test, use `states`"),
            ),
            _ => Some(unknown(Type::Bool, span)),
        }
    }

    fn start(&mut self, value: &ast::Expr, span: Span) -> Option<Expr> {
        let value = self.infer(value)?;
        let value = self.steady(value, "the argument of `start`")?;
        let Some(planner) = &mut self.planner else {
            let problem = Problem::new(&MISPLACED, span, "`start` has a meaning only inside a `Planner`");
            return if self.detached { Some(value) } else { self.fail(problem.help("save the value in a var")) };
        };
        if matches!(*value.kind, ExprKind::Start { planner: id, .. } if id == planner.id) {
            return Some(value);
        }
        let bound_within =
            |local: u32| value.contains(&|kind| matches!(kind, ExprKind::Fold { local: own, .. } if *own == local));
        let too_late = value.contains(&|kind| match kind {
            ExprKind::Local(local) => *local >= planner.first_local && !bound_within(*local),
            ExprKind::InState { machine, .. } => *machine > planner.id,
            ExprKind::Start { planner: id, .. } => *id == planner.id,
            ExprKind::Payload(_) | ExprKind::RunAnswer { .. } => true,
            _ => false,
        });
        if too_late {
            let message = "this has no value yet when a goal becomes the current one";
            let help = "inside `start`, use keys, queries and what is bound outside the planner";
            return self.fail(Problem::new(&MISPLACED, value.span, message).help(help));
        }
        let start =
            Expr::new(ExprKind::Start { planner: planner.id, index: planner.starts.len() as u32 }, value.ty, span);
        planner.starts.push(value);
        Some(start)
    }

    fn held(&mut self, condition: &ast::Expr, span: Span) -> Option<Expr> {
        let condition = self.typed(condition, Type::Bool)?;
        if self.is_outside {
            let problem = Problem::new(&MISPLACED, span, "`held` has a meaning only inside a behavior");
            return self.fail(problem.help("have the behavior copy it to a var, and read that"));
        }
        if let Some(part) = unsampled(&condition, &mut Vec::new()) {
            let message = "`held` samples its condition as each think begins, so it can read only keys and `now`";
            let problem = Problem::new(&MISPLACED, part.span, message).related(span, "in this `held`");
            return self.fail(problem.help("copy this value to a var, or make it an input"));
        }
        Some(Expr::new(ExprKind::Held(condition), Type::Float, span))
    }

    /// The names of the queries and defs.
    pub(super) fn declared_functions(&self) -> impl Iterator<Item = &str> {
        self.behavior.queries.iter().map(Named::name).chain(self.behavior.defs.iter().map(Named::name))
    }
}

/// The first part of a condition that has no value as a think begins. `bound` has the locals of the loops around it.
fn unsampled<'e>(expr: &'e Expr, bound: &mut Vec<u32>) -> Option<&'e Expr> {
    use ExprKind::*;
    match &*expr.kind {
        Fold { local, .. } => bound.push(*local),
        Local(local) if bound.contains(local) => {}
        Function(self::Function::Random | self::Function::RandomInt | self::Function::Chance, _) => return Some(expr),
        Literal(_) | Key(_) | Now | SelfEntity | Len(_) | Index(..) | Contains(..) | Field(..) | Record(_) => {}
        Unary(..) | Binary(..) | Select(..) | Chain(..) | Cases(..) | Function(..) => {}
        Local(_) | Query(..) | Claimed(..) | Held(_) | Dt | Got(_) | Payload(_) => return Some(expr),
        InState { .. } | RunAnswer { .. } | Start { .. } => return Some(expr),
    }
    expr.operands().into_iter().find_map(|operand| unsampled(operand, bound))
}
