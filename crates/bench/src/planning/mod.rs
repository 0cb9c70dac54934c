//! Workloads of one search each. Sides must agree on the plan's cost, since libraries break ties their own way.

mod astar;
mod breadth_first;
mod domains;
mod enhsp;
mod etho;
#[cfg(feature = "peers")]
mod libraries;
mod suites;
mod tasks;

use std::hint::black_box;

use crate::harness::{BASELINE, Contest, Figure, Settings, Side, Unit, Workload, repeat};
use astar::{AStar, Domain};
use breadth_first::BreadthFirst;
use domains::{Beer, Gripper, Shooter};

const PER_SEARCH: Unit = Unit { label: "µs per search", scale: 1e6 };
/// The cost that stands for no plan.
const NO_PLAN: u32 = u32::MAX;

pub fn workloads() -> Vec<Workload> {
    let workload = |name, about, run| Workload { name, about, unit: PER_SEARCH, run };
    let mut all = vec![
        workload("shooter", "a plan of 6 steps over 10 facts", |settings| run(settings, "shooter", Shooter)),
        workload("gripper4", "a plan of 11 steps for 4 balls", |settings| run(settings, "gripper4", Gripper::<4>)),
        workload("gripper6", "a plan of 17 steps for 6 balls", |settings| run(settings, "gripper6", Gripper::<6>)),
        workload("gripper8", "a plan of 23 steps for 8 balls", |settings| run(settings, "gripper8", Gripper::<8>)),
        workload("beer6", "a plan of 13 steps over numbers", |settings| run(settings, "beer6", Beer)),
    ];
    all.extend(suites::workloads());
    all
}

fn run<D: Domain>(settings: &Settings, name: &str, _: D) -> Result<Vec<Figure>, String> {
    let mut contest = Contest::new(settings, 1);
    if D::HAS_UNIT_COSTS {
        let mut by_hand = BreadthFirst::default();
        contest.side(BASELINE, || {
            searcher(move || by_hand.search::<D>(black_box(D::START)).map(|plan| plan.len() as u32))
        });
    } else {
        let mut by_hand = AStar::<D>::new();
        contest.side(BASELINE, || searcher(move || by_hand.search(black_box(D::START)).map(|(cost, _)| cost)));
    }
    contest.side("etho", || etho::EthoPlanner::new(name, false));
    contest.side("etho-cached", || etho::EthoPlanner::new(name, true));
    // The libraries take seconds over the largest.
    #[cfg(feature = "peers")]
    if !(settings.quick && name == "gripper8") {
        let problem = libraries::problem(name);
        contest.side("dogoap", || searcher(libraries::dogoap(&problem)));
        contest.side("goap", || searcher(libraries::goap(&problem)));
    }
    contest.run()
}

/// A side whose step is one search, which gives the plan's cost.
fn searcher(mut search: impl FnMut() -> Option<u32>) -> impl Side {
    repeat(move || [search().unwrap_or(NO_PLAN)])
}
