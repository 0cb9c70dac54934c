//! Executable content as statements. Each takes `only_if`, the conditions of the `<if>`s around it.

use super::Chart;
use crate::names::call;
use crate::script::{self, Code, Dialect, Expr, Type};
use crate::source::Value;
use crate::xml::Element;

impl<'a> Chart<'a> {
    pub(super) fn block(&mut self, elements: &'a [Element], only_if: Option<&Code>) -> Vec<Value> {
        let mut block = Vec::new();
        let mut comments = Vec::new();
        // Once an event or a command is put off, those after it must be too, or they would overtake it.
        let (always, deferred_before) = (Code::bool(true), self.deferred.len());
        for element in elements {
            self.place = element.place;
            let in_turn = only_if.or((self.deferred.len() > deferred_before).then_some(&always));
            let statements = match element.name.as_str() {
                "assign" => Some(Vec::from_iter(self.assign(element, only_if))),
                "script" => Some(self.script(element, only_if)),
                "if" => Some(self.branches(element, only_if)),
                "cancel" => self.cancel(element, only_if),
                "log" => self.log(element, in_turn),
                _ => self.send(element, only_if, in_turn),
            };
            comments.extend(if element.name == "if" { element.comments.clone() } else { element.all_comments() });
            for statement in statements.unwrap_or_default() {
                block.push(statement.commented(&std::mem::take(&mut comments)).at(element.place));
            }
        }
        if let Some(last) = block.last_mut() {
            last.comments.append(&mut comments);
        }
        block
    }

    fn assign(&mut self, assign: &Element, only_if: Option<&Code>) -> Option<Value> {
        let location = assign.require("location", &mut self.report)?;
        let value = self.value_of(assign)?;
        self.place = location.place;
        let statement = self.location(location.value.trim(), false);
        let statement = statement.and_then(|target| script::assign(&target, &value, only_if, self));
        self.or_report(statement).map(Value::text)
    }

    pub(super) fn script(&mut self, script: &Element, only_if: Option<&Code>) -> Vec<Value> {
        self.place = script.place;
        let parsed = script::assignments(&script.text, Dialect::EcmaScript);
        let parsed = self.or_report(parsed.map_err(|cause| format!("this `<script>` cannot be translated: {cause}")));
        let statements = parsed.unwrap_or_default().into_iter().filter_map(|assignment| {
            let statement = self.location(&assignment.target, true).and_then(|target| {
                let value = script::translate(&assignment.value, self)?;
                script::assign(&target, &value, only_if, self)
            });
            self.or_report(statement).map(Value::text)
        });
        statements.collect()
    }

    fn branches(&mut self, element: &'a Element, only_if: Option<&Code>) -> Vec<Value> {
        let is_head = |child: &Element| child.name == "elseif" || child.name == "else";
        let heads = std::iter::once(element).chain(element.children.iter().filter(|child| is_head(child)));
        let assigned: Vec<_> = element.descendants().filter_map(|inner| inner.get("location")).collect();
        let has_script = element.descendants().any(|inner| inner.name == "script");
        let mut statements = Vec::new();
        let mut none_before = only_if.cloned();
        for (head, body) in heads.zip(element.children.split(is_head)) {
            let first = statements.len();
            let mut taken = none_before.clone();
            if head.name != "else" {
                let Some(cond) = head.require("cond", &mut self.report) else { continue };
                let Some(mut test) = self.expression(&cond.value, cond.place, script::condition) else { continue };
                // Every statement tests it again, so it is kept in a var if it might come out differently.
                if has_script || test.text.contains("random(") || assigned.iter().any(|key| cond.value.contains(key)) {
                    let kept = self.helper("held", Some(Type::Bool), &format!("Whether `{}` held.", test.text));
                    statements.push(Value::text(format!("{} = {}", kept.text, test.text)));
                    test = kept;
                }
                let besides = |test: Code| Some(none_before.as_ref().map_or(test.clone(), |before| before.and(&test)));
                (taken, none_before) = (besides(test.clone()), besides(test.negated()));
            }
            statements.extend(self.block(body, taken.as_ref()));
            if let Some(statement) = statements.get_mut(first).filter(|_| head.name != "if") {
                statement.comments.splice(..0, head.comments.clone());
            }
        }
        statements
    }

    /// A command that takes the label and each piece of the message, since etho cannot join texts.
    fn log(&mut self, log: &Element, only_if: Option<&Code>) -> Option<Vec<Value>> {
        let mut pieces = Vec::from_iter(log.get("label").map(Code::text));
        if let Some(expr) = log.attribute("expr") {
            self.place = expr.place;
            match script::expression(&expr.value, Dialect::EcmaScript).and_then(|parsed| self.pieces(&parsed)) {
                Ok(message) => pieces.extend(message),
                Err(cause) => {
                    self.report.changed(expr.place, format!("this logs the expression itself, not its value: {cause}"));
                    pieces.push(Code::text(&expr.value));
                }
            }
        }
        if pieces.is_empty() {
            pieces.push(Code::text(""));
        }
        let name = match &pieces[..] {
            [only] if only.ty() == Type::Text => "log".to_owned(),
            _ => pieces.iter().fold("log".to_owned(), |name, piece| format!("{name}_{}", piece.ty().name())),
        };
        let parameter = |index| if pieces.len() == 1 { "message".to_owned() } else { format!("part_{}", index + 1) };
        let arguments = pieces.iter().enumerate().map(|(index, piece)| (parameter(index), piece.clone())).collect();
        let (name, arguments) = self.call_of("commands", &name, arguments)?;
        Some(self.carry_out(&name, "log", arguments, only_if))
    }

    fn pieces(&mut self, message: &Expr) -> script::Result<Vec<Code>> {
        let whole = script::translate(message, self);
        let (Expr::Binary("+", left, right), Err(_)) = (message, &whole) else { return Ok(vec![whole?]) };
        let mut pieces = self.pieces(left)?;
        pieces.push(script::translate(right, self)?);
        Ok(pieces)
    }

    /// The statement `verb(arguments)`. Under a condition it is only counted here, and a transition of the machine
    /// carries it out before the next event is looked at.
    pub(super) fn carry_out(
        &mut self,
        verb: &str,
        stem: &str,
        values: Vec<Code>,
        only_if: Option<&Code>,
    ) -> Vec<Value> {
        let Some(only_if) = only_if else {
            return vec![Value::text(call(verb, &values.into_iter().map(|value| value.text).collect::<Vec<_>>()))];
        };
        if only_if.literal.is_none() {
            let how = "etho's statements have no `if`, so a transition of the machine does this once the step's other \
                       statements and the eventless transitions are done, and not if they end the chart";
            self.report.changed(self.place, how);
        }
        let due =
            self.helper(&format!("{stem}_due"), Some(Type::Int), &format!("How often `{verb}` is still to be done."));
        let (mut statements, arguments) = self.capture(stem, values, Some(only_if));
        let (one, zero) = (Code::number(1.0, true), Code::number(0.0, true));
        let count = if only_if.text == "true" { one } else { Code::select(only_if, &one, &zero) };
        statements.push(Value::text(format!("{} += {}", due.text, count.text)));
        let then = [format!("{} -= 1", due.text), call(verb, &arguments)];
        self.deferred.push(immediate(format!("{} > 0", due.text), then).at(self.place));
        statements
    }

    /// Statements that keep the values in vars, and what to pass for them later.
    pub(super) fn capture(
        &mut self,
        stem: &str,
        values: Vec<Code>,
        only_if: Option<&Code>,
    ) -> (Vec<Value>, Vec<String>) {
        let mut statements = Vec::new();
        let arguments = values.into_iter().map(|value| {
            if value.literal.is_some() {
                return value.text;
            }
            let kept = self.helper(&format!("{stem}_value"), Some(value.ty()), "");
            let statement = script::assign(&kept, &value, only_if, self);
            statements.extend(self.or_report(statement).map(Value::text));
            kept.text
        });
        let arguments = arguments.collect();
        (statements, arguments)
    }
}

/// A transition without a target that is taken as soon as `when` holds.
pub(super) fn immediate(when: String, statements: [String; 2]) -> Value {
    Value::record([
        ("immediate", Some(Value::bare(true))),
        ("when", Some(Value::text(when))),
        ("do", Some(Value::list(statements.map(Value::text)))),
    ])
}
