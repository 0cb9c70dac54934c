//! The fields and kinds that can stand at a place in a file, each with the text that begins it.

use std::sync::Arc;

use super::file::FileIndex;
use super::{Choice, Kind, NameRef, Symbol, TAB_STOP};
use etho_compiler::ir::Span;
use etho_compiler::read::{Field, ValueType};
use etho_syntax::Notation;

/// The name of a field or a kind of node, or any word that stands where a value belongs.
pub(super) struct Word {
    /// Without quotes.
    pub span: Span,
    pub expected: Expected,
    pub spelling: Spelling,
}

#[derive(Clone, Copy)]
pub(super) enum Expected {
    /// One of these fields, in the struct that starts at this offset.
    Field(&'static [Field], u32),
    Value(&'static ValueType),
}

/// How much is written already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    /// Only a word.
    Bare,
    /// Quotes or brackets too, so that only the name is to be filled in.
    Framed,
    /// In JSON, a string that is the whole value. It can name only a kind that holds nothing.
    Whole,
    /// In JSON, a word in the braces of a kind that holds something.
    Tag,
}

pub(super) fn name_at(indexed: &FileIndex, word: &Word) -> NameRef {
    let name = indexed.slice(word.span);
    let choice = |kind, name: &str, detail: &str, about: &str, text: String| {
        let (detail, about) = (detail.replace(TAB_STOP, ".."), about.to_owned());
        let text = if matches!(word.spelling, Spelling::Framed | Spelling::Whole) { name.to_owned() } else { text };
        Choice { symbol: Arc::new(Symbol { detail, about, ..Symbol::new(kind, name) }), text }
    };
    let follows_value = indexed.text[..word.span.start as usize].ends_with(['"', ')', ']', '}']);
    let choices: Vec<Choice> = match word.expected {
        // Right after a value only a comma can come, so nothing is offered.
        _ if follows_value && word.spelling == Spelling::Bare => Vec::new(),
        Expected::Field(fields, owner) => {
            let is_sibling = |other: &&Word| matches!(other.expected, Expected::Field(_, its) if its == owner);
            let others = indexed.words.iter().filter(is_sibling).filter(|other| other.span != word.span);
            let taken: Vec<&str> = others.map(|other| indexed.slice(other.span)).collect();
            let is_free = |field: &&Field| {
                !taken.contains(&&*field.name) && (indexed.notation == Notation::Json || field.name != "$schema")
            };
            let mut free: Vec<&Field> = fields.iter().filter(is_free).collect();
            free.sort_by_key(|field| !field.required);
            let written = free.into_iter().map(|field| (field, least_field(indexed, field)));
            written
                .map(|(field, text)| choice(Kind::Field, &field.name, &text, &field.description, text.clone()))
                .collect()
        }
        Expected::Value(shape) => match indexed.schema.follow(shape) {
            (owner, ValueType::Choice(variants)) => {
                let kind = if owner == "Node" { Kind::Node } else { Kind::Setting };
                let fitting = variants.iter().filter(|(_, holds)| match word.spelling {
                    Spelling::Whole => holds.is_none(),
                    Spelling::Tag => holds.is_some(),
                    _ => true,
                });
                let choices = fitting.map(|(variant, holds)| {
                    let payload = holds.as_ref().map(|shape| least_value(indexed, shape));
                    let whole = indexed.notation.variant(variant, payload.as_deref());
                    let text = if word.spelling == Spelling::Tag { &whole[1..whole.len() - 1] } else { &whole };
                    choice(
                        kind,
                        variant,
                        &whole,
                        indexed.schema.describe(&format!("{owner}.{variant}")),
                        text.to_owned(),
                    )
                });
                choices.collect()
            }
            (_, ValueType::Bool) => ["true", "false"].map(|it| choice(Kind::Setting, it, "", "", it.to_owned())).into(),
            (owner, ValueType::Struct(_) | ValueType::List(_) | ValueType::Map(_) | ValueType::Tuple(_)) => {
                let text = least_value(indexed, shape);
                vec![choice(Kind::Setting, &text.replace(TAB_STOP, ""), "", indexed.schema.describe(owner), text)]
            }
            _ => Vec::new(),
        },
    };
    let target = choices.iter().find(|choice| choice.symbol.name == name).map(|choice| choice.symbol.clone());
    NameRef { targets: Vec::from_iter(target), choices, ..NameRef::new(name, word.span) }
}

/// The least that a shape needs, in the file's notation.
fn least_value(indexed: &FileIndex, shape: &ValueType) -> String {
    match indexed.schema.follow(shape).1 {
        ValueType::Optional(inner) => least_value(indexed, inner),
        ValueType::Text | ValueType::Names => format!("\"{TAB_STOP}\""),
        ValueType::List(_) => format!("[{TAB_STOP}]"),
        ValueType::Map(_) => format!("{{{TAB_STOP}}}"),
        ValueType::Tuple(items) => {
            indexed.notation.tuple(&Vec::from_iter(items.iter().map(|it| least_value(indexed, it))))
        }
        ValueType::Struct(fields) => {
            let mut needed: Vec<&Field> = fields.iter().filter(|field| field.required).collect();
            needed.sort_by_key(|field| (field.name != "name", matches!(&*field.name, "run" | "then" | "of")));
            let needed: Vec<String> = needed.into_iter().map(|field| least_field(indexed, field)).collect();
            indexed.notation.record(&if needed.is_empty() { TAB_STOP.to_string() } else { needed.join(", ") })
        }
        _ => TAB_STOP.to_string(),
    }
}

fn least_field(indexed: &FileIndex, field: &Field) -> String {
    format!("{}: {}", indexed.notation.name(&field.name), least_value(indexed, &field.ty))
}
