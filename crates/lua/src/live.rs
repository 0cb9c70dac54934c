//! Reloads, saves and loads.

use std::collections::BTreeMap;

use etho_runtime::{Entity, Load, Loaded};
use mlua::{LuaString, Result, Table, UserDataMethods, UserDataRef, Value as LuaValue};

use crate::bind::{self, LoadedPack, Names};
use crate::crowd::{Core, agent};
use crate::values::{Handle, read_entity, refusal};

pub fn add_methods(methods: &mut impl UserDataMethods<Core>) {
    methods.add_method_mut("reload", |lua, this, (link, pack): (Table, UserDataRef<LoadedPack>)| {
        bind::offer(&mut this.crowd, &this.shared.handlers, &pack.0)?;
        let report = this.play(lua, &link, |crowd, game| crowd.reload(&pack.0, game))?;
        this.shared.names.replace(Names::resolve(&mut this.crowd)?);
        Ok(report.to_string())
    });
    methods.add_method("save", |lua, this, ()| lua.create_string(this.crowd.save()));
    methods.add_method("save_agent", |lua, this, handle| {
        lua.create_string(this.crowd.save_agent(agent(handle)).map_err(refusal)?)
    });
    methods.add_method_mut("load", |lua, this, (link, bytes, options): (Table, LuaString, Table)| {
        let bytes = bytes.as_bytes();
        let loaded = with_load(&options, |load| this.play(lua, &link, |crowd, game| crowd.load(&bytes, load, game)))?;
        take_over(this, &loaded)
    });
    methods.add_method_mut("load_agent", |lua, this, (link, bytes, options): (Table, LuaString, Table)| {
        let bytes = bytes.as_bytes();
        let (agent, loaded) =
            with_load(&options, |load| this.play(lua, &link, |crowd, game| crowd.load_agent(&bytes, load, game)))?;
        Ok((Handle(agent.to_bits()), take_over(this, &loaded)?))
    });
}

fn with_load<T>(options: &Table, work: impl FnOnce(&Load) -> Result<T>) -> Result<T> {
    let mut replacements = BTreeMap::new();
    let entities: Option<Table> = options.get("entities")?;
    for pair in entities.iter().flat_map(|entities| entities.pairs::<LuaValue, LuaValue>()) {
        let (saved, new) = pair?;
        replacements.insert(read_entity("entities", &saved)?, read_entity("entities", &new)?);
    }
    let replace = |saved: Entity| replacements.get(&saved).copied().unwrap_or(saved);
    let shift = options.get::<Option<f64>>("shift_time")?.unwrap_or(0.0);
    let load = Load::new().shift_time((shift * 1e6).round() as i64);
    work(&if replacements.is_empty() { load } else { load.entities(&replace) })
}

/// Clears the tags, which named coroutines of the game that saved them, and gives the report.
fn take_over(core: &mut Core, loaded: &Loaded) -> Result<String> {
    for action in loaded.running_actions() {
        core.crowd.set_tag(action, 0).map_err(refusal)?;
    }
    Ok(loaded.report().to_string())
}
