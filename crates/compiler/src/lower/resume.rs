//! `Resume`: keeps the place of its child through an abort.
//!
//! As it is aborted, each running node below it gets a *mark*, and a copy of its cells. The abort itself then runs as any
//! other does. When the `Resume` is next ticked, a parent goes on at its marked child, and a marked node takes its cells
//! back in place of setting them up. After that tick the marks are cleared, but for those below a `Claim` that is still
//! waiting for its token. Nodes below a `Utility`, a `Planner` or another `Resume` get no mark from this one.

use etho_format::{self as format, Bit, Cell, Lifetime, Op, PartKind, ProbeKind, Type, Word};

use super::layout::{Layout, NodeLayout};
use super::{emit::Emitter, fingerprint, machine::afters, node::Exits, truth::Truth};
use crate::ir::{self, Expr, ExprKind, Node, NodeKind};

/// What a `Resume` keeps of one node, state or `after`.
pub(super) struct SavedPart {
    pub mark: Bit,
    /// It is marked where both are set.
    active: [Bit; 2],
    /// Each cell that is kept, and the first column of its copy.
    copies: Vec<(Cell, u32)>,
    /// The moment of the abort, if some of the cells are timers.
    since: Option<u32>,
}

/// The state of a `Resume` itself.
pub(super) struct ResumeLayout {
    /// Something below it may have a mark.
    remembers: Bit,
    /// For each local that is bound around it: its value at the abort, followed by 1 if it had twins.
    outer: Vec<u32>,
}

/// The moments that stand still while their node is paused.
fn is_timer(cell: &Cell) -> bool {
    matches!(&*cell.name, "deadline" | "last ran")
}

/// The children that keep their place when `node` does.
fn kept_children(node: &Node) -> Vec<&Node> {
    let starts_anew = matches!(node.kind, NodeKind::Resume { .. } | NodeKind::Utility(_) | NodeKind::Planner(_));
    if starts_anew { Vec::new() } else { node.children() }
}

impl Layout {
    /// Gives a `Resume` and all that it keeps their cells, once those are laid out.
    pub(super) fn add_resume(
        &mut self,
        source: &ir::Behavior,
        layout: NodeLayout,
        outer: &[(u32, ir::Type)],
        run: &Node,
    ) {
        if layout.running == Bit::NONE {
            return;
        }
        // Marks are valid only together, so they are named after all that they could refer to. A reload that edits any
        // of that finds no cell of the name, and the child starts from its beginning.
        let version = fingerprint::of_parts(&self.schema.parts[layout.part as usize + 1..]);
        let remembers =
            Bit(self.add_cell(layout.part, &format!("remembers {version:08x}"), Type::Bool, Lifetime::Always));
        let add_outer = |(position, &(local, ty)): (usize, &(u32, ir::Type))| {
            let name = format!("paused in {position} {}", source.locals[local as usize].name);
            let first = self.add_value(source, layout.part, &name, ty, Lifetime::While(remembers));
            self.add_cell(layout.part, &format!("{name} twins"), Type::Int, Lifetime::While(remembers));
            first
        };
        let outer = outer.iter().enumerate().map(add_outer).collect();
        self.resumes.insert(layout.part, ResumeLayout { remembers, outer });
        self.add_pauses(run, &format!("paused {version:08x}"));
    }

    fn add_pauses(&mut self, node: &Node, name: &str) {
        let NodeLayout { part, running, .. } = self.node(node);
        if running == Bit::NONE {
            return;
        }
        let lasts_a_run = |cell: &Cell| [Lifetime::WhileRunning, Lifetime::While(running)].contains(&cell.lifetime);
        let mut cells = Vec::new();
        let mut keep = |this: &Self, part: u32, test: &dyn Fn(&Cell) -> bool| {
            cells.extend(this.part(part).cells.iter().filter(|cell| test(cell)).cloned());
        };
        if !matches!(node.kind, NodeKind::Claim { .. } | NodeKind::Utility(_) | NodeKind::Planner(_)) {
            keep(self, part, &lasts_a_run);
        }
        for child in kept_children(node).into_iter().map(|child| self.node(child).part) {
            keep(self, child, &|cell| cell.lifetime == Lifetime::WhileParentRuns);
            if matches!(node.kind, NodeKind::Pick(_)) {
                keep(self, self.part(child).parent, &lasts_a_run);
            }
        }
        let machine = self.machines.get(&node.id).map(|&index| index as usize);
        let states = machine.iter().flat_map(|&machine| &self.schema.machines[machine].states);
        for history in states.filter(|state| state.kind == format::StateKind::History) {
            keep(self, history.part, &|_| true);
        }
        let mark = self.add_pause(part, name, [running, Bit::ALL], cells);
        if let Some((index, machine)) = machine.zip(node.machine()) {
            self.add_machine_pauses(node, index, machine, name, mark);
        }
        kept_children(node).into_iter().for_each(|child| self.add_pauses(child, name));
    }

    /// A machine goes on through one more history, of its outermost state, whose record is the marks of its states.
    fn add_machine_pauses(&mut self, node: &Node, index: usize, machine: &ir::Machine, name: &str, mark: Bit) {
        let mut memory = Vec::new();
        for (number, state) in (0..).zip(&machine.states) {
            let stored = self.schema.machines[index].states[number as usize].clone();
            if matches!(stored.kind, format::StateKind::Atomic | format::StateKind::Final { .. }) {
                memory.push((number, self.add_pause(stored.part, name, [stored.active, Bit::ALL], Vec::new())));
            }
            for (after, _) in afters(&stored, state).flatten() {
                let armed = self.cell(after, "armed").map_or(Bit::NONE, Bit);
                let deadline = self.part(after).cells.iter().filter(|cell| is_timer(cell)).cloned().collect();
                self.add_pause(after, name, [stored.active, armed], deadline);
            }
        }
        let part = self.add_part(PartKind::State, "", self.node(node).part, (node.id, 0), node.span);
        let states = &mut self.schema.machines[index].states;
        let (own, kind) = (states.len() as u32, format::StateKind::History);
        let initial = std::mem::replace(&mut states[0].initial, vec![own]);
        states[0].end += 1;
        states.push(format::State { part, kind, parent: 0, end: own + 1, active: mark, initial, memory });
    }

    fn add_pause(&mut self, part: u32, name: &str, active: [Bit; 2], cells: Vec<Cell>) -> Bit {
        let mark = Bit(self.add_cell(part, name, Type::Bool, Lifetime::Always));
        let mut add =
            |what: &str, ty, count| self.add_cells(part, &format!("{name} {what}"), ty, count, Lifetime::While(mark));
        let since = cells.iter().any(is_timer).then(|| add("since", Type::Moment, 1));
        let copy = |(position, cell): (usize, Cell)| {
            let at = add(&position.to_string(), cell.ty, cell.count);
            (cell, at)
        };
        let copies = cells.into_iter().enumerate().map(copy).collect();
        self.pauses.insert(part, SavedPart { mark, active, copies, since });
        mark
    }
}

impl<'a> Emitter<'a> {
    /// Whether a node that is being ticked begins from its beginning: it neither runs nor has a mark.
    pub(super) fn is_new(&mut self, layout: NodeLayout) -> Truth {
        let mark = self.layout.pauses.get(&layout.part).map_or(Bit::NONE, |pause| pause.mark);
        self.or(layout.running.into(), mark.into()).negated()
    }

    /// Where the parent of a node goes on at it.
    pub(super) fn is_at(&mut self, child: &Node) -> Bit {
        self.is_new(self.layout.node(child)).bit
    }

    pub(super) fn resume(
        &mut self,
        layout: NodeLayout,
        outer: &[(u32, ir::Type)],
        run: &Node,
        lanes: Bit,
        exits: Exits,
    ) {
        let Some(resume) = self.layout.resumes.get(&layout.part) else { return self.tick(run, lanes, exits) };
        let returning = self.those(lanes, resume.remembers);
        if !outer.is_empty() {
            self.with(returning, Truth::not(layout.running), |this, moved| {
                let same = outer.iter().zip(&resume.outer).map(|(&local, &kept)| (local, kept));
                let is_same = same.fold(true.into(), |so_far, (local, kept)| {
                    let is_same = this.is_as_it_was(local, kept, moved);
                    this.and(so_far, is_same)
                });
                this.narrow(moved, is_same.negated());
                this.probe(ProbeKind::Resumed, moved, [this.probing.node, 1, 0], None);
                this.if_any(moved, |this| this.forget(run, moved));
            });
        }
        self.tick(run, lanes, exits);
        self.if_any(returning, |this| {
            this.remove(resume.remembers, returning);
            this.clear_marks(run, returning, resume.remembers);
        });
    }

    /// Aborts the child of a `Resume`, and marks what was running.
    pub(super) fn abort_resume(&mut self, layout: NodeLayout, outer: &[(u32, ir::Type)], run: &Node, aborted: Bit) {
        let Some(resume) = self.layout.resumes.get(&layout.part) else { return self.abort(run) };
        for (&local, &kept) in outer.iter().zip(&resume.outer) {
            let words = self.bound_value(local, aborted);
            self.set_state(kept, aborted, words);
        }
        let mut pauses = Vec::new();
        self.pauses_from(run, &mut pauses);
        let marked: Vec<Bit> = pauses.iter().map(|pause| self.copy_cells(pause, aborted)).collect();
        self.abort(run);
        for (pause, marked) in pauses.iter().zip(marked) {
            self.assign(pause.mark, aborted, marked);
        }
        self.add(resume.remembers, aborted);
    }

    /// Copies the cells of what is active. Returns the lanes where it is to have a mark: those, and where it still has one.
    fn copy_cells(&mut self, pause: &SavedPart, aborted: Bit) -> Bit {
        let lanes = self.those(aborted, pause.active[0]);
        self.narrow(lanes, pause.active[1]);
        if !pause.copies.is_empty() {
            self.if_any(lanes, |this| {
                pause.copies.iter().for_each(|(cell, copy)| this.copy_cell(cell, *copy, cell.at, lanes));
                pause.since.into_iter().for_each(|since| this.set_to_now(since, lanes));
            });
        }
        self.add_where(lanes, aborted, pause.mark);
        lanes
    }

    /// At the start of a node's tick: where it has a mark, gives it its cells back.
    pub(super) fn restore_node(&mut self, node: &Node, lanes: Bit) {
        let Some(pause) = self.layout.pauses.get(&self.layout.node(node).part) else { return };
        let starts_anew = matches!(
            node.kind,
            NodeKind::Action(..) | NodeKind::Claim { .. } | NodeKind::Utility(_) | NodeKind::Planner(_)
        );
        if !starts_anew && (!pause.copies.is_empty() || !self.is_optimised()) {
            self.with(lanes, pause.mark, |this, lanes| {
                this.probe(ProbeKind::Resumed, lanes, [node.id, 0, 0], None);
                this.restore(pause, lanes);
            });
        }
    }

    /// Gives cells back, with the timers moved on by the length of the pause.
    pub(super) fn restore(&mut self, pause: &SavedPart, lanes: Bit) {
        for (cell, copy) in &pause.copies {
            self.copy_cell(cell, cell.at, *copy, lanes);
            if let Some(since) = pause.since.filter(|_| is_timer(cell)) {
                let [low, high, since_low, since_high] = [cell.at, cell.at + 1, since, since + 1].map(Word::state);
                self.op(Op::Postpone { low, high, lanes, since_low, since_high });
            }
        }
    }

    fn copy_cell(&mut self, cell: &Cell, to: u32, from: u32, lanes: Bit) {
        for column in 0..cell.count * cell.ty.words() {
            match cell.ty {
                Type::Bool => self.assign(Bit(to + column), lanes, Bit(from + column)),
                _ => self.set(Word::state(to + column), lanes, Word::state(from + column)),
            }
        }
    }

    /// Clears the marks of a node and of all that is kept below it.
    pub(super) fn forget(&mut self, node: &Node, lanes: Bit) {
        let mut pauses = Vec::new();
        self.pauses_from(node, &mut pauses);
        pauses.iter().for_each(|pause| self.remove(pause.mark, lanes));
    }

    /// Like `forget`, but leaves the marks below a `Claim` that is waiting, and adds those lanes to `remembers`.
    fn clear_marks(&mut self, node: &Node, mut lanes: Bit, remembers: Bit) {
        let pauses = self.pauses_of(node);
        pauses.iter().for_each(|pause| self.remove(pause.mark, lanes));
        for child in kept_children(node).into_iter().filter(|_| !pauses.is_empty()) {
            if matches!(node.kind, NodeKind::Claim { .. }) {
                let is_waiting =
                    self.and(self.layout.node(node).running.into(), Truth::not(self.layout.node(child).running));
                self.add_where(remembers, lanes, is_waiting);
                lanes = self.those(lanes, is_waiting.negated());
            }
            self.clear_marks(child, lanes, remembers);
        }
    }

    /// That of the node itself, and for a machine those of its states and `after`s.
    fn pauses_of(&self, node: &Node) -> Vec<&'a SavedPart> {
        let mut parts = vec![self.layout.node(node).part];
        for (number, state) in (0..).zip(node.machine().iter().flat_map(|machine| &machine.states)) {
            let stored = self.state(node.id, number);
            parts.extend(
                (number > 0).then_some(stored.part).into_iter().chain(afters(stored, state).flatten().map(|it| it.0)),
            );
        }
        parts.iter().filter_map(|part| self.layout.pauses.get(part)).collect()
    }

    fn pauses_from(&self, node: &Node, all: &mut Vec<&'a SavedPart>) {
        if self.layout.pauses.contains_key(&self.layout.node(node).part) {
            all.extend(self.pauses_of(node));
            kept_children(node).into_iter().for_each(|child| self.pauses_from(child, all));
        }
    }

    /// The words of a local, followed by 1 if it is an element that has twins.
    fn bound_value(&mut self, (local, ty): (u32, ir::Type), lanes: Bit) -> Vec<Word> {
        let mut words = self.some_words(&Expr::new(ExprKind::Local(local), ty, self.span), 0..self.width(ty), lanes);
        words.push(self.layout.twins.get(&local).map_or_else(|| self.int(0), |&at| Word::state(at)));
        words
    }

    /// Whether a local stands for the same as the copy at `kept`. A record is known by its first field; if it has or had
    /// twins, also by its enum, text and entity fields.
    fn is_as_it_was(&mut self, local: (u32, ir::Type), kept: u32, lanes: Bit) -> Truth {
        let now = self.bound_value(local, lanes);
        let then: Vec<Word> = (kept..).take(now.len()).map(Word::state).collect();
        let [has_twins, had_twins] = [&now, &then].map(|words| self.is_positive(lanes, words[words.len() - 1]));
        let (is_alone, mut is_same, mut next) = (self.or(has_twins, had_twins).negated(), Truth::from(true), 0);
        for ty in self.fields(local.1) {
            if next == 0 || ty.tells_twins_apart() {
                let agrees = self.equal(ty, lanes, &now[next..], &then[next..]);
                let will_do = if next == 0 { agrees } else { self.or(agrees, is_alone) };
                is_same = self.and(is_same, will_do);
            }
            next += self.width(ty) as usize;
        }
        is_same
    }
}
