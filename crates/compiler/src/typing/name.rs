//! Looks names up: a tree's parameters and a list's elements, then the file's own names, then the built-in ones.

use super::{Typer, function};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{
    EXPRESSION_TOO_LARGE, MISPLACED, TYPE_MISMATCH, UNKNOWN_EVENT, UNKNOWN_MEMBER, UNKNOWN_NAME, UNKNOWN_STATE,
};
use crate::ir::{Def, Expr, ExprKind, Key, RecordKey, RunAnswer, Signature, Span, Token, Type, Unary};
use crate::suggest::{did_you_mean, excerpt, listing};
use crate::{ast, limits};

/// The values that an expression can name without declaring them.
pub const BUILT_IN: [&str; 9] = ["now", "dt", "self", "succeeded", "failed", "ended", "true", "false", "none"];

/// A name that is not a key.
pub(crate) struct Binding {
    pub name: String,
    pub meaning: Meaning,
}

#[derive(Clone)]
pub(crate) enum Meaning {
    /// A tree's argument, with its size.
    Argument(Expr, Size),
    /// A local: an element of a list, or a value of a `Let`.
    Element(u32, Type),
    /// Its own error has been reported.
    Broken,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    terms: u64,
    depth: u32,
    folds: u32,
}

impl Meaning {
    pub fn argument(value: Expr) -> Self {
        let size = Size::of(&value);
        Self::Argument(value, size)
    }
}

impl Size {
    /// Widening is not written, so it adds no level.
    fn of(expr: &Expr) -> Self {
        let inner = expr.operands().into_iter().map(Self::of).fold(Self::default(), |all, one| Self {
            terms: all.terms + one.terms,
            depth: all.depth.max(one.depth),
            folds: all.folds.max(one.folds),
        });
        Self {
            terms: inner.terms + 1,
            depth: inner.depth + u32::from(!matches!(*expr.kind, ExprKind::Unary(Unary::Widen, _))),
            folds: inner.folds + u32::from(matches!(*expr.kind, ExprKind::Fold { .. })),
        }
    }
}

/// A declaration in one of a behavior's sorted lists.
pub(crate) trait Named {
    fn name(&self) -> &str;
}

impl Named for Key {
    fn name(&self) -> &str {
        &self.name
    }
}

impl Named for Signature {
    fn name(&self) -> &str {
        &self.name
    }
}

impl Named for RecordKey {
    fn name(&self) -> &str {
        &self.name
    }
}

impl Named for Def {
    fn name(&self) -> &str {
        &self.signature.name
    }
}

impl Named for Token {
    fn name(&self) -> &str {
        &self.name
    }
}

pub(crate) fn find<'a, T: Named>(sorted: &'a [T], name: &str) -> Option<(u32, &'a T)> {
    sorted.binary_search_by(|item| item.name().cmp(name)).ok().map(|index| (index as u32, &sorted[index]))
}

impl<'a> Typer<'a> {
    /// A tree sees its own parameters, and not its caller's. Being written in place, it also sees the names that an
    /// `each` or a `Let` around it binds, unless a key has that name.
    pub(super) fn bound(&self, name: &str) -> Option<Meaning> {
        let (callers, own) = self.scope.split_at(self.floor);
        let outer = || {
            let is_element = |binding: &&Binding| !matches!(binding.meaning, Meaning::Argument(..));
            let element = callers.iter().filter(is_element).rfind(|binding| binding.name == name);
            element.filter(|_| self.behavior.keys_named(name).is_empty())
        };
        own.iter().rfind(|binding| binding.name == name).or_else(outer).map(|binding| binding.meaning.clone())
    }

    pub fn key(&mut self, name: &str) -> Option<(u32, &'a Key)> {
        find(&self.behavior.keys, name).inspect(|(_, key)| _ = self.used.insert(key.span))
    }

    pub(super) fn name(&mut self, name: &str, span: Span) -> Option<Expr> {
        match self.bound(name) {
            Some(Meaning::Argument(value, size)) => return self.substitute(value, size, span),
            Some(Meaning::Element(local, ty)) => return Some(Expr::new(ExprKind::Local(local), ty, span)),
            Some(Meaning::Broken) => return None,
            None => {}
        }
        if let Some((index, key)) = self.key(name) {
            if key.capacity.is_some() {
                let help = format!("write `len({name})`, `{name}[0]` or `any(x in {name}, ..)`");
                return self
                    .fail(Problem::new(&TYPE_MISMATCH, span, format!("`{name}` is a list, not a value")).help(help));
            }
            return Some(Expr::new(ExprKind::Key(index), key.ty, span));
        }
        if let Some((_, key)) = find(&self.behavior.record_keys, name) {
            return Some(self.record_key(key, span));
        }
        if let Some(def) = find(&self.behavior.defs, name) {
            return self.def(def, &[], span);
        }
        if let Some(query) = find(&self.behavior.queries, name) {
            return self.query(query, &[], span);
        }
        let (kind, ty) = match name {
            _ if self.broken.contains(name) => return None,
            "now" => (ExprKind::Now, Type::Moment),
            "dt" => (ExprKind::Dt, Type::Float),
            "self" => (ExprKind::SelfEntity, Type::Entity),
            "succeeded" => (self.run_answer(RunAnswer::Succeeded, name, span)?, Type::Bool),
            "failed" => (self.run_answer(RunAnswer::Failed, name, span)?, Type::Bool),
            "ended" => (self.run_answer(RunAnswer::Ended, name, span)?, Type::Bool),
            _ => return self.fail(self.not_a_value(name, span)),
        };
        Some(Expr::new(kind, ty, span))
    }

    fn substitute(&mut self, value: Expr, size: Size, span: Span) -> Option<Expr> {
        let excess = if self.depth + size.depth > limits::EXPRESSION_DEPTH + 1 {
            format!("is more than {} levels deep", limits::EXPRESSION_DEPTH)
        } else if self.folds + size.folds > limits::FOLD_DEPTH {
            format!("nests more than {} loops over lists", limits::FOLD_DEPTH)
        } else {
            self.spend(size.terms - 1, span)?;
            return Some(value);
        };
        let problem = Problem::new(&EXPRESSION_TOO_LARGE, span, format!("with its argument, this expression {excess}"));
        self.fail(problem.related(value.span, "the argument").help("assign the argument to a var, and pass the var"))
    }

    fn run_answer(&mut self, answer: RunAnswer, name: &str, span: Span) -> Option<ExprKind> {
        match (&self.machine, self.position.source) {
            (Some(machine), Some(state)) => Some(ExprKind::RunAnswer { machine: machine.id, state, answer }),
            _ if self.is_in_unused_def() => None,
            _ => self.fail(
                Problem::new(&MISPLACED, span, format!("`{name}` has a meaning only in a transition's `when`"))
                    .help("there it tells how the source state's `run` last answered"),
            ),
        }
    }

    pub(super) fn not_a_value(&self, name: &str, span: Span) -> Problem {
        if let Some((callee, signature)) = self.callee(name) {
            return Problem::new(&MISPLACED, span, format!("`{name}` is {}, which has no value", callee.describe()))
                .related(signature.span, "declared here")
                .help("an expression can use keys and queries");
        }
        let keys = self.behavior.keys.iter().map(Named::name).chain(self.behavior.record_keys.iter().map(Named::name));
        let keys = keys.chain(self.declared_functions());
        let bound = self.scope[self.floor..].iter().map(|binding| binding.name.as_str());
        let help = match name {
            _ if self.behavior.enums.iter().flatten().any(|variant| variant == name) => {
                format!("an enum's variant goes in single quotes: `'{name}'`")
            }
            _ if find(&self.behavior.events, name).is_some() => format!("for the event, write `got('{name}')`"),
            _ if function::NAMES.contains(&name) => format!("for the function, write `{name}(..)`"),
            "event" => "write `event.name` for a field of the event".to_owned(),
            "null" | "nil" | "nullptr" => "no entity is written `none`".to_owned(),
            _ => did_you_mean(name, bound.chain(BUILT_IN).chain(keys))
                .unwrap_or("declare it in `inputs`, `vars` or `params`; text goes in single quotes".to_owned()),
        };
        Problem::new(&UNKNOWN_NAME, span, format!("no key named `{}`", excerpt(name))).help(help)
    }

    pub(super) fn field(&mut self, owner: &ast::Expr, field: &ast::Name, span: Span) -> Option<Expr> {
        if matches!(&owner.kind, ast::ExprKind::Name(name) if name == "event") && !self.hides_event() {
            return self.payload(field, span);
        }
        let owner = self.infer(owner)?;
        let fields: Vec<(&str, Type)> = match owner.ty {
            Type::Vec3 => ["x", "y", "z"].map(|axis| (axis, Type::Float)).into(),
            Type::Record(index) => {
                self.behavior.records[index as usize].params.iter().map(|field| (&*field.name, field.ty)).collect()
            }
            _ => Vec::new(),
        };
        if let Some(position) = fields.iter().position(|(name, _)| *name == field.text) {
            let kind = match (&*owner.kind, owner.holders().get(position)) {
                (ExprKind::Record(_), Some(&key)) => ExprKind::Key(key),
                _ => ExprKind::Field(owner, position as u32),
            };
            return Some(Expr::new(kind, fields[position].1, span));
        }
        let names = || fields.iter().map(|(name, _)| *name);
        let help = match owner.ty {
            _ if !fields.is_empty() => format!("it has {}", listing(names(), "and")),
            Type::Entity => "an entity is only a handle; ask the game about it with a query".to_owned(),
            _ => "only vectors and records have fields".to_owned(),
        };
        let message = format!("{} has no field `{}`", self.describe(owner.ty), excerpt(&field.text));
        let near = did_you_mean(&field.text, names());
        self.fail(Problem::new(&UNKNOWN_MEMBER, self.at(field.span), message).help(near.unwrap_or(help)))
    }

    /// A name `event` of the file's own hides the payload only if it has fields.
    fn hides_event(&self) -> bool {
        let ty = match self.bound("event") {
            Some(Meaning::Argument(value, _)) => Some(value.ty),
            Some(Meaning::Element(_, ty)) => Some(ty),
            Some(Meaning::Broken) => return true,
            None if find(&self.behavior.record_keys, "event").is_some() => return true,
            None => find(&self.behavior.keys, "event").map(|(_, key)| key.ty),
        };
        matches!(ty, Some(Type::Vec3 | Type::Record(_)))
    }

    fn payload(&mut self, field: &ast::Name, span: Span) -> Option<Expr> {
        let Some(events) = self.position.events.clone() else {
            if self.is_in_unused_def() {
                return None;
            }
            let message = "`event` has a meaning only in the `when` and `do` of a transition with `on`";
            return self.fail(Problem::new(&MISPLACED, span, message).help("copy the field to a var in that `do`"));
        };
        self.spend(events.len() as u64, span)?;
        let (name, at) = (excerpt(&field.text), self.at(field.span));
        let (mut positions, mut first) = (Vec::new(), None);
        for index in events {
            let event = &self.behavior.events[index as usize];
            let Some(position) = event.params.iter().position(|param| param.name == field.text) else {
                let near = did_you_mean(&field.text, event.params.iter().map(|param| &*param.name));
                let help = near.unwrap_or("every event that the transition matches needs this field".to_owned());
                let message = format!("the event `{}` has no field `{name}`", excerpt(&event.name));
                return self
                    .fail(Problem::new(&UNKNOWN_MEMBER, at, message).related(event.span, "declared here").help(help));
            };
            let ty = event.params[position].ty;
            let (first_ty, first_span) = *first.get_or_insert((ty, event.span));
            if [ty, first_ty] == [Type::Float, Type::Int] {
                first = Some((ty, event.span));
            } else if ty != first_ty && [ty, first_ty] != [Type::Int, Type::Float] {
                let problem =
                    Problem::new(&TYPE_MISMATCH, at, format!("`{name}` has two types in the matching events"))
                        .related(first_span, format!("{} here", self.describe(first_ty)))
                        .related(event.span, format!("{} here", self.describe(ty)));
                return self.fail(problem.help("give it one type, or write a transition for each event"));
            }
            positions.push((index, position as u32));
        }
        match first {
            Some((ty, _)) => Some(Expr::new(ExprKind::Payload(positions), ty, span)),
            // An `on` that is misspelt or names a broken event has its own error.
            None if !self.problems.is_empty() || !self.broken.is_empty() => None,
            None => self.fail(Problem::new(&UNKNOWN_MEMBER, at, format!("no matching event has a field `{name}`"))),
        }
    }

    pub fn event(&mut self, name: &str, span: Span) -> Option<(u32, &'a Signature)> {
        let event = find(&self.behavior.events, name).inspect(|(_, event)| _ = self.used.insert(event.span));
        event.or_else(|| self.unknown_event(name, span))
    }

    pub fn unknown_event<T>(&mut self, name: &str, span: Span) -> Option<T> {
        if self.broken.contains(name) || self.given_up() {
            return None;
        }
        let help = did_you_mean(name, self.behavior.events.iter().map(Named::name));
        let problem = Problem::new(&UNKNOWN_EVENT, span, format!("no event named `{}`", excerpt(name)));
        self.fail(problem.help(help.unwrap_or("declare it in `events`".to_owned())))
    }

    /// A state of the nearest enclosing machine.
    pub fn state(&mut self, name: &str, span: Span) -> Option<u32> {
        let states = &self.machine.as_ref()?.states;
        if states.contains_key(name) || self.given_up() {
            return states.get(name).copied();
        }
        let names = || states.keys().map(String::as_str);
        let help = did_you_mean(name, names()).unwrap_or(format!("its states are {}", listing(names(), "and")));
        let message = format!("no state named `{}` in this machine", excerpt(name));
        self.fail(Problem::new(&UNKNOWN_STATE, span, message).help(help))
    }
}
