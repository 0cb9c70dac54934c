//! A problem in the simple form that relaxed plans are made in: operators that need quantities at certain levels, and
//! add to quantities or take from them. It is built when a guided search begins.

use alloc::{vec, vec::Vec};

use etho_format::Type;

use super::formula::{Formulas, Id};
use super::intervals::number;
use crate::plan::fact::Fact;
use crate::plan::search::States;

#[derive(Debug, Default)]
pub struct Relaxation {
    pub(super) quantities: Vec<Quantity>,
    pub(super) conditions: Vec<Condition>,
    /// The last stands for the goal.
    pub(super) operators: Vec<Operator>,
    /// By node of the formulas.
    pub(super) values: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct Quantity {
    pub measure: Measure,
    pub conditions: Vec<usize>,
    /// It never falls below this.
    pub lowest: f64,
    /// What one more of it costs, given all tools.
    pub price: f64,
}

#[derive(Debug)]
pub(super) enum Measure {
    /// 1 if a variable has this value, else 0.
    Atom(Fact, u32),
    /// A weighted sum of variables, such as `wood` or `supply - used`.
    Sum(Vec<(Fact, f64)>),
    /// The difference of two nodes of a subformula, which are floats or else ints.
    Difference(Subformula, [Id; 2], bool),
    /// A disjunction. It is 0 in any state, and has an operator without action for each alternative.
    Any,
}

/// The nodes that something depends on, ascending, and the variables among them.
#[derive(Clone, Debug, Default)]
pub(super) struct Subformula {
    pub nodes: Vec<Id>,
    pub variables: Vec<Id>,
}

/// A quantity is at least at a threshold.
#[derive(Debug)]
pub(super) struct Condition {
    pub quantity: usize,
    pub threshold: f64,
    /// The operators that bring it nearer, each with how much.
    pub achievers: Vec<(usize, f64)>,
    /// The operators that need it.
    pub users: Vec<usize>,
}

/// An action, or one case of an action whose effects or cost depend on the state.
#[derive(Debug, Default)]
pub(super) struct Operator {
    pub action: Option<usize>,
    pub cost: f64,
    /// The cost with the prices of what it uses up.
    pub full_cost: f64,
    /// Conditions, each with how much of its quantity the operator uses up.
    pub needs: Vec<(usize, f64)>,
    /// Those of them that pick out this case of the action.
    pub guards: Vec<usize>,
    /// What it adds to quantities, or takes from those that it does not need.
    pub changes: Vec<(usize, f64)>,
    /// The conditions that it brings nearer, each with how much.
    pub achieves: Vec<(usize, f64)>,
    /// The atoms that it makes false, and those of them that are in the goal.
    pub deletes: Vec<usize>,
    pub undoes: Vec<usize>,
    /// It changes a variable that is not a number and that other actions change to other values, such as a place.
    pub is_commitment: bool,
}

/// What an operator does to a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    Set(u32),
    Add(f64),
    /// It may give it any value.
    Unknown,
}

impl Measure {
    /// Whether it is the room that is left under a fixed capacity.
    pub fn is_room(&self) -> bool {
        matches!(self, Self::Sum(terms) if terms.iter().all(|term| term.1 < 0.0))
    }

    /// `values` has the constants of the problem.
    #[inline]
    pub fn of(&self, state: &[u64], formulas: &Formulas, values: &mut [u32]) -> f64 {
        match self {
            Self::Atom(fact, value) => f64::from(fact.get(state) as u32 == *value),
            Self::Sum(terms) => {
                let term =
                    |(fact, weight): &(Fact, f64)| weight * number(fact.get(state) as u32, fact.ty == Type::Float);
                terms.iter().fold(0.0, |sum, it| sum + term(it))
            }
            Self::Difference(part, [a, b], is_float) => {
                part.variables.iter().for_each(|&id| values[id] = formulas.fact(id).get(state) as u32);
                part.evaluate(formulas, values);
                number(values[*a], *is_float) - number(values[*b], *is_float)
            }
            Self::Any => 0.0,
        }
    }
}

impl Subformula {
    pub fn evaluate(&self, formulas: &Formulas, values: &mut [u32]) {
        self.nodes.iter().for_each(|&id| values[id] = formulas.value(id, values, &[]));
    }
}

/// The state of building a relaxation. Its methods are in `conditions.rs` and `operators.rs`.
pub(super) struct Builder<'a> {
    pub formulas: &'a Formulas,
    pub start: &'a [u64],
    pub model: Relaxation,
    /// By variable's node: the values that it can take if it is symbolic, the first being the present one. A variable
    /// is numeric, and has none here, if it is a number that effects do arithmetic on.
    pub domains: Vec<Vec<u32>>,
    /// By node: whether it depends on a numeric variable, and on something opaque.
    pub is_numeric: Vec<bool>,
    pub is_opaque: Vec<bool>,
    /// By variable's node: whether effects give it more than one value.
    pub is_contended: Vec<bool>,
    /// By variable's node: the quantities that depend on it.
    pub readers: Vec<Vec<usize>>,
    /// By operator.
    pub effects: Vec<Vec<(Id, Effect)>>,
    /// Hashes of the quantities, from number 1 on.
    pub known: States,
    /// By node: the number of the last traversal that met it.
    pub visits: Vec<u64>,
    /// Past [`MAX_BUILDING_WORK`], conditions count as true and actions are no longer split into cases.
    pub work: u64,
}

pub(super) const MAX_BUILDING_WORK: u64 = 1 << 22;

impl Builder<'_> {
    /// Turns the operators' effects on variables into changes of quantities.
    pub fn link(&mut self) {
        let goal = self.model.operators.len() - 1;
        for (number, operator) in self.model.operators.iter().enumerate() {
            operator.needs.iter().for_each(|need| self.model.conditions[need.0].users.push(number));
        }
        let mut assigned = Vec::new();
        for (number, effects) in core::mem::take(&mut self.effects).iter().enumerate() {
            let readers = effects.iter().flat_map(|effect| self.readers[effect.0].iter().copied());
            for quantity in crate::order::distinct(readers) {
                self.work += 4;
                let (amount, after) = self.change(quantity, effects);
                let Relaxation { quantities, conditions, operators, .. } = &mut self.model;
                let (Quantity { measure, conditions: tests, .. }, operator) =
                    (&quantities[quantity], &mut operators[number]);
                let mut needs = operator.needs.iter_mut().filter(|need| conditions[need.0].quantity == quantity);
                match (needs.next(), after) {
                    (Some(need), Some(after)) if after < conditions[need.0].threshold => {
                        need.1 = conditions[need.0].threshold - after;
                    }
                    (Some(need), None) if amount < 0.0 => need.1 = -amount,
                    (_, Some(after)) if !matches!(measure, Measure::Atom(..)) => {
                        assigned.push((number, quantity, after))
                    }
                    _ if amount > 0.0 || after.is_none() && amount < 0.0 => operator.changes.push((quantity, amount)),
                    _ => {}
                }
                if let (Measure::Atom(..), Some(0.0), &[atom]) = (measure, after, &tests[..]) {
                    operator.deletes.push(atom);
                    operator.undoes.extend((conditions[atom].users.last() == Some(&goal)).then_some(atom));
                }
            }
        }
        for number in 0..=goal {
            for position in 0..self.model.operators[number].changes.len() {
                let (quantity, amount) = self.model.operators[number].changes[position];
                self.add_achiever(number, quantity, amount, f64::INFINITY);
            }
        }
        // To set a number is like adding the way up from the least that is ever left of it.
        for (number, quantity, after) in assigned {
            let Relaxation { quantities, conditions, operators, values } = &mut self.model;
            let mut least = quantities[quantity].measure.of(self.start, self.formulas, values);
            for &test in &quantities[quantity].conditions {
                let needs = conditions[test].users.iter().flat_map(|&user| &operators[user].needs);
                let used = needs.filter(|need| need.0 == test).fold(0.0, |most: f64, need| most.max(need.1));
                least = least.min(conditions[test].threshold - used);
            }
            let amount = if after > least { after - least } else { 1.0 };
            if self.add_achiever(number, quantity, amount, after) {
                self.model.operators[number].changes.push((quantity, amount));
            }
        }
    }

    /// Lets an operator achieve a quantity's conditions up to a threshold, and says whether there are any.
    fn add_achiever(&mut self, operator: usize, quantity: usize, amount: f64, highest: f64) -> bool {
        let Relaxation { quantities, conditions, operators, .. } = &mut self.model;
        let before = operators[operator].achieves.len();
        for &test in &quantities[quantity].conditions {
            if amount > 0.0 && conditions[test].threshold <= highest {
                conditions[test].achievers.push((operator, amount));
                operators[operator].achieves.push((test, amount));
            }
        }
        operators[operator].achieves.len() > before
    }

    /// What effects add to a quantity, and its value after them if they set it.
    fn change(&mut self, quantity: usize, effects: &[(Id, Effect)]) -> (f64, Option<f64>) {
        let Relaxation { quantities, values, .. } = &mut self.model;
        let measure = &quantities[quantity].measure;
        if let Measure::Atom(fact, value) = measure {
            let is_other = |&(id, effect): &(Id, Effect)| {
                self.formulas.fact(id).at == fact.at
                    && self.formulas.fact(id).key == fact.key
                    && matches!(effect, Effect::Set(new) if new != *value)
            };
            let after = f64::from(!effects.iter().any(is_other));
            return (after, Some(after));
        }
        let (mut after, mut amount, mut is_set) = (self.start.to_vec(), 0.0, false);
        for &(id, effect) in effects.iter().filter(|effect| self.readers[effect.0].contains(&quantity)) {
            let fact = self.formulas.fact(id);
            match (effect, measure) {
                (Effect::Set(value), _) => {
                    fact.set(&mut after, value.into());
                    is_set = true;
                }
                (Effect::Add(added), Measure::Sum(terms)) => {
                    amount += terms.iter().find(|term| term.0.at == fact.at).map_or(0.0, |term| term.1 * added);
                }
                (Effect::Add(added), _) => {
                    let new = number(fact.get(self.start) as u32, fact.ty == Type::Float) + added;
                    fact.set(&mut after, bits(new, fact.ty == Type::Float).into());
                }
                (Effect::Unknown, _) => return (0.0, Some(UNKNOWN_AMOUNT)),
            }
        }
        let mut of = |state: &[u64]| measure.of(state, self.formulas, values);
        match measure {
            Measure::Sum(_) => (amount, is_set.then(|| of(&after) + amount)),
            // Elsewhere than at the start, an action that leads away or nowhere may lead towards it.
            _ => match of(&after) - of(self.start) {
                gain if gain > 0.0 => (gain, None),
                loss => (if loss < 0.0 { -loss / 4.0 } else { 0.25 }, None),
            },
        }
    }

    /// Gives each quantity the price of its cheapest maker, round by round, as ingredients get theirs.
    pub fn set_prices(&mut self) {
        let Relaxation { quantities, conditions, operators, .. } = &mut self.model;
        let mut is_made = vec![false; quantities.len()];
        conditions.iter().for_each(|test| is_made[test.quantity] |= !test.achievers.is_empty());
        for (quantity, is_made) in quantities.iter_mut().zip(is_made) {
            quantity.price = if is_made && matches!(quantity.measure, Measure::Sum(_)) { f64::INFINITY } else { 0.0 };
        }
        for round in 0..PRICE_ROUNDS {
            let mut has_changed = false;
            for operator in operators.iter_mut() {
                let used = operator.needs.iter().filter(|need| need.1 > 0.0);
                operator.full_cost =
                    used.fold(operator.cost, |sum, need| sum + need.1 * quantities[conditions[need.0].quantity].price);
                for &(test, amount) in &operator.achieves {
                    let price = &mut quantities[conditions[test].quantity].price;
                    has_changed |= operator.full_cost / amount < *price;
                    *price = price.min(operator.full_cost / amount);
                }
            }
            self.work += operators.len() as u64;
            // What is left without a price is only made in a cycle, as free space is. One such quantity is made free,
            // a limit rather than a stock if there is one, which may give the others theirs.
            let is_limit =
                |it: &Quantity| matches!(&it.measure, Measure::Sum(terms) if terms.iter().any(|term| term.1 < 0.0));
            let unpriced = quantities.iter_mut().filter(|quantity| quantity.price == f64::INFINITY);
            if round + 2 == PRICE_ROUNDS {
                unpriced.for_each(|quantity| quantity.price = 0.0);
            } else if !has_changed {
                let mut unpriced: Vec<_> = unpriced.collect();
                if unpriced.is_empty() {
                    break;
                }
                let has_limit = unpriced.iter().any(|it| is_limit(it));
                unpriced.iter_mut().filter(|it| is_limit(it) == has_limit).for_each(|quantity| quantity.price = 0.0);
            }
        }
    }
}

const PRICE_ROUNDS: usize = 32;
/// What an effect that cannot be computed is taken to leave in a quantity: enough for any condition.
const UNKNOWN_AMOUNT: f64 = 1e12;

/// A number as the bits of a float or an int.
pub(super) fn bits(number: f64, is_float: bool) -> u32 {
    if is_float { (number as f32).to_bits() } else { number as i32 as u32 }
}
