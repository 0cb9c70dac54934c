//! Explains a value by the operands that decided it.

use std::cell::Cell;
use std::collections::BTreeSet;

use etho_compiler::ir::{Binary, Expr, ExprKind, Fold, Function, Node, Subject, Type, Unary};
use etho_compiler::spell::joined;
use etho_runtime::TraceKind;
use etho_scenario::Datum;

use super::context::Context;
use super::{Reason, few, words};
use crate::CallKind;
use crate::trace::{Seen, Step};

/// The most values that one reason names.
const MOST_VALUES: usize = 12;

impl<'a> Context<'a> {
    /// Explains an expression that a node evaluated during its tick.
    pub fn condition_of(self, node: &Node, expr: &'a Expr) -> Option<Reason> {
        Some(self.condition(Subject::Node(node.id), &self.seen(node, expr)?))
    }

    /// Explains a value of `owner`'s. Of `&&` and `||`, only the operands that decided count.
    pub fn condition(self, owner: Subject, seen: &Seen) -> Reason {
        let (mut decisive, mut rest) = (Vec::new(), vec![seen.clone()]);
        while let Some(next) = rest.pop() {
            let mut operands = self.trace.operands(&next);
            match *next.expr.kind {
                ExprKind::Binary(Binary::And | Binary::Or, ..) => {
                    operands.retain(|operand| operand.value == next.value)
                }
                ExprKind::Unary(Unary::Not, _) => {}
                _ => operands.clear(),
            }
            if operands.is_empty() {
                decisive.push(next);
            }
            rest.extend(operands.into_iter().rev());
        }
        if decisive[0].step == seen.step {
            return self.fact(owner, seen);
        }
        let facts = few(decisive.iter().map(|fact| self.fact(owner, fact)));
        let whole = self.say(owner, self.stated(owner, seen)).at(seen.expr.span);
        let summaries = facts.iter().map(|fact| fact.summary.clone());
        let summary = if facts.len() <= 3 { words::all_of(summaries) } else { whole.summary.clone() };
        whole.summary(summary).with(facts)
    }

    fn spelt(self, owner: Subject, seen: &Seen) -> String {
        self.speller(owner.node()).expr(seen.expr)
    }

    /// "`hp` is 72".
    fn stated(self, owner: Subject, seen: &Seen) -> String {
        format!("`{}` {} {}", self.spelt(owner, seen), self.is(), words::datum(&seen.value))
    }

    /// A value with those of its operands, and where they came from.
    fn fact(self, owner: Subject, seen: &Seen) -> Reason {
        let mut text = self.stated(owner, seen);
        if let Some(remark) = self.remark(owner, seen).filter(|remark| !remark.is_empty()) {
            text = format!("{text} ({remark})");
        }
        let mut reason = self.say(owner, text).at(seen.expr.span);
        let mut rest = vec![seen.clone()];
        while let Some(next) = rest.pop().filter(|_| reason.values.len() < MOST_VALUES) {
            let name = self.spelt(owner, &next);
            if reason.values.iter().any(|(known, value)| *known == name && *value == next.value) {
                continue;
            }
            let (bodies, operands): (Vec<_>, Vec<_>) =
                self.trace.operands(&next).into_iter().partition(|operand| operand.element.is_some());
            reason.reasons.extend(self.elements(owner, &next, &bodies));
            reason.reasons.extend(self.origin(owner, &next));
            let is_told = next.step == seen.step && !operands.is_empty() || next.step.is_none();
            reason.values.extend((!is_told).then_some((name, next.value)));
            rest.extend(operands.into_iter().rev());
        }
        reason
    }

    /// What goes in parentheses after a value.
    fn remark(self, owner: Subject, seen: &Seen) -> Option<String> {
        let operands = self.trace.operands(seen);
        Some(match &*seen.expr.kind {
            ExprKind::Query(query, _) if self.is_unrecorded(*query) => "assumed: the recording lacks an answer".into(),
            ExprKind::Query(..) if operands.is_empty() => "the game's answer".into(),
            ExprKind::Query(..) => {
                format!("the game's answer for {}", joined(operands.iter().map(|it| words::datum(&it.value))))
            }
            ExprKind::Function(Function::Chance | Function::Random | Function::RandomInt, _) => "a random draw".into(),
            ExprKind::Claimed(token, key) => {
                let token = &self.behavior.tokens[*token as usize].name;
                // A literal is not among the operands that the trace has.
                let key = operands.first().cloned().or_else(|| self.trace.seen(self.behavior, 0, 0..0, key));
                let of = key.map_or(String::new(), |key| format!(" of {}", words::datum(&key.value)));
                match seen.value.is_true() {
                    true => {
                        format!("the `{token}` tokens{of} were all held by others, or resting, after the last hand-out")
                    }
                    false => format!("others did not hold all the `{token}` tokens{of} after the last hand-out"),
                }
            }
            ExprKind::Got(event) => {
                let name = &self.behavior.events[*event as usize].name;
                match self.think.faults.iter().find(|fault| fault.event.as_ref() == Some(name)) {
                    _ if seen.value.is_true() => format!("`{name}` came {}", self.when()),
                    Some(refusal) => refusal.message.clone(),
                    None => format!("`{name}` did not come {}", self.when()),
                }
            }
            ExprKind::RunAnswer { answer, .. } => {
                let not = if seen.value.is_true() { "" } else { "not " };
                format!("the state's `run` {} {not}{}", self.has(), format!("{answer:?}").to_lowercase())
            }
            ExprKind::Binary(..) | ExprKind::Chain(..) | ExprKind::Unary(..) if seen.expr.ty != Type::Bool => {
                // The steps of a sum tell less than what went into it.
                let (mut terms, mut rest) = (Vec::new(), operands);
                while let Some(next) = rest.pop() {
                    match *next.expr.kind {
                        ExprKind::Binary(..) | ExprKind::Chain(..) | ExprKind::Unary(..) => {
                            rest.extend(self.trace.operands(&next))
                        }
                        _ => terms.push(self.stated(owner, &next)),
                    }
                }
                let mut told = BTreeSet::new();
                words::all_of(terms.into_iter().rev().filter(|term| told.insert(term.clone())).take(MOST_VALUES))
            }
            ExprKind::Fold { .. } => {
                let (key, list) = self.list_read(seen)?;
                (*list == Datum::List(Vec::new()))
                    .then(|| format!("`{}` {} empty", self.behavior.keys[key as usize].name, self.is()))?
            }
            ExprKind::Contains(..) => {
                let (key, list) = self.list_read(seen)?;
                let list = self.listed(&[(self.behavior.keys[key as usize].name.clone(), list.clone())]);
                words::all_of(operands.iter().map(|it| self.stated(owner, it)).chain([list]))
            }
            ExprKind::Held(condition) => {
                let condition = self.speller(owner.node()).expr(condition);
                match seen.number() {
                    0.0 => format!("`{condition}` was false as this think or the one before began"),
                    _ => format!("`{condition}` has been true at the start of every think for that many seconds"),
                }
            }
            _ => {
                // Rounding must not make two sides look equal that are not.
                let literals =
                    seen.expr.operands().into_iter().filter_map(|side| self.trace.seen(self.behavior, 0, 0..0, side));
                let sides: Vec<Datum> = literals.chain(operands.iter().cloned()).map(|it| it.value).collect();
                let looks_alike =
                    |a: &Datum, b: &Datum| words::datum(a) == words::datum(b) && a.to_string() != b.to_string();
                let is_close = matches!(&sides[..], [a, b] if looks_alike(a, b));
                // Of a long run of `?:`, the last operands are those that decided.
                let last = &operands[operands.len().saturating_sub(MOST_VALUES)..];
                let told = last.iter().filter(|it| it.element.is_none()).map(|it| match is_close {
                    true => format!("`{}` {} {}", self.spelt(owner, it), self.is(), it.value),
                    false => self.stated(owner, it),
                });
                words::all_of(told)
            }
        })
    }

    /// The list that an expression read, and what it held then. `None` too if the game changed it during the think.
    fn list_read(self, seen: &Seen) -> Option<(u32, &'a Datum)> {
        let key = match *seen.expr.kind {
            ExprKind::Field(ref whole, _) => return self.list_read(&Seen { expr: whole, ..seen.clone() }),
            ExprKind::Len(key) | ExprKind::Index(key, _) | ExprKind::Contains(key, _) => key,
            ExprKind::Fold { local, .. } => self.behavior.locals[local as usize].list,
            _ => return None,
        };
        let is_write = |step: &&Step| matches!(step.kind, TraceKind::Assigned { key: own, .. } if own == key);
        let (earlier, later) = self.trace.steps.split_at(seen.step?);
        if let Some(write) = earlier.iter().rfind(is_write) {
            return Some((key, write.value.as_ref()?));
        }
        let before = self.key_before(key);
        (before.matches(&self.think.keys[key as usize]) || later.iter().any(|step| is_write(&step)))
            .then_some((key, before))
    }

    fn is_unrecorded(self, query: u32) -> bool {
        let name = &self.behavior.queries[query as usize].name;
        self.think.calls.iter().any(|call| call.kind == CallKind::Query && call.name == *name && call.reply.is_none())
    }

    /// The rounds of a loop. Of `any` and `all`, only those that decided.
    fn elements(self, owner: Subject, whole: &Seen, bodies: &[Seen]) -> Vec<Reason> {
        let is_test = matches!(*whole.expr.kind, ExprKind::Fold { fold: Fold::Any | Fold::All, .. });
        // An element's last value is that of the body, or else that of a `where` that was false.
        let last =
            bodies.chunk_by(|a, b| a.element == b.element).filter_map(|round| Some((round.last()?, round.len())));
        let has_filter = matches!(*whole.expr.kind, ExprKind::Fold { filter: Some(_), .. });
        let is_any = matches!(*whole.expr.kind, ExprKind::Fold { fold: Fold::Any, .. });
        let counts = |&(last, values): &(&Seen, usize)| match has_filter && values == 1 {
            true => !is_test || whole.value.is_true() == (last.value.is_true() == is_any),
            false => !is_test || last.value == whole.value,
        };
        few(last.filter(counts).filter_map(|(body, _)| {
            let TraceKind::Element { list, index, .. } = self.trace.steps[body.element?].kind else { return None };
            let value = self.trace.element_at(body.element?, &self.think.keys)?;
            let name = &self.behavior.keys[list as usize].name;
            let mut reason = self.condition(owner, body);
            if reason.values.is_empty() && reason.reasons.len() == 1 {
                reason = reason.reasons.remove(0);
            }
            let reason = Reason { text: format!("for {}, {}", words::element(value), reason.text), ..reason };
            Some(reason.value(&format!("{name}[{index}]"), value.clone()))
        }))
    }

    /// Where a value came from, if not from this think's inputs.
    fn origin(self, owner: Subject, seen: &Seen) -> Option<Reason> {
        match *seen.expr.kind {
            ExprKind::Key(key) => self.last_write(owner, key, &seen.value, seen.step?),
            ExprKind::Query(query, _) if seen.expr.ty != Type::Bool && self.is_unrecorded(query) => {
                let text =
                    format!("the recording lacks an answer to `{}`, so zero is assumed", self.spelt(owner, seen));
                Some(self.say(owner, text).at(seen.expr.span))
            }
            _ => self.list_read(seen).and_then(|(key, list)| self.last_write(owner, key, list, seen.step?)),
        }
    }

    /// Whether a condition is false for the keys as they are after this think, and depends on nothing else.
    pub fn is_false_by_keys(self, condition: &Expr) -> bool {
        let needs_more =
            Cell::new(condition.contains(&|kind| matches!(kind, ExprKind::Local(_) | ExprKind::Fold { .. })));
        let outside = |expr: &Expr, _: &[Datum]| {
            needs_more.set(true);
            Datum::zero(expr.ty, self.behavior)
        };
        !needs_more.get()
            && !self.think.evaluate(condition, &self.think.keys, &[], &outside).is_true()
            && !needs_more.get()
    }

    /// For a condition that this think did not evaluate: a part of it that was false all through the think.
    pub fn false_throughout(self, owner: Subject, condition: &Expr) -> Option<Reason> {
        let has_changed = |key: u32| {
            let is_assigned = |step: &Step| matches!(step.kind, TraceKind::Assigned { key: own, .. } if own == key);
            *self.key_before(key) != self.think.keys[key as usize] || self.trace.steps.iter().any(is_assigned)
        };
        let is_steady = |part: &Expr| !part.contains(&|kind| kind.key().is_some_and(has_changed));
        let part = condition.conjuncts().into_iter().find(|part| self.is_false_by_keys(part) && is_steady(part))?;
        let values = self.values_in(owner.node(), part, &[]);
        let mut text = format!("`{}` {} false", self.speller(owner.node()).expr(part), self.is());
        if !values.is_empty() && !matches!(*part.kind, ExprKind::Key(_)) {
            text = format!("{text} ({})", self.listed(&values));
        }
        Some(Reason { values, ..self.say(owner, text).at(part.span) })
    }

    /// "`hp` is 100 and `armed` is false".
    pub fn listed(self, values: &[(String, Datum)]) -> String {
        words::all_of(values.iter().map(|(name, value)| format!("`{name}` {} {}", self.is(), words::datum(value))))
    }

    /// The keys that a condition reads, and the game's answers to its node's queries. `changed` has the keys that had other
    /// values at the time.
    pub fn values_in(self, node: u32, condition: &Expr, changed: &[(u32, Datum)]) -> Vec<(String, Datum)> {
        let (behavior, think, mut values) = (self.behavior, self.think, Vec::new());
        condition.each_term(&mut |term| match *term.kind {
            ExprKind::Key(key) => {
                let then = changed.iter().find(|(other, _)| *other == key).map(|(_, value)| value);
                values.push((
                    behavior.keys[key as usize].name.clone(),
                    then.unwrap_or(&think.keys[key as usize]).clone(),
                ));
            }
            ExprKind::Query(query, _) => {
                let name = &behavior.queries[query as usize].name;
                let asked = think.calls.iter().filter(|call| call.kind == CallKind::Query && call.name == *name);
                let asked = asked.filter(|call| call.node == Some(node)).take(3);
                values.extend(
                    asked.filter_map(|call| Some((format!("{name}({})", joined(&call.args)), call.reply.clone()?))),
                );
            }
            _ => {}
        });
        let mut named = BTreeSet::new();
        values.retain(|(name, _)| named.insert(name.clone()));
        values.truncate(super::MOST);
        values
    }
}
