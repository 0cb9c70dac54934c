//! Writes a behavior whose root is a machine as SCXML.
//!
//! What SCXML cannot say, such as a key's type, goes in attributes of etho's own namespace, which other tools pass
//! over and an import reads back.

mod content;
mod expression;
mod states;

use std::collections::HashSet;

use etho_compiler::ir::{Behavior, Key, Machine, Node, NodeKind, Role, Span, Statement, Type};
use etho_compiler::{Session, Sources};

use crate::Translation;
use crate::report::Report;
use crate::scxml::{ETHO_NAMESPACE, NAMESPACE};
use etho_xml::Element;

/// Translates the source at `path`, whose root must be a `Machine`, to SCXML with the ECMAScript data model.
pub fn export_scxml(sources: &dyn Sources, path: &str) -> Translation {
    let mut session = Session::new(sources);
    let Some(behavior) = session.behavior(path) else {
        return Translation { output: None, report: session.finish().without_warnings() };
    };
    let mut report = Report::on(session.files().clone());
    let output = document(&behavior, &mut report).map(|root| etho_xml::DECLARATION.to_owned() + &root.to_xml(4));
    report.finish(output)
}

fn document(behavior: &Behavior, report: &mut Report) -> Option<Element> {
    let (mut node, mut once, mut setup): (Option<&Node>, _, &[Statement]) = (behavior.root.as_ref(), false, &[]);
    let machine = loop {
        node = node.map(Node::looked_through);
        let kind = node.map(|node| &node.kind);
        if let Some(machine) = node.and_then(Node::machine) {
            break machine;
        } else if let Some(NodeKind::Once(inner)) = kind {
            (node, once) = (Some(&**inner), true);
        } else if let Some(NodeKind::Scope { enter, exit, run }) = kind
            && exit.is_empty()
            && setup.is_empty()
        {
            (node, setup) = (Some(&**run), enter);
        } else {
            let span = node.map_or(behavior.span, |node| node.span);
            report.untranslatable(span, "only a behavior whose root is a `Machine` can be written as SCXML");
            return None;
        }
    };
    let mut exporter = Exporter {
        behavior,
        machine,
        report,
        ids: Vec::new(),
        adds_events: states::adds_events(machine),
        timer_flags: Vec::new(),
        no_outer_transition: Vec::new(),
        elements: Vec::new(),
        said: HashSet::new(),
    };
    Some(exporter.scxml(once, setup))
}

struct Exporter<'a> {
    behavior: &'a Behavior,
    machine: &'a Machine,
    report: &'a mut Report,
    /// The SCXML `id` of each state.
    ids: Vec<String>,
    /// The chart gets events that the machine has not, which `*` must not match.
    adds_events: bool,
    /// The `<data>` that remember that an `after` has passed.
    timer_flags: Vec<Element>,
    /// The conditions that no polled transition of an enclosing state is enabled. SCXML would prefer the inner state's.
    no_outer_transition: Vec<String>,
    /// The local and the ECMAScript name of each loop around the expression that is being written, outermost first.
    elements: Vec<(u32, String)>,
    /// Warnings that are given once for the whole file.
    said: HashSet<String>,
}

impl Exporter<'_> {
    fn scxml(&mut self, once: bool, setup: &[Statement]) -> Element {
        let behavior = self.behavior;
        self.name_states();
        let mut root = Element::new("scxml")
            .with("xmlns", NAMESPACE)
            .with("xmlns:etho", ETHO_NAMESPACE)
            .with("version", "1.0")
            .with("datamodel", "ecmascript")
            .with("name", xml_id(&behavior.name));
        root.comment = behavior.about.clone();
        if behavior.think_every > 0.0 {
            root = root.with("etho:think-every", behavior.think_every.to_string());
        }
        if !behavior.events.is_empty() {
            root = root.with("etho:events", self.event_signatures());
        }
        if let Some(last) = self.top_level_final().filter(|_| !once) {
            self.differs(last, "an SCXML chart stops for good in a top-level final state; it does not start afresh");
            root = root.with("etho:restarts", "true");
        }
        let mut data: Vec<_> = behavior.keys.iter().map(|key| self.data(key)).collect();
        root.children.extend(self.setup(setup));
        let mut root = self.top_level(root);
        let below = std::mem::take(&mut root.children);
        data.append(&mut self.timer_flags);
        root.add_holding(Element::new("datamodel"), data);
        root.children.extend(below);
        root
    }

    fn data(&mut self, key: &Key) -> Element {
        let start = self.default(key);
        let mut data = Element::new("data").with("id", self.key_name(key)).with("expr", start);
        if let Some(ty) = plain_type(key.ty).filter(|_| key.capacity.is_none()) {
            data = data.with("etho:type", ty);
        }
        if let Some((low, high)) = key.range {
            data = data.with("etho:range", format!("{}..{}", bound(low, key.ty), bound(high, key.ty)));
        }
        match key.role {
            Role::Var => data,
            Role::Param => data.with("etho:section", "params"),
            Role::Input => data.with("etho:section", "inputs"),
            Role::Shared => {
                self.differs(key.span, format!("SCXML has no squads, so each chart has its own `{}`", key.name));
                data.with("etho:section", "shared")
            }
        }
    }

    fn event_signatures(&mut self) -> String {
        let signatures = self.behavior.events.iter().map(|event| {
            let typed = event
                .params
                .iter()
                .map(|field| format!("{}: {}", field.name, plain_type(field.ty).unwrap_or("entity")));
            crate::names::call(&self.event_name(&event.name, event.span), &typed.collect::<Vec<_>>())
        });
        signatures.collect::<Vec<_>>().join("; ")
    }

    fn differs(&mut self, span: Span, how: impl Into<String>) {
        let how = how.into();
        if self.said.insert(how.clone()) {
            self.report.changed(span, how);
        }
    }

    fn renamed(&mut self, span: Span, original: &str, name: String) -> String {
        let message = format!("`{original}` cannot be spelt in SCXML, so it is called `{name}`");
        if name != original && self.said.insert(message.clone()) {
            self.report.renamed(span, message);
        }
        name
    }
}

fn plain_type(ty: Type) -> Option<&'static str> {
    match ty {
        Type::Bool => Some("bool"),
        Type::Int => Some("int"),
        Type::Float => Some("float"),
        Type::Entity => Some("entity"),
        Type::Text | Type::Enum(_) => Some("text"),
        Type::Vec3 | Type::Moment | Type::Record(_) => None,
    }
}

/// An end of a range, in the fewest digits that give it back.
fn bound(end: f64, ty: Type) -> String {
    if ty == Type::Int { end.to_string() } else { (end as f32).to_string() }
}

/// The nearest thing to `name` that XML allows as an id.
fn xml_id(name: &str) -> String {
    let allowed = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
    let id = name.replace(|letter| !allowed(letter), "_");
    if id.starts_with(|first: char| first.is_alphabetic() || first == '_') { id } else { format!("_{id}") }
}
