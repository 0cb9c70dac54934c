//! Decides what each agent stores, and where. The result does not depend on how the code is optimised.

mod machine;
mod utility;

use std::collections::HashMap;

use etho_format::{self as format, Bit, Cell, Lifetime, Part, PartKind, Schema, Type, limits};

use super::resume::{ResumeLayout, SavedPart};
use super::{fingerprint, held::HeldConditions, list::Binding, planner::PlannerLayout};
use crate::ir::{self, Answers, Contents, Expr, ExprKind, Literal, Node, Outcomes, Span};

#[derive(Default)]
pub(super) struct Layout {
    /// See [`Options`](crate::Options).
    pub types_constants: bool,
    pub schema: Schema,
    /// Where each part is written.
    pub spans: Vec<Span>,
    /// By node id.
    nodes: HashMap<u32, NodeLayout>,
    /// The index of each machine, by its node's id.
    pub machines: HashMap<u32, u32>,
    /// By node id.
    pub planners: HashMap<u32, PlannerLayout>,
    /// Where each local that outlasts a loop is kept.
    pub locals: HashMap<u32, Binding>,
    /// By local: the state word that tells whether its element has twins.
    pub twins: HashMap<u32, u32>,
    /// By node id: the running bits of the `Uninterruptible`s that lock it.
    pub locks: HashMap<u32, Vec<Bit>>,
    /// By part.
    pub resumes: HashMap<u32, ResumeLayout>,
    /// By part: what the `Resume` around it keeps.
    pub pauses: HashMap<u32, SavedPart>,
    pub texts: HashMap<String, u32>,
    /// The cells of keyed cooldowns, by name.
    pub shared_cells: HashMap<String, u32>,
    pub held: HeldConditions,
    /// The first of the state words in which `remove` marks elements, if any does. They hold nothing between statements.
    pub marks: u32,
    /// The words of the keys that no code uses.
    pub unused_words: u32,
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
        layout.place_held(source);
        layout.place_marks(source);
        if layout.is_too_large() {
            let limit = limits::AGENT_BYTES >> 20;
            let bits = limits::BITS;
            return Err(format::Error::too_large(format!("an agent's state is over {limit} MiB or {bits} flags")));
        }
        Ok(layout)
    }

    fn is_too_large(&self) -> bool {
        self.schema.bits > limits::BITS
            || (u64::from(self.schema.words) + u64::from(self.unused_words)) * 4 > limits::AGENT_BYTES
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
            fingerprint: 0,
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
    pub fn add_cooldown_timer(&mut self, part: u32, name: &str) {
        let armed = Bit(self.add_cell(part, name, Type::Bool, Lifetime::Always));
        self.add_cell(part, &format!("{name} until"), Type::Moment, Lifetime::While(armed));
    }

    /// A deadline that wakes the agent while `running` is set.
    pub fn add_alarm(&mut self, part: u32, running: Bit) {
        let deadline = self.add_cell(part, "deadline", Type::Moment, Lifetime::WhileRunning);
        if running != Bit::NONE {
            self.schema.timers.push(format::Timer { running, deadline });
        }
    }

    /// Lays out a node and all below it. Returns the first track that it leaves free.
    pub fn place(&mut self, node: &Node, within: Within) -> u32 {
        let facts = node.kind.facts();
        let label = &fingerprint::label(within.source, node);
        let part = self.add_part(facts.part, label, within.parent, (node.id, 0), node.span);
        let expressions = node.expressions();
        expressions.iter().for_each(|expr| self.note_texts(expr));
        self.schema.parts[part as usize].fingerprint = fingerprint::hash(within.source, expressions);

        let inside = Within { parent: part, ..within };
        let children = node.children();
        let tracks = match facts.contents {
            Contents::Arguments(_) => within.track + 1,
            Contents::Machine(machine) => self.place_machine(node, machine, inside),
            Contents::Utility(utility) => self.place_utility(node, utility, inside),
            Contents::Planner(planner) => self.place_planner(node, planner, inside),
            Contents::Nodes(_) if facts.is_parallel => {
                children.iter().fold(within.track, |track, child| self.place(child, Within { track, ..inside }))
            }
            Contents::Nodes(_) | Contents::Branches(..) | Contents::Choices(_) | Contents::Bindings(..) => {
                children.iter().map(|child| self.place(child, inside)).fold(within.track, u32::max)
            }
        };

        let children: Vec<_> = children.iter().map(|child| self.node(child)).collect();
        let outcomes = Outcomes::of(&node.kind, &children.iter().map(|child| child.outcomes).collect::<Vec<_>>());
        let mut runners = children.iter().map(|child| child.running).filter(|&bit| bit != Bit::NONE);
        let (running, has_own_bit) = match (runners.next(), runners.next()) {
            _ if node.machine().is_some() => (self.part(part).running, true),
            _ if !outcomes.possible.has(Answers::RUNNING) => (Bit::NONE, false),
            (only, None) if !facts.runs_alone => (only.unwrap_or(Bit::NONE), false),
            _ => (self.bit(), true),
        };
        self.schema.parts[part as usize].running = running;
        let layout = NodeLayout { part, running, has_own_bit, outcomes };
        self.nodes.insert(node.id, layout);
        self.note_locks(node, running);
        self.add_node_cells(node, layout, &children, within);
        tracks
    }

    /// Marks the children after one that never answers `goes_on`, so that no reload leaves an agent running in them.
    pub fn note_unreachable(&mut self, children: &[NodeLayout], goes_on: Answers) {
        for child in children.iter().skip_while(|child| child.outcomes.possible.has(goes_on)).skip(1) {
            self.schema.parts[child.part as usize].is_reachable = false;
        }
    }

    pub fn add_keyed_cooldown(&mut self, key: &str) {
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
    seconds.number().is_some_and(|seconds| seconds <= 0.0)
}
