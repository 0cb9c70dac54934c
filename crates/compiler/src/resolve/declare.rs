//! Turns gathered declarations into a behavior's typed lists.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::gather::{Declared, Gathered, bad_name};
use crate::ast::{self, TypeKind};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_NAME, BAD_OVERRIDE, BAD_SIGNATURE, BAD_TYPE, DUPLICATE_NAME};
use crate::ir::{Behavior, DeclarationKind as Kind, Def, Param, Signature, Span, Token, Type};
use crate::limits;
use crate::read::{StringSpans, SyntaxNode};
use crate::suggest::{did_you_mean, excerpt};
use crate::typing::{Named, find};

/// Gives a behavior with only its declarations, and the signatures of the trees. A declaration with an error is left
/// out, and its name is added to `gathered.broken`.
pub(super) fn declare(gathered: &mut Gathered, problems: &mut Vec<Problem>) -> (Behavior, Vec<Signature>) {
    let broken = std::mem::take(&mut gathered.broken);
    let (behavior, enums, named_enums) = Default::default();
    let mut declarer = Declarer { behavior, enums, named_enums, broken, problems };
    let mut trees = Vec::new();
    for (name, declared) in &gathered.enums {
        let ty = declarer.named_enum(name, declared, gathered.records.get(name).map(Declared::span));
        let ty = declarer.keep(name, ty);
        declarer.named_enums.extend(ty.map(|ty| (name.clone(), ty)));
    }
    for (name, record) in &gathered.records {
        let signature = declarer.signature(&record.content, record);
        let signature = declarer.keep(name, signature);
        declarer.behavior.records.extend(signature);
    }
    for (name, key) in &gathered.keys {
        let added = declarer.add_key(name, key);
        declarer.keep(name, added);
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
            Kind::Def => {
                let def =
                    signature.and_then(|it| declarer.def(it, call.body, gathered.keys.get(name).map(Declared::span)));
                let def = declarer.keep(name, def);
                declarer.behavior.defs.extend(def);
            }
            _ => trees.extend(signature),
        }
    }
    let tokens = gathered.tokens.iter();
    let tokens = tokens.map(|(name, token)| Token { name: name.clone(), count: token.content, span: token.span() });
    declarer.behavior.tokens = tokens.collect();
    gathered.broken = declarer.broken;
    (declarer.behavior, trees)
}

pub(super) struct Declarer<'a> {
    pub behavior: Behavior,
    enums: HashMap<Vec<String>, u32>,
    named_enums: BTreeMap<String, Type>,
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

    pub fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        if self.problems.len() <= limits::ERRORS {
            self.problems.push(problem);
        }
        None
    }

    fn named_enum(&mut self, name: &str, declared: &Declared<&[String]>, record: Option<Span>) -> Option<Type> {
        let span = declared.span();
        if !ast::is_name(name) {
            return self.fail(bad_name(name, span));
        } else if Type::WORDS.contains(&name) || ["enum", "list"].contains(&name) {
            let problem = Problem::new(&BAD_NAME, span, format!("`{name}` is a type already"));
            return self.fail(problem.help("give this enum another name"));
        } else if let Some(record) = record {
            return self.fail(twice(name, record, span));
        } else if declared.content.is_empty() {
            let problem = Problem::new(&BAD_TYPE, declared.body.span(), "an enum needs at least one variant");
            return self.fail(problem.help(r#"list them, such as `["calm", "angry"]`"#));
        }
        let places = declared.body.items().map(|item| item.inner_span());
        Some(self.enum_of(declared.content.iter().zip(places).collect()))
    }

    /// Enums with the same variants are one type.
    fn enum_of(&mut self, variants: Vec<(&String, Span)>) -> Type {
        let names = variants.iter().map(|(name, _)| String::clone(name)).collect();
        self.distinct(variants.into_iter());
        Type::Enum(*self.enums.entry(names).or_insert_with_key(|names| {
            self.behavior.enums.push(names.clone());
            self.behavior.enums.len() as u32 - 1
        }))
    }

    /// `key` is where a key of the same name is declared.
    fn def(&mut self, signature: Signature, body: SyntaxNode, key: Option<Span>) -> Option<Def> {
        if let Some(key) = key.filter(|_| signature.params.is_empty()) {
            return self.fail(twice(&signature.name, key, signature.span));
        }
        let spans = StringSpans::of(body);
        match ast::expression(&body.content()) {
            Ok(body) => Some(Def { signature, body, spans }),
            Err(error) => self.fail(spans.problem(*error)),
        }
    }

    fn signature<T>(&mut self, written: &ast::Signature, declared: &Declared<T>) -> Option<Signature> {
        let (kind, inside, name) = (declared.kind, StringSpans::of(declared.head), &written.name.text);
        if kind != Kind::Event && !ast::is_name(name) {
            return self.fail(bad_name(name, inside.span(written.name.span)));
        }
        self.distinct(written.params.iter().map(|param| (&param.name.text, inside.span(param.name.span))));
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

    fn param(&mut self, written: &ast::Param, kind: Kind, inside: &StringSpans) -> Option<Param> {
        let (name, span) = (&written.name.text, inside.span(written.name.span));
        let is_expanded = matches!(kind, Kind::Tree | Kind::Def);
        if is_expanded && !ast::is_name(name) {
            return self.fail(bad_name(name, span));
        }
        if written.output && !matches!(kind, Kind::Action | Kind::Command) {
            let problem = Problem::new(&BAD_SIGNATURE, span, "only a parameter of an action or a command can be `out`");
            return self.fail(problem.help("remove `out`; a tree can assign any parameter whose argument is a var"));
        }
        let ty = self.ty(&written.ty, inside, is_expanded)?;
        Some(Param { name: name.clone(), ty, range: written.ty.range, output: written.output })
    }

    /// Parameters may be renamed, because calls go by position.
    fn same_signature<T>(&mut self, own: &Signature, declared: &Declared<(ast::Signature, T)>) {
        let Some(base) = declared.replaces.last() else { return };
        let Some(base) = self.signature(&base.content.0, base) else { return };
        if !own.params.iter().map(|param| param.ty).eq(base.params.iter().map(|param| param.ty)) {
            let what = if declared.kind == Kind::Def { "def" } else { "tree" };
            let message = format!("`{}` has other parameters than the {what} that it replaces", own.name);
            let problem =
                Problem::new(&BAD_OVERRIDE, own.span, message).related(base.span, format!("the {what} in the base"));
            self.fail::<()>(problem.help(format!("keep the signature, or give this {what} another name")));
            self.broken.insert(own.name.clone());
        }
    }

    fn distinct<'n>(&mut self, names: impl Iterator<Item = (&'n String, Span)>) {
        let mut seen = HashMap::new();
        for (name, span) in names {
            if let Some(first) = seen.insert(name, span) {
                self.fail::<()>(twice(name, first, span));
            }
        }
    }

    pub fn ty(&mut self, written: &ast::Type, inside: &StringSpans, may_be_record: bool) -> Option<Type> {
        Some(match &written.kind {
            TypeKind::Plain(ty) => *ty,
            TypeKind::Enum(variants) => {
                self.enum_of(variants.iter().map(|variant| (&variant.text, inside.span(variant.span))).collect())
            }
            TypeKind::Named(name) => return self.named_type(name, inside.span(written.span), may_be_record),
        })
    }

    fn named_type(&mut self, name: &str, span: Span, allowed: bool) -> Option<Type> {
        let (message, help) = match find(&self.behavior.records, name) {
            Some((index, _)) if allowed => return Some(Type::Record(index)),
            Some(_) => (
                format!("`{name}` is a record, which cannot stand here"),
                "only params, inputs, vars and parameters of trees and defs can be records; use its fields one by one"
                    .to_owned(),
            ),
            None if self.named_enums.contains_key(name) => return self.named_enums.get(name).copied(),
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
                let declared =
                    self.behavior.records.iter().map(Named::name).chain(self.named_enums.keys().map(|it| &**it));
                let near = || did_you_mean(name, Type::WORDS.into_iter().chain(declared));
                let all = "the types are `bool`, `int`, `float`, `vec3`, `entity`, `text`, `moment` and `enum(a, b)`";
                let help = alias.map(|meant| format!("did you mean `{meant}`?")).or_else(near);
                (format!("no type named `{}`", excerpt(name)), help.unwrap_or(all.to_owned()))
            }
        };
        self.fail(Problem::new(&BAD_TYPE, span, message).help(help))
    }
}

pub(super) fn twice(name: &str, first: Span, second: Span) -> Problem {
    let problem = Problem::new(&DUPLICATE_NAME, second, format!("`{}` is declared twice", excerpt(name)));
    problem.related(first, "first declared here").help("rename one of them")
}
