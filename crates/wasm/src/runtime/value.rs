//! Values to and from JavaScript. One comes in as four numbers: its type's place in `TYPES`, and up to three parts.

use alloc::vec::Vec;

use etho_runtime::{Agent, Entity, Moment, Text, Type, Value, Variant};

use crate::input::with_input;
use crate::output::{put_array, put_nothing, put_number};

#[link(wasm_import_module = "output")]
unsafe extern "C" {
    #[link_name = "flag"]
    safe fn put_bit(bit: u32);
    #[link_name = "wide"]
    pub(super) safe fn put_wide(handle: u64);
    /// A text's string, which JavaScript decodes only when it first sees the number.
    #[link_name = "text"]
    safe fn put_text(number: u32, address: *const u8, size: usize);
}

/// In the order of `TYPES` in `lib/values.ts`.
pub(super) const TYPES: [Type; 8] =
    [Type::Bool, Type::Int, Type::Float, Type::Vec3, Type::Entity, Type::Text, Type::Moment, Type::Enum];

pub(super) fn put_flag(flag: bool) {
    put_bit(flag.into());
}

pub(super) fn put_agent(agent: Agent) {
    put_wide(agent.to_bits());
}

/// A negative number is `none`.
pub(super) fn entity(number: f64) -> Entity {
    if number < 0.0 { Entity::NONE } else { Entity::new(number as u64) }
}

pub(super) fn value([ty, x, y, z]: [f64; 4]) -> Value {
    match TYPES[ty as usize] {
        Type::Bool => Value::Bool(x != 0.0),
        Type::Int => Value::Int(x as i32),
        Type::Float => Value::Float(x as f32),
        Type::Vec3 => Value::Vec3([x as f32, y as f32, z as f32]),
        Type::Entity => Value::Entity(entity(x)),
        Type::Text => Value::Text(Text::from_bits(x as u32)),
        Type::Moment => Value::Moment(if x < 0.0 { Moment::NEVER } else { Moment::at(x as u64) }),
        _ => Value::Variant(Variant::named(Text::from_bits(x as u32))),
    }
}

pub(super) fn input_values() -> Vec<Value> {
    with_input(|input| input.array().iter().copied().map(value).collect())
}

pub(super) fn put_entity(entity: Entity) {
    put_optional(entity.get());
}

fn put_optional(number: Option<u64>) {
    number.map_or_else(|| put_nothing(), |number| put_number(number as f64));
}

pub(super) fn put_value<'a>(value: Value, text_of: &dyn Fn(Text) -> &'a str) {
    let put_name = |text: Text| {
        let string = text_of(text);
        put_text(text.to_bits(), string.as_ptr(), string.len());
    };
    match value {
        Value::Bool(flag) => put_flag(flag),
        Value::Int(number) => put_number(number.into()),
        Value::Float(number) => put_number(number.into()),
        Value::Vec3(parts) => put_array(|| parts.into_iter().for_each(|part| put_number(part.into()))),
        Value::Entity(entity) => put_entity(entity),
        Value::Moment(moment) => put_optional(moment.microseconds()),
        Value::Text(text) => put_name(text),
        Value::Variant(variant) => put_name(variant.name()),
        _ => put_nothing(),
    }
}
