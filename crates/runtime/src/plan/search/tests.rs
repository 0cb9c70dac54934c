//! Holds the search to an enumeration of all plans, on small random graphs that are full of ties.

extern crate std;

use std::prelude::rust_2024::*;
use std::vec;

use super::{Ending, Problem, Search, Space};

/// `edges[state][action]` is a target and a cost. A state's number is repeated in each of its words.
struct Graph {
    edges: Vec<Vec<Option<(usize, u64)>>>,
    rewards: Vec<i64>,
    goals: Vec<bool>,
}

impl Space for Graph {
    fn wanted(&mut self, state: &[u64]) -> bool {
        self.goals[state[0] as usize]
    }

    fn candidates(&self, group: usize, _: &[u64]) -> u64 {
        (0..64).filter(|bit| group * 64 + bit < self.rewards.len()).map(|bit| 1 << bit).sum()
    }

    fn step(&mut self, action: usize, from: &[u64], to: &mut [u64]) -> Option<u64> {
        let (target, cost) = self.edges[from[0] as usize][action]?;
        to.fill(target as u64);
        Some(cost)
    }

    fn reward(&self, action: usize) -> i64 {
        self.rewards[action]
    }
}

/// Cost, negated reward and actions: the least is the best.
type Route = (u64, i64, Vec<u32>);

/// Walks every route without a repeated state, and keeps the best to each state.
fn enumerate(graph: &Graph, state: usize, route: Route, on_route: u32, best: &mut [Option<Route>]) {
    if best[state].as_ref().is_none_or(|known| route < *known) {
        best[state] = Some(route.clone());
    }
    for (action, edge) in graph.edges[state].iter().enumerate() {
        if let Some((target, cost)) = edge.filter(|(target, _)| on_route >> target & 1 == 0) {
            let longer = (route.0 + cost, route.1 - graph.rewards[action], [&route.2[..], &[action as u32]].concat());
            enumerate(graph, target, longer, on_route | 1 << target, best);
        }
    }
}

#[test]
fn agrees_with_enumeration_at_every_limit_and_budget() {
    let mut seed = 1u64;
    let mut below = |bound: u64| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) % bound
    };
    let mut search = Search::default();
    let mut seen = [0; 4];
    for _ in 0..3000 {
        let (states, even) = (2 + below(8) as usize, below(3) == 0);
        let actions = if below(10) == 0 { 70 } else { 1 + below(4) as usize };
        let mut edge = || {
            (below(actions as u64) < 3).then(|| (below(states as u64) as usize, if even { 2 } else { 1 + below(3) }))
        };
        let mut graph = Graph {
            edges: (0..states).map(|_| (0..actions).map(|_| edge()).collect()).collect(),
            rewards: (0..actions).map(|_| if even || below(3) > 0 { 0 } else { below(3) as i64 - 1 }).collect(),
            goals: (0..states).map(|state| below(if state == 0 { 30 } else { 4 }) == 0).collect(),
        };
        let problem = Problem {
            words: 1 + below(3) as usize,
            groups: actions.div_ceil(64),
            even_cost: even.then_some(2),
            max_nodes: below(12) as u32,
            max_steps: below(6) as u32,
        };

        let mut routes = vec![None; states];
        enumerate(&graph, 0, (0, 0, Vec::new()), 1, &mut routes);
        let best = (0..states).filter(|&state| graph.goals[state]).filter_map(|state| routes[state].clone()).min();
        let cheaper = routes.iter().flatten().filter(|route| best.as_ref().is_none_or(|best| route.0 < best.0)).count();
        let (kind, expected, plan) = match best {
            _ if cheaper > problem.max_nodes as usize => (0, Ending::MaxNodes, Vec::new()),
            None => (1, Ending::Impossible, Vec::new()),
            Some((.., plan)) if plan.len() > problem.max_steps as usize => (2, Ending::MaxSteps, Vec::new()),
            Some((cost, _, plan)) => (3, Ending::Found(cost), plan),
        };
        seen[kind] += 1;

        for budget in [1, u32::MAX] {
            search.begin(problem, &vec![0; problem.words], &mut graph);
            let ending = loop {
                let before = search.expanded();
                let ending = search.advance(&mut graph, budget);
                assert!(search.expanded() - before <= budget);
                if let Some(ending) = ending {
                    break ending;
                }
            };
            assert_eq!((ending, search.plan()), (expected, &plan[..]));
            assert!(search.expanded() as usize <= cheaper);
        }
    }
    assert!(seen.iter().all(|&count| count > 100), "an ending is too rare to be tested: {seen:?}");
}

#[test]
fn a_long_ring_outgrows_the_index_and_is_still_known_to_close() {
    let states = 5000;
    let edges = (0..states).map(|state| vec![Some(((state + 1) % states, 1)), Some((state / 2, 1))]).collect();
    let mut graph = Graph { edges, rewards: vec![0; 2], goals: vec![false; states] };
    let mut search = Search::default();
    for even_cost in [None, Some(1)] {
        search.begin(Problem { words: 1, groups: 1, even_cost, max_nodes: 5000, max_steps: 32 }, &[0], &mut graph);
        assert_eq!(search.advance(&mut graph, u32::MAX), Some(Ending::Impossible));
        assert_eq!(search.reached().count(), states);
    }
}

#[test]
fn costs_that_saturate_still_give_a_plan() {
    let edges = (0..4).map(|state| vec![Some((1, u64::MAX)), Some(((state + 1) % 4, u64::MAX))]).collect();
    let mut graph = Graph { edges, rewards: vec![5, 0], goals: vec![false, false, false, true] };
    let mut search = Search::default();
    search.begin(Problem { words: 1, groups: 1, even_cost: None, max_nodes: 9, max_steps: 9 }, &[0], &mut graph);
    assert_eq!(search.advance(&mut graph, u32::MAX), Some(Ending::Found(u64::MAX)));
    assert_eq!(search.plan(), [0, 1, 1]);
}
