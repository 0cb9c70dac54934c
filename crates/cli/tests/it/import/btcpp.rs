//! Each of BehaviorTree.CPP's nodes, held to what its documentation says that it does on each tick.

use super::{passes, steps, tree};

#[test]
fn sequence_and_fallback_resume_at_the_running_child() {
    let ticks = "A succeeds => A B => Running
                 A fails    =>     => Running
                 B fails    =>     => Failure
                            => A   => Failure";
    assert_eq!(tree(r#"<Sequence><A/><Action ID="B"/></Sequence>"#, ticks), "");
    let ticks = "A fails => A B => Running
                 B fails =>     => Failure
                 A succeeds => A => Success";
    assert_eq!(tree("<Fallback><A/><B/></Fallback>", ticks), "");
}

#[test]
fn a_sequence_with_memory_does_not_repeat_what_succeeded() {
    let ticks = "A succeeds, B fails => A B => Failure
                 B runs              => B   => Running
                 go = false          => ~B  => Failure
                 go = true, B succeeds, C succeeds => B C => Success
                                     => A B C => Success";
    let body =
        r#"<ReactiveSequence><ScriptCondition code="go"/><SequenceStar><A/><B/><C/></SequenceStar></ReactiveSequence>"#;
    tree(body, &format!("go = true, {ticks}"));
}

#[test]
fn reactive_controls_check_their_conditions_on_every_tick() {
    let ticks = "Ok true => A => Running
                 Ok false => ~A => Failure";
    assert_eq!(tree(r#"<ReactiveSequence><Condition ID="Ok"/><A/></ReactiveSequence>"#, ticks), "");
    let ticks = "Ok false => A => Running
                 Ok true => ~A => Success";
    assert_eq!(tree(r#"<ReactiveFallback><Condition ID="Ok"/><A/></ReactiveFallback>"#, ticks), "");
}

#[test]
fn an_action_that_ends_at_once_leaves_the_running_child_of_a_reactive_control_alone() {
    let ticks = "A succeeds, B succeeds => A B C => Running
                                        => A B   => Running
                 B runs                 => A B ~C => Running
                 A runs                 => A ~B  => Running
                 A succeeds, B succeeds => B C   => Running
                 B fails                => A B ~C => Failure
                 B succeeds, C succeeds => A B C => Success";
    assert_eq!(tree("<ReactiveSequence><A/><B/><C/></ReactiveSequence>", ticks), "");
    let ticks = "A fails    => A B => Running
                            => A   => Running
                 A runs     => A ~B => Running
                 A fails    => B   => Running
                 A succeeds => A ~B => Success
                 A fails, B fails => A B => Failure";
    assert_eq!(tree("<ReactiveFallback><A/><B/></ReactiveFallback>", ticks), "");
}

#[test]
fn branches_by_priority_become_a_reactive_selector_with_a_warning() {
    let body = r#"<ReactiveFallback><Sequence><Condition ID="Hurt"/><Flee/></Sequence><Patrol/></ReactiveFallback>"#;
    assert!(tree(body, "=> Patrol => Running\nHurt true => ~Patrol Flee => Running").contains("aborted before"));
}

#[test]
fn parallel_follows_both_thresholds() {
    let with = |ports: &str| format!("<Parallel {ports}><A/><B/><C/></Parallel>");
    tree(&with(""), "A succeeds => A B C => Running\nB fails => ~C => Failure");
    tree(&with(r#"success_count="1""#), "=> A B C => Running\nB fails => ~C ~A => Failure");
    let ticks = "A fails => A B C => Running\nB succeeds => => Running\nC succeeds => => Success";
    tree(&with(r#"success_count="2" failure_count="2""#), ticks);
    let ticks = "A succeeds => A B C => Running
                 B succeeds => ~C => Success
                 B fails => A B => Failure";
    tree(&with(r#"success_count="-2" failure_count="1""#), ticks);
    tree(
        &with(r#"success_threshold="1" failure_threshold="2""#),
        "A fails => A B C => Running\nC fails => ~B => Failure",
    );
}

#[test]
fn parallel_all_waits_for_every_child() {
    let ticks = "A fails => A B => Running\nB succeeds => => Failure\nA succeeds => A B => Success";
    tree("<ParallelAll><A/><B/></ParallelAll>", ticks);
    tree(r#"<ParallelAll max_failures="2"><A/><B/></ParallelAll>"#, "A fails, B succeeds => A B => Success");
}

#[test]
fn if_then_else_chooses_once_and_while_do_else_on_every_tick() {
    let ticks =
        "=> Test => Running\nTest succeeds => A => Running\nTest fails, A fails => => Failure\n=> Test B => Running";
    tree("<IfThenElse><Test/><A/><B/></IfThenElse>", ticks);
    tree(r#"<IfThenElse><Condition ID="Ok"/><A/></IfThenElse>"#, "=> => Failure\nOk true => A => Running");
    let ticks = "Ok true => A => Running\nOk false => ~A B => Running\nOk true, A fails => ~B A => Failure";
    assert_eq!(tree(r#"<WhileDoElse><Condition ID="Ok"/><A/><B/></WhileDoElse>"#, ticks), "");
}

#[test]
fn a_switch_follows_its_variable() {
    let body = r#"<Switch2 variable="{mode}" case_1="1" case_2="dig"><A/><B/><C/></Switch2>"#;
    tree(body, "=> C => Running\nmode = 'dig' => ~C B => Running\nmode = '1', A fails => ~B A => Failure");
}

#[test]
fn try_catch_cleans_up_and_fails() {
    tree(
        "<TryCatch><A/><B/><C/></TryCatch>",
        "A succeeds, B fails, C succeeds => A B C => Failure\nB succeeds => A B => Success",
    );
}

#[test]
fn decorators_change_the_answer() {
    tree("<Inverter><A/></Inverter>", "=> A => Running\nA fails => => Success");
    tree("<ForceSuccess><A/></ForceSuccess>", "A fails => A => Success");
    tree("<ForceFailure><A/></ForceFailure>", "A succeeds => A => Failure");
    let ticks = "A succeeds => A => Running\n=> A => Running\nA fails => A => Failure";
    assert_eq!(tree("<KeepRunningUntilFailure><A/></KeepRunningUntilFailure>", ticks), "");
}

#[test]
fn loops_count_their_rounds_and_warn_of_their_timing() {
    let warning = tree(r#"<Repeat num_cycles="2"><A/></Repeat>"#, "A succeeds => A => Running\n=> A => Success");
    assert!(warning.contains("next think"));
    let retry = |attempts| format!(r#"<RetryUntilSuccessful num_attempts="{attempts}"><A/></RetryUntilSuccessful>"#);
    tree(&retry("2"), "A fails => A => Running\n=> A => Failure");
    tree(&retry("-1"), "A fails => A => Running\n=> A => Running\nA succeeds => A => Success");
    tree(&retry("{n}"), "n = 1, A fails => A => Failure\nn = -1 => A => Running");
    let body = r#"<LoopInt queue="4;7" value="{n}"><Script code="sum += n"/></LoopInt>"#;
    tree(body, "=> => Running, sum == 4\n=> => Success, sum == 11");
}

#[test]
fn times_are_in_milliseconds() {
    tree(r#"<Timeout msec="250"><A/></Timeout>"#, "=> A => Running\nat 0.24 => => Running\nat 0.25 => ~A => Failure");
    tree(r#"<Timeout msec="0"><A/></Timeout>"#, "=> A => Running\nat 100 => => Running");
    tree(
        r#"<Delay delay_msec="{ms}"><A/></Delay>"#,
        "ms = 500 => => Running\nat 0.4 => => Running\nat 0.5 => A => Running",
    );
    tree(r#"<Sleep msec="2000"/>"#, "=> => Running\nat 2 => => Success");
}

#[test]
fn run_once_is_skipped_afterwards_or_repeats_its_answer() {
    tree("<Sequence><RunOnce><A/></RunOnce><B/></Sequence>", "A fails => A => Failure\n=> B => Running");
    tree("<Fallback><RunOnce><A/></RunOnce><B/></Fallback>", "A succeeds => A => Success\n=> B => Running");
    tree(r#"<RunOnce then_skip="false"><A/></RunOnce>"#, "A fails => A => Failure\nA succeeds => => Failure");
}

#[test]
fn a_precondition_is_checked_at_the_start() {
    let with = |status| format!(r#"<Precondition if="x > 1" else="{status}"><A/></Precondition>"#);
    tree(&with("FAILURE"), "=> => Failure\nx = 2 => A => Running\nx = 0 => => Running");
    tree(&with("SUCCESS"), "=> => Success");
    tree(&with("RUNNING"), "=> => Running\nx = 2 => A => Running");
    tree(
        r#"<A _failureIf="x == 1" _successIf="x >= 1"/>"#,
        "x = 1 => => Failure\nx = 2 => => Success\nx = 0 => A => Running",
    );
}

#[test]
fn a_skipped_child_is_passed_over_by_any_parent() {
    tree(r#"<Sequence><A _skipIf="s"/><B/></Sequence>"#, "s = true => B => Running");
    tree(r#"<Fallback><A _skipIf="s"/><B/></Fallback>"#, "s = true => B => Running");
    tree(r#"<Sequence><Inverter><A _skipIf="s"/></Inverter><B/></Sequence>"#, "s = true => B => Running");
    let body = r#"<Fallback><ForceSuccess><A _skipIf="s"/></ForceSuccess><B/></Fallback>"#;
    tree(body, "A fails => A => Success\ns = true => B => Running");
    let body = r#"<Fallback><Sequence><A _skipIf="s"/><B _skipIf="t"/></Sequence><C/></Fallback>"#;
    tree(body, "s = true, B succeeds => B => Success\nt = true => C => Running");
    tree(r#"<Sequence><A _while="w"/><B/></Sequence>"#, "w = true => A => Running\nw = false => ~A B => Running");
    tree(r#"<Fallback><A _while="w"/><B/></Fallback>"#, "w = true => A => Running\nw = false => ~A B => Running");
}

#[test]
fn post_conditions_run_on_their_own_outcome() {
    let body = r#"<A _while="!stop" _onSuccess="s += 1" _onFailure="f += 1" _post="p += 1" _onHalted="h += 1"/>"#;
    let ticks = "A succeeds  => A  => Success, s == 1 && f == 0 && p == 1 && h == 0
                 A fails     => A  => Failure, s == 1 && f == 1 && p == 2 && h == 0
                 A runs      => A  => Running, p == 2
                 stop = true => ~A => Success, s == 1 && f == 1 && p == 2 && h == 1";
    tree(body, ticks);
}

#[test]
fn scripts_compute_as_they_do_there() {
    let body = r#"<Sequence>
        <Script code="a := 0x10; b := a / 32; b *= 3; name := 'Bo'; a -= 1 + 2; inside := 1 < b < a; n := inside + 1"/>
        <SetBlackboard output_key="copy" value="{name}"/><SetBlackboard output_key="{k}" value="7"/>
        <ScriptCondition code="a && name == 'Bo' && k < 8"/></Sequence>"#;
    tree(body, "=> => Success, a == 13 && b == 1.5 && inside && n == 2 && copy == 'Bo' && k == 7");
    assert!(tree(r#"<ScriptCondition code="true || false && false"/>"#, "=> => Failure").contains("(a || b) && c"));
}

#[test]
fn updates_of_an_entry_are_noticed() {
    let body =
        r#"<Sequence><ScriptCondition code="x >= 0"/><WaitValueUpdate entry="x"><A/></WaitValueUpdate></Sequence>"#;
    tree(body, "A succeeds => => Running\nx = 1 => A => Success\n=> => Running");
    let body =
        r#"<Sequence><ScriptCondition code="x >= 0"/><SkipUnlessUpdated entry="x"><A/></SkipUnlessUpdated></Sequence>"#;
    tree(body, "A fails => => Success\nx = 1 => A => Failure\n=> => Success");
}

#[test]
fn each_use_of_a_subtree_has_its_own_blackboard() {
    let file = r#"<root BTCPP_format="4" main_tree_to_execute="Main">
      <BehaviorTree ID="Main"><Sequence>
        <SubTree ID="Count" step="2" total="{first}"/><SubTree ID="Count" step="5" total="{second}"/>
        <SubTree ID="Shared" _autoremap="true"/><Say text="{word}"/>
      </Sequence></BehaviorTree>
      <BehaviorTree ID="Count"><Script code="own += step; total := own; @calls += 1"/></BehaviorTree>
      <BehaviorTree ID="Shared"><Script code="word := first > 2 ? 'many' : 'few'"/></BehaviorTree>
    </root>"#;
    let ticks = "Say succeeds => Say('few') => Success, first == 2 && second == 5 && calls == 2
                              => Say('many') => Success, first == 4 && second == 10";
    passes(file, &steps(ticks));
}

#[test]
fn version_3_remaps_without_braces() {
    let file = r#"<root main_tree_to_execute="Main">
      <BehaviorTree ID="Main"><Sequence>
        <SetBlackboard output_key="place" value="door"/>
        <SubTree ID="Go" target="place"/><SubTreePlus ID="Go" target="place"/>
        <BlackboardCheckString value_A="{place}" value_B="door" return_on_mismatch="FAILURE"><Open/></BlackboardCheckString>
      </Sequence></BehaviorTree>
      <BehaviorTree ID="Go"><Move to="{target}"/></BehaviorTree>
    </root>"#;
    let ticks = "Move succeeds => Move('door') Move('place') Open => Running\nplace = 'hall' => ~Open => Failure";
    passes(file, &steps(ticks));
}

#[test]
fn a_model_gives_types_defaults_and_outputs() {
    let file = r#"<root BTCPP_format="4">
      <BehaviorTree ID="Main"><ReactiveSequence><Near range="3"/><Move found="{spot}"/></ReactiveSequence></BehaviorTree>
      <TreeNodesModel>
        <Condition ID="Near"><input_port name="range" type="double"/></Condition>
        <Action ID="Move"><input_port name="speed" type="double" default="1.5"/><output_port name="found" type="int"/></Action>
      </TreeNodesModel></root>"#;
    assert_eq!(
        passes(file, r#"(set: ["spot = 4"], answer: {"Near": "range == 3"}, expect: ["start Move(1.5, 4)"])"#),
        ""
    );
}
