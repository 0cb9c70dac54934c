//! Finds the events that a document names, and the fields that each must carry.

use std::collections::{BTreeMap, HashSet};

use super::{ACTION, GAME, etho_attribute, is_state};
use crate::names::{Names, call, quoted};
use crate::report::Report;
use crate::script::{Dialect, Expr, Type, Types, expression};
use crate::source::Value;
use crate::xml::Element;

/// The fields of each event that needs a declaration: the name in the document, and the one in etho.
pub(super) struct Events(BTreeMap<String, Vec<(String, String)>>);

/// The field that stands for the whole of `_event.data`.
pub(super) const WHOLE: &str = "data";

impl Events {
    pub fn collect(root: &Element, report: &mut Report) -> Self {
        let mut events = Self(BTreeMap::new());
        for (event, fields) in exported(root) {
            events.0.entry(event.to_owned()).or_default();
            fields.into_iter().for_each(|(field, _)| events.add_field(event, field, root, report));
        }
        let parents = root.descendants().filter(|state| state.name != "scxml" && state.children.iter().any(is_state));
        let built_in: HashSet<_> =
            parents.filter_map(|state| Some(format!("done.state.{}", state.get("id")?))).collect();
        let has_actions = root.descendants().any(|element| element.get("type") == Some(ACTION));
        for element in root.descendants() {
            let names = match element.name.as_str() {
                "transition" => [descriptors(element), compared_names(element)].concat(),
                "raise" | "send" if element.get("target") != Some(GAME) => sent_name(element).into_iter().collect(),
                _ => continue,
            };
            for name in names.into_iter().filter(|name| name != "*" && !built_in.contains(name)) {
                if has_actions && matches("done.invoke", &name) {
                    continue;
                }
                if element.name == "transition" && matches("error", &name) {
                    let how = "etho raises no `error` events of its own, so only the game or the chart can send this";
                    report.changed(element.place, how);
                }
                events.0.entry(name.clone()).or_default();
                for field in sent_fields(element) {
                    events.add_field(&name, field, element, report);
                }
            }
        }
        for transition in root.descendants().filter(|element| element.name == "transition") {
            for field in read_fields(transition) {
                for event in events.matching(&descriptors(transition)) {
                    events.add_field(&event, field, transition, report);
                }
            }
        }
        events
    }

    fn add_field(&mut self, event: &str, field: &str, element: &Element, report: &mut Report) {
        let fields = self.0.entry(event.to_owned()).or_default();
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
            let near = self.0.range(stem.to_owned()..).map(|(name, _)| name).take_while(|name| name.starts_with(stem));
            events.extend(near.filter(|name| matches(descriptor, name)).cloned());
        }
        events.sort();
        events.dedup();
        events
    }

    pub fn fields(&self, event: &str) -> &[(String, String)] {
        self.0.get(event).map_or(&[], Vec::as_slice)
    }

    pub fn declarations(&self, types: &Types) -> Value {
        Value::list(self.0.iter().map(|(event, fields)| {
            let typed =
                |(field, name): &(String, String)| format!("{name}: {}", types.get(&slot(event, field)).ty.name());
            Value::text(call(&spelling(event), &fields.iter().map(typed).collect::<Vec<_>>()))
        }))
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

fn read_fields(transition: &Element) -> impl Iterator<Item = &str> {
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
