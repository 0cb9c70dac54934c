//! Turning names into handles.

use std::ffi::c_char;

use etho_runtime::{Crowd, Manifest, Text, Type};

use crate::handles::{EthoBehavior, EthoCall, EthoEvent, EthoKey};
use crate::pointer::{out, slice, string};
use crate::registry::EthoCrowd;
use crate::result::{EthoResult, Outcome};
use crate::value::{EthoBytes, EthoType, type_of};

/// The frame that all of these share.
unsafe fn bind<T>(
    crowd: EthoCrowd,
    name: *const c_char,
    (types, count): (*const EthoType, usize),
    handle: *mut T,
    find: impl FnOnce(&mut Crowd, &str, &[Type]) -> Outcome<T>,
) -> EthoResult {
    crowd.with(|state| {
        let (name, types, handle) =
            unsafe { (string(name, "name")?, slice(types, count, "types")?, out(handle, "handle")?) };
        let types = types.iter().map(|&code| type_of(code)).collect::<Outcome<Vec<_>>>()?;
        handle.write(find(&mut state.crowd, name, &types)?);
        Ok(())
    })
}

const NO_TYPES: (*const EthoType, usize) = (std::ptr::null(), 0);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_behavior(
    crowd: EthoCrowd,
    name: *const c_char,
    handle: *mut EthoBehavior,
) -> EthoResult {
    unsafe { bind(crowd, name, NO_TYPES, handle, |crowd, name, _| Ok(crowd.behavior(name)?.into())) }
}

/// The key of this name, which some behavior of the pack must declare with this type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_key(
    crowd: EthoCrowd,
    name: *const c_char,
    kind: EthoType,
    handle: *mut EthoKey,
) -> EthoResult {
    unsafe { bind(crowd, name, NO_TYPES, handle, |crowd, name, _| Ok(crowd.key_of_type(name, type_of(kind)?)?.into())) }
}

/// The list of this name, whose elements have fields of these types. A list of plain values has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_list(
    crowd: EthoCrowd,
    name: *const c_char,
    types: *const EthoType,
    count: usize,
    handle: *mut EthoKey,
) -> EthoResult {
    unsafe { bind(crowd, name, (types, count), handle, |crowd, name, types| Ok(crowd.list(name, types)?.into())) }
}

/// The action of this name, which must have parameters of these types.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_action(
    crowd: EthoCrowd,
    name: *const c_char,
    types: *const EthoType,
    count: usize,
    handle: *mut EthoCall,
) -> EthoResult {
    unsafe { bind(crowd, name, (types, count), handle, |crowd, name, types| Ok(crowd.action(name, types)?.into())) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_command(
    crowd: EthoCrowd,
    name: *const c_char,
    types: *const EthoType,
    count: usize,
    handle: *mut EthoCall,
) -> EthoResult {
    unsafe { bind(crowd, name, (types, count), handle, |crowd, name, types| Ok(crowd.command(name, types)?.into())) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_query(
    crowd: EthoCrowd,
    name: *const c_char,
    types: *const EthoType,
    count: usize,
    result: EthoType,
    handle: *mut EthoCall,
) -> EthoResult {
    let find = |crowd: &mut Crowd, name: &str, types: &[Type]| Ok(crowd.query(name, types, type_of(result)?)?.into());
    unsafe { bind(crowd, name, (types, count), handle, find) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_event(
    crowd: EthoCrowd,
    name: *const c_char,
    types: *const EthoType,
    count: usize,
    handle: *mut EthoEvent,
) -> EthoResult {
    unsafe { bind(crowd, name, (types, count), handle, |crowd, name, types| Ok(crowd.event(name, types)?.into())) }
}

unsafe fn offer(
    crowd: EthoCrowd,
    name: *const c_char,
    types: (*const EthoType, usize),
    with: impl FnOnce(Manifest, &str, &[Type]) -> Outcome<Manifest>,
) -> EthoResult {
    let add =
        |crowd: &mut Crowd, name: &str, types: &[Type]| with(Manifest::new(), name, types).map(|it| crowd.offer(&it));
    unsafe { bind(crowd, name, types, &mut (), add) }
}

/// Tells of an action that the game has and the present pack does not declare, so that a reload may begin to use it.
/// Bind it after that reload.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_offer_action(
    crowd: EthoCrowd,
    name: *const c_char,
    types: *const EthoType,
    count: usize,
) -> EthoResult {
    unsafe { offer(crowd, name, (types, count), |offer, name, types| Ok(offer.action(name, types))) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_offer_command(
    crowd: EthoCrowd,
    name: *const c_char,
    types: *const EthoType,
    count: usize,
) -> EthoResult {
    unsafe { offer(crowd, name, (types, count), |offer, name, types| Ok(offer.command(name, types))) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_offer_query(
    crowd: EthoCrowd,
    name: *const c_char,
    types: *const EthoType,
    count: usize,
    result: EthoType,
) -> EthoResult {
    unsafe { offer(crowd, name, (types, count), |offer, name, types| Ok(offer.query(name, types, type_of(result)?))) }
}

/// Fails, naming them, if the pack can call actions, commands or queries that have not been bound.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_check_bindings(crowd: EthoCrowd) -> EthoResult {
    crowd.with(|state| Ok(state.crowd.check_bindings()?))
}

/// What has been bound, as the JSON that `etho check --manifest` reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_manifest(crowd: EthoCrowd, json: *mut EthoBytes) -> EthoResult {
    unsafe { crowd.give(json, "json", |state| Ok(state.lend(state.crowd.manifest().to_string()))) }
}

/// Interns a text, or the name of a variant, for as long as the crowd lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_text(crowd: EthoCrowd, name: *const c_char, handle: *mut u32) -> EthoResult {
    unsafe { bind(crowd, name, NO_TYPES, handle, |crowd, name, _| Ok(crowd.text(name).to_bits())) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_text_of(crowd: EthoCrowd, text: u32, string: *mut EthoBytes) -> EthoResult {
    unsafe {
        crowd.give(string, "string", |state| Ok(state.lend(state.crowd.text_of(Text::from_bits(text)).to_owned())))
    }
}
