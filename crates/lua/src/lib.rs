//! `require("etho")` for LuaJIT and Lua 5.4. The library is empty without the feature `luajit` or `lua54`.
//!
//! The Rust half converts values and moves arrays. The half in `lua/` makes objects of its handles and runs the game's
//! functions, since coroutines and protected calls are cheaper and plainer there.

#![cfg(any(feature = "luajit", feature = "lua54"))]

mod arrays;
mod bind;
mod columns;
mod crowd;
mod game;
mod live;
mod values;
mod window;

use mlua::{Lua, LuaString, Result, Table, Value};

/// Each script is given the table of those before it, and the last one's result is the module.
const SCRIPTS: [(&str, &str); 7] = [
    ("arrays", include_str!("lua/arrays.lua")),
    ("errors", include_str!("lua/errors.lua")),
    ("actions", include_str!("lua/actions.lua")),
    ("calls", include_str!("lua/calls.lua")),
    ("agent", include_str!("lua/agent.lua")),
    ("crowd", include_str!("lua/crowd.lua")),
    ("module", include_str!("lua/module.lua")),
];

#[mlua::lua_module]
fn etho(lua: &Lua) -> Result<Table> {
    let parts = lua.create_table()?;
    parts.set("version", env!("CARGO_PKG_VERSION"))?;
    parts.set("no_reply", Value::NULL)?;
    parts.set("load_pack", lua.create_function(|_, bytes: LuaString| bind::LoadedPack::load(&bytes.as_bytes()))?)?;
    parts.set("new_core", lua.create_function(crowd::Core::new)?)?;
    for (name, source) in SCRIPTS {
        parts.set(name, lua.load(source).set_name(format!("=etho.{name}")).call::<Value>(&parts)?)?;
    }
    lua.set_named_registry_value(arrays::LOOPS, parts.get::<Table>("arrays")?)?;
    parts.get("module")
}
