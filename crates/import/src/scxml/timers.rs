//! Delayed `<send>`s, as vars and transitions of the machine.
//!
//! SCXML hands a chart one such event at a time, in order of their deadlines, and only once it has dealt with all that
//! came before. To learn that no raised event waits, the machine raises a marker and sees whether any other is raised
//! before the marker arrives.

use super::waiting::{LIST_FUNCTIONS, MOST_WAITING, Waiting};
use super::{Chart, events, immediate, is_state};
use crate::Value;
use crate::names::{call, quoted};
use crate::script::{self, Code, Dialect, Expr, Type};
use crate::xml::Element;

#[derive(Default)]
pub(super) struct Timers<'a> {
    all: Vec<Timer<'a>>,
    /// There is one timer, and no other event of the chart's own that it could overtake. It needs no marker.
    alone: bool,
    /// The chart also sends itself events without a delay.
    has_plain_sends: bool,
}

struct Timer<'a> {
    send: &'a Element,
    waiting: Waiting,
    /// The delay in seconds, and the statement that delivers the event.
    delivery: Option<(String, String)>,
}

impl<'a> Chart<'a> {
    /// Comes first, because a `<cancel>` may stand above its `<send>`.
    pub(super) fn declare_timers(&mut self) {
        let mut sends = Vec::new();
        find_delayed(self.root, &mut sends);
        let sent_now = |element: &Element| element.name == "send" && !is_delayed(element);
        let to_itself = |send: &Element| sent_now(send) && !self.events.is_command(send);
        let nested_final = |state: &Element| is_state(state) && state.children_named("final").next().is_some();
        let others = self.root.descendants().any(|it| it.name == "raise" || to_itself(it) || nested_final(it));
        self.timers.has_plain_sends = self.root.descendants().any(|it| to_itself(it) && it.get("target").is_none());
        self.timers.alone = matches!(sends[..], [(_, true)]) && !others;
        let has_lists = sends.iter().any(|(_, single)| !single);
        self.call_names.reserve(if has_lists { &LIST_FUNCTIONS } else { &[] });
        let item = if has_lists { self.names.invent("timer") } else { String::new() };
        for (send, single) in sends {
            let event = events::sent_name(send).unwrap_or_default();
            let waiting = if single {
                let ty = if self.timers.alone { Type::Bool } else { Type::Int };
                let comment = format!("The timer of a delayed `{event}`.");
                let pending = self.helper_var(&format!("{event}_pending"), Some(ty), &comment).text;
                Waiting::One { pending, sent_at: self.helper_var(&format!("{event}_sent_at"), None, "").text }
            } else {
                let record = self.call_names.invent(&format!("{event}_timer"));
                let comment = format!("The timers of a delayed `{event}`.");
                let list = self.typed_var(&format!("{event}_timers"), &Waiting::list_type(&record), &comment);
                Waiting::Many { list, record, item: item.clone(), fields: Vec::new() }
            };
            self.timers.all.push(Timer { send, waiting, delivery: None });
        }
    }

    pub(super) fn timer_records(&self) -> Value {
        Value::list(self.timers.all.iter().filter_map(|timer| timer.waiting.record()).map(Value::text))
    }

    /// The statements of a delayed `<send>`, which calls `verb` with the values once its time has come.
    pub(super) fn start_timer(
        &mut self,
        send: &Element,
        verb: &str,
        values: Vec<Code>,
        only_if: Option<&Code>,
    ) -> Option<Vec<Value>> {
        let timer = self.timers.all.iter().position(|timer| timer.send.place == send.place)?;
        let (event, delay) = (events::sent_name(send)?, self.delay(send)?);
        let mut statements = Vec::new();
        let mut number = "true".to_owned();
        if !self.timers.alone {
            number = self.common("timers_started", Some(Type::Int), "");
            statements.push(Value::text(format!("{number} += 1")));
        }
        let mut waiting = self.timers.all[timer].waiting.clone();
        let (seconds, arguments) = match &mut waiting {
            Waiting::One { pending, sent_at } => {
                let (kept_delay, seconds) = self.capture(&format!("{event}_delay"), vec![delay], only_if);
                let (kept_values, arguments) = self.capture(&event, values, only_if);
                statements.extend(kept_delay.into_iter().chain(kept_values));
                statements.extend([set(pending, &number, only_if), set(sent_at, "now", only_if)]);
                (seconds.concat(), arguments)
            }
            Waiting::Many { list, record, item, fields } => {
                let wanted = only_if.cloned().unwrap_or(Code::bool(true));
                let room = |comparison| {
                    let (length, most) = (Code::atom(format!("len({list})"), Type::Int), MOST_WAITING as f64);
                    wanted.and(&Code::binary(comparison, &length, &Code::number(most, true), Type::Bool))
                };
                let or_zero = |test, value: &str| Code::choice(Some(&test), value, "0");
                let mut element = vec![or_zero(room("<"), &number), "now".to_owned()];
                // A constant needs no field.
                let mut keep = |field: String, value: Code, owner: &str| {
                    if value.literal.is_some() {
                        return value.text;
                    }
                    fields.push(format!("{field}: {}", value.ty().name()));
                    element.push(value.text);
                    format!("{owner}.{field}")
                };
                let seconds = keep("delay".to_owned(), delay, item);
                let next = self.common("next_timer", Some(Type::Int), "");
                let chosen = format!("best({item} in {list} where {item}.number == {next}, 0)");
                let arguments = (1..).zip(values).map(|(nth, value)| keep(format!("value_{nth}"), value, &chosen));
                let arguments = arguments.collect();
                let refused = self.count_refusals(send, &event)?;
                statements.extend(
                    [
                        format!("{refused} += {}", or_zero(room(">="), "1")),
                        format!("push({list}, {})", call(record, &element)),
                        format!("remove({item} in {list}, {item}.number == 0)"),
                    ]
                    .map(Value::text),
                );
                (seconds, arguments)
            }
        };
        let timer = &mut self.timers.all[timer];
        (timer.waiting, timer.delivery) = (waiting, Some((seconds, call(verb, &arguments))));
        Some(statements)
    }

    /// A var that counts the events for which a `<send>` had no room. The game is told of each.
    fn count_refusals(&mut self, send: &Element, event: &str) -> Option<String> {
        let refused = self.helper_var(&format!("{event}_refused"), Some(Type::Int), "").text;
        let (name, _) = self.declare_call("commands", "timers_full", vec![("event".into(), Code::text(event))])?;
        let what = format!(
            "up to {MOST_WAITING} of these can wait at once; for any more, the game gets the command `{name}`. A \
             `<cancel>` as its state is left would make one enough"
        );
        self.report.for_game(send.place, what);
        let complain = [format!("{refused} -= 1"), call(&name, &[quoted(event)])];
        self.own_transitions.push(immediate(format!("{refused} > 0"), complain).at(send.place));
        Some(refused)
    }

    /// The delay of a `<send>`, in seconds.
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
        let timers = self.timers.all.iter().filter(|timer| timer.send.get("id") == Some(&id));
        let statements = timers.map(|timer| match &timer.waiting {
            Waiting::One { pending, .. } => set(pending, if self.timers.alone { "false" } else { "0" }, only_if),
            Waiting::Many { list, item, .. } => Value::text(match only_if {
                Some(test) => format!("remove({item} in {list}, {})", test.text),
                None => format!("clear({list})"),
            }),
        });
        let statements: Vec<_> = statements.collect();
        if statements.is_empty() {
            self.report.ignored(cancel.place, format!("no delayed `<send>` has the id `{id}`, so this is left out"));
        }
        Some(statements)
    }

    pub(super) fn has_markers(&self) -> bool {
        !self.timers.all.is_empty() && !self.timers.alone
    }

    /// What follows a `raise`, or the entry of a final state, which raises `done.state`.
    pub(super) fn after_raise(&mut self) -> Option<Value> {
        self.has_markers().then(|| Value::text(format!("{} = true", self.common("raised", Some(Type::Bool), ""))))
    }

    /// What follows a `send` without a delay: a marker, which tells the timers when that event has been dealt with.
    pub(super) fn after_send(&mut self) -> Vec<Value> {
        if !self.has_markers() {
            return Vec::new();
        }
        let sent = self.common("sends_made", Some(Type::Int), "");
        [format!("{sent} += 1"), format!("send {}({sent})", self.events.free_name("send_arrived"))]
            .map(Value::text)
            .into()
    }

    pub(super) fn marker_declarations(&self) -> Vec<Value> {
        let mut markers = vec![self.events.free_name("timer_check")];
        markers.extend(self.timers.has_plain_sends.then(|| self.events.free_name("send_arrived") + "(number: int)"));
        markers.into_iter().filter(|_| self.has_markers()).map(Value::text).collect()
    }

    /// The transitions on the markers. Every state whose `*` would match them has them too, so each may run twice.
    pub(super) fn marker_transitions(&mut self) -> Vec<Value> {
        if !self.has_markers() {
            return Vec::new();
        }
        let mut markers = vec![("timer_check", format!("{} = true", self.common("checked", Some(Type::Bool), "")))];
        if self.timers.has_plain_sends {
            markers.push(("send_arrived", self.common("sends_arrived", Some(Type::Int), "") + " = event.number"));
        }
        let transition = |(marker, statement): (&str, String)| {
            let on = Value::text(self.events.free_name(marker));
            Value::record([("on", Some(on)), ("do", Some(Value::list([Value::text(statement)])))])
        };
        markers.into_iter().map(transition).collect()
    }

    /// The statements that each think begins with.
    pub(super) fn before_each_think(&mut self) -> Vec<Value> {
        if !self.has_markers() || !self.timers.has_plain_sends {
            return Vec::new();
        }
        let (sent, earlier, came) = self.send_counters();
        [format!("{earlier} = {sent}"), format!("{came} = false")].map(Value::text).into()
    }

    fn send_counters(&mut self) -> (String, String, String) {
        let comment = "A timer waits for the events that the chart sent in earlier thinks, or after an earlier timer.";
        let earlier = self.common("earlier_sends", Some(Type::Int), comment);
        (self.common("sends_made", Some(Type::Int), ""), earlier, self.common("timer_came", Some(Type::Bool), ""))
    }

    /// The machine's transitions that deliver the events whose time has come.
    pub(super) fn timer_transitions(&mut self) -> Vec<Value> {
        let timers = self.timers.all.iter().filter_map(|timer| {
            timer.delivery.clone().map(|(delay, deliver)| (timer.send.place, timer.waiting.clone(), delay, deliver))
        });
        let timers: Vec<_> = timers.collect();
        if !self.has_markers() {
            let [(place, Waiting::One { pending, sent_at }, delay, deliver)] = &timers[..] else { return Vec::new() };
            let statements = [format!("{pending} = false"), deliver.clone()];
            return vec![immediate(format!("{pending} && since({sent_at}) >= {delay}"), statements).at(*place)];
        }
        let [raised, checked, checking] =
            ["raised", "checked", "checking"].map(|name| self.common(name, Some(Type::Bool), ""));
        let [overdue, next] = ["most_overdue", "next_timer"].map(|name| self.common(name, Some(Type::Int), ""));
        let checked_at = self.common("checking_since", None, "");
        let (mut sends_arrived, mut on_delivery) = (String::new(), None);
        if self.timers.has_plain_sends {
            let ((sent, earlier, came), arrived) =
                (self.send_counters(), self.common("sends_arrived", Some(Type::Int), ""));
            sends_arrived = format!(" && {arrived} >= ({came} ? {sent} : {earlier})");
            on_delivery = Some(format!("{came} = true"));
        }
        let check = [format!("{raised} = false"), format!("raise {}", self.events.free_name("timer_check"))];
        let (mut deliveries, mut checks, mut latest, mut first) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (place, waiting, delay, deliver) in timers {
            let due = waiting.any_due(&delay) + &sends_arrived;
            latest.push(waiting.find_latest(&delay, &overdue));
            first.push(waiting.find_first(&delay, &overdue, &next));
            let (is_chosen, free) = waiting.take(&next);
            let statements = [deliver, free, format!("{next} = 0")].into_iter().chain(on_delivery.clone());
            deliveries.push(immediate(format!("{next} > 0 && {is_chosen}"), statements).at(place));
            // A check of an earlier think was lost with the raised events that a fault drops.
            let begin = [format!("{checking} = true"), format!("{checked_at} = now")].into_iter().chain(check.clone());
            checks.push(immediate(format!("{due} && (!{checking} || since({checked_at}) > 0)"), begin).at(place));
        }
        let again =
            immediate(format!("{checked} && {raised}"), [format!("{checked} = false")].into_iter().chain(check));
        let reset = [format!("{checked} = false"), format!("{checking} = false"), format!("{overdue} = 0")];
        // While a send has yet to arrive, none is chosen.
        let hold_back = (!sends_arrived.is_empty()).then(|| format!("{next} = {next} > 0{sends_arrived} ? {next} : 0"));
        let choose = immediate(checked, reset.into_iter().chain(latest).chain(first).chain(hold_back));
        let comment = "Once no raised event waits, the timer with the earliest deadline is delivered.".to_owned();
        [again.commented(&[comment]), choose].into_iter().chain(deliveries).chain(checks).collect()
    }
}

/// Adds each delayed `<send>`, and whether at most one of its events can wait at a time.
fn find_delayed<'a>(state: &'a Element, found: &mut Vec<(&'a Element, bool)>) {
    for block in &state.children {
        if is_state(block) {
            find_delayed(block, found);
            continue;
        }
        for send in block.descendants().filter(|element| element.name == "send" && is_delayed(element)) {
            let cancels = |cancel: &Element| {
                cancel.name == "cancel" && cancelled_id(cancel).is_some_and(|id| send.get("id") == Some(&id))
            };
            let before = block.children.iter().take_while(|earlier| earlier.place < send.place).any(cancels);
            let on_exit = state.children_named("onexit").flat_map(|exit| &exit.children).any(cancels);
            found.push((send, before || block.name == "onentry" && on_exit));
        }
    }
}

fn set(key: &str, value: &str, only_if: Option<&Code>) -> Value {
    Value::text(format!("{key} = {}", Code::choice(only_if, value, key)))
}

fn cancelled_id(cancel: &Element) -> Option<String> {
    cancel.get("sendid").map(str::to_owned).or_else(|| events::constant(cancel.get("sendidexpr")?))
}

pub(super) fn is_delayed(send: &Element) -> bool {
    send.get("delay").or(send.get("delayexpr")).is_some() && constant_delay(send) != Some(0.0)
}

/// The delay of a `<send>` in seconds, if it is a constant.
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
