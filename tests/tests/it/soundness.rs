//! What the checker calls dead is never reached, while the game keeps inputs in their ranges and does as it likes else.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use etho_compiler::Session;
use etho_compiler::analyse::{self, Dead};
use etho_compiler::ir::{Behavior, Role, Type};
use etho_runtime::{Options, Status, TraceEvent, TraceKind};
use etho_tests::drive::{self, Built, Executor};
use etho_tests::generate::{Case, Cases, Document, Form, Project, Rng, Sort, Spelling};
use etho_tests::{Operation, Script, Value};

/// Set `ETHO_SOUNDNESS_CASES` for a longer search.
const CASES: u32 = 80;

#[test]
fn what_is_called_dead_is_never_reached() {
    let count = std::env::var("ETHO_SOUNDNESS_CASES").map_or(CASES, |count| count.parse().unwrap());
    let claims = RefCell::new(BTreeMap::<&str, usize>::new());
    let projects: [fn(&mut Rng) -> Project; 2] = [Project::generate, |rng| narrowed(Project::generate(rng), rng)];
    for (seed, project) in (0..).zip(projects) {
        drive::check(Cases { project, ..Cases::with_scripts(4) }, count, seed, |case, built| {
            let checked = check(&case.project);
            for Checked { dead, .. } in &checked {
                let sizes = [dead.nodes.len(), dead.answers.len(), dead.states.len(), dead.transitions.len()];
                let sizes = sizes.into_iter().chain([dead.endless.len(), dead.options.len(), dead.actions.len()]);
                let kinds = ["nodes", "answers", "states", "transitions", "endless", "options", "actions"];
                kinds
                    .into_iter()
                    .zip(sizes)
                    .for_each(|(kind, size)| *claims.borrow_mut().entry(kind).or_default() += size);
            }
            play(case, built, &checked)
        });
    }
    let claims = claims.into_inner();
    println!("claims put to the test in {} projects: {claims:?}", 2 * count);
    assert!(claims.values().all(|&count| count > 0), "a kind of claim was never made: {claims:?}");
}

struct Checked {
    behavior: Arc<Behavior>,
    dead: Dead,
    /// The planner and name of each dead action.
    unplanned: BTreeSet<(u32, String)>,
}

fn check(project: &Project) -> Vec<Checked> {
    let (sources, _) = etho_tests::drive::in_memory(project, Spelling::Ron);
    let mut session = Session::new(&sources);
    let check = |stem| {
        let behavior = session.behavior(&Spelling::Ron.path(stem)).unwrap();
        let dead = analyse::dead(&behavior);
        let name = |&(node, action): &(u32, u32)| {
            Some((node, behavior.node(node)?.planner()?.actions[action as usize].name.clone()))
        };
        let unplanned = dead.actions.iter().filter_map(name).collect();
        Checked { behavior, dead, unplanned }
    };
    project.behaviors().into_iter().map(check).collect()
}

fn play(case: &Case, built: &Built, checked: &[Checked]) -> Result<(), String> {
    for script in &case.scripts {
        let (refuted, must_fault) = (RefCell::new(None), Cell::new(false));
        let mut executor = Executor::new(built, Options::new());
        executor.game.listener = Some(Box::new(|event: &TraceEvent| {
            let (name, node) = (event.behavior().name(), event.node());
            let Checked { dead, unplanned, .. } = checked.iter().find(|it| it.behavior.name == name).unwrap();
            let is_dead = match event.kind() {
                TraceKind::Ticked => dead.nodes.contains(&node),
                TraceKind::Answered(Status::Success) => dead.answers.contains(&(node, true)),
                TraceKind::Answered(Status::Failure) => dead.answers.contains(&(node, false)),
                TraceKind::Entered { state } => dead.states.contains(&(node, state)),
                TraceKind::TransitionTaken { state, transition } => {
                    must_fault.set(must_fault.get() || dead.endless.contains(&(node, state, transition)));
                    dead.transitions.contains(&(node, state, transition))
                }
                TraceKind::OptionStarted { option } => dead.options.contains(&(node, option)),
                TraceKind::PlanAdopted { .. } => {
                    event.plan().any(|step| unplanned.contains(&(node, step.split('(').next().unwrap().to_owned())))
                }
                _ => false,
            };
            if is_dead {
                refuted
                    .borrow_mut()
                    .get_or_insert(format!("node {node} of `{name}`: {:?} was called dead", event.kind()));
            }
        }));
        for step in &within_ranges(script, checked).steps {
            executor.play(step);
            refuted.take().map_or(Ok(()), Err)?;
            // A machine that runs away does so at every think, which is slow.
            if (0..script.agents()).any(|agent| executor.record(agent).ran_away()) {
                return Ok(());
            } else if must_fault.get() {
                return Err("a machine settled after a transition that was called endless".into());
            }
        }
    }
    Ok(())
}

/// The script with every input clamped to its declared range.
fn within_ranges(script: &Script, checked: &[Checked]) -> Script {
    let mut script = script.clone();
    let mut behaviors = BTreeMap::new();
    for order in script.steps.iter_mut().flat_map(|step| &mut step.orders) {
        match &mut order.operation {
            Operation::Spawn { behavior, .. } => {
                _ = behaviors.insert(order.agent, &checked[*behavior % checked.len()].behavior)
            }
            Operation::Set(name, value) => {
                let Some(behavior) = behaviors.get(&order.agent) else { continue };
                if let Some(key) = behavior.keys.iter().find(|key| key.name == *name && key.role == Role::Input) {
                    let ranges = match key.ty {
                        Type::Record(record) => {
                            behavior.records[record as usize].params.iter().map(|it| it.range).collect()
                        }
                        _ => vec![key.range],
                    };
                    *value = clamped(value, &ranges, 0);
                }
            }
            _ => {}
        }
    }
    script
}

/// `ranges` has one for each field of a record, or one in all; `position` is the value's in its record or list.
fn clamped(value: &Value, ranges: &[Option<(f64, f64)>], position: usize) -> Value {
    match (value, ranges[position % ranges.len()]) {
        (Value::Many(parts), _) => {
            Value::Many(parts.iter().enumerate().map(|(at, part)| clamped(part, ranges, at)).collect())
        }
        (Value::Int(number), Some((low, high))) => Value::Int((*number).clamp(low as i32, high as i32)),
        (Value::Float(number), Some((low, high))) => Value::Float(number.max(low as f32).min(high as f32)),
        _ => value.clone(),
    }
}

/// The project with most conditions replaced by a few that imply and contradict one another.
fn narrowed(mut project: Project, rng: &mut Rng) -> Project {
    let numbers = ["n", "x", "y", "i", "u", "x * 2 - 1", "abs(y)", "i % 2", "min(y, x)", "len(foes)", "foes[n].hp"];
    let numbers = [(); 2].map(|()| rng.pick(&numbers));
    let condition = |rng: &mut Rng| {
        let mut simple = || match rng.percent(25) {
            true => rng.pick(&["a", "!a", "p", "!p"]).to_owned(),
            false => {
                let (left, sign) = (rng.pick(&numbers), rng.pick(&["<", "<=", ">", ">=", "==", "!="]));
                format!("{left} {sign} {}", rng.pick(&["0", "0.5", "1", "1", "2", numbers[0]]))
            }
        };
        let (first, second) = (simple(), simple());
        let forms =
            [first.clone(), format!("!({first})"), format!("{first} && {second}"), format!("{first} || {second}")];
        Document::new(Form::Code(Some(Sort::Bool), forms[rng.pick(&[0, 0, 1, 2, 3])].clone()), [])
    };
    for (_, file) in &mut project.files {
        file.visit(&mut |piece| {
            let is_gate = matches!(&piece.form, Form::Entry(name) if name == "when" || name == "needs");
            if (is_gate || piece.form == Form::Node("Check")) && rng.percent(85) {
                piece.parts[0] = condition(rng);
            }
        });
    }
    project
}
