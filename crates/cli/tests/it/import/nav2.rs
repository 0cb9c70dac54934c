//! Nav2's controls and decorators, held to what its documentation says that they do on each tick.

use super::tree;

#[test]
fn a_pipeline_ticks_earlier_children_again_while_a_later_one_runs() {
    let ticks = "           => A      => Running
                 A succeeds => B      => Running
                 A runs     => A      => Running
                 B succeeds => C      => Running
                 A succeeds => B      => Running
                 A runs, C succeeds => A B ~A => Success
                                    => A => Running
                 A succeeds, B runs => B => Running
                 A fails    => A ~B   => Failure";
    assert_eq!(tree("<PipelineSequence><A/><B/><C/></PipelineSequence>", ticks), "");
}

#[test]
fn a_nonblocking_sequence_succeeds_when_all_do_in_one_tick() {
    let ticks =
        "=> A B => Running\nA succeeds => => Running\nA runs, B succeeds => A => Running\nA succeeds => B => Success";
    tree("<NonblockingSequence><A/><B/></NonblockingSequence>", ticks);
}

#[test]
fn a_recovery_is_tried_between_attempts() {
    let ticks = "A fails, R succeeds => A R A R A => Failure
                 R runs              => A R       => Running
                 R succeeds, A succeeds => A      => Success
                 A fails, R fails    => A R       => Failure";
    assert_eq!(tree(r#"<RecoveryNode number_of_retries="2"><A/><R/></RecoveryNode>"#, ticks), "");
}

#[test]
fn many_retries_follow_one_another_in_one_tick() {
    let body = r#"<RecoveryNode number_of_retries="4"><Fallback><A/><B/><A/><B/></Fallback><R/></RecoveryNode>"#;
    let attempts = ["A B A B"; 5].join(" R ");
    assert_eq!(tree(body, &format!("A fails, B fails, R succeeds => {attempts} => Failure")), "");
    let skipped = r#"<Fallback><RecoveryNode><A _skipIf="s"/><R/></RecoveryNode><B/></Fallback>"#;
    tree(skipped, "s = true => B => Running");
}

#[test]
fn a_recovery_that_an_entry_counts_retries_at_once() {
    let ticks = "n = 2, A fails, R succeeds => A R A R A => Failure
                 R runs           => A R => Running
                 R succeeds, A succeeds => A => Success
                 A fails, R fails => A R => Failure";
    tree(r#"<RecoveryNode number_of_retries="{n}"><A/><R/></RecoveryNode>"#, ticks);
}

#[test]
fn a_round_robin_goes_on_from_where_it_was() {
    let with = |wraps| format!(r#"<RoundRobin wrap_around="{wraps}" _while="!stop"><A/><B/><C/></RoundRobin>"#);
    let ticks = "A fails, B succeeds => A B => Success
                 C fails             => C A B => Success
                 B fails             => C A B => Failure
                 A succeeds          => A => Success
                 B runs              => B => Running
                 stop = true         => ~B => Success
                 stop = false        => A => Success";
    tree(&with(true), ticks);
    let ticks = "A succeeds, B succeeds, C fails => A => Success\n=> B => Success\n=> C => Failure\n=> A => Success";
    tree(&with(false), ticks);
}

#[test]
fn a_persistent_sequence_keeps_its_place_on_the_blackboard() {
    let ticks = "i = 1, B succeeds => B C => Running, i == 2\nC fails => => Failure, i == 0";
    tree(r#"<PersistentSequence current_child_idx="{i}"><A/><B/><C/></PersistentSequence>"#, ticks);
}

fn throttled(decorator: &str, ports: &str, ticks: &str) -> String {
    tree(&format!("<PipelineSequence><{decorator} {ports}><Plan/></{decorator}><Follow/></PipelineSequence>"), ticks)
}

#[test]
fn a_rate_controller_waits_a_period_after_each_success() {
    let ticks = "                   => Plan => Running
                 at 1, Plan succeeds => Follow => Running
                 at 1.4             => => Running
                 at 1.5             => Plan => Running
                 at 1.6, Follow succeeds => => Success
                 at 1.7             => Plan Follow => Success";
    assert_eq!(throttled("RateController", r#"hz="2""#, ticks), "");
    let reset = r#"<Sequence><RateController hz="1"><A/></RateController></Sequence>"#;
    assert!(tree(reset, "A succeeds => A => Success\n=> A => Success").contains("its parent resets it"));
}

#[test]
fn the_other_throttles_follow_inputs() {
    let ticks = "Plan succeeds => Plan Follow => Running
                 robot_position = vec3(1; 1; 0) => => Running
                 robot_position = vec3(0; 2; 0) => Plan => Running
                 => => Running";
    throttled("DistanceController", r#"distance="2""#, ticks);
    let ticks = "Plan succeeds => Plan Follow => Running\n=> => Running\ngoal = #2 => Plan => Running\n=> => Running";
    throttled("GoalUpdatedController", "", ticks);
    let ticks = "Plan succeeds => Plan Follow => Running
                 at 0.5 => Plan => Running
                 at 2.4, robot_speed = 9 => => Running
                 at 2.5 => Plan => Running
                 at 3 => Plan => Running";
    throttled("SpeedController", r#"min_rate="0.5" max_rate="2""#, ticks);
    throttled(
        "SingleTrigger",
        "",
        "Plan succeeds => Plan Follow => Running\n=> ~Follow => Failure\n=> Plan Follow => Running",
    );
}

#[test]
fn decorators_that_look_at_paths_and_goals_ask_the_game() {
    let ticks = "=> => Success\nPathLongerOnApproach true => A => Running\nPathLongerOnApproach false => ~A => Success";
    tree(r#"<PathLongerOnApproach path="{path}"><A/></PathLongerOnApproach>"#, ticks);
    let file = r#"<root><BehaviorTree ID="T"><GoalUpdater output_goal="{g}"><A/></GoalUpdater></BehaviorTree></root>"#;
    super::passes(file, r#"(expect: ["GoalUpdater", "start A"]), (expect: ["GoalUpdater"])"#);
}
