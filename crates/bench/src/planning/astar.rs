//! The hand-written planner: A* over a bit set, compiled for one domain, with etho's tie-breaks and no allocation once warm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::marker::PhantomData;

use rustc_hash::FxHashMap;

/// A problem whose state fits in 64 bits.
pub trait Domain: 'static {
    const START: u64;
    /// Every action costs 1 and has no reward, and successors come in the order of their actions.
    const HAS_UNIT_COSTS: bool = false;
    /// Zero exactly where the goal holds. It falls by no more than a step's cost with each step.
    fn estimate(state: u64) -> u32;
    /// Calls `visit(action, cost, reward, next)`. Actions are numbered in order of name.
    fn successors(state: u64, visit: impl FnMut(u8, u32, i32, u64));
}

#[derive(Clone, Copy, Default)]
struct Node {
    state: u64,
    parent: u32,
    cost: u32,
    reward: i32,
    steps: u16,
    action: u8,
}

pub struct AStar<D> {
    nodes: Vec<Node>,
    seen: FxHashMap<u64, u32>,
    /// Estimated total, cost so far and node, from the high bits down. Taking the lower cost first among equal
    /// totals means that all tied routes to a node are compared before it is expanded.
    open: BinaryHeap<Reverse<u64>>,
    plan: Vec<u8>,
    domain: PhantomData<D>,
}

impl<D: Domain> AStar<D> {
    pub fn new() -> Self {
        let (nodes, seen, open, plan) = Default::default();
        Self { nodes, seen, open, plan, domain: PhantomData }
    }

    /// The best plan and its cost.
    pub fn search(&mut self, start: u64) -> Option<(u32, &[u8])> {
        self.nodes.clear();
        self.seen.clear();
        self.open.clear();
        self.reach(Node { state: start, ..Node::default() });
        let mut best: Option<Node> = None;
        while let Some(Reverse(entry)) = self.open.pop() {
            let (total, cost, parent) = ((entry >> 48) as u32, u32::from((entry >> 32) as u16), entry as u32);
            let node = self.nodes[parent as usize];
            if best.is_some_and(|best| total > best.cost) {
                break;
            } else if cost > node.cost {
                continue;
            } else if total > cost {
                D::successors(node.state, |action, cost, reward, state| {
                    let (cost, reward) = (node.cost + cost, node.reward + reward);
                    self.reach(Node { state, parent, cost, reward, steps: node.steps + 1, action });
                });
            } else if best.is_none_or(|best| beats(&self.nodes, node, best)) {
                best = Some(node);
            }
        }
        let best = best?;
        self.plan.clear();
        let route = std::iter::successors(Some(best), |node| Some(self.nodes[node.parent as usize]));
        self.plan.extend(route.take(best.steps.into()).map(|node| node.action));
        self.plan.reverse();
        Some((best.cost, &self.plan))
    }

    #[inline]
    fn reach(&mut self, node: Node) {
        let number = match self.seen.entry(node.state) {
            Entry::Vacant(slot) => {
                self.nodes.push(node);
                *slot.insert(self.nodes.len() as u32 - 1)
            }
            Entry::Occupied(slot) => {
                let known = self.nodes[*slot.get() as usize];
                if !beats(&self.nodes, node, known) {
                    return;
                }
                self.nodes[*slot.get() as usize] = node;
                if node.cost == known.cost {
                    return;
                }
                *slot.get()
            }
        };
        let total = node.cost + D::estimate(node.state);
        self.open.push(Reverse(u64::from(total) << 48 | u64::from(node.cost) << 32 | u64::from(number)));
    }
}

fn beats(nodes: &[Node], mut node: Node, mut rival: Node) -> bool {
    if (node.cost, node.reward) != (rival.cost, rival.reward) {
        return (node.cost, rival.reward) < (rival.cost, node.reward);
    }
    while node.parent != rival.parent {
        if node.steps >= rival.steps {
            node = nodes[node.parent as usize];
        } else {
            rival = nodes[rival.parent as usize];
        }
    }
    node.action < rival.action
}
