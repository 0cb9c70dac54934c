//! Remembers an element of a list, and finds it again. A list has `None` for each element that its `where` leaves out.

use std::cmp::Reverse;

use super::arithmetic::equal;
use crate::Value;

/// An element as it was last seen in its list.
#[derive(Clone)]
pub(super) struct Element {
    pub value: Value,
    pub index: usize,
    /// Another element had the same first field.
    pub had_twins: bool,
}

impl Element {
    pub fn at(list: &[Option<Value>], index: usize) -> Element {
        let value = list[index].clone().expect("the element is in the list");
        Element { had_twins: namesakes(list, &value).len() > 1, value, index }
    }

    pub fn all(list: &[Option<Value>]) -> Vec<Element> {
        (0..list.len()).filter(|&index| list[index].is_some()).map(|index| Element::at(list, index)).collect()
    }

    pub fn first_field(&self) -> &Value {
        &fields(&self.value)[0]
    }

    /// A value that is no longer looked for in any list.
    pub fn alone(value: Value) -> Element {
        Element { value, index: 0, had_twins: false }
    }

    /// The same element in the list as it is now, unless it has left.
    pub fn follow(&self, list: &[Option<Value>]) -> Option<Element> {
        let (own, namesakes) = (fields(&self.value), namesakes(list, &self.value));
        let agreeing = |index: usize| {
            own.iter().zip(list[index].iter().flat_map(fields)).map(|(own, other)| (own, equal(own, other)))
        };
        let is_like = |index: &usize| {
            agreeing(*index).all(|(field, agrees)| agrees || !matches!(field, Value::Text(_) | Value::Entity(_)))
        };
        if self.had_twins && !namesakes.iter().any(is_like) {
            return None;
        }
        let distance = |index: usize| if own.len() > 1 { index.abs_diff(self.index) } else { 0 };
        let order = |index: &usize| (Reverse(agreeing(*index).filter(|it| it.1).count()), distance(*index));
        namesakes.into_iter().min_by_key(order).map(|index| Element::at(list, index))
    }

    /// What becomes of it, if the rule for twins decides that. For the test of the generator's reach.
    pub fn among_twins(&self, list: &[Option<Value>]) -> Option<&'static str> {
        let first = *namesakes(list, &self.value).first()?;
        self.follow(list).map_or(Some("leaves"), |found| (found.index != first).then_some("is followed"))
    }

    /// Whether a name that stood for this stands for the same thing now that it stands for `other`.
    pub fn is_still(&self, other: &Element) -> bool {
        let has_twins = self.had_twins || other.had_twins;
        fields(&self.value).iter().zip(fields(&other.value)).enumerate().all(|(position, (a, b))| {
            equal(a, b) || position > 0 && !(has_twins && matches!(a, Value::Text(_) | Value::Entity(_)))
        })
    }

    /// Of two elements of the list as it is now. Equal values of a single field are one element.
    pub fn is(&self, other: &Element) -> bool {
        match fields(&self.value) {
            [only] => equal(only, &fields(&other.value)[0]),
            _ => self.index == other.index,
        }
    }
}

/// A plain value is its own first field.
pub(super) fn fields(element: &Value) -> &[Value] {
    if let Value::Many(fields) = element { fields } else { std::slice::from_ref(element) }
}

/// The indices of the elements that have the first field of `element`.
fn namesakes(list: &[Option<Value>], element: &Value) -> Vec<usize> {
    (0..list.len())
        .filter(|index| list[*index].iter().any(|other| equal(&fields(other)[0], &fields(element)[0])))
        .collect()
}
