//! Respells a well-formed document in the other notation, keeping the order of its fields.
//!
//! JSON does not tell a struct from a map or a variant, so the model's shapes lead the way.

use std::borrow::Cow;

use super::Notation;
use super::tree::{Bracket, Document, Group, Item, Value};
use crate::read::{FileSchema, ValueType};

pub struct Translated<'a> {
    pub document: Document<'a>,
    pub lost_comments: usize,
    pub lost_schema: bool,
}

pub fn document<'a>(mut document: Document<'a>, shapes: &FileSchema, to: Notation) -> Translated<'a> {
    let mut translator = Translator { shapes, to, lost_comments: 0 };
    let mut lost_schema = false;
    if let Value::Group(top) = &mut document.item.value
        && let Some(at) =
            top.items.iter().position(|item| item.key.as_deref().is_some_and(|key| translator.text(key) == "$schema"))
    {
        let Item { before, after, .. } = top.items.remove(at);
        document.item.before.extend(before.into_iter().chain(after));
        lost_schema = true;
    }
    if to == Notation::Json {
        document.item.before.retain(|comment| !comment.text.starts_with('#'));
        translator.lost_comments += std::mem::take(&mut document.end).len();
    }
    document.item = translator.item(document.item, None, &shapes.root);
    Translated { document, lost_comments: translator.lost_comments, lost_schema }
}

struct Translator<'s> {
    shapes: &'s FileSchema,
    to: Notation,
    lost_comments: usize,
}

impl Translator<'_> {
    fn item<'a>(&mut self, mut item: Item<'a>, key: Option<String>, shape: &ValueType) -> Item<'a> {
        if self.to == Notation::Json {
            self.lost_comments += item.before.drain(..).chain(item.after.drain(..)).count();
            item.gap = false;
        }
        Item { key: key.map(Cow::Owned), value: self.value(item.value, shape), ..item }
    }

    fn value<'a>(&mut self, value: Value<'a>, shape: &ValueType) -> Value<'a> {
        let shape = self.shapes.follow(shape).1;
        let mut group = match value {
            Value::Word(word) => return Value::Word(self.word(&word, shape).into()),
            Value::Group(group) => group,
        };
        if self.to == Notation::Json {
            self.lost_comments += group.opening.drain(..).chain(group.closing.drain(..)).count();
        }
        let name = std::mem::take(&mut group.name);
        let items = std::mem::take(&mut group.items);
        let ron_or = |bracket| if self.to == Notation::Ron { Bracket::Round } else { bracket };
        match shape {
            ValueType::Optional(inner) if name == "Some" && items.len() == 1 => return self.only(items, inner),
            ValueType::Optional(inner) => return self.value(Value::Group(Group { name, items, ..group }), inner),
            ValueType::Choice(variants) => return self.variant(Group { name, items, ..group }, variants),
            ValueType::Struct(fields) => {
                group.bracket = ron_or(Bracket::Curly);
                for item in items {
                    let key = self.text(item.key.as_deref().unwrap_or_default());
                    let shape =
                        fields.iter().find(|field| field.name == key).map_or(&ValueType::Text, |field| &field.shape);
                    let key = if self.to == Notation::Ron { key } else { self.quoted(&key) };
                    group.items.push(self.item(item, Some(key), shape));
                }
            }
            ValueType::Tuple(shapes) => {
                group.bracket = ron_or(Bracket::Square);
                group.items = items.into_iter().zip(shapes).map(|(item, shape)| self.item(item, None, shape)).collect();
            }
            _ => {
                let element =
                    if let ValueType::List(inner) | ValueType::Map(inner) = shape { inner } else { &ValueType::Text };
                for item in items {
                    let key = item.key.as_deref().map(|key| self.quoted(&self.text(key)));
                    group.items.push(self.item(item, key, element));
                }
            }
        }
        group.measured()
    }

    /// The value inside a pair of RON's parentheses that JSON does without.
    fn only<'a>(&mut self, mut items: Vec<Item<'a>>, shape: &ValueType) -> Value<'a> {
        self.item(items.remove(0), None, shape).value
    }

    /// `Name(..)` from `{"Name": ..}`, or the other way.
    fn variant<'a>(&mut self, mut group: Group<'a>, variants: &[(String, Option<ValueType>)]) -> Value<'a> {
        let key = group.items.first().and_then(|item| item.key.as_deref());
        let name = self.text(if self.to == Notation::Ron { key.unwrap_or_default() } else { &group.name });
        let payload = variants.iter().find(|variant| variant.0 == name).and_then(|variant| variant.1.as_ref());
        let Some(payload) = payload else { return Value::Word(self.variant_name(name).into()) };
        // RON writes a struct's fields and a tuple's elements straight between the variant's parentheses.
        let is_inline = matches!(self.shapes.follow(payload).1, ValueType::Struct(_) | ValueType::Tuple(_));
        if self.to == Notation::Json {
            group.name = Cow::Borrowed("");
            let is_wrapped = matches!(&group.items[..], [Item { key: None, .. }]);
            let value =
                if is_wrapped { self.only(group.items, payload) } else { self.value(Value::Group(group), payload) };
            let items = vec![Item::new(Some(self.quoted(&name).into()), value)];
            return Group { items, ..Group::new("".into(), Bracket::Curly) }.measured();
        }
        let item = self.item(group.items.remove(0), None, payload);
        match item.value {
            Value::Group(mut inner) if is_inline => {
                inner.opening = [group.opening, item.before, inner.opening].into_iter().flatten().collect();
                inner.closing.extend(item.after.into_iter().chain(group.closing));
                // A line comment would swallow those after it on the opening line.
                if let Some(first) = inner.items.first_mut() {
                    first.before.splice(0..0, inner.opening.drain(..));
                }
                inner.closing.splice(0..0, inner.opening.drain(..));
                Group { name: name.into(), ..inner }.measured()
            }
            value => Group { name: name.into(), bracket: Bracket::Round, items: vec![Item { value, ..item }], ..group }
                .measured(),
        }
    }

    fn word(&self, word: &str, shape: &ValueType) -> String {
        let is_string = word.ends_with(['"', '#']);
        match shape {
            ValueType::Optional(_) if matches!(word, "None" | "null") => {
                if self.to == Notation::Ron { "None" } else { "null" }.to_owned()
            }
            ValueType::Optional(inner) => self.word(word, self.shapes.follow(inner).1),
            ValueType::Choice(_) => self.variant_name(self.text(word)),
            _ if is_string => self.quoted(&self.text(word)),
            _ if self.to == Notation::Ron || serde_json::from_str::<serde_json::Value>(word).is_ok() => word.to_owned(),
            // RON also has `.5`, `+1`, `1_000` and `0x10`.
            _ => ron::from_str::<i64>(word)
                .map(|whole| whole.to_string())
                .or_else(|_| ron::from_str::<u64>(word).map(|whole| whole.to_string()))
                .or_else(|_| ron::from_str::<f64>(word).map(|number| format!("{number:?}")))
                .unwrap_or_else(|_| word.to_owned()),
        }
    }

    fn variant_name(&self, name: String) -> String {
        if self.to == Notation::Ron { name } else { self.quoted(&name) }
    }

    /// What a string or a name of the old notation says.
    fn text(&self, word: &str) -> String {
        let decoded = match self.to {
            Notation::Ron => serde_json::from_str(word).ok(),
            Notation::Json => ron::from_str(word).ok(),
        };
        decoded.unwrap_or_else(|| word.trim_start_matches("r#").trim_matches('"').to_owned())
    }

    /// A string of the new notation. ron's own writer would escape every `'`, of which expressions are full.
    fn quoted(&self, text: &str) -> String {
        if self.to == Notation::Json {
            return serde_json::Value::from(text).to_string();
        }
        let mut quoted = String::from('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => quoted.extend(['\\', character]),
                _ if character.is_control() => quoted.extend(character.escape_default()),
                _ => quoted.push(character),
            }
        }
        quoted + "\""
    }
}
