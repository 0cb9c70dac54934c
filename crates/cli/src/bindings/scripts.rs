//! Modules for Lua and TypeScript, whose hosts take names as strings.

use super::{Item, Kind, Names, spelling};

/// A table that the language server knows field by field, and that raises an error for any other.
pub fn lua(names: &Names) -> Vec<String> {
    let quoted = |text| spelling::quoted(text, |letter| spelling::by_bytes(letter, |byte| format!("\\{byte:03}")));
    let mut lines = vec![format!("---@class (exact) {}", names.identifier.pascal())];
    lines.extend(names.behavior.map(|_| "---@field behavior string".into()));
    lines.extend(
        names.items.iter().map(|item| format!("---@field {} string {}", item.identifier.snake(), declared(item))),
    );
    lines.push("local names = {".into());
    lines.extend(names.behavior.map(|behavior| format!("    behavior = {},", quoted(behavior))));
    lines.extend(names.items.iter().map(|item| format!("    {} = {},", item.identifier.snake(), quoted(item.name))));
    // Given what `setmetatable` returns, the language server would take any field for one that `__index` finds.
    lines.push("}\n\nsetmetatable(names, {\n    __index = function(_, name)".into());
    lines.push("        error(\"the behavior has no \" .. tostring(name), 2)\n    end,\n})\nreturn names".into());
    lines
}

/// An object of literal types.
pub fn typescript(names: &Names) -> Vec<String> {
    let quoted = |text| spelling::quoted(text, spelling::utf16);
    let mut lines = vec![format!("export const {} = {{", names.identifier.camel())];
    lines.extend(names.behavior.map(|behavior| format!("  behavior: {},", quoted(behavior))));
    for item in &names.items {
        lines.push(format!("  /** {} */\n  {}: {},", declared(item), item.identifier.camel(), quoted(item.name)));
    }
    lines.push("} as const;".into());
    lines
}

/// Its types, as the language spells them.
fn declared(item: &Item) -> String {
    let types = item.types.iter().map(|ty| ty.title()).collect::<Vec<_>>().join(", ");
    let result = item.result.map_or(String::new(), |ty| format!(" -> {}", ty.title()));
    if item.kind == Kind::Key { types } else { format!("{}({types}){result}", item.kind.word()) }.to_lowercase()
}
