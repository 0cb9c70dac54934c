//! Finds the names in one string, and what each stands for. The order of looking up is that of `typing`.

mod expression;

use std::collections::HashMap;
use std::sync::Arc;

use super::built_in::built_in;
use super::file::CodeString;
use super::string_kind::{StringKind, field_of};
use super::symbol::Ty;
use super::{Choice, Kind, NameRef, Scope, Symbol, TAB_STOP, partial};
use etho_compiler::ast::{self, ExprKind, Name, Span, Statement, TypeKind};
use etho_compiler::built_in::{DONE, pattern_stem};
use etho_compiler::spell::call_text;

type Symbols = Vec<Arc<Symbol>>;

/// What was found in a string.
pub(super) struct Names {
    pub refs: Vec<NameRef>,
    /// Whether all of the string could be parsed.
    pub is_whole: bool,
}

/// Reads a string. If `only` is given, gives just the references with that name, without their choices.
pub(super) fn read(string: &CodeString, scope: &Scope, only: Option<&str>) -> Names {
    Reader::run(string, scope, only).names
}

/// Reads the name at a file's `offset` as a value, with only the `a.b.` before it, if it lies past a mistake in code.
pub(super) fn past_mistake(string: &CodeString, scope: &Scope, offset: u32) -> Option<NameRef> {
    let (text, mut reader) = (string.text.as_str(), Reader::run(string, scope, None));
    let is_in_path = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.');
    let ends = text.match_indices(|letter| !is_in_path(letter)).map(|(at, _)| at);
    let end = ends.chain([text.len()]).find(|&end| string.spans.span(Span { start: end, end }).end >= offset)?;
    let start = text[..end].trim_end_matches(is_in_path).len();
    let is_quoted = text[..start].replace("\\'", "").matches('\'').count() % 2 == 1;
    if start <= reader.kept
        || is_quoted
        || matches!(string.holds, StringKind::KeyType(_) | StringKind::Signature(_) | StringKind::Binding)
    {
        return None;
    }
    let path = ast::expression(&format!("{}{}", " ".repeat(start), &text[start..end])).ok()?;
    // The loops that were begun before the mistake may still be open.
    let elements =
        reader.names.refs.drain(..).filter(|name_ref| name_ref.declares).flat_map(|name_ref| name_ref.targets);
    reader.locals.extend(elements);
    reader.kept = text.len();
    reader.expression(&path, &Ty::Other);
    reader.names.refs.into_iter().find(|name_ref| (name_ref.span.start..=name_ref.span.end).contains(&offset))
}

pub(super) fn signature_parser(kind: Kind) -> fn(&str) -> ast::Result<ast::Signature> {
    if kind == Kind::Event { ast::event_signature } else { ast::signature }
}

/// The inside of a name in single quotes, or the whole of any other.
pub(super) fn without_quotes(text: &str, span: Span) -> Span {
    let is_quoted = text.get(span.start..).is_some_and(|rest| rest.starts_with('\''));
    if is_quoted { Span { start: span.start + 1, end: (span.end - 1).max(span.start + 1) } } else { span }
}

/// How a choice is written in the place of a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Just its name.
    Plain,
    /// As in code: with parentheses if it takes arguments, and in quotes if it is a variant.
    Code,
}

struct Reader<'a> {
    string: &'a CodeString,
    scope: &'a Scope,
    only: Option<&'a str>,
    /// The parameters and loop elements in scope, innermost last.
    locals: Symbols,
    /// How many bytes of the string were parsed.
    kept: usize,
    names: Names,
    /// The types of the defs that have been looked at.
    def_types: HashMap<String, Ty>,
}

impl<'a> Reader<'a> {
    fn run(string: &'a CodeString, scope: &'a Scope, only: Option<&'a str>) -> Self {
        let (locals, names) = (string.context.locals.clone(), Names { refs: Vec::new(), is_whole: true });
        let mut reader =
            Self { string, scope, only, locals, kept: string.text.len(), names, def_types: HashMap::new() };
        reader.string();
        reader
    }

    fn string(&mut self) -> Option<()> {
        let string = self.string;
        let text = string.text.as_str();
        let part =
            |start: usize, name: &str| Name { text: name.to_owned(), span: Span { start, end: start + name.len() } };
        match &string.holds {
            StringKind::Expression => _ = self.parse(ast::expression).map(|expr| self.expression(&expr, &Ty::Other)),
            StringKind::Statement | StringKind::Run | StringKind::Assignment(_) => self.statement()?,
            StringKind::Binding => {
                let binding = self.parse(ast::binding)?;
                self.list(&binding.list);
                self.expression(&binding.filter?, &Ty::Other);
            }
            StringKind::Definition => {
                // Its own name, and those that follow it in the `Let`, are not bound yet.
                let all = string.spans.all();
                let is_own =
                    |span: etho_compiler::ir::Span| span.file == all.file && (all.start..all.end).contains(&span.start);
                let own = self.locals.iter().position(|local| local.span.is_some_and(is_own));
                self.locals.truncate(own.unwrap_or(usize::MAX));
                let (_, value) = self.parse(ast::definition)?;
                self.expression(&value, &Ty::Other);
            }
            StringKind::KeyType(ty) => {
                let key = self.parse(ast::key_declaration)?;
                if key.capacity.is_some() {
                    let list = part(text.len() - text.trim_start().len(), "list");
                    self.mention(&list, Style::Code, built_in(Kind::Type, |_| true));
                }
                self.ty(&key.ty);
                let default = key.default?;
                if let ExprKind::Name(text) | ExprKind::Text(text) = default.kind {
                    let constants =
                        || built_in(Kind::Value, |name| matches!(name, "true" | "false" | "none" | "never"));
                    let choices = if let Ty::Enum(variants) = self.scope.resolved(ty) { variants } else { constants() };
                    self.mention(&Name { text, span: default.span }, Style::Plain, choices);
                } else {
                    self.expression(&default, ty);
                }
            }
            StringKind::Signature(kind) => {
                let signature = self.parse(signature_parser(*kind))?;
                signature.params.iter().map(|param| &param.ty).chain(&signature.result).for_each(|ty| self.ty(ty));
            }
            StringKind::Name(kinds) => _ = self.refer(&part(0, text), Style::Plain, kinds),
            StringKind::Doing => {
                _ = self.refer(&part(0, text.split('(').next()?.trim_end()), Style::Plain, &[Kind::Action])
            }
            StringKind::Step => {
                let is_action = |symbol: &Arc<Symbol>| symbol.kind == Kind::PlanAction;
                let has_no_element = self.scope.named(text).iter().any(is_action);
                let name = if has_no_element { text } else { text.split('(').next()? };
                self.refer(&part(0, name), Style::Plain, &[Kind::PlanAction]);
            }
            StringKind::Pattern => {
                let stem = pattern_stem(text);
                let is_declared = self.scope.named(stem).iter().any(|symbol| symbol.kind == Kind::Event);
                if let Some(state) = stem.strip_prefix(DONE).filter(|_| !is_declared) {
                    self.refer(&part(DONE.len(), state), Style::Plain, &[Kind::State]);
                } else {
                    let choices = [self.declared(stem, &[Kind::Event]), built_in(Kind::Keyword, |word| word == DONE)];
                    self.mention(&part(0, stem), Style::Plain, choices.concat());
                    self.could_be(&[Kind::Event], &[]);
                }
            }
            StringKind::Event => {
                let call = self.parse(ast::event_call)?;
                self.event(&call);
            }
            StringKind::Expected => {
                let (verb, call) = self.parse(ast::expected_call)?;
                let verbs = built_in(Kind::Keyword, |word| matches!(word, "start" | "abort"));
                let choices = match &verb {
                    Some(verb) => {
                        self.mention(verb, Style::Plain, verbs);
                        self.declared(&call.name.text, &[Kind::Action])
                    }
                    None => [self.declared(&call.name.text, &[Kind::Command]), verbs].concat(),
                };
                let callee = self.mention(&call.name, Style::Plain, choices);
                self.arguments(callee.as_deref(), call.args());
            }
            StringKind::Answer(name) => match self.scope.named(name).iter().find(|symbol| symbol.kind == Kind::Query) {
                Some(query) => {
                    self.locals.clone_from(&query.members);
                    self.parse(ast::expression).map(|expr| self.expression(&expr, &query.ty));
                }
                None => {
                    let answers = built_in(Kind::Keyword, |word| matches!(word, "running" | "success" | "failure"));
                    let action = self.scope.named(name).iter().find(|symbol| symbol.kind == Kind::Action);
                    self.locals = action.map(|action| action.members.clone()).unwrap_or_default();
                    let word = text.trim();
                    let is_declared =
                        self.locals.iter().any(|it| it.name == word) || !self.declared(word, Kind::KEYS).is_empty();
                    if is_declared || !word.chars().all(char::is_alphabetic) {
                        self.parse(ast::expression).map(|expr| self.expression(&expr, &Ty::Enum(answers)));
                    } else {
                        self.mention(&part(0, text), Style::Plain, answers);
                    }
                }
            },
            StringKind::Path => {}
        }
        Some(())
    }

    fn parse<T>(&mut self, parse: impl Fn(&str) -> ast::Result<T>) -> Option<T> {
        let parsed = partial::parse(&self.string.text, parse);
        self.names.is_whole = matches!(parsed, Some((_, None)));
        self.kept = parsed.as_ref().map_or(0, |(_, kept)| kept.unwrap_or(self.kept));
        parsed.map(|(parsed, _)| parsed)
    }

    fn statement(&mut self) -> Option<()> {
        let (callable, writable): (&[Kind], &[Kind]) = match self.string.holds {
            StringKind::Assignment(kinds) => (&[], kinds),
            StringKind::Run => (&[Kind::Action, Kind::Command, Kind::Tree], &[Kind::Var, Kind::Shared]),
            _ => (&[Kind::Command], &[Kind::Var, Kind::Shared]),
        };
        let targets = |this: &Self, name: &str| {
            let parameters = this.locals.iter().filter(|local| local.kind == Kind::Parameter).cloned();
            parameters.chain(this.declared(name, writable)).collect::<Symbols>()
        };
        let scope = self.scope;
        let is_event = |name: &str| scope.named(name).iter().any(|symbol| symbol.kind == Kind::Event);
        match self.parse(|text| ast::statement_among(text, &is_event))? {
            Statement::Assign { key, value, .. } => {
                let mut choices = targets(self, &key.text);
                // A key that cannot be assigned here is not offered, but it is still what its name stands for.
                choices.extend(self.scope.named(&key.text).iter().filter(|it| it.kind.is_like(Kind::Var)).cloned());
                let target = self.mention(&key, Style::Plain, choices);
                self.could_be(writable, &[]);
                self.expression(&value, &target.map(|target| target.ty.clone()).unwrap_or_default());
            }
            Statement::Store { target, value, .. } => {
                let ty = self.expression(&target, &Ty::Other);
                self.expression(&value, &ty);
            }
            Statement::Call(call) => {
                let may_raise =
                    matches!(self.string.holds, StringKind::Statement) && self.string.context.within.is_some();
                let delivers = |word: &str| matches!(word, "send" | "broadcast") || (word == "raise" && may_raise);
                let mut choices = self.declared(&call.name.text, callable);
                if !callable.is_empty() && choices.iter().all(|own| own.name != call.name.text) {
                    choices.extend(built_in(Kind::Statement, |_| true));
                }
                if call.args.is_none() {
                    choices.extend(targets(self, &call.name.text));
                    choices.extend(built_in(Kind::Keyword, |word| !callable.is_empty() && delivers(word)));
                }
                let callee = self.mention(&call.name, Style::Code, choices);
                self.could_be(callable, call.args());
                match callee.filter(|callee| callee.kind != Kind::Statement || call.args().is_empty()) {
                    None if ["push", "remove", "clear"].contains(&&*call.name.text) => self.list_statement(&call),
                    callee => self.arguments(callee.as_deref(), call.args()),
                }
            }
            Statement::Event(_, call) => self.event(&call),
            Statement::SendTo(call, recipient) => {
                self.event(&call);
                self.expression(&recipient, &Ty::Other);
            }
        }
        Some(())
    }

    fn event(&mut self, call: &ast::Call) {
        let event = self.mention(&call.name, Style::Code, self.declared(&call.name.text, &[Kind::Event]));
        self.could_be(&[Kind::Event], call.args());
        self.arguments(event.as_deref(), call.args());
    }

    fn ty(&mut self, ty: &ast::Type) {
        let written = self.string.text.get(ty.span.start..).unwrap_or_default();
        let word = written.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
        let text = if let TypeKind::Named(name) = &ty.kind { name } else { word };
        let name = Name { text: text.to_owned(), span: Span { end: ty.span.start + text.len(), ..ty.span } };
        let is_key = matches!(self.string.holds, StringKind::KeyType(_)) && self.string.text.trim_start() == written;
        let choices =
            [built_in(Kind::Type, |name| is_key || name != "list"), self.declared(text, &[Kind::Enum, Kind::Record])];
        self.mention(&name, Style::Code, choices.concat());
    }

    /// The declarations of these kinds that can be seen; if only one name is sought, those with `name`.
    fn declared(&self, name: &str, kinds: &[Kind]) -> Symbols {
        if kinds == [Kind::Warning] {
            return built_in(Kind::Warning, |_| true);
        }
        let all = if self.only.is_some() { self.scope.named(name) } else { &self.scope.symbols };
        let in_sight = |symbol: &Symbol| match (symbol.kind, self.string.context.within) {
            // In a test, or outside any machine, a state may belong to any machine.
            (Kind::State, Some(_)) if !self.string.context.behaviors.is_empty() => true,
            (Kind::State | Kind::Agent, Some(within)) => symbol.within == Some(within),
            _ => true,
        };
        all.iter().filter(|symbol| kinds.contains(&symbol.kind) && in_sight(symbol)).cloned().collect()
    }

    /// Notes a name that can only be of these kinds.
    fn refer(&mut self, name: &Name, style: Style, kinds: &[Kind]) -> Option<Arc<Symbol>> {
        let target = self.mention(name, style, self.declared(&name.text, kinds));
        self.could_be(kinds, &[]);
        target
    }

    /// Notes a name, and gives the first of `choices` that has it.
    fn mention(&mut self, name: &Name, style: Style, choices: Symbols) -> Option<Arc<Symbol>> {
        let mut named = choices.iter().filter(|symbol| symbol.name == name.text);
        let first = named.next().cloned();
        if name.span.start >= self.kept || self.only.is_some_and(|only| only != name.text) {
            return first;
        }
        let mut targets = Vec::from_iter(first.clone());
        if let Some(first) = first.as_ref().filter(|first| !self.locals.iter().any(|it| Arc::ptr_eq(it, first))) {
            targets.extend(named.filter(|other| other.kind.is_like(first.kind) && other.span != first.span).cloned());
        }
        let is_whole_string = matches!(self.string.holds, StringKind::Name(_) | StringKind::Step | StringKind::Pattern);
        let span = if is_whole_string { name.span } else { without_quotes(&self.string.text, name.span) };
        let has_arguments = self.string.text.get(name.span.end..).is_some_and(|rest| rest.starts_with('('));
        let write = |symbol: Arc<Symbol>| {
            let text = match style {
                _ if span != name.span => ast::escaped(&symbol.name),
                _ if symbol.kind == Kind::Keyword && symbol.detail.contains(' ') => format!("{} ", symbol.name),
                Style::Code if !has_arguments => code(&symbol),
                _ => symbol.name.clone(),
            };
            Choice { text: self.string.written(&text), symbol }
        };
        let choices = if self.only.is_some() { Vec::new() } else { choices.into_iter().map(write).collect() };
        self.names.refs.push(NameRef { targets, choices, ..NameRef::new(&name.text, self.string.spans.span(span)) });
        first
    }

    /// Lists the ways to declare the name that was noted last, if it is unknown. Types are left open, as [`TAB_STOP`]s.
    fn could_be(&mut self, kinds: &[Kind], arguments: &[ast::Expr]) {
        let is_in_source = self.string.context.behaviors.is_empty() && self.only.is_none();
        let is_open = |name_ref: &&mut NameRef| name_ref.targets.is_empty() && name_ref.declarations.is_empty();
        let Some(name_ref) = self.names.refs.last_mut().filter(is_open) else { return };
        if !is_in_source || name_ref.name.contains(['"', '\\', '(']) {
            return;
        }
        let mut parameters: Vec<String> = Vec::new();
        for (argument, position) in arguments.iter().zip(1..) {
            let named = match &argument.kind {
                ExprKind::Name(text) | ExprKind::Field(_, Name { text, .. }) => Some(format!("{text}: {TAB_STOP}")),
                _ => None,
            };
            let named = named.filter(|named| !parameters.contains(named));
            parameters.push(named.unwrap_or(format!("value{position}: {TAB_STOP}")));
        }
        let name = &name_ref.name;
        let signature = call_text(name, &parameters);
        for &kind in kinds {
            let entry = match kind {
                Kind::Action | Kind::Command | Kind::Event => format!("\"{signature}\""),
                Kind::Query => format!("\"{signature} -> {TAB_STOP}\""),
                Kind::Token => format!("\"{name}\": 1"),
                _ if Kind::KEYS.contains(&kind) => format!("\"{name}\": \"{TAB_STOP}\""),
                _ => continue,
            };
            name_ref.declarations.extend(field_of(kind).map(|field| (field, entry)));
        }
    }
}

/// A symbol as it is written in an expression, a statement or a type.
fn code(symbol: &Symbol) -> String {
    let name = &symbol.name;
    match symbol.kind {
        Kind::Variant => ast::quoted(name),
        Kind::Function if symbol.detail.contains("', ") => format!("{name}('{TAB_STOP}', {TAB_STOP})"),
        Kind::Function if symbol.detail.contains("('") => format!("{name}('{TAB_STOP}')"),
        Kind::Function | Kind::Statement if symbol.detail.contains("x in list") => {
            format!("{name}({TAB_STOP} in {TAB_STOP}, {TAB_STOP})")
        }
        Kind::Function | Kind::Statement | Kind::Type if symbol.detail.contains('(') => format!("{name}({TAB_STOP})"),
        Kind::Record => name.clone(),
        _ => call_text(name, &vec![TAB_STOP; symbol.members.len()]),
    }
}
