//! Goals that hang on a condition over vars which starts false and which nothing in the behavior makes true.

use super::Walk;
use super::effects::{Domain, MAX_WRITERS};
use super::knowledge::Knowledge;
use super::terms::Op;
use super::usage::Writer;
use super::values::Values;
use crate::ir::{Expr, ExprKind, Goal, Literal};

impl<'a> Walk<'a> {
    /// Which of a planner's actions can ever become ready, going by the conditions that only it can change.
    pub(super) fn ever_ready(&mut self, id: u32, domain: &Domain<'a>) -> Vec<bool> {
        let actions = &domain.planner.actions;
        let mut ready = vec![actions.len() > MAX_WRITERS; actions.len()];
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (index, action) in actions.iter().enumerate() {
                if !ready[index]
                    && action.precondition.as_ref().is_none_or(|it| self.stuck(id, domain, &ready, it).is_none())
                {
                    (ready[index], has_grown) = (true, true);
                }
            }
        }
        ready
    }

    /// The condition that keeps a goal out of reach: one of its own, or of the `needs` on the way to that.
    pub(super) fn missing(&mut self, id: u32, domain: &Domain<'a>, ready: &[bool], goal: &'a Goal) -> Option<&'a Expr> {
        let mut missing = self.stuck(id, domain, ready, &goal.want)?;
        let mut unseen: Vec<usize> = (0..ready.len()).filter(|&index| !ready[index]).collect();
        while let Some(place) = unseen.iter().position(|&index| self.helps(domain, index, missing)) {
            let needs = domain.planner.actions[unseen.remove(place)].precondition.as_ref();
            missing = needs.and_then(|needs| self.stuck(id, domain, ready, needs)).unwrap_or(missing);
        }
        Some(missing)
    }

    /// A part of `condition` that stays false as long as only the `ready` actions run.
    fn stuck(&mut self, id: u32, domain: &Domain<'a>, ready: &[bool], condition: &'a Expr) -> Option<&'a Expr> {
        let is_small = ready.len() <= MAX_WRITERS && {
            let term = self.terms.of(condition);
            self.terms[term].is_small()
        };
        if !is_small {
            return None;
        }
        condition.conjuncts().into_iter().find(|&part| {
            self.starts_false(id, part)
                && !(0..ready.len()).any(|index| ready[index] && self.helps(domain, index, part))
        })
    }

    fn helps(&mut self, domain: &Domain<'a>, action: usize, condition: &'a Expr) -> bool {
        let (term, effects) = (self.terms.of(condition), &domain.planner.actions[action].effects);
        let keys = self.terms.keys(term);
        effects.iter().any(|effect| keys.contains(&effect.key))
            && self.terms.can_make_true(&domain.ready[action], effects, term)
    }

    /// Whether it reads only vars that nothing but this planner assigns, and is false at their defaults.
    fn starts_false(&mut self, id: u32, condition: &'a Expr) -> bool {
        let can_change = |kind: &ExprKind| match kind {
            ExprKind::Key(key) => ![Writer::Nothing, Writer::Planner(id)].contains(&self.writers[*key as usize]),
            kind => !matches!(kind, ExprKind::Literal(_) | ExprKind::Unary(..) | ExprKind::Binary(..)),
        };
        if condition.contains(&can_change) {
            return false;
        }
        let (term, mut known) = (self.terms.of(condition), Knowledge::blank());
        let keys = self.terms.keys(term);
        for &key in &keys {
            let declared = &self.behavior.keys[key as usize];
            let default = match declared.default {
                Some(Literal::Bool(value)) => f64::from(u8::from(value)),
                Some(Literal::Int(value)) => value.into(),
                Some(Literal::Float(value)) => value.into(),
                _ => continue,
            };
            let key = self.terms.add(Op::Key(key), Vec::new(), declared.ty);
            known = known.map(|case| case.narrowed(&self.terms, key, &Values::only(default)));
        }
        !keys.is_empty() && !known.split(&self.terms, term).0.is_possible()
    }
}
