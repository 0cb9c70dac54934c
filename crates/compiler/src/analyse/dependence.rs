//! What a planner's goal depends on besides the planner's own actions. A search from the keys' defaults tells nothing
//! about a goal that waits for something else.

use std::collections::{BTreeSet, HashMap};

use super::findings::Findings;
use super::usage::{self, Writer};
use crate::ir::{Behavior, Expr, ExprKind, Goal, Planner, Role};

/// From the least dependent to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// Only the planner's actions bear on it.
    None,
    /// Keys bear on it that the game or another node writes.
    Keys,
    /// Something bears on it that has no default, such as a query, or it applies only once its facts have changed.
    Unknown,
}

/// Judges the goals of one behavior.
pub struct Dependences<'a> {
    behavior: &'a Behavior,
    writers: Vec<Writer>,
}

impl<'a> Dependences<'a> {
    /// Finds what writes each key.
    pub fn new(behavior: &'a Behavior) -> Self {
        Self { behavior, writers: usage::check(behavior, &mut Findings::default()) }
    }

    /// What it takes to meet `wanted`, which is the goal's `want` or a part of it, in the planner with the node `id`.
    pub fn of(&self, id: u32, planner: &Planner, goal: &Goal, wanted: &Expr) -> Dependence {
        let mut effects = HashMap::<u32, Vec<_>>::new();
        for action in &planner.actions {
            action.effects.iter().for_each(|effect| effects.entry(effect.key).or_default().push((action, effect)));
        }
        let may_be_later = goal.scoring().next().is_some();
        let (mut result, mut seen) = (Dependence::None, BTreeSet::new());
        // Each with whether a step needs it.
        let mut rest = vec![(wanted, false)];
        while let Some((expr, is_needed)) = rest.pop() {
            rest.extend(expr.operands().into_iter().map(|operand| (operand, is_needed)));
            let own = match *expr.kind {
                ExprKind::Key(key) => {
                    for (action, effect) in effects.get(&key).filter(|_| seen.insert(key)).into_iter().flatten() {
                        rest.extend(action.precondition.iter().map(|it| (it, true)).chain([(&effect.value, false)]));
                        result = result.max(if action.each.is_some() { Dependence::Keys } else { Dependence::None });
                    }
                    let declared = &self.behavior.keys[key as usize];
                    match declared.role {
                        _ if [Writer::Nothing, Writer::Planner(id)].contains(&self.writers[key as usize]) => {
                            Dependence::None
                        }
                        Role::Param if declared.default.is_some() => Dependence::None,
                        _ if may_be_later => Dependence::Unknown,
                        Role::Input if effects.contains_key(&key) && !is_needed => Dependence::None,
                        _ => Dependence::Keys,
                    }
                }
                ExprKind::Start { planner: own, index } if own == id && !may_be_later && planner.goals.len() == 1 => {
                    rest.push((&planner.starts[index as usize], is_needed));
                    Dependence::None
                }
                ExprKind::Start { .. } | ExprKind::Len(_) | ExprKind::Index(..) => Dependence::Keys,
                ExprKind::Fold { .. } | ExprKind::Contains(..) => Dependence::Keys,
                ExprKind::Literal(_) | ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Select(..) => {
                    Dependence::None
                }
                ExprKind::Chain(..) | ExprKind::Cases(..) | ExprKind::Function(..) | ExprKind::Field(..) => {
                    Dependence::None
                }
                _ => Dependence::Unknown,
            };
            result = result.max(own);
        }
        result
    }
}
