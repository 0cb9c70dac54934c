//! A Rust struct of handles.

use super::{Item, Kind, Names, spelling};

pub fn write(names: &Names) -> Vec<String> {
    let name = names.identifier.pascal();
    let mut lines = vec![
        "#[derive(Clone, Copy, Debug)]\n#[allow(dead_code, missing_docs)]".into(),
        format!("pub struct {name} {{"),
    ];
    lines.extend(names.behavior.map(|_| "    pub behavior: etho_runtime::BehaviorId,".into()));
    lines.extend(
        names.items.iter().map(|item| format!("    pub {}: etho_runtime::{},", item.identifier.snake(), handle(item))),
    );
    lines.push(format!("}}\n\n#[rustfmt::skip]\nimpl {name} {{"));
    lines.push("    /// Binds every name, and checks its types against the crowd's pack.".into());
    let crowd = if names.behavior.is_none() && names.items.is_empty() { "_" } else { "crowd" };
    lines.push(format!(
        "    pub fn bind({crowd}: &mut etho_runtime::Crowd) -> Result<Self, etho_runtime::Error> {{\n        Ok(Self {{"
    ));
    lines
        .extend(names.behavior.map(|behavior| format!("            behavior: crowd.behavior({})?,", quoted(behavior))));
    for item in &names.items {
        let spelt = |ty: &super::Scalar| format!("etho_runtime::Type::{}", ty.title());
        let mut arguments = vec![quoted(item.name)];
        if item.kind != Kind::Key {
            arguments.push(format!("&[{}]", item.types.iter().map(spelt).collect::<Vec<_>>().join(", ")));
        }
        arguments.extend(item.result.iter().map(spelt));
        lines.push(format!(
            "            {}: crowd.{}({})?,",
            item.identifier.snake(),
            item.kind.word(),
            arguments.join(", ")
        ));
    }
    lines.push("        })\n    }\n}".into());
    lines
}

fn handle(item: &Item) -> String {
    let types = [
        "bool",
        "i32",
        "f32",
        "[f32; 3]",
        "etho_runtime::Entity",
        "etho_runtime::Text",
        "etho_runtime::Moment",
        "etho_runtime::Variant",
    ];
    match item.kind {
        Kind::Key => format!("Key<{}>", item.types[0].spelt(types)),
        Kind::List => "List".into(),
        Kind::Event => "Event".into(),
        Kind::Action | Kind::Command | Kind::Query => "Call".into(),
    }
}

fn quoted(text: &str) -> String {
    spelling::quoted(text, |letter| letter.escape_unicode().to_string())
}
