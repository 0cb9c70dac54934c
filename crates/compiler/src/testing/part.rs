//! Types the fields of a step for one agent.

use super::{ActionAnswer, Assigned, Assignment, Bound, Call, CallKind, Formula, Part, Spanned, Status};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_TEST, TYPE_MISMATCH, UNKNOWN_NAME};
use crate::ir::{Behavior, Expr, ExprKind, Key, Literal, Local, Role, Signature, Span, Type, Update};
use crate::read::{StringSpans, SyntaxNode};
use crate::resolve::entries;
use crate::suggest::{did_you_mean, excerpt};
use crate::typing::{Binding, Callee, Meaning, Named, Typer, find, role_name};
use crate::{ast, model};

/// Which keys an assignment may be to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Params,
    OtherKeys,
    Anything,
}

impl Typer<'_> {
    /// `participants` has the behaviors of all agents that the fields go to. What only others of them declare is left out.
    pub(super) fn part(&mut self, written: &model::AgentStep, at: SyntaxNode, participants: &[&Behavior]) -> Part {
        fn spanned<T>(value: Option<T>, at: SyntaxNode) -> Option<Spanned<T>> {
            value.map(|value| Spanned { value, span: at.span() })
        }
        let expect = written.expect.as_ref().map(|calls| {
            calls.iter().zip(at.field("expect").items()).filter_map(|(text, at)| self.expected(text, at)).collect()
        });
        let events = written.send.iter().zip(at.field("send").items());
        let check = written.check.as_ref().and_then(|text| self.string(text, at.field("check"), Type::Bool));
        let mut part = Part {
            check: check.map(|check| self.formula(check)),
            until: written
                .until
                .as_ref()
                .and_then(|text| self.string(text, at.field("until"), Type::Bool).map(|until| self.formula(until))),
            set: self.assignments(&written.set, at.field("set"), Setting::OtherKeys, participants),
            send: events
                .filter_map(|(text, at)| {
                    self.inside = StringSpans::of(at);
                    self.sent(text, participants)
                })
                .collect(),
            expect: spanned(expect, at.field("expect")),
            states: spanned(written.states.clone(), at.field("states")),
            plan: spanned(written.plan.clone(), at.field("plan")),
            result: spanned(written.result, at.field("result")),
            fault: spanned(written.fault, at.field("fault")),
            ..Part::default()
        };
        for (name, text, head, body) in entries(&written.answer, at.field("answer")) {
            match self.callee(name) {
                Some((Callee::Action(index), action)) => {
                    self.inside = StringSpans::of(body);
                    part.action_answers.extend(self.action_answer(action, text).map(|answer| (index, answer)))
                }
                Some((Callee::Query(index), query)) => {
                    self.inside = StringSpans::of(body);
                    part.query_answers.extend(self.reply(query, text).map(|reply| (index, reply)))
                }
                _ if participants
                    .iter()
                    .any(|other| find(&other.actions, name).or(find(&other.queries, name)).is_some()) => {}
                _ => {
                    let known = self.behavior.actions.iter().chain(&self.behavior.queries).map(Named::name);
                    let message = format!("no action or query named `{}`", excerpt(name));
                    self.report(
                        Problem::new(&UNKNOWN_NAME, head.inner_span(), message).maybe_help(did_you_mean(name, known)),
                    );
                }
            }
        }
        part
    }

    /// An action's or query's arguments are the locals that have no list.
    pub(super) fn formula(&self, expr: Expr) -> Formula {
        let locals = self.locals.iter().zip(0..).map(|(local, position)| match local.list {
            u32::MAX => Bound::Argument(position),
            list => Bound::Element(list),
        });
        Formula { expr, locals: locals.collect() }
    }

    fn formulas(&mut self, signature: &Signature, args: &[ast::Expr], span: ast::Span) -> Option<Vec<Formula>> {
        // A test states the value of an `out` argument, like any other's.
        let mut signature = signature.clone();
        signature.params.iter_mut().for_each(|param| param.output = false);
        let values = self.arguments(&signature, args, self.at(span))?;
        Some(values.into_iter().map(|value| self.formula(value)).collect())
    }

    pub(super) fn assignments(
        &mut self,
        texts: &[String],
        at: SyntaxNode,
        setting: Setting,
        participants: &[&Behavior],
    ) -> Vec<Assignment> {
        let typed = texts.iter().zip(at.items()).filter_map(|(text, at)| {
            let name = text.split(['=', '+', '-', '*', '.', '[']).next().unwrap_or(text).trim();
            let declares = |it: &Behavior| !it.keys_named(name).is_empty();
            if !declares(self.behavior) && participants.iter().any(|other| declares(other)) {
                return None;
            }
            self.inside = StringSpans::of(at);
            self.assignment(text, setting)
        });
        typed.collect()
    }

    pub(super) fn assignment(&mut self, text: &str, setting: Setting) -> Option<Assignment> {
        self.locals.clear();
        let (target, update, value) = match self.parse_inside(text, ast::statement)? {
            ast::Statement::Assign { key, update, value } if !self.names_part(&key.text) => {
                return self.key_assignment(&key, update, &value, setting);
            }
            ast::Statement::Assign { key, update, value } => (ast::Expr::of_name(&key), update, value),
            ast::Statement::Store { target, update, value } => (target, update, value),
            _ => {
                let problem = Problem::new(&BAD_TEST, self.inside.all(), "expected an assignment");
                return self.fail(problem.help("write `name = value`; events go in `send`"));
            }
        };
        let [part, value] = self.part_assignment(&target, update, &value)?;
        let key = part.holders()[0];
        self.check_setting(&self.behavior.keys[key as usize], setting, self.at(target.span))?;
        let value = Assigned::Part(self.formula(part), update, self.formula(value));
        Some(Assignment { key, value, span: self.inside.all() })
    }

    fn check_setting(&mut self, key: &Key, setting: Setting, span: Span) -> Option<()> {
        if setting == Setting::Anything || (key.role == Role::Param) == (setting == Setting::Params) {
            return Some(());
        }
        let place = if key.role == Role::Param { "the test's `params`" } else { "a step's `set`" };
        let message = format!("`{}` is {}, which cannot be assigned here", key.name, role_name(key.role));
        self.fail(Problem::new(&BAD_TEST, span, message).help(format!("assign it in {place}")))
    }

    fn key_assignment(
        &mut self,
        name: &ast::Name,
        update: Update,
        value: &ast::Expr,
        setting: Setting,
    ) -> Option<Assignment> {
        let (index, key) = self.target(name)?;
        self.check_setting(key, setting, self.at(name.span))?;
        let assigned = match (&value.kind, key.capacity, update) {
            (_, None, _) => {
                self.assigned(Some(key), update, value).map(|value| Assigned::Value(update, self.formula(value)))
            }
            (ast::ExprKind::List(items), _, Update::Set) => {
                let elements: Vec<_> = items.iter().map(|item| self.element(key, item)).collect();
                elements.into_iter().collect::<Option<_>>().map(Assigned::List)
            }
            _ => {
                let problem = Problem::new(&TYPE_MISMATCH, self.at(value.span), format!("`{}` is a list", key.name));
                self.fail(problem.help(format!("assign all of it: `{} = [..]`", key.name)))
            }
        };
        Some(Assignment { key: index, value: assigned?, span: self.inside.all() })
    }

    fn element(&mut self, list: &Key, item: &ast::Expr) -> Option<Vec<Formula>> {
        let fields = self.written_fields(item, list.ty)?.into_iter();
        let values: Vec<_> = fields.map(|(field, ty)| self.typed(field, ty).map(|value| self.formula(value))).collect();
        values.into_iter().collect()
    }

    pub(super) fn sent(&mut self, text: &str, participants: &[&Behavior]) -> Option<(u32, Vec<Formula>)> {
        let call = self.parse_inside(text, ast::event_call)?;
        let declares = |behavior: &Behavior| find(&behavior.events, &call.name.text).is_some();
        if !declares(self.behavior) && participants.iter().any(|other| declares(other)) {
            return None;
        }
        let (index, event) = self.event(&call.name.text, self.at(call.name.span))?;
        Some((index, self.formulas(event, call.args(), call.span)?))
    }

    fn action_answer(&mut self, action: &Signature, text: &str) -> Option<ActionAnswer> {
        if let Some(status) = status_named(&text.trim().to_lowercase()) {
            return Some(ActionAnswer::Fixed(status));
        }
        let answer = self.over_parameters(action, text, |this, parsed| {
            this.check_words(action, parsed)?;
            this.infer(parsed)
        })?;
        let mut outcomes = vec![&answer.expr];
        while let Some(outcome) = outcomes.pop() {
            let what = match (&*outcome.kind, outcome.ty) {
                (ExprKind::Select(_, then, otherwise), Type::Text) => {
                    outcomes.extend([otherwise, then]);
                    continue;
                }
                (ExprKind::Cases(cases, last), Type::Text) => {
                    outcomes.extend(cases.iter().map(|(_, value)| value).chain([last]).rev());
                    continue;
                }
                (ExprKind::Literal(Literal::Text(word)), _) if status_named(word).is_none() => {
                    format!("`{}`", excerpt(word))
                }
                (_, Type::Text | Type::Enum(_)) => continue,
                (_, ty) => self.describe(ty).to_string(),
            };
            return self.fail(cannot_answer(&what, outcome.span));
        }
        Some(ActionAnswer::Computed(answer))
    }

    /// Reports a bare word where an answer is meant, which would otherwise be taken for a misspelt key.
    fn check_words(&mut self, action: &Signature, written: &ast::Expr) -> Option<()> {
        let (behavior, span) = (self.behavior, self.at(written.span));
        let is_declared = |name: &str| {
            action.params.iter().any(|param| param.name == name)
                || find(&behavior.keys, name).is_some()
                || find(&behavior.queries, name).is_some()
        };
        match &written.kind {
            ast::ExprKind::Select(_, then, otherwise) => {
                self.check_words(action, then).and(self.check_words(action, otherwise))
            }
            ast::ExprKind::Name(word) if !is_declared(word) && status_named(word).is_some() => {
                let problem =
                    Problem::new(&BAD_TEST, span, format!("in an expression, `{word}` goes in single quotes"));
                self.fail(problem.help(format!("write `'{word}'`")))
            }
            ast::ExprKind::Name(word) if !is_declared(word) => {
                self.fail(cannot_answer(&format!("`{}`", excerpt(word)), span))
            }
            _ => Some(()),
        }
    }

    pub(super) fn reply(&mut self, query: &Signature, text: &str) -> Option<Formula> {
        self.over_parameters(query, text, |this, parsed| this.typed(parsed, query.result?))
    }

    /// Parses an answer, and lets `give_type` type it with the callee's parameters in scope.
    fn over_parameters(
        &mut self,
        callee: &Signature,
        text: &str,
        give_type: impl FnOnce(&mut Self, &ast::Expr) -> Option<Expr>,
    ) -> Option<Formula> {
        self.locals.clear();
        for (param, position) in callee.params.iter().zip(0..) {
            self.locals.push(Local { name: param.name.clone(), list: Local::NO_LIST, filter: None, span: callee.span });
            self.scope.push(Binding { name: param.name.clone(), meaning: Meaning::Element(position, param.ty) });
        }
        let parsed = self.parse_inside(text, ast::expression);
        let answer = parsed.and_then(|parsed| give_type(self, &parsed)).map(|value| self.formula(value));
        self.scope.clear();
        answer
    }

    fn expected(&mut self, text: &str, at: SyntaxNode) -> Option<Call> {
        let (verb, call) = self.parse(text, at, ast::expected_call)?;
        let (name, span): (_, Span) = (&call.name.text, self.at(call.name.span));
        let (callee, signature) = self.callee(name).or_else(|| self.unknown_call(name, span))?;
        let kind = match (verb.as_ref().map(|verb| verb.text.as_str()), callee) {
            (Some("start"), Callee::Action(action)) => CallKind::Start(action),
            (Some("abort"), Callee::Action(action)) => CallKind::Abort(action),
            (None, Callee::Command(command)) => CallKind::Command(command),
            _ => {
                let help = match callee {
                    Callee::Action(_) => format!("write `start {name}` or `abort {name}`; updates are not listed"),
                    Callee::Command(_) => format!("write just `{name}`"),
                    _ => "`expect` lists starts, aborts and commands".to_owned(),
                };
                let message = format!("`{name}` is {}, which is not expected like this", callee.describe());
                return self.fail(Problem::new(&BAD_TEST, self.inside.all(), message).help(help));
            }
        };
        let args = match &call.args {
            Some(args) => Some(self.formulas(signature, args, call.span)?),
            None => None,
        };
        Some(Call { kind, args, span: self.inside.all() })
    }
}

/// The status that `running`, `success` or `failure` stands for.
pub fn status_named(word: &str) -> Option<Status> {
    match word {
        "running" => Some(Status::Running),
        "success" => Some(Status::Success),
        "failure" => Some(Status::Failure),
        _ => None,
    }
}

fn cannot_answer(what: &str, span: Span) -> Problem {
    Problem::new(&BAD_TEST, span, format!("an action cannot answer {what}"))
        .help("write `running`, `success` or `failure`, or choose as in `p.x > 5 ? 'failure' : 'success'`")
}
