//! Works out the defaults of keys.

use super::Typer;
use crate::ast;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::BAD_DEFAULT;
use crate::ir::{Binary, Expr, ExprKind, Function, Literal, Type, Unary};

impl Typer<'_> {
    /// The value of what follows `=` in a key's declaration.
    pub fn constant(&mut self, written: &ast::Expr, ty: Type) -> Option<Literal> {
        let span = self.at(written.span);
        let problem = Problem::new(&BAD_DEFAULT, span, "a default must be a constant");
        let value = match (&written.kind, ty) {
            (ast::ExprKind::Name(name), Type::Enum(index)) => {
                return self.variant(index, name, span).map(Literal::Variant);
            }
            (ast::ExprKind::Name(name), Type::Moment) if name == "never" => return Some(Literal::Never),
            (ast::ExprKind::Name(name), Type::Text) => {
                return self.fail(problem.help(format!("text goes in single quotes: `'{name}'`")));
            }
            (ast::ExprKind::Name(name), _) if !["true", "false", "none"].contains(&&*name.to_lowercase()) => None,
            _ => evaluate(&self.typed(written, ty)?),
        };
        value.or_else(|| self.fail(problem.help("write a literal, arithmetic on literals, or `vec3(..)` of those")))
    }
}

/// What a key starts as without a default.
pub fn zero(ty: Type, range: Option<(f64, f64)>) -> Literal {
    let nearest = range.map_or(0.0, |(low, high)| 0.0_f64.clamp(low, high));
    match ty {
        Type::Bool => Literal::Bool(false),
        Type::Int => Literal::Int(nearest as i32),
        Type::Float => Literal::Float(nearest as f32),
        Type::Vec3 => Literal::Vec3([0.0; 3]),
        Type::Text => Literal::Text(String::new()),
        Type::Moment => Literal::Never,
        Type::Enum(_) => Literal::Variant(0),
        Type::Entity | Type::Record(_) => Literal::Entity(None),
    }
}

fn evaluate(expr: &Expr) -> Option<Literal> {
    use Literal::{Float, Int};
    Some(match &*expr.kind {
        ExprKind::Literal(literal) => literal.clone(),
        ExprKind::Unary(operator, operand) => match (operator, evaluate(operand)?) {
            (Unary::Widen, Int(value)) => Float(value as f32),
            (Unary::Negate, Int(value)) => Int(value.saturating_neg()),
            (Unary::Negate, Float(value)) => Float(-value),
            _ => return None,
        },
        ExprKind::Binary(operator, a, b) => apply(*operator, evaluate(a)?, evaluate(b)?)?,
        ExprKind::Chain(first, links) => {
            links.iter().try_fold(evaluate(first)?, |so_far, (operator, it)| apply(*operator, so_far, evaluate(it)?))?
        }
        ExprKind::Function(Function::Vec3, axes) => match [0, 1, 2].map(|axis| evaluate(&axes[axis])) {
            [Some(Float(x)), Some(Float(y)), Some(Float(z))] => Literal::Vec3([x, y, z]),
            _ => return None,
        },
        _ => return None,
    })
}

fn apply(operator: Binary, a: Literal, b: Literal) -> Option<Literal> {
    use Literal::{Float, Int};
    Some(match (operator, a, b) {
        (Binary::Add, Int(a), Int(b)) => Int(a.saturating_add(b)),
        (Binary::Subtract, Int(a), Int(b)) => Int(a.saturating_sub(b)),
        (Binary::Multiply, Int(a), Int(b)) => Int(a.saturating_mul(b)),
        (Binary::Add, Float(a), Float(b)) => Float(a + b),
        (Binary::Subtract, Float(a), Float(b)) => Float(a - b),
        (Binary::Multiply, Float(a), Float(b)) => Float(a * b),
        (Binary::Divide, Float(a), Float(b)) => Float(if b == 0.0 { 0.0 } else { a / b }),
        _ => return None,
    })
}
