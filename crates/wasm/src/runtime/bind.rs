//! Turning names into handles. The input is a digit for each of `count` types, and then the name.

use alloc::{string::ToString, vec::Vec};

use etho_runtime::{Crowd, Entity, Error, ErrorKind, Key, Manifest, Moment, Text, Type, Variant};

use super::value::TYPES;
use super::with_crowd;
use crate::input::with_input;
use crate::output::{put_number, put_string};

/// `kind` is a `Kind` of `lib/exports.ts`. A query's result comes before its parameters.
#[unsafe(no_mangle)]
extern "C" fn bind_name(kind: u32, count: usize) {
    with_crowd(|crowd| {
        with_input(|input| {
            let (digits, name) = input.string().split_at(count);
            let types: Vec<_> = digits.bytes().map(|digit| TYPES[usize::from(digit - b'0')]).collect();
            let handle = match kind {
                0 => crowd.behavior(name)?.to_bits(),
                1 => key(crowd, name, types[0])?,
                2 => crowd.list(name, &types)?.to_bits(),
                3 => crowd.event(name, &types)?.to_bits(),
                4 => crowd.text(name).to_bits(),
                _ => return Ok(call(crowd, kind, name, &types)?),
            };
            put_number(handle.into());
            Ok(())
        })
    });
}

fn key(crowd: &mut Crowd, name: &str, ty: Type) -> Result<u32, Error> {
    match ty {
        Type::Bool => crowd.key::<bool>(name).map(Key::to_bits),
        Type::Int => crowd.key::<i32>(name).map(Key::to_bits),
        Type::Float => crowd.key::<f32>(name).map(Key::to_bits),
        Type::Vec3 => crowd.key::<[f32; 3]>(name).map(Key::to_bits),
        Type::Entity => crowd.key::<Entity>(name).map(Key::to_bits),
        Type::Text => crowd.key::<Text>(name).map(Key::to_bits),
        Type::Moment => crowd.key::<Moment>(name).map(Key::to_bits),
        _ => crowd.key::<Variant>(name).map(Key::to_bits),
    }
}

/// A call that the pack does not declare is offered to later packs.
fn call(crowd: &mut Crowd, kind: u32, name: &str, types: &[Type]) -> Result<(), Error> {
    let offer = Manifest::new();
    let (bound, offer) = match kind {
        5 => (crowd.action(name, types), offer.action(name, types)),
        6 => (crowd.command(name, types), offer.command(name, types)),
        _ => (crowd.query(name, &types[1..], types[0]), offer.query(name, &types[1..], types[0])),
    };
    match bound {
        Err(error) if error.kind() == ErrorKind::UnknownName => crowd.offer(&offer),
        other => drop(other?),
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn check_bindings() {
    with_crowd(|crowd| Ok(crowd.check_bindings()?));
}

#[unsafe(no_mangle)]
extern "C" fn manifest() {
    with_crowd(|crowd| {
        put_string(&crowd.manifest().to_string());
        Ok(())
    });
}
