//! Finds the parts of a behavior that a question is about.

use std::collections::BTreeSet;
use std::path::Path;

use etho_compiler::ir::{Behavior, Category, Member, Node, NodeKind, Statement, StatementKind, Subject};
use etho_debugger::{CallKind, Mark, Think};

use super::open::choices;
use crate::exit::Stop;
use crate::report::Message;

/// Everything of this name, or else what is written at `FILE:LINE[:COLUMN]`. A tree that is used twice gives two.
pub fn named(think: &Think, name: &str) -> Result<Vec<Subject>, Stop> {
    let (behavior, nodes) = (&*think.behavior, think.behavior.nodes());
    let all = behavior.subjects();
    let name_of = |&subject: &Subject| name_of(behavior, nodes[subject.node() as usize], subject);
    let mut found = without_own_runs(all.iter().copied().filter(|it| name_of(it) == Some(name)).collect(), &nodes);
    found.extend(all.iter().filter(|&&it| gives(behavior, nodes[it.node() as usize], it, name)));
    if !found.is_empty() {
        return Ok(found);
    }
    let wrong = |text: String, help: String| Stop::usage(Message::error("bad-argument", text).help(help));
    let Some((file, line, column)) = parse_location(name) else {
        let names: BTreeSet<&str> =
            all.iter().filter_map(name_of).chain(behavior.keys.iter().map(|key| &*key.name)).collect();
        let is_declared = behavior.actions.iter().chain(&behavior.commands).any(|declared| declared.name == name);
        let help = if is_declared {
            "it is declared, but nothing calls it".into()
        } else {
            choices(name, names.iter().copied())
        };
        return Err(wrong(format!("`{}` has no node, state, option, goal or key named `{name}`", behavior.name), help));
    };

    let files = think.version.files();
    let is_meant = |path: &str| {
        Path::new(path).ends_with(file)
            || Path::new(file).canonicalize().is_ok_and(|it| Path::new(path).canonicalize().ok() == Some(it))
    };
    let meant: Vec<bool> = files.paths().map(is_meant).collect();
    if !meant.contains(&true) {
        return Err(wrong(
            format!("`{file}` is not a source of `{}`", behavior.name),
            choices(file, Vec::from_iter(files.paths()).into_iter()),
        ));
    }
    // Without a column, the outermost that begins on the line; otherwise the innermost around the place.
    let ranked = all.iter().filter_map(|&subject| {
        let span = nodes[subject.node() as usize].span_of(subject).filter(|span| meant[span.file as usize])?;
        let (at, length) = (files.locate(span), i64::from(span.end - span.start));
        let (start, end) = ((at.line(), at.column()), (at.end_line(), at.end_column()));
        match column {
            None if start.0 == line => Some(((0, i64::from(start.1)), subject)),
            _ => (start..end).contains(&(line, column.unwrap_or(1))).then_some(((1, length), subject)),
        }
    });
    let ranked: Vec<_> = ranked.collect();
    let best = ranked.iter().map(|it| it.0).min();
    let help = "a node, state, transition, option, consideration, goal or planner action must be there".into();
    best.ok_or_else(|| wrong(format!("nothing that runs is written at `{name}`"), help))?;
    Ok(ranked.into_iter().filter(|it| Some(it.0) == best).map(|it| it.1).collect())
}

/// For a command that stands among statements, whose holders are explained in its place: whether it was given.
pub fn commanded(think: &Think, name: &str) -> Option<String> {
    let (behavior, nodes) = (&*think.behavior, think.behavior.nodes());
    behavior.subjects().into_iter().find(|&it| gives(behavior, nodes[it.node() as usize], it, name))?;
    let calls = think.calls.iter().filter(|call| call.kind == CallKind::Command && call.name == name);
    let calls: Vec<String> = calls.map(|call| format!("`{call}`")).collect();
    let given = if calls.is_empty() { format!("no `{name}`") } else { calls.join(", ") };
    Some(format!(
        "This think gave {given}. Where it is in an `enter`, `exit` or `do`, the answer is about what has that."
    ))
}

/// Whether a command is in the `enter`, `exit` or `do` of a subject.
fn gives(behavior: &Behavior, node: &Node, subject: Subject, name: &str) -> bool {
    let lists: [&[Statement]; 2] = match node.member(subject) {
        Some(Member::State(state)) => [&state.enter, &state.exit],
        Some(Member::Transition(.., transition)) => [&transition.statements, &[]],
        _ if matches!(node.kind, NodeKind::Statement(_)) => return false,
        _ => node.kind.facts().statements.map(|(_, statements)| statements),
    };
    let is_it = |it: &Statement| matches!(it.kind, StatementKind::Command(command, _) if behavior.commands[command as usize].name == name);
    lists.into_iter().flatten().any(is_it)
}

/// The running actions. Without any: the innermost that is active, a state's `run` that has ended, or the root.
pub fn busy(think: &Think) -> Vec<Subject> {
    if !think.running.is_empty() {
        return think.running.iter().map(|running| Subject::Node(running.node)).collect();
    }
    let (nodes, is_active) = (think.behavior.nodes(), |subject| think.mark(subject) == Some(Mark::Active));
    let innermost = |subject: Subject| match nodes[subject.node() as usize].member(subject)? {
        Member::Node(node) if node.machine().is_none() => {
            (!node.children().iter().any(|child| is_active(Subject::Node(child.id)))).then_some(subject)
        }
        Member::State(state) => match state.run.as_ref().map(|run| Subject::Node(run.id)) {
            Some(run) => (!is_active(run)).then_some(run),
            None => state.children.is_empty().then_some(subject),
        },
        _ => None,
    };
    let innermost: Vec<_> = think.marks.keys().copied().filter(|&it| is_active(it)).filter_map(innermost).collect();
    if innermost.is_empty() { vec![Subject::Node(0)] } else { innermost }
}

fn name_of<'a>(behavior: &'a Behavior, node: &'a Node, subject: Subject) -> Option<&'a str> {
    match node.member(subject)? {
        Member::State(state) => return Some(&state.name),
        Member::Option(option) => return Some(&option.name),
        Member::Goal(goal) => return Some(&goal.name),
        Member::Action(action) => return Some(&action.name),
        Member::Node(_) | Member::Transition(..) | Member::Consideration(..) => {}
    }
    if let NodeKind::Action(action, _) = node.kind {
        Some(&behavior.actions[action as usize].name)
    } else if let NodeKind::Statement(Statement { kind: StatementKind::Command(command, _), .. }) = node.kind {
        Some(&behavior.commands[command as usize].name)
    } else {
        node.kind.facts().name.filter(|_| node.kind.facts().category == Category::Name)
    }
}

/// An option `heal` that runs `Do("heal")` is one thing to a designer, and so is a state or planner action.
fn without_own_runs(mut found: Vec<Subject>, nodes: &[&Node]) -> Vec<Subject> {
    let run = |&subject: &Subject| match nodes[subject.node() as usize].member(subject)? {
        Member::State(state) => state.run.as_ref(),
        Member::Option(option) => Some(&option.run),
        Member::Action(action) => Some(&action.run),
        _ => None,
    };
    let runs: BTreeSet<Subject> = found.iter().filter_map(run).map(|run| Subject::Node(run.id)).collect();
    found.retain(|subject| !runs.contains(subject));
    found
}

/// `FILE:LINE` or `FILE:LINE:COLUMN`.
fn parse_location(text: &str) -> Option<(&str, u32, Option<u32>)> {
    fn split(text: &str) -> Option<(&str, u32)> {
        text.rsplit_once(':').and_then(|(before, number)| Some((before, number.parse().ok()?)))
    }
    let (before, last) = split(text)?;
    Some(split(before).map_or((before, last, None), |(file, line)| (file, line, Some(last))))
}
