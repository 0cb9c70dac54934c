//! Gives names their meanings and expressions their types.
//!
//! A method that gives `None` has reported why, or has met a declaration whose own error was reported. Callers pass
//! that on in silence, so that one mistake makes one message.

mod chain;
mod constant;
mod def;
mod function;
mod list;
mod name;
mod operator;
mod record;
mod statement;

use std::collections::{BTreeMap, HashMap, HashSet};

pub use constant::zero;
pub(crate) use name::{Binding, Meaning, Named, find};
pub(crate) use statement::{Callee, role_name};
pub use {function::NAMES as FUNCTIONS, name::BUILT_IN};

use crate::diagnostic::Problem;
use crate::diagnostic::codes::{EXPRESSION_TOO_LARGE, MISPLACED, RANDOM_NOT_ALLOWED, TYPE_MISMATCH, UNKNOWN_VARIANT};
use crate::ir::{Behavior, DefUse, Expr, ExprKind, Literal, Local, Signature, Span, Type, Unary};
use crate::read::{StringSpans, SyntaxNode};
use crate::suggest::{did_you_mean, excerpt, listing};
use crate::{ast, limits};

/// Types the strings of one behavior.
pub(crate) struct Typer<'a> {
    pub behavior: &'a Behavior,
    /// Sorted by name.
    pub trees: &'a [Signature],
    /// Names whose declarations have errors.
    pub broken: HashSet<String>,
    pub problems: Vec<Problem>,
    /// The spans of the declarations that were looked up.
    pub used: HashSet<Span>,
    pub locals: Vec<Local>,
    /// Parameters and elements in scope, innermost last. Those before `floor` belong to the callers of this tree.
    pub scope: Vec<Binding>,
    pub floor: usize,
    pub machine: Option<MachineScope>,
    pub planner: Option<PlannerScope>,
    pub position: Position,
    /// A tree or action set is being checked by itself, so its surroundings are unknown and the result is not kept.
    pub detached: bool,
    /// The string being typed.
    pub inside: StringSpans,
    pub def_uses: HashMap<usize, DefUse>,
    /// The string stands in a test or a command's argument, so it has no part in a think.
    is_outside: bool,
    expansion: def::Expansion,
    depth: u32,
    folds: u32,
    terms: u64,
}

/// The nearest enclosing machine.
pub(crate) struct MachineScope {
    pub id: u32,
    pub states: BTreeMap<String, u32>,
}

/// The nearest enclosing planner.
pub(crate) struct PlannerScope {
    pub id: u32,
    /// Locals from this one on are bound inside it.
    pub first_local: u32,
    pub starts: Vec<Expr>,
}

/// What the field that holds a string lets it use.
#[derive(Default)]
pub(crate) struct Position {
    pub may_raise: bool,
    /// In an event transition: the declared events that it matches.
    pub events: Option<Vec<u32>>,
    /// In a transition's `when`: its source state.
    pub source: Option<u32>,
}

impl<'a> Typer<'a> {
    pub fn new(behavior: &'a Behavior) -> Self {
        Self {
            behavior,
            trees: &[],
            broken: HashSet::new(),
            problems: Vec::new(),
            used: HashSet::new(),
            locals: Vec::new(),
            scope: Vec::new(),
            floor: 0,
            machine: None,
            planner: None,
            position: Position::default(),
            detached: false,
            inside: StringSpans::default(),
            def_uses: HashMap::new(),
            is_outside: behavior.root.is_some(),
            expansion: def::Expansion::default(),
            depth: 0,
            folds: 0,
            terms: 0,
        }
    }

    /// Parses the string at `place`, and makes it the one that spans refer to.
    pub fn parse<T>(&mut self, text: &str, place: SyntaxNode, parse: impl FnOnce(&str) -> ast::Result<T>) -> Option<T> {
        self.inside = StringSpans::of(place);
        self.parse_inside(text, parse)
    }

    pub fn parse_inside<T>(&mut self, text: &str, parse: impl FnOnce(&str) -> ast::Result<T>) -> Option<T> {
        if self.given_up() {
            return None;
        }
        parse(text).map_or_else(|error| self.fail(self.inside.problem(*self.by_types(text, error))), Some)
    }

    /// Types the expression at `place` as a `ty`.
    pub fn string(&mut self, text: &str, place: SyntaxNode, ty: Type) -> Option<Expr> {
        let parsed = self.parse(text, place, ast::expression)?;
        self.typed(&parsed, ty)
    }

    pub fn typed(&mut self, expr: &ast::Expr, ty: Type) -> Option<Expr> {
        let value = self.infer(expr)?;
        self.coerce(value, ty, self.at(expr.span))
    }

    pub fn infer(&mut self, expr: &ast::Expr) -> Option<Expr> {
        use ast::ExprKind as Form;
        let span = self.at(expr.span);
        self.count_def_term(span)?;
        self.depth += 1;
        let typed = match &expr.kind {
            Form::Name(name) => self.name(name, span),
            Form::Not(operand) => self.not(operand, span),
            Form::Negate(operand) => self.negate(operand, span),
            Form::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            Form::Select(condition, then, otherwise) => self.select(condition, then, otherwise, span),
            Form::Chain(first, links) => self.chain(first, links, span),
            Form::Cases(cases, last) => self.cases(cases, last, span),
            Form::Field(owner, field) => self.field(owner, field, span),
            Form::Index(list, index) => self.index(list, index, span),
            Form::In(element, list) => self.contains(element, list, span),
            Form::Call(name, args) => self.call(name, args, span),
            Form::Fold(name, binding, body) => self.fold(name, binding, body, span),
            other => self.literal(other, span),
        };
        self.depth -= 1;
        typed
    }

    fn literal(&mut self, form: &ast::ExprKind, span: Span) -> Option<Expr> {
        use ast::ExprKind as Form;
        let (literal, ty) = match form {
            Form::Bool(value) => (Literal::Bool(*value), Type::Bool),
            Form::Int(value) => (Literal::Int(*value), Type::Int),
            Form::Float(value) => (Literal::Float(*value), Type::Float),
            Form::Entity(handle) => (Literal::Entity(*handle), Type::Entity),
            Form::Text(text) => (Literal::Text(text.clone()), Type::Text),
            _ => {
                let problem = Problem::new(&MISPLACED, span, "a list cannot be written here");
                return self.fail(problem.help("give a key that is a list a default, or fill it with `push`"));
            }
        };
        Some(Expr::new(ExprKind::Literal(literal), ty, span))
    }

    /// Widens an int, or reads text as a variant, if that gives a `ty`. An error is reported at `span`.
    pub fn coerce(&mut self, value: Expr, ty: Type, span: Span) -> Option<Expr> {
        let own = value.span;
        match (&*value.kind, value.ty, ty) {
            (_, from, to) if from == to => Some(value),
            (_, Type::Int, Type::Float) => Some(Expr::new(ExprKind::Unary(Unary::Widen, value), ty, own)),
            (ExprKind::Literal(Literal::Text(name)), _, Type::Enum(index)) => {
                let variant = self.variant(index, name, own)?;
                Some(Expr::new(ExprKind::Literal(Literal::Variant(variant)), ty, own))
            }
            (ExprKind::Select(condition, a, b), Type::Text, Type::Enum(_)) => {
                let (a, b) = (self.coerce(a.clone(), ty, a.span), self.coerce(b.clone(), ty, b.span));
                Some(Expr::new(ExprKind::Select(condition.clone(), a?, b?), ty, own))
            }
            (ExprKind::Cases(cases, last), Type::Text, Type::Enum(_)) => self.cases_of_type(cases, last, ty, own),
            (_, Type::Text, Type::Enum(_)) if is_unknown(&value) => Some(unknown(ty, own)),
            (_, found, _) => self.fail(self.mismatch(ty, found, span)),
        }
    }

    fn variant(&mut self, index: u32, name: &str, span: Span) -> Option<u32> {
        let variants = || self.behavior.enums[index as usize].iter().map(String::as_str);
        if let Some(position) = variants().position(|variant| variant == name) {
            return Some(position as u32);
        }
        let help = did_you_mean(name, variants()).unwrap_or(format!("write {}", listing(variants(), "or")));
        let message = format!("this enum has no variant named `{}`", excerpt(name));
        self.fail(Problem::new(&UNKNOWN_VARIANT, span, message).help(help))
    }

    fn mismatch(&self, expected: Type, found: Type, span: Span) -> Problem {
        let help = match (expected, found) {
            (Type::Record(_), _) => "a record is written as its name with its fields in parentheses",
            (Type::Int, Type::Float) => "make it whole with `floor`, `ceil` or `round`; `/` always gives a float",
            (Type::Bool, Type::Int | Type::Float) => "compare it with something, such as `> 0`",
            (Type::Bool, Type::Entity) => "to ask whether there is one, write `!= none` after it",
            (Type::Int | Type::Float, Type::Bool) => "to turn a bool into a number, write `condition ? 1 : 0`",
            (Type::Int | Type::Float, Type::Moment) => "`since(moment)` gives the seconds that have passed",
            (Type::Int | Type::Float, Type::Vec3) => "take its `length`, or an axis such as `.x`",
            (Type::Entity, Type::Int) => "an entity is written `#7`, or `none`",
            (Type::Vec3, _) => "a vector is written `vec3(x, y, z)`",
            _ => "",
        };
        let message = format!("expected {}, found {}", self.describe(expected), self.describe(found));
        Problem::new(&TYPE_MISMATCH, span, message).maybe_help((!help.is_empty()).then(|| help.to_owned()))
    }

    pub fn describe(&self, ty: Type) -> String {
        describe(self.behavior, ty)
    }

    /// Refuses an expression that draws a random number. `what` names its place.
    pub fn steady(&mut self, value: Expr, what: &str) -> Option<Expr> {
        if !value.is_random() {
            return Some(value);
        }
        let message = format!("{what} is evaluated again and again, so it cannot be random");
        self.fail(Problem::new(&RANDOM_NOT_ALLOWED, value.span, message).help("draw into a var first, and use the var"))
    }

    /// Counts what expansion adds to the behavior, and gives `None` once that is too much.
    pub fn spend(&mut self, terms: u64, span: Span) -> Option<()> {
        self.terms += terms;
        if self.terms <= limits::ARGUMENT_TERMS {
            return Some(());
        }
        let message = format!("expanding this behavior adds more than {} terms to it", limits::ARGUMENT_TERMS);
        let help = "a def, like a tree's argument, is copied to each of its uses; keep its value in a var";
        self.problems.push(Problem::new(&EXPRESSION_TOO_LARGE, span, message).help(help));
        None
    }

    /// Whether the behavior has passed a limit on its size or its errors, so that nothing more need be resolved.
    pub fn given_up(&self) -> bool {
        self.problems.len() > limits::ERRORS || self.terms > limits::ARGUMENT_TERMS
    }

    pub fn at(&self, span: ast::Span) -> Span {
        self.inside.span(span)
    }

    pub fn report(&mut self, problem: Problem) {
        // A tree is typed at each use, but each of its mistakes is reported once.
        if !self.given_up() && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    pub fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.report(problem);
        None
    }
}

/// A type with its article, for a sentence.
pub(crate) fn describe(behavior: &Behavior, ty: Type) -> String {
    match ty {
        Type::Text => "text".to_owned(),
        Type::Int | Type::Entity => format!("an {}", spell(behavior, ty)),
        Type::Enum(_) => format!("an `{}`", spell(behavior, ty)),
        Type::Record(_) => format!("a `{}`", spell(behavior, ty)),
        _ => format!("a {}", spell(behavior, ty)),
    }
}

/// A type as it is declared.
pub(crate) fn spell(behavior: &Behavior, ty: Type) -> String {
    match ty {
        Type::Enum(index) => format!("enum({})", excerpt(&behavior.enums[index as usize].join(", "))),
        Type::Record(index) => excerpt(&behavior.records[index as usize].name),
        plain => format!("{plain:?}").to_lowercase(),
    }
}

/// Stands for a value of which only the type is known: one with an error, or the parameter of a tree that is checked
/// by itself. It never reaches a finished behavior.
pub(crate) fn unknown(ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Key(u32::MAX), ty, span)
}

fn is_unknown(expr: &Expr) -> bool {
    matches!(*expr.kind, ExprKind::Key(u32::MAX))
}
