//! The walk through a `Utility`: options that never score or never win, and considerations that never vary.

use super::codes::{CONSTANT_CONSIDERATION, OPTION_NEVER_SCORES, OPTION_NEVER_WINS};
use super::curves::{self, SLACK, Score};
use super::findings::Question;
use super::knowledge::Knowledge;
use super::{Answers, Walk};
use crate::diagnostic::Problem;
use crate::ir::{Combine, Consideration, Pick, Utility, UtilityOption};

/// How many of the strongest options each other one is compared with.
const RIVALS: usize = 8;

/// An option that can score.
struct Candidate<'a> {
    index: u32,
    option: &'a UtilityOption,
    /// What is known when it is scored and not yet running.
    known: Knowledge,
    score: Score,
    /// The least and most that its rank can be.
    rank: (f64, f64),
}

impl<'a> Walk<'a> {
    /// `known` holds throughout every tick of the node.
    pub(super) fn utility(&mut self, id: u32, utility: &'a Utility, known: &Knowledge) -> Answers {
        let fallbacks = std::mem::take(&mut self.fallbacks);
        let mut candidates = Vec::new();
        for (index, option) in (0..).zip(&utility.options) {
            match self.candidate(index, option, utility.combine, known) {
                Some(candidate) => candidates.push(candidate),
                None => drop(self.dead.options.insert((id, index))),
            }
        }
        // Whatever always beats an option comes before it in this order.
        candidates.sort_by(|a, b| b.rank.0.total_cmp(&a.rank.0).then(b.score.low.total_cmp(&a.score.low)));
        let rests_after_failing = self.terms.values(&utility.retry_after).high() > 0.0;
        let mut rivals: Vec<Candidate> = Vec::new();
        let mut succeeds = false;
        for candidate in candidates {
            let option = candidate.option;
            let problem = rivals.iter().find_map(|rival| self.beaten(&candidate, rival, utility.pick));
            let is_beaten = problem.is_some();
            self.findings.record(option.span, Question::Reached, problem);
            if is_beaten {
                self.dead.options.insert((id, candidate.index));
                continue;
            }
            let when = option.when.as_ref().map(|when| self.terms.of(when));
            if let Some((term, when)) = when.zip(option.when.as_ref()) {
                self.note_tested(term, super::conditions::place(when, option.span));
            }
            let resume = known.split_optional(&self.terms, when).0.disturbed(&self.terms);
            // An option may be started afresh while it counts as running, without its `needs`.
            let run = self.node(&option.run, &resume, &self.unless_locked(&option.run, resume.clone(), known));
            succeeds |= run.success.is_possible();
            let sits_out = run.failure.is_possible() && rests_after_failing
                || self.terms.values(&option.cooldown).high() > 0.0
                || option.each.is_some();
            if !sits_out && candidate.score.low > 0.0 && rivals.len() < RIVALS {
                rivals.push(candidate);
            }
        }
        self.fallbacks = fallbacks;
        let always_scores = rivals.iter().any(|rival| rival.option.when.is_none() && rival.option.needs.is_none());
        Answers { success: known.only_if(succeeds), failure: known.only_if(!always_scores), running: true }
    }

    pub(super) fn pick(&mut self, id: u32, pick: &'a Utility, start: &Knowledge, resume: &Knowledge) -> Answers {
        let (option, mut answers) = (&pick.options[0], Answers::default());
        if self.candidate(0, option, pick.combine, start).is_some() {
            self.findings.record(option.span, Question::Reached, None);
            answers = self.node(&option.run, start, resume);
        } else {
            self.dead.options.insert((id, 0));
        }
        Answers { failure: answers.failure.or(start), ..answers }
    }

    /// The option with its range of scores, or `None` and a warning if none is positive.
    fn candidate(
        &mut self,
        index: u32,
        option: &'a UtilityOption,
        combine: Combine,
        outside: &Knowledge,
    ) -> Option<Candidate<'a>> {
        let never = |why: &str, help: &str| {
            let message = format!("option `{}` never scores: {why}", option.name);
            Problem::new(&OPTION_NEVER_SCORES, option.span, message).help(help)
        };
        let mut open = outside.clone();
        let mut known = open.clone();
        for (gate, name, question) in
            [(&option.when, "when", Question::Condition), (&option.needs, "needs", Question::Needs)]
        {
            let Some(gate) = gate else { continue };
            let term = self.terms.of(gate);
            known = known.split(&self.terms, term).0;
            if !known.is_possible() {
                let problem =
                    never(&format!("its `{name}` is never true"), "correct the condition, or remove the option");
                self.findings.record(option.span, Question::Reached, Some(self.with_ranges(problem, term)));
                return None;
            }
            self.findings.record(
                option.span,
                question,
                self.constant(term, super::conditions::place(gate, option.span)),
            );
            if question == Question::Condition {
                open = known.clone();
            }
        }
        // A running option is scored without its `needs`, so the scores are those under `when` alone.
        let (least, most) = self.amount(&option.weight, &open);
        let mut problem = None;
        let scores = self.scores(most, &option.consider, &open, never, &mut problem);
        if problem.is_some() {
            self.findings.record(option.span, Question::Reached, problem);
            return None;
        }
        let combined = combined(&scores, combine);
        // Infinity times zero is NaN, which does not score; `max` drops it.
        let score = Score { low: (least as f32 * combined.low).max(0.0), high: (most as f32 * combined.high).max(0.0) };
        let rank = self.terms.values(&option.rank);
        Some(Candidate { index, rank: (rank.low() + 0.0, rank.high() + 0.0), option, known, score })
    }

    /// What each consideration of an option or a goal can score. Sets `problem`, if it is unset and no score is positive.
    pub(super) fn scores(
        &mut self,
        most_weight: f64,
        consider: &'a [Consideration],
        known: &Knowledge,
        never: impl Fn(&str, &str) -> Problem,
        problem: &mut Option<Problem>,
    ) -> Vec<Score> {
        if most_weight <= 0.0 {
            problem.get_or_insert(never("its weight is never above zero", "raise the weight"));
        }
        let score = |consideration: &'a Consideration| {
            let term = self.terms.of(&consideration.of);
            let (score, _) = curves::score(consideration, &known.values(&self.terms, term));
            if score.high <= 0.0 && problem.is_none() {
                let zero = never("a consideration is always 0", "make its `range` and curve fit the values of `of`");
                *problem = Some(self.with_ranges(zero.related(consideration.span, "this is always 0"), term));
            } else {
                self.consideration(consideration);
            }
            score
        };
        consider.iter().map(score).collect()
    }

    fn consideration(&mut self, consideration: &'a Consideration) {
        let term = self.terms.of(&consideration.of);
        let (score, is_constant) = curves::score(consideration, &self.terms[term].values);
        let problem = is_constant.then(|| {
            let message = match score.low == score.high {
                true => format!("this consideration is always {}", score.low),
                false => "this consideration always gives the same score".to_owned(),
            };
            let (from, to) = consideration.range;
            let help = format!(
                "`of` is mapped from ({from}, {to}) onto the curve; set `range` to the values that it really takes, \
                 or use `weight` for a fixed factor"
            );
            self.with_ranges(Problem::new(&CONSTANT_CONSIDERATION, consideration.span, message).help(help), term)
        });
        self.findings.record(consideration.span, Question::Condition, problem);
    }

    /// The warning if `rival`, which never sits out, wins whenever `candidate` could start.
    fn beaten(&mut self, candidate: &Candidate<'a>, rival: &Candidate<'a>, pick: Pick) -> Option<Problem> {
        let (best, least) = (candidate.score.high, rival.score.low);
        let outscores = match pick {
            Pick::Best => best < least || best == least && rival.index < candidate.index,
            Pick::Weighted(share) => best < (share as f32).min(1.0) * least,
        };
        let (why, help) = match rival.rank.0.total_cmp(&candidate.rank.1) {
            std::cmp::Ordering::Greater => ("has a higher rank and always scores".to_owned(), "lower its rank"),
            std::cmp::Ordering::Equal if outscores => {
                (format!("scores at least {least:.2}, and this option at most {best:.2}"), "change the weights")
            }
            _ => return None,
        };
        for gate in [&rival.option.when, &rival.option.needs].into_iter().flatten() {
            let term = self.terms.of(gate);
            if candidate.known.split(&self.terms, term).1.is_possible() {
                return None;
            }
        }
        let (name, winner) = (&candidate.option.name, &rival.option.name);
        let message = format!("option `{name}` never wins: `{winner}` always beats it");
        let problem = Problem::new(&OPTION_NEVER_WINS, candidate.option.span, message)
            .related(rival.option.span, format!("`{winner}` {why}"))
            .help(format!("give `{winner}` a `when`, a cooldown or a consideration that can fall, or {help}"));
        Some(problem)
    }
}

fn combined(scores: &[Score], combine: Combine) -> Score {
    let count = scores.len() as f32;
    let end = |end: fn(&Score) -> f32, slack: f32| {
        let ends = scores.iter().map(end);
        match combine {
            Combine::Min => ends.fold(1.0, f32::min),
            Combine::Compensated if count > 1.0 => {
                ends.map(|s| (s + s * (1.0 - s) * (1.0 - 1.0 / count)) * (1.0 + slack)).product()
            }
            Combine::Geometric if count > 1.0 => ends.product::<f32>().powf(1.0 / count) * (1.0 + slack),
            _ => ends.product(),
        }
    };
    Score { low: end(|score| score.low, -SLACK), high: end(|score| score.high, SLACK) }
}
