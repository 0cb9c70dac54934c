//! Finds the events that a document names, and the fields that each must carry.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::timers::is_delayed;
use super::{ACTION, GAME, etho_attribute, is_state};
use crate::Value;
use crate::names::{Names, call, quoted};
use crate::report::Report;
use crate::script::{Dialect, Expr, Type, Types, expression};
use crate::xml::Element;

#[derive(Default)]
pub(super) struct Events {
    /// The fields of each event that needs a declaration: the name in the document, and the one in etho.
    fields: BTreeMap<String, Vec<(String, String)>>,
    /// What the transitions' `event`s match, and the events that an export declared.
    awaited: HashSet<String>,
    /// The slots of the fields that a transition reads.
    read: HashSet<String>,
    /// The events that are raised or sent inside an `<if>`.
    conditional: BTreeSet<String>,
}

/// The field that stands for the whole of `_event.data`.
pub(super) const WHOLE: &str = "data";

impl Events {
    pub fn collect(root: &Element, report: &mut Report) -> Self {
        let mut events = Self::default();
        events.awaited.extend(root.descendants().filter(|it| it.name == "transition").flat_map(descriptors));
        for (event, fields) in exported(root) {
            events.awaited.insert(event.to_owned());
            events.fields.entry(event.to_owned()).or_default();
            fields.into_iter().for_each(|(field, _)| events.add_field(event, field, root, report));
        }
        let parents = root.descendants().filter(|state| state.name != "scxml" && state.children.iter().any(is_state));
        let built_in: HashSet<_> =
            parents.filter_map(|state| Some(format!("done.state.{}", state.get("id")?))).collect();
        let has_actions = root.descendants().any(|element| element.get("type") == Some(ACTION));
        for element in root.descendants() {
            let names = match element.name.as_str() {
                "transition" => [descriptors(element), compared_names(element)].concat(),
                "raise" | "send" if !events.is_command(element) => sent_name(element).into_iter().collect(),
                _ => continue,
            };
            for name in names.into_iter().filter(|name| name != "*" && !built_in.contains(name)) {
                if has_actions && matches("done.invoke", &name) {
                    continue;
                }
                if element.name == "transition" && matches("error", &name) {
                    let how = "etho raises no `error` events of its own, so only the game or the chart can send this";
                    report.for_game(element.place, how);
                }
                events.fields.entry(name.clone()).or_default();
                for field in sent_fields(element) {
                    events.add_field(&name, field, element, report);
                }
            }
        }
        for transition in root.descendants().filter(|element| element.name == "transition") {
            for field in read_fields(transition) {
                for event in events.matching(&descriptors(transition)) {
                    events.add_field(&event, field, transition, report);
                    events.read.insert(slot(&event, field));
                }
            }
        }
        for element in root.descendants().filter(|element| element.name == "if").flat_map(|it| &it.children) {
            if ["raise", "send"].contains(&&*element.name) && !events.is_command(element) && !is_delayed(element) {
                events.conditional.extend(sent_name(element));
            }
        }
        events
    }

    /// Whether it is a `<send>` that only a host would hear.
    pub fn is_command(&self, send: &Element) -> bool {
        let is_awaited = |event: String| {
            let mut stems = event.match_indices('.').map(|(end, _)| &event[..end]).chain([&event, "*"]);
            stems.any(|stem| self.awaited.contains(stem))
        };
        send.name == "send" && send.get("target").map_or(!sent_name(send).is_some_and(is_awaited), |to| to == GAME)
    }

    pub fn is_read(&self, slot: &str) -> bool {
        self.read.contains(slot)
    }

    /// A name for an event of the translation's own, which no event of the document has or starts with.
    pub fn free_name(&self, wish: &str) -> String {
        let mut name = wish.to_owned();
        while !self.matching(std::slice::from_ref(&name)).is_empty() {
            name.push('_');
        }
        name
    }

    /// A statement cannot depend on a condition, so inside an `<if>` this event is raised in any case, with the
    /// condition as a last field. Whatever matches `event` matches it too.
    pub fn conditional_name(&self, event: &str) -> String {
        self.free_name(&format!("{event}.if"))
    }

    fn condition_field(&self, event: &str) -> String {
        Names::new(&self.fields(event).iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>(), []).invent("holds")
    }

    /// Transitions that keep a state's own from seeing conditional events whose condition was false.
    pub fn filters(&self, descriptors: &[String]) -> Vec<Value> {
        let matched = self.conditional.iter().filter(|event| descriptors.iter().any(|it| matches(it, event)));
        let filter = |event: &String| {
            let (on, when) = (self.conditional_name(event), format!("!event.{}", self.condition_field(event)));
            Value::record([("on", Some(Value::text(on))), ("when", Some(Value::text(when)))])
        };
        matched.map(filter).collect()
    }

    fn add_field(&mut self, event: &str, field: &str, element: &Element, report: &mut Report) {
        let fields = self.fields.entry(event.to_owned()).or_default();
        if fields.iter().all(|(original, _)| original != field) {
            let taken: Vec<&str> = fields.iter().map(|(_, name)| name.as_str()).collect();
            let name = Names::new(&taken, []).keep(field, element.place, report);
            fields.push((field.to_owned(), name));
        }
    }

    pub fn matching(&self, descriptors: &[String]) -> Vec<String> {
        let mut events: Vec<String> = Vec::new();
        for descriptor in descriptors {
            let stem = if descriptor == "*" { "" } else { descriptor };
            let near =
                self.fields.range(stem.to_owned()..).map(|(name, _)| name).take_while(|name| name.starts_with(stem));
            events.extend(near.filter(|name| matches(descriptor, name)).cloned());
        }
        events.sort();
        events.dedup();
        events
    }

    pub fn fields(&self, event: &str) -> &[(String, String)] {
        self.fields.get(event).map_or(&[], Vec::as_slice)
    }

    pub fn declarations(&self, types: &Types) -> Vec<Value> {
        let mut declarations = Vec::new();
        for (event, fields) in &self.fields {
            let typed =
                |(field, name): &(String, String)| format!("{name}: {}", types.get(&slot(event, field)).ty.name());
            let mut fields: Vec<_> = fields.iter().map(typed).collect();
            declarations.push(Value::text(call(&spelling(event), &fields)));
            if self.conditional.contains(event) {
                fields.push(self.condition_field(event) + ": bool");
                let comment = format!("`{event}` from inside an `<if>`. It counts only if its last field is true.");
                let signature = call(&spelling(&self.conditional_name(event)), &fields);
                declarations.push(Value::text(signature).commented(&[comment]));
            }
        }
        declarations
    }
}

/// The events that an export declared, as in `hit(damage: float); alarm`.
pub(super) fn exported(root: &Element) -> Vec<(&str, Vec<(&str, Type)>)> {
    let signatures = etho_attribute(root, "events").unwrap_or_default().split(';').map(str::trim);
    let events = signatures.filter(|signature| !signature.is_empty()).map(|signature| {
        let (event, fields) = signature.split_once('(').unwrap_or((signature, ""));
        let fields = fields.trim_end_matches(')').split(',').filter_map(|field| field.split_once(':'));
        (event, fields.filter_map(|(name, ty)| Some((name.trim(), Type::named(ty.trim())?))).collect())
    });
    events.collect()
}

pub(super) fn slot(event: &str, field: &str) -> String {
    format!("{event} {field}")
}

/// An event's name as a declaration or a statement has it.
pub(super) fn spelling(event: &str) -> String {
    let plain = event.starts_with(|first: char| first.is_alphanumeric() || first == '_') && !event.contains('(');
    if plain { event.to_owned() } else { quoted(event) }
}

/// What a transition's `on` is. `hit.*` and `hit.` mean the same as `hit`.
pub(super) fn descriptors(transition: &Element) -> Vec<String> {
    let bare = |descriptor: &str| match descriptor.trim_end_matches(".*").trim_end_matches('.') {
        "" => "*".to_owned(),
        name => name.to_owned(),
    };
    transition.get("event").unwrap_or_default().split_whitespace().map(bare).collect()
}

/// The event of a `<raise>` or `<send>`, if it is a constant.
pub(super) fn sent_name(element: &Element) -> Option<String> {
    element.get("event").map(|name| name.trim().to_owned()).or_else(|| constant(element.get("eventexpr")?))
}

pub(super) fn constant(source: &str) -> Option<String> {
    if let Ok(Expr::Text(text)) = expression(source, Dialect::EcmaScript) { Some(text) } else { None }
}

fn matches(descriptor: &str, event: &str) -> bool {
    descriptor == "*" || event.strip_prefix(descriptor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn sent_fields(send: &Element) -> impl Iterator<Item = &str> {
    let params = send.children_named("param").filter_map(|param| param.get("name"));
    send.get("namelist").unwrap_or_default().split_whitespace().chain(params)
}

pub(super) fn read_fields(transition: &Element) -> impl Iterator<Item = &str> {
    sources(transition).flat_map(|source| source.split("_event.data").skip(1)).map(|rest| {
        let Some(rest) = rest.strip_prefix('.') else { return WHOLE };
        &rest[..rest.find(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter)).unwrap_or(rest.len())]
    })
}

/// The events that a transition tells apart by `_event.name`: the quoted names in it that its `event` matches.
fn compared_names(transition: &Element) -> Vec<String> {
    let descriptors = descriptors(transition);
    let quoted = sources(transition).filter(|source| source.contains("_event.name"));
    let quoted = quoted.flat_map(|source| source.split(['\'', '"']).skip(1).step_by(2));
    let is_name = |name: &&str| !name.is_empty() && !name.contains(char::is_whitespace);
    quoted.filter(is_name).filter(|name| descriptors.iter().any(|it| matches(it, name))).map(str::to_owned).collect()
}

/// All the text in a transition that may be an expression.
fn sources(transition: &Element) -> impl Iterator<Item = &str> {
    transition.descendants().flat_map(|element| {
        element.attributes.iter().map(|attribute| attribute.value.as_str()).chain([element.text.as_str()])
    })
}
