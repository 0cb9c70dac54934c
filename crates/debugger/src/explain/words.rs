//! How subjects, values and times are put in sentences.

use etho_compiler::ir::{Category, Expr, ExprKind, Facts, Keyword, Literal, Member, Node, Planner, Subject, Trigger};
use etho_compiler::spell::joined;
use etho_compiler::suggest::listing;
use etho_runtime::SearchLimit;
use etho_scenario::Datum;

use super::context::Context;
use crate::Mark;

/// A clause with a capital and a full stop.
pub fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// To four digits or so.
pub fn number(value: f32) -> String {
    let exact = value.to_string();
    if exact.len() <= 6 || !value.is_finite() {
        return exact;
    } else if !(1e-4..1e9).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    let decimals = (3 - value.abs().log10().floor() as i32).clamp(0, 7) - i32::from(value.abs() < 1.0);
    let rounded = format!("{value:.*}", decimals as usize);
    if decimals == 0 { rounded } else { rounded.trim_end_matches('0').trim_end_matches('.').into() }
}

/// To the millisecond, unless that would be zero.
pub fn seconds(microseconds: u64) -> String {
    let shown = if microseconds < 1000 { microseconds } else { microseconds.saturating_add(500) / 1000 * 1000 };
    format!("{} s", shown as f64 / 1e6)
}

pub fn datum(value: &Datum) -> String {
    match value {
        Datum::Float(value) => number(*value),
        Datum::Vec3(axes) => format!("vec3({})", joined(axes.map(number))),
        Datum::Moment(Some(clock)) => seconds(*clock),
        Datum::Record(fields) => format!("({})", joined(fields.iter().map(datum))),
        Datum::List(elements) => format!("[{}]", joined(elements.iter().map(datum))),
        other => other.to_string(),
    }
}

/// An element is known by its first field.
pub fn element(element: &Datum) -> String {
    datum(if let Datum::Record(fields) = element { fields.first().unwrap_or(element) } else { element })
}

/// The limit at which a search stopped, as it follows "at" or "within".
pub fn limit_name(limit: SearchLimit, planner: &Planner) -> String {
    match limit {
        SearchLimit::MaxNodes => format!("`max_nodes` ({})", planner.max_nodes),
        SearchLimit::Memory => "its limit of memory".into(),
        _ => "its limit of work".into(),
    }
}

/// "a, b and c".
pub fn all_of(clauses: impl IntoIterator<Item = String>) -> String {
    let mut clauses: Vec<String> = clauses.into_iter().collect();
    match clauses.pop() {
        Some(last) if !clauses.is_empty() => format!("{} and {last}", clauses.join(", ")),
        last => last.unwrap_or_default(),
    }
}

pub fn verdict(subject: Subject, mark: Option<Mark>, happened: bool) -> &'static str {
    match (subject, mark) {
        (Subject::Consideration(..), _) if happened => "counts as it does",
        (Subject::Consideration(..), _) => "was not scored",
        (Subject::Transition(..), Some(Mark::Taken)) => "was taken",
        (Subject::Transition(..), _) => "was not taken",
        (Subject::State(..), Some(Mark::Active)) => "is active",
        (Subject::State(..), Some(Mark::Succeeded)) => "was entered and left again",
        (Subject::State(..), Some(Mark::Aborted)) => "was left",
        (Subject::State(..), _) => "is not active",
        (Subject::Goal(..), Some(Mark::Active)) => "is pursued",
        (Subject::Goal(..), Some(Mark::Succeeded)) => "is met",
        (Subject::Goal(..), Some(Mark::Aborted)) => "was given up",
        (Subject::Goal(..), _) => "is not pursued",
        (_, Some(Mark::Active)) => "is running",
        (_, Some(Mark::Succeeded)) => "succeeded",
        (_, Some(Mark::Failed)) => "failed",
        (_, Some(Mark::Aborted)) => "was aborted",
        (Subject::Option(..), _) => "was not chosen",
        _ => "did not run",
    }
}

/// A consideration's `of` as it was written: the compiler turns a bool into a choice between 1 and 0.
pub fn as_written(of: &Expr) -> &Expr {
    let is = |expr: &Expr, value| matches!(*expr.kind, ExprKind::Literal(Literal::Float(own)) if own == value);
    match &*of.kind {
        ExprKind::Select(condition, yes, no) if is(yes, 1.0) && is(no, 0.0) && condition.span == of.span => condition,
        _ => of,
    }
}

impl Context<'_> {
    pub fn name(self, node: &Node) -> String {
        self.title(Subject::Node(node.id))
    }

    pub fn title(self, subject: Subject) -> String {
        let (node, speller) = (self.node(subject.node()), self.speller(subject.node()));
        match node.member(subject).unwrap_or(Member::Node(node)) {
            Member::State(state) => format!("state `{}`", state.name),
            Member::Transition(machine, source, transition) => {
                let name = |state: &u32| &*machine.states[*state as usize].name;
                let from = if source.parent.is_none() { "any state".into() } else { format!("`{}`", source.name) };
                match (&transition.trigger, listing(transition.targets.iter().map(name), "and")) {
                    (Trigger::Event { patterns, .. }, targets) if targets.is_empty() => {
                        format!("the transition on {} in {from}", listing(patterns.iter().map(String::as_str), "or"))
                    }
                    (_, targets) if targets.is_empty() => format!("the transition without a target in {from}"),
                    (_, targets) => format!("the transition from {from} to {targets}"),
                }
            }
            Member::Option(option) => format!("option `{}`", option.name),
            Member::Consideration(option, consideration) => {
                format!(
                    "the consideration `{}` of option `{}`",
                    speller.expr(as_written(&consideration.of)),
                    option.name
                )
            }
            Member::Goal(goal) => format!("goal `{}`", goal.name),
            Member::Action(action) => format!("planner action `{}`", action.name),
            Member::Node(node) => {
                let Facts { keyword, category, name, operand, .. } = node.kind.facts();
                let is_leaf = node.children().is_empty();
                match (category, operand.map(|operand| speller.expr(operand)), name) {
                    (Category::Name, _, Some(name)) => {
                        format!("{} `{name}`", if keyword == Keyword::Do { "tree" } else { "branch" })
                    }
                    (Category::Condition, Some(when), _) if is_leaf => format!("the check `{when}`"),
                    (Category::Leaf, Some(operand), _) => format!("`{keyword:?}({operand})`"),
                    _ if let Some(text) = speller.done_by(node) => format!("`{text}`"),
                    _ => format!("the `{keyword:?}` on line {}", self.think.version.files().locate(node.span).line()),
                }
            }
        }
    }
}
