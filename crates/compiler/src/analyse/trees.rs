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
pub struct Shape {
    may_run: bool,
    /// Aborting it may run statements or call the game.
    abort_disturbs: bool,
}

/// Lists the shapes of `node` and those below it, by id.
pub fn measure(node: &Node, shapes: &mut Vec<Shape>) -> Shape {
    use NodeKind::*;
    let abort_disturbs = matches!(node.kind, Action(..) | Scope { .. } | Machine(_));
    let waits = matches!(node.kind, Wait(_) | Idle | Repeat { .. } | Retry { .. } | Claim { .. });
    let decides = matches!(node.kind, Action(..) | Machine(_) | Utility(_) | Planner(_));
    let mut shape = Shape { may_run: waits || decides, abort_disturbs };
    for child in node.children() {
        let below = measure(child, shapes);
        shape.may_run |= below.may_run;
        shape.abort_disturbs |= below.abort_disturbs;
    }
    shapes.resize(shapes.len().max(node.id as usize + 1), Shape::default());
    shapes[node.id as usize] = shape;
    shape
}

impl Answers {
    fn swapped_if(self, swap: bool) -> Self {
        if swap { Self { success: self.failure, failure: self.success, running: self.running } } else { self }
    }

    fn or(self, other: Self) -> Self {
        let (success, failure) = (self.success.or(&other.success), self.failure.or(&other.failure));
        Self { success, failure, running: self.running || other.running }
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
        let answers = self.tick(node, start, &resume.only_if(self.shapes[node.id as usize].may_run));
        let takes_time = match &node.kind {
            NodeKind::Wait(seconds) => self.amount(seconds, start).1 > 0.0,
            kind => matches!(kind, NodeKind::Action(..) | NodeKind::Idle | NodeKind::Machine(_) | NodeKind::Planner(_)),
        };
        if takes_time {
            self.check_that_it_lasts(node.span, resume);
        }
        let never = [(true, &answers.success), (false, &answers.failure)].into_iter().filter(|it| !it.1.is_possible());
        self.dead.answers.extend(never.map(|(success, _)| (node.id, success)));
        answers
    }

    fn tick(&mut self, node: &'a Node, start: &Knowledge, resume: &Knowledge) -> Answers {
        use NodeKind::*;
        match &node.kind {
            Tree { body: run, .. } | Named(_, run) => self.node(run, start, resume),
            Sequence(of) => self.series(of, false, false, start, resume),
            Selector(of) => self.series(of, true, false, start, resume),
            ReactiveSequence(of) => self.series(of, false, true, start, resume),
            ReactiveSelector(of) => self.series(of, true, true, start, resume),
            Parallel(of) => self.together(of, false, start, resume),
            Race(of) => self.together(of, true, start, resume),
            Quorum { need, of } => self.quorum(need, of, start, resume),
            Random(choices) => self.random(choices, start, resume),
            Check(_) | If { .. } | Guard { .. } => self.conditional(node, start, resume),
            Repeat { times, run } => self.rounds(times.as_ref(), run, false, start, resume),
            Retry { times, run } => self.rounds(times.as_ref(), run, true, start, resume),
            Timeout { seconds, run } => self.timeout(seconds, run, start, resume),
            Invert(run) | ForceSuccess(run) | ForceFailure(run) | Once(run) | Cooldown { run, .. } => {
                let answers = self.node(run, start, resume);
                Self::decorated(&node.kind, answers, start)
            }
            Scope { run, .. } | Every { run, .. } | Claim { run, .. } => self.busy(&node.kind, run, start, resume),
            Machine(machine) => self.machine(node, machine, &self.afterwards(start, resume)),
            Utility(utility) => self.utility(node.id, utility, &self.afterwards(start, resume)),
            Planner(planner) => self.planner(node.id, planner, &self.afterwards(start, resume)),
            Action(..) | Statement(_) | Wait(_) | Succeed | Fail | Idle => self.leaf(&node.kind, start, resume),
        }
    }

    /// What holds at any tick of a node, even after it has done something.
    fn afterwards(&self, start: &Knowledge, resume: &Knowledge) -> Knowledge {
        start.or(resume).disturbed(&self.terms)
    }

    fn leaf(&self, kind: &NodeKind, start: &Knowledge, resume: &Knowledge) -> Answers {
        let after = self.afterwards(start, resume);
        match kind {
            NodeKind::Succeed => Answers::success(start.clone()),
            NodeKind::Fail => Answers::failure(start.clone()),
            NodeKind::Idle => Answers::running(true),
            NodeKind::Statement(_) => Answers::success(after),
            NodeKind::Wait(_) => Answers { running: true, ..Answers::success(after) },
            _ => Answers { success: after.clone(), failure: after, running: true },
        }
    }

    fn decorated(kind: &NodeKind, child: Answers, start: &Knowledge) -> Answers {
        let ended = Answers { running: child.running, ..Answers::success(child.success.or(&child.failure)) };
        match kind {
            NodeKind::Invert(_) => child.swapped_if(true),
            NodeKind::ForceSuccess(_) => ended,
            NodeKind::ForceFailure(_) => ended.swapped_if(true),
            NodeKind::Cooldown { .. } => child.or(Answers::failure(start.clone())),
            _ => {
                let success = start.only_if(child.success.is_possible());
                let failure = start.only_if(child.failure.is_possible());
                child.or(Answers { success, failure, running: false })
            }
        }
    }

    /// A node that runs statements, or aborts its child, around the child's ticks.
    fn busy(&mut self, kind: &NodeKind, run: &'a Node, start: &Knowledge, resume: &Knowledge) -> Answers {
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

    fn conditional(&mut self, node: &'a Node, start: &Knowledge, resume: &Knowledge) -> Answers {
        let (NodeKind::Check(when) | NodeKind::If { when, .. } | NodeKind::Guard { when, .. }) = &node.kind else {
            return Answers::default();
        };
        let (holds, fails) = self.condition(when, node.span, start);
        match &node.kind {
            NodeKind::If { then, otherwise: None, .. } => self.node(then, &holds, resume).or(Answers::success(fails)),
            NodeKind::If { then, otherwise: Some(otherwise), .. } => {
                let then = self.node(then, &holds, resume);
                then.or(self.node(otherwise, &fails, resume))
            }
            NodeKind::Guard { run, .. } => {
                let term = self.terms.of(when);
                let (still, no_longer) = resume.split(&self.terms, term);
                let child = self.node(run, &holds, &still);
                let aborted = self.after_abort(node, no_longer.only_if(child.running));
                child.or(Answers::failure(fails.or(&aborted)))
            }
            _ => Answers { success: holds, failure: fails, running: false },
        }
    }

    fn after_abort(&self, node: &Node, known: Knowledge) -> Knowledge {
        if self.shapes[node.id as usize].abort_disturbs { known.disturbed(&self.terms) } else { known }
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
        let last_noisy = of.iter().rposition(|child| reactive && self.shapes[child.id as usize].abort_disturbs);
        for (index, child) in of.iter().enumerate() {
            let passed = std::mem::take(&mut answers.success);
            let resume = if reactive && index > 0 { &passed } else { resume };
            let mut result = self.node(child, &passed, resume).swapped_if(selects);
            if last_noisy.is_some_and(|last| index < last) {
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
        let mut inner = blocker;
        while let NodeKind::Tree { body: run, .. } | NodeKind::Named(_, run) = &inner.kind {
            inner = run;
        }
        let Some(first) = rest.first().filter(|_| self.explained != Some(inner.span)) else { return };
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
