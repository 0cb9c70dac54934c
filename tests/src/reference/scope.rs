//! What the names in an expression mean at one place in a behavior.

use std::rc::Rc;

use etho_compiler::ast::{Call, Name, Param, Signature, Statement};

use super::agent::MemoryIndex;
use super::element::Element;
use crate::{Status, Value};

/// As much of a type as a value cannot tell for itself.
#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    Int,
    Float,
    Record(&'a [Param]),
    Enum(&'a [Name]),
    Other,
}

#[derive(Clone, Default)]
pub(super) struct Scope<'a> {
    /// The innermost name that hides keys. It leads on to the others.
    names: Option<Rc<Bound<'a>>>,
    /// The nearest enclosing machine.
    pub machine: Option<MemoryIndex>,
    /// In a transition, how the source state's `run` last answered.
    pub outcome: Option<Status>,
}

struct Bound<'a> {
    text: String,
    meaning: Meaning<'a>,
    /// It stands for an element that has twins.
    has_twins: bool,
    outer: Option<Rc<Bound<'a>>>,
}

pub(super) enum Meaning<'a> {
    /// An element of a list, or an event.
    Value(Value, Kind<'a>),
    /// A parameter of a tree or a def, which stands for the expression that the caller wrote.
    Argument { parameter: &'a Param, call: Rc<Statement>, position: usize, caller: Scope<'a> },
}

impl<'a> Scope<'a> {
    pub fn with(&self, name: &str, meaning: Meaning<'a>) -> Scope<'a> {
        self.with_twins(name, meaning, false)
    }

    pub fn with_twins(&self, name: &str, meaning: Meaning<'a>, has_twins: bool) -> Scope<'a> {
        Scope {
            names: Some(Rc::new(Bound { text: name.to_owned(), meaning, has_twins, outer: self.names.clone() })),
            ..*self
        }
    }

    /// The values of all names that are bound, hidden ones too.
    pub fn bound(&self) -> Vec<Element> {
        let element = |name: &Bound| match &name.meaning {
            Meaning::Value(value, _) => Some(Element { had_twins: name.has_twins, ..Element::alone(value.clone()) }),
            Meaning::Argument { .. } => None,
        };
        self.names().filter_map(element).collect()
    }

    /// The scope of the body of a tree or a def. It sees its own parameters and the elements of enclosing options, but not its
    /// caller's parameters.
    pub fn calling(&self, tree: &'a Signature, call: &Rc<Statement>) -> Scope<'a> {
        let mut body = Scope { names: None, ..*self };
        for name in self.names().collect::<Vec<_>>().into_iter().rev() {
            if let Meaning::Value(element, kind) = &name.meaning {
                body = body.with_twins(&name.text, Meaning::Value(element.clone(), *kind), name.has_twins);
            }
        }
        for (position, parameter) in tree.params.iter().enumerate() {
            let argument = Meaning::Argument { parameter, call: call.clone(), position, caller: self.clone() };
            body = body.with(&parameter.name.text, argument);
        }
        body
    }

    pub fn meaning(&self, text: &str) -> Option<&Meaning<'a>> {
        self.names().find(|name| name.text == text).map(|name| &name.meaning)
    }

    /// Innermost first.
    fn names(&self) -> impl Iterator<Item = &Bound<'a>> {
        std::iter::successors(self.names.as_deref(), |name| name.outer.as_deref())
    }
}

/// The call that `statement` is known to be.
pub(super) fn as_call(statement: &Statement) -> &Call {
    let Statement::Call(call) = statement else { panic!("{statement:?} is not a call") };
    call
}
