//! Copies whole arrays through Lua's C interface, without the checks and locks that mlua spends on each element.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use etho_runtime::{Data, Entity, Row};
use mlua::{Function, LightUserData, Lua, Result, Table, ffi, lua_State};

/// Elements that are pushed before the stack is cleared. Lua gives every C function room for 20.
const STRIDE: usize = 16;

/// Where the registry has the loops of `lua/arrays.lua`.
pub const LOOPS: &str = "etho.arrays";
/// With fewer elements, calling such a loop costs more than it saves.
const WORTH_A_LOOP: usize = 48;

/// Has one of those loops go through `count` elements of a table and of memory, and says whether it did.
///
/// # Safety
/// `address` has `count` elements of that loop's type.
unsafe fn try_loop(lua: &Lua, name: &str, table: &Table, address: *mut c_void, count: usize) -> Result<bool> {
    if !cfg!(feature = "luajit") || count < WORTH_A_LOOP {
        return Ok(false);
    }
    let found: Option<Function> = lua.named_registry_value::<Table>(LOOPS)?.raw_get(name)?;
    found.map_or(Ok(false), |found| found.call((table, LightUserData(address), count)))
}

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
    /// The loop that reads an array of them over defaults, if there is one.
    const LOOP: Option<&str> = None;

    /// # Safety
    /// `state` is running, and the top of its stack holds a value whose Lua type is `ty`.
    unsafe fn read(state: *mut lua_State, ty: c_int) -> Option<Self>;
}

/// Reads the elements from 1 to `count`.
pub fn read<T: Element>(lua: &Lua, table: &Table, count: usize) -> Result<Column<T>> {
    let mut column = Column { values: vec![T::default(); count], holes: Vec::new(), wrong: None };
    // SAFETY: the loop is the one for `T`, and writes only valid values.
    if let Some(name) = T::LOOP
        && unsafe { try_loop(lua, name, table, column.values.as_mut_ptr().cast(), count) }?
    {
        return Ok(column);
    }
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

/// Writes the rows' indices, from 1, to the elements from 1 onwards.
pub fn write_indices(lua: &Lua, table: &Table, rows: &[Row]) -> Result<()> {
    // SAFETY: a row's memory is that of its index, and the loop only reads it.
    if unsafe { try_loop(lua, "write_indices", table, rows.as_ptr().cast_mut().cast(), rows.len()) }? {
        return Ok(());
    }
    // SAFETY: the table is at 1 and one value lies above it. The call is protected, and if Lua runs out of memory it
    // jumps over nothing that needs dropping.
    unsafe {
        lua.exec_raw(table, |state| {
            for (position, row) in (1..).zip(rows) {
                ffi::lua_pushinteger(state, (row.index() + 1) as _);
                ffi::lua_rawseti(state, 1, position);
            }
            ffi::lua_settop(state, 0);
        })
    }
}

impl Element for f32 {
    const LOOP: Option<&str> = Some("read_floats");

    unsafe fn read(state: *mut lua_State, ty: c_int) -> Option<Self> {
        // SAFETY: the caller's.
        (ty == ffi::LUA_TNUMBER).then(|| unsafe { ffi::lua_tonumber(state, -1) } as f32)
    }
}

impl Element for bool {
    const LOOP: Option<&str> = Some("read_bools");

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
