//! Turning names into handles. The input is a digit for each of `count` types, and then the name.

use alloc::{string::ToString, vec::Vec};

use etho_runtime::{Crowd, Error, ErrorKind, Manifest, Type};

use super::value::TYPES;
use super::{try_with_crowd, with_crowd};
use crate::input::with_input;
use crate::output::{put_number, put_string};

/// `kind` is a `Kind` of `lib/exports.ts`. A query's result comes before its parameters.
#[unsafe(no_mangle)]
extern "C" fn bind_name(kind: u32, count: usize) {
    try_with_crowd(|crowd| {
        with_input(|input| {
            let (digits, name) = input.string().split_at_checked(count).unwrap_or_default();
            let types: Vec<_> = digits.bytes().map(|digit| TYPES[usize::from(digit - b'0')]).collect();
            let handle = match kind {
                0 => crowd.behavior(name)?.to_bits(),
                1 => crowd.key_of_type(name, types[0])?.to_bits(),
                2 => crowd.list(name, &types)?.to_bits(),
                3 => crowd.event(name, &types)?.to_bits(),
                4 => crowd.text(name).to_bits(),
                _ => return call(crowd, kind, name, &types),
            };
            put_number(handle.into());
            Ok(())
        })
    });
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
    try_with_crowd(|crowd| crowd.check_bindings());
}

#[unsafe(no_mangle)]
extern "C" fn manifest() {
    with_crowd(|crowd| put_string(&crowd.manifest().to_string()));
}
