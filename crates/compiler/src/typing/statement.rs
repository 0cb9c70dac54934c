//! Types statements and the arguments of calls.

use super::list::STATEMENTS;
use super::{Meaning, Named, Typer, find, is_unknown, spell};
use crate::ast::{self, Delivery};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{
    DECIMAL_COMMA, MISPLACED, READ_ONLY, TYPE_MISMATCH, UNFINISHED, UNKNOWN_NAME, WRONG_ARGUMENTS,
};
use crate::ir::{
    Expr, ExprKind, Key, Local, Param, Role, Signature, Span, Statement, StatementKind, Type, Unary, Update,
};
use crate::suggest::{did_you_mean, excerpt};

/// The kinds of name that can be called, each with its index.
#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Action(u32),
    Command(u32),
    Query(u32),
    Tree,
}

impl Callee {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Action(_) => "an action",
            Self::Command(_) => "a command",
            Self::Query(_) => "a query",
            Self::Tree => "a tree",
        }
    }
}

pub(crate) fn role_name(role: Role) -> &'static str {
    match role {
        Role::Param => "a param",
        Role::Input => "an input",
        Role::Var => "a var",
        Role::Shared => "a shared key",
    }
}

impl<'a> Typer<'a> {
    pub fn statement(&mut self, statement: &ast::Statement) -> Option<Statement> {
        let (kind, span) = match statement {
            ast::Statement::Assign { key, update, value } if self.names_part(&key.text) => {
                (self.store(&ast::Expr::of_name(key), *update, value)?, key.span.to(value.span))
            }
            ast::Statement::Store { target, update, value } => {
                (self.store(target, *update, value)?, target.span.to(value.span))
            }
            ast::Statement::Assign { key, update, value } => {
                let target = self.target(key).and_then(|target| self.writable(target, self.at(key.span)));
                if let Some((_, list)) = target.filter(|(_, key)| key.capacity.is_some()) {
                    return self.fail(assigned_whole(&list.name, self.at(key.span)));
                }
                let typed = self.assigned(target.map(|(_, key)| key), *update, value);
                (StatementKind::Assign { key: target?.0, update: *update, value: typed? }, key.span.to(value.span))
            }
            ast::Statement::Call(call) => (self.command(call)?, call.span),
            ast::Statement::Event(delivery, call) => (self.delivery(*delivery, call)?, call.span),
            ast::Statement::SendTo(call, recipient) => {
                let (sent, to) = (self.delivery(Delivery::Send, call), self.typed(recipient, Type::Entity));
                let StatementKind::Send(event, mut operands) = sent? else { return None };
                operands.push(to?);
                (StatementKind::SendTo(event, operands), call.span.to(recipient.span))
            }
        };
        Some(Statement { kind, span: self.at(span) })
    }

    /// Parses the statement at `place`.
    pub fn parse_statement(&mut self, text: &str, place: crate::read::SyntaxNode) -> Option<ast::Statement> {
        let (events, broken) = (&self.behavior.events, std::mem::take(&mut self.broken));
        let is_event = |name: &str| find(events, name).is_some() || broken.contains(name);
        let statement = self.parse(text, place, |text| ast::statement_among(text, &is_event));
        self.broken = broken;
        statement
    }

    /// The key that an assignment names, directly or through a tree's parameter.
    pub fn target(&mut self, name: &ast::Name) -> Option<(u32, &'a Key)> {
        let (text, span) = (&name.text, self.at(name.span));
        let problem = |what: &str| Problem::new(&READ_ONLY, span, format!("`{text}` cannot be assigned: {what}"));
        match self.bound(text) {
            Some(Meaning::Broken) => None,
            Some(Meaning::Element(local, _)) if self.locals[local as usize].list == Local::NO_LIST => {
                self.fail(problem("`Let` gives it its value once").help("for a value that changes, declare a var"))
            }
            Some(Meaning::Element(..)) => self.fail(problem("it is an element of a list")),
            Some(Meaning::Argument(value, _)) => {
                let value = if let ExprKind::Unary(Unary::Widen, int) = &*value.kind { int } else { &value };
                match *value.kind {
                    _ if is_unknown(value) => None,
                    ExprKind::Key(key) => Some((key, &self.behavior.keys[key as usize])),
                    _ => self.fail(problem("its argument is not a var").related(value.span, "the argument")),
                }
            }
            None => self.key(text).or_else(|| {
                let is_record = matches!(self.name(text, span)?.ty, Type::Record(_));
                self.fail(problem(if is_record { "assign its fields one by one" } else { "it is not a key" }))
            }),
        }
    }

    pub(super) fn writable(&mut self, (index, key): (u32, &'a Key), span: Span) -> Option<(u32, &'a Key)> {
        let why = match key.role {
            Role::Var | Role::Shared => return Some((index, key)),
            Role::Param => "which is fixed at spawn",
            Role::Input => "which only the game writes",
        };
        let problem = Problem::new(&READ_ONLY, span, format!("`{}` is {}, {why}", key.name, role_name(key.role)));
        self.fail(problem.related(key.span, "declared here").help("to let the behavior write it, move it to `vars`"))
    }

    /// The right side of an assignment to `key`. Without a key it is still looked at, for its own errors.
    pub fn assigned(&mut self, key: Option<&Key>, update: Update, value: &ast::Expr) -> Option<Expr> {
        let (typed, span) = (self.infer(value)?, self.at(value.span));
        self.operand_of_update(&format!("`{}`", key?.name), key?.ty, update, typed, span)
    }

    /// Makes `typed` fit to update a `ty`, which `what` names.
    pub(super) fn operand_of_update(
        &mut self,
        what: &str,
        ty: Type,
        update: Update,
        typed: Expr,
        span: Span,
    ) -> Option<Expr> {
        let ty = match (update, ty) {
            (Update::Multiply, Type::Vec3) => Type::Float,
            (Update::Set, ty) | (_, ty @ (Type::Int | Type::Float | Type::Vec3)) => ty,
            (_, ty) => {
                let message = format!("{what} is {}, so it can only be assigned with `=`", self.describe(ty));
                return self.fail(Problem::new(&TYPE_MISMATCH, span, message));
            }
        };
        self.coerce(typed, ty, span)
    }

    pub fn callee(&self, name: &str) -> Option<(Callee, &'a Signature)> {
        let among = |list, kind: fn(u32) -> Callee| find(list, name).map(|(index, signature)| (kind(index), signature));
        among(&self.behavior.actions, Callee::Action)
            .or_else(|| among(&self.behavior.commands, Callee::Command))
            .or_else(|| among(self.trees, |_| Callee::Tree))
            .or_else(|| among(&self.behavior.queries, Callee::Query))
    }

    fn command(&mut self, call: &ast::Call) -> Option<StatementKind> {
        let (name, span) = (&call.name.text, self.at(call.name.span));
        if let ("todo", None, [ast::Expr { kind: ast::ExprKind::Text(what), .. }]) =
            (name.as_str(), self.callee(name), call.args())
        {
            let problem = Problem::new(&UNFINISHED, span, format!("still to be written: {what}"));
            return self.fail(problem.help("write nodes that do this, and take the `todo` out"));
        }
        if let Some((_, form)) = STATEMENTS.iter().find(|(word, _)| word == name)
            && self.callee(name).is_none()
            && !self.broken.contains(name)
        {
            return self.list_statement(call, form);
        }
        let (callee, signature) = self.callee(name).or_else(|| self.unknown_call(name, span))?;
        let (why, help) = match callee {
            Callee::Command(index) => {
                return Some(StatementKind::Command(
                    index,
                    self.arguments(signature, call.args(), self.at(call.span))?,
                ));
            }
            Callee::Query(_) => ("which only answers a question", "use it in a `Check`, or assign its answer to a var"),
            _ => ("which takes time, and a statement is instant", "run it with `Do`, or declare it in `commands`"),
        };
        let problem = Problem::new(&MISPLACED, span, format!("`{name}` is {}, {why}", callee.describe()));
        self.fail(problem.related(signature.span, "declared here").help(help))
    }

    pub fn unknown_call<T>(&mut self, name: &str, span: Span) -> Option<T> {
        if self.broken.contains(name) {
            return None;
        }
        let known = self.behavior.actions.iter().chain(&self.behavior.commands).chain(self.trees).map(Named::name);
        let help = match name {
            _ if find(&self.behavior.events, name).is_some() => format!("for the event, write `send {name}`"),
            _ if find(&self.behavior.defs, name).is_some() => "to test a def, use `Check`".to_owned(),
            _ if find(&self.behavior.keys, name).is_some() => "to test a key, use `Check`".to_owned(),
            _ => did_you_mean(name, known).unwrap_or("declare it in `actions`, `commands` or `trees`".to_owned()),
        };
        let message = format!("no action, command or tree named `{}`", excerpt(name));
        self.fail(Problem::new(&UNKNOWN_NAME, span, message).help(help))
    }

    fn delivery(&mut self, delivery: Delivery, call: &ast::Call) -> Option<StatementKind> {
        let span = self.at(call.span);
        let (index, event) = self.event(&call.name.text, self.at(call.name.span))?;
        let payload = self.arguments(event, call.args(), span)?;
        match delivery {
            Delivery::Send => Some(StatementKind::Send(index, payload)),
            Delivery::Broadcast => Some(StatementKind::Broadcast(index, payload)),
            Delivery::Raise if self.position.may_raise => Some(StatementKind::Raise(index, payload)),
            Delivery::Raise => self.fail(
                Problem::new(&MISPLACED, span, "`raise` has a meaning only in a machine's `enter`, `exit` and `do`")
                    .help("write `send`, which delivers the event on the next tick"),
            ),
        }
    }

    pub fn arguments(&mut self, signature: &Signature, args: &[ast::Expr], span: Span) -> Option<Vec<Expr>> {
        self.used.insert(signature.span);
        if args.len() != signature.params.len() {
            return self.wrong_arguments(signature, args, span);
        }
        let mut values = Vec::with_capacity(args.len());
        for (param, arg) in signature.params.iter().zip(args) {
            values.extend(if param.output { self.output(param, arg) } else { self.typed(arg, param.ty) });
        }
        (values.len() == args.len()).then_some(values)
    }

    fn output(&mut self, param: &Param, arg: &ast::Expr) -> Option<Expr> {
        let value = self.infer(arg)?;
        let is_var = |key: u32| self.behavior.keys.get(key as usize).is_none_or(|key| key.role == Role::Var);
        if matches!(*value.kind, ExprKind::Key(key) if is_var(key)) && value.ty == param.ty {
            return Some(value);
        }
        let message = format!("`{}` is an `out` parameter, which the game may set", param.name);
        let help = format!("pass a var that is {}", self.describe(param.ty));
        self.fail(Problem::new(&WRONG_ARGUMENTS, self.at(arg.span), message).help(help))
    }

    pub(super) fn wrong_arguments<T>(&mut self, signature: &Signature, args: &[ast::Expr], span: Span) -> Option<T> {
        let params = signature.params.iter().map(|param| format!("{}: {}", param.name, spell(self.behavior, param.ty)));
        let shown = excerpt(&format!("{}({})", signature.name, params.collect::<Vec<_>>().join(", ")));
        let mut problem = self.wrong_count(&signature.name, signature.params.len(), args, span);
        problem.help.get_or_insert(format!("it is declared as `{shown}`"));
        self.fail(problem.related(signature.span, "declared here"))
    }

    /// Too many arguments may be a decimal comma, as in `set_speed(1,5)`.
    pub(super) fn wrong_count(&self, name: &str, needed: usize, args: &[ast::Expr], span: Span) -> Problem {
        let plural = if needed == 1 { "" } else { "s" };
        let message = format!("`{}` takes {needed} argument{plural}, but has {}", excerpt(name), args.len());
        let split = args.windows(2).find_map(|pair| match (&pair[0].kind, &pair[1].kind) {
            (ast::ExprKind::Int(whole), ast::ExprKind::Int(fraction @ 0..))
                if pair[0].span.end + 1 == pair[1].span.start =>
            {
                let width = pair[1].span.end - pair[1].span.start;
                Some((pair[0].span.to(pair[1].span), format!("{whole}.{fraction:0width$}", width = width.min(20))))
            }
            _ => None,
        });
        // In `vec3(1,2,3,4)` no comma stands out, so it is just one argument too many.
        let spaced = args.windows(2).any(|pair| pair[0].span.end + 1 < pair[1].span.start);
        match split.filter(|_| args.len() > needed && (needed == 1 || spaced)) {
            Some((at, fixed)) => {
                Problem::new(&DECIMAL_COMMA, self.at(at), format!("{message}; is this a decimal comma?"))
                    .help(format!("a number is written with a decimal point: `{fixed}`"))
                    .fix(fixed)
            }
            None => Problem::new(&WRONG_ARGUMENTS, span, message),
        }
    }
}

fn assigned_whole(list: &str, span: Span) -> Problem {
    let help = format!("write `push({list}, ..)`, `remove(x in {list}, ..)`, `clear({list})` or `{list}[0] = ..`");
    Problem::new(&TYPE_MISMATCH, span, "a list cannot be assigned whole").help(help)
}
