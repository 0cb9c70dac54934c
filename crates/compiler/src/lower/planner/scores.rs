//! Scores a planner's goals, and tries them from the highest score down until one wins.

use etho_format::{Binary, Bit, Compare, ProbeKind, Word, limits};

use super::{GoalSelection, PlannerNode, goals::Attempt, reads_start};
use crate::ir::Combine;
use crate::lower::{emit::Emitter, list::Array, truth::Truth};

/// The score of a candidate that does not apply, or has been tried. A negative `margin` can put others below zero.
const OUT: f32 = f32::NEG_INFINITY;

/// The scores of one goal.
#[derive(Clone, Copy)]
enum Scores {
    One(Word),
    /// One for each element of a list.
    Each {
        scores: Array,
        length: Word,
        /// The index of the current goal's element, or -1.
        current: Word,
    },
}

impl Emitter<'_> {
    pub(super) fn try_goals_by_score(&mut self, owner: PlannerNode, lanes: Bit, selection: GoalSelection) {
        let goals = &owner.stored.goals;
        let margin = owner.planner.margin.as_ref().map(|margin| {
            let (pursuing, zero) = (self.none(), self.float(0.0));
            goals.iter().for_each(|goal| self.add_where(pursuing, lanes, goal.current));
            let value = self.variable(lanes, zero);
            self.if_any(pursuing, |this| {
                let margin = this.word(margin, pursuing);
                this.set(value, pursuing, margin);
            });
            value
        });
        let scores: Vec<Scores> = (0..goals.len()).map(|goal| self.score_goal(owner, goal, margin, lanes)).collect();
        let results: Vec<[Bit; 2]> = goals.iter().map(|_| [self.none(), self.none()]).collect();

        let candidates: u32 = goals.iter().map(|goal| goal.scores.map_or(1, |scores| scores.count)).sum();
        let (trying, out) = (self.copy(lanes), self.float(OUT));
        self.repeat_up_to(candidates, trying, |this, round| {
            let (goal, element) = this.best_candidate(&scores, round);
            let is_exhausted = this.is_int(round, goal, -1);
            let exhausted = this.those(round, is_exhausted);
            this.remove(trying, exhausted);
            for (index, (&scores, &[is_current, searching])) in scores.iter().zip(&results).enumerate() {
                this.span = owner.planner.goals[index].span;
                let is_this = this.is_int(round, goal, index as i32);
                this.with(round, is_this, |this, other| {
                    let (was_current, element) = match scores {
                        Scores::One(score) => {
                            this.set(score, other, out);
                            (goals[index].current.into(), None)
                        }
                        Scores::Each { scores, current, .. } => {
                            this.scatter(scores, element, &[out], other);
                            (this.compare(Compare::Same, other, current, element), Some(element))
                        }
                    };
                    if let Some((each, element)) = owner.planner.goals[index].each.as_ref().zip(element) {
                        this.probe_element(this.list_of(each.local), other, element);
                    }
                    let current = this.split(other, was_current);
                    this.try_goal(owner, index, Attempt { current, other, element, is_current, searching }, selection);
                });
            }
            this.narrow(trying, selection.open);
        });
        for (goal, [is_current, searching]) in goals.iter().zip(results) {
            self.assign(goal.current, lanes, is_current);
            self.assign(goal.searching, lanes, searching);
        }
    }

    /// A loop that goes on while `lanes` has any, for at least so many rounds.
    fn repeat_up_to(&mut self, rounds: u32, lanes: Bit, write: impl FnOnce(&mut Self, Bit)) {
        let (outer, inner) = (rounds.div_ceil(limits::CAPACITY), rounds.min(limits::CAPACITY));
        let [outer_rounds, inner_rounds] = [outer, inner].map(|rounds| self.int(rounds as i32));
        self.each(outer_rounds, outer, lanes, |this, _, _| {
            this.each(inner_rounds, inner, lanes, |this, round, _| write(this, round));
        });
    }

    fn score_goal(&mut self, owner: PlannerNode, index: usize, margin: Option<Word>, lanes: Bit) -> Scores {
        let (goal, stored) = (&owner.planner.goals[index], owner.stored.goals[index]);
        self.span = goal.span;
        let Some((each, scores)) = goal.each.as_ref().zip(stored.scores) else {
            return Scores::One(self.score_with_margin(owner, index, stored.current.into(), margin, lanes));
        };
        let (length, out, none) = (self.length(self.list_of(each.local)), self.float(OUT), self.int(-1));
        self.each(length, scores.count, lanes, |this, lanes, element| this.scatter(scores, element, &[out], lanes));
        let (pursuing, current) = (self.those(lanes, stored.current), self.variable(lanes, none));
        let unmatched = self.follow_kept_element(stored.part, each.local, pursuing);
        self.each_element(each.local, lanes, |this, lanes, element| {
            let matched = this.those(lanes, unmatched);
            let is_same = this.is_element(each.local, &this.kept_element(stored.part), element, matched);
            this.narrow(matched, is_same);
            this.remove(unmatched, matched);
            this.set(current, matched, element);
            let score = this.score_with_margin(owner, index, matched.into(), margin, lanes);
            this.scatter(scores, element, &[score], lanes);
        });
        Scores::Each { scores, length, current }
    }

    /// What one candidate is ordered by.
    fn score_with_margin(
        &mut self,
        owner: PlannerNode,
        index: usize,
        is_current: Truth,
        margin: Option<Word>,
        lanes: Bit,
    ) -> Word {
        let (goal, [id, index]) = (&owner.planner.goals[index], [owner.id, index as u32]);
        let (out, zero) = (self.float(OUT), self.float(0.0));
        let result = self.variable(lanes, out);
        self.probe_where(ProbeKind::OptionRunning, lanes, is_current, [id, index, 0]);
        let score = |this: &mut Self, lanes: Bit| {
            this.bar(goal.when.as_ref(), false.into(), lanes, [id, index, 2]);
            this.bar(goal.needs.as_ref(), is_current, lanes, [id, index, 3]);
            this.if_any(lanes, |this| {
                let score = this.score(goal.weight.as_ref(), &goal.consider, Combine::Product, [id, index], lanes);
                let is_positive = this.compare(Compare::FloatLess, lanes, zero, score);
                this.narrow(lanes, is_positive);
                this.set(result, lanes, score);
                let Some(margin) = margin else { return };
                this.with(lanes, is_current, |this, lanes| {
                    let sum = this.binary(Binary::Add, lanes, score, margin);
                    let is_number = this.compare(Compare::FloatLess, lanes, out, sum);
                    this.narrow(lanes, is_number);
                    this.set(result, lanes, sum);
                });
            });
        };
        let other = self.copy(lanes);
        if goal.scoring().any(reads_start) {
            let current = self.split(other, is_current);
            score(self, current);
        }
        self.starting_now(owner.id, |this| score(this, other));
        result
    }

    /// The goal and the element with the highest score, and of equals the first. The goal is -1 if none is left.
    fn best_candidate(&mut self, scores: &[Scores], lanes: Bit) -> (Word, Word) {
        let [best, goal, element] = [self.float(OUT), self.int(-1), self.int(0)].map(|it| self.variable(lanes, it));
        for (index, &scores) in (0..).zip(scores) {
            let index = self.int(index);
            let offer = |this: &mut Self, lanes, score| {
                let is_better = this.compare(Compare::FloatLess, lanes, best, score);
                let leads = this.those(lanes, is_better);
                this.set(best, leads, score);
                this.set(goal, leads, index);
                leads
            };
            match scores {
                Scores::One(score) => drop(offer(self, lanes, score)),
                Scores::Each { scores, length, .. } => self.each(length, scores.count, lanes, |this, lanes, index| {
                    let score = this.gather(scores, index, 0..1, lanes)[0];
                    let leads = offer(this, lanes, score);
                    this.set(element, leads, index);
                }),
            }
        }
        (goal, element)
    }
}
