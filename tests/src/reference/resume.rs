//! `Resume` and `Uninterruptible`: going on after an interruption, and refusing one.

use etho_compiler::model::Node;

use super::agent::{MemoryIndex, Progress, Site, Think};
use crate::Status;

impl<'a> Think<'a, '_> {
    /// Whether an `Uninterruptible` runs at or below this node, with no machine in between.
    pub(super) fn is_locked(&self, place: MemoryIndex) -> bool {
        let memory = &self.agent.memory[place];
        let is_below = || memory.children.values().any(|child| self.is_locked(*child));
        memory.progress.running
            && !matches!(memory.node, Some(Node::Machine(_)))
            && (matches!(memory.node, Some(Node::Uninterruptible(_))) || is_below())
    }

    pub(super) fn tick_resume(&mut self, site: &Site<'a>, run: &'a Node, starting: bool) -> Status {
        let (child, now) = (self.child(site, 0, run), site.scope.bound());
        let then = &self.agent.memory[site.place].lasting.bound;
        if starting
            && self.agent.memory[child.place].paused.is_some()
            && !then.iter().zip(&now).all(|(a, b)| a.is_still(b))
        {
            self.reach(format_args!("Resume forgets"));
            self.forget(child.place, false);
        }
        let status = self.tick(&child);
        self.forget(child.place, true);
        status
    }

    pub(super) fn abort_resume(&mut self, site: &Site<'a>, run: &'a Node) {
        let child = self.child(site, 0, run);
        let (mut places, mut kept) = (vec![child.place], Vec::new());
        while let Some(place) = places.pop() {
            let memory = &mut self.agent.memory[place];
            let running = memory.progress.running.then(|| (memory.progress.clone(), self.now));
            kept.push((place, running.or(memory.paused.take())));
            places.extend(self.kept_children(place));
        }
        self.abort(&child);
        kept.into_iter().for_each(|(place, paused)| self.agent.memory[place].paused = paused);
        self.lasting(site).bound = site.scope.bound();
    }

    /// Gives a node that starts the progress that it had when it was paused, if it was. Returns whether it was.
    pub(super) fn restore(&mut self, site: &Site<'a>) -> bool {
        let Some((mut progress, since)) = self.agent.memory[site.place].paused.take() else { return false };
        self.reach(format_args!("{} is resumed", super::node::kind(site.node)));
        if matches!(site.node, Node::Claim { .. } | Node::Utility(_) | Node::Planner(_)) {
            return false;
        }
        let pause = self.now - since;
        progress.deadline = progress.deadline.map(|deadline| deadline.saturating_add(pause));
        progress.period.1 += pause;
        progress.machine.iter_mut().for_each(|machine| machine.postpone(pause));
        *self.progress(site) = Progress { running: false, ..progress };
        true
    }

    /// Drops what is paused at and below a node. With `spares_claims`, not what a `Claim` that waits has yet to get to.
    pub(super) fn forget(&mut self, place: MemoryIndex, spares_claims: bool) {
        let memory = &mut self.agent.memory[place];
        memory.paused = None;
        let is_waiting =
            matches!(memory.node, Some(Node::Claim { .. })) && memory.progress.running && !memory.progress.using;
        if !(spares_claims && is_waiting) {
            self.kept_children(place).into_iter().for_each(|child| self.forget(child, spares_claims));
        }
    }

    /// `Utility` and `Planner` choose anew, and an inner `Resume` keeps its own child.
    fn kept_children(&self, place: MemoryIndex) -> Vec<MemoryIndex> {
        let memory = &self.agent.memory[place];
        let keeps = !matches!(memory.node, Some(Node::Utility(_) | Node::Planner(_) | Node::Resume(_)));
        memory.children.values().copied().filter(|_| keeps).collect()
    }
}
