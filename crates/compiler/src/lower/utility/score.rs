//! Scores the candidates of a utility node, and finds the best.

use etho_format::{self as format, Binary, Bit, Compare, Op, ProbeKind, Unary, Word};

use super::{Entry, Scores};
use crate::ir::{Combine, Consideration, Curve, Expr, Pick, Utility};
use crate::lower::{emit::Emitter, truth::Truth};

/// Stands for the index of an element that has left its list, and is kept.
pub(super) const LEFT: i32 = -1;

/// An option, or one element of an option with `each`.
struct Candidate {
    element: Word,
    /// Whether it is the one that runs.
    is_running: Truth,
    /// Whether it gives the running option's score, which of equal elements only the first does.
    is_current: Truth,
    is_left_out: Truth,
}

impl Emitter<'_> {
    /// Returns the scores, and for each option the lanes where it is the best. Unless `may_run`, no option is running.
    pub(super) fn score_all(
        &mut self,
        utility: &Utility,
        entries: &[Entry],
        lanes: Bit,
        may_run: bool,
    ) -> (Scores, Vec<Bit>) {
        let zero = self.int(0);
        let mut variable = || self.variable(lanes, zero);
        let has_ranks = entries
            .iter()
            .any(|it| it.option.fixed_rank().is_none_or(|rank| Some(rank) != entries[0].option.fixed_rank()));
        let scores = Scores {
            best: variable(),
            element: variable(),
            current: variable(),
            current_element: entries.iter().any(|entry| entry.option.keep).then(&mut variable),
            ranks: has_ranks.then(|| (variable(), variable())),
            is_weighted: utility.pick != Pick::Best,
        };
        if let Some((best, _)) = scores.ranks {
            let lowest = self.int(i32::MIN);
            self.set(best, lanes, lowest);
        }
        if scores.is_weighted {
            self.op(Op::BeginDraw { lanes });
        }
        let entries =
            entries.iter().map(|entry| Entry { running: if may_run { entry.running } else { Bit::NONE }, ..*entry });
        let wins: Vec<Bit> = entries.map(|entry| self.score_option(utility, &entry, &scores, lanes)).collect();
        // An option that took the lead has won unless a later one took it again.
        let decided = self.none();
        for &win in wins.iter().rev() {
            self.remove(win, decided);
            self.add(decided, win);
        }
        (scores, wins)
    }

    /// Returns the lanes where the option took the lead.
    fn score_option(&mut self, utility: &Utility, entry: &Entry, scores: &Scores, lanes: Bit) -> Bit {
        self.span = entry.option.span;
        let leads = self.none();
        let is_cooling = self.is_cooling(self.named_timer(entry.part, "cooldown"), lanes);
        self.probe_where(ProbeKind::Barred, lanes, is_cooling, [entry.at[0], entry.at[1], 0]);
        let Some(each) = &entry.option.each else {
            self.probe_where(ProbeKind::OptionRunning, lanes, entry.running, [entry.at[0], entry.at[1], 0]);
            let is_left_out = self.is_cooling(self.named_timer(entry.part, "retry"), lanes);
            let (element, is_running) = (self.int(0), entry.running.into());
            let candidate = Candidate { element, is_running, is_current: is_running, is_left_out };
            let lanes = self.those(lanes, is_cooling.negated());
            self.score_candidate(utility, entry, &candidate, scores, lanes, leads);
            return leads;
        };
        let failures = self.failures(entry.part, each.local);
        failures.iter().for_each(|table| self.follow_failures(table, lanes));
        let running = if entry.running == Bit::NONE { Bit::NONE } else { self.those(lanes, entry.running) };
        let present = self.follow_kept_element(entry.part, each.local, running);
        let (kept, unmatched) = (self.kept_element(entry.part), self.copy(present));
        let skip = |this: &mut Self, lanes| this.probe(ProbeKind::Barred, lanes, [entry.at[0], entry.at[1], 4], None);
        self.each_element_or(each.local, lanes, skip, |this, lanes, element| {
            let running = this.those(lanes, present);
            let is_same = this.is_element(each.local, &kept, element, running);
            this.narrow(running, is_same);
            let current = this.split(unmatched, running);
            this.probe(ProbeKind::OptionRunning, current, [entry.at[0], entry.at[1], 0], None);
            let lanes = this.those(lanes, is_cooling.negated());
            let is_left_out = failures.as_ref().map_or(false.into(), |table| this.has_failed(table, element, lanes));
            let candidate = Candidate { element, is_running: running.into(), is_current: current.into(), is_left_out };
            this.score_candidate(utility, entry, &candidate, scores, lanes, leads);
        });
        if entry.option.keep {
            self.with(running, Truth::not(present), |this, lanes| {
                let (element, yes) = (this.int(LEFT), true.into());
                this.probe_element(this.list_of(each.local), lanes, element);
                this.probe(ProbeKind::OptionRunning, lanes, [entry.at[0], entry.at[1], 0], None);
                this.narrow(lanes, is_cooling.negated());
                let candidate = Candidate { element, is_running: yes, is_current: yes, is_left_out: false.into() };
                this.score_candidate(utility, entry, &candidate, scores, lanes, leads);
            });
        }
        leads
    }

    fn score_candidate(
        &mut self,
        utility: &Utility,
        entry: &Entry,
        candidate: &Candidate,
        scores: &Scores,
        lanes: Bit,
        leads: Bit,
    ) {
        let (option, [id, index]) = (entry.option, entry.at);
        self.probe_where(ProbeKind::Barred, lanes, candidate.is_left_out, [id, index, 1]);
        self.narrow(lanes, candidate.is_left_out.negated());
        self.bar(option.when.as_ref(), false.into(), lanes, [id, index, 2]);
        self.bar(option.needs.as_ref(), candidate.is_running, lanes, [id, index, 3]);
        self.if_any(lanes, |this| {
            let rank = option.fixed_rank().is_none().then(|| this.word(&option.rank, lanes));
            let score = this.score(Some(&option.weight), &option.consider, utility.combine, entry.at, lanes);

            let rank = rank.unwrap_or_else(|| this.word(&option.rank, lanes));
            if scores.is_weighted {
                this.op(Op::Offer { lanes, weight: score, rank, choice: index, element: candidate.element });
            }
            this.with(lanes, candidate.is_current, |this, lanes| {
                this.set(scores.current, lanes, score);
                scores.current_element.into_iter().for_each(|current| this.set(current, lanes, candidate.element));
                scores.ranks.into_iter().for_each(|(_, current)| this.set(current, lanes, rank));
            });
            let mut is_better = this.compare(Compare::FloatLess, lanes, scores.best, score);
            if let Some((best, _)) = scores.ranks {
                let zero = this.float(0.0);
                let is_positive = this.compare(Compare::FloatLess, lanes, zero, score);
                let outranks = this.compare(Compare::IntLess, lanes, best, rank);
                let is_level = this.compare(Compare::Same, lanes, best, rank);
                let (by_rank, by_score) = (this.and(is_positive, outranks), this.and(is_level, is_better));
                is_better = this.or(by_rank, by_score);
            }
            this.narrow(lanes, is_better);
            this.add(leads, lanes);
            this.set(scores.best, lanes, score);
            scores.ranks.into_iter().for_each(|(best, _)| this.set(best, lanes, rank));
            if option.each.is_some() {
                this.set(scores.element, lanes, candidate.element);
            }
        });
    }

    /// Takes out of `lanes` those where `condition` is false, without evaluating it for those that are `exempt`.
    pub(in crate::lower) fn bar(&mut self, condition: Option<&Expr>, exempt: Truth, lanes: Bit, at: [u32; 3]) {
        let Some(condition) = condition else { return };
        self.with(lanes, exempt.negated(), |this, barred| {
            let holds = this.truth(condition, barred);
            this.narrow(barred, holds.negated());
            this.probe(ProbeKind::Barred, barred, at, None);
            this.remove(lanes, barred);
        });
    }

    /// The score of an option or a goal. `at` is its node's id and its index.
    pub(in crate::lower) fn score(
        &mut self,
        weight: Option<&Expr>,
        consider: &[Consideration],
        combine: Combine,
        at: [u32; 2],
        lanes: Bit,
    ) -> Word {
        let weight = match weight {
            Some(weight) => self.word(weight, lanes),
            None => self.float(1.0),
        };
        let combined = self.combined(combine, consider, at, lanes);
        let score = self.binary(Binary::Multiply, lanes, weight, combined);
        self.probe(ProbeKind::Scored, lanes, [at[0], at[1], 0], Some(score));
        score
    }

    fn combined(&mut self, combine: Combine, consider: &[Consideration], at: [u32; 2], lanes: Bit) -> Word {
        let count = consider.len();
        let one = self.float(1.0);
        let mut so_far = one;
        for ((position, source), stored) in (0..).zip(consider).zip(considerations(combine, consider)) {
            let of = self.word(&source.of, lanes);
            let consider = |this: &mut Self, so_far, combine| {
                let all = &mut this.draft.program.considerations;
                let consideration = all.len() as u32;
                all.push(format::Consideration { combine, ..stored.clone() });
                this.compute(|to| Op::Consider { to, lanes, so_far, of, consideration })
            };
            if !self.is_optimised() {
                let alone = consider(self, one, format::Combine::Product);
                self.probe(ProbeKind::Considered, lanes, [at[0], at[1], position], Some(alone));
            }
            so_far = consider(self, so_far, stored.combine);
        }
        match (combine, count) {
            (Combine::Geometric, 2) => self.unary(Unary::Sqrt, lanes, so_far),
            (Combine::Geometric, 3..) => {
                let degree = self.int(count as i32);
                self.binary(Binary::Root, lanes, so_far, degree)
            }
            _ => so_far,
        }
    }
}

/// Considerations, as a pack holds them.
pub fn considerations(combine: Combine, consider: &[Consideration]) -> Vec<format::Consideration> {
    let combine = match combine {
        Combine::Product | Combine::Geometric => format::Combine::Product,
        Combine::Min => format::Combine::Min,
        Combine::Compensated => format::Combine::Compensated(1.0 - 1.0 / consider.len() as f32),
    };
    let stored = consider.iter().map(|source| {
        let (low, high) = source.range;
        format::Consideration { low, high, curve: curve(&source.curve), combine }
    });
    stored.collect()
}

/// A curve as a pack holds it, with the faster forms of common powers.
pub fn curve(curve: &Curve) -> Curve {
    match *curve {
        Curve::Power(1.0) => Curve::Linear,
        Curve::Power(2.0) => Curve::Square,
        Curve::Power(0.5) => Curve::Sqrt,
        _ => curve.clone(),
    }
}
