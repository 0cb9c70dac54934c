//! Finds the actions that can matter to a goal. The others only add cost, so no best plan has them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::ir::{Expr, Planner};

/// With more goals times actions than this, all actions count as useful, so that compiling stays quick.
const MAX_PAIRS: usize = 1 << 22;

/// For each goal, a bit for each action of the table, or nothing if all are useful. An action is useful if it assigns a key that
/// `want` reads, or that the `needs`, `cost` or effects of a useful action read.
///
/// `places` has, for each of the source's actions, its positions in the table.
pub(super) fn actions(planner: &Planner, places: &[Range<usize>]) -> Vec<Vec<u64>> {
    let total = places.last().map_or(0, |last| last.end);
    if planner.goals.len().saturating_mul(total) > MAX_PAIRS {
        return vec![Vec::new(); planner.goals.len()];
    }
    let (mut writers, mut reads) = (HashMap::<u32, Vec<usize>>::new(), Vec::new());
    for (index, action) in planner.actions.iter().enumerate() {
        action.effects.iter().for_each(|effect| writers.entry(effect.key).or_default().push(index));
        reads.push(keys(action.step_expressions()));
    }
    let for_goal = |want| {
        let (mut useful, mut count) = (vec![0u64; total.div_ceil(64)], 0);
        let mut seen = keys([want]);
        let mut pending = Vec::from_iter(seen.iter().copied());
        while let Some(key) = pending.pop() {
            for &action in writers.get(&key).into_iter().flatten() {
                if places[action].clone().take(1).any(|first| useful[first / 64] >> (first % 64) & 1 == 0) {
                    places[action].clone().for_each(|place| useful[place / 64] |= 1 << (place % 64));
                    count += 1;
                    pending.extend(reads[action].iter().filter(|&&key| seen.insert(key)));
                }
            }
        }
        if count == reads.len() { Vec::new() } else { useful }
    };
    planner.goals.iter().map(|goal| for_goal(&goal.want)).collect()
}

fn keys<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<u32> {
    let mut keys = BTreeSet::new();
    for expr in expressions {
        expr.each_term(&mut |term| keys.extend(term.kind.key()));
    }
    keys
}
