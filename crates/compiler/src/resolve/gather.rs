//! Collects the declarations of linked files by name, with those of an archetype replaced.

use std::collections::HashSet;
use std::collections::btree_map::{BTreeMap, Entry};

use super::declare::twice;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::BAD_NAME;
use crate::ir::{DeclarationKind as Kind, Role, Span};
use crate::link::Linked;
use crate::model::{Curve, Node, PlanAction};
use crate::read::{StringSpans, SyntaxNode, called_name};
use crate::suggest::excerpt;
use crate::{ast, limits};

pub(super) type Table<'a, T> = BTreeMap<String, Declared<'a, T>>;

#[derive(Default)]
pub(super) struct Gathered<'a> {
    pub enums: Table<'a, &'a [String]>,
    pub records: Table<'a, ast::Signature>,
    pub keys: Table<'a, (Role, ast::KeyDeclaration)>,
    /// Actions, commands, queries, defs and trees, which share one set of names. A tree has its body.
    pub calls: Table<'a, (ast::Signature, Option<&'a Node>)>,
    pub events: Table<'a, ast::Signature>,
    pub tokens: Table<'a, u32>,
    pub curves: Table<'a, &'a Curve>,
    pub sets: Table<'a, &'a [PlanAction]>,
    /// Names whose declarations could not be parsed.
    pub broken: HashSet<String>,
}

pub(super) struct Declared<'a, T> {
    pub kind: Kind,
    pub content: T,
    pub unit: usize,
    /// Its name, or its signature.
    pub head: SyntaxNode<'a>,
    /// Its value in a map; otherwise the same as `head`.
    pub body: SyntaxNode<'a>,
    /// The declarations in archetypes that it replaces, oldest first.
    pub replaces: Vec<Declared<'a, T>>,
}

impl Gathered<'_> {
    /// Each name, with its kind, the unit that declares it and its place.
    pub fn names(&self) -> Vec<(Kind, String, usize, Span)> {
        fn of<T>(table: &Table<T>) -> Vec<(Kind, String, usize, Span)> {
            table.iter().map(|(name, declared)| (declared.kind, name.clone(), declared.unit, declared.span())).collect()
        }
        let Self { enums, records, keys, calls, events, tokens, curves, sets, broken: _ } = self;
        [of(enums), of(records), of(keys), of(calls), of(events), of(tokens), of(curves), of(sets)].concat()
    }
}

impl<T> Declared<'_, T> {
    pub fn span(&self) -> Span {
        self.head.inner_span()
    }
}

struct Gatherer<'a, 'b> {
    linked: &'a Linked,
    unit: usize,
    inherited: Option<Vec<bool>>,
    broken: HashSet<String>,
    problems: &'b mut Vec<Problem>,
}

pub(super) fn gather<'a>(linked: &'a Linked, problems: &mut Vec<Problem>) -> Gathered<'a> {
    let mut all = Gathered::default();
    let mut gatherer = Gatherer { linked, unit: 0, inherited: None, broken: HashSet::new(), problems };
    for unit in 0..linked.units.len() {
        gatherer.unit = unit;
        gatherer.inherited = None;
        gatherer.file(&mut all);
    }
    Gathered { broken: gatherer.broken, ..all }
}

/// The entries of a map in the model, in the order of the file, each with the places of its key and value.
pub(crate) fn entries<'a, T>(
    map: &'a BTreeMap<String, T>,
    place: SyntaxNode<'a>,
) -> impl Iterator<Item = (&'a str, &'a T, SyntaxNode<'a>, SyntaxNode<'a>)> {
    place.entries().take(map.len()).filter_map(|(key, value)| {
        map.get_key_value(&*key.content()).map(|(name, content)| (name.as_str(), content, key, value))
    })
}

impl<'a> Gatherer<'a, '_> {
    fn file(&mut self, all: &mut Gathered<'a>) {
        let document = &self.linked.units[self.unit].document;
        let (source, root) = (&document.model, document.tree.root());
        let keys = [
            (Role::Param, "params", &source.params),
            (Role::Input, "inputs", &source.inputs),
            (Role::Var, "vars", &source.vars),
            (Role::Shared, "shared", &source.shared),
        ];
        for (role, field, map) in keys {
            for (name, text, head, body) in entries(map, root.field(field)) {
                if !ast::is_name(name) {
                    self.report(bad_name(name, head.inner_span()));
                }
                if let Some(key) = self.parse(name, text, body, ast::key_declaration) {
                    self.add(&mut all.keys, Kind::Key, name, (role, key), head, body);
                }
            }
        }
        let lists = [
            (Kind::Record, "records", &source.records),
            (Kind::Action, "actions", &source.actions),
            (Kind::Command, "commands", &source.commands),
            (Kind::Query, "queries", &source.queries),
            (Kind::Event, "events", &source.events),
        ];
        for (kind, field, list) in lists {
            for (text, at) in list.iter().zip(root.field(field).items()) {
                let Some((name, signature)) = self.signature(kind, text, at) else { continue };
                match kind {
                    Kind::Record => self.add(&mut all.records, kind, &name, signature, at, at),
                    Kind::Event => self.add(&mut all.events, kind, &name, signature, at, at),
                    _ => self.add(&mut all.calls, kind, &name, (signature, None), at, at),
                }
            }
        }
        for (text, node, head, body) in entries(&source.trees, root.field("trees")) {
            if let Some((name, signature)) = self.signature(Kind::Tree, text, head) {
                self.add(&mut all.calls, Kind::Tree, &name, (signature, Some(node)), head, body);
            }
        }
        for (text, _, head, body) in entries(&source.defs, root.field("defs")) {
            if let Some((name, signature)) = self.signature(Kind::Def, text, head) {
                self.add(&mut all.calls, Kind::Def, &name, (signature, None), head, body);
            }
        }
        for (name, variants, head, body) in entries(&source.enums, root.field("enums")) {
            self.add(&mut all.enums, Kind::Enum, name, variants, head, body);
        }
        for (name, count, head, body) in entries(&source.tokens, root.field("tokens")) {
            self.add(&mut all.tokens, Kind::Token, name, count.0, head, body);
        }
        for (name, curve, head, body) in entries(&source.curves, root.field("curves")) {
            self.add(&mut all.curves, Kind::Curve, name, curve, head, body);
        }
        for (name, actions, head, body) in entries(&source.action_sets, root.field("action_sets")) {
            self.add(&mut all.sets, Kind::ActionSet, name, actions, head, body);
        }
    }

    fn signature(&mut self, kind: Kind, text: &str, at: SyntaxNode) -> Option<(String, ast::Signature)> {
        let parse = if kind == Kind::Event { ast::event_signature } else { ast::signature };
        self.parse(called_name(text), text, at, parse).map(|signature| (signature.name.text.clone(), signature))
    }

    fn parse<T>(&mut self, name: &str, text: &str, at: SyntaxNode, parse: fn(&str) -> ast::Result<T>) -> Option<T> {
        if self.problems.len() > limits::ERRORS {
            return None;
        }
        let parsed = parse(text).map_err(|error| {
            self.broken.insert(name.to_owned());
            self.report(StringSpans::of(at).problem(*error));
        });
        parsed.ok()
    }

    fn add<T>(
        &mut self,
        table: &mut Table<'a, T>,
        kind: Kind,
        name: &str,
        content: T,
        head: SyntaxNode<'a>,
        body: SyntaxNode<'a>,
    ) {
        let new = Declared { kind, content, unit: self.unit, head, body, replaces: Vec::new() };
        let old = match table.entry(name.to_owned()) {
            Entry::Vacant(vacant) => {
                vacant.insert(new);
                return;
            }
            Entry::Occupied(occupied) => occupied.into_mut(),
        };
        let inherited = self.inherited.get_or_insert_with(|| self.linked.inherited_by(self.unit))[old.unit];
        if inherited
            && old.kind == kind
            && matches!(kind, Kind::Key | Kind::Def | Kind::Tree | Kind::Curve | Kind::ActionSet)
        {
            let mut replaced = std::mem::replace(old, new);
            old.replaces = std::mem::take(&mut replaced.replaces);
            old.replaces.push(replaced);
            return;
        }
        let help = if inherited { "it is inherited, so remove this one" } else { "remove or rename one of them" };
        let (first, second) = match (old.span(), new.span()) {
            (old, new) if old.file == new.file && new < old => (new, old),
            in_order => in_order,
        };
        self.report(twice(name, first, second).help(help));
    }

    fn report(&mut self, problem: Problem) {
        if self.problems.len() <= limits::ERRORS {
            self.problems.push(problem);
        }
    }
}

pub(super) fn bad_name(name: &str, span: Span) -> Problem {
    let fixed: String = name.trim().chars().map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
    let help = if ast::is_name(&fixed) {
        format!("write `{}`", excerpt(&fixed))
    } else {
        "a name starts with a letter or `_`, and is not `true`, `false` or `none`".to_owned()
    };
    Problem::new(&BAD_NAME, span, format!("`{}` cannot be a name", excerpt(name))).help(help)
}
