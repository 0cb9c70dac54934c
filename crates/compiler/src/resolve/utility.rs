//! Resolves a utility node and its curves.

use std::collections::HashSet;

use super::Resolver;
use super::node::float_literal;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_CURVE, BAD_NUMBER, MISPLACED};
use crate::ir::{Consideration, Curve, Each, Expr, ExprKind, Pick, Span, Type, Utility, UtilityOption};
use crate::read::SyntaxNode;
use crate::suggest::excerpt;
use crate::typing::{Binding, Meaning, unknown};
use crate::{ast, model};

impl<'a> Resolver<'a> {
    pub(super) fn utility(&mut self, written: &'a model::Utility, at: SyntaxNode<'a>) -> Utility {
        let options = self.enabled(&written.options, at.field("options"), |option| option.disabled).into_iter();
        Utility {
            combine: written.combine,
            pick: self.pick(written.pick, at.field("pick")),
            margin: self.float_or(0.0, &written.margin, at.field("margin")),
            min_time: self.float_or(0.0, &written.min_time, at.field("min_time")),
            retry_after: self.float_or(1.0, &written.retry_after, at.field("retry_after")),
            options: options.map(|(option, at)| self.option(option, at)).collect(),
        }
    }

    pub(super) fn pick(&mut self, pick: Pick, at: SyntaxNode) -> Pick {
        if let Pick::Weighted(share) = pick
            && !(0.0..=1.0).contains(&share)
        {
            let problem = Problem::new(&BAD_NUMBER, at.payload().span(), "a share of the best score is from 0 to 1");
            self.typer.report(problem.help("for 80%, write `0.8`"));
        }
        pick
    }

    fn option(&mut self, written: &'a model::UtilityOption, at: SyntaxNode<'a>) -> UtilityOption {
        let outer = self.typer.scope.len();
        let each = written.each.as_ref().and_then(|text| self.each(text, at.field("each")));
        if written.keep && written.each.is_none() {
            let problem =
                Problem::new(&MISPLACED, at.field("keep").span(), "`keep` keeps an element, so it needs `each`");
            self.typer.report(problem.help("to hold on to an option without `each`, use `needs` in place of `when`"));
        }
        let option = UtilityOption {
            name: written.name.clone(),
            each,
            keep: written.keep,
            when: self.optional_condition(&written.when, at.field("when")),
            needs: self.optional_condition(&written.needs, at.field("needs")),
            weight: self.float_or(1.0, &written.weight, at.field("weight")),
            rank: self.rank(written.rank.as_ref().unwrap_or(&model::Amount::Number(0.0)), at.field("rank")),
            cooldown: self.float_or(0.0, &written.cooldown, at.field("cooldown")),
            consider: self.considerations(&written.consider, at.field("consider")),
            run: self.node(&written.run, at.field("run")),
            span: at.span(),
        };
        self.typer.scope.truncate(outer);
        option
    }

    pub(super) fn each(&mut self, text: &str, at: SyntaxNode) -> Option<Each> {
        let Some(binding) = self.typer.parse(text, at, ast::binding) else {
            let name = text.split_whitespace().next()?.to_owned();
            self.typer.scope.push(Binding { name, meaning: Meaning::Broken });
            return None;
        };
        let (local, _) = self.typer.bind_element(&binding)?;
        let filter = self.typer.locals[local as usize].filter.clone();
        Some(Each { local, filter: filter.and_then(|filter| self.typer.steady(filter, "the `where` of an `each`")) })
    }

    fn rank(&mut self, rank: &model::Amount, at: SyntaxNode) -> Expr {
        if matches!(*rank, model::Amount::Number(number) if f64::from(number as i32) != number) {
            self.typer.report(Problem::new(&BAD_NUMBER, at.span(), "a rank must be a whole number that fits an int"));
            return unknown(Type::Int, at.span());
        }
        self.count(rank, at)
    }

    pub(super) fn considerations(
        &mut self,
        written: &'a [model::Consideration],
        at: SyntaxNode<'a>,
    ) -> Vec<Consideration> {
        let enabled = self.enabled(written, at, |consideration| consideration.disabled);
        enabled.into_iter().filter_map(|(written, at)| self.consideration(written, at)).collect()
    }

    fn consideration(&mut self, written: &'a model::Consideration, at: SyntaxNode<'a>) -> Option<Consideration> {
        let (of, curve) = (self.scored(&written.of, at.field("of")), self.curve(&written.curve, at.field("curve")));
        let (curve, curve_span) = curve?;
        if let Curve::Points(points) = &curve {
            self.typer.spend(points.len() as u64, at.span())?;
        }
        let (low, high) = written.range.unwrap_or((0.0, 1.0));
        let curve_span = at.written("curve").map(|_| curve_span);
        let (range, has_range) = ((low as f32, high as f32), written.range.is_some());
        Some(Consideration { of: of?, range, has_range, curve, curve_span, span: at.span() })
    }

    fn scored(&mut self, text: &str, at: SyntaxNode) -> Option<Expr> {
        let parsed = self.typer.parse(text, at, ast::expression)?;
        let (value, span) = (self.typer.infer(&parsed)?, self.typer.at(parsed.span));
        if value.ty == Type::Bool {
            let number = ExprKind::Select(value, float_literal(1.0, span), float_literal(0.0, span));
            return Some(Expr::new(number, Type::Float, span));
        }
        self.typer.coerce(value, Type::Float, span)
    }

    fn curve(&mut self, written: &'a model::Curve, at: SyntaxNode) -> Option<(Curve, Span)> {
        if let model::Curve::Curve(name) = written {
            self.look_up_curve(name, at)?;
            return self.named_curve(name);
        } else if let model::Curve::Points(points) = written {
            self.check_points(points, at.payload())?;
        }
        Some((written.typed()?, at.span()))
    }

    fn check_points(&mut self, points: &[(f64, f64)], at: SyntaxNode) -> Option<()> {
        if points.is_empty() {
            let problem = Problem::new(&BAD_CURVE, at.span(), "`Points` needs at least one point");
            return self.typer.fail(problem.help("list pairs of x and y"));
        }
        if let Some(position) = points.windows(2).position(|pair| pair[1].0 < pair[0].0) {
            let problem =
                Problem::new(&BAD_CURVE, at.item(position + 1).span(), "this point's x is below the one before");
            return self.typer.fail(problem.help("list the points from left to right"));
        }
        Some(())
    }

    /// `at` is the `Curve("name")`.
    fn look_up_curve(&mut self, name: &str, at: SyntaxNode) -> Option<()> {
        let Some(declared) = self.gathered.curves.get(name) else {
            self.not_declared(&self.gathered.curves, name, at.payload().inner_span(), "curve", "curves");
            return None;
        };
        self.typer.used.insert(declared.span());
        Some(())
    }

    /// A declared curve. One may name another, and the chain is followed without recursion.
    pub(super) fn named_curve(&mut self, mut name: &'a str) -> Option<(Curve, Span)> {
        let mut chain = HashSet::new();
        let curve = loop {
            if let Some(known) = self.curves.get(name) {
                break known.clone();
            }
            let declared = self.gathered.curves.get(name)?;
            if !chain.insert(name) {
                let message = format!("the curve `{}` is defined as itself", excerpt(name));
                break self.typer.fail(Problem::new(&BAD_CURVE, declared.body.span(), message).help("give it a shape"));
            }
            match declared.content {
                model::Curve::Curve(next) if self.look_up_curve(next, declared.body).is_some() => name = next,
                model::Curve::Curve(_) => break None,
                shape => break self.curve(shape, declared.body),
            }
        };
        self.curves.extend(chain.into_iter().map(|name| (name, curve.clone())));
        curve
    }
}
