//! Types long runs of operators, which stay flat so that no pass recurses once for each operator.

use super::Typer;
use super::operator::common;
use crate::ast;
use crate::ir::{Binary, Expr, ExprKind, Span, Type};

impl Typer<'_> {
    /// A chain has one type throughout. Where an operator changes the type, as from int to float, the chain so far becomes
    /// the first operand of a new one. That can happen only twice.
    pub(super) fn chain(&mut self, start: &ast::Expr, links: &[(Binary, ast::Expr)], span: Span) -> Option<Expr> {
        let first = self.infer(start);
        let operands: Vec<_> = links.iter().map(|(_, operand)| self.infer(operand)).collect();
        let (mut first, mut typed, mut before) = (first?, Vec::new(), self.at(start.span));
        for ((operator, written), operand) in links.iter().zip(operands) {
            let (operand, so_far) = (operand?, self.at(start.span.to(written.span)));
            let step = self.apply(*operator, (first.clone(), start), (operand.clone(), written), so_far)?;
            match &*step.kind {
                ExprKind::Binary(_, _, operand) if step.ty == first.ty => typed.push((*operator, operand.clone())),
                _ => {
                    let left = joined(first, std::mem::take(&mut typed), before);
                    first = self.apply(*operator, (left, start), (operand, written), so_far)?;
                }
            }
            before = so_far;
        }
        Some(joined(first, typed, span))
    }

    pub(super) fn cases(&mut self, cases: &[(ast::Expr, ast::Expr)], last: &ast::Expr, span: Span) -> Option<Expr> {
        let typed: Vec<_> =
            cases.iter().map(|(when, value)| self.typed(when, Type::Bool).zip(self.infer(value))).collect();
        let last = self.infer(last)?;
        let typed: Vec<_> = typed.into_iter().collect::<Option<_>>()?;
        let types = typed.iter().map(|(_, value)| value.ty).chain([last.ty]);
        let ty = types.reduce(|all, ty| common(all, ty).unwrap_or(all))?;
        self.cases_of_type(&typed, &last, ty, span)
    }

    /// Makes every value a `ty`.
    pub(super) fn cases_of_type(&mut self, cases: &[(Expr, Expr)], last: &Expr, ty: Type, span: Span) -> Option<Expr> {
        let mut coerced = |value: &Expr| self.coerce(value.clone(), ty, value.span);
        let cases = cases.iter().map(|(when, value)| Some((when.clone(), coerced(value)?))).collect::<Option<_>>()?;
        Some(Expr::new(ExprKind::Cases(cases, coerced(last)?), ty, span))
    }
}

fn joined(first: Expr, links: Vec<(Binary, Expr)>, span: Span) -> Expr {
    let ty = first.ty;
    if links.is_empty() { first } else { Expr::new(ExprKind::Chain(first, links), ty, span) }
}
