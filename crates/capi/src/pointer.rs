//! The caller's pointers as references, with null as an error.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::result::{ETHO_ERROR_ARGUMENT, Failure, Outcome};

fn check<T>(pointer: *const T, name: &str) -> Outcome {
    match pointer.is_null() || !pointer.is_aligned() {
        true => Err(Failure(ETHO_ERROR_ARGUMENT, format!("`{name}` is null or misaligned"))),
        false => Ok(()),
    }
}

pub(crate) unsafe fn one<'a, T>(pointer: *const T, name: &str) -> Outcome<&'a T> {
    check(pointer, name)?;
    Ok(unsafe { &*pointer })
}

/// A place for a result. Take it before doing the work, so that a null one changes nothing.
pub(crate) unsafe fn out<'a, T>(pointer: *mut T, name: &str) -> Outcome<&'a mut MaybeUninit<T>> {
    check(pointer, name)?;
    Ok(unsafe { &mut *pointer.cast() })
}

/// Null will do for no items.
pub(crate) unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(pointer, name)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure(ETHO_ERROR_ARGUMENT, format!("`{name}` cannot have {count} items")));
    }
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

pub(crate) unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    check(pointer, name)?;
    unsafe { CStr::from_ptr(pointer) }
        .to_str()
        .map_err(|_| Failure(ETHO_ERROR_ARGUMENT, format!("`{name}` is not UTF-8")))
}
