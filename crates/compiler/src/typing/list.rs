//! Types what reads and changes lists: indices, `in`, loops with their `where`, and `push`, `remove` and `clear`.

use super::operator::common;
use super::{Binding, Meaning, Typer, find};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{EXPRESSION_TOO_LARGE, TYPE_MISMATCH, WRONG_ARGUMENTS};
use crate::ir::{Expr, ExprKind, Fold, Literal, Local, Span, StatementKind, Type};
use crate::{ast, limits};

/// The statements that change a list, each as it is written.
pub const STATEMENTS: [(&str, &str); 3] =
    [("push", "push(list, element)"), ("remove", "remove(x in list, condition)"), ("clear", "clear(list)")];

impl Typer<'_> {
    pub(super) fn index(&mut self, list: &ast::Expr, index: &ast::Expr, span: Span) -> Option<Expr> {
        let (list, position) = (self.list_operand(list), self.infer(index));
        let (position, at) = (position?, self.at(index.span));
        let wanted = match position.ty {
            Type::Enum(_) => position.ty,
            Type::Text => self.enum_with_variant(&position)?,
            _ => Type::Int,
        };
        let (position, (key, ty)) = (self.coerce(position, wanted, at)?, list?);
        Some(Expr::new(ExprKind::Index(key, position), ty, span))
    }

    /// The enum that text in an index belongs to, as in `priority['food']`. Without one, an int is expected.
    fn enum_with_variant(&mut self, text: &Expr) -> Option<Type> {
        let name = match &*text.kind {
            ExprKind::Literal(Literal::Text(name)) => name,
            ExprKind::Select(_, then, _) | ExprKind::Cases(_, then) => return self.enum_with_variant(then),
            _ => return Some(Type::Int),
        };
        let enums = (0..).zip(&self.behavior.enums);
        let mut places =
            enums.filter_map(|(index, variants)| Some((index, variants.iter().position(|it| it == name)?)));
        match places.next() {
            Some((_, first)) if places.any(|(_, other)| other != first) => {
                let message = "several enums have this variant, in different places";
                let help = "rename the variant in one of them, or index with a key that is of the enum";
                self.fail(Problem::new(&TYPE_MISMATCH, text.span, message).help(help))
            }
            Some((index, _)) => Some(Type::Enum(index)),
            // With one enum, the variant is misspelt.
            None => Some(if self.behavior.enums.len() == 1 { Type::Enum(0) } else { Type::Int }),
        }
    }

    /// `element in list`.
    pub(super) fn contains(&mut self, element: &ast::Expr, list: &ast::Name, span: Span) -> Option<Expr> {
        let (value, list) = (self.infer(element), self.list(&list.text, self.at(list.span)));
        let (mut value, (key, mut ty), at) = (value?, list?, self.at(element.span));
        if let Type::Record(record) = ty {
            let first = self.behavior.records[record as usize].params[0].ty;
            if value.ty == ty {
                value = Expr::new(ExprKind::Field(value, 0), first, at);
            }
            ty = first;
        }
        let ty = if ty == Type::Int { common(ty, value.ty).unwrap_or(ty) } else { ty };
        Some(Expr::new(ExprKind::Contains(key, self.coerce(value, ty, at)?), Type::Bool, span))
    }

    pub(super) fn list_operand(&mut self, list: &ast::Expr) -> Option<(u32, Type)> {
        match &list.kind {
            ast::ExprKind::Name(name) => self.list(name, self.at(list.span)),
            _ => self.fail(Problem::new(&TYPE_MISMATCH, self.at(list.span), "expected the name of a list")),
        }
    }

    /// A list's key and the type of its elements.
    fn list(&mut self, name: &str, span: Span) -> Option<(u32, Type)> {
        let key = if self.bound(name).is_some() { None } else { self.key(name) };
        match key {
            Some((index, key)) if key.capacity.is_some() => Some((index, key.ty)),
            _ => {
                let found = self.name(name, span)?.ty;
                let message = format!("expected a list, but `{name}` is {}", self.describe(found));
                self.fail(Problem::new(&TYPE_MISMATCH, span, message))
            }
        }
    }

    /// Brings the `f` of `f in foes` into scope, even if there is an error, and types its `where`. The caller pops it.
    pub fn bind_element(&mut self, binding: &ast::Binding) -> Option<(u32, Type)> {
        let name = binding.element.text.clone();
        let element = self.list(&binding.list.text, self.at(binding.list.span)).map(|(list, ty)| {
            self.locals.push(Local { name: name.clone(), list, filter: None, span: self.at(binding.element.span) });
            (self.locals.len() as u32 - 1, ty)
        });
        let meaning = element.map_or(Meaning::Broken, |(local, ty)| Meaning::Element(local, ty));
        self.scope.push(Binding { name, meaning });
        if let Some(filter) = &binding.filter {
            let filter = self.typed(filter, Type::Bool)?;
            self.locals[element?.0 as usize].filter = Some(filter);
        }
        element
    }

    /// Types the body of a loop. Gives its local, the type of the elements, and the body.
    fn each_element(&mut self, binding: &ast::Binding, body: &ast::Expr, span: Span) -> Option<(u32, Type, Expr)> {
        if self.folds == limits::FOLD_DEPTH {
            let message = format!("more than {} loops over lists are nested here", limits::FOLD_DEPTH);
            let help = "each level multiplies the work; work out the inner ones in vars, or ask a query";
            return self.fail(Problem::new(&EXPRESSION_TOO_LARGE, span, message).help(help));
        }
        self.folds += 1;
        let (element, value) = (self.bind_element(binding), self.infer(body));
        self.folds -= 1;
        self.scope.pop();
        element.zip(value).map(|((local, ty), value)| (local, ty, value))
    }

    pub(super) fn fold(
        &mut self,
        name: &ast::Name,
        binding: &ast::Binding,
        body: &ast::Expr,
        span: Span,
    ) -> Option<Expr> {
        let &(_, fold) = ast::FOLDS.iter().find(|(known, _)| *known == name.text)?;
        // The five others have always been loops, whatever else has their names.
        let is_hidden = matches!(fold, Fold::Highest | Fold::Lowest)
            && (find(&self.behavior.queries, &name.text).is_some() || find(&self.behavior.defs, &name.text).is_some());
        if is_hidden && binding.filter.is_none() {
            return self.call(name, &[binding.as_test(), body.clone()], span);
        }
        let (local, element, value) = self.each_element(binding, body, span)?;
        let (wanted, result) = match (fold, value.ty) {
            (Fold::Any | Fold::All, _) => (Type::Bool, Type::Bool),
            (Fold::Count, _) => (Type::Bool, Type::Int),
            (Fold::Sum, ty @ (Type::Int | Type::Vec3)) => (ty, ty),
            (Fold::Highest | Fold::Lowest, ty @ (Type::Int | Type::Moment)) => (ty, ty),
            (Fold::Sum | Fold::Highest | Fold::Lowest, _) => (Type::Float, Type::Float),
            (Fold::Best, ty @ (Type::Int | Type::Moment)) => (ty, element),
            (Fold::Best, _) => (Type::Float, element),
        };
        let (filter, body) =
            (self.locals[local as usize].filter.clone(), self.coerce(value, wanted, self.at(body.span))?);
        Some(Expr::new(ExprKind::Fold { fold, local, filter, body }, result, span))
    }

    /// One of the [`STATEMENTS`]. `form` shows how it is written.
    pub(super) fn list_statement(&mut self, call: &ast::Call, form: &str) -> Option<StatementKind> {
        let span = self.at(call.span);
        let (kind, at) = match (call.name.text.as_str(), call.args()) {
            ("push", [list, element]) => {
                let (key, value) = (self.list_operand(list), self.infer(element));
                let (key, ty) = key?;
                (StatementKind::Push(key, self.coerce(value?, ty, self.at(element.span))?), list.span)
            }
            ("remove", [first, condition]) if let Some(binding) = first.as_binding() => {
                let (local, _, when) = self.each_element(&binding, condition, span)?;
                let when = self.coerce(when, Type::Bool, self.at(condition.span))?;
                (StatementKind::Remove { list: self.locals[local as usize].list, local, when }, binding.list.span)
            }
            ("clear", [written]) => {
                let (list, local) = (self.list_operand(written)?.0, self.locals.len() as u32);
                self.locals.push(Local { name: String::new(), list, filter: None, span });
                let when = Expr::new(ExprKind::Literal(Literal::Bool(true)), Type::Bool, span);
                (StatementKind::Remove { list, local, when }, written.span)
            }
            (name, _) => {
                let problem = Problem::new(&WRONG_ARGUMENTS, span, format!("`{name}` does not take these arguments"));
                return self.fail(problem.help(format!("write `{form}`")));
            }
        };
        let (StatementKind::Push(list, _) | StatementKind::Remove { list, .. }) = kind else { return None };
        self.writable((list, &self.behavior.keys[list as usize]), self.at(at)).map(|_| kind)
    }
}
