//! Statements as SCXML's executable content.

use etho_compiler::ir::{Binary, Expr, ExprKind, Key, Signature, Span, Statement, StatementKind};

use super::{Exporter, bound};
use crate::names::listed;
use crate::scxml::GAME;
use etho_xml::Element;

/// Words that ECMAScript or SCXML keep for themselves.
const RESERVED: &str = "break case catch class const continue debugger default delete do else enum export extends \
                        finally for function if import in instanceof let new null return super switch this throw try \
                        typeof undefined var void while with yield In Math Date NaN Infinity _event _name _sessionid";

impl Exporter<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) -> Vec<Element> {
        statements.iter().filter_map(|statement| self.statement(statement)).collect()
    }

    /// What runs before the machine starts.
    pub(super) fn setup(&mut self, statements: &[Statement]) -> Option<Element> {
        let mut script = Element::new("script");
        for statement in statements {
            match self.assignment(statement) {
                Some((key, value)) => script.text += &format!("{key} = {value}; "),
                None => self.report.untranslatable(statement.span, "only assignments can come before a chart starts"),
            }
        }
        (!statements.is_empty()).then_some(script)
    }

    fn statement(&mut self, statement: &Statement) -> Option<Element> {
        let (behavior, span) = (self.behavior, statement.span);
        let (signature, arguments, target) = match &statement.kind {
            StatementKind::Assign { .. } => {
                let (key, value) = self.assignment(statement)?;
                return Some(Element::new("assign").with("location", key).with("expr", value));
            }
            StatementKind::Command(command, arguments) => {
                let command = &behavior.commands[*command as usize];
                if let Some(log) = self.log(command, arguments) {
                    return Some(log);
                }
                self.differs(span, format!("a command becomes an event that is sent to `{GAME}`"));
                (command, arguments, GAME)
            }
            StatementKind::Raise(event, arguments) if arguments.is_empty() => {
                return Some(
                    Element::new("raise").with("event", self.event_name(&behavior.events[*event as usize].name, span)),
                );
            }
            StatementKind::Raise(event, arguments) => (&behavior.events[*event as usize], arguments, "#_internal"),
            StatementKind::Send(event, arguments) => (&behavior.events[*event as usize], arguments, ""),
            StatementKind::SendTo(..) => {
                self.report.untranslatable(span, "SCXML knows no other agents, so `send .. to` has nobody to reach");
                return None;
            }
            StatementKind::Store { .. } | StatementKind::Push(..) | StatementKind::Remove { .. } => {
                self.report.untranslatable(span, "only assignments to whole keys are exported");
                return None;
            }
            StatementKind::Broadcast(..) => {
                self.report.untranslatable(span, "SCXML has no squads, so `broadcast` has nobody to reach");
                return None;
            }
        };
        let mut send =
            Element::new("send").with("event", self.event_name(&signature.name, span)).with("target", target);
        send.children = self.params(signature, arguments);
        Some(send)
    }

    /// The commands that an import makes of `<log>` go back to it.
    fn log(&mut self, command: &Signature, arguments: &[Expr]) -> Option<Element> {
        let imported = command.params.first().is_some_and(|first| first.name == "message" || first.name == "part_1");
        (imported && command.name.split('_').next() == Some("log")).then(|| {
            let pieces = arguments.iter().map(|piece| self.operand(piece));
            Element::new("log").with("expr", pieces.collect::<Vec<_>>().join(" + "))
        })
    }

    /// The key and its new value, which stays in its range.
    fn assignment(&mut self, statement: &Statement) -> Option<(String, String)> {
        let StatementKind::Assign { key: index, update, value } = &statement.kind else { return None };
        let key = &self.behavior.keys[*index as usize];
        let updated = |operator| {
            let old = Expr::new(ExprKind::Key(*index), key.ty, statement.span);
            Expr::new(ExprKind::Binary(operator, old, value.clone()), key.ty, statement.span)
        };
        let value = self.expression(&Binary::of_update(*update).map_or(value.clone(), updated));
        let clamped =
            |(low, high)| format!("Math.min(Math.max({value}, {}), {})", bound(low, key.ty), bound(high, key.ty));
        Some((self.key_name(key), key.range.map_or(value.clone(), clamped)))
    }

    pub(super) fn params(&mut self, signature: &Signature, arguments: &[Expr]) -> Vec<Element> {
        let params = signature.params.iter().zip(arguments).map(|(param, argument)| {
            if param.output {
                self.differs(argument.span, "SCXML has no output parameters, so the host gets only their values");
            }
            Element::new("param").with("name", &param.name).with("expr", self.expression(argument))
        });
        params.collect()
    }

    /// etho's names have no `$`, so one with it is free. It also stands for the dot in the field of a record key.
    pub(super) fn key_name(&mut self, key: &Key) -> String {
        let reserved = listed(RESERVED, &key.name);
        self.renamed(key.span, &key.name, format!("{}{}", key.name.replace('.', "$"), if reserved { "$" } else { "" }))
    }

    /// The name for the element of a loop that begins here. With defs written out, its body may use a key, a query or
    /// an outer element of the same name, which it must not hide.
    pub(super) fn element_name(&self, name: &str) -> String {
        let is_taken = listed(RESERVED, name)
            || self.behavior.keys.iter().any(|key| key.name == name)
            || self.behavior.queries.iter().any(|query| query.name == name)
            || self.elements.iter().any(|(_, outer)| outer == name);
        if is_taken { format!("{name}${}", self.elements.len()) } else { name.to_owned() }
    }

    pub(super) fn event_name(&mut self, name: &str, span: Span) -> String {
        let allowed = |letter: char| letter.is_alphanumeric() || "_-.:".contains(letter);
        let mut spelt = name.replace(|letter| !allowed(letter), "_");
        while spelt != name && self.behavior.events.iter().any(|event| event.name == spelt) {
            spelt.push('_');
        }
        self.renamed(span, name, spelt)
    }
}
