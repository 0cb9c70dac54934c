//! What a planner reads of the nodes around it: the names that they bind, and the active states. An
//! agent that has not thought has neither, so they are given to it as they would be when the planner starts.

use std::collections::BTreeSet;

use etho_compiler::ir::{Behavior, Each, Expr, ExprKind, Machine, Node, NodeKind, Planner, Span, StateKind, Utility};
use etho_compiler::lower;
use etho_compiler::suggest::listing;
use etho_format::PartKind;
use etho_runtime::Crowd;
use etho_scenario::{Datum, Environment, TestHost};

use super::Refusal;
use crate::winners::option_score;

/// Puts the host's one agent at the last node of `path`, a planner. Gives a sentence on each choice that the planner
/// depends on.
pub(super) fn assume(
    crowd: &mut Crowd,
    host: &TestHost,
    behavior: &Behavior,
    path: &[&Node],
    planner: &Planner,
) -> Result<Vec<(String, Span)>, Refusal> {
    let (mut notes, mut elements) = (Vec::new(), Vec::new());
    let stored = crowd.pack().stored(&behavior.name).expect("the pack was compiled from it").clone();
    let assume = |crowd: &mut Crowd, part: (PartKind, u32, u32), cell: &str, element: &Datum| {
        let position = stored.schema.parts.iter().position(|it| (it.kind, it.node, it.index) == part);
        let fields = element.to_values(&mut |text| crowd.text(text));
        position
            .map_or(Ok(()), |part| crowd.assume(host.agents[0].agent, part, cell, &fields))
            .map_err(Refusal::Runtime)
    };
    let mut active = BTreeSet::new();
    for (node, child) in path.iter().zip(&path[1..]) {
        if let Some(machine) = node.machine() {
            let own = machine.states.iter().position(|it| it.run.as_ref().is_some_and(|run| run.id == child.id));
            let states = configuration(machine, own.unwrap_or(0) as u32);
            for &state in &states {
                assume(crowd, (PartKind::State, node.id, state), "", &Datum::List(Vec::new()))?;
                active.insert((node.id, state));
            }
            if reads(planner, &|kind| matches!(*kind, ExprKind::InState { machine, .. } if machine == node.id)) {
                let leaves = states.iter().map(|&it| &machine.states[it as usize]).filter(|it| it.children.is_empty());
                notes.push((format!("with the machine in {}", listing(leaves.map(|it| &*it.name), "and")), node.span));
            }
        }
        let mut values = Vec::new();
        if let NodeKind::Let { bind, .. } = &node.kind {
            for (local, value) in bind {
                let known = [&elements[..], &values].concat();
                let value = host.with_env(0, crowd, |env| env.evaluate_inside(value, &known, &outside(env, &active)));
                let cell = format!("let {}", behavior.locals[*local as usize].name);
                assume(crowd, (node.kind.facts().part, node.id, 0), &cell, &value)?;
                values.push((*local, value));
            }
        }
        // A `ForEach`, or an outer planner's action with `each`, is taken to be at its first element.
        let first_of = if let NodeKind::ForEach { locals, .. } = &node.kind {
            Some((locals[0], (node.kind.facts().part, node.id, 0), "copy 0"))
        } else {
            let step =
                (0..).zip(node.planner().iter().flat_map(|it| &it.actions)).find(|(_, it)| it.run.id == child.id);
            step.and_then(|(at, it)| Some((it.each.as_ref()?.local, (PartKind::PlanAction, node.id, at), "element")))
        };
        if let Some((local, part, cell)) = first_of {
            let list = behavior.locals[local as usize].list;
            let each = node.eaches().find(|each| each.local == local).or(node.eaches().next());
            let listed = each.map(|each| host.with_env(0, crowd, |env| admitted(env, each, &elements, &active)));
            if let Some(first) = listed.into_iter().flatten().next() {
                assume(crowd, part, cell, &first)?;
                values.push((local, first));
            } else if reads_local(planner, local) {
                return Err(no_element(&behavior.keys[list as usize].name));
            }
        }
        for (local, value) in values {
            let note = format!("with `{}` = {value}", behavior.locals[local as usize].name);
            notes.extend(reads_local(planner, local).then_some((note, node.span)));
            elements.push((local, value));
        }
        if let Some(utility) = node.utility() {
            let number = utility.options.iter().position(|it| it.run.id == child.id).unwrap_or(0);
            let Some(local) = utility.options[number].each.as_ref().map(|each| each.local) else { continue };
            let (name, list) = (&behavior.locals[local as usize].name, behavior.locals[local as usize].list);
            let best = host.with_env(0, crowd, |env| best_element(env, utility, number, local, &elements, &active));
            let is_read = reads_local(planner, local);
            let list = &behavior.keys[list as usize].name;
            match best {
                Some(element) => {
                    assume(crowd, (PartKind::Option, node.id, number as u32), "element", &element)?;
                    let note = format!("with `{name}` = {element}, the element of `{list}` that scores best");
                    notes.extend(is_read.then_some((note, utility.options[number].span)));
                    elements.push((local, element));
                }
                None if is_read => return Err(no_element(list)),
                None => {}
            }
        }
    }
    Ok(notes)
}

fn no_element(list: &str) -> Refusal {
    let text = format!("the planner runs for an element of `{list}`, which is empty");
    Refusal::Unknown(text, format!("give it one with `--set \"{list} = [..]\"`"))
}

/// What an agent that has not thought sees besides its keys.
fn outside<'a>(env: Environment<'a>, active: &'a BTreeSet<(u32, u32)>) -> impl Fn(&Expr, &[Datum]) -> Datum + 'a {
    move |expr, args| match *expr.kind {
        ExprKind::Query(query, _) => env.ask(query, args),
        ExprKind::InState { machine, state } => Datum::Bool(active.contains(&(machine, state))),
        _ => Datum::zero(expr.ty, env.behavior),
    }
}

/// The elements of an `each` for which its `where` holds.
fn admitted(env: Environment, each: &Each, outer: &[(u32, Datum)], active: &BTreeSet<(u32, u32)>) -> Vec<Datum> {
    let holds = |element: &Datum| {
        let elements = [outer, &[(each.local, element.clone())]].concat();
        each.filter.iter().all(|filter| env.evaluate_inside(filter, &elements, &outside(env, active)).is_true())
    };
    (env.key)(env.behavior.locals[each.local as usize].list).into_parts().into_iter().filter(holds).collect()
}

fn reads_local(planner: &Planner, local: u32) -> bool {
    reads(planner, &|kind| matches!(*kind, ExprKind::Local(own) if own == local))
}

/// Whether a search evaluates such an expression.
fn reads(planner: &Planner, test: &impl Fn(&ExprKind) -> bool) -> bool {
    let of_actions = planner.actions.iter().flat_map(|action| action.expressions_in_search());
    planner.goals.iter().map(|goal| &goal.want).chain(&planner.starts).chain(of_actions).any(|it| it.contains(test))
}

/// The states that are active after a machine has started in `state`.
fn configuration(machine: &Machine, state: u32) -> BTreeSet<u32> {
    let (mut active, mut targets) = (BTreeSet::new(), vec![state]);
    let is_history = |state: u32| machine.states[state as usize].kind == StateKind::History;
    while !targets.is_empty() {
        while let Some(target) = targets.pop() {
            match is_history(target) {
                true => targets.extend(&machine.states[target as usize].initial),
                false => active.extend(std::iter::successors(Some(target), |&it| machine.states[it as usize].parent)),
            }
        }
        for own in active.iter().map(|&state| &machine.states[state as usize]) {
            if own.kind == StateKind::Parallel {
                targets.extend(own.children.iter().filter(|&&child| !is_history(child) && !active.contains(&child)));
            } else if !own.children.iter().any(|child| active.contains(child)) {
                targets.extend(&own.initial);
            }
        }
    }
    active
}

/// The element for which an option has the highest score; of equals, the first.
fn best_element(
    env: Environment,
    utility: &Utility,
    option: usize,
    local: u32,
    outer: &[(u32, Datum)],
    active: &BTreeSet<(u32, u32)>,
) -> Option<Datum> {
    let option = &utility.options[option];
    let considerations = lower::considerations(utility.combine, &option.consider);
    let outside = outside(env, active);
    let scored = admitted(env, option.each.as_ref()?, outer, active).into_iter().map(|element| {
        let elements = [outer, &[(local, element.clone())]].concat();
        let value = |expr: &Expr| env.evaluate_inside(expr, &elements, &outside);
        (option_score(utility.combine, option, &considerations, &value).max(0.0), element)
    });
    scored.reduce(|best, it| if it.0 > best.0 { it } else { best }).map(|(_, element)| element)
}
