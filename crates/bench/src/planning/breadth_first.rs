//! The hand-written planner where all actions cost the same. Like etho there, it needs no priority queue.

use rustc_hash::FxHashSet;

use super::astar::Domain;

#[derive(Default)]
pub struct BreadthFirst {
    /// Each state with its parent and the action from there, in the order of meeting, which is also the queue.
    nodes: Vec<(u64, u32, u8)>,
    seen: FxHashSet<u64>,
    plan: Vec<u8>,
}

impl BreadthFirst {
    /// The best plan, with etho's tie-breaks.
    pub fn search<D: Domain>(&mut self, start: u64) -> Option<&[u8]> {
        self.nodes.clear();
        self.seen.clear();
        self.nodes.push((start, 0, 0));
        self.seen.insert(start);
        let (mut parent, mut goal) = (0, (D::estimate(start) == 0).then_some(0));
        while goal.is_none() {
            D::successors(self.nodes.get(parent)?.0, |action, _, _, state| {
                if self.seen.insert(state) {
                    goal = goal.or((D::estimate(state) == 0).then_some(self.nodes.len()));
                    self.nodes.push((state, parent as u32, action));
                }
            });
            parent += 1;
        }
        let route = std::iter::successors(goal, |&node| Some(self.nodes[node].1 as usize));
        self.plan.clear();
        self.plan.extend(route.take_while(|&node| node != 0).map(|node| self.nodes[node].2));
        self.plan.reverse();
        Some(&self.plan)
    }
}
