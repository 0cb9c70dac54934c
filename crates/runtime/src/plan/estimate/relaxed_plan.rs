//! Estimates the cost from a state to the goal as that of a relaxed plan: one in which atoms stay true once they are,
//! while stocks are still used up. For crafting it is a bill of materials, and for bools and enums it is FF's estimate.
//!
//! A forward pass gives each condition its additive cost. Then the goal's conditions are achieved one by one, each by
//! an operator whose own conditions are achieved first. What is left over is credited, and a tool is made once.

use alloc::collections::BinaryHeap;
use alloc::{vec, vec::Vec};
use core::cmp::Reverse;

use super::formula::Formulas;
use super::relaxation::{Condition, Measure, Quantity, Relaxation};

/// Chains of operators are followed no deeper than this.
const MAX_DEPTH: usize = 400;
/// How often a condition is achieved again after what was made for it has been used on the way.
const ROUNDS: usize = 4;
/// How many applications of operators one plan may try, besides two for each operator.
const FUEL: usize = 2048;
/// Stands for the operator of a condition that needs none.
const HOLDS: usize = usize::MAX;
/// Where a stock runs short, the estimate is multiplied by this.
const SHORTAGE_FACTOR: f64 = 4.0;

/// An operator, how often it is applied, and the quantity for whose sake, which each application should raise so much.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub operator: usize,
    pub action: usize,
    pub times: f64,
    pub cost: f64,
    pub is_commitment: bool,
    quantity: usize,
    amount: f64,
}

/// Kinds of relaxed plan. Where one misleads a search, another often does not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Plain,
    /// Steps weigh more the earlier their goal has to be achieved, so that clearing the way for it shows as progress.
    Ranked,
    /// Operators are applied one at a time rather than in batches, so that the plan keeps within capacities. It is
    /// followed past at most so many steps that cannot be taken yet, or later ones would fill a bag.
    Stepwise(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Activity {
    Idle,
    /// Its conditions are being achieved.
    Waiting,
    /// The same, and the present one is of a quantity that it uses up.
    Consuming,
}

#[derive(Debug, Default)]
pub struct RelaxedPlan {
    model: Relaxation,
    /// In an order in which they could be carried out.
    pub steps: Vec<Step>,
    /// The work done since the caller last took it.
    pub work: u64,
    /// By operator: it makes its stocks whenever it can, whatever its tools cost.
    pub is_preferred: Vec<bool>,
    pub mode: Mode,
    /// The goal's conditions in the order in which they are achieved, each with its rank.
    goals: Vec<(usize, f64)>,
    /// By quantity: its level in the state, and as the steps so far leave it.
    start: Vec<f64>,
    levels: Vec<f64>,
    /// The levels that have changed, with their old values.
    trail: Vec<(usize, f64)>,
    /// By condition: its additive cost, and the operator that gives that.
    costs: Vec<(f64, usize)>,
    /// By operator: how many of its conditions have no cost yet, and the sum of the others'.
    pending: Vec<(usize, f64)>,
    activity: Vec<Activity>,
    queue: BinaryHeap<Reverse<u128>>,
    /// How many more operators may be tried.
    fuel: usize,
    ignores_shortages: bool,
    /// The quantities that are the room under a fixed capacity, and that are being made.
    rooms: Vec<usize>,
}

impl RelaxedPlan {
    /// Operators get their conditions in the order in which they are best achieved from `start`: the dearest first, and
    /// last those that only hold until the next commitment, such as a place.
    pub fn new(model: Relaxation, formulas: &Formulas, start: &[u64]) -> Self {
        let operators = model.operators.len();
        let mut this = Self {
            model,
            is_preferred: vec![false; operators],
            activity: vec![Activity::Idle; operators],
            ..Self::default()
        };
        this.measure(formulas, start);
        let Relaxation { conditions, operators, .. } = &mut this.model;
        let is_fleeting = |test: &Condition| test.achievers.iter().all(|it| operators[it.0].is_commitment);
        let order: Vec<f64> = conditions
            .iter()
            .zip(&this.costs)
            .map(|(test, cost)| cost.0 + if is_fleeting(test) { 0.0 } else { 1.0 })
            .collect();
        for operator in operators {
            for sorted in 1..operator.needs.len() {
                let key = order[operator.needs[sorted].0];
                let position = operator.needs[..sorted].partition_point(|need| order[need.0] >= key);
                operator.needs[position..=sorted].rotate_right(1);
            }
        }
        let ranks = this.model.goal_ranks(&this.start, &mut this.work);
        let wanted = &this.model.operators[this.pending.len() - 1].needs;
        for rank in (0..=ranks.iter().copied().max().unwrap_or(0)).rev() {
            let goals = wanted.iter().zip(&ranks).filter(|goal| *goal.1 == rank);
            this.goals.extend(goals.map(|(need, _)| (need.0, rank as f64)));
        }
        this
    }

    /// The estimate for a state in thousandths, or infinity if the goal seems out of reach. Leaves its plan in `steps`.
    pub fn estimate(&mut self, formulas: &Formulas, state: &[u64]) -> f64 {
        self.measure(formulas, state);
        self.extract()
    }

    /// The forward pass.
    fn measure(&mut self, formulas: &Formulas, state: &[u64]) {
        let Relaxation { quantities, conditions, operators, values } = &mut self.model;
        self.start.clear();
        self.start.extend(quantities.iter().map(|quantity| quantity.measure.of(state, formulas, values)));
        self.costs.clear();
        self.costs.extend(
            conditions.iter().map(|test| {
                if self.start[test.quantity] >= test.threshold { (0.0, HOLDS) } else { (f64::INFINITY, 0) }
            }),
        );
        self.pending.clear();
        self.pending.extend(operators.iter().map(|operator| (operator.needs.len(), 0.0)));
        self.work += (3 * quantities.len() + conditions.len() + operators.len()) as u64;
        for operator in 0..self.pending.len() {
            if self.pending[operator].0 == 0 {
                self.reach(operator);
            }
        }
        for condition in 0..self.costs.len() {
            if self.costs[condition].1 == HOLDS {
                self.settle(condition);
            }
        }
        while let Some(Reverse(entry)) = self.queue.pop() {
            self.work += 8;
            if self.costs[entry as usize].0.to_bits() == (entry >> 64) as u64 {
                self.settle(entry as usize);
            }
        }
    }

    #[inline]
    fn settle(&mut self, condition: usize) {
        let (users, cost) = (self.model.conditions[condition].users.len(), self.costs[condition].0);
        self.work += users as u64;
        for user in 0..users {
            let operator = self.model.conditions[condition].users[user];
            let (missing, sum) = &mut self.pending[operator];
            (*missing, *sum) = (*missing - 1, *sum + cost);
            if *missing == 0 {
                self.reach(operator);
            }
        }
    }

    #[inline]
    fn reach(&mut self, number: usize) {
        let (operator, before) = (&self.model.operators[number], self.pending[number].1);
        self.work += 1 + operator.achieves.len() as u64;
        for &(condition, amount) in &operator.achieves {
            if before + operator.cost < self.costs[condition].0 {
                let test = &self.model.conditions[condition];
                let more = times(test.threshold - self.start[test.quantity], amount) - 1.0;
                let cost = before + operator.cost + more * operator.full_cost;
                if cost < self.costs[condition].0 {
                    self.costs[condition] = (cost, number);
                    self.queue.push(Reverse(u128::from(cost.to_bits()) << 64 | condition as u128));
                }
            }
        }
    }

    /// The estimate for the state that was last measured.
    pub fn extract(&mut self) -> f64 {
        let goal = self.pending.len() - 1;
        self.steps.clear();
        if self.pending[goal].0 > 0 {
            return f64::INFINITY;
        }
        let (mut total, rank_weight) = (0.0, f64::from(self.mode == Mode::Ranked));
        for ignores_shortages in [false, true] {
            (self.ignores_shortages, self.fuel, total) = (ignores_shortages, FUEL + 2 * goal, 0.0);
            self.levels.clone_from(&self.start);
            self.trail.clear();
            self.steps.clear();
            // Twice, as what is made for one condition may be used up for another.
            let is_complete = (0..2 * self.goals.len()).all(|number| {
                let ((condition, rank), before) = (self.goals[number % self.goals.len()], self.steps.len());
                let (is_achieved, weight) = (self.achieve(condition, 0.0, 0), 1.0 + rank * rank_weight);
                total = self.steps[before..].iter().fold(total, |sum, step| sum + weight * step.times * step.cost);
                is_achieved
            });
            if is_complete {
                break;
            }
        }
        // An atom of the goal that has to be undone on the way has to be made true again.
        for &atom in self.steps.iter().flat_map(|step| &self.model.operators[step.operator].undoes) {
            let test = &self.model.conditions[atom];
            if self.start[test.quantity] > 0.0 && core::mem::replace(&mut self.levels[test.quantity], -1.0) >= 0.0 {
                let weight =
                    1.0 + rank_weight * self.goals.iter().find(|goal| goal.0 == atom).map_or(0.0, |goal| goal.1);
                total += 2.0 * weight * test.achievers.first().map_or(total, |it| self.model.operators[it.0].cost);
            }
        }
        self.work += 2 * self.steps.len() as u64;
        if self.ignores_shortages { SHORTAGE_FACTOR * (total + 1000.0) } else { total }
    }

    /// Brings a condition's quantity to `extra` above its threshold.
    #[inline]
    fn achieve(&mut self, condition: usize, extra: f64, depth: usize) -> bool {
        let test = &self.model.conditions[condition];
        self.work += 1;
        self.levels[test.quantity] >= test.threshold + extra
            || self.make(condition, extra, depth)
            || self.ignores_shortages
    }

    fn make(&mut self, condition: usize, extra: f64, depth: usize) -> bool {
        let test = &self.model.conditions[condition];
        let (quantity, wanted) = (test.quantity, test.threshold + extra);
        // If there is enough to begin with, and it comes back from what it goes into, it will do for any number: a hand
        // that carries, space in a bag, seed.
        if self.levels[quantity] >= test.threshold
            && test.achievers.iter().any(|it| self.activity[it.0] == Activity::Consuming)
        {
            return true;
        }
        // Room cannot be made by using up something that there is no room to get.
        if !self.model.quantities[quantity].measure.is_room() {
            return self.apply_achievers(condition, wanted, depth);
        } else if self.rooms.contains(&quantity) {
            return false;
        }
        self.rooms.push(quantity);
        let is_made = self.apply_achievers(condition, wanted, depth);
        self.rooms.pop();
        is_made
    }

    /// Brings a condition's quantity to the level `wanted`.
    fn apply_achievers(&mut self, condition: usize, wanted: f64, depth: usize) -> bool {
        let quantity = self.model.conditions[condition].quantity;
        let (mut tried, mut rounds) = ((f64::NEG_INFINITY, 0), 0);
        while rounds < ROUNDS && self.fuel > 0 && depth < MAX_DEPTH {
            let lack = wanted - self.levels[quantity];
            let Some((rank, amount)) = self.choose(condition, lack, tried) else { break };
            let is_single = matches!(self.mode, Mode::Stepwise(_)) && self.fuel > FUEL / 2;
            let times = if is_single { 1.0 } else { times(lack, amount) };
            let (operator, mark) = (rank.1, (self.trail.len(), self.steps.len()));
            self.fuel -= 1;
            if !self.apply(operator, times, depth + 1) {
                self.trail.drain(mark.0..).rev().for_each(|(quantity, old)| self.levels[quantity] = old);
                self.steps.truncate(mark.1);
                tried = rank;
                continue;
            }
            let source = &self.model.operators[operator];
            if let Some(action) = source.action {
                let (cost, is_commitment) = (source.cost, source.is_commitment);
                self.steps.push(Step { operator, action, times, cost, is_commitment, quantity, amount });
            }
            if self.levels[quantity] >= wanted - amount * 1e-6 {
                return true;
            }
            rounds += usize::from(wanted - self.levels[quantity] > lack - 0.5 * times * amount);
            tried = (f64::NEG_INFINITY, 0);
        }
        false
    }

    /// The most promising achiever after the one with the rank `tried`: its rank, and what it adds.
    fn choose(&mut self, condition: usize, lack: f64, tried: (f64, usize)) -> Option<((f64, usize), f64)> {
        let Relaxation { quantities, conditions, operators, .. } = &self.model;
        let (test, supporter) = (&conditions[condition], self.costs[condition].1);
        let is_stock = !matches!(quantities[test.quantity].measure, Measure::Atom(..) | Measure::Any);
        let is_free = |operator: usize| self.pending[operator].0 == 0 && self.activity[operator] == Activity::Idle;
        if !is_stock && supporter != HOLDS && tried.0 == f64::NEG_INFINITY && is_free(supporter) {
            return Some(((-1.0, supporter), 1.0));
        }
        let mut best = None;
        for &(number, amount) in test.achievers.iter().filter(|it| is_free(it.0) && (is_stock || it.0 != supporter)) {
            let operator = &operators[number];
            let mut cost = times(lack, amount) * operator.full_cost;
            if self.is_preferred[number] {
                cost *= 1e-9;
            } else if test.achievers.len() > 1 {
                self.work += operator.needs.len() as u64;
                for &(need, used) in &operator.needs {
                    let (quantity, threshold) = (conditions[need].quantity, conditions[need].threshold);
                    // A stock that the plan has touched is one whose tools are there.
                    if self.levels[quantity] < threshold
                        && (used == 0.0 || self.levels[quantity] == self.start[quantity])
                    {
                        cost += (self.costs[need].0 - used * quantities[quantity].price).max(0.0);
                    }
                }
            }
            if (cost, number) > tried && best.is_none_or(|(rank, _)| (cost, number) < rank) {
                best = Some(((cost, number), amount));
            }
        }
        self.work += 2 * test.achievers.len() as u64;
        best
    }

    fn apply(&mut self, number: usize, times: f64, depth: usize) -> bool {
        let is_possible = (0..self.model.operators[number].needs.len()).all(|need| {
            let (condition, used) = self.model.operators[number].needs[need];
            let quantity = self.model.conditions[condition].quantity;
            // An atom counts as used up only between the applications of one operator.
            let is_atom = matches!(self.model.quantities[quantity].measure, Measure::Atom(..));
            let taken = used * (times - f64::from(is_atom));
            self.activity[number] = if taken > 0.0 { Activity::Consuming } else { Activity::Waiting };
            let is_achieved = self.achieve(condition, used * (times - 1.0), depth);
            if taken > 0.0 {
                self.change(quantity, -taken);
            }
            is_achieved
        });
        self.activity[number] = Activity::Idle;
        for change in 0..self.model.operators[number].changes.len() {
            let (quantity, amount) = self.model.operators[number].changes[change];
            self.change(quantity, amount * times);
        }
        self.work += 8;
        is_possible
    }

    #[inline]
    fn change(&mut self, quantity: usize, amount: f64) {
        self.work += 2;
        self.trail.push((quantity, self.levels[quantity]));
        let Quantity { measure, lowest, .. } = &self.model.quantities[quantity];
        let level = self.levels[quantity] + amount;
        self.levels[quantity] = match measure {
            Measure::Atom(..) if amount < 0.0 => level.max(1.0),
            _ => level.max(*lowest),
        };
    }

    /// The operators that could take the place of one that makes a stock in the present plan, or are such a one.
    pub fn alternatives(&self) -> Vec<usize> {
        let stocks = self.steps.iter().map(|step| &self.model.quantities[step.quantity]);
        let tests = stocks.filter(|it| matches!(it.measure, Measure::Sum(_))).flat_map(|it| &it.conditions);
        let makers = tests.map(|&test| &self.model.conditions[test].achievers).filter(|makers| makers.len() > 1);
        crate::order::distinct(makers.flatten().map(|maker| maker.0).filter(|&maker| self.pending[maker].0 == 0))
    }

    /// Whether what some action yields or costs depends on the state, so that the order of steps can matter.
    pub fn has_cases(&self) -> bool {
        self.model.operators.iter().any(|operator| !operator.guards.is_empty())
    }

    /// By condition: whether it holds in the state that was last measured.
    pub fn holding(&self) -> impl ExactSizeIterator<Item = bool> {
        self.costs.iter().map(|cost| cost.1 == HOLDS)
    }

    /// The actions that could take the place of a step in the state that was last measured, its own first.
    pub fn substitutes(&self, step: &Step, actions: &mut Vec<usize>) {
        let Quantity { measure, conditions, .. } = &self.model.quantities[step.quantity];
        actions.clear();
        actions.push(step.action);
        if let (Measure::Atom(..), &[atom]) = (measure, &conditions[..]) {
            let ready = self.model.conditions[atom].achievers.iter().filter(|it| self.pending[it.0] == (0, 0.0));
            actions.extend(ready.filter_map(|it| self.model.operators[it.0].action).filter(|&it| it != step.action));
        }
    }

    /// The modes that can make a difference, judging by the present plan, in the order in which they are best tried.
    /// Each has the number of steps without progress after which a search should go on to the next.
    pub fn modes(&self) -> Vec<(Mode, u32)> {
        let mut modes = Vec::new();
        if self.goals.iter().any(|goal| goal.1 > 0.0) {
            modes.push((Mode::Ranked, 4096));
        }
        if self.steps.iter().any(|step| step.times > 1.0) {
            modes.push((Mode::Plain, 64));
            if self.model.quantities.iter().any(|quantity| quantity.measure.is_room()) {
                modes.extend([(Mode::Stepwise(8), 512), (Mode::Stepwise(2), 1024)]);
            } else {
                modes.push((Mode::Stepwise(8), 1024));
            }
        }
        modes.push((Mode::Plain, u32::MAX));
        modes
    }

    /// Whether a step's action, which has led from one state to the other, has done what the step counts on.
    pub fn has_paid_off(&mut self, step: &Step, formulas: &Formulas, from: &[u64], to: &[u64]) -> bool {
        let Relaxation { quantities, conditions, operators, values } = &mut self.model;
        let mut level = |quantity: usize, state| quantities[quantity].measure.of(state, formulas, values);
        let mut guards = operators[step.operator].guards.iter().map(|&guard| &conditions[guard]);
        guards.all(|guard| level(guard.quantity, from) >= guard.threshold)
            && level(step.quantity, to) - level(step.quantity, from) >= 0.75 * step.amount
    }
}

/// How often `amount` has to be added to make up for a lack; at least once.
#[inline]
fn times(lack: f64, amount: f64) -> f64 {
    if lack > amount { ((lack / amount - 1e-6).min(1e15) as i64 + 1) as f64 } else { 1.0 }
}
