//! Prints a run of considerations as a function, which a think calls only if an operand has changed.
//!
//! The agent keeps the operands, the result, and the score of each costly curve, in slots that follow its state.

use etho_format::branching::Statement;
use etho_format::{Consideration, Curve, Op, Word, WordKind};

use crate::code::Code;
use crate::literal::joined;
use crate::liveness::Live;

/// Interpreters limit a function's parameters.
const LONGEST_RUN: usize = 16;

#[derive(Clone, Copy)]
pub struct Step<'a> {
    to: Word,
    so_far: Word,
    of: Word,
    how: &'a Consideration,
}

impl Step<'_> {
    fn is_costly(&self) -> bool {
        matches!(self.how.curve, Curve::Power(_) | Curve::Logistic { .. } | Curve::Bell { .. } | Curve::Points(_))
    }
}

impl<'a> Code<'a> {
    /// The run with which some statements end, if it is worth keeping. `live` is what is live after them.
    pub fn last_run(&self, statements: &[Statement], live: &Live) -> Option<Vec<Step<'a>>> {
        let program = self.program;
        let steps = statements.iter().rev().map_while(|statement| match *statement {
            Statement::Do(position) => match program.code[position as usize] {
                Op::Consider { to, so_far, of, consideration, .. } => {
                    Some(Step { to, so_far, of, how: &program.considerations[consideration as usize] })
                }
                _ => None,
            },
            Statement::Set { .. } | Statement::Run(_) | Statement::Call(_) => None,
        });
        let mut run: Vec<Step> = Vec::new();
        for step in steps.take(LONGEST_RUN) {
            if let (Some(last), Some(next)) = (run.last(), run.first()) {
                let is_unread = step.to == last.to || live.is_dead(step.to) && !self.temporaries.is_shared(step.to);
                if next.so_far != step.to || !is_unread || run.iter().any(|later| later.of == step.to) {
                    break;
                }
            }
            run.insert(0, step);
        }
        (run.len() > 1 || run.iter().any(Step::is_costly)).then_some(run)
    }

    pub fn kept_score(&mut self, run: &[Step]) -> Vec<String> {
        let mut operands: Vec<Word> = Vec::new();
        for word in [run[0].so_far].into_iter().chain(run.iter().map(|step| step.of)) {
            operands.extend((word.kind() != WordKind::Constant && !operands.contains(&word)).then_some(word));
        }
        if operands.is_empty() {
            operands.push(run[0].of);
        }
        let kept: Vec<String> = operands.iter().map(|_| self.new_slot()).collect();
        let (mut arguments, mut body) = (Vec::new(), Vec::new());
        for (number, &word) in operands.iter().enumerate() {
            let local = self.unrounded(word);
            let given = format!("o{number}");
            body.push(match local {
                Some(_) => format!("local x{number}\n{}", self.operators.round_into(&format!("x{number}"), &given)),
                None => format!("local x{number} = {given}"),
            });
            arguments.push(local.unwrap_or_else(|| self.word(word)));
        }

        body.push("local t".into());
        let mut so_far = None;
        for step in run {
            let mut name = |word| match operands.iter().position(|&operand| operand == word) {
                Some(number) => (format!("x{number}"), Some(number)),
                None => (self.word(word), None),
            };
            let (before, (of, number)) =
                (so_far.replace("t".to_owned()).unwrap_or_else(|| name(step.so_far).0), name(step.of));
            let mut score = self.operators.score(step.how, &of);
            if let Some(number) = number.filter(|_| step.is_costly() && operands.len() > 1) {
                let slot = self.new_slot();
                body.push(format!("if o{number} ~= {} then {slot} = {score} end", kept[number]));
                score = slot;
            }
            body.push(self.operators.combine(step.how.combine, "t", &before, &score));
        }
        let (result, parameters) = (self.new_slot(), joined((0..operands.len()).map(|number| format!("o{number}"))));
        body.push(format!("{}, {result} = {parameters}, t", joined(&kept)));
        let name = self.define(&format!("a, {parameters}"), &body.join("\n"));

        let changes: Vec<_> = arguments.iter().zip(&kept).map(|(now, kept)| format!("{now} ~= {kept}")).collect();
        let update = format!("if {} then {name}(a, {}) end", changes.join(" or "), joined(arguments));
        [vec![update], self.set_word(run[run.len() - 1].to, &result)].concat()
    }
}
