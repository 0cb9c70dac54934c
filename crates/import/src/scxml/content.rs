//! Executable content as statements. Each takes `only_if`, the conditions of the `<if>`s around it.

use super::Chart;
use crate::Value;
use crate::script::{self, Code, Dialect, Expr, Statement, Type};
use crate::xml::Element;

impl<'a> Chart<'a> {
    pub(super) fn block(&mut self, elements: &'a [Element], only_if: Option<&Code>) -> Vec<Value> {
        let mut block = Vec::new();
        let mut comments = Vec::new();
        for element in elements {
            self.place = element.place;
            self.too_early_to_ask = self.deferred.too_early_to_ask.contains(&element.place);
            let statements = match element.name.as_str() {
                "assign" => self.assign(element, only_if),
                "script" => Some(self.script(element, only_if)),
                "if" => Some(self.branches(element, only_if)),
                "cancel" => self.cancel(element, only_if),
                "log" => self.log(element, only_if),
                _ => self.send(element, only_if),
            };
            self.too_early_to_ask = false;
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

    fn assign(&mut self, assign: &Element, only_if: Option<&Code>) -> Option<Vec<Value>> {
        let location = assign.require("location", &mut self.report)?;
        let value = self.value_of(assign)?;
        self.place = location.place;
        let statements = self.location(location.value.trim()).and_then(|target| self.set(&target, &value, only_if));
        self.or_report(statements)
    }

    pub(super) fn script(&mut self, script: &Element, only_if: Option<&Code>) -> Vec<Value> {
        self.place = script.place;
        let parsed = script::statements(&script.text, Dialect::EcmaScript);
        let parsed = self.or_report(parsed.map_err(|cause| format!("this `<script>` cannot be translated: {cause}")));
        let statements = parsed.unwrap_or_default().into_iter().filter_map(|statement| {
            let statements = match statement {
                Statement::Assign(target, value) => self.location(&target).and_then(|target| {
                    let value = script::translate(&value, self)?;
                    self.set(&target, &value, only_if)
                }),
                Statement::Call(function, arguments) => self.host_call("commands", &function, &arguments).map(|call| {
                    call.map_or(Vec::new(), |(name, arguments)| self.command(script, &name, arguments, only_if))
                }),
            };
            self.or_report(statements)
        });
        statements.flatten().collect()
    }

    fn branches(&mut self, element: &'a Element, only_if: Option<&Code>) -> Vec<Value> {
        let is_head = |child: &Element| child.name == "elseif" || child.name == "else";
        let heads = std::iter::once(element).chain(element.children.iter().filter(|child| is_head(child)));
        let assigned: Vec<_> = element.descendants().filter_map(|inner| inner.get("location")).map(str::trim).collect();
        let has_script = element.descendants().any(|inner| inner.name == "script");
        let mut statements = Vec::new();
        let mut branches = Vec::new();
        let mut none_before = only_if.cloned().unwrap_or(Code::bool(true));
        for (head, body) in heads.zip(element.children.split(is_head)) {
            let mut test = Code::bool(true);
            if head.name != "else" {
                let Some(cond) = head.require("cond", &mut self.report) else { continue };
                let Some(written) = self.expression(&cond.value, cond.place, script::condition) else { continue };
                // Every statement tests it again, so it is kept in a var if it might come out differently.
                let steady =
                    !has_script && !cond.value.contains('(') && !assigned.iter().any(|key| cond.value.contains(key));
                test = if steady {
                    written
                } else {
                    let kept = self.helper_var("held", Some(Type::Bool), &format!("Whether `{}` held.", written.text));
                    statements.push(Value::text(format!("{} = {}", kept.text, none_before.and(&written).text)));
                    kept
                };
            }
            branches.push((head, body, none_before.and(&test)));
            none_before = none_before.and(&test.negated());
        }
        for (head, body, taken) in branches {
            let mut block = self.block(body, Some(&taken));
            if let Some(statement) = block.first_mut().filter(|_| head.name != "if") {
                statement.comments.splice(..0, head.comments.clone());
            }
            statements.extend(block);
        }
        statements
    }

    /// A command that takes the label and each piece of the message, since etho cannot join texts.
    fn log(&mut self, log: &Element, only_if: Option<&Code>) -> Option<Vec<Value>> {
        let mut pieces = Vec::from_iter(log.get("label").map(Code::text));
        if let Some(expr) = log.attribute("expr") {
            self.place = expr.place;
            let message = script::expression(&expr.value, Dialect::EcmaScript).and_then(|parsed| self.pieces(&parsed));
            pieces.extend(self.or_report(message)?);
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
        let (name, arguments) = self.declare_call("commands", &name, arguments)?;
        Some(self.command(log, &name, arguments, only_if))
    }

    fn pieces(&mut self, message: &Expr) -> script::Result<Vec<Code>> {
        let whole = script::translate(message, self);
        let (Expr::Binary("+", left, right), Err(_)) = (message, &whole) else { return Ok(vec![whole?]) };
        let mut pieces = self.pieces(left)?;
        pieces.push(script::translate(right, self)?);
        if pieces.iter().all(|piece| piece.ty() != Type::Text) {
            return whole.map(|whole| vec![whole]);
        }
        Ok(pieces)
    }
}
