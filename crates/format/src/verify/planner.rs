//! Checks a planner's tables, and that its own code does nothing but compute values.

use super::{program::check_code, require, within};
use crate::{Bit, Clause, Error, Op, Planner, Schema, Term, Type};

pub(super) fn check(schema: &Schema, planner: &Planner) -> Result<(), Error> {
    let fits = |first: u32, words: u32| u64::from(first) + u64::from(words) <= u64::from(schema.words);
    let is_state = |bit: Bit| (Bit::FIXED..schema.bits).contains(&bit.0);
    require(fits(planner.plan, planner.inline_steps.max(1)), "a plan is out of range")?;
    let is_fact = |&key: &u32| {
        let key = schema.keys.get(key as usize);
        key.is_some_and(|key| !matches!(key.ty, Type::Text | Type::Moment))
    };
    require(planner.facts.iter().all(is_fact) && planner.facts.is_sorted_by(|a, b| a < b), "a key cannot be a fact")?;

    let is_clause = |clause: &Clause| !matches!(*clause, Clause::Test { fact, .. } if !within(fact, &planner.facts));
    let goals_fit = planner
        .goals
        .iter()
        .all(|goal| within(goal.part, &schema.parts) && is_state(goal.searching) && goal.want.iter().all(is_clause));
    require(goals_fit && within(planner.part, &schema.parts), "a planner or its goal is out of range")?;
    let actions_fit = planner.actions.iter().all(|action| {
        within(action.part, &schema.parts)
            && action.left_out.is_none_or(|(failed, until)| is_state(failed) && fits(until, 2))
            && action.needs.iter().all(is_clause)
            && action.effects.iter().all(|effect| within(effect.fact, &planner.facts))
    });
    require(actions_fit, "a planner's action is out of range")?;

    let program = &planner.program;
    let mut links = planner.terms().filter_map(Term::link).chain([planner.capture]);
    require(links.all(|link| within(link, &program.links)), "a planner's term has no code")?;
    require(program.code.iter().all(only_computes), "a planner's term does more than compute a value")?;
    check_code(schema, program)
}

fn only_computes(op: &Op) -> bool {
    use Op::*;
    matches!(op, Logic { .. } | Merge { .. } | Assign { .. } | Skip { .. } | Keep { .. } | Split { .. } | Each { .. })
        || matches!(op, Compare { .. } | Unary { .. } | Binary { .. } | Move { .. } | Distance { .. } | Gather { .. })
        || matches!(op, Builtin { .. } | Since { .. } | Got { .. } | Query { .. } | Reply { .. } | Yield { .. })
        || matches!(op, Claimed { .. })
}
