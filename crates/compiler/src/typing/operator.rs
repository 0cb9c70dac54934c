//! Types the operators.

use super::{Typer, find};
use crate::ast;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::TYPE_MISMATCH;
use crate::ir::{Binary, Expr, ExprKind, Span, Type, Unary};

impl Typer<'_> {
    pub(super) fn not(&mut self, operand: &ast::Expr, span: Span) -> Option<Expr> {
        Some(Expr::new(ExprKind::Unary(Unary::Not, self.typed(operand, Type::Bool)?), Type::Bool, span))
    }

    pub(super) fn negate(&mut self, operand: &ast::Expr, span: Span) -> Option<Expr> {
        let value = self.infer(operand)?;
        let ty = if matches!(value.ty, Type::Int | Type::Vec3) { value.ty } else { Type::Float };
        let value = self.coerce(value, ty, self.at(operand.span))?;
        Some(Expr::new(ExprKind::Unary(Unary::Negate, value), ty, span))
    }

    pub(super) fn binary(&mut self, operator: Binary, left: &ast::Expr, right: &ast::Expr, span: Span) -> Option<Expr> {
        let (a, b) = (self.infer(left), self.infer(right));
        self.apply(operator, (a?, left), (b?, right), span)
    }

    /// Apart from `binary`, so that its locals are not on the stack at every level of a deep expression.
    pub(super) fn apply(
        &mut self,
        operator: Binary,
        (a, left): (Expr, &ast::Expr),
        (b, right): (Expr, &ast::Expr),
        span: Span,
    ) -> Option<Expr> {
        use Binary::*;
        use Type::{Bool, Float, Int, Moment, Vec3};
        let (left_ty, right_ty, result) = match (operator, a.ty, b.ty, common(a.ty, b.ty)) {
            (Or | And, ..) => (Bool, Bool, Bool),
            (Equal | NotEqual, _, _, Some(ty)) => (ty, ty, Bool),
            (Less | LessEqual | Greater | GreaterEqual, _, _, Some(ty @ (Int | Float | Moment))) => (ty, ty, Bool),
            (Add | Subtract, _, _, Some(ty @ (Int | Float | Vec3))) => (ty, ty, ty),
            (Multiply | Remainder, _, _, Some(ty @ (Int | Float))) => (ty, ty, ty),
            (Divide, _, _, Some(Int | Float)) => (Float, Float, Float),
            (Multiply | Divide, Vec3, Int | Float, _) => (Vec3, Float, Vec3),
            (Multiply, Int | Float, Vec3, _) => (Float, Vec3, Vec3),
            _ => return self.fail(self.no_operator(operator, a.ty, b.ty, left, span)),
        };
        let (a, b) = (self.coerce(a, left_ty, self.at(left.span)), self.coerce(b, right_ty, self.at(right.span)));
        Some(Expr::new(ExprKind::Binary(operator, a?, b?), result, span))
    }

    /// Corrects a syntax error by the types of keys: between ints, `|` and `&` are no misspelling of `||` and `&&`.
    pub(super) fn by_types(&self, text: &str, error: Box<ast::Error>) -> Box<ast::Error> {
        let (before, written, after) =
            (&text[..error.span.start], &text[error.span.start..error.span.end], &text[error.span.end..]);
        let name = |side: Option<&str>| find(&self.behavior.keys, side.unwrap_or_default().trim());
        let is_int = |side| name(side).is_some_and(|(_, key)| key.ty == Type::Int && key.capacity.is_none());
        // In `a == m | b` the whole comparison is the operand, so the name counts only if none ends in it.
        let (head, left) = before.split_at(before.rfind(['(', ',', '?', ':', '&', '|', '=']).map_or(0, |at| at + 1));
        let on_left = is_int(Some(left)) && !["==", "!=", "<=", ">="].iter().any(|it| head.ends_with(it));
        let on_right = is_int(after.split([')', ',', '?', ':', '&', '|']).next());
        let on_bits = match written {
            "|" | "&" => on_left,
            "^" => on_left && on_right,
            "~" => on_right,
            _ => false,
        };
        if on_bits { ast::no_bit_operator(written, error.span) } else { error }
    }

    fn no_operator(&self, operator: Binary, a: Type, b: Type, left: &ast::Expr, span: Span) -> Problem {
        use Binary::*;
        let (first, second) = (self.describe(a), self.describe(b));
        let message = match operator {
            Add => format!("cannot add {first} and {second}"),
            Subtract => format!("cannot subtract {second} from {first}"),
            Multiply => format!("cannot multiply {first} by {second}"),
            Divide => format!("cannot divide {first} by {second}"),
            Remainder => format!("cannot take the remainder of {first} by {second}"),
            Equal | NotEqual => format!("cannot compare {first} with {second}"),
            _ => format!("cannot put {first} and {second} in order"),
        };
        let chained = matches!(left.kind, ast::ExprKind::Binary(Less | LessEqual | Greater | GreaterEqual, ..));
        let help = match (a, b) {
            _ if chained => Some("comparisons do not chain; write `a < b && b < c`"),
            (Type::Moment, _) | (_, Type::Moment) => Some("`since(moment)` gives the seconds that have passed"),
            (Type::Entity, Type::Int) | (Type::Int, Type::Entity) => Some("an entity is written `#7`, or `none`"),
            (Type::Vec3, _) | (_, Type::Vec3) => Some("use `length`, `distance`, `dot`, or an axis such as `.x`"),
            (Type::Bool, Type::Int | Type::Float) | (Type::Int | Type::Float, Type::Bool) => {
                Some("to turn a bool into a number, write `(condition ? 1 : 0)`")
            }
            _ => None,
        };
        Problem::new(&TYPE_MISMATCH, span, message).maybe_help(help.map(str::to_owned))
    }

    pub(super) fn select(
        &mut self,
        condition: &ast::Expr,
        then: &ast::Expr,
        otherwise: &ast::Expr,
        span: Span,
    ) -> Option<Expr> {
        let condition = self.typed(condition, Type::Bool);
        let (a, b) = (self.infer(then), self.infer(otherwise));
        let (a, b) = (a?, b?);
        let ty = common(a.ty, b.ty).unwrap_or(a.ty);
        let (a, b) = (self.coerce(a, ty, self.at(then.span)), self.coerce(b, ty, self.at(otherwise.span)));
        Some(Expr::new(ExprKind::Select(condition?, a?, b?), ty, span))
    }
}

/// The type that both can be made into.
pub(super) fn common(a: Type, b: Type) -> Option<Type> {
    match (a, b) {
        _ if a == b => Some(a),
        (Type::Int, Type::Float) | (Type::Float, Type::Int) => Some(Type::Float),
        (Type::Text, variants @ Type::Enum(_)) | (variants @ Type::Enum(_), Type::Text) => Some(variants),
        _ => None,
    }
}
