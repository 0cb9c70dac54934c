//! Changes lists and records, and finds the elements that a `where` lets through.

use etho_compiler::ast::{Binding, Call, Expr, ExprKind, Type, TypeKind, Update};

use super::Fact;
use super::agent::Think;
use super::arithmetic::updated;
use super::expression::{name_of, position};
use super::scope::{Kind, Meaning, Scope, as_call};
use crate::Value;

/// A step from a value to one of its parts.
enum Part {
    /// `None` is before the first.
    Element(Option<usize>),
    Field(String),
}

impl<'a> Think<'a, '_> {
    /// The scope in which a binding's name stands for this element.
    pub(super) fn scope_with(&self, binding: &Binding, element: &Value, scope: &Scope<'a>) -> Scope<'a> {
        scope.with(
            &binding.element.text,
            Meaning::Value(element.clone(), self.declared(self.list(&binding.list.text).1)),
        )
    }

    /// Whether the binding's `where` holds for an element.
    pub(super) fn admits(&mut self, binding: &Binding, element: &Value, scope: &Scope<'a>) -> bool {
        let Some(filter) = &binding.filter else { return true };
        let holds = self.evaluate(filter, &self.scope_with(binding, element, scope)).truth();
        self.reach(format_args!("where is {holds}"));
        holds
    }

    /// The list of an `each`, with `None` for the elements that its `where` leaves out.
    pub(super) fn admitted(&mut self, binding: &Binding, scope: &Scope<'a>) -> Vec<Option<Value>> {
        let list = self.list(&binding.list.text).0;
        list.parts().iter().map(|element| self.admits(binding, element, scope).then(|| element.clone())).collect()
    }

    /// The place in a list that an int or an enum's value stands for.
    pub(super) fn place(&mut self, index: &Expr, scope: &Scope<'a>) -> Option<usize> {
        match (self.evaluate(index, scope), self.kind(index, scope)) {
            (Value::Text(name), Kind::Enum(variants)) => {
                self.reach(format_args!("index by an enum"));
                variants.iter().position(|variant| *variant.text == *name)
            }
            (Value::Text(name), _) => {
                self.behavior.source.enums.values().find_map(|all| all.iter().position(|variant| **variant == *name))
            }
            (number, _) => usize::try_from(number.whole()).ok(),
        }
    }

    /// `push`, `remove` or `clear`.
    pub(super) fn change_list(&mut self, call: &Call, scope: &Scope<'a>) {
        let binding = call.args()[0].as_binding();
        let name = binding.as_ref().map_or_else(|| name_of(&call.args()[0]), |binding| &binding.list.text);
        let (number, (before, ty)) = (self.behavior.key(name).expect("a list is a key"), self.list(name));
        let mut elements = before.parts().to_vec();
        match (call.name.text.as_str(), &binding) {
            ("push", _) => {
                let element = self.evaluate(&call.args()[1], scope);
                let (capacity, _) = self.behavior.keys[number].declaration.capacity.expect("it is a list");
                let is_full = elements.len() == capacity as usize;
                self.reach(format_args!("push, full: {is_full}"));
                elements.drain(..usize::from(is_full));
                elements.push(self.behavior.fitted(element, ty));
            }
            ("remove", Some(binding)) => {
                elements.retain(|it| !self.evaluate(&call.args()[1], &self.scope_with(binding, it, scope)).truth());
            }
            _ => elements.clear(),
        }
        if elements.len() < before.parts().len() {
            self.reach(format_args!("{} leaves {}", call.name.text, if elements.is_empty() { "none" } else { "some" }));
        }
        if elements.len() < before.parts().len() || call.name.text == "push" {
            self.note_write(|| Fact::Assigned(name.to_owned()));
        }
        self.agent.blackboard[number] = Value::Many(elements.into());
    }

    /// Assigns a key that is a record, an element or a field.
    pub(super) fn store(&mut self, target: &Expr, update: Update, value: &Expr, scope: &Scope<'a>) {
        let (number, path) = self.path(target, scope);
        let (key, operand) = (&self.behavior.keys[number], self.evaluate(value, scope));
        let new = self.changed(&self.agent.blackboard[number], &key.declaration.ty, &path, update, &operand);
        let what = match (&path[..], &new) {
            (_, None) => "outside its list",
            ([], _) => "a record",
            ([.., Part::Element(_)], _) => "an element",
            ([Part::Element(_), ..], _) => "an element's field",
            _ => "a field",
        };
        self.reach(format_args!("store {what}"));
        if let Some(new) = new {
            self.agent.blackboard[number] = new;
            self.note_write(|| Fact::Assigned(key.name.clone()));
        }
    }

    /// The key that holds a target, and the way from the key to it.
    fn path(&mut self, target: &Expr, scope: &Scope<'a>) -> (usize, Vec<Part>) {
        let (whole, part) = match &target.kind {
            ExprKind::Field(whole, field) => (whole, Part::Field(field.text.clone())),
            ExprKind::Index(list, index) => (list, Part::Element(self.place(index, scope))),
            _ => {
                return match scope.meaning(name_of(target)) {
                    Some(Meaning::Argument { call, position, caller, .. }) => {
                        self.path(&as_call(call).args()[*position], caller)
                    }
                    _ => (self.assigned(name_of(target), scope), Vec::new()),
                };
            }
        };
        let (key, mut path) = self.path(whole, scope);
        path.push(part);
        (key, path)
    }

    /// `old` with the part at the end of `path` updated. `None` if there is no such element.
    fn changed(&self, old: &Value, ty: &Type, path: &[Part], update: Update, operand: &Value) -> Option<Value> {
        let (place, ty) = match (path.first(), &ty.kind) {
            (None, _) => return Some(self.behavior.fitted(updated(old, update, operand, ty), ty)),
            (Some(Part::Element(place)), _) => ((*place)?, ty),
            (Some(Part::Field(name)), TypeKind::Named(record)) => {
                let (fields, place) = (self.behavior.fields(record), position(self.behavior.fields(record), name));
                (place, &fields[place].ty)
            }
            (Some(Part::Field(axis)), _) => {
                let (mut axes, axis) = (old.vector(), "xyz".find(axis).expect("it is an axis"));
                axes[axis] = updated(&Value::Float(axes[axis]), update, &Value::Float(operand.number()), ty).number();
                return Some(Value::Vec3(axes));
            }
        };
        let mut parts = old.parts().to_vec();
        parts[place] = self.changed(parts.get(place)?, ty, &path[1..], update, operand)?;
        Some(Value::Many(parts.into()))
    }
}
