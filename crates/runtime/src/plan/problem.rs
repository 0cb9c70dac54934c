//! All that one search depends on, taken from an agent as plain numbers.

use alloc::vec::Vec;

use etho_format::{Term, Type};

use super::agent_view::AgentView;
use super::domain::{self, Domain, Setup};
use super::evaluate::{Oracle, Registers, Source, low_source};

/// Equal problems have equal results, so long as the game answers queries alike.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Problem {
    pub goal: usize,
    /// The first state, the actions that are not left out, the slots and the context.
    pub words: Vec<u64>,
}

impl Clone for Problem {
    fn clone(&self) -> Self {
        Self { goal: self.goal, words: self.words.clone() }
    }

    fn clone_from(&mut self, other: &Self) {
        self.goal = other.goal;
        self.words.clone_from(&other.words);
    }
}

pub(crate) struct Sections<'a> {
    pub start: &'a [u64],
    pub allowed: &'a [u64],
    pub slots: &'a [u64],
    pub context: &'a [u64],
}

impl Problem {
    /// `fresh` says that the goal is not the current one, so that `start(e)` is the present value.
    pub(super) fn read(
        &mut self,
        domain: &Domain,
        goal: usize,
        fresh: bool,
        registers: &mut Registers,
        view: &mut AgentView,
    ) {
        self.goal = goal;
        self.words.clear();
        self.words.resize(Self::length(domain), 0);
        let (start, rest) = self.words.split_at_mut(domain.params.words);
        let (allowed, rest) = rest.split_at_mut(domain.params.groups);
        let (slots, context) = rest.split_at_mut(domain.slots);
        for fact in &domain.facts {
            let high = if fact.ty == Type::Entity { view.read(Source::State(fact.at + 1)) } else { 0 };
            start[fact.word] |=
                fact.canonical(u64::from(view.read(low_source(fact))) | u64::from(high) << 32) << fact.shift;
        }

        let code = &domain.code;
        code.open(registers);
        // Each term is evaluated once here, as any expression of a think is.
        registers.work_left = u64::MAX;
        domain.sources.iter().for_each(|&source| code.put(registers, source, view.read(source)));
        domain.elements.bind_goal(code, goal, fresh, registers, view);
        if fresh {
            code.evaluate(domain.capture, registers, view);
        }
        for (value, &source) in context.iter_mut().zip(&domain.context) {
            *value = code.get(registers, source).into();
        }

        set_up(domain, &domain.goals[goal].setup, slots, registers, view);
        for (allowed, group) in allowed.iter_mut().zip(domain.actions.chunks(64)) {
            *allowed = u64::MAX >> (64 - group.len());
        }
        for entry in &domain.action_setups {
            let moment = |low, high| u64::from(view.read(low)) | u64::from(view.read(high)) << 32;
            let left_out = entry.left_out.is_some_and(|(failed, until)| {
                view.read(Source::Bit(failed)) != 0
                    && moment(Source::State(until), Source::State(until + 1)) > moment(Source::NowLow, Source::NowHigh)
            });
            if left_out || !set_up(domain, &entry.setup, slots, registers, view) {
                allowed[entry.action / 64] &= !(1 << (entry.action % 64));
            }
        }
    }

    /// Whether words that were read from outside are safe to search on.
    pub fn fits(&self, domain: &Domain) -> bool {
        let only_actions = |(&allowed, group): (&u64, &[_])| allowed <= u64::MAX >> (64 - group.len());
        self.goal < domain.goals.len()
            && self.words.len() == Self::length(domain)
            && self.sections(domain).allowed.iter().zip(domain.actions.chunks(64)).all(only_actions)
    }

    pub fn length(domain: &Domain) -> usize {
        domain.params.words + domain.params.groups + domain.slots + domain.context.len()
    }

    #[inline]
    pub fn sections(&self, domain: &Domain) -> Sections<'_> {
        let (start, rest) = self.words.split_at(domain.params.words);
        let (allowed, rest) = rest.split_at(domain.params.groups);
        let (slots, context) = rest.split_at(domain.slots);
        Sections { start, allowed, slots, context }
    }
}

/// Fills slots, and returns false at the first precondition that does not hold.
fn set_up(
    domain: &Domain,
    setup: &[Setup],
    slots: &mut [u64],
    registers: &mut Registers,
    oracle: &mut dyn Oracle,
) -> bool {
    for &setup in setup {
        let mut value = |term| match term {
            Term::Constant(bits) => bits,
            Term::Fixed(link) | Term::Predicted(link) => domain.code.evaluate(link, registers, oracle),
        };
        match setup {
            Setup::Precondition(term) if value(term) == 0 => return false,
            Setup::Precondition(_) => {}
            Setup::Value(slot, link) => slots[slot] = value(Term::Fixed(link)),
            Setup::Axis(slot, axis) => slots[slot] = registers.yielded[axis].into(),
            Setup::Cost(slot, link) => slots[slot] = domain::cost(value(Term::Fixed(link))),
            Setup::Reward(slot, reward, priority) => {
                slots[slot] = (domain::thousandths(value(reward)) + domain::thousandths(value(priority))) as u64;
            }
        }
    }
    true
}
