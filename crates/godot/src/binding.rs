//! One version of a behavior, fitted to one script. All agents with the two share it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use etho_runtime::{AnyKey, BehaviorId, Call, Crowd, Type};
use godot::prelude::*;

use crate::declarations::{Declarations, DeclaredKey, Shape};
use crate::log::{self, Error};
use crate::members;
use crate::values::ScriptEnum;

pub struct Binding {
    pub declarations: Rc<Declarations>,
    pub behavior: BehaviorId,
    /// For each of the declared keys.
    pub handles: Vec<AnyKey>,
    pub inputs: Vec<Input>,
    pub enums: Vec<ScriptEnum>,
    /// The script, as errors name it.
    pub owner: String,
    /// By the numbers of the calls.
    methods: RefCell<Vec<Option<Rc<Methods>>>>,
    reported: RefCell<HashSet<String>>,
}

pub struct Input {
    pub property: StringName,
    pub position: usize,
    pub handle: AnyKey,
    /// Its type, if it is neither a list nor a record's field.
    pub plain: Option<Type>,
}

/// Those that carry out an action, a command or a query.
pub struct Methods {
    pub main: StringName,
    pub update: Option<StringName>,
    pub abort: Option<StringName>,
}

impl Binding {
    pub fn new(crowd: &mut Crowd, declarations: Rc<Declarations>, parent: &Gd<Node>) -> Result<Self, Error> {
        let behavior = crowd.behavior(declarations.name())?;
        let handles: Vec<_> = declarations.keys.iter().map(|key| key.bind(crowd)).collect::<Result<_, _>>()?;
        let input = |(position, key): (usize, &DeclaredKey)| Input {
            property: key.property.clone(),
            position,
            handle: handles[position],
            plain: (key.shape == Shape::Plain && key.record_field.is_none()).then(|| key.fields[0].ty),
        };
        let inputs = declarations.keys.iter().enumerate().filter(|(_, key)| key.is_sensed).map(input).collect();
        let (enums, owner) = (members::enums(parent), members::describe(parent));
        let (methods, reported) = Default::default();
        Ok(Self { declarations, behavior, handles, inputs, enums, owner, methods, reported })
    }

    /// The name comes with the call, since a reload aborts actions that the new version does not have.
    #[inline]
    pub fn methods(&self, call: Call, name: impl FnOnce() -> (String, Option<Gd<Node>>)) -> Rc<Methods> {
        let index = call.to_bits() as usize;
        if let Some(Some(methods)) = self.methods.borrow().get(index) {
            return methods.clone();
        }
        let (name, parent) = name();
        let optional = |prefix: &str| {
            Some(StringName::from(&format!("{prefix}_{name}")))
                .filter(|name| parent.as_ref().is_some_and(|it| it.has_method(name)))
        };
        let (update, abort) = (optional("update"), optional("abort"));
        let found = Rc::new(Methods { main: (&name).into(), update, abort });
        if parent.is_some() {
            *grown(&mut self.methods.borrow_mut(), index) = Some(found.clone());
        }
        found
    }

    /// Has the methods looked up again, as the editor may have changed the running script.
    pub fn forget_methods(&self) {
        self.methods.borrow_mut().clear();
    }

    /// Prints an error about a member, unless there has been one: it would come for each agent in each frame.
    #[cold]
    pub fn report(&self, member: &StringName, problem: impl std::fmt::Display) {
        if self.reported.borrow_mut().insert(member.to_string()) {
            log::error(format_args!("{}, for `{}`: {problem}", self.owner, self.declarations.name()));
        }
    }
}

/// The element at `index` of a table that grows as needed.
pub fn grown<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    items.resize_with(items.len().max(index + 1), T::default);
    &mut items[index]
}
