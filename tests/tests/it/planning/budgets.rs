//! Searches that are spread over ticks or run as jobs.

use etho_runtime::{Planning, SearchJob, Spawn, Status, Value};

use super::Stage;

/// Its search expands `goal - n` states.
const CLIMBER: &str = r#"(
    inputs: {"n": "int(0..40)", "goal": "int = 10", "may": "bool = true"},
    actions: ["climb"],
    root: Planner(goals: [(name: "top", want: "n >= goal")],
                  actions: [(name: "u", needs: "may", effects: ["n += 1"], run: Do("climb"))]),
)"#;

fn climbs(steps: usize) -> String {
    format!("plan {}, 0 starts climb", vec!["u"; steps].join(" "))
}

fn run(mut job: SearchJob) -> SearchJob {
    job.run(|_, _| unreachable!());
    job
}

#[test]
fn a_search_takes_as_many_ticks_as_its_states_need() {
    for (planning, ticks) in [
        (Planning::spread(3), 4),
        (Planning::spread(5), 2),
        (Planning::spread(10), 1),
        (Planning::spread(5).at_once(9), 2),
        (Planning::spread(5).at_once(10), 0),
    ] {
        let mut stage = Stage::new(CLIMBER, planning);
        for _ in 0..ticks {
            assert_eq!((&*stage.tick(), stage.result()), ("", Status::Running));
        }
        assert_eq!((stage.tick(), stage.crowd.waiting_searches()), (climbs(10), 0));
    }
}

#[test]
fn the_budget_is_shared_in_order_of_asking_and_wakes_slow_thinkers() {
    let mut stage = Stage::new(&CLIMBER.replace("actions: [\"", "think_every: 60, actions: [\""), Planning::spread(15));
    let others = [(); 3].map(|()| stage.crowd.spawn(stage.behavior, &Spawn::new()).unwrap());
    assert_eq!((stage.tick(), stage.crowd.waiting_searches()), (String::new(), 3));
    // The search that is half done goes with its agent, and the agent in its place joins the end of the queue.
    stage.crowd.despawn(others[0], &mut ()).unwrap();
    stage.crowd.spawn(stage.behavior, &Spawn::new()).unwrap();
    assert_eq!([(); 3].map(|()| stage.tick()), [&*climbs(10), "2 starts climb", "1 starts climb, 3 starts climb"]);
}

#[test]
fn a_cached_result_does_not_jump_the_queue() {
    let source =
        CLIMBER.replace("root: Planner(", "root: Timeout(seconds: 0.025, run: Planner(").replace("]),\n)", "])))");
    let mut stage = Stage::new(&source, Planning::immediate());
    assert_eq!((stage.tick(), stage.wait().1), (climbs(10), "0 aborts climb".into()));
    stage.crowd.set_planning(Planning::spread(5).at_once(9));
    assert_eq!(stage.wait(), (2, climbs(10)));
}

#[test]
fn a_stale_plan_is_searched_for_again() {
    let mut stage = Stage::new(CLIMBER, Planning::spread(5));
    stage.tick();
    stage.set("goal", 15);
    assert_eq!(stage.wait(), (4, climbs(15)));
}

#[test]
fn a_stale_failure_is_searched_for_again_and_a_fresh_one_is_remembered() {
    let mut stage = Stage::new(CLIMBER, Planning::spread(5));
    stage.set("may", false);
    stage.tick();
    for _ in 0..3 {
        assert_eq!((&*stage.tick(), stage.result()), ("", Status::Failure));
    }
    stage.set("n", 1);
    assert_eq!((&*stage.tick(), stage.result()), ("", Status::Running));
    stage.set("may", true);
    assert_eq!(stage.wait(), (2, climbs(9)));
}

const TWO_GOALS: &str = r#"(
    inputs: {"n": "int(0..9)", "goal": "int = 99", "keen": "bool = true", "fed": "bool"},
    actions: ["climb", "eat"],
    root: Planner(goals: [(name: "top", when: "keen", want: "n >= goal"), (name: "food", want: "fed")],
                  actions: [(name: "u", effects: ["n += 1"], run: Do("climb")), (name: "e", effects: ["fed = true"], run: Do("eat"))]),
)"#;

#[test]
fn an_impossible_goal_in_a_restless_world_does_not_starve_the_next() {
    let mut stage = Stage::new(TWO_GOALS, Planning::spread(4));
    let told = (0..60).map(|tick| {
        stage.set("goal", 100 + tick);
        stage.tick()
    });
    assert_eq!(told.filter(|told| !told.is_empty()).collect::<Vec<_>>(), ["plan e, 0 starts eat"]);
}

#[test]
fn the_current_goal_goes_on_until_an_earlier_one_has_its_plan() {
    let mut stage = Stage::new(TWO_GOALS, Planning::spread(2));
    stage.set("keen", false);
    assert_eq!(stage.wait().1, "plan e, 0 starts eat");
    stage.set("keen", true);
    stage.set("goal", 3);
    assert_eq!((&*stage.tick(), stage.crowd.goal_of(stage.agent).unwrap()), ("", Some("food")));
    assert_eq!(stage.wait(), (1, "plan u u u, 0 aborts eat, 0 starts climb".into()));
}

#[test]
fn a_job_runs_on_another_thread_while_the_crowd_ticks() {
    let source = CLIMBER.replace("actions: [\"", r#"queries: ["holds(n: int) -> bool"], actions: [""#);
    let mut stage = Stage::new(&source.replace(r#"needs: "may""#, r#"needs: "holds(n)""#), Planning::jobs());
    stage.tick();
    let mut job = stage.crowd.take_searches(8).pop().unwrap();
    assert!(job.agent() == stage.agent && job.asks_queries() && stage.crowd.take_searches(8).is_empty());
    let worker = std::thread::spawn(move || {
        let mut asked = Vec::new();
        job.run(|_, args| {
            asked.push(args[0]);
            true.into()
        });
        (job, asked)
    });
    assert_eq!((&*stage.tick(), stage.result(), stage.crowd.waiting_searches()), ("", Status::Running, 1));
    let (job, asked) = worker.join().unwrap();
    assert_eq!(asked, (0..10).map(Value::Int).collect::<Vec<_>>());
    assert!(stage.crowd.return_search(job));
    assert_eq!(stage.tick(), climbs(10));
}

#[test]
fn jobs_can_be_unfinished_lost_late_or_unwanted() {
    let mut stage = Stage::new(CLIMBER, Planning::jobs());
    stage.tick();
    let mut unfinished = stage.crowd.take_searches(1).pop().unwrap();
    assert!(!unfinished.run_for(9, |_, _| unreachable!()) && stage.crowd.return_search(unfinished));
    let mut lose = || {
        let job = stage.crowd.take_searches(1).pop().unwrap();
        stage.crowd.recall_searches();
        run(job)
    };
    let [first, second, third, fourth] = [(); 4].map(|()| lose());
    assert!(stage.crowd.return_search(first) && !stage.crowd.return_search(second));

    stage.set("goal", 12);
    assert_eq!(stage.tick(), "");
    assert!(!stage.crowd.return_search(third), "it answers the question before this one");
    stage.crowd.despawn(stage.agent, &mut ()).unwrap();
    assert!(!stage.crowd.return_search(fourth));
    assert_eq!(stage.crowd.waiting_searches(), 0);
}

#[test]
fn going_back_to_immediate_searches_leaves_nobody_waiting() {
    let mut stage = Stage::new(&CLIMBER.replace("actions: [\"", "think_every: 60, actions: [\""), Planning::jobs());
    stage.tick();
    stage.crowd.set_planning(Planning::immediate());
    assert_eq!(stage.tick(), climbs(10));
}

#[test]
fn a_limit_is_reached_over_several_ticks_too() {
    let source = TWO_GOALS
        .replace("int(0..9)", "int")
        .replace("goals:", "max_nodes: 20, goals:")
        .replace("n >= goal", "n * n == 2");
    let mut stage = Stage::new(&source, Planning::spread(1000));
    let (ticks, told) = stage.wait();
    assert_eq!(told, "SearchTooLarge at line 4");
    assert!(ticks > 1);
    assert_eq!(ticks as u32, stage.report(None).expanded.div_ceil(1000));
}
