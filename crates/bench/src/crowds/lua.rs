//! Runs `behaviors.lua` on LuaJIT. The loop over agents is in Lua, and reads the game's memory in place through the FFI.

use mlua::{Function, IntoLuaMulti, LightUserData, Lua, Table};

use super::frames::Frames;
use super::ticker;
use crate::harness::Side;

/// A side whose function takes the number of agents, their inputs and where to record actions.
pub fn crowd<'a, Row>(name: &str, frames: &'a Frames<Row>) -> impl Side + use<'a, Row> {
    let script = Script::new(name);
    ticker(frames.agents(), move |tick, chosen| {
        script.call((chosen.len(), pointer(frames.at(tick)), pointer_mut(chosen)));
    })
}

/// One function of the script, in an interpreter of its own.
pub struct Script {
    function: Function,
    _interpreter: Lua,
}

impl Script {
    pub fn new(name: &str) -> Self {
        // SAFETY: only this constructor opens the FFI. The script is ours, and keeps within the arrays that it is given.
        #[allow(unsafe_code)]
        let interpreter = unsafe { Lua::unsafe_new() };
        let functions: Table = interpreter.load(include_str!("behaviors.lua")).eval().expect("the script loads");
        Self { function: functions.get(name).expect("the script has this workload"), _interpreter: interpreter }
    }

    pub fn call(&self, arguments: impl IntoLuaMulti) {
        self.function.call::<()>(arguments).expect("the script runs");
    }
}

/// For the script to read.
pub fn pointer<T>(values: &[T]) -> LightUserData {
    LightUserData(values.as_ptr().cast_mut().cast())
}

/// For the script to write.
pub fn pointer_mut<T>(values: &mut [T]) -> LightUserData {
    LightUserData(values.as_mut_ptr().cast())
}
