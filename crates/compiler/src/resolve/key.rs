//! Declares keys: their defaults, the fields of those that are records, and what they inherit from an archetype.

use super::declare::Declarer;
use super::gather::Declared;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_DEFAULT, BAD_OVERRIDE, BAD_TYPE, OVER_LIMIT};
use crate::ir::{Key, Literal, RecordKey, Role, Span, Type};
use crate::read::StringSpans;
use crate::typing::{Typer, role_name, spell, zero};
use crate::{ast, limits};

/// A key before its default is filled in and a record is taken apart.
struct Version {
    key: Key,
    /// The default, if one is written or inherited: a value, a record's fields, or those of a list's elements.
    default: Option<Vec<Literal>>,
}

impl Declarer<'_> {
    /// Keys must be added in the order of their names.
    pub fn add_key(&mut self, name: &str, declared: &Declared<(Role, ast::KeyDeclaration)>) -> Option<()> {
        let mut base = None;
        for version in declared.replaces.iter().chain([declared]) {
            base = Some(self.key_version(name, version, base)?);
        }
        let Version { key, default } = base?;
        let value = |position: usize, ty, range| {
            Some(default.as_ref().map_or_else(|| zero(ty, range), |values| values[position].clone()))
        };
        let keys = &mut self.behavior.keys;
        match (key.capacity, key.ty) {
            (Some(_), _) => keys.push(Key { default_elements: default.unwrap_or_default(), ..key }),
            (None, Type::Record(record)) => {
                // A dot sorts before all that a name can hold, so the fields take the place of the whole.
                let mut sorted = Vec::from_iter(self.behavior.records[record as usize].params.iter().enumerate());
                sorted.sort_by_key(|(_, field)| &field.name);
                let mut fields = vec![0; sorted.len()];
                for (position, field) in sorted {
                    let (name, ty, range) = (format!("{name}.{}", field.name), field.ty, field.range);
                    fields[position] = keys.len() as u32;
                    keys.push(Key { name, ty, range, default: value(position, ty, range), ..key.clone() });
                }
                self.behavior.record_keys.push(RecordKey { name: key.name, record, fields });
            }
            (None, ty) => keys.push(Key { default: value(0, ty, key.range), ..key }),
        }
        Some(())
    }

    /// A range or default that it leaves out is taken from `base`, if it still fits.
    fn key_version(
        &mut self,
        name: &str,
        declared: &Declared<(Role, ast::KeyDeclaration)>,
        base: Option<Version>,
    ) -> Option<Version> {
        let ((role, written), inside) = (&declared.content, StringSpans::of(declared.body));
        let mut key = Key {
            name: name.to_owned(),
            role: *role,
            ty: self.ty(&written.ty, &inside, *role != Role::Shared || written.capacity.is_some())?,
            capacity: written.capacity.map(|(capacity, _)| capacity),
            range: written.ty.range,
            default: None,
            default_elements: Vec::new(),
            span: declared.span(),
        };
        if let Some(Version { key: base, .. }) = &base
            && (base.role, base.ty, base.capacity.is_some()) != (key.role, key.ty, key.capacity.is_some())
        {
            let what = |key: &Key| {
                let list = if key.capacity.is_some() { "list of " } else { "" };
                format!("{} of type {list}{}", role_name(key.role), spell(&self.behavior, key.ty))
            };
            let message = format!("`{name}` is {} in the base, and cannot become {}", what(base), what(&key));
            let problem = Problem::new(&BAD_OVERRIDE, inside.all(), message).related(base.span, "declared here");
            return self.fail(problem.help("only its default and its range can change"));
        }
        if let Some((capacity, at)) = written.capacity {
            self.check_list(key.role, capacity, inside.span(at), &inside);
        }
        let mut default = written.default.as_ref().and_then(|default| self.default(&key, default, &inside));
        if let Some(base) = base {
            let fits = |values: &Vec<Literal>, range| values.iter().all(|value| within(value, range));
            if key.capacity.is_none() {
                key.range =
                    key.range.or(base.key.range.filter(|&range| default.iter().all(|it| fits(it, Some(range)))));
            }
            let room = key.capacity.unwrap_or(1) as usize * self.behavior.fields(key.ty, None).len();
            default = default.or(base.default.filter(|values| values.len() <= room && fits(values, key.range)));
        }
        Some(Version { key, default })
    }

    fn check_list(&mut self, role: Role, capacity: u32, at: Span, inside: &StringSpans) {
        if role == Role::Shared {
            let problem = Problem::new(&BAD_TYPE, inside.all(), "a shared key cannot be a list");
            self.fail::<()>(problem.help("keep the list in `vars`, and tell the squad with `broadcast`"));
        }
        if !(1..=limits::LIST_CAPACITY).contains(&capacity) {
            let message = format!("a list holds from 1 to {} elements", limits::LIST_CAPACITY);
            self.fail::<()>(Problem::new(&OVER_LIMIT, at, message).help("every agent has room for the whole list"));
        }
    }

    fn default(&mut self, key: &Key, written: &ast::Expr, inside: &StringSpans) -> Option<Vec<Literal>> {
        let bad = |at: &ast::Expr, message: String| Problem::new(&BAD_DEFAULT, inside.span(at.span), message);
        let elements = match (&written.kind, key.capacity) {
            (_, None) => std::slice::from_ref(written),
            (ast::ExprKind::List(items), Some(capacity)) if items.len() > capacity as usize => {
                let problem = bad(written, format!("this default has {} elements, and {capacity} fit", items.len()));
                return self.fail(problem.help("remove some, or raise the list's capacity"));
            }
            (ast::ExprKind::List(items), _) => items,
            _ => return self.fail(bad(written, "expected a list".into()).help("write its elements as `[a, b]`")),
        };
        let mut typer = Typer::new(&self.behavior);
        typer.inside = inside.clone();
        let fields: Vec<_> = elements.iter().filter_map(|element| typer.written_fields(element, key.ty)).collect();
        let (mut values, ranges) = (Vec::new(), self.behavior.fields(key.ty, key.range));
        for ((field, ty), &(_, range)) in fields.into_iter().flatten().zip(ranges.iter().cycle()) {
            let value = typer.constant(field, ty);
            if let Some((low, high)) = range.filter(|_| value.iter().any(|value| !within(value, range))) {
                let problem = bad(field, format!("this default is outside the range {}..{}", low as f32, high as f32));
                typer.report(problem.help("change the default, or widen the range"));
            }
            values.extend(value);
        }
        typer.problems.into_iter().for_each(|problem| _ = self.fail::<()>(problem));
        (values.len() == elements.len() * ranges.len()).then_some(values)
    }
}

fn within(value: &Literal, range: Option<(f64, f64)>) -> bool {
    match (value, range) {
        (Literal::Int(value), Some((low, high))) => (low..=high).contains(&f64::from(*value)),
        (Literal::Float(value), Some((low, high))) => (low..=high).contains(&f64::from(*value)),
        _ => true,
    }
}
