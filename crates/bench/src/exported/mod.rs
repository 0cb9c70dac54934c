//! Behaviors exported as Lua, beside plain `if`s and a tree of node objects in the same interpreter.
//!
//! Luau's sandbox cannot read requests, so `contest.lua` checks and times the sides, as [`Contest`] does for Rust's.
//!
//! [`Contest`]: crate::harness::Contest

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use etho_export::Dialect;

use crate::behaviors;
use crate::crowds::{PER_AGENT_AND_TICK, with_ratios};
use crate::harness::{Figure, Settings, Unit, Workload};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/exported");
/// Names Luau's command, or the runner in `tests/luau`.
const LUAU: &str = "LUAU";
const SIDES: [&str; 3] = ["hand", "etho", "tree"];

pub fn workloads() -> Vec<Workload> {
    let crowd = |name, about, run| Workload { name, about, unit: PER_AGENT_AND_TICK, run };
    vec![
        crowd("lua-combat", "`combat` as exported Lua", |settings| run(settings, "combat")),
        crowd("lua-leaves64", "`leaves64` as exported Lua", |settings| run(settings, "leaves64")),
        crowd("lua-utility", "`utility` as exported Lua", |settings| run(settings, "utility")),
        crowd("lua-machine", "`machine` as exported Lua", |settings| run(settings, "machine")),
        Workload {
            name: "lua-shooter",
            about: "`shooter` as exported Lua, beside A* written for it",
            unit: Unit { label: "µs per plan", scale: 1e6 },
            run: |settings| run(settings, "shooter"),
        },
    ]
}

fn run(settings: &Settings, behavior: &str) -> Result<Vec<Figure>, String> {
    let luau = std::env::var(LUAU).unwrap_or_else(|_| "luau".into());
    let interpreters: [(&str, &str, &[&str], _); 5] = [
        ("lua5.1", "lua5.1", &[], Dialect::Lua),
        ("luajit", "luajit", &[], Dialect::Lua),
        ("luajit+", "luajit", &["-Omaxtrace=8000", "-Omaxside=500", "-Omaxmcode=16384"], Dialect::Lua),
        ("luau", &luau, &[], Dialect::Luau),
        ("codegen", &luau, &["--codegen"], Dialect::Luau),
    ];
    let pack = behaviors::for_export(behavior);
    let mut figures = Vec::new();
    for (name, program, options, dialect) in interpreters {
        if !SIDES.iter().any(|side| settings.wants(&format!("{name}-{side}"))) {
            continue;
        }
        let folder = tempfile::tempdir().map_err(|error| format!("cannot make a folder: {error}"))?;
        let module = etho_export::module(&pack, dialect, false);
        write_scripts(folder.path(), behavior, &module, settings)
            .map_err(|error| format!("cannot write the scripts: {error}"))?;
        let play = |only: Option<&str>| {
            let mut command = Command::new(program);
            command.args(options).arg(folder.path().join("main.lua")).args(only);
            command.env("LUA_PATH", folder.path().join("?.lua")).output()
        };
        let mut outputs = match play(None) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let hint = if dialect == Dialect::Luau { format!("; {LUAU} may name it") } else { String::new() };
                eprintln!("note: skipping {name} in lua-{behavior}: there is no program `{program}`{hint}");
                continue;
            }
            output => vec![output],
        };
        // In one LuaJIT the sides would share the room for compiled code, and one could slow the others down.
        if program == "luajit" && outputs[0].as_ref().is_ok_and(|checked| checked.status.success()) {
            outputs = SIDES.into_iter().map(|side| play(Some(side))).collect();
        }
        for output in outputs {
            let output = output.map_err(|error| format!("cannot run `{program}`: {error}"))?;
            if !output.status.success() {
                return Err(format!("{name}: {}", String::from_utf8_lossy(&output.stderr).trim_end()));
            }
            for line in String::from_utf8_lossy(&output.stdout).lines() {
                let figure = line.split_once(' ').and_then(|(side, seconds)| Some((side, seconds.parse().ok()?)));
                let (side, value) = figure.ok_or_else(|| format!("{name} printed `{line}`"))?;
                figures.push(Figure { side: format!("{name}-{side}").leak(), value, note: String::new() });
            }
        }
    }
    figures.retain(|figure| settings.wants(figure.side));
    Ok(with_ratios(figures))
}

/// Other interpreters take the line that has Luau compile a script to native code for a comment.
fn write_scripts(folder: &Path, behavior: &str, module: &str, settings: &Settings) -> std::io::Result<()> {
    for name in [behavior, "contest", "frames", "nodes"] {
        let script = std::fs::read_to_string(format!("{SCRIPTS}/{name}.lua"))?;
        std::fs::write(folder.join(format!("{name}.lua")), format!("--!native\n{script}"))?;
    }
    std::fs::write(folder.join("behaviors.lua"), module)?;
    let (rounds, is_quick) = (settings.rounds, settings.quick);
    std::fs::write(
        folder.join("main.lua"),
        format!("require('./contest')(require('./{behavior}'), {rounds}, {is_quick}, ...)"),
    )
}
