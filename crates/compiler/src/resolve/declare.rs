//! Turns gathered declarations into a behavior's typed lists.

use std::collections::{HashMap, HashSet};

use super::gather::{Declared, Gathered, bad_name};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_DEFAULT, BAD_OVERRIDE, BAD_SIGNATURE, BAD_TYPE, DUPLICATE_NAME, OVER_LIMIT};
use crate::ir::{Behavior, DeclarationKind as Kind, Key, Literal, Param, Role, Signature, Span, Token, Type};
use crate::limits;
use crate::read::StringSpans;
use crate::suggest::{did_you_mean, excerpt};
use crate::syntax::{self, TypeKind};
use crate::typing::{Named, Typer, find, role_name, spell, zero};

const TYPES: [&str; 7] = ["bool", "int", "float", "vec3", "entity", "text", "moment"];

/// Gives a behavior with only its declarations, and the signatures of the trees. A declaration with an error is left
/// out, and its name is added to `gathered.broken`.
pub(super) fn declare(gathered: &mut Gathered, problems: &mut Vec<Problem>) -> (Behavior, Vec<Signature>) {
    let broken = std::mem::take(&mut gathered.broken);
    let mut declarer = Declarer { behavior: Behavior::default(), enums: HashMap::new(), broken, problems };
    let mut trees = Vec::new();
    for (name, record) in &gathered.records {
        let signature = declarer.signature(&record.content, record);
        let signature = declarer.keep(name, signature);
        declarer.behavior.records.extend(signature);
    }
    for (name, key) in &gathered.keys {
        let key = declarer.key(name, key);
        let key = declarer.keep(name, key);
        declarer.behavior.keys.extend(key);
    }
    for (name, event) in &gathered.events {
        let signature = declarer.signature(&event.content, event);
        let signature = declarer.keep(name, signature);
        declarer.behavior.events.extend(signature);
    }
    for (name, call) in &gathered.calls {
        let signature = declarer.signature(&call.content.0, call).inspect(|own| declarer.same_signature(own, call));
        let signature = declarer.keep(name, signature);
        match call.kind {
            Kind::Action => declarer.behavior.actions.extend(signature),
            Kind::Command => declarer.behavior.commands.extend(signature),
            Kind::Query => declarer.behavior.queries.extend(signature),
            _ => trees.extend(signature),
        }
    }
    let tokens = gathered.tokens.iter();
    let tokens = tokens.map(|(name, token)| Token { name: name.clone(), count: token.content, span: token.span() });
    declarer.behavior.tokens = tokens.collect();
    gathered.broken = declarer.broken;
    (declarer.behavior, trees)
}

struct Declarer<'a> {
    behavior: Behavior,
    enums: HashMap<Vec<String>, u32>,
    broken: HashSet<String>,
    problems: &'a mut Vec<Problem>,
}

impl Declarer<'_> {
    fn keep<T>(&mut self, name: &str, declaration: Option<T>) -> Option<T> {
        if declaration.is_none() {
            self.broken.insert(name.to_owned());
        }
        declaration
    }

    fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        if self.problems.len() <= limits::ERRORS {
            self.problems.push(problem);
        }
        None
    }

    fn key(&mut self, name: &str, declared: &Declared<(Role, syntax::KeyDeclaration)>) -> Option<Key> {
        let mut base = None;
        for version in declared.replaces.iter().chain([declared]) {
            base = Some(self.key_version(name, version, base)?);
        }
        base.map(|(key, _)| key)
    }

    /// Gives the key and whether its default is written. A range or default that it leaves out is taken from `base`, if
    /// it still fits.
    fn key_version(
        &mut self,
        name: &str,
        declared: &Declared<(Role, syntax::KeyDeclaration)>,
        base: Option<(Key, bool)>,
    ) -> Option<(Key, bool)> {
        let ((role, written), inside) = (&declared.content, StringSpans::of(declared.body));
        let ty = self.ty(&written.ty, &inside, written.capacity.is_some())?;
        let capacity = written.capacity.map(|(capacity, _)| capacity);
        let mut key = Key {
            name: name.to_owned(),
            role: *role,
            ty,
            capacity,
            range: written.ty.range,
            default: None,
            span: declared.span(),
        };
        if let Some((base, _)) = &base
            && (base.role, base.ty, base.capacity.is_some()) != (key.role, ty, capacity.is_some())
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
            return self.list(key, capacity, inside.span(at), written, &inside).map(|key| (key, false));
        }
        if let Some(default) = &written.default {
            let mut typer = Typer::new(&self.behavior);
            typer.inside = inside.clone();
            key.default = typer.constant(default, ty);
            typer.problems.into_iter().for_each(|problem| _ = self.fail::<()>(problem));
            if let Some((low, high)) = key.range.filter(|range| !within(key.default.as_ref(), Some(*range))) {
                let message = format!("this default is outside the range {}..{}", low as f32, high as f32);
                let problem = Problem::new(&BAD_DEFAULT, inside.span(default.span), message);
                self.fail::<()>(problem.help("change the default, or widen the range"));
            }
        }
        if let Some((base, has_default)) = base {
            key.range = key.range.or(base.range.filter(|range| within(key.default.as_ref(), Some(*range))));
            let inherited = base.default.filter(|default| has_default && within(Some(default), key.range));
            key.default = key.default.or(inherited);
        }
        let has_default = key.default.is_some();
        key.default.get_or_insert(zero(ty, key.range));
        Some((key, has_default))
    }

    fn list(
        &mut self,
        key: Key,
        capacity: u32,
        at: Span,
        written: &syntax::KeyDeclaration,
        inside: &StringSpans,
    ) -> Option<Key> {
        if !matches!(key.role, Role::Param | Role::Input) {
            let message = format!("{} cannot be a list", role_name(key.role));
            let help = "only the game fills lists; move it to `inputs` or `params`";
            self.fail::<()>(Problem::new(&BAD_TYPE, inside.all(), message).help(help));
        }
        if !(1..=limits::LIST_CAPACITY).contains(&capacity) {
            let message = format!("a list holds from 1 to {} elements", limits::LIST_CAPACITY);
            self.fail::<()>(Problem::new(&OVER_LIMIT, at, message).help("every agent has room for the whole list"));
        }
        if let Some(default) = &written.default
            && default.kind != syntax::ExprKind::List(Vec::new())
        {
            let problem = Problem::new(&BAD_DEFAULT, inside.span(default.span), "a list always starts empty");
            self.fail::<()>(problem.help("remove the default"));
        }
        Some(key)
    }

    fn signature<T>(&mut self, written: &syntax::Signature, declared: &Declared<T>) -> Option<Signature> {
        let (kind, inside, name) = (declared.kind, StringSpans::of(declared.head), &written.name.text);
        if kind != Kind::Event && !syntax::is_name(name) {
            return self.fail(bad_name(name, inside.span(written.name.span)));
        }
        self.distinct(written.params.iter().map(|param| &param.name), &inside);
        let params: Vec<_> = written.params.iter().map(|param| self.param(param, kind, &inside)).collect();
        let bad = |span, message: &str| Problem::new(&BAD_SIGNATURE, span, message);
        let result = match (&written.result, kind) {
            (Some(result), Kind::Query) => Some(self.ty(result, &inside, false)?),
            (None, Kind::Query) => {
                let problem = bad(inside.all(), "a query needs the type of its answer");
                return self.fail(problem.help("end it with `-> bool`, or another type"));
            }
            (Some(result), _) => {
                let problem = bad(inside.span(result.span), "only a query has a result");
                return self.fail(problem.help("move it to `queries`, or remove the result"));
            }
            (None, Kind::Record) if params.is_empty() => {
                let problem = bad(inside.all(), "a record needs at least one field");
                return self.fail(problem.help("its first field tells its elements apart, such as `who: entity`"));
            }
            (None, _) => None,
        };
        Some(Signature {
            name: name.clone(),
            params: params.into_iter().collect::<Option<_>>()?,
            result,
            span: declared.span(),
        })
    }

    fn param(&mut self, written: &syntax::Param, kind: Kind, inside: &StringSpans) -> Option<Param> {
        let (name, span) = (&written.name.text, inside.span(written.name.span));
        if kind == Kind::Tree && !syntax::is_name(name) {
            return self.fail(bad_name(name, span));
        }
        if written.output && !matches!(kind, Kind::Action | Kind::Command) {
            let problem = Problem::new(&BAD_SIGNATURE, span, "only a parameter of an action or a command can be `out`");
            return self.fail(problem.help("remove `out`; a tree can assign any parameter whose argument is a var"));
        }
        let ty = self.ty(&written.ty, inside, kind == Kind::Tree)?;
        Some(Param { name: name.clone(), ty, range: written.ty.range, output: written.output })
    }

    /// Parameters may be renamed, because calls go by position.
    fn same_signature<T>(&mut self, own: &Signature, declared: &Declared<(syntax::Signature, T)>) {
        let Some(base) = declared.replaces.last() else { return };
        let Some(base) = self.signature(&base.content.0, base) else { return };
        if !own.params.iter().map(|param| param.ty).eq(base.params.iter().map(|param| param.ty)) {
            let message = format!("`{}` has other parameters than the tree that it replaces", own.name);
            let problem = Problem::new(&BAD_OVERRIDE, own.span, message).related(base.span, "the tree in the base");
            self.fail::<()>(problem.help("keep the signature, or give this tree another name"));
            self.broken.insert(own.name.clone());
        }
    }

    fn distinct<'n>(&mut self, names: impl Iterator<Item = &'n syntax::Name>, inside: &StringSpans) {
        let mut seen = HashMap::new();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let message = format!("`{}` is declared twice", excerpt(&name.text));
                let problem = Problem::new(&DUPLICATE_NAME, inside.span(name.span), message);
                self.fail::<()>(problem.related(inside.span(first), "first declared here").help("rename one of them"));
            }
        }
    }

    fn ty(&mut self, written: &syntax::Type, inside: &StringSpans, may_be_record: bool) -> Option<Type> {
        Some(match &written.kind {
            TypeKind::Bool => Type::Bool,
            TypeKind::Int => Type::Int,
            TypeKind::Float => Type::Float,
            TypeKind::Vec3 => Type::Vec3,
            TypeKind::Entity => Type::Entity,
            TypeKind::Text => Type::Text,
            TypeKind::Moment => Type::Moment,
            TypeKind::Enum(variants) => {
                self.distinct(variants.iter(), inside);
                let names = variants.iter().map(|variant| variant.text.clone()).collect();
                Type::Enum(*self.enums.entry(names).or_insert_with_key(|names| {
                    self.behavior.enums.push(names.clone());
                    self.behavior.enums.len() as u32 - 1
                }))
            }
            TypeKind::Record(name) => return self.record(name, inside.span(written.span), may_be_record),
        })
    }

    fn record(&mut self, name: &str, span: Span, allowed: bool) -> Option<Type> {
        let (message, help) = match find(&self.behavior.records, name) {
            Some((index, _)) if allowed => return Some(Type::Record(index)),
            Some(_) => (
                format!("`{name}` is a record, which only a list can hold"),
                format!("write `list({name}, 8)` in `inputs`, or use its fields one by one"),
            ),
            None if self.broken.contains(name) || self.problems.len() > limits::ERRORS => return None,
            None => {
                let alias = match &*name.to_lowercase() {
                    "string" | "str" => Some("text"),
                    "number" | "double" | "real" | "f32" | "f64" => Some("float"),
                    "integer" | "i32" | "u32" => Some("int"),
                    "boolean" => Some("bool"),
                    "vector" | "vector3" => Some("vec3"),
                    _ => None,
                };
                let near =
                    || did_you_mean(name, TYPES.into_iter().chain(self.behavior.records.iter().map(Named::name)));
                let all = "the types are `bool`, `int`, `float`, `vec3`, `entity`, `text`, `moment` and `enum(a, b)`";
                let help = alias.map(|meant| format!("did you mean `{meant}`?")).or_else(near);
                (format!("no type named `{}`", excerpt(name)), help.unwrap_or(all.to_owned()))
            }
        };
        self.fail(Problem::new(&BAD_TYPE, span, message).help(help))
    }
}

fn within(value: Option<&Literal>, range: Option<(f64, f64)>) -> bool {
    match (value, range) {
        (Some(Literal::Int(value)), Some((low, high))) => (low..=high).contains(&f64::from(*value)),
        (Some(Literal::Float(value)), Some((low, high))) => (low..=high).contains(&f64::from(*value)),
        _ => true,
    }
}
