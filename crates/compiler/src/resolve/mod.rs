//! Resolves linked files to one typed behavior, with its trees expanded in place.
//!
//! A node or expression with an error is replaced by a stand-in, so that the walk goes on and finds the other errors.

mod bind;
mod declare;
mod disabled;
mod gather;
mod key;
mod machine;
mod measure;
mod node;
mod planner;
mod states;
mod utility;

use std::collections::{HashMap, HashSet};

pub(crate) use gather::entries;
pub use machine::{DONE, pattern_stem};

use crate::diagnostic::codes::{BAD_TYPE, OVER_LIMIT, UNKNOWN_EVENT, UNKNOWN_NAME, UNKNOWN_VERSION, USELESS_ALLOW};
use crate::diagnostic::{Code, Problem, Severity};
use crate::ir::{Behavior, Curve, Declaration, DeclarationKind, Span};
use crate::link::Linked;
use crate::model::Source;
use crate::read::Document;
use crate::suggest::{did_you_mean, excerpt};
use crate::typing::{Typer, unknown};
use crate::{limits, stack};
use gather::{Gathered, Table};
use measure::Reused;

/// Behaviors nested deeper than this are resolved on a larger stack.
const SHALLOW: u32 = 16;

/// What resolving gives.
pub(crate) struct Resolution {
    /// The behavior, if it has no errors.
    pub behavior: Option<Behavior>,
    pub problems: Vec<Problem>,
    /// In a library: each name that is declared, with the position of its unit and its place.
    pub declared: Vec<(DeclarationKind, String, usize, Span)>,
    /// No limit ended it early.
    pub is_thorough: bool,
}

/// `stem` is the behavior's name unless it has one.
pub(crate) fn resolve(linked: &Linked, stem: &str) -> Resolution {
    let mut is_thorough = false;
    let mut problems = Vec::new();
    linked.units.iter().for_each(|unit| check_header(&unit.document, &mut problems));
    let mut gathered = gather::gather(linked, &mut problems);
    let (mut behavior, trees) = declare::declare(&mut gathered, &mut problems);
    settings(linked, stem, &mut behavior);
    let root = linked.lineage().find_map(|file| Some((file.model.root.as_ref()?, file.tree.root().field("root"))));
    if let Some(measured) = measure::measure(&gathered, root, &mut problems) {
        let mut typer = Typer::new(&behavior);
        (typer.trees, typer.broken, typer.problems) = (&trees, gathered.broken.clone(), problems);
        let (failed, expanded, curves) = (measured.recursive, HashSet::new(), HashMap::new());
        let mut resolver = Resolver {
            typer,
            gathered: &gathered,
            failed,
            expanded,
            curves,
            disabled_names: HashSet::new(),
            next_id: 0,
            ground_terms: 0,
        };
        let (root, locals) = stack::with_room(measured.depth > SHALLOW, || {
            let root = root.map(|(node, place)| resolver.node(node, place));
            let locals = std::mem::take(&mut resolver.typer.locals);
            resolver.check_unused();
            (root, locals)
        });
        is_thorough = !resolver.typer.given_up();
        let Typer { used, problems: found, def_uses, .. } = resolver.typer;
        problems = found;
        (behavior.disabled_names, behavior.files) = (resolver.disabled_names, linked.files());
        behavior =
            Behavior { root, locals, def_uses, declarations: declarations(linked, &gathered, &used), ..behavior };
    }
    if linked.incomplete {
        problems.retain(|problem| ![&UNKNOWN_NAME, &UNKNOWN_EVENT, &BAD_TYPE].contains(&problem.code));
    }
    let sound = !linked.damaged && problems.iter().all(|problem| problem.code.severity() != Severity::Error);
    let declared = if root.is_none() { gathered.names() } else { Vec::new() };
    Resolution { behavior: sound.then_some(behavior), problems, declared, is_thorough }
}

struct Resolver<'a> {
    typer: Typer<'a>,
    gathered: &'a Gathered<'a>,
    /// Trees and action sets that are recursive or have shown errors, and are not expanded again.
    failed: HashSet<Reused<'a>>,
    expanded: HashSet<Reused<'a>>,
    /// Named curves with the place of their numbers. `None` for one with an error.
    curves: HashMap<&'a str, Option<(Curve, Span)>>,
    /// See [`Behavior::disabled_names`].
    disabled_names: HashSet<String>,
    next_id: u32,
    /// The size of the copies that planner actions with `each` come to.
    ground_terms: u64,
}

impl<'a> Resolver<'a> {
    /// Checks the defs, trees and action sets that the root does not use. Each is checked alone, without expanding what it uses.
    fn check_unused(&mut self) {
        self.typer.detached = true;
        // What the root uses in a disabled part may read the names that are bound around that, so it is not checked alone.
        let is_off = self.disabled_names.clone();
        for tree in self.typer.trees {
            if !self.expanded.contains(&Reused::Tree(&tree.name)) && !is_off.contains(&tree.name) {
                self.tree_body(tree, tree.params.iter().map(|param| unknown(param.ty, tree.span)).collect());
            }
        }
        for (name, set) in &self.gathered.sets {
            if !self.expanded.contains(&Reused::Set(name)) && !is_off.contains(name) {
                let actions = self.enabled(set.content, set.body, |action| action.disabled);
                self.plan_actions(actions.into_iter().map(|(action, at)| (action, at, None)).collect());
            }
        }
        self.typer.check_unused_defs(|name| is_off.contains(name));
        self.gathered.curves.keys().for_each(|name| _ = self.named_curve(name));
    }

    /// Reports that `table` has no `name`. `what` is the kind of thing, and `field` where those are declared.
    fn not_declared<T>(&mut self, table: &Table<T>, name: &str, span: Span, what: &str, field: &str) {
        if !self.typer.given_up() {
            let help =
                did_you_mean(name, table.keys().map(String::as_str)).unwrap_or(format!("declare it in `{field}`"));
            self.typer
                .report(Problem::new(&UNKNOWN_NAME, span, format!("no {what} named `{}`", excerpt(name))).help(help));
        }
    }
}

fn check_header(document: &Document<Source>, problems: &mut Vec<Problem>) {
    let (source, root) = (&document.model, document.tree.root());
    if let Some(version) = source.version.filter(|version| version.0 != 1) {
        let message = format!("this file is for version {} of the language", version.0);
        let problem = Problem::new(&UNKNOWN_VERSION, root.field("version").span(), message);
        problems.push(problem.help("this compiler reads version 1"));
    }
    if source.max_events.is_some_and(|count| count.0 > limits::MAX_EVENTS) {
        let message = format!("`max_events` can be at most {}", limits::MAX_EVENTS);
        let problem = Problem::new(&OVER_LIMIT, root.field("max_events").span(), message);
        problems.push(problem.help("every agent has room for that many events"));
    }
    let warnings = || Code::all().filter(|code| code.severity() == Severity::Warning).map(Code::name);
    let useless =
        source.allow.iter().zip(root.field("allow").items()).filter(|(name, _)| warnings().all(|code| code != *name));
    for (name, at) in useless.take(limits::ERRORS / 10) {
        let message = match Code::find(name) {
            Some(_) => format!("`{name}` is an error, which cannot be allowed"),
            None => format!("no warning has the code `{}`", excerpt(name)),
        };
        let help = did_you_mean(name, warnings()).unwrap_or("remove it".to_owned());
        problems.push(Problem::new(&USELESS_ALLOW, at.inner_span(), message).help(help));
    }
}

fn settings(linked: &Linked, stem: &str, behavior: &mut Behavior) {
    let sources = || linked.lineage().map(|document| &document.model);
    if let Some(own) = linked.lineage().next() {
        let root = own.tree.root();
        behavior.name = own.model.name.clone().unwrap_or(stem.to_owned());
        behavior.span = root.written("name").map_or(root.head(), |name| name.inner_span());
    }
    behavior.about = sources().find_map(|source| source.about.clone()).unwrap_or_default();
    behavior.think_every =
        sources().find_map(|source| source.think_every).filter(|&seconds| seconds > 0.0).unwrap_or(0.0) as f32;
    behavior.max_events = sources().find_map(|source| source.max_events).map_or(8, |count| count.0);
    behavior.allow = sources().flat_map(|source| source.allow.iter().cloned()).collect();
}

fn declarations(linked: &Linked, gathered: &Gathered, used: &HashSet<Span>) -> Vec<Declaration> {
    let is_library = linked.is_library();
    let names =
        gathered.names().into_iter().filter(|it| !matches!(it.0, DeclarationKind::Enum | DeclarationKind::Record));
    let declaration = |(kind, name, unit, span): (_, _, usize, _)| Declaration {
        kind,
        name,
        span,
        in_library: is_library[unit],
        used: used.contains(&span),
    };
    names.map(declaration).collect()
}
