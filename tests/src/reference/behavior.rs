//! A behavior as the reference interpreter sees it: its sources merged, and its declarations parsed.
//!
//! Nothing is checked here. The compiler has accepted the sources first.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::hash::BuildHasherDefault;
use std::rc::Rc;

use etho_compiler::ast::{self, Expr, ExprKind, KeyDeclaration, Name, Param, Signature, Statement, Type, TypeKind};
use etho_compiler::ir;
use etho_compiler::model::{self, Node, Source};

use super::arithmetic::{clamp, constant, microseconds, widen};
use crate::Value;
use crate::generate::Rng;
use crate::record::SearchResult;

pub(crate) type Map<K, V> = HashMap<K, V, BuildHasherDefault<Rng>>;

/// Who writes a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Param,
    Input,
    Var,
    Shared,
}

pub(crate) struct Key {
    pub name: String,
    pub section: Section,
    pub declaration: KeyDeclaration,
}

/// What a name that can be called stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    Action,
    Command,
    Query,
    Tree,
    Def,
    Record,
}

/// One source, with all that it uses and extends.
pub struct Behavior {
    /// Its name in the pack.
    pub name: String,
    pub(crate) source: Source,
    pub(crate) keys: Vec<Key>,
    key_numbers: Map<String, usize>,
    pub(crate) signatures: Map<String, (Callee, Signature)>,
    pub(crate) events: Map<String, Signature>,
    pub(super) trees: Map<String, Node>,
    /// By agent: how the runtime's searches have ended in the step that is being played, if that has been traced.
    pub(crate) search_results: RefCell<Map<usize, VecDeque<SearchResult>>>,
    pub(super) defs: Map<String, Rc<Expr>>,
    /// The condition of each `held`.
    pub(super) held: Vec<Expr>,
    /// Strings of the source that have been parsed, by their address.
    expressions: RefCell<Map<*const u8, Rc<Expr>>>,
    statements: RefCell<Map<*const u8, Rc<Statement>>>,
}

impl Behavior {
    /// Reads `NAME.ron` from `files`, which are paths and texts in one folder.
    pub fn load(name: &str, files: &[(String, String)]) -> Behavior {
        let mut source = Source::default();
        let mut keys = Vec::new();
        gather(&format!("{name}.ron"), files, &mut source, &mut keys);
        super::disabled::remove_from(&mut source);

        let tree_texts: Vec<String> = source.trees.keys().cloned().collect();
        let def_texts: Vec<String> = source.defs.keys().cloned().collect();
        let callees = [Callee::Action, Callee::Command, Callee::Query, Callee::Tree, Callee::Def, Callee::Record];
        let texts = [&source.actions, &source.commands, &source.queries, &tree_texts, &def_texts, &source.records];
        let spell_out = |ty: &mut Type| {
            if let TypeKind::Named(name) = &ty.kind
                && let Some(variants) = source.enums.get(name)
            {
                ty.kind =
                    TypeKind::Enum(variants.iter().map(|text| Name { text: text.clone(), span: ty.span }).collect());
            }
        };
        keys.iter_mut().for_each(|key| spell_out(&mut key.declaration.ty));
        let mut signatures = Map::default();
        for (callee, texts) in callees.into_iter().zip(texts) {
            for mut signature in texts.iter().map(|text| ast::signature(text).unwrap()) {
                signature.params.iter_mut().map(|param| &mut param.ty).chain(&mut signature.result).for_each(spell_out);
                signatures.insert(signature.name.text.clone(), (callee, signature));
            }
        }
        let def = |(head, body): (&String, &String)| {
            (ast::signature(head).unwrap().name.text, Rc::new(ast::expression(body).unwrap()))
        };
        let defs = source.defs.iter().map(def).collect();
        let events = source.events.iter().map(|text| ast::event_signature(text).unwrap());
        let trees = std::mem::take(&mut source.trees).into_iter();
        Behavior {
            name: name.to_owned(),
            key_numbers: keys.iter().enumerate().map(|(number, key)| (key.name.clone(), number)).collect(),
            keys,
            signatures,
            defs,
            held: super::held::conditions(files),
            events: events.map(|event| (event.name.text.clone(), event)).collect(),
            trees: trees.map(|(text, tree)| (ast::signature(&text).unwrap().name.text, tree)).collect(),
            source,
            search_results: RefCell::default(),
            expressions: RefCell::default(),
            statements: RefCell::default(),
        }
    }

    /// The names of the keys that the behavior can write: its vars and shared keys.
    pub fn written(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().filter(|key| matches!(key.section, Section::Var | Section::Shared)).map(|key| &*key.name)
    }

    pub(crate) fn key(&self, name: &str) -> Option<usize> {
        self.key_numbers.get(name).copied()
    }

    /// In microseconds.
    pub(super) fn think_every(&self) -> u64 {
        microseconds(self.source.think_every.unwrap_or(0.0) as f32)
    }

    pub(super) fn max_events(&self) -> usize {
        self.source.max_events.map_or(8, |most| most.0 as usize)
    }

    /// `text` must be a string of this behavior's source.
    pub(super) fn expression(&self, text: &str) -> Rc<Expr> {
        let parse = || Rc::new(ast::expression(text).unwrap());
        self.expressions.borrow_mut().entry(text.as_ptr()).or_insert_with(parse).clone()
    }

    /// `text` must be a string of this behavior's source.
    pub(super) fn statement(&self, text: &str) -> Rc<Statement> {
        let parse = || Rc::new(ast::statement_among(text, &|name| self.events.contains_key(name)).unwrap());
        self.statements.borrow_mut().entry(text.as_ptr()).or_insert_with(parse).clone()
    }

    pub(crate) fn fields(&self, record: &str) -> &[Param] {
        &self.signatures[record].1.params
    }

    /// The value that a key starts with.
    pub(super) fn initial(&self, key: &Key) -> Value {
        let KeyDeclaration { ty, capacity, default } = &key.declaration;
        match (capacity, default) {
            (Some(_), None) => Value::Many(Rc::new([])),
            (_, Some(default)) => self.default(default, ty),
            (None, None) => self.fitted(self.zero(ty), ty),
        }
    }

    /// The value of a default that is a `ty`, or a list of them.
    fn default(&self, written: &Expr, ty: &Type) -> Value {
        match (&written.kind, &ty.kind) {
            (ExprKind::List(elements), _) => Value::Many(elements.iter().map(|it| self.default(it, ty)).collect()),
            (ExprKind::Call(_, values), TypeKind::Named(record)) => Value::Many(
                values.iter().zip(self.fields(record)).map(|(it, field)| self.default(it, &field.ty)).collect(),
            ),
            (_, TypeKind::Plain(ir::Type::Moment)) => Value::Moment(None),
            _ => widen(constant(written), ty),
        }
    }

    /// A value as a key or an element of type `ty` stores it: within its range, or those of a record's fields.
    pub(super) fn fitted(&self, value: Value, ty: &Type) -> Value {
        let TypeKind::Named(record) = &ty.kind else { return clamp(widen(value, ty), ty) };
        Value::Many(
            value
                .parts()
                .iter()
                .zip(self.fields(record))
                .map(|(it, field)| self.fitted(it.clone(), &field.ty))
                .collect(),
        )
    }

    pub(super) fn zero(&self, ty: &Type) -> Value {
        match &ty.kind {
            TypeKind::Plain(ir::Type::Bool) => Value::Bool(false),
            TypeKind::Plain(ir::Type::Int) => Value::Int(0),
            TypeKind::Plain(ir::Type::Float) => Value::Float(0.0),
            TypeKind::Plain(ir::Type::Vec3) => Value::Vec3([0.0; 3]),
            TypeKind::Plain(ir::Type::Entity) => Value::Entity(None),
            TypeKind::Plain(ir::Type::Text) => Value::Text("".into()),
            TypeKind::Plain(_) => Value::Moment(None),
            TypeKind::Enum(variants) => Value::Text(variants[0].text.as_str().into()),
            TypeKind::Named(name) => Value::Many(self.fields(name).iter().map(|field| self.zero(&field.ty)).collect()),
        }
    }
}

/// Adds the file at `path` to `all`, after what it extends and uses, so that it replaces what it declares again.
fn gather(path: &str, files: &[(String, String)], all: &mut Source, keys: &mut Vec<Key>) {
    let (_, text) = files.iter().find(|(name, _)| name == path).expect("the file is in the project");
    let own: Source = model::ron_options().from_str(text).unwrap();
    for used in &own.uses {
        if !all.uses.contains(used) {
            all.uses.push(used.clone());
            // A file that is only used lends its declarations, not its root or its pace.
            let kept = (all.root.take(), all.think_every, all.max_events);
            gather(used, files, all, keys);
            (all.root, all.think_every, all.max_events) = kept;
        }
    }
    if let Some(base) = &own.extends {
        gather(base, files, all, keys);
    }
    all.root = own.root.or(all.root.take());
    all.think_every = own.think_every.or(all.think_every);
    all.max_events = own.max_events.or(all.max_events);
    all.enums.extend(own.enums);
    all.defs.extend(own.defs);
    all.records.extend(own.records);
    let sections = [Section::Param, Section::Input, Section::Var, Section::Shared];
    for (section, declared) in sections.into_iter().zip([own.params, own.inputs, own.vars, own.shared]) {
        for (name, text) in declared {
            let declaration = ast::key_declaration(&text).unwrap();
            match keys.iter_mut().find(|key| key.name == name) {
                Some(key) => key.declaration = amended(&key.declaration, declaration),
                None => keys.push(Key { name, section, declaration }),
            }
        }
    }
    all.tokens.extend(own.tokens);
    all.actions.extend(own.actions);
    all.commands.extend(own.commands);
    all.queries.extend(own.queries);
    all.events.extend(own.events);
    all.curves.extend(own.curves);
    all.action_sets.extend(own.action_sets);
    all.trees.extend(own.trees);
}

/// A key that is declared again keeps the range or default that is left out, if that fits with what is given.
fn amended(base: &KeyDeclaration, mut own: KeyDeclaration) -> KeyDeclaration {
    assert!(own.capacity.is_none(), "no test declares a list again");
    let fits = |default: &Option<Expr>, range: Option<(f64, f64)>| {
        default
            .as_ref()
            .zip(range)
            .is_none_or(|(default, (low, high))| (low..=high).contains(&constant(default).number().into()))
    };
    if own.ty.range.is_none() && fits(&own.default, base.ty.range) {
        own.ty.range = base.ty.range;
    }
    if own.default.is_none() && fits(&base.default, own.ty.range) {
        own.default = base.default.clone();
    }
    own
}
