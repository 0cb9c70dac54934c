//! Events that the chart sends to itself, now or after a delay, and calls to the game.

use super::content::immediate;
use super::{Chart, GAME, events};
use crate::names::{Names, call};
use crate::script::{self, Code, Dialect, Expr, Type};
use crate::source::Value;
use crate::xml::Element;

/// The vars of one delayed `<send>`.
pub(super) struct Timer<'a> {
    send: &'a Element,
    pending: Code,
    sent_at: Code,
    /// Its delay, if that is a constant, and the transition that delivers it.
    delivery: Option<(f64, Value)>,
}

const OWN_PROCESSOR: [&str; 2] = ["http://www.w3.org/TR/scxml/#SCXMLEventProcessor", "scxml"];

impl<'a> Chart<'a> {
    /// Comes first, because a `<cancel>` may stand above its `<send>`.
    pub(super) fn declare_timers(&mut self) {
        for state in self.root.descendants() {
            for block in
                state.children.iter().filter(|child| ["onentry", "onexit", "transition"].contains(&&*child.name))
            {
                for send in block.descendants().filter(|element| element.name == "send" && is_delayed(element)) {
                    self.declare_timer(send, block, state);
                }
            }
        }
    }

    fn declare_timer(&mut self, send: &'a Element, block: &Element, state: &Element) {
        let event = events::sent_name(send).unwrap_or_default();
        let cancels = |cancel: &Element| cancel.name == "cancel" && cancelled_id(cancel).as_deref() == send.get("id");
        let on_exit =
            block.name == "onentry" && state.children_named("onexit").flat_map(|exit| &exit.children).any(cancels);
        if !on_exit && !block.children.iter().take_while(|earlier| earlier.place < send.place).any(cancels) {
            let how =
                "if this is done again before the delay is over, the timer starts afresh and only one event comes";
            self.report.changed(send.place, format!("`{event}` has one timer here: {how}"));
        }
        let comment = format!("The timer of a delayed `{event}`.");
        let pending = self.helper(&format!("{event}_pending"), Some(Type::Bool), &comment);
        let sent_at = self.helper(&format!("{event}_sent_at"), None, "");
        self.timers.push(Timer { send, pending, sent_at, delivery: None });
    }

    /// Of timers that run out in one think, the shortest is delivered first.
    pub(super) fn timer_transitions(&mut self) -> Vec<Value> {
        let mut deliveries: Vec<_> = self.timers.iter_mut().filter_map(|timer| timer.delivery.take()).collect();
        deliveries.sort_by(|a, b| a.0.total_cmp(&b.0));
        deliveries.into_iter().map(|(_, transition)| transition).collect()
    }

    /// A `<raise>` or `<send>`. `in_turn` is the condition for one that is not delayed.
    pub(super) fn send(
        &mut self,
        send: &Element,
        only_if: Option<&Code>,
        in_turn: Option<&Code>,
    ) -> Option<Vec<Value>> {
        let Some(event) = events::sent_name(send) else {
            return self.or_report(Err(format!("this `<{}>` needs an `event` that is a constant", send.name)));
        };
        if let Some(kind) = send.get("type").filter(|kind| !OWN_PROCESSOR.contains(kind)) {
            return self.or_report(Err(format!("etho cannot send events by `{kind}`")));
        }
        let given = self.parameters(send)?;
        self.place = send.place;
        let (verb, arguments) = match send.get("target") {
            Some(GAME) => {
                self.report
                    .changed(send.place, format!("there is no parent chart, so `{event}` is a command to the game"));
                self.call_of("commands", &event, given)?
            }
            None | Some("#_internal") => {
                let next_tick = send.name == "send" && send.get("target").is_none() && !is_delayed(send);
                let verb = format!("{} {}", if next_tick { "send" } else { "raise" }, events::spelling(&event));
                let fields = self.events.fields(&event).iter();
                let slots = fields.map(|(field, _)| (field.as_str(), events::slot(&event, field))).collect();
                (verb, self.arguments(slots, &given)?)
            }
            Some(target) => return self.or_report(Err(format!("etho cannot send events to `{target}`"))),
        };
        match self.timers.iter().position(|timer| timer.send.place == send.place) {
            Some(timer) => self.start_timer(timer, &verb, arguments, only_if),
            None => Some(self.carry_out(&verb, &event, arguments, in_turn)),
        }
    }

    fn start_timer(
        &mut self,
        timer: usize,
        verb: &str,
        values: Vec<Code>,
        only_if: Option<&Code>,
    ) -> Option<Vec<Value>> {
        let Timer { send, pending, sent_at, .. } = &self.timers[timer];
        let (send, pending, sent_at) = (*send, pending.text.clone(), sent_at.text.clone());
        let stem = events::sent_name(send)?;
        let delay = self.delay(send)?;
        let constant = delay.literal.as_ref().and_then(|seconds| seconds.parse().ok()).unwrap_or(f64::INFINITY);
        let (mut statements, seconds) = self.capture(&format!("{stem}_delay"), vec![delay], only_if);
        let (kept, arguments) = self.capture(&stem, values, only_if);
        statements.extend(kept);
        statements.extend([set(&pending, "true", only_if), set(&sent_at, "now", only_if)]);
        let when = format!("{pending} && since({sent_at}) >= {}", seconds[0]);
        let transition = immediate(when, [format!("{pending} = false"), call(verb, &arguments)]);
        self.timers[timer].delivery = Some((constant, transition.at(send.place)));
        Some(statements)
    }

    /// In seconds.
    fn delay(&mut self, send: &Element) -> Option<Code> {
        let attribute = send.attribute("delay").or(send.attribute("delayexpr"))?;
        self.place = attribute.place;
        if let Some(seconds) = constant_delay(send) {
            return Some(Code::number(seconds, true));
        }
        let delay = match script::expression(&attribute.value, Dialect::EcmaScript) {
            Ok(Expr::Binary("+", amount, unit)) if *unit == Expr::Text("s".into()) => script::translate(&amount, self),
            Ok(Expr::Binary("+", amount, unit)) if *unit == Expr::Text("ms".into()) => {
                script::translate(&Expr::Binary("/", amount, Expr::Number(1000.0, true).into()), self)
            }
            _ => {
                Err("a delay is a time such as `2s` or `250ms`, or in `delayexpr` a number plus `'s'` or `'ms'`".into())
            }
        };
        self.or_report(delay.and_then(|delay| delay.to(Type::Float)))
    }

    pub(super) fn cancel(&mut self, cancel: &Element, only_if: Option<&Code>) -> Option<Vec<Value>> {
        let Some(id) = cancelled_id(cancel) else {
            return self.or_report(Err("this `<cancel>` needs a `sendid` that is a constant".to_owned()));
        };
        let timers = self.timers.iter().filter(|timer| timer.send.get("id") == Some(&id));
        let statements: Vec<_> = timers.map(|timer| set(&timer.pending.text, "false", only_if)).collect();
        if statements.is_empty() {
            self.report.ignored(cancel.place, format!("no delayed `<send>` has the id `{id}`, so this is left out"));
        }
        Some(statements)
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
        let (name, arguments) = self.call_of("actions", &name.value, given)?;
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

    /// Declares a command or an action at its first use, and gives its name and the arguments of this use.
    pub(super) fn call_of(
        &mut self,
        section: &'static str,
        original: &str,
        given: Vec<(String, Code)>,
    ) -> Option<(String, Vec<Code>)> {
        let mut spellings = Names::default();
        let spelt = |(name, value): (String, Code)| (spellings.keep(&name, self.place, &mut self.report), value);
        let given: Vec<_> = given.into_iter().map(spelt).collect();
        let declared = self.calls.entry((section, original.to_owned())).or_insert_with(|| {
            let parameters = given.iter().map(|(name, _)| name.clone()).collect();
            (self.call_names.keep(original, self.place, &mut self.report), parameters)
        });
        let (name, parameters) = declared.clone();
        if let Some((extra, _)) = given.iter().find(|(given, _)| !parameters.contains(given)) {
            return self.or_report(Err(format!("`{original}` has one signature, and its first use has no `{extra}`")));
        }
        let slots = parameters.iter().map(|parameter| (parameter.as_str(), format!("{name}({parameter}"))).collect();
        Some((name.clone(), self.arguments(slots, &given)?))
    }

    /// A value for each parameter, which comes with its slot. One that is not given is zero.
    fn arguments(&mut self, parameters: Vec<(&str, String)>, given: &[(String, Code)]) -> Option<Vec<Code>> {
        let argument = |(parameter, slot): (&str, String)| {
            let Some((_, value)) = given.iter().find(|(name, _)| name == parameter) else {
                let ty = self.types.get(&slot).ty;
                self.report.changed(self.place, format!("`{parameter}` is not given, and is sent as {}", ty.zero()));
                return Code::null().to(ty).ok();
            };
            self.types.assign(&slot, value.evidence);
            let converted = value.to(self.types.get(&slot).ty);
            self.or_report(converted)
        };
        parameters.into_iter().map(argument).collect()
    }
}

fn set(key: &str, value: &str, only_if: Option<&Code>) -> Value {
    let select = |test| Code::select(test, &Code::atom(value, Type::Bool), &Code::atom(key, Type::Bool)).text;
    Value::text(format!("{key} = {}", only_if.map_or(value.to_owned(), select)))
}

fn cancelled_id(cancel: &Element) -> Option<String> {
    cancel.get("sendid").map(str::to_owned).or_else(|| events::constant(cancel.get("sendidexpr")?))
}

fn is_delayed(send: &Element) -> bool {
    send.get("delay").or(send.get("delayexpr")).is_some() && constant_delay(send) != Some(0.0)
}

/// In seconds.
fn constant_delay(send: &Element) -> Option<f64> {
    let time = send.get("delay").map(str::to_owned).or_else(|| events::constant(send.get("delayexpr")?))?;
    let (amount, unit) = time.trim().split_at(time.trim().find(char::is_alphabetic).unwrap_or(time.trim().len()));
    let amount: f64 = amount.trim().parse().ok().filter(|amount: &f64| *amount >= 0.0)?;
    match unit {
        "ms" => Some(amount / 1000.0),
        "s" => Some(amount),
        "m" => Some(amount * 60.0),
        "h" => Some(amount * 3600.0),
        _ => (amount == 0.0).then_some(0.0),
    }
}
