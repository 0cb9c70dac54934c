//! The state of a planner node: its goal, its plan, the values of `start`, and the actions that are left out.

use std::collections::HashMap;

use etho_format::{Bit, Lifetime, PartKind, Type};

use crate::ir::{self, Answers, Expr, Node, Planner};
use crate::lower::layout::{Layout, Within, is_no_time};
use crate::lower::{declare::stored, fingerprint};

/// Every agent has room for this many steps. Those of a longer plan take memory only while it lasts.
const INLINE_STEPS: u32 = 32;

pub(in crate::lower) struct PlannerLayout {
    /// Its position among the schema's planners.
    pub(super) index: u32,
    pub(super) plan: u32,
    pub(super) inline_steps: u32,
    /// A step's `run` is running.
    pub(super) stepping: Bit,
    pub(super) goals: Vec<GoalLayout>,
    /// The part of each action.
    pub(super) actions: Vec<u32>,
    /// The argument of each `start`, and the first state word of its value.
    pub(super) starts: Vec<(Expr, u32)>,
}

#[derive(Clone, Copy)]
pub(super) struct GoalLayout {
    pub part: u32,
    pub current: Bit,
    pub searching: Bit,
}

impl Layout {
    pub(in crate::lower) fn place_planner(&mut self, node: &Node, planner: &Planner, within: Within) -> u32 {
        let part = within.parent;
        // Steps are an enum of the actions' names, so that saves and reloads match them by name.
        let names = planner.actions.iter().map(|action| action.name.clone());
        self.schema.enums.push([String::new()].into_iter().chain(names).collect());
        let (step, inline_steps) = (self.schema.enums.len() as u32 - 1, planner.max_steps.min(INLINE_STEPS));
        let plan = self.add_cells(part, "plan", Type::Enum(step), inline_steps.max(1), Lifetime::WhileRunning);
        let stepping = Bit(self.add_cell(part, "stepping", Type::Bool, Lifetime::Always));
        let starts = self.place_starts(part, &planner.starts, within.source);

        let goals = (0..).zip(&planner.goals).map(|(index, goal)| {
            let part = self.add_part(PartKind::Goal, &goal.name, part, (node.id, index), goal.span);
            let current = self.bit();
            self.schema.parts[part as usize].running = current;
            GoalLayout { part, current, searching: Bit(self.add_cell(part, "searching", Type::Bool, Lifetime::Always)) }
        });
        let (goals, index) = (goals.collect(), self.planners.len() as u32);
        // Entered before the steps are placed, so that planners are numbered from the outside in.
        self.planners
            .insert(node.id, PlannerLayout { index, plan, inline_steps, stepping, goals, actions: vec![], starts });

        let mut tracks = within.track;
        for (index, action) in (0..).zip(&planner.actions) {
            let part = self.add_part(PartKind::PlanAction, &action.name, part, (node.id, index), action.span);
            tracks = tracks.max(self.place(&action.run, Within { parent: part, ..within }));
            let run = self.node(&action.run);
            self.schema.parts[part as usize].running = run.running;
            if run.outcomes.possible.has(Answers::FAILURE) && !is_no_time(&planner.retry_after) {
                self.add_cooldown_timer(part, "retry");
            }
            self.planners.entry(node.id).and_modify(|layout| layout.actions.push(part));
        }
        tracks
    }

    /// Values are kept in words, as expressions give them. A cell is named after its expression.
    fn place_starts(&mut self, part: u32, starts: &[Expr], source: &ir::Behavior) -> Vec<(Expr, u32)> {
        let mut uses = HashMap::new();
        let place = |expr: &Expr| {
            let (hash, at) = (fingerprint::hash(source, [expr]), self.schema.words);
            let nth = uses.entry(hash).and_modify(|count| *count += 1).or_insert(0);
            let fields = match expr.ty {
                ir::Type::Record(record) => {
                    source.records[record as usize].params.iter().map(|field| field.ty).collect()
                }
                ty => vec![ty],
            };
            for (field, ty) in fields.into_iter().enumerate() {
                let ty = if ty == ir::Type::Bool { Type::Int } else { stored(ty) };
                self.add_cell(part, &format!("start {hash:08x} {nth} {field}"), ty, Lifetime::WhileRunning);
            }
            (expr.clone(), at)
        };
        starts.iter().map(place).collect()
    }
}
