//! Turns a behavior's declarations into the schema's, and gives each key that is used its columns.

use etho_format::{self as format, CallKind, Type, math};

use super::layout::Layout;
use crate::analyse::used_keys;
use crate::ir::{self, Literal};

/// The stored type of anything but a record.
pub(super) fn stored(ty: ir::Type) -> Type {
    match ty {
        ir::Type::Bool => Type::Bool,
        ir::Type::Int | ir::Type::Record(_) => Type::Int,
        ir::Type::Float => Type::Float,
        ir::Type::Vec3 => Type::Vec3,
        ir::Type::Entity => Type::Entity,
        ir::Type::Text => Type::Text,
        ir::Type::Moment => Type::Moment,
        ir::Type::Enum(index) => Type::Enum(index),
    }
}

/// The type of a cell that keeps a value in words, as expressions give it.
pub(super) fn in_words(ty: Type) -> Type {
    if ty == Type::Bool { Type::Int } else { ty }
}

impl Layout {
    pub(super) fn declare(&mut self, source: &ir::Behavior) {
        let schema = &mut self.schema;
        schema.name.clone_from(&source.name);
        schema.about.clone_from(&source.about);
        schema.think_every = math::microseconds(source.think_every);
        schema.max_events = source.max_events;
        schema.enums.clone_from(&source.enums);
        let calls = [
            (CallKind::Action, &source.actions),
            (CallKind::Command, &source.commands),
            (CallKind::Query, &source.queries),
        ];
        schema.calls = calls.iter().flat_map(|(kind, all)| all.iter().map(|call| signature(*kind, call))).collect();
        schema.events = source.events.iter().map(|event| signature(CallKind::Event, event)).collect();

        self.note_text("");
        for (key, is_used) in source.keys.iter().zip(used_keys(source)) {
            self.declare_key(source, key, is_used);
        }
        for token in &source.tokens {
            let (holds, held, asks) = (self.bit(), self.bit(), self.bit());
            let since = self.columns(Type::Moment, 1);
            let name = token.name.clone();
            self.schema.tokens.push(format::Token {
                name,
                count: token.count,
                holds,
                held,
                asks,
                since,
                users: vec![],
            });
        }
    }

    fn declare_key(&mut self, source: &ir::Behavior, key: &ir::Key, is_used: bool) {
        let list = key.capacity.map(|capacity| match key.ty {
            ir::Type::Record(record) => {
                let record = &source.records[record as usize];
                format::List { capacity, record: Some(record.name.clone()), fields: params(&record.params) }
            }
            ty => {
                let field = format::Param { name: String::new(), ty: stored(ty), range: key.range, output: false };
                format::List { capacity, record: None, fields: vec![field] }
            }
        });
        let (ty, range, count) = match &list {
            Some(list) => (Type::Int, None, list.capacity.saturating_mul(list.stride()).saturating_add(1)),
            None => (stored(key.ty), key.range, 1),
        };
        let length = list.as_ref().map(|list| Literal::Int((key.default_elements.len() / list.fields.len()) as i32));
        let mut default = Vec::new();
        for literal in key.default.iter().chain(&length).chain(&key.default_elements) {
            if let Literal::Text(text) = literal {
                self.note_text(text);
            }
            default.extend(self.literal(literal));
        }
        let at = if is_used { self.columns(ty, count) } else { format::Key::UNUSED.saturating_add(self.unused_words) };
        if !is_used {
            self.unused_words = self.unused_words.saturating_add(count.saturating_mul(ty.words()));
        }
        self.schema.keys.push(format::Key { name: key.name.clone(), role: key.role, ty, range, default, at, list });
    }

    pub(super) fn note_text(&mut self, text: &str) {
        if !self.texts.contains_key(text) {
            self.texts.insert(text.to_owned(), self.schema.texts.len() as u32);
            self.schema.texts.push(text.to_owned());
        }
    }

    /// A literal as it is stored. A text is its index in the schema.
    pub(super) fn literal(&self, literal: &Literal) -> Vec<u32> {
        match literal {
            Literal::Bool(value) => vec![u32::from(*value)],
            Literal::Int(value) => vec![*value as u32],
            Literal::Float(value) => vec![value.to_bits()],
            Literal::Vec3(axes) => axes.map(f32::to_bits).to_vec(),
            Literal::Entity(entity) => {
                let stored = entity.map_or(0, |handle| handle.wrapping_add(1));
                vec![stored as u32, (stored >> 32) as u32]
            }
            Literal::Text(text) => vec![self.texts[text]],
            Literal::Never => vec![0, 0],
            Literal::Variant(index) => vec![*index],
        }
    }
}

fn signature(kind: CallKind, source: &ir::Signature) -> format::Signature {
    let result = source.result.map(stored);
    format::Signature { kind, name: source.name.clone(), params: params(&source.params), result }
}

fn params(source: &[ir::Param]) -> Vec<format::Param> {
    let param = |param: &ir::Param| format::Param {
        name: param.name.clone(),
        ty: stored(param.ty),
        range: param.range,
        output: param.output,
    };
    source.iter().map(param).collect()
}
