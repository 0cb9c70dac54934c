//! Copies whole arrays through Lua's C interface, without the checks and locks that mlua spends on each element.

#![allow(unsafe_code)]

use std::ffi::c_int;

use etho_runtime::{Data, Entity};
use mlua::{Lua, Result, Table, ffi, lua_State};

/// Elements that are pushed before the stack is cleared. Lua gives every C function room for 20.
const STRIDE: usize = 16;

/// A Lua array as values.
pub struct Column<T> {
    pub values: Vec<T>,
    /// The positions, from 0 and in order, of the nils that stand for no value.
    pub holes: Vec<usize>,
    /// The position of the first element of another type, where reading stopped.
    pub wrong: Option<usize>,
}

/// A type that can be read off Lua's stack without allocating.
pub trait Element: Data + Default {
    /// # Safety
    /// `state` is running, and the top of its stack holds a value whose Lua type is `ty`.
    unsafe fn read(state: *mut lua_State, ty: c_int) -> Option<Self>;
}

/// Reads the elements from 1 to `count`.
pub fn read<T: Element>(lua: &Lua, table: &Table, count: usize) -> Result<Column<T>> {
    let mut column = Column { values: vec![T::default(); count], holes: Vec::new(), wrong: None };
    // SAFETY: the table is at 1, at most `STRIDE` values lie above it, and none of these calls raises an error.
    unsafe {
        lua.exec_raw::<()>(table, |state| {
            for (position, value) in column.values.iter_mut().enumerate() {
                if position % STRIDE == 0 {
                    ffi::lua_settop(state, 1);
                }
                let ty = ffi::lua_rawgeti(state, 1, (position + 1) as _);
                match T::read(state, ty) {
                    Some(read) => *value = read,
                    None if ty == ffi::LUA_TNIL => column.holes.push(position),
                    None => {
                        column.wrong = Some(position);
                        break;
                    }
                }
            }
            ffi::lua_settop(state, 0);
        })?;
    }
    Ok(column)
}

/// Writes numbers to the elements from 1 onwards.
pub fn write(lua: &Lua, table: &Table, numbers: impl Iterator<Item = usize>) -> Result<()> {
    // SAFETY: the table is at 1 and one value lies above it. The call is protected, and if Lua runs out of memory it
    // jumps over nothing that needs dropping.
    unsafe {
        lua.exec_raw(table, |state| {
            for (position, number) in (1..).zip(numbers) {
                ffi::lua_pushinteger(state, number as _);
                ffi::lua_rawseti(state, 1, position);
            }
            ffi::lua_settop(state, 0);
        })
    }
}

impl Element for f32 {
    unsafe fn read(state: *mut lua_State, ty: c_int) -> Option<Self> {
        // SAFETY: the caller's.
        (ty == ffi::LUA_TNUMBER).then(|| unsafe { ffi::lua_tonumber(state, -1) } as f32)
    }
}

impl Element for bool {
    unsafe fn read(state: *mut lua_State, ty: c_int) -> Option<Self> {
        // SAFETY: the caller's.
        matches!(ty, ffi::LUA_TBOOLEAN | ffi::LUA_TNIL).then(|| unsafe { ffi::lua_toboolean(state, -1) } != 0)
    }
}

impl Element for i32 {
    unsafe fn read(state: *mut lua_State, ty: c_int) -> Option<Self> {
        // SAFETY: the caller's.
        unsafe { whole(state, ty) }?.try_into().ok()
    }
}

impl Element for Entity {
    unsafe fn read(state: *mut lua_State, ty: c_int) -> Option<Self> {
        // SAFETY: the caller's.
        unsafe {
            if bool::read(state, ty) == Some(false) {
                return Some(Self::NONE);
            }
            whole(state, ty)?.try_into().ok().map(Self::new)
        }
    }
}

/// # Safety
/// As for [`Element::read`].
unsafe fn whole(state: *mut lua_State, ty: c_int) -> Option<ffi::lua_Integer> {
    let mut is_whole = 0;
    // SAFETY: the caller's.
    let number = (ty == ffi::LUA_TNUMBER).then(|| unsafe { ffi::lua_tointegerx(state, -1, &mut is_whole) });
    number.filter(|_| is_whole != 0)
}
