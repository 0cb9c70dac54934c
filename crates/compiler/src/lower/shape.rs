//! What tells one node from another across edits: its kind, its label, and a hash of its own expressions.

use std::fmt::{self, Write};

use etho_format::PartKind;

use crate::ir::{
    Behavior, Expr, ExprKind, Literal, Node, NodeKind, Statement, StatementKind, Transition, Trigger, Type,
};

pub(super) fn kind_and_label<'a>(source: &'a Behavior, node: &'a Node) -> (PartKind, &'a str) {
    use NodeKind::*;
    let kind = match &node.kind {
        Action(action, _) => return (PartKind::Action, &source.actions[*action as usize].name),
        Tree { name, .. } => return (PartKind::Tree, name),
        Named(name, _) => return (PartKind::Named, name),
        Claim { token, .. } => return (PartKind::Claim, &source.tokens[*token as usize].name),
        Cooldown { key, .. } => return (PartKind::Cooldown, key.as_deref().unwrap_or_default()),
        Check(_) => PartKind::Check,
        Statement(_) => PartKind::Statement,
        Wait(_) => PartKind::Wait,
        Succeed => PartKind::Succeed,
        Fail => PartKind::Fail,
        Idle => PartKind::Idle,
        Sequence(_) => PartKind::Sequence,
        Selector(_) => PartKind::Selector,
        ReactiveSequence(_) => PartKind::ReactiveSequence,
        ReactiveSelector(_) => PartKind::ReactiveSelector,
        Parallel(_) => PartKind::Parallel,
        Race(_) => PartKind::Race,
        Quorum { .. } => PartKind::Quorum,
        Random(_) => PartKind::Random,
        If { .. } => PartKind::If,
        Guard { .. } => PartKind::Guard,
        Invert(_) => PartKind::Invert,
        ForceSuccess(_) => PartKind::ForceSuccess,
        ForceFailure(_) => PartKind::ForceFailure,
        Repeat { .. } => PartKind::Repeat,
        Retry { .. } => PartKind::Retry,
        Timeout { .. } => PartKind::Timeout,
        Once(_) => PartKind::Once,
        Scope { .. } => PartKind::Scope,
        Every { .. } => PartKind::Every,
        Machine(_) => PartKind::Machine,
        Utility(_) => PartKind::Utility,
        Planner(_) => PartKind::Planner,
    };
    (kind, "")
}

/// Every expression that a node holds itself, those of its statements, states, options and goals included.
pub(crate) fn expressions(node: &Node) -> Vec<&Expr> {
    use NodeKind::*;
    match &node.kind {
        Check(expr) | Wait(expr) | Quorum { need: expr, .. } | If { when: expr, .. } | Guard { when: expr, .. } => {
            vec![expr]
        }
        Timeout { seconds, .. } | Cooldown { seconds, .. } => vec![seconds],
        Action(_, args) => args.iter().collect(),
        Statement(statement) => of_statements(std::slice::from_ref(statement)).collect(),
        Random(choices) => choices.iter().flat_map(|choice| [&choice.weight].into_iter().chain(&choice.rest)).collect(),
        Repeat { times, .. } | Retry { times, .. } => times.iter().collect(),
        Scope { enter, exit, .. } => of_statements(enter).chain(of_statements(exit)).collect(),
        Every { seconds, statements, .. } => of_statements(statements).chain([seconds]).collect(),
        Machine(machine) => (machine.states.iter())
            .flat_map(|state| {
                let transitions = state.transitions.iter().flat_map(of_transition);
                of_statements(&state.enter).chain(of_statements(&state.exit)).chain(transitions)
            })
            .collect(),
        Utility(utility) => (utility.options.iter())
            .flat_map(|option| {
                let considered = option.consider.iter().map(|consideration| &consideration.of);
                considered.chain(&option.when).chain(&option.needs).chain([&option.weight, &option.cooldown])
            })
            .chain([&utility.margin, &utility.min_time, &utility.retry_after])
            .collect(),
        Planner(planner) => {
            let goals = planner.goals.iter().flat_map(|goal| goal.when.iter().chain([&goal.want]));
            let actions = planner.actions.iter().flat_map(|action| {
                let effects = action.effects.iter().map(|effect| &effect.value);
                effects.chain(&action.needs).chain([&action.cost, &action.reward, &action.priority])
            });
            goals.chain(actions).chain(&planner.starts).chain([&planner.retry_after]).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn of_transition(transition: &Transition) -> impl Iterator<Item = &Expr> {
    let after = if let Trigger::Polled { after } = &transition.trigger { after.as_ref() } else { None };
    of_statements(&transition.statements).chain(&transition.when).chain(after)
}

pub(super) fn of_statements(statements: &[Statement]) -> impl Iterator<Item = &Expr> {
    use StatementKind::*;
    statements.iter().flat_map(|statement| match &statement.kind {
        Assign { value, .. } => std::slice::from_ref(value),
        Command(_, args) | Send(_, args) | Broadcast(_, args) | Raise(_, args) => args,
    })
}

/// Hashes expressions by the names in them, so that declaring something else changes nothing. None give zero.
pub(super) fn hash<'a>(source: &Behavior, expressions: impl IntoIterator<Item = &'a Expr>) -> u32 {
    const BASIS: u32 = 0x811c_9dc5;
    let mut hasher = Fnv(BASIS);
    // Writing to the hasher cannot fail.
    let _ = expressions.into_iter().try_for_each(|expr| spell(source, expr, &mut hasher));
    hasher.0 ^ BASIS
}

fn spell(source: &Behavior, expr: &Expr, out: &mut Fnv) -> fmt::Result {
    use ExprKind::*;
    match (&*expr.kind, expr.ty) {
        (Literal(self::Literal::Variant(variant)), Type::Enum(index)) => {
            out.write_str(&source.enums[index as usize][*variant as usize])
        }
        (Literal(literal), _) => write!(out, "{literal:?}"),
        (Key(key) | Len(key) | Index(key, _), _) => out.write_str(&source.keys[*key as usize].name),
        (Local(local), _) => out.write_str(&source.locals[*local as usize].name),
        (Query(query, _), _) => out.write_str(&source.queries[*query as usize].name),
        (Got(event), _) => out.write_str(&source.events[*event as usize].name),
        (Unary(op, _), _) => write!(out, "{op:?}"),
        (Binary(op, ..), _) => write!(out, "{op:?}"),
        (Function(function, _), _) => write!(out, "{function:?}"),
        (Fold { fold, .. }, _) => write!(out, "{fold:?}"),
        (Field(_, field), _) => write!(out, ".{field}"),
        (Now | Dt | SelfEntity, _) => write!(out, "{:?}", expr.kind),
        (Select(..) | Payload(_) | InState { .. } | RunAnswer { .. } | Start { .. }, _) => out.write_str("?"),
    }?;
    expr.operands().into_iter().try_for_each(|operand| spell(source, operand, out))?;
    out.write_str(";")
}

/// FNV-1a. Unlike the standard hasher it is the same in every build.
struct Fnv(u32);

impl Write for Fnv {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = text.bytes().fold(self.0, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Ok(())
    }
}
