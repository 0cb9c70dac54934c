//! The kinds and ports of a project's own nodes: from `TreeNodesModel`, or else from how they are used.

use std::collections::{BTreeMap, HashSet};

use etho_syntax::Span;

use super::builtin;
use super::load::Project;
use crate::report::Report;
use crate::script::Type;
use crate::xml::{Attribute, Element};

#[derive(Default)]
pub(super) struct Model {
    pub nodes: BTreeMap<String, NodeModel>,
    pub subtrees: BTreeMap<String, NodeModel>,
}

#[derive(Default)]
pub(super) struct NodeModel {
    /// `Action`, `Condition`, `Control` or `Decorator`.
    pub kind: String,
    pub ports: Vec<Port>,
    /// A model has it.
    pub declared: bool,
    /// The use that gives the most ports. Its call has the node's own name.
    pub fullest_use: Option<Element>,
    pub comments: Vec<String>,
    pub place: Span,
}

pub(super) struct Port {
    pub name: String,
    pub input: bool,
    pub output: bool,
    pub ty: PortType,
    pub default: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PortType {
    Plain(Type),
    /// A type of the game's own, which etho passes on as a handle or as the text that spells it.
    Opaque,
    Unstated,
}

/// The elements whose `ID` names the node.
const GENERIC: [&str; 6] = ["Action", "Condition", "Control", "Decorator", "SubTree", "SubTreePlus"];

/// The name of an element's node, in either spelling.
pub(super) fn id(element: &Element) -> &str {
    element.get("ID").filter(|_| GENERIC.contains(&element.name.as_str())).unwrap_or(&element.name)
}

/// What the names of an element's vars and trees start with.
pub(super) fn label(element: &Element) -> &str {
    element.get("name").filter(|name| !name.is_empty()).unwrap_or(id(element))
}

/// The attributes that give ports a value.
pub(super) fn ports(element: &Element) -> impl Iterator<Item = &Attribute> {
    let is_port = |name: &str| !name.starts_with('_') && name != "name" && name != "ID";
    element.attributes.iter().filter(move |attribute| attribute.namespace.is_none() && is_port(&attribute.name))
}

/// The key that a port's value points to, if it is not a constant.
pub(super) fn pointer<'a>(port: &'a str, value: &'a str) -> Option<&'a str> {
    let value = value.trim();
    match value.strip_prefix('$').unwrap_or(value).strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some("=") => Some(port),
        None if value == "=" => Some(port),
        // Braces around quotes are JSON.
        key => key.map(str::trim).filter(|key| !key.is_empty() && !key.contains('"')),
    }
}

impl Model {
    /// A later description of a node replaces an earlier one.
    pub fn read(&mut self, model: &Element, keep_comments: bool, report: &mut Report) {
        for node in &model.children {
            let Some(id) = node.require("ID", report) else { continue };
            let mut ports: Vec<Port> = Vec::new();
            for element in &node.children {
                let (input, output) = match element.name.as_str() {
                    "input_port" | "Parameter" => (true, false),
                    "output_port" => (false, true),
                    "inout_port" | "bidirectional_port" => (true, true),
                    _ => continue,
                };
                let Some(name) = element.get("label").or_else(|| Some(&element.require("name", report)?.value)) else {
                    continue;
                };
                let default = element.get("default").filter(|default| !default.is_empty()).map(str::to_owned);
                if !name.starts_with('_') && ports.iter().all(|port| port.name != name) {
                    ports.push(Port {
                        name: name.to_owned(),
                        input,
                        output,
                        ty: port_type(element.get("type")),
                        default,
                    });
                }
            }
            let comments = if keep_comments { node.all_comments() } else { Vec::new() };
            let description = NodeModel {
                kind: node.name.clone(),
                ports,
                declared: true,
                fullest_use: None,
                comments,
                place: node.place,
            };
            let table = if node.name.starts_with("SubTree") { &mut self.subtrees } else { &mut self.nodes };
            table.insert(id.value.clone(), description);
        }
    }

    /// Adds the nodes and ports that are used but not described. Such a port may be an output, unless it is ever given
    /// a constant, directly or through a subtree's port.
    pub fn infer(&mut self, project: &Project, report: &mut Report) {
        let is_subtree =
            |node: &Element| project.is_subtree(node) && !self.is_declared_leaf(id(node)) || node.name == "SubTree";
        let (subtrees, nodes): (Vec<_>, Vec<_>) = project.nodes().partition(|node| is_subtree(node));
        let remaps_bare_names = |call: &&&Element| call.name == "SubTree" && !project.is_version_4(call);
        let given = subtrees.iter().filter(|call| !remaps_bare_names(call)).flat_map(|call| ports(call));
        let constants: HashSet<_> =
            given.filter(|port| pointer(&port.name, &port.value).is_none()).map(|port| port.name.as_str()).collect();
        let tests = nodes.iter().filter(|node| id(node) == "WhileDoElse").filter_map(|node| node.children.first());
        let tests: HashSet<_> =
            tests.flat_map(Element::descendants).filter(|node| node.name != "Action").map(id).collect();
        let pointers = nodes.iter().flat_map(|node| ports(node)).filter_map(|port| pointer(&port.name, &port.value));
        let set: HashSet<_> = nodes.iter().filter_map(|node| node.get("output_key")).collect();
        let never_set: HashSet<_> = pointers.filter(|key| !set.contains(key)).collect();
        let mut inferred = HashSet::new();
        for node in nodes.into_iter().filter(|node| builtin::is_game_call(node, project)) {
            let description = self.nodes.entry(id(node).to_owned()).or_default();
            if !description.declared && description.kind != "Condition" {
                let is_test = node.name == "Condition" || tests.contains(id(node));
                description.kind = if is_test { "Condition" } else { "Action" }.to_owned();
                description.place = node.place;
            }
            let given = |node: &Element| ports(node).filter(|port| !port.value.is_empty()).count();
            if description.fullest_use.as_ref().is_none_or(|fullest| given(node) > given(fullest)) {
                description.fullest_use = Some(Element { children: Vec::new(), ..node.clone() });
            }
            for attribute in ports(node).filter(|attribute| !attribute.value.is_empty()) {
                let name = attribute.name.clone();
                if description.ports.iter().all(|port| port.name != name) {
                    if description.declared {
                        let message = format!("the model gives `{}` no port `{name}`, so it is added", id(node));
                        report.guessed(attribute.place, message);
                    }
                    inferred.insert((id(node), attribute.name.as_str()));
                    description.ports.push(Port {
                        name: name.clone(),
                        input: true,
                        output: true,
                        ty: PortType::Unstated,
                        default: None,
                    });
                }
                let constant = pointer(&name, &attribute.value).is_none_or(|key| constants.contains(key));
                if inferred.contains(&(id(node), &name)) && (constant || description.kind == "Condition") {
                    description.ports.iter_mut().filter(|port| port.name == name).for_each(|port| port.output = false);
                    if !project.is_version_4(node) && never_set.contains(attribute.value.as_str()) {
                        let (id, value) = (id(node), &attribute.value);
                        let guess = format!("`{name}` of `{id}` is taken for an input that gets the text `{value}`");
                        let help = format!("if it is an output, write `{{{value}}}`, or give a model with `--model`");
                        report.guessed(attribute.place, format!("{guess}; {help}"));
                    }
                }
            }
        }
        for (id, node) in &self.nodes {
            let guessed = node.ports.iter().filter(|port| port.output && inferred.contains(&(id, &port.name)));
            let guessed: Vec<_> = guessed.map(|port| port.name.as_str()).collect();
            if !guessed.is_empty() && !node.declared {
                let ports = guessed.join("`, `");
                let guess =
                    format!("no model says which way `{id}` passes `{ports}`, so the game may both read and set that");
                report.guessed(node.place, format!("{guess}; give a `TreeNodesModel` with `--model`"));
            }
        }
    }

    pub fn is_declared_leaf(&self, id: &str) -> bool {
        self.nodes.get(id).is_some_and(|node| node.declared && ["Action", "Condition"].contains(&node.kind.as_str()))
    }

    /// Whether it is said to be a control or a decorator.
    pub fn is_parent(&self, element: &Element) -> bool {
        let kind = self.nodes.get(id(element)).filter(|node| node.declared).map_or(&element.name, |node| &node.kind);
        kind == "Control" || kind == "Decorator"
    }
}

fn port_type(cpp_type: Option<&str>) -> PortType {
    let lower = cpp_type.unwrap_or_default().trim().to_ascii_lowercase();
    let name = lower.trim_start_matches("std::").trim_start_matches("__cxx11::").trim_start_matches("bt::");
    let whole = |word: &str| {
        let word = word.trim_end_matches("_t").trim_end_matches(|letter: char| letter.is_ascii_digit());
        ["int", "uint", "unsigned", "signed", "long", "short", "size", "char"].contains(&word)
    };
    match name {
        "" | "any" | "anytypeallowed" | "void" => PortType::Unstated,
        "bool" => PortType::Plain(Type::Bool),
        "float" | "double" | "long double" => PortType::Plain(Type::Float),
        "string" | "string_view" | "text" => PortType::Plain(Type::Text),
        _ if name.starts_with("basic_string<") => PortType::Plain(Type::Text),
        _ if name.starts_with("chrono::duration<double") => PortType::Plain(Type::Float),
        _ if name.split(' ').all(whole) || name.starts_with("chrono::") => PortType::Plain(Type::Int),
        _ => PortType::Opaque,
    }
}
