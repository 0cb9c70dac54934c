//! Translates an SCXML document to a source whose root is a `Machine`.
//!
//! States and transitions carry over one to one. What a statement cannot do, which is to wait or to depend on a
//! condition, is left to immediate transitions of the machine itself, so the chart gains no states.

mod content;
mod data;
mod events;
mod schema;
mod send;
mod states;

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::names::Names;
use crate::report::{Place, Report};
use crate::script::{Strength, Type, Types};
use crate::source::Value;
use crate::xml::Element;
use data::Key;
use events::Events;
use send::Timer;

pub(crate) const NAMESPACE: &str = "http://www.w3.org/2005/07/scxml";
/// Of the attributes by which an export says what SCXML cannot.
pub(crate) const ETHO_NAMESPACE: &str = "urn:etho:scxml";
/// The `type` of an `<invoke>` that stands for an action.
pub(crate) const ACTION: &str = "urn:etho:action";
/// The `target` of a `<send>` that stands for a command.
pub(crate) const GAME: &str = "#_parent";

/// Built-in names that translated expressions use; all but the first only for an action's end.
const RESERVED: [&str; 4] = ["now", "ended", "succeeded", "failed"];

pub(crate) fn translate(mut root: Element, report: &mut Report) -> Option<Value> {
    if root.name != "scxml" {
        report.malformed(root.place, format!("an SCXML document starts with `<scxml>`, not `<{}>`", root.name));
        return None;
    }
    schema::clean(&mut root, report);
    let events = Events::collect(&root, report);
    let (source, notes) = Types::settle(Type::Int, |types| {
        let mut chart = Chart::new(&root, &events, types, report.clone());
        (chart.source(), chart.report)
    });
    *report = notes;
    Some(source)
}

/// One translation of a document.
struct Chart<'a> {
    root: &'a Element,
    events: &'a Events,
    types: &'a mut Types,
    report: Report,
    names: Names,
    call_names: Names,
    state_ids: HashSet<&'a str>,
    keys: Vec<Key>,
    /// Positions in `keys`, by the name in the document.
    key_by_id: HashMap<String, usize>,
    /// The spelling and the parameters of each command or action, by its section and its name in the document.
    calls: BTreeMap<(&'static str, String), (String, Vec<String>)>,
    timers: Vec<Timer<'a>>,
    /// Transitions of the machine that carry out conditional events and commands.
    deferred: Vec<Value>,
    /// What `_event` is in the part that is being translated.
    cause: Cause,
    /// Of the attribute that is being translated.
    place: Place,
}

#[derive(Clone)]
enum Cause {
    Unknown,
    /// One of these declared events.
    Events(Vec<String>),
    /// The end of the state's action.
    ActionEnded,
}

impl<'a> Chart<'a> {
    fn new(root: &'a Element, events: &'a Events, types: &'a mut Types, report: Report) -> Self {
        let ids = root.descendants().filter(|element| element.name == "data").filter_map(|data| data.get("id"));
        let invokes = root.descendants().any(|element| element.name == "invoke");
        Self {
            root,
            events,
            types,
            report,
            names: Names::new(if invokes { &RESERVED } else { &RESERVED[..1] }, ids),
            call_names: Names::for_calls([]),
            state_ids: root
                .descendants()
                .filter(|element| is_state(element))
                .filter_map(|state| state.get("id"))
                .collect(),
            keys: Vec::new(),
            key_by_id: HashMap::new(),
            calls: BTreeMap::new(),
            timers: Vec::new(),
            deferred: Vec::new(),
            cause: Cause::Unknown,
            place: root.place,
        }
    }

    fn source(&mut self) -> Value {
        let root = self.root;
        for (event, fields) in events::exported(root) {
            for (field, ty) in fields {
                self.types.suggest(&events::slot(event, field), Strength::Declared, ty);
            }
        }
        self.declare_timers();
        let mut setup = self.datamodel();
        for script in root.children_named("script") {
            setup.extend(self.script(script, None).into_iter().map(|statement| statement.at(script.place)));
        }
        let mut node = self.machine();
        if !setup.is_empty() {
            node = Value::variant("Scope", Value::record([("enter", Some(Value::list(setup))), ("run", Some(node))]));
        }
        // A root that ends starts afresh, and a chart does not.
        if root.children_named("final").next().is_some() && etho_attribute(root, "restarts").is_none() {
            node = Value::variant("Once", node);
        }
        let untimed = |send: &&Element| ["target", "delay", "delayexpr"].iter().all(|name| send.get(name).is_none());
        let sends = root.descendants().filter(|element| element.name == "send").filter(untimed).count();
        let mut comments = root.comments.clone();
        let holds_no_key =
            |part: &&Element| part.name == "script" || part.name == "datamodel" && part.children.is_empty();
        comments.extend(root.children.iter().filter(holds_no_key).flat_map(|part| part.comments.clone()));
        comments.extend(root.get("name").map(|name| format!("The chart \"{name}\".")));
        let fields = [
            ("think_every", etho_attribute(root, "think-every").map(Value::amount)),
            // The default has room for 8, which the game's events need.
            ("max_events", (sends > 0).then(|| Value::bare((8 + 2 * sends).min(1024)))),
            ("params", Some(self.declarations("params"))),
            ("inputs", Some(self.declarations("inputs"))),
            ("vars", Some(self.declarations("vars"))),
            ("shared", Some(self.declarations("shared"))),
            ("actions", Some(self.signatures("actions"))),
            ("commands", Some(self.signatures("commands"))),
            ("events", Some(self.events.declarations(self.types))),
            ("root", Some(node)),
        ];
        Value::record(fields).commented(&comments).at(root.place)
    }

    fn signatures(&self, section: &str) -> Value {
        let calls = self.calls.iter().filter(|((kind, _), _)| *kind == section);
        Value::list(calls.map(|(_, (name, parameters))| {
            let typed =
                |parameter| format!("{parameter}: {}", self.types.get(&format!("{name}({parameter}")).ty.name());
            Value::text(crate::names::call(name, &parameters.iter().map(typed).collect::<Vec<_>>()))
        }))
    }
}

fn etho_attribute<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    let mut ours = element.attributes.iter().filter(|attribute| attribute.namespace.as_deref() == Some(ETHO_NAMESPACE));
    ours.find(|attribute| attribute.name == name).map(|attribute| attribute.value.as_str())
}

fn is_state(element: &Element) -> bool {
    matches!(element.name.as_str(), "state" | "parallel" | "final" | "history")
}
