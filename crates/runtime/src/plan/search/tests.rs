//! Holds the search to an enumeration of all plans, on random graphs that are full of ties, and counts its work.

extern crate std;

use std::prelude::rust_2024::*;
use std::vec;

use super::{Ending, Search, SearchParams, Space};

/// `edges[state][action]` is a target and a cost. A state's number is repeated in each of its words.
struct Graph {
    edges: Vec<Vec<Option<(usize, u64)>>>,
    rewards: Vec<i64>,
    goals: Vec<bool>,
    work: u64,
}

impl Graph {
    fn new(edges: Vec<Vec<Option<(usize, u64)>>>, rewards: Vec<i64>, goals: Vec<bool>) -> Self {
        Self { edges, rewards, goals, work: 0 }
    }
}

/// One word to a state, up to 64 actions of uneven cost, and no limit on steps.
fn small(max_nodes: u32) -> SearchParams {
    SearchParams {
        words: 1,
        groups: 1,
        uniform_cost: None,
        is_reward_uniform: true,
        max_nodes,
        max_steps: u32::MAX,
        group_work: 1,
        is_informed: false,
    }
}

impl Space for Graph {
    fn is_goal(&mut self, state: &[u64]) -> bool {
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

    fn estimate(&mut self, _: &[u64]) -> Option<u64> {
        Some(0)
    }

    fn reward(&self, action: usize) -> i64 {
        self.rewards[action]
    }

    fn spend(&mut self, work: u64) -> bool {
        self.work += work;
        true
    }
}

/// Gives numbers below a bound.
fn random_numbers() -> impl FnMut(u64) -> u64 {
    let mut seed = 1u64;
    move |bound| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) % bound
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
    let mut below = random_numbers();
    let mut search = Search::default();
    let mut seen = [0; 4];
    for _ in 0..3000 {
        let (states, even) = (2 + below(8) as usize, below(2) == 0);
        let is_reward_uniform = even && below(2) == 0;
        let actions = if below(10) == 0 { 70 } else { 1 + below(4) as usize };
        let mut edge = || {
            (below(actions as u64) < 3).then(|| (below(states as u64) as usize, if even { 2 } else { 1 + below(3) }))
        };
        let mut graph = Graph::new(
            (0..states).map(|_| (0..actions).map(|_| edge()).collect()).collect(),
            (0..actions).map(|_| if is_reward_uniform || below(3) > 0 { 0 } else { below(3) as i64 - 1 }).collect(),
            (0..states).map(|state| below(if state == 0 { 30 } else { 4 }) == 0).collect(),
        );
        let params = SearchParams {
            words: 1 + below(3) as usize,
            groups: actions.div_ceil(64),
            uniform_cost: even.then_some(2),
            is_reward_uniform,
            max_nodes: below(12) as u32,
            max_steps: below(6) as u32,
            group_work: 1,
            is_informed: false,
        };

        let mut routes = vec![None; states];
        enumerate(&graph, 0, (0, 0, Vec::new()), 1, &mut routes);
        let best = (0..states).filter(|&state| graph.goals[state]).filter_map(|state| routes[state].clone()).min();
        let cheaper = routes.iter().flatten().filter(|route| best.as_ref().is_none_or(|best| route.0 < best.0)).count();
        let (kind, expected, plan) = match best {
            _ if cheaper > params.max_nodes as usize => (0, Ending::Stopped(super::SearchLimit::MaxNodes), Vec::new()),
            None => (1, Ending::Impossible, Vec::new()),
            Some((.., plan)) if plan.len() > params.max_steps as usize => (2, Ending::MaxSteps, Vec::new()),
            Some((cost, _, plan)) => (3, Ending::Found(cost), plan),
        };
        seen[kind] += 1;

        for budget in [1, u32::MAX] {
            search.begin(params, &vec![0; params.words], &mut graph);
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
    let mut graph = Graph::new(edges, vec![0; 2], vec![false; states]);
    let mut search = Search::default();
    for uniform_cost in [None, Some(1)] {
        search.begin(SearchParams { uniform_cost, ..small(5000) }, &[0], &mut graph);
        assert_eq!(search.advance(&mut graph, u32::MAX), Some(Ending::Impossible));
        assert_eq!(search.reached().count(), states);
    }
}

#[test]
fn costs_that_saturate_still_give_a_plan() {
    let edges = (0..4).map(|state| vec![Some((1, u64::MAX)), Some(((state + 1) % 4, u64::MAX))]).collect();
    let mut graph = Graph::new(edges, vec![5, 0], vec![false, false, false, true]);
    let mut search = Search::default();
    search.begin(small(9), &[0], &mut graph);
    assert_eq!(search.advance(&mut graph, u32::MAX), Some(Ending::Found(u64::MAX)));
    assert_eq!(search.plan(), [0, 1, 1]);
}

/// Every edge leads to a higher state and costs as much as the levels that it passes, so all routes to a state tie.
/// Most keep to their strand, so routes part long before they meet.
#[test]
fn ties_between_long_routes_go_to_the_first_step_that_differs() {
    let (mut below, mut search, mut longest) = (random_numbers(), Search::default(), 0);
    for _ in 0..60 {
        let (levels, strands, crossing) = (20 + below(300) as usize, 2 + below(4) as usize, 2 + below(60));
        let mut edge = |state: usize| {
            let level = (state / strands + 1 + below(2) as usize).min(levels);
            let strand = if state == 0 || below(crossing) == 0 { below(strands as u64) as usize } else { state };
            (level > state / strands).then(|| (level * strands + strand % strands, (level - state / strands) as u64))
        };
        let states = (levels + 1) * strands;
        let edges: Vec<Vec<_>> = (0..states).map(|state| (0..3).map(|_| edge(state)).collect()).collect();
        let mut first: Vec<Option<Vec<u32>>> = vec![None; states];
        first[0] = Some(Vec::new());
        for state in 0..states {
            for (action, edge) in (0..).zip(&edges[state]) {
                if let (Some(route), Some((target, _))) = (&first[state], *edge) {
                    let longer = [&route[..], &[action]].concat();
                    first[target] = first[target].take().into_iter().chain([longer]).min();
                }
            }
        }
        let expected = first[levels * strands..].iter().flatten().min().unwrap();

        let mut graph = Graph::new(edges, vec![0; 3], (0..states).map(|state| state / strands == levels).collect());
        search.begin(small(u32::MAX), &[0], &mut graph);
        assert_eq!(search.advance(&mut graph, u32::MAX), Some(Ending::Found(levels as u64)));
        assert_eq!(search.plan(), expected);
        longest = longest.max(expected.len());
    }
    assert!(longest > 128);
}

/// Two strands that part at the start, one with twice the steps of the other, tie for a third state at every level.
#[test]
fn work_is_nearly_linear_where_every_tie_goes_back_to_the_start() {
    let work = |levels: usize| {
        let edges = |state: usize| {
            let (level, strand) = (state / 4, state % 4);
            let to = |strand: usize, cost| (level < levels).then_some((4 * (level + 1) + strand, cost));
            match strand {
                0 if level == 0 => vec![to(0, 2), to(1, 2)],
                0 => vec![to(0, 2), to(3, 2)],
                1 => vec![Some((state + 1, 1)), to(3, 2)],
                2 => vec![to(1, 1), None],
                _ => vec![None; 2],
            }
        };
        let states = 4 * (levels + 1);
        let mut graph = Graph::new((0..states).map(edges).collect(), vec![0; 2], vec![false; states]);
        let mut search = Search::default();
        search.begin(small(u32::MAX), &[0], &mut graph);
        assert_eq!(search.advance(&mut graph, u32::MAX), Some(Ending::Impossible));
        assert_eq!(search.expanded() as usize, 4 * levels);
        graph.work
    };
    let (short, long) = (work(200), work(20_000));
    assert!(100 * short < long && long < 150 * short, "{short} and {long}");
}
