//! Parses statements, and the calls in a `Do`.

use super::token::{Kind, Parser};
use super::{Error, Expr, Name, Result, Span, Update};
use crate::diagnostic::codes::EXPRESSION_SYNTAX;

/// Parses a whole string as a statement, or as the call of an action or tree.
pub fn statement(text: &str) -> Result<Statement> {
    statement_among(text, &|_| false)
}

/// The same, where `is_event` tells the declared events. That decides whether `send go to bed` names one event, or an
/// event and its recipient.
pub fn statement_among(text: &str, is_event: &dyn Fn(&str) -> bool) -> Result<Statement> {
    if let Some((delivery, start)) = delivery(text) {
        return event_statement(text, delivery, start, is_event);
    }
    let mut parser = Parser::new(text, 0)?;
    let name = parser.name("a call or an assignment")?;
    let part = if matches!(parser.token.text, "." | "[") { Some(parser.postfix(Expr::of_name(&name))?) } else { None };
    let update = match parser.token.text {
        "=" => Update::Set,
        "+=" => Update::Add,
        "-=" => Update::Subtract,
        "*=" => Update::Multiply,
        "(" | "" if part.is_none() => {
            let is_remove = name.text == "remove";
            return parser.call(name).map(Statement::Call).map_err(|error| {
                let is_at_where = is_remove && text.get(error.span.start..error.span.end) == Some("where");
                let help = "`remove` takes one condition, after a comma: `remove(x in list, a && b)`";
                if is_at_where { error.help(help) } else { error }
            });
        }
        _ => {
            let span = part.map_or(name.span, |part| part.span);
            return Err(not_a_statement(&parser, &Name { text: text[span.start..span.end].to_owned(), span }));
        }
    };
    parser.advance()?;
    let value = parser.expression()?;
    parser.finish(match part {
        Some(target) => Statement::Store { target, update, value },
        None => Statement::Assign { key: name, update, value },
    })
}

/// Parses the `name = expression` of a `Let`.
pub fn definition(text: &str) -> Result<(Name, Expr)> {
    let mut parser = Parser::new(text, 0)?;
    let name = parser.name("a name")?;
    if !parser.eat("=")? {
        return Err(parser.unexpected("`=`").help("give a name and its value, such as `who = target`"));
    }
    let value = parser.expression()?;
    parser.finish((name, value))
}

/// Parses an event with its payload, as in a test's `send`: `hit(#7, 10)`.
pub fn event_call(text: &str) -> Result<Call> {
    let (name, mut parser) = event_name(text, 0)?;
    parser.call(name)
}

/// Parses an entry of a test's `expect`: a call, with a word such as `start` before it if there is one.
pub fn expected_call(text: &str) -> Result<(Option<Name>, Call)> {
    let mut parser = Parser::new(text, 0)?;
    let first = parser.name("`start`, `abort` or the name of a command")?;
    if parser.token.kind != Kind::Name {
        return Ok((None, parser.call(first)?));
    }
    let name = parser.name("the name of an action")?;
    Ok((Some(first), parser.call(name)?))
}

/// A statement without types.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// `x = e`, `x += e`, `x -= e` or `x *= e`.
    Assign {
        /// What is assigned.
        key: Name,
        /// The operator.
        update: Update,
        /// The right side.
        value: Expr,
    },
    /// The same for an element or a field: `noises[0].power *= 0.5`.
    Store {
        /// What is assigned: a name with indices and fields after it.
        target: Expr,
        /// The operator.
        update: Update,
        /// The right side.
        value: Expr,
    },
    /// A command, `push`, `remove` or `clear`, or in a `Do` also an action or a tree.
    Call(Call),
    /// `send`, `broadcast` or `raise`.
    Event(Delivery, Call),
    /// `send order(p) to e`.
    SendTo(Call, Expr),
}

/// A name with arguments, whose parentheses may be left out when there are none.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// What is called.
    pub name: Name,
    /// `None` if there are no parentheses.
    pub args: Option<Vec<Expr>>,
    /// The name and the arguments.
    pub span: Span,
}

/// Who gets an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// This agent, on the next tick.
    Send,
    /// The rest of the squad, on the next tick.
    Broadcast,
    /// The machine, in this think.
    Raise,
}

impl Call {
    /// The arguments, with or without parentheses.
    pub fn args(&self) -> &[Expr] {
        self.args.as_deref().unwrap_or_default()
    }
}

/// The three words are not reserved: `send = 1` assigns a key, and `send(x)` calls a command.
fn delivery(text: &str) -> Option<(Delivery, usize)> {
    let (word, rest) = text.trim_start().split_once(char::is_whitespace)?;
    let delivery = match word {
        "send" => Delivery::Send,
        "broadcast" => Delivery::Broadcast,
        "raise" => Delivery::Raise,
        _ => return None,
    };
    let rest = rest.trim_start();
    let other = rest.is_empty() || ["(", "=", "+=", "-=", "*="].iter().any(|symbol| rest.starts_with(symbol));
    (!other).then_some((delivery, text.len() - rest.len()))
}

fn event_statement(text: &str, delivery: Delivery, start: usize, is_event: &dyn Fn(&str) -> bool) -> Result<Statement> {
    let (name, mut parser) = match name_before_to(&text[start..], is_event) {
        Some(name) => {
            let span = Span { start, end: start + name.len() };
            (Name { text: name.to_owned(), span }, Parser::new(text, span.end)?)
        }
        None => event_name(text, start)?,
    };
    let call = parser.open_call(name)?;
    if (parser.token.kind, parser.token.text) != (Kind::Name, "to") {
        return parser.finish(Statement::Event(delivery, call));
    }
    if delivery != Delivery::Send {
        let help = "to reach one agent, write `send`; otherwise leave out `to` and what follows";
        return Err(Error::new(&EXPRESSION_SYNTAX, parser.token.span, "only `send` takes a recipient").help(help));
    }
    parser.advance()?;
    let recipient = parser.expression()?;
    parser.finish(Statement::SendTo(call, recipient))
}

/// An event's name without quotes or a payload, if the word `to` follows it. Since a name may itself hold that word,
/// the longest that is declared counts, and otherwise the shortest.
fn name_before_to<'t>(text: &'t str, is_event: &dyn Fn(&str) -> bool) -> Option<&'t str> {
    /// More than this many in one name are not tried, so that the time stays linear.
    const MOST_WORDS: usize = 16;
    let whole = text.split('(').next().unwrap_or(text).trim_end();
    let is_word = |&at: &usize| {
        whole[..at].ends_with(char::is_whitespace) && whole[at + 2..].chars().next().is_none_or(char::is_whitespace)
    };
    let words = whole.match_indices("to").map(|(at, _)| at).filter(is_word).take(MOST_WORDS);
    let names: Vec<&str> = words.map(|at| whole[..at].trim_end()).collect();
    if text.starts_with('\'') || is_event(whole) {
        return None;
    }
    names.iter().rev().find(|name| is_event(name)).or(names.first()).copied()
}

/// An event's name is any text up to a parenthesis. One that holds a parenthesis goes in single quotes.
pub(super) fn event_name(text: &str, start: usize) -> Result<(Name, Parser<'_>)> {
    let rest = text[start..].trim_start();
    let start = text.len() - rest.len();
    let name = rest.split('(').next().unwrap_or(rest).trim_end();
    if name.is_empty() || name.starts_with('\'') {
        let mut parser = Parser::new(text, start)?;
        if parser.token.kind != Kind::Text {
            return Err(parser.unexpected("the name of an event"));
        }
        let token = parser.advance()?;
        return Ok((Name { text: token.unquoted(), span: token.span }, parser));
    }
    let span = Span { start, end: start + name.len() };
    Ok((Name { text: name.to_owned(), span }, Parser::new(text, span.end)?))
}

fn not_a_statement(parser: &Parser, name: &Name) -> Box<Error> {
    let (span, key) = (parser.token.span, &name.text);
    let error = || parser.unexpected("`=`, `+=`, `-=`, `*=` or `(`");
    match (parser.token.text, parser.text[span.start..].trim_end()) {
        ("==", _) => Error::new(&EXPRESSION_SYNTAX, span, "`==` compares; to assign, write `=`")
            .help(format!("write `{}`, or test it with `Check`", parser.with(span, "=")))
            .fix(span, "="),
        ("/=", _) => error().help(format!("write `{}`", parser.with(span, &format!("= {key} /")))),
        (_, "++") => error().help(format!("write `{key} += 1`")).fix(Span { end: span.end + 1, ..span }, " += 1"),
        (_, "--") => error().help(format!("write `{key} -= 1`")).fix(Span { end: span.end + 1, ..span }, " -= 1"),
        ("<" | "<=" | ">" | ">=" | "!=" | "&&" | "||", _) => error().help("a condition goes in `Check` or `when`"),
        _ if ["send", "broadcast", "raise"].iter().any(|word| word.eq_ignore_ascii_case(key)) => {
            error().help(format!("letter case matters: write `{}`", parser.with(name.span, &key.to_lowercase())))
        }
        _ => error(),
    }
}

impl Parser<'_> {
    fn call(&mut self, name: Name) -> Result<Call> {
        let call = self.open_call(name)?;
        self.finish(call)
    }

    /// A call after which the text may go on.
    fn open_call(&mut self, name: Name) -> Result<Call> {
        let args = if self.eat("(")? { Some(self.separated(")", Self::expression)?) } else { None };
        let span = if args.is_some() { name.span.to(self.previous.span) } else { name.span };
        Ok(Call { name, args, span })
    }
}
