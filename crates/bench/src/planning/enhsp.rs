//! ENHSP's side of `crafting`: a task as PDDL, and greedy search with `hmrp` and its helpful actions.
//!
//! It runs if Java and the Python package `up-enhsp` are installed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use etho_compiler::ast::{self, Binary, Expr, ExprKind, Statement, TypeKind, Update};
use etho_compiler::ir;

use super::tasks::{Action, Task, evaluate};

/// A run that takes longer is stopped, and has no plan.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Where ENHSP is, if it can be run.
pub fn jar() -> Option<PathBuf> {
    let script = "import importlib.util; print(importlib.util.find_spec('up_enhsp').submodule_search_locations[0])";
    let package = Command::new("python3").args(["-c", script]).output().ok()?.stdout;
    Command::new("java").arg("-version").output().ok()?;
    Some(Path::new(String::from_utf8(package).ok()?.trim()).join("ENHSP/enhsp.jar")).filter(|jar| jar.exists())
}

/// Its plan, and the time of its search as it reports it: without starting Java, reading and grounding.
pub fn solve(jar: &Path, task: &Task) -> Option<(Vec<String>, Duration)> {
    let folder = tempfile::tempdir().unwrap();
    let [domain, problem, log] = ["domain.pddl", "problem.pddl", "log"].map(|name| folder.path().join(name));
    [&domain, &problem].into_iter().zip(pddl(task)).for_each(|(path, text)| fs::write(path, text).unwrap());
    let mut java = Command::new("java");
    java.arg("-jar")
        .arg(jar)
        .arg("-o")
        .arg(domain)
        .arg("-f")
        .arg(problem)
        .args(["-s", "gbfs", "-h", "hmrp", "-ha", "true"]);
    let (mut child, began) = (java.stdout(File::create(&log).unwrap()).spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() {
        if began.elapsed() > TIME_LIMIT {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let log = fs::read_to_string(log).unwrap();
    let (_, found) = log.split_once("Found Plan:")?;
    let steps = found.lines().filter_map(|line| line.split_once(": (")?.1.split(['-', ')']).next());
    let time = found.lines().find_map(|line| line.strip_prefix("Search Time (msec):"))?.trim().parse().ok()?;
    Some((steps.map(String::from).collect(), Duration::from_millis(time)))
}

/// The domain and the problem. A bool and each variant of an enum is a predicate, and a number a function without range.
fn pddl(task: &Task) -> [String; 2] {
    let (mut predicates, mut functions, mut init) = (String::new(), String::new(), String::new());
    let (start, mut enums) = (task.start(), Vec::new());
    for (name, declaration) in &task.facts {
        match ast::key_declaration(declaration).unwrap().ty.kind {
            TypeKind::Plain(ir::Type::Bool) => {
                predicates += &format!("({name})");
                init.extend((start[name] != 0.0).then(|| format!("({name})")));
            }
            TypeKind::Enum(variants) => {
                for variant in variants {
                    let (atom, value) =
                        (format!("({name}-{})", variant.text), value(&format!("'{}'", variant.text), &start));
                    predicates += &atom;
                    init.extend((start[name] == value).then_some(&*atom));
                    enums.push((name, variant.text, value));
                }
            }
            _ => {
                functions += &format!("({name})");
                init += &format!("(= ({name}) {})", start[name]);
            }
        }
    }
    let all =
        |conditions: &[String]| String::from_iter(conditions.iter().map(|it| term(&ast::expression(it).unwrap())));
    let mut actions = String::new();
    for Action { name, needs, effects, cost } in &task.actions {
        let (pre, changes) = (all(needs), String::from_iter(effects.iter().map(|it| effect(it))));
        let mut add = |name: &str, was: &str, undone: &str, cost: f64| {
            let effects = format!("{changes} {undone} (increase (total-cost) {cost})");
            actions +=
                &format!("(:action {name} :parameters () :precondition (and {pre} {was}) :effect (and {effects}))\n");
        };
        // An action that assigns an enum becomes one for each other variant that it can start from.
        let is_assigned = |key: &str| effects.iter().any(|effect| effect.starts_with(&format!("{key} = ")));
        if !enums.iter().any(|variant| is_assigned(variant.0)) {
            add(name, "", "", value(cost, &start));
        }
        for (key, variant, number) in enums.iter().filter(|variant| is_assigned(variant.0)) {
            let (mut state, atom) = (start.clone(), format!("({key}-{variant})"));
            state.insert((*key).clone(), *number);
            if !changes.contains(&atom) {
                add(&format!("{name}-{variant}"), &atom, &format!("(not {atom})"), value(cost, &state));
            }
        }
    }
    let predicates = if predicates.is_empty() { predicates } else { format!("(:predicates {predicates})") };
    let goal = all(&task.want);
    [
        format!("(define (domain etho) {predicates} (:functions {functions} (total-cost))\n{actions})"),
        format!(
            "(define (problem task) (:domain etho) (:init {init} (= (total-cost) 0)) (:goal (and {goal})) (:metric minimize (total-cost)))"
        ),
    ]
}

fn value(text: &str, state: &super::tasks::State) -> f64 {
    evaluate(&ast::expression(text).unwrap(), state)
}

fn effect(text: &str) -> String {
    let Ok(Statement::Assign { key, update, value }) = ast::statement(text) else { panic!("`{text}` is no effect") };
    match (key.text, update, &value.kind) {
        (key, _, ExprKind::Bool(true)) => format!("({key})"),
        (key, _, ExprKind::Text(variant)) => format!("({key}-{variant})"),
        (key, Update::Set, _) => format!("(assign ({key}) {})", term(&value)),
        (key, Update::Add, _) => format!("(increase ({key}) {})", term(&value)),
        (key, Update::Subtract, _) => format!("(decrease ({key}) {})", term(&value)),
        _ => panic!("`{text}` is not written as PDDL"),
    }
}

fn term(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Int(int) => int.to_string(),
        ExprKind::Name(name) => format!("({name})"),
        ExprKind::Binary(op, a, b) => match (op, &a.kind, &b.kind) {
            (Binary::Equal, ExprKind::Name(key), ExprKind::Text(variant)) => format!("({key}-{variant})"),
            (Binary::NotEqual, ExprKind::Name(key), ExprKind::Text(variant)) => format!("(not ({key}-{variant}))"),
            _ => format!("({} {} {})", operator(*op), term(a), term(b)),
        },
        other => panic!("{other:?} is not written as PDDL"),
    }
}

fn operator(op: Binary) -> &'static str {
    match op {
        Binary::And => "and",
        Binary::Less => "<",
        Binary::LessEqual => "<=",
        Binary::Greater => ">",
        Binary::GreaterEqual => ">=",
        Binary::Add => "+",
        Binary::Multiply => "*",
        other => panic!("{other:?} is not written as PDDL"),
    }
}
