//! Exports etho behaviors as one module of plain Lua or Luau, which decides exactly as the runtime does.
//!
//! The code is printed from each behavior's [branching program](etho_format::branching), so this crate knows
//! instructions and no nodes. What the runtime does around that code is in the Lua files of `lua/`.
//!
//! It serves the `etho` command and is not a stable interface.

mod actions;
mod archetype;
mod blocks;
mod code;
mod comparisons;
mod debug_info;
mod declarations;
mod distances;
mod fast_path;
mod hoist;
mod inputs;
mod instructions;
mod interpreter;
mod link;
mod literal;
mod liveness;
mod machine;
mod operands;
mod operators;
mod planner;
mod scores;
mod shorten;
mod simplify;
mod slots;
mod structure;
mod tails;
mod temporaries;
mod think;
mod tokens;
mod transcript;

use declarations::Declarations;
use etho_format::Pack;
pub use interpreter::Interpreter;

/// The words with which a module says, in its first lines, that it is generated.
pub const GENERATED: &str = "Written by `etho export`; do not edit.";

const INTERFACE: &str = include_str!("../lua/types.luau");
/// The types are for the scripts that require a module. Luau cannot infer those of the code behind them, and
/// `--!nocheck` keeps its complaints about that out of the user's list of errors.
const LUAU_OPTIONS: &str = "--!native\n--!optimize 2\n--!nocheck\n--!nolint\n";
/// Luau's new type solver gives up part of the way through a long module. This tells it the type of `require`'s result
/// before then, and is compiled to nothing.
const EARLY_RETURN: &str = "if false then return nil::Module end\n";

/// The language of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// For Lua 5.1 to 5.4 and LuaJIT.
    Lua,
    /// For Roblox and other hosts of Luau.
    Luau,
}

/// The module for a pack, which must have been compiled with typed constants. One that `is_for_debugging` keeps its
/// names and spaces, and its agents can print their recent thinks.
pub fn module(pack: &Pack, dialect: Dialect, is_for_debugging: bool) -> String {
    let declarations = Declarations::new(&pack.behaviors);
    let names = || pack.behaviors.iter().map(|behavior| literal::string(&behavior.schema.name));
    let mut code = "local behaviors = {}\n".to_owned();
    for (name, behavior) in names().zip(&pack.behaviors) {
        code +=
            &format!("behaviors[{name}] = {}\n", archetype::print(behavior, &declarations, dialect, is_for_debugging));
    }
    code += &format!("return crowds.module(\"{}\", {}, behaviors)", env!("CARGO_PKG_VERSION"), declarations.table());
    code = link::support(&code, dialect) + &code;
    let is_given = |line: &&str| is_for_debugging || !line.contains("-- Only with --debug.");
    let interface: String = INTERFACE.split_inclusive('\n').filter(is_given).collect();
    if !is_for_debugging {
        code = shorten::shorten(&code, &interface);
    }
    match dialect {
        Dialect::Lua => format!("-- {GENERATED}\n{code}\n"),
        Dialect::Luau => {
            // In the other order, Luau's old type solver accepts any handler.
            let types = interface + &declarations.luau_types();
            let types = if is_for_debugging { types } else { shorten::types(&types) };
            let types = format!("export type Behavior = {}\n{types}", names().collect::<Vec<_>>().join(" | "));
            format!("{LUAU_OPTIONS}-- {GENERATED}\n{types}{EARLY_RETURN}{code} :: Module\n")
        }
    }
}
