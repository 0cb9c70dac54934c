//! The nodes with a list of children, and the rule that abort comes before start.

use etho_compiler::model::{Choice, Node};

use super::agent::{Site, Think};
use super::behavior::Callee;
use super::scope::as_call;
use crate::Status::{self, Failure, Running, Success};

impl<'a> Think<'a, '_> {
    /// `Sequence` and `Selector`, which go on to the next child after `onward`.
    pub(super) fn tick_in_turn(&mut self, site: &Site<'a>, children: &'a [Node], onward: Status) -> Status {
        for position in self.progress(site).child..children.len() {
            if onward == Success && self.leads_to_commit(&children[position..]) {
                if !self.displaceable.is_empty() {
                    self.reach(format_args!("a statement commits"));
                }
                self.commit();
            }
            self.progress(site).child = position;
            let status = self.tick_child(site, position, &children[position]);
            if status != onward {
                return status;
            }
        }
        onward
    }

    /// `ReactiveSequence` and `ReactiveSelector`.
    pub(super) fn tick_reactive(&mut self, site: &Site<'a>, children: &'a [Node], onward: Status) -> Status {
        let running = self.progress(site).running.then_some(self.progress(site).child);
        let first = running.filter(|_| self.is_locked(site.place)).unwrap_or(0);
        if first > 0 {
            self.reach(format_args!("a reactive node is locked"));
        }
        for (position, child) in children.iter().enumerate().skip(first) {
            let later = running.filter(|running| *running > position).map(|at| self.child(site, at, &children[at]));
            let above = self.displaceable.len();
            self.displaceable.extend(later.clone());
            let status = self.tick_child(site, position, child);
            self.displaceable.truncate(above);
            if status != onward {
                later.iter().for_each(|later| self.abort(later));
                self.progress(site).child = position;
                return status;
            }
        }
        onward
    }

    /// Something is about to start, so whatever it displaces is aborted first.
    pub(super) fn commit(&mut self) {
        while let Some(displaced) = self.displaceable.pop() {
            self.reach(format_args!("a commit aborts"));
            self.abort(&displaced);
        }
    }

    /// Whether `nodes` begin with statements and go on with a node that commits as it starts.
    fn leads_to_commit(&self, nodes: &'a [Node]) -> bool {
        let callee = |node: &Node| {
            let Node::Do(text) = node else { return None };
            Some(self.callee(&self.behavior.statement(text)))
        };
        let is_statement = |node: &Node| matches!(callee(node), Some(None | Some(Callee::Command)));
        let commits = |node: &Node| {
            matches!(node, Node::Wait(_) | Node::WaitUntil(_) | Node::Idle | Node::Scope { .. } | Node::Machine(_))
                || callee(node) == Some(Some(Callee::Action))
        };
        let mut nodes = nodes.iter().map(|node| self.looked_through(node));
        nodes.next().is_some_and(is_statement) && nodes.find(|node| !is_statement(node)).is_some_and(commits)
    }

    /// What is behind any labels and calls of trees.
    fn looked_through(&self, node: &'a Node) -> &'a Node {
        if let Node::Named(_, inner) = node {
            return self.looked_through(inner);
        }
        let Node::Do(text) = node else { return node };
        let call = self.behavior.statement(text);
        let is_tree = self.callee(&call) == Some(Callee::Tree);
        if is_tree { self.looked_through(&self.behavior.trees[&as_call(&call).name.text]) } else { node }
    }

    /// `Quorum`, and `Parallel`, which needs all its children.
    pub(super) fn tick_quorum(&mut self, site: &Site<'a>, children: &'a [Node], need: usize) -> Status {
        let verdict = |think: &mut Self| {
            let results = &think.progress(site).results;
            let successes = results.values().filter(|status| **status == Success).count();
            let unfinished = children.len() - results.len();
            match successes {
                _ if successes >= need => Success,
                _ if successes + unfinished < need => Failure,
                _ => Running,
            }
        };
        for (position, child) in children.iter().enumerate() {
            if verdict(self) == Running && !self.progress(site).results.contains_key(&position) {
                let status = self.tick_child(site, position, child);
                self.progress(site).results.extend((status != Running).then_some((position, status)));
            }
        }
        let status = verdict(self);
        if status != Running {
            self.abort_children(site, children);
        }
        status
    }

    pub(super) fn tick_race(&mut self, site: &Site<'a>, children: &'a [Node]) -> Status {
        for (position, child) in children.iter().enumerate() {
            let status = self.tick_child(site, position, child);
            if status != Running {
                self.abort_children(site, children);
                return status;
            }
        }
        if children.is_empty() { Success } else { Running }
    }

    pub(super) fn abort_children(&mut self, site: &Site<'a>, children: &'a [Node]) {
        for (position, child) in children.iter().enumerate().rev() {
            self.abort_child(site, position, child);
        }
    }

    pub(super) fn tick_random(&mut self, site: &Site<'a>, choices: &'a [Choice], starting: bool) -> Status {
        if !starting {
            let drawn = self.progress(site).child;
            return self.tick_child(site, drawn, &choices[drawn].run);
        }
        let weights = choices.iter().map(|choice| self.number(choice.weight.as_ref(), 1.0, &site.scope));
        let positive: Vec<(usize, f32)> = weights.enumerate().filter(|(_, weight)| *weight > 0.0).collect();
        if positive.is_empty() {
            return Failure;
        }
        let (mut rested, lasting) = (positive.clone(), self.lasting(site));
        rested.retain(|(position, _)| lasting.rests.get(position).is_none_or(|rest| *rest == 0));
        let is_stuck = rested.iter().all(|(position, _)| lasting.failed_at_once.contains(position));
        if rested.len() < positive.len() {
            let which = [("all", rested.is_empty()), ("all that do not fail", is_stuck), ("some", true)];
            self.reach(format_args!("Random rests {}", which.iter().find(|it| it.1).unwrap().0));
        }
        let drawn = self.agent.stream.weighted(if is_stuck { &positive } else { &rested });
        let rest = choices[drawn].rest.as_ref().map_or(0, |rest| self.count(rest, &site.scope));
        self.progress(site).child = drawn;
        let status = self.tick_child(site, drawn, &choices[drawn].run);

        // A child that runs is used however it ends.
        let lasting = self.lasting(site);
        if status == Failure {
            lasting.failed_at_once.insert(drawn);
        } else {
            lasting.failed_at_once.clear();
            lasting.rests.values_mut().for_each(|rest| *rest = rest.saturating_sub(1));
            lasting.rests.insert(drawn, rest);
        }
        status
    }
}
