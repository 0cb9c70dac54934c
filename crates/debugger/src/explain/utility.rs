//! Why an option of a utility node won, or lost.

use etho_compiler::ir::{Combine, Expr, Node, NodeKind, Pick, Subject, Utility, UtilityOption};
use etho_runtime::TraceKind;

use super::context::Context;
use super::words::{self, number};
use super::{Reason, few};
use crate::trace::Seen;
use crate::{Considered, Mark, Score};

/// A utility node in one think.
#[derive(Clone, Copy)]
pub(super) struct UtilityContext<'a> {
    pub cx: Context<'a>,
    pub node: &'a Node,
    pub utility: &'a Utility,
}

impl<'a> UtilityContext<'a> {
    fn candidates(self) -> impl Iterator<Item = &'a Score> {
        self.cx.think.scores.iter().filter(move |score| score.node == self.node.id)
    }

    /// The first with the highest rank and score, of those that score at all.
    fn best(self, among: impl Iterator<Item = &'a Score>) -> Option<&'a Score> {
        let standing = |score: &Score| (score.rank, score.score);
        among.filter(|it| it.score > 0.0).reduce(|best, it| if standing(it) > standing(best) { it } else { best })
    }

    fn chosen(self) -> Option<&'a Score> {
        self.candidates().find(|score| score.is_chosen)
    }

    fn option(self, score: &Score) -> &'a UtilityOption {
        &self.utility.options[score.option as usize]
    }

    fn subject(self, score: &Score) -> Subject {
        Subject::Option(self.node.id, score.option)
    }

    /// "`forage` for #3".
    fn name(self, score: &Score) -> String {
        // An element that has left its list is named as it was when it last ran from there.
        let earlier = || {
            let mut scores = self.cx.history().flat_map(|cx| &cx.think.scores);
            scores.find(|it| (it.node, it.option) == (score.node, score.option) && it.is_chosen && !it.is_kept)
        };
        let element = if score.is_kept { earlier().and_then(|it| it.element.as_ref()) } else { score.element.as_ref() };
        let element = element.map(|element| format!(" for {}", words::element(element)));
        format!("`{}`{}", self.option(score).name, element.unwrap_or_default())
    }

    fn seen(self, score: &Score, expr: &'a Expr) -> Option<Seen<'a>> {
        self.cx.trace.seen(self.cx.behavior, self.node.id, score.steps.clone(), expr)
    }

    fn margin(self) -> f32 {
        self.cx.seen(self.node, &self.utility.margin).map_or(0.0, |margin| margin.number())
    }

    pub fn about_option(self, option: u32, mark: Option<Mark>) -> Vec<Reason> {
        let run = &self.utility.options[option as usize].run;
        match mark {
            _ if self.cx.visit(run).is_none() => vec![self.why_not_chosen(option)],
            Some(Mark::Failed) => [self.cx.failure(run)].into_iter().chain(self.choice()).collect(),
            Some(Mark::Succeeded) => self.choice().into_iter().chain(self.cx.why_not_failed(run)).collect(),
            _ => Vec::from_iter(self.choice()),
        }
    }

    /// Whether it was scored, and how.
    pub fn about_consideration(self, option: u32, position: u32) -> (bool, Vec<Reason>) {
        let mut own: Vec<&Score> = self.candidates().filter(|score| score.option == option).collect();
        own.sort_by_key(|score| !score.is_chosen);
        let scored = own
            .iter()
            .filter_map(|score| Some(self.consideration(score, score.considered.get(position as usize)?, "")));
        let mut reasons = few(scored);
        let is_scored = !reasons.is_empty();
        reasons.extend(own.first().map(|score| self.scoring(score)).map(|it| if is_scored { it.aside() } else { it }));
        reasons.extend(own.is_empty().then(|| self.kept_choice()).flatten());
        (is_scored, reasons)
    }

    /// Why the option that was ticked is that one.
    pub fn choice(self) -> Option<Reason> {
        if self.candidates().next().is_none() {
            return self.kept_choice();
        }
        let (cx, chosen) = (self.cx, self.chosen()?);
        let (name, score) = (self.name(chosen), number(chosen.score));
        let rival = self.best(self.candidates().filter(|it| !it.is_chosen));
        let text = match rival {
            Some(rival) => self.comparison(chosen, rival),
            None if self.is_pick() => format!("{name} {} the only element that scores, with {score}", cx.is()),
            None => format!("{name} {} the only option that scores, with {score}", cx.is()),
        };
        let mut reason =
            cx.say(self.subject(chosen), text).with([self.scoring(chosen)]).with(rival.map(|it| self.scoring(it)));
        let displaced = self.candidates().find(|it| it.was_running && !it.is_chosen && Some(*it) != rival);
        reason
            .reasons
            .extend(displaced.map(|it| {
                cx.say(self.subject(it), format!("it displaced {}", self.name(it))).with([self.scoring(it)])
            }));
        reason.reasons.extend(match cx.start_of_option(self.subject(chosen)) {
            Some((start, _)) if start.think.number == cx.think.number => None,
            Some((start, option)) => Self::at(start, option.node())
                .and_then(Self::choice)
                .map(|then| start.say(option, format!("it was chosen {}, when {}", start.when(), then.text))),
            None => Some(cx.say(self.subject(chosen), format!("it was chosen {}", cx.long_ago()))),
        });
        Some(reason)
    }

    fn at(cx: Context<'a>, node: u32) -> Option<Self> {
        let node = cx.node(node);
        node.utility().map(|utility| UtilityContext { cx, node, utility })
    }

    fn is_pick(self) -> bool {
        matches!(self.node.kind, NodeKind::Pick(_))
    }

    /// For a think in which nothing was scored: the choice that stands.
    fn kept_choice(self) -> Option<Reason> {
        let (cx, name) = (self.cx, self.cx.name(self.node));
        cx.ticked(self.node).first()?;
        let mut earlier = cx.history_of(Subject::Node(self.node.id)).filter_map(|(cx, it)| Self::at(cx, it.node()));
        let Some(then) = earlier.find(|it| it.chosen().is_some()) else {
            return Some(cx.say_of(self.node, format!("{name} keeps the choice that it made {}", cx.long_ago())));
        };
        let text = format!("{name} keeps the choice that it made {}", then.cx.when());
        Some(cx.say_of(self.node, &text).because_of(then.choice()).summary_after(&text))
    }

    /// Why one candidate runs and not another that scores too.
    fn comparison(self, chosen: &Score, rival: &Score) -> String {
        let (cx, (winner, loser)) = (self.cx, (self.name(chosen), self.name(rival)));
        let (own, other, lead) = (number(chosen.score), number(rival.score), chosen.score - rival.score);
        let (rank, rival_rank, margin) = (chosen.rank, rival.rank, self.margin());
        let (scores, keeps) = (cx.tense("scores", "scored"), cx.tense("keeps", "kept"));
        let stays = chosen.was_running
            && cx.trace.last(self.node.id, TraceKind::OptionStarted { option: chosen.option }).is_none();
        let best = self.best(self.candidates()).map_or(0.0, |best| best.score);
        if rank > rival_rank {
            return format!("{winner} {} the higher `rank`, {rank} against {rival_rank} for {loser}", cx.has());
        } else if let Pick::Weighted(share) = self.utility.pick {
            let least = if share as f32 == 0.0 { 0.0 } else { share as f32 * best };
            if rival.score < least {
                return format!(
                    "{winner} {scores} {own}, and {loser} only {other}, under the {} needed to be drawn",
                    number(least)
                );
            } else if stays && chosen.score >= least {
                return format!(
                    "{winner} {keeps} its place: its {own} is near enough to the {other} of {loser} to be in the draw"
                );
            } else if !stays {
                return format!("{winner} won a draw by score, with {own} against {other} for {loser}");
            }
        }
        let after_scoring =
            self.candidates().map(|it| it.steps.end).max().unwrap_or(0)..cx.trace.stretch(self.node.id).end;
        let deadline = cx.trace.deadline(self.node.id, after_scoring).filter(|&it| it > cx.think.now);
        match deadline {
            _ if lead > 0.0 => {
                let over = (rival.was_running && margin > 0.0)
                    .then(|| format!(", more than the `margin` of {}", number(margin)));
                let over = over.filter(|_| rival.score + margin < chosen.score).unwrap_or_default();
                format!("{winner} {scores} {own} against {other} for {loser}, a lead of {}{over}", number(lead))
            }
            _ if !stays => format!("{winner} and {loser} both score {own}, and the first listed wins"),
            _ if lead == 0.0 => format!("{winner} and {loser} both score {own}, and the running one stays"),
            Some(deadline) if chosen.score + margin < rival.score => format!(
                "{winner} {keeps} its place for the {} left of `min_time`, \
                 though {loser} {scores} {other} against its {own}",
                cx.left(deadline)
            ),
            _ if chosen.score + margin < rival.score => {
                format!(
                    "{winner} {keeps} its place: {loser} {scores} {other} against its {own}, but did not win the draw"
                )
            }
            _ => format!(
                "{winner} {keeps} its place: {loser} {scores} {other} against its {own}, \
                 and a lead of {} is within the `margin` of {}",
                number(-lead),
                number(margin)
            ),
        }
    }

    /// Why an option was not ticked.
    pub fn why_not_chosen(self, option: u32) -> Reason {
        let (cx, own) = (self.cx, || self.candidates().filter(move |score| score.option == option));
        if let Some(kept) = self.candidates().next().is_none().then(|| self.kept_choice()).flatten() {
            return kept;
        }
        if let Some((best, chosen)) = self.best(own()).zip(self.chosen()) {
            let others = own().filter(|it| *it != best).map(|it| self.scoring(it));
            let reason = cx.say(self.subject(best), self.comparison(chosen, best));
            return reason.with([self.scoring(best), self.scoring(chosen)]).with(few(others));
        }
        let mut reasons = few(own().map(|score| self.scoring(score)));
        if reasons.len() == 1 {
            return reasons.remove(0);
        }
        let text = format!(
            "`{}` {} 0 for every element",
            self.utility.options[option as usize].name,
            cx.tense("scores", "scored")
        );
        cx.say(Subject::Option(self.node.id, option), text).with(reasons)
    }

    pub fn nothing_scores(self) -> Reason {
        let what = if self.is_pick() { "element" } else { "option" };
        let text = format!("no {what} of {} {} a positive score", self.cx.name(self.node), self.cx.has());
        self.cx
            .say_of(self.node, text)
            .with(few((0..self.utility.options.len() as u32).map(|option| self.why_not_chosen(option))))
    }

    /// How a candidate came by its score.
    fn scoring(self, score: &Score) -> Reason {
        let (cx, option, name) = (self.cx, self.option(score), self.name(score));
        let say = |text: String| cx.say(self.subject(score), text);
        let left = cx.trace.deadline(self.node.id, score.steps.clone()).map_or("time".into(), |it| cx.left(it));
        let condition =
            |expr: &'a Option<Expr>| Some(cx.condition(self.subject(score), &self.seen(score, expr.as_ref()?)?));
        let last = |marks: &[Mark], what: &str| {
            let mut earlier = cx.history_of(self.subject(score)).skip(1);
            let (then, subject) = earlier.find(|&(cx, it)| cx.think.mark(it).is_some_and(|it| marks.contains(&it)))?;
            Some(then.say(subject, format!("`{}` {what} {}", option.name, then.when())))
        };
        match score.barred {
            Some("cooldown") => say(format!("{name} {} {left} of its `cooldown` left", cx.has()))
                .with(last(&[Mark::Succeeded, Mark::Failed, Mark::Aborted], "was last used")),
            Some("retry_after") => say(format!("{name} has failed, and `retry_after` leaves it out for {left} more"))
                .with(last(&[Mark::Failed], "last failed")),
            Some("when") => {
                say(format!("{name} {} ruled out by its `when`", cx.is())).because_of(condition(&option.when))
            }
            Some("where") => {
                let filter = option.each.as_ref().and_then(|each| condition(&each.filter));
                say(format!("{name} {} left out by its `where`", cx.is())).because_of(filter)
            }
            Some("needs") => {
                say(format!("{name} {} ruled out by its `needs`", cx.is())).because_of(condition(&option.needs))
            }
            Some(_) => {
                let list = option.each.iter().map(|each| cx.behavior.locals[each.local as usize].list);
                let list: String = list.map(|key| &*cx.behavior.keys[key as usize].name).collect();
                say(format!("{name} {} no candidates, as `{list}` {} empty", cx.has(), cx.is()))
            }
            None => self.arithmetic(score),
        }
    }

    fn arithmetic(self, score: &Score) -> Reason {
        let (cx, option, name) = (self.cx, self.option(score), self.name(score));
        let weight = self.seen(score, &option.weight);
        let factor = weight.as_ref().map_or(1.0, Seen::number);
        let parts = words::all_of(score.considered.iter().map(|it| number(it.score)));
        let combined = match (score.considered.len(), self.utility.combine) {
            (0, _) => String::new(),
            (1, _) => parts,
            (_, Combine::Product) => format!("the product of {parts}"),
            (_, Combine::Compensated) => format!("the compensated product of {parts}"),
            (_, Combine::Geometric) => format!("the geometric mean of {parts}"),
            (_, Combine::Min) => format!("the least of {parts}"),
        };
        let sum = match (factor == 1.0, score.considered.len()) {
            (_, 0) if matches!(self.node.kind, NodeKind::Pick(_)) => ", as there is nothing to `consider`".into(),
            (_, 0) => ", its `weight`".into(),
            (true, 1) => String::new(),
            (true, _) => format!(", {combined}"),
            (false, _) => format!(", a `weight` of {} times {combined}", number(factor)),
        };
        let text = format!("{name} {} {}{sum}", cx.tense("scores", "scored"), number(score.score));
        let mut reason = cx.say(self.subject(score), text);
        let mut considered: Vec<&Considered> = score.considered.iter().collect();
        considered.sort_by(|a, b| a.score.total_cmp(&b.score));
        let details = considered.iter().enumerate().map(|(place, it)| {
            let is_weakest = place == 0 && considered.get(1).is_some_and(|next| next.score > it.score);
            self.consideration(score, it, if is_weakest { ", the weakest" } else { "" })
        });
        reason = reason.with(few(details));
        if let Some(zero) = reason.reasons.first().filter(|_| considered.first().is_some_and(|it| it.score == 0.0)) {
            reason.summary = format!("{name} {} 0: {}", cx.tense("scores", "scored"), zero.summary);
        }
        let factors = [weight, self.seen(score, &option.rank)].into_iter().flatten().filter(|it| it.step.is_some());
        let kept = "its element has left the list, and by `keep` it is scored with the last values";
        reason
            .with(factors.map(|it| cx.condition(self.subject(score), &it)))
            .with(score.is_kept.then(|| cx.say(self.subject(score), kept)))
    }

    fn consideration(self, score: &Score, considered: &Considered, remark: &str) -> Reason {
        let (cx, written) = (self.cx, &self.option(score).consider[considered.consideration as usize]);
        let subject = Subject::Consideration(self.node.id, score.option, considered.consideration);
        let is_bool = !std::ptr::eq(words::as_written(&written.of), &written.of);
        let seen = self.seen(score, &written.of);
        let seen = if is_bool { seen.and_then(|whole| cx.trace.operands(&whole).into_iter().next()) } else { seen };
        let input = seen.map_or_else(
            || cx.say(subject, format!("its input {} {}", cx.is(), number(considered.input))),
            |it| cx.condition(subject, &it),
        );
        let (from, to) = written.range;
        let is_outside = considered.input < from.min(to) || considered.input > from.max(to);
        let outside = is_outside.then(|| format!(", outside its range of {} to {}", number(from), number(to)));
        let (verb, result) = (cx.tense("gives", "gave"), number(considered.score));
        let gives = format!("{}, which {verb} {result}{remark}", outside.unwrap_or_default());
        let reason =
            Reason { text: format!("{}{gives}", input.text), summary: format!("{}{gives}", input.text), ..input };
        reason.at(written.span)
    }
}
