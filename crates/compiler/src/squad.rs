//! Checks that behaviors can be in one pack, where any of their agents may share a squad.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::diagnostic::Problem;
use crate::diagnostic::codes::{DUPLICATE_BEHAVIOR, SQUAD_CLASH};
use crate::ir::{Behavior, Role, Span, Statement, StatementKind, Type};
use crate::suggest::excerpt;

pub(crate) fn clashes(behaviors: &[Arc<Behavior>]) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut names = HashMap::new();
    for behavior in behaviors {
        if let Some(first) = names.insert(&behavior.name, behavior.span) {
            let message = format!("two behaviors are named `{}`", excerpt(&behavior.name));
            let problem = Problem::new(&DUPLICATE_BEHAVIOR, behavior.span, message).related(first, "the first");
            problems.push(problem.help("give one of them another `name`"));
        }
    }
    let sent: HashSet<&str> = behaviors.iter().flat_map(|behavior| sent_to_others(behavior)).collect();
    let mut seen: HashMap<(&str, &str), (String, Span)> = HashMap::new();
    for behavior in behaviors {
        let keys = behavior.keys.iter().filter(|key| key.role == Role::Shared);
        let keys = keys.map(|key| ("shared key", &key.name, spell(behavior, key.ty), key.span));
        let tokens = behavior.tokens.iter().map(|token| ("token", &token.name, token.count.to_string(), token.span));
        let events = behavior.events.iter().filter(|event| sent.contains(&*event.name)).map(|event| {
            let payload: Vec<String> = event.params.iter().map(|param| spell(behavior, param.ty)).collect();
            ("event", &event.name, format!("({})", payload.join(", ")), event.span)
        });
        for (kind, name, own, span) in keys.chain(tokens).chain(events) {
            let (first, first_span) = seen.entry((kind, name)).or_insert_with(|| (own.clone(), span));
            if *first != own {
                let (name, own, first) = (excerpt(name), excerpt(&own), excerpt(first));
                let message = format!("the {kind} `{name}` is `{own}` here, and `{first}` in another behavior");
                let problem = Problem::new(&SQUAD_CLASH, span, message).related(*first_span, format!("`{first}` here"));
                problems.push(problem.help("a squad matches them by name; make them agree, or rename one"));
            }
        }
    }
    problems
}

/// A type in full, so that two are the same exactly when they are spelt the same.
fn spell(behavior: &Behavior, ty: Type) -> String {
    match ty {
        Type::Enum(index) => format!("enum({})", behavior.enums[index as usize].join(", ")),
        other => crate::typing::spell(behavior, other),
    }
}

/// The events that it sends to other agents.
fn sent_to_others(behavior: &Behavior) -> Vec<&str> {
    let statements = behavior.nodes().into_iter().flat_map(|node| node.statements());
    let name = |statement: &Statement| match statement.kind {
        StatementKind::Broadcast(event, _) | StatementKind::SendTo(event, _) => {
            Some(behavior.events[event as usize].name.as_str())
        }
        _ => None,
    };
    statements.filter_map(name).collect()
}
