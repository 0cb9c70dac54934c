//! Events that the chart sends to itself, and calls to the game.

use super::timers::is_delayed;
use super::{Chart, GAME, events};
use crate::Value;
use crate::names::{Names, call, listed};
use crate::script::{self, Absence, Code, Expr, Fact, Type};
use crate::xml::Element;

const OWN_PROCESSOR: [&str; 2] = ["http://www.w3.org/TR/scxml/#SCXMLEventProcessor", "scxml"];

/// ECMAScript's own functions, which no host supplies.
const BUILT_IN: &str = "eval parseInt parseFloat isNaN isFinite Number String Boolean Array Object Date RegExp Error \
                        Symbol BigInt encodeURI decodeURI encodeURIComponent decodeURIComponent setTimeout setInterval";

/// Ends the name of the parameter that says whether the one before it has a value.
const IS_SET: &str = "_is_set";

/// A command, an action or a query.
#[derive(Clone)]
pub(super) struct Callee {
    pub name: String,
    pub parameters: Vec<String>,
}

impl Chart<'_> {
    /// A `<raise>` or `<send>`.
    pub(super) fn send(&mut self, send: &Element, only_if: Option<&Code>) -> Option<Vec<Value>> {
        let Some(event) = events::sent_name(send) else {
            return self.or_report(Err(format!("this `<{}>` needs an `event` that is a constant", send.name)));
        };
        if let Some(kind) = send.get("type").filter(|kind| !OWN_PROCESSOR.contains(kind)) {
            return self.or_report(Err(format!("etho cannot send events by `{kind}`")));
        }
        if let Some(target) = send.get("target").filter(|target| ![GAME, "#_internal"].contains(target)) {
            return self.or_report(Err(format!("etho cannot send events to `{target}`")));
        }
        let given = self.parameters(send)?;
        self.place = send.place;
        if self.events.is_command(send) {
            let (name, arguments) = self.declare_call("commands", &event, given)?;
            self.report
                .for_game(send.place, format!("only a host would hear `{event}`, so it is the command `{name}`"));
            return match is_delayed(send) {
                true => self.start_timer(send, &name, arguments, only_if),
                false => Some(self.command(send, &name, arguments, only_if)),
            };
        }
        let payload = self.payload(&event, &given)?;
        if is_delayed(send) {
            return self.start_timer(send, &format!("raise {}", events::spelling(&event)), payload, only_if);
        }
        let name = if only_if.is_some() { self.events.conditional_name(&event) } else { event };
        let arguments: Vec<_> = payload.iter().chain(only_if).map(|value| value.text.clone()).collect();
        let (verb, marks) = match send.name == "send" && send.get("target").is_none() {
            true => ("send", self.after_send()),
            false => ("raise", Vec::from_iter(self.after_raise())),
        };
        let statement = Value::text(format!("{verb} {}", call(&events::spelling(&name), &arguments)));
        Some([statement].into_iter().chain(marks).collect())
    }

    /// A value for each of the event's fields.
    fn payload(&mut self, event: &str, given: &[(String, Code)]) -> Option<Vec<Code>> {
        let events = self.events;
        let values = events.fields(event).iter().map(|(field, _)| {
            let value = given.iter().find(|(name, _)| name == field).map(|(_, value)| value.clone());
            let slot = events::slot(event, field);
            let value = self.argument(&slot, &value.unwrap_or(Code::null(Absence::Undefined)))?;
            if value.is_present().text != "true" && events.is_read(&slot) {
                let cause = format!("a transition reads `{field}` of `{event}`, so it must always have a value here");
                return self.or_report(Err(cause));
            }
            Some(value)
        });
        values.collect()
    }

    /// Declares a function of the host's as a command or a query, and gives its name and the arguments of this call.
    pub(super) fn host_call(
        &mut self,
        section: &'static str,
        function: &str,
        arguments: &[Expr],
    ) -> script::Result<Option<(String, Vec<Code>)>> {
        if function.contains('.') || listed(BUILT_IN, function) {
            return Err(format!("etho has no function `{function}`"));
        }
        let mut given = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let name = if arguments.len() == 1 { "value".to_owned() } else { format!("value_{}", index + 1) };
            given.push((name, script::translate(argument, self)?));
        }
        Ok(self.declare_call(section, function, given))
    }

    pub(super) fn query(&mut self, function: &str, arguments: &[Expr]) -> script::Result<Code> {
        if self.too_early_to_ask {
            return Err(format!(
                "`{function}` may be asked in the same step as a command inside an `<if>`, which the game gets only \
                 after the step; ask it in a transition of its own"
            ));
        }
        let Some((name, arguments)) = self.host_call("queries", function, arguments)? else {
            return Ok(Code::bool(false));
        };
        let arguments: Vec<_> = arguments.into_iter().map(|argument| argument.text).collect();
        self.types.note(Fact::SetByGame, &result_slot(&name));
        Ok(Code::key(format!("{name}({})", arguments.join(", ")), &result_slot(&name), self.types))
    }

    /// The `run` of a state that invokes an action.
    pub(super) fn action(&mut self, state: &Element) -> Option<Value> {
        let mut invokes = state.children_named("invoke");
        let invoke = invokes.next()?;
        if let Some(second) = invokes.next() {
            self.report.untranslatable(second.place, "a state can invoke only one action");
        }
        let name = invoke.require("src", &mut self.report)?;
        let given = self.parameters(invoke)?;
        self.place = invoke.place;
        let (name, arguments) = self.declare_call("actions", &name.value, given)?;
        let text = call(&name, &arguments.into_iter().map(|argument| argument.text).collect::<Vec<_>>());
        Some(Value::variant("Do", Value::text(text)).commented(&invoke.all_comments()).at(invoke.place))
    }

    fn parameters(&mut self, element: &Element) -> Option<Vec<(String, Code)>> {
        let mut given = Vec::new();
        for name in element.get("namelist").unwrap_or_default().split_whitespace() {
            given.push((name.to_owned(), self.expression(name, element.place, script::translate)?));
        }
        for param in element.children_named("param") {
            let name = param.require("name", &mut self.report)?.value.clone();
            let source = param.attribute("location").or_else(|| param.require("expr", &mut self.report))?;
            given.push((name, self.expression(&source.value, source.place, script::translate)?));
        }
        Some(given)
    }

    /// Declares a call at its first use, and gives its name and the arguments of this use. A use with other parameters
    /// is a call of its own, since an argument cannot be left out.
    pub(super) fn declare_call(
        &mut self,
        section: &'static str,
        original: &str,
        given: Vec<(String, Code)>,
    ) -> Option<(String, Vec<Code>)> {
        let mut spellings = Names::default();
        let spelt = |(name, value): (String, Code)| (spellings.keep(&name, self.place, &mut self.report), value);
        let given: Vec<_> = given.into_iter().map(spelt).collect();
        let parameters: Vec<_> = given.iter().map(|(name, _)| name.clone()).collect();
        let identity = (section, original.to_owned(), parameters.iter().cloned().collect());
        let callee = self.calls.entry(identity).or_insert_with(|| Callee {
            name: self.call_names.keep(original, self.place, &mut self.report),
            parameters,
        });
        let Callee { name, parameters } = callee.clone();
        let mut arguments = Vec::new();
        for parameter in &parameters {
            let (_, value) = given.iter().find(|(name, _)| name == parameter)?;
            let (slot, is_set) = (parameter_slot(&name, parameter), value.is_present());
            arguments.push(self.argument(&slot, value)?);
            if is_set.text != "true" {
                self.types.note(Fact::MayBeUnset, &slot);
            }
            if self.has_flag(&slot) {
                if is_set.text != "true" {
                    let what = format!(
                        "this can pass `{name}` no value for `{parameter}`; then `{parameter}{IS_SET}` is false"
                    );
                    self.report.for_game(self.place, what);
                }
                arguments.push(is_set);
            }
        }
        Some((name, arguments))
    }

    /// Whether a bool follows the parameter, to say if it has a value. An entity needs none, as it can be `none`.
    fn has_flag(&self, slot: &str) -> bool {
        self.types.noted(Fact::MayBeUnset, slot) && self.types.get(slot).ty != Type::Entity
    }

    /// The value, in the type of the parameter or field that `slot` stands for.
    fn argument(&mut self, slot: &str, value: &Code) -> Option<Code> {
        self.types.assign(slot, value.evidence);
        let converted = match self.types.get(slot).ty {
            Type::Float if !value.is_null() => value.widened(),
            ty => value.to(ty),
        };
        self.or_report(converted)
    }

    pub(super) fn signatures(&self, section: &str) -> Value {
        let calls = self.calls.iter().filter(|((kind, ..), _)| *kind == section);
        Value::list(calls.map(|(_, Callee { name, parameters })| {
            let ty = |slot: String| self.types.get(&slot).ty.name();
            let typed = parameters.iter().flat_map(|parameter| {
                let slot = parameter_slot(name, parameter);
                let flag = self.has_flag(&slot).then(|| format!("{parameter}{IS_SET}: bool"));
                [format!("{parameter}: {}", ty(slot))].into_iter().chain(flag)
            });
            let typed: Vec<_> = typed.collect();
            Value::text(match section {
                "queries" => format!("{name}({}) -> {}", typed.join(", "), ty(result_slot(name))),
                _ => call(name, &typed),
            })
        }))
    }
}

fn parameter_slot(callee: &str, parameter: &str) -> String {
    format!("{callee}({parameter}")
}

fn result_slot(query: &str) -> String {
    format!("{query}()")
}
