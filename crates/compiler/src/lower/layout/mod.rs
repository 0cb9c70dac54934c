//! Decides what each agent stores, and where. The result does not depend on how the code is optimised.

mod machine;
mod utility;

use std::collections::HashMap;

use etho_format::{self as format, Bit, Cell, Lifetime, Part, PartKind, Schema, Type, limits};

use super::outcomes::{Answers, Outcomes, outcomes};
use super::{planner::PlannerLayout, shape};
use crate::ir::{self, Expr, ExprKind, Literal, Node, NodeKind, Span};

#[derive(Default)]
pub(super) struct Layout {
    pub schema: Schema,
    /// The place of each part.
    pub spans: Vec<Span>,
    /// By node id.
    nodes: HashMap<u32, NodeLayout>,
    /// The index of each machine, by its node's id.
    pub machines: HashMap<u32, u32>,
    /// By node id.
    pub planners: HashMap<u32, PlannerLayout>,
    pub texts: HashMap<String, u32>,
    /// The cells of keyed cooldowns, by name.
    pub shared_cells: HashMap<String, u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NodeLayout {
    pub part: u32,
    pub running: Bit,
    /// Whether `running` is its own, rather than a child's.
    pub has_own_bit: bool,
    pub outcomes: Outcomes,
}

/// Where a node stands.
#[derive(Clone, Copy)]
pub(super) struct Within<'a> {
    pub source: &'a ir::Behavior,
    pub parent: u32,
    /// The first track that no action running beside this node can be on.
    pub track: u32,
    pub is_in_machine: bool,
}

impl Layout {
    pub fn new(source: &ir::Behavior, root: &Node) -> Result<Self, format::Error> {
        let mut layout = Self::default();
        layout.schema.bits = Bit::FIXED;
        layout.declare(source);
        layout.schema.tracks = layout.place(root, Within { source, parent: 0, track: 0, is_in_machine: false });
        if layout.is_too_large() {
            let limit = limits::AGENT_BYTES >> 20;
            let bits = limits::BITS;
            return Err(format::Error::TooLarge(format!("an agent's state is over {limit} MiB or {bits} flags")));
        }
        Ok(layout)
    }

    fn is_too_large(&self) -> bool {
        self.schema.bits > limits::BITS || u64::from(self.schema.words) * 4 > limits::AGENT_BYTES
    }

    pub fn node(&self, node: &Node) -> NodeLayout {
        self.nodes[&node.id]
    }

    pub fn part(&self, part: u32) -> &Part {
        &self.schema.parts[part as usize]
    }

    /// The first column of a part's cell.
    pub fn cell(&self, part: u32, name: &str) -> Option<u32> {
        self.part(part).cells.iter().find(|cell| cell.name == name).map(|cell| cell.at)
    }

    pub fn bit(&mut self) -> Bit {
        Bit(self.columns(Type::Bool, 1))
    }

    pub fn columns(&mut self, ty: Type, count: u32) -> u32 {
        let next = if ty == Type::Bool { &mut self.schema.bits } else { &mut self.schema.words };
        std::mem::replace(next, next.saturating_add(count.saturating_mul(ty.words())))
    }

    pub fn add_part(&mut self, kind: PartKind, label: &str, parent: u32, (node, index): (u32, u32), span: Span) -> u32 {
        let label = label.to_owned();
        let part = Part {
            kind,
            label,
            shape: 0,
            parent,
            node,
            index,
            running: Bit::NONE,
            action: None,
            cells: vec![],
            is_reachable: true,
        };
        self.schema.parts.push(part);
        self.spans.push(span);
        self.schema.parts.len() as u32 - 1
    }

    pub fn add_cells(&mut self, part: u32, name: &str, ty: Type, count: u32, lifetime: Lifetime) -> u32 {
        let at = self.columns(ty, count);
        self.schema.parts[part as usize].cells.push(Cell { name: name.to_owned(), ty, count, lifetime, at });
        at
    }

    pub fn add_cell(&mut self, part: u32, name: &str, ty: Type, lifetime: Lifetime) -> u32 {
        self.add_cells(part, name, ty, 1, lifetime)
    }

    /// A deadline that outlives its part: the cells `NAME` and `NAME until`.
    pub fn add_lasting_timer(&mut self, part: u32, name: &str) {
        let armed = Bit(self.add_cell(part, name, Type::Bool, Lifetime::Always));
        self.add_cell(part, &format!("{name} until"), Type::Moment, Lifetime::While(armed));
    }

    /// A deadline that wakes the agent while `running` is set.
    fn add_alarm(&mut self, part: u32, running: Bit) {
        let deadline = self.add_cell(part, "deadline", Type::Moment, Lifetime::WhileRunning);
        if running != Bit::NONE {
            self.schema.timers.push(format::Timer { running, deadline });
        }
    }

    /// Lays out a node and all below it. Returns the first track that it leaves free.
    pub fn place(&mut self, node: &Node, within: Within) -> u32 {
        use NodeKind::*;
        let (kind, label) = shape::kind_and_label(within.source, node);
        let part = self.add_part(kind, label, within.parent, (node.id, 0), node.span);
        let expressions = shape::expressions(node);
        expressions.iter().for_each(|expr| self.note_texts(expr));
        self.schema.parts[part as usize].shape = shape::hash(within.source, expressions);

        let inside = Within { parent: part, ..within };
        let children = node.children();
        let tracks = match &node.kind {
            Action(..) => within.track + 1,
            Machine(machine) => self.place_machine(node, machine, inside),
            Utility(utility) => self.place_utility(node, utility, inside),
            Planner(planner) => self.place_planner(node, planner, inside),
            Parallel(_) | Race(_) | Quorum { .. } => {
                children.iter().fold(within.track, |track, child| self.place(child, Within { track, ..inside }))
            }
            _ => children.iter().map(|child| self.place(child, inside)).fold(within.track, u32::max),
        };

        let children: Vec<_> = children.iter().map(|child| self.node(child)).collect();
        let outcomes = outcomes(node, &children.iter().map(|child| child.outcomes).collect::<Vec<_>>());
        self.note_unreachable(node, &children);
        let mut runners = children.iter().map(|child| child.running).filter(|&bit| bit != Bit::NONE);
        let runs_alone = matches!(
            node.kind,
            Action(..) | Wait(_) | Idle | Repeat { .. } | Retry { .. } | Claim { .. } | Utility(_) | Planner(_)
        );
        let (running, has_own_bit) = match (runners.next(), runners.next()) {
            _ if matches!(node.kind, Machine(_)) => (self.part(part).running, true),
            _ if !outcomes.possible.has(Answers::RUNNING) => (Bit::NONE, false),
            (only, None) if !runs_alone => (only.unwrap_or(Bit::NONE), false),
            _ => (self.bit(), true),
        };
        self.schema.parts[part as usize].running = running;
        let layout = NodeLayout { part, running, has_own_bit, outcomes };
        self.nodes.insert(node.id, layout);
        self.add_node_cells(node, layout, &children, within.track);
        tracks
    }

    /// A reload must not leave an agent running in a child that no tick gets to.
    fn note_unreachable(&mut self, node: &Node, children: &[NodeLayout]) {
        let goes_on = match node.kind {
            NodeKind::Sequence(_) | NodeKind::ReactiveSequence(_) => Answers::SUCCESS,
            NodeKind::Selector(_) | NodeKind::ReactiveSelector(_) => Answers::FAILURE,
            _ => return,
        };
        for child in children.iter().skip_while(|child| child.outcomes.possible.has(goes_on)).skip(1) {
            self.schema.parts[child.part as usize].is_reachable = false;
        }
    }

    fn add_node_cells(&mut self, node: &Node, layout: NodeLayout, children: &[NodeLayout], track: u32) {
        use {Lifetime::*, NodeKind::*};
        let part = layout.part;
        match &node.kind {
            Action(action, _) => self.schema.parts[part as usize].action = Some((*action, track)),
            Wait(_) | Timeout { .. } => self.add_alarm(part, layout.running),
            Parallel(_) | Quorum { .. } => {
                for child in children {
                    self.add_cell(child.part, "finished", Type::Bool, WhileParentRuns);
                }
                if matches!(node.kind, Quorum { .. }) {
                    self.add_cell(part, "successes needed", Type::Int, WhileRunning);
                    self.add_cell(part, "failures to fail", Type::Int, WhileRunning);
                }
            }
            Random(choices) => {
                let has_rests = choices.iter().any(|choice| choice.rest.is_some());
                for (choice, child) in choices.iter().zip(children) {
                    if choice.rest.is_some() {
                        self.add_cell(child.part, "rest", Type::Int, Always);
                    }
                    if has_rests && child.outcomes.possible.has(Answers::FAILURE) {
                        self.add_cell(child.part, "failed at once", Type::Bool, Always);
                    }
                }
            }
            Repeat { times: Some(_), .. } | Retry { times: Some(_), .. } => {
                self.add_cell(part, "rounds left", Type::Int, WhileRunning);
            }
            Cooldown { key: None, .. } => self.add_lasting_timer(part, "cooldown"),
            Cooldown { key: Some(key), .. } => self.add_keyed_cooldown(key),
            Once(_) => {
                self.add_cell(part, "succeeded", Type::Bool, Always);
                self.add_cell(part, "failed", Type::Bool, Always);
            }
            Every { statements, .. } => {
                self.add_cell(part, "seconds", Type::Float, WhileRunning);
                self.add_cell(part, "deadline", Type::Moment, WhileRunning);
                if shape::of_statements(statements).any(|expr| expr.contains(&|kind| matches!(kind, ExprKind::Dt))) {
                    self.add_cell(part, "last ran", Type::Moment, zero_will_do(layout.running));
                }
            }
            Claim { token, .. } => {
                let using = Bit(self.add_cell(part, "using", Type::Bool, Always));
                self.schema.tokens[*token as usize].users.push(using);
            }
            _ => {}
        }
    }

    fn add_keyed_cooldown(&mut self, key: &str) {
        if !self.shared_cells.contains_key(key) {
            self.shared_cells.insert(key.to_owned(), self.schema.cells.len() as u32);
            let (armed, until) = (self.bit(), self.columns(Type::Moment, 1));
            let cell = |name, ty, lifetime, at| Cell { name, ty, count: 1, lifetime, at };
            self.schema.cells.push(cell(format!("cooldown {key}"), Type::Bool, Lifetime::Always, armed.0));
            self.schema.cells.push(cell(format!("until {key}"), Type::Moment, Lifetime::While(armed), until));
        }
    }

    fn note_texts(&mut self, expr: &Expr) {
        if let ExprKind::Literal(Literal::Text(text)) = &*expr.kind {
            self.note_text(text);
        }
        expr.operands().into_iter().for_each(|operand| self.note_texts(operand));
    }
}

/// The lifetime of a cell that has a meaning while its part runs, and whose code can do with zero in it. A part that
/// gains such a cell goes on running through a reload, where one that gains a [`Lifetime::WhileRunning`] is aborted.
pub(super) fn zero_will_do(running: Bit) -> Lifetime {
    if running == Bit::NONE { Lifetime::WhileRunning } else { Lifetime::While(running) }
}

/// Whether some seconds are written as a number that counts as zero, so that no deadline need be kept.
pub(super) fn is_no_time(seconds: &Expr) -> bool {
    match &*seconds.kind {
        ExprKind::Literal(Literal::Float(seconds)) => *seconds <= 0.0,
        ExprKind::Literal(Literal::Int(seconds)) => *seconds <= 0,
        ExprKind::Unary(ir::Unary::Widen, int) => is_no_time(int),
        _ => false,
    }
}
