//! The state of a planner node: its goal, its plan, the values of `start`, and the actions that are left out.

use std::collections::HashMap;

use etho_format::{Bit, Lifetime, List, PartKind, Type};

use crate::ir::{self, Answers, Each, Expr, Node, Planner};
use crate::lower::declare::in_words;
use crate::lower::layout::{Layout, Within, is_no_time};
use crate::lower::{declare::stored, element::snapshot_cells, fingerprint, list::Array};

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
    pub(super) actions: Vec<ActionLayout>,
    /// The lists that actions range over.
    pub(super) lists: Vec<ListCopy>,
    /// With `replan_every`, the moment from which it searches again.
    pub(super) replan: Option<u32>,
    /// If a goal has `each`: the word that tells a search which element it is for. It means nothing between thinks.
    pub(super) goal_index: u32,
    /// The argument of each `start`, and the first state word of its value.
    pub(super) starts: Vec<(Expr, u32)>,
}

#[derive(Clone, Copy)]
pub(super) struct GoalLayout {
    pub part: u32,
    pub current: Bit,
    pub searching: Bit,
    /// With `each`, room for the score of each element. It means nothing between thinks.
    pub scores: Option<Array>,
}

#[derive(Clone, Copy)]
pub(super) struct ActionLayout {
    pub part: u32,
    /// Its position in the table, where an action with `each` has one for each place in its list.
    pub first: u32,
    /// With `each`, a position in [`PlannerLayout::lists`].
    pub list: Option<usize>,
}

/// A list as it was when the plan was last adopted or validated.
pub(super) struct ListCopy {
    pub key: u32,
    pub length: u32,
    /// One for each field.
    pub fields: Vec<Array>,
}

impl Layout {
    pub(in crate::lower) fn place_planner(&mut self, node: &Node, planner: &Planner, within: Within) -> u32 {
        let part = within.parent;
        // Steps are an enum of the actions' names, so that saves and reloads match them by name.
        let (mut names, mut firsts) = (vec![String::new()], Vec::new());
        for action in &planner.actions {
            firsts.push(names.len() as u32 - 1);
            let Some((key, list)) = self.list_of(action.each.as_ref(), within) else {
                names.push(action.name.clone());
                continue;
            };
            let key = &self.schema.keys[key as usize].name;
            names.extend((0..list.capacity).map(|place| format!("{}({key}[{place}])", action.name)));
        }
        self.schema.enums.push(names);
        let (step, inline_steps) = (self.schema.enums.len() as u32 - 1, planner.max_steps.min(INLINE_STEPS));
        let plan = self.add_cells(part, "plan", Type::Enum(step), inline_steps.max(1), Lifetime::WhileRunning);
        let stepping = Bit(self.add_cell(part, "stepping", Type::Bool, Lifetime::Always));
        let starts = self.place_starts(part, &planner.starts, within.source);
        let replan =
            planner.replan_every.as_ref().map(|_| self.add_cell(part, "replan", Type::Moment, Lifetime::Always));
        let goal_index = self.columns(Type::Int, planner.goals.iter().any(|goal| goal.each.is_some()).into());
        let mut lists: Vec<ListCopy> = Vec::new();
        for action in &planner.actions {
            let list = self.list_of(action.each.as_ref(), within);
            if let Some((key, list)) = list.filter(|(key, _)| lists.iter().all(|copy| copy.key != *key)) {
                lists.push(self.place_copy(part, key, &list));
            }
        }
        let keys: Vec<u32> = lists.iter().map(|copy| copy.key).collect();

        let goals = (0..).zip(&planner.goals).map(|(index, goal)| {
            let part = self.add_part(PartKind::Goal, &goal.name, part, (node.id, index), goal.span);
            let current = self.bit();
            self.schema.parts[part as usize].running = current;
            let searching = Bit(self.add_cell(part, "searching", Type::Bool, Lifetime::Always));
            let scores = goal.each.as_ref().zip(self.list_of(goal.each.as_ref(), within)).map(|(each, (_, list))| {
                self.add_element(part, each.local, &list);
                Array { first: self.columns(Type::Float, list.capacity), stride: 1, count: list.capacity }
            });
            GoalLayout { part, current, searching, scores }
        });
        let (goals, index) = (goals.collect(), self.planners.len() as u32);
        // Entered before the steps are placed, so that planners are numbered from the outside in.
        self.planners.insert(
            node.id,
            PlannerLayout {
                index,
                plan,
                inline_steps,
                stepping,
                goals,
                actions: vec![],
                lists,
                replan,
                goal_index,
                starts,
            },
        );

        let mut tracks = within.track;
        for (index, action) in (0..).zip(&planner.actions) {
            let part = self.add_part(PartKind::PlanAction, &action.name, part, (node.id, index), action.span);
            tracks = tracks.max(self.place(&action.run, Within { parent: part, ..within }));
            let run = self.node(&action.run);
            self.schema.parts[part as usize].running = run.running;
            let retries = run.outcomes.possible.has(Answers::FAILURE) && !is_no_time(&planner.retry_after);
            self.add_element_and_retries(part, action.each.as_ref(), retries, within);
            let list = self.list_of(action.each.as_ref(), within);
            let list = list.and_then(|(key, _)| keys.iter().position(|&copied| copied == key));
            let stored = ActionLayout { part, first: firsts[index as usize], list };
            self.planners.entry(node.id).and_modify(|layout| layout.actions.push(stored));
        }
        tracks
    }

    /// The key that an `each` ranges over, and its elements' form.
    pub(in crate::lower) fn list_of(&self, each: Option<&Each>, within: Within) -> Option<(u32, List)> {
        let key = within.source.locals[each?.local as usize].list;
        Some((key, self.schema.keys[key as usize].list.clone()?))
    }

    fn place_copy(&mut self, part: u32, key: u32, list: &List) -> ListCopy {
        let name = format!("planned {}", self.schema.keys[key as usize].name);
        let length = self.add_cell(part, &format!("{name} length"), Type::Int, Lifetime::Always);
        let fields = snapshot_cells(&name, list).into_iter().take(list.fields.len()).map(|(name, ty)| {
            let first = self.add_cells(part, &name, ty, list.capacity, Lifetime::Always);
            Array { first, stride: ty.words(), count: list.capacity }
        });
        ListCopy { key, length, fields: fields.collect() }
    }

    /// A cell is named after its expression.
    fn place_starts(&mut self, part: u32, starts: &[Expr], source: &ir::Behavior) -> Vec<(Expr, u32)> {
        let mut uses = HashMap::new();
        let place = |expr: &Expr| {
            let (hash, at) = (fingerprint::hash(source, [expr]), self.schema.words);
            let nth = uses.entry(hash).and_modify(|count| *count += 1).or_insert(0);
            for (field, (ty, _)) in source.fields(expr.ty, None).into_iter().enumerate() {
                self.add_cell(
                    part,
                    &format!("start {hash:08x} {nth} {field}"),
                    in_words(stored(ty)),
                    Lifetime::WhileRunning,
                );
            }
            (expr.clone(), at)
        };
        starts.iter().map(place).collect()
    }
}
