//! Says what holds in a predicted state and what an action makes of it.

use alloc::vec::Vec;

use super::domain::{self, Action, Check, Domain, Goal, MASKED_WORDS, Operand};
use super::estimate::LowerBound;
use super::evaluate::{Oracle, Registers};
use super::problem::Problem;
use super::query_log::QueryLog;
use super::search::{MAX_WORK, Space};

/// One problem's space of states.
pub(super) struct Predictor<'a> {
    domain: &'a Domain,
    goal: &'a Goal,
    allowed: &'a [u64],
    slots: &'a [u64],
    registers: &'a mut Registers,
    oracle: LoggingOracle<'a>,
    lower_bound: Option<&'a mut LowerBound>,
}

struct LoggingOracle<'a> {
    domain: &'a Domain,
    answers: &'a mut QueryLog,
    game: &'a mut dyn Oracle,
}

impl Oracle for LoggingOracle<'_> {
    fn ask(&mut self, call: u32, args: &[u32]) -> [u32; 3] {
        self.answers.get(self.domain, call, args, || self.game.ask(call, args))
    }
}

impl<'a> Predictor<'a> {
    pub fn new(
        domain: &'a Domain,
        problem: &'a Problem,
        registers: &'a mut Registers,
        answers: &'a mut QueryLog,
        game: &'a mut dyn Oracle,
    ) -> Self {
        let sections = problem.sections(domain);
        domain.code.open(registers);
        for (&source, &value) in domain.context.iter().zip(sections.context) {
            domain.code.put(registers, source, value as u32);
        }
        let (goal, oracle) = (&domain.goals[problem.goal], LoggingOracle { domain, answers, game });
        Self { domain, goal, allowed: sections.allowed, slots: sections.slots, registers, oracle, lower_bound: None }
    }

    /// Leaves out all other actions.
    pub fn only(self, allowed: &'a [u64]) -> Self {
        Self { allowed, ..self }
    }

    /// Lets [`Space::estimate`] use a bound that has begun on the same problem.
    pub fn informed(self, lower_bound: &'a mut LowerBound) -> Self {
        Self { lower_bound: Some(lower_bound), ..self }
    }

    /// Lets it do this much work from now on.
    pub fn allow_work(&mut self, work: u64) {
        self.registers.work_left = work;
    }

    pub fn work_left(&self) -> u64 {
        self.registers.work_left
    }

    /// [`Space::step`] for any action, candidate or not.
    #[inline]
    pub fn attempt(&mut self, action: usize, from: &[u64], to: &mut [u64]) -> Option<u64> {
        let is_candidate =
            action < self.domain.actions.len() && self.candidates(action / 64, from) >> (action % 64) & 1 == 1;
        is_candidate.then(|| self.step(action, from, to))?
    }

    /// The cost of a plan, if it can be carried out from `start` and ends where the goal holds. One that takes more
    /// work to follow than a search may do has none.
    pub fn cost_to_goal(&mut self, start: &[u64], plan: &[u32], room: &mut Vec<u64>) -> Option<u64> {
        self.allow_work(MAX_WORK);
        room.clear();
        room.extend(start.iter().chain(start));
        let (mut from, mut to) = room.split_at_mut(start.len());
        let cost = plan.iter().try_fold(0u64, |total, &action| {
            let cost = self.attempt(action as usize, from, to)?;
            core::mem::swap(&mut from, &mut to);
            self.spend(self.domain.params.group_work + self.domain.params.step_work())
                .then(|| total.saturating_add(cost))
        })?;
        (self.is_goal(from) && self.spend(0)).then_some(cost)
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn holds(&mut self, check: &Check, state: &[u64]) -> bool {
        let (fact, with) = check.operands(state);
        check.compare(fact, self.value(with, state))
    }

    #[cfg_attr(not(etho_small), inline(always))]
    fn all_hold(&mut self, checks: &[Check], state: &[u64]) -> bool {
        for check in checks {
            if !self.holds(check, state) {
                return false;
            }
        }
        true
    }

    #[cfg_attr(not(etho_small), inline(always))]
    fn value(&mut self, operand: Operand, state: &[u64]) -> u64 {
        match operand {
            Operand::Constant(value) => value,
            Operand::Slot(slot) => self.slots[slot],
            Operand::Predicted(link) => self.evaluate(link, state),
            Operand::Axis(axis) => self.registers.yielded[axis].into(),
        }
    }

    #[inline(never)]
    fn evaluate(&mut self, link: u32, state: &[u64]) -> u64 {
        let Domain { code, read_facts, .. } = self.domain;
        if !self.registers.spend(read_facts.len() as u64) {
            return 0;
        }
        read_facts.iter().for_each(|fact| code.put_fact(self.registers, fact, fact.get(state)));
        code.evaluate(link, self.registers, &mut self.oracle)
    }

    #[inline(never)]
    fn general_step(&mut self, action: &Action, from: &[u64], to: &mut [u64]) -> Option<u64> {
        self.spend((action.checks.len() + action.changes.len()) as u64);
        if let Some(recipe) = &action.recipe {
            if !recipe.allows(from) {
                return None;
            }
            apply_masks(action, from, to);
            recipe.apply(to);
            return action.cost.known(self.slots);
        } else if !self.all_hold(&action.checks, from) {
            return None;
        }
        apply_masks(action, from, to);
        let cost = self.value(action.cost, from);
        for change in &action.changes {
            let value = self.value(change.value, to);
            change.fact.set(to, change.fact.updated(change.fact.get(to), change.update, value));
        }
        Some(if let Operand::Predicted(_) = action.cost { domain::cost(cost) } else { cost })
    }
}

#[inline(always)]
fn apply_masks(action: &Action, from: &[u64], to: &mut [u64]) {
    to.copy_from_slice(from);
    for word in 0..from.len().min(MASKED_WORDS) {
        to[word] = from[word] & action.keep[word] | action.set[word];
    }
}

impl Space for Predictor<'_> {
    #[inline(always)]
    fn is_goal(&mut self, state: &[u64]) -> bool {
        let goal = self.goal;
        (0..state.len().min(MASKED_WORDS)).all(|word| state[word] & goal.mask[word] == goal.value[word])
            && self.spend(goal.checks.len() as u64)
            && self.all_hold(&goal.checks, state)
    }

    #[inline(always)]
    fn candidates(&self, group: usize, state: &[u64]) -> u64 {
        self.domain.tables[group].iter().fold(self.allowed[group], |allowed, table| {
            let word = if let [only] = state { *only } else { state[table.word] };
            allowed & table.allows[(word >> table.shift & 15) as usize]
        })
    }

    #[inline(always)]
    fn step(&mut self, action: usize, from: &[u64], to: &mut [u64]) -> Option<u64> {
        let action = &self.domain.actions[action];
        if action.plain_cost == 0 {
            return self.general_step(action, from, to);
        }
        apply_masks(action, from, to);
        Some(action.plain_cost)
    }

    #[inline(always)]
    fn estimate(&mut self, state: &[u64]) -> Option<u64> {
        self.lower_bound.as_mut().map_or(Some(0), |bound| bound.of(&self.goal.landmarks, state, self.slots))
    }

    #[inline(always)]
    fn reward(&self, action: usize) -> i64 {
        self.domain.actions[action].reward.known(self.slots).unwrap_or(0) as i64
    }

    #[inline(always)]
    fn spend(&mut self, work: u64) -> bool {
        self.registers.spend(work)
    }
}
