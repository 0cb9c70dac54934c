//! The planning problems for `dogoap` and `goap`. Both look facts up by name, so names are kept short.

use super::astar::Domain;
use super::domains::{ENEMY_DEAD, SHOOTER_ACTIONS, Shooter};

/// In a condition a number is a least value, and in an effect it is added.
#[derive(Clone, Copy)]
enum Value {
    Flag(bool),
    Number(i64),
}

use Value::{Flag, Number};

type Facts = Vec<(String, Value)>;

pub struct Problem {
    start: Facts,
    goal: Facts,
    /// Needs, effects and cost.
    actions: Vec<(Facts, Facts, u32)>,
}

pub fn problem(workload: &str) -> Problem {
    match workload.strip_prefix("gripper") {
        Some(balls) => gripper(balls.parse().expect("a number of balls")),
        None if workload == "shooter" => shooter(),
        None => beer(),
    }
}

fn facts<const N: usize>(facts: [(&str, Value); N]) -> Facts {
    facts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn shooter() -> Problem {
    let flags = |set: u64, clear: u64| {
        let named = (0..10).filter(|bit| (set | clear) >> bit & 1 == 1);
        named.map(|bit| (format!("f{bit}"), Flag(set >> bit & 1 == 1))).collect()
    };
    let actions =
        SHOOTER_ACTIONS.map(|(needs, shuns, sets, clears, cost)| (flags(needs, shuns), flags(sets, clears), cost));
    Problem { start: flags(Shooter::START, !Shooter::START), goal: flags(ENEMY_DEAD, 0), actions: actions.into() }
}

fn gripper(balls: u32) -> Problem {
    let (yes, no) = (Flag(true), Flag(false));
    let (mut start, mut goal) = (facts([("in_b", no), ("l", yes), ("r", yes)]), Facts::new());
    let mut actions =
        vec![(facts([("in_b", yes)]), facts([("in_b", no)]), 1), (facts([("in_b", no)]), facts([("in_b", yes)]), 1)];
    for ball in 0..balls {
        start.extend(["a", "b", "l", "r"].map(|place| (format!("{ball}{place}"), Flag(place == "a"))));
        goal.push((format!("{ball}b"), yes));
        for (room, hand) in [("a", "l"), ("a", "r"), ("b", "l"), ("b", "r")] {
            let (lying, held) = (&*format!("{ball}{room}"), &*format!("{ball}{hand}"));
            let here = ("in_b", Flag(room == "b"));
            actions.push((facts([here, (lying, yes), (hand, yes)]), facts([(lying, no), (held, yes), (hand, no)]), 1));
            actions.push((facts([here, (held, yes)]), facts([(lying, yes), (held, no), (hand, yes)]), 1));
        }
    }
    Problem { start, goal, actions }
}

fn beer() -> Problem {
    Problem {
        start: facts([("doc", Flag(false)), ("money", Number(0)), ("beer", Number(2))]),
        goal: facts([("beer", Number(8))]),
        actions: vec![
            (
                facts([("doc", Flag(true)), ("money", Number(10))]),
                facts([("beer", Number(1)), ("money", Number(-10))]),
                1,
            ),
            (facts([("money", Number(0))]), facts([("money", Number(10))]), 1),
            (facts([("doc", Flag(false))]), facts([("doc", Flag(true))]), 1),
        ],
    }
}

pub fn dogoap(problem: &Problem) -> impl FnMut() -> Option<u32> + use<> {
    use dogoap::prelude::{Action, Compare, Datum, Goal, LocalState, Mutator, make_plan};

    let datum = |value: Value| match value {
        Flag(flag) => Datum::Bool(flag),
        Number(number) => Datum::I64(number),
    };
    let compare = |value: Value| match value {
        Flag(_) => Compare::Equals(datum(value)),
        Number(_) => Compare::GreaterThanEquals(datum(value)),
    };
    let start =
        problem.start.iter().fold(LocalState::new(), |state, (name, value)| state.with_datum(name, datum(*value)));
    let goal = problem.goal.iter().fold(Goal::new(), |goal, (name, value)| goal.with_req(name, compare(*value)));
    let actions = problem.actions.iter().enumerate().map(|(number, (needs, effects, cost))| {
        let action = Action::new(&number.to_string());
        let action = needs.iter().fold(action, |action, (name, value)| action.with_precondition(name, compare(*value)));
        let action = effects.iter().fold(action, |action, (name, value)| {
            action.add_mutator(match value {
                Flag(_) => Mutator::Set(name.clone(), datum(*value)),
                Number(_) => Mutator::Increment(name.clone(), datum(*value)),
            })
        });
        action.set_cost(*cost as usize)
    });
    let actions: Vec<Action> = actions.collect();
    move || make_plan(&start, &actions, &goal).map(|(_, cost)| cost as u32)
}

pub fn goap(problem: &Problem) -> impl FnMut() -> Option<u32> + use<> {
    use goap::prelude::{Action, Goal, Planner, State};

    let start = problem.start.iter().fold(State::new(), |state, (name, value)| match *value {
        Flag(flag) => state.set(name, flag),
        Number(number) => state.set(name, number),
    });
    let goal = problem.goal.iter().fold(Goal::new("goal"), |goal, (name, value)| match *value {
        Flag(flag) => goal.requires(name, flag),
        Number(number) => goal.requires(name, number),
    });
    let actions = problem.actions.iter().enumerate().map(|(number, (needs, effects, cost))| {
        let action = Action::new(&number.to_string()).cost(f64::from(*cost));
        let action = needs.iter().fold(action, |action, (name, value)| match *value {
            Flag(flag) => action.requires(name, flag),
            Number(number) => action.requires(name, number),
        });
        let action = effects.iter().fold(action, |action, (name, value)| match *value {
            Flag(flag) => action.sets(name, flag),
            Number(number) => action.adds(name, number),
        });
        action.build()
    });
    let (start, goal, actions): (_, _, Vec<Action>) = (start.build(), goal.build(), actions.collect());
    move || Planner::new().plan(start.clone(), &goal, &actions).ok().map(|plan| plan.cost as u32)
}
