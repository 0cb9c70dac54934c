//! Leaves: the game's actions and conditions, with their signatures, and the built-in ones.

use super::model::{self, NodeModel, Port, PortType};
use super::{Node, Translator};
use crate::Value;
use crate::names::{Names, call};
use crate::script::{Code, Fact, Strength, Type};
use crate::xml::Element;

/// A declaration in `actions`, `commands` or `queries`.
pub(super) struct Call {
    name: String,
    signature: Value,
}

impl<'a> Translator<'a> {
    /// A condition is a query, unless it has an output.
    pub(super) fn leaf(&mut self, element: &Element) -> Option<Node> {
        if model::id(element) == element.name && ["Action", "Condition"].contains(&element.name.as_str()) {
            element.require("ID", &mut self.report)?;
        }
        Some(match section(self.project.model.nodes.get(model::id(element))?) {
            "queries" => Node::check(self.call(element, "queries")?),
            _ => Node::action(self.call(element, "actions")?),
        })
    }

    pub(super) fn built_in_leaf(&mut self, element: &Element) -> Option<Node> {
        Some(match model::id(element) {
            "Script" => {
                element.require("code", &mut self.report)?;
                Node::steps(self.statements(element, "code", None).into_iter().map(Node::statement))
            }
            "ScriptCondition" => Node::check(self.required_test(element, "code")?.text),
            "Sleep" => Node::wait(&self.seconds(element, "msec")?),
            "WasEntryUpdated" => self.was_updated(element)?,
            "SetBlackboard" => {
                let target = self.named_entry(element, "output_key")?;
                let value = &element.require("value", &mut self.report)?.value;
                let value = self.value("value", value);
                let statements = self.set(&target, &value, None);
                Node::steps(self.or_report(statements)?.into_iter().map(Node::statement))
            }
            "UnsetBlackboard" => {
                let target = self.named_entry(element, "key")?;
                let (name, zero) = (&target.text, target.ty().zero());
                // A script that read a missing entry would throw, so only the game's nodes can tell.
                if target.ty() != Type::Entity && target.has(Fact::PassedToGame, self.types) {
                    let message =
                        format!("a port reads `{name}`, and would get {zero} where the original finds no entry");
                    self.report.untranslatable(element.place, message);
                }
                Node::statement(format!("{name} = {zero}"))
            }
            always => Node::answer(always == "AlwaysSuccess"),
        })
    }

    pub(super) fn required_test(&mut self, element: &Element, attribute: &str) -> Option<Code> {
        if element.get(attribute).is_none_or(|script| script.trim().is_empty()) {
            self.report.malformed(element.place, format!("`{}` needs a script in `{attribute}`", model::id(element)));
        }
        self.test(element, attribute)
    }

    /// The entry that a port names, with or without braces, for the node to set.
    pub(super) fn named_entry(&mut self, element: &Element, port: &str) -> Option<Code> {
        let name = &element.require(port, &mut self.report)?.value;
        Some(self.written_entry(model::pointer(port, name).unwrap_or(name)))
    }

    /// A port in milliseconds.
    pub(super) fn seconds(&mut self, element: &Element, port: &str) -> Option<String> {
        let milliseconds = self.port(element, port, Type::Int, None)?;
        Some(match milliseconds.text.parse::<f64>() {
            Ok(milliseconds) => Code::number(milliseconds / 1000.0, true).text,
            Err(_) => Code::binary("/", &milliseconds, &Code::number(1000.0, true), Type::Float).text,
        })
    }

    /// Succeeds if the entry has been written since it last succeeded.
    pub(super) fn was_updated(&mut self, element: &Element) -> Option<Node> {
        let name = &element.require("entry", &mut self.report)?.value;
        let key = self.entry(model::pointer("entry", name).unwrap_or(name));
        key.note(Fact::Watched, self.types);
        let updates = self.update_counter(&key);
        let counted = self.helper_var(element, "counted", "int");
        let (mut updated, mut remember) = (format!("{updates} != {counted}"), vec![format!("{counted} = {updates}")]);
        if key.has(Fact::SetByGame, self.types) || !key.has(Fact::Written, self.types) {
            let what = format!(
                "when the game gives `{}` the value that it has already, it must add 1 to `{updates}`",
                key.text
            );
            self.report.for_game(element.place, what);
            let seen = self.helper_var(element, "seen", key.ty().name());
            updated += &format!(" || {} != {seen}", key.text);
            remember.push(format!("{seen} = {}", key.text));
        }
        Some(remember.into_iter().fold(Node::check(updated), Node::then))
    }

    /// Declares the element's node in `section`, and gives its call. A call has fixed parameters, so a use with other
    /// ports or types than the usual one calls a variant of it.
    pub(super) fn call(&mut self, element: &Element, section: &'static str) -> Option<String> {
        let id = model::id(element);
        let description = self.project.model.nodes.get(id)?;
        let (mut arguments, mut parameters, mut variant) = (Vec::new(), Vec::new(), id.to_owned());
        for port in &description.ports {
            let output = port.output && section != "queries";
            // An input without a value is no parameter, so that the game uses its own default.
            let is_passed = |node: &Element| output && !port.input || self.port_text(node, port).is_some();
            let (passed, usually) = (is_passed(element), description.fullest_use.as_ref().is_none_or(is_passed));
            if passed != usually {
                variant += &format!("_{}_{}", if passed { "with" } else { "without" }, port.name);
            }
            if !passed {
                continue;
            }
            let argument = self.argument(element, port, output);
            let ty = self.port_type(id, port);
            // A blackboard converts on the way, as from a number to a text, and a call does not.
            let converts = argument.literal.is_some() || fits(&argument, ty, output);
            let converted = argument.to(ty).ok().filter(|_| converts);
            if converted.is_none() {
                variant += &format!("_{}", argument.ty().name());
            }
            parameters.push((port, if converted.is_some() { ty } else { argument.ty() }));
            arguments.push(converted.unwrap_or(argument).text);
        }
        let name = self.declare_call(section, id, &variant, description, &parameters);
        if variant != id {
            let what = format!("this `{id}` has other ports or types than the usual one, so it calls `{name}`");
            self.report.for_game(element.place, what);
        }
        Some(if section == "queries" && arguments.is_empty() { format!("{name}()") } else { call(&name, &arguments) })
    }

    fn declare_call(
        &mut self,
        section: &'static str,
        id: &str,
        variant: &str,
        node: &NodeModel,
        parameters: &[(&Port, Type)],
    ) -> String {
        let types: Vec<_> = parameters.iter().map(|(_, ty)| ty).collect();
        let identity = (section, format!("{id} {variant} {types:?}"));
        if let Some(known) = self.calls.get(&identity) {
            return known.name.clone();
        }
        let name = if variant == id {
            self.call_names.keep(id, node.place, &mut self.report)
        } else {
            self.call_names.invent(variant)
        };
        let mut spellings = Names::new(&[], node.ports.iter().map(|port| port.name.as_str()));
        let parameters = parameters.iter().map(|(port, ty)| {
            let out = if port.output && section != "queries" { "out " } else { "" };
            format!("{out}{}: {}", spellings.keep(&port.name, node.place, &mut self.report), ty.name())
        });
        let parameters: Vec<_> = parameters.collect();
        let signature = match section {
            "queries" => format!("{name}({}) -> bool", parameters.join(", ")),
            _ => call(&name, &parameters),
        };
        let signature = Value::text(signature).commented(&node.comments).at(node.place);
        self.calls.insert(identity, Call { name: name.clone(), signature });
        name
    }

    fn port_type(&self, id: &str, port: &Port) -> Type {
        if let PortType::Plain(ty) = port.ty { ty } else { self.types.get(&port_slot(id, port)).ty }
    }

    /// What a use gives a port, or else the model's default.
    fn port_text<'p>(&self, element: &'p Element, port: &'p Port) -> Option<&'p str> {
        let ty = self.port_type(model::id(element), port);
        let given = element.get(&port.name).filter(|given| !given.is_empty() || ty == Type::Text && !port.output);
        given.or(port.default.as_deref().map(cpp_default).filter(|default| {
            model::pointer(&port.name, default).is_some()
                || port.ty != PortType::Plain(ty)
                || Code::attribute(default).to(ty).is_ok()
        }))
    }

    fn argument(&mut self, element: &Element, port: &Port, output: bool) -> Code {
        let id = model::id(element);
        let (slot, ty) = (port_slot(id, port), self.port_type(id, port));
        let given = element.attribute(&port.name).filter(|given| !given.value.is_empty());
        self.place = given.map_or(element.place, |given| given.place);
        let Some(text) = self.port_text(element, port) else {
            let comment = "For output ports that nothing reads.";
            return Code::atom(self.common_key(&format!("unused_{}", ty.name()), ty.name(), false, comment), ty);
        };
        let value = match model::pointer(&port.name, text) {
            Some(entry) if output => self.written_entry(entry),
            Some(entry) => self.entry(entry),
            None if output && !port.input && given.is_some() => self.written_entry(text),
            None if output => self.private_var(element, port, text),
            None if port.ty == PortType::Opaque => Code::text(text),
            None => Code::attribute(text),
        };
        if port.input {
            value.note(Fact::PassedToGame, self.types);
        }
        if output {
            [Fact::SetByGame, Fact::Open].into_iter().for_each(|fact| value.note(fact, self.types));
        }
        match (port.ty, &value.slot) {
            (PortType::Plain(ty), _) => {
                value.used_as(if output { Strength::Declared } else { Strength::Passed }, ty, self.types)
            }
            (PortType::Opaque, Some(key)) if output => self.types.link(&slot, key),
            // Such a port may take any type, so it tells a key's only if nothing else does.
            (PortType::Unstated, key) => {
                self.types.suggest(&slot, value.evidence.strength.min(Strength::Guessed), value.ty());
                let known = self.types.get(&slot);
                if let Some(key) = key.as_ref().filter(|_| known.strength > Strength::Fallback) {
                    self.types.suggest_last(key, known.ty);
                }
            }
            (PortType::Opaque, _) => {
                self.types.suggest(&slot, value.evidence.strength.min(Strength::Guessed), value.ty());
                let known = self.types.get(&slot);
                value.used_as(known.strength, known.ty, self.types);
            }
        }
        value
    }

    /// Declares a var for a port that goes both ways but is given a constant, since `out` needs a var.
    fn private_var(&mut self, element: &Element, port: &Port, start: &str) -> Code {
        let name = self.names.invent(&format!("{}_{}", model::id(element), port.name));
        let slot = format!("{:?} {}", element.place, port.name);
        self.types.note(Fact::Written, &slot);
        self.types.assign(&slot, Code::attribute(start).evidence);
        self.declare(&name, &slot, Some(start));
        Code::key(name, &slot, self.types)
    }

    /// A file that holds only a model becomes a library of its declarations.
    pub(super) fn declare_whole_model(&mut self) {
        let model = &self.project.model;
        for (id, node) in model.nodes.iter().filter(|(id, _)| model.is_declared_leaf(id)) {
            let parameters: Vec<_> = node.ports.iter().map(|port| (port, self.port_type(id, port))).collect();
            self.declare_call(section(node), id, id, node, &parameters);
        }
    }

    pub(super) fn signatures(&self, section: &str) -> Value {
        Value::list(self.calls.iter().filter(|((kind, _), _)| *kind == section).map(|(_, call)| call.signature.clone()))
    }
}

fn section(node: &NodeModel) -> &'static str {
    if node.kind == "Condition" && node.ports.iter().all(|port| !port.output) { "queries" } else { "actions" }
}

fn port_slot(id: &str, port: &Port) -> String {
    format!("{id}({}", port.name)
}

/// Whether a key can stand for a port.
fn fits(key: &Code, port: Type, output: bool) -> bool {
    let converts = match key.ty() {
        Type::Text => !key.open,
        ty => ty != Type::Entity,
    };
    key.ty() == port || !output && converts
}

/// Models that are written from C++ spell some defaults as C++ does.
fn cpp_default(default: &str) -> &str {
    match default.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) => text,
        None if default.ends_with("::infinity()") && !default.starts_with('-') => "inf",
        None => default,
    }
}
