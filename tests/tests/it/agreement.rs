//! The real runtime does what the reference interpreter does.

use std::cell::Cell;

use etho_runtime::Options;
use etho_tests::drive::{Executor, check, compare, compare_all};
use etho_tests::generate::{Cases, Dice, Project};

fn quick(project: fn(&mut Dice) -> Project, count: u32, seed: u64) {
    let calls = Cell::new(0);
    check(Cases { project, ..Cases::with_scripts(3) }, count, seed, |case, built| {
        compare_all(case, built, |_| Options::new()).map(|tally| calls.set(calls.get() + tally.calls))
    });
    assert!(calls.get() > u64::from(count) * 30, "only {} calls were compared", calls.get());
}

#[test]
fn on_any_behavior() {
    quick(Project::generate, 150, 10);
}

#[test]
fn on_machines() {
    quick(|dice| Project::rooted_in("Machine", dice), 30, 11);
}

#[test]
fn on_utility() {
    quick(|dice| Project::rooted_in("Utility", dice), 30, 12);
}

#[test]
fn on_planners() {
    quick(|dice| Project::rooted_in("Planner", dice), 15, 13);
}

#[test]
fn while_agents_are_traced() {
    let events = Cell::new(0);
    check(Cases::with_scripts(1), 30, 2, |case, built| {
        case.scripts.iter().try_for_each(|script| {
            let mut executor = Executor::new(built, Options::new());
            executor.game.listener = Some(Box::new(|_| events.set(events.get() + 1)));
            // Turning a trace off moves an agent from plain to optimised code in the middle of whatever it does.
            let toggle = |step: usize, executor: &mut Executor<'_>| {
                for (number, (agent, _)) in &executor.agents {
                    executor.crowd.trace(*agent, (step + number).is_multiple_of(3)).unwrap();
                }
            };
            compare(built, script, executor, toggle).map(drop)
        })
    });
    assert!(events.get() > 1000);
}
