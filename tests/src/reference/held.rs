//! `held(e)`: every condition is sampled as a think begins, wherever it stands.
//!
//! A condition is known by its text, so none may name a parameter of a tree or a def.

use etho_compiler::ast::{self, Expr};

use super::agent::Think;
use super::arithmetic::seconds_between;
use super::scope::Scope;

/// The condition of each `held` that is written in the files.
pub(super) fn conditions(files: &[(String, String)]) -> Vec<Expr> {
    let mut found = Vec::new();
    for rest in
        files.iter().flat_map(|(_, text)| text.match_indices("held(").map(|(at, word)| &text[at + word.len()..]))
    {
        let mut ends = rest.match_indices(')').map(|(end, _)| end);
        found.extend(ends.find_map(|end| ast::expression(&rest[..end]).ok()));
    }
    found
}

/// An expression without its spans, which differ from one place to another.
fn spelled(expr: &Expr) -> String {
    let text = format!("{expr:?}");
    let mut pieces = text.split("Span {");
    pieces.next().into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once('}')?.1))).collect()
}

impl Think<'_, '_> {
    pub(super) fn sample_held(&mut self) {
        let reached = self.reached.take();
        for condition in &self.behavior.held {
            if self.evaluate(condition, &Scope::default()).truth() {
                self.agent.held.entry(spelled(condition)).or_insert(self.now);
            } else {
                self.agent.held.remove(&spelled(condition));
            }
        }
        self.reached = reached;
    }

    pub(super) fn held(&mut self, condition: &Expr) -> f32 {
        let seconds = self.agent.held.get(&spelled(condition)).map_or(0.0, |&since| seconds_between(since, self.now));
        self.reach(format_args!("held is {}", if seconds > 0.0 { "positive" } else { "zero" }));
        seconds
    }
}
