//! A loaded pack, and what its behaviors declare.

use alloc::{string::String, sync::Arc, vec::Vec};

use etho_format::{self as format, CallKind, Schema};

#[cfg(not(etho_small))]
use crate::exec::Derived;
use crate::store::{Linked, Names};
use crate::{BehaviorId, Error, Type};

/// Compiled behaviors, verified and ready to run. Clones share their memory.
#[derive(Clone, Debug)]
pub struct Pack {
    /// Sorted by name.
    pub(crate) behaviors: Arc<[Arc<format::Behavior>]>,
    /// The names that its behaviors use. A crowd that is made for this pack begins with these numbers.
    #[cfg(not(etho_small))]
    names: Arc<Names>,
    /// Each behavior under those numbers, for all such crowds to share.
    #[cfg(not(etho_small))]
    templates: Arc<[Arc<Template>]>,
}

/// What the crowds that run a behavior have in common.
#[cfg(not(etho_small))]
#[derive(Debug)]
struct Template {
    linked: Linked,
    /// With the branching program, which takes longer to derive than the pack does to load.
    derived: once_cell::race::OnceBox<Arc<Derived>>,
}

impl Pack {
    /// Reads and verifies what `etho build` wrote.
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        let pack = format::Pack::read(bytes).map_err(Error::stored)?;
        Ok(Self::of(pack.behaviors.into_iter().map(Arc::new).collect()))
    }

    /// Its behaviors, by name.
    pub fn behaviors(&self) -> impl ExactSizeIterator<Item = BehaviorInfo<'_>> {
        self.behaviors.iter().map(|behavior| BehaviorInfo(&behavior.schema))
    }

    /// The behavior of this name.
    pub fn behavior(&self, name: &str) -> Option<BehaviorInfo<'_>> {
        self.find(name).map(|behavior| BehaviorInfo(&behavior.schema))
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Arc<format::Behavior>> {
        Some(&self.behaviors[self.position(name)?])
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.behaviors.binary_search_by(|behavior| behavior.schema.name.as_str().cmp(name)).ok()
    }
}

#[cfg(not(etho_small))]
impl Pack {
    pub(crate) fn of(behaviors: Arc<[Arc<format::Behavior>]>) -> Self {
        let mut names = Names::new();
        let template = |behavior: &Arc<format::Behavior>| {
            let linked = Linked::new(BehaviorId(0), behavior.clone(), &mut names);
            Arc::new(Template { linked, derived: Default::default() })
        };
        let templates = behaviors.iter().map(template).collect();
        names.share();
        Self { behaviors, names: Arc::new(names), templates }
    }

    /// Those of its behaviors that pass `keep`, and the one of this name from another pack in place of its own. Nothing
    /// is verified or derived again. It serves hosts that compile behaviors apart, and is not a stable call.
    #[doc(hidden)]
    pub fn joined(&self, other: &Self, name: &str, keep: impl Fn(&str) -> bool) -> Self {
        fn name_of(template: &Template) -> &str {
            &template.linked.schema().name
        }
        let kept = self.templates.iter().filter(|it| name_of(it) != name && keep(name_of(it)));
        let mut templates: Vec<_> = kept.cloned().collect();
        if let Some(position) = other.position(name) {
            templates.insert(templates.partition_point(|it| name_of(it) < name), other.templates[position].clone());
        }
        let behaviors = templates.iter().map(|it| it.linked.behavior.clone()).collect();
        // These names are not shared, so each crowd renumbers the behaviors that it uses.
        Self { behaviors, names: Arc::new(Names::new()), templates: templates.into() }
    }

    /// The names that a new crowd has.
    pub(crate) fn names(&self) -> Names {
        (*self.names).clone()
    }

    /// The behavior of this name, for a crowd that has these names and gives it this id.
    pub(crate) fn link(&self, name: &str, id: BehaviorId, names: &mut Names) -> Option<Arc<Linked>> {
        let Template { linked, derived } = &*self.templates[self.position(name)?];
        let derived = derived.get_or_init(|| Arc::new(Derived::with_branching(&linked.behavior)).into()).clone();
        Some(Arc::new(if names.extends(&self.names) {
            linked.with_id(id, derived)
        } else {
            linked.renumbered(id, derived, names)
        }))
    }
}

/// In a build for size, each crowd links for itself.
#[cfg(etho_small)]
impl Pack {
    pub(crate) fn of(behaviors: Arc<[Arc<format::Behavior>]>) -> Self {
        Self { behaviors }
    }

    pub(crate) fn names(&self) -> Names {
        Names::new()
    }

    pub(crate) fn link(&self, name: &str, id: BehaviorId, names: &mut Names) -> Option<Arc<Linked>> {
        Some(Arc::new(Linked::new(id, self.find(name)?.clone(), names)))
    }
}

/// What one behavior declares. Each list is sorted by name.
#[derive(Clone, Copy, Debug)]
pub struct BehaviorInfo<'a>(pub(crate) &'a Schema);

impl<'a> BehaviorInfo<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// Its description.
    pub fn about(self) -> &'a str {
        &self.0.about
    }

    /// Microseconds between thinks; zero for every tick.
    pub fn think_every(self) -> u64 {
        self.0.think_every
    }

    /// Its blackboard keys.
    pub fn keys(self) -> impl Iterator<Item = KeyInfo<'a>> {
        self.0.keys.iter().map(move |key| KeyInfo(self.0, key))
    }

    /// Its actions.
    pub fn actions(self) -> impl Iterator<Item = CallInfo<'a>> {
        self.calls(CallKind::Action)
    }

    /// Its commands.
    pub fn commands(self) -> impl Iterator<Item = CallInfo<'a>> {
        self.calls(CallKind::Command)
    }

    /// Its queries.
    pub fn queries(self) -> impl Iterator<Item = CallInfo<'a>> {
        self.calls(CallKind::Query)
    }

    /// Its events.
    pub fn events(self) -> impl Iterator<Item = CallInfo<'a>> {
        self.0.events.iter().map(move |event| CallInfo(self.0, event))
    }

    fn calls(self, kind: CallKind) -> impl Iterator<Item = CallInfo<'a>> {
        self.0.calls.iter().filter(move |call| call.kind == kind).map(move |call| CallInfo(self.0, call))
    }
}

/// The list that a key is declared in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Role {
    Param,
    Input,
    Var,
    Shared,
}

/// A declared key.
#[derive(Clone, Copy, Debug)]
pub struct KeyInfo<'a>(&'a Schema, &'a format::Key);

impl<'a> KeyInfo<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.1.name
    }

    /// Who writes it.
    pub fn role(self) -> Role {
        match self.1.role {
            format::Role::Param => Role::Param,
            format::Role::Input => Role::Input,
            format::Role::Var => Role::Var,
            format::Role::Shared => Role::Shared,
        }
    }

    /// Whether the behavior reads or writes it anywhere. If not, the game need not write it, and it takes no memory
    /// until the game does.
    pub fn is_used(self) -> bool {
        self.1.is_used()
    }

    /// Its type, range and variants, unless it is a list.
    pub fn value(self) -> Option<FieldInfo<'a>> {
        let Self(schema, key) = self;
        key.list.is_none().then_some(FieldInfo { schema, name: &key.name, ty: key.ty, range: key.range, output: false })
    }

    /// For a list: how many elements it can hold.
    pub fn capacity(self) -> Option<usize> {
        self.1.list.as_ref().map(|list| list.capacity as usize)
    }

    /// For a list of records: the record's name.
    pub fn record(self) -> Option<&'a str> {
        self.1.list.as_ref()?.record.as_deref()
    }

    /// For a list: the fields of an element. A list of plain values has one, without a name.
    pub fn fields(self) -> impl ExactSizeIterator<Item = FieldInfo<'a>> {
        fields(self.0, self.1.list.as_ref().map_or(&[], |list| &list.fields))
    }
}

/// A declared action, command, query or event.
#[derive(Clone, Copy, Debug)]
pub struct CallInfo<'a>(pub(crate) &'a Schema, pub(crate) &'a format::Signature);

impl<'a> CallInfo<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.1.name
    }

    /// Its parameters, or an event's payload.
    pub fn params(self) -> impl ExactSizeIterator<Item = FieldInfo<'a>> {
        fields(self.0, &self.1.params)
    }

    /// The types of its parameters.
    pub fn types(self) -> Vec<Type> {
        self.params().map(FieldInfo::ty).collect()
    }

    /// What a query answers. It has no name.
    pub fn result(self) -> Option<FieldInfo<'a>> {
        self.1.result.map(|ty| FieldInfo { schema: self.0, name: "", ty, range: None, output: false })
    }
}

fn fields<'a>(schema: &'a Schema, params: &'a [format::Param]) -> impl ExactSizeIterator<Item = FieldInfo<'a>> {
    params.iter().map(move |p| FieldInfo { schema, name: &p.name, ty: p.ty, range: p.range, output: p.output })
}

/// A declared value: a key's, a parameter, a result or a record's field.
#[derive(Clone, Copy, Debug)]
pub struct FieldInfo<'a> {
    schema: &'a Schema,
    name: &'a str,
    ty: format::Type,
    range: Option<(f64, f64)>,
    output: bool,
}

impl<'a> FieldInfo<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// Its type.
    pub fn ty(self) -> Type {
        Type::of(self.ty)
    }

    /// Its range, both ends included.
    pub fn range(self) -> Option<(f64, f64)> {
        self.range
    }

    /// An enum's variants; none for another type.
    pub fn variants(self) -> &'a [String] {
        if let format::Type::Enum(index) = self.ty { &self.schema.enums[index as usize] } else { &[] }
    }

    /// Whether it is an `out` parameter.
    pub fn is_output(self) -> bool {
        self.output
    }
}
