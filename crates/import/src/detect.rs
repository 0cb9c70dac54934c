//! Tells a file's format from its content.

use crate::Format;

/// Formats that are not read, each with a word that only its files have.
const OTHERS: [(&str, &str); 9] = [
    ("[gd_resource type=\"BehaviorTree\"", "a LimboAI tree, saved as a Godot resource"),
    ("[gd_resource", "a Godot resource"),
    ("[gd_scene", "a Godot scene"),
    ("tag:unity3d.com", "a Unity asset"),
    ("Begin Object Class=", "an Unreal object"),
    ("@startuml", "a PlantUML diagram"),
    ("\"MemSequence\"", "a Behavior3 tree"),
    ("\"custom_nodes\"", "a Behavior3 tree"),
    ("\"states\"", "a statechart in JSON, such as XState's"),
];

/// The error names what the file seems to be instead. A broken file of a format that is read counts as that format.
pub(crate) fn format(text: &str) -> Result<Format, String> {
    let text = text.trim_start();
    let has = |word: &str| text.contains(word);
    let what = match root_element(text) {
        Some("scxml") => return Ok(Format::Scxml),
        Some("root") => return Ok(Format::Btcpp),
        Some(other) => Some(format!("XML that starts with `<{other}>`, neither `<scxml>` nor `<root>`")),
        None if text.starts_with(['{', '[']) && has("\"effects\"") && !has("\"action_sets\"") => {
            return Ok(Format::GoapSolver);
        }
        None => OTHERS.iter().find(|(word, _)| has(word)).map(|(_, name)| (*name).to_owned()),
    };
    if what.is_none() && text.starts_with('{') && has("\"actions\"") && !has("\"root\"") {
        return Ok(Format::GoapSolver);
    }
    let what = what.map_or(String::new(), |what| format!("; it looks like {what}"));
    Err(format!("this is not SCXML, BehaviorTree.CPP's XML or goap-solver's JSON, the formats that etho reads{what}"))
}

/// The name of the first element, without its prefix.
fn root_element(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix('<')?;
    while rest.starts_with(['!', '?']) {
        if rest.starts_with("!--") {
            rest = rest.split_once("-->")?.1;
        }
        rest = rest.split_once('<')?.1;
    }
    rest.split(|letter: char| letter.is_whitespace() || "/>".contains(letter)).next()?.rsplit(':').next()
}
