//! Translates goap-solver's JSON: actions with numeric conditions and effects, a state, and goals.

use std::collections::{HashMap, HashSet};

use crate::json::Json;
use crate::names::Names;
use crate::report::{Place, Report};
use crate::script::{Code, Type};
use crate::source::Value;

/// The name of the action set.
const SET: &str = "actions";
/// For problems whose plans may be longer than the default allows. Each step takes 4 bytes of each agent.
const MAX_STEPS: u32 = 256;

pub(crate) fn translate(file: usize, report: &mut Report) -> Option<Value> {
    let text = report.text(file);
    let root = Json::read(file, &text, report)?;
    let problem = Problem::read(root, report)?;
    let mut facts = Facts::infer(&problem, report);
    let mut taken = HashSet::new();
    let actions: Vec<_> = problem.actions.iter().map(|action| facts.action(action, &mut taken, report)).collect();
    let goals = problem.goals.iter().enumerate().map(|(index, (place, want))| {
        let name = if problem.goals.len() == 1 { "goal".to_owned() } else { format!("goal_{}", index + 1) };
        let want = facts.all_hold(want, report).unwrap_or("true".to_owned());
        Value::record([("name", Some(Value::text(name))), ("want", Some(Value::text(want)))]).at(*place)
    });
    // The package has no limit on a plan's length, and counting up to a number can take many steps.
    let counts =
        problem.actions.iter().flat_map(|action| &action.effects).any(|it| matches!(it.amount, Amount::Number(_)));
    let planner = Value::record([
        ("sets", Some(Value::list([Value::text(SET)]))),
        ("goals", Some(Value::list(goals))),
        ("max_steps", (counts || problem.actions.len() > 32).then(|| Value::bare(MAX_STEPS))),
    ]);
    Some(Value::record([
        ("vars", Some(facts.declarations())),
        ("action_sets", Some(Value::map([(SET.to_owned(), Value::list(actions))]))),
        ("root", (!problem.goals.is_empty()).then(|| Value::variant("Planner", planner))),
    ]))
}

#[derive(Default)]
struct Problem {
    state: Vec<Term>,
    goals: Vec<(Place, Vec<Term>)>,
    actions: Vec<Action>,
}

#[derive(Default)]
struct Action {
    name: String,
    place: Place,
    preconditions: Vec<Term>,
    effects: Vec<Term>,
    reward: Option<f64>,
    priority: Option<f64>,
}

/// One entry of a state, a condition or the effects.
struct Term {
    fact: String,
    amount: Amount,
    place: Place,
}

#[derive(Clone, Copy)]
enum Amount {
    Bool(bool),
    Number(f64),
}

impl Problem {
    fn read(root: Json, report: &mut Report) -> Option<Self> {
        let mut problem = Self::default();
        let mut actions = root.is_list().then_some(root);
        for (name, value) in if root.is_list() { Vec::new() } else { root.entries(report) } {
            match name.as_str() {
                "actions" => actions = Some(value),
                "state" => problem.state = terms(value, report),
                "goal" | "goals" => {
                    let goals = if value.is_list() { value.items(report) } else { vec![value] };
                    problem.goals.extend(goals.into_iter().map(|goal| (goal.place, terms(goal, report))));
                }
                "$schema" => {}
                _ => report.ignored(value.place, format!("`{name}` means nothing to goap-solver, and is left out")),
            }
        }
        let Some(actions) = actions else {
            report.malformed(root.place, "a goap-solver file is a list of actions, or an object with `actions`");
            return None;
        };
        problem.actions = actions.items(report).into_iter().map(|action| Action::read(action, report)).collect();
        Some(problem)
    }
}

impl Action {
    fn read(json: Json, report: &mut Report) -> Self {
        let mut action = Self { place: json.place, ..Self::default() };
        let mut fields = HashSet::new();
        for (name, value) in json.entries(report) {
            match name.as_str() {
                "name" => action.name = value.expect("a text", report).unwrap_or_default(),
                "preconditions" => action.preconditions = terms(value, report),
                "effects" => action.effects = terms(value, report),
                "reward" => action.reward = utility(value, report),
                "priority" => action.priority = utility(value, report),
                _ => report.ignored(value.place, format!("`{name}` means nothing to goap-solver, and is left out")),
            }
            fields.insert(name);
        }
        if let Some(missing) = ["name", "effects"].into_iter().find(|field| !fields.contains(*field)) {
            report.malformed(json.place, format!("an action needs `{missing}`"));
        }
        action
    }
}

fn utility(json: Json, report: &mut Report) -> Option<f64> {
    let value: f64 = json.expect::<Option<f64>>("a number", report)??;
    if ((value * 1000.0).round() - value * 1000.0).abs() > 1e-6 || value.abs() > 1e7 {
        report
            .changed(json.place, "rewards and priorities are 32-bit floats rounded to thousandths, which changes this");
    }
    Some(value)
}

fn terms(json: Json, report: &mut Report) -> Vec<Term> {
    let entries = json.entries(report).into_iter();
    let term = |(fact, value): (String, Json)| {
        let amount = match value.get() {
            Some(truth) => Amount::Bool(truth),
            None => Amount::Number(value.expect("`true`, `false` or a number", report)?),
        };
        Some(Term { fact, amount, place: value.place })
    };
    entries.filter_map(term).collect()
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
    place: Place,
    warned: bool,
}

/// In order of first mention.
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
                table.facts.push(Fact { name: names.keep(fact, place, report), ty, start, place, warned: false });
                table.facts.len() - 1
            });
            let known = &mut table.facts[index].ty;
            if known.is_number() != ty.is_number() {
                report
                    .untranslatable(place, format!("`{fact}` is both a boolean and a number, and a key has one type"));
            }
            if matches!(amount, Amount::Number(number) if f64::from(number as f32) != number && ty == Type::Float) {
                let how = "is rounded to a 32-bit float, so a sum may fall on the other side of a threshold";
                report.changed(place, format!("this value of `{fact}` {how}"));
            }
            *known = ty.max(*known);
        }
        table
    }

    fn declarations(&self) -> Value {
        Value::map(self.facts.iter().map(|fact| {
            let start = fact.start.map(|amount| amount.code().text).filter(|start| start != fact.ty.zero());
            let default = start.map_or(String::new(), |start| format!(" = {start}"));
            (fact.name.clone(), Value::text(format!("{}{default}", fact.ty.name())).at(fact.place))
        }))
    }

    fn action(&mut self, action: &Action, taken: &mut HashSet<String>, report: &mut Report) -> Value {
        let numbered = (2..).map(|number| format!("{} {number}", action.name));
        let name = std::iter::once(action.name.clone()).chain(numbered).find(|name| !taken.contains(name));
        let name = name.unwrap_or_default();
        if name != action.name {
            report.renamed(action.place, format!("`{}` is taken, so this action is `{name}`", action.name));
        }
        taken.insert(name.clone());
        let needs = self.all_hold(&action.preconditions, report);
        let effects = action.effects.iter().map(|term| {
            let fact = &self.facts[self.by_original[&term.fact]].name;
            Value::text(match term.amount {
                Amount::Bool(truth) => format!("{fact} = {truth}"),
                Amount::Number(number) if number < 0.0 => format!("{fact} -= {}", Code::number(-number, true).text),
                amount => format!("{fact} += {}", amount.code().text),
            })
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
    fn all_hold(&mut self, conditions: &[Term], report: &mut Report) -> Option<String> {
        let holds = |term: &Term| {
            let fact = &mut self.facts[self.by_original[&term.fact]];
            let (text, holds_at_zero) = match term.amount {
                Amount::Bool(truth) => (format!("{}{}", if truth { "" } else { "!" }, fact.name), !truth),
                Amount::Number(least) => (format!("{} >= {}", fact.name, term.amount.code().text), least <= 0.0),
            };
            if holds_at_zero && fact.start.is_none() && !std::mem::replace(&mut fact.warned, true) {
                let (original, zero) = (&term.fact, fact.ty.zero());
                let message = format!(
                    "`{original}` is absent from the state, so in goap-solver this does not hold until an effect sets \
                     it; here it starts as {zero}, so this holds at once"
                );
                report.changed(term.place, message);
            }
            text
        };
        Some(conditions.iter().map(holds).collect::<Vec<_>>().join(" && ")).filter(|all| !all.is_empty())
    }
}
