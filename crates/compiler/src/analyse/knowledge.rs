//! What is known at one point of a think, from the conditions that were tested on the way there.
//!
//! Knowledge is a few cases, one of which holds, and each is a few facts. Both numbers are capped, so a step costs
//! the same however large the behavior is. Going over a cap forgets things, which can only silence a warning.

use std::rc::Rc;

use super::terms::{Op, Stability, TermId, Terms};
use super::values::Values;
use crate::ir::{Binary, Unary};

const MAX_CASES: usize = 8;
const MAX_FACTS: usize = 16;

/// With no cases, the point cannot be reached.
#[derive(Clone, Default)]
pub struct Knowledge {
    cases: Vec<Rc<Case>>,
}

/// Facts that hold together, oldest first.
#[derive(Clone, Default, PartialEq)]
pub struct Case {
    pub facts: Vec<(TermId, Values)>,
}

impl Knowledge {
    pub const IMPOSSIBLE: Self = Self { cases: Vec::new() };

    /// Only what the declarations say.
    pub fn blank() -> Self {
        Self { cases: vec![Rc::default()] }
    }

    pub fn is_possible(&self) -> bool {
        !self.cases.is_empty()
    }

    /// This if `possible`, else no way to get here.
    pub fn only_if(&self, possible: bool) -> Self {
        if possible { self.clone() } else { Self::IMPOSSIBLE }
    }

    /// What is known where this way and `other` meet.
    pub fn or(&self, other: &Self) -> Self {
        Self::of(self.cases.iter().chain(&other.cases).cloned())
    }

    /// What is left after a statement has run or the game has been called.
    pub fn disturbed(&self, terms: &Terms) -> Self {
        let survives = |fact: &(TermId, Values)| terms[fact.0].stability <= Stability::Think;
        Self::of(self.cases.iter().map(|case| match case.facts.iter().all(survives) {
            true => case.clone(),
            false => Rc::new(Case { facts: case.facts.iter().copied().filter(survives).collect() }),
        }))
    }

    pub fn all(&self, test: impl Fn(&Case) -> bool) -> bool {
        self.cases.iter().all(|case| test(case))
    }

    /// Changes each case, dropping those that `change` finds impossible.
    pub fn map(&self, change: impl Fn(Case) -> Option<Case>) -> Self {
        Self::of(self.cases.iter().filter_map(|case| change(Case::clone(case)).map(Rc::new)))
    }

    pub fn values(&self, terms: &Terms, id: TermId) -> Values {
        self.cases.iter().fold(Values::NONE, |all, case| all.union(&case.values(terms, id)))
    }

    /// What is known once the condition has come out true, and once it has come out false.
    pub fn split(&self, terms: &Terms, id: TermId) -> (Self, Self) {
        let term = &terms[id];
        let (holds, fails) = match term.op {
            _ if !self.is_possible() => return (Self::IMPOSSIBLE, Self::IMPOSSIBLE),
            Op::Unary(Unary::Not) if term.is_small() => {
                let (holds, fails) = self.split(terms, term.args[0]);
                return (fails, holds);
            }
            Op::Binary(Binary::And) if term.is_small() => {
                let (first, not_first) = self.split(terms, term.args[0]);
                let (both, not_second) = first.split(terms, term.args[1]);
                (both, not_first.or(&not_second))
            }
            Op::Binary(Binary::Or) if term.is_small() => {
                let (first, not_first) = self.split(terms, term.args[0]);
                let (second, neither) = not_first.split(terms, term.args[1]);
                (first.or(&second), neither)
            }
            _ => (self.clone(), self.clone()),
        };
        (holds.assume(terms, id, true), fails.assume(terms, id, false))
    }

    /// As [`Knowledge::split`], where a missing condition holds.
    pub fn split_optional(&self, terms: &Terms, id: Option<TermId>) -> (Self, Self) {
        id.map_or_else(|| (self.clone(), Self::IMPOSSIBLE), |id| self.split(terms, id))
    }

    fn assume(&self, terms: &Terms, id: TermId, truth: bool) -> Self {
        Self::of(self.cases.iter().filter_map(|case| {
            let values = case.values(terms, id);
            match (values.can_be(truth), values.can_be(!truth)) {
                (false, _) => None,
                (true, false) => Some(case.clone()),
                (true, true) => Case::clone(case).assume(terms, id, truth).map(Rc::new),
            }
        }))
    }

    fn of(all: impl Iterator<Item = Rc<Case>>) -> Self {
        let mut cases: Vec<Rc<Case>> = Vec::new();
        for case in all {
            if !cases.iter().any(|known| known.covers(&case)) {
                cases.retain(|known| !case.covers(known));
                cases.push(case);
            }
        }
        if cases.len() > MAX_CASES {
            let common = cases[1..].iter().fold(Case::clone(&cases[0]), |common, case| common.merged(case));
            cases = vec![Rc::new(common)];
        }
        Self { cases }
    }
}

impl Case {
    pub fn values(&self, terms: &Terms, id: TermId) -> Values {
        let term = &terms[id];
        if self.facts.is_empty() || term.stability == Stability::Always {
            return term.values;
        }
        let mut values = term.values;
        if term.is_small() && (1..=3).contains(&term.args.len()) {
            let mut args = [Values::NONE; 3];
            for (slot, &arg) in args.iter_mut().zip(&term.args) {
                *slot = self.values(terms, arg);
            }
            values = terms.compute(term, &args[..term.args.len()]);
        }
        self.fact(id).map_or(values, |fact| values.intersection(fact))
    }

    /// Learns that the term is within `allowed`, or finds that it cannot be.
    pub fn narrowed(mut self, terms: &Terms, id: TermId, allowed: &Values) -> Option<Self> {
        let before = self.values(terms, id);
        let after = before.intersection(allowed);
        if after != before && terms[id].stability != Stability::Never {
            self.facts.retain(|fact| fact.0 != id);
            if self.facts.len() == MAX_FACTS {
                self.facts.remove(0);
            }
            self.facts.push((id, after));
        }
        (!after.is_empty()).then_some(self)
    }

    fn assume(mut self, terms: &Terms, id: TermId, truth: bool) -> Option<Self> {
        if let (&Op::Binary(op @ (Binary::Equal | Binary::Less | Binary::LessEqual)), &[a, b]) =
            (&terms[id].op, &terms[id].args[..])
        {
            let ty = terms[a].ty;
            let (left, right) = (self.values(terms, a), self.values(terms, b));
            // What one side must be, given the other.
            let allowed = |other: &Values, is_left: bool| match (op, truth) {
                (Binary::Equal, true) => other.intersection(&Values::between(f64::NEG_INFINITY, f64::INFINITY)),
                (Binary::Equal, false) => other
                    .single()
                    .map_or(Values::ANY, |only| Values::below(only, ty).union(&Values::above(only, ty)).or_nan(true)),
                // A comparison with NaN is false whatever this side is.
                (_, false) if other.nan => Values::ANY,
                _ => match (is_left == truth, (op == Binary::Less) == truth) {
                    (true, true) => Values::below(other.high(), ty),
                    (true, false) => Values::between(f64::NEG_INFINITY, other.high()),
                    (false, true) => Values::above(other.low(), ty),
                    (false, false) => Values::between(other.low(), f64::INFINITY),
                }
                .or_nan(!truth),
            };
            self = self.narrowed(terms, a, &allowed(&right, true))?.narrowed(terms, b, &allowed(&left, false))?;
        }
        self.narrowed(terms, id, &Values::exactly(truth))
    }

    fn fact(&self, id: TermId) -> Option<&Values> {
        self.facts.iter().find(|fact| fact.0 == id).map(|fact| &fact.1)
    }

    /// Whether `other` says all that this does, and so adds no possibility.
    fn covers(&self, other: &Self) -> bool {
        self.facts.len() <= other.facts.len()
            && self.facts.iter().rev().all(|(id, values)| other.fact(*id) == Some(values))
    }

    fn merged(mut self, other: &Self) -> Self {
        self.facts.retain_mut(|(id, values)| other.fact(*id).map(|more| *values = values.union(more)).is_some());
        self
    }
}
