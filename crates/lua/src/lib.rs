//! `require("etho")` for LuaJIT, Lua 5.1 and Lua 5.4. The library is empty without the feature of one of them.
//!
//! The Rust half converts values and moves arrays. The half in `lua/` makes objects of its handles and runs the game's
//! functions, since coroutines and protected calls are cheaper and plainer there.

#![cfg(any(feature = "luajit", feature = "lua51", feature = "lua54"))]

mod arrays;
mod batch;
mod bind;
mod columns;
mod crowd;
mod debug;
mod game;
mod live;
mod luajit;
mod scalar;
mod values;
mod vectors;
mod writes;

use mlua::{Lua, LuaString, Result, Table, Value};

/// Each script is given the table of those before it, and the last one's result is the module.
const SCRIPTS: [(&str, &str); 7] = [
    ("writes", include_str!("lua/writes.lua")),
    ("errors", include_str!("lua/errors.lua")),
    ("actions", include_str!("lua/actions.lua")),
    ("calls", include_str!("lua/calls.lua")),
    ("agent", include_str!("lua/agent.lua")),
    ("crowd", include_str!("lua/crowd.lua")),
    ("module", include_str!("lua/module.lua")),
];

#[mlua::lua_module]
fn etho(lua: &Lua) -> Result<Table> {
    luajit::probe(lua)?;
    let parts = lua.create_table()?;
    parts.set("version", env!("CARGO_PKG_VERSION"))?;
    parts.set("no_reply", Value::NULL)?;
    parts.set("load_pack", lua.create_function(|_, bytes: LuaString| bind::LoadedPack::load(&bytes.as_bytes()))?)?;
    parts.set("new_core", lua.create_function(crowd::Core::new)?)?;
    parts.set("new_snapshot", lua.create_function(|_, ()| Ok(live::CoreSnapshot::default()))?)?;
    for (name, source) in SCRIPTS {
        parts.set(name, lua.load(source).set_name(format!("=etho.{name}")).call::<Value>(&parts)?)?;
    }
    parts.get("module")
}
