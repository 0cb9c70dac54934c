//! Which elements and attributes are translated. Editors' layout is removed, and anything else is reported.

use std::collections::HashSet;

use super::{ACTION, is_state};
use crate::names::listed;
use crate::report::Report;
use crate::xml::Element;

const CONTENT: &str = "raise send cancel log assign if script";

/// An element, its attributes, and the children that it may have.
const ELEMENTS: [(&str, &str, &[&str]); 22] = [
    ("scxml", "initial name version datamodel binding", &["state parallel final datamodel script transition initial"]),
    ("state", "id initial", &["state parallel final history initial datamodel onentry onexit transition invoke"]),
    ("parallel", "id", &["state parallel history datamodel onentry onexit transition invoke"]),
    ("final", "id", &["onentry onexit"]),
    ("history", "id type", &["transition"]),
    ("initial", "id", &["transition"]),
    ("transition", "event cond target type", &[CONTENT]),
    ("onentry", "", &[CONTENT]),
    ("onexit", "", &[CONTENT]),
    ("datamodel", "", &["data"]),
    ("data", "id expr", &[]),
    ("raise", "event", &[]),
    ("send", "event eventexpr target type id delay delayexpr namelist", &["param"]),
    ("param", "name expr location", &[]),
    ("cancel", "sendid sendidexpr", &[]),
    ("log", "label expr", &[]),
    ("assign", "location expr", &[]),
    ("if", "cond", &[CONTENT, "elseif else"]),
    ("elseif", "cond", &[]),
    ("else", "", &[]),
    ("script", "", &[]),
    ("invoke", "id type src", &["param"]),
];

/// Attributes of SCXML's own that etho has nothing for.
const UNTRANSLATABLE: [&str; 4] = ["src", "idlocation", "targetexpr", "typeexpr"];

/// What editors' comments start with when they hold layout.
const LAYOUT_COMMENTS: [&str; 4] = ["node-size-and-position", "edge-path", "TScxmlShape", "TStateMachineConnection"];

/// Afterwards the document holds only what the table allows, no attribute is blank, and every state has an id.
/// It is false if the expressions are in a language that is not read.
pub(super) fn clean(root: &mut Element, report: &mut Report) -> bool {
    let is_read = |model: &str| ["", "ecmascript", "null"].contains(&&*model.trim().to_ascii_lowercase());
    if let Some(model) = root.attribute("datamodel").filter(|model| !is_read(&model.value)) {
        let name = if model.value.eq_ignore_ascii_case("jexl") { "JEXL" } else { &model.value };
        report.untranslatable(model.place, format!("the data model is {name}, and only ECMAScript is read"));
        return false;
    }
    let mut ids: HashSet<String> = root.descendants().filter_map(|state| state.get("id")).map(str::to_owned).collect();
    clean_element(root, &mut ids, report);
    true
}

fn clean_element(element: &mut Element, ids: &mut HashSet<String>, report: &mut Report) {
    let Some(&(_, attributes, children)) = ELEMENTS.iter().find(|(name, ..)| *name == element.name) else { return };
    element.comments.retain(|comment| !LAYOUT_COMMENTS.iter().any(|layout| comment.starts_with(layout)));
    element.attributes.retain(|attribute| !attribute.value.trim().is_empty());
    for attribute in &element.attributes {
        let (name, owner) = (attribute.name.as_str(), &element.name);
        if attribute.namespace.is_some() || listed(attributes, name) {
        } else if UNTRANSLATABLE.contains(&name) {
            report.untranslatable(attribute.place, format!("etho has nothing like the `{name}` of `<{owner}>`"));
        } else {
            report.ignored(attribute.place, format!("`{name}` is not an attribute of `<{owner}>`, and is left out"));
        }
    }
    if !element.text.trim().is_empty() && !["data", "assign", "script"].contains(&element.name.as_str()) {
        report.ignored(element.place, format!("the text inside this `<{}>` is left out", element.name));
    }
    if is_state(element) && element.get("id").is_none() {
        let id = (1..).map(|number| format!("{}_{number}", element.name)).find(|id| ids.insert(id.clone()));
        let (value, place) = (id.unwrap_or_default(), element.place);
        element.attributes.push(crate::xml::Attribute { name: "id".to_owned(), namespace: None, value, place });
    }
    let holds_content = children.contains(&CONTENT);
    for mut child in std::mem::take(&mut element.children) {
        if child.namespace != element.namespace && child.namespace.as_deref() != Some(super::NAMESPACE) {
            // Among statements, another namespace's element is a custom action unless it is an editor's.
            let layout = ["editorinfo", "metadata", "layout"].contains(&child.name.as_str());
            if holds_content && !layout || element.name == "data" || element.name == "assign" {
                report.untranslatable(child.place, format!("`<{}>` is not part of SCXML", child.name));
            }
        } else if children.iter().any(|list| listed(list, &child.name))
            && (child.name != "invoke" || child.get("type") == Some(ACTION))
        {
            clean_element(&mut child, ids, report);
            element.children.push(child);
            continue;
        } else {
            report.untranslatable(child.place, refusal(&child.name, &element.name));
        }
        element.comments.append(&mut child.comments);
    }
}

fn refusal(child: &str, parent: &str) -> String {
    match child {
        "invoke" => "`<invoke>` cannot be translated; take it out, and give the imported state a `run`".to_owned(),
        "foreach" => "`<foreach>` cannot be translated, because etho's statements have no loops".to_owned(),
        "donedata" => "`<donedata>` cannot be translated; `<assign>` the values in `<onentry>` instead".to_owned(),
        "content" => "`<content>` cannot be translated; name each value with a `<param>`".to_owned(),
        _ => format!("`<{child}>` has no meaning inside `<{parent}>`"),
    }
}
