//! How long a step lasts, and how fast a test's clock goes.

use etho_format::math;

use super::{Agent, Spanned};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::BAD_TEST;
use crate::model;
use crate::read::SyntaxNode;

/// Microseconds between ticks, for a behavior that thinks on every tick.
pub const DEFAULT_STEP: u64 = 100_000;
/// The most ticks that one `for` may take. `docs/testing.md` states it.
const MOST_TICKS: u64 = 1_000_000;

/// Microseconds between the ticks of a test with these agents.
pub fn pace(agents: &[Agent]) -> u64 {
    Some(math::microseconds(agents[0].behavior.think_every)).filter(|every| *every > 0).unwrap_or(DEFAULT_STEP)
}

/// A step's `for`, in microseconds. `clock` is the earliest second at which the step can begin, and becomes the earliest
/// at which it can end.
pub(super) fn duration(
    step: &model::Step,
    at: SyntaxNode,
    agents: &[Agent],
    clock: &mut f64,
    problems: &mut Vec<Problem>,
) -> Option<Spanned<u64>> {
    let own = step.of.iter().filter(|(_, part)| part.until.is_some()).map(|(name, _)| at.field("of").field(name));
    let until = step.until.iter().map(|_| at).chain(own).next().map(|owner| owner.field("until").span());
    let Some(seconds) = step.seconds else {
        let problem = |span| Problem::new(&BAD_TEST, span, "`until` needs a `for` in its step");
        problems.extend(until.map(|span| problem(span).help("say how long to wait at most, as in `for: 30`")));
        return None;
    };
    let (span, longest) = (at.field("for").span(), MOST_TICKS.saturating_mul(pace(agents)) as f64 / 1e6);
    if !(0.0..=longest).contains(&seconds) {
        let problem =
            Problem::new(&BAD_TEST, span, format!("`for` is from 0 to {longest} seconds here, not {seconds}"));
        problems.push(problem.help("a step may take a million ticks; `at` jumps to a later time without any"));
        return None;
    }
    if until.is_none() {
        *clock = ((*clock + seconds) * 1e6).round() / 1e6;
    }
    Some(Spanned { value: (seconds * 1e6).round() as u64, span })
}
