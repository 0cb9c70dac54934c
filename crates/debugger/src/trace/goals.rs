//! Reads out of a trace the scores that a planner has given its goals.

use std::ops::Range;

use etho_compiler::ir::Behavior;
use etho_runtime::TraceKind;

use super::Trace;

/// A goal, or one element of a goal with `each`.
#[derive(Clone, Debug)]
pub struct GoalCandidate {
    pub goal: u32,
    pub element: Option<u32>,
    /// `None` if its `when` or `needs` has ruled it out.
    pub score: Option<f32>,
    /// For the current goal, what is added to its score.
    pub margin: Option<f32>,
    /// The steps of the trace in which it was scored.
    pub steps: Range<usize>,
}

impl GoalCandidate {
    pub fn applies(&self) -> bool {
        self.score.is_some_and(|score| score > 0.0)
    }

    /// Candidates are tried from the highest of these down.
    pub fn order(&self) -> f32 {
        let Some(score) = self.score.filter(|_| self.applies()) else { return f32::NEG_INFINITY };
        Some(score + self.margin.unwrap_or(0.0)).filter(|&sum| sum > f32::NEG_INFINITY).unwrap_or(score)
    }
}

impl Trace {
    /// In the order of the file and of their lists. There are none unless the planner scores its goals.
    pub fn goal_candidates(&self, behavior: &Behavior, node: u32) -> Vec<GoalCandidate> {
        let Some(planner) = behavior.node(node).and_then(|node| node.planner()) else { return Vec::new() };
        let margin = planner.margin.as_ref().map(|margin| {
            let seen = self.seen(behavior, node, self.stretch(node), margin);
            seen.map_or(0.0, |seen| seen.number())
        });
        let (mut all, mut start, mut element, mut is_current) = (Vec::new(), self.stretch(node).start, None, false);
        for (at, kind) in self.during(node) {
            let (goal, score) = match kind {
                TraceKind::Scored { option, score } => (option, Some(score)),
                TraceKind::Barred { option, .. } => (option, None),
                TraceKind::Element { index, depth: 0, .. } => {
                    element = Some(index);
                    continue;
                }
                kind => {
                    is_current |= matches!(kind, TraceKind::OptionRunning { .. });
                    continue;
                }
            };
            let element = element.filter(|_| planner.goals[goal as usize].each.is_some());
            let margin = margin.filter(|_| std::mem::take(&mut is_current));
            all.push(GoalCandidate { goal, element, score, margin, steps: start..at });
            start = at + 1;
        }
        all
    }
}
