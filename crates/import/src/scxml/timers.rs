//! Delayed `<send>`s, as vars and transitions of the machine.
//!
//! SCXML hands a chart one such event at a time, in order of their deadlines, and only once it has dealt with all that
//! came before. To learn that no raised event waits, the machine raises a marker and sees whether any other is raised
//! before the marker arrives.

use super::{Chart, events, immediate, is_state};
use crate::Value;
use crate::names::{call, quoted};
use crate::report::FileOffset;
use crate::script::{self, Code, Dialect, Expr, Type};
use crate::xml::Element;

/// Events of one `<send>` that can wait at once, if nothing in the chart keeps it to one.
const SLOTS: usize = 8;
/// Deadlines are ordered in units of a second divided by this, so that rounding does not part two that are equal.
const RESOLUTION: u32 = 10_000;

#[derive(Default)]
pub(super) struct Timers<'a> {
    sends: Vec<(&'a Element, Vec<Slot>)>,
    /// There is one timer, and no other event of the chart's own that it could overtake. It needs no marker.
    alone: bool,
    /// The chart also sends itself events without a delay.
    has_plain_sends: bool,
}

/// Room for one waiting event.
#[derive(Clone)]
struct Slot {
    /// Zero, or the number of its `<send>` among all that were done. A bool if the timer is alone.
    pending: String,
    sent_at: String,
    /// Its delay in seconds, and the statement that delivers it.
    delivery: Option<(String, String)>,
}

impl<'a> Chart<'a> {
    /// Comes first, because a `<cancel>` may stand above its `<send>`.
    pub(super) fn declare_timers(&mut self) {
        let mut sends = Vec::new();
        find_delayed(self.root, &mut Vec::new(), &mut sends);
        let sent_now = |element: &Element| element.name == "send" && !is_delayed(element);
        let to_itself = |send: &Element| sent_now(send) && !self.events.is_command(send);
        let nested_final = |state: &Element| is_state(state) && state.children_named("final").next().is_some();
        let others = self.root.descendants().any(|it| it.name == "raise" || to_itself(it) || nested_final(it));
        self.timers.has_plain_sends = self.root.descendants().any(|it| to_itself(it) && it.get("target").is_none());
        self.timers.alone = matches!(sends[..], [(_, true)]) && !others;
        for (send, single) in sends {
            let event = events::sent_name(send).unwrap_or_default();
            let ty = if self.timers.alone { Type::Bool } else { Type::Int };
            let slots = (0..if single { 1 } else { SLOTS }).map(|index| {
                let comment = if index == 0 { format!("The timer of a delayed `{event}`.") } else { String::new() };
                let pending = self.helper_var(&format!("{event}_pending"), Some(ty), &comment).text;
                Slot { pending, sent_at: self.helper_var(&format!("{event}_sent_at"), None, "").text, delivery: None }
            });
            let slots = slots.collect();
            self.timers.sends.push((send, slots));
        }
    }

    /// The statements of a delayed `<send>`, which calls `verb` with the values once its time has come.
    pub(super) fn start_timer(
        &mut self,
        send: &Element,
        verb: &str,
        values: Vec<Code>,
        only_if: Option<&Code>,
    ) -> Option<Vec<Value>> {
        let timer = self.timers.sends.iter().position(|(known, _)| known.place == send.place)?;
        let (event, delay) = (events::sent_name(send)?, self.delay(send)?);
        let mut slots = self.timers.sends[timer].1.clone();
        let mut statements = Vec::new();
        let mut number = "true".to_owned();
        if !self.timers.alone {
            number = self.common("timers_started", Some(Type::Int), "");
            statements.push(Value::text(format!("{number} += 1")));
        }
        // With several slots, the first that is free takes the event.
        let unplaced = (slots.len() > 1).then(|| self.helper_var(&format!("{event}_needs_slot"), Some(Type::Bool), ""));
        if let Some(unplaced) = &unplaced {
            let wanted = only_if.cloned().unwrap_or(Code::bool(true));
            statements.push(Value::text(format!("{} = {}", unplaced.text, unplaced.or(&wanted).text)));
        }
        for slot in &mut slots {
            let is = |value: &str| Code::equals(&Code::atom(&slot.pending, Type::Int), &Code::atom(value, Type::Int));
            let taken = unplaced.as_ref().map(|unplaced| unplaced.and(&is("0"))).or(only_if.cloned());
            let (kept_delay, seconds) = self.capture(&format!("{event}_delay"), vec![delay.clone()], taken.as_ref());
            let (kept_values, arguments) = self.capture(&event, values.clone(), taken.as_ref());
            statements.extend(kept_delay.into_iter().chain(kept_values));
            let mut start = [set(&slot.pending, &number, taken.as_ref()), set(&slot.sent_at, "now", taken.as_ref())];
            if unplaced.is_some() {
                // `taken` holds only while the slot is free.
                start.reverse();
            }
            statements.extend(start);
            if let Some(unplaced) = &unplaced {
                statements.push(set(&unplaced.text, &unplaced.and(&is(&number).negated()).text, None));
            }
            slot.delivery = Some((seconds.concat(), call(verb, &arguments)));
        }
        self.timers.sends[timer].1 = slots;
        if let Some(unplaced) = unplaced {
            let (name, _) = self.declare_call("commands", "timers_full", vec![("event".into(), Code::text(&event))])?;
            let what =
                format!("up to {SLOTS} of these can wait at once; for any more, the game gets the command `{name}`");
            self.report.for_game(send.place, what);
            let complain = [format!("{} = false", unplaced.text), call(&name, &[quoted(&event)])];
            self.own_transitions.push(immediate(unplaced.text, complain).at(send.place));
        }
        Some(statements)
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
        let slots = self.timers.sends.iter().filter(|(send, _)| send.get("id") == Some(&id)).flat_map(|(_, it)| it);
        let free = if self.timers.alone { "false" } else { "0" };
        let statements: Vec<_> = slots.map(|slot| set(&slot.pending, free, only_if)).collect();
        if statements.is_empty() {
            self.report.ignored(cancel.place, format!("no delayed `<send>` has the id `{id}`, so this is left out"));
        }
        Some(statements)
    }

    pub(super) fn has_markers(&self) -> bool {
        !self.timers.sends.is_empty() && !self.timers.alone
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
        let slots = self.timers.sends.iter().flat_map(|(send, slots)| slots.iter().map(|slot| (send.place, slot)));
        let slots: Vec<(FileOffset, Slot, String, String)> = slots
            .filter_map(|(place, slot)| slot.delivery.clone().map(|(delay, verb)| (place, slot.clone(), delay, verb)))
            .collect();
        if !self.has_markers() {
            let transition = |(place, Slot { pending, sent_at, .. }, delay, deliver)| {
                immediate(format!("{pending} && since({sent_at}) >= {delay}"), [format!("{pending} = false"), deliver])
                    .at(place)
            };
            return slots.into_iter().map(transition).collect();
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
        for (place, Slot { pending, sent_at, .. }, delay, deliver) in slots {
            let due = format!("{pending} > 0 && since({sent_at}) >= {delay}{sends_arrived}");
            let late = format!("round((since({sent_at}) - {delay}) * {RESOLUTION})");
            latest.push(format!("{overdue} = {due} ? max({overdue}, {late}) : {overdue}"));
            first.push(format!(
                "{next} = {due} && {late} == {overdue} && ({next} == 0 || {pending} < {next}) ? {pending} : {next}"
            ));
            let statements =
                [format!("{pending} = 0"), format!("{next} = 0"), deliver].into_iter().chain(on_delivery.clone());
            deliveries.push(immediate(format!("{next} > 0 && {pending} == {next}"), statements).at(place));
            // A check of an earlier think was lost with the raised events that a fault drops.
            let begin = [format!("{checking} = true"), format!("{checked_at} = now")].into_iter().chain(check.clone());
            checks.push(immediate(format!("{due} && (!{checking} || since({checked_at}) > 0)"), begin).at(place));
        }
        let again =
            immediate(format!("{checked} && {raised}"), [format!("{checked} = false")].into_iter().chain(check));
        let reset = [format!("{checked} = false"), format!("{checking} = false"), format!("{overdue} = 0")];
        let choose = immediate(checked, reset.into_iter().chain(latest).chain(first));
        let comment = "Once no raised event waits, the timer with the earliest deadline is delivered.".to_owned();
        [again.commented(&[comment]), choose].into_iter().chain(deliveries).chain(checks).collect()
    }
}

/// Adds each delayed `<send>`, and whether at most one of its events can wait at a time.
fn find_delayed<'a>(state: &'a Element, ancestors: &mut Vec<&'a Element>, found: &mut Vec<(&'a Element, bool)>) {
    ancestors.push(state);
    for block in &state.children {
        if is_state(block) {
            find_delayed(block, ancestors, found);
            continue;
        }
        for send in block.descendants().filter(|element| element.name == "send" && is_delayed(element)) {
            let cancels = |cancel: &Element| {
                cancel.name == "cancel" && cancelled_id(cancel).is_some_and(|id| send.get("id") == Some(&id))
            };
            let before = block.children.iter().take_while(|earlier| earlier.place < send.place).any(cancels);
            let on_exit = state.children_named("onexit").flat_map(|exit| &exit.children).any(cancels);
            found.push((send, before || block.name == "onentry" && (on_exit || is_only_way_out(send, ancestors))));
        }
    }
    ancestors.pop();
}

/// Whether the last of `ancestors` is left only by the event that `send` sends as it is entered. Other states may send
/// that event in the same way, since only one of them is active at a time.
fn is_only_way_out(send: &Element, ancestors: &[&Element]) -> bool {
    let (event, root) = (events::sent_name(send), ancestors[0]);
    let waits_for_it = |state: &Element| {
        let mut leaving = state.children_named("transition").filter(|it| it.get("target").is_some());
        leaving.all(|transition| events::descriptors(transition) == event.as_slice())
    };
    let sends = |element: &Element| {
        element.descendants().filter(|it| it.name != "transition" && events::sent_name(it) == event).count()
    };
    let [.., parent, _] = ancestors else { return false };
    let siblings = parent.children.iter().filter(|state| !state.children.iter().any(is_state) && waits_for_it(state));
    let senders = siblings.filter(|state| state.children_named("onentry").map(sends).sum::<usize>() == 1);
    ancestors.iter().all(|state| state.name != "parallel" && waits_for_it(state))
        && parent.children_named("transition").all(|transition| transition.get("target").is_none())
        && senders.count() == sends(root)
}

fn set(key: &str, value: &str, only_if: Option<&Code>) -> Value {
    let select = |test| Code::select(test, &Code::atom(value, Type::Bool), &Code::atom(key, Type::Bool)).text;
    Value::text(format!("{key} = {}", only_if.map_or(value.to_owned(), select)))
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
