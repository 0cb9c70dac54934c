//! Types records as values, and assignments to elements and fields.

use super::{Meaning, Typer, find, is_unknown};
use crate::ast;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{READ_ONLY, TYPE_MISMATCH};
use crate::ir::{Expr, ExprKind, RecordKey, Role, Signature, Span, StatementKind, Type, Update};

impl Typer<'_> {
    /// `noise(p, 1, now)`.
    pub(super) fn record(&mut self, record: (u32, &Signature), args: &[ast::Expr], span: Span) -> Option<Expr> {
        Some(Expr::new(ExprKind::Record(self.arguments(record.1, args, span)?), Type::Record(record.0), span))
    }

    pub(super) fn record_key(&mut self, key: &RecordKey, span: Span) -> Expr {
        let keys = &self.behavior.keys;
        self.used.insert(keys[key.fields[0] as usize].span);
        let fields = key.fields.iter().map(|&field| Expr::new(ExprKind::Key(field), keys[field as usize].ty, span));
        Expr::new(ExprKind::Record(fields.collect()), Type::Record(key.record), span)
    }

    /// The fields of a `ty` that is written out, with their types. A plain value is its one field.
    pub fn written_fields<'e>(&mut self, written: &'e ast::Expr, ty: Type) -> Option<Vec<(&'e ast::Expr, Type)>> {
        let Type::Record(record) = ty else { return Some(vec![(written, ty)]) };
        let (record, span) = (&self.behavior.records[record as usize], self.at(written.span));
        match &written.kind {
            ast::ExprKind::Call(name, fields) if name.text == record.name => {
                if fields.len() != record.params.len() {
                    return self.wrong_arguments(record, fields, span);
                }
                Some(fields.iter().zip(record.params.iter().map(|field| field.ty)).collect())
            }
            _ => {
                let fields: Vec<&str> = record.params.iter().map(|field| field.name.as_str()).collect();
                let problem = Problem::new(&TYPE_MISMATCH, span, format!("expected a `{}`", record.name));
                self.fail(problem.help(format!("write `{}({})`", record.name, fields.join(", "))))
            }
        }
    }

    /// Reads `loudest.power = e` as an assignment to the key of that field. Other statements stay as they are.
    pub fn with_field_as_key(&self, statement: ast::Statement) -> ast::Statement {
        if let ast::Statement::Store { target, update, value } = &statement
            && let ast::ExprKind::Field(whole, field) = &target.kind
            && let ast::ExprKind::Name(name) = &whole.kind
            && let Some((_, key)) = find(&self.behavior.keys, &format!("{name}.{}", field.text))
            && self.bound(name).is_none()
        {
            let key = ast::Name { text: key.name.clone(), span: target.span };
            return ast::Statement::Assign { key, update: *update, value: value.clone() };
        }
        statement
    }

    /// Whether a name that is assigned stands for a record, an element or a field, and not for one whole key.
    pub fn names_part(&self, name: &str) -> bool {
        match self.bound(name) {
            Some(Meaning::Argument(value, _)) => {
                !matches!(*value.kind, ExprKind::Key(_)) && !value.holders().is_empty()
            }
            Some(_) => false,
            None => find(&self.behavior.record_keys, name).is_some(),
        }
    }

    /// The two sides of an assignment to a record, an element or a field, of whichever key.
    pub fn part_assignment(&mut self, target: &ast::Expr, update: Update, value: &ast::Expr) -> Option<[Expr; 2]> {
        let (part, typed, span) = (self.infer(target), self.infer(value), self.at(target.span));
        let (part, mut whole) = (part?, None);
        while let ExprKind::Field(inner, _) = &*whole.unwrap_or(&part).kind {
            whole = Some(inner);
        }
        if is_unknown(whole.unwrap_or(&part)) || part.holders().contains(&u32::MAX) {
            return None;
        }
        if part.holders().is_empty() {
            let problem = Problem::new(&READ_ONLY, span, "this cannot be assigned: it is not part of a key");
            return self.fail(problem.help("name an element by its place, as in `noises[0].power = 1`"));
        }
        let value = self.operand_of_update("this", part.ty, update, typed?, self.at(value.span))?;
        Some([part, value])
    }

    pub(super) fn store(&mut self, target: &ast::Expr, update: Update, value: &ast::Expr) -> Option<StatementKind> {
        let ([part, value], span) = (self.part_assignment(target, update, value)?, self.at(target.span));
        for key in part.holders() {
            let (key, declared) = self.writable((key, &self.behavior.keys[key as usize]), span)?;
            if matches!(*part.kind, ExprKind::Key(_)) {
                return Some(StatementKind::Assign { key, update, value });
            } else if declared.role == Role::Shared {
                let problem = Problem::new(&READ_ONLY, span, "a shared key can only be assigned whole");
                return self.fail(problem.help(format!("write `{} += vec3(..)`, or assign all of it", declared.name)));
            }
        }
        Some(StatementKind::Store { target: part, update, value })
    }
}
