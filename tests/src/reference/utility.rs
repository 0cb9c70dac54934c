//! Scores a utility node's options and runs the winner.

use etho_compiler::ast;
use etho_compiler::model::{Amount, Combine, Consideration, Curve, Pick, Utility, UtilityOption};
use etho_format::math;

use super::agent::{Site, Think};
use super::arithmetic::{divide, min};
use super::element::Element;
use super::node::kind;
use super::scope::Scope;
use crate::Status::{self, Failure, Running, Success};
use crate::Value;

/// The option that runs.
#[derive(Clone)]
pub(super) struct Chosen {
    option: usize,
    /// With `each`, the element as it was last seen.
    element: Option<Element>,
    /// When `min_time` is up.
    settled: u64,
}

/// An option, or with `each` an option and one element.
pub(super) struct Candidate {
    pub option: usize,
    pub element: Option<Element>,
    pub rank: i32,
    pub score: f32,
    pub is_running: bool,
}

impl<'a> Think<'a, '_> {
    pub(super) fn tick_utility(&mut self, site: &Site<'a>, utility: &'a Utility) -> Status {
        if self.is_locked(site.place) {
            self.reach(format_args!("Utility is locked"));
            let mut chosen = self.progress(site).option.take().expect("an option runs");
            if let Some((each, element)) = binding(&utility.options[chosen.option]).zip(chosen.element.as_mut()) {
                element.follow(&self.admitted(&each, &site.scope)).into_iter().for_each(|found| *element = found);
            }
            self.progress(site).option = Some(chosen);
            return self.tick_option(site, utility, true);
        }
        let candidates = self.candidates(site, utility);
        let margin = self.number(utility.margin.as_ref(), 0.0, &site.scope);
        let running = candidates.iter().find(|candidate| candidate.is_running);
        let running = running.filter(|running| running.score > 0.0);

        let Some(winner) = self.winner(utility.pick, &candidates, running) else {
            self.abort_option(site, utility, true);
            return Failure;
        };
        let stays = running.is_some_and(|running| {
            let settled = self.progress(site).option.as_ref().map_or(0, |chosen| chosen.settled) <= self.now;
            let beaten = winner.score > running.score + margin;
            if !winner.is_running && winner.rank == running.rank && !(settled && beaten) {
                self.reach(format_args!("an option stays by {}", if beaten { "min_time" } else { "margin" }));
            }
            winner.is_running || !(winner.rank > running.rank || settled && beaten)
        });
        if !stays {
            let same_option = self.progress(site).option.as_ref().map(|chosen| chosen.option == winner.option);
            if let Some(same_option) = same_option {
                self.reach(format_args!("another {} takes over", if same_option { "element" } else { "option" }));
                self.abort_option(site, utility, !same_option);
            }
            let settled = self.deadline(utility.min_time.as_ref(), 0.0, &site.scope);
            self.progress(site).option =
                Some(Chosen { option: winner.option, element: winner.element.clone(), settled });
        }
        self.tick_option(site, utility, stays)
    }

    /// `stays` tells whether the chosen option was running already.
    fn tick_option(&mut self, site: &Site<'a>, utility: &'a Utility, stays: bool) -> Status {
        let chosen = self.progress(site).option.clone().expect("an option is chosen");
        let run = self.option_site(site, utility, &chosen);
        let status = self.tick(&run);
        if status == Success || status == Failure && stays {
            self.cool_down(site, utility, chosen.option, &run.scope);
        }
        if status == Failure {
            self.leave_out(site, utility, chosen);
            self.progress(site).option = None;
        }
        if status == Success { Success } else { Running }
    }

    /// Aborts the running option, if there is one. `used` tells whether that starts its cooldown.
    pub(super) fn abort_option(&mut self, site: &Site<'a>, utility: &'a Utility, used: bool) {
        if let Some(chosen) = self.progress(site).option.take() {
            let run = self.option_site(site, utility, &chosen);
            self.abort(&run);
            if used {
                self.cool_down(site, utility, chosen.option, &run.scope);
            }
        }
    }

    fn option_site(&mut self, site: &Site<'a>, utility: &'a Utility, chosen: &Chosen) -> Site<'a> {
        let option = &utility.options[chosen.option];
        Site { scope: self.option_scope(site, option, &chosen.element), ..self.child(site, chosen.option, &option.run) }
    }

    fn option_scope(&self, site: &Site<'a>, option: &UtilityOption, element: &Option<Element>) -> Scope<'a> {
        self.scope_for(&site.scope, &option.each, element)
    }

    fn cool_down(&mut self, site: &Site<'a>, utility: &Utility, option: usize, scope: &Scope<'a>) {
        let until = self.deadline(utility.options[option].cooldown.as_ref(), 0.0, scope);
        self.lasting(site).cooling.insert(option, until);
    }

    fn leave_out(&mut self, site: &Site<'a>, utility: &Utility, chosen: Chosen) {
        let until = self.deadline(utility.retry_after.as_ref(), 1.0, &site.scope);
        self.note_failure(
            site,
            chosen.option,
            utility.options[chosen.option].each.as_deref().zip(chosen.element),
            until,
        );
    }

    /// Leaves an option or a planner's action out, or with `each` only one element.
    pub(super) fn note_failure(
        &mut self,
        site: &Site<'a>,
        position: usize,
        element: Option<(&str, Element)>,
        until: u64,
    ) {
        let Some((each, element)) = element else {
            self.lasting(site).failed.insert(position, until);
            return;
        };
        let list = self.behavior.key(&ast::binding(each).unwrap().list.text).expect("a list is a key");
        let (capacity, _) = self.behavior.keys[list].declaration.capacity.expect("it is a list");
        let failed = self.lasting(site).failed_elements.entry(position).or_default();
        if failed.len() < capacity as usize {
            failed.push((element, until));
        } else {
            *failed.iter_mut().min_by_key(|(_, until)| *until).expect("a list holds something") = (element, until);
        }
    }

    /// Follows the elements of a planner's action that are left out, and gives those that are in the list.
    pub(super) fn failed_elements(&mut self, site: &Site<'a>, position: usize, each: &str) -> Vec<Element> {
        let (list, now) = (self.whole_list(each), self.now);
        let failed = self.lasting(site).failed_elements.get_mut(&position).into_iter().flatten();
        let follow = |element: &mut Element| element.follow(&list).inspect(|found| *element = found.clone());
        failed.filter(|(_, until)| now < *until).filter_map(|(element, _)| follow(element)).collect()
    }

    fn candidates(&mut self, site: &Site<'a>, utility: &'a Utility) -> Vec<Candidate> {
        let (now, mut candidates) = (self.now, Vec::new());
        for (position, option) in utility.options.iter().enumerate() {
            let list = binding(option).map(|each| self.admitted(&each, &site.scope));
            let (mut elements, mut running, mut left_out) = (vec![None], None, Vec::new());
            let chosen = self.progress(site).option.as_mut().filter(|chosen| chosen.option == position);
            let is_chosen = chosen.is_some();
            if let Some(list) = &list {
                elements = (0..list.len())
                    .filter(|index| list[*index].is_some())
                    .map(|index| Some(Element::at(list, index)))
                    .collect();
                let follow = |element: &mut Element| element.follow(list).inspect(|found| *element = found.clone());
                let before = chosen.as_ref().and_then(|chosen| chosen.element.clone());
                running = chosen.and_then(|chosen| follow(chosen.element.as_mut()?));
                let failed = self.lasting(site).failed_elements.get_mut(&position).into_iter().flatten();
                left_out.extend(failed.filter(|(_, until)| now < *until).filter_map(|(element, _)| follow(element)));
                if let Some(fate) = before.and_then(|before| before.among_twins(list)) {
                    self.reach(format_args!("an element with twins {fate}"));
                }
            }
            let kept = self.progress(site).option.as_ref().filter(|_| is_chosen && option.keep && running.is_none());
            let kept = kept.and_then(|chosen| chosen.element.clone());
            for element in elements {
                let is = |other: &Element| element.as_ref().is_some_and(|element| element.is(other));
                let is_running = is_chosen && (element.is_none() || running.as_ref().is_some_and(is));
                let lasting = self.lasting(site);
                let cooling = lasting.cooling.get(&position).is_some_and(|until| now < *until);
                let failed = lasting.failed.get(&position).is_some_and(|until| now < *until);
                let element_failed = left_out.iter().any(is);
                let (rank, score) = if cooling || failed || element_failed {
                    let reason = if cooling {
                        "cooldown"
                    } else if failed {
                        "retry_after"
                    } else {
                        "a failed element"
                    };
                    self.reach(format_args!("an option sits out {reason}"));
                    (0, 0.0)
                } else {
                    self.score(utility.combine, option, is_running, &self.option_scope(site, option, &element))
                };
                candidates.push(Candidate { option: position, element, rank, score, is_running });
            }
            if kept.is_some() {
                self.reach(format_args!("an option keeps an element that has left"));
                let (rank, score) = self.score(utility.combine, option, true, &self.option_scope(site, option, &kept));
                candidates.push(Candidate { option: position, element: kept, rank, score, is_running: true });
            }
        }
        candidates
    }

    pub(super) fn winner<'c>(
        &mut self,
        pick: Pick,
        all: &'c [Candidate],
        running: Option<&'c Candidate>,
    ) -> Option<&'c Candidate> {
        let positive = all.iter().filter(|candidate| candidate.score > 0.0);
        let best = positive
            .reduce(|best, next| if (next.rank, next.score) > (best.rank, best.score) { next } else { best })?;
        let Pick::Weighted(share) = pick else { return Some(best) };
        let least = if share == 0.0 { 0.0 } else { share as f32 * best.score };
        let qualifies = |one: &Candidate| one.rank == best.rank && one.score > 0.0 && one.score >= least;
        if running.is_some_and(qualifies) {
            return running;
        }
        let odds: Vec<_> = (0..all.len()).filter(|at| qualifies(&all[*at])).map(|at| (at, all[at].score)).collect();
        if odds.len() > 1 {
            self.reach(format_args!("a winner is drawn"));
        }
        Some(&all[self.agent.stream.weighted(&odds)])
    }

    fn score(&mut self, combine: Combine, option: &UtilityOption, is_running: bool, scope: &Scope<'a>) -> (i32, f32) {
        if !(self.allows(&option.when, scope) && (is_running || self.allows(&option.needs, scope))) {
            return (0, 0.0);
        }
        let rank = match &option.rank {
            None => 0,
            Some(Amount::Number(rank)) => *rank as i32,
            Some(Amount::Expr(rank)) => self.value(rank, scope).whole(),
        };
        let weight = self.number(option.weight.as_ref(), 1.0, scope);
        (rank, self.weighed(weight, combine, &option.consider, scope))
    }

    pub(super) fn weighed(
        &mut self,
        weight: f32,
        combine: Combine,
        consider: &[Consideration],
        scope: &Scope<'a>,
    ) -> f32 {
        let scores: Vec<f32> = consider.iter().map(|consideration| self.consider(consideration, scope)).collect();
        let count = scores.len();
        if count > 1 {
            self.reach(format_args!("combine {combine:?}"));
        }
        let product = scores.iter().product::<f32>();
        let combined = match combine {
            Combine::Product => product,
            Combine::Compensated => scores.iter().map(|s| s + s * (1.0 - s) * (1.0 - 1.0 / count as f32)).product(),
            Combine::Geometric if count <= 1 => product,
            Combine::Geometric if count == 2 => product.sqrt(),
            Combine::Geometric => math::root(product, count as _),
            Combine::Min => scores.into_iter().fold(1.0, min),
        };
        self.agent.scores.push(Value::Float(weight * combined));
        weight * combined
    }

    fn consider(&mut self, consideration: &Consideration, scope: &Scope<'a>) -> f32 {
        let of = self.value(&consideration.of, scope).number();
        if of.is_nan() {
            self.reach(format_args!("a consideration is NaN"));
            return 0.0;
        }
        let (low, high) = consideration.range.map_or((0.0, 1.0), |(low, high)| (low as f32, high as f32));
        let unit = |value: f32| if value > 0.0 { min(value, 1.0) } else { 0.0 };
        unit(self.curve(&consideration.curve, unit(divide(of - low, high - low))))
    }

    fn curve(&mut self, curve: &Curve, x: f32) -> f32 {
        self.reach(format_args!("curve {}", kind(curve)));
        match *curve {
            Curve::Linear | Curve::Power(1.0) => x,
            Curve::Power(2.0) => x * x,
            Curve::Power(0.5) => x.sqrt(),
            Curve::Power(exponent) => math::power(x, exponent as f32),
            Curve::Logistic { steepness, midpoint } => {
                1.0 / (1.0 + math::exp(-steepness as f32 * (x - midpoint as f32)))
            }
            Curve::Bell { center, width } => {
                let distance = divide(x - center as f32, width as f32);
                math::exp(-(distance * distance))
            }
            Curve::Step(threshold) => f32::from(x >= threshold as f32),
            Curve::Smooth => x * x * (3.0 - 2.0 * x),
            Curve::Points(ref points) => {
                let points: Vec<(f32, f32)> = points.iter().map(|(x, y)| (*x as f32, *y as f32)).collect();
                match points.iter().position(|point| x <= point.0) {
                    Some(0) => points[0].1,
                    Some(next) => {
                        let ((x0, y0), (x1, y1)) = (points[next - 1], points[next]);
                        y0 + (y1 - y0) * ((x - x0) / (x1 - x0))
                    }
                    None => points[points.len() - 1].1,
                }
            }
            Curve::Curve(ref name) => self.curve(&self.behavior.source.curves[name], x),
        }
    }
}

fn binding(option: &UtilityOption) -> Option<ast::Binding> {
    option.each.as_ref().map(|each| ast::binding(each).unwrap())
}
