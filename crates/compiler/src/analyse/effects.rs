//! What the effects of a planner's actions can make true.

use std::collections::{BTreeMap, HashMap};

use super::arithmetic;
use super::knowledge::{Case, Knowledge};
use super::terms::{Op, TermId, Terms};
use super::values::Values;
use crate::ir::{Behavior, Binary, Effect, Planner, Type, Update};

/// No more actions than this are looked at for one condition.
pub const MAX_WRITERS: usize = 64;

/// Which action of a planner enables which, for diagrams. It lists at most 64 actions for each one that is enabled.
pub fn enablings(behavior: &Behavior, planner: &Planner) -> Vec<Enabling> {
    let mut terms = Terms::new(behavior);
    let domain = Domain::new(&mut terms, planner);
    let needs = planner.actions.iter().map(|action| action.precondition.as_ref());
    let mut enablings = Vec::new();
    for (enabled, condition) in needs.chain(planner.goals.iter().map(|goal| Some(&goal.want))).enumerate() {
        let Some(condition) = condition.map(|condition| terms.of(condition)) else { continue };
        let mut keys_by_action: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for key in terms.keys(condition) {
            for &action in domain.writers.get(&key).into_iter().flatten().take(MAX_WRITERS) {
                let keys = keys_by_action.entry(action).or_default();
                keys.extend(Some(key).filter(|key| !keys.contains(key)));
            }
        }
        for (action, keys) in keys_by_action.into_iter().take(MAX_WRITERS) {
            if terms.can_make_true(&domain.ready[action], &planner.actions[action].effects, condition) {
                enablings.push(Enabling { action, enabled, keys });
            }
        }
    }
    enablings
}

/// An action whose effects may turn a `needs` or a `want` from false to true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enabling {
    /// Its position among the planner's actions.
    pub action: usize,
    /// A position among the planner's actions followed by its goals.
    pub enabled: usize,
    /// The keys that the one assigns and the other reads.
    pub keys: Vec<u32>,
}

/// A planner's actions, ready to be looked up.
pub struct Domain<'a> {
    pub planner: &'a Planner,
    /// For each action, what its `needs` tells of a predicted state.
    pub ready: Vec<Knowledge>,
    /// For each fact, the actions that assign it.
    pub writers: HashMap<u32, Vec<usize>>,
}

impl<'a> Domain<'a> {
    pub fn new(terms: &mut Terms<'a>, planner: &'a Planner) -> Self {
        let mut domain = Self { planner, ready: Vec::new(), writers: HashMap::new() };
        for (index, action) in planner.actions.iter().enumerate() {
            let needs = action.precondition.as_ref().map(|needs| terms.of(needs));
            domain.ready.push(Knowledge::blank().split_optional(terms, needs).0);
            for effect in &action.effects {
                domain.writers.entry(effect.key).or_default().push(index);
            }
        }
        domain
    }
}

impl<'a> Terms<'a> {
    /// Whether the effects, applied in some state of which `ready` is known, may turn `condition` from false to true.
    pub fn can_make_true(&mut self, ready: &Knowledge, effects: &'a [Effect], condition: TermId) -> bool {
        let mut known = ready.split(self, condition).1;
        for effect in effects {
            let key = self.add(Op::Key(effect.key), Vec::new(), self.behavior.keys[effect.key as usize].ty);
            let value = self.of(&effect.value);
            known = known.map(|case| self.predicted(case, effect, key, value));
        }
        known.split(self, condition).0.is_possible()
    }

    /// What is known after an effect, whose key and right side are the terms `key` and `value`.
    fn predicted(&self, mut case: Case, effect: &Effect, key: TermId, value: TermId) -> Option<Case> {
        let declared = &self.behavior.keys[effect.key as usize];
        let (old, operand) = (case.values(self, key), case.values(self, value));
        let apply = |op| arithmetic::binary(op, &old, &operand, declared.ty).unwrap_or(self.any(declared.ty));
        let (mut new, change) = match effect.update {
            Update::Set => (operand, Values::ANY),
            Update::Add => (apply(Binary::Add), operand),
            Update::Subtract => (apply(Binary::Subtract), arithmetic::negate(&operand, Type::Float)),
            Update::Multiply => (apply(Binary::Multiply), Values::ANY),
        };
        let mut is_steady = !change.nan && arithmetic::is_finite(&change);
        if let Some((low, high)) = declared.range {
            new = arithmetic::clamp(&new, &Values::only(low), &Values::only(high));
            // Clamping can move a value that the game left out of range either way.
            is_steady &= !old.nan && low <= old.low() && old.high() <= high;
        }
        let (may_rise, may_fall) = (!is_steady || change.high() > 0.0, !is_steady || change.low() < 0.0);
        let reads_key = |term: TermId| !self[term].is_small() || self.keys(term).contains(&effect.key);
        case.facts.retain(|(term, values)| match (&self[*term].op, &self[*term].args[..]) {
            // A false comparison stays false while the key moves away from the other side.
            (Op::Binary(Binary::Less | Binary::LessEqual), &[a, b]) if !values.can_be(true) && reads_key(*term) => {
                a == key && !may_fall && !reads_key(b) || b == key && !may_rise && !reads_key(a)
            }
            _ => !reads_key(*term),
        });
        case.narrowed(self, key, &new)
    }
}
