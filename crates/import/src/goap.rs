//! Translates goap-solver's JSON: actions with numeric conditions and effects, a state, and goals.

use std::collections::{HashMap, HashSet};

use etho_syntax::{Form, Notation, Span, SyntaxNode, Tree};
use serde::de::DeserializeOwned;

use crate::Value;
use crate::names::Names;
use crate::report::{self, Report};
use crate::script::{Code, Type};

/// The name of the action set.
const SET: &str = "actions";
/// Sums of one fact's effects that are tried for a difference in rounding, shortest first.
const MOST_SUMS: usize = 4096;

pub(crate) fn translate(file: u32, report: &mut Report) -> Option<Value> {
    let tree = Tree::parse(file, report.files.shared_text(file), Notation::Json).map_err(|error| {
        report.malformed(report::at(file, error.bytes.start), format!("malformed JSON: {error}"));
    });
    let problem = Problem::read(tree.ok()?.root(), report)?;
    let facts = Facts::infer(&problem, report);
    let mut taken = HashSet::new();
    let actions: Vec<_> = problem.actions.iter().map(|action| facts.action(action, &mut taken, report)).collect();
    let goals = problem.goals.iter().enumerate().map(|(index, (place, want))| {
        let name = if problem.goals.len() == 1 { "goal".to_owned() } else { format!("goal_{}", index + 1) };
        let want = facts.all_hold(want).unwrap_or("true".to_owned());
        Value::record([("name", Some(Value::text(name))), ("want", Some(Value::text(want)))]).at(*place)
    });
    let planner = Value::record([("sets", Some(Value::list([Value::text(SET)]))), ("goals", Some(Value::list(goals)))]);
    Some(Value::record([
        ("vars", Some(facts.declarations())),
        ("action_sets", Some(Value::map([(SET.to_owned(), Value::list(actions))]))),
        ("root", (!problem.goals.is_empty()).then(|| Value::variant("Planner", planner))),
    ]))
}

#[derive(Default)]
struct Problem {
    /// Without a state, the game gives every fact its value.
    has_state: bool,
    state: Vec<Term>,
    goals: Vec<(Span, Vec<Term>)>,
    actions: Vec<Action>,
}

#[derive(Default)]
struct Action {
    name: String,
    place: Span,
    preconditions: Vec<Term>,
    effects: Vec<Term>,
    reward: Option<f64>,
    priority: Option<f64>,
}

/// One entry of a state, a condition or the effects.
struct Term {
    fact: String,
    amount: Amount,
    place: Span,
}

#[derive(Clone, Copy)]
enum Amount {
    Bool(bool),
    Number(f64),
}

impl Problem {
    fn read(root: SyntaxNode, report: &mut Report) -> Option<Self> {
        let mut problem = Self::default();
        let mut actions = is_list(root).then_some(root);
        for (name, value) in if is_list(root) { Vec::new() } else { entries(root, report) } {
            match name.as_str() {
                "actions" => actions = Some(value),
                "state" => (problem.state, problem.has_state) = (terms(value, report), true),
                "goal" | "goals" => {
                    let goals = if is_list(value) { value.children().collect() } else { vec![value] };
                    problem.goals.extend(goals.into_iter().map(|goal| (goal.span(), terms(goal, report))));
                }
                "$schema" => {}
                _ => report.ignored(value.span(), format!("`{name}` means nothing to goap-solver, and is left out")),
            }
        }
        let Some(actions) = actions else {
            report.malformed(root.span(), "a goap-solver file is a list of actions, or an object with `actions`");
            return None;
        };
        if !is_list(actions) {
            report.malformed(actions.span(), "expected a list");
            return None;
        }
        problem.actions = actions.children().map(|action| Action::read(action, report)).collect();
        Some(problem)
    }
}

impl Action {
    fn read(json: SyntaxNode, report: &mut Report) -> Self {
        let mut action = Self { place: json.span(), ..Self::default() };
        let mut fields = HashSet::new();
        for (name, value) in entries(json, report) {
            match name.as_str() {
                "name" => action.name = expect(value, "a text", report).unwrap_or_default(),
                "preconditions" => action.preconditions = terms(value, report),
                "effects" => action.effects = terms(value, report),
                "reward" => action.reward = utility(value, report),
                "priority" => action.priority = utility(value, report),
                _ => report.ignored(value.span(), format!("`{name}` means nothing to goap-solver, and is left out")),
            }
            fields.insert(name);
        }
        if let Some(missing) = ["name", "effects"].into_iter().find(|field| !fields.contains(*field)) {
            report.malformed(json.span(), format!("an action needs `{missing}`"));
        }
        action
    }
}

fn utility(json: SyntaxNode, report: &mut Report) -> Option<f64> {
    let value: f64 = expect::<Option<f64>>(json, "a number", report)??;
    if ((value * 1000.0).round() - value * 1000.0).abs() > 1e-6 || value.abs() > 1e7 {
        report.untranslatable(
            json.span(),
            "rewards and priorities count in thousandths, up to 10,000,000; scale them all",
        );
    }
    Some(value)
}

fn terms(json: SyntaxNode, report: &mut Report) -> Vec<Term> {
    let entries = entries(json, report).into_iter();
    let term = |(fact, value): (String, SyntaxNode)| {
        let amount = match value.deserialize().ok() {
            Some(truth) => Amount::Bool(truth),
            None => Amount::Number(expect(value, "`true`, `false` or a number", report)?),
        };
        Some(Term { fact, amount, place: value.span() })
    };
    entries.filter_map(term).collect()
}

fn is_list(json: SyntaxNode) -> bool {
    json.form() == Form::List
}

/// `what` describes a `T`, for the error.
fn expect<T: DeserializeOwned>(json: SyntaxNode, what: &str, report: &mut Report) -> Option<T> {
    json.deserialize().map_err(|_| report.malformed(json.span(), format!("expected {what}"))).ok()
}

/// An object's entries. Of two with one name the last value counts, in the first one's place, as in JavaScript.
fn entries<'a>(object: SyntaxNode<'a>, report: &mut Report) -> Vec<(String, SyntaxNode<'a>)> {
    if object.form() != Form::Map {
        report.malformed(object.span(), "expected an object");
    }
    let (mut entries, mut positions) = (Vec::<(String, SyntaxNode)>::new(), HashMap::new());
    for (name, value) in object.entries().map(|(key, value)| (key.content().into_owned(), value)) {
        let position = *positions.entry(name.clone()).or_insert(entries.len());
        match entries.get_mut(position) {
            Some((_, earlier)) => {
                let earlier = std::mem::replace(earlier, value);
                report.ignored(earlier.span(), format!("`{name}` is given again below, so this value is left out"));
            }
            None => entries.push((name, value)),
        }
    }
    entries
}

impl Amount {
    fn code(self) -> Code {
        match self {
            Self::Bool(truth) => Code::bool(truth),
            Self::Number(number) => Code::number(number, true),
        }
    }
}

struct Fact {
    name: String,
    ty: Type,
    start: Option<Amount>,
    place: Span,
    /// The var that says whether an effect has set it yet. No condition on a fact holds before that, which matters if
    /// one would hold for zero.
    is_set: Option<String>,
}

/// The facts of a problem, in order of first mention.
struct Facts {
    facts: Vec<Fact>,
    by_original: HashMap<String, usize>,
}

impl Facts {
    fn infer(problem: &Problem, report: &mut Report) -> Self {
        let in_actions = problem.actions.iter().flat_map(|action| action.preconditions.iter().chain(&action.effects));
        let in_goals = problem.goals.iter().flat_map(|(_, want)| want);
        let terms: Vec<&Term> = problem.state.iter().chain(in_goals).chain(in_actions).collect();
        let mut names = Names::new(&[], terms.iter().map(|term| term.fact.as_str()));
        let mut table = Self { facts: Vec::new(), by_original: HashMap::new() };
        for (position, &Term { ref fact, amount, place }) in terms.into_iter().enumerate() {
            let ty = amount.code().ty();
            let index = *table.by_original.entry(fact.clone()).or_insert_with(|| {
                let start = (position < problem.state.len()).then_some(amount);
                table.facts.push(Fact { name: names.keep(fact, place, report), ty, start, place, is_set: None });
                table.facts.len() - 1
            });
            let known = &mut table.facts[index].ty;
            if known.is_number() != ty.is_number() {
                report
                    .untranslatable(place, format!("`{fact}` is both a boolean and a number, and a key has one type"));
            }
            if let Amount::Number(number) = amount
                && let Err(cause) = Code::fitting(number, number.fract() == 0.0)
            {
                report.untranslatable(place, cause);
            }
            *known = ty.max(*known);
        }
        let in_actions = problem.actions.iter().flat_map(|action| &action.preconditions);
        for condition in problem.goals.iter().flat_map(|(_, want)| want).chain(in_actions) {
            let fact = &mut table.facts[table.by_original[&condition.fact]];
            let holds_at_zero = match condition.amount {
                Amount::Bool(truth) => !truth,
                Amount::Number(least) => least <= 0.0,
            };
            if holds_at_zero && problem.has_state && fact.start.is_none() && fact.is_set.is_none() {
                fact.is_set = Some(names.invent(&format!("{}_is_set", fact.name)));
            }
        }
        for (original, &index) in table.by_original.iter().filter(|(_, index)| table.facts[**index].ty == Type::Float) {
            refuse_if_rounding_matters(problem, original, table.facts[index].start, report);
        }
        table
    }

    fn declarations(&self) -> Value {
        Value::map(self.facts.iter().flat_map(|fact| {
            let start = fact.start.map(|amount| amount.code().text).filter(|start| start != fact.ty.zero());
            let default = start.map_or(String::new(), |start| format!(" = {start}"));
            let declaration = (fact.name.clone(), Value::text(format!("{}{default}", fact.ty.name())).at(fact.place));
            [declaration].into_iter().chain(fact.is_set.clone().map(|flag| (flag, Value::text("bool"))))
        }))
    }

    fn action(&self, action: &Action, taken: &mut HashSet<String>, report: &mut Report) -> Value {
        let numbered = (2..).map(|number| format!("{} {number}", action.name));
        let name = std::iter::once(action.name.clone()).chain(numbered).find(|name| !taken.contains(name));
        let name = name.unwrap_or_default();
        if name != action.name {
            report.renamed(action.place, format!("`{}` is taken, so this action is `{name}`", action.name));
        }
        taken.insert(name.clone());
        let needs = self.all_hold(&action.preconditions);
        let effects = action.effects.iter().flat_map(|term| {
            let Fact { name: fact, is_set, .. } = &self.facts[self.by_original[&term.fact]];
            let effect = match term.amount {
                Amount::Bool(truth) => format!("{fact} = {truth}"),
                Amount::Number(number) if number < 0.0 => format!("{fact} -= {}", Code::number(-number, true).text),
                amount => format!("{fact} += {}", amount.code().text),
            };
            [effect].into_iter().chain(is_set.iter().map(|flag| format!("{flag} = true"))).map(Value::text)
        });
        let number = |number: f64| Value::bare(Code::number(number, true).text);
        let fields = [
            ("name", Some(Value::text(name))),
            ("needs", needs.map(Value::text)),
            ("effects", Some(Value::list(effects))),
            ("reward", action.reward.map(number)),
            ("priority", action.priority.map(number)),
        ];
        Value::record(fields).at(action.place)
    }

    /// `None` if there are no conditions.
    fn all_hold(&self, conditions: &[Term]) -> Option<String> {
        let holds = |term: &Term| {
            let fact = &self.facts[self.by_original[&term.fact]];
            let test = match term.amount {
                Amount::Bool(truth) => format!("{}{}", if truth { "" } else { "!" }, fact.name),
                Amount::Number(_) => format!("{} >= {}", fact.name, term.amount.code().text),
            };
            fact.is_set.as_ref().map_or(test.clone(), |flag| format!("{flag} && {test}"))
        };
        Some(conditions.iter().map(holds).collect::<Vec<_>>().join(" && ")).filter(|all| !all.is_empty())
    }
}

/// goap-solver adds with 64 bits. Looks for a sum of a fact's effects that passes one of its conditions with 64 bits and
/// not with 32, or the other way round.
fn refuse_if_rounding_matters(problem: &Problem, fact: &str, start: Option<Amount>, report: &mut Report) {
    let number = |term: &Term| match term.amount {
        Amount::Number(number) if term.fact == fact => Some((number, term.place)),
        _ => None,
    };
    let steps: Vec<_> = problem.actions.iter().flat_map(|action| &action.effects).filter_map(number).collect();
    let conditions =
        problem.actions.iter().map(|action| &action.preconditions).chain(problem.goals.iter().map(|it| &it.1));
    let conditions: Vec<_> = conditions.flatten().filter_map(number).collect();
    let start = if let Some(Amount::Number(start)) = start { start } else { 0.0 };
    let mut sums = vec![(start, start as f32)];
    let mut seen = HashSet::new();
    for index in 0..MOST_SUMS {
        let Some(&(wide, narrow)) = sums.get(index) else { return };
        if let Some((least, place)) = conditions.iter().find(|(least, _)| (wide >= *least) != (narrow >= *least as f32))
        {
            let cause = format!("`{fact}` can be {wide}, which is on the other side of {least} with etho's 32 bits");
            return report.untranslatable(*place, format!("{cause}; scale its values to whole numbers"));
        }
        let further = steps
            .iter()
            .map(|(step, _)| (wide + step, narrow + *step as f32))
            .take(MOST_SUMS.saturating_sub(sums.len()));
        sums.extend(further.filter(|(wide, narrow)| seen.insert((wide.to_bits(), narrow.to_bits()))));
    }
}
