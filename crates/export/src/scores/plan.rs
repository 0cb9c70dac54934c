//! Follows approximate scores through the main code, to find where their exact values are needed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use etho_format::branching::{Exit, Function, Statement, Test};
use etho_format::{Access, Binary, Compare, Op, Operand, Program, Unary, Word, WordKind};

use super::bounds::{Bounds, Step};
use crate::liveness::Liveness;
use crate::operands::float_constant;
use crate::temporaries::Temporaries;

/// A block, and a position among its statements. Its exit comes after those.
pub type Point = (usize, usize);

#[derive(Default)]
pub struct Plan {
    /// The instructions that are approximated, each with the one that gives its `from`.
    pub steps: BTreeMap<u32, Option<u32>>,
    /// The instructions that add a constant to a merged temporary, as a utility's margin is added to its running option's score.
    pub sums: BTreeSet<u32>,
    /// What must be made exact before a point.
    pub needs: HashMap<Point, Need>,
    /// Where a temporary is written, and how its exact value is found from then on.
    pub writes: HashMap<Point, Vec<(Word, Source)>>,
    /// The temporaries whose source depends on the way taken. Each has a variable that holds it.
    pub merged: BTreeSet<Word>,
    /// The instructions whose exact value would always be needed.
    exact: BTreeSet<u32>,
}

pub struct Need {
    pub words: Vec<(Word, Source)>,
    /// Only if these two are no further apart than this.
    pub if_near: Option<(Word, Word, f64)>,
}

/// How a temporary's exact value is found.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// It holds that.
    Exact,
    /// By the steps up to the one at this position.
    Step(u32),
    /// As the variable of this temporary says.
    Variable(Word),
}

type Approximations = BTreeMap<Word, (Source, Bounds)>;

impl Plan {
    pub fn new(function: &Function, program: &Program, liveness: &Liveness, temporaries: &Temporaries) -> Self {
        let mut exact = BTreeSet::new();
        loop {
            let mut walk =
                Walk { plan: Self { exact, ..Self::default() }, program, temporaries, last_writes: [].into() };
            let known = walk.plan.exact.len();
            walk.function(function, liveness);
            if walk.plan.exact.len() == known {
                return walk.plan;
            }
            exact = walk.plan.exact;
        }
    }

    /// The steps up to one, from the last to the first.
    pub fn chain(&self, last: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(last), |step| self.steps[step])
    }
}

struct Walk<'a> {
    plan: Plan,
    program: &'a Program,
    temporaries: &'a Temporaries,
    /// Of each temporary in the present block, unless that has copied a variable.
    last_writes: BTreeMap<Word, (Point, Source)>,
}

impl Walk<'_> {
    fn function(&mut self, function: &Function, liveness: &Liveness) {
        let (mut at_starts, mut loop_end) = (vec![None::<Approximations>; function.blocks.len()], 0);
        for (number, block) in function.blocks.iter().enumerate() {
            let mut now = at_starts[number].take().unwrap_or_default();
            for (index, &statement) in block.statements.iter().enumerate() {
                match statement {
                    Statement::Set { test, .. } => self.test((number, index), test, &mut now),
                    Statement::Do(position) => self.instruction((number, index), position, number < loop_end, &mut now),
                    Statement::Run(_) | Statement::Call(_) => {}
                }
            }
            let (end, live) = ((number, block.statements.len()), liveness.before_exit(block));
            now.retain(|&word, _| !live.is_dead(word));
            for (word, (point, source)) in std::mem::take(&mut self.last_writes) {
                self.plan.writes.entry(point).or_default().extend((!live.is_dead(word)).then_some((word, source)));
            }
            match block.exit {
                Exit::Branch { test, .. } => self.test(end, test, &mut now),
                Exit::Act { position, .. } => {
                    self.read(end, &operands(&self.program.code[position as usize])[0], &mut now)
                }
                Exit::Each { after, .. } => {
                    self.read(end, &Vec::from_iter(now.keys().copied()), &mut now);
                    loop_end = loop_end.max(after as usize);
                }
                Exit::Return | Exit::Jump { .. } | Exit::Machine { .. } | Exit::Continue | Exit::Break => {}
            }
            for target in block.exit.targets() {
                let known = &mut at_starts[target as usize];
                *known = Some(known.take().map_or_else(|| now.clone(), |known| merge(known, &now)));
            }
        }
    }

    fn instruction(&mut self, point: Point, position: u32, is_in_loop: bool, now: &mut Approximations) {
        let (program, temporaries) = (self.program, self.temporaries);
        let op = &program.code[position as usize];
        let is_own = |word: Word| word.kind() == WordKind::Temporary && !temporaries.is_shared(word);
        let [read, written] = operands(op);
        if let Op::Binary { op: Binary::Add, to, a, b, .. } = *op
            && let Some(&(Source::Variable(_), from)) = now.get(&a).filter(|_| is_own(to))
            && let Some(bounds) = float_constant(program, b).and_then(|added| from.plus(added))
        {
            self.plan.sums.insert(position);
            self.plan.merged.extend([a, to]);
            self.last_writes.remove(&to);
            now.insert(to, (Source::Variable(to), bounds));
            return;
        }
        let step = Step::of(program, position).filter(|step| {
            let is_plain = step.operand().is_none_or(|operand| !now.contains_key(&operand));
            is_own(step.to) && is_plain && !is_in_loop && !self.plan.exact.contains(&position)
        });
        let approximated = step.and_then(|step| {
            let (previous, from) = match now.get(&step.from) {
                Some(&(Source::Step(previous), from)) => (Some(previous), from),
                None if matches!(op, Op::Consider { .. }) && float_constant(program, step.from) == Some(1.0) => {
                    (None, Bounds { error: 0.0, most: 1.0 })
                }
                _ => return None,
            };
            let bounds = step.bounds(program, from)?;
            self.plan.steps.insert(position, previous);
            Some((Source::Step(position), bounds))
        });
        let copied = || match *op {
            Op::Move { to, from, .. } | Op::Unary { op: Unary::Copy, to, a: from, .. } if is_own(to) => now.get(&from),
            Op::Binary { op: Binary::Add, to, a, b, .. } if is_own(to) && float_constant(program, b) == Some(0.0) => {
                now.get(&a)
            }
            _ => None,
        };
        let result = approximated.or_else(|| copied().copied());
        if result.is_none() {
            self.read(point, &read, now);
        }
        for to in written {
            match result {
                Some((source @ Source::Variable(from), bounds)) => {
                    self.plan.merged.extend([from, to]);
                    self.plan.writes.insert(point, vec![(to, source)]);
                    self.last_writes.remove(&to);
                    now.insert(to, (Source::Variable(to), bounds));
                }
                Some((source, bounds)) => {
                    self.last_writes.insert(to, (point, source));
                    now.insert(to, (source, bounds));
                }
                None => {
                    self.last_writes.insert(to, (point, Source::Exact));
                    now.remove(&to);
                }
            }
        }
    }

    fn test(&mut self, point: Point, test: Test, now: &mut Approximations) {
        match test {
            Test::Compare(Compare::FloatLess | Compare::FloatLessEqual | Compare::FloatEqual, a, b) => {
                let error: f64 = [a, b].iter().filter_map(|word| Some(now.get(word)?.1.error)).sum();
                self.need(point, &[a, b], Some((a, b, 2.0 * error)), now);
            }
            Test::Compare(Compare::Same | Compare::IntLess | Compare::UnsignedLess, a, b) => {
                self.read(point, &[a, b], now)
            }
            Test::True | Test::Bit(_) | Test::Logic(..) | Test::Once(_) | Test::Stops(_) => {}
        }
    }

    /// Notes that some words are read where only the exact value will do.
    fn read(&mut self, point: Point, words: &[Word], now: &mut Approximations) {
        self.need(point, words, None, now);
        for word in words {
            if let Some((Source::Step(last), _)) = now.remove(word) {
                let chain: Vec<_> = self.plan.chain(last).collect();
                self.plan.exact.extend(chain);
            }
        }
    }

    fn need(&mut self, point: Point, words: &[Word], if_near: Option<(Word, Word, f64)>, now: &Approximations) {
        let words: Vec<_> = words.iter().filter_map(|&word| Some((word, now.get(&word)?.0))).collect();
        self.plan.merged.extend(words.iter().filter(|it| it.1 == Source::Variable(it.0)).map(|it| it.0));
        if !words.is_empty() {
            self.plan.needs.insert(point, Need { words, if_near });
        }
    }
}

fn merge(mut all: Approximations, more: &Approximations) -> Approximations {
    for (&word, (source, _)) in &mut all {
        if more.get(&word).is_none_or(|other| other.0 != *source) {
            *source = Source::Variable(word);
        }
    }
    for (&word, &(_, other)) in more {
        let (_, bounds) = all.entry(word).or_insert((Source::Variable(word), other));
        *bounds = Bounds { error: bounds.error.max(other.error), most: bounds.most.max(other.most) };
    }
    all
}

/// The words that an instruction reads, and the temporaries that it writes.
fn operands(op: &Op) -> [Vec<Word>; 2] {
    let mut found = [Vec::new(), Vec::new()];
    op.clone().visit(&mut |operand| match operand {
        Operand::Word(Access::Read, word) => found[0].push(*word),
        Operand::Word(_, word) if word.kind() == WordKind::Temporary => found[1].push(*word),
        _ => {}
    });
    found
}
