//! All that one search depends on, taken from an agent as plain numbers.

use alloc::vec::Vec;

use etho_format::{Term, Type};

use super::domain::{self, Domain, Setup};
use super::evaluate::{Oracle, Registers, Source, low_source};
use super::subject::Subject;

/// Equal questions have equal results, so long as the game answers queries alike.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Question {
    pub goal: usize,
    /// The first state, the actions that are not left out, the slots and the context.
    pub words: Vec<u64>,
}

impl Clone for Question {
    fn clone(&self) -> Self {
        Self { goal: self.goal, words: self.words.clone() }
    }

    fn clone_from(&mut self, other: &Self) {
        self.goal = other.goal;
        self.words.clone_from(&other.words);
    }
}

pub(super) struct Sections<'a> {
    pub start: &'a [u64],
    pub allowed: &'a [u64],
    pub slots: &'a [u64],
    pub context: &'a [u64],
}

impl Question {
    /// `fresh` says that the goal is not the current one, so that `start(e)` is the present value.
    pub fn pose(
        &mut self,
        domain: &Domain,
        goal: usize,
        fresh: bool,
        registers: &mut Registers,
        subject: &mut Subject,
    ) {
        self.goal = goal;
        self.words.clear();
        self.words.resize(Self::length(domain), 0);
        let (start, rest) = self.words.split_at_mut(domain.problem.words);
        let (allowed, rest) = rest.split_at_mut(domain.problem.groups);
        let (slots, context) = rest.split_at_mut(domain.slots);
        for fact in &domain.facts {
            let high = if fact.ty == Type::Entity { subject.read(Source::State(fact.at + 1)) } else { 0 };
            start[fact.word] |=
                fact.canonical(u64::from(subject.read(low_source(fact))) | u64::from(high) << 32) << fact.shift;
        }

        let code = &domain.code;
        code.open(registers);
        // Each term is evaluated once here, as any expression of a think is.
        registers.work_left = u64::MAX;
        domain.sources.iter().for_each(|&source| code.put(registers, source, subject.read(source)));
        if fresh {
            code.evaluate(domain.capture, registers, subject);
        }
        for (value, &source) in context.iter_mut().zip(&domain.context) {
            *value = code.get(registers, source).into();
        }

        set_up(domain, &domain.goals[goal].setup, slots, registers, subject);
        for (allowed, group) in allowed.iter_mut().zip(domain.actions.chunks(64)) {
            *allowed = u64::MAX >> (64 - group.len());
        }
        for opening in &domain.openings {
            let moment = |low, high| u64::from(subject.read(low)) | u64::from(subject.read(high)) << 32;
            let left_out = opening.left_out.is_some_and(|(failed, until)| {
                subject.read(Source::Bit(failed)) != 0
                    && moment(Source::State(until), Source::State(until + 1)) > moment(Source::NowLow, Source::NowHigh)
            });
            if left_out || !set_up(domain, &opening.setup, slots, registers, subject) {
                allowed[opening.action / 64] &= !(1 << (opening.action % 64));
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

    fn length(domain: &Domain) -> usize {
        domain.problem.words + domain.problem.groups + domain.slots + domain.context.len()
    }

    #[inline]
    pub fn sections(&self, domain: &Domain) -> Sections<'_> {
        let (start, rest) = self.words.split_at(domain.problem.words);
        let (allowed, rest) = rest.split_at(domain.problem.groups);
        let (slots, context) = rest.split_at(domain.slots);
        Sections { start, allowed, slots, context }
    }
}

/// Fills slots, and stops with false at a gate that is shut.
fn set_up(
    domain: &Domain,
    setup: &[Setup],
    slots: &mut [u64],
    registers: &mut Registers,
    oracle: &mut dyn Oracle,
) -> bool {
    let mut value = |term| match term {
        Term::Constant(bits) => bits,
        Term::Fixed(link) | Term::Predicted(link) => domain.code.evaluate(link, registers, oracle),
    };
    for &setup in setup {
        match setup {
            Setup::Gate(term) if value(term) == 0 => return false,
            Setup::Gate(_) => {}
            Setup::Value(slot, link) => slots[slot] = value(Term::Fixed(link)),
            Setup::Cost(slot, link) => slots[slot] = domain::cost(value(Term::Fixed(link))),
            Setup::Reward(slot, reward, priority) => {
                slots[slot] = (domain::thousandths(value(reward)) + domain::thousandths(value(priority))) as u64;
            }
        }
    }
    true
}
