//! The walk through the nodes of a behavior tree, and children that are never ticked.
//!
//! A node gets two pieces of knowledge: `start` holds when it starts, and `resume` when it is ticked again while it
//! runs. A check earlier in a plain sequence adds only to the first; a guard adds to both.

use super::codes::UNREACHABLE_NODE;
use super::findings::Question;
use super::knowledge::Knowledge;
use super::{Answers, Walk};
use crate::diagnostic::Problem;
use crate::ir::{Choice, Expr, Node, NodeKind};

/// What can be told of a node from its kind and those below it.
#[derive(Clone, Copy, Default)]
pub struct Subtree {
    may_run: bool,
    /// Aborting it may run statements or call the game.
    abort_disturbs: bool,
    /// It is or has an `Uninterruptible` with no machine in between, so it may be ticked without deciding anew.
    pub can_lock: bool,
}

/// Lists the subtrees of `node` and those below it, by id.
pub fn measure(node: &Node, subtrees: &mut Vec<Subtree>) -> Subtree {
    let facts = node.kind.facts();
    let can_lock = matches!(node.kind, NodeKind::Uninterruptible(_));
    let mut subtree = Subtree { may_run: facts.runs_alone, abort_disturbs: facts.has_abort_effects, can_lock };
    for child in node.children() {
        let below = measure(child, subtrees);
        subtree.may_run |= below.may_run;
        subtree.abort_disturbs |= below.abort_disturbs;
        subtree.can_lock |= below.can_lock && node.machine().is_none();
    }
    subtrees.resize(subtrees.len().max(node.id as usize + 1), Subtree::default());
    subtrees[node.id as usize] = subtree;
    subtree
}

impl Answers {
    fn swapped_if(self, swap: bool) -> Self {
        if swap { Self { success: self.failure, failure: self.success, running: self.running } } else { self }
    }

    fn or(self, other: Self) -> Self {
        let (success, failure) = (self.success.or(&other.success), self.failure.or(&other.failure));
        Self { success, failure, running: self.running || other.running }
    }

    fn ending_in_success(self) -> Self {
        Self { running: self.running, ..Self::success(self.success.or(&self.failure)) }
    }

    /// Adds that the same ends can be given again without a tick, where only `start` is known.
    fn or_repeated(self, start: &Knowledge) -> Self {
        let [success, failure] = [&self.success, &self.failure].map(|end| start.only_if(end.is_possible()));
        self.or(Self { success, failure, running: false })
    }

    fn success(success: Knowledge) -> Self {
        Self { success, ..Self::default() }
    }

    fn failure(failure: Knowledge) -> Self {
        Self { failure, ..Self::default() }
    }

    fn running(running: bool) -> Self {
        Self { running, ..Self::default() }
    }
}

impl<'a> Walk<'a> {
    /// A node that cannot start is left dead without a warning: the caller knows the cause.
    pub(super) fn node(&mut self, node: &'a Node, start: &Knowledge, resume: &Knowledge) -> Answers {
        if !start.is_possible() {
            return Answers::default();
        }
        self.ticked[node.id as usize] = true;
        self.findings.record(node.span, Question::Reached, None);
        let answers = self.tick(node, start, &resume.only_if(self.subtrees[node.id as usize].may_run));
        let facts = node.kind.facts();
        let takes_time = facts.runs_alone && (facts.commits || node.planner().is_some());
        let is_instant = matches!(&node.kind, NodeKind::Wait(seconds) if self.amount(seconds, start).1 <= 0.0);
        if takes_time && !is_instant {
            self.check_that_it_lasts(node.span, resume);
        }
        let never = [(true, &answers.success), (false, &answers.failure)].into_iter().filter(|it| !it.1.is_possible());
        self.dead.answers.extend(never.map(|(success, _)| (node.id, success)));
        answers
    }

    fn tick(&mut self, node: &'a Node, start: &Knowledge, resume: &Knowledge) -> Answers {
        use NodeKind::*;
        match &node.kind {
            Tree { body: run, .. } | Named(_, run) | Let { run, .. } | Uninterruptible(run) => {
                self.node(run, start, resume)
            }
            // What goes on after an abort is ticked as if it were running, in a think in which this node starts.
            Resume { run, .. } => self.node(run, start, &start.or(resume)),
            ForEach { copies, .. } => self.for_each(copies, start, resume),
            Pick(pick) => self.pick(node.id, pick, start, resume),
            WaitUntil(when) => {
                let (success, waiting) = self.condition(when, node.span, &start.or(resume));
                Answers { running: waiting.is_possible(), ..Answers::success(success) }
            }
            Sequence(of) => self.series(of, false, false, start, resume),
            Selector(of) => self.series(of, true, false, start, resume),
            ReactiveSequence(of) => self.series(of, false, true, start, resume),
            ReactiveSelector(of) => self.series(of, true, true, start, resume),
            Parallel(of) => self.together(of, false, start, resume),
            Race(of) => self.together(of, true, start, resume),
            Quorum { need, of } => self.quorum(need, of, start, resume),
            Random(choices) => self.random(choices, start, resume),
            Check(when) => {
                let (success, failure) = self.condition(when, node.span, start);
                Answers { success, failure, running: false }
            }
            If { when, then, otherwise } => {
                let (holds, fails) = self.condition(when, node.span, start);
                let then = self.node(then, &holds, resume);
                let otherwise = otherwise.as_ref().map(|otherwise| self.node(otherwise, &fails, resume));
                then.or(otherwise.unwrap_or(Answers::success(fails)))
            }
            Guard { when, run } => self.guard(node, when, run, start, resume),
            Repeat { times, run } => self.rounds(times.as_ref(), run, false, start, resume),
            Retry { times, run } => self.rounds(times.as_ref(), run, true, start, resume),
            Timeout { seconds, run } => self.timeout(seconds, run, start, resume),
            Invert(run) => self.node(run, start, resume).swapped_if(true),
            ForceSuccess(run) => self.node(run, start, resume).ending_in_success(),
            ForceFailure(run) => self.node(run, start, resume).ending_in_success().swapped_if(true),
            Cooldown { run, .. } => self.node(run, start, resume).or(Answers::failure(start.clone())),
            Once(run) => self.node(run, start, resume).or_repeated(start),
            Scope { run, .. } | Every { run, .. } | Claim { run, .. } => {
                self.with_effects(&node.kind, run, start, resume)
            }
            Machine(machine) => self.machine(node, machine, &self.afterwards(start, resume)),
            Utility(utility) => self.utility(node.id, utility, &self.afterwards(start, resume)),
            Planner(planner) => self.planner(node.id, planner, &self.afterwards(start, resume)),
            Succeed => Answers::success(start.clone()),
            Fail => Answers::failure(start.clone()),
            Idle => Answers::running(true),
            Statement(_) => Answers::success(self.afterwards(start, resume)),
            Wait(_) => Answers { running: true, ..Answers::success(self.afterwards(start, resume)) },
            Action(..) => {
                let after = self.afterwards(start, resume);
                Answers { success: after.clone(), failure: after, running: true }
            }
        }
    }

    /// What holds at any tick of a node, even after it has done something.
    fn afterwards(&self, start: &Knowledge, resume: &Knowledge) -> Knowledge {
        start.or(resume).disturbed(&self.terms)
    }

    /// A node that runs statements, or aborts its child, around the child's ticks.
    fn with_effects(&mut self, kind: &NodeKind, run: &'a Node, start: &Knowledge, resume: &Knowledge) -> Answers {
        let after = self.afterwards(start, resume);
        let is_claim = matches!(kind, NodeKind::Claim { .. });
        let start = if is_claim { after.clone() } else { start.disturbed(&self.terms) };
        let child = self.node(run, &start, &resume.disturbed(&self.terms));
        Answers {
            success: child.success.disturbed(&self.terms),
            failure: if is_claim { after } else { child.failure.disturbed(&self.terms) },
            running: child.running || is_claim,
        }
    }

    fn guard(&mut self, node: &Node, when: &'a Expr, run: &'a Node, start: &Knowledge, resume: &Knowledge) -> Answers {
        let (holds, fails) = self.condition(when, node.span, start);
        let term = self.terms.of(when);
        let (still, no_longer) = resume.split(&self.terms, term);
        let child = self.node(run, &holds, &self.unless_locked(run, still, resume));
        let aborted = self.after_abort(node, no_longer.only_if(child.running));
        child.or(Answers::failure(fails.or(&aborted)))
    }

    /// What is known when `child` is ticked again: `tested`, or only `untested` if it can keep its parent from testing.
    pub(super) fn unless_locked(&self, child: &Node, tested: Knowledge, untested: &Knowledge) -> Knowledge {
        if self.subtrees[child.id as usize].can_lock { tested.or(untested) } else { tested }
    }

    fn after_abort(&self, node: &Node, known: Knowledge) -> Knowledge {
        if self.subtrees[node.id as usize].abort_disturbs { known.disturbed(&self.terms) } else { known }
    }

    /// A sequence, or a selector, which is one with success and failure swapped.
    fn series(
        &mut self,
        of: &'a [Node],
        selects: bool,
        reactive: bool,
        start: &Knowledge,
        resume: &Knowledge,
    ) -> Answers {
        let mut answers = Answers::success(if reactive { start.or(resume) } else { start.clone() });
        let fallbacks = self.fallbacks;
        // A reactive node that stops early aborts a later child.
        let last_with_effects =
            of.iter().rposition(|child| reactive && self.subtrees[child.id as usize].abort_disturbs);
        for (index, child) in of.iter().enumerate() {
            let passed = std::mem::take(&mut answers.success);
            let tested = (reactive && index > 0).then(|| self.unless_locked(child, passed.clone(), resume));
            let resume = tested.as_ref().unwrap_or(resume);
            let mut result = self.node(child, &passed, resume).swapped_if(selects);
            if last_with_effects.is_some_and(|last| index < last) {
                result.failure = result.failure.disturbed(&self.terms);
            }
            let ends = result.failure.is_possible();
            answers = answers.or(result);
            self.fallbacks = fallbacks + u32::from(selects);
            if !answers.success.is_possible() {
                let why = match (ends, selects) {
                    (false, _) => "this never ends",
                    (true, false) => "this cannot succeed, so the sequence stops here",
                    (true, true) => "this cannot fail, so the selector stops here",
                };
                self.cut_off(child, why, &of[index + 1..]);
                break;
            }
        }
        self.fallbacks = fallbacks;
        answers.swapped_if(selects)
    }

    /// The list may end before any of the copies. One that cannot succeed leaves the later ones dead, without a warning.
    fn for_each(&mut self, copies: &'a [Node], start: &Knowledge, resume: &Knowledge) -> Answers {
        let (mut answers, mut passed) = (Answers::success(start.clone()), start.clone());
        for copy in copies {
            let result = self.node(copy, &passed, resume);
            passed = result.success.clone();
            answers = answers.or(result);
        }
        answers
    }

    /// A `Parallel` or a `Race`.
    fn together(&mut self, of: &'a [Node], races: bool, start: &Knowledge, resume: &Knowledge) -> Answers {
        let after = self.afterwards(start, resume);
        let (start, resume) = (start.disturbed(&self.terms), resume.disturbed(&self.terms));
        let (mut succeeds, mut fails, mut running) = (!races || of.is_empty(), false, false);
        for (index, child) in of.iter().enumerate() {
            let result = self.node(child, &start, &resume);
            let success = result.success.is_possible();
            succeeds = if races { succeeds || success } else { succeeds && success };
            fails |= result.failure.is_possible();
            running |= result.running;
            if !result.running && (races || !success) {
                let why = if races { "this ends at once, which decides the race" } else { "this fails at once" };
                self.cut_off(child, why, &of[index + 1..]);
                running = false;
                break;
            }
        }
        Answers { success: after.only_if(succeeds), failure: after.only_if(fails), running }
    }

    fn quorum(&mut self, need: &'a Expr, of: &'a [Node], start: &Knowledge, resume: &Knowledge) -> Answers {
        let (least, most) = self.amount(need, start);
        let after = self.afterwards(start, resume);
        let (mut succeeding, mut failing, mut running) = (0.0, 0.0, false);
        let count = of.len() as f64;
        if most > 0.0 && least <= count {
            let (start, resume) = (start.disturbed(&self.terms), resume.disturbed(&self.terms));
            for child in of {
                let result = self.node(child, &start, &resume);
                succeeding += f64::from(result.success.is_possible());
                failing += f64::from(result.failure.is_possible());
                running |= result.running;
            }
        } else if let Some(first) = of.first() {
            let why = if most > 0.0 { "the quorum needs more children than it has" } else { "the quorum needs none" };
            self.never_ticked(first, why, "correct `need`");
        }
        Answers { success: after.only_if(succeeding >= least), failure: after.only_if(count - failing < most), running }
    }

    fn random(&mut self, choices: &'a [Choice], start: &Knowledge, resume: &Knowledge) -> Answers {
        let mut answers = Answers::default();
        let mut always_draws = false;
        for choice in choices {
            let (least, most) = self.amount(&choice.weight, start);
            always_draws |= least > 0.0;
            if most > 0.0 {
                answers = answers.or(self.node(&choice.run, start, resume));
            } else {
                self.never_ticked(&choice.run, "its weight is never above zero", "raise the weight, or remove it");
            }
        }
        answers.or(Answers::failure(start.only_if(!always_draws)))
    }

    /// A `Repeat`, or a `Retry`, which is one with success and failure swapped.
    fn rounds(
        &mut self,
        times: Option<&'a Expr>,
        run: &'a Node,
        retries: bool,
        start: &Knowledge,
        resume: &Knowledge,
    ) -> Answers {
        let (least, most) = times.map_or((f64::INFINITY, f64::INFINITY), |times| self.amount(times, start));
        let mut answers = Answers::success(start.only_if(least <= 0.0));
        if most > 0.0 {
            let child = self.node(run, &start.or(resume), resume).swapped_if(retries);
            let running = child.running || child.success.is_possible();
            answers = answers.or(Answers { success: child.success.only_if(times.is_some()), running, ..child });
        } else {
            self.never_ticked(run, "`times` is never above zero", "raise `times`, or leave it out to go on for ever");
        }
        answers.swapped_if(retries)
    }

    fn timeout(&mut self, seconds: &'a Expr, run: &'a Node, start: &Knowledge, resume: &Knowledge) -> Answers {
        let (least, most) = self.amount(seconds, start);
        let mut child = Answers::default();
        if most > 0.0 {
            child = self.node(run, start, resume);
        } else {
            self.never_ticked(run, "its timeout is over before it starts", "raise `seconds`");
        }
        // Less than a microsecond may round to none.
        let at_once = start.only_if(least < 1e-6);
        let late = self.after_abort(run, resume.only_if(child.running));
        child.or(Answers::failure(at_once.or(&late)))
    }

    /// The least and most that seconds, a count or a weight can be.
    pub(super) fn amount(&mut self, expr: &'a Expr, known: &Knowledge) -> (f64, f64) {
        let term = self.terms.of(expr);
        known.values(&self.terms, term).as_amount()
    }

    fn never_ticked(&mut self, node: &Node, why: &str, help: &str) {
        let problem = Problem::new(&UNREACHABLE_NODE, node.span, format!("this node is never ticked: {why}"));
        self.findings.record(node.span, Question::Reached, Some(problem.help(help)));
    }

    /// Warns of the siblings that `blocker` keeps from being ticked, unless its own condition has a warning.
    fn cut_off(&mut self, blocker: &Node, why: &str, rest: &[Node]) {
        let Some(first) = rest.first().filter(|_| self.explained != Some(blocker.looked_through().span)) else {
            return;
        };
        let message = match rest.len() - 1 {
            0 => "this node is never ticked".to_owned(),
            more => format!("this node and the {more} after it are never ticked"),
        };
        let problem = Problem::new(&UNREACHABLE_NODE, first.span, message)
            .related(blocker.span, why)
            .help("move it before the node that blocks it, give that node a condition, or remove it");
        self.findings.record(first.span, Question::Reached, Some(problem));
    }
}
