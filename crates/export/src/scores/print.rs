//! Prints approximate scores, and for those whose exact value may be needed a function that works it out.

use std::collections::BTreeSet;

use etho_format::{Binary, Curve, Op, Unary, Word};

use super::bounds::{self, Kind, Step};
use super::plan::{Plan, Point, Source};
use crate::code::Code;
use crate::inputs::clamp;
use crate::literal::{double, joined};
use crate::structure::enclose;
use crate::temporaries::Temporary;

impl<'a> Code<'a> {
    /// The statement that makes exact what must be so before a point.
    pub fn exact_scores(&mut self, plan: &Plan, point: Point) -> Option<String> {
        let need = plan.needs.get(&point)?;
        let arguments = self.score_arguments(plan);
        let mut statements = Vec::new();
        for &(word, source) in &need.words {
            let (name, function) = (self.word(word), self.source(plan, source));
            let work = format!("{name} = F[{function}]({arguments})");
            statements.push(match source {
                Source::Variable(_) => format!("if {function} then {work} {function} = false end"),
                Source::Step(_) | Source::Exact => work,
            });
        }
        let Some((a, b, error)) = need.if_near else { return Some(statements.join("\n")) };
        let mut is_near = format!("not (gap * gap > {})", double(error * error));
        if let [(_, first), (_, second)] = need.words[..] {
            // The best score is often compared with itself.
            is_near += &format!(" and (gap ~= 0 or {} ~= {})", self.source(plan, first), self.source(plan, second));
        }
        let gap = format!("local gap = {} - {}", self.word(a), self.word(b));
        Some(enclose("do", &format!("{gap}\n{}", enclose(&format!("if {is_near} then"), &statements.join("\n")))))
    }

    /// The statements that follow a point, and say how the temporaries that it has written are made exact.
    pub fn score_sources(&mut self, plan: &Plan, point: Point) -> Vec<String> {
        let writes = plan.writes.get(&point).into_iter().flatten().filter(|(word, _)| plan.merged.contains(word));
        let set = |&(word, source): &(Word, Source)| {
            format!("{} = {}", self.source(plan, Source::Variable(word)), self.source(plan, source))
        };
        writes.map(set).collect()
    }

    /// The statement for one of the plan's steps.
    pub fn approximate(&mut self, plan: &Plan, position: u32) -> String {
        let step = self.step(position);
        let (to, from) = (self.word(step.to), self.word(step.from));
        let local = self.local_operand(step);
        let is_clamped = local.as_ref().is_some_and(|local| local.1);
        let operand = local.map(|local| local.0).or_else(|| Some(self.word(step.operand()?))).unwrap_or_default();
        let mut text = match step.kind {
            Kind::Consider(how, _) => {
                let with = |score: &str| bounds::combined(how.combine, &to, &from, score);
                let at = |x: &str| with(&bounds::curve(&how.curve, x, self.operators.dialect));
                let x = bounds::scaled(how, &operand);
                match bounds::curve_error(how) {
                    None => with(&self.operators.score(how, &operand)),
                    Some(_) if is_clamped && x == operand => at(&x),
                    Some(_) if is_clamped && matches!(how.curve, Curve::Linear | Curve::Logistic { .. }) => at(&x),
                    Some(_) if is_clamped => format!("do local x = {x} {} end", at("x")),
                    Some(_) => format!("do local x = {x} {} {} end", clamp("x", [0.0, 1.0]), at("x")),
                }
            }
            Kind::Weigh(_) => format!("{to} = {operand} * {from}"),
            Kind::Root(None) => format!("{to} = {from} ^ 0.5"),
            Kind::Root(Some(_)) => format!("{to} = {from} ^ (1 / {operand})"),
        };
        if let Some(condition) = step.condition(self.program, &from, &operand) {
            let (function, arguments) = (self.source(plan, Source::Step(position)), self.score_arguments(plan));
            text = format!("if {condition} then {text} else {to} = F[{function}]({arguments}) end");
        }
        match step.operand().filter(|&word| !self.operators.slots.is_fixed(word)) {
            Some(_) => format!("{} = {operand}\n{text}", self.temporaries.name(Temporary::Operand(position))),
            None => text,
        }
    }

    /// The statement for one of the plan's sums. Where the score is exact, so is the sum.
    pub fn approximate_sum(&mut self, plan: &Plan, position: u32) -> String {
        let Op::Binary { to, a, b, .. } = self.program.code[position as usize] else { unreachable!("it is a sum") };
        let [from, source] = [a, to].map(|word| self.source(plan, Source::Variable(word)));
        let (to, a, b, arguments) = (self.word(to), self.word(a), self.word(b), self.score_arguments(plan));
        let kept = self.temporaries.name(Temporary::Operand(position));
        let exact = self.operators.binary(Binary::Add, &format!("F[{kept}]({arguments})"), &b);
        let function = self.define(&arguments, &format!("return {exact}"));
        format!(
            "if {from} then {kept}, {to}, {source} = {from}, {a} + {b}, {} else {to}, {source} = {}, false end",
            function,
            self.operators.binary(Binary::Add, &a, &b)
        )
    }

    fn step(&self, position: u32) -> Step<'a> {
        Step::of(self.program, position).expect("the plan has only steps")
    }

    /// The local that holds a step's operand, if one may, and whether it has been clamped to the step's range.
    fn local_operand(&mut self, step: Step) -> Option<(String, bool)> {
        let Kind::Consider(how, of) = step.kind else { return None };
        bounds::curve_error(how)?;
        self.unrounded(of, Some([how.low.min(how.high), how.low.max(how.high)]))
    }

    /// What each exact function takes: the agent, and the locals of the inputs that any step reads.
    fn score_arguments(&mut self, plan: &Plan) -> String {
        if self.scores.arguments.is_empty() {
            let local = |&position| Some(self.local_operand(self.step(position))?.0);
            let locals: BTreeSet<_> = plan.steps.keys().filter_map(local).collect();
            self.scores.arguments = joined(["a".into()].into_iter().chain(locals));
        }
        self.scores.arguments.clone()
    }

    /// False, or the position in `F` of the function that gives the exact value.
    fn source(&mut self, plan: &Plan, source: Source) -> String {
        let last = match source {
            Source::Exact => return "false".into(),
            Source::Variable(word) => return self.temporaries.name(Temporary::Source(word.index())),
            Source::Step(last) => last,
        };
        if !self.scores.functions.contains_key(&last) {
            let mut body = vec!["local t, x = 1.0".to_owned()];
            for position in Vec::from_iter(plan.chain(last)).into_iter().rev() {
                body.extend(self.exact_step(position));
            }
            let arguments = self.score_arguments(plan);
            let function = self.define(&arguments, &(body.join("\n") + "\nreturn t"));
            self.scores.functions.insert(last, function);
        }
        self.scores.functions[&last].to_string()
    }

    fn exact_step(&mut self, position: u32) -> Vec<String> {
        let (step, operators) = (self.step(position), self.operators);
        let operand = step.operand().map(|word| match operators.slots.is_fixed(word) {
            true => match self.local_operand(step) {
                Some((local, _)) => format!("x = {}", operators.round(&local)),
                None => format!("x = {}", self.word(word)),
            },
            false => format!("x = {}", self.temporaries.name(Temporary::Operand(position))),
        });
        let work = match step.kind {
            Kind::Consider(how, _) => operators.combine(how.combine, "t", "t", &operators.score(how, "x")),
            Kind::Weigh(_) => format!("t = {}", operators.binary(Binary::Multiply, "x", "t")),
            Kind::Root(None) => format!("t = {}", operators.unary(Unary::Sqrt, "t")),
            Kind::Root(Some(_)) => format!("t = {}", operators.binary(Binary::Root, "t", "x")),
        };
        operand.into_iter().chain([work]).collect()
    }
}
