//! Translates an SCXML document to a source whose root is a `Machine`.
//!
//! States and transitions carry over one to one. What a statement cannot do, which is to wait or to depend on a
//! condition, is left to immediate transitions of the machine itself, so the active states are the chart's own.

mod commands;
mod content;
mod data;
mod events;
mod schema;
mod send;
mod states;
mod timers;
mod waiting;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use etho_syntax::Span;

use crate::Value;
use crate::names::{Names, amount};
use crate::report::Report;
use crate::script::{Strength, Type, Types};
use crate::xml::Element;
use commands::Deferred;
use data::{Assigned, Key};
use events::Events;
use send::Callee;
use timers::Timers;

pub(crate) const NAMESPACE: &str = "http://www.w3.org/2005/07/scxml";
/// The namespace of the attributes by which an export says what SCXML cannot.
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
    if !schema::clean(&mut root, report) {
        return None;
    }
    let events = Events::collect(&root, report);
    let (deferred, assigned) = (Deferred::find(&root, &events), Assigned::find(&root));
    let (source, notes) = Types::infer(Type::Int, |types| {
        let mut chart = Chart::new(&root, &events, &deferred, &assigned, types, report.clone());
        (chart.source(), chart.report)
    });
    *report = notes;
    Some(source)
}

/// One translation of a document.
struct Chart<'a> {
    root: &'a Element,
    events: &'a Events,
    deferred: &'a Deferred,
    assigned: &'a Assigned,
    types: &'a mut Types,
    report: Report,
    names: Names,
    call_names: Names,
    state_ids: HashSet<&'a str>,
    keys: Vec<Key>,
    /// Positions in `keys`, by the name in the document.
    key_by_id: HashMap<String, usize>,
    /// The names of the vars that the whole translation shares, by the name that was wished for.
    common_vars: HashMap<String, String>,
    /// With `binding="late"`: the statements that give each state's `<data>` their values.
    late_data: HashMap<Span, Vec<Value>>,
    /// By section, name in the document and parameters.
    calls: BTreeMap<(&'static str, String, BTreeSet<String>), Callee>,
    timers: Timers<'a>,
    /// Transitions that the translation adds to the machine, to give commands.
    own_transitions: Vec<Value>,
    /// Whether a command may be waiting for its turn in the part that is being translated.
    too_early_to_ask: bool,
    /// What `_event` is in the part that is being translated.
    cause: Cause,
    /// Where the attribute that is being translated stands, for messages.
    place: Span,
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
    fn new(
        root: &'a Element,
        events: &'a Events,
        deferred: &'a Deferred,
        assigned: &'a Assigned,
        types: &'a mut Types,
        report: Report,
    ) -> Self {
        let ids = root.descendants().filter(|element| element.name == "data").filter_map(|data| data.get("id"));
        let invokes = root.descendants().any(|element| element.name == "invoke");
        Self {
            root,
            events,
            deferred,
            assigned,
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
            common_vars: HashMap::new(),
            late_data: HashMap::new(),
            timers: Timers::default(),
            own_transitions: Vec::new(),
            too_early_to_ask: false,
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
        let each_think = self.before_each_think();
        if !each_think.is_empty() {
            let fields = [("seconds", Value::bare(0)), ("do", Value::list(each_think)), ("run", node)];
            node = Value::variant("Every", Value::record(fields.map(|(name, value)| (name, Some(value)))));
        }
        if !setup.is_empty() {
            node = Value::variant("Scope", Value::record([("enter", Some(Value::list(setup))), ("run", Some(node))]));
        }
        // A root that ends starts afresh, and a chart does not.
        if root.children_named("final").next().is_some() && etho_attribute(root, "restarts").is_none() {
            node = Value::variant("Once", node);
        }
        let events = self.events.declarations(self.types).into_iter().chain(self.marker_declarations());
        let mut comments = root.comments.clone();
        let holds_no_key =
            |part: &&Element| part.name == "script" || part.name == "datamodel" && part.children.is_empty();
        comments.extend(root.children.iter().filter(holds_no_key).flat_map(|part| part.comments.clone()));
        comments.extend(root.get("name").map(|name| format!("The chart \"{name}\".")));
        let fields = [
            ("think_every", etho_attribute(root, "think-every").map(amount)),
            ("records", Some(self.timer_records())),
            ("params", Some(self.declarations("params"))),
            ("inputs", Some(self.declarations("inputs"))),
            ("vars", Some(self.declarations("vars"))),
            ("shared", Some(self.declarations("shared"))),
            ("actions", Some(self.signatures("actions"))),
            ("commands", Some(self.signatures("commands"))),
            ("queries", Some(self.signatures("queries"))),
            ("events", Some(Value::list(events))),
            ("root", Some(node)),
        ];
        Value::record(fields).commented(&comments).at(root.place)
    }
}

/// A transition without a target that is taken as soon as `when` holds.
fn immediate(when: String, statements: impl IntoIterator<Item = String>) -> Value {
    Value::record([
        ("immediate", Some(Value::bare(true))),
        ("when", Some(Value::text(when))),
        ("do", Some(Value::list(statements.into_iter().map(Value::text)))),
    ])
}

fn etho_attribute<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    let mut ours = element.attributes.iter().filter(|attribute| attribute.namespace.as_deref() == Some(ETHO_NAMESPACE));
    ours.find(|attribute| attribute.name == name).map(|attribute| attribute.value.as_str())
}

fn is_state(element: &Element) -> bool {
    matches!(element.name.as_str(), "state" | "parallel" | "final" | "history")
}
