//! The data model: `<data>` as keys, and what the names in an expression stand for.

use std::collections::HashSet;

use etho_syntax::Span;

use super::{Cause, Chart, etho_attribute, events};
use crate::Value;
use crate::names::{listed, quoted};
use crate::script::{self, Absence, Code, Context, Dialect, Expr, Fact, Result, Statement, Strength, Type, Types};
use crate::xml::Element;

pub(super) struct Key {
    /// Its name in the source, which is also its slot in [`Types`].
    name: String,
    section: &'static str,
    /// Its type, unless that is inferred.
    fixed: Option<String>,
    /// The range that an export gave it, such as `0..100`.
    range: Option<String>,
    start: Option<Code>,
    comments: Vec<String>,
    place: Span,
}

/// The names that a document assigns to.
#[derive(Default)]
pub(super) struct Assigned {
    by_assign: HashSet<String>,
    /// These need no `<data>`.
    by_script: HashSet<String>,
}

impl Assigned {
    pub fn find(root: &Element) -> Self {
        let mut found = Self::default();
        for element in root.descendants() {
            match element.name.as_str() {
                "assign" => found.by_assign.extend(element.get("location").map(|id| id.trim().to_owned())),
                "script" => {
                    for statement in script::statements(&element.text, Dialect::EcmaScript).unwrap_or_default() {
                        if let Statement::Assign(id, _) = statement {
                            found.by_script.insert(id);
                        }
                    }
                }
                _ => {}
            }
        }
        found
    }
}

impl Chart<'_> {
    /// Declares every `<data>`, and gives the statements that work out those that are not constants.
    pub(super) fn datamodel(&mut self) -> Vec<Value> {
        let mut declared = Vec::new();
        for owner in self.root.descendants() {
            for model in owner.children_named("datamodel") {
                let mut comments = model.comments.clone();
                for data in &model.children {
                    let Some(index) = self.declare_data(data) else { continue };
                    comments.extend(data.comments.clone());
                    self.keys[index].comments.append(&mut comments);
                    let late = owner.name != "scxml" && self.root.get("binding") == Some("late");
                    declared.push((index, data, late.then_some(owner.place)));
                }
            }
        }
        declared.into_iter().filter_map(|(index, data, late)| self.initialise(index, data, late)).flatten().collect()
    }

    fn declare_data(&mut self, data: &Element) -> Option<usize> {
        let id = data.require("id", &mut self.report)?;
        if self.key_by_id.contains_key(&id.value) {
            self.report.malformed(id.place, format!("`{}` is declared twice", id.value));
            return None;
        }
        let sections = ["params", "inputs", "shared"];
        let section = sections.into_iter().find(|section| etho_attribute(data, "section") == Some(section));
        let index = self.declare(&id.value, section.unwrap_or("vars"), data.place);
        self.keys[index].range = etho_attribute(data, "range").map(str::to_owned);
        if let Some(ty) = etho_attribute(data, "type").and_then(Type::named) {
            self.types.suggest(&self.keys[index].name, Strength::Declared, ty);
        }
        Some(index)
    }

    /// `late` is the state whose first entry gives the key its value, if the chart's start does not.
    fn initialise(&mut self, index: usize, data: &Element, late: Option<Span>) -> Option<Vec<Value>> {
        let (id, undefined) = (data.get("id")?, Code::null(Absence::Undefined));
        let has_value = data.get("expr").is_some() || !data.text.trim().is_empty();
        let mut value = if has_value { self.value_of(data)? } else { undefined.clone() };
        self.place = data.place;
        if value.is_null() && !self.assigned.by_assign.contains(id) && !self.assigned.by_script.contains(id) {
            let name = &self.keys[index].name;
            self.types.note(Fact::SetByGame, name);
            if etho_attribute(data, "type").is_none() {
                self.report.for_game(data.place, format!("the chart gives `{name}` no value, so the game must"));
            }
            return None;
        }
        let target = self.key(index);
        if let Some(state) = late.filter(|_| has_value) {
            let bound = self.helper_var(&format!("{}_bound", target.text), Some(Type::Bool), "");
            let statements = self.set(&target, &value, Some(&bound.negated()));
            let mut statements = self.or_report(statements)?;
            statements.push(Value::text(format!("{} = true", bound.text)));
            self.late_data.entry(state).or_default().extend(statements.into_iter().map(|it| it.at(data.place)));
            value = undefined;
        }
        let statements = self.set(&target, &value, None);
        let statements = self.or_report(statements)?;
        if value.literal.is_none() {
            return Some(statements.into_iter().map(|statement| statement.at(data.place)).collect());
        }
        self.keys[index].start = value.to(target.ty()).ok();
        for (kind, flag) in &target.absences {
            let flag = self.keys.iter_mut().rfind(|key| key.name == flag.text)?;
            flag.start = Some(value.is(&[*kind]));
        }
        None
    }

    /// The statements that give a key a value, and tell the vars beside it whether that is `null` or its kin.
    pub(super) fn set(&mut self, target: &Code, value: &Code, only_if: Option<&Code>) -> Result<Vec<Value>> {
        value.absences.iter().for_each(|(kind, _)| target.note(Fact::Can(*kind), self.types));
        // Each statement, the var that it sets, and the expression that it reads.
        let mut waiting = vec![(script::assign(target, value, only_if, self)?, &target.text, value.text.clone())];
        for (kind, flag) in &target.absences {
            let holds = value.is(&[*kind]);
            waiting.push((script::assign(flag, &holds, only_if, self)?, &flag.text, holds.text));
        }
        let mut statements = Vec::new();
        let reads =
            |text: &str, name: &str| text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == name);
        while !waiting.is_empty() {
            let is_needed = |name: &String| waiting.iter().any(|(_, other, text)| *other != name && reads(text, name));
            let Some(next) = waiting.iter().position(|(_, name, _)| !is_needed(name)) else {
                return Err(format!("assign this to another variable first, and then that to `{}`", target.text));
            };
            statements.push(Value::text(waiting.remove(next).0));
        }
        Ok(statements)
    }

    /// The `expr` of a `<data>` or `<assign>`, or else its content, which is JSON or plain text.
    pub(super) fn value_of(&mut self, element: &Element) -> Option<Code> {
        if let Some(expr) = element.attribute("expr") {
            return self.expression(&expr.value, expr.place, script::translate);
        }
        let content = element.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_number = content.parse::<f64>().is_ok() && content.ends_with(|last: char| last.is_ascii_digit());
        let is_scalar = is_number || listed("true false null", &content);
        let json = content.starts_with(['[', '{', '"']) || is_scalar;
        self.place = element.place;
        if json { self.expression(&content, element.place, script::translate) } else { Some(Code::text(&content)) }
    }

    /// Translates `source` by `how`, and reports at `place` what goes wrong.
    pub(super) fn expression(
        &mut self,
        source: &str,
        place: Span,
        how: fn(&Expr, &mut Self) -> Result<Code>,
    ) -> Option<Code> {
        self.place = place;
        let code = script::expression(source, Dialect::EcmaScript).and_then(|expr| how(&expr, self));
        self.or_report(code)
    }

    pub(super) fn or_report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|cause| self.report.untranslatable(self.place, cause)).ok()
    }

    /// The key that an assignment names. A script may make a new one; `<assign>` may not.
    pub(super) fn location(&mut self, id: &str) -> Result<Code> {
        match self.key_by_id.get(id) {
            _ if id.contains(['.', '[']) => Err("etho has no objects or arrays, so only a whole key can be set".into()),
            _ if self.assigned.by_script.contains(id) => self.read(id),
            Some(&index) if self.keys[index].section != "inputs" => Ok(self.key(index)),
            _ => Err(format!("`{id}` is assigned, but no `<data>` declares it")),
        }
    }

    /// A var of the translation's own. Without a type it is a moment.
    pub(super) fn helper_var(&mut self, wish: &str, ty: Option<Type>, comment: &str) -> Code {
        Code::atom(self.typed_var(wish, ty.map_or("moment", Type::name), comment), ty.unwrap_or(Type::Float))
    }

    /// A var of the translation's own, with its type as a source spells it.
    pub(super) fn typed_var(&mut self, wish: &str, ty: &str, comment: &str) -> String {
        let name = self.names.invent(wish);
        let comments = Vec::from_iter((!comment.is_empty()).then(|| comment.to_owned()));
        self.keys.push(Key {
            name: name.clone(),
            section: "vars",
            fixed: Some(ty.to_owned()),
            range: None,
            start: None,
            comments,
            place: self.root.place,
        });
        name
    }

    /// A var of the translation's own that the whole chart shares.
    pub(super) fn common(&mut self, wish: &str, ty: Option<Type>, comment: &str) -> String {
        if !self.common_vars.contains_key(wish) {
            let name = self.helper_var(wish, ty, comment).text;
            self.common_vars.insert(wish.to_owned(), name);
        }
        self.common_vars[wish].clone()
    }

    pub(super) fn declarations(&self, section: &str) -> Value {
        Value::map(self.keys.iter().filter(|key| key.section == section).map(|key| {
            let ty = self.types.get(&key.name).ty;
            let name = key.fixed.as_deref().unwrap_or(ty.name());
            let range = key.range.as_ref().map_or(String::new(), |range| format!("({range})"));
            let start = key.start.as_ref().filter(|start| start.text != ty.zero());
            let default = start.map_or(String::new(), |start| format!(" = {}", start.text));
            let value = Value::text(format!("{name}{range}{default}"));
            (key.name.clone(), value.commented(&key.comments).at(key.place))
        }))
    }

    fn declare(&mut self, id: &str, section: &'static str, place: Span) -> usize {
        let name = self.names.keep(id, place, &mut self.report);
        self.keys.push(Key { name, section, fixed: None, range: None, start: None, comments: Vec::new(), place });
        self.key_by_id.insert(id.to_owned(), self.keys.len() - 1);
        self.keys.len() - 1
    }

    fn key(&mut self, index: usize) -> Code {
        let name = self.keys[index].name.clone();
        let mut key = Code::key(&name, &name, self.types);
        for kind in Absence::ALL {
            if key.ty() != Type::Entity && self.types.noted(Fact::Can(kind), &name) {
                let flag = self.common(&format!("{name}_is_{}", kind.name()), Some(Type::Bool), "");
                key.absences.push((kind, Code::atom(flag, Type::Bool)));
            }
        }
        key
    }

    fn event_member(&mut self, member: &str) -> Result<Code> {
        let field = if member == "data" { Some(events::WHOLE) } else { member.strip_prefix("data.") };
        match (&self.cause, field) {
            (Cause::ActionEnded, Some(events::WHOLE)) => {
                Ok(Code::atom("(succeeded ? 'Success' : 'Failure')", Type::Text))
            }
            (Cause::Events(events), None) if member == "name" && events.len() == 1 => Ok(Code::text(&events[0])),
            (Cause::Events(events), Some(field)) if !events.is_empty() && !field.contains('.') => {
                let slot = events::slot(&events[0], field);
                events.iter().for_each(|event| self.types.link(&slot, &events::slot(event, field)));
                self.types.note(Fact::SetByGame, &slot);
                let name = self.events.fields(&events[0]).iter().find(|(original, _)| original == field);
                Ok(Code::key(format!("event.{}", name.map_or(field, |(_, name)| name)), &slot, self.types))
            }
            (Cause::Events(_), None) if member == "name" => {
                Err("`_event.name` can differ here; write a transition for each event".to_owned())
            }
            (Cause::Unknown, _) => Err("`_event` can be read only in a transition with an `event`".to_owned()),
            _ => Err(format!("`_event.{member}` cannot be read here; etho's events have a name and plain fields")),
        }
    }
}

impl Context for Chart<'_> {
    const DIALECT: Dialect = Dialect::EcmaScript;

    fn types(&mut self) -> &mut Types {
        self.types
    }

    fn read(&mut self, name: &str) -> Result<Code> {
        if let Some(&index) = self.key_by_id.get(name) {
            return Ok(self.key(index));
        }
        if let Some(member) = name.strip_prefix("_event.") {
            return self.event_member(member);
        }
        let index = match name {
            "_name" => return Ok(Code::text(self.root.get("name").unwrap_or_default())),
            "null" => return Ok(Code::null(Absence::Null)),
            "undefined" => return Ok(Code::null(Absence::Undefined)),
            "_event" | "_sessionid" | "_ioprocessors" | "_x" | "NaN" | "Infinity" => {
                return Err(format!("etho has nothing like `{name}`"));
            }
            _ if name.contains('.') => return Err(format!("etho has no objects, so `{name}` cannot be read")),
            _ if self.assigned.by_script.contains(name) => self.declare(name, "vars", self.place),
            _ => {
                let what = format!("no `<data>` declares `{name}`, so it becomes an input for the game to set");
                self.report.for_game(self.place, what);
                let index = self.declare(name, "inputs", self.place);
                self.types.note(Fact::SetByGame, &self.keys[index].name);
                index
            }
        };
        Ok(self.key(index))
    }

    fn call(&mut self, name: &str, arguments: &[Expr]) -> Result<Code> {
        match (name, arguments) {
            ("In", [Expr::Text(state) | Expr::Name(state)]) if self.state_ids.contains(state.as_str()) => {
                Ok(Code::atom(format!("in({})", quoted(state)), Type::Bool))
            }
            ("In", _) => Err("`In` needs the id of one of this chart's states, in quotes".to_owned()),
            _ => self.query(name, arguments),
        }
    }
}
