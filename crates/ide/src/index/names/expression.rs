//! The names in an expression. Types are followed only as far as they decide a field or a variant.

use std::sync::Arc;

use super::{Names, Reader, Style, Symbols};
use crate::index::built_in::built_in;
use crate::index::patterns::matches;
use crate::index::string_kind::StringKind;
use crate::index::symbol::Ty;
use crate::index::{Kind, NameRef, Symbol};
use etho_compiler::ast::{self, Binary, Binding, Expr, ExprKind, Name};
use etho_compiler::{read, stack};

/// How many defs are followed to their types from one string.
const MOST_DEFS: usize = 64;

impl Reader<'_> {
    /// Gives the type of `expr`, which stands where an `expected` belongs.
    pub(super) fn expression(&mut self, expr: &Expr, expected: &Ty) -> Ty {
        let expected = &self.scope.resolved(expected);
        match &expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Entity(_) => Ty::Other,
            ExprKind::Text(text) => {
                if let Ty::Enum(variants) = expected {
                    self.mention(&self.leaf(text, expr), Style::Plain, variants.clone());
                }
                expected.clone()
            }
            ExprKind::Name(text) => self.value(&self.leaf(text, expr), expected),
            ExprKind::Not(operand) | ExprKind::Negate(operand) => self.expression(operand, &Ty::Other),
            ExprKind::Binary(Binary::Equal | Binary::NotEqual, left, right) => {
                self.alike(left, right, &Ty::Other);
                Ty::Other
            }
            ExprKind::Binary(_, left, right) => match [left, right].map(|side| self.expression(side, &Ty::Other)) {
                [Ty::Vec3, _] | [_, Ty::Vec3] => Ty::Vec3,
                _ => Ty::Other,
            },
            ExprKind::Chain(first, links) => {
                let operands = [&**first].into_iter().chain(links.iter().map(|(_, operand)| operand));
                let types = operands.map(|operand| self.expression(operand, &Ty::Other));
                types.fold(Ty::Other, |all, ty| if matches!(ty, Ty::Vec3) { ty } else { all })
            }
            ExprKind::Cases(cases, last) => {
                for (condition, value) in cases {
                    self.expression(condition, &Ty::Other);
                    self.expression(value, expected);
                }
                self.expression(last, expected)
            }
            ExprKind::Select(condition, then, otherwise) => {
                self.expression(condition, &Ty::Other);
                self.alike(then, otherwise, expected)
            }
            ExprKind::Field(owner, field) => self.field(owner, field),
            ExprKind::Index(list, index) => {
                let list = self.expression(list, &Ty::Other);
                let variants = if let ExprKind::Text(text) = &index.kind {
                    self.declared(text, &[Kind::Variant])
                } else {
                    Vec::new()
                };
                self.expression(index, &Ty::Enum(variants));
                element(&list)
            }
            ExprKind::In(value, list) => {
                let ty = self.list(list);
                let first = self.members(&ty).first().map(|field| field.ty.clone());
                self.expression(value, &first.filter(|_| is_text(value)).unwrap_or(ty));
                Ty::Other
            }
            ExprKind::Call(name, arguments) => self.call(name, arguments, expected),
            ExprKind::Fold(name, binding, body) => self.fold(name, binding, body),
            ExprKind::List(items) => {
                items.iter().for_each(|item| _ = self.expression(item, &element(expected)));
                Ty::Other
            }
        }
    }

    /// The name that is all of `expr`, without the parentheses that its span may have.
    fn leaf(&self, text: &str, expr: &Expr) -> Name {
        let written = self.string.text.get(expr.span.start..expr.span.end.min(self.kept)).unwrap_or_default();
        let inner = written.trim_start_matches(|letter: char| letter == '(' || letter.is_whitespace());
        let mut span = expr.span;
        if inner.len() < written.len() {
            span.start += written.len() - inner.len();
            span.end =
                span.start + inner.trim_end_matches(|letter: char| letter == ')' || letter.is_whitespace()).len();
        }
        Name { text: text.to_owned(), span }
    }

    /// Two expressions of one type. Text is read last, since the other one may show that it is a variant.
    fn alike(&mut self, first: &Expr, second: &Expr, expected: &Ty) -> Ty {
        let (first, second) = if is_text(first) { (second, first) } else { (first, second) };
        let ty = self.expression(first, expected);
        self.expression(second, if matches!(ty, Ty::Other) { expected } else { &ty });
        ty
    }

    fn value(&mut self, name: &Name, expected: &Ty) -> Ty {
        let context = &self.string.context;
        let in_when = context.patterns.is_some() && matches!(self.string.holds, StringKind::Expression);
        let mut choices: Symbols = self.locals.iter().rev().cloned().collect();
        choices.extend(self.declared(&name.text, Kind::KEYS));
        if context.reused {
            // A tree is written in place, so it sees the element of an `each` around its use.
            choices.extend(self.declared(&name.text, &[Kind::Element, Kind::Local]));
        }
        choices.extend(self.declared(&name.text, &[Kind::Def, Kind::Query]));
        choices.extend(built_in(Kind::Value, |name| match name {
            "succeeded" | "failed" | "ended" => in_when,
            "event" => context.patterns.as_ref().is_some_and(|patterns| !patterns.is_empty()),
            _ => name != "never",
        }));
        choices.extend(self.functions());
        match expected {
            Ty::Enum(variants) => choices.extend(variants.iter().cloned()),
            Ty::Named(_) => choices.extend(self.declared(&name.text, &[Kind::Record])),
            _ => {}
        }
        let target = self.mention(name, Style::Code, choices);
        self.could_be(&[Kind::Input, Kind::Var, Kind::Param], &[]);
        self.type_of(target.as_deref())
    }

    fn functions(&self) -> Symbols {
        let context = &self.string.context;
        built_in(Kind::Function, |name| match name {
            "in" => context.behaviors.is_empty() && (context.reused || context.within.is_some()),
            "start" => context.reused || context.in_planner,
            _ => true,
        })
    }

    fn type_of(&mut self, symbol: Option<&Symbol>) -> Ty {
        match symbol.map(|symbol| &symbol.ty) {
            Some(Ty::ElementOf(list)) => {
                let list = self.scope.named(list).iter().find(|symbol| matches!(symbol.ty, Ty::List(_)));
                list.map(|list| element(&list.ty)).unwrap_or_default()
            }
            Some(Ty::ValueOf(name)) => {
                let has_value =
                    |kind| Kind::KEYS.contains(&kind) || matches!(kind, Kind::Def | Kind::Query | Kind::Record);
                self.type_of(self.scope.named(name).iter().find(|it| has_value(it.kind)).map(|it| &**it))
            }
            _ if let Some(record) = symbol.filter(|it| it.kind == Kind::Record) => Ty::Named(record.name.clone()),
            Some(Ty::Def(text)) => symbol.map(|def| self.def_type(def, text)).unwrap_or_default(),
            ty => ty.cloned().unwrap_or_default(),
        }
    }

    /// The type of a def's expression, which a reader of its own follows without noting names.
    fn def_type(&mut self, def: &Symbol, text: &str) -> Ty {
        if let Some(known) = self.def_types.get(&def.name) {
            return known.clone();
        }
        let Some(body) = ast::expression(text).ok().filter(|_| self.def_types.len() < MOST_DEFS) else {
            return Ty::Other;
        };
        // This stands for a def that uses itself.
        self.def_types.insert(def.name.clone(), Ty::Other);
        let (locals, def_types) = (def.members.clone(), std::mem::take(&mut self.def_types));
        let names = Names { refs: Vec::new(), is_whole: true };
        let mut reader = Reader { only: Some(""), locals, kept: 0, names, def_types, ..*self };
        let ty = stack::with_room(body.depth as usize > read::SHALLOW, || reader.expression(&body, &Ty::Other));
        self.def_types = reader.def_types;
        self.def_types.insert(def.name.clone(), ty.clone());
        ty
    }

    /// The fields of a record.
    fn members(&self, ty: &Ty) -> Symbols {
        let declared = if let Ty::Named(name) = ty { self.scope.named(name) } else { &[] };
        declared
            .iter()
            .find(|symbol| symbol.kind == Kind::Record)
            .map(|record| record.members.clone())
            .unwrap_or_default()
    }

    fn field(&mut self, owner: &Expr, field: &Name) -> Ty {
        let fields = match (self.expression(owner, &Ty::Other), &owner.kind) {
            (Ty::Vec3, _) => built_in(Kind::Member, |_| true),
            (ty @ Ty::Named(_), _) => self.members(&ty),
            (_, ExprKind::Name(name)) if name == "event" => self.payload(),
            _ => Vec::new(),
        };
        let target = self.mention(field, Style::Plain, fields);
        self.type_of(target.as_deref())
    }

    /// The fields of all events that the transition matches.
    fn payload(&self) -> Symbols {
        let patterns = self.string.context.patterns.as_deref().unwrap_or_default();
        let events = self.scope.symbols.iter().filter(|symbol| symbol.kind == Kind::Event);
        let events = events.filter(|event| patterns.iter().any(|pattern| matches(pattern, &event.name)));
        events.flat_map(|event| event.members.iter().cloned()).collect()
    }

    fn call(&mut self, name: &Name, arguments: &[Expr], expected: &Ty) -> Ty {
        let (declared, records) =
            (self.declared(&name.text, &[Kind::Def, Kind::Query]), self.declared(&name.text, &[Kind::Record]));
        let choices = match expected {
            Ty::Named(record) if *record == name.text => [records, declared, self.functions()],
            _ => [declared, self.functions(), records],
        };
        let callee = self.mention(name, Style::Plain, choices.concat());
        self.could_be(&[Kind::Query], arguments);
        let function = callee.as_ref().filter(|callee| callee.kind == Kind::Function).map(|callee| &*callee.name);
        match (function, arguments) {
            (Some(function @ ("got" | "in")), [argument @ Expr { kind: ExprKind::Text(text), .. }]) => {
                let kind = if function == "got" { Kind::Event } else { Kind::State };
                self.refer(&self.leaf(text, argument), Style::Plain, &[kind]);
                Ty::Other
            }
            (Some("claimed"), [argument @ Expr { kind: ExprKind::Text(text), .. }, rest @ ..]) => {
                self.refer(&self.leaf(text, argument), Style::Plain, &[Kind::Token]);
                self.arguments(None, rest);
                Ty::Other
            }
            (Some("start" | "lerp"), [first, rest @ ..]) => {
                let ty = self.expression(first, expected);
                self.arguments(None, rest);
                ty
            }
            _ => {
                self.arguments(callee.as_deref(), arguments);
                self.type_of(callee.as_deref())
            }
        }
    }

    pub(super) fn arguments(&mut self, callee: Option<&Symbol>, arguments: &[Expr]) {
        for (position, argument) in arguments.iter().enumerate() {
            let parameter = callee.and_then(|callee| callee.members.get(position));
            self.expression(argument, parameter.map_or(&Ty::Other, |parameter| &parameter.ty));
        }
    }

    fn fold(&mut self, name: &Name, binding: &Binding, body: &Expr) -> Ty {
        self.mention(name, Style::Plain, self.functions());
        let (element, body) = self.each_element(binding, Some(body));
        if name.text == "best" { element } else { body }
    }

    /// The arguments of `push`, `remove` or `clear`.
    pub(super) fn list_statement(&mut self, call: &ast::Call) {
        let Some((first, rest)) = call.args().split_first() else { return };
        if let Some(binding) = first.as_binding() {
            self.each_element(&binding, rest.first());
        } else {
            let list = self.expression(first, &Ty::Other);
            rest.iter().for_each(|value| _ = self.expression(value, &element(&list)));
        }
    }

    /// Gives the types of a loop's elements and of its body.
    fn each_element(&mut self, binding: &Binding, body: Option<&Expr>) -> (Ty, Ty) {
        let (Binding { element: own, list, filter }, ty) = (binding, self.list(&binding.list));
        let (span, detail) = (self.string.spans.span(own.span), format!("{} in {}", own.text, list.text));
        let symbol =
            Arc::new(Symbol { span: Some(span), detail, ty: ty.clone(), ..Symbol::new(Kind::Element, &own.text) });
        if self.only.is_none_or(|only| only == own.text) {
            self.names.refs.push(NameRef {
                declares: true,
                targets: vec![symbol.clone()],
                ..NameRef::new(&own.text, span)
            });
        }
        self.locals.push(symbol);
        filter.iter().for_each(|filter| _ = self.expression(filter, &Ty::Other));
        let body = body.map(|body| self.expression(body, &Ty::Other));
        self.locals.pop();
        (ty, body.unwrap_or_default())
    }

    /// Notes the name of a list, and gives the type of its elements.
    pub(super) fn list(&mut self, name: &Name) -> Ty {
        let mut lists = self.declared(&name.text, Kind::KEYS);
        lists.retain(|key| matches!(key.ty, Ty::List(_)));
        self.mention(name, Style::Plain, lists).map(|list| element(&list.ty)).unwrap_or_default()
    }
}

fn element(list: &Ty) -> Ty {
    if let Ty::List(element) = list { Ty::clone(element) } else { Ty::Other }
}

fn is_text(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Select(_, then, otherwise) => is_text(then) && is_text(otherwise),
        kind => matches!(kind, ExprKind::Text(_)),
    }
}
