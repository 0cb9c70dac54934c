//! States and their transitions.

use std::collections::HashSet;

use super::{Cause, Chart, etho_attribute, events, is_state};
use crate::Value;
use crate::script;
use crate::xml::Element;

impl<'a> Chart<'a> {
    pub(super) fn machine(&mut self) -> Value {
        let root = self.root;
        if !root.children.iter().any(is_state) {
            self.report.malformed(root.place, "this chart has no states");
        }
        let (initial, enter) = self.initial(root);
        if let Some(statement) = enter.first() {
            let place = statement.origin.unwrap_or(root.place);
            self.report.untranslatable(place, "a machine has no `enter`; move this to the first state's `<onentry>`");
        }
        let states = self.states(root);
        let own = self.transitions(root);
        // The chart's own come last, so that one that is always enabled cannot hold up the others.
        let transitions =
            std::mem::take(&mut self.own_transitions).into_iter().chain(self.timer_transitions()).chain(own);
        let fields = [("initial", initial), ("transitions", Some(Value::list(transitions))), ("states", Some(states))];
        Value::variant("Machine", Value::record(fields))
    }

    fn states(&mut self, parent: &'a Element) -> Value {
        let states = parent.children.iter().filter(|child| is_state(child));
        let states = states.map(|state| match state.name.as_str() {
            "history" => vec![self.history(state)],
            _ => self.state(state, parent.name == "scxml"),
        });
        Value::list(states.flatten())
    }

    /// The state, and for some finals a second one.
    fn state(&mut self, state: &'a Element, outermost: bool) -> Vec<Value> {
        let mut comments = state.comments.clone();
        let mut blocks = |name| {
            let blocks = state.children_named(name).flat_map(|block| {
                let mut statements = self.block(&block.children, None);
                match statements.first_mut() {
                    Some(first) => drop(first.comments.splice(..0, block.comments.clone())),
                    None => comments.extend(block.all_comments()),
                }
                statements
            });
            blocks.collect::<Vec<_>>()
        };
        let (mut enter, mut exit) = (blocks("onentry"), blocks("onexit"));
        enter.splice(..0, self.late_data.remove(&state.place).unwrap_or_default());
        let (initial, by_default) = self.initial(state);
        enter.extend(by_default);
        let parallel = state.name == "parallel" && state.children.iter().any(is_state);
        let result = if etho_attribute(state, "result") == Some("Failure") { "Failure" } else { "Success" };
        let mut result = (state.name == "final").then(|| Value::word(result));
        let (mut transitions, mut end) = (self.transitions(state), None);
        if result.is_some() && !outermost {
            enter.extend(self.after_raise());
        } else if result.is_some() && !self.deferred.commands.is_empty() {
            // The machine must not end while commands wait for their turn, so a second state ends it.
            let mut name = format!("{}_end", state.get("id").unwrap_or_default());
            while self.state_ids.contains(name.as_str()) {
                name.push('_');
            }
            enter.append(&mut exit);
            let when = Value::text(self.no_command_waits().text);
            let fields = [("to", Value::text(&name)), ("immediate", Value::bare(true)), ("when", when)];
            transitions.push(Value::record(fields.map(|(name, value)| (name, Some(value)))));
            end = Some(Value::record([("name", Some(Value::text(name))), ("final", result.take())]));
        }
        let fields = [
            ("name", state.get("id").map(Value::text)),
            ("parallel", parallel.then(|| Value::bare(true))),
            ("final", result),
            ("initial", initial),
            ("enter", Some(Value::list(enter))),
            ("exit", Some(Value::list(exit))),
            ("run", self.action(state)),
            ("transitions", Some(Value::list(transitions))),
            ("states", Some(self.states(state))),
        ];
        [Value::record(fields).commented(&comments).at(state.place)].into_iter().chain(end).collect()
    }

    fn history(&mut self, history: &Element) -> Value {
        let depth = match history.get("type") {
            Some("deep") => "Deep",
            Some("shallow") | None => "Shallow",
            Some(other) => {
                self.report.malformed(history.place, format!("a history is `shallow` or `deep`, not `{other}`"));
                "Shallow"
            }
        };
        let default = self.default_transition(history);
        if let Some(content) = default.and_then(|transition| transition.children.first()) {
            let message = "a history's default has no `do` in etho; move this to its target's `<onentry>`";
            self.report.untranslatable(content.place, message);
        }
        let fields = [
            ("name", history.get("id").map(Value::text)),
            ("history", Some(Value::word(depth))),
            ("initial", default.and_then(|transition| targets(transition, "target"))),
        ];
        Value::record(fields).commented(&history.all_comments()).at(history.place)
    }

    /// The `initial` field, and the statements of an `<initial>` element's transition.
    fn initial(&mut self, state: &'a Element) -> (Option<Value>, Vec<Value>) {
        let mut elements = state.children_named("initial");
        let Some(initial) = elements.next() else { return (targets(state, "initial"), Vec::new()) };
        if elements.next().is_some() {
            self.report.malformed(initial.place, "a state has only one `<initial>`");
        }
        let Some(transition) = self.default_transition(initial) else { return (targets(state, "initial"), Vec::new()) };
        if state.get("initial").is_some_and(|named| Some(named) != transition.get("target")) {
            self.report.malformed(initial.place, "this disagrees with the state's `initial` attribute");
        }
        if !transition.children.is_empty() && entered_from_outside(state, self.root) {
            let message = "etho cannot tell this entry from one that names an inner state, which the chart also has; \
                           move these statements to the `<onentry>` of a new first state";
            self.report.untranslatable(transition.place, message);
        }
        let comments = [initial.comments.clone(), transition.comments.clone()].concat();
        let field = targets(transition, "target").map(|field| field.commented(&comments));
        (field, self.block(&transition.children, None))
    }

    fn default_transition<'e>(&mut self, owner: &'e Element) -> Option<&'e Element> {
        let transition = owner.children.first()?;
        if owner.children.len() > 1 || transition.get("event").or(transition.get("cond")).is_some() {
            let message = format!("`<{}>` takes one transition, without an `event` or `cond`", owner.name);
            self.report.malformed(transition.place, message);
        }
        transition.require("target", &mut self.report).map(|_| transition)
    }

    fn transitions(&mut self, state: &'a Element) -> Vec<Value> {
        let awaited: Vec<_> = state.children_named("transition").flat_map(events::descriptors).collect();
        let mut transitions = self.events.filters(&awaited);
        if state.name == "scxml" || awaited.iter().any(|descriptor| descriptor == "*") {
            transitions.extend(self.marker_transitions());
        }
        transitions.extend(state.children_named("transition").map(|transition| self.transition(transition, state)));
        transitions
    }

    fn transition(&mut self, transition: &'a Element, source: &Element) -> Value {
        let mut on = events::descriptors(transition);
        let action = source.children_named("invoke").find_map(|invoke| invoke.get("id"));
        let action_ended = action.is_some_and(|id| on == [format!("done.invoke.{id}")]);
        self.cause = match action_ended {
            true => Cause::ActionEnded,
            false if on.is_empty() => Cause::Unknown,
            false => Cause::Events(self.events.matching(&on)),
        };
        let cond = transition.attribute("cond");
        let mut when = cond.and_then(|cond| self.expression(&cond.value, cond.place, script::condition));
        if action_ended {
            let ended = script::Code::atom("ended", script::Type::Bool);
            when = Some(when.filter(|when| when.text != "true").map_or(ended.clone(), |when| ended.and(&when)));
            on.clear();
        }
        if on.is_empty() && !self.deferred.commands.is_empty() {
            when = Some(self.no_command_waits().and(&when.unwrap_or(script::Code::bool(true))));
        }
        // Every event that a transition matches must have the fields that it reads, and the timers' markers have none.
        if self.has_markers() && on.iter().any(|it| it == "*") && events::read_fields(transition).next().is_some() {
            on = self.events.matching(&on);
        }
        let statements = self.block(&transition.children, None);
        self.cause = Cause::Unknown;

        let to = targets(transition, "target");
        let polled = action_ended || etho_attribute(transition, "polled").is_some() && to.is_some();
        let internal = match transition.get("type") {
            Some("internal") => to.is_some() && source.name == "state" && source.children.iter().any(is_state),
            Some("external") | None => false,
            Some(other) => {
                self.report
                    .malformed(transition.place, format!("a transition is `internal` or `external`, not `{other}`"));
                false
            }
        };
        let comments = if statements.is_empty() { transition.all_comments() } else { transition.comments.clone() };
        let fields = [
            ("to", to),
            ("immediate", (on.is_empty() && !polled).then(|| Value::bare(true))),
            ("on", one_or_many(on.iter().map(String::as_str))),
            ("internal", internal.then(|| Value::bare(true))),
            ("when", when.map(|when| Value::text(when.text).at(cond.map_or(transition.place, |cond| cond.place)))),
            ("do", Some(Value::list(statements))),
        ];
        Value::record(fields).commented(&comments).at(transition.place)
    }
}

fn targets(element: &Element, attribute: &str) -> Option<Value> {
    let attribute = element.attribute(attribute)?;
    Some(one_or_many(attribute.value.split_whitespace())?.at(attribute.place))
}

fn one_or_many<'n>(names: impl Iterator<Item = &'n str>) -> Option<Value> {
    let mut names: Vec<Value> = names.map(Value::text).collect();
    if names.len() > 1 { Some(Value::list(names)) } else { names.pop() }
}

/// Whether anything outside the state, or one of its own external transitions, names a state inside it.
fn entered_from_outside(state: &Element, root: &Element) -> bool {
    let inner = state.descendants().skip(1).filter(|element| is_state(element));
    let inner: HashSet<&str> = inner.filter_map(|state| state.get("id")).collect();
    let below = state.children.iter().filter(|child| child.name != "transition").flat_map(Element::descendants);
    let inside: HashSet<_> = below.chain([state]).map(|element| element.place).collect();
    let outside = root.descendants().filter(|element| !inside.contains(&element.place));
    let mut named = outside.filter_map(|element| element.get("target").or(element.get("initial")));
    named.any(|ids| ids.split_whitespace().any(|id| inner.contains(id)))
}
