//! Parses expressions.

use super::token::{Kind, Parser};
use super::{Binary, Error, Name, Result, Span};
use crate::diagnostic::codes::{BAD_NUMBER, EXPRESSION_TOO_LARGE, FOREIGN_OPERATOR};
use crate::ir::Fold;
use crate::limits;

/// Parses a whole string as an expression.
pub fn expression(text: &str) -> Result<Expr> {
    let mut parser = Parser::new(text, 0)?;
    let expr = parser.expression()?;
    parser.finish(expr)
}

/// Parses the `f in foes` of an `each`, with its `where` if it has one.
pub fn binding(text: &str) -> Result<Binding> {
    let parse = || {
        let mut parser = Parser::new(text, 0)?;
        let binding = parser.binding()?;
        parser.finish(binding)
    };
    let help = "name the element and its list, such as `f in foes` or `f in foes where f.hp > 0`";
    parse().map_err(|error| if error.help.is_none() { error.help(help) } else { error })
}

/// The edits, in order, that write the `not` at `word` with `!`. There are none if what follows cannot be parsed.
pub fn negation(text: &str, word: Span) -> Vec<(Span, &'static str)> {
    match Parser::new(text, word.end).ok().and_then(Parser::denied) {
        Some((all, false)) => vec![(Span { end: all.start, ..word }, "!")],
        Some((all, true)) => vec![(Span { end: all.start, ..word }, "!("), (Span { start: all.end, ..all }, ")")],
        None => Vec::new(),
    }
}

/// An expression without types.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Where it is, with any parentheses around it.
    pub span: Span,
    /// How many levels it has. The parser keeps it within the limit, so walks may recurse.
    pub depth: u32,
}

/// The forms of an expression.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number that fits 32 bits, with its minus sign.
    Int(i32),
    /// Any other number, with its minus sign.
    Float(f32),
    /// `#7`, or `None` for `none`.
    Entity(Option<u64>),
    /// `'angry'`: text, or an enum's variant.
    Text(String),
    /// A key, a parameter, a query without parentheses, or a built-in such as `now`.
    Name(String),
    /// `!e`.
    Not(Box<Expr>),
    /// `-e`.
    Negate(Box<Expr>),
    /// `a + b` and the like.
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// A long run such as `a + b - c + ..`, from left to right. Its operators bind alike, and none is `&&` or `||`.
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
    /// A long run of `c ? a : d ? b : ..`: each condition with its value, and the value if none holds.
    Cases(Vec<(Expr, Expr)>, Box<Expr>),
    /// `c ? a : b`.
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `e.name`, which includes `event.name`.
    Field(Box<Expr>, Name),
    /// `list[i]`.
    Index(Box<Expr>, Box<Expr>),
    /// `x in list`.
    In(Box<Expr>, Name),
    /// `name(a, b)`, which includes `in('x')`, `got('x')`, `start(e)` and `len(list)`.
    Call(Name, Vec<Expr>),
    /// `any(f in foes, e)`, or another of the [`FOLDS`].
    Fold(Name, Box<Binding>, Box<Expr>),
    /// `[a, b]`, which only defaults and a test's assignments can use.
    List(Vec<Expr>),
}

/// `f in foes`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// The name for an element.
    pub element: Name,
    /// The list's key.
    pub list: Name,
    /// What follows `where`.
    pub filter: Option<Expr>,
}

/// The functions that go over a list.
pub const FOLDS: [(&str, Fold); 7] = [
    ("any", Fold::Any),
    ("all", Fold::All),
    ("count", Fold::Count),
    ("sum", Fold::Sum),
    ("best", Fold::Best),
    ("highest", Fold::Highest),
    ("lowest", Fold::Lowest),
];

impl Expr {
    /// Just this name.
    pub fn of_name(name: &Name) -> Self {
        Self { kind: ExprKind::Name(name.text.clone()), span: name.span, depth: 1 }
    }

    /// Reads `n in noises` as naming an element, as the first argument of `remove` does.
    pub fn as_binding(&self) -> Option<Binding> {
        let ExprKind::In(element, list) = &self.kind else { return None };
        let ExprKind::Name(text) = &element.kind else { return None };
        Some(Binding { element: Name { text: text.clone(), span: element.span }, list: list.clone(), filter: None })
    }
}

impl Binding {
    /// The same words as a test of membership.
    pub fn as_test(&self) -> Expr {
        let kind = ExprKind::In(Expr::of_name(&self.element).into(), self.list.clone());
        Expr { kind, span: self.element.span.to(self.list.span), depth: 2 }
    }
}

/// How tightly `<` and `in` bind.
const COMPARISON: u8 = 3;

/// A run of more operators than this is not nested one level for each, so its length is no matter of depth.
const LONGEST_NESTED: usize = 64;

/// How tightly `&&` binds.
const AND: u8 = 2;

/// An operator and how tightly it binds.
fn operator(symbol: &str) -> Option<(Binary, u8)> {
    Binary::SIGNS.iter().find(|(_, sign, _)| *sign == symbol).map(|&(operator, _, tightness)| (operator, tightness))
}

fn too_deep(span: Span) -> Box<Error> {
    let message = format!("this expression is more than {} levels deep", limits::EXPRESSION_DEPTH);
    Error::new(&EXPRESSION_TOO_LARGE, span, message).help("work out parts of it in vars first")
}

fn build(kind: ExprKind, span: Span) -> Result<Expr> {
    let below = match &kind {
        ExprKind::Not(a) | ExprKind::Negate(a) | ExprKind::Field(a, _) | ExprKind::In(a, _) => a.depth,
        ExprKind::Fold(_, binding, a) => binding.filter.iter().map(|it| it.depth).fold(a.depth, u32::max),
        ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) => a.depth.max(b.depth),
        ExprKind::Select(a, b, c) => a.depth.max(b.depth).max(c.depth),
        ExprKind::Chain(first, links) => links.iter().map(|(_, it)| it.depth).fold(first.depth, u32::max),
        ExprKind::Cases(cases, last) => cases.iter().map(|(a, b)| a.depth.max(b.depth)).fold(last.depth, u32::max),
        ExprKind::Call(_, items) | ExprKind::List(items) => items.iter().map(|item| item.depth).max().unwrap_or(0),
        _ => 0,
    };
    if below >= limits::EXPRESSION_DEPTH { Err(too_deep(span)) } else { Ok(Expr { kind, span, depth: below + 1 }) }
}

/// Joins a run of operators that bind alike.
fn run(first: Expr, mut links: Vec<(Binary, Expr)>) -> Result<Expr> {
    let join = |left: Expr, (operator, right): (Binary, Expr)| {
        let span = left.span.to(right.span);
        build(ExprKind::Binary(operator, left.into(), right.into()), span)
    };
    if links.len() <= LONGEST_NESTED {
        links.into_iter().try_fold(first, join)
    } else if matches!(links[0].0, Binary::And | Binary::Or) {
        // However these are grouped, the same operands are evaluated in the same order.
        let mut later = links.split_off(links.len() / 2);
        let (operator, middle) = later.remove(0);
        join(run(first, links)?, (operator, run(middle, later)?))
    } else {
        let span = first.span.to(links[links.len() - 1].1.span);
        build(ExprKind::Chain(first.into(), links), span)
    }
}

/// Joins a run of `?:`.
fn cases(cases: Vec<(Expr, Expr)>, last: Expr) -> Result<Expr> {
    if cases.len() > LONGEST_NESTED {
        let span = cases[0].0.span.to(last.span);
        return build(ExprKind::Cases(cases, last.into()), span);
    }
    cases.into_iter().rev().try_fold(last, |otherwise, (condition, then)| {
        let span = condition.span.to(otherwise.span);
        build(ExprKind::Select(condition.into(), then.into(), otherwise.into()), span)
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.nested(Self::select)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        if self.nesting >= limits::EXPRESSION_DEPTH {
            return Err(too_deep(self.token.span));
        }
        self.nesting += 1;
        let expr = parse(self);
        self.nesting -= 1;
        expr
    }

    fn select(&mut self) -> Result<Expr> {
        let first = self.binary(0)?;
        if matches!(self.token.text, "?" | "=") { self.branches(first) } else { Ok(first) }
    }

    /// Apart from `select`, so that its locals are not on the stack at every level of a deep expression.
    fn branches(&mut self, mut last: Expr) -> Result<Expr> {
        let mut found = Vec::new();
        while self.eat("?")? {
            found.push((last, self.expression()?));
            self.expect(":")?;
            last = self.nested(|parser| parser.binary(0))?;
        }
        if self.token.text == "=" {
            return Err(Error::new(&FOREIGN_OPERATOR, self.token.span, "`=` assigns; to compare, write `==`")
                .help(format!("write `{}`", self.with(self.token.span, "==")))
                .fix(self.token.span, "=="));
        }
        cases(found, last)
    }

    fn binary(&mut self, looser: u8) -> Result<Expr> {
        let first = self.unary()?;
        let mut left = self.operators(first, looser)?;
        while looser < COMPARISON && self.token.text == "in" {
            left = self.membership(left)?;
            left = self.operators(left, looser)?;
        }
        Ok(left)
    }

    fn membership(&mut self, element: Expr) -> Result<Expr> {
        self.advance()?;
        let help = "`in` looks in a key that is a list; for fixed values, write `x == a || x == b`";
        let list = self.name("the name of a list").map_err(|error| error.help(help))?;
        let span = element.span.to(list.span);
        build(ExprKind::In(element.into(), list), span)
    }

    /// Goes on from `left` through the operators that bind more tightly than `looser`.
    fn operators(&mut self, mut left: Expr, looser: u8) -> Result<Expr> {
        while let Some((_, tightness)) = operator(self.token.text).filter(|(_, tightness)| *tightness > looser) {
            left = run(left, self.links(tightness)?)?;
        }
        Ok(left)
    }

    /// The operators that follow and bind just this tightly, each with its right side.
    fn links(&mut self, tightness: u8) -> Result<Vec<(Binary, Expr)>> {
        let mut links = Vec::new();
        while let Some((operator, _)) = operator(self.token.text).filter(|(_, own)| *own == tightness) {
            self.advance()?;
            links.push((operator, self.nested(|parser| parser.binary(tightness))?));
        }
        Ok(links)
    }

    fn unary(&mut self) -> Result<Expr> {
        let primary = match self.token.text {
            "!" | "-" => return self.prefixed(),
            "(" => self.parenthesised(),
            "[" => self.list(),
            "true" | "false" | "none" => self.literal(),
            _ if self.token.kind == Kind::Name => self.named(),
            _ => self.literal(),
        };
        self.postfix(primary?)
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let sign = self.advance()?;
        if sign.text == "-" && self.token.kind == Kind::Number {
            return build(self.number(-1.0)?, sign.span.to(self.previous.span));
        }
        let operand = Box::new(self.nested(Self::unary)?);
        let span = sign.span.to(operand.span);
        build(if sign.text == "!" { ExprKind::Not(operand) } else { ExprKind::Negate(operand) }, span)
    }

    fn parenthesised(&mut self) -> Result<Expr> {
        let open = self.advance()?.span;
        let mut inner = self.expression()?;
        inner.span = open.to(self.expect(")")?);
        Ok(inner)
    }

    fn list(&mut self) -> Result<Expr> {
        let open = self.advance()?.span;
        let items = self.separated("]", Self::expression)?;
        build(ExprKind::List(items), open.to(self.previous.span))
    }

    pub(super) fn postfix(&mut self, mut expr: Expr) -> Result<Expr> {
        loop {
            let start = expr.span;
            let kind = if self.eat(".")? {
                ExprKind::Field(expr.into(), self.name("the name of a field")?)
            } else if self.eat("[")? {
                let index = self.expression()?;
                self.expect("]")?;
                ExprKind::Index(expr.into(), index.into())
            } else {
                return Ok(expr);
            };
            expr = build(kind, start.to(self.previous.span))?;
        }
    }

    fn named(&mut self) -> Result<Expr> {
        let name = self.name("a name")?;
        let start = name.span;
        let kind = if self.eat("(")? {
            if FOLDS.iter().any(|(word, _)| *word == name.text) && self.at_binding() {
                self.fold(name)?
            } else {
                ExprKind::Call(name, self.separated(")", Self::expression)?)
            }
        } else if name.text.eq_ignore_ascii_case("not") && self.at_operand() {
            let error = self.foreign(start, "!");
            let (gap, help) = (Span { end: self.token.span.start, ..start }, "write `!(…)` around what it denies");
            let help = match self.clone().denied() {
                Some((_, false)) => format!("write `{}`", self.with(gap, "!")),
                Some((all, true)) => {
                    format!("write `{}`", self.with(start.to(all), &format!("!({})", &self.text[all.start..all.end])))
                }
                None => help.to_owned(),
            };
            return Err(Box::new(Error { fix: None, ..*error }).help(help));
        } else {
            ExprKind::Name(name.text)
        };
        build(kind, start.to(self.previous.span))
    }

    /// Whether a value starts here that could not go on from a name before it.
    fn at_operand(&self) -> bool {
        matches!(self.token.kind, Kind::Name | Kind::Number | Kind::Text | Kind::Entity) || self.token.text == "!"
    }

    /// What a `not` before this place denies, which is a whole comparison, and whether `!` needs it in parentheses.
    fn denied(mut self) -> Option<(Span, bool)> {
        let first = self.clone().nested(Self::unary).ok()?.span;
        let mut all = self.nested(|parser| parser.binary(AND)).ok()?.span;
        if self.eat("=").ok()? {
            all = all.to(self.nested(|parser| parser.binary(AND)).ok()?.span);
        }
        Some((all, all != first))
    }

    fn at_binding(&self) -> bool {
        let mut ahead = self.clone();
        self.token.kind == Kind::Name && ahead.advance().is_ok() && ahead.token.text == "in"
    }

    fn fold(&mut self, name: Name) -> Result<ExprKind> {
        let mut binding = self.binding()?;
        // `count(f in foes where e)` is `count(f in foes, e)`, and likewise `any`.
        let needs_no_body = matches!(&*name.text, "any" | "count") && self.token.text == ")";
        let body = match binding.filter.take_if(|_| needs_no_body) {
            Some(filter) => filter,
            None => self.expect(",").and_then(|_| self.expression())?,
        };
        self.expect(")")?;
        Ok(ExprKind::Fold(name, binding.into(), body.into()))
    }

    fn binding(&mut self) -> Result<Binding> {
        let element = self.name("a name for the element")?;
        self.expect("in")?;
        let list = self.name("the name of a list")?;
        Ok(Binding { element, list, filter: if self.eat("where")? { Some(self.expression()?) } else { None } })
    }

    fn literal(&mut self) -> Result<Expr> {
        let token = self.token;
        let kind = match (token.kind, token.text) {
            (Kind::Number, _) => return build(self.number(1.0)?, token.span),
            (Kind::Name, "none") => ExprKind::Entity(None),
            (Kind::Name, word) => ExprKind::Bool(word == "true"),
            (Kind::Text, _) => ExprKind::Text(token.unquoted()),
            (Kind::Entity, text) => match text[1..].parse() {
                Ok(handle) if handle != u64::MAX => ExprKind::Entity(Some(handle)),
                _ => {
                    let help = format!("write `#` and a number from 0 to {}, or `none`", u64::MAX - 1);
                    return Err(Error::new(&BAD_NUMBER, token.span, "this is not an entity").help(help));
                }
            },
            _ => return Err(self.unexpected("a value")),
        };
        self.advance()?;
        build(kind, token.span)
    }

    fn number(&mut self, sign: f64) -> Result<ExprKind> {
        let value = sign * self.token.number()?;
        let whole = self.advance()?.text.bytes().all(|byte| byte.is_ascii_digit());
        Ok(if whole && f64::from(value as i32) == value {
            ExprKind::Int(value as i32)
        } else {
            ExprKind::Float(value as f32)
        })
    }
}
