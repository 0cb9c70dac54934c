//! What steps and goals are called: `chop`, or with `each` `chop(#3)`, by the first field of the element.

use alloc::{borrow::Cow, format, string::String};

use etho_format::{Planner, Type};

use crate::Value;
use crate::decimal::{decimal, float};
use crate::store::{Block, Linked, Names};

/// One agent, for naming its steps.
#[derive(Clone, Copy)]
pub(crate) struct StepNames<'a> {
    pub linked: &'a Linked,
    pub names: &'a Names,
    pub block: &'a Block,
    pub lane: usize,
}

impl<'a> StepNames<'a> {
    /// The steps of the stored plan.
    pub fn stored(self, table: &'a Planner) -> impl Iterator<Item = Cow<'a, str>> {
        self.block.steps(table, self.lane).map_while(move |action| self.step(table, action, true))
    }

    /// An action, with the element that is at its place now. `None` if that place is empty.
    pub(super) fn present(self, table: &Planner, action: u32) -> Option<Cow<'a, str>> {
        self.step(table, action, false)
    }

    /// A goal, with the element at `index` of its list.
    pub(super) fn goal(self, table: &Planner, goal: u32, index: u32) -> Option<Cow<'a, str>> {
        let part = table.goals[goal as usize].part;
        match table.goal_element(goal) {
            Some(element) => self.with_element(part, element.key, None, index),
            None => Some(self.label(part).into()),
        }
    }

    /// A goal with `each`, with the element that it has kept.
    pub(super) fn current_goal(self, table: &Planner, goal: u32) -> Option<Cow<'a, str>> {
        let element = table.goal_element(goal)?;
        let ty = self.linked.schema().keys[element.key as usize].list.as_ref()?.fields[0].ty;
        Some(self.call(self.label(table.goals[goal as usize].part), ty, element.element))
    }

    fn step(self, table: &Planner, action: u32, is_stored: bool) -> Option<Cow<'a, str>> {
        let part = table.actions.get(action as usize)?.part;
        let Some((list, place)) = table.place_of(action) else { return Some(self.label(part).into()) };
        let list = table.features.lists[list];
        self.with_element(part, list.key, is_stored.then_some(list.copy), place)
    }

    fn label(self, part: u32) -> &'a str {
        &self.linked.schema().parts[part as usize].label
    }

    /// The element is read from the list's `copy` if there is one.
    fn with_element(self, part: u32, key: u32, copy: Option<u32>, place: u32) -> Option<Cow<'a, str>> {
        let key = &self.linked.schema().keys[key as usize];
        let (list, at) = (key.list.as_ref()?, copy.unwrap_or(key.at));
        if place >= self.block.word(at, self.lane).min(list.capacity) {
            return None;
        }
        let ty = list.fields[0].ty;
        let stride = if copy.is_some() { ty.words() } else { list.stride() };
        Some(self.call(self.label(part), ty, at + 1 + place * stride))
    }

    /// Values are written as in a source.
    fn call(self, name: &str, ty: Type, at: u32) -> Cow<'a, str> {
        let quoted = |text: u32| quoted(self.names.texts.get(text));
        let value = match self.linked.value(ty, self.block.load_words(ty, at, self.lane)) {
            Value::Bool(value) => format!("{value}"),
            Value::Int(value) => format!("{value}"),
            Value::Float(value) => float(value),
            Value::Vec3([x, y, z]) => format!("vec3({}, {}, {})", float(x), float(y), float(z)),
            Value::Entity(entity) => entity.get().map_or_else(|| "none".into(), |number| format!("#{number}")),
            Value::Text(text) => quoted(text.0),
            Value::Variant(variant) => quoted(variant.name().0),
            Value::Moment(moment) => moment.microseconds().map_or_else(|| "never".into(), |it| decimal(it, -6) + " s"),
        };
        format!("{name}({value})").into()
    }
}

/// `escape_debug` would bring Unicode's tables into the web runtime.
fn quoted(text: &str) -> String {
    let mut quoted = String::from("'");
    for letter in text.chars() {
        if letter.is_ascii() || letter.is_control() {
            letter.escape_default().for_each(|part| quoted.push(part));
        } else {
            quoted.push(letter);
        }
    }
    quoted + "'"
}
